//! The reasons for which an engine refuses to run a world.

use std::fmt;
use swarlife_core::{Family, Topology};

/// An engine's refusal to run a world. Another engine may still run that world.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Unsupported {
    /// The engine's name.
    pub engine: &'static str,
    /// The feature of the world that the engine cannot run.
    pub cause: Cause,
}

/// A feature that an engine cannot run. It prints as the end of a sentence about the engine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cause {
    /// Any bounded board.
    BoundedBoard,
    /// The infinite plane.
    InfinitePlane,
    /// A board whose edges are joined in this way.
    Topology(Topology),
    /// A rule in which a cell with no neighbours is born.
    B0,
    /// A rule with B0 on the infinite plane, where the engine cannot emulate it.
    B0OnTheInfinitePlane,
    /// A world that is infinite in only one direction.
    Tube,
    /// Any rule of this kind, such as every rule that is not outer-totalistic.
    Family(Family),
    /// A Larger than Life rule on a bounded board.
    LargerThanLifeOnABoard,
    /// A Larger than Life rule in a tube or a twisted world, which no engine runs.
    LargerThanLifeInThisWorld,
    /// Random updates or flips.
    Noise,
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::BoundedBoard => f.write_str("runs only on the infinite plane"),
            Self::InfinitePlane => {
                f.write_str("needs a bounded board, and does not run the infinite plane")
            }
            Self::Topology(topology) => {
                let world = match topology {
                    Topology::ShiftedTorus { .. } => "torus with a shift",
                    Topology::Klein { .. } => "Klein bottle",
                    Topology::CrossSurface => "cross-surface",
                    other => other.name(),
                };
                write!(f, "runs a plane or a plain torus, but not a {world}")
            }
            Self::Tube => {
                f.write_str("does not run a world that is infinite in only one direction")
            }
            Self::Family(family) => write!(f, "does not run {family}"),
            Self::LargerThanLifeOnABoard => {
                f.write_str("runs Larger than Life rules only on the infinite plane")
            }
            Self::LargerThanLifeInThisWorld => f.write_str(
                "runs Larger than Life rules only on a plane, a plain torus or the infinite plane",
            ),
            Self::Noise => f.write_str("cannot run random updates or flips; dense and naive can"),
            Self::B0 => f.write_str("cannot run a rule with B0, which fills empty space"),
            Self::B0OnTheInfinitePlane => {
                f.write_str("cannot run a rule with B0 on the infinite plane, which it would fill")
            }
        }
    }
}

impl fmt::Display for Unsupported {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the {} engine {}", self.engine, self.cause)
    }
}

impl std::error::Error for Unsupported {}
