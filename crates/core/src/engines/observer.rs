//! [`Observer`], through which a running engine reports progress and can be asked to stop.

use crate::Result;

/// A receiver of a running engine's progress and warnings, which can also ask the engine to stop.
///
/// `()` is the observer that ignores everything and never asks to stop.
///
/// The methods are called often and from any thread, so they should be quick.
pub trait Observer: Sync {
    /// Reports that work worth `generations` has been done since the last call. On a large board
    /// that may be a fraction of a generation.
    fn progressed(&self, generations: f64) {
        let _ = generations;
    }

    /// Returns whether the engine should stop as soon as its board is at a whole generation.
    fn should_stop(&self) -> bool {
        false
    }

    /// Reports a problem that does not end the run but that the user should know of, such as a GPU
    /// that cannot be used.
    fn warned(&self, message: &str) {
        let _ = message;
    }
}

impl Observer for () {}

/// An observer that stands between an engine and another observer. It passes everything on, except
/// what it has been told to change. Using it means that no wrapper can forget a method.
pub struct Relay<'a> {
    observer: &'a dyn Observer,
    passes_progress: bool,
    /// The function that decides when to stop, if `observer` does not.
    should_stop: Option<&'a (dyn Fn() -> bool + Sync)>,
}

impl<'a> Relay<'a> {
    /// Creates an observer that passes everything on to `observer`.
    pub fn to(observer: &'a dyn Observer) -> Self {
        Self { observer, passes_progress: true, should_stop: None }
    }

    /// Drops reports of progress. That suits side work, whose generations are not those of the run.
    pub fn without_progress(self) -> Self {
        Self { passes_progress: false, ..self }
    }

    /// Lets `should_stop` alone decide when the engine stops.
    pub fn stopping_when(self, should_stop: &'a (dyn Fn() -> bool + Sync)) -> Self {
        Self { should_stop: Some(should_stop), ..self }
    }
}

#[deny(clippy::missing_trait_methods, reason = "a new method must be passed on too")]
impl Observer for Relay<'_> {
    fn progressed(&self, generations: f64) {
        if self.passes_progress {
            self.observer.progressed(generations);
        }
    }

    fn should_stop(&self) -> bool {
        self.should_stop.map_or_else(|| self.observer.should_stop(), |should_stop| should_stop())
    }

    fn warned(&self, message: &str) {
        self.observer.warned(message);
    }
}

/// Calls `step` once for each of `generations`, until it fails or `observer` asks to stop. Returns
/// the number of generations done, and the error if there was one.
pub(super) fn repeat(
    generations: u64,
    observer: &dyn Observer,
    mut step: impl FnMut() -> Result<()>,
) -> (u64, Result<()>) {
    let mut done = 0;
    while done < generations && !observer.should_stop() {
        if let Err(error) = step() {
            return (done, Err(error));
        }
        observer.progressed(1.0);
        done += 1;
    }
    (done, Ok(()))
}
