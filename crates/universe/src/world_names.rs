//! The names that summaries and messages give to worlds.

use swarlife_formats::{Bounds, Metadata};

/// Returns the name of the world's topology, such as `torus`, `tube` or `infinite`.
pub fn topology_name(bounds: Option<Bounds>, metadata: &Metadata) -> &'static str {
    bounds
        .map(|bounds| bounds.topology.name())
        .or(metadata.tube.map(|tube| tube.name()))
        .unwrap_or("infinite")
}

/// Returns the size and topology written as a rule's suffix, such as `T100,80`, or `None` for the
/// infinite plane.
pub fn suffix(bounds: Option<Bounds>, metadata: &Metadata) -> Option<String> {
    bounds.map(|bounds| bounds.to_string()).or(metadata.tube.map(|tube| tube.to_string()))
}

/// Describes a world by its size and topology, such as `100x80 torus`.
pub fn world_name(bounds: Option<Bounds>) -> String {
    bounds.map_or("infinite plane".to_owned(), |Bounds { width, height, topology }| {
        format!("{width}x{height} {}", topology.name())
    })
}
