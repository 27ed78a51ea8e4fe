//! Chooses the rows to compute again, when no job record shows where a table came from.

use super::plan::EnsemblePlan;
use super::rows::RowResult;
use std::collections::BTreeMap;

/// A row of an existing CSV file of results.
#[derive(Clone, Copy)]
pub struct NumberedRow {
    /// The row's number in the file, from 0 after the heading.
    pub number: u64,
    /// The row's index among those with the same size, rule, density and noise.
    pub index: u64,
    pub result: RowResult,
}

/// A sample of the rows in an existing CSV file of results, to be checked by computing them again.
/// It covers every group, which is the rows of one rule and density.
pub struct RowSample {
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
        let groups = plan.sweep.group_count();
        let cells = plan.cells(0).max(plan.cells(groups - 1));
        let affordable = (1 << 18) as f64 / cells.max(groups as f64);
        let most_spaced = affordable.clamp(3.0, 256.0) as usize;
        Self { most_spaced, groups: Vec::new() }
    }

    /// Offers a `row` of `group` to the sample. Every row must be offered, in the order of the file.
    pub fn offer(&mut self, group: usize, row: NumberedRow) {
        let Some(group) = self.groups.get_mut(group) else {
            return self.groups.push(GroupSample {
                spaced: vec![row],
                stride: 1,
                last: row,
                most_populous: row,
                longest_run: row,
            });
        };
        if row.index.is_multiple_of(group.stride) {
            group.spaced.push(row);
        }
        if group.spaced.len() > self.most_spaced {
            group.spaced = group.spaced.iter().copied().step_by(2).collect();
            group.stride *= 2;
        }
        group.last = row;
        if row.result.population > group.most_populous.result.population {
            group.most_populous = row;
        }
        if row.result.generation > group.longest_run.result.generation {
            group.longest_run = row;
        }
    }

    /// Returns the chosen rows, by their group and their index in it.
    pub fn into_rows(self) -> BTreeMap<(usize, u64), NumberedRow> {
        let rows_of = |(number, group): (usize, GroupSample)| {
            let rows = group.spaced.into_iter().chain([
                group.last,
                group.most_populous,
                group.longest_run,
            ]);
            rows.map(move |row| ((number, row.index), row))
        };
        self.groups.into_iter().enumerate().flat_map(rows_of).collect()
    }
}
