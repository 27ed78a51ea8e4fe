//! Random cases for this crate's property tests, and their expected results from the reference
//! simulator.

use crate::circuit::BUILT_IN_RULES;
use crate::{AnyRule, Board, Edges, Engine, Naive, Noise, Rule, Settings, Soup, Topology, Workers};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use std::sync::LazyLock;

/// Returns the configuration for a property test of `cases` cases.
///
/// The seed is fixed unless `PROPTEST_RNG_SEED` sets another. `PROPTEST_CASES` overrides `cases`.
pub fn config(cases: u32) -> ProptestConfig {
    let mut config =
        ProptestConfig { cases, failure_persistence: None, ..ProptestConfig::default() };
    if config.rng_seed == RngSeed::Random {
        config.rng_seed = RngSeed::Fixed(1);
    }
    config
}

/// Returns a thread pool of `count` threads, from 1 to 16. The pools are shared between cases,
/// because starting threads takes longer than running a case.
pub fn workers(count: usize) -> Workers {
    static POOLS: LazyLock<Vec<Workers>> =
        LazyLock::new(|| (1..=16).map(|n| Workers::new(n.try_into().unwrap())).collect());
    POOLS[count - 1].clone()
}

/// Generates sizes that are mostly within 1 of a multiple of `step`, up to `most` times `step`. The
/// rest are any smaller size. No size is 0.
pub fn around_multiples(step: usize, most: usize) -> impl Strategy<Value = usize> {
    prop_oneof![
        3 => (0..=most, 0..=2usize).prop_map(move |(times, beside)| (times * step + beside).saturating_sub(1).max(1)),
        1 => 1..step * most,
    ]
}

/// Returns the rule whose birth counts are bits 0 to 8 of `bits`, and whose survival counts are
/// bits 9 to 17.
///
/// `suffix` is `""`, `"V"` or `"H"`, and chooses the neighbourhood. Counts that are too large for
/// it are dropped.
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

/// Generates rules of every family: built-in, outer-totalistic, isotropic and `MAP`.
pub fn rules() -> impl Strategy<Value = AnyRule> {
    let counts = |half| {
        (1..8, "-?[ce]{1,2}").prop_map(move |(count, letters)| format!("{half}{count}{letters}"))
    };
    let texts = prop_oneof![
        2 => Just("Life".to_owned()),
        2 => select(BUILT_IN_RULES).prop_map(str::to_owned),
        2 => (0..1u32 << 18, select(&["", "", "V", "H"])).prop_map(|(bits, suffix)| rule_from_bits(bits, suffix).to_string()),
        // One wrong cell spreads at the speed of light under this rule, and never heals.
        2 => Just("B1357/S02468".to_owned()),
        1 => (counts('B'), counts('S')).prop_map(|(birth, survival)| format!("{birth}3-q/{survival}2-i34q")),
        1 => "B(1[ce]2-?[aceikn]{1,4}3-?[aceijknqry]{3,6})?4-?[aceijknqrtwyz]{5,8}5-?[aceijknqry]{4}6[aceikn]{3}/S0?1c2[aceikn]{3}3[aceijknqry]{5}4[aceijknqrtwyz]{7}5[aceijknqry]{5}7e8?",
        1 => "MAP[A-Za-z0-9+/]{6}([A-Za-z0-9+/]{16}([A-Za-z0-9+/]{64})?)?",
        1 => "MAP[A-Z][A-Za-z0-9+/]{85}",
    ];
    texts.prop_map(|text| text.parse().unwrap())
}

/// The inputs of one property test of an engine: a random board, and how to run it.
#[derive(Clone, Debug)]
pub struct Case {
    pub width: usize,
    pub height: usize,
    pub generations: u64,
    /// The percentage of the generations to do in a first call.
    pub first_share: u64,
    pub rule: AnyRule,
    pub topology: Topology,
    pub threads: usize,
    pub soup: Soup,
    pub noise: Noise,
    /// The number of the generation that the board starts at.
    pub first_generation: u64,
}

/// Generates `cases` with random updates, flips or both, which start near a carry in the generation's
/// number. If `only_rare_flips` is set, the noise is of the kind that can be applied in tiles.
pub fn with_noise(
    cases: impl Strategy<Value = Case>,
    only_rare_flips: bool,
) -> impl Strategy<Value = Case> {
    let updates: &[f64] = if only_rare_flips { &[1.0] } else { &[1.0, 1.0, 0.0, 0.5, 0.37, 0.97] };
    let flips: &[f64] = if only_rare_flips { &[1e-3] } else { &[0.0, 3e-4, 0.01, 0.2, 1.0] };
    (cases, select(updates), select(flips), any::<u64>()).prop_map(|(case, update, flip, seed)| {
        let noise = Noise::default().with_seed(seed).with_update_probability(update).unwrap();
        let noise = noise.with_flip_probability(flip).unwrap();
        Case { noise, first_generation: (1 << 32) - seed % 8, ..case }
    })
}

/// Generates `cases` with a random topology of any kind, and adjusts each size to suit it.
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

