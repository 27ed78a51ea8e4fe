//! The recursion at the heart of HashLife.
//!
//! The *result* of a square is its middle half, some generations later. It is computed in two
//! stages. Nine overlapping squares of half the width yield a 3x3 grid of results. Four overlapping
//! squares of that grid then yield the four quarters of the answer.
//!
//! The recursion descends with a *batch* of nodes of one level, instead of with one node. Their
//! cache misses then overlap, and a large batch is work for several threads. A batch is a range of
//! indices into the stack of a thread's [`NodeScratch`]. Start reading at
//! [`StepAttempt::push_results`].

use crate::leaves::LeafStepper;
use crate::store::{Id, Memo, NodeScratch, Nodes};
use crate::table::Full;
use std::ops::Range;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use swarlife_core::{Observer, Workers};

/// The number of nodes that a thread advances before it asks the observer again whether to stop.
const STOP_CHECK_INTERVAL: usize = 512;

/// The reason that a step of 2^n generations was left unfinished. The results that it had computed
/// stay cached.
///
/// When two threads have different reasons, the later variant is reported.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Unfinished {
    /// Another thread gave up the step, and reports the reason.
    Abandoned,
    /// The tables have no space for another node.
    Full,
    /// The observer asked to stop.
    Stopped,
}

/// The outcome of some part of a step: either it finished, or the reason that it did not.
type Attempt = Result<(), Unfinished>;

impl From<Full> for Unfinished {
    fn from(Full: Full) -> Self {
        Self::Full
    }
}

/// The limits on how many nodes the recursion works on at once.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Batching {
    /// The greatest number of nodes that the recursion works on at once.
    pub batch: usize,
    /// The minimum number of nodes, and the minimum quadtree level, at which the work on them is
    /// split between two threads.
    pub split_from: (usize, u8),
}

/// The state that all threads share during one attempt at a step of 2^`power` generations.
pub(crate) struct StepAttempt<'a> {
    pub nodes: Nodes<'a>,
    pub stepper: &'a LeafStepper,
    pub observer: &'a dyn Observer,
    pub workers: &'a Workers,
    pub batching: Batching,
    pub power: u8,
    /// Whether some thread has given up, which tells the others to unwind too.
    pub is_abandoned: AtomicBool,
}

