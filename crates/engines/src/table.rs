//! The table of engines. A new one gets an entry here, and the programs and tests take it from there.

use crate::auto::{AutoBoard, AutoPlane};
use crate::entry::{Entry, GpuUse};
use crate::sparse_board::start_sparse;
use swarlife_core::{
    AnyRule, Dense, Family, LiveSet, LiveSetPlane, Lookup, Naive, NaivePlane, RangePlane,
    SparsePlane, SparseStatesPlane, Swar,
};
use swarlife_hashlife::HashLife;

/// The defaults for an engine's description: it runs every two-state rule, and no kind of world.
const BASE: Entry = Entry {
    name: "",
    description: "",
    on_board: None,
    on_plane: None,
    families: Family::TWO_STATE,
    runs_twisted_worlds: false,
    runs_b0: false,
    runs_tubes: false,
    runs_long_ranges_on_boards: true,
    runs_noise: false,
    gpu: GpuUse::Never,
};

const EVERY_FAMILY: &[Family] =
    &[Family::OuterTotalistic, Family::Map, Family::ManyStates, Family::LargerThanLife];

const AUTO: Entry = Entry {
    name: "auto",
    description: "Whichever is fastest, as the pattern changes",
    families: EVERY_FAMILY,
    on_board: Some(|board, settings| {
        // Noise can change any cell, so nothing may be skipped.
        if settings.noise.has_effect() {
            return DENSE.start(board, settings);
        }
        Ok(Box::new(AutoBoard::new(board, settings)?))
    }),
    on_plane: Some(|cells, settings| {
        // No other fast engine runs a tube, or Larger than Life on the infinite plane.
        if settings.tube.is_some() || settings.any_rule().family() == Family::LargerThanLife {
            return SPARSE.start_on_plane(cells, settings);
        }
        Ok(Box::new(AutoPlane::new(cells, settings)?))
    }),
    runs_twisted_worlds: true,
    runs_b0: true,
    runs_tubes: true,
    runs_noise: true,
    gpu: GpuUse::IfItPays,
    ..BASE
};

const NAIVE: Entry = Entry {
    name: "naive",
    description: "The reference: one cell at a time, on one thread",
    families: EVERY_FAMILY,
    on_board: Some(|board, settings| Ok(Box::new(Naive::new(board, settings)?))),
    on_plane: Some(|cells, settings| Ok(Box::new(NaivePlane::new(cells, settings)?))),
    runs_noise: true,
    runs_twisted_worlds: true,
    runs_b0: true,
    runs_tubes: true,
    ..BASE
};

const SET: Entry = Entry {
    name: "set",
    description: "A classic: a sorted set of the live cells, on one thread",
    on_board: Some(|board, settings| Ok(Box::new(LiveSet::new(board, settings)?))),
    on_plane: Some(|cells, settings| {
        Ok(Box::new(LiveSetPlane::new(&cells.into_pattern()?, settings)?))
    }),
    ..BASE
};

const LOOKUP: Entry = Entry {
    name: "lookup",
    description: "A classic: a table from 4x4 cells to their middle 2x2",
    on_board: Some(|board, settings| Ok(Box::new(Lookup::new(board, settings)?))),
    runs_twisted_worlds: true,
    runs_b0: true,
    ..BASE
};

const SWAR: Entry = Entry {
    name: "swar",
    description: "The baseline: 64 cells at a time, in plain integers",
    on_board: Some(|board, settings| Ok(Box::new(Swar::new(board, settings)?))),
    runs_twisted_worlds: true,
    runs_b0: true,
    ..BASE
};

const DENSE: Entry = Entry {
    name: "dense",
    description: "Every cell, with vector instructions: for busy boards",
    families: EVERY_FAMILY,
    on_board: Some(|board, settings| Ok(Box::new(Dense::new(board, settings)?))),
    runs_noise: true,
    runs_twisted_worlds: true,
    runs_b0: true,
    ..BASE
};

const SPARSE: Entry = Entry {
    name: "sparse",
    description: "Tiles that sleep: for boards where little moves, and the infinite plane",
    families: EVERY_FAMILY,
    on_board: Some(
        |board, settings| Ok(start_sparse(board, settings).map_err(|(_, error)| error)?),
    ),
    on_plane: Some(|cells, settings| match settings.any_rule().family() {
        Family::LargerThanLife => Ok(Box::new(RangePlane::new(cells, settings)?)),
        Family::ManyStates => Ok(Box::new(SparseStatesPlane::new(cells, settings)?)),
        _ => Ok(Box::new(SparsePlane::new(&cells.into_pattern()?, settings)?)),
    }),
    runs_tubes: true,
    runs_long_ranges_on_boards: false,
    ..BASE
};

const HASHLIFE: Entry = Entry {
    name: "hashlife",
    description: "Remembers squares: for regular patterns on the infinite plane",
    families: &[Family::OuterTotalistic, Family::Map, Family::ManyStates],
    on_plane: Some(|cells, settings| Ok(Box::new(HashLife::new(&cells, settings)?))),
    ..BASE
};

