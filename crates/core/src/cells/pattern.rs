//! Live cells on the infinite plane.

use crate::{Board, Error, Result, ensure_memory};
use rustc_hash::FxHashMap;

/// 64 rows of 64 cells, each with its leftmost cell in the least significant bit.
pub type Block = [u64; 64];

/// Live cells anywhere on the infinite plane. `x` grows to the right and `y` downwards.
///
/// It holds only the 64x64 blocks that have been written, so empty space costs nothing.
#[derive(Debug, Default)]
pub struct Pattern {
    /// Each block with its column and row, counted in blocks.
    blocks: Vec<((i64, i64), Block)>,
    index: FxHashMap<(i64, i64), usize>,
}

/// A rectangle of cells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Area {
    /// The x of its leftmost cells.
    pub left: i64,
    /// The y of its top cells.
    pub top: i64,
    /// Cells in a row.
    pub width: u64,
    /// Rows.
    pub height: u64,
}

impl Area {
    /// The smallest area that holds the live cells of some words, each given with the x of its
    /// least significant bit and its y. None if there are no live cells.
    pub fn around(words: impl IntoIterator<Item = (i64, i64, u64)>) -> Option<Self> {
        let spans = words.into_iter().filter(|&(_, _, bits)| bits != 0);
        let corners = spans.map(|(x, y, bits)| {
            (x + i64::from(bits.trailing_zeros()), y, x + i64::from(bits.ilog2()), y)
        });
        let (left, top, right, bottom) =
            corners.reduce(|a, b| (a.0.min(b.0), a.1.min(b.1), a.2.max(b.2), a.3.max(b.3)))?;
        Some(Self { left, top, width: right.abs_diff(left) + 1, height: bottom.abs_diff(top) + 1 })
    }
}

impl Pattern {
    /// Coordinates run from `-REACH` to `REACH - 1`.
    pub const REACH: i64 = 1 << 62;

    pub(crate) fn out_of_reach() -> Error {
        Error::Invalid(
            "the pattern reaches more than 2^62 cells from the origin, which is the limit"
                .to_owned(),
        )
    }

    /// The live cells of a board whose top left cell is at (`left`, `top`).
    pub fn from_board(board: &Board, left: i64, top: i64) -> Result<Self> {
        let mut pattern = Self::default();
        for (y, band) in (top..).step_by(64).zip(board.words().chunks(64 * board.stride())) {
            for (x, column) in (left..).step_by(64).zip(0..board.stride()) {
                let mut rows = [0; 64];
                let words = band[column..].iter().step_by(board.stride());
                rows.iter_mut().zip(words).for_each(|(row, word)| *row = *word);
                pattern.add_rows(x, y, &rows)?;
            }
        }
        Ok(pattern)
    }

    /// The cells in `area`, as a board. Those outside it are left out.
    pub fn to_board(&self, area: Area) -> Result<Board> {
        let mut board = Board::new(area.width as usize, area.height as usize)?;
        for ((column, row), block) in self.blocks() {
            let x = (64 * column).saturating_sub(area.left);
            for (y, &bits) in (64 * row..).zip(block).filter(|(_, bits)| **bits != 0) {
                if (-63..area.width as i64).contains(&x)
                    && (0..area.height as i64).contains(&y.saturating_sub(area.top))
                {
                    board.add(x.max(0) as usize, (y - area.top) as usize, bits >> (-x).max(0));
                }
            }
        }
        Ok(board)
    }

    /// Whether the cell is alive.
    pub fn get(&self, x: i64, y: i64) -> bool {
        let block = self.index.get(&(x >> 6, y >> 6));
        block.is_some_and(|&block| self.blocks[block].1[(y & 63) as usize] >> (x & 63) & 1 == 1)
    }

    /// Makes the cell at (x + i, y) alive for each bit i that is set in `bits`.
    pub fn add(&mut self, x: i64, y: i64, bits: u64) -> Result<()> {
        let spread = u128::from(bits) << (x & 63);
        for (column, bits) in [(x >> 6, spread as u64), ((x >> 6) + 1, (spread >> 64) as u64)] {
            if bits != 0 {
                self.block_mut(column, y >> 6)?[(y & 63) as usize] |= bits;
            }
        }
        Ok(())
    }

    /// The block whose top left cell is (64 `column`, 64 `row`), made if need be.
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

    /// Like [`Pattern::add`] for each of `rows`, from `top` down, but quicker.
    pub fn add_rows(&mut self, x: i64, top: i64, rows: &[u64]) -> Result<()> {
        let (upper, lower) = rows.split_at(rows.len().min(64 - (top & 63) as usize));
        for (row, rows) in (top >> 6..).zip([upper].into_iter().chain(lower.chunks(64))) {
            let first = if row == top >> 6 { (top & 63) as usize } else { 0 };
            let any = rows.iter().fold(0, |any, bits| any | bits);
            for half in 0..2 {
                let part = |bits: u64| (u128::from(bits) << (x & 63) >> (64 * half)) as u64;
                if part(any) != 0 {
                    let block = self.block_mut((x >> 6) + half, row)?;
                    block[first..]
                        .iter_mut()
                        .zip(rows)
                        .for_each(|(word, &bits)| *word |= part(bits));
                }
            }
        }
        Ok(())
    }

    /// Makes room for `count` more blocks, or fails at once if they cannot fit in memory.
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

    /// Each block with its column and row, in no particular order. Some may be empty.
    pub fn blocks(&self) -> impl ExactSizeIterator<Item = ((i64, i64), &Block)> {
        self.blocks.iter().map(|(place, block)| (*place, block))
    }

    /// Each word that has live cells, as its x (a multiple of 64), its y and its bits: row by row
    /// from the top, and from left to right in each.
    pub fn words(&self) -> impl Iterator<Item = (i64, i64, u64)> {
        let mut blocks: Vec<_> = self.blocks().collect();
        blocks.sort_unstable_by_key(|&((column, row), _)| (row, column));
        let (mut band, mut next, mut line) = (0, 0, 0);
        std::iter::from_fn(move || {
            loop {
                let ((_, band_row), _) = *blocks.get(band)?;
                match blocks.get(next) {
                    Some(&((column, row), block)) if row == band_row => {
                        next += 1;
                        if block[line] != 0 {
                            return Some((64 * column, 64 * row + line as i64, block[line]));
                        }
                    }
                    _ if line < 63 => (next, line) = (band, line + 1),
                    _ => (band, line) = (next, 0),
                }
            }
        })
    }

    /// The number of live cells.
    pub fn population(&self) -> u64 {
        self.blocks
            .iter()
            .flat_map(|(_, block)| block)
            .map(|bits| u64::from(bits.count_ones()))
            .sum()
    }

    /// The smallest area that holds the live cells. None if there are none.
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
