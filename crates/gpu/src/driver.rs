//! What the engine needs from a back end.

use crate::kernel::Shape;
use crate::kernel::program::Program;
use std::sync::Arc;
use swarlife_core::{AnyRule, DeviceInfo, RuleCircuit};

/// A failure is the driver's own words. The [`Card`](crate::card::Card) adds which GPU it was.
pub type Outcome<T = ()> = Result<T, String>;

/// The kinds of GPU, from the fastest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Class {
    Discrete,
    Integrated,
    Software,
}

/// A GPU in a driver's list.
#[derive(Clone, Debug)]
pub struct Listed {
    pub info: DeviceInfo,
    pub class: Class,
    pub is_nvidia: bool,
    /// Where the card is plugged in, such as `0000:3b:00`, if the driver says. One card has the same
    /// address under every driver.
    pub pci_address: Option<String>,
}

/// One open GPU. Each call returns only when its work is done, and any thread may make it.
pub trait Driver: Send + Sync + Sized + 'static {
    type Buffer: Send;
    type Compiled: Send + Sync;

    /// Its GPUs in the order of their indices, or none if the machine has no such driver.
    fn list() -> Option<Outcome<Vec<Listed>>>;

    /// False if it is certain, without loading a driver, that any GPU in the list would be software.
    fn may_have_hardware() -> bool {
        true
    }

    fn open(index: usize) -> Outcome<Self>;

    fn circuit(rule: &AnyRule) -> RuleCircuit;

    /// The shape that should be fastest for a board of this width and height.
    fn shape(&self, rule: &AnyRule, size: (usize, usize)) -> Shape;

    /// The most words in one buffer. It also keeps a launch short of a desktop's watchdog.
    fn largest_buffer(&self) -> usize;

    /// In bytes, if the driver says.
    fn free_memory(&self) -> Outcome<Option<u64>>;

    fn compile(&self, program: &Program) -> Outcome<Self::Compiled>;

    /// Numbers of blocks that may suit a launch, from the likeliest.
    fn block_counts(&self, program: &Self::Compiled) -> Outcome<Vec<usize>>;

    /// A buffer of zeros, or none if there is no room for it.
    fn allocate(&self, words: usize) -> Outcome<Option<Self::Buffer>>;

    /// Fills the start of `buffer`.
    fn write(&self, buffer: &Self::Buffer, words: &[u32]) -> Outcome;

    /// Reads the start of `buffer`.
    fn read(&self, buffer: &Self::Buffer, words: &mut [u32]) -> Outcome;

    /// Returns how many blocks really start when a launch asks for `blocks`.
    fn blocks_started(blocks: u32) -> u32 {
        blocks
    }

    /// Runs the launches one after another, as one submission. Success does not prove that they
    /// ran; [`Receipts`](crate::receipts::Receipts) does that.
    fn run(&self, launches: &[Launch<'_, Self>]) -> Outcome;
}

pub struct Launch<'a, D: Driver> {
    pub program: Arc<D::Compiled>,
    pub buffers: Vec<&'a D::Buffer>,
    pub arguments: Vec<u32>,
    pub blocks: u32,
}
