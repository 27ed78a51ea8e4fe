//! HashLife as an engine: steps that are powers of two, within a limit on memory.

use crate::collect::collect;
use crate::convert::{NotImported, export, export_pattern, import, out_of_reach};
use crate::evolve::{Breadth, Step, Unfinished};
use crate::store::{Desk, Id, Store};
use swarlife_core::{
    Error, Halt, Isa, Observer, Pattern, Plane, PlaneEngine, Quadtree, Result, Sampler, Settings,
    SquareStepper, Workers, available_memory,
};

/// Larger batches measured no faster, since they push each other's nodes out of the cache.
const WIDE: Breadth = Breadth { batch: 32, split_from: (16, 9) };
/// One node at a time, which holds the fewest.
const NARROW: Breadth = Breadth { batch: 1, split_from: (usize::MAX, 0) };
/// A batch holds some nodes at every level. This much of the limit on memory allows it one more.
const BYTES_FOR_A_BATCHED_NODE: usize = 256 << 10;
/// A store with fewer nodes is quicker to work on than threads are to start.
const BRANCHES_FOR_THREADS: usize = 1 << 16;

/// The engine for regular patterns and vast numbers of generations.
///
/// Any `u64` count will do while the pattern stays within 2^62 cells of the origin. One that
/// starts within 2^61 stays there for 2^61 generations, whatever it does.
pub struct HashLife {
    store: Store,
    stepper: SquareStepper,
    isa: Isa,
    workers: Workers,
    breadth: Breadth,
    /// Tests make it small.
    branches_for_threads: usize,
    /// It is centred as a [`Quadtree`]'s root is, and its level is at least 6.
    root: Id,
    level: u8,
    /// Generations since the cells were given.
    age: u64,
}

impl HashLife {
    /// Copies `cells`. Fails on a rule with B0. The topology in `settings` is not used.
    ///
    /// Without a limit in `settings`, its nodes may take three quarters of the available memory.
    pub fn new(cells: &Plane, settings: &Settings) -> Result<Self> {
        settings.check_no_b0("the infinite plane")?;
        settings.check_no_tube("HashLife")?;
        let stepper = SquareStepper::new(settings)?;
        let limit = settings
            .max_memory
            .or_else(|| Some(available_memory()? / 4 * 3))
            .map_or(usize::MAX, |bytes| bytes as usize);
        let store =
            Store::new(limit).ok_or_else(|| Error::out_of_memory("HashLife", 1 << 20, None))?;
        let batch = (limit / BYTES_FOR_A_BATCHED_NODE).clamp(1, WIDE.batch);
        let breadth = Breadth { batch, ..WIDE };
        let mut engine = Self {
            store,
            stepper,
            isa: settings.isa,
            workers: settings.workers.clone(),
            breadth,
            branches_for_threads: BRANCHES_FOR_THREADS,
            root: 0,
            level: 6,
            age: 0,
        };
        engine.replace_cells(cells)?;
        Ok(engine)
    }

    /// Goes on from other cells, and keeps what it has learnt. After an error it has no cells.
    pub fn replace_cells(&mut self, cells: &Plane) -> Result<()> {
        (self.root, self.level, self.age) = (0, 6, 0);
        let likely = match cells {
            Plane::Tree(tree) => {
                let leaves = tree.nodes().iter().filter(|node| node.level() == 4).count();
                [tree.nodes().iter().filter(|node| node.level() > 4).count(), leaves]
            }
            Plane::Pattern(pattern) => {
                [3, 6].map(|each| (each * pattern.blocks().len()).min(1 << 20))
            }
        };
        self.store.reserve(likely, &self.workers);
        let mut may_collect = true;
        loop {
            let nodes = self.store.nodes();
            let outcome = nodes.desks.with_one(|desk| import(nodes, desk, cells));
            self.store.desks.take_held();
            match outcome {
                Ok(root) => {
                    (self.root, self.level) = root;
                    return Ok(());
                }
                Err(NotImported::Failed(error)) => return Err(error),
                Err(NotImported::Full) => {}
            }
            if !self.store.reserve([1, 1], &self.workers) {
                if !std::mem::take(&mut may_collect) {
                    return Err(self.out_of_memory());
                }
                collect(&mut self.store, &mut self.root, Vec::new(), &self.workers);
            }
        }
    }

    /// The cells block by block, if they take no more blocks of 64x64 than this, and fit in memory.
    pub fn to_pattern(&mut self, most_blocks: usize) -> Option<Pattern> {
        export_pattern(self.store.nodes(), self.root, self.level, most_blocks)
    }

