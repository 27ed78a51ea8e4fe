//! How an engine stops on an error and keeps its count.

use crate::{Error, Result};

/// An error that ended an advance early, with the generations that were done before it.
#[derive(Debug, thiserror::Error)]
#[error("{error}")]
#[non_exhaustive]
pub struct Halt {
    /// The engine's cells are exactly this much further on. None if that is not known.
    pub generations: Option<u64>,
    /// What went wrong.
    pub error: Error,
}

impl Halt {
    /// The cells are whole, and `generations` further on than at the start of the call.
    pub fn after(generations: u64, error: Error) -> Self {
        Self { generations: Some(generations), error }
    }

    /// The cells are lost, or their generation is.
    pub fn at_an_unknown_generation(error: Error) -> Self {
        Self { generations: None, error }
    }

    /// Makes a result of what [`Sampler::drive`](crate::Sampler::drive) returns.
    pub fn check((generations, outcome): (u64, Result<()>)) -> Result<u64, Self> {
        outcome.map(|()| generations).map_err(|error| Self::after(generations, error))
    }

    /// For a caller that had itself done `earlier` generations before the call that failed.
    pub fn preceded_by(self, earlier: u64) -> Self {
        Self { generations: self.generations.map(|generations| earlier + generations), ..self }
    }
}

impl From<Halt> for Error {
    fn from(halt: Halt) -> Self {
        halt.error
    }
}
