//! Colours the pixels of a picture under a rule with more than two states.
//!
//! A pixel of one cell has the colour of its state. A pixel of many has the mean colour of its live cells,
//! mixed with that of state 0 by the shade that it would have in a two-state picture. [`ColourSums`]
//! collects those means. Either way the result is an [`IndexedColours`], which suits both PNG and GIF.

use crate::shades::{SHADES, shade, span};
use std::collections::{BTreeMap, HashMap, HashSet};
use swarlife_core::{
    AnyRule, BitPlanes, Board, MOST_PLANES, Pattern, Quadtree, Result, StateNode, Viewport,
    try_with_capacity,
};

/// The red, green and blue of a colour.
type Colour = [u8; 3];
/// The total red, green and blue of some live cells, and then their number, all in one arbitrary unit.
type Sum = [f32; 4];

/// Pixels that are given by their places in a palette.
#[derive(Clone, Debug, PartialEq)]
pub struct IndexedColours {
    /// At most 256 colours, of which the first is that of state 0.
    pub(crate) palette: Vec<Colour>,
    /// The place in the palette of each pixel's colour, row by row.
    pub(crate) indices: Vec<u8>,
}

/// Returns a list with `value` for each of `count` pixels, or fails if memory is short.
fn filled<T: Clone>(count: usize, value: T) -> Result<Vec<T>> {
    let mut list = try_with_capacity(count as u128, || format!("the colours of {count} pixels"))?;
    list.resize(count, value);
    Ok(list)
}

impl IndexedColours {
    /// Returns a pixel for each cell of `board`, in exactly the colour that `rule` gives its state.
    pub fn of_cells(board: &Board, rule: &AnyRule) -> Result<Self> {
        let mut indices = filled(board.width() * board.height(), 0)?;
        for (y, row) in indices.chunks_mut(board.width()).enumerate() {
            board.read_states(y, row);
        }
        let palette = (0..rule.states()).map(|state| rule.colour(state as u8)).collect();
        Ok(Self { palette, indices })
    }

    /// Finds a palette for `pixels`, in which `background` is exact. If there are too many other colours,
    /// all those in a cube of the colour space become their mean, with cubes as small as will do.
    fn quantised(pixels: &[Colour], background: Colour) -> Result<Self> {
        let distinct: HashSet<Colour> =
            pixels.iter().copied().filter(|&colour| colour != background).collect();
        let mut cubes = BTreeMap::<Colour, Vec<Colour>>::new();
        // The last side makes at most 6x6x6 cubes.
        for side in [1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 43] {
            cubes.clear();
            for colour in &distinct {
                cubes.entry(colour.map(|part| part / side)).or_default().push(*colour);
            }
            if cubes.len() < 256 {
                break;
            }
        }
        let (mut palette, mut places) = (vec![background], HashMap::new());
        for colours in cubes.into_values() {
            places.extend(colours.iter().map(|&colour| (colour, palette.len() as u8)));
            let total = |part: usize| colours.iter().map(|it| usize::from(it[part])).sum::<usize>();
            palette.push([0, 1, 2].map(|part| (total(part) / colours.len()) as u8));
        }
        let mut indices = filled(pixels.len(), 0)?;
        for (index, colour) in indices.iter_mut().zip(pixels).filter(|it| *it.1 != background) {
            *index = places[colour];
        }
        Ok(Self { palette, indices })
    }
}

/// Returns half the side of the square of `node`, in cells.
fn half_side(node: &StateNode) -> i64 {
    match node {
        StateNode::Leaf(_) => 4,
        StateNode::Branch { level, .. } => 1 << (level - 1),
    }
}

fn plus(one: Sum, other: Sum) -> Sum {
    std::array::from_fn(|part| one[part] + other[part])
}

