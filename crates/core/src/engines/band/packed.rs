//! Gathers the rows that a band with many states exchanges, so that each border is one slice of words.
//!
//! With two states, a border's rows are consecutive in the board, and are exchanged in place. With more,
//! each bit plane has a part of them.

use super::Border;
use crate::{BitPlanes, Board, Result, try_with_capacity};
use std::ops::Range;

/// Copies of the rows that cross the upper and the lower edge of a band. Each buffer has its rows of
/// plane 0, then the same rows of plane 1, and so on.
pub struct PackedBorders {
    outgoing: [Vec<u64>; 2],
    incoming: [Vec<u64>; 2],
    /// Whether `incoming` has been handed out for filling since it was last copied to the board.
    is_pending: bool,
}

/// Returns the positions in each plane of `board` of the words that go out at the upper and the lower
/// edge, and then of those that come in. `halos` has the number of rows at each edge.
fn word_ranges(board: &Board, halos: [usize; 2]) -> [[Range<usize>; 2]; 2] {
    let ([above, below], end) = (halos.map(|rows| rows * board.stride()), board.words().len());
    [[above..2 * above, end - 2 * below..end - below], [0..above, end - below..end]]
}

impl PackedBorders {
    /// Allocates the buffers for a band's `board`, whose halos have these numbers of rows.
    pub fn new(board: &Board, halos: [usize; 2]) -> Result<Self> {
        let buffer = |rows: usize| -> Result<Vec<u64>> {
            let words = rows * board.stride() * board.planes().count();
            let mut buffer =
                try_with_capacity(words as u128, || "the edge rows of a band".to_owned())?;
            buffer.resize(words, 0);
            Ok(buffer)
        };
        Ok(Self {
            outgoing: [buffer(halos[0])?, buffer(halos[1])?],
            incoming: [buffer(halos[0])?, buffer(halos[1])?],
            is_pending: false,
        })
    }

    /// Copies the edge rows of `board` to the buffers, and returns the upper and the lower border.
    pub fn pack(&mut self, board: &Board, halos: [usize; 2]) -> [Border<'_>; 2] {
        let [edges, _] = word_ranges(board, halos);
        for (buffer, edge) in self.outgoing.iter_mut().zip(edges) {
            buffer.clear();
            board.planes().for_each(|plane| buffer.extend_from_slice(&plane.words()[edge.clone()]));
        }
        self.is_pending = true;
        let ([up, down], [from_above, from_below]) = (&self.outgoing, &mut self.incoming);
        [
            Border { outgoing: up, incoming: from_above },
            Border { outgoing: down, incoming: from_below },
        ]
    }

    /// Copies the rows that have come in to the halos of `board`, unless [`Self::unpack`] has already
    /// used them.
    pub fn copy_to(&self, board: &mut Board, halos: [usize; 2]) {
        if !self.is_pending {
            return;
        }
        let [_, ranges] = word_ranges(board, halos);
        for (buffer, halo) in self.incoming.iter().zip(ranges).filter(|(_, it)| !it.is_empty()) {
            for (plane, words) in buffer.chunks(halo.len()).enumerate() {
                board.plane_mut(plane).words_mut()[halo.clone()].copy_from_slice(words);
            }
        }
    }

    /// Does what [`Self::copy_to`] does, and marks the rows as used.
    pub fn unpack(&mut self, board: &mut Board, halos: [usize; 2]) {
        self.copy_to(board, halos);
        self.is_pending = false;
    }
}
