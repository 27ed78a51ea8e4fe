//! Compares the results of a report with each other: ratios, parallel efficiency and noise.

use super::row::min_max;
use super::{Report, Row, WorkloadHeading, have_one_contender};

impl Report {
    /// Sets each result's relative time (`ratio`) and its speed-up per thread or MPI process
    /// (`efficiency`).
    ///
    /// A ratio compares a result with that of the first engine or program on the same task. If only
    /// one of them ran a series of tasks that varies a parameter, it compares with the series'
    /// first result instead. If the first has no time there are no ratios, unless an external program has a
    /// time. The first that has a time is then the reference.
    pub(super) fn add_ratios(&mut self) {
        for group in self.workloads.chunk_by(WorkloadHeading::is_swept_with) {
            let mut rows: Vec<(&WorkloadHeading, &mut Row)> = (self.results.iter_mut())
                .filter_map(|row| Some((group.iter().find(|it| it.owns(row))?, row)))
                .collect();
            let is_lone_contender =
                group.len() > 1 && have_one_contender(rows.iter().map(|(_, row)| &**row));
            for index in 0..rows.len() {
                let (heading, row) = &rows[index];
                let first = |is_alike: &dyn Fn(&WorkloadHeading, &Row) -> bool| {
                    rows.iter().find(|(it, row)| is_alike(it, row))
                };
                let own_first = first(&|_, it| it.contender == row.contender);
                // A user times an external program to get a ratio, so it is worth another reference.
                let needs_ratios =
                    first(&|it, row| it == *heading && row.is_program() && row.is_ranked());
                let reference =
                    first(&|it, row| it == *heading && (row.is_ranked() || needs_ratios.is_none()));
                let speedup = own_first
                    .filter(|(_, it)| !it.is_too_short && !row.is_too_short)
                    .map(|(_, it)| row.rate() / it.rate());
                let ratio = match is_lone_contender {
                    true => speedup.map(f64::recip),
                    false => reference.and_then(|(_, it)| {
                        Some(row.comparable_seconds()? / it.comparable_seconds()?)
                    }),
                };
                let cores = |heading: &WorkloadHeading| match heading.sweep() {
                    Some(sweep) if sweep.adds_cores() => heading.sweep_value().parse::<f64>().ok(),
                    _ => None,
                };
                let efficiency = own_first
                    .and_then(|(first, _)| Some(speedup? * cores(first)? / cores(heading)?));
                rows[index].1.ratio = ratio;
                rows[index].1.efficiency = efficiency;
            }
        }
    }

    /// Returns a warning for each two engines or programs that are next to each other in speed and
    /// whose ranges of timings overlap. Two that ran the same engine are left out, since `auto` is
    /// expected to equal the engine that it chose.
    pub(super) fn noise_warnings(&self) -> Vec<String> {
        // The fastest and slowest samples, scaled up to the whole workload.
        let whole_range = |row: &Row| {
            let seconds = row.comparable_seconds()?;
            let (least, most) = min_max(&row.samples);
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
