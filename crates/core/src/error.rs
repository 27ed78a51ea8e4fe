//! Everything that can go wrong in this crate.

use crate::Isa;

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a board, a rule or an engine could not be made or used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A board was asked for with no cells.
    #[error("a board needs a width and a height of at least 1, but this one is {width}x{height}")]
    #[non_exhaustive]
    EmptyBoard {
        /// The width asked for.
        width: usize,
        /// The height asked for.
        height: usize,
    },
    /// There is too little memory.
    #[error("{purpose} needs {} of memory, {}", in_units(*needed), shortage(*available))]
    #[non_exhaustive]
    OutOfMemory {
        /// What the memory was for.
        purpose: String,
        /// The bytes needed.
        needed: u128,
        /// The bytes available, if they are known.
        available: Option<u64>,
    },
    /// The text of a rule was not understood.
    #[error("rule {text:?}: {reason}")]
    #[non_exhaustive]
    Rule {
        /// The text as given.
        text: String,
        /// What is wrong with it.
        reason: String,
    },
    /// The processor lacks the instruction set that was asked for.
    #[error("this processor does not have {0}; it can use: {list}", list = Isa::available().map(Isa::name).collect::<Vec<_>>().join(", "))]
    IsaUnavailable(Isa),
    /// An argument is outside what the function accepts.
    #[error("{0}")]
    Invalid(String),
    /// An engine cannot run this rule or this kind of world. Another engine may.
    #[error("{0}")]
    Unsupported(String),
    /// A GPU was asked for, but the machine or the build has no driver for one.
    #[error("{0}")]
    NoGpu(String),
    /// A GPU's driver is there, but the GPU is missing, cannot be used, or has failed.
    #[error("{0}")]
    Device(String),
}

impl Error {
    /// An [`Error::OutOfMemory`], for engines and readers outside this crate.
    pub fn out_of_memory(purpose: impl Into<String>, needed: u128, available: Option<u64>) -> Self {
        Self::OutOfMemory { purpose: purpose.into(), needed, available }
    }
}

fn shortage(available: Option<u64>) -> String {
    match available {
        Some(bytes) => format!("but only {} is available", in_units(bytes.into())),
        None => "which the system refused".to_owned(),
    }
}

fn in_units(bytes: u128) -> String {
    let units = ["KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];
    let power = (bytes.max(1).ilog(1024) as usize).clamp(1, units.len());
    format!("{:.1} {}", bytes as f64 / 1024f64.powi(power as i32), units[power - 1])
}
