//! The reference simulator as an engine. Only this file translates between the two crates.

use crate::engines::repeat;
use crate::{
    AnyRule, Board, Edges, Engine, Error, Halt, Neighbourhood, Observer, Pattern, Plane,
    PlaneEngine, Result, Sampler, Settings, Topology, Tube, ensure_memory,
};
use std::ops::RangeInclusive;
use swarlife_reference as reference;

/// An engine that runs the reference simulator: one cell at a time, on one thread. All other
/// engines are tested against it.
pub struct Naive {
    board: Board,
    rule: reference::Rule,
    edges: reference::Edges,
}

impl Naive {
    /// Creates an engine that owns `board`. Fails if the topology does not suit its size, or there
    /// is not enough memory for two bytes a cell.
    pub fn new(board: Board, settings: &Settings) -> Result<Self> {
        let (width, height) = (board.width(), board.height());
        settings.topology.check_size(width, height)?;
        // Two generations, at a byte a cell.
        ensure_memory(2 * width as u128 * height as u128, || {
            format!("the naive engine on a {width}x{height} board")
        })?;
        Ok(Self {
            board,
            rule: reference_rule(&settings.any_rule())?,
            edges: reference_edges(settings.topology),
        })
    }
}

/// Translates `rule` into the reference simulator's type.
fn reference_rule(rule: &AnyRule) -> Result<reference::Rule> {
    let Some(rule) = rule.as_outer_totalistic() else {
        let outcomes = rule.two_state_table()?;
        let number = |block: reference::Block| {
            block.as_flattened().iter().rfold(0, |number, &cell| number << 1 | usize::from(cell))
        };
        return Ok(reference::Rule::from_fn(|block| outcomes[number(block)]));
    };
    let counts = |alive| (0..=8).filter(|&n| rule.next_state(alive, n)).collect::<Vec<_>>();
    let on_eight = reference::Rule::new(&counts(false), &counts(true));
    Ok(match rule.neighbourhood() {
        Neighbourhood::Moore => on_eight,
        Neighbourhood::VonNeumann => on_eight.on_four_neighbours(),
        Neighbourhood::Hexagonal => on_eight.on_six_neighbours(),
    })
}

/// Translates `topology` into the reference simulator's type.
fn reference_edges(topology: Topology) -> reference::Edges {
    use reference::Edges::*;
    match topology {
        Topology::Plane => Dead,
        Topology::Torus => Torus,
        Topology::ShiftedTorus { edges: Edges::TopBottom, shift } => TorusShiftedInX(shift),
        Topology::ShiftedTorus { edges: Edges::LeftRight, shift } => TorusShiftedInY(shift),
        Topology::Klein { twisted: Edges::TopBottom, shifted } => {
            KleinMirroredInX(-i64::from(shifted))
        }
        Topology::Klein { twisted: Edges::LeftRight, shifted } => {
            KleinMirroredInY(-i64::from(shifted))
        }
        Topology::CrossSurface => CrossSurface,
        Topology::Sphere => Sphere,
    }
}

impl Engine for Naive {
    fn name(&self) -> &str {
        "naive"
    }

    fn advance_observed(&mut self, generations: u64, observer: &dyn Observer) -> Result<u64> {
        let (width, height) = (self.board.width(), self.board.height());
        let mut grid = reference::Grid::from_fn(width, height, |x, y| self.board.get(x, y));
        let mut done = 0;
        while done < generations && !observer.should_stop() {
            grid = grid.next(&self.rule, self.edges);
            observer.progressed(1.0);
            done += 1;
        }
        for y in 0..height {
            for x in 0..width {
                self.board.set(x, y, grid.get(x, y));
            }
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
    plane: reference::Plane,
    rule: reference::Rule,
    /// The bounds of the plane along x and along y. Both are endless unless the world is infinite
    /// in only one direction.
    extents: [reference::Extent; 2],
    max_memory: Option<u64>,
}

impl NaivePlane {
    /// Creates an engine that starts from `cells`. Fails on a rule with B0, if `settings` gives the
    /// plane edges and the cells lie outside them, or if there is not enough memory.
    pub fn new(cells: Plane, settings: &Settings) -> Result<Self> {
        settings.check_no_b0("the infinite plane")?;
        check_memory(cells.population(), settings.max_memory)?;
        let rule = reference_rule(&settings.any_rule())?;
        let cells_of = |(x, y, bits): (i64, i64, u64)| {
            (0..64).filter(move |bit| bits >> bit & 1 == 1).map(move |bit| (x + bit, y))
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
            plane: pattern.words().flat_map(cells_of).collect(),
            rule,
            max_memory: settings.max_memory,
        })
    }

    fn step(&mut self) -> Result<()> {
        check_memory(self.plane.live_cells().len() as u128, self.max_memory)?;
        self.plane = self.plane.next_within(&self.rule, self.extents[0], self.extents[1]);
        Ok(())
    }
}

/// Checks that there is enough memory, within `max_memory` bytes, to advance `population` live
/// cells by one generation. It allows 1,000 bytes a cell, because a generation counts neighbours at
/// up to nine positions for each, in a map that may be half empty.
fn check_memory(population: u128, max_memory: Option<u64>) -> Result<()> {
    let (needed, purpose) = (population.saturating_mul(1000), "the naive engine");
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
        self.plane.live_cells().try_for_each(|(x, y)| pattern.add(x, y, 1))?;
        Ok(Plane::Pattern(pattern))
    }
}
