//! Larger than Life, cell by cell: rules that count the cells out to some range.

use crate::StatePlane;
use std::collections::HashSet;
use std::ops::RangeInclusive;

/// A Larger than Life rule, as its text describes it. The default is not a usable rule.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RangeRule {
    /// The number after `R`.
    pub range: i64,
    /// The number of states. A cell that fails to survive goes through all those above 1.
    pub states: usize,
    /// Whether a cell counts as its own neighbour.
    pub counts_centre: bool,
    /// The counts with which a cell is born.
    pub birth: Vec<RangeInclusive<i64>>,
    /// The counts with which a cell survives.
    pub survival: Vec<RangeInclusive<i64>>,
    /// The character after `N`, which names the neighbourhood.
    pub letter: char,
    /// For the neighbourhoods `@` and `W`, the weight of each cell of the square, in reading order.
    pub weights: Vec<i64>,
    /// The weight of each state. If this is empty, only state 1 counts.
    pub state_weights: Vec<i64>,
    /// Whether the neighbourhood is upside down for the cells where x + y is odd.
    pub is_triangular: bool,
}

impl RangeRule {
    /// Returns the greatest distance along either axis at which a cell can count.
    fn reach(&self) -> i64 {
        if self.letter == 'L' { 2 * self.range } else { self.range }
    }

    /// Returns how many times the cell `dx` to the right of a cell and `dy` below it counts.
    fn weight(&self, dx: i64, dy: i64) -> i64 {
        let r = self.range;
        let own = i64::from(self.counts_centre && (dx, dy) == (0, 0));
        let listed = || self.weights[((dy + r) * (2 * r + 1) + dx + r) as usize];
        let is_neighbour = match self.letter {
            'W' => return listed(),
            'G' => return (r + 1 - dx.abs()) * (r + 1 - dy.abs()) + own,
            _ if (dx, dy) == (0, 0) => return own,
            '@' => listed() == 1,
            'N' => dx.abs() + dy.abs() <= r,
            'C' => dx * dx + dy * dy <= r * r + r,
            '2' => dx * dx + dy * dy <= r * r,
            'B' => (dx + dy) % 2 != 0,
            'D' => (dx + dy) % 2 == 0,
            '+' => dx == 0 || dy == 0,
            'X' => dx == dy || dx == -dy,
            '*' => dx == 0 || dy == 0 || dx == dy || dx == -dy,
            '#' => dx.abs() == 1 || dy.abs() == 1,
            'H' => (dx - dy).abs() <= r,
            'A' => dx == 0 || dy == 0 || dx == dy,
            '3' => dx == 0 && dy < 0 || dy == 0 && dx < 0 || dx == dy && dx > 0,
            'L' if dy < 0 => dy >= -r && dx.abs() <= 2 * r + 1 + dy,
            'L' => dy <= r && dx.abs() <= 2 * r - dy,
            _ => true,
        };
        is_neighbour.into()
    }

    /// Returns the offsets of all cells within reach of a cell.
    fn offsets(&self) -> impl Iterator<Item = (i64, i64)> + use<> {
        let reach = self.reach();
        (-reach..=reach).flat_map(move |dy| (-reach..=reach).map(move |dx| (dx, dy)))
    }

    /// Returns the next state of the cell at (`x`, `y`). `state_at` must give the state of any cell.
    pub fn next_state(&self, x: i64, y: i64, state_at: impl Fn(i64, i64) -> u8) -> u8 {
        let downwards = if self.is_triangular && (x + y) % 2 != 0 { -1 } else { 1 };
        let value = |state: u8| match self.state_weights.get(usize::from(state)) {
            Some(&weight) => weight,
            None => i64::from(state == 1),
        };
        let count: i64 = (self.offsets())
            .map(|(dx, dy)| self.weight(dx, dy) * value(state_at(x + dx, y + downwards * dy)))
            .sum();
        let is_among = |counts: &[RangeInclusive<i64>]| counts.iter().any(|it| it.contains(&count));
        match state_at(x, y) {
            0 => is_among(&self.birth).into(),
            1 if is_among(&self.survival) => 1,
            state => ((usize::from(state) + 1) % self.states) as u8,
        }
    }

    /// Returns the next generation of the grid with these `rows`. It is a torus if `wraps` is true, and
    /// otherwise has only state 0 beyond its edges.
    pub fn next_grid(&self, rows: &[Vec<u8>], wraps: bool) -> Vec<Vec<u8>> {
        let (width, height) = (rows[0].len() as i64, rows.len() as i64);
        let state_at = |x: i64, y: i64| {
            if (0..width).contains(&x) && (0..height).contains(&y) {
                rows[y as usize][x as usize]
            } else if wraps {
                rows[y.rem_euclid(height) as usize][x.rem_euclid(width) as usize]
            } else {
                0
            }
        };
        (0..height).map(|y| (0..width).map(|x| self.next_state(x, y, state_at)).collect()).collect()
    }

    /// Returns the next generation of the infinite plane, and the next state of its empty space.
    ///
    /// Empty space is now in the state `background`, which is 1 only under a two-state rule with B0. The
    /// planes list the cells that differ from it, so a cell that is listed in state 1 is then dead.
    pub fn next_plane(&self, plane: &StatePlane, background: u8) -> (StatePlane, u8) {
        let state_at = |x, y| plane.get(&(x, y)).copied().unwrap_or(0) ^ background;
        let next_background = self.next_state(0, 0, |_, _| background);
        let near: HashSet<(i64, i64)> = (plane.keys())
            .flat_map(|&(x, y)| self.offsets().map(move |(dx, dy)| (x + dx, y + dy)))
            .collect();
        let next = (near.into_iter())
            .map(|(x, y)| ((x, y), self.next_state(x, y, state_at) ^ next_background));
        (next.filter(|&(_, state)| state != 0).collect(), next_background)
    }
}
