//! Chooses the rows to compute again, when no job record shows where a table came from.

use super::plan::EnsemblePlan;
use super::rows::RowResult;
use std::collections::BTreeMap;

/// A row's number in the table, and its result.
type NumberedRow = (u64, RowResult);

/// A sample of the rows in an existing CSV file of results, to be checked by computing them again.
/// It covers every group, which is the rows of one rule and density.
pub struct RowSample {
    /// The number of rows for one rule and density, when all are there.
    group_length: u64,
    /// The most evenly spaced rows to keep for one rule and density.
    most_spaced: usize,
    groups: Vec<GroupSample>,
}

/// The rows of results that are chosen for checking, for one rule and density. Dead boards look
/// alike under any settings, so besides evenly spaced rows it has the two that are likeliest to
/// show a difference.
struct GroupSample {
    /// Every `stride`th row, starting with the first.
    spaced: Vec<NumberedRow>,
    stride: u64,
    last: NumberedRow,
    most_populous: NumberedRow,
    longest_run: NumberedRow,
}

impl RowSample {
    /// Creates an empty sample. It takes fewer rows of a group if the boards are large, to limit
    /// the time, or if the groups are many, to limit the memory.
    pub fn new(plan: &EnsemblePlan) -> Self {
        let groups = (plan.rows / plan.seeds) as f64;
        let affordable = (1 << 18) as f64 / plan.cells().max(groups);
        let most_spaced = affordable.clamp(3.0, 256.0) as usize;
        Self { group_length: plan.seeds, most_spaced, groups: Vec::new() }
    }

    /// Offers row number `number` to the sample. Every row must be offered, in order.
    pub fn offer(&mut self, number: u64, result: RowResult) {
        let (row, place) = ((number, result), number % self.group_length);
        let Some(group) = self.groups.last_mut().filter(|_| place > 0) else {
            return self.groups.push(GroupSample {
                spaced: vec![row],
                stride: 1,
                last: row,
                most_populous: row,
                longest_run: row,
            });
        };
        if place.is_multiple_of(group.stride) {
            group.spaced.push(row);
        }
        if group.spaced.len() > self.most_spaced {
            group.spaced = group.spaced.iter().copied().step_by(2).collect();
            group.stride *= 2;
        }
        group.last = row;
        if result.population > group.most_populous.1.population {
            group.most_populous = row;
        }
        if result.generation > group.longest_run.1.generation {
            group.longest_run = row;
        }
    }

    /// Returns the results of the chosen rows, by their numbers.
    pub fn into_rows(self) -> BTreeMap<u64, RowResult> {
        let rows_of = |group: GroupSample| {
            group.spaced.into_iter().chain([group.last, group.most_populous, group.longest_run])
        };
        self.groups.into_iter().flat_map(rows_of).collect()
    }
}
