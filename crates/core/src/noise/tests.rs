//! Checks the generator against published values and the reference, and tests its statistics.

use super::philox::generate_one;
use super::*;
use crate::simd::{Portable, Word, WordJob, on_every_word};
use swarlife_reference as reference;

#[test]
fn philox_gives_the_known_answers_of_random123() {
    assert_eq!(generate_one(0, [0; 4]), [0xe169c58d_6627e8d5, 0x9b00dbd8_bc57ac4c]);
    assert_eq!(generate_one(u64::MAX, [0xffffffff; 4]), [0x41c83b0e_408f276d, 0x6d5451fd_a20bc7c6]);
    assert_eq!(
        generate_one(0x299f31d0_a4093822, [0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344]),
        [0x94fdcceb_d16cfe09, 0x24126ea1_5001e420]
    );
}

#[derive(Clone)]
struct CheckAgainstReference;

impl WordJob for CheckAgainstReference {
    type Output = ();

    fn run<W: Word>(self) {
        let (seed, generation) = (0xFEDC_BA98_7654_3210, (5 << 32) + 9);
        for probability in [0.0, 2e-4, 0.01, 0.0624, 0.0625, 0.25, 0.3, 0.5, 0.51, 0.9, 0.999, 1.0]
        {
            let cells = RandomCells::new(probability, seed, 1, &None);
            let expected = reference::random_cells(probability, seed, 1, generation, (640, 128));
            let (mut block, mut listed) = ([0; 64], Vec::new());
            for (column, stripe) in (0..10).flat_map(|column| [(column, 0), (column, 1)]) {
                cells.fill_block::<W>(generation, (column, stripe), 0..64, &mut block);
                for (x, y) in (0..64).flat_map(|x| (0..64).map(move |y| (x, y))) {
                    let is_chosen = expected.get(64 * column + x, 64 * stripe + y);
                    assert_eq!(block[y] >> x & 1 == 1, is_chosen, "{probability}");
                }
            }
            if cells.is_rare() {
                cells.list::<W>(generation, (1..10, 1), &mut listed);
                listed.sort_unstable();
                let all = (64..640).flat_map(|x| (64..128).map(move |y| (x, y)));
                assert_eq!(listed, all.filter(|&(x, y)| expected.get(x, y)).collect::<Vec<_>>());
            }
        }
    }
}

#[test]
fn every_word_chooses_the_cells_that_the_reference_does() {
    on_every_word(CheckAgainstReference);
}

/// Returns the rows of a strip of 256 blocks, one above the other.
fn strip(cells: &RandomCells, generation: u64, column: usize) -> Vec<u64> {
    let block = |stripe| {
        let mut block = [0; 64];
        cells.fill_block::<Portable<2>>(generation, (column, stripe), 0..64, &mut block);
        block
    };
    (0..256).flat_map(block).collect()
}

/// Returns the correlation between the bits of two strips, in standard errors.
fn correlation(one: &[u64], other: &[u64], probability: f64) -> f64 {
    let values = |word: u64| (0..64).map(move |x| (word >> x & 1) as f64 - probability);
    let pairs = one.iter().zip(other).flat_map(|(&one, &other)| values(one).zip(values(other)));
    let count = 64.0 * one.len().min(other.len()) as f64;
    pairs.map(|(one, other)| one * other).sum::<f64>()
        / (probability * (1.0 - probability) * count.sqrt())
}

#[test]
fn cells_generations_seeds_and_purposes_are_uncorrelated() {
    for probability in [0.01, 0.06, 0.3, 0.5, 0.9] {
        let cells = |seed, purpose| RandomCells::new(probability, seed, purpose, &None);
        let own = strip(&cells(1, 0), 7, 2);
        let count: f64 = own.iter().map(|row| f64::from(row.count_ones())).sum();
        let mean = probability * 64.0 * own.len() as f64;
        assert!((count - mean).abs() < 4.0 * (mean * (1.0 - probability)).sqrt(), "{probability}");

        let turned = |by: u32| own.iter().map(|row| row.rotate_left(by)).collect::<Vec<_>>();
        let others = [
            turned(1),
            turned(32),
            own[1..].to_vec(),
            turned(1)[1..].to_vec(),
            own[64..].to_vec(),
            strip(&cells(1, 0), 7, 3),
            strip(&cells(1, 0), 8, 2),
            strip(&cells(1, 0), 7 + (1 << 32), 2),
            strip(&cells(2, 0), 7, 2),
            strip(&cells(2, 0), 6, 2),
            strip(&cells(1 + (1 << 32), 0), 7, 2),
            strip(&cells(1, 1), 7, 2),
        ];
        for (index, other) in others.iter().enumerate() {
            let errors = correlation(&own, other, probability);
            assert!(errors.abs() < 4.0, "pair {index} at {probability}: {errors} standard errors");
        }
        assert!(correlation(&own, &own, probability) > 500.0);
    }
}

#[test]
fn the_cells_of_a_block_vary_as_independent_cells_do() {
    let cells = RandomCells::new(0.02, 1, 1, &None);
    let rows: Vec<u64> = (0..40).flat_map(|generation| strip(&cells, generation, 0)).collect();
    let count = |block: &[u64]| block.iter().map(|row| f64::from(row.count_ones())).sum::<f64>();
    let squares: f64 = rows.chunks(64).map(|block| (count(block) - 81.92).powi(2)).sum();
    let ratio = squares / (40.0 * 256.0) / (81.92 * 0.98);
    assert!((ratio - 1.0).abs() < 0.05, "the variance is {ratio} of a binomial's");
}

#[test]
fn a_tiny_probability_is_honoured() {
    // 2^36 cells are expected to have 64 flips.
    let (cells, mut listed) = (RandomCells::new(0.5f64.powi(30), 1, 1, &None), Vec::new());
    (0..1 << 12).for_each(|at| cells.list::<Portable<2>>(at, (0..1 << 12, 0), &mut listed));
    assert!((40..90).contains(&listed.len()), "{}", listed.len());
}

#[test]
fn a_probability_outside_0_to_1_is_refused() {
    for wrong in [-0.1, 1.0001, f64::NAN] {
        assert!(Noise::default().with_update_probability(wrong).is_err());
        assert!(Noise::default().with_flip_probability(wrong).is_err());
    }
}
