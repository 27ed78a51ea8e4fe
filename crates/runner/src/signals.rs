//! The signals that ask a run to stop, and when they may end it at once.

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, LazyLock};
use std::{fmt, io};

/// A signal that asks the program to stop. As an error, it ends the program without a message.
#[derive(Clone, Copy, Debug)]
pub struct Signal(pub u8);

impl Signal {
    pub const INTERRUPT: Self = Self(SIGINT as u8);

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

#[derive(Default)]
struct Flags {
    /// Whether a signal ends the process there and then.
    is_fatal: Arc<AtomicBool>,
    /// Whether SIGINT does so in any case.
    is_impatient: Arc<AtomicBool>,
    /// The last signal that did not, or 0.
    received: Arc<AtomicUsize>,
}

static FLAGS: LazyLock<Flags> =
    LazyLock::new(|| Flags { is_fatal: Arc::new(true.into()), ..Flags::default() });

/// From here on a signal ends the process with its exit code, except while it is `Deferred`.
pub fn install() -> io::Result<()> {
    flag::register_conditional_shutdown(SIGINT, 128 + SIGINT, FLAGS.is_impatient.clone())?;
    for signal in [SIGINT, SIGTERM].into_iter().chain(other_signals()) {
        flag::register_conditional_shutdown(signal, 128 + signal, FLAGS.is_fatal.clone())?;
        flag::register_usize(signal, FLAGS.received.clone(), signal as usize)?;
    }
    // With a handler, a limit on the size of files is a failed write like any other.
    #[cfg(unix)]
    flag::register(signal_hook::consts::SIGXFSZ, Arc::default())?;
    Ok(())
}

/// That of a terminal that has gone, and those with which schedulers warn a job, unless the parent
/// process has had them ignored. A handler would undo that.
#[cfg(unix)]
fn other_signals() -> Vec<i32> {
    use signal_hook::consts::{SIGHUP, SIGUSR1, SIGUSR2, SIGXCPU};
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let ignored = status
        .lines()
        .find_map(|line| u128::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    // Only Linux tells. Elsewhere SIGHUP is left alone for the sake of `nohup`.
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

/// The signal that came while signals were deferred, if one did.
pub fn received() -> Option<Signal> {
    Some(Signal(FLAGS.received.load(SeqCst) as u8)).filter(|signal| signal.0 != 0)
}

/// Stops whatever it observes once a signal has come.
pub struct StopOnSignal;

impl swarlife_core::Observer for StopOnSignal {
    fn should_stop(&self) -> bool {
        received().is_some()
    }
}

/// Fails if a signal has come.
pub fn check() -> Result<(), Signal> {
    received().map_or(Ok(()), Err)
}

/// Acts as if a signal that another process got had come here.
pub fn adopt(signal: Signal) {
    FLAGS.received.store(signal.0.into(), SeqCst);
}

/// Lets `work` write files in spite of a signal that has come. Another signal stops it.
pub fn despite_received<T>(work: impl FnOnce() -> T) -> T {
    let signal = FLAGS.received.swap(0, SeqCst);
    let outcome = work();
    FLAGS.received.fetch_max(signal, SeqCst);
    outcome
}

/// Lets the next SIGINT end the process, even while signals are deferred.
pub(crate) fn allow_impatience() {
    FLAGS.is_impatient.store(true, SeqCst);
}

/// Whether a signal, and nothing else, is the cause of `error`.
pub fn is_interruption(error: &anyhow::Error) -> bool {
    let inner = error.downcast_ref::<io::Error>().and_then(io::Error::get_ref);
    error.is::<Signal>() || inner.is_some_and(|inner| inner.is::<Signal>())
}

pub(crate) fn are_deferred() -> bool {
    !FLAGS.is_fatal.load(SeqCst)
}

/// While this lives, a signal is only noted, and its holder must watch for that.
pub struct Deferred {
    was_fatal: bool,
}

pub fn defer() -> Deferred {
    Deferred { was_fatal: FLAGS.is_fatal.swap(false, SeqCst) }
}

impl Drop for Deferred {
    fn drop(&mut self) {
        FLAGS.is_fatal.store(self.was_fatal && received().is_none(), SeqCst);
    }
}
