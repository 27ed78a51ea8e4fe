//! Rules with more than two states, cell by cell.

use crate::{Edges, Extent, Rule};
use std::collections::{BTreeSet, HashMap};

/// The states of a cell and the eight around it, as three rows from the top, each from left to right.
pub type StateBlock = [[u8; 3]; 3];

/// The state of every cell of the infinite plane that is not in state 0, by its (x, y).
pub type StatePlane = HashMap<(i64, i64), u8>;

/// A rule that decides a cell's next state from the states of the 3x3 block around it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum StateRule {
    /// A Generations rule with this many states. Only state 1 counts as alive, and a cell that fails to
    /// survive goes through all the higher states.
    Generations(Rule, usize),
    /// A rule under Golly's Super. In the states 0 to 6, that is the same as its History.
    Super(Rule),
    /// A rule under Golly's Investigator.
    Investigator(Rule),
    /// A list of lines, each with the states that it allows for the nine cells in reading order, and the
    /// next state. The first line that matches decides, and if none does the cell stays.
    Table(Vec<([Vec<u8>; 9], u8)>),
    /// A decision tree: its nodes, of which the last is the root, and the cells that it looks at in turn,
    /// numbered in reading order. A node's entry for a state is the next node, or at the end the result.
    Tree(Vec<Vec<u32>>, Vec<usize>),
    /// A rule with B0 under which empty space blinks. State 1 marks the live cells of an even generation,
    /// and state 2 the dead cells of an odd one.
    Blinking(Rule),
}

/// Returns whether the middle of `block` lives under `rule`, if the states for which `is_alive` is true
/// count as alive.
fn lives(rule: &Rule, block: StateBlock, is_alive: impl Fn(u8) -> bool) -> bool {
    rule.next_state(|dx, dy| is_alive(block[(dy + 1) as usize][(dx + 1) as usize]))
}

/// Returns the states that occur among the neighbours of the middle of `block`.
fn neighbour_states(rule: &Rule, block: StateBlock) -> BTreeSet<u8> {
    rule.neighbours.iter().map(|&(dx, dy)| block[(dy + 1) as usize][(dx + 1) as usize]).collect()
}

impl StateRule {
    /// Returns the next state of the cell in the middle of `block`.
    pub fn next_state(&self, block: StateBlock) -> u8 {
        let (state, cells) = (block[1][1], block.as_flattened());
        match self {
            Self::Generations(rule, states) => {
                if state <= 1 && lives(rule, block, |it| it == 1) {
                    1
                } else if state == 0 {
                    0
                } else {
                    ((usize::from(state) + 1) % states) as u8
                }
            }
            Self::Super(rule) => under_super(rule, block),
            Self::Investigator(rule) => under_investigator(rule, block),
            Self::Table(lines) => {
                let allows =
                    |inputs: &[Vec<u8>; 9]| (0..9).all(|at| inputs[at].contains(&cells[at]));
                lines.iter().find(|(inputs, _)| allows(inputs)).map_or(state, |&(_, next)| next)
            }
            Self::Tree(nodes, places) => {
                let follow =
                    |node: usize, &at: &usize| nodes[node][usize::from(cells[at])] as usize;
                places.iter().fold(nodes.len() - 1, follow) as u8
            }
            Self::Blinking(rule) if cells.contains(&2) => lives(rule, block, |it| it != 2).into(),
            Self::Blinking(rule) if lives(rule, block, |it| it == 1) => 0,
            Self::Blinking(_) => 2,
        }
    }

    /// Returns the next generation of the grid with these `rows`, whose edges are joined as `edges` says.
    pub fn next_grid(&self, rows: &[Vec<u8>], edges: Edges) -> Vec<Vec<u8>> {
        let (width, height) = (rows[0].len() as i64, rows.len() as i64);
        let state_at = |x: i64, y: i64| {
            let is_inside = (0..width).contains(&x) && (0..height).contains(&y);
            let cell =
                if is_inside { Some((x, y)) } else { edges.cell_seen_at(x, y, width, height) };
            cell.map_or(0, |(x, y)| rows[y as usize][x as usize])
        };
        let block =
            |x: i64, y: i64| [-1, 0, 1].map(|dy| [-1, 0, 1].map(|dx| state_at(x + dx, y + dy)));
        (0..height).map(|y| (0..width).map(|x| self.next_state(block(x, y))).collect()).collect()
    }

