//! Tests of GPUs that lose work, that belong to another process, or that other libraries use too.

use super::{software_adapter, stand_in};
use crate::back_ends::{BackEnd, GpuFinder};
use crate::card::{Card, lock};
use crate::cuda::Cuda;
use crate::devices::start_on_the_first_that_works;
use crate::driver::{Driver, GpuKind};
use crate::engine::{Gpu, prepare};
use crate::kernel::{Shape, Sides};
use crate::plan::Plan;
use crate::wgpu::Wgpu;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};
use swarlife_core::{
    Board, Device, Engine, Error, Observer, Result, Sampler, Settings, Soup, Topology, Workers,
};

fn soup() -> Board {
    Soup::new(1).board(99, 99, &Workers::one()).unwrap()
}

/// Opens the software adapter anew under another index, so that other tests keep theirs.
fn private_adapter(test: &str, false_index: usize) -> Option<Arc<Card<Wgpu>>> {
    let (index, mut info) = software_adapter(test)?;
    info.device = Device::Wgpu(Some(false_index));
    Some(Card::open(index, &info).unwrap())
}

fn start(card: &Arc<Card<Wgpu>>) -> Result<Gpu<Wgpu>> {
    let settings = Settings::default().with_topology(Topology::Torus);
    let plan = Plan::new(Shape { words: 1, depth: 2, sides: Sides::Overlapped }, (99, 99), 1 << 25);
    Ok(Gpu::new(prepare(card.clone(), &plan, &soup(), &settings)?, soup(), &settings))
}

#[test]
fn a_lost_adapter_gives_errors_and_no_board() {
    let Some(card) = private_adapter("losing an adapter", 1000) else { return };
    let mut engine = start(&card).unwrap();
    engine.advance(5).unwrap();
    card.driver.lose();
    assert!(matches!(engine.advance(5), Err(Error::Device(_))));
    assert!(engine.try_board().is_err() && engine.try_population().is_err());
}

#[test]
fn every_dispatch_or_submission_that_is_dropped_is_noticed() {
    let Some(card) = private_adapter("dropping work", 1001) else { return };
    let job = || {
        let mut engine = start(&card)?;
        let mut ignore = |_, _| ();
        engine.advance_sampled(
            9,
            &mut Sampler::new(0, 5, 99.try_into().unwrap(), &mut ignore),
            &(),
        )?;
        engine.try_board().map(drop)
    };
    job().unwrap();
    for dropped in 0.. {
        card.driver.until_dropped_work.store(dropped, Relaxed);
        let outcome = job();
        if card.driver.until_dropped_work.load(Relaxed) >= 0 {
            // The job has less work than that, so nothing was dropped.
            assert!(outcome.is_ok() && dropped > 20);
            break;
        }
        assert!(outcome.unwrap_err().to_string().contains("dropped or killed"), "{dropped}");
    }
}

#[test]
fn the_callers_cuda_context_is_left_as_it_was() {
    stand_in();
    let job = || {
        let mut engine =
            crate::start(soup(), &Settings::default().with_device(Device::Cuda(None))).unwrap();
        engine.advance(9).unwrap();
        engine.try_board().unwrap();
    };
    assert_eq!(cuda_stand_in::context_after(0xF00, job), 0xF00);
}

#[test]
fn compiling_is_timed_apart() {
    stand_in();
    let mut engine =
        crate::start(soup(), &Settings::default().with_device(Device::Cuda(None))).unwrap();
    assert!(engine.time_spent_compiling().is_zero());
    engine.advance(9).unwrap();
    assert!(!engine.time_spent_compiling().is_zero());
}

/// Returns wgpu with its software adapter disguised as a real card of this maker on this PCI bus.
/// The stand-in for CUDA has its card on bus 1.
fn disguised_wgpu<const IS_NVIDIA: bool, const BUS: u8>() -> BackEnd {
    BackEnd {
        list: || {
            let mut all = Wgpu::list()?.unwrap();
            for listed in &mut all {
                listed.class = GpuKind::Integrated;
                listed.is_nvidia = IS_NVIDIA;
                listed.pci_address = Some(format!("0000:{BUS:02x}:00"));
            }
            Some(Ok(all))
        },
        may_have_hardware: || true,
        ..BackEnd::new::<Wgpu>(Device::Wgpu)
    }
}

#[derive(Default)]
struct Warnings(Mutex<Vec<String>>);

impl Observer for Warnings {
    fn warned(&self, message: &str) {
        lock(&self.0).push(message.to_owned());
    }
}

/// Runs a few generations, and returns the warnings or the error.
fn run_on(
    back_ends: &[BackEnd],
    are_nvidia_cards_restricted: bool,
    device: Device,
) -> Result<Vec<String>, String> {
    let finder = GpuFinder { back_ends, are_nvidia_cards_restricted };
    let started =
        start_on_the_first_that_works(finder, soup(), &Settings::default().with_device(device));
    let mut engine = started.map_err(|(_, error)| error.to_string())?;
    let warnings = Warnings::default();
    (0..2).for_each(|_| assert_eq!(engine.advance_observed(4, &warnings).unwrap(), 4));
    Ok(warnings.0.into_inner().unwrap())
}

#[test]
fn a_hidden_or_busy_card_is_not_taken_through_wgpu_and_a_fallback_is_announced() {
    stand_in();
    if software_adapter("choosing among cards").is_none() {
        return;
    }
    let cuda = BackEnd::new::<Cuda>(Device::Cuda);
    let busy = BackEnd { open: |_, _| Err(Error::Device("it is busy".into())), ..cuda };
    let (same_card, other_nvidia_card) = (disguised_wgpu::<true, 1>(), disguised_wgpu::<true, 2>());
    let other_maker = disguised_wgpu::<false, 2>();
    let refusal = Err("it is busy".to_owned());

    assert_eq!(run_on(&[busy, same_card], false, Device::Auto), refusal);
    assert_eq!(run_on(&[busy, other_nvidia_card], true, Device::Auto), refusal);
    let named = run_on(&[cuda, other_nvidia_card], true, Device::Wgpu(Some(0)));
    assert!(named.unwrap_err().starts_with("CUDA_VISIBLE_DEVICES hides wgpu:0"));
    assert_eq!(run_on(&[cuda, same_card], true, Device::Wgpu(None)), Ok(Vec::new()));
    for (lesser, is_restricted) in [(other_nvidia_card, false), (other_maker, true)] {
        let warnings = run_on(&[busy, lesser], is_restricted, Device::Auto).unwrap();
        assert!(warnings.len() == 1 && warnings[0].starts_with("it is busy; using wgpu:0"));
    }
}
