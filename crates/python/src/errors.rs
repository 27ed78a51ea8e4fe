//! Converts the library's errors to ordinary Python exceptions. Any advice in a message is given in
//! terms of Python's keyword arguments.

use pyo3::PyErr;
use pyo3::exceptions::{PyMemoryError, PyOSError, PyOverflowError, PyRuntimeError, PyValueError};
use std::io;
use swarlife::Error;
use swarlife::engines::Cause;
use swarlife::formats::Suggestion;
use swarlife_core::Family;

/// A Python exception, wrapped so that `?` can convert both the library's errors and Python's.
pub struct PythonError(PyErr);

pub type Result<T> = std::result::Result<T, PythonError>;

/// Returns a `ValueError` with this message.
pub fn invalid(message: impl Into<String>) -> PythonError {
    PythonError(PyValueError::new_err(message.into()))
}

impl From<PythonError> for PyErr {
    fn from(failure: PythonError) -> Self {
        failure.0
    }
}

impl From<PyErr> for PythonError {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl From<swarlife_core::Error> for PythonError {
    fn from(error: swarlife_core::Error) -> Self {
        Error::from(error).into()
    }
}

impl From<io::Error> for PythonError {
    fn from(error: io::Error) -> Self {
        match error.downcast::<swarlife_core::Error>() {
            Ok(error) => error.into(),
            Err(error) => Self(error.into()),
        }
    }
}

impl From<Error> for PythonError {
    fn from(error: Error) -> Self {
        let message = error.to_string();
        Self(match error {
            // With the system's number, Python picks the subclass, such as `FileNotFoundError`.
            Error::Open { cause, .. } | Error::Write { cause, .. } => match cause.raw_os_error() {
                Some(number) if cfg!(unix) => PyOSError::new_err((number, message)),
                None if cause.kind() == io::ErrorKind::FileTooLarge => {
                    PyValueError::new_err(message)
                }
                _ => io::Error::new(cause.kind(), message).into(),
            },
            Error::Read { cause, .. } if cause.is_out_of_memory() => {
                PyMemoryError::new_err(message)
            }
            Error::Read { name, cause, .. } => {
                PyValueError::new_err(format!("{name}: {}", cause.explain(arguments)))
            }
            Error::Unsupported(refusal) => {
                PyValueError::new_err(format!("{refusal}; {}", alternative(refusal.cause)))
            }
            Error::OutOfMemory { .. } => PyMemoryError::new_err(message),
            Error::OutOfReach(_) => PyOverflowError::new_err(message),
            Error::Device(_) | Error::CellsLost => PyRuntimeError::new_err(message),
            _ => PyValueError::new_err(message),
        })
    }
}

/// Returns advice on what to do when an engine refuses a rule or topology for this reason.
fn alternative(cause: Cause) -> &'static str {
    match cause {
        Cause::BoundedBoard => "use topology='infinite', or another engine",
        Cause::InfinitePlane | Cause::B0OnTheInfinitePlane => {
            "give it a bounded board with size=(width, height)"
        }
        Cause::Family(Family::ManyStates | Family::LargerThanLife) => "use engine='auto'",
        Cause::LargerThanLifeInThisWorld => {
            "no engine runs them in this world, so change the suffix of the rule, or the topology"
        }
        Cause::Tube => "use engine='sparse'",
        _ => "use engine='dense'",
    }
}

/// Writes a file reader's suggestions as Python keyword arguments.
fn arguments(suggestions: &[Suggestion]) -> String {
    let argument = |suggestion: &Suggestion| match suggestion {
        Suggestion::Format(format) => format!("format='{format}'"),
        Suggestion::Live(Some(characters)) => format!("live={characters:?}"),
        Suggestion::Live(None) => "live='...'".to_owned(),
        Suggestion::Rule => "rule='...'".to_owned(),
        Suggestion::Size(Some((width, height))) => format!("size=({width}, {height})"),
        Suggestion::Size(None) => "size=(width, height)".to_owned(),
        Suggestion::At => "at=(x, y)".to_owned(),
        Suggestion::Clip => "clip=True".to_owned(),
        Suggestion::SkipLines(lines) => format!("skip_lines={lines}"),
        Suggestion::CellWidth(characters) => format!("cell_width={characters}"),
        other => other.to_string(),
    };
    suggestions.iter().map(argument).collect::<Vec<_>>().join(", ")
}

/// Returns a `ValueError` with the text of `error`, which starts with the name `argument`.
pub fn invalid_argument(argument: &str, error: impl std::fmt::Display) -> PythonError {
    let message = error.to_string();
    invalid(if message.starts_with(argument) { message } else { format!("{argument}: {message}") })
}
