//! The fixed square of cells in which a small pattern is advanced.

use crate::cells::sorted::{Coord, append_words};
use crate::engines::spaceships::CellBox;

/// The width and height of the bitmap.
pub(super) const SIDE: i64 = 1280;
/// The distance between the starts of two columns of words. It is not a multiple of the cache's set size.
const PITCH: usize = SIDE as usize + 8;

/// Returns the cells of a row that are within two of a live cell of `row`.
#[inline(always)]
pub(super) fn spread(row: u64) -> u64 {
    let near = row | row << 1 | row >> 1;
    near | near << 1 | near >> 1
}

/// A square of cells, stored as columns that are 64 cells wide. The rows of a column are consecutive
/// words, so that vector instructions can shift several of them at once.
pub(super) struct Bitmap(Vec<u64>);

impl Bitmap {
    /// The cells that may be alive. The margin around them may be read and written a word at a time.
    pub const USABLE: CellBox =
        CellBox { first: Coord { x: 128, y: 64 }, last: Coord { x: SIDE - 192, y: SIDE - 64 } };

    pub fn new() -> Self {
        Self(vec![0; SIDE as usize / 64 * PITCH])
    }

    /// Returns the two columns of words that hold 64 cells from `corner` to the right, for `rows` rows from
    /// there down, and the bit of the first column at which those cells start.
    #[inline(always)]
    pub fn columns(&mut self, corner: Coord, rows: usize) -> (&mut [u64], &mut [u64], u32) {
        let start = corner.x as usize / 64 * PITCH + corner.y as usize;
        let (left, right) = self.0[start..][..PITCH + rows].split_at_mut(PITCH);
        (&mut left[..rows], right, corner.x as u32 % 64)
    }

    /// Returns the 64 cells from `corner` to the right, for each of `rows` rows from there down.
    #[inline(always)]
    pub fn rows(
        &self,
        corner: Coord,
        rows: usize,
    ) -> impl DoubleEndedIterator<Item = u64> + ExactSizeIterator {
        let start = corner.x as usize / 64 * PITCH + corner.y as usize;
        let (left, right) = (&self.0[start..][..rows], &self.0[start + PITCH..][..rows]);
        let shift = corner.x as u32 % 64;
        left.iter().zip(right).map(move |(left, right)| left >> shift | right << 1 << (63 - shift))
    }

    /// Returns the rows of `area`, which must be at most 64 cells wide.
    #[inline(always)]
    pub fn rows_of(
        &self,
        area: CellBox,
    ) -> impl DoubleEndedIterator<Item = u64> + ExactSizeIterator {
        let size = area.size();
        self.rows(area.first, size.y as usize).map(move |row| row & u64::MAX >> (64 - size.x))
    }

    /// Inverts the cell that is i to the right of `place`, for each bit i that is set in `bits`.
    #[inline(always)]
    pub fn toggle(&mut self, place: Coord, bits: u64) {
        let (left, right, shift) = self.columns(place, 1);
        left[0] ^= bits << shift;
        right[0] ^= bits >> 1 >> (63 - shift);
    }

    /// Kills every cell in `area`, and perhaps some to its left and right.
    pub fn clear(&mut self, area: CellBox) {
        for column in area.first.x as usize / 64..=area.last.x as usize / 64 {
            self.0[column * PITCH..][area.first.y as usize..=area.last.y as usize].fill(0);
        }
    }

    /// Returns the live cells in the columns of words that `area` touches, in no particular order.
    pub fn cells(&self, area: CellBox) -> Vec<Coord> {
        let mut cells = Vec::new();
        for x in (area.first.x / 64 * 64..=area.last.x).step_by(64) {
            let rows = self.rows(Coord { x, ..area.first }, area.size().y as usize);
            append_words(&mut cells, (area.first.y..).zip(rows).map(|(y, bits)| (x, y, bits)));
        }
        cells
    }

    /// Moves each cluster of `envelope` out of it, and calls `visit` with the rows of this bitmap's cells in
    /// that cluster. Cells within two of each other are in one cluster, and all lie in `area`.
    ///
    /// Returns `false` at a cluster that is too wide for one word.
    #[inline(always)]
    pub fn take_clusters(
        &self,
        envelope: &mut Self,
        area: CellBox,
        visit: &mut dyn FnMut(&[u64]),
    ) -> bool {
        let mut cluster = Vec::new();
        for column in area.first.x as usize / 64..=area.last.x as usize / 64 {
            let (start, mut y) = (column * PITCH, area.first.y as usize);
            while let Some(skipped) =
                envelope.0[start + y..=start + area.last.y as usize].iter().position(|&it| it != 0)
            {
                y += skipped;
                let first = 64 * column as i64 + i64::from(envelope.0[start + y].trailing_zeros());
                let Some(corner) =
                    envelope.take_cluster(Coord { x: first, y: y as i64 }, &mut cluster)
                else {
                    return false;
                };
                let mut columns = 0;
                let rows = self.rows(corner, cluster.len());
                for (row, cells) in cluster.iter_mut().zip(rows) {
                    *row &= cells;
                    columns |= *row;
                }
                cluster.iter_mut().for_each(|row| *row >>= columns.trailing_zeros() % 64);
                visit(&cluster);
            }
        }
        true
    }

    /// Removes the cluster of the live cell `start`, and puts its rows in `cluster`. Returns the place of the
    /// lowest bit of the first row, or `None` if the cluster reaches too far left or right for one word.
    #[inline(always)]
    fn take_cluster(&mut self, start: Coord, cluster: &mut Vec<u64>) -> Option<Coord> {
        /// The index of the first cell's row among the rows that are collected. A cluster may reach this many
        /// rows above or below that cell.
        const MIDDLE: usize = 56;
        let origin = start - Coord { x: 32, y: MIDDLE as i64 };
        let (left, right, shift) = self.columns(origin, 2 * MIDDLE);
        let mut found = [0u64; 2 * MIDDLE];
        let (mut top, mut bottom, mut y) = (MIDDLE, MIDDLE, MIDDLE);
        let mut new = 1 << 32;
        // The rows are swept downwards. A row that gains cells sends the sweep back to those that it touches.
        loop {
            if new != 0 {
                if new & (3 | 3 << 62) != 0 || !(4..2 * MIDDLE - 5).contains(&y) {
                    return None;
                }
                found[y] |= new;
                left[y] ^= new << shift;
                right[y] ^= new >> 1 >> (63 - shift);
                (top, bottom) = (top.min(y), bottom.max(y));
                y -= 2;
            } else if y >= bottom + 2 {
                break;
            } else {
                y += 1;
            }
            let near = found[y - 2..=y + 2].iter().fold(0, |all, row| all | row);
            new = spread(near) & (left[y] >> shift | right[y] << 1 << (63 - shift));
        }
        cluster.clear();
        cluster.extend_from_slice(&found[top..=bottom]);
        Some(origin + Coord { x: 0, y: top as i64 })
    }
}
