//! The sentences of a report: its result, its method, and the explanation of its tables.

use super::{Report, Row};
use crate::units::{format_figure, format_time};
use swarlife_universe::printing::{counted, printable, scaled};

/// Joins `items` as in "a, b and c".
fn listed(items: &[String]) -> String {
    match items {
        [others @ .., last] if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => items.concat(),
    }
}

/// Returns the distinct `names`, in the order of their first appearance.
fn distinct<'a>(names: impl Iterator<Item = &'a String>) -> Vec<&'a String> {
    names.fold(Vec::new(), |mut seen, name| {
        if !seen.contains(&name) {
            seen.push(name);
        }
        seen
    })
}

impl Report {
    /// Returns the result in one sentence: who was fastest, how external programs compare with that, and who
    /// was wrong.
    pub(super) fn result_sentence(&self) -> String {
        let (mut rankings, mut undecided) = (Vec::new(), Vec::new());
        for workload in &self.workloads {
            let (ranked, others): (Vec<&Row>, Vec<&Row>) =
                self.fastest_first(workload).into_iter().partition(|row| row.is_ranked());
            let Some(least) = ranked.first().and_then(|row| row.comparable_seconds()) else {
                continue;
            };
            // All that is known of a contender that was stopped is that it needs more than the budget.
            let may_be_faster =
                |row: &&Row| row.workload_seconds.unwrap_or(row.budget_seconds) < least;
            match others.into_iter().find(may_be_faster) {
                Some(rival) => undecided.push(rival),
                None => rankings.push(ranked),
            }
        }
        let mut clauses = Vec::new();
        if !rankings.is_empty() || undecided.is_empty() {
            clauses.push(self.winners_clause(&rankings));
        }
        if !undecided.is_empty() {
            let workloads: Vec<_> = undecided.iter().map(|row| row.workload.clone()).collect();
            let rivals = distinct(undecided.iter().map(|row| &row.contender));
            clauses.push(format!(
                "{} fastest on {} is not known, because the whole time of {} could not be measured",
                if clauses.is_empty() { "The" } else { "the" },
                listed(&workloads),
                listed(&rivals.into_iter().cloned().collect::<Vec<_>>())
            ));
        }
        let programs = self.results.iter().filter(|row| row.is_program());
        for name in distinct(programs.map(|row| &row.contender)) {
            // Leaving out the workloads that a program did not finish would flatter it.
            if self.results.iter().any(|row| row.contender == *name && !row.is_ranked()) {
                continue;
            }
            let slowdown = |rows: &Vec<&Row>| {
                let own = rows[1..].iter().find(|row| row.contender == *name)?;
                Some((
                    own.comparable_seconds()? / rows[0].comparable_seconds()?,
                    own.workload.clone(),
                ))
            };
            let (factors, workloads): (Vec<_>, Vec<_>) =
                rankings.iter().filter_map(slowdown).unzip();
            let (least, most) = super::row::min_max(&factors);
            let [least, most] = [least, most].map(format_figure);
            clauses.extend(match &workloads[..] {
                [] => None,
                [only] => {
                    Some(format!("{name} took {least} times as long as the fastest on {only}"))
                }
                _ => Some(format!("{name} took {least} to {most} times as long as the fastest")),
            });
        }
        for (list, verdict) in [(&self.wrong, "gave a wrong answer"), (&self.failed, "failed")] {
            let names = distinct(list.iter().map(|it| &it.contender));
            clauses.extend(names.into_iter().map(|name| format!("{name} {verdict}")));
        }
        clauses.join("; ") + "."
    }

    /// Returns the clause that names the fastest contenders. Each of `rankings` has the results of one
    /// workload, fastest first.
    fn winners_clause(&self, rankings: &[Vec<&Row>]) -> String {
        let winners: Vec<&Row> = rankings.iter().map(|rows| rows[0]).collect();
        let Some(best) = winners.iter().max_by(|a, b| a.rate().total_cmp(&b.rate())) else {
            return "No contender has a time for a whole workload".to_owned();
        };
        if rankings.iter().all(|rows| rows.len() == 1) || winners.len() == 1 {
            let verb = if rankings[0].len() > 1 { "was the fastest, and took" } else { "took" };
            return format!(
                "On the workload {}, {} {verb} {}, at {} cell updates a second",
                best.workload,
                best.contender,
                self.workload_time_text(best).replace('~', "about "),
                scaled(best.rate())
            );
        }
        let wins = |name: &String| {
            let own = winners.iter().filter(|row| row.contender == *name);
            match own.map(|row| row.workload.clone()).collect::<Vec<_>>() {
                names if names.len() <= 3 => format!("{name} (on {})", listed(&names)),
                names => format!("{name} (on {} of {} workloads)", names.len(), winners.len()),
            }
        };
        let names = distinct(winners.iter().map(|row| &row.contender));
        format!("The fastest was {}", listed(&names.into_iter().map(wins).collect::<Vec<_>>()))
    }

