//! [`Settings`], which is everything that an engine is given apart from its cells.

use crate::{AnyRule, Device, Error, Isa, Noise, Result, Rule, Topology, Tube, Workers};

/// The rule, the shape of the world and the resources with which an engine is to run.
///
/// The default is Life on a plane, on every core, with the best instruction set available.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Settings {
    /// The rule, if it is outer-totalistic, and otherwise a placeholder. [`Settings::any_rule`]
    /// returns the real rule, of any family.
    pub rule: Rule,
    /// The rule that was given to [`Settings::with_any_rule`]. If that is not outer-totalistic, the
    /// field `rule` holds only a placeholder for it.
    other_rule: Option<AnyRule>,
    /// The pair of edges that bounds the world in one direction, for engines of the infinite plane.
    /// `None` leaves the plane infinite in both.
    pub tube: Option<Tube>,
    /// The way in which a bounded board's edges are joined.
    pub topology: Topology,
    /// The instruction set, for engines that have a choice.
    pub isa: Isa,
    /// The thread pool.
    pub workers: Workers,
    /// The limit in bytes on the data that grows with a pattern, such as the sparse engine's tiles
    /// and HashLife's nodes. With `None`, the limit is what the machine has.
    pub max_memory: Option<u64>,
    /// The GPU for the engines that can use one. By default they use none.
    pub device: Device,
    /// The number of the generation that an engine's cells start at. Noise depends on it, and so does
    /// the empty space of a rule with B0 on the infinite plane.
    #[doc(hidden)]
    pub generation: u64,
    /// The random updates and flips. Only the dense and naive engines read this field, and the table of
    /// engines keeps noise from all others.
    #[doc(hidden)]
    pub noise: Noise,
    /// If the board is one band of a larger one, the number there of its top row, and the larger board's
    /// height. That matters to noise, and to a triangular rule, which tells odd rows from even ones.
    pub(crate) place_of_band: Option<(i64, i64)>,
}

impl Settings {
    /// Returns these settings with `rule` as the rule.
    pub fn with_rule(self, rule: Rule) -> Self {
        Self { rule, other_rule: None, ..self }
    }

    /// Returns these settings with a rule of any kind, whether or not it is outer-totalistic.
    ///
    /// They must then be passed only to engines that read the rule through [`Settings::any_rule`].
    pub fn with_any_rule(self, rule: AnyRule) -> Self {
        Self { rule: rule.stand_in(), other_rule: Some(rule), ..self }
    }

    /// Returns the rule to run, whether or not it is outer-totalistic.
    pub fn any_rule(&self) -> AnyRule {
        match &self.other_rule {
            // The public field `rule` takes precedence if it has been changed since.
            Some(other) if other.stand_in() == self.rule => other.clone(),
            _ => self.rule.into(),
        }
    }

    /// Returns these settings with the infinite plane bounded in one direction by `tube`, or
    /// unbounded for `None`.
    pub fn with_tube(self, tube: Option<Tube>) -> Self {
        Self { tube, ..self }
    }

    /// Checks that the infinite plane is not bounded in one direction. `engine` is the name, for
    /// the error, of an engine that cannot run such a world.
    pub fn check_no_tube(&self, engine: &str) -> Result<()> {
        let Some(tube) = self.tube else { return Ok(()) };
        Err(Error::Unsupported(format!("{engine} cannot run the {} :{tube}", tube.name())))
    }

    /// Returns these settings with the board's edges joined as `topology` says.
    pub fn with_topology(self, topology: Topology) -> Self {
        Self { topology, ..self }
    }

    /// Returns these settings with `isa` as the instruction set.
    pub fn with_isa(self, isa: Isa) -> Self {
        Self { isa, ..self }
    }

    /// Returns these settings with `workers` as the thread pool.
    pub fn with_workers(self, workers: Workers) -> Self {
        Self { workers, ..self }
    }

    /// Returns these settings with another limit on memory, in bytes. See [`Settings::max_memory`].
    pub fn with_max_memory(self, max_memory: Option<u64>) -> Self {
        Self { max_memory, ..self }
    }

    /// Returns these settings with `device` as the choice of GPU.
    pub fn with_device(self, device: Device) -> Self {
        Self { device, ..self }
    }

    /// Checks that a board of this size suits the topology, the rule and the noise, and that the rule
    /// can run with that noise.
    #[doc(hidden)]
    pub fn check_board(&self, width: usize, height: usize) -> Result<()> {
        self.topology.check_size(width, height)?;
        self.noise.check_size(width, height)?;
        let rule = self.any_rule();
        if self.noise.has_effect() && !rule.is_life_like() {
            return Err(Error::Invalid(format!(
                "noise needs a rule with two states and range 1, which {rule} is not"
            )));
        }
        rule.as_larger_than_life().map_or(Ok(()), |it| it.check_board(width, height, self.topology))
    }

    /// Checks that this processor has the chosen instruction set.
    pub fn check_isa(&self) -> Result<()> {
        if self.isa.is_available() { Ok(()) } else { Err(Error::IsaUnavailable(self.isa)) }
    }

    /// Checks that the rule keeps empty space empty, which means that it does not have B0.
    ///
    /// The infinite plane needs that, and so does an engine that skips settled tiles. `needed_by`
    /// names the one that needs it, for the error.
    pub fn check_no_b0(&self, needed_by: &str) -> Result<()> {
        if self.any_rule().has_b0() {
            return Err(Error::Invalid(format!(
                "{} has B0, which fills empty space, so {needed_by} cannot run it",
                self.any_rule()
            )));
        }
        Ok(())
    }
}
