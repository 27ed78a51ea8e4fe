//! The ring of cells just outside a board, whose states depend on the board's topology.

use crate::{Board, Topology, Workers};

/// The cells just outside a board in one generation: those beyond the left and right ends of each
/// row, and the rows beyond the top and bottom. An engine that steps row by row needs to know
/// nothing else about the topology.
///
/// A frame supplies them in *padded* rows. A padded row has one word before the row's own words,
/// and at least one after. The cell left of the board is the top bit of the first word, and the
/// cell right of the board is the bit after the last cell.
pub(crate) struct Frame {
    width: usize,
    outside: OutsideCells,
}

/// The source of the cells just outside a board.
enum OutsideCells {
    /// Every cell outside is dead, as on a plane.
    Dead,
    /// The board is a plain torus, so each row's side neighbours are at its own other end.
    Wrapped,
    /// The cells outside may come from anywhere on the board, so they were copied before it
    /// changed, 64 to a word. The left and right columns run from row -1 to the row below the
    /// board.
    Copied { top: Vec<u64>, bottom: Vec<u64>, left: Vec<u64>, right: Vec<u64> },
}

impl Frame {
    /// Finds the cells just outside `board` in its current generation. This must be done again
    /// after the board changes.
    pub fn around(board: &Board, topology: Topology, workers: &Workers) -> Self {
        let (width, height) = (board.width() as i64, board.height() as i64);
        let seen = |x, y| {
            topology
                .cell_seen_at(x, y, width, height)
                .is_some_and(|(x, y)| bit(board.row_words(y), x) == 1)
        };
        let row = |y| pack_bits(workers, board.width(), |x| seen(x, y));
        let column = |x| pack_bits(workers, board.height() + 2, |index| seen(x, index - 1));
        let outside = match topology {
            Topology::Plane => OutsideCells::Dead,
            Topology::Torus => OutsideCells::Wrapped,
            _ => OutsideCells::Copied {
                top: row(-1),
                bottom: row(height),
                left: column(-1),
                right: column(width),
            },
        };
        Self { width: board.width(), outside }
    }

    /// Copies `row`, which is row `y` of the board, into `padded`, and adds the cells just beyond
    /// its left and right ends.
    #[inline]
    pub fn pad(&self, row: &[u64], y: isize, padded: &mut [u64]) {
        let (left, right) = match &self.outside {
            OutsideCells::Dead => (0, 0),
            OutsideCells::Wrapped => (bit(row, self.width - 1), bit(row, 0)),
            OutsideCells::Copied { left, right, .. } => {
                (bit(left, (y + 1) as usize), bit(right, (y + 1) as usize))
            }
        };
        padded[0] = left << 63;
        padded[1..=row.len()].copy_from_slice(row);
        padded[row.len() + 1] = 0;
        padded[1 + self.width / 64] |= right << (self.width % 64);
    }

    /// Copies row `y` of `board` into `padded`, with the cells just beyond its ends. `y` may also
    /// be -1 or the board's height, for the rows just outside the board.
    pub fn pad_any(&self, board: &Board, y: isize, padded: &mut [u64]) {
        let height = board.height() as isize;
        match &self.outside {
            OutsideCells::Dead if y < 0 || y == height => padded.fill(0),
            OutsideCells::Copied { top, .. } if y < 0 => self.pad(top, y, padded),
            OutsideCells::Copied { bottom, .. } if y == height => self.pad(bottom, y, padded),
            _ => self.pad(board.row_words(y.rem_euclid(height) as usize), y, padded),
        }
    }
}

#[inline]
fn bit(words: &[u64], index: usize) -> u64 {
    words[index / 64] >> (index % 64) & 1
}

/// Evaluates `is_alive` for each index in `0..len`, in parallel, and packs the results 64 to a
/// word.
fn pack_bits(workers: &Workers, len: usize, is_alive: impl Fn(i64) -> bool + Sync) -> Vec<u64> {
    const TASK_WORDS: usize = 64;
    let mut words = vec![0; len.div_ceil(64)];
    workers.map(
        words.chunks_mut(TASK_WORDS).zip((0..len).step_by(64 * TASK_WORDS)),
        |(words, first)| {
            for index in 0..(len - first).min(64 * TASK_WORDS) {
                words[index / 64] |= u64::from(is_alive((first + index) as i64)) << (index % 64);
            }
        },
    );
    words
}
