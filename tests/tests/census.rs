//! Checks censuses of bounded boards against the reference, and censuses of many objects.

use proptest::prelude::*;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use swarlife_analysis::{Analyst, Census, Kind};
use swarlife_core::{Board, Error, Observer, Pattern, Plane, Result, Settings, Topology};
use swarlife_formats::ReadOptions;
use swarlife_reference::{Edges, Grid, Rule};
use swarlife_tests::config;
use swarlife_tests::golly::{LiveCells, live_cells};

/// Rules whose small boards leave many kinds of object, as their counts for birth and survival.
const RULES: [(&[usize], &[usize]); 5] = [
    (&[3], &[2, 3]),
    (&[3, 6], &[1, 2, 5]),
    (&[3, 6, 8], &[2, 4, 5]),
    (&[3], &[1, 2]),
    (&[2], &[]),
];
const GLIDER: &str = "xq4_153";
const BLOCK: &str = "xs4_33";

type Counts = BTreeMap<String, u64>;

/// The size, edges and rule of a board.
#[derive(Clone, Copy, Debug)]
struct World {
    width: i64,
    height: i64,
    is_torus: bool,
    rule: (&'static [usize], &'static [usize]),
}

impl World {
    fn life_on_torus(width: i64, height: i64) -> Self {
        Self { width, height, is_torus: true, rule: RULES[0] }
    }

    fn analyst(self) -> Analyst {
        let digits = |counts: &[usize]| counts.iter().map(usize::to_string).collect::<String>();
        let rule = format!("B{}/S{}", digits(self.rule.0), digits(self.rule.1));
        let topology = if self.is_torus { Topology::Torus } else { Topology::Plane };
        let settings = Settings::default().with_rule(rule.parse().unwrap()).with_topology(topology);
        Analyst::new(swarlife_engines::auto(), &settings).unwrap()
    }

    fn board(self, cells: &LiveCells) -> Board {
        let mut board = Board::new(self.width as usize, self.height as usize).unwrap();
        cells.iter().for_each(|&(x, y)| board.set(x as usize, y as usize, true));
        board
    }

    fn census(self, cells: &LiveCells, analyst: &mut Analyst) -> Counts {
        let mut census = Census::default();
        analyst.add_board(self.board(cells), None, (&mut census, None), &()).unwrap();
        assert_eq!((census.worlds, census.unsettled), (1, 0));
        census.counts
    }

    fn places(self) -> impl Iterator<Item = (i64, i64)> {
        (0..self.height).flat_map(move |y| (0..self.width).map(move |x| (x, y)))
    }

    /// Returns `cells` moved by (`dx`, `dy`), and wrapped if the board is a torus.
    fn moved(self, cells: &LiveCells, (dx, dy): (i64, i64)) -> LiveCells {
        let wrap = |at: i64, side| if self.is_torus { at.rem_euclid(side) } else { at };
        cells.iter().map(|(x, y)| (wrap(x + dx, self.width), wrap(y + dy, self.height))).collect()
    }

    /// Returns the reference's generations of `start` on this board, from generation 0.
    fn future(self, start: &LiveCells) -> impl Iterator<Item = LiveCells> + use<> {
        let rule = Rule::new(self.rule.0, self.rule.1);
        let edges = if self.is_torus { Edges::Torus } else { Edges::Dead };
        let is_alive = |x, y| start.contains(&(x as i64, y as i64));
        let start = Grid::from_fn(self.width as usize, self.height as usize, is_alive);
        std::iter::successors(Some(start), move |grid| Some(grid.next(&rule, edges))).map(
            move |grid| self.places().filter(|&(x, y)| grid.get(x as usize, y as usize)).collect(),
        )
    }

    /// Returns the reference's generations of `start` on the infinite plane, from generation 0.
    fn future_alone(self, start: &LiveCells) -> impl Iterator<Item = LiveCells> + use<> {
        let rule = Rule::new(self.rule.0, self.rule.1);
        let start: swarlife_reference::Plane = start.iter().copied().collect();
        std::iter::successors(Some(start), move |plane| Some(plane.next(&rule)))
            .map(|plane| plane.live_cells().collect())
    }

