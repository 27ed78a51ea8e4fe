//! Keeps a forked process away from the GPU drivers that its parent had loaded.
//!
//! A driver's threads and locks do not survive a `fork`, so any call to it in the child may hang.

use std::ops::{Deref, DerefMut};
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use swarlife_core::{Error, Result};

/// The id of the process that first loaded a driver, or 0 if none has been loaded.
static DRIVER_OWNER: AtomicU32 = AtomicU32::new(0);

/// Records that this process is about to load a driver. Fails as [`ensure_not_forked`] does.
pub fn claim_drivers() -> Result<()> {
    DRIVER_OWNER.compare_exchange(0, std::process::id(), Relaxed, Relaxed).ok();
    ensure_not_forked()
}

/// Fails if this process was forked from one that had loaded a GPU's driver.
pub fn ensure_not_forked() -> Result<()> {
    match DRIVER_OWNER.load(Relaxed) {
        owner if owner == 0 || owner == std::process::id() => Ok(()),
        _ => Err(Error::NoGpu(
            "a GPU cannot be used after a fork of the process that opened it; start workers with 'spawn'"
                .to_owned(),
        )),
    }
}

/// Holds a value whose destructor calls a driver. In a forked process the value is leaked instead.
pub struct LeakAfterFork<T>(Option<T>);

const TAKEN_ONLY_BY_DROP: &str = "only `drop` takes the value";

impl<T> From<T> for LeakAfterFork<T> {
    fn from(value: T) -> Self {
        Self(Some(value))
    }
}

impl<T> Deref for LeakAfterFork<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0.as_ref().expect(TAKEN_ONLY_BY_DROP)
    }
}

impl<T> DerefMut for LeakAfterFork<T> {
    fn deref_mut(&mut self) -> &mut T {
        self.0.as_mut().expect(TAKEN_ONLY_BY_DROP)
    }
}

impl<T> Drop for LeakAfterFork<T> {
    fn drop(&mut self) {
        if ensure_not_forked().is_err() {
            std::mem::forget(self.0.take());
        }
    }
}
