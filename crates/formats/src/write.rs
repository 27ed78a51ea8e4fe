//! From cells to bytes.

use crate::grids::{json, npy, pbm, text};
use crate::live::{bounding_box, live_words};
use crate::patterns::{cells, life105, life106, rle};
use crate::{CellsView, Format, Metadata};
use std::io::{self, BufWriter, Write};
use swarlife_core::Board;

/// The most cells that are written out one by one for a pattern on the infinite plane.
const MOST_GRID_CELLS: u128 = 1 << 36;

/// Writes `cells` in `format`. `sink` needs no buffer.
///
/// For a format that is a grid, a pattern on the infinite plane is cut to its bounding box.
pub fn write(
    sink: impl Write,
    format: Format,
    cells: CellsView<'_>,
    metadata: &Metadata,
) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(256 << 10, sink);
    write_buffered(&mut out, format, cells, metadata)?;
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
        _ => write(&cropped(cells, format)?),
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
        Format::Rle => rle::write(out, cells, metadata),
        Format::Life105 => life105::write(out, cells, metadata),
        Format::Life106 => life106::write(out, cells),
    }
}

/// The bounding box as a board. A world with no live cells gives one dead cell.
fn cropped(cells: CellsView<'_>, format: Format) -> io::Result<Board> {
    let area = bounding_box(cells);
    let (width, height) = (area.width.max(1), area.height.max(1));
    if u128::from(width) * u128::from(height) > MOST_GRID_CELLS {
        let advice = "write it as .rle or .mc instead";
        return Err(io::Error::other(format!(
            "the pattern spans {width}x{height} cells, which is too many for {format}; {advice}"
        )));
    }
    let mut board = Board::new(width as usize, height as usize).map_err(io::Error::other)?;
    for (x, y, bits) in live_words(cells) {
        let skipped = bits.trailing_zeros();
        let x = (x + i64::from(skipped) - area.left) as usize;
        board.edit_row_words((y - area.top) as usize, |row| {
            crate::canvas::or_into(row, x, bits >> skipped)
        });
    }
    Ok(board)
}
