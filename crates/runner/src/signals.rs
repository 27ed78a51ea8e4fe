//! SIGINT, SIGTERM, and the SIGHUP of a terminal that has gone.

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
    for signal in [SIGINT, SIGTERM].into_iter().chain(hangup()) {
        flag::register_conditional_shutdown(signal, 128 + signal, FLAGS.is_fatal.clone())?;
        flag::register_usize(signal, FLAGS.received.clone(), signal as usize)?;
    }
    // With a handler, a limit on the size of files is a failed write like any other.
    #[cfg(unix)]
    flag::register(signal_hook::consts::SIGXFSZ, Arc::default())?;
    Ok(())
}

/// SIGHUP, if it is known not to be ignored. A handler would undo `nohup`.
fn hangup() -> Option<i32> {
    const SIGHUP: i32 = 1;
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let ignored = status.lines().find_map(|line| line.strip_prefix("SigIgn:"))?;
    (u128::from_str_radix(ignored.trim(), 16).ok()? & 1 == 0).then_some(SIGHUP)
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

/// Lets the next SIGINT end the process, even while signals are deferred.
pub(crate) fn allow_impatience() {
    FLAGS.is_impatient.store(true, SeqCst);
}

/// Whether a signal, and nothing else, is the cause of `error`.
pub(crate) fn is_interruption(error: &anyhow::Error) -> bool {
    let inner = error.downcast_ref::<io::Error>().and_then(io::Error::get_ref);
    error.is::<Signal>() || inner.is_some_and(|inner| inner.is::<Signal>())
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
