//! Proof that the GPU has done the work that it was given.
//!
//! A driver can drop or kill a launch and still report success, as wgpu does on Metal. So every
//! thread ends by adding 1 to a counter on the GPU, and the host compares the counters with the
//! number of blocks that it has launched before it believes any result.

use crate::driver::{CallResult, Driver, Launch};
use crate::kernel::program::BLOCK_THREADS;
use std::cell::Cell;
use std::sync::Arc;

/// The counters of finished threads, one for each thread of a block. All launches go through this.
pub struct Receipts<D: Driver> {
    counters: D::Buffer,
    /// The number of blocks that have been launched so far. Like the counters, it wraps around.
    blocks_launched: Cell<u32>,
}

impl<D: Driver> Receipts<D> {
    /// The size of the buffer that [`Receipts::new`] needs.
    pub const WORDS: usize = BLOCK_THREADS as usize;

    /// Takes a buffer of zeros for the counters of finished threads.
    pub fn new(counters: D::Buffer) -> Self {
        Self { counters, blocks_launched: Cell::new(0) }
    }

    /// Describes a launch that has the counters of finished threads as its last buffer.
    pub fn launch<'a>(
        &'a self,
        program: Arc<D::Compiled>,
        mut buffers: Vec<&'a D::Buffer>,
        arguments: Vec<u32>,
        blocks: u32,
    ) -> Launch<'a, D> {
        buffers.push(&self.counters);
        Launch { program, buffers, arguments, blocks }
    }

    /// Runs `launches`, at most `at_once` in each submission, and fails unless all their threads finish.
    pub fn run(&self, driver: &D, launches: &[Launch<'_, D>], at_once: usize) -> CallResult {
        let blocks = launches.iter().map(|launch| D::blocks_started(launch.blocks));
        let expected = blocks.fold(self.blocks_launched.get(), u32::wrapping_add);
        self.blocks_launched.set(expected);
        for submission in launches.chunks(at_once) {
            driver.run(submission)?;
        }
        let mut finished = [0; BLOCK_THREADS as usize];
        driver.read(&self.counters, &mut finished)?;
        if finished.iter().any(|&count| count != expected) {
            return Err(UNFINISHED.to_owned());
        }
        Ok(())
    }
}

/// The reason that is given when a driver reports success for work that it has not done.
pub const UNFINISHED: &str =
    "some of its work was dropped or killed, perhaps by the system's watchdog";
