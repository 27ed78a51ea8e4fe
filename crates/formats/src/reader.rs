//! The state that every format's parser shares while a file is read.
//!
//! A parser takes bytes from [`Reader::scanner`]. A parser of patterns adds its cells to the result
//! of [`Reader::canvas`]. A parser of grids fills the result of [`Reader::grid`] or
//! [`Reader::growing`], which then goes to [`Reader::place_grid`].

use crate::canvas::{Canvas, Placement};
use crate::comments::Comments;
use crate::error::Result;
use crate::grids::{Growing, SizedGrid};
use crate::input::scanner::Scanner;
use crate::notation::mentioned_rule;
use crate::options::{ChosenWorld, FileRule};
use crate::sink::{CellSink, Measurements};
use crate::{Cells, Metadata, Position, ReadOptions};
use swarlife_core::{AnyRule, BitPlanes, Board};

/// The most skipped lines that get a note of their own. Further ones are only counted.
const MOST_SKIPS_NOTED: usize = 3;

/// The state of a file that is being read: its input, the options, and everything but the cells
/// that has been collected so far.
pub(crate) struct Reader<'a> {
    pub scanner: Scanner<'a>,
    pub options: &'a ReadOptions,
    pub metadata: Metadata,
    pub comments: Comments,
    pub warnings: Vec<String>,
    pub notes: Vec<String>,
    /// The number of lines that were skipped because they were neither cells nor comments.
    skipped: usize,
    /// Whether the file or the options have stated a rule.
    has_rule: bool,
    /// The first rule that is mentioned in text from which no rule is taken, such as a title.
    passed_over_rule: Option<AnyRule>,
    /// The rule that the file's name for it stands for, if the parser has found that out itself.
    pub settled_rule: Option<AnyRule>,
    /// The destination for a board's cells, if the board is not to be held in memory.
    pub sink: Option<&'a CellSink<'a>>,
}

impl<'a> Reader<'a> {
    pub fn new(
        scanner: Scanner<'a>,
        options: &'a ReadOptions,
        sink: Option<&'a CellSink<'a>>,
    ) -> Self {
        Self {
            scanner,
            options,
            metadata: Metadata::default(),
            comments: Comments::default(),
            warnings: Vec::new(),
            notes: Vec::new(),
            skipped: 0,
            has_rule: options.given_rule().is_some(),
            passed_over_rule: None,
            settled_rule: None,
            sink,
        }
    }

    /// Records any rule that `text` mentions, to warn of it at the end if no rule is stated.
    pub fn pass_over(&mut self, text: &[u8]) {
        if self.passed_over_rule.is_none() {
            self.passed_over_rule = mentioned_rule(&String::from_utf8_lossy(text));
        }
    }

    /// Adds a note if over three quarters of a picture's `pixels` are `live`, since its background
    /// has then probably been taken for its cells. `dead_colour` is `black` or `white`.
    pub fn note_if_mostly_live(&mut self, live: u64, pixels: u64, dead_colour: &str) {
        if self.options.white_is_live().is_none() && live > pixels - pixels.div_ceil(4) {
            self.notes.push(format!(
                "most pixels are live; if the cells are the {dead_colour} ones, use --live {dead_colour} (live=\"{dead_colour}\" in a program)"
            ));
        }
    }

    /// Records a note for the user that `line` was skipped, unless it is blank. The note becomes a
    /// warning if the line may state a rule that would otherwise be missed.
    pub fn note_skipped(&mut self, position: Position, line: &[u8]) {
        let text: String = String::from_utf8_lossy(line.trim_ascii()).chars().take(40).collect();
        if text.is_empty() {
            return;
        }
        self.skipped += 1;
        let message = format!("skipped line {}, {text:?}", position.line());
        let mentions_rule = text.to_lowercase().contains("rule");
        if mentions_rule && self.options.given_rule().is_none() && self.warnings.is_empty() {
            self.warnings.push(format!("{message}, so no rule is taken from it"));
            return;
        }
        self.pass_over(line);
        if self.skipped <= MOST_SKIPS_NOTED {
            self.notes.push(message);
        }
    }

    /// Ends the reading, and returns the metadata, the warnings and the notes, in that order.
    pub fn finish(mut self) -> (Metadata, Vec<String>, Vec<String>) {
        if self.skipped > MOST_SKIPS_NOTED {
            self.notes.push(format!("skipped {} lines in all", self.skipped));
        }
        if self.comments.overflowed() {
            let most = Comments::MOST_BYTES >> 20;
            self.warnings.push(format!("only the first {most} MiB of comments were kept"));
        }
        let in_comments = || self.comments.kept.iter().find_map(|it| mentioned_rule(it.text()));
        if !self.has_rule
            && let Some(rule) = self.passed_over_rule.take().or_else(in_comments)
            && rule != AnyRule::default()
        {
            self.warnings.push(format!(
                "the file mentions the rule {rule}, but not where its format states a rule, so Life is used"
            ));
        }
        (Metadata { comments: self.comments.kept, ..self.metadata }, self.warnings, self.notes)
    }

