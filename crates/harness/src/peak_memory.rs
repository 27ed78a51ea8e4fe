//! The most resident memory that some work takes. Only Linux tells.
#![cfg_attr(
    all(target_os = "linux", target_env = "gnu"),
    expect(unsafe_code, reason = "a call into the C library")
)]

use std::fmt::Display;

fn status_bytes(process: impl Display, field: &str) -> Option<u64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let kibibytes = status.lines().find_map(|line| line.strip_prefix(field)?.strip_suffix("kB"))?;
    Some(kibibytes.trim().parse::<u64>().ok()? << 10)
}

pub(crate) fn of_process(id: u32) -> Option<u64> {
    status_bytes(id, "VmHWM:")
}

/// How far this process grows during `work`.
pub(crate) fn during<R>(work: impl FnOnce() -> R) -> (R, Option<u64>) {
    // Memory that an earlier contender freed would be reused without showing.
    // SAFETY: it takes no pointers, and may be called at any time from any thread.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        libc::malloc_trim(0)
    };
    // This resets the high-water mark.
    let is_reset =
        cfg!(target_os = "linux") && std::fs::write("/proc/self/clear_refs", "5").is_ok();
    let before = status_bytes("self", "VmRSS:").filter(|_| is_reset);
    let result = work();
    (
        result,
        before
            .zip(status_bytes("self", "VmHWM:"))
            .map(|(before, peak)| peak.saturating_sub(before)),
    )
}
