//! From cells to bytes.

use crate::grids::{json, npy, pbm, text};
use crate::patterns::{cells, life105, life106, macrocell, rle};
use crate::{CellsView, Format, Metadata};
use std::io::{self, BufWriter, Write};
use swarlife_core::{Area, Board, Pattern, Quadtree};

/// The most cells that are written out one by one for a pattern on the infinite plane.
const MOST_GRID_CELLS: u128 = 1 << 34;
/// The most blocks of 64x64 that a tree is expanded into: 2 GiB, and a file of about that size.
const MOST_EXPANDED_BLOCKS: u64 = 1 << 22;

/// Writes `cells` in `format`. `sink` needs no buffer.
///
/// For a format that is a grid, a pattern on the infinite plane is cut to its bounding box.
/// One that would make an absurdly large file is refused before anything is written.
pub fn write(
    sink: impl Write,
    format: Format,
    cells: CellsView<'_>,
    metadata: &Metadata,
) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(256 << 10, sink);
    match cells {
        CellsView::Tree(tree) if format != Format::Macrocell => write_buffered(
            &mut out,
            format,
            CellsView::Pattern(&expanded(tree, format)?),
            metadata,
        )?,
        _ => write_buffered(&mut out, format, cells, metadata)?,
    }
    out.flush()
}

fn write_buffered(
    out: &mut dyn Write,
    format: Format,
    cells: CellsView<'_>,
    metadata: &Metadata,
) -> io::Result<()> {
    let write_grid = |write: &mut dyn FnMut(&Board) -> io::Result<()>| match cells {
        CellsView::Board(board) => write(board),
        CellsView::Pattern(pattern) => write(&cropped(pattern, format)?),
        CellsView::Tree(tree) => write(&cropped(&expanded(tree, format)?, format)?),
    };
    match format {
        Format::Counted | Format::Text | Format::Csv | Format::Tsv => {
            write_grid(&mut |board| text::write(out, format, board, metadata))
        }
        Format::Json => write_grid(&mut |board| json::write(out, board)),
        Format::Pbm => write_grid(&mut |board| pbm::write(out, board)),
        Format::PlainPbm => write_grid(&mut |board| pbm::write_plain(out, board)),
        Format::Npy => write_grid(&mut |board| npy::write(out, board)),
        Format::Cells => write_grid(&mut |board| cells::write(out, board, metadata)),
        Format::Macrocell => macrocell::write(out, cells, metadata),
        Format::Rle => rle::write(out, cells, metadata),
        Format::Life105 => life105::write(out, cells, metadata),
        Format::Life106 => life106::write(out, cells),
    }
}

fn expanded(tree: &Quadtree, format: Format) -> io::Result<Pattern> {
    if tree.expanded_blocks() > MOST_EXPANDED_BLOCKS {
        let population = tree.population();
        return Err(io::Error::other(format!(
            "the pattern has {population} live cells, which is too many for {format}; write it as .mc (--to mc) instead"
        )));
    }
    tree.to_pattern().map_err(io::Error::other)
}

/// The bounding box as a board. A world with no live cells gives one dead cell.
fn cropped(pattern: &Pattern, format: Format) -> io::Result<Board> {
    let area = pattern.bounding_box().unwrap_or(Area { left: 0, top: 0, width: 1, height: 1 });
    let Area { width, height, .. } = area;
    if u128::from(width) * u128::from(height) > MOST_GRID_CELLS {
        return Err(io::Error::other(format!(
            "the pattern spans {width}x{height} cells, which is too many for {format}; write it as .rle or .mc instead"
        )));
    }
    pattern.to_board(area).map_err(io::Error::other)
}
