//! Reads, writes and counts the states of cells that are stored in bit [`planes`](super::planes).

use super::planes::{BitPlanes, MOST_PLANES, plane_bits, planes_for};
use crate::{Board, Error, Pattern, Plane, Result};
use std::ops::Range;

/// The same 64 cells in every plane, with the leftmost cell in the lowest bit of each word.
pub type PlaneWords = [u64; MOST_PLANES];

const LOW_BITS: u64 = 0x0101_0101_0101_0101;

/// Returns the states of the 64 cells in `words`, which has a word for each plane from plane 0.
#[inline]
pub fn unpack_states(words: &[u64]) -> [u8; 64] {
    /// For each byte, a word whose byte i is bit i of that byte.
    static SPREAD: [u64; 256] = {
        let (mut table, mut byte) = ([0; 256], 1);
        while byte < 256 {
            table[byte] = table[byte / 2] << 8 | byte as u64 & 1;
            byte += 1;
        }
        table
    };
    let mut sums = [0u64; 8];
    for (plane, &word) in words.iter().enumerate() {
        for (sum, byte) in sums.iter_mut().zip((word & words[0]).to_le_bytes()) {
            *sum = sum.wrapping_add(SPREAD[usize::from(byte)] << plane.saturating_sub(1));
        }
    }
    bytemuck::cast(sums.map(u64::to_le_bytes))
}

/// Returns the words of the first `planes` planes for 64 cells in these `states`. The other words
/// are 0.
#[inline]
pub fn pack_states(states: &[u8; 64], planes: usize) -> PlaneWords {
    // The product collects the lowest bit of each byte in the top byte.
    let gather = |bytes: u64| (bytes & LOW_BITS).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    let mut words = [0; MOST_PLANES];
    for (shift, eight) in (0..).step_by(8).zip(states.as_chunks().0) {
        let eight = u64::from_le_bytes(*eight);
        let is_live = (((eight & (0x7F * LOW_BITS)) + 0x7F * LOW_BITS) | eight) >> 7 & LOW_BITS;
        words[0] |= gather(is_live) << shift;
        for (digit, word) in words[1..planes].iter_mut().enumerate() {
            *word |= gather((eight - is_live) >> digit) << shift;
        }
    }
    words
}

/// Adds the cells in the mask `cells` to `counts`, by the binary digits that `digits` has for them.
/// `counts` must have an element for every number that so many digits can spell.
fn count_by_digits(cells: u64, digits: &[u64], counts: &mut [u128]) {
    match digits.split_last() {
        _ if cells == 0 => {}
        None => counts[0] += u128::from(cells.count_ones()),
        Some((highest, rest)) => {
            count_by_digits(cells & !highest, rest, counts);
            count_by_digits(cells & highest, rest, &mut counts[1 << rest.len()..]);
        }
    }
}

/// Returns the number of cells in each state from 1 on, up to the highest that any cell has. `words`
/// has cells with `planes` planes.
fn count_states(words: impl Iterator<Item = PlaneWords>, planes: usize) -> Vec<u128> {
    let mut counts = vec![0; 1 << (planes - 1)];
    words.for_each(|words| count_by_digits(words[0], &words[1..planes], &mut counts));
    without_trailing_zeros(counts)
}

pub(super) fn without_trailing_zeros(mut counts: Vec<u128>) -> Vec<u128> {
    counts.truncate(counts.iter().rposition(|&count| count > 0).map_or(0, |last| last + 1));
    counts
}

/// Fails if `counts`, the cells in each state from 1 on, has a state that a rule with this many
/// `states` lacks.
fn check_counts(counts: &[u128], states: usize) -> Result<()> {
    if counts.len() < states {
        return Ok(());
    }
    Err(Error::Invalid(format!(
        "a cell is in state {}, but the rule has only the states 0 to {}",
        counts.len(),
        states - 1
    )))
}

impl Board {
    /// Returns the state of the cell at (`x`, `y`). With two states, that is 0 or 1.
    pub fn state(&self, x: usize, y: usize) -> u8 {
        let digits = self.higher_planes().iter().rev();
        let above_one = digits.fold(0u8, |sum, plane| sum << 1 | u8::from(plane.get(x, y)));
        if self.get(x, y) { above_one.saturating_add(1) } else { 0 }
    }

    /// Sets the state of the cell at (`x`, `y`). Fails if the state needs more bits than the board
    /// has so far, and there is no memory for them.
    pub fn set_state(&mut self, x: usize, y: usize, state: u8) -> Result<()> {
        self.reserve_states(usize::from(state) + 1)?;
        for plane in 0..=self.higher_planes().len() {
            self.plane_mut(plane).row_mut(y).set(x, plane_bits(state) >> plane & 1 == 1);
        }
        Ok(())
    }

    /// Returns the number of cells whose states differ between this board and `other`, which must be of
    /// the same size.
    #[doc(hidden)]
    pub fn count_differences(&self, other: &Self) -> u64 {
        self.differences(other).map(|word| u64::from(word.count_ones())).sum()
    }

