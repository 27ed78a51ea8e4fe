//! The functions `step` and `trajectory`, which advance the boards of an array and do not keep them.

use crate::arrays::BoardArray;
use crate::batch::{BatchChoices, BatchPlan};
use crate::choices::MachineChoices;
use crate::errors::{Result, invalid};
use crate::packed_boards::PackedBoards;
use crate::rules::RuleArgument;
use crate::waiting::{ProgressCallback, detach_if_long, watched};
use numpy::{PyUntypedArray, PyUntypedArrayMethods};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use swarlife::{Cells, CellsView, Universe};
use swarlife_core::try_with_capacity;

/// The time to read and write one element of an array, measured in cell updates.
const COST_OF_AN_ELEMENT: f64 = 20.0;

/// Advances the boards of `array`, and writes the result to `out`. `world` is the rule and the name of
/// the topology.
///
/// The result is kept in packed form until the run has ended and nothing more can raise an
/// exception. So an error leaves `out` unchanged, and `out` may overlap `array`.
#[pyfunction]
pub fn step(
    array: &Bound<'_, PyUntypedArray>,
    out: &Bound<'_, PyUntypedArray>,
    generations: u64,
    world: (RuleArgument, PyBackedStr),
    machine: Option<MachineChoices>,
    choices: Option<BatchChoices<'_>>,
    progress: ProgressCallback<'_>,
) -> Result<()> {
    let (from, mut to) = (BoardArray::new(array, "array")?, BoardArray::writable(out, "out")?);
    if array.shape() != out.shape() {
        return Err(invalid(format!(
            "out must have the shape of array, {:?}, and has {:?}",
            array.shape(),
            out.shape()
        )));
    }
    let (machine, choices) = (machine.unwrap_or_default(), choices.unwrap_or_default());
    let plan = BatchPlan::new(&from, generations, (world.0, &world.1), machine, choices)?;
    let (richest, workers) = (plan.rule_with_most_states(), &plan.settings.workers);
    to.check_holds("the dtype of out, which by default is that of array,", &richest)?;
    if from.cells() == 0.0 {
        return Ok(());
    }
    let py = array.py();
    let copying = from.cells() * COST_OF_AN_ELEMENT;
    let updates = from.cells() * generations as f64 + copying;
    if from.count > 1 && richest.states() > 2 {
        let mut boards =
            try_with_capacity(from.count as u128, || format!("{} boards", from.count))?;
        watched(py, updates, &progress, |watch| {
            let board_of = |index| from.read_board("array", index, plan.rule(index));
            plan.run(board_of, watch, |_, fate| boards.push(fate.board))
        })?;
        detach_if_long(py, copying, move || {
            boards.iter().enumerate().for_each(|(index, board)| to.write_board(index, board));
        });
        return Ok(());
    }
    if from.count > 1 {
        let result = watched(py, updates, &progress, |watch| {
            let mut packed = PackedBoards::read(&from, "array", workers)?;
            plan.run_packed(&mut packed, watch)?;
            Ok(packed)
        })?;
        detach_if_long(py, copying, move || result.write(&mut to, workers));
        return Ok(());
    }
    let builder = Universe::builder().engine(plan.engine).machine(&plan.settings);
    let builder = builder.topology(plan.settings.topology).generation(plan.settings.generation);
    let mut result = watched(py, updates, &progress, |watch| {
        let board = from.read_board("array", 0, &richest)?;
        let mut universe = builder.rule(richest).noise(plan.noise(0)).cells(Cells::Board(board))?;
        universe.advance_observed(generations, watch)?;
        universe.stop()?;
        Ok(universe)
    })?;
    detach_if_long(py, copying, move || {
        if let CellsView::Board(board) = result.view()? {
            to.write_board(0, board);
        }
        Ok(())
    })
}

/// Advances the boards of `array`, and writes each one's frames at the generations `times` to consecutive
/// boards of `frames`. `world` is the rule and the name of the topology.
#[pyfunction]
pub fn trajectory(
    array: &Bound<'_, PyUntypedArray>,
    frames: &Bound<'_, PyUntypedArray>,
    times: Vec<u64>,
    world: (RuleArgument, PyBackedStr),
    machine: MachineChoices,
    choices: BatchChoices<'_>,
    progress: ProgressCallback<'_>,
) -> Result<()> {
    let (from, mut to) =
        (BoardArray::new(array, "array")?, BoardArray::writable(frames, "frames")?);
    let (last, length) = (times.last().copied().unwrap_or(0), times.len());
    let mut plan = BatchPlan::new(&from, last, (world.0, &world.1), machine, choices)?;
    to.check_holds("the dtype of array", &plan.rule_with_most_states())?;
    if from.cells() == 0.0 {
        return Ok(());
    }
    plan.ensemble = plan.ensemble.frames_at(times);
    let updates = from.cells() * last as f64 + to.cells() * COST_OF_AN_ELEMENT;
    watched(array.py(), updates, &progress, |watch| {
        let board_of = |index| from.read_board("array", index, plan.rule(index));
        plan.run(board_of, watch, |index, fate| {
            for (place, frame) in (index * length..).zip(&fate.frames) {
                to.write_board(place, frame);
            }
        })
    })
}
