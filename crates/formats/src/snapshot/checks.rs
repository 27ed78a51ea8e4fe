//! Checks that the bit planes in a snapshot spell states that the rule has. The checksums cannot show
//! that, since the options may replace the rule.

use crate::Error;
use crate::error::Result;
use crate::planes::beyond_rule;
use swarlife_core::{BitPlanes, MOST_PLANES, Quadtree, plane_bits};

/// Returns the error for planes that contradict each other.
fn stray_bit() -> Error {
    Error::new("the snapshot is damaged: a higher bit plane has a cell that plane 0 lacks")
}

/// Checks `words`, which has `length` words of each plane in turn, against a rule with this many
/// `states`.
pub(super) fn check_words(words: &[u64], length: usize, states: usize) -> Result<()> {
    let (lowest, higher) = words.split_at(length);
    if higher.is_empty() {
        return Ok(());
    }
    for (index, &live) in lowest.iter().enumerate() {
        let digit = |place: usize| higher.get(place * length + index).copied().unwrap_or(0);
        // The digits are compared with those of the highest state, from the least significant.
        let mut too_high = 0;
        for place in 0..MOST_PLANES - 1 {
            if digit(place) & !live != 0 {
                return Err(stray_bit());
            }
            let is_set = (states - 2) >> place & 1 == 1;
            too_high = if is_set { too_high & digit(place) } else { too_high | digit(place) };
        }
        if too_high != 0 {
            let value = |place| (digit(place) >> too_high.trailing_zeros() & 1) << place;
            let above_one: u64 = (0..MOST_PLANES - 1).map(value).sum();
            return Err(beyond_rule(above_one as usize + 1, states));
        }
    }
    Ok(())
}

/// Checks the planes of `tree` against a rule with this many `states`.
pub(super) fn check_tree(tree: &Quadtree, states: usize) -> Result<()> {
    if tree.higher_planes().is_empty() {
        return Ok(());
    }
    let level = |plane: &Quadtree| plane.nodes().last().map(|root| root.level());
    if tree.planes().any(|plane| level(plane) > level(tree)) {
        return Err(stray_bit());
    }
    let counts = tree.cells_by_state()?;
    for (index, plane) in tree.planes().enumerate() {
        let in_plane =
            (1..=u8::MAX).zip(&counts).filter(|&(it, _)| plane_bits(it) >> index & 1 == 1);
        if in_plane.map(|(_, count)| count).sum::<u128>() != plane.population() {
            return Err(stray_bit());
        }
    }
    if counts.len() < states { Ok(()) } else { Err(beyond_rule(counts.len(), states)) }
}