const GPU: Entry = Entry {
    name: "gpu",
    description: "Every cell, on a graphics processor: for long runs of large, busy boards",
    on_board: Some(swarlife_gpu::start),
    runs_b0: true,
    gpu: GpuUse::Always,
    ..BASE
};

/// Returns the fastest engine for `rule` among those that take no time to start.
pub(crate) fn classic_for(rule: &AnyRule) -> Entry {
    if rule.as_outer_totalistic().is_some() { SWAR } else { LOOKUP }
}

/// Returns the engines that run on any machine, from the simplest. That leaves out [`gpu()`].
pub fn all() -> &'static [Entry] {
    &[NAIVE, SET, LOOKUP, SWAR, DENSE, SPARSE, HASHLIFE]
}

/// Returns the default engine, which moves the cells to whichever engine is fastest.
///
/// Once started, it reports the name of the engine that is running at the time. It uses a GPU only
/// if the `device` of its settings allows one.
pub fn auto() -> Entry {
    AUTO
}

/// Returns the reference engine, which the others are checked against.
pub fn naive() -> Entry {
    NAIVE
}

/// Returns the fastest of the CPU engines that compute every cell.
pub fn dense() -> Entry {
    DENSE
}

/// Returns the engine that skips regions that have settled.
pub fn sparse() -> Entry {
    SPARSE
}

/// Returns the engine that runs on the `device` of its settings, which must allow a GPU.
pub fn gpu() -> Entry {
    GPU
}

/// Returns every engine that a user can choose: [`auto()`], [`all()`], and those that a machine may
/// lack.
pub fn choices() -> impl Iterator<Item = Entry> {
    [AUTO].into_iter().chain(all().iter().copied()).chain([GPU])
}

/// Returns the engine among [`choices()`] that has this name.
pub fn by_name(name: &str) -> Option<Entry> {
    choices().find(|entry| entry.name == name)
}

#[cfg(test)]
mod tests {
    use super::*;
    use swarlife_core::{Board, Edges, Error, Plane, Settings, Topology};

    /// Lists the worlds on which the engine `entry` starts though it claims not to, or the other
    /// way round.
    fn broken_claims(entry: Entry) -> Vec<String> {
        let edges = Edges::TopBottom;
        let twisted = [
            Topology::ShiftedTorus { edges, shift: 1 },
            Topology::Klein { twisted: edges, shifted: true },
            Topology::CrossSurface,
            Topology::Sphere,
        ];
        let mut broken = Vec::new();
        for rule in [
            "B3/S23",
            "B03/S23",
            "B03/S238",
            "B2/S34H",
            "B13/S02V",
            "/2/3",
            "R2,C0,S1,B0",
            "R2,C3,S1,B1",
        ] {
            let settings = Settings::default().with_any_rule(rule.parse().unwrap());
            let starts =
                entry.start_on_plane(Plane::Pattern(Default::default()), &settings).is_ok();
            broken.extend(
                (starts != entry.supports_the_plane(&settings).is_ok())
                    .then(|| format!("{rule} infinite")),
            );
            for topology in [Topology::Plane, Topology::Torus].into_iter().chain(twisted) {
                let settings = settings.clone().with_topology(topology);
                // These settings allow no GPU, which is the last thing that its engine finds out.
                let starts = matches!(
                    entry.start(Board::new(4, 4).unwrap(), &settings),
                    Ok(_) | Err(Error::NoGpu(_))
                );
                broken.extend(
                    (starts != entry.supports(&settings).is_ok())
                        .then(|| format!("{rule} {}", topology.name())),
                );
            }
        }
        broken
    }

    #[test]
    fn every_engine_starts_on_just_what_it_claims_to_support() {
        for entry in choices() {
            assert_eq!(broken_claims(entry), [""; 0], "{}", entry.name());
        }
    }

    #[test]
    fn an_engine_is_never_started_on_a_family_that_it_did_not_declare() {
        let entry = Entry { families: &[Family::OuterTotalistic], ..NAIVE };
        let settings = Settings::default().with_any_rule("B2-a/S12".parse().unwrap());
        let refusals = [
            entry.supports(&settings).unwrap_err().to_string(),
            entry.supports_the_plane(&settings).unwrap_err().to_string(),
            entry.start(Board::new(4, 4).unwrap(), &settings).err().unwrap().to_string(),
            entry
                .start_on_plane(Plane::Pattern(Default::default()), &settings)
                .err()
                .unwrap()
                .to_string(),
        ];
        assert_eq!(refusals, ["the naive engine does not run isotropic and MAP rules"; 4]);
    }

    #[test]
    fn a_false_claim_is_caught() {
        assert_eq!(
            broken_claims(Entry { runs_b0: true, ..SPARSE }),
            ["B03/S23 plane", "B03/S23 torus", "B03/S238 plane", "B03/S238 torus"]
        );
    }
}