    /// Returns an empty grid of this width and height for a parser to fill. If the cells go to a
    /// callback, the grid streams its rows instead of storing them.
    pub fn grid(&mut self, size: (usize, usize), rule: Option<&FileRule>) -> Result<SizedGrid<'a>> {
        match self.sink {
            Some(_) if size.0 > 0 && size.1 > 0 => {
                SizedGrid::streamed(size, self.measured_canvas(rule)?)
            }
            _ => Ok(SizedGrid::Whole(Board::new(size.0, size.1)?)),
        }
    }

    /// Returns an empty grid for a parser that does not know the size in advance. If the cells go
    /// to a callback, the grid streams its rows instead of storing them.
    pub fn growing(&mut self) -> Result<Growing<'a>> {
        match self.sink {
            Some(_) => Ok(Growing::passing(self.measured_canvas(None)?)),
            None => Ok(Growing::default()),
        }
    }

    /// Returns the destination for the rows of a grid that is not stored, and whose size an earlier
    /// pass has measured. Returns `None` on the first pass.
    fn measured_canvas(&mut self, rule: Option<&FileRule>) -> Result<Option<Canvas<'a>>> {
        let Some(size) = self.sink.and_then(|sink| sink.measurements.get().grid_size) else {
            return Ok(None);
        };
        let world = self.choose_world(rule, Some(size))?;
        self.grid_canvas(&world, size).map(Some)
    }

    /// Returns a destination for cells that puts a grid of this width and height in `world`, by
    /// default in the middle.
    fn grid_canvas(
        &self,
        world: &ChosenWorld,
        (width, height): (usize, usize),
    ) -> Result<Canvas<'a>> {
        let placement = match world.bounds {
            Some(_) => Placement::Sized(width as u64, height as u64),
            None => Placement::Corner(-(width as i64 / 2), -(height as i64 / 2)),
        };
        Canvas::new(world, self.options, placement, self.sink)
    }

    /// Returns whether a grid of this size is exactly the board of `world`, so that no cell need
    /// move.
    pub fn is_whole_board(&self, world: &ChosenWorld, size: (usize, usize)) -> bool {
        world.bounds.is_some_and(|bounds| (bounds.width, bounds.height) == size)
            && self.options.at.is_none()
    }

    /// Chooses the rule, size and topology for a grid that has been read, and returns the cells in
    /// that world. The grid itself becomes the board, unless the rule or the options ask for
    /// another size or position.
    pub fn place_grid(&mut self, grid: SizedGrid<'_>, rule: Option<&FileRule>) -> Result<Cells> {
        let size = grid.size();
        let world = self.choose_world(rule, Some(size))?;
        match grid {
            SizedGrid::Whole(board) if self.is_whole_board(&world, size) => Ok(Cells::Board(board)),
            SizedGrid::Whole(board) => {
                let mut canvas = self.grid_canvas(&world, size)?;
                for (index, plane) in board.planes().enumerate() {
                    (0..size.1).try_for_each(|y| canvas.add_row(index, y, plane.row_words(y)))?;
                }
                canvas.finish()
            }
            SizedGrid::Streamed { .. } => {
                if let Some(CellSink { measurements, .. }) = self.sink {
                    measurements.set(Measurements { grid_size: Some(size), ..measurements.get() });
                }
                self.grid_canvas(&world, size)?.finish()
            }
        }
    }

    /// Chooses the rule, size and topology for a pattern whose header has been read, and returns an
    /// empty destination for its cells.
    pub fn canvas(
        &mut self,
        file_rule: Option<&FileRule>,
        placement: Placement,
    ) -> Result<Canvas<'a>> {
        let world = self.choose_world(file_rule, None)?;
        self.canvas_in(&world, file_rule, placement)
    }

    /// Returns an empty destination for a pattern whose rule will be known only after its cells. The
    /// parser must then call [`Reader::choose_world`].
    pub fn canvas_before_rule(
        &self,
        file_rule: Option<&FileRule>,
        placement: Placement,
    ) -> Result<Canvas<'a>> {
        // The world's shape does not depend on the rule, so any rule will do.
        let world = self.options.choose_world(file_rule, Some(&AnyRule::default()), None)?;
        self.canvas_in(&world, file_rule, placement)
    }

    /// Returns an empty destination for a pattern in `world`. If the suffix of `file_rule` made the
    /// world too large, the error is at its position.
    fn canvas_in(
        &self,
        world: &ChosenWorld,
        file_rule: Option<&FileRule>,
        placement: Placement,
    ) -> Result<Canvas<'a>> {
        let canvas = Canvas::new(world, self.options, placement, self.sink);
        match file_rule {
            Some(rule) if world.bounded_by_file => canvas.map_err(|error| error.at(rule.position)),
            _ => canvas,
        }
    }

    /// Chooses the rule, size and topology from the options, the file's rule and any grid's size.
    /// The choice is recorded in the metadata, and in the first pass's measurements if the cells go
    /// to a callback.
    pub fn choose_world(
        &mut self,
        file_rule: Option<&FileRule>,
        grid_size: Option<(usize, usize)>,
    ) -> Result<ChosenWorld> {
        let mut world =
            self.options.choose_world(file_rule, self.settled_rule.as_ref(), grid_size)?;
        self.has_rule |= file_rule.is_some();
        self.metadata.set_any_rule(world.rule.clone());
        self.metadata.tube = world.tube;
        self.metadata.topology = world.bounds.map(|bounds| bounds.topology).unwrap_or_default();
        self.warnings.extend(world.warning.take());
        if let Some(CellSink { measurements, .. }) = self.sink {
            measurements.set(Measurements { bounds: world.bounds, ..measurements.get() });
        }
        Ok(world)
    }
}
