//! Lists the cells of a board, pattern or quadtree in one form, so that they can be compared.

use anyhow::Result;
use swarlife_formats::CellsView;

/// Each nonzero run of 64 cells in a row of one bit plane, as its y, the x of its lowest bit, and its
/// bits. The list is in reading order.
type LiveWords = Vec<(i64, i64, u64)>;

/// The cells of a world, as the nonzero words of each bit plane.
pub(super) struct CellList(Vec<LiveWords>);

impl CellList {
    pub fn new(cells: CellsView<'_>) -> Result<Self> {
        let list = |plane: CellsView<'_>| {
            plane.with_live_words(|words| words.map(|(x, y, bits)| (y, x, bits)).collect())
        };
        Ok(Self(cells.planes().into_iter().map(list).collect::<Result<_, _>>()?))
    }

    /// Returns the words of a bit plane. A plane that the cells lack is empty.
    fn plane(&self, index: usize) -> &[(i64, i64, u64)] {
        self.0.get(index).map_or(&[], Vec::as_slice)
    }

    /// Returns the state of the cell at (`x`, `y`).
    pub fn state(&self, (x, y): (i64, i64)) -> u64 {
        let bit = |plane: usize| {
            let words = self.plane(plane);
            match words[..words.partition_point(|word| (word.0, word.1) <= (y, x))].last() {
                Some(&(row, left, bits)) if row == y && x.abs_diff(left) < 64 => {
                    bits >> (x - left) & 1
                }
                _ => 0,
            }
        };
        // The higher planes hold the binary digits of the state minus 1.
        (0..self.0.len()).map(|plane| bit(plane) << plane.saturating_sub(1)).sum()
    }

    /// Returns the x and y of the first cell, in reading order, whose state is not the same in `other`.
    pub fn first_difference(&self, other: &Self) -> Option<(i64, i64)> {
        let in_plane = |index| {
            let lists = [self.plane(index), other.plane(index)];
            let same = lists[0].iter().zip(lists[1]).take_while(|(a, b)| a == b).count();
            let both = lists.map(|words| words.get(same).copied());
            let (y, x, _) = both.into_iter().flatten().min()?;
            let [own, others] =
                both.map(|word| word.filter(|it| (it.0, it.1) == (y, x)).map_or(0, |it| it.2));
            Some((y, x + i64::from((own ^ others).trailing_zeros())))
        };
        let (y, x) = (0..self.0.len().max(other.0.len())).filter_map(in_plane).min()?;
        Some((x, y))
    }
}
