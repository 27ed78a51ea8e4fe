//! The state of a file that is being read, and the settling of its world.

use crate::canvas::{Canvas, Placement};
use crate::comments::Comments;
use crate::error::Result;
use crate::grids::{Grid, Growing};
use crate::input::scanner::Scanner;
use crate::options::{ChosenWorld, FileRule};
use crate::sink::{CellSink, Measurements};
use crate::{Cells, Metadata, Position, ReadOptions};
use swarlife_core::Board;

const MOST_SKIPS_NOTED: usize = 3;

/// What each format's parser works with.
pub(crate) struct Reader<'a> {
    pub scanner: Scanner<'a>,
    pub options: &'a ReadOptions,
    pub metadata: Metadata,
    pub comments: Comments,
    pub warnings: Vec<String>,
    pub notes: Vec<String>,
    /// The lines that were neither cells nor comments.
    skipped: usize,
    pub sink: Option<&'a CellSink<'a>>,
}

impl<'a> Reader<'a> {
    pub fn new(
        scanner: Scanner<'a>,
        options: &'a ReadOptions,
        sink: Option<&'a CellSink<'a>>,
    ) -> Self {
        let (metadata, comments, warnings, notes) = Default::default();
        Self { scanner, options, metadata, comments, warnings, notes, skipped: 0, sink }
    }

    /// Tells the user of a line that was not read, unless it is blank.
    pub fn note_skipped(&mut self, position: Position, line: &[u8]) {
        let text: String = String::from_utf8_lossy(line.trim_ascii()).chars().take(40).collect();
        self.skipped += usize::from(!text.is_empty());
        let message = format!("skipped line {}, {text:?}", position.line());
        match self.skipped {
            _ if text.is_empty() => {}
            _ if text.to_lowercase().contains("rule")
                && self.options.given_rule().is_none()
                && self.warnings.is_empty() =>
            {
                self.warnings.push(format!("{message}, so no rule is taken from it"))
            }
            ..=MOST_SKIPS_NOTED => self.notes.push(message),
            _ => {}
        }
    }

    /// The metadata, the warnings and the notes.
    pub fn finish(mut self) -> (Metadata, Vec<String>, Vec<String>) {
        if self.skipped > MOST_SKIPS_NOTED {
            self.notes.push(format!("skipped {} lines in all", self.skipped));
        }
        if self.comments.overflowed() {
            let most = Comments::MOST_BYTES >> 20;
            self.warnings.push(format!("only the first {most} MiB of comments were kept"));
        }
        (Metadata { comments: self.comments.kept, ..self.metadata }, self.warnings, self.notes)
    }

    /// Room for a grid whose size is known.
    pub fn grid(&mut self, size: (usize, usize), rule: Option<&FileRule>) -> Result<Grid<'a>> {
        match self.sink {
            Some(_) if size.0 > 0 && size.1 > 0 => Grid::passing(size, self.known_canvas(rule)?),
            _ => Ok(Grid::Whole(Board::new(size.0, size.1)?)),
        }
    }

    /// Room for one whose size is not.
    pub fn growing(&mut self) -> Result<Growing<'a>> {
        match self.sink {
            Some(_) => Ok(Growing::passing(self.known_canvas(None)?)),
            None => Ok(Growing::default()),
        }
    }

    /// The canvas for a grid that an earlier reading has measured.
    fn known_canvas(&mut self, rule: Option<&FileRule>) -> Result<Option<Canvas<'a>>> {
        let Some(size) = self.sink.and_then(|sink| sink.measurements.get().grid_size) else {
            return Ok(None);
        };
        let world = self.settle_world(rule, Some(size))?;
        self.grid_canvas(&world, size).map(Some)
    }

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

    /// Whether a grid of this size is the board as it stands.
    pub fn is_own_world(&self, world: &ChosenWorld, size: (usize, usize)) -> bool {
        world.bounds.is_some_and(|bounds| (bounds.width, bounds.height) == size)
            && self.options.at.is_none()
    }

    /// A grid is its own world, unless the options ask for another.
    pub fn place_grid(&mut self, grid: Grid<'_>, rule: Option<&FileRule>) -> Result<Cells> {
        let size = grid.size();
        let world = self.settle_world(rule, Some(size))?;
        match grid {
            Grid::Whole(board) if self.is_own_world(&world, size) => Ok(Cells::Board(board)),
            Grid::Whole(board) => {
                let mut canvas = self.grid_canvas(&world, size)?;
                (0..size.1).try_for_each(|y| canvas.add_row(y, board.row_words(y)))?;
                canvas.finish()
            }
            Grid::Passing { .. } => {
                if let Some(CellSink { measurements, .. }) = self.sink {
                    measurements.set(Measurements { grid_size: Some(size), ..measurements.get() });
                }
                self.grid_canvas(&world, size)?.finish()
            }
        }
    }

    /// Settles the world, once a pattern's header has been read, and makes room for its cells.
    pub fn canvas(
        &mut self,
        file_rule: Option<&FileRule>,
        placement: Placement,
    ) -> Result<Canvas<'a>> {
        let world = self.settle_world(file_rule, None)?;
        let canvas = Canvas::new(&world, self.options, placement, self.sink);
        match file_rule {
            Some(rule) if world.bounded_by_file => canvas.map_err(|error| error.at(rule.position)),
            _ => canvas,
        }
    }

    pub fn settle_world(
        &mut self,
        file_rule: Option<&FileRule>,
        grid_size: Option<(usize, usize)>,
    ) -> Result<ChosenWorld> {
        let mut world = self.options.world(file_rule, grid_size)?;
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
