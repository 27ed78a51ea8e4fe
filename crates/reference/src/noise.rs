//! Random updates and flips, cell by cell, as `docs/noise.md` specifies them.

use crate::{Edges, Grid, Rule};

/// Returns the 128 random bits that the generator Philox4x32-10 gives for `counter` under `key`.
fn philox(key: u64, mut counter: [u32; 4]) -> u128 {
    let mut key = [key as u32, (key >> 32) as u32];
    for _ in 0..10 {
        let first = 0xD251_1F53 * u64::from(counter[0]);
        let second = 0xCD9E_8D57 * u64::from(counter[2]);
        counter = [
            (second >> 32) as u32 ^ counter[1] ^ key[0],
            second as u32,
            (first >> 32) as u32 ^ counter[3] ^ key[1],
            first as u32,
        ];
        key = [key[0].wrapping_add(0x9E37_79B9), key[1].wrapping_add(0xBB67_AE85)];
    }
    counter.iter().rev().fold(0, |bits, &number| bits << 32 | u128::from(number))
}

/// Returns the number of events that the Poisson distribution with this `mean` gives for a `uniform`
/// random number from 0 to 1.
fn poisson(mean: f64, uniform: f64) -> usize {
    let (mut term, mut sums) = (1.0, vec![1.0]);
    for count in 1..512 {
        term *= mean / count as f64;
        sums.push(sums[count - 1] + term);
    }
    sums.iter().filter(|&sum| sum / sums[511] <= uniform).count()
}

/// Returns a grid in which each cell is alive with `probability`. `purpose` is 0 for the cells that are
/// updated in the step from `generation` to the next, and 1 for those that are flipped.
pub fn random_cells(
    probability: f64,
    seed: u64,
    purpose: u32,
    generation: u64,
    (width, height): (usize, usize),
) -> Grid {
    let bits = probability.to_bits();
    let key = philox(seed, [bits as u32, (bits >> 32) as u32, purpose, 0]) as u64;
    let random = |row: usize, column: usize, index: usize| {
        let place = (256 * column + index) as u32;
        philox(key, [generation as u32, (generation >> 32) as u32, row as u32, place])
    };
    let smaller = probability.min(1.0 - probability);
    let sixty_fourths = if smaller < 1.0 / 16.0 { 0.0 } else { (64.0 * smaller).floor() };
    let remainder = (smaller - sixty_fourths / 64.0) / (1.0 - sixty_fourths / 64.0);
    let logarithm = (1..=16).rev().fold(0.0, |sum, k| remainder * (1.0 / f64::from(k) + sum));

    let mut cells = Vec::new();
    for y in 0..height {
        for column in 0..width.div_ceil(64) {
            let numbers = [0, 1, 2].map(|index| random(y, column, index));
            for x in 0..(width - 64 * column).min(64) {
                let digit = |place: usize| numbers[place / 2] >> (64 * (place % 2) + x) & 1;
                let number: u128 = (0..6).map(|place| digit(place) << place).sum();
                cells.push(number as f64 + sixty_fourths >= 64.0);
            }
        }
    }
    for stripe in 0..height.div_ceil(64) {
        for column in 0..width.div_ceil(64) {
            let uniform = (random(stripe, column, 3) as u64 >> 11) as f64 / (1u64 << 53) as f64;
            for point in 0..poisson(4096.0 * logarithm, uniform) {
                let bits = (random(stripe, column, 4 + point / 8) >> (16 * (point % 8))) as usize;
                let (x, y) = (64 * column + bits % 64, 64 * stripe + bits / 64 % 64);
                if x < width && y < height {
                    cells[y * width + x] = true;
                }
            }
        }
    }
    Grid::from_fn(width, height, |x, y| cells[y * width + x] != (probability > 0.5))
}

/// The probabilities with which cells are updated and flipped, and the seed of those random choices.
#[derive(Clone, Copy, Debug)]
pub struct Noise {
    /// The probability that a cell takes the rule's result.
    pub update_probability: f64,
    /// The probability that a cell is then inverted.
    pub flip_probability: f64,
    /// The seed of the random choices.
    pub seed: u64,
}

impl Grid {
    /// Returns the next generation as [`Grid::next`] does, but with random updates and flips.
    /// `generation` is the number of this grid's generation.
    pub fn next_with_noise(
        &self,
        rule: &Rule,
        edges: Edges,
        noise: Noise,
        generation: u64,
    ) -> Self {
        let size = (self.width, self.height);
        let updated = random_cells(noise.update_probability, noise.seed, 0, generation, size);
        let flipped = random_cells(noise.flip_probability, noise.seed, 1, generation, size);
        let next = self.next(rule, edges);
        Self::from_fn(self.width, self.height, |x, y| {
            let state = if updated.get(x, y) { next.get(x, y) } else { self.get(x, y) };
            state != flipped.get(x, y)
        })
    }
}
