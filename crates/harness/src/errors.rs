//! Creates and converts errors. The crate uses `anyhow` inside, and the error type of
//! `swarlife-core` in its public API.

/// Fails if `observer` has asked to stop.
pub(crate) fn fail_if_stopped(observer: &dyn swarlife_core::Observer) -> anyhow::Result<()> {
    anyhow::ensure!(!observer.should_stop(), "it was stopped");
    Ok(())
}

/// Converts any error, with its chain of causes, to the error type of the public API.
pub(crate) fn invalid(error: impl std::fmt::Display) -> swarlife_core::Error {
    swarlife_core::Error::Invalid(format!("{error:#}"))
}

/// The error of an external program that could not be started, with the program's name and the cause.
#[derive(Debug, thiserror::Error)]
#[error("cannot start {0}")]
pub(crate) struct CannotStart(pub String);

/// The error of a run that came to its end with a result other than the right one.
#[derive(Debug, thiserror::Error)]
#[error("the results disagree: {0}")]
pub(crate) struct WrongAnswer(pub String);

/// The error of an external program that was expected to print its board, and printed something else.
#[derive(Debug, thiserror::Error)]
#[error(
    "it printed no board ({0}); let it write its final board to a file, and put {{output}} for that file in its command"
)]
pub(crate) struct NoBoard(pub String);
