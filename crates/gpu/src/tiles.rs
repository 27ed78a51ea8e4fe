//! Cuts a board into tiles, and says how to copy cells from one to another.
//!
//! The stepping kernel treats every tile as a plane. Where a tile has a neighbour, it keeps a
//! *margin* of the neighbour's cells. The margin goes stale from the outside in, by one cell a
//! generation, and is filled again before that reaches the tile's own cells. A torus is one tile
//! that is its own neighbour, and a board that is too large for one buffer is several tiles.

use crate::kernel::{CopyArguments, FAST_TURN_ROWS, Packing, Shape, StepArguments};
use crate::plan::{LONGEST_SIDE, Plan};
use std::ops::Range;

/// The length after which coordinates repeat, for a side of the board that does not wrap or is too
/// long for 32 bits. No two tiles that overlap are nearly so far apart.
const NO_PERIOD: usize = 32 * LONGEST_SIDE;

/// The length of the board in one direction, and whether it wraps around.
#[derive(Clone, Copy)]
struct Axis {
    length: usize,
    wraps: bool,
}

/// The range of columns, or of rows, that a tile covers.
#[derive(Clone)]
pub struct Span {
    /// The columns or rows of the board that belong to the tile.
    pub owned: Range<usize>,
    /// The number of columns or rows before `owned` that the tile copies from its neighbour.
    pub before: usize,
    /// The number of columns or rows that are stored, including the copies of both neighbours'
    /// edges.
    pub length: usize,
}

impl Span {
    pub fn without_margins(owned: Range<usize>) -> Self {
        Self { before: 0, length: owned.len(), owned }
    }

    /// Returns the range of the stored columns or rows that are the tile's own, and not copies of a
    /// neighbour's.
    pub fn inner(&self) -> Range<usize> {
        self.before..self.before + self.owned.len()
    }
}

impl Axis {
    /// Cuts the board's columns or rows into a span for each tile, of about equal length and each a
    /// multiple of `step`. The length that a span stores is rounded up to a multiple of `unit`,
    /// except at the end of a plane.
    fn cut(self, longest: usize, step: usize, margin: usize, unit: usize) -> Vec<Span> {
        let each = self.length.div_ceil(self.length.div_ceil(longest)).next_multiple_of(step);
        let span = |start: usize| {
            let owned = start..self.length.min(start + each);
            let before = if self.wraps { margin } else { margin.min(start) };
            let room = if self.wraps { usize::MAX } else { before + self.length - start };
            let length = (before + owned.len() + margin).next_multiple_of(unit).min(room);
            Span { owned, before, length }
        };
        (0..self.length).step_by(each).map(span).collect()
    }

    /// Returns the offset and period that map a position in `target` to one among the cells that
    /// `source` itself advances, as in [`CopyArguments`]. Returns `None` if no position maps to
    /// one.
    fn overlap(self, target: &Span, source: &Span) -> Option<(usize, usize)> {
        let length = self.length as i128;
        let mut distance =
            target.owned.start as i128 - target.before as i128 - source.owned.start as i128;
        if self.wraps {
            // The shorter way round.
            distance = (distance + length / 2).rem_euclid(length) - length / 2;
        }
        let period = if self.wraps { self.length.min(NO_PERIOD) } else { NO_PERIOD };
        let offset = distance.rem_euclid(period as i128) as usize;
        let is_near = distance.unsigned_abs() <= NO_PERIOD as u128 / 2;
        (is_near && (offset < source.owned.len() || offset + target.length > period))
            .then_some((offset, period))
    }
}

/// A rectangle of the board, with copies of its neighbours' edges, that is stored in one buffer.
#[derive(Clone)]
pub struct Tile {
    pub across: Span,
    pub down: Span,
    pub packing: Packing,
}

impl Tile {
    pub fn buffer_words(&self) -> usize {
        self.packing.buffer_words(self.across.length, self.down.length)
    }

    /// Returns which `u64`s of a board's row hold this tile's cells, not counting its copies of its
    /// neighbours' edges.
    pub fn own_words(&self) -> Range<usize> {
        self.across.owned.start / 64..self.across.owned.end.div_ceil(64)
    }

    /// Returns a view of the same buffer in which only the tile's rows among `rows` count as its
    /// own.
    pub fn narrowed_to(&self, rows: &Range<usize>) -> Self {
        let owned = &self.down.owned;
        let start = rows.start.clamp(owned.start, owned.end);
        let end = rows.end.clamp(start, owned.end);
        let before = self.down.before + start - owned.start;
        Self { down: Span { owned: start..end, before, ..self.down }, ..self.clone() }
    }

    /// Returns the words from the start of one row to the start of the next.
    fn stride(&self) -> usize {
        self.packing.stride(self.across.length) * self.packing.words as usize
    }

