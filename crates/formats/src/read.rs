//! From bytes to a document.

use crate::error::Result;
use crate::grids::{json, npy, pbm, text};
use crate::patterns::{cells, life105, life106, macrocell, rle};
use crate::reader::Reader;
use crate::sink::CellSink;
use crate::{Cells, Document, Format, ReadOptions, snapshot, sniff};
use std::io::Read;

/// Reads a file in any [`Format`], gzipped or not. `source` needs no buffer.
pub fn read(source: impl Read, options: &ReadOptions) -> Result<Document> {
    read_document(source, options, None)
}

/// With a sink, the cells of a board go there and not into the document.
pub(crate) fn read_document(
    source: impl Read,
    options: &ReadOptions,
    sink: Option<&CellSink<'_>>,
) -> Result<Document> {
    let (format, scanner) = sniff::open(source, options)?;
    let mut reader = Reader::new(scanner, options, sink);
    let cells = read_cells(&mut reader, format)?;
    let (metadata, warnings) = reader.finish();
    Ok(Document { format, cells, metadata, warnings })
}

fn read_cells(reader: &mut Reader<'_>, format: Format) -> Result<Cells> {
    let grid = match format {
        Format::Counted => text::read_counted(reader)?,
        Format::Text | Format::Csv | Format::Tsv => text::read(reader)?,
        Format::Json => json::read(reader)?,
        Format::Pbm | Format::PlainPbm => pbm::read(reader)?,
        Format::Npy => npy::read(reader)?,
        Format::Rle => return rle::read(reader),
        Format::Macrocell => return macrocell::read(reader),
        Format::Cells => return cells::read(reader),
        Format::Life105 => return life105::read(reader),
        Format::Life106 => return life106::read(reader),
        Format::Swl => return snapshot::read(reader),
    };
    reader.place_grid(grid, None)
}
