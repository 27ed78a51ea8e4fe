//! An entry in the table of engines, which says what an engine supports and how to start it.

use crate::blinking::{Blinking, in_state_two};
use crate::support::{Cause, Unsupported};
use swarlife_core::{Board, Engine, Error, Family, Plane, PlaneEngine, Result, Settings, Topology};

type StartOnBoard = fn(Board, &Settings) -> Result<Box<dyn Engine>>;
type StartOnPlane = fn(Plane, &Settings) -> Result<Box<dyn PlaneEngine>>;

/// An engine that can be started, with what it supports. Entries are equal if their names are.
#[derive(Clone, Copy, Debug)]
pub struct Entry {
    pub(crate) name: &'static str,
    pub(crate) description: &'static str,
    pub(crate) on_board: Option<StartOnBoard>,
    pub(crate) on_plane: Option<StartOnPlane>,
    /// The kinds of rule that the engine runs, such as outer-totalistic rules.
    pub(crate) families: &'static [Family],
    /// Whether the engine runs the bounded worlds other than the plane and the plain torus.
    pub(crate) runs_twisted_worlds: bool,
    /// Whether the engine runs rules with B0 on a board.
    pub(crate) runs_b0: bool,
    /// Whether the engine runs worlds that are infinite in only one direction.
    pub(crate) runs_tubes: bool,
    /// Whether the engine runs Larger than Life on a bounded board, if it has that family at all.
    pub(crate) runs_long_ranges_on_boards: bool,
    /// Whether the engine runs random updates and flips on a bounded board.
    pub(crate) runs_noise: bool,
    pub(crate) gpu: GpuUse,
}

/// When an engine uses a GPU.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum GpuUse {
    Never,
    IfItPays,
    Always,
}

impl PartialEq for Entry {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for Entry {}

/// Parses the name of an engine.
impl std::str::FromStr for Entry {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        crate::by_name(name).ok_or_else(|| {
            let names: Vec<_> = crate::choices().map(|entry| entry.name).collect();
            Error::Invalid(format!("there is no engine {name:?}, only {}", names.join(", ")))
        })
    }
}

impl Entry {
    /// Returns the engine's name, by which [`by_name`](crate::by_name) finds it.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Returns a one-line description of the engine.
    pub fn description(&self) -> &'static str {
        self.description
    }

    /// Returns whether the engine runs bounded boards.
    pub fn takes_boards(&self) -> bool {
        self.on_board.is_some()
    }

    /// Returns whether the engine runs the infinite plane.
    pub fn takes_the_plane(&self) -> bool {
        self.on_plane.is_some()
    }

    /// Returns whether the engine can run on a GPU, and so heeds the `device` of its settings.
    pub fn can_use_a_gpu(&self) -> bool {
        self.gpu != GpuUse::Never
    }

    /// Returns whether the engine runs only on a GPU.
    pub fn needs_a_gpu(&self) -> bool {
        self.gpu == GpuUse::Always
    }

    /// Returns whether this machine has the hardware that the engine needs. For an engine that
    /// needs a GPU, this loads the drivers.
    pub fn is_available(&self, settings: &Settings) -> bool {
        !self.needs_a_gpu() || !swarlife_gpu::survey(settings.device).devices.is_empty()
    }

    /// Checks that the engine runs a bounded board with the rule and topology of `settings`. If so,
    /// [`Entry::start`] fails only for want of memory or hardware, or on a size that the topology
    /// or the rule does not allow.
    pub fn supports(&self, settings: &Settings) -> Result<(), Unsupported> {
        let is_twisted = !matches!(settings.topology, Topology::Plane | Topology::Torus);
        self.supports_the_dynamics(settings)?;
        self.refuse_if(!self.takes_boards(), Cause::BoundedBoard)?;
        if settings.any_rule().family() == Family::LargerThanLife {
            self.refuse_if(!self.runs_long_ranges_on_boards, Cause::LargerThanLifeOnABoard)?;
            self.refuse_if(is_twisted, Cause::LargerThanLifeInThisWorld)?;
        }
        self.refuse_if(
            is_twisted && !self.runs_twisted_worlds,
            Cause::Topology(settings.topology),
        )?;
        self.refuse_if(settings.any_rule().has_b0() && !self.runs_b0, Cause::B0)
    }

    /// Checks that the engine runs the infinite plane with the rule of `settings`. This is to
    /// [`Entry::start_on_plane`] what [`Entry::supports`] is to [`Entry::start`].
    pub fn supports_the_plane(&self, settings: &Settings) -> Result<(), Unsupported> {
        self.supports_the_dynamics(settings)?;
        self.refuse_if(!self.takes_the_plane(), Cause::InfinitePlane)?;
        self.refuse_if(settings.tube.is_some() && !self.runs_tubes, Cause::Tube)?;
        let rule = settings.any_rule();
        if rule.family() == Family::LargerThanLife {
            // The engines for this family emulate B0 themselves.
            return self.refuse_if(settings.tube.is_some(), Cause::LargerThanLifeInThisWorld);
        }
        let is_emulated = rule.without_b0().is_some_and(|it| self.families.contains(&it.family()));
        self.refuse_if(rule.has_b0() && !is_emulated, Cause::B0OnTheInfinitePlane)
    }

    /// Checks that the engine runs the family of the rule of `settings`, and their noise.
    fn supports_the_dynamics(&self, settings: &Settings) -> Result<(), Unsupported> {
        self.refuse_if(settings.noise.has_effect() && !self.runs_noise, Cause::Noise)?;
        let family = settings.any_rule().family();
        self.refuse_if(!self.families.contains(&family), Cause::Family(family))
    }

    fn refuse_if(&self, is_refused: bool, cause: Cause) -> Result<(), Unsupported> {
        if is_refused { Err(Unsupported { engine: self.name, cause }) } else { Ok(()) }
    }

    /// Returns the error for a world that the engine does not run. Callers of `start` rely on its
    /// being an [`Error::Invalid`].
    fn invalid(&self, cause: Cause) -> Error {
        Error::Invalid(Unsupported { engine: self.name, cause }.to_string())
    }

    /// Starts the engine on `board`. Fails if it cannot run with `settings`, or if there is too
    /// little memory.
    pub fn start(&self, board: Board, settings: &Settings) -> Result<Box<dyn Engine>> {
        self.supports_the_dynamics(settings).map_err(|refusal| self.invalid(refusal.cause))?;
        board.check_states(settings.any_rule().states())?;
        self.on_board.ok_or_else(|| self.invalid(Cause::BoundedBoard))?(board, settings)
    }

    /// Starts the engine on the infinite plane. Fails as [`Entry::start`] does.
    ///
    /// Under a two-state rule with B0, the live cells are those that differ from empty space, as in Golly.
    pub fn start_on_plane(
        &self,
        cells: Plane,
        settings: &Settings,
    ) -> Result<Box<dyn PlaneEngine>> {
        self.supports_the_dynamics(settings).map_err(|refusal| self.invalid(refusal.cause))?;
        let start = self.on_plane.ok_or_else(|| self.invalid(Cause::InfinitePlane))?;
        cells.check_states(settings.any_rule().states())?;
        let Some(rule) = settings.any_rule().without_b0() else { return start(cells, settings) };
        self.supports_the_plane(settings).map_err(|refusal| self.invalid(refusal.cause))?;
        let emulation = &settings.clone().with_any_rule(rule.clone());
        if rule.states() == 2 {
            return start(cells, emulation);
        }
        let cells = if settings.generation % 2 == 1 { in_state_two(cells)? } else { cells };
        Ok(Box::new(Blinking(start(cells, emulation)?)))
    }
}
