//! An open GPU with its compiled kernels. Opening and compiling are slow, so all engines in a
//! process share the results.

use crate::driver::{CallResult, Driver};
use crate::kernel::{Kernel, StepKernel};
use std::any::Any;
use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use swarlife_core::{Device, DeviceInfo, Error, Result};

/// The cards that this process has opened. Each value is a [`Card`] of some driver.
static OPEN: Mutex<Vec<(Device, Arc<dyn Any + Send + Sync>)>> = Mutex::new(Vec::new());

/// A set of kernels that has passed a check against the CPU.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct CheckedKernel {
    pub kernel: StepKernel,
    /// Whether the check ran on a torus, and so included the copying of cells across its joined
    /// edges.
    pub wraps: bool,
    /// Whether the check included the kernels that count cells.
    pub counts: bool,
}

/// An open GPU, with caches of the kernels that have been compiled and checked on it.
pub struct Card<D: Driver> {
    pub info: DeviceInfo,
    pub driver: D,
    compiled: Mutex<HashMap<Kernel, Arc<D::Compiled>>>,
    pub checked: Mutex<HashSet<CheckedKernel>>,
}

/// Locks `mutex`, ignoring poisoning. This crate's locked data stays valid even if another thread
/// has panicked.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<D: Driver> Card<D> {
    /// Opens the GPU at `index` in the driver's list, which `info` describes, or returns the card
    /// that is already open.
    pub fn open(index: usize, info: &DeviceInfo) -> Result<Arc<Self>> {
        let mut open = lock(&OPEN);
        let known = open.iter().find(|(device, _)| *device == info.device);
        if let Some(card) = known.and_then(|(_, card)| card.clone().downcast().ok()) {
            return Ok(card);
        }
        let driver = D::open(index)
            .map_err(|reason| Error::Device(format!("{info} cannot be opened: {reason}")))?;
        let (compiled, checked) = Default::default();
        let card = Arc::new(Self { info: info.clone(), driver, compiled, checked });
        open.push((info.device, card.clone()));
        Ok(card)
    }

    /// Calls the driver, and adds the GPU's name to any error. After a failure, the next engine
    /// opens the GPU afresh.
    pub fn call<T>(&self, call: impl FnOnce(&D) -> CallResult<T>) -> Result<T> {
        call(&self.driver).map_err(|reason| {
            lock(&OPEN).retain(|(device, _)| *device != self.info.device);
            Error::Device(format!("{} has failed: {reason}", self.info))
        })
    }

    /// Returns the compiled form of `kernel`, compiling it on first use.
    pub fn program(&self, kernel: Kernel) -> Result<Arc<D::Compiled>> {
        if let Some(program) = lock(&self.compiled).get(&kernel) {
            return Ok(program.clone());
        }
        let program = self.driver.compile(&kernel.program()).map_err(|reason| {
            Error::Device(format!("{} cannot compile the kernel: {reason}", self.info))
        })?;
        Ok(lock(&self.compiled).entry(kernel).or_insert(program.into()).clone())
    }
}
