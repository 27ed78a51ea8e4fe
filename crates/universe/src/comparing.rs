//! Finds the cells in which two universes differ.

use crate::error::on_the_plane;
use crate::world_names::world_name;
use crate::{Error, Result, Universe};
use std::collections::HashMap;
use swarlife_core::{BitPlanes, Block, Board, Pattern, try_with_capacity};
use swarlife_formats::{Cells, CellsView};

impl Universe {
    /// Returns a universe whose cells are in state 1 where this one and `other` have different states, and
    /// are dead elsewhere. With two states that is their exclusive or, and its population is their Hamming
    /// distance.
    ///
    /// The result has this universe's rule, world and generation. Fails unless the two are boards of one
    /// size, or are both infinite.
    pub fn difference(&mut self, other: &mut Self) -> Result<Self> {
        let [own_world, other_world] = [self.bounds(), other.bounds()];
        if own_world.map(|it| (it.width, it.height)) != other_world.map(|it| (it.width, it.height))
        {
            let [own, other] = [own_world, other_world].map(world_name);
            return Err(Error::Invalid(format!(
                "universes can be compared only if they are of one size, and these are: {own}; {other}"
            )));
        }
        let cells = match (self.view()?, other.view()?) {
            (CellsView::Board(own), CellsView::Board(other)) => {
                let differences = own.differences(other);
                let mut words = try_with_capacity(differences.len() as u128, || "a board".into())?;
                words.extend(differences);
                Cells::Board(Board::from_words(own.width(), words)?)
            }
            (own, other) => own
                .with_pattern(|own| other.with_pattern(|other| differing_cells(own, other)))
                .flatten()
                .flatten()
                .map(Cells::Pattern)
                .map_err(on_the_plane)?,
        };
        crate::universe::check_tube(&self.metadata, &cells)?;
        Ok(self.with_other_cells(cells))
    }
}

/// Returns the pattern of the cells whose states differ between `one` and `other`.
fn differing_cells(one: &Pattern, other: &Pattern) -> swarlife_core::Result<Pattern> {
    let (mut differing, mut planes) = (Pattern::default(), [one.planes(), other.planes()]);
    // Adding a block to a pattern keeps the cells that are there, so the bit planes accumulate.
    while let both @ ([Some(_), _] | [_, Some(_)]) = planes.each_mut().map(Iterator::next) {
        let mut blocks: HashMap<(i64, i64), Block> = HashMap::new();
        for (place, block) in both.into_iter().flatten().flat_map(Pattern::blocks) {
            let rows = blocks.entry(place).or_insert([0; 64]);
            rows.iter_mut().zip(block).for_each(|(row, bits)| *row ^= bits);
        }
        for ((column, row), block) in blocks {
            differing.add_rows(64 * column, 64 * row, &block)?;
        }
    }
    Ok(differing)
}
