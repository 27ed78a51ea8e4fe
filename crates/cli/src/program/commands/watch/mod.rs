//! `swarlife watch`: a live view in the terminal.
//!
//! The [`worker`] owns the world, so keys work at once however long a generation takes.
//! [`controls`] turns keys into requests for it, and [`screen`] draws what it sends back.

mod controls;
mod screen;
mod worker;

use anyhow::{Context, Result, bail};
use clap::Args;
use controls::Controls;
use ratatui::DefaultTerminal;
use ratatui::crossterm::event::{self, Event, KeyCode, KeyEventKind, KeyModifiers};
use std::io::IsTerminal;
use std::time::Duration;
use swarlife_runner::args::{EngineArguments, NoiseArguments, UsageError, WorldArguments};
use swarlife_runner::{input, signals};
use worker::Worker;

/// The Ctrl-C key. In raw mode the terminal delivers it as a key press, and sends no signal.
const CONTROL_C: (KeyModifiers, KeyCode) = (KeyModifiers::CONTROL, KeyCode::Char('c'));

#[derive(Args)]
pub struct WatchArguments {
    /// Start paused
    #[arg(long)]
    paused: bool,

    #[command(flatten, next_help_heading = "World")]
    world: WorldArguments,

    #[command(flatten, next_help_heading = "Noise")]
    noise: NoiseArguments,

    #[command(flatten, next_help_heading = "Engine")]
    engine: EngineArguments,
}

/// A guard that restores the terminal when it is dropped. ratatui restores it after a panic.
struct TerminalGuard(DefaultTerminal);

impl Drop for TerminalGuard {
    fn drop(&mut self) {
        self.0.show_cursor().ok();
        ratatui::try_restore().ok();
    }
}

/// Runs the `watch` command, until the user quits or a signal arrives.
pub fn watch(arguments: &WatchArguments) -> Result<()> {
    if !std::io::stdout().is_terminal() {
        bail!(UsageError::new("watch needs a terminal; render writes pictures to files"));
    }
    let builder = arguments.engine.builder()?.noise_choices(arguments.noise.choices());
    let mut universe = input::load(&arguments.world, builder, false)?;
    universe.start()?;
    let mut controls = Controls::new(universe.area()?, arguments.paused);
    let screen = screen::Screen::new(universe.metadata().world(None), universe.bounds());
    let worker = Worker::start(universe)?;

    let _deferred = signals::defer();
    let mut terminal = TerminalGuard(ratatui::try_init().context("cannot take over the terminal")?);
    let (mut picture, mut is_stale) = (None, true);
    loop {
        signals::check()?;
        if let Some(newer) = worker.latest()? {
            controls.area = newer.area;
            picture = Some(newer);
            is_stale = true;
        }
        if std::mem::take(&mut is_stale) {
            controls.resize(screen::pixels(terminal.0.size()?));
            worker.request(controls.request());
            terminal.0.draw(|frame| screen.draw(frame, &controls, picture.as_ref()))?;
        }
        if !event::poll(Duration::from_millis(8))? {
            continue;
        }
        is_stale = true;
        match event::read()? {
            Event::Key(key) if key.kind == KeyEventKind::Release => {}
            Event::Key(key) if (key.modifiers, key.code) == CONTROL_C => {
                signals::adopt(signals::Signal::INTERRUPT);
            }
            Event::Key(key) if matches!(key.code, KeyCode::Char('q') | KeyCode::Esc) => {
                return Ok(());
            }
            Event::Key(key) => controls.press(key.code),
            _ => {}
        }
    }
}
