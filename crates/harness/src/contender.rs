//! The contenders that are checked and timed: engines in this process, and other programs.

use crate::errors::invalid;
use crate::program::ExternalProgram;
use crate::workload::Workload;
use std::sync::Arc;
use swarlife_core::Family;
use swarlife_core::{
    Board, Device, DeviceInfo, Engine, Error, Plane, PlaneEngine, Result, Settings,
};
use swarlife_engines::Entry;
use swarlife_universe::{Builder, Universe};

type StartOnBoard = dyn Fn(Board, &Settings) -> Result<Box<dyn Engine>>;
type StartOnPlane = dyn Fn(Plane, &Settings) -> Result<Box<dyn PlaneEngine>>;
/// A predicate that says whether an engine runs the rule and topology of some settings.
type SupportsSettings = dyn Fn(&Settings) -> bool;

/// An engine or an external program that can be checked and timed.
#[derive(Clone)]
pub struct Contender {
    pub(crate) name: String,
    pub(crate) kind: ContenderKind,
    /// The predicate given to [`Contender::supporting`], if any.
    supports: Option<Arc<SupportsSettings>>,
    /// Whether [`Contender::taking_any_world`] was called.
    takes_any_world: bool,
    /// Whether [`Contender::writing_its_board`] was called.
    pub(crate) writes_its_board: bool,
}

/// The ways in which an engine or program that is being measured can be run.
#[derive(Clone)]
pub(crate) enum ContenderKind {
    /// An engine of swarlife's own. If a device is given, the engine runs there whatever the
    /// settings say.
    BuiltIn(Entry, Option<DeviceInfo>),
    /// A user's engine for bounded boards, as the function that starts it.
    OnBoards(Arc<StartOnBoard>),
    /// A user's engine for the infinite plane, as the function that starts it.
    OnThePlane(Arc<StartOnPlane>),
    /// A program that runs in a child process.
    Program(ExternalProgram),
}

/// The error with which an engine or program declines a rule or topology that it does not support.
/// Unlike other errors, a refusal does not count as a fault.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct Refusal(String);

impl From<Entry> for Contender {
    fn from(entry: Entry) -> Self {
        Self::new(entry.name(), ContenderKind::BuiltIn(entry, None))
    }
}

impl Contender {
    /// Returns the `auto` engine, which chooses among the others, followed by each of swarlife's
    /// engines that run on any machine.
    pub fn built_in() -> Vec<Self> {
        let engines = swarlife_engines::all().iter().copied();
        [swarlife_engines::auto()].into_iter().chain(engines).map(Self::from).collect()
    }

    /// Returns the GPU engine, ready to be checked or timed, once for each device that `allowed`
    /// permits. Finding the devices loads their drivers. The one on the best device is called
    /// `gpu`, and the others have names such as `gpu-wgpu:0`.
    pub fn gpus(allowed: Device) -> Vec<Self> {
        let engine = swarlife_engines::gpu();
        let contender = |(index, info): (usize, DeviceInfo)| {
            let name = if index == 0 {
                engine.name().to_owned()
            } else {
                format!("{}-{}", engine.name(), info.device)
            };
            Self::new(&name, ContenderKind::BuiltIn(engine, Some(info)))
        };
        swarlife_engines::survey(allowed).devices.into_iter().enumerate().map(contender).collect()
    }

    fn new(name: &str, kind: ContenderKind) -> Self {
        Self {
            name: name.to_owned(),
            kind,
            supports: None,
            takes_any_world: false,
            writes_its_board: false,
        }
    }

