//! Snapshots (`.swl`), swarlife's own format. `docs/snapshots.md` specifies it.
//!
//! After the [`header`] come [`records`] of one length, each with its own checksum, so that any
//! band of a board can be found, checked and written without the rest. With more than two states, a
//! row or a block has all its bit planes in one record, and a tree has one plane after another.

mod checks;
pub(crate) mod header;
pub(crate) mod records;

use crate::canvas::Placement;
use crate::error::Result;
use crate::grids::Rows;
use crate::input::scanner::{Scanner, reserve};
use crate::patterns::macrocell;
use crate::reader::Reader;
use crate::{Cells, Metadata};
use checks::{check_tree, check_words};
use header::{SnapshotBody, SnapshotHeader};
use records::Records;
use std::collections::HashMap;
use std::io::{self, Write};
use swarlife_core::{BitPlanes, Node, Pattern, Quadtree, TreeBuilder, planes_for};

/// Reads a whole snapshot, and returns its cells. Fails if anything follows the last record.
pub(crate) fn read(reader: &mut Reader<'_>) -> Result<Cells> {
    let header = SnapshotHeader::read(reader)?;
    let cells = match header.body {
        SnapshotBody::Rows { width, height } => {
            let mut grid = reader.grid((width, height), Some(&header.rule))?;
            let scanner = &mut reader.scanner;
            if header.planes == 1 {
                for y in 0..height {
                    grid.fill_row(y, |row| header.records.read(scanner, y as u64, row))?;
                }
            } else {
                let mut rows = RowReader::new(header.records, width, header.planes, header.states)?;
                for y in 0..height {
                    rows.read(scanner, y, |plane, x, bits| grid.add_to_plane(plane, x, y, bits))?;
                }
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

/// A reader of the records that each hold one row of a board, in every bit plane.
pub(crate) struct RowReader {
    records: Records,
    record: Vec<u64>,
    /// The number of words that a row has in one bit plane.
    length: usize,
    states: usize,
}

impl RowReader {
    /// Creates a reader of rows that are `width` cells wide and have this many `planes`, for a rule
    /// with this many `states`.
    pub fn new(records: Records, width: usize, planes: usize, states: usize) -> Result<Self> {
        let (mut record, length) = (Vec::new(), width.div_ceil(64));
        reserve(&mut record, planes * length, "a row")?;
        record.resize(planes * length, 0);
        Ok(Self { records, record, length, states })
    }

    /// Reads and checks the next record, which is row `y`, and calls `put(plane, x, bits)` for each of
    /// its words.
    pub fn read(
        &mut self,
        scanner: &mut Scanner<'_>,
        y: usize,
        mut put: impl FnMut(usize, usize, u64) -> Result<()>,
    ) -> Result<()> {
        let position = scanner.position();
        self.records.read(scanner, y as u64, &mut self.record)?;
        check_words(&self.record, self.length, self.states).map_err(|error| error.at(position))?;
        for (plane, words) in self.record.chunks(self.length).enumerate() {
            (0..).step_by(64).zip(words).try_for_each(|(x, &bits)| put(plane, x, bits))?;
        }
        Ok(())
    }
}

/// Reads `count` records that each hold a block's column, its row and its 64 words of cells in each
/// bit plane, and returns the cells in their world.
fn read_blocks(reader: &mut Reader<'_>, header: &SnapshotHeader, count: u64) -> Result<Cells> {
    let mut canvas = reader.canvas(Some(&header.rule), Placement::Absolute)?;
    canvas.reserve_blocks(count)?;
    let mut record = vec![0; 2 + 64 * header.planes];
    for index in 0..count {
        let position = reader.scanner.position();
        header.records.read(&mut reader.scanner, index, &mut record)?;
        let [x, y] = [0, 1].map(|axis| (record[axis] as i64).saturating_mul(64));
        if ![x, y].iter().all(|place| (-Pattern::REACH..Pattern::REACH).contains(place)) {
            return Err(reader.scanner.position().error("a block is beyond 2^62 cells"));
        }
        check_words(&record[2..], 64, header.states).map_err(|error| error.at(position))?;
        for (plane, rows) in record[2..].chunks(64).enumerate() {
            canvas.add_rows(plane, x, y, rows)?;
        }
    }
    canvas.finish()
}

/// Reads `count` records that each hold a quadtree node, and returns the tree. The last node of each
/// bit plane is its root.
fn read_nodes(reader: &mut Reader<'_>, header: &SnapshotHeader, count: u64) -> Result<Quadtree> {
    // The builder of each plane, and the number of its last node.
    let mut planes: Vec<(TreeBuilder, u32)> =
        (0..header.planes).map(|_| Default::default()).collect();
    let (mut record, start) = ([0; 3], reader.scanner.position());
    for index in 0..count {
        header.records.read(&mut reader.scanner, index, &mut record)?;
        let [level_and_plane, north, south] = record;
        let quarters = [north, north >> 32, south, south >> 32].map(|number| number as u32);
        let node = match level_and_plane as u8 {
            3 => Some(Node::Leaf(north)),
            level @ 4..=63 => Some(Node::Branch { level, quarters }),
            _ => None,
        };
        if let (Some(node), Some((builder, last))) =
            (node, planes.get_mut((level_and_plane >> 8) as usize))
            && builder.add(node)? == *last + 1
        {
            *last += 1;
        } else {
            let message = format!("node {} is empty, a repeat or of no known level", index + 1);
            return Err(reader.scanner.position().error(message));
        }
    }
    let mut planes = planes
        .into_iter()
        .map(|(builder, root)| builder.finish(root))
        .collect::<Result<Vec<_>, _>>()?;
    planes.truncate(planes.iter().rposition(|plane| !plane.nodes().is_empty()).unwrap_or(0) + 1);
    let tree = Quadtree::from_planes(planes);
    check_tree(&tree, header.states).map_err(|error| error.at(start))?;
    Ok(tree)
}

/// Writes a snapshot of a board, with one record for each row.
pub(crate) fn write_rows(
    out: &mut dyn Write,
    rows: Rows<'_>,
    metadata: &Metadata,
) -> io::Result<()> {
    let body = SnapshotBody::Rows { width: rows.width(), height: rows.height() };
    let records = SnapshotHeader::write(out, body, metadata)?;
    let planes = planes_for(metadata.any_rule().states());
    (0..rows.height()).try_for_each(|y| {
        if planes == 1 {
            return records.write(out, y as u64, &rows.row_words(y));
        }
        let row = rows.plane_words(y);
        let record = (0..planes).flat_map(|plane| row.iter().map(move |words| words[plane]));
        records.write(out, y as u64, &record.collect::<Vec<_>>())
    })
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
    let higher: Vec<HashMap<_, _>> =
        pattern.higher_planes().iter().map(|plane| plane.blocks().collect()).collect();
    let mut record = vec![0; 2 + 64 * planes_for(metadata.any_rule().states())];
    (0..).zip(blocks).try_for_each(|(index, (place @ (column, row), block))| {
        (record[0], record[1]) = (column as u64, row as u64);
        record[2..66].copy_from_slice(block);
        for (words, plane) in record[66..].chunks_mut(64).zip(&higher) {
            words.copy_from_slice(plane.get(&place).copied().unwrap_or(&[0; 64]));
        }
        records.write(out, index, &record)
    })
}

/// Writes a snapshot of a quadtree, with one record for each node of each bit plane.
pub(crate) fn write_nodes(
    out: &mut dyn Write,
    tree: &Quadtree,
    metadata: &Metadata,
) -> io::Result<()> {
    let count = tree.planes().map(|plane| plane.nodes().len() as u64).sum();
    let records = SnapshotHeader::write(out, SnapshotBody::Nodes(count), metadata)?;
    let planes = (0u64..).zip(tree.planes());
    let nodes =
        planes.flat_map(|(plane, tree)| tree.nodes().iter().map(move |&node| (plane, node)));
    (0..).zip(nodes).try_for_each(|(index, (plane, node))| {
        let [north, south] = match node {
            Node::Leaf(cells) => [cells, 0],
            Node::Branch { quarters, .. } => {
                let [nw, ne, sw, se] = quarters.map(u64::from);
                [nw | ne << 32, sw | se << 32]
            }
        };
        records.write(out, index, &[u64::from(node.level()) | plane << 8, north, south])
    })
}
