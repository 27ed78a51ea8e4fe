//! [`Sweep`], which runs many boards for every combination of some sizes, rules, densities and noise.

use super::{Ensemble, Fate, Start};
use crate::{Error, Result};
use std::ops::Range;
use swarlife_core::{AnyRule, Board, Noise, Observer, Soup};

/// The most generations in a search for cycles under a list of rules, unless the user gives a limit.
/// Most such lists have rules whose boards never settle.
pub const DEFAULT_SURVEY_LIMIT: u64 = 10_000;

/// The lists of settings whose combinations are each run on many boards. A combination is called a
/// *group*. Groups are numbered by size, then by rule, then by density, and then by noise.
pub struct Sweep {
    /// The boards' widths and heights.
    pub sizes: Vec<(usize, usize)>,
    /// The rules.
    pub rules: Vec<AnyRule>,
    /// The densities of the soups, or a single `None` if the caller supplies the boards.
    pub densities: Vec<Option<f64>>,
    /// The random updates and flips, before each board's seed is mixed in.
    pub noises: Vec<Noise>,
    /// Whether soups with one seed are made independent across densities and sizes.
    pub has_independent_soups: bool,
}

/// One combination of a size, a rule, a density and noise, under which many boards are run.
#[derive(Clone, Copy)]
pub struct Group<'a> {
    /// The boards' width and height.
    pub size: (usize, usize),
    /// The rule.
    pub rule: &'a AnyRule,
    /// The place of `rule` in the list of rules.
    pub rule_index: usize,
    /// The density of the soups, or `None` if the caller supplies the boards.
    pub density: Option<f64>,
    /// The random updates and flips, before each board's seed is mixed in.
    pub noise: Noise,
}

/// Some consecutive boards that have the same settings: the number of their combination of settings, and
/// their indices among its boards.
pub type BoardRange = (usize, Range<u64>);

/// Returns the noise for each update probability, and within that for each flip probability. An empty
/// list stands for the default. Fails if a probability is not from 0 to 1.
pub fn combine_noises(updates: &[f64], flips: &[f64], seed: u64) -> Result<Vec<Noise>> {
    let mut noises = Vec::new();
    for &update in if updates.is_empty() { &[1.0] } else { updates } {
        for &flip in if flips.is_empty() { &[0.0] } else { flips } {
            let noise = Noise::default().with_seed(seed).with_update_probability(update)?;
            noises.push(noise.with_flip_probability(flip)?);
        }
    }
    Ok(noises)
}

impl Sweep {
    /// Returns the number of combinations of size, rule, density and noise.
    pub fn group_count(&self) -> usize {
        let lengths = [self.sizes.len(), self.rules.len(), self.densities.len(), self.noises.len()];
        lengths.into_iter().fold(1, usize::saturating_mul)
    }

    /// Returns the combination of size, rule, density and noise that has this `number`.
    pub fn group(&self, mut number: usize) -> Group<'_> {
        let mut next_index = |length: usize| {
            let index = number % length;
            number /= length;
            index
        };
        let noise = self.noises[next_index(self.noises.len())];
        let density = self.densities[next_index(self.densities.len())];
        let rule_index = next_index(self.rules.len());
        let size = self.sizes[next_index(self.sizes.len())];
        Group { size, rule: &self.rules[rule_index], rule_index, density, noise }
    }

    /// Checks that `ensemble` can run boards of every size under every rule and noise.
    pub fn check(&self, ensemble: &Ensemble) -> Result<()> {
        let noisiest = self.noises.iter().copied().find(|noise| noise.has_effect());
        for &size in &self.sizes {
            let ensemble = Ensemble { size, ..ensemble.clone() };
            for rule in &self.rules {
                ensemble.settings_for(rule, noisiest.unwrap_or_default())?;
            }
        }
        Ok(())
    }

    /// Runs the boards of `ranges` as `ensemble` would, but at each group's own size. Each result is passed
    /// to `deliver` in order, with the number of its group and its index there. Returns `false` if
    /// `observer` stopped the run.
    ///
    /// `seed_of` gives the seed of the board with an index. Where there is no density, `board_of` supplies
    /// that board for a rule. If it fails, the earlier boards are still delivered.
    pub fn run<E: From<Error>>(
        &self,
        ensemble: &Ensemble,
        ranges: &[BoardRange],
        seed_of: impl Fn(u64) -> u64,
        mut board_of: impl FnMut(u64, &AnyRule) -> Result<Board, E>,
        observer: &dyn Observer,
        mut deliver: impl FnMut(usize, u64, Fate) -> Result<(), E>,
    ) -> Result<bool, E> {
        let size_of = |(group, _): &BoardRange| self.group(*group).size;
        for ranges in ranges.chunk_by(|one, other| size_of(one) == size_of(other)) {
            let size = size_of(&ranges[0]);
            let mut start_of = |group: Group<'_>, index: u64| -> Result<Start, E> {
                let (rule, seed) = (group.rule.clone(), seed_of(index));
                let start = match group.density {
                    Some(density) => Start::soup(rule, self.soup(seed, density, size)?),
                    None => Start::board(rule, board_of(index, group.rule)?),
                };
                Ok(start.with_noise(group.noise.for_board(seed)))
            };
            let boards = ranges.iter().flat_map(|(number, indices)| {
                let group = self.group(*number);
                indices.clone().map(move |index| (*number, group, index))
            });
            // The count tells the ensemble how to share the boards among its threads.
            let count = ranges.iter().map(|(_, indices)| indices.end - indices.start).sum::<u64>();
            let (mut results, mut failure) = (boards.clone(), None);
            let starts = boards.take(count as usize).map_while(|(_, group, index)| {
                start_of(group, index).map_err(|error| failure = Some(error)).ok()
            });
            let reports_slow_rules = self.rules.len() > 1;
            let ensemble = Ensemble { size, reports_slow_rules, ..ensemble.clone() };
            let is_done = ensemble.run(starts.fuse(), observer, |fate| {
                results.next().map_or(Ok(()), |(number, _, index)| deliver(number, index, fate))
            })?;
            if !is_done || failure.is_some() {
                return failure.filter(|_| is_done).map_or(Ok(false), Err);
            }
        }
        Ok(true)
    }

    /// Returns the random board of this seed, density and size.
    fn soup(&self, seed: u64, density: f64, (width, height): (usize, usize)) -> Result<Soup> {
        let soup = Soup::new(seed).with_density(density)?;
        Ok(if self.has_independent_soups { soup.independent(width, height) } else { soup })
    }
}