    /// Wraps an engine for bounded boards so that it can be checked and timed. `start` creates it
    /// for each run.
    ///
    /// On a rule or topology that the engine cannot run, `start` should fail with
    /// [`Error::Unsupported`] or [`Error::Invalid`]. Any other error counts as a fault.
    pub fn on_boards<E: Engine + 'static>(
        name: &str,
        start: impl Fn(Board, &Settings) -> Result<E> + 'static,
    ) -> Self {
        let start: Arc<StartOnBoard> =
            Arc::new(move |board, settings| Ok(Box::new(start(board, settings)?)));
        Self::new(name, ContenderKind::OnBoards(start))
    }

    /// Wraps an engine for the infinite plane so that it can be checked and timed. `start` creates
    /// it for each run. Errors from `start` are treated as in [`Contender::on_boards`].
    pub fn on_the_plane<E: PlaneEngine + 'static>(
        name: &str,
        start: impl Fn(Plane, &Settings) -> Result<E> + 'static,
    ) -> Self {
        let start: Arc<StartOnPlane> =
            Arc::new(move |cells, settings| Ok(Box::new(start(cells, settings)?)));
        Self::new(name, ContenderKind::OnThePlane(start))
    }

    /// Declares which rules and topologies the engine runs: those for which `claim` returns true.
    /// The engine is then given no others, and any failure to start on one of them is a fault.
    pub fn supporting(self, claim: impl Fn(&Settings) -> bool + 'static) -> Self {
        Self { supports: Some(Arc::new(claim)), ..self }
    }

    /// Declares that the engine obeys [`Settings::any_rule`], for rules with two states and a 3x3
    /// neighbourhood, and [`Settings::tube`]. Without this
    /// it is given only outer-totalistic rules, which just count neighbours, and no tubes (worlds
    /// that are infinite in one direction only). It is never given a rule with more than two states.
    pub fn taking_any_world(self) -> Self {
        Self { takes_any_world: true, ..self }
    }

    /// Wraps an external program so that it can be checked and timed. It must print the final
    /// population, as a JSON field `population`, beside a word such as `population` or `alive`, or on a line of
    /// its own. Failing those, its last whole number is taken that is not marked as a time, a rate or a generation.
    /// A program is also right if the last number of its output is the population in every run.
    ///
    /// `template` is the command line. It is split into words by a shell's rules of quoting, but no
    /// shell runs it. It must contain `{generations}`, and the name of a format such as `{rle}`,
    /// which stands for the input file. It may contain `{rule}`, `{width}`, `{height}`,
    /// `{topology}`, `{threads}`, `{ranks}`, `{output}` and `{memory}`, which is in MiB.
    ///
    /// The program gets a rule with more than two states only if its format holds them. If that rule
    /// has a rule file, the file lies beside the input as `NAME.rule`.
    pub fn command(name: &str, template: &str) -> Result<Self> {
        let program = ExternalProgram::new(template).map_err(invalid)?;
        Ok(Self::new(name, ContenderKind::Program(program)))
    }

    /// Declares that a [command](Self::command) writes its final board, in any format, so that it
    /// can be verified. The board must go to the file `{output}`, or to standard output if the
    /// template has no `{output}`.
    pub fn writing_its_board(self) -> Self {
        Self { writes_its_board: true, ..self }
    }

    pub(crate) fn program(&self) -> Option<&ExternalProgram> {
        if let ContenderKind::Program(program) = &self.kind { Some(program) } else { None }
    }

    /// Returns Golly's QuickLife and HashLife, named `bgolly` and `bgolly-hashlife`. The list is
    /// empty if `bgolly` is not on the `PATH`. Under a rule with more than two states, both run
    /// Golly's algorithm for that rule.
    pub fn golly() -> Vec<Self> {
        let named = |(name, program)| Self::new(name, ContenderKind::Program(program));
        ExternalProgram::golly().into_iter().map(named).collect()
    }

    /// Returns the name that reports use for this engine or program.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Returns this engine's entry in swarlife's table of engines, or `None` if it is a user's
    /// engine or an external program.
    pub fn entry(&self) -> Option<Entry> {
        match self.kind {
            ContenderKind::BuiltIn(entry, _) => Some(entry),
            _ => None,
        }
    }

    /// Returns the GPU that this engine is tied to, if any.
    pub(crate) fn device(&self) -> Option<&DeviceInfo> {
        match &self.kind {
            ContenderKind::BuiltIn(_, device) => device.as_ref(),
            _ => None,
        }
    }

    /// Builds a simulation with a fresh copy of the cells, rule and topology of the task
    /// `workload`, for this engine to run. The engine does not start until [`Contender::start`] is
    /// called.
    pub(crate) fn universe(
        &self,
        workload: &Workload,
        settings: &Settings,
    ) -> anyhow::Result<Universe> {
        let device = self.device().map_or(settings.device, |info| info.device);
        let mut builder = Builder::default().machine(settings).device(device);
        if let Some(entry) = self.entry() {
            builder = builder.engine(entry);
        }
        builder =
            builder.rule(workload.metadata.any_rule()).generation(workload.first_generation());
        if let Some(tube) = workload.metadata.tube {
            builder = builder.tube(tube);
        }
        if let Some(bounds) = workload.bounds() {
            builder = builder.topology(bounds.topology);
        }
        Ok(builder.cells(workload.cells(&settings.workers)?)?)
    }

    /// Starts this engine on the cells of `universe`. Fails with a [`Refusal`] if it does not run
    /// that rule or topology, or is an external program.
    pub(crate) fn start(&self, universe: &mut Universe) -> anyhow::Result<()> {
        let refuse = |reason: &str| Err(Refusal(reason.to_owned()).into());
        // An engine from outside would silently run a family or a world that it does not know as
        // one that it does.
        let family = universe.rule().family();
        let is_from_outside = self.entry().is_none();
        if is_from_outside && !Family::TWO_STATE.contains(&family) {
            return refuse(&format!("it does not take {family}"));
        }
        if self.supports.as_ref().is_some_and(|supports| !supports(universe.settings())) {
            return refuse("it does not run this rule and topology");
        }
        let is_plain = family == Family::OuterTotalistic && universe.settings().tube.is_none();
        if is_from_outside && !is_plain && !self.takes_any_world {
            return refuse("it takes only rules that count neighbours, and no tubes");
        }
        if is_from_outside && universe.bounds().is_none() && universe.rule().has_b0() {
            return refuse("it does not take rules with B0 on the infinite plane");
        }
        let no_board = "it runs only on the infinite plane";
        let no_plane = "it needs a bounded board";
        let started = match &self.kind {
            ContenderKind::BuiltIn(entry, _) => {
                return match universe.is_supported_by(*entry) {
                    Ok(()) => Ok(universe.start()?),
                    Err(unsupported) => refuse(&format!("it {}", unsupported.cause)),
                };
            }
            ContenderKind::OnBoards(_) if universe.bounds().is_none() => return refuse(no_plane),
            ContenderKind::OnThePlane(_) if universe.bounds().is_some() => return refuse(no_board),
            ContenderKind::OnBoards(start) => {
                universe.start_with(&**start, |_, _| Err(invalid(no_plane)))
            }
            ContenderKind::OnThePlane(start) => {
                universe.start_with(|_, _| Err(invalid(no_board)), &**start)
            }
            ContenderKind::Program(_) => return refuse("another program does not show its cells"),
        };
        match started {
            Err(Error::Unsupported(reason) | Error::Invalid(reason)) if self.supports.is_none() => {
                refuse(&reason)
            }
            started => Ok(started.map_err(swarlife_universe::Error::from)?),
        }
    }
}
