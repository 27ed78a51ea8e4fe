//! What every engine offers, and what it is given.

use crate::{
    Board, Device, DeviceInfo, Error, Isa, Plane, Result, Rule, Sampler, Topology, Workers,
};

/// An algorithm that holds a bounded board and advances it.
///
/// An engine may keep the cells in any form between calls, so it should be asked for many
/// generations at once, and for its board only when that is needed.
///
/// A GPU can fail, and take the cells with it. Then the methods whose names start with `try_`
/// return an error, and their namesakes without it panic. On the CPU both kinds always succeed.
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

    /// Like [`Engine::advance_observed`], and gives `sampler` the populations that it asks for.
    ///
    /// By default it stops at each. An engine that can count on the way does better.
    fn advance_sampled(
        &mut self,
        generations: u64,
        sampler: &mut Sampler<'_>,
        observer: &dyn Observer,
    ) -> Result<u64> {
        let (done, outcome) = sampler.drive(
            self,
            generations,
            |engine, generations| split(engine.advance_observed(generations, observer)),
            |engine| Ok(engine.try_population()?.into()),
        );
        outcome.map(|()| done)
    }

    /// The number of live cells.
    fn population(&mut self) -> u64 {
        self.board().population(&Workers::one())
    }

    /// Ends the engine and gives its board back, with no copy.
    fn into_board(self: Box<Self>) -> Board;

    /// [`Engine::board`], or the error of a device that has failed.
    fn try_board(&mut self) -> Result<&Board> {
        Ok(self.board())
    }

    /// [`Engine::population`], or the error of a device that has failed.
    fn try_population(&mut self) -> Result<u64> {
        Ok(self.population())
    }

    /// [`Engine::into_board`], or the error of a device that has failed.
    fn try_into_board(self: Box<Self>) -> Result<Board> {
        Ok(self.into_board())
    }

    /// The GPU that it runs on, or none on the CPU.
    fn device(&self) -> Option<&DeviceInfo> {
        None
    }

    /// The instruction set that it runs on.
    fn isa(&self) -> Isa {
        Isa::Portable
    }

    /// The most threads that it uses.
    fn threads(&self) -> usize {
        1
    }

    /// Whether it has left out work, so that its rate of cell updates is only an effective one.
    fn has_skipped_cells(&self) -> bool {
        false
    }
}

/// An algorithm that holds cells on the infinite plane and advances them. See [`Engine`] too.
pub trait PlaneEngine: Send {
    /// The name by which `--engine` chooses it.
    fn name(&self) -> &str;

    /// Advances by `generations`, or by fewer if `observer` asks to stop, and returns how many.
    ///
    /// After an error, such as a lack of memory, the cells are at some earlier whole generation.
    fn advance_observed(&mut self, generations: u64, observer: &dyn Observer) -> Result<u64>;

    /// A copy of the cells as they are now, in whichever form suits the engine.
    fn cells(&mut self) -> Result<Plane>;

    /// Advances by `generations`.
    fn advance(&mut self, generations: u64) -> Result<()> {
        self.advance_observed(generations, &()).map(drop)
    }

    /// See [`Engine::advance_sampled`].
    fn advance_sampled(
        &mut self,
        generations: u64,
        sampler: &mut Sampler<'_>,
        observer: &dyn Observer,
    ) -> Result<u64> {
        let (done, outcome) = sampler.drive(
            self,
            generations,
            |engine, generations| split(engine.advance_observed(generations, observer)),
            Self::population,
        );
        outcome.map(|()| done)
    }

    /// The number of live cells.
    fn population(&mut self) -> Result<u128> {
        Ok(self.cells()?.population())
    }

    /// The instruction set that it runs on.
    fn isa(&self) -> Isa {
        Isa::Portable
    }

    /// The most threads that it uses.
    fn threads(&self) -> usize {
        1
    }
}

/// Calls `step` for each generation, as [`Engine::advance_observed`] requires.
pub(crate) fn repeat(
    generations: u64,
    observer: &dyn Observer,
    mut step: impl FnMut() -> Result<()>,
) -> Result<u64> {
    let mut done = 0;
    while done < generations && !observer.should_stop() {
        step()?;
        observer.progressed(1.0);
        done += 1;
    }
    Ok(done)
}

fn split(outcome: Result<u64>) -> (u64, Result<()>) {
    outcome.map_or_else(|error| (0, Err(error)), |done| (done, Ok(())))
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

    /// The run goes on, but its user should know of something, such as a GPU that cannot be used.
    fn warned(&self, message: &str) {
        let _ = message;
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
    /// The most bytes for what grows with a pattern: tiles and nodes. None is what the machine has.
    pub max_memory: Option<u64>,
    /// The GPU for the engines that can use one. By default they use none.
    pub device: Device,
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
        if self.rule.next_state(false, 0) {
            return Err(Error::Invalid(format!(
                "{} has B0, which fills empty space, so {needed_by} cannot run it; use a bounded board and the dense engine",
                self.rule
            )));
        }
        Ok(())
    }
}
