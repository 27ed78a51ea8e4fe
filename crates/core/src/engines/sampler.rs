//! [`Sampler`], which records the population at regular intervals while an engine runs.

use crate::Result;
use std::num::NonZeroU64;

/// A schedule of the generations at which the population is wanted, with a callback that receives
/// each sample.
///
/// A sampler keeps track of one engine's generation across calls of
/// [`Engine::advance_sampled`](crate::Engine::advance_sampled).
///
/// ```
/// use swarlife_core::{Dense, Engine, Sampler, Settings, Soup};
///
/// let settings = Settings::default();
/// let mut engine = Dense::new(Soup::new(7).board(63, 65, &settings.workers)?, &settings)?;
/// let mut rows = Vec::new();
/// let mut record = |generation, population| rows.push((generation, population));
/// let mut sampler = Sampler::new(0, 50, 50.try_into().unwrap(), &mut record);
/// engine.advance_sampled(120, &mut sampler, &())?;
/// assert_eq!((rows.len(), rows[1]), (2, (100, 329)));
/// # Ok::<(), swarlife_core::Error>(())
/// ```
pub struct Sampler<'a> {
    /// The generation that the engine has reached.
    generation: u64,
    /// The next generation at which the population is wanted, or `None` if there will be no more.
    next: Option<u64>,
    every: NonZeroU64,
    record: Option<&'a mut (dyn FnMut(u64, u128) + Send)>,
}

impl<'a> Sampler<'a> {
    /// Creates a sampler for an engine that is now at `generation`.
    ///
    /// The sampler calls `record(generation, population)` at generation `first`, or at once if that
    /// is past, and then at intervals of `every`.
    pub fn new(
        generation: u64,
        first: u64,
        every: NonZeroU64,
        record: &'a mut (dyn FnMut(u64, u128) + Send),
    ) -> Self {
        Self { generation, next: Some(first.max(generation)), every, record: Some(record) }
    }

    /// Creates a sampler that never asks for the population.
    pub fn never() -> Self {
        Self { generation: 0, next: None, every: NonZeroU64::MAX, record: None }
    }

    /// Returns the number of generations between two counts of the population.
    pub fn every(&self) -> NonZeroU64 {
        self.every
    }

    /// Returns the number of generations until the population is next wanted, or `None` if it will
    /// not be again. 0 means that a sample is due now.
    pub fn until_next(&self) -> Option<u64> {
        self.next.map(|next| next - self.generation)
    }

    /// Returns the distance from now of each generation, within the next `generations`, at which
    /// the population is wanted. Both 0 and `generations` itself can be among them.
    pub fn upcoming(&self, generations: u64) -> impl Iterator<Item = u64> + use<> {
        let every = self.every.get();
        std::iter::successors(self.until_next(), move |distance| distance.checked_add(every))
            .take_while(move |&distance| distance <= generations)
    }

    /// Notes that the engine has advanced by `generations`, and records `populations`, which has
    /// one value for each of the samples that [`Sampler::upcoming`] listed.
    ///
    /// If `populations` runs out, the sampler stops at the first missing sample, which is then due.
    pub fn advanced(&mut self, generations: u64, populations: impl IntoIterator<Item = u128>) {
        let end = self.generation.saturating_add(generations);
        let mut populations = populations.into_iter();
        while let Some(next) = self.next.filter(|&next| next <= end)
            && let Some(record) = &mut self.record
            && let Some(population) = populations.next()
        {
            record(next, population);
            self.next = next.checked_add(self.every.get());
        }
        self.generation = end.min(self.next.unwrap_or(end));
    }

    /// Advances `engine` by `generations`, and pauses to call `population` at each generation whose
    /// population is wanted. This is for an engine that can count its cells only between calls.
    ///
    /// `advance(engine, n)` must return the number of generations that it did, and the error that
    /// ended them early if there was one. This method returns the same pair for the whole run. It
    /// ends early if `advance` does fewer generations than it was asked for.
    pub fn drive<E: ?Sized>(
        &mut self,
        engine: &mut E,
        generations: u64,
        advance: impl Fn(&mut E, u64) -> (u64, Result<()>),
        population: impl Fn(&mut E) -> Result<u128>,
    ) -> (u64, Result<()>) {
        let mut done = 0;
        loop {
            if self.until_next() == Some(0) {
                match population(engine) {
                    Ok(population) => self.advanced(0, [population]),
                    Err(error) => return (done, Err(error)),
                }
            }
            let wanted = (generations - done).min(self.until_next().unwrap_or(u64::MAX));
            if wanted == 0 {
                return (done, Ok(()));
            }
            let (advanced, outcome) = advance(engine, wanted);
            done += advanced;
            self.advanced(advanced, []);
            if outcome.is_err() || advanced < wanted {
                return (done, outcome);
            }
        }
    }
}
