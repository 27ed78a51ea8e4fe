//! Who takes part: an engine in this process, or another program.

use crate::invalid;
use crate::program::Program;
use std::sync::Arc;
use swarlife_core::{
    Board, Device, DeviceInfo, Engine, Error, Plane, PlaneEngine, Result, Settings,
};
use swarlife_engines::Entry;
use swarlife_universe::shared::{settings_of, start_with};
use swarlife_universe::{Builder, Universe};

type StartOnBoard = dyn Fn(Board, &Settings) -> Result<Box<dyn Engine>>;
type StartOnPlane = dyn Fn(Plane, &Settings) -> Result<Box<dyn PlaneEngine>>;
type Claim = dyn Fn(&Settings) -> bool;

/// Something that can be checked and timed.
#[derive(Clone)]
pub struct Contender {
    pub(crate) name: String,
    pub(crate) kind: Kind,
    claim: Option<Arc<Claim>>,
    takes_any_world: bool,
    pub(crate) writes_its_board: bool,
}

#[derive(Clone)]
pub(crate) enum Kind {
    /// With a device, it runs there whatever the settings say.
    BuiltIn(Entry, Option<DeviceInfo>),
    OnBoards(Arc<StartOnBoard>),
    OnThePlane(Arc<StartOnPlane>),
    Program(Program),
}

/// A contender's word that it does not run a world. Unlike a failure, that is its right.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct Refusal(String);

impl From<Entry> for Contender {
    fn from(entry: Entry) -> Self {
        Self::new(entry.name(), Kind::BuiltIn(entry, None))
    }
}

impl Contender {
    /// `auto`, and then each of swarlife's engines that run on any machine.
    pub fn built_in() -> Vec<Self> {
        let engines = swarlife_engines::all().iter().copied();
        [swarlife_engines::auto()].into_iter().chain(engines).map(Self::from).collect()
    }

    /// The gpu engine on each device that `allowed` allows, which loads their drivers. The best is
    /// called `gpu`, and the others have names such as `gpu-wgpu:0`.
    pub fn gpus(allowed: Device) -> Vec<Self> {
        let engine = swarlife_engines::gpu();
        let contender = |(index, info): (usize, DeviceInfo)| {
            let name = if index == 0 {
                engine.name().to_owned()
            } else {
                format!("{}-{}", engine.name(), info.device)
            };
            Self::new(&name, Kind::BuiltIn(engine, Some(info)))
        };
        swarlife_engines::survey(allowed).devices.into_iter().enumerate().map(contender).collect()
    }

    fn new(name: &str, kind: Kind) -> Self {
        Self {
            name: name.to_owned(),
            kind,
            claim: None,
            takes_any_world: false,
            writes_its_board: false,
        }
    }

