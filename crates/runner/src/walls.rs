//! The note that tells a user that the edges of a grid are walls.

use crate::Simulation;
use crate::args::WorldArguments;
use crate::report::messages::say_notes;
use anyhow::Result;
use swarlife_core::Area;
use swarlife_formats::{Bounds, Format};

/// Returns whether an input in `format` has walls that nobody has asked for. That is so if it is a grid,
/// and the options `world` say nothing of its size or its edges.
pub fn are_implied(world: &WorldArguments, format: Option<Format>) -> bool {
    use Format::{Counted, Json, Npy, Pbm, Pgm, Png, Text};
    let has_suffix = matches!(world.given_rule(), Ok(Some(rule)) if rule.has_suffix());
    matches!(format, Some(Counted | Text | Json | Npy | Pbm | Pgm | Png))
        && !(world.size.is_some() || world.topology.is_some() || has_suffix)
}

/// Prints a note if a live cell of `simulation` lies on the edge of its board, and returns whether it did.
pub fn note_if_touched(simulation: &mut impl Simulation) -> Result<bool> {
    let Some(Bounds { width, height, .. }) = simulation.bounds() else { return Ok(false) };
    let row = |top: usize| Area { left: 0, top: top as i64, width: width as u64, height: 1 };
    let column = |left: usize| Area { left: left as i64, top: 0, width: 1, height: height as u64 };
    for edge in [row(0), row(height - 1), column(0), column(width - 1)] {
        if simulation.window(edge)?.live_words().next().is_some() {
            let note = format!(
                "live cells touch the walls of this {width}x{height} grid, beyond which nothing can live; \
                 to give them room, use a larger --size, or --topology infinite"
            );
            say_notes(&[note], false);
            return Ok(true);
        }
    }
    Ok(false)
}