    /// Returns the words of a board, row by row, whose live cells are those with different states on this
    /// board and on `other`, which must be of the same size.
    #[doc(hidden)]
    pub fn differences(&self, other: &Self) -> impl ExactSizeIterator<Item = u64> {
        let planes = self.higher_planes().len().max(other.higher_planes().len());
        let words = self.words().iter().zip(other.words()).enumerate();
        words.map(move |(index, (one, another))| {
            (0..planes).fold(one ^ another, |differing, plane| {
                let [one, another] = [self, other]
                    .map(|it| it.higher_planes().get(plane).map_or(0, |it| it.words()[index]));
                differing | (one ^ another)
            })
        })
    }

    /// Returns the number of cells in each state from 1 on, up to the highest that any cell has.
    pub fn cells_by_state(&self) -> Vec<u128> {
        self.cells_by_state_in(0..self.height())
    }

    /// Does what [`Board::cells_by_state`] does, for the cells in `rows` alone.
    pub(crate) fn cells_by_state_in(&self, rows: Range<usize>) -> Vec<u128> {
        let indices = rows.start * self.stride()..rows.end * self.stride();
        count_states(indices.map(|index| self.plane_words(index)), self.planes().count())
    }
}

#[doc(hidden)]
impl Board {
    /// Adds empty planes until the board can hold this many `states`.
    pub fn reserve_states(&mut self, states: usize) -> Result<()> {
        while 1 + self.higher_planes().len() < planes_for(states) {
            let plane = Self::new(self.width(), self.height())?;
            self.higher_planes_mut().push(plane);
        }
        Ok(())
    }

    /// Fails if a cell is in a state that a rule with this many `states` lacks.
    pub fn check_states(&self, states: usize) -> Result<()> {
        if self.higher_planes().is_empty() {
            return Ok(());
        }
        check_counts(&self.cells_by_state(), states)
    }

    /// Gives the board exactly the planes that a rule with this many `states` needs. Fails as
    /// [`Board::check_states`] does, or if memory is short.
    pub fn fit_to_states(&mut self, states: usize) -> Result<()> {
        self.check_states(states)?;
        let mut higher = std::mem::take(self.higher_planes_mut());
        higher.truncate(planes_for(states) - 1);
        // A caller may have cleared cells through a row of plane 0 alone.
        for plane in &mut higher {
            plane.words_mut().iter_mut().zip(self.words()).for_each(|(word, live)| *word &= live);
        }
        *self.higher_planes_mut() = higher;
        self.reserve_states(states)
    }

    /// Returns word number `index` of every plane, counting through the rows from the top.
    #[inline]
    fn plane_words(&self, index: usize) -> PlaneWords {
        let mut words = [0; MOST_PLANES];
        words.iter_mut().zip(self.planes()).for_each(|(word, plane)| *word = plane.words()[index]);
        words
    }

    /// Returns the states of the 64 cells in row `y` from x = 64 x `column`. Those past the width are 0.
    #[inline]
    pub fn states_of_word(&self, column: usize, y: usize) -> [u8; 64] {
        let words = self.plane_words(y * self.stride() + column);
        unpack_states(&words[..=self.higher_planes().len()])
    }

    /// Fills `states` with the states of row `y`, from the left.
    pub fn read_states(&self, y: usize, states: &mut [u8]) {
        for (column, chunk) in states[..self.width()].chunks_mut(64).enumerate() {
            chunk.copy_from_slice(&self.states_of_word(column, y)[..chunk.len()]);
        }
    }

    /// Sets row `y` to `states`, which has one for each cell. Fails as [`Board::set_state`] does.
    pub fn write_states(&mut self, y: usize, states: &[u8]) -> Result<()> {
        self.reserve_states(usize::from(states.iter().copied().max().unwrap_or(0)) + 1)?;
        let (planes, first) = (self.planes().count(), y * self.stride());
        for (index, chunk) in (first..).zip(states[..self.width()].chunks(64)) {
            let mut padded = [0; 64];
            padded[..chunk.len()].copy_from_slice(chunk);
            for (plane, &word) in pack_states(&padded, planes)[..planes].iter().enumerate() {
                self.plane_mut(plane).words_mut()[index] = word;
            }
        }
        Ok(())
    }
}

impl Pattern {
    /// Returns the state of the cell at (`x`, `y`). With two states, that is 0 or 1.
    pub fn state(&self, x: i64, y: i64) -> u8 {
        let digits = self.higher_planes().iter().rev();
        let above_one = digits.fold(0u8, |sum, plane| sum << 1 | u8::from(plane.get(x, y)));
        if self.get(x, y) { above_one.saturating_add(1) } else { 0 }
    }

    /// Sets the state of the cell at (`x`, `y`). Fails as [`Pattern::add`] does.
    pub fn set_state(&mut self, x: i64, y: i64, state: u8) -> Result<()> {
        (0..=self.higher_planes().len()).for_each(|plane| self.plane_mut(plane).remove(x, y));
        let words: PlaneWords = std::array::from_fn(|at| u64::from(plane_bits(state) >> at & 1));
        self.add_plane_words(x, y, &words)
    }

