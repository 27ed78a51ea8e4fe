//! A rectangle of the board, with the halo of cells around it that can affect it in one pass.
//!
//! This is the plain-layout side of a tile: it supplies old rows and takes back new ones.

use super::access::Rectangle;
use crate::cells::board::last_word_mask;
use crate::prefetch;
use crate::{Board, Topology};
use std::ops::Range;

/// Some columns of the board, with their halo. Positions are in `u64`s.
pub(super) struct Strip {
    /// The words of the board that it updates.
    owned: Range<usize>,
    /// Words of halo on the left.
    left: usize,
    /// Words in all.
    pub len: usize,
    /// Each word that is not simply an owned word, as its place in the strip and the runs of cells that make it.
    margins: Vec<(usize, Vec<Run>)>,
    /// Whether other strips overwrite the margins, which must then be saved first.
    margins_change: bool,
    /// The cells in the last owned word.
    last_mask: u64,
    /// Whether the strip is a whole torus row that needs no halo, because its ends can be joined.
    pub wraps: bool,
    /// Cells from the start of the strip to a plane's right edge.
    pub right_edge: Option<usize>,
}

/// `board_row[word] >> from << to`, masked.
struct Run {
    word: usize,
    from: u32,
    to: u32,
    mask: u64,
}

impl Strip {
    /// A strip with a halo `depth` cells deep, that will be split evenly among `parts` parts.
    pub fn new(
        board: &Board,
        topology: Topology,
        owned: Range<usize>,
        depth: usize,
        parts: usize,
    ) -> Self {
        let (width, stride) = (board.width(), board.stride());
        let is_torus = topology == Topology::Torus;
        let whole = owned.len() == stride;
        let wraps = is_torus && whole && width.is_multiple_of(64 * parts);
        let (left, end) = match (wraps, is_torus) {
            (true, _) => (0, stride),
            (_, true) => (depth.div_ceil(64), (width.min(64 * owned.end) + depth).div_ceil(64)),
            _ => (depth.div_ceil(64).min(owned.start), stride.min(owned.end + depth.div_ceil(64))),
        };
        // A torus's last word is a margin too if it needs cells added to it.
        let direct = if is_torus { owned.end.min(width / 64) } else { owned.end } - owned.start;
        let len = left + end - owned.start;
        let first_column = 64 * (owned.start as i64 - left as i64);
        let runs = |place: usize| {
            let x = (first_column + 64 * place as i64).rem_euclid(width as i64) as usize;
            if is_torus {
                runs_around(x, width)
            } else {
                vec![Run { word: x / 64, from: 0, to: 0, mask: u64::MAX }]
            }
        };
        Self {
            margins: (0..left)
                .chain(left + direct..len)
                .map(|place| (place, runs(place)))
                .collect(),
            margins_change: !whole,
            last_mask: if owned.end == stride { last_word_mask(width) } else { u64::MAX },
            right_edge: (!is_torus && end == stride).then(|| width - 64 * (owned.start - left)),
            owned,
            left,
            len,
            wraps,
        }
    }

    /// The cells that it updates, counted from its start.
    pub fn owned_cells(&self) -> Range<usize> {
        64 * self.left
            ..64 * (self.left + self.owned.len()) - self.last_mask.leading_zeros() as usize
    }

    /// Words of margin to save for each row.
    fn saved_margins(&self) -> usize {
        if self.margins_change { self.margins.len() } else { 0 }
    }

    /// Fills `words` from the owned words of a row, and its margins in order.
    #[inline(always)]
    fn assemble(&self, owned: &[u64], margins: impl Iterator<Item = u64>, words: &mut [u64]) {
        words[self.left..][..owned.len()].copy_from_slice(owned);
        for ((place, _), word) in self.margins.iter().zip(margins) {
            words[*place] = word;
        }
    }

    /// The margins of a whole row of the board.
    #[inline(always)]
    fn margins_of(&self, row: &[u64]) -> impl Iterator<Item = u64> {
        self.margins.iter().map(|(_, runs)| {
            runs.iter().fold(0, |word, run| word | (row[run.word] >> run.from << run.to & run.mask))
        })
    }
}