impl StepAttempt<'_> {
    /// Returns the middle half of the square `id` after 2^`power` generations, or after the
    /// 2^(`level` - 2) that the square is wide enough for, if that is fewer.
    ///
    /// If the step is left unfinished, the scratch stacks keep the nodes that it was working on. If
    /// those survive garbage collection, the next attempt quickly returns to where this one
    /// stopped.
    pub fn result(&self, scratch: &mut NodeScratch, id: Id, level: u8) -> Result<Id, Unfinished> {
        let start = scratch.stack.len();
        scratch.stack.push(id);
        self.push_results(scratch, start..start + 1, level)?;
        Ok(scratch.stack.drain(start..).next_back().unwrap_or(0))
    }

    /// Returns the [`Memo::step_tag`] that the cached future of a node at `level` must have to be
    /// valid for this number of generations.
    fn step_tag(&self, level: u8) -> u32 {
        u32::from(self.power.min(level - 2)) + 1
    }

    /// Pushes on the scratch stack the future middle half of each node in `squares`, which is a
    /// range of that stack. It computes those that are not cached.
    fn push_results(&self, scratch: &mut NodeScratch, squares: Range<usize>, level: u8) -> Attempt {
        let (nodes, step_tag, top) = (self.nodes, self.step_tag(level), scratch.stack.len());
        let is_known = |id: Id, memo: Memo| (memo.step_tag == step_tag) | (id == 0);
        // Claim the nodes that have no result. A claim keeps a node from being computed twice, in
        // this batch or in another thread's.
        for index in squares.clone() {
            let id = scratch.stack[index];
            let memo = nodes.memo(id);
            if !is_known(id, memo) & (memo.step_tag != Memo::CLAIMED.step_tag) {
                nodes.set_memo(id, Memo::CLAIMED);
                nodes.prefetch_quarters(id, level);
                scratch.stack.push(id);
            }
        }
        loop {
            if scratch.stack.len() > top {
                self.compute_all(scratch, top..scratch.stack.len(), level)?;
                scratch.stack.truncate(top);
            }
            let mut are_all_known = true;
            scratch.stack.extend_from_within(squares.clone());
            for id in &mut scratch.stack[top..] {
                let memo = nodes.memo(*id);
                are_all_known &= is_known(*id, memo);
                *id = memo.result;
            }
            if are_all_known {
                return Ok(());
            }
            // The remaining nodes are claimed by other threads. A thread never waits for another:
            // it computes them too, and the claims on their smaller squares divide the work.
            scratch.stack.truncate(top);
            for index in squares.clone().rev() {
                let id = scratch.stack[index];
                if !is_known(id, nodes.memo(id)) && !scratch.stack[top..].contains(&id) {
                    scratch.stack.push(id);
                }
            }
        }
    }

    /// Computes and caches the future middle half of each node in `squares`, which is a range of
    /// the scratch stack. A long range is split between threads, or into batches.
    fn compute_all(&self, scratch: &mut NodeScratch, squares: Range<usize>, level: u8) -> Attempt {
        let Batching { batch, split_from } = self.batching;
        let middle = squares.start.midpoint(squares.end);
        if squares.len() >= split_from.0 && level >= split_from.1 {
            let second_half = scratch.stack[middle..squares.end].to_vec();
            let compute_second_half = |scratch: &mut NodeScratch| {
                let start = scratch.stack.len();
                scratch.stack.extend(second_half);
                self.compute_all(scratch, start..scratch.stack.len(), level)?;
                scratch.stack.truncate(start);
                Ok(())
            };
            let (first, second) = self.workers.join(
                || self.compute_all(scratch, squares.start..middle, level),
                || self.nodes.pool.with_scratch(compute_second_half),
            );
            return first.err().max(second.err()).map_or(Ok(()), Err);
        }
        if squares.len() > batch {
            self.compute_all(scratch, squares.start..middle, level)?;
            return self.compute_all(scratch, middle..squares.end, level);
        }
        let outcome = self.compute(scratch, squares, level);
        if outcome.is_err() {
            self.is_abandoned.store(true, Relaxed);
        }
        outcome
    }

    /// Computes and caches the future middle halves of one batch of nodes, unless the step has been
    /// stopped or abandoned. `squares` is a range of the scratch stack.
    fn compute(&self, scratch: &mut NodeScratch, squares: Range<usize>, level: u8) -> Attempt {
        let (nodes, step_tag, top) = (self.nodes, self.step_tag(level), scratch.stack.len());
        scratch.computed += squares.len();
        if scratch.computed >= STOP_CHECK_INTERVAL {
            scratch.computed = 0;
            if self.observer.should_stop() {
                return Err(Unfinished::Stopped);
            }
        }
        if self.is_abandoned.load(Relaxed) {
            return Err(Unfinished::Abandoned);
        }
        scratch.stack[squares.clone()].iter().for_each(|&id| nodes.prefetch_quarters(id, level));
        if level == self.nodes.leaf_level + 1 {
            for index in squares.clone() {
                let leaves = nodes.quarters(scratch.stack[index]);
                self.queue_leaf_middle(scratch, leaves, 1 << (step_tag - 1));
            }
            nodes.push_leaves(scratch)?;
        } else {
            self.push_nine_results(scratch, squares.clone(), level)?;
            self.push_final_results(scratch, squares.len(), level)?;
        }
        let results = &scratch.stack[scratch.stack.len() - squares.len()..];
        for (&id, &result) in scratch.stack[squares].iter().zip(results) {
            nodes.set_memo(id, Memo { result, step_tag });
        }
        scratch.stack.truncate(top);
        Ok(())
    }

    /// Does the first stage of HashLife's recursion. For each node in `squares`, it advances nine
    /// overlapping squares of half the width, and pushes their middles as a 3x3 grid in row order.
    fn push_nine_results(
        &self,
        scratch: &mut NodeScratch,
        squares: Range<usize>,
        level: u8,
    ) -> Attempt {
        let nodes = self.nodes;
        let square = |grid: &[[Id; 4]; 4], index: usize| {
            let (row, column) = (index / 3, index % 3);
            let (upper, lower) = (&grid[row], &grid[row + 1]);
            [upper[column], upper[column + 1], lower[column], lower[column + 1]]
        };
        if self.power < level - 2 {
            // The step is shorter than this level allows, so no time passes in this stage. It takes
            // the middles of the nine squares as they are.
            for index in squares.clone() {
                for id in nodes.quarters(scratch.stack[index]) {
                    nodes.prefetch_quarters(id, level - 1);
                }
            }
            for index in squares {
                let grid = nodes.grid(scratch.stack[index]);
                (0..9)
                    .for_each(|index| self.queue_middle(scratch, square(&grid, index), level - 1));
            }
            return Ok(if level == self.nodes.leaf_level + 2 {
                nodes.push_leaves(scratch)
            } else {
                nodes.push_branches(scratch)
            }?);
        }
        // The four squares at the corners are the node's own quarters, so only five need looking
        // up.
        for index in squares.clone() {
            let grid = nodes.grid(scratch.stack[index]);
            for index in [1, 3, 4, 5, 7] {
                self.nodes.queue_branch(scratch, square(&grid, index));
            }
        }
        let fives = scratch.stack.len();
        nodes.push_branches(scratch)?;
        let nines = scratch.stack.len();
        for (index, start) in squares.zip((fives..).step_by(5)) {
            let [nw, ne, sw, se] = nodes.quarters(scratch.stack[index]);
            let five = &scratch.stack[start..start + 5];
            let nine = [nw, five[0], ne, five[1], five[2], five[3], sw, five[4], se];
            scratch.stack.extend_from_slice(&nine);
        }
        self.push_results(scratch, nines..scratch.stack.len(), level - 1)
    }

    /// Does the second stage of HashLife's recursion, for the last `count` 3x3 grids of nodes on
    /// the scratch stack. Four overlapping squares of a grid are advanced, and their middles are
    /// the quarters of a new node. Those nodes end up on top of the stack, one for each grid.
    fn push_final_results(&self, scratch: &mut NodeScratch, count: usize, level: u8) -> Attempt {
        let fours = scratch.stack.len();
        for grid in (fours - 9 * count..fours).step_by(9) {
            let grid: [Id; 9] = std::array::from_fn(|index| scratch.stack[grid + index]);
            for corner in [0, 1, 3, 4] {
                let quarters = [grid[corner], grid[corner + 1], grid[corner + 3], grid[corner + 4]];
                self.nodes.queue_branch(scratch, quarters);
            }
        }
        self.nodes.push_branches(scratch)?;
        let results = scratch.stack.len();
        self.push_results(scratch, fours..results, level - 1)?;
        for start in (results..scratch.stack.len()).step_by(4) {
            let quarters = std::array::from_fn(|index| scratch.stack[start + index]);
            self.nodes.queue_branch(scratch, quarters);
        }
        Ok(self.nodes.push_branches(scratch)?)
    }

    /// Queues the node that is the middle half, with no time passed, of the square with these
    /// `quarters`. `level` is the level of that square.
    #[inline(always)]
    fn queue_middle(&self, scratch: &mut NodeScratch, quarters: [Id; 4], level: u8) {
        if level == self.nodes.leaf_level + 1 {
            self.queue_leaf_middle(scratch, quarters, 0);
        } else {
            let inner =
                std::array::from_fn(|index| self.nodes.quarters(quarters[index])[3 - index]);
            self.nodes.queue_branch(scratch, inner);
        }
    }

    /// Queues the leaf that is the middle of four `leaves` after `generations`.
    #[inline(never)]
    fn queue_leaf_middle(&self, scratch: &mut NodeScratch, leaves: [Id; 4], generations: u32) {
        let rows = leaves.map(|leaf| self.nodes.rows(leaf));
        self.nodes.queue_leaf(scratch, self.stepper.centre_after(rows, generations));
    }
}
