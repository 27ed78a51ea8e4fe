//! Puts a pattern's cells in their world as they are read.
//!
//! A parser adds cells to a [`Canvas`] in the file's own coordinates. The canvas adds an offset,
//! which follows from the file's [`Placement`] and the options, and refuses or clips the cells that
//! fall outside the world. If the offset depends on the pattern's size, and the file does not state
//! it, the cells are moved in [`Canvas::finish`]. Start reading at [`Canvas::new`].

use crate::error::Result;
use crate::options::ChosenWorld;
use crate::planes::{plane_of_board, plane_of_pattern, planes_of};
use crate::sink::{CellSink, Measurements};
use crate::{Cells, Error, ReadOptions, Suggestion};
use std::ops::{Range, RangeInclusive};
use swarlife_core::{BitPlanes, Board, Pattern, Tube};

/// What a file says about where its pattern goes.
#[derive(Clone, Copy)]
pub(crate) enum Placement {
    /// The cells are in Golly's coordinates, which have the origin in the middle of a board.
    Absolute,
    /// The pattern's top left corner is at this (x, y), in Golly's coordinates.
    Corner(i64, i64),
    /// The pattern has this width and height, and is centred if it fits.
    Sized(u64, u64),
    /// The file states neither a position nor a size. On a board, the pattern is centred once it
    /// has been read, unless the file's own rule set the board.
    Unsized,
    /// The file states no position. The pattern is placed as `Unsized` is, except on a board that
    /// the file set. There it is moved towards the middle as [`mcell_shift`] describes.
    Middle,
    /// The coordinates count from the top left cell of a board.
    TopLeft,
}

/// The destination for a parser's live cells, which moves them to their position in the world. It
/// takes the file's own coordinates, which must be within [`Pattern::REACH`].
pub(crate) struct Canvas<'a> {
    target: CanvasTarget<'a>,
    /// The width and height of a bounded world.
    size: Option<(i64, i64)>,
    /// The offset that turns the file's coordinates into the target's.
    offset: (i64, i64),
    /// Whether cells outside the world are dropped, rather than refused.
    clip: bool,
    tube: Option<Tube>,
    /// The width and height that the file has covered so far, if it is to be centred at the end.
    extent: Option<(i64, i64)>,
    /// The columns and the rows that the live runs have spanned so far, if the pattern is to be
    /// moved by [`mcell_shift`] at the end.
    live_spans: Option<[Range<i64>; 2]>,
    /// Cells that are held back until their top left corner is known. This is used when the `at`
    /// option moves a pattern that has absolute coordinates.
    held_back: Option<Pattern>,
}

/// The storage that a parser's cells go to: a board, a caller's callback, or a pattern in a world
/// that is infinite in one or both directions.
enum CanvasTarget<'a> {
    Board(Board),
    Sink(&'a CellSink<'a>),
    Plane(Pattern),
}

impl<'a> Canvas<'a> {
    /// Creates an empty destination for a parser's cells in `world`, with the offset that
    /// `placement` and the `at` option call for. The cells of a board go to `sink` if there is one.
    pub fn new(
        world: &ChosenWorld,
        options: &ReadOptions,
        placement: Placement,
        sink: Option<&'a CellSink<'a>>,
    ) -> Result<Self> {
        let size = world.bounds.map(|bounds| (bounds.width as i64, bounds.height as i64));
        let (width, height) = size.unwrap_or_default();
        let target = match (world.bounds, sink) {
            (Some(_), Some(sink)) if width > 0 && height > 0 => CanvasTarget::Sink(sink),
            (Some(bounds), _) => CanvasTarget::Board(Board::new(bounds.width, bounds.height)?),
            (None, _) => CanvasTarget::Plane(Pattern::default()),
        };
        let centring = sink.and_then(|sink| sink.measurements.get().centring);
        let offset = match (options.at, placement) {
            (Some(at), _) => at,
            (_, Placement::Absolute) => (width / 2, height / 2),
            (_, Placement::Corner(x, y)) => (x + width / 2, y + height / 2),
            (_, Placement::Sized(..) | Placement::Unsized | Placement::Middle)
                if world.tube.is_some() =>
            {
                corner_on_tube(world.tube, placement)
            }
            (_, Placement::Sized(across, down)) => centred_corner((across, down), (width, height)),
            (_, Placement::Unsized | Placement::Middle) => centring.unwrap_or_default(),
            (_, Placement::TopLeft) => (0, 0),
        };
        if offset.0.unsigned_abs().max(offset.1.unsigned_abs()) > Pattern::REACH as u64 {
            return Err(Error::new("the pattern's corner is more than 2^62 cells from the origin"));
        }
        // Golly leaves a pattern of unknown size in the corner, and its files may rely on that.
        let centre_later = options.at.is_none()
            && matches!(placement, Placement::Unsized | Placement::Middle)
            && !world.bounded_by_file;
        let shift_later =
            options.at.is_none() && matches!(placement, Placement::Middle) && world.bounded_by_file;
        let nothing = Range { start: i64::MAX, end: 0 };
        let holds_back = matches!(placement, Placement::Absolute) && options.at.is_some();
        Ok(Self {
            target,
            size,
            offset,
            clip: options.clip,
            tube: world.tube,
            extent: centre_later.then_some((0, 0)),
            live_spans: shift_later.then(|| [nothing.clone(), nothing]),
            held_back: holds_back.then(Pattern::default),
        })
    }

