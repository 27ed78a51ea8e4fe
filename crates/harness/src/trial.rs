//! Times one contender on one workload.
//!
//! [`Trial::warm_up`] finds how many generations fit the time budget, and each call of
//! [`Trial::take_turn`] then adds one timing of that many.

use crate::contender::ContenderKind;
use crate::errors::fail_if_stopped;
use crate::population::{PrintedPopulation, printed_population};
use crate::process::PreparedProgram;
use crate::program::ExternalProgram;
use crate::units::format_time;
use crate::{Contender, Workload, peak_memory};
use anyhow::{Context, Result, bail, ensure};
use std::time::{Duration, Instant};
use swarlife_core::{Observer, Settings};
use swarlife_universe::summary::{Ending, Summary};
use swarlife_universe::{Deadline, Universe};

/// The shortest time that is measured on its own. A quicker run is repeated within each round and
/// averaged, so that the clock's resolution does not show.
const SHORTEST_SAMPLE: Duration = Duration::from_millis(5);
/// The most times that a quick run is repeated within one round.
const MOST_REPEATS: f64 = 100.0;
/// The time that an external program gets to start and load its file, as a multiple of the time
/// allowed for one run.
const LOADING_BUDGETS: u32 = 4;
/// The time limit of an external program's timed runs, as a multiple of the time normally allowed
/// for one run. The run has already fitted that time once, so the limit is generous and noise does
/// not end it.
const LENIENT_BUDGETS: u32 = 20;

/// The side of the smallest board on which a slow external program is timed in place of a larger one.
const SMALLEST_SIDE: usize = 32;

/// A speed on one thread that hardly any engine exceeds if it computes every cell. It sets how many
/// generations a warm-up asks for at first.
const TOP_UPDATES_PER_SECOND: f64 = 1e11;

/// The outcome of a run, which must be the same for every engine and program.
pub(crate) struct Answer {
    pub generations: u64,
    pub outcome: Outcome,
}

/// What a run tells of its final cells.
pub(crate) enum Outcome {
    /// An engine in this process gives their number and their hash.
    Computed { population: u128, digest: Option<String> },
    /// An external program only prints their number.
    Printed(PrintedPopulation),
}

/// The error of an engine or program that cannot do the smallest piece of a task in the time allowed.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct TooSlow(String);

/// One engine or program on one benchmark task, with the measurements that have been taken so far.
pub(crate) struct Trial<'a> {
    pub contender: &'a Contender,
    pub workload: &'a Workload,
    /// The task on a smaller board, which is timed in its place if an external program is too slow for it.
    pub smaller: Option<Workload>,
    pub settings: Settings,
    /// The time allowed for one run.
    pub budget: Duration,
    stop: &'a dyn Observer,
    /// The command and its input file, if an external program is being timed.
    program: Option<PreparedProgram>,
    /// The number of an engine's runs that are averaged into one timing.
    repeats: u32,
    /// The generations in each timed run: fewer than the task asks for, if those do not fit the
    /// time allowed.
    pub generations: u64,
    /// The time of one run in each round. For an external program it includes loading.
    pub seconds: Vec<f64>,
    /// An external program's time for zero generations in each round. Empty for an engine.
    pub load_seconds: Vec<f64>,
    /// The peak memory in bytes, if it is known: how far this process grew during an engine's
    /// warm-up, or the largest size of an external program.
    pub peak_memory: Option<u64>,
    /// The summary of an engine's last timed run. `None` for an external program.
    pub summary: Option<Summary>,
    /// The summary of the run that worked out the right answer for `generations`.
    pub expected_summary: Option<Summary>,
    /// The outcomes of the runs that have not been checked yet. The owner of this struct removes
    /// and checks them.
    pub answers: Vec<Answer>,
    /// What was wrong with the first wrong answer. It does not count while `ends_with_population` holds.
    pub first_mistake: Option<anyhow::Error>,
    /// Whether every checked run printed the right population as the last number of its output.
    pub ends_with_population: bool,
}

