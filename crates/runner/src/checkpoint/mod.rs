//! Checkpoints: what they store about a run, and the checks that keep a command from overwriting
//! them or the user's other files.

pub mod origin;
pub mod record;
pub mod safeguards;
