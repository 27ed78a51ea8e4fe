//! One contender on one workload: finding what fits its budget, and timing that.

use crate::contender::Kind;
use crate::program::Prepared;
use crate::report::time;
use crate::{Contender, Workload, peak_memory, unless_stopped};
use anyhow::{Context, Result, bail, ensure};
use std::time::{Duration, Instant};
use swarlife_core::{Observer, Settings};
use swarlife_universe::shared::summary::{Ending, Summary};
use swarlife_universe::{Deadline, Universe};

/// A quicker run is repeated within each round, so that the clock's grain does not show.
const SHORTEST_SAMPLE: Duration = Duration::from_millis(5);
const MOST_REPEATS: f64 = 100.0;
/// A program gets this many budgets to start and load its file.
const LOADING_BUDGETS: u32 = 4;
/// A run that has fitted the budget once gets this many, so that noise does not end it.
const LENIENT_BUDGETS: u32 = 20;

/// Cell updates a second on one thread, which hardly any engine that computes every cell exceeds.
const TOP_SPEED: f64 = 1e11;

/// What a run came to, which must be the same for everyone.
pub(crate) struct Answer {
    pub generations: u64,
    pub population: u128,
    /// None from another program.
    pub digest: Option<String>,
}

pub(crate) struct Trial<'a> {
    pub contender: &'a Contender,
    pub workload: &'a Workload,
    pub settings: Settings,
    pub budget: Duration,
    stop: &'a dyn Observer,
    program: Option<Prepared>,
    repeats: u32,
    /// Fewer than the workload's if those do not fit the budget.
    pub generations: u64,
    pub seconds: Vec<f64>,
    /// A program's times for no generations.
    pub load_seconds: Vec<f64>,
    pub peak_memory: Option<u64>,
    /// Of an engine's last run.
    pub summary: Option<Summary>,
    /// That of the check, for the same generations.
    pub checked: Option<Summary>,
    /// Those of every run, which its owner takes and checks.
    pub answers: Vec<Answer>,
}

/// Times all that `run` counts in its `seconds`, and gives the generations that were done.
pub(crate) fn run_engine(
    contender: &Contender,
    workload: &Workload,
    settings: &Settings,
    generations: u64,
    limit: Option<Duration>,
    stop: &dyn Observer,
) -> Result<(Answer, Summary)> {
    let mut universe = workload.universe(contender, settings)?;
    let (start, deadline) =
        (Instant::now(), Deadline::after(limit.unwrap_or(Duration::MAX)).beside(stop));
    contender.start(&mut universe)?;
    let done = match limit.zip(workload.bounds()) {
        Some((limit, board)) => {
            let updates = TOP_SPEED * settings.workers.count() as f64 * limit.as_secs_f64();
            let first = (updates / board.width as f64 / board.height as f64) as u64;
            advance_warily(&mut universe, generations, (first.max(1), limit), &deadline)?
        }
        None => universe.advance_observed(generations, &deadline)?,
    };
    universe.stop()?;
    let time = start.elapsed();
    unless_stopped(stop)?;
    ensure!(
        done == generations || (done < generations && deadline.should_stop()),
        "it did {done} generations instead of {generations}"
    );
    let mut metadata = workload.metadata.clone();
    metadata.generation = metadata.generation.saturating_add(done);
    let summary = Summary::new(Ending::of(&mut universe)?, &metadata, done, time, None);
    let answer = Answer {
        generations: done,
        population: summary.population,
        digest: summary.digest.clone(),
    };
    Ok((answer, summary))
}

/// An engine may be unable to stop for seconds, if it is given many generations of a large board. So it gets
/// only `first` at a time, and more once those have taken well under `limit`.
fn advance_warily(
    universe: &mut Universe,
    generations: u64,
    (first, limit): (u64, Duration),
    deadline: &dyn Observer,
) -> Result<u64> {
    let (mut done, mut at_once) = (0, first);
    loop {
        let (start, wanted) = (Instant::now(), at_once.min(generations - done));
        let advanced = universe.advance_observed(wanted, deadline)?;
        done += advanced;
        if advanced != wanted || done == generations || deadline.should_stop() {
            return Ok(done);
        }
        at_once = at_once.saturating_mul(if start.elapsed() < limit / 8 { 8 } else { 1 });
    }
}