/// Runs an in-process engine on a fresh copy of `workload` for `generations`, or until `limit` has
/// passed. The answer says how many generations were done.
///
/// The time covers starting, advancing and stopping the engine, like the `seconds` that
/// `swarlife run` reports. Fails if `stop` asks to stop.
pub(crate) fn run_engine(
    contender: &Contender,
    workload: &Workload,
    settings: &Settings,
    generations: u64,
    limit: Option<Duration>,
    stop: &dyn Observer,
) -> Result<(Answer, Summary)> {
    let mut universe = contender.universe(workload, settings)?;
    let start = Instant::now();
    let deadline = Deadline::after(limit.unwrap_or(Duration::MAX)).beside(stop);
    contender.start(&mut universe)?;
    let done = match limit.zip(workload.bounds()) {
        Some((limit, board)) => {
            let updates =
                TOP_UPDATES_PER_SECOND * settings.workers.count() as f64 * limit.as_secs_f64();
            let first = (updates / board.width as f64 / board.height as f64) as u64;
            advance_in_chunks(&mut universe, generations, first.max(1), limit, &deadline)?
        }
        None => universe.advance_observed(generations, &deadline)?,
    };
    universe.stop()?;
    let time = start.elapsed();
    fail_if_stopped(stop)?;
    ensure!(
        done == generations || (done < generations && deadline.should_stop()),
        "it did {done} generations instead of {generations}"
    );
    let mut metadata = workload.metadata.clone();
    metadata.generation = metadata.generation.saturating_add(done);
    let summary = Summary::new(Ending::of(&mut universe)?, &metadata, done, time, None);
    let answer = Answer {
        generations: done,
        outcome: Outcome::Computed {
            population: summary.population,
            digest: summary.digest.clone(),
        },
    };
    Ok((answer, summary))
}

/// Advances `universe` by `generations` or until `deadline`, and returns the generations done.
///
/// An engine that is asked for many generations of a large board may be unable to stop for seconds.
/// So it is asked for only `first_chunk` at a time, and for eight times as many whenever a chunk
/// takes under an eighth of `limit`.
fn advance_in_chunks(
    universe: &mut Universe,
    generations: u64,
    first_chunk: u64,
    limit: Duration,
    deadline: &dyn Observer,
) -> Result<u64> {
    let (mut done, mut chunk) = (0, first_chunk);
    loop {
        let (start, wanted) = (Instant::now(), chunk.min(generations - done));
        let advanced = universe.advance_observed(wanted, deadline)?;
        done += advanced;
        if advanced != wanted || done == generations || deadline.should_stop() {
            return Ok(done);
        }
        if start.elapsed() < limit / 8 {
            chunk = chunk.saturating_mul(8);
        }
    }
}

impl<'a> Trial<'a> {
    /// Prepares to time an engine or program on a task: runs it untimed, and chooses how many
    /// generations fit `budget`. An error is the reason why it cannot take part in this task.
    pub fn warm_up(
        contender: &'a Contender,
        workload: &'a Workload,
        settings: &Settings,
        budget: Duration,
        stop: &'a dyn Observer,
    ) -> Result<Self> {
        let mut trial = Self {
            contender,
            workload,
            smaller: None,
            settings: workload.settings(settings),
            budget,
            stop,
            program: None,
            repeats: 1,
            generations: workload.generations,
            seconds: Vec::new(),
            load_seconds: Vec::new(),
            peak_memory: None,
            summary: None,
            expected_summary: None,
            answers: Vec::new(),
            first_mistake: None,
            ends_with_population: true,
        };
        let has_ranks = contender.program().is_some_and(|program| program.has_placeholder("ranks"));
        ensure!(
            has_ranks || workload.sweep_point.as_ref().is_none_or(|it| it.ranks.is_none()),
            "it is not a command with {{ranks}}"
        );
        if let ContenderKind::Program(program) = &contender.kind {
            program.check_supports(workload)?;
            trial.warm_up_on_a_board_that_fits(program)?;
        } else {
            trial.check_board_fits(budget, "one generation")?;
            trial.warm_up_engine()?;
        }
        Ok(trial)
    }