    /// Returns the phases of the cycle that `start` falls into, if it repeats in 500 generations.
    fn cycle(self, start: &LiveCells) -> Option<Vec<LiveCells>> {
        let mut seen = Vec::new();
        for cells in self.future(start).take(500) {
            if let Some(first) = seen.iter().position(|old| *old == cells) {
                return Some(seen.split_off(first));
            }
            seen.push(cells);
        }
        None
    }

    /// Returns every way to place the object `code`, in any phase and orientation, so that its
    /// generations alone are part of those in `future`.
    fn placements(self, code: &str, future: &[LiveCells]) -> Vec<Vec<LiveCells>> {
        let digits = code[2..code.find('_').unwrap()].parse().unwrap();
        let period = if code.starts_with("xs") { 1 } else { digits };
        let mut found = BTreeSet::new();
        for symmetry in 0..8 {
            let alone = self.future_alone(&object(code, symmetry));
            let alone: Vec<_> = alone.take(period + future.len()).collect();
            for (phase, &(x, y)) in
                (0..period).flat_map(|it| future[0].iter().map(move |at| (it, at)))
            {
                let first = alone[phase].first().unwrap();
                let fitted = |(cells, board): (&LiveCells, &LiveCells)| {
                    Some(self.moved(cells, (x - first.0, y - first.1)))
                        .filter(|placed| placed.len() == cells.len() && placed.is_subset(board))
                };
                found.extend(
                    alone[phase..].iter().zip(future).map(fitted).collect::<Option<Vec<_>>>(),
                );
            }
        }
        found.into_iter().collect()
    }
}

/// Returns the cells of the object `code`, in one of its eight orientations.
fn object(code: &str, symmetry: usize) -> LiveCells {
    let read = swarlife_formats::read(code.as_bytes(), &ReadOptions::default()).unwrap();
    let turn = |(x, y): (i64, i64)| if symmetry & 4 == 0 { (x, y) } else { (y, x) };
    let flip = |(x, y): (i64, i64)| {
        (if symmetry & 1 == 0 { x } else { -x }, if symmetry & 2 == 0 { y } else { -y })
    };
    live_cells(read.cells.view()).into_iter().map(turn).map(flip).collect()
}

fn counts<const N: usize>(entries: [(&str, u64); N]) -> Counts {
    entries.map(|(code, count)| (code.to_owned(), count)).into()
}

/// Returns whether some placement of each of `objects` can be taken out of `future`, so that cells
/// are left over exactly if `has_rest`.
fn add_up(objects: &[&[Vec<LiveCells>]], future: &[LiveCells], has_rest: bool) -> bool {
    let Some((placements, others)) = objects.split_first() else {
        return future.iter().all(|cells| cells.is_empty() != has_rest);
    };
    placements.iter().any(|placed| {
        let pairs = || future.iter().zip(placed);
        pairs().all(|(board, cells)| cells.is_subset(board))
            && add_up(
                others,
                &pairs().map(|(board, cells)| board - cells).collect::<Vec<_>>(),
                has_rest,
            )
    })
}

/// Asserts that the census is the same from every phase of `cycle`, wherever a torus is cut open,
/// and that its objects add up to the board's future. Returns the census.
fn check_cycle(world: World, cycle: &[LiveCells]) -> Counts {
    let analyst = &mut world.analyst();
    let census = world.census(&cycle[0], analyst);
    for (phase, cells) in (0..).zip(cycle) {
        let shift = if world.is_torus { (3 * phase + 1, phase + 2) } else { (0, 0) };
        assert_eq!(world.census(&world.moved(cells, shift), analyst), census, "phase {phase}");
    }
    let future: Vec<_> = cycle.iter().cycle().take(cycle.len() + 32).cloned().collect();
    let named = census.iter().filter(|(code, _)| *code != Census::NOT_ALONE);
    let kinds: Vec<_> =
        named.map(|(code, &count)| (world.placements(code, &future), count)).collect();
    let objects: Vec<_> = kinds
        .iter()
        .flat_map(|(placements, count)| vec![&placements[..]; *count as usize])
        .collect();
    assert!(add_up(&objects, &future, census.contains_key(Census::NOT_ALONE)), "{census:?}");
    census
}