impl<'a> Trial<'a> {
    /// Warms up, and settles how many generations to time. An error is the reason why it cannot take part.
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
            checked: None,
            answers: Vec::new(),
        };
        let has_ranks = contender.program().is_some_and(|program| program.has_field("ranks"));
        ensure!(
            has_ranks || workload.variant.as_ref().is_none_or(|it| it.ranks.is_none()),
            "it is not a command with {{ranks}}"
        );
        if let Kind::Program(program) = &contender.kind {
            program.check(workload)?;
            trial.check_reach(budget * (LOADING_BUDGETS + 1), "loading the board")?;
            trial.program = Some(program.prepare(workload, &trial.settings)?);
            trial.warm_up_program()?;
        } else {
            trial.check_reach(budget, "one generation")?;
            trial.warm_up_engine()?;
        }
        Ok(trial)
    }

    /// Refuses a board on which even one step would overrun `limit`, since nothing can be stopped in
    /// the middle of one. That is estimated from ever larger corners of the board.
    fn check_reach(&self, limit: Duration, what: &str) -> Result<()> {
        let Some(board) = self.workload.bounds() else { return Ok(()) };
        for side in (9..32).map(|power| 1usize << power) {
            let size = (board.width.min(side), board.height.min(side));
            let factor =
                (board.width as f64 / size.0 as f64) * (board.height as f64 / size.1 as f64);
            let seconds = match factor < 8.0 {
                true => break,
                false => self.seconds_for(&self.workload.corner(size)?, limit),
            };
            // A short time is mostly overhead. A refusal is best left to the real board.
            match seconds.map(|seconds| (seconds, seconds * factor)) {
                Ok((_, whole)) if whole < limit.as_secs_f64() => break,
                Ok((seconds, whole)) if seconds > (limit.as_secs_f64() / 20.0).max(0.02) => {
                    bail!("{what} would take about {}, which is over the budget", time(whole))
                }
                Ok(_) => {}
                Err(_) => break,
            }
        }
        unless_stopped(self.stop)
    }

    fn seconds_for(&self, corner: &Workload, limit: Duration) -> Result<f64> {
        let settings = &corner.settings(&self.settings);
        let Kind::Program(program) = &self.contender.kind else {
            return Ok(run_engine(self.contender, corner, settings, 1, None, self.stop)?.1.seconds);
        };
        // Without what it takes to start at all.
        let seconds = |workload: &Workload| -> Result<f64> {
            let finished = program.prepare(workload, settings)?.run(0, limit, self.stop)?;
            Ok(finished.map_or(limit, |finished| finished.time).as_secs_f64())
        };
        Ok(seconds(corner)? - seconds(&corner.corner((1, 1))?).unwrap_or(0.0))
    }

    fn warm_up_engine(&mut self) -> Result<()> {
        let (outcome, peak_memory) = peak_memory::during(|| {
            run_engine(
                self.contender,
                self.workload,
                &self.settings,
                self.generations,
                Some(self.budget),
                self.stop,
            )
        });
        let (answer, summary) = outcome?;
        let wanted_isa = self.workload.variant.as_ref().and_then(|variant| variant.isa);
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
            // At least a few generations, so that starting does not dominate. A power of two, so that
            // contenders share a few counts, for each of which the right answer must be worked out.
            self.generations = 1 << (answer.generations / 4).max(answer.generations.min(4)).ilog2();
        }
        Ok(())
    }

    fn warm_up_program(&mut self) -> Result<()> {
        let load = self.run_program(0, self.budget * LOADING_BUDGETS)?;
        let load = load.context("loading the board takes longer than the budget allows")?;
        let limit = load + self.budget;
        if self.run_program(self.generations, limit)?.is_some() {
            return Ok(());
        }
        let (all, mut next) = (std::mem::take(&mut self.generations), 1);
        while next < all
            && let Some(time) = self.run_program(next, limit)?
        {
            self.generations = next;
            next = if time < load + self.budget / 8 { next.saturating_mul(8) } else { all };
        }
        ensure!(self.generations > 0, "it did not finish one generation within the budget");
        Ok(())
    }

    fn run_program(&mut self, generations: u64, limit: Duration) -> Result<Option<Duration>> {
        let program = self.program.as_ref().context("it is no program")?;
        let Some(finished) = program.run(generations, limit, self.stop)? else { return Ok(None) };
        self.answers.push(Answer { generations, population: finished.population()?, digest: None });
        self.peak_memory = self.peak_memory.max(finished.peak_memory);
        Ok(Some(finished.time))
    }

    /// Adds a timing.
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
            let (answer, summary) = run_engine(
                self.contender,
                self.workload,
                &self.settings,
                self.generations,
                None,
                self.stop,
            )?;
            total += summary.seconds;
            self.answers.push(answer);
            self.summary = Some(summary);
        }
        self.seconds.push(total / f64::from(self.repeats));
        Ok(())
    }
}
