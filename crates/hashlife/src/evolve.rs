//! The recursion at the heart of HashLife.
//!
//! It goes down with a *batch* of nodes of one level, instead of with one. Their cache misses then overlap,
//! and a large batch is work for several threads. Batches lie on the stack of a thread's [`Desk`].

use crate::store::{Desk, Id, LEAF_LEVEL, Memo, Nodes};
use crate::table::Full;
use std::ops::Range;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use swarlife_core::{Observer, SquareStepper, Workers};

/// Results that a thread computes between two questions to the observer.
const BETWEEN_LOOKS: usize = 512;

/// Why a step was left unfinished. What it had worked out stays in the store.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Unfinished {
    /// Another thread has a reason.
    Abandoned,
    Full,
    Stopped,
}

impl From<Full> for Unfinished {
    fn from(Full: Full) -> Self {
        Self::Full
    }
}

/// How much is worked on at once.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Breadth {
    /// The most nodes in a batch.
    pub batch: usize,
    /// A batch goes to two threads if it has at least so many nodes, of at least this level.
    pub split_from: (usize, u8),
}

/// One attempt at a step of 2^`power` generations.
pub(crate) struct Step<'a> {
    pub nodes: Nodes<'a>,
    pub stepper: &'a SquareStepper,
    pub observer: &'a dyn Observer,
    pub workers: &'a Workers,
    pub breadth: Breadth,
    pub power: u8,
    pub is_abandoned: AtomicBool,
}

