//! Runs the boards of one array together, each perhaps with a rule and a noise seed of its own.

use crate::arrays::BoardArray;
use crate::choices::{MachineChoices, NoiseArguments, common_topology};
use crate::errors::{PythonError, Result, invalid};
use crate::packed_boards::PackedBoards;
use crate::rules::{RuleArgument, RuleSearch};
use crate::waiting::RunObserver;
use numpy::PyReadonlyArray1;
use pyo3::prelude::*;
use std::cell::RefCell;
use swarlife::{AnyRule, Board, Ensemble, Fate, Noise, Observer, Rule, Settings, Start, WorldRule};

/// The arguments of `step` and `trajectory` that most calls do not have. The fields match those of the
/// Python class `swarlife._batches.BatchChoices`.
#[derive(FromPyObject, Default)]
pub struct BatchChoices<'py> {
    /// A rule for each board, in the form that [`Rule::from_bits`] takes.
    rule_bits: Option<PyReadonlyArray1<'py, u32>>,
    /// A rule for each board, as text.
    rule_texts: Option<Vec<RuleArgument>>,
    search: RuleSearch,
    noise: NoiseArguments,
    /// A noise seed for each board.
    noise_seeds: Option<Vec<u64>>,
    first_generation: u64,
}

/// The checked rules, noise and engine with which the boards of one array are run.
pub struct BatchPlan {
    pub ensemble: Ensemble,
    pub settings: Settings,
    pub engine: swarlife::engines::Entry,
    /// One rule for all boards, or a rule for each.
    rules: Vec<AnyRule>,
    /// One noise for all boards, or a noise for each.
    noises: Vec<Noise>,
    count: usize,
}

impl BatchPlan {
    /// Checks the arguments for advancing the boards of `from` by `generations`. `rule` is ignored if
    /// `choices` has a rule for each board.
    pub fn new(
        from: &BoardArray<'_>,
        generations: u64,
        (rule, topology): (RuleArgument, &str),
        machine: MachineChoices,
        choices: BatchChoices<'_>,
    ) -> Result<Self> {
        let in_any_world = |&bits: &u32| {
            let mut world = WorldRule::default();
            world.rule = Rule::from_bits(bits).into();
            world
        };
        let worlds: Vec<WorldRule> = match (&choices.rule_bits, &choices.rule_texts) {
            (Some(bits), _) => bits.as_array().iter().map(in_any_world).collect(),
            (_, Some(texts)) => {
                texts.iter().map(|it| it.resolve(&choices.search, None)).collect::<Result<_>>()?
            }
            _ => vec![rule.resolve(&choices.search, None)?],
        };
        let topology = common_topology(&worlds, topology, (from.width, from.height))?;
        let noise = choices.noise.choices().applied_to(Noise::default())?;
        let noises = match &choices.noise_seeds {
            Some(seeds) => seeds.iter().map(|&seed| noise.with_seed(seed)).collect(),
            None => vec![noise],
        };
        let has_rules = choices.rule_bits.is_some() || choices.rule_texts.is_some();
        let lists = [
            ("rule", has_rules.then_some(worlds.len())),
            ("noise_seed", choices.noise_seeds.as_ref().map(Vec::len)),
        ];
        for (name, length) in lists {
            if let Some(length) = length.filter(|&length| length != from.count) {
                return Err(invalid(format!(
                    "{name} must have one entry for each of the {} boards, and has {length}",
                    from.count
                )));
            }
        }
        let (engine, mut settings) = machine.resolve()?;
        settings.topology = topology;
        settings.generation = choices.first_generation;
        let ensemble = Ensemble::new(from.width, from.height, generations)
            .topology(topology)
            .engine(engine)
            .machine(&settings)
            .first_generation(choices.first_generation);
        let rules = worlds.into_iter().map(|world| world.rule).collect();
        Ok(Self { ensemble, settings, engine, rules, noises, count: from.count })
    }

    /// Returns the rule of the board with this `index`.
    pub fn rule(&self, index: usize) -> &AnyRule {
        &self.rules[index.min(self.rules.len() - 1)]
    }

    /// Returns the noise of the board with this `index`.
    pub fn noise(&self, index: usize) -> Noise {
        self.noises[index.min(self.noises.len() - 1)]
    }

    /// Returns the one of the boards' rules that has the most states.
    pub fn rule_with_most_states(&self) -> AnyRule {
        self.rules.iter().max_by_key(|rule| rule.states()).cloned().unwrap_or_default()
    }

    /// Advances `boards` in place, and reports the number of finished boards to `watch` as progress.
    pub fn run_packed(&self, boards: &mut PackedBoards, watch: &RunObserver) -> Result<()> {
        if !self.noise(0).has_effect() && self.ensemble.suits_packed_boards(self.count, &self.rules)
        {
            return Ok(self.ensemble.advance_packed(boards.words_mut(), &self.rules, watch)?);
        }
        let boards = RefCell::new(boards);
        let board_of = |index| boards.borrow().get(index);
        self.run(board_of, watch, |index, fate| boards.borrow_mut().set(index, &fate.board))
    }

    /// Runs the boards that `board_of` makes from their indices, and passes each index and result to
    /// `deliver` in order. Each result is reported to `watch` as progress.
    pub fn run(
        &self,
        board_of: impl Fn(usize) -> Result<Board>,
        watch: &RunObserver,
        mut deliver: impl FnMut(usize, Fate),
    ) -> Result<()> {
        let (mut failure, mut done) = (None, 0);
        let starts = (0..self.count).map_while(|index| {
            let board = board_of(index).map_err(|error| failure = Some(error)).ok()?;
            Some(Start::board(self.rule(index).clone(), board).with_noise(self.noise(index)))
        });
        self.ensemble.run(starts.fuse(), watch, |fate| {
            deliver(done, fate);
            done += 1;
            watch.progressed(1.0);
            Ok::<(), PythonError>(())
        })?;
        failure.map_or(Ok(()), Err)
    }
}