    /// An engine for bounded boards. On a rule or topology that it cannot run, `start` should fail
    /// with [`Error::Unsupported`] or [`Error::Invalid`]. Any other error is a fault.
    pub fn on_boards<E: Engine + 'static>(
        name: &str,
        start: impl Fn(Board, &Settings) -> Result<E> + 'static,
    ) -> Self {
        Self::new(
            name,
            Kind::OnBoards(Arc::new(move |board, settings| Ok(Box::new(start(board, settings)?)))),
        )
    }

    /// An engine for the infinite plane, likewise.
    pub fn on_the_plane<E: PlaneEngine + 'static>(
        name: &str,
        start: impl Fn(Plane, &Settings) -> Result<E> + 'static,
    ) -> Self {
        Self::new(
            name,
            Kind::OnThePlane(Arc::new(move |cells, settings| {
                Ok(Box::new(start(cells, settings)?))
            })),
        )
    }

    /// Says in advance which rules and topologies an engine runs. It is then given no others, and
    /// any failure to start on one of them is a fault.
    pub fn supporting(self, claim: impl Fn(&Settings) -> bool + 'static) -> Self {
        Self { claim: Some(Arc::new(claim)), ..self }
    }

    /// Says that an engine heeds [`Settings::any_rule`] and [`Settings::tube`]. Without this it is given
    /// only rules that count neighbours, and no tubes.
    pub fn taking_any_world(self) -> Self {
        Self { takes_any_world: true, ..self }
    }

    /// Another program, which must print the final population as its last number.
    ///
    /// `template` is split into words by a shell's rules of quoting, but no shell runs it. It must have
    /// `{generations}`, and the name of a format such as `{rle}`, which stands for the board's file. It
    /// may have `{rule}`, `{width}`, `{height}`, `{topology}`, `{threads}`, `{ranks}` and `{memory}`, in MiB.
    /// A JSON field `population` is taken in place of the last number.
    pub fn command(name: &str, template: &str) -> Result<Self> {
        let program = Program::new(template).map_err(invalid)?;
        Ok(Self::new(name, Kind::Program(program)))
    }

    /// Says that a [command](Self::command) writes its final board, in any format, so that it can be verified.
    /// It goes to the file `{output}`, or without that to standard output.
    pub fn writing_its_board(self) -> Self {
        Self { writes_its_board: true, ..self }
    }

    pub(crate) fn program(&self) -> Option<&Program> {
        if let Kind::Program(program) = &self.kind { Some(program) } else { None }
    }

    /// Golly's QuickLife and HashLife, as `bgolly` and `bgolly-hashlife`, if `bgolly` is on the `PATH`.
    pub fn golly() -> Vec<Self> {
        let named = |(name, program)| Self::new(name, Kind::Program(program));
        Program::golly().into_iter().map(named).collect()
    }

    /// Its name in tables.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The table's entry, if it is one of swarlife's engines.
    pub fn entry(&self) -> Option<Entry> {
        match self.kind {
            Kind::BuiltIn(entry, _) => Some(entry),
            _ => None,
        }
    }

    pub(crate) fn device(&self) -> Option<&DeviceInfo> {
        match &self.kind {
            Kind::BuiltIn(_, device) => device.as_ref(),
            _ => None,
        }
    }

    /// For the universes that it is to run.
    pub(crate) fn builder(&self, settings: &Settings) -> Builder {
        let device = self.device().map_or(settings.device, |info| info.device);
        let builder = Builder::default().machine(settings).device(device);
        self.entry().into_iter().fold(builder, Builder::engine)
    }

    /// Fails with a [`Refusal`] if it does not run such a world.
    pub(crate) fn start(&self, universe: &mut Universe) -> anyhow::Result<()> {
        let refuse = |reason: &str| Err(Refusal(reason.to_owned()).into());
        if self.claim.as_ref().is_some_and(|claim| !claim(settings_of(universe))) {
            return refuse("it does not run this rule and topology");
        }
        // An engine that was written before these existed would run another rule or world instead.
        let settings = settings_of(universe);
        let is_plain =
            settings.any_rule().as_outer_totalistic().is_some() && settings.tube.is_none();
        if !is_plain && !self.takes_any_world && self.entry().is_none() {
            return refuse("it takes only rules that count neighbours, and no tubes");
        }
        let (no_board, no_plane) =
            ("it runs only on the infinite plane", "it needs a bounded board");
        let started = match &self.kind {
            Kind::BuiltIn(entry, _) => {
                return match universe.is_supported_by(*entry) {
                    Ok(()) => Ok(universe.start()?),
                    Err(unsupported) => refuse(&format!("it {}", unsupported.cause)),
                };
            }
            Kind::OnBoards(_) if universe.bounds().is_none() => return refuse(no_plane),
            Kind::OnThePlane(_) if universe.bounds().is_some() => return refuse(no_board),
            Kind::OnBoards(start) => start_with(universe, &**start, |_, _| Err(invalid(no_plane))),
            Kind::OnThePlane(start) => {
                start_with(universe, |_, _| Err(invalid(no_board)), &**start)
            }
            Kind::Program(_) => return refuse("another program does not show its cells"),
        };
        match started {
            Err(Error::Unsupported(reason) | Error::Invalid(reason)) if self.claim.is_none() => {
                refuse(&reason)
            }
            started => Ok(started.map_err(swarlife_universe::Error::from)?),
        }
    }
}
