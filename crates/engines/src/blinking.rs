//! Runs rules with B0 on the infinite plane, as Golly does.
//!
//! Under such a rule all of empty space comes alive, so the cells that are shown are those that differ
//! from empty space. If that stays alive, life and death are simply swapped for good. If it blinks, an
//! engine runs a three-state rule whose state 2 marks the cells of odd generations, and [`Blinking`] hides
//! that state.

use swarlife_core::{BitPlanes, Halt, Isa, Observer, Pattern, Plane, PlaneEngine, Result, Sampler};

/// An engine for a rule under which empty space blinks. The engine inside has three states.
pub(crate) struct Blinking(pub Box<dyn PlaneEngine>);

/// Returns the two-state `cells` with every live cell in state 2, as those of an odd generation are.
pub(crate) fn in_state_two(cells: Plane) -> Result<Plane> {
    Ok(match cells {
        Plane::Tree(tree) => Plane::Tree(BitPlanes::from_planes(vec![tree.clone(), tree])),
        Plane::Pattern(pattern) => {
            Plane::Pattern(Pattern::from_planes(vec![pattern.try_clone()?, pattern]))
        }
    })
}

impl PlaneEngine for Blinking {
    fn name(&self) -> &str {
        self.0.name()
    }

    swarlife_core::advance_through_try_advance!();

    fn try_advance(
        &mut self,
        generations: u64,
        sampler: &mut Sampler<'_>,
        observer: &dyn Observer,
    ) -> Result<u64, Halt> {
        self.0.try_advance(generations, sampler, observer)
    }

    fn cells(&mut self) -> Result<Plane> {
        let mut cells = self.0.cells()?;
        match &mut cells {
            Plane::Tree(tree) => tree.higher_planes_mut().clear(),
            Plane::Pattern(pattern) => pattern.higher_planes_mut().clear(),
        }
        Ok(cells)
    }

    fn population(&mut self) -> Result<u128> {
        self.0.population()
    }

    fn isa(&self) -> Isa {
        self.0.isa()
    }

    fn threads(&self) -> usize {
        self.0.threads()
    }
}
