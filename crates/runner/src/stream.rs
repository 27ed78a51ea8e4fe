//! Writing to a pipe or a device without becoming deaf to signals.
//!
//! If a pipe's reader stalls, a write blocks for ever, and a deferred signal would never be acted
//! on. So a helper thread does the blocking writes, and is abandoned if it stalls after a signal.

use crate::signals;
use std::io::{self, Write};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::Duration;

/// How long to wait for a stalled reader after a signal, before giving up on it.
const PATIENCE: Duration = Duration::from_millis(250);

/// An unbuffered writer whose writes happen on a helper thread, so that a signal can interrupt the
/// wait for them.
pub(crate) struct Stream {
    to_write: Sender<Vec<u8>>,
    /// The thread's result for opening the output, and then for each write.
    outcomes: Receiver<io::Result<()>>,
    /// Whether a wait was given up after a signal. Later results are then out of step, and ignored.
    is_abandoned: bool,
}

impl Stream {
    /// Starts the helper thread, and waits until it has called `open`. The thread opens the output
    /// because opening a pipe can block for ever too.
    pub fn new<W: Write>(
        open: impl FnOnce() -> io::Result<W> + Send + 'static,
    ) -> io::Result<Self> {
        let (to_write, pieces) = channel::<Vec<u8>>();
        let (answer, outcomes) = channel();
        std::thread::Builder::new().spawn(move || match open() {
            Err(error) => answer.send(Err(error)),
            Ok(mut out) => {
                let mut write = |bytes: Vec<u8>| out.write_all(&bytes).and_then(|()| out.flush());
                answer
                    .send(Ok(()))
                    .and_then(|()| pieces.iter().try_for_each(|bytes| answer.send(write(bytes))))
            }
        })?;
        let mut stream = Self { to_write, outcomes, is_abandoned: false };
        stream.wait().map(|()| stream)
    }

    /// Waits for the thread's next result. After a signal, fails if none comes within [`PATIENCE`].
    fn wait(&mut self) -> io::Result<()> {
        loop {
            let signal = signals::received();
            let timeout = if self.is_abandoned { Duration::ZERO } else { PATIENCE };
            match self.outcomes.recv_timeout(timeout) {
                Ok(outcome) if !self.is_abandoned => return outcome,
                Err(RecvTimeoutError::Disconnected) => return Err(io::ErrorKind::BrokenPipe.into()),
                _ => {}
            }
            if let Some(signal) = signal {
                self.is_abandoned = true;
                return Err(io::Error::other(signal));
            }
        }
    }
}

impl Write for Stream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.to_write.send(bytes.to_vec()).map_err(|_| io::ErrorKind::BrokenPipe)?;
        self.wait().map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
