//! Counts the live cells under each pixel of a picture, so that a world can be drawn zoomed out.
//!
//! Start at [`Density`], which has a constructor for each way of storing cells.

use crate::simd::{Word, WordJob};
use crate::{Board, Isa, Node, Pattern, Quadtree, Result, Workers, try_with_capacity};

/// The part of a world that a picture shows: a rectangle of pixels, each of which covers a square
/// of cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Viewport {
    /// The x coordinate of the leftmost cells in view. A board's coordinates start at 0.
    pub left: i64,
    /// The y coordinate of the topmost cells in view.
    pub top: i64,
    /// The side of a pixel, in cells. A side of 0 is treated as 1.
    pub side: u64,
    /// The width of the picture, in pixels.
    pub columns: usize,
    /// The height of the picture, in pixels.
    pub rows: usize,
}

/// The number of live cells in each pixel of a [`Viewport`].
#[derive(Clone, Debug)]
pub struct Density {
    view: Viewport,
    counts: Vec<f32>,
}

impl Density {
    fn empty(view: Viewport) -> Self {
        let view = Viewport { side: view.side.max(1), ..view };
        Self { view, counts: vec![0.0; view.columns * view.rows] }
    }

    /// Returns a count of zero live cells for every pixel of `view`, or an error if the counts do
    /// not fit in memory.
    #[doc(hidden)]
    pub fn try_empty(view: Viewport) -> Result<Self> {
        let Viewport { columns, rows, .. } = view;
        let purpose = || format!("a picture of {columns}x{rows} pixels");
        let mut counts = try_with_capacity(columns as u128 * rows as u128, purpose)?;
        counts.resize(columns * rows, 0.0);
        Ok(Self { view: Viewport { side: view.side.max(1), ..view }, counts })
    }

    /// Returns the number of live cells in each pixel, row by row from the top left.
    pub fn into_counts(self) -> Vec<f32> {
        self.counts
    }

    /// Counts the live cells of `board` in each pixel of `view`.
    ///
    /// This takes about as long as counting the population.
    pub fn of_board(board: &Board, view: Viewport, workers: &Workers) -> Self {
        Self::empty(view).with_board(board, workers)
    }

    /// Counts the live cells of `board` under each pixel. All counts must still be zero.
    #[doc(hidden)]
    pub fn with_board(mut self, board: &Board, workers: &Workers) -> Self {
        let (view, side) = (self.view, i128::from(self.view.side));
        let edges = |start: i64, pixels: usize, length: usize| -> Vec<usize> {
            let edge =
                |pixel: i128| (i128::from(start) + pixel * side).clamp(0, length as i128) as usize;
            (0..=pixels as i128).map(edge).collect()
        };
        let across = edges(view.left, view.columns, board.width());
        let down = edges(view.top, view.rows, board.height());
        let words = (across[view.columns] - across[0]) / 64 * (down[view.rows] - down[0]);
        let rows = workers.band_height(words, view.rows).max(1);
        let bands = self.counts.chunks_mut(rows * view.columns.max(1)).enumerate();
        workers.map(bands, |(index, counts)| {
            let down = &down[index * rows..];
            Isa::best().run(CountPixels { board, across: &across, down, counts })
        });
        self
    }

    /// Counts the live cells of `pattern` in each pixel of `view`.
    ///
    /// The time taken is proportional to the number of blocks in the pattern.
    pub fn of_pattern(pattern: &Pattern, view: Viewport) -> Self {
        Self::empty(view).with_pattern(pattern)
    }

    /// Counts the live cells of `pattern` under each pixel. All counts must still be zero.
    #[doc(hidden)]
    pub fn with_pattern(mut self, pattern: &Pattern) -> Self {
        for ((column, row), block) in pattern.blocks() {
            self.add_rows(self.offset_in_view(64 * column, 64 * row), block);
        }
        self
    }

    /// Counts the live cells of `tree` in each pixel of `view`.
    ///
    /// The time taken depends on the number of pixels, not of cells. To allow that, the counts are
    /// approximate: a node whose side is at most an eighth of a pixel's side is counted entirely in
    /// the pixel that holds its middle.
    pub fn of_tree(tree: &Quadtree, view: Viewport) -> Self {
        Self::empty(view).with_tree(tree)
    }

