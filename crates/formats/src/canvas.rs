//! Puts a pattern's cells in their world as they are read.

use crate::error::Result;
use crate::options::ChosenWorld;
use crate::sink::{CellSink, Measurements};
use crate::{Cells, Error, ReadOptions, Suggestion};
use std::ops::RangeInclusive;
use swarlife_core::{Board, Pattern, Tube};

/// What a file says about where its pattern goes.
#[derive(Clone, Copy)]
pub(crate) enum Placement {
    /// Its cells have Golly's coordinates.
    Absolute,
    /// Its top left corner is at these of Golly's coordinates.
    Corner(i64, i64),
    /// It has this width and height.
    Sized(u64, u64),
    /// Nothing. Its size will be known once it has been read.
    Unsized,
    /// It goes in the middle, once its size is known.
    Middle,
    /// Its cells count from a board's top left cell.
    TopLeft,
}

/// Takes cells in the file's own coordinates, which must be within [`Pattern::REACH`].
pub(crate) struct Canvas<'a> {
    target: Target<'a>,
    /// The width and height of a bounded world.
    size: Option<(i64, i64)>,
    /// What to add to the file's coordinates.
    offset: (i64, i64),
    clip: bool,
    tube: Option<Tube>,
    /// The width and height that the file has covered so far, if it is to be centred at the end.
    extent: Option<(i64, i64)>,
    /// Absolute cells for the option `at` wait here until their top left corner is known.
    waiting: Option<Pattern>,
}

enum Target<'a> {
    Board(Board),
    Sink(&'a CellSink<'a>),
    Plane(Pattern),
}

impl<'a> Canvas<'a> {
    pub fn new(
        world: &ChosenWorld,
        options: &ReadOptions,
        placement: Placement,
        sink: Option<&'a CellSink<'a>>,
    ) -> Result<Self> {
        let size = world.bounds.map(|bounds| (bounds.width as i64, bounds.height as i64));
        let (width, height) = size.unwrap_or_default();
        let target = match (world.bounds, sink) {
            (Some(_), Some(sink)) if width > 0 && height > 0 => Target::Sink(sink),
            (Some(bounds), _) => Target::Board(Board::new(bounds.width, bounds.height)?),
            (None, _) => Target::Plane(Pattern::default()),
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
            (_, Placement::Sized(across, down)) => centred((across, down), (width, height)),
            (_, Placement::Unsized | Placement::Middle) => centring.unwrap_or_default(),
            (_, Placement::TopLeft) => (0, 0),
        };
        if offset.0.unsigned_abs().max(offset.1.unsigned_abs()) > Pattern::REACH as u64 {
            return Err(Error::new("the pattern's corner is more than 2^62 cells from the origin"));
        }
        // Golly leaves a pattern of unknown size in the corner, and its files may rely on that.
        let centre_later = options.at.is_none()
            && (matches!(placement, Placement::Middle)
                || matches!(placement, Placement::Unsized) && !world.bounded_by_file);
        let waits = matches!(placement, Placement::Absolute) && options.at.is_some();
        Ok(Self {
            target,
            size,
            offset,
            clip: options.clip,
            tube: world.tube,
            extent: centre_later.then_some((0, 0)),
            waiting: waits.then(Pattern::default),
        })
    }

    pub fn is_bounded(&self) -> bool {
        self.size.is_some() || self.tube.is_some()
    }

    /// Fails at once if the infinite plane has no room for this many more blocks.
    pub fn reserve_blocks(&mut self, count: u64) -> Result<()> {
        match &mut self.target {
            Target::Plane(pattern) => Ok(pattern.reserve_blocks(count)?),
            _ => Ok(()),
        }
    }

