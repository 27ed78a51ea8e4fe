//! Advances many small boards for a few generations, within one buffer of bits. In such a short run, making a
//! `Board`, a `Start` and a `Fate` for each board would take longer than the generations.

use super::{Ensemble, can_mix, share};
use crate::{Error, Result};
use swarlife_core::{AnyRule, Batch, Noise, Observer};

/// The most generations of a run that gains much from keeping its boards in one buffer.
const SHORT_RUN: u64 = 256;
/// The number of full batches that a thread takes at a time.
const BATCHES_IN_A_SHARE: usize = 4;

impl Ensemble {
    /// Returns whether [`Ensemble::advance_packed`] is possible and quicker than [`Ensemble::run`], for `count`
    /// boards without noise. `rules` has one rule for all boards, or a rule for each.
    #[doc(hidden)]
    pub fn suits_packed_boards(&self, count: usize, rules: &[AnyRule]) -> bool {
        self.generations <= SHORT_RUN
            && !self.until_cycle
            && share::suits_a_batch(self, count.min(Batch::capacity(&self.settings)))
            && (matches!(rules, [only] if only.is_life_like()) || rules.iter().all(can_mix))
    }

    /// Advances `boards` in place, on every core. They have the form that [`Batch::advance_packed`] describes,
    /// and must [suit](Ensemble::suits_packed_boards) this method.
    ///
    /// Progress is reported to `observer` as a number of boards. Fails with [`Error::Stopped`] if it stops the run.
    #[doc(hidden)]
    pub fn advance_packed(
        &self,
        boards: &mut [u64],
        rules: &[AnyRule],
        observer: &dyn Observer,
    ) -> Result<()> {
        let ((width, height), workers) = (self.size, &self.settings.workers);
        let settings = self.settings_for(&rules[0], Noise::default())?;
        let (words, capacity) = (Batch::packed_words(width, height), Batch::capacity(&settings));
        let batches_per_thread = (boards.len() / words).div_ceil(capacity * workers.count());
        let share_size = capacity * batches_per_thread.clamp(1, BATCHES_IN_A_SHARE);
        let work = |(first, boards): (usize, &mut [u64])| {
            let count = boards.len() / words;
            let own_rules = if rules.len() > 1 { &rules[first..][..count] } else { &[] };
            Batch::new(width, height, &settings)?
                .with_rules(own_rules.iter().map(AnyRule::stand_in).collect())
                .advance_packed(boards, self.generations, observer)?;
            Ok::<_, Error>(count)
        };
        let shares = (0..).step_by(share_size).zip(boards.chunks_mut(share_size * words));
        workers.for_each_in_order(shares, 4 * workers.count(), work, |count| {
            count.map(|count| observer.progressed(count as f64))
        })
    }
}