    /// [`PlaneEngine::try_advance`] without samples, as a count and an outcome.
    pub fn advance_while_able(
        &mut self,
        generations: u64,
        observer: &dyn Observer,
    ) -> (u64, Result<()>) {
        let mut done = 0;
        while done < generations && !observer.should_stop() {
            // Steps grow with the age, which shows progress early and costs little, since each
            // reuses what the last one learnt. The odd bits of the count go first: a short step
            // costs nearly as much as a long one once the pattern has grown.
            let power =
                self.age.clamp(8, 1 << 61).ilog2().min((generations - done).trailing_zeros()) as u8;
            match self.step(power, observer) {
                Ok(true) => done += 1 << power,
                Ok(false) => break,
                Err(error) => return (done, Err(error)),
            }
            observer.progressed(2f64.powi(power.into()));
            self.age = self.age.saturating_add(1 << power);
        }
        (done, Ok(()))
    }

    /// False if the observer stopped it, and the cells are as they were.
    fn step(&mut self, power: u8, observer: &dyn Observer) -> Result<bool> {
        /// A step that needs this many collections is all but certain never to end.
        const MOST_COLLECTIONS: u32 = 1000;
        let (mut breadth, mut collections) = (self.breadth, 0);
        while collections < MOST_COLLECTIONS {
            let outcome = self.attempt(power, breadth, observer);
            let held = self.store.desks.take_held();
            match outcome {
                Ok((_, level)) if level > Quadtree::HIGHEST_LEVEL => return Err(out_of_reach()),
                Ok(root) => {
                    (self.root, self.level) = root;
                    return Ok(true);
                }
                Err(Unfinished::Stopped | Unfinished::Abandoned) => return Ok(false),
                Err(Unfinished::Full) if self.store.reserve([1, 1], &self.workers) => {}
                Err(Unfinished::Full) => {
                    collections += 1;
                    let has_room = collect(&mut self.store, &mut self.root, held, &self.workers);
                    if !has_room && breadth == NARROW {
                        break;
                    }
                    if !has_room || collections == MOST_COLLECTIONS / 10 {
                        breadth = NARROW;
                    }
                }
            }
        }
        Err(self.out_of_memory())
    }

    /// Gives the new root and its level.
    fn attempt(
        &mut self,
        power: u8,
        breadth: Breadth,
        observer: &dyn Observer,
    ) -> Result<(Id, u8), Unfinished> {
        let is_shared =
            self.store.branches.len() >= self.branches_for_threads && self.workers.count() > 1;
        let step = Step {
            nodes: self.store.nodes(),
            stepper: &self.stepper,
            observer,
            workers: &self.workers,
            breadth: if is_shared {
                breadth
            } else {
                Breadth { split_from: NARROW.split_from, ..breadth }
            },
            power,
            is_abandoned: false.into(),
        };
        let work =
            || step.nodes.desks.with_one(|desk| advance_root(&step, desk, self.root, self.level));
        if is_shared { self.workers.enter(work) } else { work() }
    }

    fn out_of_memory(&self) -> Error {
        let used = self.store.branches.bytes() + self.store.leaves.bytes();
        let limit = if used < self.store.limit / 4 { used } else { self.store.limit };
        Error::out_of_memory(
            "HashLife, to go on with this pattern,",
            2 * limit.max(used) as u128,
            Some(limit as u64),
        )
    }
}

/// The new root and its level, with no more empty margin than it must have.
fn advance_root(
    step: &Step<'_>,
    desk: &mut Desk,
    mut root: Id,
    mut level: u8,
) -> Result<(Id, u8), Unfinished> {
    // The result is the middle half, and must have room for growth at the speed of light.
    while level < step.power + 2 || !step.nodes.has_empty_margin(root) {
        (root, level) = (step.nodes.with_margin(desk, root)?, level + 1);
    }
    let widened = step.nodes.with_margin(desk, root)?;
    root = step.result(desk, widened, level + 1)?;
    while level > 6 && step.nodes.has_empty_margin(root) {
        let grid = step.nodes.grid(root);
        (root, level) =
            (step.nodes.branch(desk, [grid[1][1], grid[1][2], grid[2][1], grid[2][2]])?, level - 1);
    }
    Ok((root, level))
}

impl PlaneEngine for HashLife {
    fn name(&self) -> &str {
        "hashlife"
    }

