//! Finds the population in what another program has printed, among times, rates and generations.

use anyhow::{Context, Result, ensure};
use regex_lite::Regex;
use std::sync::LazyLock;

/// Matches a number, which may have commas between its thousands, or a word.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(\d{1,3}(,\d{3})+\b|\d+)(\.\d+)?(e[+-]?\d+)?|[a-zµ%/_]+").expect("it is valid")
});
/// The words which say that the next number is the population.
const POPULATION_LABELS: [&str; 4] = ["population", "pop", "alive", "live"];
/// The words which say that the next number is something else.
const OTHER_LABELS: &str = "took time runtime elapsed seconds rate speed gen gens generation generations step steps threads";
/// The words which say that the number before them is something else.
const UNITS: &str = "s ms us µs ns sec secs second seconds milliseconds % kb mb gb kib mib gens generations steps threads";
/// The words which say that a line is about the board before the run.
const START_LABELS: [&str; 3] = ["initial", "start", "before"];
/// The most characters of a line that a message quotes.
const LONGEST_QUOTATION: usize = 100;

/// The two readings of the population in a program's output. A program is right if either reading is right in
/// all its runs.
pub(crate) struct PrintedPopulation {
    /// The number that the words around it point to, or `None` if they mark every number as something else.
    pub from_context: Option<u128>,
    /// The line that `from_context` was read from, or else the last line. It is in quotation marks.
    pub line: String,
    /// The JSON field `population`, or else the last number of the output, whatever the words around it say.
    pub last_number: Option<u128>,
}

impl PrintedPopulation {
    /// Returns the population that the words point to. Fails if that is not `expected`, and the output is too
    /// unclear to call the program wrong for it.
    pub fn clear_reading(&self, expected: u128) -> Result<u128> {
        let line = &self.line;
        let population = self.from_context.with_context(|| no_population(line))?;
        let tokens = TOKEN.find_iter(line).map(|token| token.as_str());
        let mut parts = tokens.flat_map(|token| token.split(',').chain([token]));
        let is_json = line.contains("population\\\"");
        ensure!(
            population == expected
                || is_json
                || !parts.any(|part| whole_number(part) == Some(expected)),
            "it is unclear which number in {line} is the population; print that on a line of its own"
        );
        Ok(population)
    }
}

/// Returns the message for an output in which no population was found. `line` is its last line, in quotation marks.
fn no_population(line: &str) -> String {
    format!("it printed no population; its last line is {line}")
}

/// Returns `line` in quotation marks, cut short if it is long.
fn quoted(line: &str) -> String {
    let line = line.trim();
    let cut = if line.chars().count() > LONGEST_QUOTATION { "..." } else { "" };
    format!("{:?}{cut}", line.chars().take(LONGEST_QUOTATION).collect::<String>())
}

/// Returns the value of `token` if it is a whole number, such as `2037`, `2,037` or `2037.0`.
fn whole_number(token: &str) -> Option<u128> {
    let digits = token.replace(',', "");
    let is_whole = |value: &f64| value.fract() == 0.0 && *value < 2f64.powi(53);
    digits.parse().ok().or_else(|| Some(digits.parse().ok().filter(is_whole)? as u128))
}

