//! A job, which is the whole state of a run except its cells, and saving it in a snapshot.

use super::delivery::Delivery;
use super::simulation::Simulation;
use crate::args::EngineArguments;
use crate::checkpoint::origin::Origin;
use crate::checkpoint::record::{CycleRecord, PlannedFile, RunRecord};
use crate::output::Destination;
use crate::paths::{first_free, stored_path};
use crate::report::messages::program_name;
use crate::statistics::Statistics;
use anyhow::Result;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;
use swarlife_core::Area;
use swarlife_formats::{Format, Metadata};
use swarlife_universe::shell_quoting::{path_word, shell_line};

pub const DEFAULT_CHECKPOINT_EVERY: Duration = Duration::from_secs(600);

/// What a run has to do and how far it has come: its whole state except the cells.
pub struct Job<'a> {
    pub engine: &'a EngineArguments,
    /// The extra words of the command that resumes this run: those before the program's name, such
    /// as an MPI launcher, and those after its options.
    pub launch_words: [Vec<String>; 2],
    /// The metadata to write with the cells. Its generation is kept up to date as the run advances.
    pub metadata: Metadata,
    /// The generation at which the run ends.
    pub target: u64,
    /// The format of the input file, or `None` for a soup.
    pub input_format: Option<Format>,
    pub delivery: Delivery,
    /// The format of the final board.
    pub format: Format,
    /// The state of the search for a cycle, if the run has `--until-cycle`.
    pub cycle: Option<CycleRecord>,
    pub statistics: Option<Statistics>,
    /// The area that each board saved by `--frames` covers. `None` on the infinite plane without a
    /// crop, and possibly when there are no frames.
    pub frame_area: Option<Area>,
    pub checkpoint: Option<Destination>,
    pub checkpoint_every: Duration,
    /// The path and generation of the latest snapshot of this run.
    pub saved: Option<(PathBuf, u64)>,
    /// Whether the user is to get a note if live cells touch the board's walls at the end of the run.
    pub notes_walls: bool,
}

impl Job<'_> {
    /// Writes a snapshot to `to` from which the run can be resumed.
    pub fn save(&mut self, simulation: &mut impl Simulation, to: &Destination) -> Result<()> {
        let mut metadata = self.metadata.clone();
        metadata.target = Some(self.target);
        metadata.run = Some(serde_json::to_string(&self.record(to.path())?)?);
        simulation.write(to, Format::Swl, &metadata)?;
        self.saved = Some((to.path().to_owned(), metadata.generation));
        Ok(())
    }

    /// Syncs the statistics files to the disk, and returns the record of the run for the snapshot
    /// at `checkpoint`.
    fn record(&mut self, checkpoint: &Path) -> Result<RunRecord> {
        let planned_file = |destination: &Destination| {
            let path = destination.replaced_file().map(|_| destination.path())?;
            Some(PlannedFile { path: stored_path(path, checkpoint)?, replaces: destination.stamp })
        };
        let output = self.delivery.destination.as_ref();
        let mut record = RunRecord {
            checkpoint_every: Some(self.checkpoint_every),
            input_format: self.input_format.map(|format| format.to_string()),
            output: output.and_then(planned_file),
            output_format: output.map(|_| self.format.to_string()),
            prints_board: output.is_some_and(Destination::is_standard_output),
            cycle: self.cycle.clone().map(|cycle| CycleRecord {
                origin: cycle.origin.filter(Origin::can_be_stored),
                ..cycle
            }),
            crop: self.delivery.crop().map(|area| (area.left, area.top, area.width, area.height)),
            ..RunRecord::default()
        };
        if let Some(statistics) = &mut self.statistics {
            record.stats =
                statistics.with_table(|table| table.sync_and_record(checkpoint))?.flatten();
            record.frames = statistics
                .frames
                .as_mut()
                .map(|it| it.sync_and_record(checkpoint))
                .transpose()?
                .flatten();
            record.columns = statistics.columns.clone();
            let Statistics { schedule, trend, plot, .. } = statistics;
            record.samples = Some(*schedule);
            record.plot = plot.as_ref().and_then(planned_file);
            record.trend = trend.as_ref().map(|trend| trend.points()).unwrap_or_default();
        }
        Ok(record)
    }

    /// Saves a snapshot under a new name, in the first folder where that succeeds: the current
    /// folder, the output's, or the system's temporary folder.
    pub fn rescue(&mut self, simulation: &mut impl Simulation) -> Result<()> {
        let output = self.delivery.destination.as_ref().and_then(Destination::replaced_file);
        let beside_output = output.and_then(Path::parent).map(Path::to_owned);
        let (generation, mut first_error) = (self.metadata.generation, None);
        for folder in [Some(PathBuf::new()), beside_output, Some(std::env::temp_dir())] {
            let Some(folder) = folder else { continue };
            // The process ID keeps apart the files of runs that a scheduler ends together.
            let stem = format!("swarlife-{generation}-{}", std::process::id());
            let saved = first_free(|mark| folder.join(format!("{stem}{mark}.swl")))
                .and_then(|path| self.save(simulation, &Destination::for_checkpoint(&path)?));
            match saved {
                Ok(()) => return Ok(()),
                Err(error) => first_error = first_error.or(Some(error)),
            }
        }
        first_error.map_or(Ok(()), Err)
    }

    /// Returns the shell command that resumes the run in `snapshot`, with `output` as its output
    /// options.
    pub fn resume_command(&self, snapshot: &Path, output: Vec<OsString>) -> String {
        let [launcher, options] =
            self.launch_words.clone().map(|words| words.into_iter().map(OsString::from));
        let mut words: Vec<OsString> = launcher.collect();
        words.extend([program_name(), "resume".into(), path_word(snapshot)]);
        words.extend(
            self.engine.words().into_iter().map(OsString::from).chain(options).chain(output),
        );
        shell_line(&words)
    }
}
