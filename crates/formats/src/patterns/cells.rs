//! The writer of LifeWiki's plain text: `!` comments, then rows. The text grid parser reads it.

use crate::grids::{RowWriter, Rows};
use crate::{Metadata, comments};
use std::io::{self, Write};

/// Writes `board` as rows of `.` and `O`, after its comments. Trailing dead cells are written too,
/// so that the cells keep their position when they are read back onto a board of the same size.
pub(crate) fn write(out: &mut dyn Write, board: Rows<'_>, metadata: &Metadata) -> io::Result<()> {
    if metadata.comments.is_empty() {
        // A file with no comment line would be read back as a text grid.
        out.write_all(b"!\n")?;
    }
    comments::write(out, &metadata.comments, |comment| format!("!{}", comment.label()))?;
    RowWriter::new(b'.', b'O', None).write_all(out, board, b"\n")
}
