//! One module for each command.

pub mod info;
pub mod run;
