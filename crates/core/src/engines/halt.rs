//! [`Halt`], an engine's error together with how far the engine had come.

use crate::{Error, Result};

/// An error that ended an advance early, with the generations that were done before it.
#[derive(Debug, thiserror::Error)]
#[error("{error}")]
#[non_exhaustive]
pub struct Halt {
    /// The exact number of generations that the cells advanced in the call that failed, or `None`
    /// if that is not known.
    pub generations: Option<u64>,
    /// The error that stopped the engine.
    pub error: Error,
}

impl Halt {
    /// Creates the error for an engine whose cells are intact, and exactly `generations` further on
    /// than at the start of the call.
    pub fn after(generations: u64, error: Error) -> Self {
        Self { generations: Some(generations), error }
    }

    /// Creates the error for an engine that has lost its cells, or does not know their generation.
    pub fn at_an_unknown_generation(error: Error) -> Self {
        Self { generations: None, error }
    }

    /// Converts what [`Sampler::drive`](crate::Sampler::drive) returns into either the number of
    /// generations done, or an error that records that many.
    pub fn check((generations, outcome): (u64, Result<()>)) -> Result<u64, Self> {
        outcome.map(|()| generations).map_err(|error| Self::after(generations, error))
    }

    /// Adds `earlier` to the number of generations done before the error, if that is known. This is
    /// for a caller that had itself done `earlier` generations before the call that failed.
    pub fn preceded_by(self, earlier: u64) -> Self {
        Self { generations: self.generations.map(|generations| earlier + generations), ..self }
    }
}

impl From<Halt> for Error {
    fn from(halt: Halt) -> Self {
        halt.error
    }
}