    /// Counts the live cells of `tree` under each pixel. All counts must still be zero.
    #[doc(hidden)]
    pub fn with_tree(mut self, tree: &Quadtree) -> Self {
        let mut populations = vec![0.0];
        for node in tree.nodes() {
            populations.push(match node {
                Node::Leaf(cells) => cells.count_ones() as f32,
                Node::Branch { quarters, .. } => {
                    quarters.iter().map(|&quarter| populations[quarter as usize]).sum()
                }
            });
        }
        if let Some((x, y)) = tree.root_corner() {
            self.add_node(tree, &populations, tree.nodes().len(), self.offset_in_view(x, y));
        }
        self
    }

    /// Returns the offset of the cell (`x`, `y`) from the viewport's top left corner, in cells.
    fn offset_in_view(&self, x: i64, y: i64) -> [i128; 2] {
        [i128::from(x) - i128::from(self.view.left), i128::from(y) - i128::from(self.view.top)]
    }

    /// Returns whether any of a square of `length` cells a side is in view. `[x, y]` is the offset
    /// of its top left corner from the viewport's.
    fn overlaps_view(&self, [x, y]: [i128; 2], length: i128) -> bool {
        let reach = |pixels: usize| 1 - length..pixels as i128 * i128::from(self.view.side);
        reach(self.view.columns).contains(&x) && reach(self.view.rows).contains(&y)
    }

    /// Returns the column (or row) of pixels that lies `distance` cells from the viewport's left
    /// (or top) edge, and the number of cells from there to the far side of that pixel.
    fn pixel_at(&self, distance: i128) -> (i128, i128) {
        let side = i128::from(self.view.side);
        let pixel = distance.div_euclid(side);
        (pixel, (pixel + 1) * side - distance)
    }

    /// Adds `count` live cells to one pixel. A pixel outside the viewport is ignored.
    fn add(&mut self, column: i128, row: i128, count: f32) {
        let Viewport { columns, rows, .. } = self.view;
        if (0..columns as i128).contains(&column) && (0..rows as i128).contains(&row) {
            self.counts[row as usize * columns + column as usize] += count;
        }
    }

    /// Adds the live cells of a square to the pixels that it covers. The square has up to 64 `rows`
    /// of one word each, and `[x, y]` is its offset from the viewport's top left corner.
    fn add_rows(&mut self, [x, y]: [i128; 2], rows: &[u64]) {
        if !self.overlaps_view([x, y], rows.len() as i128) {
            return;
        }
        let side = i128::from(self.view.side);
        let first_column = self.pixel_at(x);
        let (mut row, mut height) = self.pixel_at(y);
        let mut rest = rows;
        while !rest.is_empty() {
            let (within, below) = rest.split_at(height.min(rest.len() as i128) as usize);
            // A bit is set for each column of cells that has live ones still to be counted.
            let mut uncounted = within.iter().fold(0, |any, bits| any | bits);
            let (mut column, mut end) = first_column;
            while uncounted != 0 {
                let mask = uncounted & u64::MAX >> (64 - end.min(64));
                let count: u32 = within.iter().map(|bits| (bits & mask).count_ones()).sum();
                self.add(column, row, count as f32);
                uncounted ^= mask;
                column += 1;
                end += side;
            }
            rest = below;
            row += 1;
            height = side;
        }
    }

    /// Adds the live cells of node `number` of `tree` to the pixels that it covers. `populations`
    /// is indexed by node number, and `[x, y]` is the node's offset from the viewport's top left
    /// corner.
    fn add_node(&mut self, tree: &Quadtree, populations: &[f32], number: usize, [x, y]: [i128; 2]) {
        let node = tree.nodes()[number - 1];
        let half = 1 << (node.level() - 1);
        if !self.overlaps_view([x, y], 2 * half) {
            return;
        }
        let [(column, cells_across), (row, cells_down)] = [x, y].map(|start| self.pixel_at(start));
        match node {
            // The node lies within one pixel, or is small enough to count where its middle is.
            _ if cells_across.min(cells_down) >= 2 * half || 16 * half <= self.view.side.into() => {
                let [right, down] =
                    [cells_across, cells_down].map(|cells| i128::from(cells <= half));
                self.add(column + right, row + down, populations[number]);
            }
            Node::Leaf(cells) => self.add_rows([x, y], &cells.to_le_bytes().map(u64::from)),
            Node::Branch { quarters, .. } => {
                for (index, quarter) in (0..4).zip(quarters).filter(|&(_, quarter)| quarter != 0) {
                    let corner = [x + index % 2 * half, y + index / 2 * half];
                    self.add_node(tree, populations, quarter as usize, corner);
                }
            }
        }
    }
}

