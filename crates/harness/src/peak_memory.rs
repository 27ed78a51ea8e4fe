//! Measures peak resident memory. The figures come from `/proc`, so only Linux has them.
#![cfg_attr(
    all(target_os = "linux", target_env = "gnu"),
    expect(unsafe_code, reason = "a call into the C library")
)]

use std::fmt::Display;

/// Reads the size called `field` from `/proc/<process>/status`, and returns it in bytes.
fn status_bytes(process: impl Display, field: &str) -> Option<u64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let kibibytes = status.lines().find_map(|line| line.strip_prefix(field)?.strip_suffix("kB"))?;
    Some(kibibytes.trim().parse::<u64>().ok()? << 10)
}

/// Returns the peak resident memory of the running process `id` so far, in bytes.
pub(crate) fn of_process(id: u32) -> Option<u64> {
    status_bytes(id, "VmHWM:")
}

/// Runs `work`, and returns its result and the most bytes by which this process's resident memory
/// grew meanwhile. The growth is `None` if the system does not report it.
pub(crate) fn during<R>(work: impl FnOnce() -> R) -> (R, Option<u64>) {
    // Return freed memory to the system first. Otherwise `work` could reuse what an earlier
    // contender freed, and that would not show as growth.
    // SAFETY: it takes no pointers, and may be called at any time from any thread.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        libc::malloc_trim(0)
    };
    // Writing 5 to this file resets the peak, `VmHWM`.
    let is_reset =
        cfg!(target_os = "linux") && std::fs::write("/proc/self/clear_refs", "5").is_ok();
    let before = status_bytes("self", "VmRSS:").filter(|_| is_reset);
    let result = work();
    let peak = status_bytes("self", "VmHWM:");
    (result, before.zip(peak).map(|(before, peak)| peak.saturating_sub(before)))
}