/// Returns the total colour of the cells in the mask `cells`. `digits` has a word for each binary digit of
/// their indices in `colours`, from the lowest.
fn sum_of_word(cells: u64, digits: &[u64], colours: &[Sum]) -> Sum {
    match digits.split_last() {
        _ if cells == 0 => [0.0; 4],
        None => colours[0].map(|part| part * cells.count_ones() as f32),
        Some((highest, rest)) => plus(
            sum_of_word(cells & !highest, rest, colours),
            sum_of_word(cells & highest, rest, &colours[1 << rest.len()..]),
        ),
    }
}

/// The total colour of the live cells in each pixel of a viewport.
pub struct ColourSums {
    view: Viewport,
    background: Colour,
    /// What one cell adds to its pixel, for each state from 1 on.
    colours: [Sum; 256],
    sums: Vec<Sum>,
}

impl ColourSums {
    /// Starts with no cells in any pixel of `view`. Fails if memory is short.
    pub fn new(view: Viewport, rule: &AnyRule) -> Result<Self> {
        let colours = std::array::from_fn(|index| {
            let [red, green, blue] = rule.colour((index as u8).saturating_add(1)).map(f32::from);
            // Only the ratios matter, and at this scale the sums of the largest tree are finite.
            [red, green, blue, 1.0].map(|part| part / 256.0)
        });
        let sums = filled(view.columns.saturating_mul(view.rows), [0.0; 4])?;
        let view = Viewport { side: view.side.max(1), ..view };
        Ok(Self { view, background: rule.colour(0), colours, sums })
    }

    /// Adds the cells of `board` that are in view.
    pub fn add_board(&mut self, board: &Board) {
        let Viewport { left, top, side, columns, rows } = self.view;
        let in_view = |start: i64, pixels: usize, length: usize| {
            let end = i128::from(start) + pixels as i128 * i128::from(side);
            let [start, end] = [start.into(), end].map(|at| at.clamp(0, length as i128) as usize);
            start..end
        };
        let across = in_view(left, columns, board.width());
        for y in in_view(top, rows, board.height()) {
            let planes: Vec<&[u64]> = board.planes().map(|plane| plane.row_words(y)).collect();
            for column in across.start / 64..across.end.div_ceil(64) {
                if planes[0][column] != 0 {
                    let mut words = [0; MOST_PLANES];
                    words.iter_mut().zip(&planes).for_each(|(word, row)| *word = row[column]);
                    self.add_word(64 * column as i64, y as i64, &words[..planes.len()]);
                }
            }
        }
    }

    /// Adds the cells of `pattern` that are in view.
    pub fn add_pattern(&mut self, pattern: &Pattern) {
        let planes = pattern.planes().count();
        pattern.plane_words().for_each(|(x, y, words)| self.add_word(x, y, &words[..planes]));
    }

    /// Adds the cells of `tree` that are in view, in a time that depends on its nodes and not on its cells.
    /// Fails if memory is short.
    pub fn add_tree(&mut self, tree: &Quadtree) -> Result<()> {
        let nodes = tree.zipped()?.nodes;
        let Some(root) = nodes.last() else { return Ok(()) };
        let mut totals: Vec<Sum> = filled(nodes.len() + 1, [0.0; 4])?;
        for (index, node) in nodes.iter().enumerate() {
            let parts = match node {
                StateNode::Leaf(states) => states.iter().map(|&it| self.of_cell(it)).reduce(plus),
                StateNode::Branch { quarters, .. } => {
                    quarters.iter().map(|&number| totals[number as usize]).reduce(plus)
                }
            };
            totals[index + 1] = parts.unwrap_or_default();
        }
        // As in a macrocell file, the root's south-east quarter starts at (0, 1).
        let half = half_side(root);
        self.add_node(&nodes, &totals, nodes.len(), self.offset_in_view(-half, 1 - half));
        Ok(())
    }

    /// Returns what one cell in `state` adds to its pixel.
    fn of_cell(&self, state: u8) -> Sum {
        state.checked_sub(1).map_or([0.0; 4], |index| self.colours[usize::from(index)])
    }

