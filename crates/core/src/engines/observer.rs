//! Progress and stopping.

use crate::Result;

/// Follows a running engine, and can stop it. `()` is the observer that does neither.
///
/// Its methods are called often and from any thread, so they should be quick.
pub trait Observer: Sync {
    /// Work worth `generations` has been done since the last call. On a large board that is a fraction.
    fn progressed(&self, generations: f64) {
        let _ = generations;
    }

    /// Whether the engine should return as soon as its board is at a whole generation.
    fn should_stop(&self) -> bool {
        false
    }

    /// The run goes on, but its user should know of something, such as a GPU that cannot be used.
    fn warned(&self, message: &str) {
        let _ = message;
    }
}

impl Observer for () {}

/// Passes on a stop but no progress, for work whose generations are not those of the run.
pub struct StopOnly<'a>(pub &'a dyn Observer);

impl Observer for StopOnly<'_> {
    fn should_stop(&self) -> bool {
        self.0.should_stop()
    }
}

/// Calls `step` for each generation, until it fails or `observer` stops it. Gives the generations
/// that were done, and the error if there was one.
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
