//! The errors of a universe, and their conversion from those of the core crate.

use crate::printing::name_of;
use std::io;
use std::path::PathBuf;
use swarlife_engines::Unsupported;

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The reason why a [`Universe`](crate::Universe) could not be made, advanced, shown or saved.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be opened.
    #[error("cannot open {}: {cause}", name_of(path))]
    #[non_exhaustive]
    Open {
        /// The path of the file.
        path: PathBuf,
        /// The error from the operating system.
        cause: io::Error,
    },
    /// A file could not be understood.
    #[error("{name}: {cause}")]
    #[non_exhaustive]
    Read {
        /// The name by which messages refer to the file.
        name: String,
        /// The reader's error, which says what is wrong and where, and which options may help.
        cause: swarlife_formats::Error,
    },
    /// A file or stream could not be written. An existing file keeps its old content.
    #[error("cannot write {name}: {cause}")]
    #[non_exhaustive]
    Write {
        /// The name by which messages refer to the file.
        name: String,
        /// The error from the operating system, or from the format's writer.
        cause: io::Error,
    },
    /// The engine does not run this rule or topology. The cells are unharmed, and another engine
    /// may.
    #[error(transparent)]
    Unsupported(#[from] Unsupported),
    /// There is too little memory, on the host or on a GPU.
    #[error("{}", swarlife_core::Error::out_of_memory(purpose, *needed, *available))]
    #[non_exhaustive]
    OutOfMemory {
        /// A description of what the memory was needed for, such as "a 100x100 board".
        purpose: String,
        /// The number of bytes that were needed.
        needed: u128,
        /// The number of bytes that were available, if it is known.
        available: Option<u64>,
    },
    /// A cell would be over 2^62 places from the origin, or the generation would pass 2^64 - 1.
    #[error("{0}")]
    OutOfReach(String),
    /// A GPU is missing, cannot be used, or has failed.
    #[error("{0}")]
    Device(String),
    /// The universe has no cells, because they were lost in an earlier failure of its engine.
    #[error("the cells were lost when the engine failed")]
    CellsLost,
    /// An argument is outside what the function accepts.
    #[error("{0}")]
    Invalid(String),
    /// An observer asked for the work to stop. No public function returns this.
    #[doc(hidden)]
    #[error("it was stopped")]
    Stopped,
}

impl From<swarlife_core::Error> for Error {
    fn from(error: swarlife_core::Error) -> Self {
        use swarlife_core::Error as Core;
        match error {
            Core::OutOfMemory { purpose, needed, available, .. } => {
                Self::OutOfMemory { purpose, needed, available }
            }
            Core::NoGpu(message) | Core::Device(message) => Self::Device(message),
            Core::Stopped => Self::Stopped,
            other => Self::Invalid(other.to_string()),
        }
    }
}

/// Converts an error from cells or a running engine on the infinite plane. The only thing that can
/// be invalid there is a cell's distance from the origin, so that becomes [`Error::OutOfReach`].
pub(crate) fn on_the_plane(error: swarlife_core::Error) -> Error {
    match error {
        swarlife_core::Error::Invalid(message) => Error::OutOfReach(message),
        other => other.into(),
    }
}