    /// Returns whether the world has edges, in one direction or both.
    pub fn is_bounded(&self) -> bool {
        self.size.is_some() || self.tube.is_some()
    }

    /// Reserves memory for `count` more 64x64 blocks on the infinite plane, so that a pattern that
    /// is too large fails at once. It does nothing on a board.
    pub fn reserve_blocks(&mut self, count: u64) -> Result<()> {
        match &mut self.target {
            CanvasTarget::Plane(pattern) => Ok(pattern.reserve_blocks(count)?),
            _ => Ok(()),
        }
    }

    /// Returns a test `(x, y, side)` that is false if the square with that top left corner and side
    /// would be clipped away entirely, and so can be skipped. Without clipping, it is always true.
    pub fn visibility_test(&self) -> impl Fn(i64, i64, u64) -> bool + use<> {
        let (size, offset) = (self.size.filter(|_| self.clip), self.offset);
        let overlaps = |start: i64, offset: i64, side: u64, length: i64| {
            (1 - i128::from(side)..length.into())
                .contains(&(i128::from(start) + i128::from(offset)))
        };
        move |x, y, side| {
            size.is_none_or(|(width, height)| {
                overlaps(x, offset.0, side, width) && overlaps(y, offset.1, side, height)
            })
        }
    }

    /// Records that the pattern extends to just before column `x` in row `y`, even if only with
    /// dead cells. The extent is used to centre the pattern at the end.
    #[inline]
    pub fn cover(&mut self, x: i64, y: i64) {
        if let Some((width, height)) = &mut self.extent
            && x > 0
        {
            *width = x.max(*width);
            *height = (y + 1).max(*height);
        }
    }

    /// Returns how many cells, from (x, y) to the right, lie on the board, up to a limit of 64.
    /// Returns 64 if there is no board.
    #[inline]
    pub fn room(&self, x: i64, y: i64) -> u64 {
        let (x, y) = (x.saturating_add(self.offset.0), y.saturating_add(self.offset.1));
        match self.size {
            Some((_, height)) if x < 0 || y < 0 || y >= height => 0,
            Some((width, _)) => (width - x).clamp(0, 64) as u64,
            None => 64,
        }
    }

    /// Makes the cell at (x + i, y) alive for each bit i that is set in `bits`. Fails if such a
    /// cell is outside the board, unless clipping is on.
    #[inline]
    pub fn add(&mut self, x: i64, y: i64, bits: u64) -> Result<()> {
        self.add_to_plane(0, x, y, bits)
    }

    /// Does what [`Canvas::add`] does, in bit plane number `plane` of cells with many states.
    #[inline]
    pub fn add_to_plane(&mut self, plane: usize, x: i64, y: i64, bits: u64) -> Result<()> {
        if bits == 0 {
            return Ok(());
        }
        if let Some(held_back) = &mut self.held_back {
            return Ok(plane_of_pattern(held_back, plane).add(x, y, bits)?);
        }
        let (x, y) = (x.saturating_add(self.offset.0), y.saturating_add(self.offset.1));
        if let CanvasTarget::Plane(pattern) = &mut self.target {
            return Ok(plane_of_pattern(pattern, plane).add(x, y, bits)?);
        }
        let (width, height) = self.size.unwrap_or_default();
        // The mask of the bits whose cells are to the left of column `limit`.
        let left_of = |limit: i64| {
            u64::MAX
                .checked_shl(limit.saturating_sub(x).clamp(0, 64) as u32)
                .map_or(u64::MAX, |above| !above)
        };
        let inside = if (0..height).contains(&y) { bits & left_of(width) & !left_of(0) } else { 0 };
        if inside != bits && !self.clip {
            let x = x.saturating_add((bits ^ inside).trailing_zeros().into());
            return Err(outside_board((width, height), x, y));
        }
        if inside != 0 {
            let x = x + i64::from(inside.trailing_zeros());
            let bits = inside >> inside.trailing_zeros();
            match &mut self.target {
                CanvasTarget::Board(board) => {
                    plane_of_board(board, plane)?.add(x as usize, y as usize, bits)
                }
                CanvasTarget::Sink(sink) => (sink.put)(plane, x as usize, y as usize, bits),
                CanvasTarget::Plane(_) => {}
            }
        }
        Ok(())
    }

