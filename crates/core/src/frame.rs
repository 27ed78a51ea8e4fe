//! The ring of cells just outside a board, as its topology fills it.

use crate::{Board, Topology};

/// Gives a row its neighbours beyond the left and right edges, and supplies the rows beyond the
/// top and bottom. This is all that stepping row by row needs to know about topology.
///
/// A *padded* row has one word before the row's own and at least one after. The cell left of the
/// board is the top bit of the first word, and the cell right of it is the bit after the last cell.
pub(crate) struct Frame {
    topology: Topology,
    width: usize,
}

impl Frame {
    pub fn around(board: &Board, topology: Topology) -> Self {
        Self { topology, width: board.width() }
    }

    /// Copies `row` into `padded`.
    #[inline]
    pub fn pad(&self, row: &[u64], padded: &mut [u64]) {
        let (left, right) = match self.topology {
            Topology::Plane => (0, 0),
            Topology::Torus => (row[row.len() - 1] >> ((self.width - 1) % 64) & 1, row[0] & 1),
        };
        padded[0] = left << 63;
        padded[1..=row.len()].copy_from_slice(row);
        padded[row.len() + 1] = 0;
        padded[1 + self.width / 64] |= right << (self.width % 64);
    }

    /// Copies row `y`, which may be -1 or the height, into `padded`.
    pub fn pad_any(&self, board: &Board, y: isize, padded: &mut [u64]) {
        let height = board.height() as isize;
        match self.topology {
            Topology::Plane if !(0..height).contains(&y) => padded.fill(0),
            _ => self.pad(board.row_words(y.rem_euclid(height) as usize), padded),
        }
    }
}
