//! Snapshots (`.swl`), swarlife's own format. `docs/snapshots.md` specifies it.
//!
//! After the [`header`] come [`records`] of one length, each with its own checksum, so that any
//! band of a board can be found, checked and written without the rest.

pub(crate) mod header;
pub(crate) mod records;

use crate::canvas::Placement;
use crate::error::Result;
use crate::grids::Rows;
use crate::patterns::macrocell;
use crate::reader::Reader;
use crate::{Cells, Metadata};
use header::{SnapshotBody, SnapshotHeader};
use std::io::{self, Write};
use swarlife_core::{Node, Pattern, Quadtree, TreeBuilder};

/// Reads a whole snapshot, and returns its cells. Fails if anything follows the last record.
pub(crate) fn read(reader: &mut Reader<'_>) -> Result<Cells> {
    let header = SnapshotHeader::read(reader)?;
    let cells = match header.body {
        SnapshotBody::Rows { width, height } => {
            let mut grid = reader.grid((width, height), Some(&header.rule))?;
            for y in 0..height {
                grid.fill_row(y, |row| header.records.read(&mut reader.scanner, y as u64, row))?;
            }
            reader.place_grid(grid, Some(&header.rule))?
        }
        SnapshotBody::Blocks(count) => read_blocks(reader, &header, count)?,
        SnapshotBody::Nodes(count) => {
            let tree = read_nodes(reader, &header, count)?;
            macrocell::place(reader, tree, Some(&header.rule))?
        }
    };
    match reader.scanner.peek_byte()? {
        Some(_) => reader.scanner.expected("the end of the snapshot"),
        None => Ok(cells),
    }
}

/// Reads `count` records that each hold a block's column, its row and its 64 words of cells, and
/// returns the cells in their world.
fn read_blocks(reader: &mut Reader<'_>, header: &SnapshotHeader, count: u64) -> Result<Cells> {
    let mut canvas = reader.canvas(Some(&header.rule), Placement::Absolute)?;
    canvas.reserve_blocks(count)?;
    let mut record = [0; 66];
    for index in 0..count {
        header.records.read(&mut reader.scanner, index, &mut record)?;
        let [x, y] = [0, 1].map(|axis| (record[axis] as i64).saturating_mul(64));
        if ![x, y].iter().all(|place| (-Pattern::REACH..Pattern::REACH).contains(place)) {
            return Err(reader.scanner.position().error("a block is beyond 2^62 cells"));
        }
        canvas.add_rows(x, y, &record[2..])?;
    }
    canvas.finish()
}

/// Reads `count` records that each hold a quadtree node, and returns the tree. The last is the
/// root.
fn read_nodes(reader: &mut Reader<'_>, header: &SnapshotHeader, count: u64) -> Result<Quadtree> {
    let (mut builder, mut record, mut root) = (TreeBuilder::default(), [0; 3], 0);
    for index in 0..count {
        header.records.read(&mut reader.scanner, index, &mut record)?;
        let [level, north, south] = record;
        let quarters = [north, north >> 32, south, south >> 32].map(|number| number as u32);
        root = match level {
            3 => builder.add(Node::Leaf(north))?,
            4..=63 => builder.add(Node::Branch { level: level as u8, quarters })?,
            _ => 0,
        };
        if u64::from(root) != index + 1 {
            let message = format!("node {} is empty, a repeat or of no known level", index + 1);
            return Err(reader.scanner.position().error(message));
        }
    }
    Ok(builder.finish(root)?)
}

/// Writes a snapshot of a board, with one record for each row.
pub(crate) fn write_rows(
    out: &mut dyn Write,
    rows: Rows<'_>,
    metadata: &Metadata,
) -> io::Result<()> {
    let body = SnapshotBody::Rows { width: rows.width(), height: rows.height() };
    let records = SnapshotHeader::write(out, body, metadata)?;
    (0..rows.height()).try_for_each(|y| records.write(out, y as u64, &rows.row_words(y)))
}

/// Writes a snapshot of a pattern, with one record for each 64x64 block that has live cells.
pub(crate) fn write_blocks(
    out: &mut dyn Write,
    pattern: &Pattern,
    metadata: &Metadata,
) -> io::Result<()> {
    // Sort the blocks into reading order, so that the same cells always make the same file.
    let mut blocks: Vec<_> = pattern.blocks().filter(|(_, block)| **block != [0; 64]).collect();
    blocks.sort_unstable_by_key(|&((column, row), _)| (row, column));
    let records = SnapshotHeader::write(out, SnapshotBody::Blocks(blocks.len() as u64), metadata)?;
    let mut record = [0; 66];
    (0..).zip(blocks).try_for_each(|(index, ((column, row), block))| {
        (record[0], record[1]) = (column as u64, row as u64);
        record[2..].copy_from_slice(block);
        records.write(out, index, &record)
    })
}

/// Writes a snapshot of a quadtree, with one record for each node.
pub(crate) fn write_nodes(
    out: &mut dyn Write,
    tree: &Quadtree,
    metadata: &Metadata,
) -> io::Result<()> {
    let records =
        SnapshotHeader::write(out, SnapshotBody::Nodes(tree.nodes().len() as u64), metadata)?;
    (0..).zip(tree.nodes()).try_for_each(|(index, &node)| {
        let record = match node {
            Node::Leaf(cells) => [3, cells, 0],
            Node::Branch { level, quarters } => {
                let [nw, ne, sw, se] = quarters.map(u64::from);
                [level.into(), nw | ne << 32, sw | se << 32]
            }
        };
        records.write(out, index, &record)
    })
}
