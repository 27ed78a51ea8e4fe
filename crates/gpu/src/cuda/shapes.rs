//! Chooses the kernel's [`Shape`] from the properties that an NVIDIA GPU reports.
//!
//! Wide units need the fewest shifts, deep pipelines need the least memory traffic, and small
//! shapes take the least time to fill. No shape is always best, so the time of each is estimated.
//! The constants were fitted to a prototype of this kernel on an H100.

use crate::kernel::{FAST_TURN_ROWS, Shape, Sides};
use swarlife_core::{AnyRule, RuleCircuit};

/// The kernel's variants, as the words of a row that a thread holds and the generations of a
/// launch, starting with the best on a large board. With Life, the first two take nearly all of a
/// thread's 255 registers.
const SHAPES: [(u32, u32); 4] = [(4, 8), (2, 16), (2, 8), (1, 8)];
/// A later variant of the kernel is chosen only if its estimated time is less than this share of an
/// earlier one's.
const CLEAR_GAIN: f64 = 0.95;
const LAUNCH_SECONDS: f64 = 4e-6;
/// The cost, in logic gates, of the two shifts and two warp shuffles with which a thread gets the
/// cells beside its part of a row.
const ROW_ENDS: f64 = 3.5;
/// The clock cycles that a scheduler takes for one gate of a warp.
const GATE_CYCLES: f64 = 2.0;
/// The share of the peak gate rate that is reached with one and with two blocks on a
/// multiprocessor.
const BUSY: [f64; 2] = [0.7, 0.87];
const USABLE_BANDWIDTH: f64 = 0.8;

/// The properties of a GPU that decide which variant of the kernel is fastest on it.
#[derive(Clone, Copy)]
pub struct Properties {
    /// The major number of the compute capability, such as 9 for an H100.
    pub generation: u32,
    pub multiprocessors: usize,
    /// The clock rate, in hertz.
    pub clock: f64,
    /// The memory bandwidth, in bytes a second.
    pub bandwidth: f64,
    pub cache_bytes: f64,
}

/// Returns the kernel's variants (words for each thread, generations for each launch) that do not
/// run out of registers with this rule, on a GPU whose compute capability has the major number
/// `generation`.
pub fn for_rule(rule: &AnyRule, generation: u32) -> [Shape; SHAPES.len()] {
    let is_large = gates_a_cell(rule) > gates_a_cell(&AnyRule::default()) || rule.has_b0();
    SHAPES.map(|(words, depth)| {
        // The compilers for Maxwell and Pascal need more registers for every shape, and the one for
        // sm_120 needs more for the deepest.
        let is_tight = generation < 7 || (generation >= 12 && depth == 16);
        let quarters = 4 - u32::from(is_large) - u32::from(is_tight);
        Shape { words, depth: depth / 4 * quarters, sides: Sides::Shuffled }
    })
}

fn gates_a_cell(rule: &AnyRule) -> f64 {
    let circuit = RuleCircuit::with_three_inputs(rule);
    circuit.line().gates().len() as f64 + circuit.pair().gates().len() as f64 / 2.0
}

/// Returns the most cell updates a second that a GPU's logic gates could do for Life.
///
/// The arguments are the major number of its compute capability, its multiprocessors, and its clock
/// in kilohertz. The result is `None` if one is unknown, and also before Volta (number 7), because
/// the rate of gates then differs from model to model.
pub fn logic_ceiling([major, multiprocessors, kilohertz]: [Option<i32>; 3]) -> Option<u64> {
    const SCHEDULERS: f64 = 4.0;
    const CELLS_IN_A_WARP: f64 = 32.0 * 32.0;
    let cycles = 1e3 * f64::from(kilohertz?) * f64::from(multiprocessors?) * SCHEDULERS;
    let ceiling = cycles / GATE_CYCLES * CELLS_IN_A_WARP / gates_a_cell(&AnyRule::default());
    Some(ceiling as u64).filter(|&ceiling| ceiling > 0 && major >= Some(7))
}

impl Properties {
    /// Returns the kernel's variant (words for each thread, generations for each launch) that is
    /// estimated to be fastest for `rule` on a board of this `size`.
    pub fn best_shape(self, rule: &AnyRule, size: (usize, usize)) -> Shape {
        let gates = gates_a_cell(rule);
        let seconds = |shape| self.seconds_a_generation(shape, gates, size);
        let [first, others @ ..] = for_rule(rule, self.generation);
        others.into_iter().fold(first, |best, shape| {
            if seconds(shape) < CLEAR_GAIN * seconds(best) { shape } else { best }
        })
    }

    fn seconds_a_generation(
        self,
        shape: Shape,
        gates: f64,
        (width, height): (usize, usize),
    ) -> f64 {
        let (stride, depth) = (shape.packing().stride(width), f64::from(shape.depth));
        let row_cycles = depth * (gates * f64::from(shape.words) + ROW_ENDS) * GATE_CYCLES;
        let computing = (1..).zip(BUSY).map(|(blocks_each, busy)| {
            let threads = self.multiprocessors * blocks_each * shape.owners_in_a_block() as usize;
            let rows = height
                .div_ceil((threads / stride).max(1))
                .next_multiple_of(FAST_TURN_ROWS as usize);
            let waves = (stride as f64 / threads as f64).max(1.0);
            waves * (rows as f64 + 2.0 * depth) * row_cycles * blocks_each as f64
                / busy
                / self.clock
        });
        let bytes = 2.0 * width as f64 * height as f64 / 8.0;
        let moving = if bytes < self.cache_bytes {
            0.0
        } else {
            bytes / (USABLE_BANDWIDTH * self.bandwidth)
        };
        (LAUNCH_SECONDS + computing.fold(f64::MAX, f64::min).max(moving)) / depth
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Compares the GPU's theoretical top speed with a loop of nothing but gates, which gave
    /// 70.7e12 on an H100.
    #[test]
    fn the_ceiling_is_near_the_one_that_was_measured() {
        let ceiling = logic_ceiling([9, 132, 1_980_000].map(Some)).unwrap() as f64;
        assert!(
            (ceiling / 70.7e12 - 1.0).abs() < 0.02
                && logic_ceiling([6, 56, 1_300_000].map(Some)).is_none()
        );
    }

    #[test]
    fn slow_memory_gets_a_deep_shape_and_a_small_board_a_narrow_one() {
        let h100 = Properties {
            generation: 9,
            multiprocessors: 132,
            clock: 1.98e9,
            bandwidth: 3.35e12,
            cache_bytes: 5e7,
        };
        let desktop = Properties {
            generation: 8,
            multiprocessors: 128,
            clock: 2.5e9,
            bandwidth: 1e12,
            cache_bytes: 7e7,
        };
        let best = |gpu: Properties, side| {
            let Shape { words, depth, .. } = gpu.best_shape(&AnyRule::default(), (side, side));
            (words, depth)
        };
        assert_eq!([65_536, 16_384, 4096].map(|side| best(h100, side)), [(4, 8), (4, 8), (1, 8)]);
        assert_eq!(best(desktop, 65_536), (2, 16));
    }
}
