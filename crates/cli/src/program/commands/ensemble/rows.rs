//! A row of an ensemble's CSV file.

use super::plan::EnsemblePlan;
use std::fmt;
use swarlife_core::Cycle;
use swarlife_universe::Fate;

/// A reader of the keys of an existing CSV file of results, which finds the board that each row belongs to.
///
/// The rows of a group (one combination of size, rule, density and noise) always come in the order of their
/// seeds. But while seeds are being added to a table, it has the new rows of all groups after the old ones.
pub struct RowMatcher<'a> {
    plan: &'a EnsemblePlan,
    /// The number of rows that have been read, for each group that has any.
    counts: Vec<u64>,
    /// The group of the last row, and the text with which its rows start.
    last: (usize, String),
}

impl<'a> RowMatcher<'a> {
    pub fn new(plan: &'a EnsemblePlan) -> Self {
        Self { plan, counts: Vec::new(), last: (0, plan.label(0)) }
    }

    /// Returns the group of the next row, its index in that group, and its result. Returns `None` if `line`
    /// is not the next row of any group.
    pub fn next_row(&mut self, line: &str) -> Option<(usize, u64, RowResult)> {
        // A group can begin only once all earlier ones have.
        let candidates = self.plan.sweep.group_count().min(self.counts.len() + 1);
        for group in (self.last.0..candidates).chain(0..self.last.0) {
            let index = self.counts.get(group).copied().unwrap_or(0);
            if index == self.plan.seeds {
                continue;
            }
            if group != self.last.0 {
                self.last = (group, self.plan.label(group));
            }
            let key = format!("{},{},", self.last.1, self.plan.seed(index));
            if let Some(rest) = line.trim_end().strip_prefix(&key) {
                self.counts.resize(self.counts.len().max(group + 1), 0);
                self.counts[group] += 1;
                return Some((group, index, RowResult::parse(rest)?));
            }
        }
        None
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
