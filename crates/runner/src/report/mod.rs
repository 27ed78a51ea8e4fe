//! What a run tells its user: progress, notes, warnings, errors and the exit code.

pub mod advice;
pub mod exit;
pub mod messages;
pub mod progress;
