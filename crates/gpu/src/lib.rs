//! Conway's Game of Life and its relatives on a GPU: NVIDIA's through CUDA, and all others through
//! wgpu. Building needs nothing but Rust, and running needs nothing but the GPU's driver.
//!
//! ```no_run
//! use swarlife_core::{Device, Settings, Soup};
//!
//! let settings = Settings::default().with_device(Device::Auto);
//! let board = Soup::new(1).board(65_536, 65_536, &settings.workers)?;
//! let mut engine = swarlife_gpu::start(board, &settings)?;
//! engine.advance(100_000)?;
//! println!("{}", engine.try_population()?);
//! # Ok::<(), swarlife_core::Error>(())
//! ```
//!
//! The features `cuda` and `wgpu` enable the two back ends.
//!
//! The kernels are described once, in `kernel`, and each back end prints them in its own language.
//! A board is cut into `tiles`, which stay on the GPU between calls. To follow a run, start at
//! [`start`], and then read `engine` and `resident`. `docs/gpu.md` in the repository explains the
//! kernel, and has a map of the modules.
#![cfg_attr(
    not(all(feature = "cuda", feature = "wgpu")),
    allow(
        dead_code,
        unused_imports,
        reason = "each back end uses its own part of the kernel's language"
    )
)]

mod back_ends;
mod card;
mod check;
#[cfg(feature = "cuda")]
mod cuda;
mod devices;
mod driver;
mod engine;
mod fork;
mod kernel;
mod pace;
mod plan;
mod receipts;
mod resident;
#[cfg(all(test, target_os = "linux", feature = "cuda", feature = "wgpu"))]
mod tests;
mod tiles;
mod transfer;
#[cfg(feature = "wgpu")]
mod wgpu;

pub use devices::{Survey, start, survey, try_start};
#[doc(hidden)]
pub use {
    devices::{RankCard, card_for_rank, start_rows},
    fork::ensure_not_forked,
};