    /// A test of whether the square with corner (x, y) and this side could be anything but clipped.
    pub fn matters(&self) -> impl Fn(i64, i64, u64) -> bool + use<> {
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

    /// Notes that the file reaches to just before `x` in row `y`, if only with dead cells.
    #[inline]
    pub fn cover(&mut self, x: i64, y: i64) {
        if let Some((width, height)) = self.extent.as_mut().filter(|_| x > 0) {
            (*width, *height) = (x.max(*width), (y + 1).max(*height));
        }
    }

    /// How many of the 64 cells from (x, y) can be added before one is outside the world.
    #[inline]
    pub fn room(&self, x: i64, y: i64) -> u64 {
        let (x, y) = (x.saturating_add(self.offset.0), y.saturating_add(self.offset.1));
        match self.size {
            Some((_, height)) if x < 0 || y < 0 || y >= height => 0,
            Some((width, _)) => (width - x).clamp(0, 64) as u64,
            None => 64,
        }
    }

    /// Makes the cell at (x + i, y) alive for each bit i that is set in `bits`.
    #[inline]
    pub fn add(&mut self, x: i64, y: i64, bits: u64) -> Result<()> {
        if bits == 0 {
            return Ok(());
        }
        if let Some(waiting) = &mut self.waiting {
            return Ok(waiting.add(x, y, bits)?);
        }
        let (x, y) = (x.saturating_add(self.offset.0), y.saturating_add(self.offset.1));
        if let Target::Plane(pattern) = &mut self.target {
            return Ok(pattern.add(x, y, bits)?);
        }
        let (width, height) = self.size.unwrap_or_default();
        let below = |limit: i64| {
            u64::MAX
                .checked_shl(limit.saturating_sub(x).clamp(0, 64) as u32)
                .map_or(u64::MAX, |above| !above)
        };
        let inside = if (0..height).contains(&y) { bits & below(width) & !below(0) } else { 0 };
        if inside != bits && !self.clip {
            let x = x.saturating_add((bits ^ inside).trailing_zeros().into());
            return Err(misfit((width, height), x, y));
        }
        if inside != 0 {
            let (x, bits) =
                (x + i64::from(inside.trailing_zeros()), inside >> inside.trailing_zeros());
            match &mut self.target {
                Target::Board(board) => board.add(x as usize, y as usize, bits),
                Target::Sink(sink) => (sink.put)(x as usize, y as usize, bits),
                Target::Plane(_) => {}
            }
        }
        Ok(())
    }

    /// Adds the words of a grid's row.
    pub fn add_row(&mut self, y: usize, words: &[u64]) -> Result<()> {
        (0..).step_by(64).zip(words).try_for_each(|(x, &bits)| self.add(x, y as i64, bits))
    }

    /// Adds a word to each row from `top` down.
    pub fn add_rows(&mut self, x: i64, top: i64, rows: &[u64]) -> Result<()> {
        match &mut self.target {
            Target::Plane(pattern) if self.offset == (0, 0) && self.waiting.is_none() => {
                Ok(pattern.add_rows(x, top, rows)?)
            }
            _ => (top..).zip(rows).try_for_each(|(y, &bits)| self.add(x, y, bits)),
        }
    }

    /// Makes `length` cells from (x, y) alive, a word at a time. `x + length` must be within reach too.
    pub fn add_run(&mut self, x: i64, y: i64, length: u64) -> Result<()> {
        let mut cells = x..x + length as i64;
        match &mut self.target {
            _ if length <= 64 => {}
            Target::Plane(pattern) => pattern.reserve_blocks(length / 64)?,
            // A run of any length outside the board must take no time.
            _ if self.clip => {
                let (width, height) = self.size.unwrap_or_default();
                let on_a_row = (0..height).contains(&y.saturating_add(self.offset.1));
                let right = if on_a_row { width.saturating_sub(self.offset.0) } else { i64::MIN };
                cells = cells.start.max(-self.offset.0)..cells.end.min(right);
            }
            _ => {}
        }
        let end = cells.end;
        cells.step_by(64).try_for_each(|x| self.add(x, y, u64::MAX >> (64 - (end - x).min(64))))
    }

    pub fn finish(mut self) -> Result<Cells> {
        if let Some(waiting) = self.waiting.take() {
            let area = waiting.bounding_box().unwrap_or_default();
            waiting.words().try_for_each(|(x, y, bits)| {
                self.add(x.saturating_sub(area.left), y - area.top, bits)
            })?;
        }
        let centring = self.extent.zip(self.size).map(|((width, height), size)| {
            ((width as usize, height as usize), centred((width as u64, height as u64), size))
        });
        Ok(match self.target {
            Target::Plane(pattern) => Cells::Pattern(match self.tube {
                Some(tube) => fitted(pattern, tube, self.clip)?,
                None => pattern,
            }),
            Target::Board(mut board) => {
                if let Some((extent, (right, down))) = centring {
                    move_corner(&mut board, extent, (right as usize, down as usize));
                }
                Cells::Board(board)
            }
            // No cells are left to return.
            Target::Sink(CellSink { measurements, .. }) => {
                let centring = centring.map(|(_, offset)| offset);
                measurements.set(Measurements { centring, ..measurements.get() });
                Cells::Pattern(Pattern::default())
            }
        })
    }
}

/// Golly's place for a pattern's corner: around the middle if it fits, and else in the corner.
fn centred((across, down): (u64, u64), (width, height): (i64, i64)) -> (i64, i64) {
    let fits = (1..=width as u64).contains(&across) && (1..=height as u64).contains(&down);
    if fits { (width / 2 - across as i64 / 2, height / 2 - down as i64 / 2) } else { (0, 0) }
}

/// As on a board: around the origin if it fits, and else from the tube's first edge.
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

/// The pattern if it lies between the tube's edges, or with `clip` the part of it that does.
fn fitted(pattern: Pattern, tube: Tube, clip: bool) -> Result<Pattern> {
    let Err(error) = tube.check_holds(pattern.bounding_box()) else { return Ok(pattern) };
    if !clip {
        return Err(Error::new(format!("the pattern does not fit: {error}"))
            .suggest("to move it", [Suggestion::At])
            .suggest("to drop such cells", [Suggestion::Clip]));
    }
    let [across, down] = tube.extents().map(|extent| extent.unwrap_or(i64::MIN..=i64::MAX));
    let mut inside = Pattern::default();
    for (x, y, bits) in pattern.words().filter(|(_, y, _)| down.contains(y)) {
        let kept =
            (0..64).filter(|bit| across.contains(&(x + bit))).fold(0, |kept, bit| kept | 1 << bit);
        inside.add(x, y, bits & kept)?;
    }
    Ok(inside)
}

#[cold]
fn misfit((width, height): (i64, i64), x: i64, y: i64) -> Error {
    Error::new(format!(
        "the pattern does not fit: a live cell falls at x = {x}, y = {y}, outside the {width}x{height} board"
    ))
    .suggest("for a larger board", [Suggestion::Size(None)])
    .suggest("to move it", [Suggestion::At])
    .suggest("to drop such cells", [Suggestion::Clip])
}

/// Moves the cells in the top left `width` by `height` of a board, in place.
fn move_corner(board: &mut Board, (width, height): (usize, usize), (right, down): (usize, usize)) {
    if (right, down) == (0, 0) {
        return;
    }
    // From the far corner, so that nothing lands on cells that have yet to move.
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
