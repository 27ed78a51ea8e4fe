//! [`Pattern`], which stores the live cells of the infinite plane in a hash map of 64x64 blocks.

use super::planes::{are_same_planes, has_bit_planes};
use crate::{Area, BitPlanes, Board, Error, Result, Window, ensure_memory};
use rustc_hash::FxHashMap;

/// A square of 64 rows of 64 cells. Each row has its leftmost cell in the least significant bit.
pub type Block = [u64; 64];

/// A set of live cells anywhere on the infinite plane. `x` grows to the right and `y` downwards.
///
/// A pattern stores only the 64x64 blocks that have been written, so empty space costs nothing.
///
/// Under a rule with more than two states, a cell is *alive* if its state is not 0, and the blocks hold
/// only that. [`Pattern::state`] and [`Pattern::set_state`] read and write the states.
#[derive(Debug, Default)]
pub struct Pattern {
    /// The stored blocks, each with its column and row. Those are counted in blocks, not cells.
    blocks: Vec<((i64, i64), Block)>,
    /// A map from a block's column and row to its index in `blocks`.
    index: FxHashMap<(i64, i64), usize>,
    /// The further bits of each cell, if there are more than two states.
    higher: Vec<Pattern>,
}

has_bit_planes!(Pattern);

impl Pattern {
    /// The limit on coordinates, which run from `-REACH` to `REACH - 1` on both axes.
    pub const REACH: i64 = 1 << 62;

    /// Returns the error for a cell whose coordinates are beyond [`Pattern::REACH`].
    pub(crate) fn out_of_reach() -> Error {
        Error::Invalid(
            "the pattern reaches more than 2^62 cells from the origin, which is the limit"
                .to_owned(),
        )
    }

    /// Copies the live cells of `board` to a new pattern, with the board's top left cell at
    /// (`left`, `top`).
    pub fn from_board(board: &Board, left: i64, top: i64) -> Result<Self> {
        let mut pattern = Self::default();
        pattern.add_board(board, left, top)?;
        Ok(pattern)
    }

    /// Adds the cells of `board`, with its top left cell at (`left`, `top`). Their places must have been
    /// in state 0.
    pub(crate) fn add_board(&mut self, board: &Board, left: i64, top: i64) -> Result<()> {
        let planes = self.higher.len().max(board.higher_planes().len());
        self.higher.resize_with(planes, Self::default);
        let mut planes = board.planes().enumerate();
        planes.try_for_each(|(index, plane)| self.plane_mut(index).add_one_plane(plane, left, top))
    }

    /// Does what [`Pattern::add_board`] does, but ignores any states above 1.
    fn add_one_plane(&mut self, board: &Board, left: i64, top: i64) -> Result<()> {
        for (y, band) in (top..).step_by(64).zip(board.words().chunks(64 * board.stride())) {
            for (x, column) in (left..).step_by(64).zip(0..board.stride()) {
                let mut rows = [0; 64];
                let words = band[column..].iter().step_by(board.stride());
                rows.iter_mut().zip(words).for_each(|(row, word)| *row = *word);
                self.add_rows(x, y, &rows[..band.len() / board.stride()])?;
            }
        }
        Ok(())
    }

    /// Returns a copy of the pattern, or an error if the copy would not fit in memory.
    #[doc(hidden)]
    pub fn try_clone(&self) -> Result<Self> {
        self.try_map_planes(|plane| {
            let mut copy = Self::default();
            copy.reserve_blocks(plane.blocks.len() as u64)?;
            plane.blocks().try_for_each(|((x, y), rows)| copy.add_rows(64 * x, 64 * y, rows))?;
            Ok(copy)
        })
    }

    /// Copies the cells in `area` to a new board of that size. Cells outside `area` are left out.
    pub fn to_board(&self, area: Area) -> Result<Board> {
        self.try_map_planes(|plane| {
            let mut window = Window::new(area)?;
            for ((column, row), block) in plane.blocks() {
                (64 * row..).zip(block).for_each(|(y, &bits)| window.add(64 * column, y, bits));
            }
            Ok(window.into_board())
        })
    }

    /// Returns whether the cell at (`x`, `y`) is alive.
    pub fn get(&self, x: i64, y: i64) -> bool {
        self.word_at(x, y) >> (x & 63) & 1 == 1
    }

    /// Returns the word of a block that holds the cell at (`x`, `y`).
    pub(super) fn word_at(&self, x: i64, y: i64) -> u64 {
        self.block_at(x, y).map_or(0, |block| block[(y & 63) as usize])
    }

    /// Returns the block that holds the cell at (`x`, `y`), if it is stored.
    pub(crate) fn block_at(&self, x: i64, y: i64) -> Option<&Block> {
        self.index.get(&(x >> 6, y >> 6)).map(|&block| &self.blocks[block].1)
    }

    /// Clears the bit of the cell at (`x`, `y`) in this one bit plane.
    pub(super) fn remove(&mut self, x: i64, y: i64) {
        if let Some(&block) = self.index.get(&(x >> 6, y >> 6)) {
            self.blocks[block].1[(y & 63) as usize] &= !(1 << (x & 63));
        }
    }

    /// Makes the cell at (`x` + i, `y`) alive for each bit i that is set in `bits`.
    ///
    /// Fails if such a cell is beyond [`Pattern::REACH`], or if memory runs out.
    pub fn add(&mut self, x: i64, y: i64, bits: u64) -> Result<()> {
        let spread = u128::from(bits) << (x & 63);
        for (column, bits) in [(x >> 6, spread as u64), ((x >> 6) + 1, (spread >> 64) as u64)] {
            if bits != 0 {
                self.block_mut(column, y >> 6)?[(y & 63) as usize] |= bits;
            }
        }
        Ok(())
    }

