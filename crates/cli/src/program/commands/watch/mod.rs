//! `swarlife watch`: a live view in the terminal, in which patterns can be drawn.
//!
//! The [`worker`] thread advances the world, so that keys work at once however long a generation takes.
//! The [`session`] passes keys on to the [`controls`] of the view, or to the [`editor`] that holds the world.
//! [`screen`] draws the worker's pictures, with the [`footer`] below them.

mod controls;
mod editor;
mod footer;
mod screen;
mod session;
mod worker;

use anyhow::{Context, Result, bail};
use clap::Args;
use controls::Controls;
use editor::Editor;
use ratatui::DefaultTerminal;
use ratatui::crossterm::event::{self, Event, KeyCode, KeyEventKind, KeyModifiers};
use ratatui::crossterm::execute;
use screen::Screen;
use session::{Focus, Session};
use std::io::{IsTerminal, stdin, stdout};
use std::mem::ManuallyDrop;
use std::sync::mpsc::channel;
use std::sync::{Arc, Mutex};
use std::time::Duration;
use swarlife_runner::args::{EngineArguments, NoiseArguments, UsageError, WorldArguments};
use swarlife_runner::report::messages::say;
use swarlife_runner::{input, signals};
use worker::Worker;

/// The Ctrl-C key. In raw mode the terminal delivers it as a key press, and sends no signal.
const CONTROL_C: (KeyModifiers, KeyCode) = (KeyModifiers::CONTROL, KeyCode::Char('c'));

#[derive(Args)]
pub struct WatchArguments {
    /// Show the first generation, and wait for the space bar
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
///
/// The terminal itself is never dropped, because ratatui would then panic if the window has been closed.
struct TerminalGuard(ManuallyDrop<DefaultTerminal>);

impl Drop for TerminalGuard {
    fn drop(&mut self) {
        execute!(stdout(), event::DisableMouseCapture).ok();
        self.0.show_cursor().ok();
        ratatui::try_restore().ok();
    }
}

/// Runs the `watch` command, until the user quits or a signal arrives.
pub fn watch(arguments: &WatchArguments) -> Result<()> {
    if !stdout().is_terminal() {
        bail!(UsageError::new("watch needs a terminal; render writes pictures to files"));
    }
    let world = &arguments.world;
    let builder = arguments.engine.builder()?.noise_choices(arguments.noise.choices());
    let is_blank = world.input.is_none() && !world.is_soup() && stdin().is_terminal();
    let mut universe =
        if is_blank { input::blank(world, builder)? } else { input::load(world, builder, false)? };
    universe.start()?;
    let mut controls = Controls::new(universe.area()?, arguments.paused);
    if is_blank {
        controls.start_drawing();
    }
    let screen = Screen::new(universe.metadata().world(None), universe.bounds());
    let editor = Arc::new(Mutex::new(Editor::new(universe)));
    let worker = Worker::start(editor.clone())?;
    let mut session = Session::new(editor, controls);

    let _deferred = signals::defer();
    let outcome = interact(&mut session, &screen, worker);
    session.close()?.into_iter().for_each(say);
    outcome
}

/// Takes over the terminal, and shows the pictures of `worker` and obeys the user until the session ends.
fn interact(session: &mut Session, screen: &Screen, worker: Worker) -> Result<()> {
    let terminal = ratatui::try_init().context("cannot take over the terminal")?;
    let mut terminal = TerminalGuard(ManuallyDrop::new(terminal));
    execute!(stdout(), event::EnableMouseCapture)?;
    // Reading from a terminal that has been closed never returns, so it gets a thread of its own.
    let (sender, events) = channel();
    std::thread::Builder::new().spawn(move || while sender.send(event::read()).is_ok() {})?;
    let (mut picture, mut is_stale) = (None, true);
    while session.focus != Focus::Finished {
        signals::check()?;
        if let Some(newer) = worker.latest()? {
            session.controls.area = newer.area;
            picture = Some(newer);
            is_stale = true;
        }
        if std::mem::take(&mut is_stale) {
            session.controls.resize(screen::pixels(terminal.0.size()?));
            worker.request(session.request());
            terminal.0.draw(|frame| screen.draw(frame, session, picture.as_ref()))?;
        }
        let Ok(event) = events.recv_timeout(Duration::from_millis(8)) else { continue };
        match event? {
            Event::Key(key) if key.kind == KeyEventKind::Release => {}
            Event::Key(key) if (key.modifiers, key.code) == CONTROL_C => {
                signals::adopt(signals::Signal::INTERRUPT);
            }
            Event::Key(key) if key.modifiers == KeyModifiers::CONTROL => {}
            Event::Key(key) => session.press(key.code),
            Event::Mouse(mouse) if mouse.kind == event::MouseEventKind::Moved => continue,
            Event::Mouse(mouse) => session.point(mouse),
            _ => {}
        }
        is_stale = true;
    }
    Ok(())
}