    /// Returns the task that is really run, which may have a smaller board than the one that was asked for.
    pub fn timed_workload(&self) -> &Workload {
        self.smaller.as_ref().unwrap_or(self.workload)
    }

    /// Warms up an external program. If it is too slow to be timed on the task's board, ever smaller boards are
    /// tried. That is no use for a program that skips cells, whose time does not follow the board's size.
    fn warm_up_on_a_board_that_fits(&mut self, program: &ExternalProgram) -> Result<()> {
        loop {
            let outcome = self.warm_up_program(program);
            let Some(board) = self.timed_workload().bounds() else { return outcome.map(drop) };
            let side = board.width.max(board.height) / 4;
            let size = (board.width.min(side), board.height.min(side));
            let can_shrink = !program.skips_cells
                && side >= SMALLEST_SIDE.max(2 * self.settings.any_rule().reach())
                && board.topology.check_size(size.0, size.1).is_ok();
            match outcome {
                Ok(false) if can_shrink => {}
                Err(error) if can_shrink && error.is::<TooSlow>() => {}
                outcome => return outcome.map(drop),
            }
            self.smaller = Some(self.workload.shrunk_to(size)?);
            self.generations = self.workload.generations;
            self.peak_memory = None;
            self.answers.clear();
        }
    }

    /// Fails if the smallest piece of work on the board, which the message calls `what`, would take
    /// longer than `limit`. An engine cannot be stopped in the middle of a generation, so the time
    /// is extrapolated from ever larger corners of the board.
    fn check_board_fits(&self, limit: Duration, what: &str) -> Result<()> {
        let Some(board) = self.timed_workload().bounds() else { return Ok(()) };
        for side in (9..32).map(|power| 1usize << power) {
            let size = (board.width.min(side), board.height.min(side));
            let factor =
                (board.width as f64 / size.0 as f64) * (board.height as f64 / size.1 as f64);
            if factor < 8.0 {
                break;
            }
            // If the contender fails on a corner, leave it to the real board to say why.
            let Ok(seconds) = self.time_on_corner(&self.workload.corner(size)?, limit) else {
                break;
            };
            let whole = seconds * factor;
            if whole < limit.as_secs_f64() {
                break;
            }
            // A short time is mostly overhead, and so is no ground for a refusal.
            if seconds > (limit.as_secs_f64() / 20.0).max(0.02) {
                let time = format_time(whole);
                bail!(TooSlow(format!("{what} would take about {time}, which is over the budget")));
            }
        }
        fail_if_stopped(self.stop)
    }

    /// Returns the seconds that an engine takes for one generation of `corner`, a small part of the
    /// board, or that an external program takes to load it. A program is killed after `limit`.
    fn time_on_corner(&self, corner: &Workload, limit: Duration) -> Result<f64> {
        let settings = &corner.settings(&self.settings);
        let ContenderKind::Program(program) = &self.contender.kind else {
            return Ok(run_engine(self.contender, corner, settings, 1, None, self.stop)?.1.seconds);
        };
        // The time for a board of one cell is subtracted, since it is only the program's start-up.
        let seconds = |workload: &Workload| -> Result<f64> {
            let finished = program.prepare(workload, settings)?.run(0, limit, self.stop)?;
            Ok(finished.map_or(limit, |finished| finished.time).as_secs_f64())
        };
        Ok(seconds(corner)? - seconds(&corner.corner((1, 1))?).unwrap_or(0.0))
    }

    /// Runs an in-process engine for the generations of one timed run, or until `limit` has passed.
    fn run_once(&self, limit: Option<Duration>) -> Result<(Answer, Summary)> {
        let Self { contender, workload, generations, stop, .. } = *self;
        run_engine(contender, workload, &self.settings, generations, limit, stop)
    }

