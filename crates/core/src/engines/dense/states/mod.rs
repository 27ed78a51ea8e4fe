//! The dense engine for rules with more than two states.
//!
//! A rule that has a [counting form](crate::rule::states::counting) goes through the same tiles and the
//! same kernel as a two-state rule, with all its bit planes alongside: see [`tiles`] and [`steps`]. Any
//! other rule is computed [`cell by cell`](cells).

mod cells;
mod steps;
#[cfg(test)]
mod tests;
mod tiles;

use super::AnyStepper;
use super::kernels::{DenseKernelCache, build_kernel};
use super::plan::{PlanInput, TilingPlan};
use super::request::AdvanceRequest;
use crate::engines::repeat;
use crate::simd::Word;
use crate::{BitPlanes, Board, Result, Sampler, StateRule};
use std::time::Duration;
use steps::PlaneSteps;
use tiles::PlaneTiling;

/// The state that the dense engine keeps between calls under a rule with more than two states.
pub(super) struct StateStepper<W: Word> {
    rule: StateRule,
    /// The parts that run the rule on a two-state circuit, if it can be.
    counting: Option<CountingStepper<W>>,
}

/// Advances a rule that is a two-state rule on the cells that count, and a step for each state.
struct CountingStepper<W: Word> {
    /// The two-state rule.
    base: crate::AnyRule,
    kernels: DenseKernelCache<W>,
    steps: Box<dyn PlaneSteps<W>>,
    /// The number of generations in the last call, and the tiles that were made for it.
    prepared: Option<(u64, PlaneTiling<W>)>,
}

impl<W: Word> StateStepper<W> {
    pub fn new(rule: &StateRule) -> Result<Self> {
        let counting = rule.counting_form().map(|form| -> Result<_> {
            Ok(CountingStepper {
                base: form.base.clone(),
                kernels: DenseKernelCache::new(&form.base, build_kernel)?,
                steps: steps::for_rule(form, rule.states()),
                prepared: None,
            })
        });
        Ok(Self { rule: rule.clone(), counting: counting.transpose()? })
    }

    /// Advances `board` as `request` asks, without taking any populations. Returns the generations done,
    /// with the error if there was one.
    fn advance_unsampled(
        &mut self,
        board: &mut Board,
        request: &AdvanceRequest<'_>,
    ) -> (u64, Result<()>) {
        match self.counting.as_mut().map(|counting| counting.advance(board, request)) {
            Some(Ok(Some(done))) => (done, Ok(())),
            Some(Err(error)) => (0, Err(error)),
            None | Some(Ok(None)) => repeat(request.generations, request.observer, || {
                cells::step(board, &self.rule, request.settings)
            }),
        }
    }
}

impl<W: Word> CountingStepper<W> {
    /// Advances `board` as `request` asks, and returns the generations done. Returns `None`, with nothing
    /// done, if the board cannot be cut into tiles.
    fn advance(&mut self, board: &mut Board, request: &AdvanceRequest<'_>) -> Result<Option<u64>> {
        let &AdvanceRequest { settings, generations, .. } = request;
        let reusable = self.prepared.take().filter(|(planned, _)| *planned == generations);
        let mut tiling = match reusable {
            Some((_, tiling)) => tiling,
            None => {
                let two_states = settings.clone().with_any_rule(self.base.clone());
                let input = PlanInput::new::<W>(board, &two_states);
                // The planes and the counted cells share the cache.
                let input = input.with_a_share_of_the_cache(board.planes().count() + 1);
                let Some(plan) = TilingPlan::best_tiles(&input, generations) else {
                    return Ok(None);
                };
                PlaneTiling::new(board, settings.topology, plan)?
            }
        };
        self.kernels.add_work(board.width() as f64 * board.height() as f64 * generations as f64);
        let done = tiling.advance(board, &**self.kernels.get(), &*self.steps, request);
        self.prepared = Some((generations, tiling));
        Ok(Some(done))
    }
}

impl<W: Word> AnyStepper for StateStepper<W> {
    fn advance(
        &mut self,
        board: &mut Board,
        request: &AdvanceRequest<'_>,
        sampler: &mut Sampler<'_>,
    ) -> (u64, Result<()>) {
        let rows = || request.counted_rows.clone();
        sampler.drive(
            &mut (self, board),
            request.generations,
            |(stepper, board), generations| {
                let request = AdvanceRequest { generations, counted_rows: rows(), ..*request };
                stepper.advance_unsampled(board, &request)
            },
            |(_, board)| Ok(request.population(board)),
        )
    }

    fn time_spent_compiling(&self) -> Duration {
        self.counting.as_ref().map_or(Duration::ZERO, |it| it.kernels.time_spent_compiling())
    }
}