    /// Returns the processor, the instruction set and the number of threads, as one phrase.
    pub(super) fn hardware(&self) -> String {
        let threads = counted(self.options.threads, "thread");
        format!("{}, {}, {threads}", self.machine.cpu, self.options.isa)
    }

    /// Returns a sentence that says which version was measured, on what machine and on what day.
    pub(super) fn origin(&self) -> String {
        let host = self.machine.host.as_ref().map_or(String::new(), |host| format!("{host}: "));
        let date = self
            .date
            .as_ref()
            .map_or(String::new(), |date| format!(", {}", date.split('T').next().unwrap_or(date)));
        format!("swarlife {} on {host}{}{date}.", self.version, self.hardware())
    }

    /// Returns the sentences that describe the machine. For a combined report they list its sources instead.
    pub(super) fn machine_sentences(&self) -> Vec<String> {
        if !self.sources.is_empty() {
            return self.sources.iter().map(|source| printable(source)).collect();
        }
        let machine = &self.machine;
        let label = self.label.as_ref().map_or(String::new(), |label| format!("{label}: "));
        let (cores, memory) = (counted(machine.cores, "core"), machine.memory_bytes as f64);
        let size = format!(
            "The machine has {cores} and {}B of memory, and runs {}.",
            scaled(memory),
            machine.system
        );
        let ceiling = machine.ceiling_of(&self.options.isa).map(|it| {
            format!("One core's logic instructions allow at most {} cell updates a second: the ceiling.", scaled(it))
        });
        let bandwidth = machine.memory_bandwidth.map(|bytes| {
            format!(
                "Memory moves {}B a second, so reading and writing the board in every generation allows {} cell updates a second.",
                scaled(bytes),
                scaled(4.0 * bytes)
            )
        });
        let sentences = [label + &self.origin(), size].into_iter().chain(ceiling).chain(bandwidth);
        sentences.map(|it| printable(&it)).collect()
    }

    /// Returns the sentences that describe how the times were taken and the answers checked.
    pub(super) fn method_sentences(&self) -> Vec<String> {
        let (rounds, budget) = match self.sources.is_empty() {
            true => (counted(self.options.rounds, "run"), format_time(self.options.budget_seconds)),
            false => ("several runs".to_owned(), "its budget".to_owned()),
        };
        let mut sentences = vec![
            format!(
                "Each time is the median of {rounds} after a warm-up. The contenders took turns."
            ),
            format!(
                "A contender that needed more than {budget} for a run was timed on a part of the workload."
            ),
            "The result of every run was checked against swarlife's portable code.".to_owned(),
        ];
        if self.results.iter().any(Row::is_program) {
            sentences.push(
                "An external program is checked by its population. Its time for zero generations is subtracted, as loading.".to_owned(),
            );
        }
        sentences
    }

    /// Returns the sentences below the tables: one for each notation that is used, and then the warnings.
    pub(super) fn legend(&self) -> Vec<String> {
        let any = |applies: fn(&Row) -> bool| self.results.iter().any(applies);
        let entries = [
            (
                any(|row| row.ratio.is_some()),
                "The ratio is a contender's time for the same work, divided by the time of the one that is marked 1.00x.",
            ),
            (
                any(|row| row.samples.len() > 1),
                "The spread is half the difference between the slowest and the fastest run.",
            ),
            (
                any(|row| row.summary.rate_is_effective),
                "\"eff.\" marks an effective rate, which also counts the cells that an engine skipped.",
            ),
            (
                any(|row| row.ratio.is_none() && row.is_ranked()),
                "A workload has no ratios if its first contender has no time for the whole of it.",
            ),
            (
                any(|row| row.efficiency.is_some()),
                "The efficiency is the speed per thread or rank, divided by that in the contender's first row.",
            ),
            (
                any(|row| !row.is_complete && row.is_ranked()),
                "\"~\" marks a time that is extrapolated from a part of the workload, at the same speed.",
            ),
            (
                any(|row| row.workload_seconds.is_none()),
                "\">\" marks a contender that was stopped at the budget, and whose speed changes during a run. It may be faster or slower than one with a longer time.",
            ),
        ];
        let used = entries.into_iter().filter(|&(applies, _)| applies);
        let warnings =
            self.warnings.iter().map(|warning| format!("Warning: {}.", printable(warning)));
        used.map(|(_, text)| text.to_owned()).chain(warnings).collect()
    }
}
