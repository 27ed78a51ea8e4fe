//! A stand-in for NVIDIA's driver, so that the real host code and the real PTX can be tested
//! without a GPU. It interprets the PTX, 32 threads at a time.
//!
//! The stand-in is stricter than a GPU. A launch fails on an address that is unaligned or outside
//! its buffer, on memory that was never written, and on a shuffle that only part of a warp reaches.
//! This crate's tests calibrate it on a run that was recorded on an H100.
//!
//! Start reading at `exports`, which has the driver's functions. `parse` reads the PTX, and `warp`
//! runs it.
//!
//! A process under test is steered by three environment variables:
//!
//! - `CUDA_STAND_IN_FAULT` is one of the [`device::Fault`]s;
//! - `CUDA_STAND_IN_CARDS` is the number of GPUs, which all share one memory. Only if it is set does
//!   the stand-in obey `CUDA_VISIBLE_DEVICES`. Otherwise there is one GPU;
//! - `CUDA_STAND_IN_LOG` names a file that gets a line for each start of the driver, opening of a
//!   GPU, allocation, launch and copy.
//!
//! A call after a `fork` aborts the process, where the real driver might hang.

pub mod device;
mod exports;
mod memory;
mod parse;
mod warp;

use std::path::PathBuf;

/// Returns the path of the built library, which is beside the running test.
///
/// The library is not called `libcuda.so.1` there, because `cargo run` would then find it too.
pub fn library() -> PathBuf {
    let test = std::env::current_exe().expect("a test has a path");
    let library = test.with_file_name("libcuda_stand_in.so");
    assert!(library.exists(), "{} was not built", library.display());
    library
}

/// Loads the stand-in as this process's NVIDIA driver.
#[allow(unsafe_code, reason = "loading a library runs its code")]
pub fn install() {
    // SAFETY: it is this very crate, which does nothing when it is loaded.
    let library = unsafe { libloading::Library::new(library()) };
    std::mem::forget(library.expect("the stand-in can be loaded"));
}

/// Runs `work` with `context` as the thread's current one, as another library in the process might.
/// Returns the context that is current afterwards. [`install`] must have been called.
#[allow(unsafe_code, reason = "the installed copy of this crate is reached as a C library")]
pub fn context_after(context: usize, work: impl FnOnce()) -> usize {
    let mut current = 0;
    // SAFETY: it is this very crate, and these are the signatures of its functions.
    unsafe {
        let library = libloading::Library::new(library()).expect("the stand-in can be loaded");
        let push = library.get::<extern "C" fn(usize) -> u32>("cuCtxPushCurrent_v2");
        let pop = library.get::<extern "C" fn(&mut usize) -> u32>("cuCtxPopCurrent_v2");
        push.expect("it has this function")(context);
        work();
        pop.expect("it has this function")(&mut current);
    }
    current
}

#[cfg(test)]
mod tests;
