//! How results compare with each other.

use super::row::range;
use super::{Heading, Report, Row, is_one_contender};

impl Report {
    pub(super) fn add_ratios(&mut self) {
        for group in self.workloads.chunk_by(Heading::is_swept_with) {
            let mut rows: Vec<(&Heading, &mut Row)> = (self.results.iter_mut())
                .filter_map(|row| Some((group.iter().find(|it| it.has(row))?, row)))
                .collect();
            let is_alone = group.len() > 1 && is_one_contender(rows.iter().map(|(_, row)| &**row));
            for index in 0..rows.len() {
                let (heading, row) = &rows[index];
                let first = |is_alike: &dyn Fn(&Heading, &Row) -> bool| {
                    rows.iter().find(|(it, row)| is_alike(it, row))
                };
                let (own_first, reference) =
                    (first(&|_, it| it.contender == row.contender), first(&|it, _| it == *heading));
                let speedup = own_first
                    .filter(|(_, it)| !it.is_too_short && !row.is_too_short)
                    .map(|(_, it)| row.rate() / it.rate());
                // The reference stays the same even if it has no time, and there is then no ratio.
                let ratio = match is_alone {
                    true => speedup.map(f64::recip),
                    false => reference.and_then(|(_, it)| {
                        Some(row.comparable_seconds()? / it.comparable_seconds()?)
                    }),
                };
                let cores = |heading: &Heading| {
                    heading
                        .point()
                        .parse::<f64>()
                        .ok()
                        .filter(|_| heading.sweep().is_some_and(|it| it.adds_cores()))
                };
                let efficiency = own_first
                    .and_then(|(first, _)| Some(speedup? * cores(first)? / cores(heading)?));
                (rows[index].1.ratio, rows[index].1.efficiency) = (ratio, efficiency);
            }
        }
    }

    /// For neighbours in speed whose timings overlap. `auto` is expected to equal the engine that it chose.
    pub(super) fn noise_warnings(&self) -> Vec<String> {
        let whole_range = |row: &Row| {
            let ((least, most), seconds) = (range(&row.samples), row.comparable_seconds()?);
            Some([least, most].map(|sample| sample * seconds / row.summary.seconds))
        };
        let warning = |pair: &[&Row]| {
            let ([_, most], [least, _]) = (whole_range(pair[0])?, whole_range(pair[1])?);
            (pair[0].summary.engine != pair[1].summary.engine && most >= least).then(|| {
                format!(
                    "{}: the machine is too noisy to tell {} from {}",
                    pair[0].workload, pair[0].contender, pair[1].contender
                )
            })
        };
        let of_workload = |workload| {
            self.fastest_first(workload).windows(2).filter_map(warning).collect::<Vec<_>>()
        };
        self.workloads.iter().flat_map(of_workload).collect()
    }
}
