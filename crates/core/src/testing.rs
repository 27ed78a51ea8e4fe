//! Random cases for the property tests, and their answers from the reference.

use crate::circuit::BUILT_IN_RULES;
use crate::{Board, Edges, Engine, Naive, Rule, Settings, Soup, Topology, Workers};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use std::sync::LazyLock;

/// A fixed seed, unless `PROPTEST_RNG_SEED` gives another. `PROPTEST_CASES` overrides `cases`.
pub fn config(cases: u32) -> ProptestConfig {
    let mut config =
        ProptestConfig { cases, failure_persistence: None, ..ProptestConfig::default() };
    if config.rng_seed == RngSeed::Random {
        config.rng_seed = RngSeed::Fixed(1);
    }
    config
}

/// Pools are shared between cases, since starting threads takes longer than a case.
pub fn workers(count: usize) -> Workers {
    static POOLS: LazyLock<Vec<Workers>> =
        LazyLock::new(|| (1..=7).map(|n| Workers::new(n.try_into().unwrap())).collect());
    POOLS[count - 1].clone()
}

/// Sizes on and beside the first `most` multiples of `step`, and any size up to there.
pub fn around_multiples(step: usize, most: usize) -> impl Strategy<Value = usize> {
    prop_oneof![
        3 => (0..=most, 0..=2usize).prop_map(move |(times, beside)| (times * step + beside).saturating_sub(1).max(1)),
        1 => 1..step * most,
    ]
}

/// Nine bits for birth and nine for survival, without the counts that the neighbourhood lacks.
pub fn rule_from_bits(bits: u32, suffix: &str) -> Rule {
    let most = match suffix {
        "V" => 4,
        "H" => 6,
        _ => 8,
    };
    let digits = |set: u32| {
        (0..=most).filter(|n| set >> n & 1 == 1).map(|n| n.to_string()).collect::<String>()
    };
    format!("B{}/S{}{suffix}", digits(bits), digits(bits >> 9)).parse().unwrap()
}

fn rules() -> impl Strategy<Value = Rule> {
    prop_oneof![
        Just(Rule::LIFE),
        select(BUILT_IN_RULES).prop_map(|text| text.parse().unwrap()),
        (0..1u32 << 18, select(&["", "", "V", "H"]))
            .prop_map(|(bits, suffix)| rule_from_bits(bits, suffix)),
        // One wrong cell spreads at the speed of light under this rule, and never heals.
        Just("B1357/S02468".parse().unwrap()),
    ]
}

#[derive(Clone, Debug)]
pub struct Case {
    pub width: usize,
    pub height: usize,
    pub generations: u64,
    /// The percentage of the generations to do in a first call.
    pub first_share: u64,
    pub rule: Rule,
    pub topology: Topology,
    pub threads: usize,
    pub soup: Soup,
}

/// Like [`cases`], on every topology, with the size adjusted to suit.
pub fn cases_on_any_topology(cases: impl Strategy<Value = Case>) -> impl Strategy<Value = Case> {
    let edges = || select(&[Edges::TopBottom, Edges::LeftRight]);
    let topology = prop_oneof![
        select(&[Topology::Plane, Topology::Torus, Topology::CrossSurface, Topology::Sphere]),
        select(&[Topology::Plane, Topology::Torus, Topology::CrossSurface, Topology::Sphere]),
        (edges(), -200..200i64).prop_map(|(edges, shift)| Topology::ShiftedTorus { edges, shift }),
        (edges(), any::<bool>())
            .prop_map(|(twisted, shifted)| Topology::Klein { twisted, shifted }),
    ];
    (cases, topology).prop_map(|(case, topology)| {
        let (width, height) = match topology {
            Topology::Sphere => (case.width.min(130), case.width.min(130)),
            Topology::Klein { shifted: true, .. } => {
                (case.width.next_multiple_of(2), case.height.next_multiple_of(2))
            }
            _ => (case.width, case.height),
        };
        Case { width, height, topology, ..case }
    })
}

/// Cases on the plane and the torus.
pub fn cases(
    width: impl Strategy<Value = usize>,
    height: impl Strategy<Value = usize>,
    generations: impl Strategy<Value = u64>,
) -> impl Strategy<Value = Case> {
    let soup = (any::<u64>(), select(&[0.5, 0.5, 0.25, 0.875]))
        .prop_map(|(seed, density)| Soup::new(seed).with_density(density).unwrap());
    let first_share = prop_oneof![Just(0), 0..100u64];
    let topology = select(&[Topology::Plane, Topology::Torus]);
    (width, height, generations, first_share, rules(), topology, select(&[1, 2, 3, 7]), soup)
        .prop_map(|(width, height, generations, first_share, rule, topology, threads, soup)| Case {
            width,
            height,
            generations,
            first_share,
            rule,
            topology,
            threads,
            soup,
        })
}

impl Case {
    pub fn start(&self) -> Board {
        self.soup.board(self.width, self.height, &Workers::one()).unwrap()
    }

    pub fn settings(&self) -> Settings {
        Settings::default()
            .with_rule(self.rule)
            .with_topology(self.topology)
            .with_workers(workers(self.threads))
    }

    pub fn expected(&self) -> Board {
        self.reference_after(&self.start())
    }

    pub fn reference_after(&self, start: &Board) -> Board {
        let mut reference = Naive::new(start.try_clone().unwrap(), &self.settings()).unwrap();
        reference.advance(self.generations).unwrap();
        Box::new(reference).into_board()
    }

    /// Advances in two calls, and compares the whole board with the reference.
    pub fn check(&self, mut engine: impl Engine) {
        let first = self.generations * self.first_share / 100;
        engine.advance(first).unwrap();
        engine.advance(self.generations - first).unwrap();
        assert_eq!(*engine.board(), self.expected());
    }
}
