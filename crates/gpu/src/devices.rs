//! Finds this machine's GPUs, and starts the engine on the first that works.

use crate::back_ends::{BACK_ENDS, GpuChoice, GpuFinder, StartResult};
use crate::driver::ListedGpu;
use swarlife_core::{
    Board, Device, DeviceInfo, Engine, Error, Result, RowEngine, Settings, Topology,
};

/// The GPUs that this machine's drivers offer, and the problems that they report.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Survey {
    /// The GPUs, from the best. One card can appear twice, under CUDA and under wgpu.
    pub devices: Vec<DeviceInfo>,
    /// An error for each driver that is installed but offers no GPU.
    pub problems: Vec<Error>,
}

/// Lists the GPUs that `wanted` allows. This loads the drivers, which can take a second.
pub fn survey(wanted: Device) -> Survey {
    let mut survey = Survey::default();
    for candidate in GpuFinder::for_this_process().candidates(wanted) {
        match candidate {
            Ok(candidate) => survey.devices.push(candidate.listed.info),
            Err(problem) => survey.problems.push(problem),
        }
    }
    survey
}

/// Starts the engine on the first GPU that the `device` of `settings` allows, and that works.
///
/// The engine runs any two-state rule, on a plane or a plain torus. Its kernels are compiled and
/// compared with the CPU first. The GPU needs a little over two bits a cell, and `board` is kept on
/// the host, to take the cells back. If a better GPU had to be passed over, the engine says so to
/// the first [`Observer`](swarlife_core::Observer) that it is given.
pub fn start(board: Board, settings: &Settings) -> Result<Box<dyn Engine>> {
    try_start(board, settings).map_err(|(_, error)| error)
}

/// Starts the engine as [`start`] does, but on failure returns the board unchanged, so that another
/// engine can take it.
pub fn try_start(board: Board, settings: &Settings) -> Result<Box<dyn Engine>, (Board, Error)> {
    Ok(start_on_the_first_that_works(GpuFinder::for_this_process(), board, settings)?)
}

/// Starts the engine as [`start`] does, with methods to download and upload single rows.
pub fn start_rows(board: Board, settings: &Settings) -> Result<Box<dyn RowEngine>> {
    let finder = GpuFinder::for_this_process();
    start_on_the_first_that_works(finder, board, settings).map_err(|(_, error)| error)
}

pub(crate) fn start_on_the_first_that_works(
    finder: GpuFinder<'_>,
    mut board: Board,
    settings: &Settings,
) -> StartResult {
    if !matches!(settings.topology, Topology::Plane | Topology::Torus) {
        let message = "the gpu engine runs only a plane or a plain torus";
        return Err((board, Error::Unsupported(message.to_owned())));
    }
    if let Err(error) = settings.any_rule().two_state_table() {
        return Err((board, error));
    }
    let mut first_error = None;
    // A card that will not open is probably reserved for another process, so no other driver may take it.
    let mut refused_addresses = Vec::new();
    for candidate in finder.candidates(settings.device) {
        let GpuChoice { back_end, index, listed: ListedGpu { info, pci_address, .. } } =
            match candidate {
                Ok(candidate) => candidate,
                Err(problem) => {
                    first_error.get_or_insert(problem);
                    continue;
                }
            };
        if pci_address.as_ref().is_some_and(|address| refused_addresses.contains(address)) {
            continue;
        }
        if let Err(error) = (back_end.open)(index, &info) {
            refused_addresses.extend(pci_address);
            first_error.get_or_insert(error);
            continue;
        }
        let warning = first_error.as_ref().map(|error| format!("{error}; using {info}"));
        match (back_end.start)(index, &info, board, settings, warning) {
            Ok(engine) => return Ok(engine),
            Err((unchanged, error)) => {
                board = unchanged;
                first_error.get_or_insert(error);
            }
        }
    }
    Err((board, first_error.unwrap_or_else(|| no_gpu(settings.device))))
}

/// The GPU that one MPI process of a cluster is to use.
pub struct RankCard {
    /// The GPU, whose `device` chooses this very card.
    pub info: DeviceInfo,
    /// A text that is equal for two MPI processes on one machine only if they have the same card.
    /// The index would not do, since each process may see other cards.
    pub identity: String,
}

/// Chooses a GPU for the MPI process (rank) that is number `place` on its machine. The ranks are
/// dealt out in turn to the best kind of GPU that `wanted` allows.
///
/// There is no falling back to a lesser GPU, because the slowest rank sets the pace of all.
pub fn card_for_rank(wanted: Device, place: usize) -> Result<RankCard> {
    let finder = GpuFinder::for_this_process();
    let kind = match wanted {
        // The first answer settles the back end, so that no other driver is loaded.
        Device::Auto => {
            (finder.candidates(wanted).next().ok_or_else(|| no_gpu(wanted))??.back_end.device)(None)
        }
        _ => wanted,
    };
    let mut cards = Vec::new();
    let mut first_error = None;
    for candidate in finder.candidates(kind) {
        match candidate {
            Ok(candidate) => cards.push(candidate.listed),
            Err(problem) => first_error = first_error.or(Some(problem)),
        }
    }
    // Software is no substitute for a real card that is hidden.
    cards.retain(|card| first_error.is_none() || !card.info.is_software);
    let Some(best) = cards.first().cloned() else {
        return Err(first_error.unwrap_or_else(|| no_gpu(wanted)));
    };
    cards.retain(|card| card.class == best.class && card.info.interface == best.info.interface);
    let ListedGpu { info, pci_address, .. } = cards.swap_remove(place % cards.len());
    Ok(RankCard { identity: pci_address.unwrap_or_else(|| info.to_string()), info })
}

/// Returns the error for a machine where no driver offers what is `wanted`.
fn no_gpu(wanted: Device) -> Error {
    let reason = match wanted {
        Device::Cpu => "the gpu engine needs a GPU, but the device is cpu",
        Device::Cuda(_) if cfg!(feature = "cuda") => "NVIDIA's driver is not installed",
        Device::Cuda(_) => "this build was made without the cuda feature",
        Device::Wgpu(_) if cfg!(feature = "wgpu") => {
            "no Vulkan, Metal or DirectX 12 driver offers a GPU"
        }
        Device::Wgpu(_) => "this build was made without the wgpu feature",
        _ if BACK_ENDS.is_empty() => "this build was made without the cuda and wgpu features",
        _ => "no GPU was found",
    };
    Error::NoGpu(reason.to_owned())
}
