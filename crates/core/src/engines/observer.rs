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

/// An observer that forwards another's requests to stop, but drops progress and warnings. It is for
/// side work, whose generations do not count towards the run.
pub struct StopOnly<'a>(pub &'a dyn Observer);

impl Observer for StopOnly<'_> {
    fn should_stop(&self) -> bool {
        self.0.should_stop()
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
