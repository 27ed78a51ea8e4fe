//! Measures the logic ceiling: the speed that one core would reach if it executed nothing but the
//! logic gates of Life's circuit, with no loads, stores or shifts.
#![cfg_attr(
    any(target_arch = "x86_64", target_arch = "aarch64"),
    expect(unsafe_code, reason = "loops that the compiler must not simplify")
)]

use std::time::Instant;
use swarlife_core::Isa;

/// The number of times that the assembly loop repeats in one timing.
const ITERATIONS: u64 = 2_000_000;
/// The number of independent instructions in the loop's body, enough to keep every vector unit
/// busy. It must match the `.irp` lists in [`run_gate_loop`].
const CHAINS: u64 = 12;

/// Returns the cell updates a second that one core would reach with `isa` if it executed only
/// Life's logic gates, from the best of several short timings. Returns `None` for
/// [`Isa::Portable`], or if the processor lacks `isa`.
pub fn measure(isa: Isa) -> Option<f64> {
    // The cells in one vector, and the gates that Life's circuit needs for each cell.
    let (cells, gates) = match isa {
        Isa::Neon => (128.0, 16.0),
        Isa::Avx2 => (256.0, 16.0),
        Isa::Avx512 => (512.0, 7.5),
        _ => return None,
    };
    let timing = |_| {
        let start = Instant::now();
        run_gate_loop(isa).then(|| (ITERATIONS * CHAINS) as f64 / start.elapsed().as_secs_f64())
    };
    Some((0..20).map_while(timing).reduce(f64::max)? * cells / gates)
}

/// Executes `ITERATIONS * CHAINS` logic instructions of `isa`. Returns false, having done nothing,
/// if the processor lacks `isa` or there is no loop for it.
fn run_gate_loop(isa: Isa) -> bool {
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    macro_rules! chains {
        ($gate:literal, $($rest:literal),*) => {{
            // SAFETY: the processor was just found to have the instructions, and the loop touches
            // only registers that it declares.
            unsafe {
                #[cfg(target_arch = "x86_64")]
                std::arch::asm!(
                    "2:", ".irp chain, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11", $gate, ".endr", $($rest,)*
                    inout("rcx") ITERATIONS => _, clobber_abi("sysv64"),
                );
                #[cfg(target_arch = "aarch64")]
                std::arch::asm!(
                    "2:", ".irp chain, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11", $gate, ".endr", $($rest,)*
                    inout("x0") ITERATIONS => _, clobber_abi("C"),
                );
            }
            true
        }};
    }
    match isa {
        _ if !isa.is_available() => false,
        #[cfg(target_arch = "x86_64")]
        Isa::Avx2 => {
            chains!(r"vpxor ymm\chain, ymm\chain, ymm15", "dec rcx", "jnz 2b", "vzeroupper")
        }
        #[cfg(target_arch = "x86_64")]
        Isa::Avx512 => {
            chains!(r"vpternlogd zmm\chain, zmm14, zmm15, 0x96", "dec rcx", "jnz 2b", "vzeroupper")
        }
        #[cfg(target_arch = "aarch64")]
        Isa::Neon => {
            chains!(r"eor v\chain\().16b, v\chain\().16b, v31.16b", "subs x0, x0, 1", "b.ne 2b")
        }
        _ => false,
    }
}