    /// Returns the next generation of `plane`, in a world whose x is limited by `across` and whose y is
    /// limited by `down`. The rule must leave empty space empty.
    pub fn next_plane(&self, plane: &StatePlane, across: Extent, down: Extent) -> StatePlane {
        let mut blocks: HashMap<(i64, i64), StateBlock> = HashMap::new();
        for (&(x, y), &state) in plane {
            for (dx, dy) in (-1..=1).flat_map(|dy| (-1..=1).map(move |dx| (dx, dy))) {
                if let Some(seeing) = across.cell_at(x - dx).zip(down.cell_at(y - dy)) {
                    blocks.entry(seeing).or_default()[(dy + 1) as usize][(dx + 1) as usize] = state;
                }
            }
        }
        let next = blocks.into_iter().map(|(cell, block)| (cell, self.next_state(block)));
        next.filter(|&(_, state)| state != 0).collect()
    }
}

/// Returns the next state of the middle of `block` under Super, in which the odd states are alive.
fn under_super(rule: &Rule, block: StateBlock) -> u8 {
    let (state, around) = (block[1][1], neighbour_states(rule, block));
    let parents: Vec<u8> = around.iter().copied().filter(|it| it % 2 == 1).collect();
    let will_live = lives(rule, block, |it| it % 2 == 1);
    if around.contains(&6) && (state == 7 || state == 8 || state >= 13) {
        return 0;
    }
    if state % 2 == 1 {
        return match state {
            _ if will_live && !around.contains(&6) => state,
            1 => 2,
            3 | 5 => 4,
            7 => 8,
            9 => 10,
            11 => 12,
            _ => 0,
        };
    }
    match (state, will_live, &parents[..]) {
        (6, _, _) => 6,
        (4, true, _) => 3,
        (8, true, _) => 7,
        (_, true, &[only @ 9..=25] | &[3, only @ 13..=25] | &[7, only @ (9 | 11)]) => only,
        (_, true, [_, ..]) if parents.iter().all(|&it| it == 7 || it >= 13) => 13,
        (_, true, _) => 1,
        (14, _, _) => 0,
        (16, _, _) if !parents.is_empty() || around.contains(&14) => 14,
        (18, _, _) if around.contains(&22) => 22,
        (20, _, _) if around.contains(&18) => 18,
        (22, _, _) if around.contains(&20) => 20,
        (24, _, _) if !parents.is_empty() || around.contains(&14) || around.contains(&18) => 18,
        _ => state,
    }
}

/// Returns the next state of the middle of `block` under Investigator.
fn under_investigator(rule: &Rule, block: StateBlock) -> u8 {
    let (state, around) = (block[1][1], neighbour_states(rule, block));
    let is_beside = |states: &[u8]| states.iter().any(|it| around.contains(it));
    for (one, other) in [(6, 7), (10, 11), (12, 13), (19, 20)] {
        if state == one || state == other {
            return one + other - state;
        }
    }
    if state > 1 {
        return state;
    }
    if state == 1 && is_beside(&[2, 3, 6, 7, 14, 16]) {
        return 0;
    }
    if state == 0 && is_beside(&[8, 9, 12, 13, 14]) {
        return 1;
    }
    if state == 0 && is_beside(&[15, 16]) && !is_beside(&[1]) {
        return 0;
    }
    let also_counted = if state == 0 { [17, 19] } else { [18, 20] };
    let counts =
        |it: u8| [1, 2, 4, 6, 8, 10, 12, 15, 16].contains(&it) || also_counted.contains(&it);
    lives(rule, block, counts).into()
}
