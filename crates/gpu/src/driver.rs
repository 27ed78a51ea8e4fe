//! The [`Driver`] trait, which is all that the engine needs from a back end.

use crate::kernel::Shape;
use crate::kernel::program::Program;
use std::sync::Arc;
use swarlife_core::{AnyRule, DeviceInfo, RuleCircuit};

/// The result of a call to a driver. An error is the driver's own message, to which the
/// [`Card`](crate::card::Card) adds the name of the GPU.
pub type CallResult<T = ()> = Result<T, String>;

/// The kinds of GPU, from the fastest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum GpuKind {
    Discrete,
    Integrated,
    Software,
}

/// A GPU in a driver's list.
#[derive(Clone, Debug)]
pub struct ListedGpu {
    pub info: DeviceInfo,
    pub class: GpuKind,
    pub is_nvidia: bool,
    /// Where the card is plugged in, such as `0000:3b:00`, if the driver says. One card has the same
    /// address under every driver.
    pub pci_address: Option<String>,
}

/// One open GPU. Each call returns only when its work is done, and any thread may make it.
pub trait Driver: Send + Sync + Sized + 'static {
    /// A buffer in the GPU's memory.
    type Buffer: Send;
    /// A kernel that has been compiled for the GPU.
    type Compiled: Send + Sync;

    /// Lists the driver's GPUs in order of index, or returns `None` if the driver is not installed.
    fn list() -> Option<CallResult<Vec<ListedGpu>>>;

    /// Returns false if it is certain, without loading the driver, that any GPU in its list would
    /// be emulated in software.
    fn may_have_hardware() -> bool {
        true
    }

    /// Opens the GPU at `index` in [`Driver::list`].
    fn open(index: usize) -> CallResult<Self>;

    /// Compiles `rule` to a network of the kind of logic gates that this driver's kernels can use.
    fn circuit(rule: &AnyRule) -> RuleCircuit;

    /// Returns the kernel's variant (words for each thread, generations for each launch) that
    /// should be fastest for a board of this width and height.
    fn shape(&self, rule: &AnyRule, size: (usize, usize)) -> Shape;

    /// Returns the most words that one buffer may have. The limit also keeps a launch too short to
    /// set off a desktop's watchdog.
    fn largest_buffer(&self) -> usize;

    /// Returns the free memory in bytes, or `None` if the driver does not report it.
    fn free_memory(&self) -> CallResult<Option<u64>>;

    fn compile(&self, program: &Program) -> CallResult<Self::Compiled>;

    /// Returns the numbers of blocks that may suit a launch of `program`, from the likeliest.
    fn block_counts(&self, program: &Self::Compiled) -> CallResult<Vec<usize>>;

    /// Allocates a buffer of zeros, or returns `None` if there is not enough memory.
    fn allocate(&self, words: usize) -> CallResult<Option<Self::Buffer>>;

    /// Copies `words` from the host to the start of `buffer`.
    fn write(&self, buffer: &Self::Buffer, words: &[u32]) -> CallResult;

    /// Copies the start of `buffer` to `words` on the host.
    fn read(&self, buffer: &Self::Buffer, words: &mut [u32]) -> CallResult;

    /// Returns how many blocks really start when a launch asks for `blocks`.
    fn blocks_started(blocks: u32) -> u32 {
        blocks
    }

    /// Runs the launches one after another, as one submission. Success does not prove that they
    /// ran; [`Receipts`](crate::receipts::Receipts) does that.
    fn run(&self, launches: &[Launch<'_, Self>]) -> CallResult;
}

/// One run of a compiled kernel, with its buffers, its arguments and its number of blocks.
pub struct Launch<'a, D: Driver> {
    pub program: Arc<D::Compiled>,
    pub buffers: Vec<&'a D::Buffer>,
    pub arguments: Vec<u32>,
    pub blocks: u32,
}
