//! A tile: the unit of work that one thread takes through a whole pass.

use super::access::RectangleMut;
use super::ends::RowEnds;
use super::piece::{OpenPiece, Strip, StripPiece};
use super::plan::TilingPlan;
use super::tally::TileTally;
use crate::simd::Word;
use crate::{Board, Topology};
use std::ops::Range;

/// One or more pieces (rectangles of the board) from the same strip of columns, which are advanced
/// side by side, each in its own `u64`s of the SIMD words.
///
/// A wide strip fills all parts with one piece. A narrow one would waste them, so it takes several.
pub(super) struct DenseTile<W> {
    strip: Strip,
    /// The tile's rectangles of the board, each with the range of the buffer in which the cells
    /// around it are saved.
    pieces: Vec<(StripPiece, Range<usize>)>,
    /// The length, in `u64`s, of the buffer in which the cells around the tile's rectangles are
    /// saved.
    pub halo_len: usize,
    pub parts_per_piece: usize,
    /// The number of SIMD words in one of the tile's rows, without the extra word at each end.
    pub row_len: usize,
    /// The number of rows in the tallest of the tile's rectangles.
    pub height: usize,
    pub ends: RowEnds<W>,
    /// The rows just above and below a plane, which must stay dead. Each is numbered from the top
    /// of one of the tile's rectangles, and comes with the mask of that rectangle's bits in a SIMD
    /// word.
    pub dead_rows: Vec<(isize, W)>,
    /// The rows that need computing, numbered from the top of each of the tile's rectangles. On a
    /// plane, they are those that are on the board or next to it for at least one rectangle.
    pub relevant_rows: Range<isize>,
}

impl<W: Word> DenseTile<W> {
    /// Creates the tile that updates the `u64`s `owned` of each row, with one rectangle for each
    /// range of rows in `bands`.
    pub fn new(
        board: &Board,
        topology: Topology,
        plan: &TilingPlan,
        owned: Range<usize>,
        bands: &[Range<usize>],
    ) -> Self {
        let parts_per_piece = W::PARTS / plan.pieces;
        let strip = Strip::new(board, topology, owned, plan.depth, parts_per_piece);
        let row_len = strip.len.div_ceil(parts_per_piece);
        let dead_column = strip.right_edge.filter(|&x| x < 64 * row_len * parts_per_piece);
        let height = bands.iter().map(Range::len).max().unwrap_or(0);
        let reach = -(plan.depth as isize)..(height + plan.depth) as isize;

        let (mut pieces, mut halo_len, mut dead_rows) = (Vec::new(), 0, Vec::new());
        for (index, rows) in bands.iter().enumerate() {
            let piece = StripPiece::new(board, topology, rows.clone(), plan.depth);
            let halo = halo_len..halo_len + piece.halo_len(&strip);
            halo_len = halo.end;
            pieces.push((piece, halo));
            if topology == Topology::Plane {
                let parts =
                    W::from_fn(|part| if part / parts_per_piece == index { u64::MAX } else { 0 });
                let edges = [-1, board.height() as isize].map(|y| (y - rows.start as isize, parts));
                dead_rows.extend(edges.into_iter().filter(|(y, _)| reach.contains(y)));
            }
        }
        let relevant_rows = match topology {
            Topology::Plane => {
                -1 - bands[bands.len() - 1].start as isize
                    ..(board.height() - bands[0].start) as isize + 1
            }
            _ => reach,
        };
        let ends = RowEnds::new(parts_per_piece, row_len, strip.wraps, dead_column);
        Self {
            strip,
            pieces,
            halo_len,
            parts_per_piece,
            row_len,
            height,
            ends,
            dead_rows,
            relevant_rows,
        }
    }

    /// Returns a counter for this tile's live cells within the board rows `rows`.
    pub fn tally(&self, rows: &Range<usize>) -> TileTally<W> {
        let rows = self.pieces.iter().map(|(piece, _)| piece.rows_within(rows)).collect();
        TileTally::new(self.parts_per_piece, self.row_len, self.strip.owned_cells(), rows)
    }

    /// Copies the cells around each of the tile's rectangles from `board` into `halos`, before
    /// other tiles overwrite them.
    pub fn save_halos(&self, board: &Board, halos: &mut [u64]) {
        for (piece, halo) in &self.pieces {
            piece.save_halo(&self.strip, board, &mut halos[halo.clone()]);
        }
    }

    /// Prepares the tile's rectangles for advancing, by joining each to the saved cells around it
    /// and to the next borrowed rectangle from `cells`.
    pub fn open<'a>(
        &'a self,
        halos: &'a [u64],
        cells: impl Iterator<Item = RectangleMut<'a>>,
    ) -> Vec<OpenPiece<'a>> {
        let pieces = self.pieces.iter().zip(cells);
        pieces
            .map(|((piece, halo), cells)| OpenPiece {
                piece,
                strip: &self.strip,
                cells,
                halo: &halos[halo.clone()],
            })
            .collect()
    }
}
