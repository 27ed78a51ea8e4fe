//! Every engine agrees with the reference on rules with many states, and on B0 on the infinite plane.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{RngAlgorithm, TestRng};
use swarlife_core::{
    AnyRule, Area, Board, Edges, Isa, Pattern, Plane, Quadtree, Sampler, Settings, Topology, Tube,
};
use swarlife_engines::{Entry, auto, by_name, choices, dense, naive, sparse};
use swarlife_tests::{advanced, workers};

const NAMED_RULES: [&str; 14] = [
    "/2/3",
    "345/2/4",
    "3457/357/5",
    "23/3/256",
    "2/13/21",
    "12/2/4H",
    "1/13/6V",
    "2-a3/2i3/7",
    "LifeHistory",
    "B2/S34HHistory",
    "LifeSuper",
    "B36/S23Super",
    "LifeInvestigator",
    "WireWorld",
];
const TOPOLOGIES: [Topology; 8] = [
    Topology::Plane,
    Topology::Torus,
    Topology::Plane,
    Topology::Torus,
    Topology::ShiftedTorus { edges: Edges::TopBottom, shift: 1 },
    Topology::Klein { twisted: Edges::LeftRight, shifted: false },
    Topology::CrossSurface,
    Topology::Sphere,
];

/// A seeded source of small random numbers.
struct Dice(TestRng);

impl Dice {
    fn new(seed: u64) -> Self {
        Self(TestRng::from_seed(RngAlgorithm::ChaCha, &seed.to_le_bytes().repeat(4)))
    }

    fn below(&mut self, limit: usize) -> usize {
        self.0.next_u32() as usize % limit
    }
}

/// Returns a rule from a random table, in which most inputs match any state, and empty space stays empty.
fn random_table(seed: u64) -> AnyRule {
    let mut dice = Dice::new(seed);
    let states = 3 + dice.below(5);
    let (neighbourhood, inputs, symmetries) = [
        ("vonNeumann", 5, "rotate4"),
        ("vonNeumann", 5, "none"),
        ("Moore", 9, "none"),
        ("Moore", 9, "rotate4reflect"),
        ("hexagonal", 7, "rotate3"),
        ("oneDimensional", 3, "reflect"),
    ][dice.below(6)];
    let mut text = format!(
        "@RULE Random\n@TABLE\nn_states:{states}\nneighborhood:{neighbourhood}\nsymmetries:{symmetries}\n"
    );
    let all: Vec<String> = (0..states).map(|state| state.to_string()).collect();
    (0..inputs).for_each(|input| text += &format!("var any{input}={{{}}}\n", all.join(",")));
    for _ in 0..12 {
        let mut line: Vec<String> = (0..inputs).map(|input| format!("any{input}")).collect();
        line[0] = dice.below(states).to_string();
        line[dice.below(inputs)] = dice.below(states).to_string();
        line[dice.below(inputs)] = (1 + dice.below(states - 1)).to_string();
        text += &format!("{},{}\n", line.join(","), dice.below(states));
    }
    AnyRule::from_rule_file(&text, "Random").unwrap()
}

fn any_rule() -> impl Strategy<Value = AnyRule> {
    prop_oneof![
        3 => select(&NAMED_RULES).prop_map(|name| name.parse().unwrap()),
        1 => any::<u64>().prop_map(random_table),
    ]
}

/// Returns a board on which half the cells are dead, most others are in state 1, and the rest in any.
fn soup(seed: u64, width: usize, height: usize, states: usize) -> Board {
    let (mut dice, mut board) = (Dice::new(seed), Board::new(width, height).unwrap());
    for y in 0..height {
        let state = |_| [0, 0, 0, 1, 1, dice.below(states) as u8][dice.below(6)];
        board.write_states(y, &(0..width).map(state).collect::<Vec<_>>()).unwrap();
    }
    board
}

/// Returns the engines for the infinite plane or the tube of `settings`.
fn plane_engines(settings: &Settings) -> Vec<Entry> {
    choices().filter(|entry| entry.supports_the_plane(settings).is_ok()).collect()
}

