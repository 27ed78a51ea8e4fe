//! What every engine offers, and what it is given.

use crate::{Board, Isa, Result, Rule, Topology, Workers};

/// An algorithm that holds a bounded board and advances it.
///
/// An engine may keep the cells in any form between calls, so it should be asked for many
/// generations at once, and for its board only when that is needed.
pub trait Engine: Send {
    /// The name by which `--engine` chooses it.
    fn name(&self) -> &str;

    /// Advances by `generations`, or by fewer if `observer` asks to stop, and returns how many.
    ///
    /// The board is at a whole generation afterwards, after an error too.
    fn advance_observed(&mut self, generations: u64, observer: &dyn Observer) -> Result<u64>;

    /// The board as it is now.
    fn board(&mut self) -> &Board;

    /// Advances by `generations`.
    fn advance(&mut self, generations: u64) -> Result<()> {
        self.advance_observed(generations, &()).map(drop)
    }

    /// The number of live cells.
    fn population(&mut self) -> u64 {
        self.board().population(&Workers::one())
    }

    /// Ends the engine and gives its board back, with no copy.
    fn into_board(self: Box<Self>) -> Board;

    /// The instruction set that it runs on.
    fn isa(&self) -> Isa {
        Isa::Portable
    }

    /// The most threads that it uses.
    fn threads(&self) -> usize {
        1
    }
}

/// Follows a running engine, and can stop it. `()` is the observer that does neither.
///
/// Its methods are called often and from any thread, so they should be quick.
pub trait Observer: Sync {
    /// Work worth `generations` has been done since the last call. On a large board that is a fraction.
    fn progressed(&self, generations: f64) {
        let _ = generations;
    }

    /// Whether the engine should return as soon as its board is at a whole generation.
    fn should_stop(&self) -> bool {
        false
    }
}

impl Observer for () {}

/// How an engine is to run. The default is Life on a plane, on every core, with the best instructions.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Settings {
    /// The rule.
    pub rule: Rule,
    /// How the board's edges are joined.
    pub topology: Topology,
    /// The instruction set, for engines that have a choice.
    pub isa: Isa,
    /// The threads.
    pub workers: Workers,
}

impl Settings {
    /// These settings with another rule.
    pub fn with_rule(self, rule: Rule) -> Self {
        Self { rule, ..self }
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
}
