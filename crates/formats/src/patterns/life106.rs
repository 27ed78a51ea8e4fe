//! Life 1.06: the coordinates of a live cell on each line.

use super::life105::read_directive;
use super::parse_point;
use crate::Cells;
use crate::canvas::Placement;
use crate::error::Result;
use crate::live::{Listed, for_each_run};
use crate::reader::Reader;
use std::io::{self, Write};

/// The format has no comments or rule, but files that borrow those of Life 1.05 exist.
pub(crate) fn read(reader: &mut Reader<'_>) -> Result<Cells> {
    let (mut rule, mut line, mut origin) = (None, Vec::new(), (0, 0));
    while read_directive(reader, &mut line, &mut rule, &mut origin)? {}
    let mut canvas = reader.canvas(rule.take().as_ref(), Placement::Absolute)?;
    loop {
        while read_directive(reader, &mut line, &mut rule, &mut origin)? {}
        let Some(position) = reader.scanner.read_line(&mut line, 1 << 10)? else {
            return canvas.finish();
        };
        if rule.is_some() || origin != (0, 0) {
            return Err(position.error("expected any #R before the first cell, and no #P at all"));
        }
        let (x, y) = parse_point(&line, position)?;
        canvas.add(x, y, 1).map_err(|error| error.at(position))?;
    }
}

pub(crate) fn write(out: &mut dyn Write, cells: Listed<'_>) -> io::Result<()> {
    writeln!(out, "#Life 1.06")?;
    for_each_run(cells, |first, y, length| {
        (first..first + length as i64).try_for_each(|x| writeln!(out, "{x} {y}"))
    })
}