    /// Returns the block whose top left cell is (64 x `column`, 64 x `row`). If the pattern has no
    /// block there, an empty one is inserted first.
    fn block_mut(&mut self, column: i64, row: i64) -> Result<&mut Block> {
        let index = match self.index.get(&(column, row)) {
            Some(&index) => index,
            None => {
                let reach = -Self::REACH / 64..Self::REACH / 64;
                if !reach.contains(&column) || !reach.contains(&row) {
                    return Err(Self::out_of_reach());
                }
                self.reserve_blocks(1)?;
                self.index.insert((column, row), self.blocks.len());
                self.blocks.push(((column, row), [0; 64]));
                self.blocks.len() - 1
            }
        };
        Ok(&mut self.blocks[index].1)
    }

    /// Makes the cell at (`x` + i, `top` + j) alive for each bit i that is set in `rows[j]`.
    ///
    /// This is faster than calling [`Pattern::add`] for each row.
    pub fn add_rows(&mut self, x: i64, top: i64, rows: &[u64]) -> Result<()> {
        let (upper, lower) = rows.split_at(rows.len().min(64 - (top & 63) as usize));
        for (row, rows) in (top >> 6..).zip([upper].into_iter().chain(lower.chunks(64))) {
            let first = if row == top >> 6 { (top & 63) as usize } else { 0 };
            let any = rows.iter().fold(0, |any, bits| any | bits);
            for half in 0..2 {
                let part = |bits: u64| (u128::from(bits) << (x & 63) >> (64 * half)) as u64;
                if part(any) != 0 {
                    let block = self.block_mut((x >> 6) + half, row)?;
                    for (word, &bits) in block[first..].iter_mut().zip(rows) {
                        *word |= part(bits);
                    }
                }
            }
        }
        Ok(())
    }

    /// Reserves memory for at least `count` more blocks, or fails at once if they cannot fit.
    pub fn reserve_blocks(&mut self, count: u64) -> Result<()> {
        if count <= (self.blocks.capacity() - self.blocks.len()) as u64 {
            return Ok(());
        }
        let count = count.max(self.blocks.len() as u64 / 4);
        let needed = u128::from(count) * (size_of::<Block>() + 64) as u128;
        let purpose = || "the pattern".to_owned();
        ensure_memory(needed, purpose)?;
        let reserved = self
            .blocks
            .try_reserve_exact(count as usize)
            .and_then(|()| self.index.try_reserve(count as usize));
        reserved.map_err(|_| Error::out_of_memory(purpose(), needed, None))
    }

    /// Returns each stored block with its column and row, which are counted in blocks.
    ///
    /// The blocks come in no particular order, and some may be empty.
    pub fn blocks(&self) -> impl ExactSizeIterator<Item = ((i64, i64), &Block)> {
        self.blocks.iter().map(|(place, block)| (*place, block))
    }

    /// Returns each 64-cell word that has live cells, as `(x, y, bits)` with x a multiple of 64.
    ///
    /// The words come row by row from the top, and from left to right within a row.
    pub fn words(&self) -> impl Iterator<Item = (i64, i64, u64)> {
        let mut blocks: Vec<_> = self.blocks().collect();
        blocks.sort_unstable_by_key(|&((column, row), _)| (row, column));
        // A band is a run of `blocks` with the same row. It is scanned once for each of its 64
        // lines of cells.
        let (mut band_start, mut next, mut line) = (0, 0, 0);
        std::iter::from_fn(move || {
            loop {
                let ((_, band_row), _) = *blocks.get(band_start)?;
                match blocks.get(next) {
                    Some(&((column, row), block)) if row == band_row => {
                        next += 1;
                        if block[line] != 0 {
                            return Some((64 * column, 64 * row + line as i64, block[line]));
                        }
                    }
                    _ if line < 63 => {
                        next = band_start;
                        line += 1;
                    }
                    _ => {
                        band_start = next;
                        line = 0;
                    }
                }
            }
        })
    }

    /// Returns the number of live cells.
    pub fn population(&self) -> u64 {
        self.blocks
            .iter()
            .flat_map(|(_, block)| block)
            .map(|bits| u64::from(bits.count_ones()))
            .sum()
    }

    /// Returns the smallest rectangle that holds all live cells, or `None` if there are none.
    pub fn bounding_box(&self) -> Option<Area> {
        let words = self.blocks().flat_map(|((column, row), block)| {
            (64 * row..).zip(block).map(move |(y, &bits)| (64 * column, y, bits))
        });
        Area::around(words)
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.words().eq(other.words())
            && are_same_planes([&self.higher, &other.higher], |plane| plane.population() == 0)
    }
}

impl Eq for Pattern {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cells_far_apart_come_back_in_reading_order() {
        let mut pattern = Pattern::default();
        for (x, y, bits) in [(1 << 40, -1, 1), (-1, 70, 0b11), (-200, -1, 1), (5, -3, 1)] {
            pattern.add(x, y, bits).unwrap();
        }
        let words: Vec<_> = pattern.words().collect();
        assert_eq!(
            words,
            [(0, -3, 32), (-256, -1, 1 << 56), (1 << 40, -1, 1), (-64, 70, 1 << 63), (0, 70, 1)]
        );
        assert_eq!(
            pattern.bounding_box(),
            Some(Area { left: -200, top: -3, width: (1 << 40) + 201, height: 74 })
        );
        assert_eq!(
            (pattern.population(), pattern.get(-1, 70), pattern.get(-2, 70)),
            (5, true, false)
        );
    }

    #[test]
    fn limits_are_errors() {
        assert!(Pattern::default().add(Pattern::REACH - 1, 0, 0b11).is_err());
        assert!(Pattern::default().reserve_blocks(1 << 50).is_err());
    }
}
