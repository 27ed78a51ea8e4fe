//! The end of a run: writing its board, its plot and its summary.

use super::active::ActiveRun;
use super::job::Job;
use super::simulation::Simulation;
use crate::report::exit;
use crate::report::messages::say;
use crate::statistics::Statistics;
use crate::walls;
use anyhow::{Context, Result};
use swarlife_core::Topology;
use swarlife_formats::CellsView;
use swarlife_universe::printing::grouped;
use swarlife_universe::summary::Summary;
use swarlife_universe::world_names::world_name;

impl<S: Simulation> ActiveRun<'_, S> {
    /// Writes the plot and the final board, and then prints the summary. A closed pipe is not a
    /// failure.
    pub fn deliver(&mut self) -> Result<()> {
        // The plot goes first: it is quick, and the board may go to a pipe that stalls or is
        // closed.
        let plot = self.write_plot();
        let board = self.write_board();
        match worse_of(board, plot) {
            Err(error) if !exit::is_closed_pipe(&error) => Err(error),
            Err(_) if self.job.delivery.board_is_on_standard_output() => Ok(()),
            _ => self.report(),
        }
    }

    /// Writes the final board, or its cropped part, if a board is wanted.
    fn write_board(&mut self) -> Result<()> {
        let Job { delivery, metadata, format, .. } = &self.job;
        let Some(destination) = &delivery.destination else { return Ok(()) };
        if let Some(area) = delivery.crop() {
            let window = self.simulation.window(area)?;
            let mut metadata = metadata.clone();
            metadata.topology = Topology::Plane;
            metadata.tube = None;
            destination.write(|out| {
                swarlife_formats::write(out, *format, CellsView::Board(&window), &metadata)
            })?;
        } else {
            let warnings = self.simulation.check_writable(*format);
            for warning in warnings.with_context(|| format!("cannot write {}", destination.name))? {
                say(format_args!("warning: {warning}"));
            }
            self.simulation.write(destination, *format, metadata)?;
        }
        delivery.note_written(destination);
        Ok(())
    }

    fn write_plot(&self) -> Result<()> {
        let Job { delivery, metadata, .. } = &self.job;
        if let Some(Statistics { plot: Some(destination), trend: Some(trend), .. }) =
            &self.job.statistics
        {
            let world = world_name(self.simulation.bounds());
            let svg = trend.svg(format!("{world}, rule {}", metadata.world(None)))?;
            destination.write(|out| out.write_all(svg.as_bytes()))?;
            delivery.note_written(destination);
        }
        Ok(())
    }

    /// Prints any note on the walls, the result of any search for a cycle, and the run's summary.
    fn report(&mut self) -> Result<()> {
        if self.job.notes_walls {
            walls::note_if_touched(&mut self.simulation)?;
        }
        let Job { delivery, metadata, .. } = &self.job;
        let generation = grouped(metadata.generation);
        match self.job.cycle.as_ref().map(|cycle| cycle.period.map(grouped)) {
            Some(Some(period)) => delivery.note(format_args!(
                "a cycle of period {period} was seen at generation {generation}"
            )),
            Some(None) => {
                delivery.note(format_args!("no cycle was seen by generation {generation}"))
            }
            None => {}
        }
        let period = self.job.cycle.as_ref().and_then(|cycle| cycle.period);
        let transient = self.job.cycle.as_ref().and_then(|cycle| cycle.transient());
        let done = metadata.generation - self.first;
        delivery.report(|| {
            Ok(Summary {
                transient,
                ..Summary::new(self.simulation.ending()?, metadata, done, self.engine_time, period)
            })
        })
    }
}

/// Combines two outcomes into the first failure, except that a closed pipe yields to any other
/// failure.
pub fn worse_of(first: Result<()>, second: Result<()>) -> Result<()> {
    match first {
        Err(error) if exit::is_closed_pipe(&error) => second.and(Err(error)),
        first => first.and(second),
    }
}
