//! What a run tells its user: on the way, at the end, and when it fails.

pub mod advice;
pub(crate) mod delivery;
pub mod exit;
pub mod messages;
pub mod progress;
pub(crate) mod statistics;