    /// Returns the offset of the cell (`x`, `y`) from the viewport's top left corner, in cells.
    fn offset_in_view(&self, x: i64, y: i64) -> [i128; 2] {
        [i128::from(x) - i128::from(self.view.left), i128::from(y) - i128::from(self.view.top)]
    }

    /// Returns the column and the row of the pixel at `offset` from the viewport's top left corner.
    fn pixel_at(&self, offset: [i128; 2]) -> [i128; 2] {
        offset.map(|distance| distance.div_euclid(self.view.side.into()))
    }

    /// Adds `sum` to one pixel. A pixel outside the viewport is ignored.
    fn add(&mut self, [column, row]: [i128; 2], sum: Sum) {
        let Viewport { columns, rows, .. } = self.view;
        if (0..columns as i128).contains(&column) && (0..rows as i128).contains(&row) {
            let total = &mut self.sums[row as usize * columns + column as usize];
            *total = plus(*total, sum);
        }
    }

    /// Adds the 64 cells from (`x`, `y`) rightwards, for which `words` has a word of each bit plane.
    fn add_word(&mut self, x: i64, y: i64, words: &[u64]) {
        let (offset, side) = (self.offset_in_view(x, y), i128::from(self.view.side));
        let [mut column, row] = self.pixel_at(offset);
        let mut remaining = words[0];
        while remaining != 0 {
            let end = (column + 1) * side - offset[0];
            let cells = remaining & u64::MAX >> (64 - end.min(64));
            self.add([column, row], sum_of_word(cells, &words[1..], &self.colours));
            remaining ^= cells;
            column += 1;
        }
    }

    /// Adds the node with this `number`, whose top left corner is at the offset `[x, y]` in the viewport.
    /// `totals` has the colour of each node, by its number.
    fn add_node(&mut self, nodes: &[StateNode], totals: &[Sum], number: usize, [x, y]: [i128; 2]) {
        let Some(node) = number.checked_sub(1).map(|index| &nodes[index]) else { return };
        let half = i128::from(half_side(node));
        let first = self.pixel_at([x, y]);
        let last = self.pixel_at([x, y].map(|start| start + 2 * half - 1));
        let Viewport { side, columns, rows, .. } = self.view;
        if last[0] < 0 || last[1] < 0 || first[0] >= columns as i128 || first[1] >= rows as i128 {
            return;
        }
        match node {
            // A small node belongs to the pixel that holds its middle, as it does when cells are counted.
            _ if first == last || 16 * half <= side.into() => {
                self.add(self.pixel_at([x + half, y + half]), totals[number]);
            }
            StateNode::Leaf(states) => {
                for (index, &state) in (0..).zip(&states[..]).filter(|it| *it.1 != 0) {
                    self.add(self.pixel_at([x + index % 8, y + index / 8]), self.of_cell(state));
                }
            }
            StateNode::Branch { quarters, .. } => {
                for (index, &quarter) in (0..).zip(quarters) {
                    let corner = [x + index % 2 * half, y + index / 2 * half];
                    self.add_node(nodes, totals, quarter as usize, corner);
                }
            }
        }
    }

    /// Returns the colour of each pixel, given its number of live cells in `counts`. Fails if memory is
    /// short.
    pub fn blended(self, counts: &[f32]) -> Result<IndexedColours> {
        let span = span(counts).unwrap_or_default();
        let mut pixels = filled(self.sums.len(), self.background)?;
        for ((pixel, sum), &count) in pixels.iter_mut().zip(&self.sums).zip(counts) {
            if sum[3] > 0.0 {
                let strength = f32::from(shade(count, span)) / f32::from(SHADES - 1);
                *pixel = [0, 1, 2].map(|part| {
                    let background = f32::from(self.background[part]);
                    (background + strength * (sum[part] / sum[3] - background)).round() as u8
                });
            }
        }
        IndexedColours::quantised(&pixels, self.background)
    }
}
