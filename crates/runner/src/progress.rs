//! How far a run has come: a bar on a terminal, and an occasional line elsewhere.

use crate::messages::{grouped, say, scaled};
use indicatif::{HumanDuration, ProgressBar, ProgressDrawTarget, ProgressStyle};
use std::io::IsTerminal;
use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::{Duration, Instant};
use swarlife_core::Observer;

const REDRAW: Duration = Duration::from_millis(200);
/// Off a terminal the wait between lines doubles from the first of these up to the second.
const PLAIN_LINES: Range<Duration> = Duration::from_secs(10)..Duration::from_secs(600);

/// Counts the generations that an engine reports. Drawing is left to a thread of its own.
pub struct Progress {
    /// The bits of an `f64`.
    done: AtomicU64,
    generations: Range<u64>,
}

impl Observer for Progress {
    fn progressed(&self, generations: f64) {
        self.done
            .fetch_update(Relaxed, Relaxed, |done| {
                Some((f64::from_bits(done) + generations).to_bits())
            })
            .ok();
    }
}

impl Progress {
    /// Shows the progress of `work`, which is to go through `generations`, unless `quiet`.
    pub fn show<R>(generations: Range<u64>, quiet: bool, work: impl FnOnce(&Self) -> R) -> R {
        let progress = &Self { done: AtomicU64::new(0), generations };
        std::thread::scope(|scope| {
            // Dropping the sender is the signal to finish.
            let (_working, finished) = channel();
            if !quiet {
                // If no thread can be had, the run goes on unwatched.
                std::thread::Builder::new()
                    .spawn_scoped(scope, move || progress.draw_until(&finished))
                    .ok();
            }
            work(progress)
        })
    }

    fn draw_until(&self, finished: &Receiver<()>) {
        let start = Instant::now();
        let is_terminal = std::io::stderr().is_terminal()
            && std::env::var_os("TERM").is_none_or(|name| name != "dumb");
        let mut bar = None;
        let mut wait = if is_terminal { REDRAW } else { PLAIN_LINES.start };
        while finished.recv_timeout(wait) == Err(RecvTimeoutError::Timeout) {
            let (share, text) = self.describe(start.elapsed());
            if is_terminal {
                let bar = bar.get_or_insert_with(new_bar);
                bar.set_position((share * 1000.0) as u64);
                bar.set_message(text);
            } else {
                say(format_args!("{:.0}% {text}", 100.0 * share));
                wait = PLAIN_LINES.end.min(2 * wait);
            }
        }
        bar.inspect(ProgressBar::finish_and_clear);
    }

    fn describe(&self, elapsed: Duration) -> (f64, String) {
        let Range { start, end } = self.generations;
        let total = (end - start) as f64;
        let done = f64::from_bits(self.done.load(Relaxed)).min(total);
        let rate = done / elapsed.as_secs_f64();
        let left = Duration::try_from_secs_f64((total - done) / rate)
            .ok()
            .filter(|left| left.as_secs() < 1 << 32);
        let left = left.map_or(String::new(), |left| format!(", {:#} left", HumanDuration(left)));
        let generation = end.min(start.saturating_add(done as u64));
        (
            done / total.max(1.0),
            format!(
                "generation {} of {}, {}/s{left}",
                grouped(generation),
                grouped(end),
                scaled(rate)
            ),
        )
    }
}

/// It has no colours, so `NO_COLOR` changes nothing.
fn new_bar() -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:20} {percent:>3}% {wide_msg}")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::with_draw_target(Some(1000), ProgressDrawTarget::stderr()).with_style(style)
}