    /// Adds row `y` of bit plane number `plane`, whose cells are packed 64 to a word from column 0.
    pub fn add_row(&mut self, plane: usize, y: usize, words: &[u64]) -> Result<()> {
        let mut words = (0..).step_by(64).zip(words);
        words.try_for_each(|(x, &bits)| self.add_to_plane(plane, x, y as i64, bits))
    }

    /// Adds a strip of cells 64 wide to bit plane number `plane`, with its left edge at `x`: one word
    /// for each row from `top` down.
    pub fn add_rows(&mut self, plane: usize, x: i64, top: i64, rows: &[u64]) -> Result<()> {
        match &mut self.target {
            CanvasTarget::Plane(pattern) if self.offset == (0, 0) && self.held_back.is_none() => {
                Ok(plane_of_pattern(pattern, plane).add_rows(x, top, rows)?)
            }
            _ => (top..).zip(rows).try_for_each(|(y, &bits)| self.add_to_plane(plane, x, y, bits)),
        }
    }

    /// Puts `length` cells in `state`, which is not 0, from (x, y) to the right. `x + length` must
    /// also be within [`Pattern::REACH`].
    pub fn add_run(&mut self, x: i64, y: i64, length: u64, state: u8) -> Result<()> {
        let mut cells = x..x + length as i64;
        if let Some([columns, rows]) = &mut self.live_spans {
            *columns = columns.start.min(x)..columns.end.max(cells.end);
            *rows = rows.start.min(y)..rows.end.max(y + 1);
        }
        match &mut self.target {
            _ if length <= 64 => {}
            CanvasTarget::Plane(pattern) => pattern.reserve_blocks(length / 64)?,
            // Clip the run first, so that even a huge run outside the board takes no time.
            _ if self.clip => {
                let (width, height) = self.size.unwrap_or_default();
                let on_a_row = (0..height).contains(&y.saturating_add(self.offset.1));
                let right = if on_a_row { width.saturating_sub(self.offset.0) } else { i64::MIN };
                cells = cells.start.max(-self.offset.0)..cells.end.min(right);
            }
            _ => {}
        }
        let end = cells.end;
        cells.step_by(64).try_for_each(|x| {
            let bits = u64::MAX >> (64 - (end - x).min(64));
            planes_of(state).try_for_each(|plane| self.add_to_plane(plane, x, y, bits))
        })
    }

    /// Applies any move that depended on the whole pattern, and returns the cells. If they went to
    /// a caller's callback, the result is an empty pattern.
    pub fn finish(mut self) -> Result<Cells> {
        if let Some(held_back) = self.held_back.take() {
            let area = held_back.bounding_box().unwrap_or_default();
            for (index, plane) in held_back.planes().enumerate() {
                plane.words().try_for_each(|(x, y, bits)| {
                    self.add_to_plane(index, x.saturating_sub(area.left), y - area.top, bits)
                })?;
            }
        }
        // The size of the rectangle that is to move, and how far it moves.
        let centring = match (self.size, self.extent, &self.live_spans) {
            (Some(size), Some((width, height)), _) => {
                let corner = centred_corner((width as u64, height as u64), size);
                Some(((width as usize, height as usize), corner))
            }
            (Some((width, height)), _, Some([columns, rows])) => {
                let extent = (columns.end.min(width) as usize, rows.end.min(height) as usize);
                Some((extent, (mcell_shift(columns, width), mcell_shift(rows, height))))
            }
            _ => None,
        };
        Ok(match self.target {
            CanvasTarget::Plane(pattern) => Cells::Pattern(match self.tube {
                Some(tube) => fit_to_tube(pattern, tube, self.clip)?,
                None => pattern,
            }),
            CanvasTarget::Board(mut board) => {
                if let Some((extent, (right, down))) = centring {
                    for plane in 0..board.planes().count() {
                        move_corner(
                            board.plane_mut(plane),
                            extent,
                            (right as usize, down as usize),
                        );
                    }
                }
                Cells::Board(board)
            }
            // The cells have gone to the sink, so only the offset is left to record.
            CanvasTarget::Sink(CellSink { measurements, .. }) => {
                let centring = centring.map(|(_, offset)| offset);
                measurements.set(Measurements { centring, ..measurements.get() });
                Cells::Pattern(Pattern::default())
            }
        })
    }
}

