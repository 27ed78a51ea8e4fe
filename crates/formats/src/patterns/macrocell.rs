//! Golly's macrocell format: a quadtree, with one node on each line.
//!
//! A line is either a leaf of 8x8 cells, or a level and the numbers of four earlier nodes. Nodes
//! are numbered from 1, and 0 is an empty square. The tree is kept as a tree, unless [`place`] has
//! to put it in a bounded world or move it.

use super::LONGEST_LINE;
use super::rle_body::StateMeaning;
use super::rle_header::keep_comment;
use crate::canvas::Placement;
use crate::error::Result;
use crate::input::scanner::reserve;
use crate::live::board_area;
use crate::options::FileRule;
use crate::reader::Reader;
use crate::{Cells, CellsView, Error, Metadata, Position, comments};
use std::io::{self, Write};
use swarlife_core::{Node, Pattern, Quadtree, TreeBuilder};

/// Reads a whole macrocell file, and returns its cells in their world.
pub(crate) fn read(reader: &mut Reader<'_>) -> Result<Cells> {
    reader.scanner.skip_while(|byte| byte.is_ascii_whitespace())?;
    if !reader.scanner.peek(4)?.starts_with(b"[M2]") {
        return reader.scanner.expected("[M2]");
    }
    let (mut line, mut rule, mut builder) = (Vec::new(), None, TreeBuilder::default());
    reader.scanner.read_line(&mut line, LONGEST_LINE)?;
    // For each node of the file: its number in the builder (or its cells, if it is smaller than a
    // leaf), and its level.
    let mut nodes: Vec<(u32, u8)> = Vec::new();
    // Nodes are written before their parents, so in a complete file only the last node has the
    // highest level.
    let mut highest = 0;
    while let Some(position) = reader.scanner.read_line(&mut line, LONGEST_LINE)? {
        let text = |rest: &[u8]| String::from_utf8_lossy(rest).trim().to_owned();
        let node = match line.trim_ascii() {
            [] => continue,
            [b'#', b'R', rest @ ..] => {
                rule = Some(FileRule { text: text(rest), position });
                continue;
            }
            [b'#', b'G', rest @ ..] => {
                reader.metadata.generation = text(rest)
                    .replace(',', "")
                    .parse()
                    .map_err(|_| position.error("expected a generation from 0 to 2^64 - 1"))?;
                continue;
            }
            timeline if timeline.starts_with(b"#FRAME") => {
                return Err(position.error("timelines are not supported; save one frame"));
            }
            comment @ [b'#', ..] => {
                keep_comment(reader, comment);
                continue;
            }
            leaf @ [b'.' | b'*' | b'$', ..] => ParsedNode::Node(parse_leaf(leaf, position)?),
            branch => {
                // If the file has more than two states, an error about its rule is more helpful
                // than one about this line.
                parse_branch(branch, position, &nodes, StateMeaning::of(rule.as_ref())).or_else(
                    |error| reader.options.choose_world(rule.as_ref(), None).and(Err(error)),
                )?
            }
        };
        let (id, level) = match node {
            ParsedNode::Node(node) => {
                (builder.add(node).map_err(|error| Error::from(error).at(position))?, node.level())
            }
            ParsedNode::Small { cells, level } => (cells, level),
        };
        highest = level.max(highest);
        reserve(&mut nodes, 1, "the tree").map_err(|error| error.at(position))?;
        nodes.push((id, level));
    }
    if nodes.iter().rev().skip(1).any(|&(_, level)| level == highest) {
        reader.warnings.push(
            "the last node does not contain all the others, so the file may be cut off".to_owned(),
        );
    }
    let root = match nodes.last() {
        // A root that is smaller than a leaf goes in the middle of one.
        Some(&(cells, level @ ..3)) => {
            builder.add(Node::Leaf(u64::from(cells) << (9 * (4 - level))))?
        }
        last => last.map_or(0, |&(root, _)| root),
    };
    let tree = builder.finish(root)?;
    place(reader, tree, rule.as_ref())
}

/// Chooses the world for `tree`, and returns its cells in that world. The tree is returned as it
/// is, unless the world has edges or the `at` option moves it. It is then expanded, leaf by leaf.
pub(crate) fn place(
    reader: &mut Reader<'_>,
    tree: Quadtree,
    rule: Option<&FileRule>,
) -> Result<Cells> {
    let area = tree.bounding_box().unwrap_or_default();
    let moved = reader.options.at.is_some();
    let mut canvas =
        reader.canvas(rule, if moved { Placement::Corner(0, 0) } else { Placement::Absolute })?;
    if !moved && !canvas.is_bounded() {
        return Ok(Cells::Tree(tree));
    }
    canvas.reserve_blocks(tree.expanded_blocks())?;
    let (left, top) = if moved { (area.left, area.top) } else { (0, 0) };
    let is_visible = canvas.visibility_test();
    tree.for_each_leaf(
        |x, y, side| is_visible(x.saturating_sub(left), y.saturating_sub(top), side),
        |x, y, cells| {
            (0..).zip(cells.to_le_bytes()).try_for_each(|(row, bits)| {
                canvas.add(x.saturating_sub(left), (y + row).saturating_sub(top), bits.into())
            })
        },
    )?;
    canvas.finish()
}

