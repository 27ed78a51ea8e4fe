//! The engine to read first: SWAR (SIMD within a register), on plain `u64` words.
//!
//! A word holds 64 cells. Shifting it by one bit lines every cell up with its left or right
//! neighbour, so eight words hold the eight neighbours of all 64. Adding those words as one-bit
//! numbers, with the gates of a hardware adder, counts the neighbours of 64 cells at once.

use crate::cells::board::clear_padding;
use crate::engines::row_by_row::{BandRows, BandStepper, RowByRow};
use crate::{Board, Engine, Observer, Result, Rule, Settings};

/// The portable baseline engine. It computes 64 cells at a time in a `u64`, row by row, one
/// generation at a time.
pub struct Swar {
    board: Board,
    settings: Settings,
    bands: RowByRow,
}

impl Swar {
    /// Creates an engine that owns `board`. Fails if the topology does not suit its size.
    pub fn new(board: Board, settings: &Settings) -> Result<Self> {
        settings.topology.check_size(board.width(), board.height())?;
        let band_height = RowByRow::band_height(&board, settings);
        Self::with_band_height(board, settings, band_height)
    }

    fn with_band_height(board: Board, settings: &Settings, band_height: usize) -> Result<Self> {
        let bands = RowByRow::new(&board, band_height, SCRATCH_ROWS)?;
        Ok(Self { board, settings: settings.clone(), bands })
    }
}

impl Engine for Swar {
    fn name(&self) -> &str {
        "swar"
    }

    fn advance_observed(&mut self, generations: u64, observer: &dyn Observer) -> Result<u64> {
        let rule = self.settings.any_rule();
        let table =
            rule.as_outer_totalistic().is_none().then(|| rule.two_state_table()).transpose()?;
        let stepper = SwarStepper { rule: self.settings.rule, table };
        Ok(self.bands.advance(&mut self.board, |_| &stepper, &self.settings, generations, observer))
    }

    fn board(&mut self) -> &Board {
        &self.board
    }

    fn population(&mut self) -> u64 {
        self.board.population(&self.settings.workers)
    }

    fn into_board(self: Box<Self>) -> Board {
        self.board
    }

    fn threads(&self) -> usize {
        self.settings.workers.count()
    }
}

/// The offsets `(dx, dy)` of the eight neighbours, in the order in which [`step_row`] lists them.
const NEIGHBOUR_OFFSETS: [(i64, i64); 8] =
    [(-1, -1), (0, -1), (1, -1), (-1, 0), (1, 0), (-1, 1), (0, 1), (1, 1)];

/// The rule, in the form that advances a band of rows by one generation.
struct SwarStepper {
    rule: Rule,
    /// The outcome of each block of 3x3 cells, for a rule that is not outer-totalistic. `rule` is
    /// then only a placeholder.
    table: Option<[bool; 512]>,
}

/// The rows of scratch space that a band needs: copies of the row above, of its own and of the one below.
const SCRATCH_ROWS: usize = 3;

impl BandStepper for &SwarStepper {
    fn step(&self, mut band: BandRows<'_>, scratch: &mut [u64]) {
        // Copies of three old rows move down the band, so that each row can be overwritten.
        let (mut above, rest) = scratch.split_at_mut(band.padded_len());
        let (mut middle, mut below) = rest.split_at_mut(band.padded_len());
        band.read(-1, above);
        band.read(0, middle);
        let width = band.width;
        let outcomes = outcomes(self.rule);
        let counted = NEIGHBOUR_OFFSETS
            .map(|(dx, dy)| all_or_none(self.rule.neighbourhood().includes(dx, dy)));
        for y in 0..band.height {
            band.read(y as isize + 1, below);
            let row = &mut band.rows_from(y)[..width.div_ceil(64)];
            if let Some(table) = &self.table {
                step_row([above, middle, below], row, |cells, [a, b, c, d, e, f, g, h]| {
                    look_up(table, &[a, b, c, d, cells, e, f, g, h])
                });
            } else if self.rule == Rule::LIFE {
                step_row([above, middle, below], row, |cells, around| life(cells, count(around)));
            } else {
                step_row([above, middle, below], row, |cells, around| {
                    let neighbours = count(std::array::from_fn(|i| around[i] & counted[i]));
                    any_rule(&outcomes, cells, neighbours)
                });
            }
            clear_padding(row, width);
            (above, middle, below) = (middle, below, above);
        }
    }
}

