//! Unrolls a board with twisted edges over the whole plane, to supply halos of any depth.
//!
//! A torus behaves like a plane that is tiled with copies of its board. So does every other joined
//! topology, but its copies are slid, mirrored or turned:
//!
//! ```text
//!     Klein bottle    cross-surface    sphere
//!       q q q            q d q         each copy is turned a quarter
//!       p p p            b p b         of the way round the corner that
//!       q q q            q d q         it shares with its neighbour
//! ```
//!
//! A mirrored copy stays a mirror image only if the rule treats both alike, which
//! [`can_unroll`] checks.

use crate::cells::board::last_word_mask;
use crate::simd::{Portable, Word, transpose_bits};
use crate::{AnyRule, Board, Edges, Topology};
use std::ops::Range;

/// A position or a direction, as x and y.
type Vector = (i64, i64);

/// Returns whether the edges of `topology` are joined in any other way than those of a plain torus.
pub(super) fn is_twisted(topology: Topology) -> bool {
    !matches!(topology, Topology::Plane | Topology::Torus)
}

/// Returns whether `rule` has the symmetries that make the unrolled plane evolve as the board does.
/// Every rule that only counts its eight neighbours has them, and so does every isotropic rule.
pub(super) fn can_unroll(topology: Topology, rule: &AnyRule) -> bool {
    let is_unchanged_by = |moved: fn(usize, usize) -> usize| {
        rule.two_state_table().is_ok_and(|outcomes| {
            let image = |block: usize| -> usize {
                (0..9).map(|cell| (block >> cell & 1) << moved(cell % 3, cell / 3)).sum()
            };
            (0..512).all(|block| outcomes[block] == outcomes[image(block)])
        })
    };
    let mirrors_x = || is_unchanged_by(|x, y| 3 * y + 2 - x);
    let mirrors_y = || is_unchanged_by(|x, y| 3 * (2 - y) + x);
    match topology {
        Topology::Plane | Topology::Torus | Topology::ShiftedTorus { .. } => true,
        Topology::Klein { twisted: Edges::TopBottom, .. } => mirrors_x(),
        Topology::Klein { twisted: Edges::LeftRight, .. } => mirrors_y(),
        Topology::CrossSurface => mirrors_x() && mirrors_y(),
        Topology::Sphere => is_unchanged_by(|x, y| 3 * x + 2 - y),
    }
}

/// The infinite plane that is tiled with copies of a board, in the way that its topology joins them.
#[derive(Clone, Copy)]
pub(super) struct Unrolled<'a> {
    pub board: &'a Board,
    /// The topology, which must not be a plane.
    pub topology: Topology,
}

impl Unrolled<'_> {
    /// Writes the 64 cells from column `x` of each of `rows` to the next of `words`.
    pub fn read_rows<'w>(
        self,
        x: i64,
        rows: Range<i64>,
        mut words: impl Iterator<Item = &'w mut u64>,
    ) {
        for top in rows.clone().step_by(64) {
            let count = (rows.end - top).min(64);
            let (_, direction) = self.locate((x + 32, top + count / 2), (1, 0));
            let block: [u64; 64] = if direction.1 == 0 {
                std::array::from_fn(|row| {
                    if (row as i64) < count { self.line((x, top + row as i64), (1, 0)) } else { 0 }
                })
            } else {
                // The board's rows run down this copy, so it is quicker to read columns.
                let mut columns = std::array::from_fn(|column| {
                    Portable::<1>::splat(self.line((x + column as i64, top), (0, 1)))
                });
                transpose_bits(&mut columns);
                columns.map(|row| row.parts()[0])
            };
            for (&cells, word) in block[..count as usize].iter().zip(&mut words) {
                *word = cells;
            }
        }
    }

    /// Returns the 64 cells from `start` in `direction`, which is one step right or down. They are
    /// collected in runs, each of which lies within one copy of the board.
    fn line(self, start: Vector, direction: Vector) -> u64 {
        let (width, height) = (self.board.width() as i64, self.board.height() as i64);
        let (mut word, mut filled) = (0, 0);
        while filled < 64 {
            let position = (start.0 + filled * direction.0, start.1 + filled * direction.1);
            let ((x, y), step) = self.locate(position, direction);
            // A copy that is slid has the board's edge in one place, and ends in another.
            let to_end_of_copy = match direction {
                (1, _) => width - position.0.rem_euclid(width),
                _ => height - position.1.rem_euclid(height),
            };
            let to_edge_of_board = match step {
                (1, _) => width - x,
                (-1, _) => x + 1,
                (_, 1) => height - y,
                _ => y + 1,
            };
            let count = (64 - filled).min(to_end_of_copy).min(to_edge_of_board);
            let run = match step {
                (1, _) => self.cells_in_row(x, y, count),
                (-1, _) => {
                    self.cells_in_row(x + 1 - count, y, count).reverse_bits() >> (64 - count)
                }
                (_, down) => {
                    (0..count).fold(0, |run, at| run | self.cells_in_row(x, y + down * at, 1) << at)
                }
            };
            word |= run << filled;
            filled += count;
        }
        word
    }

    /// Returns `count` cells of the board, from (`x`, `y`) to the right. `count` is from 1 to 64.
    fn cells_in_row(self, x: i64, y: i64, count: i64) -> u64 {
        let row = &self.board.row_words(y as usize)[x as usize / 64..];
        let two_words = u128::from(row[0]) | u128::from(*row.get(1).unwrap_or(&0)) << 64;
        (two_words >> (x % 64)) as u64 & last_word_mask(count as usize)
    }

    /// Returns the cell of the board that appears at `position` of the plane, and the direction on
    /// the board that corresponds to `direction` there.
    fn locate(self, position: Vector, direction: Vector) -> (Vector, Vector) {
        let (width, height) = (self.board.width() as i64, self.board.height() as i64);
        if (0..width).contains(&position.0) && (0..height).contains(&position.1) {
            return (position, direction);
        }
        // The copy is this many boards right of the original, and this many below it.
        let (across, down) = (position.0.div_euclid(width), position.1.div_euclid(height));
        let (is_odd_across, is_odd_down) = (across % 2 != 0, down % 2 != 0);
        let ((mut x, mut y), (mut dx, mut dy)) = (position, direction);
        match self.topology {
            Topology::ShiftedTorus { edges: Edges::TopBottom, shift } => {
                x += down * (shift % width)
            }
            Topology::ShiftedTorus { edges: Edges::LeftRight, shift } => {
                y += across * (shift % height);
            }
            Topology::Klein { twisted: Edges::TopBottom, shifted } if is_odd_down => {
                (x, dx) = (-1 - x - i64::from(shifted), -dx);
            }
            Topology::Klein { twisted: Edges::LeftRight, shifted } if is_odd_across => {
                (y, dy) = (-1 - y - i64::from(shifted), -dy);
            }
            Topology::CrossSurface => {
                if is_odd_down {
                    (x, dx) = (-1 - x, -dx);
                }
                if is_odd_across {
                    (y, dy) = (-1 - y, -dy);
                }
            }
            Topology::Sphere => {
                ((x, y), (dx, dy)) = match (is_odd_across, is_odd_down) {
                    (false, false) => ((x, y), (dx, dy)),
                    (false, true) => ((-1 - y, x), (-dy, dx)),
                    (true, false) => ((y, -1 - x), (dy, -dx)),
                    (true, true) => ((-1 - x, -1 - y), (-dx, -dy)),
                };
            }
            Topology::Plane | Topology::Torus | Topology::Klein { .. } => {}
        }
        ((x.rem_euclid(width), y.rem_euclid(height)), (dx, dy))
    }
}