/// Returns the board position for the top left corner of a pattern `across` cells wide and `down`
/// high. As in Golly, the pattern is centred if it fits, and otherwise starts at (0, 0).
fn centred_corner((across, down): (u64, u64), (width, height): (i64, i64)) -> (i64, i64) {
    let fits = (1..=width as u64).contains(&across) && (1..=height as u64).contains(&down);
    if fits { (width / 2 - across as i64 / 2, height / 2 - down as i64 / 2) } else { (0, 0) }
}

/// Returns how far an MCell pattern moves along a board's `side`, given the span of its `live`
/// cells in that direction.
///
/// As in Golly, the shift is the one that would centre the live cells if they started at 0, so any
/// blank rows or columns before them push them past the middle. Unlike in Golly, the shift stops
/// short of moving a cell off the board.
fn mcell_shift(live: &Range<i64>, side: i64) -> i64 {
    let length = (live.end - live.start).max(0);
    ((side - length + 1) / 2).min(side - live.end).max(0)
}

/// Returns the position for a pattern's top left corner on a tube, which is a world that is
/// infinite in only one direction. The pattern is centred on the origin if its size is known and
/// fits, and otherwise starts at the tube's left or top edge.
fn corner_on_tube(tube: Option<Tube>, placement: Placement) -> (i64, i64) {
    let [across, down] = tube.map(Tube::extents).unwrap_or_default();
    let fits = |extent: &Option<RangeInclusive<i64>>, length: u64| {
        extent.as_ref().is_none_or(|it| length <= it.end().abs_diff(*it.start()) + 1)
    };
    match placement {
        Placement::Sized(width, height) if fits(&across, width) && fits(&down, height) => {
            (-((width / 2) as i64), -((height / 2) as i64))
        }
        _ => (across.map_or(0, |it| *it.start()), down.map_or(0, |it| *it.start())),
    }
}

/// Returns `pattern` unchanged if it lies between the edges of `tube`, a world that is infinite in
/// only one direction. Otherwise this returns the part that does if `clip` is set, and fails if it
/// is not.
fn fit_to_tube(pattern: Pattern, tube: Tube, clip: bool) -> Result<Pattern> {
    let Err(error) = tube.check_holds(pattern.bounding_box()) else { return Ok(pattern) };
    if !clip {
        return Err(Error::new(format!("the pattern does not fit: {error}"))
            .suggest("to move it", [Suggestion::At])
            .suggest("to drop such cells", [Suggestion::Clip]));
    }
    let [across, down] = tube.extents().map(|extent| extent.unwrap_or(i64::MIN..=i64::MAX));
    pattern.try_map_planes(|plane| {
        let mut inside = Pattern::default();
        for (x, y, bits) in plane.words().filter(|(_, y, _)| down.contains(y)) {
            let columns = (0..64).filter(|bit| across.contains(&(x + bit)));
            inside.add(x, y, bits & columns.fold(0, |kept, bit| kept | 1 << bit))?;
        }
        Ok(inside)
    })
}

/// Returns the error for a live cell at (x, y), which is outside a board of this width and height.
#[cold]
fn outside_board((width, height): (i64, i64), x: i64, y: i64) -> Error {
    Error::new(format!(
        "the pattern does not fit: a live cell falls at x = {x}, y = {y}, outside the {width}x{height} board"
    ))
    .suggest("for a larger board", [Suggestion::Size(None)])
    .suggest("to move it", [Suggestion::At])
    .suggest("to drop such cells", [Suggestion::Clip])
}

/// Moves the cells in the top left `width` by `height` rectangle of `board`, in place, by `right`
/// columns and `down` rows.
fn move_corner(board: &mut Board, (width, height): (usize, usize), (right, down): (usize, usize)) {
    if (right, down) == (0, 0) {
        return;
    }
    // Start at the bottom right, so that nothing lands on cells that have yet to move.
    for y in (0..height).rev() {
        for word in (0..width.div_ceil(64)).rev() {
            let bits = board.row_words(y)[word];
            if bits != 0 {
                board.edit_row_words(y, |row| row[word] = 0);
                board.add(64 * word + right, y + down, bits);
            }
        }
    }
}
