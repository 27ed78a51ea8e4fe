//! Checks one contender on one case, and searches for the first generation that it gets wrong.

use super::boards::DrawnBoards;
use super::cells::CellList;
use crate::errors::{CannotStart, NoBoard};
use crate::program::ExternalProgram;
use crate::{Contender, Workload};
use anyhow::{Context, Result, bail};
use serde::Serialize;
use std::num::NonZeroU64;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use swarlife_core::{Observer, Sampler, Settings};
use swarlife_formats::{Cells, ReadOptions};
use swarlife_universe::Universe;

/// A test case that an engine or program got wrong, and how to reproduce it.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Mismatch {
    /// The smallest number of generations that was found to give a wrong result.
    pub generation: u64,
    /// The x and y of the first wrong cell at that generation, in reading order. `None` if the
    /// fault is not a wrong cell, but for example an error or a wrong population.
    pub cell: Option<(i64, i64)>,
    /// A description of what is wrong.
    pub fault: String,
    /// The arguments of `swarlife` that reproduce the fault. For an engine of your own or an
    /// external program, they print the right cells instead.
    pub arguments: Vec<String>,
    /// The part of the test case that an external program was not told, if there is one.
    pub(super) likely_cause: Option<String>,
    /// The input, the right result and the wrong result around `cell`, if a cell is wrong.
    pub(super) boards: Option<DrawnBoards>,
}

/// A description of what is wrong. If a cell is wrong, it comes with that cell's x and y and all the cells
/// that were found.
type Fault = (String, Option<((i64, i64), CellList)>);

/// The right result of a test case after some generations, as the naive engine computes it.
pub(super) struct ExpectedResult {
    generations: u64,
    cells: CellList,
    /// The number of states that the rule has.
    states: usize,
    /// The population at the start, and after about each third of the generations.
    populations: Vec<u128>,
}

impl ExpectedResult {
    /// Runs the naive engine for `generations` on the starting cells of `check`.
    pub fn new(check: &CaseCheck<'_>, generations: u64) -> Result<Self> {
        let naive = swarlife_engines::naive().into();
        let mut engine = CaseCheck { contender: &naive, ..*check }.start()?;
        let populations = sample_populations(&mut engine, generations)?;
        let states = engine.rule().states();
        Ok(Self { generations, cells: list_cells(&mut engine)?, states, populations })
    }

    /// Describes the first cell of `found`, in reading order, that is wrong, with `how` appended to the
    /// message. Returns `None` if all are right.
    fn first_wrong_cell(&self, found: CellList, how: &str) -> Option<Fault> {
        let cell @ (x, y) = self.cells.first_difference(&found)?;
        let right = match (self.states, self.cells.state(cell)) {
            (2, 0) => "dead".to_owned(),
            (2, _) => "alive".to_owned(),
            (_, state) => format!("in state {state}, not {}", found.state(cell)),
        };
        Some((format!("the cell at x = {x}, y = {y} should be {right}{how}"), Some((cell, found))))
    }
}

/// Advances `engine` by `generations`, and returns its population at the start and after every
/// `generations / 3 + 1` generations.
fn sample_populations(engine: &mut Universe, generations: u64) -> Result<Vec<u128>> {
    let mut populations = Vec::new();
    let every = NonZeroU64::MIN.saturating_add(generations / 3);
    let mut record = |_, population| populations.push(population);
    engine.advance_sampled(generations, &mut Sampler::new(0, 0, every, &mut record), &())?;
    Ok(populations)
}

/// Returns whether `error` says that a program cannot be checked at all, and so is neither right nor wrong.
pub(super) fn prevents_checking(error: &anyhow::Error) -> bool {
    error.is::<CannotStart>() || error.is::<NoBoard>()
}

fn list_cells(engine: &mut Universe) -> Result<CellList> {
    CellList::new(engine.view()?)
}

/// An observer that asks an engine to stop as soon as the engine reports any progress.
struct StopAtFirstProgress(AtomicBool);

impl Observer for StopAtFirstProgress {
    fn progressed(&self, _: f64) {
        self.0.store(true, Relaxed);
    }

    fn should_stop(&self) -> bool {
        self.0.load(Relaxed)
    }
}

/// An engine or program on one test case with fixed settings, to be compared with the naive engine.
#[derive(Clone, Copy)]
pub(super) struct CaseCheck<'a> {
    pub contender: &'a Contender,
    pub workload: &'a Workload,
    pub settings: &'a Settings,
}