/// The neighbour counts of 64 cells, each from 0 to 8, stored as one word for each binary digit.
#[derive(Clone, Copy)]
struct NeighbourCounts {
    ones: u64,
    twos: u64,
    fours: u64,
    eights: u64,
}

/// Computes the next generation of `row` from `old`: padded copies of the rows above, at and below
/// it. `next` maps a word of cells and the words of their eight neighbours to the new cells.
fn step_row(old: [&[u64]; 3], row: &mut [u64], next: impl Fn(u64, [u64; 8]) -> u64) {
    let [above, middle, below] = old.map(|padded| &padded[..row.len() + 2]);
    for (i, word) in row.iter_mut().enumerate() {
        let [north_west, north, north_east] = with_sides(above, i + 1);
        let [west, cells, east] = with_sides(middle, i + 1);
        let [south_west, south, south_east] = with_sides(below, i + 1);
        *word =
            next(cells, [north_west, north, north_east, west, east, south_west, south, south_east]);
    }
}

/// Looks up 64 entries of `table` at once. In each bit position, `cells[i]` supplies bit i of the
/// index, so the last of `cells` chooses between the two halves of the table.
fn look_up(table: &[bool], cells: &[u64]) -> u64 {
    let Some((last, others)) = cells.split_last() else { return all_or_none(table[0]) };
    let (if_dead, if_alive) = table.split_at(table.len() / 2);
    (look_up(if_dead, others) & !last) | (look_up(if_alive, others) & last)
}

/// Returns `[west, cells, east]`: word `i` of `row`, between the words of its cells' left and right
/// neighbours.
fn with_sides(row: &[u64], i: usize) -> [u64; 3] {
    [row[i] << 1 | row[i - 1] >> 63, row[i], row[i] >> 1 | row[i + 1] << 63]
}

/// Counts the live neighbours of 64 cells, by adding their eight neighbour words bit by bit.
fn count([a, b, c, d, e, f, g, h]: [u64; 8]) -> NeighbourCounts {
    let (ones_abc, twos_abc) = add(a, b, c);
    let (ones_def, twos_def) = add(d, e, f);
    let (ones_gh, twos_gh) = add(g, h, 0);
    let (ones, twos_carried) = add(ones_abc, ones_def, ones_gh);
    let (twos_partial, fours_first) = add(twos_abc, twos_def, twos_gh);
    let (twos, fours_second) = add(twos_partial, twos_carried, 0);
    let (fours, eights) = add(fours_first, fours_second, 0);
    NeighbourCounts { ones, twos, fours, eights }
}

/// Adds three bits at each of 64 positions, as a full adder does. Returns the sums and the carries.
fn add(a: u64, b: u64, c: u64) -> (u64, u64) {
    (a ^ b ^ c, a & b | (a ^ b) & c)
}

/// Applies Conway's rule to 64 cells. A cell is alive next if it has three live neighbours, or has
/// two and is alive already.
fn life(cells: u64, count: NeighbourCounts) -> u64 {
    count.twos & !count.fours & (count.ones | cells)
}

/// Returns, for each neighbour count, the next state of a dead and of a live cell, repeated in all
/// 64 bits.
fn outcomes(rule: Rule) -> [[u64; 2]; 9] {
    std::array::from_fn(|n| [false, true].map(|alive| all_or_none(rule.next_state(alive, n))))
}

fn all_or_none(bit: bool) -> u64 {
    if bit { u64::MAX } else { 0 }
}

/// Applies an outer-totalistic rule to 64 cells. Each cell is looked up in `outcomes`, by a tree of
/// choices on the binary digits of its neighbour count.
fn any_rule(outcomes: &[[u64; 2]; 9], cells: u64, count: NeighbourCounts) -> u64 {
    let choose = |by: u64, if_clear: u64, if_set: u64| if_clear ^ by & (if_clear ^ if_set);
    let exactly = |n: usize| choose(cells, outcomes[n][0], outcomes[n][1]);
    let two_from = |n| choose(count.ones, exactly(n), exactly(n + 1));
    let four_from = |n| choose(count.twos, two_from(n), two_from(n + 2));
    choose(count.eights, choose(count.fours, four_from(0), four_from(4)), exactly(8))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(testing::config(400))]

        #[test]
        fn bands_of_any_height_match_the_reference(
            case in testing::cases_on_any_topology(testing::cases(testing::around_multiples(64, 4), 1..24usize, 0..8u64)),
            band_height in 1..12usize,
        ) {
            case.check(Swar::with_band_height(case.start(), &case.settings(), band_height).unwrap());
        }
    }
}
