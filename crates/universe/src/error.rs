//! Everything that can go wrong with a universe.

use crate::printing::name_of;
use std::io;
use std::path::PathBuf;
use swarlife_engines::Unsupported;

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a [`Universe`](crate::Universe) could not be made, advanced, shown or saved.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be opened.
    #[error("cannot open {}: {cause}", name_of(path))]
    #[non_exhaustive]
    Open {
        /// The file.
        path: PathBuf,
        /// The system's reason.
        cause: io::Error,
    },
    /// A file could not be understood.
    #[error("{name}: {cause}")]
    #[non_exhaustive]
    Read {
        /// What the file is called in messages.
        name: String,
        /// What is wrong and where, with the options that may help.
        cause: swarlife_formats::Error,
    },
    /// Something could not be written. A file that was there is as it was.
    #[error("cannot write {name}: {cause}")]
    #[non_exhaustive]
    Write {
        /// What the file is called in messages.
        name: String,
        /// The system's reason, or the format's.
        cause: io::Error,
    },
    /// The engine does not run this world. The cells are unharmed, and another engine may.
    #[error(transparent)]
    Unsupported(#[from] Unsupported),
    /// There is too little memory, on the host or on a GPU.
    #[error("{}", swarlife_core::Error::out_of_memory(purpose, *needed, *available))]
    #[non_exhaustive]
    OutOfMemory {
        /// What the memory was for.
        purpose: String,
        /// The bytes needed.
        needed: u128,
        /// The bytes available, if they are known.
        available: Option<u64>,
    },
    /// A cell would be over 2^62 places from the origin, or the generation would pass 2^64 - 1.
    #[error("{0}")]
    OutOfReach(String),
    /// A GPU is missing, cannot be used, or has failed.
    #[error("{0}")]
    Device(String),
    /// An earlier error took the cells with it.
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

/// Once they have started, engines of the infinite plane find nothing invalid but a pattern's reach.
pub(crate) fn on_the_plane(error: swarlife_core::Error) -> Error {
    match error {
        swarlife_core::Error::Invalid(message) => Error::OutOfReach(message),
        other => other.into(),
    }
}
