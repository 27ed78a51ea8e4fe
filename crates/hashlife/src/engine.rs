//! The HashLife engine, which advances in steps that are powers of two, within a memory limit.
//!
//! When the store fills up during a step, the recursion unwinds, the store is grown or garbage is
//! collected, and the step is tried again. Cached results make the retry cheap.

use crate::collect::collect;
use crate::convert::{NotImported, export, export_pattern, import, out_of_reach};
use crate::convert_states;
use crate::evolve::{Batching, StepAttempt, Unfinished};
use crate::leaves::LeafStepper;
use crate::store::{Id, NodeScratch, Store};
use swarlife_core::{
    Error, Halt, Isa, Observer, Pattern, Plane, PlaneEngine, Quadtree, Result, Sampler, Settings,
    Workers, available_memory,
};

/// The default limits on how many nodes the recursion works on at once. Larger batches measured no
/// faster, since they evict each other's nodes from the cache.
const WIDE: Batching = Batching { batch: 32, split_from: (16, 9) };
/// The limits on the recursion for when memory is short: one node at a time on one thread, which
/// keeps the fewest nodes alive.
const NARROW: Batching = Batching { batch: 1, split_from: (usize::MAX, 0) };
/// The bytes of the memory limit that allow one more node in a batch, the nodes that the recursion
/// works on at once. A batch keeps nodes alive at every level, so a small limit needs small
/// batches.
const BYTES_PER_BATCHED_NODE: usize = 256 << 10;
/// The number of non-leaf nodes from which HashLife uses several threads. With fewer, the work
/// takes less time than starting the threads.
const BRANCHES_FOR_THREADS: usize = 1 << 16;

/// The generations in the first step. Later steps double.
const FIRST_STEP: u64 = 8;
/// The most generations in the first step of a pattern that came as a quadtree. Such a pattern is
/// likely to be large and regular, and every step, however short, must visit all of its nodes.
const FIRST_STEP_OF_A_TREE: u64 = 4096;

/// The engine for regular patterns and vast numbers of generations.
///
/// It can advance by any `u64` number of generations while the pattern stays within 2^62 cells of
/// the origin. A pattern that starts within 2^61 cells cannot pass that limit in 2^61 generations,
/// whatever it does.
pub struct HashLife {
    store: Store,
    /// The base case of the recursion, which advances four leaves.
    stepper: LeafStepper,
    isa: Isa,
    workers: Workers,
    batching: Batching,
    /// The number of non-leaf nodes from which HashLife uses several threads. Tests lower it.
    branches_for_threads: usize,
    /// The node that holds all live cells. It is centred as the root of a [`Quadtree`] is.
    root: Id,
    /// The level of `root`, which is 2^`level` cells wide. It is at least 6.
    level: u8,
    /// The number of generations since the cells were last set.
    age: u64,
    /// The most generations that the first step may take, if the run is long.
    longest_first_step: u64,
}

impl HashLife {
    /// Creates an engine with a copy of `cells`. Fails on a rule with B0, on a world that is
    /// infinite in only one direction, or if the cells do not fit in memory. The topology in
    /// `settings` is ignored.
    ///
    /// If `settings` has no memory limit, the nodes may take three quarters of the available
    /// memory.
    pub fn new(cells: &Plane, settings: &Settings) -> Result<Self> {
        settings.check_no_b0("the infinite plane")?;
        settings.check_no_tube("HashLife")?;
        let stepper = LeafStepper::new(settings)?;
        let limit = settings
            .max_memory
            .or_else(|| Some(available_memory()? / 4 * 3))
            .map_or(usize::MAX, |bytes| bytes as usize);
        let store = Store::new(limit, stepper.leaf_level())
            .ok_or_else(|| Error::out_of_memory("HashLife", 1 << 20, None))?;
        let batch = (limit / BYTES_PER_BATCHED_NODE).clamp(1, WIDE.batch);
        let batching = Batching { batch, ..WIDE };
        let mut engine = Self {
            store,
            stepper,
            isa: settings.isa,
            workers: settings.workers.clone(),
            batching,
            branches_for_threads: BRANCHES_FOR_THREADS,
            root: 0,
            level: 6,
            age: 0,
            longest_first_step: FIRST_STEP,
        };
        engine.replace_cells(cells)?;
        Ok(engine)
    }