proptest! {
    #![proptest_config(config(1500))]

    #[test]
    fn named_objects_add_up_to_a_small_board_from_every_phase(
        (width, height) in (1..11_i64, 1..11_i64),
        is_torus in prop::bool::weighted(0.75),
        rule in prop::sample::select(&RULES[..]),
        soup in prop::collection::vec(prop::bool::weighted(0.35), 100),
    ) {
        let world = World { width, height, is_torus, rule };
        let start = world.places().zip(soup).filter_map(|(at, is_alive)| is_alive.then_some(at));
        if let Some(cycle) = world.cycle(&start.collect()) {
            check_cycle(world, &cycle);
        }
    }

    #[test]
    fn objects_that_never_disturb_each_other_are_all_named(
        (width, height) in (2..5_i64, 2..5_i64),
        objects in prop::collection::vec(
            (
                prop::sample::select(&[GLIDER, GLIDER, "xq4_6frc", BLOCK, "xp2_7", "xs6_696"][..]),
                0..8_usize,
                (0..20_i64, 0..20_i64),
            ),
            2..4,
        ),
    ) {
        let world = World::life_on_torus(5 * width, 5 * height);
        let mut futures: Vec<_> = objects.iter().map(|&(code, symmetry, at)| {
            world.future_alone(&object(code, symmetry)).map(move |cells| world.moved(&cells, at))
        }).collect();
        // Returns the objects' next generation together, unless two of them touch.
        let mut next_sum = || futures.iter_mut().try_fold(LiveCells::new(), |sum, future| {
            let cells = future.next()?;
            let mut around = (0..9).map(|at| world.moved(&cells, (at % 3 - 1, at / 3 - 1)));
            around.all(|near| near.is_disjoint(&sum)).then(|| &sum | &cells)
        });
        // Every period on these tori is at most 240.
        if let Some(start) = next_sum()
            && world.future(&start).skip(1).take(240).all(|cells| Some(cells) == next_sum())
        {
            let mut expected = Counts::new();
            objects.iter().for_each(|it| *expected.entry(it.0.to_owned()).or_default() += 1);
            prop_assert_eq!(check_cycle(world, &world.cycle(&start).unwrap()), expected);
        }
    }
}

#[test]
fn a_glider_that_passes_a_block_is_named_from_every_phase() {
    let glider = [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)];
    let cells = glider.into_iter().chain([(14, 8), (15, 8), (14, 9), (15, 9)]).collect();
    let (world, expected) = (World::life_on_torus(40, 40), counts([(GLIDER, 1), (BLOCK, 1)]));
    let cycle = world.cycle(&cells).unwrap();
    assert_eq!((cycle.len(), check_cycle(world, &cycle)), (160, expected.clone()));
    // On a large torus, only the changing cells are followed through the period.
    let world = World::life_on_torus(1000, 1000);
    assert_eq!(world.census(&cells, &mut world.analyst()), expected);
}

/// Returns `side` x `side` copies of the object `code`, one every `spacing` cells.
fn lattice(code: &str, side: i64, spacing: i64) -> LiveCells {
    let cells = object(code, 0);
    let (left, top) = cells.iter().fold((0, 0), |least, at| (at.0.min(least.0), at.1.min(least.1)));
    let corners =
        (0..side * side).map(|at| (at % side * spacing - left, at / side * spacing - top));
    corners.flat_map(|(dx, dy)| cells.iter().map(move |(x, y)| (x + dx, y + dy))).collect()
}

