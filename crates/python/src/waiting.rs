//! Runs long work so that Python's other threads go on, Ctrl-C stops it and progress is shown.
//!
//! Python runs signal handlers only on its main thread. So [`watched`] does the work on a new
//! thread, while the calling thread wakes regularly to check for signals and to report progress.

use crate::errors::Result;
use pyo3::prelude::*;
use std::sync::Mutex;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;
use swarlife::{Monitor, Observer};
use swarlife_core::ensure_memory;

/// The fewest cell updates for which a thread is started. Fewer take less time than starting one.
const FEWEST_WATCHED_UPDATES: f64 = 4e6;
/// The time between checks for signals, and between reports of progress.
const POLL_INTERVAL: Duration = Duration::from_millis(50);

/// The size of the stack that Rust gives a new thread.
const STACK_BYTES: u128 = 2 << 20;

/// An optional Python function that is called with the amount of work done so far.
pub type ProgressCallback<'py> = Option<Bound<'py, PyAny>>;

/// The observer that is given to long work that Ctrl-C can stop. It records progress and warnings,
/// and tells the work when to stop.
#[derive(Default)]
pub struct RunObserver {
    monitor: Monitor,
    warnings: Mutex<Vec<String>>,
}

impl Observer for RunObserver {
    fn progressed(&self, amount: f64) {
        self.monitor.progressed(amount);
    }

    fn should_stop(&self) -> bool {
        self.monitor.should_stop()
    }

    fn warned(&self, message: &str) {
        if let Ok(mut warnings) = self.warnings.lock() {
            warnings.push(message.to_owned());
        }
    }
}

/// Calls `work`, which makes about `updates` cell updates, and returns its result.
///
/// If a signal handler or `progress` raises an exception, the work is asked to stop, and that
/// exception is returned instead.
pub fn watched<T: Send>(
    py: Python<'_>,
    updates: f64,
    progress: &ProgressCallback<'_>,
    work: impl FnOnce(&RunObserver) -> Result<T> + Send,
) -> Result<T> {
    let watch = &RunObserver::default();
    let report = || {
        let warnings = watch.warnings.lock().map(|mut it| std::mem::take(&mut *it));
        warn(py, &warnings.unwrap_or_default())?;
        progress.as_ref().map_or(Ok(()), |it| it.call1((watch.monitor.generations(),)).map(drop))
    };
    let outcome = if updates < FEWEST_WATCHED_UPDATES {
        work(watch)
    } else {
        ensure_memory(STACK_BYTES, || "a thread".to_owned())?;
        std::thread::scope(|scope| {
            let (working, mut finished) = channel::<()>();
            let worker = std::thread::Builder::new().spawn_scoped(scope, move || {
                // The sender is dropped when the work ends, which wakes the calling thread.
                let _working = working;
                work(watch)
            })?;
            let mut raised = None;
            loop {
                let waited;
                (waited, finished) =
                    py.detach(move || (finished.recv_timeout(POLL_INTERVAL), finished));
                if waited != Err(RecvTimeoutError::Timeout) {
                    break;
                }
                if raised.is_none()
                    && let Err(error) = py.check_signals().and_then(|()| report())
                {
                    watch.monitor.cancel();
                    raised = Some(error);
                }
            }
            let outcome = worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            raised.map_or(outcome, |error| Err(error.into()))
        })
    }?;
    report()?;
    // A signal since the last check must be raised before the caller acts on the result.
    py.check_signals()?;
    Ok(outcome)
}

/// Calls `work`, which takes as long as `updates` cell updates and cannot be interrupted. The GIL is
/// released meanwhile, unless the work is too short to repay that.
pub fn detach_if_long<T: Send>(py: Python<'_>, updates: f64, work: impl FnOnce() -> T + Send) -> T {
    if updates < FEWEST_WATCHED_UPDATES { work() } else { py.detach(work) }
}

/// Issues each of `warnings` as a Python `UserWarning`.
pub fn warn(py: Python<'_>, warnings: &[String]) -> PyResult<()> {
    let category = py.get_type::<pyo3::exceptions::PyUserWarning>();
    // Stack level 2 attributes the warning to the user's call into the Python package.
    warnings.iter().try_for_each(|warning| {
        py.import("warnings")?.call_method1("warn", (warning, &category, 2)).map(drop)
    })
}
