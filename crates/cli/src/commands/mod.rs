//! The commands, but for `run` and `resume`, which `swarlife-runner` has.

pub mod info;
pub mod manual;
pub mod render;
pub mod watch;
