//! The back ends that this build has, and which of their GPUs a process may use.

use crate::card::Card;
use crate::driver::{CallResult, Driver, GpuKind, ListedGpu};
use crate::engine::{Gpu, prepare};
use crate::fork;
use crate::plan::Plan;
use swarlife_core::{Board, Device, DeviceInfo, Error, Result, RowEngine, Settings};

/// A running engine, or else the unchanged board and the reason why none could start.
pub type StartResult = Result<Box<dyn RowEngine>, (Board, Error)>;

/// The functions of one [`Driver`], gathered so that different drivers can share a list.
#[derive(Clone, Copy)]
pub struct BackEnd {
    /// Makes the name of one of this driver's GPUs from an index.
    pub device: fn(Option<usize>) -> Device,
    pub list: fn() -> Option<CallResult<Vec<ListedGpu>>>,
    pub may_have_hardware: fn() -> bool,
    /// Opens the GPU with this index, and keeps it open for `start`.
    pub open: fn(usize, &DeviceInfo) -> Result<()>,
    /// Starts an engine, which passes the optional warning to the first progress observer that it
    /// is given.
    pub start: fn(usize, &DeviceInfo, Board, &Settings, Option<String>) -> StartResult,
}

impl BackEnd {
    pub const fn new<D: Driver>(device: fn(Option<usize>) -> Device) -> Self {
        Self {
            device,
            list: D::list,
            may_have_hardware: D::may_have_hardware,
            open: |index, info| Card::<D>::open(index, info).map(drop),
            start: start_on::<D>,
        }
    }

    fn is_cuda(&self) -> bool {
        (self.device)(None) == Device::Cuda(None)
    }
}

/// The GPU interfaces (CUDA and wgpu) of this build, from the fastest.
pub const BACK_ENDS: &[BackEnd] = &[
    #[cfg(feature = "cuda")]
    BackEnd::new::<crate::cuda::Cuda>(Device::Cuda),
    #[cfg(feature = "wgpu")]
    BackEnd::new::<crate::wgpu::Wgpu>(Device::Wgpu),
];

fn start_on<D: Driver>(
    index: usize,
    info: &DeviceInfo,
    board: Board,
    settings: &Settings,
    warning: Option<String>,
) -> StartResult {
    let prepared = Card::<D>::open(index, info).and_then(|card| {
        let size = (board.width(), board.height());
        let shape = card.driver.shape(&settings.any_rule(), size);
        let plan = Plan::new(shape, size, card.driver.largest_buffer());
        prepare(card, &plan, &board, settings)
    });
    match prepared {
        Ok(resident) => Ok(Box::new(Gpu::new(resident, board, settings).with_warning(warning))),
        Err(error) => Err((board, error)),
    }
}

/// A GPU that may be tried, with its driver (CUDA or wgpu) and its index in that driver's list.
pub struct GpuChoice {
    pub back_end: BackEnd,
    pub index: usize,
    pub listed: ListedGpu,
}

/// Decides which GPUs a process may use.
#[derive(Clone, Copy)]
pub struct GpuFinder<'a> {
    pub back_ends: &'a [BackEnd],
    /// Whether `CUDA_VISIBLE_DEVICES` is set. Only CUDA obeys it, so the other back ends must then
    /// leave alone every NVIDIA card that CUDA does not list.
    pub are_nvidia_cards_restricted: bool,
}

impl GpuFinder<'_> {
    pub fn for_this_process() -> Self {
        let are_nvidia_cards_restricted = std::env::var_os("CUDA_VISIBLE_DEVICES").is_some();
        Self { back_ends: BACK_ENDS, are_nvidia_cards_restricted }
    }

    /// Returns the GPUs that `wanted` allows, from the best, with an error in the place of each
    /// that cannot be had. A driver is loaded only when its turn comes.
    pub fn candidates(self, wanted: Device) -> impl Iterator<Item = Result<GpuChoice>> {
        let wanted_index = match wanted {
            Device::Cuda(index) | Device::Wgpu(index) => index,
            _ => None,
        };
        let is_wanted = move |back_end: &&BackEnd| match wanted {
            Device::Auto => (back_end.may_have_hardware)(),
            _ => wanted == (back_end.device)(wanted_index),
        };
        self.back_ends.iter().filter(is_wanted).flat_map(move |&back_end| {
            let all = match list(back_end, wanted, wanted_index) {
                Ok(all) => all,
                Err(problem) => return vec![Err(problem)],
            };
            let mut found = Vec::new();
            for (index, listed) in all.into_iter().enumerate() {
                if wanted_index.is_some_and(|wanted_index| wanted_index != index) {
                    continue;
                }
                let is_hidden = !back_end.is_cuda() && self.is_hidden(&listed);
                if !wanted.names_a_gpu() && (is_hidden || listed.class == GpuKind::Software) {
                    continue;
                }
                found.push(if is_hidden {
                    Err(Error::Device(format!("CUDA_VISIBLE_DEVICES hides {}", listed.info)))
                } else {
                    Ok(GpuChoice { back_end, index, listed })
                });
            }
            found
        })
    }

    /// Returns whether `CUDA_VISIBLE_DEVICES` hides a card. A card whose address is unknown might
    /// be someone else's, so it counts as hidden.
    fn is_hidden(self, card: &ListedGpu) -> bool {
        if !self.are_nvidia_cards_restricted || !card.is_nvidia {
            return false;
        }
        let cuda = self.back_ends.iter().find(|back_end| back_end.is_cuda());
        let visible = cuda.and_then(|cuda| (cuda.list)()?.ok()).unwrap_or_default();
        card.pci_address.is_none()
            || visible.iter().all(|other| other.pci_address != card.pci_address)
    }
}

/// Lists the GPUs of one driver (CUDA or wgpu). Fails if its driver does, or if it has no GPU at
/// `wanted_index`.
fn list(back_end: BackEnd, wanted: Device, wanted_index: Option<usize>) -> Result<Vec<ListedGpu>> {
    fork::claim_drivers()?;
    match (back_end.list)() {
        None => Ok(Vec::new()),
        Some(Err(reason)) => {
            let kind = (back_end.device)(None);
            Err(Error::Device(format!("the {kind} driver has no GPU to offer: {reason}")))
        }
        Some(Ok(all)) if wanted_index.is_some_and(|index| index >= all.len()) => {
            let names: Vec<_> = all.iter().map(|listed| listed.info.to_string()).collect();
            Err(Error::Device(format!("there is no {wanted}, only {}", names.join(", "))))
        }
        Some(Ok(all)) => Ok(all),
    }
}
