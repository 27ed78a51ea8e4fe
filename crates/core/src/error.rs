//! The error type of this crate.

use crate::Isa;

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The reason why a board, a rule or an engine could not be created or used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A board was requested with a width or a height of 0.
    #[error("a board needs a width and a height of at least 1, but this one is {width}x{height}")]
    #[non_exhaustive]
    EmptyBoard {
        /// The requested width.
        width: usize,
        /// The requested height.
        height: usize,
    },
    /// An allocation failed, or would need more memory than is available.
    #[error("{purpose} needs {} of memory, {}", format_bytes(*needed), describe_shortage(*available))]
    #[non_exhaustive]
    OutOfMemory {
        /// A description of what the memory was for, such as "the pattern".
        purpose: String,
        /// The number of bytes that were needed.
        needed: u128,
        /// The number of bytes that were available, if that is known.
        available: Option<u64>,
    },
    /// The text of a rule could not be parsed.
    #[error("rule {text:?}: {reason}")]
    #[non_exhaustive]
    Rule {
        /// The rule's text, as it was given.
        text: String,
        /// An explanation of what is wrong with the text.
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
    /// A GPU driver is installed, but the GPU is missing, cannot be used, or has failed.
    #[error("{0}")]
    Device(String),
    /// An observer asked for the work to stop. This is how a stop travels inside the project.
    /// Public functions report it in their own ways, through [`Error::unless_stopped`].
    #[doc(hidden)]
    #[error("it was stopped")]
    Stopped,
}

impl Error {
    /// Returns `Ok` if `is_whole` says that some work ran to its end, and otherwise
    /// [`Error::Stopped`].
    #[doc(hidden)]
    pub fn stopped_unless(is_whole: bool) -> Result<()> {
        if is_whole { Ok(()) } else { Err(Self::Stopped) }
    }

    /// Turns [`Error::Stopped`] into `Ok(None)`, for a public function to report.
    #[doc(hidden)]
    pub fn unless_stopped<T>(outcome: Result<T>) -> Result<Option<T>> {
        match outcome {
            Err(Self::Stopped) => Ok(None),
            outcome => outcome.map(Some),
        }
    }

    /// Creates an [`Error::OutOfMemory`], which code outside this crate cannot construct directly.
    /// `needed` and `available` are in bytes.
    pub fn out_of_memory(purpose: impl Into<String>, needed: u128, available: Option<u64>) -> Self {
        Self::OutOfMemory { purpose: purpose.into(), needed, available }
    }
}

/// Returns the end of an out-of-memory message: how much is available, or else that the system
/// refused.
fn describe_shortage(available: Option<u64>) -> String {
    match available {
        Some(bytes) => format!("but only {} is available", format_bytes(bytes.into())),
        None => "which the system refused".to_owned(),
    }
}

/// Formats a number of bytes in a binary unit of KiB or larger, such as `1.5 GiB`.
fn format_bytes(bytes: u128) -> String {
    let units = ["KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];
    let power = (bytes.max(1).ilog(1024) as usize).clamp(1, units.len());
    format!("{:.1} {}", bytes as f64 / 1024f64.powi(power as i32), units[power - 1])
}
