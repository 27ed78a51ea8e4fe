//! LifeWiki's plain text: `!` comments, then rows. It is read as any text grid is.

use crate::grids::{RowWriter, Rows};
use crate::{Metadata, comments};
use std::io::{self, Write};

/// Every cell is written, so that a board keeps its place when it is read back at the same size.
pub(crate) fn write(out: &mut dyn Write, board: Rows<'_>, metadata: &Metadata) -> io::Result<()> {
    if metadata.comments.is_empty() {
        // A file with no comment line would be read back as a text grid.
        out.write_all(b"!\n")?;
    }
    comments::write(out, &metadata.comments, |comment| format!("!{}", comment.label()))?;
    RowWriter::new(b'.', b'O', None).write_all(out, board, b"\n")
}