    /// Replaces the pattern with `cells`, and keeps the cached results, which may speed up the new
    /// one. After an error the plane is empty.
    pub fn replace_cells(&mut self, cells: &Plane) -> Result<()> {
        (self.root, self.level) = (0, 6);
        self.age = 0;
        let is_tree = matches!(cells, Plane::Tree(_));
        self.longest_first_step = if is_tree { FIRST_STEP_OF_A_TREE } else { FIRST_STEP };
        cells.check_states(self.stepper.states())?;
        let zipped = match (&self.stepper, cells) {
            (LeafStepper::Bits(_), _) => None,
            (_, Plane::Tree(tree)) => Some(tree.zipped()?),
            (_, Plane::Pattern(pattern)) => Some(Quadtree::from_pattern(pattern)?.zipped()?),
        };
        // Estimate the numbers of branches and leaves, so that the import seldom has to start
        // again.
        let estimate = match cells {
            Plane::Tree(tree) => {
                let leaves = tree.nodes().iter().filter(|node| node.level() == 4).count();
                [tree.nodes().iter().filter(|node| node.level() > 4).count(), leaves]
            }
            Plane::Pattern(pattern) => {
                [3, 6].map(|each| (each * pattern.blocks().len()).min(1 << 20))
            }
        };
        self.store.reserve(estimate, &self.workers);
        let mut may_collect = true;
        loop {
            let nodes = self.store.nodes();
            let outcome = nodes.pool.with_scratch(|scratch| match &zipped {
                Some(tree) => Ok(convert_states::import(nodes, scratch, tree)?),
                None => import(nodes, scratch, cells),
            });
            // Discard whatever an unfinished import left on the stack.
            self.store.pool.take_held();
            match outcome {
                Ok(root) => {
                    (self.root, self.level) = root;
                    return Ok(());
                }
                Err(NotImported::Failed(error)) => return Err(error),
                Err(NotImported::Full) => {}
            }
            if !self.store.reserve([1, 1], &self.workers) {
                if !may_collect {
                    return Err(self.out_of_memory());
                }
                may_collect = false;
                collect(&mut self.store, &mut self.root, Vec::new(), &self.workers);
            }
        }
    }

    /// Returns the live cells as a [`Pattern`], or `None` if they take more than `most_blocks`
    /// blocks of 64x64 cells or do not fit in memory.
    pub fn to_pattern(&mut self, most_blocks: usize) -> Option<Pattern> {
        if let LeafStepper::States(_) = self.stepper {
            let tree =
                self.export_tree().ok().filter(|it| it.expanded_blocks() <= most_blocks as u64);
            return tree?.to_pattern().ok();
        }
        export_pattern(self.store.nodes(), self.root, self.level, most_blocks)
    }

    fn export_tree(&mut self) -> Result<Quadtree> {
        match self.stepper {
            LeafStepper::Bits(_) => export(self.store.nodes(), self.root, self.level),
            LeafStepper::States(_) => {
                convert_states::export(self.store.nodes(), self.root, self.level)
            }
        }
    }

    /// Advances by `generations`, or until `observer` asks to stop or an error occurs. Returns the
    /// number of generations done, with the error if there was one.
    ///
    /// This is [`PlaneEngine::try_advance`] without population samples.
    pub fn advance_while_able(
        &mut self,
        generations: u64,
        observer: &dyn Observer,
    ) -> (u64, Result<()>) {
        let first_step = (generations / 16).clamp(FIRST_STEP, self.longest_first_step);
        let mut done = 0;
        while done < generations && !observer.should_stop() {
            // Steps grow with the age, which shows progress early and costs little, since each
            // reuses the results of the last. The low bits of the count go first, because a short
            // step costs nearly as much as a long one once the pattern has grown.
            let max_power = self.age.clamp(first_step, 1 << 61).ilog2();
            let power = max_power.min((generations - done).trailing_zeros()) as u8;
            match self.step(power, observer) {
                Ok(()) => done += 1 << power,
                Err(Error::Stopped) => break,
                Err(error) => return (done, Err(error)),
            }
            observer.progressed(2f64.powi(power.into()));
            self.age = self.age.saturating_add(1 << power);
        }
        (done, Ok(()))
    }

