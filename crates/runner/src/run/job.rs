//! Everything about a run but its cells, and the saving of it.

use crate::Origin;
use crate::Simulation;
use crate::args::EngineArguments;
use crate::checkpoint::record::{CycleRecord, Promised, Record, stored_path};
use crate::output::{Destination, first_free};
use crate::report::delivery::Delivery;
use crate::report::messages::program_name;
use crate::report::statistics::Statistics;
use anyhow::Result;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;
use swarlife_core::Area;
use swarlife_formats::{Format, Metadata};
use swarlife_universe::shared::words::{path_word, shell_line};

pub const DEFAULT_CHECKPOINT_EVERY: Duration = Duration::from_secs(600);

pub struct Job<'a> {
    pub engine: &'a EngineArguments,
    pub launch_words: [Vec<String>; 2],
    /// Its generation goes up with the run.
    pub metadata: Metadata,
    pub target: u64,
    pub input_format: Option<Format>,
    pub delivery: Delivery,
    pub format: Format,
    pub cycle: Option<CycleRecord>,
    pub statistics: Option<Statistics>,
    /// What a frame shows. None on the infinite plane, unless it is cropped.
    pub frame_area: Option<Area>,
    pub checkpoint: Option<Destination>,
    pub checkpoint_every: Duration,
    /// The latest snapshot of this run, and its generation.
    pub saved: Option<(PathBuf, u64)>,
}

impl Job<'_> {
    /// Writes a snapshot from which the run can go on.
    pub fn save(&mut self, simulation: &mut impl Simulation, to: &Destination) -> Result<()> {
        let mut metadata = self.metadata.clone();
        metadata.target = Some(self.target);
        metadata.run = Some(serde_json::to_string(&self.record(to.path())?)?);
        simulation.write(to, Format::Swl, &metadata)?;
        self.saved = Some((to.path().to_owned(), metadata.generation));
        Ok(())
    }

    fn record(&mut self, checkpoint: &Path) -> Result<Record> {
        let promise = |destination: &Destination| {
            let path = destination.replaced_file().map(|_| destination.path())?;
            Some(Promised { path: stored_path(path, checkpoint)?, replaces: destination.stamp })
        };
        let output = self.delivery.destination.as_ref();
        let mut record = Record {
            checkpoint_every: Some(self.checkpoint_every),
            input_format: self.input_format.map(|format| format.to_string()),
            output: output.and_then(promise),
            output_format: output.map(|_| self.format.to_string()),
            prints_board: output.is_some_and(Destination::is_standard_output),
            cycle: self.cycle.clone().map(|cycle| CycleRecord {
                origin: cycle.origin.filter(Origin::can_be_stored),
                ..cycle
            }),
            crop: self.delivery.crop().map(|area| (area.left, area.top, area.width, area.height)),
            ..Record::default()
        };
        if let Some(statistics) = &mut self.statistics {
            record.stats = statistics.with_table(|table| table.secure(checkpoint))?.flatten();
            record.frames =
                statistics.frames.as_mut().map(|it| it.secure(checkpoint)).transpose()?.flatten();
            record.columns = statistics.columns.clone();
            let Statistics { schedule, trend, plot, .. } = statistics;
            record.samples = Some(*schedule);
            record.plot = plot.as_ref().and_then(promise);
            record.trend = trend.as_ref().map(|trend| trend.points()).unwrap_or_default();
        }
        Ok(record)
    }

    /// Saves under a new name, in the first of a few folders that has room.
    pub fn rescue(&mut self, simulation: &mut impl Simulation) -> Result<()> {
        let output = self.delivery.destination.as_ref().and_then(Destination::replaced_file);
        let beside_output = output.and_then(Path::parent).map(Path::to_owned);
        let (generation, mut first_error) = (self.metadata.generation, None);
        for folder in [Some(PathBuf::new()), beside_output, Some(std::env::temp_dir())] {
            let Some(folder) = folder else { continue };
            // The process's number keeps apart the runs that a scheduler ends together.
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

    /// The command that takes up the run in `snapshot`, with these options for its output.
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
