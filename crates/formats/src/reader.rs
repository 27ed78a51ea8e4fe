//! The state of a file that is being read, and the settling of its world.

use crate::canvas::{Canvas, Placement};
use crate::comments::Comments;
use crate::error::Result;
use crate::live::live_words;
use crate::options::{FileRule, World};
use crate::scanner::Scanner;
use crate::{Cells, CellsView, Metadata, ReadOptions};
use swarlife_core::Board;

/// What each format's parser works with.
pub(crate) struct Reader<'a> {
    pub scanner: Scanner<'a>,
    pub options: &'a ReadOptions,
    pub metadata: Metadata,
    pub comments: Comments,
    pub warnings: Vec<String>,
}

impl Reader<'_> {
    /// A grid is its own world, unless the options ask for another.
    pub fn place_grid(&mut self, grid: Board) -> Result<Cells> {
        let size = (grid.width(), grid.height());
        let world = self.settle_world(None, Some(size))?;
        if world.bounds.is_some_and(|bounds| (bounds.width, bounds.height) == size)
            && self.options.at.is_none()
        {
            return Ok(Cells::Board(grid));
        }
        let mut canvas = Canvas::new(
            &world,
            self.options,
            if world.bounds.is_some() {
                Placement::Sized(size.0 as u64, size.1 as u64)
            } else {
                Placement::Corner(-(size.0 as i64 / 2), -(size.1 as i64 / 2))
            },
        )?;
        for (x, y, bits) in live_words(CellsView::Board(&grid)) {
            canvas.add(x + size.0 as i64 / 2, y + size.1 as i64 / 2, bits)?;
        }
        canvas.finish()
    }

    /// Settles the world, once a pattern's header has been read, and makes room for its cells.
    pub fn canvas(&mut self, file_rule: Option<&FileRule>, placement: Placement) -> Result<Canvas> {
        let world = self.settle_world(file_rule, None)?;
        let canvas = Canvas::new(&world, self.options, placement);
        match file_rule {
            Some(rule) if world.bounded_by_file => canvas.map_err(|error| error.at(rule.position)),
            _ => canvas,
        }
    }

    fn settle_world(
        &mut self,
        file_rule: Option<&FileRule>,
        grid_size: Option<(usize, usize)>,
    ) -> Result<World> {
        let mut world = self.options.world(file_rule, grid_size)?;
        self.metadata.rule = world.rule;
        self.metadata.topology = world.bounds.map(|bounds| bounds.topology).unwrap_or_default();
        self.warnings.extend(world.warning.take());
        Ok(world)
    }
}
