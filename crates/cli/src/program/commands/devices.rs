//! `swarlife devices`: lists the devices that `--device` can name on this machine.

use anyhow::Result;
use clap::Args;
use serde::Serialize;
use std::io::Write;
use swarlife_core::{Device, Isa, Workers};
use swarlife_runner::report::messages::say;
use swarlife_universe::printing::counted;

#[derive(Args)]
pub struct DevicesArguments {
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

/// The result of the search for GPUs, as `--json` prints it.
#[derive(Serialize)]
struct Listing {
    /// The GPUs that were found, with the most preferred first.
    devices: Vec<ListedGpu>,
    /// The reasons why installed drivers offer no GPU.
    problems: Vec<String>,
}

/// One GPU in the listing.
#[derive(Serialize)]
struct ListedGpu {
    /// The value of `--device` that selects this GPU.
    device: String,
    name: String,
    /// The API through which the GPU is reached.
    interface: String,
    /// Whether the device is emulated on the CPU.
    is_software: bool,
    memory_bytes: Option<u64>,
}

/// Runs the `devices` command, and prints the list as text or as JSON.
pub fn devices(arguments: &DevicesArguments) -> Result<()> {
    let mut listing = Listing { devices: Vec::new(), problems: Vec::new() };
    for survey in [Device::Cuda(None), Device::Wgpu(None)].map(swarlife_engines::survey) {
        listing.problems.extend(survey.problems.iter().map(ToString::to_string));
        listing.devices.extend(survey.devices.into_iter().map(|info| ListedGpu {
            device: info.device.to_string(),
            name: info.name,
            interface: info.interface,
            is_software: info.is_software,
            memory_bytes: info.memory,
        }));
    }
    let mut out = std::io::stdout().lock();
    if arguments.json {
        return Ok(writeln!(out, "{}", serde_json::to_string(&listing)?)?);
    }
    for ListedGpu { device, name, interface, is_software, memory_bytes } in &listing.devices {
        let memory = memory_bytes.map_or(String::new(), |bytes| {
            format!(", {:.1} GiB", bytes as f64 / f64::from(1 << 30))
        });
        let note =
            if *is_software { "; software, which is used only when it is named" } else { "" };
        writeln!(out, "{device:8}{name}, through {interface}{memory}{note}")?;
    }
    writeln!(out, "{:8}{}, {}", "cpu", counted(Workers::all().count(), "thread"), Isa::best())?;
    listing.problems.iter().for_each(|problem| say(format_args!("warning: {problem}")));
    if listing.devices.iter().all(|gpu| gpu.is_software) {
        let has_back_end = cfg!(any(feature = "cuda", feature = "wgpu"));
        say(if has_back_end {
            "No GPU was found."
        } else {
            "This build was made without the cuda and wgpu features."
        });
    }
    Ok(())
}
