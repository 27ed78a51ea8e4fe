//! The logic ceiling: what one core would reach if it did nothing but a 16-gate circuit.
#![cfg_attr(
    target_arch = "x86_64",
    expect(unsafe_code, reason = "a loop that the compiler must not simplify")
)]

/// Cell updates a second, from the best of several short timings. None without AVX2.
pub fn measure() -> Option<f64> {
    const CELLS_PER_INSTRUCTION: f64 = 256.0;
    const GATES: f64 = 16.0;
    let best = (0..20).map_while(|_| logic_instructions_per_second()).reduce(f64::max)?;
    Some(best * CELLS_PER_INSTRUCTION / GATES)
}

#[cfg(target_arch = "x86_64")]
fn logic_instructions_per_second() -> Option<f64> {
    const ROUNDS: u64 = 2_000_000;
    /// Independent chains, enough to fill every vector pipe.
    const CHAINS: u64 = 12;
    if !is_x86_feature_detected!("avx2") {
        return None;
    }
    let start = std::time::Instant::now();
    // SAFETY: AVX2 was just checked, and the loop touches only registers that it declares.
    unsafe {
        std::arch::asm!(
            "2:",
            ".irp chain, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11",
            r"vpxor ymm\chain, ymm\chain, ymm15",
            ".endr",
            "dec rcx",
            "jnz 2b",
            "vzeroupper",
            inout("rcx") ROUNDS => _,
            clobber_abi("sysv64"),
        );
    }
    Some((ROUNDS * CHAINS) as f64 / start.elapsed().as_secs_f64())
}

#[cfg(not(target_arch = "x86_64"))]
fn logic_instructions_per_second() -> Option<f64> {
    None
}