    /// Returns the arguments and the number of blocks of a launch that advances this tile. It uses
    /// at most `blocks` if it can.
    pub fn step(&self, shape: Shape, blocks: usize) -> (StepArguments<usize>, u32) {
        let (width, height) = (self.across.length, self.down.length);
        let (stride, owners) = (self.packing.stride(width), shape.owners_in_a_block() as usize);
        let most_chunks = (blocks * owners / stride).max(1);
        let chunk_rows = height.div_ceil(most_chunks).next_multiple_of(FAST_TURN_ROWS as usize);
        let (chunks, columns, rows) =
            (height.div_ceil(chunk_rows), self.across.inner(), self.down.inner());
        let arguments = StepArguments {
            width,
            height,
            stride,
            chunks,
            chunk_rows,
            counted_left: columns.start,
            counted_right: columns.end,
            counted_top: rows.start,
            counted_bottom: rows.end,
            first_counter: 0,
        };
        (arguments, (chunks * stride).div_ceil(owners) as u32)
    }
}

/// A copy that refreshes a part of one tile's border of neighbouring cells, from the tile that
/// advances them, which may be the same one.
pub struct Seam {
    pub target: usize,
    pub source: usize,
    pub arguments: CopyArguments<usize>,
}

/// All the tiles of one board, in reading order.
pub struct Tiles {
    pub all: Vec<Tile>,
    /// The number of tiles across the board.
    columns: usize,
    axes: [Axis; 2],
}

impl Tiles {
    pub fn new(plan: &Plan, (width, height): (usize, usize), wraps: bool) -> Self {
        let (axes, packing) =
            ([width, height].map(|length| Axis { length, wraps }), plan.shape.packing());
        let columns = axes[0].cut(plan.tile_size.0, 64, plan.margin, packing.unit_cells() as usize);
        let row_of_tiles = |down: Span| {
            columns.iter().map(move |across| Tile {
                across: across.clone(),
                down: down.clone(),
                packing,
            })
        };
        let all = axes[1]
            .cut(plan.tile_size.1, 1, plan.margin, 1)
            .into_iter()
            .flat_map(row_of_tiles)
            .collect();
        Self { all, columns: columns.len(), axes }
    }

    pub fn wraps(&self) -> bool {
        self.axes[0].wraps
    }

    /// Returns the stored widths of the tiles whose right edge is the edge of a plane.
    pub fn widths_at_the_right_edge(&self) -> impl Iterator<Item = usize> {
        let Axis { length, wraps } = self.axes[0];
        let spans = self.all[..self.columns].iter().map(|tile| &tile.across);
        spans
            .filter(move |span| !wraps && span.owned.start + span.length - span.before == length)
            .map(|span| span.length)
    }

    /// Returns the copies that together refresh every tile's border of its neighbours' cells. They
    /// read only the tiles' own cells, so their order does not matter.
    pub fn seams(&self) -> Vec<Seam> {
        let numbered = || self.all.iter().enumerate();
        let pairs = numbered().flat_map(|target| numbered().map(move |source| (target, source)));
        let seam = |((target, tile), (source, other)): ((usize, &Tile), _)| {
            let (unit, words) = (tile.packing.unit_cells() as usize, tile.packing.words as usize);
            let (columns, rows) = (tile.across.inner(), tile.down.inner());
            let first_own_unit = columns.start.div_ceil(unit);
            let arguments = CopyArguments {
                hole_top: rows.start,
                hole_rows: rows.len(),
                hole_left: first_own_unit * words,
                hole_words: (columns.end / unit).saturating_sub(first_own_unit) * words,
                ..copy(self.axes, tile, 0..tile.down.length, other)?
            };
            (self.wraps() || target != source).then_some(Seam { target, source, arguments })
        };
        pairs.filter_map(seam).collect()
    }
}

/// Describes a copy of the cells that `source` advances to the rows that `target` advances, where
/// both tiles number the board's cells alike. Returns `None` if they have no cells in common.
pub fn copy_shared_cells(target: &Tile, source: &Tile) -> Option<CopyArguments<usize>> {
    let rows = target.narrowed_to(&source.down.owned).down.inner();
    let plane = Axis { length: usize::MAX, wraps: false };
    if rows.is_empty() { None } else { copy([plane; 2], target, rows, source) }
}

/// Describes a copy of the cells that `source` advances to wherever these `rows` of `target` store
/// them. Returns `None` if the two tiles do not overlap.
fn copy(
    axes: [Axis; 2],
    target: &Tile,
    rows: Range<usize>,
    source: &Tile,
) -> Option<CopyArguments<usize>> {
    let (x_offset, x_period) = axes[0].overlap(&target.across, &source.across)?;
    let (y_offset, y_period) = axes[1].overlap(&target.down, &source.down)?;
    let (packing, words) = (target.packing, target.packing.words as usize);
    Some(CopyArguments {
        first_word: packing.origin() as usize * words + rows.start * target.stride(),
        target_stride: target.stride(),
        rows: rows.len(),
        row_words: packing.units(target.across.length) * words,
        source_stride: source.stride(),
        x_start: source.across.before,
        x_offset,
        x_period,
        x_length: source.across.owned.len(),
        y_start: source.down.before,
        y_offset: y_offset + rows.start,
        y_period,
        y_length: source.down.owned.len(),
        ..CopyArguments::default()
    })
}
