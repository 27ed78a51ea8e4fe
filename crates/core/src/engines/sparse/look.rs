//! The cells of a field as they are now, which may be up to five generations after its last step.

use super::field::Field;
use super::kernel::Task;
use super::populations::Populations;
use super::tiles::{MIDDLE, Rows, Tiles, VOID};
use crate::cells::digest::CountOnes;
use crate::{Isa, Result};

/// Tiles that are advanced to the present at a time: enough to share out, and too few for their memory to matter.
const BATCH: usize = 1024;

impl Field {
    /// Calls `visit(tiles, number, rows)` for every tile.
    pub fn for_each_tile(
        &mut self,
        visit: impl FnMut(&Tiles, u32, &Rows) -> Result<()>,
    ) -> Result<()> {
        self.look_at(&self.tiles.numbers().collect::<Vec<_>>(), visit)
    }

    fn look_at(
        &mut self,
        numbers: &[u32],
        mut visit: impl FnMut(&Tiles, u32, &Rows) -> Result<()>,
    ) -> Result<()> {
        if self.behind == 0 {
            return numbers.iter().try_for_each(|&number| {
                visit(&self.tiles, number, &self.tiles.all[number as usize].rows)
            });
        }
        for batch in numbers.chunks(BATCH) {
            self.tasks.resize_with(self.tasks.len().max(batch.len()), Task::new);
            for (task, &number) in self.tasks.iter_mut().zip(batch) {
                let height = self.tiles.all[number as usize].height;
                (task.tile, task.awake_rows) = (number, u64::MAX >> (64 - height));
            }
            self.run_tasks(batch.len(), self.behind);
            self.tasks[..batch.len()]
                .iter()
                .try_for_each(|task| visit(&self.tiles, task.tile, &task.rows))?;
        }
        Ok(())
    }

    /// It counts only the tiles that have been awake since it last counted them at this phase.
    pub fn population(&mut self) -> Result<u64> {
        let mut populations = self.populations.take().unwrap_or_else(|| {
            let mut populations = Populations::default();
            self.tiles.numbers().for_each(|number| populations.mark_stale(number));
            populations
        });
        let (phase, isa) = (self.behind, Isa::best());
        let mut stale = populations.take_stale(phase);
        stale.retain(|&number| {
            let is_removed = self.tiles.all[number as usize].around[MIDDLE] == VOID;
            if is_removed {
                populations.record(number, phase, 0);
            }
            !is_removed
        });
        self.look_at(&stale, |_, number, rows| {
            populations.record(number, phase, isa.run(CountOnes(&rows.0)) as u16);
            Ok(())
        })?;
        Ok(self.populations.insert(populations).total(phase))
    }
}
