//! The table of engines. A new one gets an entry here, and the programs and tests take it from there.

use crate::auto::{AutoBoard, AutoPlane};
use crate::entry::{Entry, GpuUse};
use crate::naive::{Naive, NaivePlane};
use swarlife_core::{Dense, LiveSet, LiveSetPlane, Lookup, Sparse, SparsePlane, Swar};
use swarlife_hashlife::HashLife;

const AUTO: Entry = Entry {
    name: "auto",
    description: "Whichever is fastest, as the pattern changes",
    on_board: Some(|board, settings| Ok(Box::new(AutoBoard::new(board, settings)?))),
    on_plane: Some(|cells, settings| Ok(Box::new(AutoPlane::new(cells, settings)?))),
    runs_twisted_worlds: true,
    runs_b0: true,
    gpu: GpuUse::IfItPays,
};

const NAIVE: Entry = Entry {
    name: "naive",
    description: "The reference: one cell at a time, on one thread",
    on_board: Some(|board, settings| Ok(Box::new(Naive::new(board, settings)?))),
    on_plane: Some(|cells, settings| Ok(Box::new(NaivePlane::new(cells, settings)?))),
    runs_twisted_worlds: true,
    runs_b0: true,
    gpu: GpuUse::Never,
};

const SET: Entry = Entry {
    name: "set",
    description: "A classic: a sorted set of the live cells, on one thread",
    on_board: Some(|board, settings| Ok(Box::new(LiveSet::new(board, settings)?))),
    on_plane: Some(|cells, settings| {
        Ok(Box::new(LiveSetPlane::new(&cells.into_pattern()?, settings)?))
    }),
    runs_twisted_worlds: false,
    runs_b0: false,
    gpu: GpuUse::Never,
};

const LOOKUP: Entry = Entry {
    name: "lookup",
    description: "A classic: a table from 4x4 cells to their middle 2x2",
    on_board: Some(|board, settings| Ok(Box::new(Lookup::new(board, settings)?))),
    on_plane: None,
    runs_twisted_worlds: true,
    runs_b0: true,
    gpu: GpuUse::Never,
};

const SWAR: Entry = Entry {
    name: "swar",
    description: "The baseline: 64 cells at a time, in plain integers",
    on_board: Some(|board, settings| Ok(Box::new(Swar::new(board, settings)?))),
    on_plane: None,
    runs_twisted_worlds: true,
    runs_b0: true,
    gpu: GpuUse::Never,
};

const DENSE: Entry = Entry {
    name: "dense",
    description: "Every cell, with vector instructions: for busy boards",
    on_board: Some(|board, settings| Ok(Box::new(Dense::new(board, settings)?))),
    on_plane: None,
    runs_twisted_worlds: true,
    runs_b0: true,
    gpu: GpuUse::Never,
};

const SPARSE: Entry = Entry {
    name: "sparse",
    description: "Tiles that sleep: for boards where little moves, and the infinite plane",
    on_board: Some(|board, settings| Ok(Box::new(Sparse::new(board, settings)?))),
    on_plane: Some(|cells, settings| {
        Ok(Box::new(SparsePlane::new(&cells.into_pattern()?, settings)?))
    }),
    runs_twisted_worlds: false,
    runs_b0: false,
    gpu: GpuUse::Never,
};

const HASHLIFE: Entry = Entry {
    name: "hashlife",
    description: "Remembers squares: for regular patterns on the infinite plane",
    on_board: None,
    on_plane: Some(|cells, settings| Ok(Box::new(HashLife::new(&cells, settings)?))),
    runs_twisted_worlds: false,
    runs_b0: false,
    gpu: GpuUse::Never,
};

const GPU: Entry = Entry {
    name: "gpu",
    description: "Every cell, on a graphics processor: for long runs of large, busy boards",
    on_board: Some(swarlife_gpu::start),
    on_plane: None,
    runs_twisted_worlds: false,
    runs_b0: true,
    gpu: GpuUse::Always,
};

/// Every engine that runs on any machine, from the simplest. That leaves out [`gpu()`].
pub fn all() -> &'static [Entry] {
    &[NAIVE, SET, LOOKUP, SWAR, DENSE, SPARSE, HASHLIFE]
}

/// The choice that is made when a user makes none. What it starts goes by the name of the engine
/// that is running at the time. It uses a GPU only if the `device` of its settings allows one.
pub fn auto() -> Entry {
    AUTO
}

/// The reference, which the others are checked against.
pub fn naive() -> Entry {
    NAIVE
}

/// The engine that runs on the `device` of its settings, which must allow a GPU.
pub fn gpu() -> Entry {
    GPU
}

/// All that a user can choose among: [`auto()`], [`all()`], and those that a machine may lack.
pub fn choices() -> impl Iterator<Item = Entry> {
    [AUTO].into_iter().chain(all().iter().copied()).chain([GPU])
}

/// The one of [`choices()`] that has this name.
pub fn by_name(name: &str) -> Option<Entry> {
    choices().find(|entry| entry.name == name)
}
