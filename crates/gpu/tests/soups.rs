//! Runs the soups with known results on a GPU, with the plans that users get.
#![cfg(target_os = "linux")]

use swarlife_core::Device;
use swarlife_tests::{known_soups, skip};

/// Checks the soups that have fewer than `most_updates` cell updates, and returns their number.
fn check(device: Device, most_updates: f64) -> usize {
    let soups = known_soups().filter(|soup| soup.updates() < most_updates);
    soups
        .map(|soup| soup.check(swarlife_engines::gpu(), &soup.settings.clone().with_device(device)))
        .count()
}

#[test]
fn the_small_soups_are_reproduced_through_cuda() {
    cuda_stand_in::install();
    assert_eq!(check(Device::Cuda(None), 1e9), 38);
}

#[test]
#[ignore = "takes minutes; run `cargo test --release -p swarlife-gpu -- --ignored`"]
fn most_soups_are_reproduced_through_cuda() {
    cuda_stand_in::install();
    assert_eq!(check(Device::Cuda(None), 2e11), 43);
}

#[test]
#[ignore = "takes minutes; run `cargo test --release -p swarlife-gpu -- --ignored`"]
fn most_soups_are_reproduced_through_wgpu() {
    if swarlife_gpu::survey(Device::Wgpu(None)).devices.is_empty() {
        return skip("the soups through wgpu", "there is no adapter");
    }
    assert_eq!(check(Device::Wgpu(None), 2e11), 43);
}