/// Calls `advance` with a sampler, and returns what it returns with the populations that were sampled.
fn sampled<R>(every: u64, advance: impl FnOnce(&mut Sampler<'_>) -> R) -> (R, Vec<(u64, u128)>) {
    let mut rows = Vec::new();
    let mut record = |generation, population| rows.push((generation, population));
    let result = advance(&mut Sampler::new(0, 0, every.try_into().unwrap(), &mut record));
    (result, rows)
}

/// Returns the cells after each of `stages` on the infinite plane, and the population at intervals of `every`.
fn run_plane(
    entry: Entry,
    cells: Plane,
    settings: &Settings,
    stages: &[u64],
    every: u64,
) -> (Vec<Pattern>, Vec<(u64, u128)>) {
    let mut engine = entry.start_on_plane(cells, settings).unwrap();
    sampled(every, |sampler| {
        let stage = |&generations: &u64| {
            engine.advance_sampled(generations, sampler, &()).unwrap();
            let cells = engine.cells().unwrap().into_pattern().unwrap();
            assert_eq!(engine.population().unwrap(), cells.population().into());
            cells
        };
        stages.iter().map(stage).collect()
    })
}

proptest! {
    #![proptest_config(swarlife_tests::config(150))]

    #[test]
    fn boards_match_the_reference(
        rule in any_rule(), seed: u64, topology in select(&TOPOLOGIES),
        width in prop_oneof![1..70usize, select(&[32, 63, 64, 65, 128, 129, 513])], height in 1..70usize,
        stages in [1..20u64, 0..20u64], every in select(&[1, 3, 1000]), threads in 1..4usize,
    ) {
        let width = if topology == Topology::Sphere { height } else { width };
        prop_assume!(topology.check_size(width, height).is_ok());
        let start = soup(seed, width, height, rule.states());
        let settings = Settings::default().with_any_rule(rule).with_topology(topology).with_workers(workers(threads));
        let run = |entry: Entry, settings: &Settings| {
            let mut engine = entry.start(start.try_clone().unwrap(), settings).unwrap();
            sampled(every, |sampler| stages.map(|generations| {
                engine.advance_sampled(generations, sampler, &()).unwrap();
                engine.board().try_clone().unwrap()
            }))
        };
        let expected = run(naive(), &settings);
        for entry in choices().filter(|entry| *entry != naive() && entry.supports(&settings).is_ok()) {
            for isa in Isa::available().filter(|&isa| entry == dense() || isa == settings.isa) {
                prop_assert!(run(entry, &settings.clone().with_isa(isa)) == expected, "{} on {}", entry.name(), isa);
            }
        }
    }

    #[test]
    fn the_plane_and_tubes_match_the_reference(
        rule in any_rule(), seed: u64, side in 1..24usize, corner in [-40..10i64, -40..10i64],
        far in select(&[0, 0, 1 << 40]), stages in [1..20u64, 0..12u64], every in select(&[1, 3, 1000]),
        tube in prop::option::weighted(0.4, (select(&[Edges::LeftRight, Edges::TopBottom]), select(&[0, 1, 9, 41]), any::<bool>())),
        is_tree: bool,
    ) {
        let tube = tube.map(|(edges, spare, is_joined)| Tube::new(edges, (side as u32 + spare).try_into().unwrap(), is_joined));
        let [across, down] = tube.map(Tube::extents).unwrap_or_default();
        let left = across.map_or(corner[0] + far, |it| *it.start());
        let top = down.map_or(corner[1] - far, |it| *it.start());
        let board = soup(seed, side, side, rule.states());
        let settings = Settings::default().with_any_rule(rule).with_tube(tube);
        let run = |entry: Entry| {
            let pattern = Pattern::from_board(&board, left, top).unwrap();
            let cells = if is_tree { Plane::Tree(Quadtree::from_pattern(&pattern).unwrap()) } else { Plane::Pattern(pattern) };
            run_plane(entry, cells, &settings, &stages, every)
        };
        let expected = run(naive());
        for entry in plane_engines(&settings).into_iter().filter(|entry| *entry != naive()) {
            prop_assert!(run(entry) == expected, "{}", entry.name());
        }
    }
}

#[test]
fn the_engines_that_run_many_states_are_those_that_are_tested() {
    let settings = Settings::default().with_any_rule("/2/3".parse().unwrap());
    let on_boards = choices().filter(|entry| entry.supports(&settings).is_ok());
    let names: Vec<_> = on_boards.chain(plane_engines(&settings)).map(|it| it.name()).collect();
    assert_eq!(names, ["auto", "naive", "dense", "sparse", "auto", "naive", "sparse", "hashlife"]);
}

/// These boards are large enough for the dense engine to cut them into parts for several threads.
#[test]
fn a_large_board_is_the_same_on_several_threads() {
    for (rule, topology) in [
        ("345/2/4", Topology::Torus),
        ("WireWorld", Topology::Plane),
        ("LifeHistory", Topology::Torus),
    ] {
        let settings = Settings::default().with_any_rule(rule.parse().unwrap());
        let settings = settings.with_topology(topology).with_workers(workers(3));
        let start = soup(5, 2111, 333, settings.any_rule().states());
        let [dense, sparse] =
            [dense(), sparse()].map(|it| advanced(it, start.try_clone().unwrap(), &settings, 19));
        assert!(dense == sparse, "{rule}");
    }
}

/// Under these rules a soup cools, so `auto` leaves the dense engine, and later skips through a cycle.
#[test]
fn auto_changes_engines_on_a_board_without_changing_a_cell() {
    let mut names = Vec::new();
    for (rule, topology) in [
        ("23/3/4", Topology::Torus),
        ("LifeHistory", Topology::Plane),
        ("LifeSuper", Topology::Torus),
        ("WireWorld", Topology::Plane),
    ] {
        let settings = Settings::default().with_any_rule(rule.parse().unwrap());
        let settings = settings.with_topology(topology).with_workers(workers(2));
        let start = || soup(1, 200, 130, settings.any_rule().states());
        let [found, expected] = [auto(), dense()].map(|entry| {
            let mut engine = entry.start(start(), &settings).unwrap();
            let ((), rows) = sampled(97, |sampler| {
                for generations in [3, 300, 1200] {
                    engine.advance_sampled(generations, sampler, &()).unwrap();
                    names.push(engine.name().to_owned());
                }
            });
            (engine.into_board(), rows)
        });
        assert!(found == expected, "{rule}");
    }
    assert!(names.iter().any(|name| name == "sparse"), "{names:?}");
}

#[test]
fn auto_changes_engines_on_the_plane_without_changing_a_cell() {
    let run = |name: &str, rule: &str, start: &Board, stages: &[u64], every| {
        let settings = Settings::default().with_any_rule(rule.parse().unwrap());
        let cells = Plane::Pattern(Pattern::from_board(start, -70, 13).unwrap());
        run_plane(by_name(name).unwrap(), cells, &settings, stages, every)
    };
    // These soups start on a dense board, which must grow or be left.
    for (rule, states) in [("/2/3", 3), ("WireWorld", 4)] {
        let start = soup(2, 520, 520, states);
        let [auto, sparse] = ["auto", "sparse"].map(|name| run(name, rule, &start, &[5, 140], 29));
        assert!(auto == sparse, "{rule}");
    }
    // Only HashLife can go this far.
    let start = soup(3, 16, 16, 4);
    let [auto, hashlife] =
        ["auto", "hashlife"].map(|name| run(name, "WireWorld", &start, &[1 << 40, 7], 1 << 38));
    assert!(auto == hashlife);
}

/// Returns the cells of `board` that differ from its corner, which stands for empty space.
fn against_the_background(board: &Board) -> Board {
    let mut cells = Board::new(board.width(), board.height()).unwrap();
    for (x, y) in (0..board.height()).flat_map(|y| (0..board.width()).map(move |x| (x, y))) {
        cells.set(x, y, board.get(x, y) != board.get(0, 0));
    }
    cells
}

#[test]
fn b0_on_the_plane_shows_the_cells_that_differ_from_empty_space() {
    const STAGES: [u64; 4] = [1, 2, 5, 8];
    let area = Area { left: -20, top: -20, width: 52, height: 52 };
    let seed = Pattern::from_board(&soup(4, 12, 12, 2), 0, 0).unwrap();
    // Each rule comes with whether a full world stays full.
    let rules = [
        ("B03/S23", false),
        ("B017/S1", false),
        ("B02/S2H", false),
        ("B01/S1V", false),
        ("B02a3/S2-i", false),
        ("B0123478/S01234678", true),
        ("B036/S1258", true),
        ("B01/S24V", true),
        ("B02-a/S3i8", true),
    ];
    for ((rule, stays_full), is_odd) in rules.into_iter().flat_map(|it| [(it, false), (it, true)]) {
        let mut settings = Settings::default().with_any_rule(rule.parse().unwrap());
        let mut torus = seed.to_board(area).unwrap();
        if stays_full || is_odd {
            (0..52).for_each(|y| torus.edit_row_words(y, |words| words[0] ^= (1 << 52) - 1));
        }
        let mut expected = Vec::new();
        for generations in STAGES {
            torus = advanced(
                naive(),
                torus,
                &settings.clone().with_topology(Topology::Torus),
                generations,
            );
            expected.push(Pattern::from_board(&against_the_background(&torus), -20, -20).unwrap());
        }
        let engines = plane_engines(&settings);
        assert!(engines.len() >= 4);
        for entry in engines {
            let start = || Pattern::from_board(&seed.to_board(area).unwrap(), -20, -20).unwrap();
            settings.generation = is_odd.into();
            let (unbroken, _) = run_plane(entry, Plane::Pattern(start()), &settings, &STAGES, 3);
            assert!(unbroken == expected, "{rule} on {}, odd: {is_odd}", entry.name());

            let mut cells = start();
            for (generations, expected) in STAGES.into_iter().zip(&expected) {
                let tree = Plane::Tree(Quadtree::from_pattern(&cells).unwrap());
                cells = run_plane(entry, tree, &settings, &[generations], 1000).0.remove(0);
                settings.generation += generations;
                assert!(cells == *expected, "{rule} resumed on {}, odd: {is_odd}", entry.name());
            }
        }
    }
}

#[test]
fn auto_jumps_through_the_cycle_of_a_quiet_board() {
    let settings = Settings::default().with_any_rule("WireWorld".parse().unwrap());
    let after = |entry: Entry, generations: u64| {
        // An electron goes round a loop of six cells.
        let mut board = Board::new(300, 300).unwrap();
        for (x, y, state) in [(1, 0, 2), (2, 0, 1), (0, 1, 3), (3, 1, 3), (1, 2, 3), (2, 2, 3)] {
            board.set_state(x + 9, y + 9, state).unwrap();
        }
        let mut engine = entry.start(board, &settings).unwrap();
        engine.advance(generations).unwrap();
        engine.into_board()
    };
    assert!(after(auto(), 1 << 50) == after(naive(), (1 << 50) % 6));
}
