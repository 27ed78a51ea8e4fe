//! The subcommands, except for `run` and `resume`, which are in `swarlife-runner`.

pub mod bench;
pub mod census;
mod comparing;
pub mod devices;
pub mod ensemble;
pub mod identify;
pub mod info;
pub mod manual;
pub mod patterns;
pub mod render;
pub mod report;
pub mod verify;
pub mod watch;
