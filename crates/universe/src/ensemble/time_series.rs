//! The means of many boards' densities and activities at chosen generations.

use serde::{Deserialize, Serialize};
use std::num::NonZeroU64;
use swarlife_core::CellCounts;

/// Returns 0, then about `per_decade` generations for each factor of ten, and then `last`. They are
/// evenly spaced on a logarithmic axis, apart from rounding.
pub fn logarithmic_times(last: u64, per_decade: NonZeroU64) -> Vec<u64> {
    let per_decade = per_decade.get().min(1000) as f64;
    let time = |step: u32| 10f64.powf(f64::from(step) / per_decade).round() as u64;
    let between = (0..).map(time).take_while(|&time| time < last);
    let mut times: Vec<u64> = [0].into_iter().chain(between).chain([last]).collect();
    times.dedup();
    times
}

/// The sum of some counts and that of their squares, and how many of the counts were not 0. They are exact,
/// so the order in which counts are added does not matter.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Moments(u128, u128, u64);

impl Moments {
    fn add(&mut self, count: u64) {
        self.0 += u128::from(count);
        self.1 = self.1.wrapping_add(u128::from(count) * u128::from(count));
        self.2 += u64::from(count > 0);
    }

    /// Returns the mean of this many `counts`, its standard error, and the share that were not 0. The
    /// first two are divided by `cells`, and the error is NaN for a single count.
    fn summary(self, counts: u64, cells: f64) -> [f64; 3] {
        let Self(sum, squares, positive) = self;
        // Measuring from the whole part of the mean keeps the subtraction exact.
        let (whole, rest) = (sum / u128::from(counts), sum % u128::from(counts));
        let around_whole = squares.wrapping_sub(whole.wrapping_mul(sum + rest)) as f64;
        let counts = counts as f64;
        let variance = (around_whole - (rest as f64).powi(2) / counts).max(0.0) / (counts - 1.0);
        [sum as f64 / counts / cells, (variance / counts).sqrt() / cells, positive as f64 / counts]
    }
}

/// The running means of the live and the changed cells of many boards, at each of some generations.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct TimeSeries {
    /// The number of boards that have been added.
    pub boards: u64,
    /// The sums of the populations and of the changed cells, at each generation.
    sums: Vec<[Moments; 2]>,
}

impl TimeSeries {
    /// The names of the numbers that [`TimeSeries::rows`] gives for each generation. The *activity* is the
    /// share of cells that changed in the last generation. `alive` is the share of boards that have a live
    /// cell, and `active` the share in which a cell changed.
    pub const COLUMNS: [&str; 6] =
        ["mean_density", "density_error", "mean_activity", "activity_error", "alive", "active"];
    /// The bytes that the sums take for each generation.
    pub const BYTES_PER_TIME: usize = size_of::<[Moments; 2]>();

    /// Adds one board's `counts`, which has an entry for each generation.
    pub fn add(&mut self, counts: &[CellCounts]) {
        self.sums.resize(counts.len(), Default::default());
        for ([live, changed], counts) in self.sums.iter_mut().zip(counts) {
            live.add(counts.population);
            changed.add(counts.changed);
        }
        self.boards += 1;
    }

    /// Returns the [columns](Self::COLUMNS) at each of `times`, for boards with this many `cells`. A number
    /// that is not defined, such as the activity at generation 0, is NaN.
    pub fn rows(&self, times: &[u64], cells: f64) -> impl Iterator<Item = [f64; 6]> {
        let sums = if self.boards == 0 { &[] } else { &self.sums[..] };
        sums.iter().zip(times).map(move |([live, changed], &time)| {
            let [density, density_error, alive] = live.summary(self.boards, cells);
            let [activity, activity_error, active] =
                if time == 0 { [f64::NAN; 3] } else { changed.summary(self.boards, cells) };
            [density, density_error, activity, activity_error, alive, active]
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_error_stays_exact_for_huge_counts_that_hardly_differ() {
        let mut moments = Moments::default();
        [0, 1, 2, 7].into_iter().for_each(|extra| moments.add((1 << 50) + extra));
        let [_, error, share] = moments.summary(4, 1.0);
        assert_eq!([error, share], [(29.0f64 / 3.0 / 4.0).sqrt(), 1.0]);
    }

    #[test]
    fn logarithmic_times_include_both_ends_once() {
        let times = |last| logarithmic_times(last, 3.try_into().unwrap());
        assert_eq!(times(100), [0, 1, 2, 5, 10, 22, 46, 100]);
        assert_eq!((times(0), times(u64::MAX).len()), (vec![0], 60));
    }
}
