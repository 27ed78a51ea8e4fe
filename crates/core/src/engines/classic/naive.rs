//! The reference simulator as an engine.

use super::translation::{ReferenceRule, reference_edges};
use crate::engines::repeat;
use crate::{
    Board, Engine, Error, Halt, Observer, Pattern, Plane, PlaneEngine, Result, Sampler, Settings,
    Tube, ensure_memory, unpack_states,
};
use std::ops::RangeInclusive;
use swarlife_reference as reference;

/// An engine that runs the reference simulator: one cell at a time, on one thread. All other
/// engines are tested against it.
pub struct Naive {
    board: Board,
    rule: ReferenceRule,
    edges: reference::Edges,
    /// The random updates and flips, if there are any.
    noise: Option<reference::Noise>,
    generation: u64,
}

impl Naive {
    /// Creates an engine that owns `board`. Fails if the topology does not suit its size, or there
    /// is not enough memory for two bytes a cell.
    pub fn new(mut board: Board, settings: &Settings) -> Result<Self> {
        let (width, height) = (board.width(), board.height());
        settings.check_board(width, height)?;
        // Two generations, at a byte a cell.
        ensure_memory(2 * width as u128 * height as u128, || {
            format!("the naive engine on a {width}x{height} board")
        })?;
        board.fit_to_states(settings.any_rule().states())?;
        Ok(Self {
            board,
            rule: ReferenceRule::new(&settings.any_rule())?,
            edges: reference_edges(settings.topology),
            noise: settings.noise.has_effect().then_some(reference::Noise {
                update_probability: settings.noise.update_probability(),
                flip_probability: settings.noise.flip_probability(),
                seed: settings.noise.seed(),
            }),
            generation: settings.generation,
        })
    }
}

impl Engine for Naive {
    fn name(&self) -> &str {
        "naive"
    }

    fn advance_observed(&mut self, generations: u64, observer: &dyn Observer) -> Result<u64> {
        let (width, height) = (self.board.width(), self.board.height());
        let row = |y: usize| (0..width).map(|x| self.board.state(x, y)).collect();
        let mut rows: Vec<Vec<u8>> = Vec::new();
        let (done, _) = match &self.rule {
            ReferenceRule::TwoStates(rule) => {
                let mut grid = reference::Grid::from_fn(width, height, |x, y| self.board.get(x, y));
                let outcome = repeat(generations, observer, || {
                    grid = match self.noise {
                        Some(noise) => {
                            grid.next_with_noise(rule, self.edges, noise, self.generation)
                        }
                        None => grid.next(rule, self.edges),
                    };
                    self.generation = self.generation.wrapping_add(1);
                    Ok(())
                });
                for y in 0..height {
                    (0..width).for_each(|x| self.board.set(x, y, grid.get(x, y)));
                }
                outcome
            }
            ReferenceRule::ManyStates(rule) => {
                rows = (0..height).map(row).collect();
                repeat(generations, observer, || {
                    rows = rule.next_grid(&rows, self.edges);
                    Ok(())
                })
            }
            ReferenceRule::LargerThanLife(rule) => {
                rows = (0..height).map(row).collect();
                repeat(generations, observer, || {
                    rows = rule.next_grid(&rows, self.edges == reference::Edges::Torus);
                    Ok(())
                })
            }
        };
        for (y, row) in rows.iter().enumerate() {
            self.board.write_states(y, row)?;
        }
        Ok(done)
    }

    fn board(&mut self) -> &Board {
        &self.board
    }

    fn into_board(self: Box<Self>) -> Board {
        self.board
    }
}

/// An engine that runs the reference simulator on the infinite plane, as [`Naive`] does on a board.
pub struct NaivePlane {
    plane: reference::StatePlane,
    rule: ReferenceRule,
    /// The bounds of the plane along x and along y. Both are endless unless the world is infinite
    /// in only one direction.
    extents: [reference::Extent; 2],
    max_memory: Option<u64>,
    /// The greatest distance at which the rule counts a neighbour.
    reach: usize,
    /// The state of empty space, which is 1 only under a Larger than Life rule with B0. The cells in
    /// `plane` are those that differ from it.
    background: u8,
}

