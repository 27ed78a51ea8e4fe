//! SIGINT and SIGTERM.

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, LazyLock};

/// A signal that asks the program to stop.
#[derive(Clone, Copy, Debug)]
pub struct Signal(u8);

impl Signal {
    pub fn exit_code(self) -> u8 {
        128 + self.0
    }
}

struct Flags {
    /// Whether a signal ends the process there and then.
    is_fatal: Arc<AtomicBool>,
    /// The last signal that did not, or 0.
    received: Arc<AtomicUsize>,
}

static FLAGS: LazyLock<Flags> =
    LazyLock::new(|| Flags { is_fatal: Arc::new(true.into()), received: Arc::default() });

/// From here on a signal ends the process with its exit code, except while it is [`Deferred`].
pub fn install() -> std::io::Result<()> {
    for signal in [SIGINT, SIGTERM] {
        flag::register_conditional_shutdown(signal, 128 + signal, FLAGS.is_fatal.clone())?;
        flag::register_usize(signal, FLAGS.received.clone(), signal as usize)?;
    }
    Ok(())
}

/// The signal that came while signals were deferred, if one did.
pub fn received() -> Option<Signal> {
    Some(Signal(FLAGS.received.load(SeqCst) as u8)).filter(|signal| signal.0 != 0)
}

/// While this lives, a signal is only noted, and its holder must watch for that.
pub struct Deferred {
    was_fatal: bool,
}

impl Deferred {
    pub fn new() -> Self {
        Self { was_fatal: FLAGS.is_fatal.swap(false, SeqCst) }
    }
}

impl Drop for Deferred {
    fn drop(&mut self) {
        FLAGS.is_fatal.store(self.was_fatal, SeqCst);
    }
}
