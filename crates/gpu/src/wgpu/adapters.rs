//! Lists wgpu's adapters, and chooses the kernel's parameters for each. wgpu reports little about
//! an adapter but its maker and kind.

use crate::driver::{GpuKind, ListedGpu};
use crate::kernel::{Shape, Sides};
use std::sync::LazyLock;
use swarlife_core::{AnyRule, Device, DeviceInfo, RuleCircuit};
use wgpu::{
    Adapter, AdapterInfo, Backend, DeviceType, Instance, InstanceDescriptor, InstanceFlags,
};

/// The PCI vendor ids of the two makers whose threads may have some 250 registers. Others have half.
const NVIDIA: u32 = 0x10de;
const AMD: u32 = 0x1002;

/// Returns all adapters, from the best.
pub fn all() -> &'static [Adapter] {
    static ALL: LazyLock<Vec<Adapter>> = LazyLock::new(|| {
        if Instance::enabled_backend_features().is_empty() {
            return Vec::new();
        }
        let mut descriptor = InstanceDescriptor::new_without_display_handle();
        descriptor.flags = InstanceFlags::empty();
        // Beyond its budget a GPU would go on in the host's memory, more slowly than the CPU.
        descriptor.memory_budget_thresholds.for_resource_creation = Some(97);
        let instance = Instance::new(descriptor.with_env());
        let mut adapters = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all()));
        adapters.sort_by_key(|adapter| class(adapter.get_info().device_type));
        adapters
    });
    &ALL
}

fn class(device_type: DeviceType) -> GpuKind {
    match device_type {
        DeviceType::DiscreteGpu => GpuKind::Discrete,
        DeviceType::Cpu => GpuKind::Software,
        _ => GpuKind::Integrated,
    }
}

/// Returns false on a Linux machine that has no GPU's device file.
///
/// Asking Vulkan instead would load every installed driver, and one that emulates a GPU takes 100
/// MB.
pub fn may_have_hardware() -> bool {
    let files = ["/dev/dri", "/dev/nvidiactl", "/dev/dxg", "/dev/mali0", "/dev/kgsl-3d0"];
    !cfg!(target_os = "linux") || files.iter().any(|file| std::path::Path::new(file).exists())
}

pub fn describe((index, adapter): (usize, &Adapter)) -> ListedGpu {
    let AdapterInfo { name, backend, device_type, vendor, device_pci_bus_id, .. } =
        adapter.get_info();
    let interface = match backend {
        Backend::Vulkan => "Vulkan",
        Backend::Metal => "Metal",
        Backend::Dx12 => "DirectX 12",
        other => other.to_str(),
    };
    let mut info = DeviceInfo::new(Device::Wgpu(Some(index)), name, interface);
    info.is_software = device_type == DeviceType::Cpu;
    // The part after the dot is the PCI function, which CUDA does not report.
    let pci_address = device_pci_bus_id.split_once('.').map(|(address, _)| address.to_lowercase());
    ListedGpu { info, class: class(device_type), is_nvidia: vendor == NVIDIA, pci_address }
}

/// Returns the kernel's variant with the most work for each thread that keeps a rule's logic in
/// registers, on a GPU with this PCI vendor id. The limits were found with Mesa's compiler for
/// AMD's Navi 21.
pub fn shape(vendor: u32, rule: &AnyRule) -> Shape {
    let has_many_registers = [NVIDIA, AMD].contains(&vendor);
    let gates_for_two_cells = RuleCircuit::with_two_inputs(rule).pair().gates().len();
    let (words, depth) = match (has_many_registers, gates_for_two_cells) {
        (true, ..=24) => (4, 8),
        (true, 25..=56) => (4, 6),
        (true, 57..=128) => (4, 4),
        (true, _) => (2, 6),
        (false, ..=56) => (2, 4),
        (false, _) => (2, 2),
    };
    Shape { words, depth, sides: Sides::Overlapped }
}

/// Returns the numbers of blocks to try on an adapter. The number of its cores is unknown, so they
/// cover a wide range in steps of about a quarter.
pub fn block_counts(info: &AdapterInfo) -> Vec<usize> {
    let (least, most) = match info.device_type {
        DeviceType::Cpu => {
            return vec![8 * std::thread::available_parallelism().map_or(1, usize::from)];
        }
        DeviceType::DiscreteGpu => (128, 2048),
        _ => (32, 1024),
    };
    std::iter::successors(Some(most), |blocks| Some(blocks * 4 / 5))
        .take_while(|&blocks| blocks >= least)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// For each of the last two rules, the next larger variant of the kernel spills registers on
    /// Navi 21.
    #[test]
    fn a_larger_circuit_gets_a_smaller_shape() {
        let rules =
            ["B3/S23", "B36/S23", "B2-a/S12", "B2ce3aiy4ikq5cjn6ak/S1e2-ak3cnqy4ejtw5-ar6c"];
        let shapes =
            rules.map(|rule| shape(AMD, &rule.parse().unwrap())).map(|it| (it.words, it.depth));
        assert_eq!(shapes, [(4, 8), (4, 6), (4, 4), (2, 6)]);
    }
}
