//! Life 1.06: the coordinates of a live cell on each line.

use super::life105::Directives;
use super::parse_point;
use crate::Cells;
use crate::canvas::Placement;
use crate::error::Result;
use crate::live::{ListedCells, for_each_run};
use crate::reader::Reader;
use std::io::{self, Write};

/// Reads a Life 1.06 file, and returns its cells in their world. The format has no comments or
/// rule, but some files borrow the `#` lines of Life 1.05 or of Xlife, so those are accepted.
pub(crate) fn read(reader: &mut Reader<'_>) -> Result<Cells> {
    let (mut directives, mut line) = (Directives::default(), Vec::new());
    while directives.read(reader)? {}
    let mut canvas = reader.canvas(directives.rule.take().as_ref(), Placement::Absolute)?;
    loop {
        while directives.read(reader)? {}
        let Some(position) = reader.scanner.read_line(&mut line, 1 << 10)? else {
            return canvas.finish();
        };
        if directives.rule.is_some() || directives.corner != (0, 0) {
            return Err(position.error("expected any rule before the first cell, and no #P at all"));
        }
        let ((x, y), (left, top)) = (parse_point(&line, position)?, directives.origin);
        canvas.add(x + left, y + top, 1).map_err(|error| error.at(position))?;
    }
}

/// Writes `cells` as Life 1.06, with a line `x y` for each live cell.
pub(crate) fn write(out: &mut dyn Write, cells: ListedCells<'_>) -> io::Result<()> {
    writeln!(out, "#Life 1.06")?;
    for_each_run(cells, |first, y, length| {
        (first..first + length as i64).try_for_each(|x| writeln!(out, "{x} {y}"))
    })
}
