//! Runs an external program as a child process, times it, and ends whatever it leaves running.

use crate::errors::{CannotStart, fail_if_stopped};
use crate::peak_memory;
use anyhow::{Context, Result, bail};
use std::fs::File;
use std::io::{self, Read};
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};
use swarlife_core::Observer;
use swarlife_universe::printing::printable;
use tempfile::TempDir;

/// The number of bytes at the end of a program's output that are searched for its population or its
/// error message.
const TAIL_BYTES: usize = 4096;

/// An external program whose input file has been written, so that it is ready to run.
pub(crate) struct PreparedProgram {
    /// The program and its arguments, with every placeholder but `{generations}` filled in.
    pub words: Vec<String>,
    /// The temporary folder of the input and output files, which is deleted on drop.
    pub folder: TempDir,
    /// The file that `{output}` stands for, or `None` if the template has no `{output}`.
    pub output_file: Option<PathBuf>,
}

/// The outcome of a run of an external program that exited successfully.
pub(crate) struct FinishedRun {
    /// The wall-clock time of the whole process, including start-up and loading.
    pub time: Duration,
    /// The last bytes of the program's standard output.
    pub output: Vec<u8>,
    /// The peak resident memory in bytes, or `None` if it could not be sampled.
    pub peak_memory: Option<u64>,
}

/// A guard that kills a child process when it is dropped. On Unix it also kills the processes that
/// the child started, even if the child itself has exited.
struct KillOnDrop {
    child: Child,
    /// Whether the child has been waited for, after which its ID may belong to another process.
    is_reaped: bool,
}

impl KillOnDrop {
    /// Returns whether the child has exited. It is not reaped, so its ID still names its group.
    #[cfg(unix)]
    fn has_exited(&mut self) -> io::Result<bool> {
        use rustix::process::{Pid, WaitId, WaitIdOptions, waitid};
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        Ok(waitid(WaitId::Pid(Pid::from_child(&self.child)), options)?.is_some())
    }

    /// Returns whether the child has exited.
    #[cfg(not(unix))]
    fn has_exited(&mut self) -> io::Result<bool> {
        Ok(self.child.try_wait()?.is_some())
    }

    /// Kills whatever is left of the child and its process group, and returns the child's status.
    /// Call this method only once, because the child's ID may afterwards belong to another process.
    fn end(&mut self) -> io::Result<ExitStatus> {
        self.is_reaped = true;
        #[cfg(unix)]
        {
            use rustix::process::{Pid, Signal, kill_process_group};
            kill_process_group(Pid::from_child(&self.child), Signal::KILL).ok();
        }
        if !self.has_exited()? {
            self.child.kill()?;
        }
        self.child.wait()
    }
}

impl Drop for KillOnDrop {
    fn drop(&mut self) {
        if !self.is_reaped {
            self.end().ok();
        }
    }
}

impl PreparedProgram {
    /// Runs the program for `generations`, and returns the bytes of the final board that it wrote
    /// to its output file, or to standard output if it has none. Fails after two minutes.
    pub fn board_after(&self, generations: u64) -> Result<Vec<u8>> {
        const LIMIT: Duration = Duration::from_secs(120);
        const MOST_BYTES: usize = 1 << 30;
        if let Some(stale) = &self.output_file {
            std::fs::remove_file(stale).ok();
        }
        let finished = self
            .run_and_capture(MOST_BYTES, generations, LIMIT, &())?
            .context("it did not end within two minutes")?;
        match &self.output_file {
            Some(path) => std::fs::read(path).context("it wrote no board"),
            None => Ok(finished.output),
        }
    }

    /// Runs the program for `generations`. Returns `None` if it was killed for taking longer than
    /// `limit`. Fails if it exits with an error, or if `stop` asks to stop.
    pub fn run(
        &self,
        generations: u64,
        limit: Duration,
        stop: &dyn Observer,
    ) -> Result<Option<FinishedRun>> {
        self.run_and_capture(TAIL_BYTES, generations, limit, stop)
    }

    /// Runs the program as [`Self::run`] does, and keeps the last `max_bytes` of its standard
    /// output.
    fn run_and_capture(
        &self,
        max_bytes: usize,
        generations: u64,
        limit: Duration,
        stop: &dyn Observer,
    ) -> Result<Option<FinishedRun>> {
        let words =
            self.words.iter().map(|word| word.replace("{generations}", &generations.to_string()));
        let program = &self.words[0];
        let errors = self.folder.path().join("errors");
        let mut command = Command::new(program);
        command
            .args(words.skip(1))
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(File::create(&errors)?);
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let start = Instant::now();
        let child = command.spawn().map_err(|cause| CannotStart(format!("{program}: {cause}")))?;
        let mut process = KillOnDrop { child, is_reaped: false };
        let output = process.child.stdout.take().context("it has no output")?;
        let (sender, ended) = channel();
        std::thread::Builder::new().spawn(move || sender.send(read_tail(output, max_bytes)))?;

        let (mut peak_memory, mut text) = (None, None);
        loop {
            fail_if_stopped(stop)?;
            if start.elapsed() > limit {
                return Ok(None);
            }
            // The end of the output wakes this thread at once, and the exit follows closely.
            match ended.recv_timeout(Duration::from_millis(5)) {
                Ok(ending) => text = Some(ending?),
                Err(RecvTimeoutError::Timeout) => {
                    peak_memory = peak_memory::of_process(process.child.id()).or(peak_memory)
                }
                Err(RecvTimeoutError::Disconnected) if process.has_exited()? => break,
                Err(RecvTimeoutError::Disconnected) => {
                    std::thread::sleep(Duration::from_micros(50))
                }
            }
        }
        let (time, output) = (start.elapsed(), text.unwrap_or_default());
        let status = process.end()?;
        if !status.success() {
            let errors = read_tail(File::open(errors)?, TAIL_BYTES)?;
            let [errors, text] =
                [&errors, &output].map(|bytes| String::from_utf8_lossy(bytes).trim().to_owned());
            let last = errors.lines().next_back().or(text.lines().next_back()).unwrap_or_default();
            // A shell or a loader uses these codes if it cannot find or execute a program.
            if matches!(status.code(), Some(126 | 127)) {
                bail!(CannotStart(format!("{program} ({status}): {}", printable(last))));
            }
            let separator = if last.is_empty() { "" } else { ": " };
            bail!("it failed ({status}){separator}{}", printable(last));
        }
        Ok(Some(FinishedRun { time, output, peak_memory }))
    }
}

/// Reads `source` to its end, and returns its last `max_bytes` bytes.
fn read_tail(mut source: impl Read, max_bytes: usize) -> io::Result<Vec<u8>> {
    let mut kept = Vec::new();
    while source.by_ref().take(1 << 16).read_to_end(&mut kept)? > 0 {
        kept.drain(..kept.len().saturating_sub(max_bytes));
    }
    Ok(kept)
}