/// Returns the population in `line`, and whether the line leaves no doubt that it is the final population.
///
/// The population is the number beside a label such as `population`, or else the last whole number that no
/// word marks as something else. Such a label leaves no doubt, and nor does a line without words.
fn population_in(line: &str) -> Option<(u128, bool)> {
    let line = line.to_lowercase();
    let is_about_the_dead = |clause: &&str| {
        clause.contains("dead") && !POPULATION_LABELS.iter().any(|it| clause.contains(it))
    };
    let clauses = line.split(", ").filter(|clause| !is_about_the_dead(clause));
    let tokens: Vec<_> = clauses.flat_map(|it| TOKEN.find_iter(it)).map(|it| it.as_str()).collect();
    let token =
        |index: usize, offset| *tokens.get(index.wrapping_add_signed(offset)).unwrap_or(&"");
    let is_in = |words: &str, token: &str| words.split(' ').any(|word| word == token);
    let is_rate = |token: &str| {
        token == "per" || ["/s", "/sec", "/second"].iter().any(|it| token.ends_with(it))
    };
    let is_something_else = |index: usize| {
        // In "100 generations: 2037", the word belongs to the number before it.
        let is_unit = is_in(UNITS, token(index, -1)) && token(index, -2).parse::<f64>().is_ok();
        (is_in(OTHER_LABELS, token(index, -1)) && !is_unit)
            || is_in(UNITS, token(index, 1))
            || is_rate(token(index, 1))
            || (is_rate(token(index, 2)) && token(index, 1).parse::<f64>().is_err())
    };
    let mut numbers =
        (0..tokens.len()).rev().filter_map(|at| Some((at, whole_number(tokens[at])?)));
    let label = |at: usize| token(at, if token(at, -1) == "cells" { -2 } else { -1 });
    let is_candidate = |at: usize| whole_number(token(at, 0)).is_some() && !is_something_else(at);
    // In "2037 alive" the label follows its number, but in "100: alive 2037" it does not.
    let is_before_label = |at: usize| {
        let next = (at + 1..).find(|&it| !["cells", "are"].contains(&token(it, 0))).unwrap_or(at);
        ["alive", "live"].contains(&token(next, 0))
            && is_candidate(at)
            && !is_candidate(next + 1 + usize::from(token(next, 1) == "cells"))
    };
    let before = numbers.clone().find(|&(at, _)| is_before_label(at));
    let after = numbers.clone().find(|&(at, _)| POPULATION_LABELS.contains(&label(at)));
    match before.or(after) {
        Some((_, number)) => Some((number, !START_LABELS.iter().any(|it| line.contains(it)))),
        None => {
            let (_, number) = numbers.find(|&(at, _)| !is_something_else(at))?;
            Some((number, tokens.iter().all(|it| it.starts_with(char::is_numeric))))
        }
    }
}

/// Returns the last run of digits in `text`, which may have commas among them.
fn last_number(text: &str) -> Option<u128> {
    let runs = text.rsplit(|it: char| !it.is_ascii_digit() && it != ',');
    runs.map(|run| run.replace(',', "")).find(|digits| !digits.is_empty())?.parse().ok()
}

/// Reads the population in `output`, and fails if that has no number.
///
/// By its context, the population is the last JSON field `population`, or else the last population that has a
/// label or a line to itself, or else the last number that may be one.
pub(crate) fn printed_population(output: &str) -> Result<PrintedPopulation> {
    let last_line = output.trim().lines().next_back();
    let last_line = last_line.context("it printed nothing, and must print the final population")?;
    let field =
        output.rfind("\"population\"").and_then(|at| output[at..].split(['}', '\n']).next());
    let lines = field.into_iter().chain(output.lines().rev());
    let mut candidates = lines.filter_map(|line| Some((population_in(line)?, line)));
    let certain = candidates.clone().find(|&((_, is_certain), _)| is_certain);
    let best = certain.or_else(|| candidates.next());
    let value = field.and_then(|field| last_number(field.split(',').next()?));
    let printed = PrintedPopulation {
        from_context: best.map(|((population, _), _)| population),
        line: quoted(best.map_or(last_line, |(_, line)| line)),
        last_number: value.or_else(|| last_number(output)),
    };
    ensure!(printed.from_context.or(printed.last_number).is_some(), no_population(&printed.line));
    Ok(printed)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_population_is_told_from_times_rates_and_generations() {
        for output in [
            "2037",
            "2037.0\n",
            "2.037e+03",
            "100,2037",
            "2037\ntook 0.25 s\n",
            "2037\r\nTime: 3\r\n1.5e9 cells/s, or 15 generations per second",
            "2037 (12ms)",
            "2037 took 1.0 s",
            "initial population 5000\n1,024: 2,037",
            "2037 cells after 100 generations",
            "after 100 generations: 2037",
            "initial population 5000\nafter 100 generations: 2037",
            "population: 2037\nwall clock: 0.00",
            "2037\nElapsed time (ms): 12",
            "2037 alive, 252 dead",
            "2037 cells are alive (12%)",
            "2037 alive on a 100 x 100 grid",
            "100x100 board, 2037 alive, 4 threads",
            "100: alive 2037",
            "Live cells: 2037, dead cells: 252",
            "Live cells: 2037\nBorn: 252",
            "Population = 2037, width = 64",
            "gen 100 pop 2037\nthreads: 4",
            "{\"population\": 2037, \"seconds\": 1, \"width\": 9}\n7",
        ] {
            assert_eq!(printed_population(output).unwrap().from_context, Some(2037), "{output}");
        }
        let error = printed_population("took 0.25 s").unwrap().clear_reading(2037).unwrap_err();
        let error = error.to_string();
        assert!(error.ends_with("its last line is \"took 0.25 s\""), "{error}");
    }
}
