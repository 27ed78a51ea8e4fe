//! Long work, during which Python's other threads run, Ctrl-C is heard and progress is shown.

use crate::errors::Result;
use pyo3::prelude::*;
use std::sync::Mutex;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;
use swarlife::{Monitor, Observer};

/// Fewer cell updates take less time than starting a thread does.
const FEWEST_WATCHED_UPDATES: f64 = 4e6;
const BETWEEN_LOOKS: Duration = Duration::from_millis(50);

/// A function of the amount that is done, or none.
pub type Progress<'py> = Option<Bound<'py, PyAny>>;

#[derive(Default)]
pub struct Watch {
    monitor: Monitor,
    warnings: Mutex<Vec<String>>,
}

impl Observer for Watch {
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

/// Does `work`, of about this many cell updates. If a signal's handler or `progress` raises, the work is
/// asked to stop, and that exception is the result.
///
/// Python runs signal handlers only on its main thread, so that one watches while another works.
pub fn watched<T: Send>(
    py: Python<'_>,
    updates: f64,
    progress: &Progress<'_>,
    work: impl FnOnce(&Watch) -> Result<T> + Send,
) -> Result<T> {
    let watch = &Watch::default();
    let report = || {
        progress.as_ref().map_or(Ok(()), |it| it.call1((watch.monitor.generations(),)).map(drop))
    };
    let outcome = if updates < FEWEST_WATCHED_UPDATES {
        work(watch)
    } else {
        std::thread::scope(|scope| {
            let (working, mut finished) = channel::<()>();
            let worker = std::thread::Builder::new().spawn_scoped(scope, move || {
                let _until_it_ends = working;
                work(watch)
            })?;
            let mut raised = None;
            loop {
                let waited;
                (waited, finished) =
                    py.detach(move || (finished.recv_timeout(BETWEEN_LOOKS), finished));
                if waited != Err(RecvTimeoutError::Timeout) {
                    break;
                }
                raised = raised.or_else(|| {
                    py.check_signals()
                        .and_then(|()| report())
                        .err()
                        .inspect(|_| watch.monitor.cancel())
                });
            }
            let outcome = worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            raised.map_or(outcome, |error| Err(error.into()))
        })
    }?;
    report()?;
    let warnings = watch.warnings.lock().map(|mut it| std::mem::take(&mut *it)).unwrap_or_default();
    warn(py, &warnings)?;
    Ok(outcome)
}

pub fn warn(py: Python<'_>, warnings: &[String]) -> PyResult<()> {
    let category = py.get_type::<pyo3::exceptions::PyUserWarning>();
    // The level is that of the user's call of the Python package.
    warnings.iter().try_for_each(|warning| {
        py.import("warnings")?.call_method1("warn", (warning, &category, 2)).map(drop)
    })
}
