//! The entry point for reading: it opens the input and calls the parser for its format.

use crate::error::Result;
use crate::grids::{json, netpbm, npy, png, text};
use crate::input::sniff::Guess;
use crate::patterns::{apgcode, life105, life106, macrocell, mcell, pairs, rle};
use crate::reader::Reader;
use crate::sink::CellSink;
use crate::trial::Recorder;
use crate::{Cells, Document, Format, ReadOptions, input, snapshot};
use std::io::Read;

/// Reads a file in any [`Format`], gzipped or not. `source` is buffered here, so it needs no
/// buffer.
pub fn read(source: impl Read, options: &ReadOptions) -> Result<Document> {
    read_document(source, options, None)
}

/// Reads a whole file. If there is a `sink`, the cells of a bounded world are sent to it, and the
/// returned document has no live cells.
pub(crate) fn read_document(
    source: impl Read,
    options: &ReadOptions,
    sink: Option<&CellSink<'_>>,
) -> Result<Document> {
    let mut source = Recorder::new(source);
    let outcome = read_once(&mut source, options, sink);
    outcome.map_err(|error| source.try_remedies(error, options, dry_run))
}

/// Reads a file only to see whether it can be read. No board is made.
fn dry_run(source: &mut dyn Read, options: &ReadOptions) -> Result<()> {
    let sink = CellSink { put: &|_, _, _, _| {}, measurements: Default::default() };
    read_once(source, options, Some(&sink)).map(drop)
}

/// Reads a file in one pass. If that fails, the options that the error suggests have not been
/// tested on the file.
fn read_once(
    source: &mut dyn Read,
    options: &ReadOptions,
    sink: Option<&CellSink<'_>>,
) -> Result<Document> {
    let (guess, mut reader) = input::open(source, options, sink)?;
    let (format, cells) = match guess {
        Guess::Format(format @ (Format::Counted | Format::Text | Format::Cells)) => {
            text::read(&mut reader, format)?
        }
        Guess::Format(format) => (format, read_cells(&mut reader, format)?),
        Guess::CountedOr(other) => match text::read_if_counted(&mut reader)? {
            Some(counted) => counted,
            None => other.and_then(|format| Ok((format, read_cells(&mut reader, format)?)))?,
        },
    };
    warn_of_unused_options(&mut reader, format);
    let (metadata, warnings, notes) = reader.finish();
    Ok(Document { format, cells, metadata, warnings, notes })
}

/// Calls the parser for `format`, and returns the cells in their world.
fn read_cells(reader: &mut Reader<'_>, format: Format) -> Result<Cells> {
    let grid = match format {
        Format::Json => json::read(reader)?,
        Format::Pbm | Format::PlainPbm | Format::Pgm => netpbm::read(reader, format)?,
        Format::Png => png::read(reader)?,
        Format::Npy => npy::read(reader)?,
        Format::Counted | Format::Text | Format::Csv | Format::Tsv | Format::Cells => {
            return text::read(reader, format).map(|(_, cells)| cells);
        }
        Format::Rle => return rle::read(reader),
        Format::Macrocell => return macrocell::read(reader),
        Format::Life105 => return life105::read(reader),
        Format::Life106 => return life106::read(reader),
        Format::Mcell => return mcell::read(reader),
        Format::Xy | Format::RowCol => return pairs::read(reader, format),
        Format::Apgcode => return apgcode::read(reader),
        Format::Swl => return snapshot::read(reader),
    };
    reader.place_grid(grid, None)
}

/// Adds a warning for each option that was given but has no effect on a file of this format.
fn warn_of_unused_options(reader: &mut Reader<'_>, format: Format) {
    let options = reader.options;
    let is_drawn = matches!(format, Format::Counted | Format::Text | Format::Cells);
    let uses_live = match format {
        Format::Pbm | Format::Pgm | Format::Png => options.white_is_live().is_some(),
        _ => is_drawn || format == Format::Json,
    };
    let unused = [
        (
            options.live.is_some() && !uses_live,
            "the live cells (which for a picture are white or black)",
        ),
        (options.cell_width.is_some() && !is_drawn, "the width of a cell"),
        (options.skip_lines > 0 && reader.scanner.position().line() == 0, "the lines to skip"),
    ];
    for (_, what) in unused.into_iter().filter(|(is_unused, _)| *is_unused) {
        reader.warnings.push(format!("the option for {what} does not apply to this {format} file"));
    }
}