/// A job that counts a board's live cells in some rows of pixels.
///
/// It counts the bits of whole words. At each boundary between two pixels it also counts the part
/// of a word that lies before the boundary, and moves that count to the pixel on the left.
struct CountPixels<'a> {
    board: &'a Board,
    /// The board's x at each boundary between columns of pixels, including the two outer ones.
    across: &'a [usize],
    /// The board's y at each boundary between rows of pixels, from the top of this job's rows.
    down: &'a [usize],
    /// The output, which has one count for each of this job's pixels, row by row.
    counts: &'a mut [f32],
}

impl WordJob for CountPixels<'_> {
    type Output = ();

    fn run<W: Word>(self) {
        W::enabled(
            #[inline(always)]
            || self.count(),
        );
    }
}

impl CountPixels<'_> {
    #[inline(always)]
    fn count(self) {
        let Self { board, across, down, counts } = self;
        let words = across[0] / 64..across[across.len() - 1].div_ceil(64);
        if words.is_empty() {
            return;
        }
        let part_before = |&x: &usize| match x / 64 - words.start {
            word if word == words.len() => (word - 1, u64::MAX),
            word => (word, (1 << (x % 64)) - 1),
        };
        let edges: Vec<(usize, u64)> = across.iter().map(part_before).collect();
        for (counts, rows) in counts.chunks_mut(across.len() - 1).zip(down.windows(2)) {
            let (mut whole, mut parts) = (vec![0u64; words.len()], vec![0u64; edges.len()]);
            for y in rows[0]..rows[1] {
                let row = &board.row_words(y)[words.clone()];
                for (sum, bits) in whole.iter_mut().zip(row) {
                    *sum += u64::from(bits.count_ones());
                }
                for (sum, &(word, mask)) in parts.iter_mut().zip(&edges) {
                    *sum += u64::from((row[word] & mask).count_ones());
                }
            }
            for (pixel, count) in counts.iter_mut().enumerate() {
                let between: u64 = whole[edges[pixel].0..edges[pixel + 1].0].iter().sum();
                *count = (between + parts[pixel + 1] - parts[pixel]) as f32;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Soup, testing};
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(testing::config(150))]

        #[test]
        fn every_form_of_a_world_is_counted_as_cell_by_cell(
            width in prop_oneof![1..300usize, Just(128)], height in 1..150usize,
            left in -150..200i64, top in -50..100i64, side in prop_oneof![1..4u64, 1..64u64, 64..200u64],
            columns in 0..70usize, rows in 0..20usize,
        ) {
            let view = Viewport { left, top, side, columns, rows };
            let board = Soup::new(1).board(width, height, &Workers::one()).unwrap();
            let mut expected = vec![0.0; columns * rows];
            for (x, y) in (0..height).flat_map(|y| board.row(y).iter_ones().map(move |x| (x, y))) {
                let [column, row] = [x as i64 - left, y as i64 - top].map(|at| at.div_euclid(side as i64) as usize);
                if column < columns && row < rows {
                    expected[row * columns + column] += 1.0;
                }
            }
            let pattern = Pattern::from_board(&board, 0, 0).unwrap();
            prop_assert_eq!(&Density::of_board(&board, view, &testing::workers(3)).counts, &expected);
            prop_assert_eq!(&Density::of_pattern(&pattern, view).counts, &expected);
            if side < 64 {
                prop_assert_eq!(&Density::of_tree(&Quadtree::from_pattern(&pattern).unwrap(), view).counts, &expected);
            }
        }
    }
}
