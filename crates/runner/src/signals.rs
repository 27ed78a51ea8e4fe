//! Handling of the signals that ask the program to stop.
//!
//! After [`install`], a signal normally ends the process at once. Code that has work to save or
//! files to clean up calls [`defer`]. A signal is then only recorded, and that code must poll
//! [`received`] or [`check`].

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, LazyLock};
use std::{fmt, io};

/// A signal that asks the program to stop, by its number. Returned as an error, it ends the program
/// without a message.
#[derive(Clone, Copy, Debug)]
pub struct Signal(pub u8);

impl Signal {
    /// SIGINT, which Ctrl-C sends.
    pub const INTERRUPT: Self = Self(SIGINT as u8);

    /// Returns the conventional exit code after this signal: 128 plus its number.
    pub fn exit_code(self) -> u8 {
        128 + self.0
    }
}

impl fmt::Display for Signal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("interrupted")
    }
}

impl std::error::Error for Signal {}

/// The state that is shared with the signal handlers.
#[derive(Default)]
struct Flags {
    /// Whether a signal ends the process at once. This is false while signals are deferred.
    is_fatal: Arc<AtomicBool>,
    /// Whether SIGINT ends the process at once even while signals are deferred.
    is_sigint_fatal: Arc<AtomicBool>,
    /// The number of the latest deferred signal, or 0 if there has been none.
    received: Arc<AtomicUsize>,
}

static FLAGS: LazyLock<Flags> =
    LazyLock::new(|| Flags { is_fatal: Arc::new(true.into()), ..Flags::default() });

/// Installs the signal handlers. From then on a signal ends the process with its exit code, except
/// while a [`Deferred`] guard exists.
pub fn install() -> io::Result<()> {
    flag::register_conditional_shutdown(SIGINT, 128 + SIGINT, FLAGS.is_sigint_fatal.clone())?;
    for signal in [SIGINT, SIGTERM].into_iter().chain(other_signals()) {
        flag::register_conditional_shutdown(signal, 128 + signal, FLAGS.is_fatal.clone())?;
        flag::register_usize(signal, FLAGS.received.clone(), signal as usize)?;
    }
    // With a handler for SIGXFSZ, exceeding the file size limit is an ordinary failed write.
    #[cfg(unix)]
    flag::register(signal_hook::consts::SIGXFSZ, Arc::default())?;
    Ok(())
}

/// Returns the signals to handle besides SIGINT and SIGTERM: SIGHUP, which is sent when the
/// terminal is closed, and those with which schedulers warn a job. A signal that the parent process
/// has set to be ignored is left out, since a handler would undo that.
#[cfg(unix)]
fn other_signals() -> Vec<i32> {
    use signal_hook::consts::{SIGHUP, SIGUSR1, SIGUSR2, SIGXCPU};
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let ignored = status
        .lines()
        .find_map(|line| u128::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    // Only Linux reports the ignored signals. Elsewhere SIGHUP is left alone, so `nohup` works.
    let ignored = ignored.unwrap_or(1 << (SIGHUP - 1));
    [SIGHUP, SIGUSR1, SIGUSR2, SIGXCPU]
        .into_iter()
        .filter(|signal| ignored >> (signal - 1) & 1 == 0)
        .collect()
}

#[cfg(not(unix))]
fn other_signals() -> Vec<i32> {
    Vec::new()
}

/// Returns the latest signal that arrived while signals were deferred, if any.
pub fn received() -> Option<Signal> {
    Some(Signal(FLAGS.received.load(SeqCst) as u8)).filter(|signal| signal.0 != 0)
}

/// An observer that asks an engine to stop once a signal has been received.
pub struct StopOnSignal;

impl swarlife_core::Observer for StopOnSignal {
    fn should_stop(&self) -> bool {
        received().is_some()
    }
}

/// Returns the received signal as an error, if there is one.
pub fn check() -> Result<(), Signal> {
    received().map_or(Ok(()), Err)
}

/// Records `signal` as received although it was not sent to this process: for example one that
/// another MPI rank got, or Ctrl-C read as a key.
pub fn adopt(signal: Signal) {
    FLAGS.received.store(signal.0.into(), SeqCst);
}

/// Calls `work` with any received signal hidden, so that it can still write files, and restores the
/// signal afterwards. A further signal does interrupt `work`.
pub fn despite_received<T>(work: impl FnOnce() -> T) -> T {
    let signal = FLAGS.received.swap(0, SeqCst);
    let outcome = work();
    FLAGS.received.fetch_max(signal, SeqCst);
    outcome
}

/// Lets the next SIGINT end the process, even while signals are deferred.
pub(crate) fn allow_forced_quit() {
    FLAGS.is_sigint_fatal.store(true, SeqCst);
}

/// Returns whether `error` is a [`Signal`], either directly or inside an I/O error.
pub fn is_interruption(error: &anyhow::Error) -> bool {
    let inner = error.downcast_ref::<io::Error>().and_then(io::Error::get_ref);
    error.is::<Signal>() || inner.is_some_and(|inner| inner.is::<Signal>())
}

/// Returns whether a signal would now only be recorded, instead of ending the process.
pub(crate) fn are_deferred() -> bool {
    !FLAGS.is_fatal.load(SeqCst)
}

/// A guard that defers signals. While it exists, a signal is only recorded, and the holder must
/// poll for it. If one has arrived, signals stay deferred after the guard is dropped.
pub struct Deferred {
    was_fatal: bool,
}

/// Defers signals until the returned guard is dropped.
pub fn defer() -> Deferred {
    Deferred { was_fatal: FLAGS.is_fatal.swap(false, SeqCst) }
}

impl Drop for Deferred {
    fn drop(&mut self) {
        FLAGS.is_fatal.store(self.was_fatal && received().is_none(), SeqCst);
    }
}