/// The 64 cells from column `x` of a row whose ends are joined.
fn runs_around(mut x: usize, width: usize) -> Vec<Run> {
    let (mut runs, mut to) = (Vec::new(), 0);
    while to < 64 {
        let cells = (64 - to).min(64 - x % 64).min(width - x);
        runs.push(Run {
            word: x / 64,
            from: (x % 64) as u32,
            to: to as u32,
            mask: last_word_mask(cells) << to,
        });
        to += cells;
        x = (x + cells) % width;
    }
    runs
}

/// Some rows of a strip. Rows are counted from its first, so the halo above is negative.
pub(super) struct Piece {
    rows: Range<usize>,
    /// Rows of halo above and below; fewer at the edges of a plane.
    above: usize,
    below: usize,
}

impl Piece {
    pub fn new(board: &Board, topology: Topology, rows: Range<usize>, depth: usize) -> Self {
        let (above, below) = match topology {
            Topology::Torus => (depth, depth),
            _ => (depth.min(rows.start), depth.min(board.height() - rows.end)),
        };
        Self { rows, above, below }
    }

    /// Those of its rows that are among `rows` of the board.
    pub fn share_of(&self, rows: &Range<usize>) -> Range<isize> {
        let own = |y: usize| (y.clamp(self.rows.start, self.rows.end) - self.rows.start) as isize;
        own(rows.start)..own(rows.end)
    }

    /// The words that [`Piece::save_halo`] fills.
    pub fn halo_len(&self, strip: &Strip) -> usize {
        (self.above + self.below) * strip.len + self.rows.len() * strip.saved_margins()
    }

    /// Copies whatever others may overwrite: the rows above, the rows below, then the margins.
    pub fn save_halo(&self, strip: &Strip, board: &Board, halo: &mut [u64]) {
        let (rows, margins) = halo.split_at_mut((self.above + self.below) * strip.len);
        let (top, bottom) = (self.rows.start as i64, self.rows.end as i64);
        let outside = (top - self.above as i64..top).chain(bottom..bottom + self.below as i64);
        for (y, words) in outside.zip(rows.chunks_exact_mut(strip.len)) {
            let row = board.row_words(y.rem_euclid(board.height() as i64) as usize);
            strip.assemble(&row[strip.owned.clone()], strip.margins_of(row), words);
        }
        for (y, words) in
            self.rows.clone().zip(margins.chunks_exact_mut(strip.saved_margins().max(1)))
        {
            for (word, margin) in words.iter_mut().zip(strip.margins_of(board.row_words(y))) {
                *word = margin;
            }
        }
    }
}

/// A piece during a pass, with its part of the board and its saved halo.
pub(super) struct OpenPiece<'a> {
    pub piece: &'a Piece,
    pub strip: &'a Strip,
    pub cells: Rectangle<'a>,
    pub halo: &'a [u64],
}

impl OpenPiece<'_> {
    /// Fills `words` with row `y` as it was before the pass. Rows beyond the halo cannot matter.
    #[inline(always)]
    pub fn read(&mut self, y: isize, words: &mut [u64]) {
        let (strip, &Piece { ref rows, above, below }) = (self.strip, self.piece);
        let height = rows.len() as isize;
        match self.cells.row(y) {
            Some(row) if strip.margins_change => {
                let saved =
                    &self.halo[(above + below) * strip.len + y as usize * strip.margins.len()..];
                strip.assemble(row, saved.iter().copied(), words);
            }
            Some(row) => strip.assemble(row, strip.margins_of(row), words),
            None if (-(above as isize)..height + below as isize).contains(&y) => {
                let saved_row = (above as isize + if y < 0 { y } else { y - height }) as usize;
                words[..strip.len]
                    .copy_from_slice(&self.halo[saved_row * strip.len..][..strip.len]);
            }
            None => {}
        }
    }

    /// Stores the owned part of `words` as row `y`, if the piece has that row. Returns the words stored.
    #[inline(always)]
    pub fn write(&mut self, y: isize, words: &[u64]) -> usize {
        let Some(row) = self.cells.row(y) else { return 0 };
        let new = &words[self.strip.left..][..row.len()];
        row.copy_from_slice(new);
        row[new.len() - 1] = new[new.len() - 1] & self.strip.last_mask;
        new.len()
    }

    /// Starts to fetch row `y`, if the piece has it.
    #[inline(always)]
    pub fn prefetch(&mut self, y: isize) {
        if let Some(row) = self.cells.row(y) {
            row.chunks(8).for_each(|line| prefetch(line.as_ptr()));
        }
    }
}
