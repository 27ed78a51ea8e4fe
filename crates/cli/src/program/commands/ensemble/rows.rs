//! A row of an ensemble's CSV file.

use std::fmt;
use swarlife_core::Cycle;
use swarlife_universe::Fate;

pub const HEADING: &str = "rule,density,seed,generation,population,transient,period";

/// Returns `text` as one field of a CSV row. It is quoted if it has a comma or a quotation mark, as
/// the name in a rule file may.
pub fn csv_field(text: &str) -> String {
    if text.contains([',', '"']) {
        format!("\"{}\"", text.replace('"', "\"\""))
    } else {
        text.into()
    }
}

/// The first three columns of a CSV row of `ensemble`, which identify its board. It is displayed
/// with a trailing comma.
pub struct RowKey<'a> {
    /// The rule and the density, separated by a comma.
    pub label: &'a str,
    pub seed: u64,
}

impl fmt::Display for RowKey<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{},{},", self.label, self.seed)
    }
}

/// The last four columns of a CSV row of `ensemble`, which hold the result of its board.
#[derive(Clone, Copy, PartialEq)]
pub struct RowResult {
    /// The generation at which the board stopped.
    pub generation: u64,
    pub population: u64,
    /// The transient and the period, or `None` if no cycle was found or looked for.
    pub cycle: Option<Cycle>,
}

impl RowResult {
    pub fn of(fate: &Fate) -> Self {
        Self { generation: fate.generation, population: fate.population, cycle: fate.cycle }
    }

    /// Parses `generation,population,transient,period`, where the last two may both be empty.
    /// Returns `None` if the text is malformed.
    pub fn parse(text: &str) -> Option<Self> {
        let [generation, population, transient, period] = text.split(',').collect::<Vec<_>>()[..]
        else {
            return None;
        };
        let cycle = match (transient, period) {
            ("", "") => None,
            _ => Some(Cycle::new(transient.parse().ok()?, period.parse().ok()?)),
        };
        Some(Self {
            generation: generation.parse().ok()?,
            population: population.parse().ok()?,
            cycle,
        })
    }
}

impl fmt::Display for RowResult {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{},{},", self.generation, self.population)?;
        match self.cycle {
            Some(cycle) => write!(f, "{},{}", cycle.transient, cycle.period),
            None => f.write_str(","),
        }
    }
}
