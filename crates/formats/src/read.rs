//! From bytes to a document.

use crate::comments::Comments;
use crate::error::Result;
use crate::grids::{json, npy, pbm, text};
use crate::patterns::{cells, life105, life106, macrocell, rle};
use crate::reader::Reader;
use crate::{Cells, Document, Format, Metadata, ReadOptions, sniff};
use std::io::Read;

/// Reads a file in any [`Format`], gzipped or not. `source` needs no buffer.
pub fn read(source: impl Read, options: &ReadOptions) -> Result<Document> {
    let (format, scanner) = sniff::open(source, options)?;
    let mut reader = Reader {
        scanner,
        options,
        metadata: Metadata::default(),
        comments: Comments::default(),
        warnings: Vec::new(),
    };
    let cells = read_cells(&mut reader, format)?;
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

fn read_cells(reader: &mut Reader<'_>, format: Format) -> Result<Cells> {
    let grid = match format {
        Format::Counted => text::read_counted(reader)?,
        Format::Text | Format::Csv | Format::Tsv => text::read(reader)?,
        Format::Json => json::read(&mut reader.scanner)?,
        Format::Pbm | Format::PlainPbm => pbm::read(reader)?,
        Format::Npy => npy::read(&mut reader.scanner)?,
        Format::Rle => return rle::read(reader),
        Format::Macrocell => return macrocell::read(reader),
        Format::Cells => return cells::read(reader),
        Format::Life105 => return life105::read(reader),
        Format::Life106 => return life106::read(reader),
    };
    reader.place_grid(grid)
}
