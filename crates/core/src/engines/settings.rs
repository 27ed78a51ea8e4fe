//! What an engine is given, beside its cells.

use crate::{AnyRule, Device, Error, Isa, Result, Rule, Topology, Tube, Workers};

/// How an engine is to run. The default is Life on a plane, on every core, with the best instructions.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Settings {
    /// The rule, if it only counts neighbours. [`Settings::any_rule`] gives a rule of any family.
    pub rule: Rule,
    /// One that `rule` only stands in for.
    other_rule: Option<AnyRule>,
    /// For engines of the infinite plane: the edges that it has after all.
    pub tube: Option<Tube>,
    /// How the board's edges are joined.
    pub topology: Topology,
    /// The instruction set, for engines that have a choice.
    pub isa: Isa,
    /// The threads.
    pub workers: Workers,
    /// The most bytes for what grows with a pattern: tiles and nodes. None is what the machine has.
    pub max_memory: Option<u64>,
    /// The GPU for the engines that can use one. By default they use none.
    pub device: Device,
}

impl Settings {
    /// These settings with another rule.
    pub fn with_rule(self, rule: Rule) -> Self {
        Self { rule, other_rule: None, ..self }
    }

    /// These settings with a rule of any family. They must then be given only to engines that ask for [`Settings::any_rule`].
    pub fn with_any_rule(self, rule: AnyRule) -> Self {
        Self { rule: rule.stand_in(), other_rule: Some(rule), ..self }
    }

    /// The rule.
    pub fn any_rule(&self) -> AnyRule {
        self.other_rule
            .clone()
            .filter(|other| other.stand_in() == self.rule)
            .unwrap_or(self.rule.into())
    }

    /// These settings with a tube, or none.
    pub fn with_tube(self, tube: Option<Tube>) -> Self {
        Self { tube, ..self }
    }

    /// Checks that the infinite plane has no edges, for an engine that does not run tubes.
    pub fn check_no_tube(&self, engine: &str) -> Result<()> {
        self.tube.map_or(Ok(()), |tube| {
            Err(Error::Unsupported(format!("{engine} cannot run the {} :{tube}", tube.name())))
        })
    }

    /// These settings with another topology.
    pub fn with_topology(self, topology: Topology) -> Self {
        Self { topology, ..self }
    }

    /// These settings with another instruction set.
    pub fn with_isa(self, isa: Isa) -> Self {
        Self { isa, ..self }
    }

    /// These settings with other threads.
    pub fn with_workers(self, workers: Workers) -> Self {
        Self { workers, ..self }
    }

    /// These settings with another limit on memory.
    pub fn with_max_memory(self, max_memory: Option<u64>) -> Self {
        Self { max_memory, ..self }
    }

    /// These settings with another GPU, or none.
    pub fn with_device(self, device: Device) -> Self {
        Self { device, ..self }
    }

    /// Checks that this processor has the instruction set.
    pub fn check_isa(&self) -> Result<()> {
        if self.isa.is_available() { Ok(()) } else { Err(Error::IsaUnavailable(self.isa)) }
    }

    /// Checks that empty space stays empty, as it must on the infinite plane and for sleeping tiles.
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
