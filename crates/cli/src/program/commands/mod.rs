//! The commands, but for `run` and `resume`, which `swarlife-runner` has.

pub mod bench;
mod comparing;
pub mod devices;
pub mod ensemble;
pub mod info;
pub mod manual;
pub mod render;
pub mod verify;
pub mod watch;
