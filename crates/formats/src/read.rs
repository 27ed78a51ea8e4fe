//! From bytes to a document.

use crate::canvas::{Canvas, Placement};
use crate::comments::Comments;
use crate::error::Result;
use crate::grids::{json, npy, pbm, text};
use crate::live::live_words;
use crate::options::{FileRule, World};
use crate::patterns::{cells, life105, life106, macrocell, rle};
use crate::scanner::Scanner;
use crate::{Cells, CellsView, Document, Format, Metadata, ReadOptions, sniff};
use std::io::Read;
use swarlife_core::Board;

/// Reads a file in any [`Format`], gzipped or not. `source` needs no buffer.
pub fn read(source: impl Read, options: &ReadOptions) -> Result<Document> {
    let (format, scanner) = sniff::open(source, options.format, options.format_hint)?;
    let mut reader = Reader {
        scanner,
        options,
        metadata: Metadata::default(),
        comments: Comments::default(),
        warnings: Vec::new(),
    };
    let cells = reader.read_cells(format)?;
    let Reader { metadata, comments, mut warnings, .. } = reader;
    if comments.overflowed() {
        warnings.push(format!(
            "only the first {} MiB of comments were kept",
            Comments::MOST_BYTES >> 20
        ));
    }
    Ok(Document {
        format,
        cells,
        metadata: Metadata { comments: comments.kept, ..metadata },
        warnings,
    })
}

/// What each format's parser works with.
pub(crate) struct Reader<'a> {
    pub scanner: Scanner<'a>,
    pub options: &'a ReadOptions,
    pub metadata: Metadata,
    pub comments: Comments,
    pub warnings: Vec<String>,
}

impl Reader<'_> {
    fn read_cells(&mut self, format: Format) -> Result<Cells> {
        let grid = match format {
            Format::Counted => text::read_counted(self)?,
            Format::Text | Format::Csv | Format::Tsv => text::read(self)?,
            Format::Json => json::read(&mut self.scanner)?,
            Format::Pbm | Format::PlainPbm => pbm::read(self)?,
            Format::Npy => npy::read(&mut self.scanner)?,
            Format::Rle => return rle::read(self),
            Format::Macrocell => return macrocell::read(self),
            Format::Cells => return cells::read(self),
            Format::Life105 => return life105::read(self),
            Format::Life106 => return life106::read(self),
        };
        self.place_grid(grid)
    }

    /// A grid is its own world, unless the options ask for another.
    fn place_grid(&mut self, grid: Board) -> Result<Cells> {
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
