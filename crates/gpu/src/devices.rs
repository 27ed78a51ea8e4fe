//! Finds this machine's GPUs, and starts the engine on the first that works.

use crate::card::Card;
use crate::driver::{Driver, Outcome};
use crate::engine::{Gpu, prepare};
use crate::plan::Plan;
use swarlife_core::{Board, Device, DeviceInfo, Engine, Error, Result, Settings, Topology};

/// An engine, or else the board back with the reason.
type Started = Result<Box<dyn Engine>, (Board, Error)>;

/// A driver, without its type.
struct BackEnd {
    /// Makes the name of its GPU with an index.
    device: fn(Option<usize>) -> Device,
    list: fn() -> Option<Outcome<Vec<DeviceInfo>>>,
    may_have_hardware: fn() -> bool,
    start: fn(usize, &DeviceInfo, Board, &Settings) -> Started,
}

impl BackEnd {
    const fn new<D: Driver>(device: fn(Option<usize>) -> Device) -> Self {
        Self {
            device,
            list: D::list,
            may_have_hardware: D::may_have_hardware,
            start: start_on::<D>,
        }
    }
}

/// From the fastest.
const BACK_ENDS: &[BackEnd] = &[
    #[cfg(feature = "cuda")]
    BackEnd::new::<crate::cuda::Cuda>(Device::Cuda),
    #[cfg(feature = "wgpu")]
    BackEnd::new::<crate::wgpu::Wgpu>(Device::Wgpu),
];

/// A GPU, with its back end and its index there.
type Candidate = (&'static BackEnd, usize, DeviceInfo);

/// The GPUs that `wanted` allows, from the best, and what is wrong with drivers that have none.
/// A driver is loaded only when its turn comes.
fn candidates(wanted: Device) -> impl Iterator<Item = Result<Candidate>> {
    let index = match wanted {
        Device::Cuda(index) | Device::Wgpu(index) => index,
        _ => None,
    };
    let is_asked = move |back_end: &&BackEnd| match wanted {
        Device::Auto => (back_end.may_have_hardware)(),
        _ => wanted == (back_end.device)(index),
    };
    BACK_ENDS.iter().filter(is_asked).flat_map(move |back_end| {
        let kind = (back_end.device)(None);
        let is_allowed = |(at, info): &(usize, DeviceInfo)| {
            index.is_none_or(|index| index == *at) && (wanted.names_a_gpu() || !info.is_software)
        };
        match (back_end.list)() {
            None => Vec::new(),
            Some(Err(reason)) => {
                vec![Err(Error::Device(format!("the {kind} driver has no GPU to offer: {reason}")))]
            }
            Some(Ok(all)) if index.is_some_and(|index| index >= all.len()) => {
                let all = all.iter().map(DeviceInfo::to_string).collect::<Vec<_>>().join(", ");
                vec![Err(Error::Device(format!("there is no {wanted}, only {all}")))]
            }
            Some(Ok(all)) => (all.into_iter().enumerate().filter(is_allowed))
                .map(|(index, info)| Ok((back_end, index, info)))
                .collect(),
        }
    })
}

/// What the drivers of this machine have to say.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Survey {
    /// From the best. One card can appear twice, under CUDA and under wgpu.
    pub devices: Vec<DeviceInfo>,
    /// Why a driver that is installed offers no GPU.
    pub problems: Vec<Error>,
}

/// The GPUs that `wanted` allows. It loads the drivers, which can take a second.
pub fn survey(wanted: Device) -> Survey {
    let mut survey = Survey::default();
    for candidate in candidates(wanted) {
        match candidate {
            Ok((.., info)) => survey.devices.push(info),
            Err(problem) => survey.problems.push(problem),
        }
    }
    survey
}

/// Starts the engine on the first GPU that the `device` of `settings` allows, and that works.
///
/// It runs any rule, on a plane or a plain torus. The kernels are compiled and compared with the CPU first. The GPU needs a little over two bits
/// a cell, and `board` is kept on the host, to take the cells back.
pub fn start(board: Board, settings: &Settings) -> Result<Box<dyn Engine>> {
    try_start(board, settings).map_err(|(_, error)| error)
}

/// Like [`start`], but a failure gives the board back unchanged, for another engine to take.
pub fn try_start(mut board: Board, settings: &Settings) -> Result<Box<dyn Engine>, (Board, Error)> {
    if !matches!(settings.topology, Topology::Plane | Topology::Torus) {
        let message = "the gpu engine runs only a plane or a plain torus";
        return Err((board, Error::Unsupported(message.to_owned())));
    }
    let mut first_error = None;
    for candidate in candidates(settings.device) {
        let started = match candidate {
            Ok((back_end, index, info)) => (back_end.start)(index, &info, board, settings),
            Err(problem) => Err((board, problem)),
        };
        match started {
            Ok(engine) => return Ok(engine),
            Err((unchanged, error)) => {
                (board, first_error) = (unchanged, first_error.or(Some(error)))
            }
        }
    }
    Err((board, first_error.unwrap_or_else(|| Error::NoGpu(absence(settings.device).to_owned()))))
}

fn absence(wanted: Device) -> &'static str {
    match wanted {
        Device::Cpu => "the gpu engine needs a GPU, but the device is cpu",
        Device::Cuda(_) if cfg!(feature = "cuda") => "NVIDIA's driver is not installed",
        Device::Cuda(_) => "this build was made without the cuda feature",
        Device::Wgpu(_) if cfg!(feature = "wgpu") => {
            "no Vulkan, Metal or DirectX 12 driver offers a GPU"
        }
        Device::Wgpu(_) => "this build was made without the wgpu feature",
        _ if BACK_ENDS.is_empty() => "this build was made without the cuda and wgpu features",
        _ => "no GPU was found",
    }
}

fn start_on<D: Driver>(
    index: usize,
    info: &DeviceInfo,
    board: Board,
    settings: &Settings,
) -> Started {
    let prepared = Card::<D>::open(index, info).and_then(|card| {
        let (driver, size) = (&card.driver, (board.width(), board.height()));
        let plan =
            Plan::new(driver.shape(&settings.any_rule(), size), size, driver.largest_buffer());
        prepare(card, &plan, &board, settings)
    });
    match prepared {
        Ok(resident) => Ok(Box::new(Gpu::new(resident, board, settings))),
        Err(error) => Err((board, error)),
    }
}