fn pattern(cells: &LiveCells) -> Pattern {
    let mut pattern = Pattern::default();
    cells.iter().for_each(|&(x, y)| pattern.add(x, y, 1).unwrap());
    pattern
}

/// Adds `cells` to `census`, from the board of `world` or else from the infinite plane.
fn add_to_census(
    cells: &LiveCells,
    world: Option<World>,
    analyst: &mut Analyst,
    census: &mut Census,
    observer: &dyn Observer,
) -> Result<()> {
    match world {
        Some(world) => analyst.add_board(world.board(cells), None, (census, None), observer),
        None => {
            analyst.add_pattern(Plane::Pattern(pattern(cells)), Some(24), (census, None), observer)
        }
    }
}

/// Returns an analyst of Life for the board of `world`, or else for the infinite plane.
fn analyst_for(world: Option<World>) -> Analyst {
    let on_the_plane = || Analyst::new(swarlife_engines::sparse(), &Settings::default()).unwrap();
    world.map_or_else(on_the_plane, World::analyst)
}

/// An observer that asks to stop once it has been asked `patience` times.
struct Impatient {
    patience: u64,
    asked: AtomicU64,
}

impl Impatient {
    fn new(patience: u64) -> Self {
        Self { patience, asked: 0.into() }
    }
}

impl Observer for Impatient {
    fn should_stop(&self) -> bool {
        self.asked.fetch_add(1, Relaxed) >= self.patience
    }
}

#[test]
fn large_lattices_are_counted_and_keep_asking_whether_to_stop() {
    for (code, side, spacing) in [(GLIDER, 150, 10), (BLOCK, 100, 3)] {
        let (cells, count) = (lattice(code, side, spacing), (side * side) as u64);
        for world in [None, Some(World::life_on_torus(side * spacing, side * spacing))] {
            let (mut census, observer) = (Census::default(), Impatient::new(u64::MAX));
            add_to_census(&cells, world, &mut analyst_for(world), &mut census, &observer).unwrap();
            assert_eq!(census.counts, counts([(code, count)]), "{world:?}");
            assert!(observer.asked.into_inner() >= count, "{code} {world:?}");
        }
    }
}

#[test]
fn a_census_that_is_stopped_anywhere_adds_nothing_and_can_be_done_again() {
    let torus = |side| Some(World::life_on_torus(side, side));
    let cases =
        [(BLOCK, 3, None), (BLOCK, 3, torus(6)), (GLIDER, 10, None), (GLIDER, 10, torus(21))];
    for (code, spacing, world) in cases {
        let cells = lattice(code, 2, spacing);
        for patience in 0.. {
            let (analyst, mut census) = (&mut analyst_for(world), Census::default());
            let observer = Impatient::new(patience);
            let outcome = add_to_census(&cells, world, analyst, &mut census, &observer);
            if outcome.is_ok() {
                assert!(patience > 20 && observer.asked.into_inner() <= patience);
                break;
            }
            assert!(matches!(outcome, Err(Error::Stopped)) && census == Census::default());
            add_to_census(&cells, world, analyst, &mut census, &()).unwrap();
            assert_eq!(census.counts, counts([(code, 4)]));
        }
    }
}

#[test]
fn an_identification_that_is_stopped_anywhere_is_unknown() {
    // The pattern is a glider that flies away from a block.
    let cells = [(0, 0), (1, 0), (0, 1), (1, 1), (9, 8), (10, 9), (8, 10), (9, 10), (10, 10)];
    let cells = pattern(&cells.into());
    let identify =
        |observer: &Impatient| analyst_for(None).identify(&cells, None, observer).unwrap();
    let patient = Impatient::new(u64::MAX);
    assert_eq!(identify(&patient).census, Some(counts([(GLIDER, 1), (BLOCK, 1)])));
    for patience in 0..patient.asked.into_inner() {
        assert_eq!(identify(&Impatient::new(patience)).kind, Kind::Unknown);
    }
}
