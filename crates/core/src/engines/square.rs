//! The circuits, applied to one small square: the base case for algorithms that work on trees.

use crate::circuit::{Across, Blocks, Circuit, CircuitJob, Effort, Line, lined_up, with_circuit};
use crate::simd::{Word, WordJob};
use crate::{Result, Settings};

/// 16 rows of 16 cells, each with its leftmost cell in the least significant bit.
pub type Square = [u16; 16];

/// Advances 32x32 cells entirely in vector registers.
pub struct SquareStepper(Box<Advance>);

type Advance = dyn Fn(&mut [u32; 32], u32) + Send + Sync;

impl SquareStepper {
    /// For the rule and the instruction set in `settings`.
    pub fn new(settings: &Settings) -> Result<Self> {
        settings.check_isa()?;
        Ok(settings.isa.run(Build(settings)))
    }

    /// The middle of four squares (north-west, north-east, south-west, south-east) after
    /// `generations`. Panics above 8, since cells outside the four would then matter.
    #[inline]
    pub fn centre_after(&self, [nw, ne, sw, se]: [&Square; 4], generations: u32) -> Square {
        assert!(generations <= 8);
        let mut rows = [0; 32];
        for y in 0..16 {
            rows[y] = u32::from(nw[y]) | u32::from(ne[y]) << 16;
            rows[y + 16] = u32::from(sw[y]) | u32::from(se[y]) << 16;
        }
        if generations > 0 {
            self.0(&mut rows, generations);
        }
        std::array::from_fn(|y| (rows[y + 8] >> 8) as u16)
    }
}

struct Build<'a>(&'a Settings);

impl WordJob for Build<'_> {
    type Output = SquareStepper;

    fn run<W: Word>(self) -> SquareStepper {
        let rule = self.0.any_rule();
        if let Some(rule) = rule.as_outer_totalistic() {
            return with_circuit::<W, _>(rule, self);
        }
        let blocks = Blocks::<W>::new(&rule.table(), Across::Row, Effort::Quick);
        SquareStepper(Box::new(move |rows, generations| {
            W::enabled(
                #[inline(always)]
                || {
                    advance(
                        rows,
                        generations,
                        #[inline(always)]
                        |above, words, below| step_any_rule(&blocks, above, words, below),
                    )
                },
            );
        }))
    }
}

impl<W: Word> CircuitJob<W> for Build<'_> {
    type Output = SquareStepper;

    fn run<C: Circuit<W>>(self, circuit: C) -> SquareStepper {
        SquareStepper(Box::new(move |rows, generations| {
            W::enabled(
                #[inline(always)]
                || {
                    let mut circuit = circuit.clone();
                    advance(
                        rows,
                        generations,
                        #[inline(always)]
                        |above, words, below| step(&mut circuit, above, words, below),
                    )
                },
            );
        }))
    }
}

/// Rows are dealt out to the words like cards, two to a part, so that a row's neighbours are in
/// the adjacent words. Whatever shifts in at the edges never reaches the middle in time.
#[inline(always)]
fn advance<W: Word>(
    rows: &mut [u32; 32],
    generations: u32,
    mut step: impl FnMut(W, &mut [W; 8], W),
) {
    let count = 16 / W::PARTS;
    let mut words = [W::splat(0); 8];
    for (index, word) in words[..count].iter_mut().enumerate() {
        *word = W::from_fn(|part| {
            u64::from(rows[(2 * part * count + index) % 32])
                | u64::from(rows[((2 * part + 1) * count + index) % 32]) << 32
        });
    }
    let previous_part = W::from_fn(|part| W::part_name((part + W::PARTS - 1) % W::PARTS));
    let next_part = W::from_fn(|part| W::part_name((part + 1) % W::PARTS));
    for _ in 0..generations {
        let (first, last) = (words[0], words[count - 1]);
        let above = last.shift_left(32) | last.permute(previous_part).shift_right(32);
        let below = first.shift_right(32) | first.permute(next_part).shift_left(32);
        step(above, &mut words, below);
    }
    for y in 8..24 {
        rows[y] = (words[y % count].parts()[y / count / 2] >> (y / count % 2 * 32)) as u32;
    }
}

#[inline(always)]
fn step<W: Word, C: Circuit<W>>(circuit: &mut C, above: W, words: &mut [W; 8], below: W) {
    let count = 16 / W::PARTS;
    let (mut a, mut b) = (Line::along::<C>(above), Line::along::<C>(words[0]));
    for index in (0..count).step_by(2) {
        let (c, d) = (
            Line::along::<C>(words[index + 1]),
            Line::along::<C>(if index + 2 < count { words[index + 2] } else { below }),
        );
        words[index] = circuit.first(a, b, c, b.centre);
        words[index + 1] = circuit.second(b, c, d, c.centre);
        (a, b) = (c, d);
    }
}

#[inline(always)]
fn step_any_rule<W: Word>(blocks: &Blocks<W>, above: W, words: &mut [W; 8], below: W) {
    let (count, mut lines) = (16 / W::PARTS, [lined_up(above); 10]);
    for (line, &row) in lines[1..].iter_mut().zip(&words[..count]) {
        *line = lined_up(row);
    }
    lines[count + 1] = lined_up(below);
    blocks.run(&lines[..count + 2], &mut words[..count]);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::on_every_word;
    use crate::testing::{self, Case};
    use proptest::prelude::*;

    #[derive(Clone)]
    struct Check<'a>(&'a Case);

    impl WordJob for Check<'_> {
        type Output = ();

        fn run<W: Word>(self) {
            let square = |board: &crate::Board, x: usize, top: usize| {
                std::array::from_fn(|y| (board.row_words(top + y)[0] >> x) as u16)
            };
            let quarters =
                [(0, 0), (16, 0), (0, 16), (16, 16)].map(|(x, y)| square(&self.0.start(), x, y));
            let stepper = WordJob::run::<W>(Build(&self.0.settings()));
            assert_eq!(
                stepper.centre_after(quarters.each_ref(), self.0.generations as u32),
                square(&self.0.expected(), 8, 8)
            );
        }
    }

    proptest! {
        #![proptest_config(testing::config(100))]

        #[test]
        fn the_centre_matches_the_reference(case in testing::cases(Just(32), Just(32), 0..=8u64)) {
            on_every_word(Check(&case));
        }
    }
}
