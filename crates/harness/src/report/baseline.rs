//! What has changed since an earlier report.

use super::Report;
use super::row::Change;
use crate::invalid;
use serde::Deserialize;
use swarlife_core::Result;

/// What a comparison needs of an earlier report, of any release.
#[derive(Deserialize)]
struct OldReport {
    machine: OldMachine,
    options: OldOptions,
    results: Vec<OldRow>,
}

#[derive(Deserialize)]
struct OldMachine {
    cpu: String,
}

#[derive(Deserialize)]
struct OldOptions {
    threads: usize,
    isa: String,
}

#[derive(Deserialize)]
struct OldRow {
    workload: String,
    description: String,
    contender: String,
    seconds: f64,
    timed_generations: u64,
    workload_seconds: Option<f64>,
    spread: f64,
    is_too_short: bool,
}

impl OldReport {
    fn parse(json: &str) -> Result<Self> {
        serde_json::from_str(json)
            .map_err(|error| invalid(format!("expected the JSON of bench: {error}")))
    }
}

impl Report {
    /// Fails if `json` could not be given to [`Report::compare_with`], which is best known before the run.
    pub fn check_baseline(json: &str) -> Result<()> {
        OldReport::parse(json).map(drop)
    }

    /// Adds to each result its change since an earlier [`Report::json`].
    pub fn compare_with(&mut self, json: &str) -> Result<()> {
        let old = OldReport::parse(json)?;
        let setup = |cpu: &str, isa: &str, threads| {
            format!("{}, {isa}, threads {threads}", cpu.escape_debug())
        };
        let then = setup(&old.machine.cpu, &old.options.isa, old.options.threads);
        if then != setup(&self.machine.cpu, self.options.isa, self.options.threads) {
            self.warnings.push(format!("the baseline was measured with {then}"));
        }
        for row in self.results.iter_mut().filter(|row| !row.is_too_short) {
            let task = (&row.workload, &row.description, &row.contender, false);
            let same = old.results.iter().find(|old| {
                (&old.workload, &old.description, &old.contender, old.is_too_short) == task
            });
            row.change = same.and_then(|old| {
                let speedup = match old.timed_generations == row.timed_generations {
                    true => old.seconds / row.summary.seconds,
                    false => old.workload_seconds? / row.workload_seconds?,
                };
                Some(Change {
                    speedup,
                    is_within_noise: speedup.ln().abs() <= old.spread + row.spread,
                })
            });
        }
        if self.results.iter().all(|row| row.change.is_none()) {
            self.warnings.push("the baseline has none of these results".to_owned());
        }
        Ok(())
    }
}