    /// Returns the number of cells in each state from 1 on, up to the highest that any cell has.
    pub fn cells_by_state(&self) -> Vec<u128> {
        count_states(self.plane_words().map(|(_, _, words)| words), self.planes().count())
    }
}

#[doc(hidden)]
impl Pattern {
    /// Adds the cells in `words`, which has a word for each plane from plane 0, from (`x`, `y`)
    /// rightwards. They must have been in state 0.
    pub fn add_plane_words(&mut self, x: i64, y: i64, words: &[u64]) -> Result<()> {
        for (plane, &bits) in words.iter().enumerate().filter(|&(_, &bits)| bits != 0) {
            let count = self.higher_planes().len().max(plane);
            self.higher_planes_mut().resize_with(count, Self::default);
            self.plane_mut(plane).add(x, y, bits)?;
        }
        Ok(())
    }

    /// Returns what [`Pattern::words`] does, with the word of every plane in place of that of plane 0.
    pub fn plane_words(&self) -> impl Iterator<Item = (i64, i64, PlaneWords)> {
        self.words().map(|(x, y, bits)| {
            let mut words = [0; MOST_PLANES];
            words[0] = bits;
            for (word, plane) in words[1..].iter_mut().zip(self.higher_planes()) {
                *word = plane.word_at(x, y);
            }
            (x, y, words)
        })
    }
}

impl Plane {
    /// Returns the number of cells in each state from 1 on, up to the highest that any cell has. Fails
    /// if memory is short.
    pub fn cells_by_state(&self) -> Result<Vec<u128>> {
        match self {
            Self::Pattern(pattern) => Ok(pattern.cells_by_state()),
            Self::Tree(tree) => tree.cells_by_state(),
        }
    }

    /// Fails if a cell is in a state that a rule with this many `states` lacks.
    #[doc(hidden)]
    pub fn check_states(&self, states: usize) -> Result<()> {
        match self {
            Self::Pattern(pattern) if pattern.higher_planes().is_empty() => Ok(()),
            Self::Tree(tree) if tree.higher_planes().is_empty() => Ok(()),
            _ => check_counts(&self.cells_by_state()?, states),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Area, Quadtree, Workers};

    fn every_state(width: usize) -> Board {
        let mut board = Board::new(width, 9).unwrap();
        for (x, y) in (0..9).flat_map(|y| (0..width).map(move |x| (x, y))) {
            board.set_state(x, y, (7 * x + 31 * y) as u8).unwrap();
        }
        board
    }

    #[test]
    fn states_survive_every_form() {
        let board = every_state(131);
        let (mut copy, mut row) = (Board::new(131, 9).unwrap(), [0; 131]);
        for y in 0..9 {
            board.read_states(y, &mut row);
            assert!(
                (0..131).all(|x| row[x] == (7 * x + 31 * y) as u8 && board.state(x, y) == row[x])
            );
            copy.write_states(y, &row).unwrap();
        }
        assert_eq!(copy, board);

        let pattern = Pattern::from_board(&board, -70, -3).unwrap();
        let tree = Quadtree::from_pattern(&pattern).unwrap();
        assert_eq!(pattern.state(-68, -2), 45);
        assert_eq!(tree.to_pattern().unwrap(), pattern);
        assert_eq!(tree.zipped().unwrap().unzipped().unwrap().digest(), pattern.digest().unwrap());
        let area = Area { left: -70, top: -3, width: 131, height: 9 };
        assert_eq!(pattern.to_board(area).unwrap(), board);
        let counts = board.cells_by_state();
        assert_eq!((counts.len(), counts.iter().sum()), (255, tree.population()));
        assert_eq!([pattern.cells_by_state(), tree.cells_by_state().unwrap()], [&counts[..]; 2]);
    }

    #[test]
    fn a_state_changes_the_digest_but_an_empty_plane_does_not() {
        let (mut board, mut pattern) = (Board::new(5, 5).unwrap(), Pattern::default());
        let digests = [1, 2, 200, 1].map(|state| {
            board.set_state(1, 2, state).unwrap();
            pattern.set_state(1, 2, state).unwrap();
            (board.digest(&Workers::one()), pattern.digest().unwrap())
        });
        assert_eq!(digests[0], digests[3]);
        for (one, other) in [(0, 1), (0, 2), (1, 2)] {
            assert!(digests[one].0 != digests[other].0 && digests[one].1 != digests[other].1);
        }
    }

    #[test]
    fn a_state_beyond_the_rule_is_refused() {
        let mut board = Board::new(5, 5).unwrap();
        board.set_state(0, 0, 3).unwrap();
        assert!(board.fit_to_states(3).unwrap_err().to_string().contains("in state 3"));
        board.fit_to_states(4).unwrap();
        assert_eq!([2, 3, 4, 5, 6, 256].map(planes_for), [1, 2, 3, 3, 4, 9]);
    }
}