    fn advance_observed(&mut self, generations: u64, observer: &dyn Observer) -> Result<u64> {
        Ok(self.try_advance(generations, &mut Sampler::never(), observer)?)
    }

    fn try_advance(
        &mut self,
        generations: u64,
        sampler: &mut Sampler<'_>,
        observer: &dyn Observer,
    ) -> Result<u64, Halt> {
        let advance =
            |engine: &mut Self, generations| engine.advance_while_able(generations, observer);
        Halt::check(sampler.drive(self, generations, advance, Self::population))
    }

    fn cells(&mut self) -> Result<Plane> {
        export(self.store.nodes(), self.root, self.level).map(Plane::Tree)
    }

    fn isa(&self) -> Isa {
        self.isa
    }

    fn threads(&self) -> usize {
        self.workers.count()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
    use swarlife_core::{Soup, SparsePlane};

    fn r_pentomino() -> Pattern {
        let mut pattern = Pattern::default();
        pattern.add_rows(0, 0, &[0b110, 0b011, 0b010]).unwrap();
        pattern
    }

    #[test]
    fn running_out_of_memory_leaves_the_cells_at_the_generation_that_it_reports() {
        let settings = Settings::default().with_rule("Seeds".parse().unwrap());
        let limited = settings.clone().with_max_memory(Some(300_000));
        let soup = || {
            let board = Soup::new(1).with_density(0.2).unwrap().board(20, 20, &settings.workers);
            Pattern::from_board(&board.unwrap(), 0, 0).unwrap()
        };
        let mut engine = HashLife::new(&Plane::Pattern(soup()), &limited).unwrap();
        let halt = engine.try_advance(1 << 20, &mut Sampler::never(), &()).unwrap_err();
        assert!(matches!(halt.error, Error::OutOfMemory { .. }) && halt.generations > Some(0));

        let mut other = SparsePlane::new(&soup(), &settings).unwrap();
        other.advance(halt.generations.unwrap()).unwrap();
        assert_eq!(
            engine.cells().unwrap().digest().unwrap(),
            other.cells().unwrap().digest().unwrap()
        );
    }

    /// Asks to stop at moments that a seed chooses.
    struct Fitful(AtomicU64);

    impl Observer for Fitful {
        fn should_stop(&self) -> bool {
            self.0.fetch_add(1, Relaxed).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 61 == 0
        }
    }

    #[test]
    fn threads_collections_and_stops_do_not_change_the_cells() {
        const LAST: u64 = 1500;
        for (seed, threads) in (0..15).zip([1, 2, 3, 7, 16].into_iter().cycle()) {
            let board = Soup::new(seed % 5).board(200, 120, &Workers::one()).unwrap();
            let soup = || Pattern::from_board(&board, -70, 3).unwrap();
            let mut other = SparsePlane::new(&soup(), &Settings::default()).unwrap();
            other.advance(LAST).unwrap();

            // Each soup first shows that it would take more than the limits allow.
            let limit = [None, Some(600_000), Some(1_000_000)][seed as usize / 5];
            let workers = Workers::new(threads.try_into().unwrap());
            let settings = Settings::default().with_workers(workers).with_max_memory(limit);
            let mut engine = HashLife::new(&Plane::Pattern(soup()), &settings).unwrap();
            (engine.breadth.split_from, engine.branches_for_threads) = ((2, 6), 0);
            let (mut done, mut calls, observer) = (0, 0, Fitful((seed << 32).into()));
            while done < LAST {
                done += engine.advance_observed(LAST - done, &observer).unwrap();
                calls += 1;
            }
            let bytes = engine.store.branches.bytes() + engine.store.leaves.bytes();
            assert!(calls > 3, "{calls}");
            assert!(limit.map_or(bytes > 1_100_000, |limit| bytes as u64 <= limit), "{bytes}");
            let expected = other.cells().unwrap().into_pattern().unwrap();
            assert_eq!(engine.cells().unwrap().digest().unwrap(), expected.digest().unwrap());
            assert_eq!(engine.to_pattern(1000), Some(expected));
            assert_eq!(engine.to_pattern(3), None);
        }
    }

    #[test]
    fn new_cells_start_afresh() {
        let cells = Plane::Pattern(r_pentomino());
        let mut engine = HashLife::new(&cells, &Settings::default()).unwrap();
        engine.advance(5000).unwrap();
        engine.replace_cells(&cells).unwrap();
        engine.advance(1103).unwrap();
        assert_eq!(engine.population().unwrap(), 116);
    }
}