    /// Runs an in-process engine once within the time allowed, and records its peak memory. Raises
    /// `repeats` if the run was very quick, or lowers `generations` if it did not finish.
    fn warm_up_engine(&mut self) -> Result<()> {
        let (outcome, peak_memory) = peak_memory::during(|| self.run_once(Some(self.budget)));
        let (answer, summary) = outcome?;
        let wanted_isa = self.workload.sweep_point.as_ref().and_then(|point| point.isa);
        if let Some(isa) = wanted_isa.filter(|isa| Some(isa.name()) != summary.isa.as_deref()) {
            bail!("it does not use {isa}");
        }
        self.peak_memory = peak_memory;
        if answer.generations == self.generations {
            let repeats = SHORTEST_SAMPLE.as_secs_f64() / summary.seconds;
            self.repeats = repeats.clamp(1.0, MOST_REPEATS) as u32;
            self.answers.push(answer);
        } else {
            ensure!(answer.generations > 0, "it did not finish one generation within the budget");
            // Time at least a few generations, so that starting does not dominate. Round to a power
            // of two, so that contenders share a few counts: the right answer must be worked out
            // for each count.
            self.generations = 1 << (answer.generations / 4).max(answer.generations.min(4)).ilog2();
        }
        Ok(())
    }

    /// Runs an external program to see whether all the task's generations fit the time allowed. If
    /// they do not, lowers `generations` to a power of eight that does. Returns false if those generations
    /// then take too little time to be told from the loading of the board.
    fn warm_up_program(&mut self, program: &ExternalProgram) -> Result<bool> {
        let too_slow = |reason: &str| TooSlow(reason.to_owned());
        self.check_board_fits(self.budget * (LOADING_BUDGETS + 1), "loading the board")?;
        self.program = Some(program.prepare(self.timed_workload(), &self.settings)?);
        let load = self.run_program(0, self.budget * LOADING_BUDGETS)?;
        let load = load.ok_or(too_slow("loading the board takes longer than the budget allows"))?;
        let limit = load + self.budget;
        if self.run_program(self.generations, limit)?.is_some() {
            return Ok(true);
        }
        let all = std::mem::take(&mut self.generations);
        let (mut next, mut longest) = (1, Duration::ZERO);
        while next < all
            && let Some(time) = self.run_program(next, limit)?
        {
            self.generations = next;
            longest = time;
            next = if time < load + self.budget / 8 { next.saturating_mul(8) } else { all };
        }
        ensure!(
            self.generations > 0,
            too_slow("it did not finish one generation within the budget")
        );
        Ok(longest > load + load / 4)
    }

    /// Runs the external program once, and records its answer and peak memory. Returns its time, or
    /// `None` if it was killed at `limit`.
    fn run_program(&mut self, generations: u64, limit: Duration) -> Result<Option<Duration>> {
        let program = self.program.as_ref().context("it is no program")?;
        let Some(finished) = program.run(generations, limit, self.stop)? else { return Ok(None) };
        let printed = printed_population(&String::from_utf8_lossy(&finished.output))?;
        self.answers.push(Answer { generations, outcome: Outcome::Printed(printed) });
        self.peak_memory = self.peak_memory.max(finished.peak_memory);
        Ok(Some(finished.time))
    }

    /// Times the engine or program once more, and appends to `seconds` and `answers`. An external
    /// program is also timed on zero generations, for `load_seconds`.
    pub fn take_turn(&mut self) -> Result<()> {
        if self.program.is_some() {
            let limit = self.budget * LENIENT_BUDGETS;
            let [load, whole] = [0, self.generations].map(|generations| {
                self.run_program(generations, limit)?
                    .context("it took far longer than in its warm-up")
            });
            let (load, whole) = (load?, whole?);
            self.load_seconds.push(load.as_secs_f64());
            self.seconds.push(whole.as_secs_f64());
            return Ok(());
        }
        let mut total = 0.0;
        for _ in 0..self.repeats {
            let (answer, summary) = self.run_once(None)?;
            total += summary.seconds;
            self.answers.push(answer);
            self.summary = Some(summary);
        }
        self.seconds.push(total / f64::from(self.repeats));
        Ok(())
    }
}
