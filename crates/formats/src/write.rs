//! The entry points for writing: they refuse absurd sizes, and call the writer for the format.

use crate::grids::{Rows, json, netpbm, npy, text};
use crate::live::ListedCells;
use crate::patterns::{cells, life105, life106, macrocell, rle};
use crate::planes::beyond_rule;
use crate::{CellsView, Format, Metadata, snapshot};
use std::io::{self, BufWriter, Write};
use swarlife_core::{Area, Board, Pattern, planes_for};

const BUFFER_BYTES: usize = 256 << 10;
/// The most cells that are written out one by one for a pattern on the infinite plane.
const MOST_GRID_CELLS: u128 = 1 << 34;
/// The most 64x64 blocks that a quadtree is expanded into for writing. They take 2 GiB, and make a
/// file of about that size.
const MOST_EXPANDED_BLOCKS: u64 = 1 << 22;

/// Writes `cells` to `sink` in `format`. The output is buffered here, so `sink` needs no buffer.
///
/// For a format that is a grid, a pattern on the infinite plane is cropped to its bounding box. A
/// pattern that would make an absurdly large file is refused before anything is written. So is a
/// rule with more than two states, unless the format [holds them](Format::holds_states), and a cell
/// in a state that the rule in `metadata` lacks.
pub fn write(
    sink: impl Write,
    format: Format,
    cells: CellsView<'_>,
    metadata: &Metadata,
) -> io::Result<()> {
    check_size(format, cells)?;
    let rule = metadata.any_rule();
    format.check_holds(&rule)?;
    if cells.planes().len() > 1 {
        let highest = cells.cells_by_state().map_err(io::Error::other)?.len();
        if highest >= rule.states() {
            return Err(io::Error::other(beyond_rule(highest, rule.states())));
        }
    }
    let out = &mut BufWriter::with_capacity(BUFFER_BYTES, sink);
    match (cells, format) {
        (_, Format::Macrocell) => macrocell::write(out, cells, metadata),
        (CellsView::Tree(tree), Format::Swl) => snapshot::write_nodes(out, tree, metadata),
        (CellsView::Tree(tree), _) => {
            let pattern = tree.to_pattern().map_err(io::Error::other)?;
            write_listed(out, format, ListedCells::Pattern(&pattern), metadata)
        }
        (CellsView::Pattern(pattern), _) => {
            write_listed(out, format, ListedCells::Pattern(pattern), metadata)
        }
        (CellsView::Board(board), _) => {
            write_listed(out, format, ListedCells::Rows(Rows::Board(board)), metadata)
        }
    }?;
    out.flush()
}

/// Checks that [`write()`] would accept these cells in `format`, and returns any warnings about the
/// file that it would write. Nothing is written, and a board's cells are not looked at.
///
/// This does not know the rule. For one with more than two states, also ask [`Format::holds_states`].
pub fn check_writable(format: Format, cells: CellsView<'_>) -> io::Result<Vec<String>> {
    check_size(format, cells)?;
    let mut warnings = Vec::new();
    if matches!(format, Format::Rle | Format::Life105 | Format::Life106) {
        let Area { left, top, width, height } = cells.area();
        let extremes = [
            left.into(),
            top.into(),
            width.into(),
            height.into(),
            i128::from(left) + i128::from(width) - 1,
            i128::from(top) + i128::from(height) - 1,
        ];
        if extremes.into_iter().any(|number: i128| i32::try_from(number).is_err()) {
            warnings.push(format!(
                "the pattern goes beyond the 32-bit coordinates that Golly reads from {format}; swarlife reads it back, and Golly would read mc unless the rule is Larger than Life"
            ));
        }
    }
    Ok(warnings)
}

/// Writes a board that is held elsewhere, as [`write()`] would. `size` is its width and height, and
/// `row_words(y)` returns the words of row y.
///
/// The rows are requested from the top down, twice for some formats. Macrocell is refused.
///
/// If the rule in `metadata` has more than two states, `row_words(y)` must return the words of row y in
/// each bit plane in turn, as in a snapshot's record. `docs/snapshots.md` describes the planes.
pub fn write_rows(
    sink: impl Write,
    format: Format,
    size: (usize, usize),
    row_words: &dyn Fn(usize) -> Vec<u64>,
    metadata: &Metadata,
) -> io::Result<()> {
    let rule = metadata.any_rule();
    format.check_holds(&rule)?;
    let planes = planes_for(rule.states());
    if planes > 1 && row_words(0).len() != planes * size.0.div_ceil(64) {
        return Err(io::Error::other(format!("a row under {rule} must have {planes} bit planes")));
    }
    let out = &mut BufWriter::with_capacity(BUFFER_BYTES, sink);
    write_listed(out, format, ListedCells::Rows(Rows::Fetched(size, row_words)), metadata)?;
    out.flush()
}

