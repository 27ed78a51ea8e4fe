//! Writes to a pipe or a device without ever being stuck in it.
//!
//! If a pipe's reader stalls, a write waits for ever, and a signal that is only noted would never be
//! acted on. So another thread does the waiting, and is left behind if a signal comes.

use crate::signals;
use std::io::{self, Write};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::Duration;

/// After a signal, a reader that takes nothing for this long is given up on.
const PATIENCE: Duration = Duration::from_millis(250);

pub(crate) struct Stream {
    to_write: Sender<Vec<u8>>,
    outcomes: Receiver<io::Result<()>>,
    is_abandoned: bool,
}

impl Stream {
    /// Opening a pipe can wait for ever too, so the other thread calls `open`.
    pub fn new<W: Write>(
        open: impl FnOnce() -> io::Result<W> + Send + 'static,
    ) -> io::Result<Self> {
        let ((to_write, pieces), (answer, outcomes)) = (channel::<Vec<u8>>(), channel());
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

    fn wait(&mut self) -> io::Result<()> {
        loop {
            let signal = signals::received();
            match self.outcomes.recv_timeout(if self.is_abandoned {
                Duration::ZERO
            } else {
                PATIENCE
            }) {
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
