//! A tile: what one thread takes through its window in one go.

use super::access::Rectangle;
use super::ends::Ends;
use super::piece::{OpenPiece, Piece, Strip};
use super::plan::Plan;
use super::tally::Tally;
use crate::simd::Word;
use crate::{Board, Topology};
use std::ops::Range;

/// Pieces of one strip that are advanced side by side, each in its own parts of the words.
///
/// A wide strip fills all parts with one piece. A narrow one would waste them, so it takes several.
pub(super) struct Tile<W> {
    strip: Strip,
    /// Each with its place among the tile's halos.
    pieces: Vec<(Piece, Range<usize>)>,
    pub halo_len: usize,
    pub parts_per_piece: usize,
    /// Words in a row of the window.
    pub row_len: usize,
    /// Rows in the tallest piece.
    pub height: usize,
    pub ends: Ends<W>,
    /// The dead rows just beyond a plane, counted from a piece's first row, with that piece's parts.
    pub dead_rows: Vec<(isize, W)>,
    /// The rows, counted in the same way, that are on the board or next to it for some piece.
    pub relevant_rows: Range<isize>,
}

impl<W: Word> Tile<W> {
    pub fn new(
        board: &Board,
        topology: Topology,
        plan: &Plan,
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
            let piece = Piece::new(board, topology, rows.clone(), plan.depth);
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
        let ends = Ends::new(parts_per_piece, row_len, strip.wraps, dead_column);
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

    /// The counter of the cells that it owns in `rows` of the board.
    pub fn tally(&self, rows: &Range<usize>) -> Tally<W> {
        let rows = self.pieces.iter().map(|(piece, _)| piece.share_of(rows)).collect();
        Tally::new(self.parts_per_piece, self.row_len, self.strip.owned_cells(), rows)
    }

    pub fn save_halos(&self, board: &Board, halos: &mut [u64]) {
        for (piece, halo) in &self.pieces {
            piece.save_halo(&self.strip, board, &mut halos[halo.clone()]);
        }
    }

    /// Joins each piece to its saved halo and to the next of `cells`.
    pub fn open<'a>(
        &'a self,
        halos: &'a [u64],
        cells: impl Iterator<Item = Rectangle<'a>>,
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
