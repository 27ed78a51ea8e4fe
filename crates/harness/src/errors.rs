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
