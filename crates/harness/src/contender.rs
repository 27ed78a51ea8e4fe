//! Who takes part: an engine in this process, or another program.

use crate::invalid;
use crate::program::Program;
use std::sync::Arc;
use swarlife_core::{Board, Device, DeviceInfo, Engine, Plane, PlaneEngine, Result, Settings};
use swarlife_engines::Entry;
use swarlife_formats::Cells;
use swarlife_runner::Backend;
use swarlife_runner::local::{Local, OneProcess};

type Start = dyn Fn(Cells, &Settings) -> anyhow::Result<Local>;

/// Something that can be checked and timed.
#[derive(Clone)]
pub struct Contender {
    pub(crate) name: String,
    pub(crate) kind: Kind,
}

#[derive(Clone)]
pub(crate) enum Kind {
    BuiltIn(Entry),
    /// The gpu engine, on this device whatever the settings say.
    Gpu(DeviceInfo),
    Foreign(Arc<Start>),
    Program(Program),
}

impl From<Entry> for Contender {
    fn from(entry: Entry) -> Self {
        Self { name: entry.name().to_owned(), kind: Kind::BuiltIn(entry) }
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
        let engine = swarlife_engines::gpu().name();
        let contender = |(index, info): (usize, DeviceInfo)| Self {
            name: if index == 0 { engine.to_owned() } else { format!("{engine}-{}", info.device) },
            kind: Kind::Gpu(info),
        };
        swarlife_engines::survey(allowed).devices.into_iter().enumerate().map(contender).collect()
    }

    /// An engine for bounded boards. `start` should fail on a rule or topology that it cannot run.
    pub fn on_boards<E: Engine + 'static>(
        name: &str,
        start: impl Fn(Board, &Settings) -> Result<E> + 'static,
    ) -> Self {
        Self::foreign(name, move |cells, settings| match cells {
            Cells::Board(board) => {
                Ok(Local::on_board(board, settings, |board| Ok(Box::new(start(board, settings)?)))?)
            }
            _ => anyhow::bail!("it needs a bounded board"),
        })
    }

    /// An engine for the infinite plane, likewise.
    pub fn on_the_plane<E: PlaneEngine + 'static>(
        name: &str,
        start: impl Fn(Plane, &Settings) -> Result<E> + 'static,
    ) -> Self {
        Self::foreign(name, move |cells, settings| {
            let cells = match cells {
                Cells::Board(_) => anyhow::bail!("it runs only on the infinite plane"),
                Cells::Pattern(pattern) => Plane::Pattern(pattern),
                Cells::Tree(tree) => Plane::Tree(tree),
            };
            Ok(Local::on_plane(Box::new(start(cells, settings)?), settings))
        })
    }

    fn foreign(
        name: &str,
        start: impl Fn(Cells, &Settings) -> anyhow::Result<Local> + 'static,
    ) -> Self {
        Self { name: name.to_owned(), kind: Kind::Foreign(Arc::new(start)) }
    }

    /// Another program, which must print the final population as its last number.
    ///
    /// `template` is split into words by a shell's rules of quoting, but no shell runs it. It must have
    /// `{generations}`, and the name of a format such as `{rle}`, which stands for the board's file. It
    /// may have `{rule}`, `{width}`, `{height}`, `{topology}` and `{threads}`.
    pub fn command(name: &str, template: &str) -> Result<Self> {
        let program = Program::new(template).map_err(invalid)?;
        Ok(Self { name: name.to_owned(), kind: Kind::Program(program) })
    }

    /// Golly's QuickLife and HashLife, as `bgolly` and `bgolly-hashlife`, if `bgolly` is on the `PATH`.
    pub fn golly() -> Vec<Self> {
        let named = |(name, program): (&str, _)| Self {
            name: name.to_owned(),
            kind: Kind::Program(program),
        };
        Program::golly().into_iter().map(named).collect()
    }

    /// Its name in tables.
    pub fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn start(&self, cells: Cells, settings: &Settings) -> anyhow::Result<Local> {
        match &self.kind {
            Kind::BuiltIn(entry) => OneProcess.start(cells, *entry, settings),
            Kind::Gpu(info) => {
                let (gpu, settings) =
                    (swarlife_engines::gpu(), settings.clone().with_device(info.device));
                match cells {
                    Cells::Board(_) => gpu.supports(&settings)?,
                    _ => gpu.supports_the_plane(&settings)?,
                }
                OneProcess.start(cells, gpu, &settings)
            }
            Kind::Foreign(start) => start(cells, settings),
            Kind::Program(_) => anyhow::bail!("another program does not show its cells"),
        }
    }
}
