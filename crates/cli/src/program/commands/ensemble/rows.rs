//! A row of an ensemble's CSV file.

use std::fmt;
use swarlife_core::Cycle;
use swarlife_universe::Fate;

pub const HEADING: &str = "rule,density,seed,generation,population,transient,period";

/// The first three columns, which say which board it is. It is printed with the comma after them.
pub struct Key<'a> {
    /// The rule and the density.
    pub label: &'a str,
    pub seed: u64,
}

impl fmt::Display for Key<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{},{},", self.label, self.seed)
    }
}

/// The other four.
#[derive(Clone, Copy, PartialEq)]
pub struct Row {
    pub generation: u64,
    pub population: u64,
    pub cycle: Option<Cycle>,
}

impl Row {
    pub fn of(fate: &Fate) -> Self {
        Self { generation: fate.generation, population: fate.population, cycle: fate.cycle }
    }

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

impl fmt::Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{},{},", self.generation, self.population)?;
        match self.cycle {
            Some(cycle) => write!(f, "{},{}", cycle.transient, cycle.period),
            None => f.write_str(","),
        }
    }
}