/// Generates cases on the plane and the torus, with random rules, soups and thread counts.
pub fn cases(
    width: impl Strategy<Value = usize>,
    height: impl Strategy<Value = usize>,
    generations: impl Strategy<Value = u64>,
) -> impl Strategy<Value = Case> {
    let soup = (any::<u64>(), select(&[0.5, 0.5, 0.25, 0.875]))
        .prop_map(|(seed, density)| Soup::new(seed).with_density(density).unwrap());
    let first_share = prop_oneof![Just(0), 0..100u64];
    let topology = select(&[Topology::Plane, Topology::Torus]);
    (width, height, generations, first_share, rules(), topology, select(&[1, 2, 3, 7, 16]), soup)
        .prop_map(|(width, height, generations, first_share, rule, topology, threads, soup)| Case {
            width,
            height,
            generations,
            first_share,
            rule,
            topology,
            threads,
            soup,
            noise: Noise::default(),
            first_generation: 0,
        })
}

impl Case {
    /// Returns the board at generation 0.
    pub fn start(&self) -> Board {
        let mut board = self.soup.board(self.width, self.height, &Workers::one()).unwrap();
        let states = self.rule.states() as u64;
        for (x, y) in (0..self.height).flat_map(|y| (0..self.width).map(move |x| (x, y))) {
            // With more than two states, half of the live cells get any state.
            let random = crate::cells::soup::mix((x + 1000 * y) as u64);
            if states > 2 && board.get(x, y) && random >> 63 == 1 {
                board.set_state(x, y, (random % states) as u8).unwrap();
            }
        }
        board
    }

    pub fn settings(&self) -> Settings {
        let mut settings = Settings::default()
            .with_any_rule(self.rule.clone())
            .with_topology(self.topology)
            .with_workers(workers(self.threads));
        settings.noise = self.noise;
        settings.generation = self.first_generation;
        settings
    }

    /// Returns the board that the reference simulator reaches after the case's generations.
    pub fn expected(&self) -> Board {
        self.reference_after(&self.start())
    }

    /// Returns `start` after the reference simulator has advanced it by the case's generations.
    pub fn reference_after(&self, start: &Board) -> Board {
        let mut reference = Naive::new(start.try_clone().unwrap(), &self.settings()).unwrap();
        reference.advance(self.generations).unwrap();
        Box::new(reference).into_board()
    }

    /// Returns `start` and every generation after it up to the case's last, from the reference simulator.
    pub fn reference_history(&self, start: Board) -> Vec<Board> {
        let mut reference = Naive::new(start.try_clone().unwrap(), &self.settings()).unwrap();
        let next = |_| {
            reference.advance(1).unwrap();
            reference.board().try_clone().unwrap()
        };
        [start].into_iter().chain((0..self.generations).map(next)).collect()
    }

    /// Advances `engine` in two calls, and asserts that its whole board equals the reference's.
    pub fn check(&self, mut engine: impl Engine) {
        let first = self.generations * self.first_share / 100;
        engine.advance(first).unwrap();
        engine.advance(self.generations - first).unwrap();
        assert_eq!(*engine.board(), self.expected());
    }
}

/// Generates rules with more than two states: Generations, marked rules, and random tables.
pub fn state_rules() -> impl Strategy<Value = AnyRule> {
    let base = || "[0-8]{0,4}/[1-8]{1,3}|2-a3/2ce3|[1-4]{2}/[1-4]";
    let states = select(&[3, 3, 4, 4, 5, 6, 9, 10, 18, 60, 100, 256]);
    let marking = select(&["History", "Super", "Investigator"]);
    let named = prop_oneof![
        3 => (base(), states).prop_map(|(base, states)| format!("{base}/{states}")),
        1 => "MAP[A-Z][A-Za-z0-9+]{5}([A-Za-z0-9+]{16})?/[3-7]",
        2 => (base(), marking).prop_map(|(base, marking)| format!("{base}{marking}")),
        1 => Just("WireWorld".to_owned()),
    ];
    let shapes = select(&[
        "vonNeumann\nsymmetries:rotate4",
        "Moore\nsymmetries:none",
        "hexagonal\nsymmetries:rotate6reflect",
    ]);
    // The second kind of table sees only whether a neighbour is in state 1.
    let lines = prop_oneof![
        "([0-2],([0-2a-c],){8}[0-2]\n){1,12}",
        "([0-2],[1q],[1r],[1s],[1t],1,1,1,1,[0-2]\n){1,2}"
    ];
    let table =
        (3..7usize, shapes, lines).prop_map(|(states, shape, lines): (usize, _, String)| {
            let quiet: String = (2..states).map(|state| format!(",{state}")).collect();
            let variables = "var a={0,1}\nvar b={q,1}\nvar c={b}\nvar r={q}\nvar s={q}\nvar t={q}";
            let inputs = if shape.starts_with('M') {
                9
            } else {
                5 + 2 * usize::from(shape.starts_with('h'))
            };
            let cut = |line: &str| format!("{}{}\n", &line[..2 * inputs], &line[18..]);
            let lines: String = lines.lines().map(cut).collect();
            let head = format!("@RULE T\n@TABLE\nn_states:{states}\nneighborhood:{shape}");
            AnyRule::from_rule_file(
                &format!("{head}\nvar q={{0{quiet}}}\n{variables}\n{lines}"),
                "T",
            )
            .unwrap()
        });
    prop_oneof![2 => named.prop_map(|text| text.parse().unwrap()), 1 => table]
}

/// Generates `cases` with a rule of more than two states in place of their own.
pub fn with_state_rules(cases: impl Strategy<Value = Case>) -> impl Strategy<Value = Case> {
    (cases, state_rules()).prop_map(|(case, rule)| Case { rule, ..case })
}