    /// Advances by 2^`power` generations, growing the tables of nodes or collecting garbage as
    /// needed. Fails with [`Error::Stopped`] if `observer` stops the step. After any error, the
    /// cells are unchanged.
    fn step(&mut self, power: u8, observer: &dyn Observer) -> Result<()> {
        /// The limit on garbage collections in one step of 2^n generations. A step that needs this
        /// many is all but certain never to end.
        const MAX_COLLECTIONS: u32 = 1000;
        let (mut batching, mut collections) = (self.batching, 0);
        while collections < MAX_COLLECTIONS {
            let branches_before = self.store.branches.len();
            let outcome = self.attempt(power, batching, observer);
            // Each new branch has cost about one run of the base case.
            self.stepper.add_work(self.store.branches.len() - branches_before);
            let held = self.store.pool.take_held();
            match outcome {
                Ok((_, level)) if level > Quadtree::HIGHEST_LEVEL => return Err(out_of_reach()),
                Ok(root) => {
                    (self.root, self.level) = root;
                    return Ok(());
                }
                Err(Unfinished::Stopped | Unfinished::Abandoned) => return Err(Error::Stopped),
                Err(Unfinished::Full) if self.store.reserve([1, 1], &self.workers) => {}
                Err(Unfinished::Full) => {
                    collections += 1;
                    let has_room = collect(&mut self.store, &mut self.root, held, &self.workers);
                    if !has_room && batching == NARROW {
                        break;
                    }
                    if !has_room || collections == MAX_COLLECTIONS / 10 {
                        batching = NARROW;
                    }
                }
            }
        }
        Err(self.out_of_memory())
    }

    /// Tries once to advance by 2^`power` generations without growing the tables of nodes. Returns
    /// the new root and its level, and leaves `self.root` unchanged.
    fn attempt(
        &mut self,
        power: u8,
        batching: Batching,
        observer: &dyn Observer,
    ) -> Result<(Id, u8), Unfinished> {
        let is_parallel =
            self.store.branches.len() >= self.branches_for_threads && self.workers.count() > 1;
        let step = StepAttempt {
            nodes: self.store.nodes(),
            stepper: &self.stepper,
            observer,
            workers: &self.workers,
            batching: if is_parallel {
                batching
            } else {
                Batching { split_from: NARROW.split_from, ..batching }
            },
            power,
            is_abandoned: false.into(),
        };
        let work = || {
            step.nodes
                .pool
                .with_scratch(|scratch| advance_root(&step, scratch, self.root, self.level))
        };
        if is_parallel { self.workers.enter(work) } else { work() }
    }

    /// Returns the error for when the tables of nodes are full and cannot grow.
    fn out_of_memory(&self) -> Error {
        let used = self.store.branches.bytes() + self.store.leaves.bytes();
        // A store that is far below its limit was refused memory by the system.
        let limit = if used < self.store.limit / 4 { used } else { self.store.limit };
        Error::out_of_memory(
            "HashLife, to go on with this pattern,",
            2 * limit.max(used) as u128,
            Some(limit as u64),
        )
    }
}

/// Advances `root`, whose level is `level`, by the generations of `step`. Returns the new root and
/// its level, with no more empty margin than it must have.
fn advance_root(
    step: &StepAttempt<'_>,
    scratch: &mut NodeScratch,
    mut root: Id,
    mut level: u8,
) -> Result<(Id, u8), Unfinished> {
    // A node's result is only its middle half, which must have space for growth at the speed of
    // light.
    while level < step.power + 2 || !step.nodes.has_empty_margin(root) {
        (root, level) = (step.nodes.with_margin(scratch, root)?, level + 1);
    }
    let widened = step.nodes.with_margin(scratch, root)?;
    root = step.result(scratch, widened, level + 1)?;
    while level > 6 && step.nodes.has_empty_margin(root) {
        let grid = step.nodes.grid(root);
        root = step.nodes.branch(scratch, [grid[1][1], grid[1][2], grid[2][1], grid[2][2]])?;
        level -= 1;
    }
    Ok((root, level))
}

impl PlaneEngine for HashLife {
    fn name(&self) -> &str {
        "hashlife"
    }

    swarlife_core::advance_through_try_advance!();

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
        self.export_tree().map(Plane::Tree)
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

    /// An observer that asks to stop at pseudo-random moments, which its seed determines.
    struct RandomStopper(AtomicU64);

    impl Observer for RandomStopper {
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
            engine.batching.split_from = (2, 6);
            engine.branches_for_threads = 0;
            let (mut done, mut calls, observer) = (0, 0, RandomStopper((seed << 32).into()));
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
