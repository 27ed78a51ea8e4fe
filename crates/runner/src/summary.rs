//! What a run reports, to people and as JSON.

use crate::messages::{grouped, scaled};
use serde::Serialize;
use std::fmt;

/// Fields may be added, but scripts rely on those that are here.
#[derive(Serialize)]
pub struct Summary {
    /// None on the infinite plane.
    pub width: Option<usize>,
    pub height: Option<usize>,
    pub rule: String,
    pub topology: &'static str,
    /// The world as a rule's suffix, which also tells its shifts and twists.
    pub bounds: Option<String>,
    pub engine: String,
    pub isa: &'static str,
    pub threads: usize,
    pub generation: u64,
    pub population: u128,
    pub digest: String,
    pub seconds: f64,
    pub cell_updates_per_second: f64,
    /// Whether that rate counts cells that were skipped rather than computed.
    pub rate_is_effective: bool,
    pub period: Option<u64>,
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let size = self
            .width
            .zip(self.height)
            .map_or(String::new(), |(width, height)| format!("{width}x{height} "));
        writeln!(f, "world       {size}{}, rule {}", self.topology, self.rule)?;
        writeln!(
            f,
            "engine      {} ({}, {} thread{})",
            self.engine,
            self.isa,
            self.threads,
            if self.threads == 1 { "" } else { "s" }
        )?;
        writeln!(f, "generation  {}", grouped(self.generation))?;
        writeln!(f, "population  {}", grouped(self.population))?;
        if let Some(period) = self.period {
            writeln!(f, "period      {}", grouped(period))?;
        }
        writeln!(f, "digest      {}", self.digest)?;
        write!(
            f,
            "speed       {} {}cell updates/s ({:.3} s)",
            scaled(self.cell_updates_per_second),
            if self.rate_is_effective { "effective " } else { "" },
            self.seconds
        )
    }
}