impl NaivePlane {
    /// Creates an engine that starts from `cells`. Fails on a 3x3 rule with B0, if `settings` gives the
    /// plane edges and the cells lie outside them, or if there is not enough memory.
    pub fn new(cells: Plane, settings: &Settings) -> Result<Self> {
        let (reach, mut background) = (settings.any_rule().reach(), 0);
        if let Some(rule) = settings.any_rule().as_larger_than_life() {
            settings.check_no_tube("a Larger than Life rule")?;
            let is_full = rule.full_space_survives() || settings.generation % 2 == 1;
            background = u8::from(rule.has_b0() && is_full);
        } else {
            settings.check_no_b0("the infinite plane")?;
        }
        check_memory(cells.population(), reach, settings.max_memory)?;
        cells.check_states(settings.any_rule().states())?;
        let rule = ReferenceRule::new(&settings.any_rule())?;
        let cells_of = |(x, y, words): (i64, i64, crate::PlaneWords)| {
            let cells = (x..).map(move |x| (x, y)).zip(unpack_states(&words));
            cells.filter(|&(_, state)| state != 0)
        };
        let pattern = cells.into_pattern()?;
        if let Some(tube) = settings.tube {
            tube.check_holds(pattern.bounding_box())?;
        }
        let is_joined = settings.tube.is_some_and(|tube| tube.is_joined);
        let extent = |range: Option<RangeInclusive<i64>>| match range {
            None => reference::Extent::Endless,
            Some(range) if is_joined => reference::Extent::Joined(*range.start(), *range.end()),
            Some(range) => reference::Extent::Walled(*range.start(), *range.end()),
        };
        Ok(Self {
            extents: settings.tube.map(Tube::extents).unwrap_or_default().map(extent),
            plane: pattern.plane_words().flat_map(cells_of).collect(),
            rule,
            max_memory: settings.max_memory,
            reach,
            background,
        })
    }

    fn step(&mut self) -> Result<()> {
        check_memory(self.plane.len() as u128, self.reach, self.max_memory)?;
        let [across, down] = self.extents;
        self.plane = match &self.rule {
            ReferenceRule::ManyStates(rule) => rule.next_plane(&self.plane, across, down),
            ReferenceRule::LargerThanLife(rule) => {
                let (plane, background) = rule.next_plane(&self.plane, self.background);
                self.background = background;
                plane
            }
            ReferenceRule::TwoStates(rule) => {
                let live: reference::Plane = self.plane.keys().copied().collect();
                live.next_within(rule, across, down).live_cells().map(|cell| (cell, 1)).collect()
            }
        };
        Ok(())
    }
}

/// Checks that there is enough memory, within `max_memory` bytes, to advance `population` live
/// cells by one generation. It allows 112 bytes for each position within `reach` of each cell, because a
/// generation lists those in a map that may be half empty.
fn check_memory(population: u128, reach: usize, max_memory: Option<u64>) -> Result<()> {
    let bytes_for_a_cell = 112 * (2 * reach as u128 + 1).pow(2);
    let (needed, purpose) = (population.saturating_mul(bytes_for_a_cell), "the naive engine");
    if max_memory.is_some_and(|limit| needed > limit.into()) {
        return Err(Error::out_of_memory(purpose, needed, max_memory));
    }
    ensure_memory(needed, || purpose.to_owned())
}

impl PlaneEngine for NaivePlane {
    fn name(&self) -> &str {
        "naive"
    }

    crate::advance_through_try_advance!();

    fn try_advance(
        &mut self,
        generations: u64,
        sampler: &mut Sampler<'_>,
        observer: &dyn Observer,
    ) -> Result<u64, Halt> {
        let advance =
            |engine: &mut Self, generations| repeat(generations, observer, || engine.step());
        Halt::check(sampler.drive(self, generations, advance, Self::population))
    }

    fn cells(&mut self) -> Result<Plane> {
        let mut pattern = Pattern::default();
        self.plane.iter().try_for_each(|(&(x, y), &state)| pattern.set_state(x, y, state))?;
        Ok(Plane::Pattern(pattern))
    }
}
