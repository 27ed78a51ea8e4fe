//! How far a run has come: a bar on a terminal, and an occasional line elsewhere.

use crate::report::messages::say;
use crate::signals;
use indicatif::{HumanDuration, ProgressBar, ProgressDrawTarget, ProgressStyle};
use std::io::IsTerminal;
use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::{Duration, Instant};
use swarlife_core::Observer;
use swarlife_universe::Monitor;
use swarlife_universe::shared::words::{grouped, scaled};

const TICK: Duration = Duration::from_millis(200);
/// Off a terminal the wait between lines doubles from the first of these up to the second.
const PLAIN_LINES: Range<Duration> = Duration::from_secs(10)..Duration::from_secs(600);
/// Wrappers such as `timeout` deliver one signal twice, which must not count as a second Ctrl-C.
const TICKS_BEFORE_IMPATIENCE: u32 = 4;

/// Counts the generations that an engine reports, and stops it on a signal or at a deadline.
/// Drawing is left to a thread of its own.
pub struct Progress {
    done: Monitor,
    /// What is counted, such as "generation".
    noun: &'static str,
    generations: Range<u64>,
    start: Instant,
    /// In microseconds from the start.
    deadline: AtomicU64,
    /// A deadline counts only once something has been done, or a short one would stall the run.
    has_progressed: AtomicBool,
    is_saving: AtomicBool,
    /// Made at the first tick on a terminal, so that a quick run shows none.
    bar: OnceLock<ProgressBar>,
}

impl Observer for Progress {
    fn progressed(&self, generations: f64) {
        self.done.progressed(generations);
        self.has_progressed.store(true, Relaxed);
    }

    fn should_stop(&self) -> bool {
        signals::received().is_some() || self.is_overdue()
    }

    fn warned(&self, message: &str) {
        match self.bar.get() {
            Some(bar) => bar.suspend(|| say(format_args!("warning: {message}"))),
            None => say(format_args!("warning: {message}")),
        }
    }
}

impl Progress {
    /// Shows the progress of `work`, which is to go through `generations`, unless `quiet`.
    pub fn show<R>(generations: Range<u64>, quiet: bool, work: impl FnOnce(&Self) -> R) -> R {
        Self::show_counting("generation", generations, quiet, work)
    }

    /// The same, for work that is not counted in generations.
    pub fn show_counting<R>(
        noun: &'static str,
        generations: Range<u64>,
        quiet: bool,
        work: impl FnOnce(&Self) -> R,
    ) -> R {
        let (done, has_progressed, is_saving, bar) = Default::default();
        let (start, deadline) = (Instant::now(), u64::MAX.into());
        let progress =
            &Self { done, noun, generations, start, deadline, has_progressed, is_saving, bar };
        std::thread::scope(|scope| {
            // Dropping the sender is the signal to finish.
            let (_working, finished) = channel();
            // If no thread can be had, the run goes on unwatched.
            let tick = move || progress.tick_until(&finished, quiet);
            std::thread::Builder::new().spawn_scoped(scope, tick).ok();
            work(progress)
        })
    }

    pub(crate) fn stop_after(&self, wait: Option<Duration>) {
        let deadline = wait.map(|wait| self.start.elapsed().saturating_add(wait).as_micros());
        self.deadline
            .store(deadline.and_then(|it| it.try_into().ok()).unwrap_or(u64::MAX), Relaxed);
        self.has_progressed.store(false, Relaxed);
    }

    pub(crate) fn stop(&self) {
        self.deadline.store(0, Relaxed);
    }

    pub(crate) fn is_overdue(&self) -> bool {
        let deadline = self.deadline.load(Relaxed);
        deadline != u64::MAX
            && self.has_progressed.load(Relaxed)
            && self.start.elapsed().as_micros() >= deadline.into()
    }

    pub(crate) fn while_saving<R>(&self, save: impl FnOnce() -> R) -> R {
        self.is_saving.store(true, Relaxed);
        let outcome = save();
        self.is_saving.store(false, Relaxed);
        outcome
    }

    fn tick_until(&self, finished: &Receiver<()>, quiet: bool) {
        let is_terminal = std::io::stderr().is_terminal()
            && std::env::var_os("TERM").is_none_or(|name| name != "dumb");
        let mut ticks_since_signal = 0;
        let (mut next_line, mut wait) = (PLAIN_LINES.start, PLAIN_LINES.start);
        while finished.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
            ticks_since_signal += u32::from(signals::received().is_some());
            if ticks_since_signal == TICKS_BEFORE_IMPATIENCE {
                signals::allow_impatience();
            }
            let (share, text) = self.describe();
            if !quiet && is_terminal {
                let bar = self.bar.get_or_init(new_bar);
                bar.set_position((share * 1000.0) as u64);
                bar.set_message(text);
            } else if !quiet && self.start.elapsed() >= next_line {
                say(format_args!("{:.0}% {text}", 100.0 * share));
                wait = PLAIN_LINES.end.min(2 * wait);
                next_line += wait;
            }
        }
        self.bar.get().inspect(|bar| bar.finish_and_clear());
    }

    fn describe(&self) -> (f64, String) {
        let Range { start, end } = self.generations;
        let total = (end - start) as f64;
        let done = self.done.generations().min(total);
        let rate = done / self.start.elapsed().as_secs_f64();
        let left = Duration::try_from_secs_f64((total - done) / rate).ok();
        let ending = match left.filter(|left| left.as_secs() < 1 << 32) {
            _ if self.is_saving.load(Relaxed) => ", saving".to_owned(),
            Some(left) => format!(", {:#} left", HumanDuration(left)),
            None => String::new(),
        };
        let generation = grouped(end.min(start.saturating_add(done as u64)));
        // A search for a cycle may have no limit.
        let target = if end == u64::MAX { String::new() } else { format!(" of {}", grouped(end)) };
        let text = match signals::received() {
            Some(_) => "stopping; another Ctrl-C quits without saving".to_owned(),
            None => format!("{} {generation}{target}, {}/s{ending}", self.noun, scaled(rate)),
        };
        (done / total.max(1.0), text)
    }
}

/// It has no colours, so `NO_COLOR` changes nothing.
fn new_bar() -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:20} {percent:>3}% {wide_msg}")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::with_draw_target(Some(1000), ProgressDrawTarget::stderr()).with_style(style)
}
