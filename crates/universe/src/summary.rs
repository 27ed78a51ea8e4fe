//! The summary that is reported at the end of a run, as text for people and as JSON.

use crate::printing::{counted, grouped, scaled};
use crate::world_names::{suffix, topology_name};
use crate::{Result, Universe};
use serde::{Deserialize, Serialize};
use std::fmt;
use std::time::Duration;
use swarlife_core::{DeviceInfo, Digest, Isa};
use swarlife_formats::{Bounds, Metadata};

/// The result of a run, as the programs print it. Fields may be added, but scripts rely on the
/// existing ones.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Summary {
    /// The board's width. The width and height are `None` on the infinite plane.
    pub width: Option<usize>,
    pub height: Option<usize>,
    pub rule: String,
    pub topology: String,
    /// The board written as a rule's suffix, such as `T100,80`, which also gives the shifts and
    /// twists of its edges.
    pub bounds: Option<String>,
    pub engine: String,
    /// The GPU that was used, such as `cuda:0`, or `None` for the CPU.
    pub device: Option<String>,
    /// The maker's name for the GPU, or `None` for the CPU.
    pub device_name: Option<String>,
    /// The instruction set. This field, `threads` and `digest` are `None` only when `bench` has run
    /// another program.
    pub isa: Option<String>,
    pub threads: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ranks: Option<usize>,
    pub generation: u64,
    /// The number of cells whose state is not 0.
    pub population: u128,
    /// The rule's number of states.
    #[serde(default = "two_states")]
    pub states: usize,
    /// The number of cells in each of the rule's states, from state 1 on. The list is empty in a summary
    /// that was read from the JSON of a release that lacked it.
    #[serde(default)]
    pub cells_by_state: Vec<u128>,
    pub digest: Option<String>,
    pub seconds: f64,
    pub cell_updates_per_second: f64,
    /// Whether `cell_updates_per_second` counts cells that were skipped rather than computed.
    pub rate_is_effective: bool,
    pub period: Option<u64>,
    /// The first generation that lies on the cycle.
    pub transient: Option<u64>,
    /// The probability that a cell takes the rule's result in a generation.
    #[serde(default = "certainty")]
    pub update_probability: f64,
    /// The probability that a cell is flipped in a generation.
    #[serde(default)]
    pub noise: f64,
    #[serde(default)]
    pub noise_seed: u64,
}

/// Returns the update probability of a summary whose JSON gives none.
fn certainty() -> f64 {
    1.0
}

/// Returns the number of states of a summary whose JSON gives none.
fn two_states() -> usize {
    2
}

/// Facts about the cells at the end of a run, and about the engine that advanced them.
pub struct Ending {
    pub bounds: Option<Bounds>,
    pub population: u128,
    /// The number of cells in each of the rule's states, from state 1 on.
    pub cells_by_state: Vec<u128>,
    /// The number of cells, live or dead, on the board or in the bounding box.
    pub cells: f64,
    pub digest: Digest,
    pub engine: String,
    pub device: Option<DeviceInfo>,
    pub isa: Isa,
    pub threads: usize,
    pub ranks: Option<usize>,
    pub has_skipped_cells: bool,
}

impl Ending {
    /// Collects the facts about `universe` as it is now.
    pub fn of(universe: &mut Universe) -> Result<Self> {
        let area = universe.area()?;
        let cells_by_state = universe.cells_by_state()?;
        Ok(Self {
            bounds: universe.bounds(),
            population: cells_by_state.iter().sum(),
            cells_by_state,
            cells: area.width as f64 * area.height as f64,
            digest: universe.digest()?,
            engine: universe.engine_name().to_owned(),
            device: universe.device().cloned(),
            isa: universe.isa(),
            threads: universe.last_run.threads,
            ranks: None,
            has_skipped_cells: universe.last_run.has_skipped_cells,
        })
    }
}

impl Summary {
    /// Summarises a run that advanced by `done` generations in `time`.
    pub fn new(
        ending: Ending,
        metadata: &Metadata,
        done: u64,
        time: Duration,
        period: Option<u64>,
    ) -> Self {
        let (bounds, seconds) = (ending.bounds, time.as_secs_f64());
        Self {
            width: bounds.map(|bounds| bounds.width),
            height: bounds.map(|bounds| bounds.height),
            rule: metadata.any_rule().to_string(),
            topology: topology_name(bounds, metadata).to_owned(),
            bounds: suffix(bounds, metadata),
            engine: ending.engine,
            device: ending.device.as_ref().map(|info| info.device.to_string()),
            device_name: ending.device.map(|info| info.name),
            isa: Some(ending.isa.name().to_owned()),
            threads: Some(ending.threads),
            ranks: ending.ranks,
            generation: metadata.generation,
            population: ending.population,
            states: metadata.any_rule().states(),
            cells_by_state: ending.cells_by_state,
            digest: Some(ending.digest.to_string()),
            seconds,
            cell_updates_per_second: ending.cells * done as f64 / seconds.max(1e-9),
            rate_is_effective: ending.has_skipped_cells,
            period,
            transient: None,
            update_probability: metadata.noise.update_probability(),
            noise: metadata.noise.flip_probability(),
            noise_seed: metadata.noise.seed(),
        }
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let topology = &self.topology;
        let world = match (self.width.zip(self.height), &self.bounds) {
            (Some((width, height)), _) => format!("{width}x{height} {topology}"),
            (None, Some(tube_suffix)) => format!("{topology} (:{tube_suffix})"),
            (None, None) => topology.clone(),
        };
        writeln!(f, "world       {world}, rule {}", self.rule)?;
        let Self { update_probability, noise, noise_seed, .. } = *self;
        if update_probability < 1.0 || noise > 0.0 {
            writeln!(
                f,
                "noise       {noise}, update probability {update_probability}, noise seed {noise_seed}"
            )?;
        }
        let ranks = self.ranks.map_or(String::new(), |ranks| counted(ranks, "rank") + " of ");
        let threads = counted(self.threads.unwrap_or(1), "thread");
        let hardware = match self.device.as_ref().zip(self.device_name.as_ref()) {
            Some((device, name)) => match self.ranks {
                Some(ranks) => format!("{}; rank 0 on {device}, {name}", counted(ranks, "rank")),
                None => format!("{device}, {name}"),
            },
            None => format!("{}, {ranks}{threads}", self.isa.as_deref().unwrap_or_default()),
        };
        writeln!(f, "engine      {} ({hardware})", self.engine)?;
        writeln!(f, "generation  {}", grouped(self.generation))?;
        writeln!(f, "population  {}", grouped(self.population))?;
        if self.states > 2 {
            let present = (1..).zip(&self.cells_by_state).filter(|&(_, &count)| count > 0);
            write!(f, "states      {}", self.states)?;
            for (state, count) in present {
                write!(f, "; {} in state {state}", grouped(count))?;
            }
            writeln!(f)?;
        }
        if let Some(period) = self.period {
            writeln!(f, "period      {}", grouped(period))?;
        }
        if let Some(transient) = self.transient {
            writeln!(f, "transient   {}", grouped(transient))?;
        }
        writeln!(f, "digest      {}", self.digest.as_deref().unwrap_or_default())?;
        write!(
            f,
            "speed       {} {}cell updates/s ({:.3} s)",
            scaled(self.cell_updates_per_second),
            if self.rate_is_effective { "effective " } else { "" },
            self.seconds
        )
    }
}