impl CaseCheck<'_> {
    /// Returns a fresh copy of the test case's cells and rule, with the engine under test started
    /// on it.
    pub fn start(&self) -> Result<Universe> {
        let mut universe = self.contender.universe(self.workload, self.settings)?;
        self.contender.start(&mut universe)?;
        Ok(universe)
    }

    /// Returns `None` if the engine or program under test matches `reference`. Otherwise it
    /// searches for the fewest generations that go wrong, and describes that fault. `options` are
    /// the command-line options that recreate the test case.
    ///
    /// An engine may go wrong only within a long call, so each number of generations is run from a
    /// fresh start. Fails with [`CannotStart`] or [`NoBoard`] if a program cannot be checked at all.
    pub fn first_mismatch(
        &self,
        reference: &ExpectedResult,
        options: &[String],
    ) -> Result<Option<Mismatch>> {
        let Some(mut fault) = self.find_fault(reference)? else { return Ok(None) };
        // Try every count up to 64, and then bisect, assuming that a wrong world stays wrong.
        let (mut good, mut bad) = (None, reference.generations);
        loop {
            let next = match good {
                Some(good @ 64..) => u64::midpoint(good + 1, bad),
                _ => good.map_or(0, |good| good + 1),
            };
            if next >= bad {
                break;
            }
            match self.find_fault(&ExpectedResult::new(self, next)?).unwrap_or(None) {
                Some(earlier) => (fault, bad) = (earlier, next),
                None => good = Some(next),
            }
        }
        let (isa, threads) = (self.settings.isa, self.settings.workers.count());
        let (command, rest) = match (self.contender.entry(), self.contender.device()) {
            (Some(entry), Some(info)) => {
                ("verify", format!("--engines {} --device {}", entry.name(), info.device))
            }
            (Some(entry), None) => {
                ("verify", format!("--engines {} --isa {isa} --threads {threads}", entry.name()))
            }
            _ => ("run", "--engine naive --to text".to_owned()),
        };
        let rest = format!("-n {bad} {rest}");
        let arguments =
            [command].into_iter().chain(options.iter().map(String::as_str)).chain(rest.split(' '));
        let (fault, wrong) = fault;
        let untold = self.contender.program().and_then(|it| it.missing_information(self.workload));
        let draw = |(cell, found): &(_, CellList)| -> Result<_> {
            let (input, right) = (ExpectedResult::new(self, 0)?, ExpectedResult::new(self, bad)?);
            Ok(DrawnBoards::new([&input.cells, &right.cells, found], *cell, self.workload.bounds()))
        };
        Ok(Some(Mismatch {
            generation: bad,
            boards: wrong.as_ref().map(draw).transpose()?,
            cell: wrong.map(|(cell, _)| cell),
            fault,
            likely_cause: untold,
            arguments: arguments.map(str::to_owned).collect(),
        }))
    }

    /// Runs the engine or program under test for the generations of `reference`, and returns what
    /// it got wrong, if anything. An error from it counts as a fault, unless it shows that a program cannot be
    /// checked at all.
    fn find_fault(&self, reference: &ExpectedResult) -> Result<Option<Fault>> {
        let outcome = match self.contender.program() {
            Some(program) => self.try_program(program, reference),
            None => self.try_engine(reference),
        };
        match outcome {
            Err(error) if !prevents_checking(&error) => {
                Ok(Some((format!("it failed: {error:#}"), None)))
            }
            outcome => outcome,
        }
    }

    /// Runs an external program, and compares the board that it writes with `reference`.
    fn try_program(
        &self,
        program: &ExternalProgram,
        reference: &ExpectedResult,
    ) -> Result<Option<Fault>> {
        let file =
            program.prepare(self.workload, self.settings)?.board_after(reference.generations)?;
        let size = self.workload.bounds().map(|bounds| (bounds.width, bounds.height));
        let read = |size| {
            let mut options = ReadOptions::default();
            options.size = size;
            options.takes_any_world = true;
            if reference.states > 2 {
                // An array names no rule, and a file that does may not include its definition.
                options.takes_many_states = true;
                options.world_rule.get_or_insert_default().rule = self.settings.any_rule();
            }
            swarlife_formats::read(&file[..], &options)
                .map(|document| document.cells)
                .context("its board cannot be read")
        };
        let cells = read(None);
        if !program.has_placeholder("output") {
            // A line or two with a population can pass for a flat grid.
            let is_flat = |cells: &Cells| {
                let height = cells.view().area().height;
                height <= 2
                    && size.is_some_and(|size| size.1 > 2)
                    && matches!(cells, Cells::Board(_))
            };
            let is_short = file.trim_ascii().split(|&byte| byte == b'\n').count() <= 2;
            match &cells {
                _ if file.trim_ascii().is_empty() => bail!(NoBoard("its output is empty".into())),
                Err(error) if !is_short => bail!(NoBoard(error.root_cause().to_string())),
                Ok(cells) if !is_flat(cells) => {}
                _ => bail!(NoBoard("its output is only a line or two".into())),
            }
        }
        let cells = match (cells?, size) {
            (Cells::Board(board), Some((width, height)))
                if (board.width(), board.height()) != (width, height) =>
            {
                let (found_width, found_height) = (board.width(), board.height());
                bail!("its board is {found_width}x{found_height} instead of {width}x{height}")
            }
            // A pattern file has no size of its own, so read it again onto a board of the right
            // size.
            (Cells::Pattern(_) | Cells::Tree(_), Some(_)) => read(size)?,
            (cells, _) => cells,
        };
        Ok(reference.first_wrong_cell(CellList::new(cells.view())?, ""))
    }

    /// Compares an in-process engine with `reference` in three ways: advanced in one call, stopped
    /// early and resumed, and sampling populations on the way. Returns the first fault.
    fn try_engine(&self, reference: &ExpectedResult) -> Result<Option<Fault>> {
        let generations = reference.generations;
        let mut whole = self.start()?;
        let done = whole.advance_observed(generations, &())?;
        whole.stop()?;
        if done != generations {
            return Ok(Some((format!("it says that it did {done} generations"), None)));
        }
        if let Some(fault) = reference.first_wrong_cell(list_cells(&mut whole)?, "") {
            return Ok(Some(fault));
        }

        let mut interrupted = self.start()?;
        let done = interrupted.advance_observed(generations, &StopAtFirstProgress(false.into()))?;
        // Reading the cells in the middle of a run must not disturb the engine.
        list_cells(&mut interrupted)?;
        interrupted.advance(generations.saturating_sub(done))?;
        let how = format!(", after it was stopped at generation {done} and went on");
        let resumed = list_cells(&mut interrupted)?;
        if let Some(fault) = reference.first_wrong_cell(resumed, &how) {
            return Ok(Some(fault));
        }

        let found = sample_populations(&mut self.start()?, generations)?;
        let expected = &reference.populations;
        Ok((found != *expected).then(|| {
            (format!("it counts the populations {found:?} instead of {expected:?}"), None)
        }))
    }
}
