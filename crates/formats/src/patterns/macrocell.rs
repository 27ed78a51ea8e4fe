//! Golly's macrocell format: a quadtree, with one node on each line.
//!
//! A line is either a leaf of 8x8 cells, or a level and the numbers of four earlier nodes. Nodes
//! are numbered from 1, and 0 is an empty square. The tree is kept as a tree, unless [`place`] has
//! to put it in a bounded world or move it.
//!
//! With more than two states there are no 8x8 leaves, and a node of level 1 has four states.

use super::LONGEST_LINE;
use super::macrocell_nodes::{FileNode, PlaneTrees, write_states};
use super::rle_header::keep_comment;
use super::states::{KILLING_STATE, StateMeaning, StatesSeen, settle_rule};
use crate::canvas::Placement;
use crate::error::Result;
use crate::live::board_area;
use crate::options::FileRule;
use crate::planes::beyond_rule;
use crate::reader::Reader;
use crate::{Cells, CellsView, Metadata, Position, comments};
use std::io::{self, Write};
use swarlife_core::{BitPlanes, Node, Pattern, Quadtree, plane_bits};

/// Reads a whole macrocell file, and returns its cells in their world.
pub(crate) fn read(reader: &mut Reader<'_>) -> Result<Cells> {
    reader.scanner.skip_while(|byte| byte.is_ascii_whitespace())?;
    if !reader.scanner.peek(4)?.starts_with(b"[M2]") {
        return reader.scanner.expected("[M2]");
    }
    let (mut line, mut rule, mut trees) = (Vec::new(), None, PlaneTrees::default());
    reader.scanner.read_line(&mut line, LONGEST_LINE)?;
    let mut parser = NodeParser::new(StateMeaning::of(None, reader.options));
    while let Some(position) = reader.scanner.read_line(&mut line, LONGEST_LINE)? {
        let text = |rest: &[u8]| String::from_utf8_lossy(rest).trim().to_owned();
        let node = match line.trim_ascii() {
            [] => continue,
            [b'#', b'R', rest @ ..] => {
                rule = Some(FileRule { text: text(rest), position });
                if trees.levels.is_empty() {
                    parser = NodeParser::new(StateMeaning::of(rule.as_ref(), reader.options));
                }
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
            leaf @ [b'.' | b'*' | b'$', ..] => {
                let planes = parser.planes_of(1, position)?;
                FileNode::Leaf { cells: parse_leaf(leaf, position)?, planes }
            }
            // If the file's rule is refused, that error is more helpful than one about this line.
            branch => parser.parse_branch(branch, position, &trees.levels).or_else(|error| {
                reader.options.choose_world(rule.as_ref(), None, None).and(Err(error))
            })?,
        };
        trees.add(node).map_err(|error| error.at(position))?;
    }
    // Nodes are written before their parents, so in a complete file only the last node has the
    // highest level.
    if let Some((last, others)) = trees.levels.split_last()
        && others.iter().any(|level| level >= last)
    {
        reader.warnings.push(
            "the last node does not contain all the others, so the file may be cut off".to_owned(),
        );
    }
    let planes = match parser.states {
        StateMeaning::HistoryOrMany if parser.has_killing_state => 1..usize::MAX,
        StateMeaning::Many => 0..usize::MAX,
        _ => 0..1,
    };
    if planes.len() > 1 {
        settle_rule(reader, rule.as_ref(), None, &parser.seen)?;
    }
    let planes: Vec<_> =
        trees.finish().take(planes.end).skip(planes.start).collect::<Result<_>>()?;
    let tree = if planes.is_empty() { Quadtree::default() } else { Quadtree::from_planes(planes) };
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
    for (index, plane) in tree.planes().enumerate() {
        plane.for_each_leaf(
            |x, y, side| is_visible(x.saturating_sub(left), y.saturating_sub(top), side),
            |x, y, cells| {
                (0..).zip(cells.to_le_bytes()).try_for_each(|(row, bits)| {
                    let (x, y) = (x.saturating_sub(left), (y + row).saturating_sub(top));
                    canvas.add_to_plane(index, x, y, bits.into())
                })
            },
        )?;
    }
    canvas.finish()
}

/// Parses an 8x8 leaf, which is written as rows of `.` and `*`, each ended by `$`. Returns its
/// cells, with (x, y) in bit 8y + x.
fn parse_leaf(line: &[u8], position: Position) -> Result<u64> {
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
    Ok(cells)
}

/// A parser of a macrocell file's nodes, which keeps track of the states in them.
struct NodeParser {
    states: StateMeaning,
    seen: StatesSeen,
    /// Whether some cell has had the state that a History rule cannot do without.
    has_killing_state: bool,
}

impl NodeParser {
    fn new(states: StateMeaning) -> Self {
        Self { states, seen: StatesSeen::default(), has_killing_state: false }
    }

    /// Returns the set of bit planes that have a cell in `state`, with bit i for plane i.
    ///
    /// A History pattern that may need its marks is read both ways. The first plane then has its live
    /// cells, and the planes of its states follow.
    fn planes_of(&mut self, state: usize, position: Position) -> Result<u16> {
        if self.states == StateMeaning::HistoryOrMany && state <= KILLING_STATE {
            self.has_killing_state |= state == KILLING_STATE;
            return Ok(plane_bits(state as u8) << 1 | state as u16 & 1);
        }
        let kept = self.states.kept_state(state).map_err(|error| error.at(position))?;
        let kept = kept.ok_or_else(|| match self.states {
            StateMeaning::Two => {
                position.error(format!("expected two states, found state {state}"))
            }
            _ => beyond_rule(state, KILLING_STATE + 1).at(position),
        })?;
        self.seen.note(kept, || position);
        Ok(plane_bits(kept))
    }

    /// Parses a line `level nw ne sw se`. The four quarters are cell states at level 1, and otherwise
    /// the numbers of earlier nodes, counted from 1. `levels` has the level of each earlier node.
    fn parse_branch(&mut self, line: &[u8], position: Position, levels: &[u8]) -> Result<FileNode> {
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
        let (level, quarters) = (level as u8, [nw, ne, sw, se]);
        if level == 1 {
            let [nw, ne, sw, se] = quarters.map(|state| self.planes_of(state, position));
            return Ok(FileNode::Cells([nw?, ne?, sw?, se?]));
        }
        for number in quarters.into_iter().filter(|&number| number > 0) {
            let message = match levels.get(number - 1) {
                Some(&found) if found == level - 1 => continue,
                Some(found) => format!(
                    "a node of level {level} refers to node {number}, which has level {found}, not {}",
                    level - 1
                ),
                None => {
                    format!(
                        "this refers to node {number}, but only {} come before it",
                        levels.len()
                    )
                }
            };
            return Err(position.error(message));
        }
        Ok(FileNode::Branch { level, quarters })
    }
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
    if metadata.any_rule().states() > 2 {
        return write_states(out, tree);
    }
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
