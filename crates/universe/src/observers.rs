//! Ready-made observers, which follow a run's progress and can stop it.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::{Duration, Instant};
use swarlife_core::Observer;

/// An [`Observer`] through which another thread sees how far a run has come, and can cancel it.
#[derive(Debug, Default)]
pub struct Monitor {
    /// The number of generations done so far, stored as the bits of an `f64`.
    done: AtomicU64,
    is_cancelled: AtomicBool,
}

impl Monitor {
    /// Returns the number of generations done so far, summed over all the runs that this monitor
    /// has observed. On a large board the number includes fractions of a generation.
    pub fn generations(&self) -> f64 {
        f64::from_bits(self.done.load(Relaxed))
    }

    /// Stops the run at its next whole generation, and any later run at once.
    pub fn cancel(&self) {
        self.is_cancelled.store(true, Relaxed);
    }
}

impl Observer for Monitor {
    fn progressed(&self, generations: f64) {
        let add = |done| Some((f64::from_bits(done) + generations).to_bits());
        self.done.fetch_update(Relaxed, Relaxed, add).ok();
    }

    fn should_stop(&self) -> bool {
        self.is_cancelled.load(Relaxed)
    }
}

/// An [`Observer`] that stops a run after some time.
pub struct Deadline<'a> {
    /// The time at which to stop, or `None` if that is too far off for the clock to represent.
    end: Option<Instant>,
    inner: &'a dyn Observer,
}

impl Deadline<'_> {
    /// Creates a deadline that passes when `time` has elapsed from now.
    pub fn after(time: Duration) -> Self {
        Self { end: Instant::now().checked_add(time), inner: &() }
    }

    /// Returns the same deadline, but one that forwards progress and warnings to `observer`, which
    /// can also stop the run.
    pub fn beside(self, observer: &dyn Observer) -> Deadline<'_> {
        Deadline { end: self.end, inner: observer }
    }
}

#[deny(clippy::missing_trait_methods, reason = "a new method must be passed on too")]
impl Observer for Deadline<'_> {
    fn progressed(&self, generations: f64) {
        self.inner.progressed(generations);
    }

    fn should_stop(&self) -> bool {
        self.inner.should_stop() || self.end.is_some_and(|end| Instant::now() > end)
    }

    fn warned(&self, message: &str) {
        self.inner.warned(message);
    }
}