/// Parses an 8x8 leaf, which is written as rows of `.` and `*`, each ended by `$`.
fn parse_leaf(line: &[u8], position: Position) -> Result<Node> {
    let (mut cells, mut x, mut y) = (0, 0, 0);
    for (index, &byte) in line.iter().enumerate() {
        match byte {
            b'$' if y < 8 => (x, y) = (0, y + 1),
            b'.' | b'*' if x < 8 && y < 8 => {
                cells |= u64::from(byte == b'*') << (8 * y + x);
                x += 1;
            }
            _ => {
                return Err(position.after(line, index).expected(
                    "at most 8 rows of at most 8 . or *, each ended by $",
                    &line[index..],
                ));
            }
        }
    }
    Ok(Node::Leaf(cells))
}

/// The square that one line of a macrocell file describes.
enum ParsedNode {
    /// An 8x8 leaf or a larger branch.
    Node(Node),
    /// A square of 2x2 or 4x4 cells, with (x, y) in bit 8y + x as in a leaf. Files of more than two
    /// states build their leaves from these.
    Small { cells: u32, level: u8 },
}

/// Parses a line `level nw ne sw se`. The four quarters are cell states at level 1, and otherwise
/// the numbers of earlier `nodes`, counted from 1. A square of 8x8 or less is returned as its
/// cells.
fn parse_branch(
    line: &[u8],
    position: Position,
    nodes: &[(u32, u8)],
    states: StateMeaning,
) -> Result<ParsedNode> {
    let numbers = String::from_utf8_lossy(line)
        .split_ascii_whitespace()
        .take(6)
        .map(str::parse::<usize>)
        .collect::<Vec<_>>();
    let [Ok(level @ 1..=255), Ok(nw), Ok(ne), Ok(sw), Ok(se)] = numbers[..] else {
        return Err(position.error(
            "expected a leaf, or a level from 1 to 255 and the numbers of four earlier nodes",
        ));
    };
    let quarter = |number: usize| match number.checked_sub(1).map(|index| nodes.get(index)) {
        _ if level == 1 => {
            let alive = states.is_live(number).map_err(|error| error.at(position))?;
            alive
                .map(u32::from)
                .ok_or_else(|| position.error(format!("expected two states, found state {number}")))
        }
        None => Ok(0),
        Some(Some(&(id, found))) if usize::from(found) == level - 1 => Ok(id),
        Some(Some(&(_, found))) => Err(position.error(format!(
            "a node of level {level} refers to node {number}, which has level {found}, not {}",
            level - 1
        ))),
        Some(None) => Err(position.error(format!(
            "this refers to node {number}, but only {} come before it",
            nodes.len()
        ))),
    };
    let (level, quarters) = (level as u8, [quarter(nw)?, quarter(ne)?, quarter(sw)?, quarter(se)?]);
    if level > 3 {
        return Ok(ParsedNode::Node(Node::Branch { level, quarters }));
    }
    let half = 1 << (level - 1);
    let shifts = [0, half, 8 * half, 9 * half];
    let cells = quarters
        .iter()
        .zip(shifts)
        .fold(0, |cells, (&quarter, shift)| cells | u64::from(quarter) << shift);
    Ok(if level == 3 {
        ParsedNode::Node(Node::Leaf(cells))
    } else {
        ParsedNode::Small { cells: cells as u32, level }
    })
}

/// Writes `cells` as a macrocell file. A board or a pattern is first converted to a quadtree.
pub(crate) fn write(
    out: &mut dyn Write,
    cells: CellsView<'_>,
    metadata: &Metadata,
) -> io::Result<()> {
    let bounds = cells.bounds(metadata.topology);
    let converted;
    let tree = match cells {
        CellsView::Tree(tree) => tree,
        CellsView::Pattern(pattern) => {
            converted = Quadtree::from_pattern(pattern).map_err(io::Error::other)?;
            &converted
        }
        CellsView::Board(board) => {
            let area = board_area(board.width(), board.height());
            converted = Pattern::from_board(board, area.left, area.top)
                .and_then(|pattern| Quadtree::from_pattern(&pattern))
                .map_err(io::Error::other)?;
            &converted
        }
    };
    writeln!(out, "[M2] (swarlife)\n#R {}", metadata.world(bounds))?;
    if metadata.generation > 0 {
        writeln!(out, "#G {}", metadata.generation)?;
    }
    comments::write(out, &metadata.comments, super::rle::comment_mark)?;
    for &node in tree.nodes() {
        match node {
            Node::Branch { level, quarters: [nw, ne, sw, se] } => {
                writeln!(out, "{level} {nw} {ne} {sw} {se}")?
            }
            Node::Leaf(cells) => {
                let rows =
                    cells.to_le_bytes().into_iter().take(8 - cells.leading_zeros() as usize / 8);
                let text = rows.flat_map(|row| {
                    (0..8 - row.leading_zeros())
                        .map(move |x| if row >> x & 1 == 1 { '*' } else { '.' })
                        .chain(['$'])
                });
                writeln!(out, "{}", text.collect::<String>())?;
            }
        }
    }
    Ok(())
}
