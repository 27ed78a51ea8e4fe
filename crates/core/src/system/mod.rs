//! The machine's resources: its memory, CPU caches, threads and GPUs.

pub mod caches;
pub mod device;
pub mod memory;
pub mod prefetch;
pub mod workers;
