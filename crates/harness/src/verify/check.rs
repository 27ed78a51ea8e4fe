//! One engine on one case, and the search for where it first goes wrong.

use super::Mismatch;
use crate::program::Program;
use crate::{Contender, Workload};
use anyhow::{Context, Result, bail};
use std::num::NonZeroU64;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use swarlife_core::{Observer, Sampler, Settings};
use swarlife_formats::{Cells, CellsView, ReadOptions};
use swarlife_universe::Universe;

/// Each word with live cells, as its y, its x and its bits, in reading order.
type Words = Vec<(i64, i64, u64)>;
/// What is wrong, and at which cell if at one.
type Fault = (String, Option<(i64, i64)>);

/// What the naive engine makes of a case.
pub(super) struct Reference {
    generations: u64,
    words: Words,
    /// At the start, and after each third of the generations.
    populations: Vec<u128>,
}

impl Reference {
    pub fn new(check: &Check<'_>, generations: u64) -> Result<Self> {
        let naive = swarlife_engines::naive().into();
        let mut engine = Check { contender: &naive, ..*check }.start()?;
        let populations = sampled(&mut engine, generations)?;
        Ok(Self { generations, words: words(&mut engine)?, populations })
    }
}

fn sampled(engine: &mut Universe, generations: u64) -> Result<Vec<u128>> {
    let (mut populations, every) = (Vec::new(), NonZeroU64::MIN.saturating_add(generations / 3));
    let mut record = |_, population| populations.push(population);
    engine.advance_sampled(generations, &mut Sampler::new(0, 0, every, &mut record), &())?;
    Ok(populations)
}

fn words(engine: &mut Universe) -> Result<Words> {
    words_of(engine.view()?)
}

fn words_of(cells: CellsView<'_>) -> Result<Words> {
    let listed = |pattern: &swarlife_core::Pattern| {
        pattern.words().map(|(x, y, bits)| (y, x, bits)).collect()
    };
    Ok(match cells {
        CellsView::Pattern(pattern) => Ok(listed(pattern)),
        CellsView::Tree(tree) => tree.to_pattern().map(|pattern| listed(&pattern)),
        CellsView::Board(board) => {
            let row =
                |y| (0..).zip(board.row_words(y)).map(move |(at, &bits)| (y as i64, 64 * at, bits));
            Ok((0..board.height()).flat_map(row).filter(|word| word.2 != 0).collect())
        }
    }?)
}

/// Asks to stop as soon as anything has been done.
struct Impatient(AtomicBool);

impl Observer for Impatient {
    fn progressed(&self, _: f64) {
        self.0.store(true, Relaxed);
    }

    fn should_stop(&self) -> bool {
        self.0.load(Relaxed)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Check<'a> {
    pub contender: &'a Contender,
    pub workload: &'a Workload,
    pub settings: &'a Settings,
}

impl Check<'_> {
    pub fn start(&self) -> Result<Universe> {
        let mut universe = self.workload.universe(self.contender, self.settings)?;
        self.contender.start(&mut universe).map(|()| universe)
    }

    /// An engine may go wrong only in a long call, so each count of generations gets a fresh start.
    pub fn first_mismatch(
        &self,
        reference: &Reference,
        options: &[String],
    ) -> Result<Option<Mismatch>> {
        let Some(mut fault) = self.fault(reference) else { return Ok(None) };
        // Every count near the start is tried. Beyond that, a wrong world is taken to stay wrong.
        let (mut good, mut bad) = (None, reference.generations);
        loop {
            let next = match good {
                Some(good @ 64..) => u64::midpoint(good + 1, bad),
                _ => good.map_or(0, |good| good + 1),
            };
            if next >= bad {
                break;
            }
            match self.fault(&Reference::new(self, next)?) {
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
        Ok(Some(Mismatch {
            generation: bad,
            cell: fault.1,
            fault: fault.0,
            arguments: arguments.map(str::to_owned).collect(),
        }))
    }

    fn fault(&self, reference: &Reference) -> Option<Fault> {
        let outcome = match self.contender.program() {
            Some(program) => self.try_program(program, reference),
            None => self.try_each_way(reference),
        };
        outcome.unwrap_or_else(|error| Some((format!("it failed: {error:#}"), None)))
    }

    fn try_program(&self, program: &Program, reference: &Reference) -> Result<Option<Fault>> {
        let file =
            program.prepare(self.workload, self.settings)?.board_after(reference.generations)?;
        let size = self.workload.bounds().map(|bounds| (bounds.width, bounds.height));
        let read = |size| {
            let mut options = ReadOptions::default();
            (options.size, options.takes_any_world) = (size, true);
            swarlife_formats::read(&file[..], &options)
                .map(|document| document.cells)
                .context("its board cannot be read")
        };
        let cells = match (read(None)?, size) {
            (Cells::Board(board), Some((width, height)))
                if (board.width(), board.height()) != (width, height) =>
            {
                bail!(
                    "its board is {}x{} instead of {width}x{height}",
                    board.width(),
                    board.height()
                )
            }
            (Cells::Pattern(_) | Cells::Tree(_), Some(_)) => read(size)?,
            (cells, _) => cells,
        };
        Ok(difference(&words_of(cells.view())?, &reference.words, ""))
    }

    fn try_each_way(&self, reference: &Reference) -> Result<Option<Fault>> {
        let generations = reference.generations;
        let mut whole = self.start()?;
        let done = whole.advance_observed(generations, &())?;
        whole.stop()?;
        if done != generations {
            return Ok(Some((format!("it says that it did {done} generations"), None)));
        }
        if let Some(fault) = difference(&words(&mut whole)?, &reference.words, "") {
            return Ok(Some(fault));
        }

        let mut broken = self.start()?;
        let done = broken.advance_observed(generations, &Impatient(false.into()))?;
        words(&mut broken)?;
        broken.advance(generations.saturating_sub(done))?;
        let how = format!(", after it was stopped at generation {done} and went on");
        if let Some(fault) = difference(&words(&mut broken)?, &reference.words, &how) {
            return Ok(Some(fault));
        }

        let (found, expected) = (sampled(&mut self.start()?, generations)?, &reference.populations);
        Ok((found != *expected).then(|| {
            (format!("it counts the populations {found:?} instead of {expected:?}"), None)
        }))
    }
}

fn difference(found: &Words, expected: &Words, how: &str) -> Option<Fault> {
    let same = found.iter().zip(expected).take_while(|(a, b)| a == b).count();
    let both = [found, expected].map(|words| words.get(same).copied());
    let (y, x, _) = both.into_iter().flatten().min()?;
    let [found, expected] =
        both.map(|word| word.filter(|word| (word.0, word.1) == (y, x)).map_or(0, |word| word.2));
    let bit = (found ^ expected).trailing_zeros();
    let (x, state) = (x + i64::from(bit), if expected >> bit & 1 == 1 { "alive" } else { "dead" });
    Some((format!("the cell at x = {x}, y = {y} should be {state}{how}"), Some((x, y))))
}
