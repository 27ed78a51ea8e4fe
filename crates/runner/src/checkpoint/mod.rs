//! What a checkpoint remembers, and what protects it and the user's other files.

pub mod origin;
pub mod record;
pub mod safeguards;
