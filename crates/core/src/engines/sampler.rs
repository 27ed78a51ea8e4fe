//! Populations at regular generations, taken while an engine runs.

use crate::Result;
use std::num::NonZeroU64;

/// Says at which generations the population is wanted, and receives it.
///
/// It follows one engine from call to call of [`Engine::advance_sampled`](crate::Engine::advance_sampled).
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
    generation: u64,
    /// None once there will be no more samples.
    next: Option<u64>,
    every: NonZeroU64,
    record: Option<&'a mut (dyn FnMut(u64, u128) + Send)>,
}

impl<'a> Sampler<'a> {
    /// For an engine that is now at `generation`. It calls `record(generation, population)` at
    /// `first`, or at once if that is past, and then at intervals of `every`.
    pub fn new(
        generation: u64,
        first: u64,
        every: NonZeroU64,
        record: &'a mut (dyn FnMut(u64, u128) + Send),
    ) -> Self {
        Self { generation, next: Some(first.max(generation)), every, record: Some(record) }
    }

    /// One that never wants a sample.
    pub fn never() -> Self {
        Self { generation: 0, next: None, every: NonZeroU64::MAX, record: None }
    }

    /// The generations between samples.
    pub fn every(&self) -> NonZeroU64 {
        self.every
    }

    /// The generations until the next sample, if there will be one. 0 means that it is due.
    pub fn until_next(&self) -> Option<u64> {
        self.next.map(|next| next - self.generation)
    }

    /// How far from now each of the samples in the next `generations` is.
    pub fn upcoming(&self, generations: u64) -> impl Iterator<Item = u64> + use<> {
        let every = self.every.get();
        std::iter::successors(self.until_next(), move |distance| distance.checked_add(every))
            .take_while(move |&distance| distance <= generations)
    }

    /// Notes that the engine has advanced by `generations`, and takes the populations at
    /// [`Sampler::upcoming`]. It stops short at a sample that `populations` does not supply.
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

    /// Samples an engine that can count only between its calls.
    ///
    /// `advance(engine, n)` gives the generations that it did, with the error that ended them
    /// early if one did. So does this.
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