impl Step<'_> {
    /// The middle of a square after 2^`power` generations, or after the 2^(`level` - 2) that it
    /// is wide enough for, if that is fewer.
    ///
    /// If it is left unfinished, the desks keep the nodes that it was holding. If those survive a collection,
    /// the next attempt finds its way back at once.
    pub fn result(&self, desk: &mut Desk, id: Id, level: u8) -> Result<Id, Unfinished> {
        let start = desk.stack.len();
        desk.stack.push(id);
        self.push_results(desk, start..start + 1, level)?;
        Ok(desk.stack.drain(start..).next_back().unwrap_or(0))
    }

    fn known_for(&self, level: u8) -> u32 {
        u32::from(self.power.min(level - 2)) + 1
    }

    /// Puts on the stack the result of each of `squares`.
    fn push_results(
        &self,
        desk: &mut Desk,
        squares: Range<usize>,
        level: u8,
    ) -> Result<(), Unfinished> {
        let (nodes, known_for, top) = (self.nodes, self.known_for(level), desk.stack.len());
        let is_known = |id: Id, memo: Memo| (memo.known_for == known_for) | (id == 0);
        // A claim keeps a node from being computed twice, in this batch or in another thread's.
        for index in squares.clone() {
            let id = desk.stack[index];
            let memo = nodes.memo(id);
            if !is_known(id, memo) & (memo.known_for != Memo::CLAIMED.known_for) {
                nodes.remember(id, Memo::CLAIMED);
                nodes.prefetch_quarters(id, level);
                desk.stack.push(id);
            }
        }
        loop {
            if desk.stack.len() > top {
                self.compute_all(desk, top..desk.stack.len(), level)?;
                desk.stack.truncate(top);
            }
            let mut are_all_known = true;
            desk.stack.extend_from_within(squares.clone());
            for id in &mut desk.stack[top..] {
                let memo = nodes.memo(*id);
                (are_all_known, *id) = (are_all_known & is_known(*id, memo), memo.result);
            }
            if are_all_known {
                return Ok(());
            }
            // No thread ever waits for another. It joins in, and the claims share out the smaller squares.
            desk.stack.truncate(top);
            for index in squares.clone().rev() {
                let id = desk.stack[index];
                if !is_known(id, nodes.memo(id)) && !desk.stack[top..].contains(&id) {
                    desk.stack.push(id);
                }
            }
        }
    }

    /// Works out and remembers the result of each of `squares`.
    fn compute_all(
        &self,
        desk: &mut Desk,
        squares: Range<usize>,
        level: u8,
    ) -> Result<(), Unfinished> {
        let Breadth { batch, split_from } = self.breadth;
        let middle = squares.start.midpoint(squares.end);
        if squares.len() >= split_from.0 && level >= split_from.1 {
            let second_half = desk.stack[middle..squares.end].to_vec();
            let at_another_desk = |desk: &mut Desk| {
                let start = desk.stack.len();
                desk.stack.extend(second_half);
                self.compute_all(desk, start..desk.stack.len(), level)?;
                desk.stack.truncate(start);
                Ok(())
            };
            let (first, second) = self.workers.join(
                || self.compute_all(desk, squares.start..middle, level),
                || self.nodes.desks.with_one(at_another_desk),
            );
            return first.err().max(second.err()).map_or(Ok(()), Err);
        }
        if squares.len() > batch {
            self.compute_all(desk, squares.start..middle, level)?;
            return self.compute_all(desk, middle..squares.end, level);
        }
        self.compute(desk, squares, level).inspect_err(|_| self.is_abandoned.store(true, Relaxed))
    }

    fn compute(&self, desk: &mut Desk, squares: Range<usize>, level: u8) -> Result<(), Unfinished> {
        let (nodes, known_for, top) = (self.nodes, self.known_for(level), desk.stack.len());
        desk.computed += squares.len();
        if desk.computed >= BETWEEN_LOOKS {
            desk.computed = 0;
            if self.observer.should_stop() {
                return Err(Unfinished::Stopped);
            }
        }
        if self.is_abandoned.load(Relaxed) {
            return Err(Unfinished::Abandoned);
        }
        desk.stack[squares.clone()].iter().for_each(|&id| nodes.prefetch_quarters(id, level));
        if level == LEAF_LEVEL + 1 {
            for index in squares.clone() {
                self.want_middle_of_leaves(
                    desk,
                    nodes.quarters(desk.stack[index]),
                    1 << (known_for - 1),
                );
            }
            nodes.push_leaves(desk)?;
        } else {
            self.push_nine_results(desk, squares.clone(), level)?;
            self.push_answers(desk, squares.len(), level)?;
        }
        let results = &desk.stack[desk.stack.len() - squares.len()..];
        for (&id, &result) in desk.stack[squares].iter().zip(results) {
            nodes.remember(id, Memo { result, known_for });
        }
        desk.stack.truncate(top);
        Ok(())
    }

    /// The first stage. Nine overlapping squares of half the size give a 3x3 grid of results.
    fn push_nine_results(
        &self,
        desk: &mut Desk,
        squares: Range<usize>,
        level: u8,
    ) -> Result<(), Unfinished> {
        let nodes = self.nodes;
        let square = |grid: &[[Id; 4]; 4], index: usize| {
            let (row, column) = (index / 3, index % 3);
            [
                grid[row][column],
                grid[row][column + 1],
                grid[row + 1][column],
                grid[row + 1][column + 1],
            ]
        };
        if self.power < level - 2 {
            // A shorter step lets no time pass here.
            for index in squares.clone() {
                nodes
                    .quarters(desk.stack[index])
                    .into_iter()
                    .for_each(|id| nodes.prefetch_quarters(id, level - 1));
            }
            for index in squares {
                let grid = nodes.grid(desk.stack[index]);
                (0..9).for_each(|index| self.want_middle(desk, square(&grid, index), level - 1));
            }
            return Ok(if level == LEAF_LEVEL + 2 {
                nodes.push_leaves(desk)
            } else {
                nodes.push_branches(desk)
            }?);
        }
        // The four at the corners are the square's own quarters.
        for index in squares.clone() {
            let grid = nodes.grid(desk.stack[index]);
            [1, 3, 4, 5, 7]
                .into_iter()
                .for_each(|index| self.nodes.want_branch(desk, square(&grid, index)));
        }
        let fives = desk.stack.len();
        nodes.push_branches(desk)?;
        let nines = desk.stack.len();
        for (index, five) in squares.zip((fives..).step_by(5)) {
            let ([nw, ne, sw, se], five) =
                (nodes.quarters(desk.stack[index]), &desk.stack[five..five + 5]);
            let nine = [nw, five[0], ne, five[1], five[2], five[3], sw, five[4], se];
            desk.stack.extend_from_slice(&nine);
        }
        self.push_results(desk, nines..desk.stack.len(), level - 1)
    }

    /// The second stage, for the last `count` grids on the stack. Four overlapping squares of each give the
    /// quarters of its answer.
    fn push_answers(&self, desk: &mut Desk, count: usize, level: u8) -> Result<(), Unfinished> {
        let fours = desk.stack.len();
        for grid in (fours - 9 * count..fours).step_by(9) {
            let grid: [Id; 9] = std::array::from_fn(|index| desk.stack[grid + index]);
            for corner in [0, 1, 3, 4] {
                self.nodes.want_branch(
                    desk,
                    [grid[corner], grid[corner + 1], grid[corner + 3], grid[corner + 4]],
                );
            }
        }
        self.nodes.push_branches(desk)?;
        let results = desk.stack.len();
        self.push_results(desk, fours..results, level - 1)?;
        for start in (results..desk.stack.len()).step_by(4) {
            let quarters = std::array::from_fn(|index| desk.stack[start + index]);
            self.nodes.want_branch(desk, quarters);
        }
        Ok(self.nodes.push_branches(desk)?)
    }

    /// Wants the middle, as it is now, of the square with these quarters.
    #[inline(always)]
    fn want_middle(&self, desk: &mut Desk, quarters: [Id; 4], level: u8) {
        if level == LEAF_LEVEL + 1 {
            self.want_middle_of_leaves(desk, quarters, 0);
        } else {
            self.nodes.want_branch(
                desk,
                std::array::from_fn(|index| self.nodes.quarters(quarters[index])[3 - index]),
            );
        }
    }

    #[inline(never)]
    fn want_middle_of_leaves(&self, desk: &mut Desk, leaves: [Id; 4], generations: u32) {
        let rows = leaves.map(|leaf| self.nodes.rows(leaf));
        self.nodes.want_leaf(desk, self.stepper.centre_after(rows.each_ref(), generations));
    }
}