/// Calls the writer for `format` on a board's rows or a pattern. Fails for macrocell, which needs a
/// quadtree, and for the formats that are only read.
fn write_listed(
    out: &mut dyn Write,
    format: Format,
    cells: ListedCells<'_>,
    metadata: &Metadata,
) -> io::Result<()> {
    let write_grid = |write: &mut dyn FnMut(Rows<'_>) -> io::Result<()>| match cells {
        ListedCells::Rows(rows) => write(rows),
        ListedCells::Pattern(pattern) => write(Rows::Board(&cropped(pattern)?)),
    };
    let states = metadata.any_rule().states();
    match format {
        Format::Counted | Format::Text | Format::Csv | Format::Tsv => {
            write_grid(&mut |rows| text::write(out, format, rows, metadata))
        }
        Format::Json => write_grid(&mut |rows| json::write(out, rows, states)),
        Format::Pbm => write_grid(&mut |rows| netpbm::write(out, rows)),
        Format::PlainPbm => write_grid(&mut |rows| netpbm::write_plain(out, rows)),
        Format::Pgm => write_grid(&mut |rows| netpbm::write_grey(out, rows, states)),
        Format::Png | Format::Mcell | Format::Xy | Format::RowCol | Format::Apgcode => {
            Err(read_only(format))
        }
        Format::Npy => write_grid(&mut |rows| npy::write(out, rows, states)),
        Format::Cells => write_grid(&mut |rows| cells::write(out, rows, metadata)),
        Format::Rle => rle::write(out, cells, metadata),
        Format::Life105 => life105::write(out, cells, metadata),
        Format::Life106 => life106::write(out, cells),
        Format::Macrocell => Err(io::Error::other("mc cannot be written row by row")),
        Format::Swl => match cells {
            ListedCells::Rows(rows) => snapshot::write_rows(out, rows, metadata),
            ListedCells::Pattern(pattern) => snapshot::write_blocks(out, pattern, metadata),
        },
    }
}

/// Returns the error for an attempt to write a format that can only be read.
fn read_only(format: Format) -> io::Error {
    io::Error::other(format!("{format} can be read, but not written"))
}

/// Fails if `format` can only be read, or if `cells` are a pattern on the infinite plane that would
/// make an absurdly large file in it.
fn check_size(format: Format, cells: CellsView<'_>) -> io::Result<()> {
    let lists_live_cells = matches!(format, Format::Rle | Format::Life105 | Format::Life106);
    let refusal = match cells {
        _ if Format::READ_ONLY.contains(&format) => return Err(read_only(format)),
        CellsView::Board(_) => return Ok(()),
        _ if matches!(format, Format::Macrocell | Format::Swl) => return Ok(()),
        CellsView::Tree(tree) if tree.expanded_blocks() > MOST_EXPANDED_BLOCKS => {
            format!(
                "the pattern has {} live cells, which is too many for {format}; write it as .mc instead",
                tree.population()
            )
        }
        _ if lists_live_cells => return Ok(()),
        _ => match cells.area() {
            Area { width, height, .. }
                if u128::from(width) * u128::from(height) > MOST_GRID_CELLS =>
            {
                format!(
                    "the pattern spans {width}x{height} cells, which is too many for {format}; write it as .rle or .mc instead"
                )
            }
            _ => return Ok(()),
        },
    };
    Err(io::Error::new(io::ErrorKind::FileTooLarge, refusal))
}

/// Returns the cells in the pattern's bounding box as a board. An empty pattern becomes one dead
/// cell.
fn cropped(pattern: &Pattern) -> io::Result<Board> {
    let area = pattern.bounding_box().unwrap_or(Area { left: 0, top: 0, width: 1, height: 1 });
    pattern.to_board(area).map_err(io::Error::other)
}
