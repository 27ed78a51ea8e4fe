//! Progress reports: a bar on a terminal, and an occasional line of text elsewhere.

use crate::report::messages::say;
use crate::signals;
use indicatif::{HumanDuration, ProgressBar, ProgressDrawTarget, ProgressStyle};
use std::collections::HashSet;
use std::io::IsTerminal;
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};
use swarlife_core::Observer;
use swarlife_universe::Monitor;
use swarlife_universe::printing::{grouped, scaled};

/// The interval at which the display thread wakes up.
const TICK: Duration = Duration::from_millis(200);
/// The shortest and longest waits between lines of progress when standard error is not a terminal.
/// The wait doubles after each line.
const PLAIN_LINES: Range<Duration> = Duration::from_secs(10)..Duration::from_secs(600);
/// The ticks after a first signal before another Ctrl-C quits at once. Wrappers such as `timeout`
/// deliver one signal twice, which must not count as a second Ctrl-C.
const TICKS_BEFORE_FORCED_QUIT: u32 = 4;

/// An observer that counts the generations that an engine reports, and asks it to stop on a signal
/// or at a deadline. A separate thread displays the count.
pub struct ProgressTracker {
    /// The amount of work that has been reported so far.
    done: Monitor,
    /// The name of the unit that is counted, such as "generation".
    noun: &'static str,
    /// The values of the count at the start and at the end. An end of `u64::MAX` means no limit.
    generations: Range<u64>,
    start: Instant,
    /// The time at which to stop the engine, in microseconds from `start`, or `u64::MAX` for never.
    deadline: AtomicU64,
    /// Whether any work has been done since the deadline was set. The deadline applies only then,
    /// since a short one would otherwise stall the run.
    has_progressed: AtomicBool,
    is_saving: AtomicBool,
    /// The terminal's progress bar. It is made at the first tick, so that a quick run shows none.
    bar: OnceLock<ProgressBar>,
    /// The warnings that have been printed. The `ensemble` command has an engine for each board,
    /// and all of them may give the same one.
    warnings: Mutex<HashSet<String>>,
}

impl Observer for ProgressTracker {
    fn progressed(&self, generations: f64) {
        self.done.progressed(generations);
        self.has_progressed.store(true, Relaxed);
    }

    fn should_stop(&self) -> bool {
        signals::received().is_some() || self.is_overdue()
    }

    fn warned(&self, message: &str) {
        let mut printed = self.warnings.lock().unwrap_or_else(PoisonError::into_inner);
        if !printed.insert(message.to_owned()) {
            return;
        }
        match self.bar.get() {
            Some(bar) => bar.suspend(|| say(format_args!("warning: {message}"))),
            None => say(format_args!("warning: {message}")),
        }
    }
}

impl ProgressTracker {
    /// Calls `work` with a tracker, and shows its progress through `generations` on standard error
    /// unless `quiet` is set.
    pub fn show<R>(generations: Range<u64>, quiet: bool, work: impl FnOnce(&Self) -> R) -> R {
        Self::show_counting("generation", generations, quiet, work)
    }

    /// Calls `work` and shows its progress like [`Self::show`], but counts in the unit `noun`, such
    /// as "soup", over the range `generations`.
    pub fn show_counting<R>(
        noun: &'static str,
        generations: Range<u64>,
        quiet: bool,
        work: impl FnOnce(&Self) -> R,
    ) -> R {
        let progress = &Self {
            done: Monitor::default(),
            noun,
            generations,
            start: Instant::now(),
            deadline: u64::MAX.into(),
            has_progressed: false.into(),
            is_saving: false.into(),
            bar: OnceLock::new(),
            warnings: Mutex::default(),
        };
        std::thread::scope(|scope| {
            // Dropping the sender tells the display thread to finish.
            let (_working, finished) = channel();
            // If the thread cannot be spawned, the work goes on without a display.
            let tick = move || progress.tick_until(&finished, quiet);
            std::thread::Builder::new().spawn_scoped(scope, tick).ok();
            work(progress)
        })
    }

    /// Sets the deadline for stopping the engine to `wait` from now. `None` removes the deadline.
    pub(crate) fn stop_after(&self, wait: Option<Duration>) {
        let deadline = wait.map(|wait| self.start.elapsed().saturating_add(wait).as_micros());
        self.deadline
            .store(deadline.and_then(|it| it.try_into().ok()).unwrap_or(u64::MAX), Relaxed);
        self.has_progressed.store(false, Relaxed);
    }

    /// Asks the engine to stop as soon as it has made any progress, by moving the deadline into the
    /// past.
    pub(crate) fn stop(&self) {
        self.deadline.store(0, Relaxed);
    }

    /// Returns whether the deadline has passed, and some work has been done since it was set.
    pub(crate) fn is_overdue(&self) -> bool {
        let deadline = self.deadline.load(Relaxed);
        deadline != u64::MAX
            && self.has_progressed.load(Relaxed)
            && self.start.elapsed().as_micros() >= deadline.into()
    }

    /// Calls `save`, and shows "saving" in place of the time left while it runs.
    pub(crate) fn while_saving<R>(&self, save: impl FnOnce() -> R) -> R {
        self.is_saving.store(true, Relaxed);
        let outcome = save();
        self.is_saving.store(false, Relaxed);
        outcome
    }

    /// Updates the display at every tick until the sender of `finished` is dropped. Shortly after a
    /// signal it also lets a second Ctrl-C quit at once, even if `quiet` is set.
    fn tick_until(&self, finished: &Receiver<()>, quiet: bool) {
        let is_terminal = std::io::stderr().is_terminal()
            && std::env::var_os("TERM").is_none_or(|name| name != "dumb");
        let mut ticks_since_signal = 0;
        let (mut next_line, mut wait) = (PLAIN_LINES.start, PLAIN_LINES.start);
        while finished.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
            ticks_since_signal += u32::from(signals::received().is_some());
            if ticks_since_signal == TICKS_BEFORE_FORCED_QUIT {
                signals::allow_forced_quit();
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
        if let Some(bar) = self.bar.get() {
            bar.finish_and_clear();
        }
    }

    /// Returns the fraction of the work that is done, and a status text with the rate and time
    /// left.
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

/// Makes a progress bar of 1,000 steps on standard error. It has no colours, so `NO_COLOR` needs no
/// handling.
fn new_bar() -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:20} {percent:>3}% {wide_msg}")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::with_draw_target(Some(1000), ProgressDrawTarget::stderr()).with_style(style)
}
