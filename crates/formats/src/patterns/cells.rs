//! LifeWiki's plain text: `!` comments, then rows that may be ragged or blank.

use super::{LONGEST_LINE, read_dotted_row};
use crate::canvas::Placement;
use crate::error::Result;
use crate::grids::{RowWriter, Rows};
use crate::reader::Reader;
use crate::{Cells, Metadata, comments};
use std::io::{self, Write};

pub(crate) fn read(reader: &mut Reader<'_>) -> Result<Cells> {
    let mut canvas = reader.canvas(None, Placement::Unsized)?;
    let (mut y, mut line, mut has_cells) = (0, Vec::new(), false);
    loop {
        reader.scanner.skip_while(|byte| byte == b' ' || byte == b'\t')?;
        match reader.scanner.peek_byte()? {
            None => return canvas.finish(),
            Some(b'!') => {
                reader.scanner.read_line(&mut line, LONGEST_LINE)?;
                // A bare mark at the top only announces the format.
                if line.len() > 1 || !reader.comments.kept.is_empty() {
                    reader.comments.push_labelled(&line[1..]);
                }
                // A blank line among the opening comments is not a row.
                y = if has_cells { y } else { 0 };
            }
            Some(first) => {
                has_cells |= first != b'\n';
                read_dotted_row(&mut reader.scanner, &mut canvas, 0, y)?;
                y += 1;
            }
        }
    }
}

/// Every cell is written, so that a board keeps its place when it is read back at the same size.
pub(crate) fn write(out: &mut dyn Write, board: Rows<'_>, metadata: &Metadata) -> io::Result<()> {
    if metadata.comments.is_empty() {
        // A file with no comment line would be read back as a text grid.
        out.write_all(b"!\n")?;
    }
    comments::write(out, &metadata.comments, |comment| format!("!{}", comment.label()))?;
    RowWriter::new(b'.', b'O', None).write_all(out, board, b"\n")
}
