//! An open GPU with its compiled kernels. Both are slow to get, so the process keeps and shares them.

use crate::driver::{Driver, Outcome};
use crate::kernel::{Kernel, StepKernel};
use std::any::Any;
use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use swarlife_core::{Device, DeviceInfo, Error, Result};

static OPEN: Mutex<Vec<(Device, Arc<dyn Any + Send + Sync>)>> = Mutex::new(Vec::new());

/// The kernels that one check against the CPU has vouched for.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Checked {
    pub kernel: StepKernel,
    /// Whether the check ran on a torus, and so included the copying of margins.
    pub wraps: bool,
    /// Whether the check included the kernels that count cells.
    pub counts: bool,
}

pub struct Card<D: Driver> {
    pub info: DeviceInfo,
    pub driver: D,
    compiled: Mutex<HashMap<Kernel, Arc<D::Compiled>>>,
    pub checked: Mutex<HashSet<Checked>>,
}

/// What is locked here stays valid even if another thread has panicked.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<D: Driver> Card<D> {
    /// `info` is entry `index` of the driver's list.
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

    /// Calls the driver. After a failure, the next engine opens the GPU afresh.
    pub fn call<T>(&self, call: impl FnOnce(&D) -> Outcome<T>) -> Result<T> {
        call(&self.driver).map_err(|reason| {
            lock(&OPEN).retain(|(device, _)| *device != self.info.device);
            Error::Device(format!("{} has failed: {reason}", self.info))
        })
    }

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
