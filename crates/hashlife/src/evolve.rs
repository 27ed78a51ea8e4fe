//! The recursion at the heart of HashLife.

use crate::store::{Full, Id, LEAF_LEVEL, Store};
use swarlife_core::{Observer, SquareStepper};

/// Why a step was left unfinished. What it had worked out stays in the store.
pub(crate) enum Unfinished {
    Full,
    Stopped,
}

impl From<Full> for Unfinished {
    fn from(Full: Full) -> Self {
        Self::Full
    }
}

/// One attempt at a step of 2^`power` generations.
pub(crate) struct Step<'a> {
    pub store: &'a mut Store,
    pub stepper: &'a SquareStepper,
    pub observer: &'a dyn Observer,
    pub power: u8,
    /// Results that were computed rather than remembered.
    pub computed: u64,
    /// When a step is left unfinished, the nodes that the recursion was holding. If they survive a collection, the
    /// next attempt finds its way back here at once.
    pub held: Vec<Id>,
}

impl Step<'_> {
    /// The middle of a square after 2^`power` generations, or after the 2^(`level` - 2) that it
    /// is wide enough for, if that is fewer.
    #[inline(always)]
    pub fn result(&mut self, id: Id, level: u8) -> Result<Id, Unfinished> {
        let known_for = u32::from(self.power.min(level - 2)) + 1;
        let branch = &self.store.branches.entries()[id as usize];
        if branch.known_for == known_for || id == 0 {
            return Ok(branch.result);
        }
        let result = if level == LEAF_LEVEL + 1 {
            self.middle_of_leaves(branch.quarters, 1 << (known_for - 1))?
        } else {
            self.compute(id, level)?
        };
        let branch = &mut self.store.branches.entries_mut()[id as usize];
        (branch.result, branch.known_for) = (result, known_for);
        Ok(result)
    }

    /// [`Step::result`] for each of `ids`.
    #[inline(always)]
    fn results<const COUNT: usize>(
        &mut self,
        ids: &[Id; COUNT],
        level: u8,
        results: &mut [Id; COUNT],
    ) -> Result<(), Unfinished> {
        for (result, &id) in results.iter_mut().zip(ids) {
            *result = self.result(id, level)?;
        }
        Ok(())
    }

    #[inline(never)]
    fn middle_of_leaves(&mut self, leaves: [Id; 4], generations: u32) -> Result<Id, Full> {
        let rows = self.stepper.centre_after(leaves.map(|leaf| self.store.rows(leaf)), generations);
        self.store.leaf(rows)
    }

    #[inline(never)]
    fn compute(&mut self, id: Id, level: u8) -> Result<Id, Unfinished> {
        self.computed += 1;
        if self.computed.is_multiple_of(256) && self.observer.should_stop() {
            return Err(Unfinished::Stopped);
        }
        let (mut nine, mut four) = ([[0; 9]; 2], [[0; 4]; 2]);
        let outcome = self.two_stages(id, level, &mut nine, &mut four);
        if outcome.is_err() {
            self.held.extend([id].iter().chain(nine.as_flattened()).chain(four.as_flattened()));
        }
        outcome
    }

    /// Nine overlapping squares of half the size give a 3x3 grid of results. Four overlapping
    /// squares of those give the quarters of the answer. Each stage fills in its squares, then their results.
    #[inline]
    fn two_stages(
        &mut self,
        id: Id,
        level: u8,
        [nine, first]: &mut [[Id; 9]; 2],
        [four, second]: &mut [[Id; 4]; 2],
    ) -> Result<Id, Unfinished> {
        let (quarters, grid) = (self.store.quarters(id), self.store.grid(id));
        let square = |index: usize| {
            let (row, column) = (index / 3, index % 3);
            [
                grid[row][column],
                grid[row][column + 1],
                grid[row + 1][column],
                grid[row + 1][column + 1],
            ]
        };
        if self.power >= level - 2 {
            [nine[0], nine[2], nine[6], nine[8]] = quarters;
            [nine[1], nine[3], nine[4], nine[5], nine[7]] =
                self.store.branches([square(1), square(3), square(4), square(5), square(7)])?;
            self.results(nine, level - 1, first)?;
        } else {
            // A shorter step lets no time pass in the first stage.
            for (index, middle) in first.iter_mut().enumerate() {
                *middle = self.middle(square(index), level - 1)?;
            }
        }
        let square =
            |index: usize| [first[index], first[index + 1], first[index + 3], first[index + 4]];
        *four = self.store.branches([square(0), square(1), square(3), square(4)])?;
        self.results(four, level - 1, second)?;
        Ok(self.store.branch(*second)?)
    }

    /// The middle, as it is now, of the square with these quarters.
    fn middle(&mut self, quarters: [Id; 4], level: u8) -> Result<Id, Full> {
        if quarters == [0; 4] {
            Ok(0)
        } else if level == LEAF_LEVEL + 1 {
            self.middle_of_leaves(quarters, 0)
        } else {
            self.store
                .branch([0, 1, 2, 3].map(|index| self.store.quarters(quarters[index])[3 - index]))
        }
    }
}
