//! What swarlife's own programs and its harness have in common, beyond the public interface.
//!
//! It is hidden from the documentation and from the `swarlife` crate, and changes without notice.
#![allow(missing_docs, reason = "it has no users outside the workspace")]

pub mod claim;
pub mod files;
pub mod summary;
pub mod words;

pub use crate::looking::{Window, copy_of};
pub use crate::picture::{frame, with_margin};

use crate::Universe;
use swarlife_core::{Board, Edges, Engine, Plane, PlaneEngine, Result, Settings, Topology};
use swarlife_formats::Cells;

/// Those that a user can choose by [`Topology::name`]. The others need a rule's suffix.
pub const NAMED_TOPOLOGIES: [Topology; 5] = [
    Topology::Plane,
    Topology::Torus,
    Topology::Klein { twisted: Edges::TopBottom, shifted: false },
    Topology::CrossSurface,
    Topology::Sphere,
];

pub fn engine_of(universe: &Universe) -> swarlife_engines::Entry {
    universe.entry
}

pub fn settings_of(universe: &Universe) -> &Settings {
    &universe.settings
}

/// A universe with the same choices, and other cells of the same kind and size.
pub fn with_other_cells(universe: &Universe, cells: Cells) -> Universe {
    universe.with_other_cells(cells)
}

/// Gives a universe's cells to an engine that is not in the table.
pub fn start_with(
    universe: &mut Universe,
    on_board: impl FnOnce(Board, &Settings) -> Result<Box<dyn Engine>>,
    on_plane: impl FnOnce(Plane, &Settings) -> Result<Box<dyn PlaneEngine>>,
) -> Result<()> {
    universe.start_with(on_board, on_plane)
}
