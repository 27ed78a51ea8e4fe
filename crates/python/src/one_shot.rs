//! The functions `step` and `ensemble`, which advance boards once and do not keep them.

use crate::arrays::BoardArray;
use crate::choices::{MachineChoices, bounded_topology};
use crate::errors::{PythonError, Result, invalid};
use crate::packed_boards::PackedBoards;
use crate::rules::{Rule, RuleArgument, RuleSearch};
use crate::waiting::{ProgressCallback, RunObserver, detach_if_long, watched};
use numpy::{PyArray1, PyReadonlyArray1, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::prelude::*;
use swarlife::formats::WorldRule;
use swarlife::{
    AnyRule, Board, Cells, CellsView, Ensemble, Observer, Soup, Start, Universe, Workers,
};
use swarlife_core::try_with_capacity;
use swarlife_universe::Fate;

/// The time to read and write one element of an array, measured in cell updates.
const COST_OF_AN_ELEMENT: f64 = 20.0;

/// Advances the boards of `array`, and writes the result to `out`.
///
/// The result is kept in packed form until the run has ended and nothing more can raise an
/// exception. So an error leaves `out` unchanged, and `out` may overlap `array`.
#[pyfunction]
pub fn step(
    array: &Bound<'_, PyUntypedArray>,
    out: &Bound<'_, PyUntypedArray>,
    generations: u64,
    rule: RuleArgument,
    topology: &str,
    machine: Option<MachineChoices>,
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
    let rule = rule.resolve(&RuleSearch::default(), None)?;
    to.check_holds("the dtype of out, which by default is that of array,", &rule.rule)?;
    let size = (from.width, from.height);
    let (topology, (engine, settings)) =
        (bounded_topology(&rule, topology, size)?, machine.unwrap_or_default().resolve()?);
    if from.cells() == 0.0 {
        return Ok(());
    }
    let py = array.py();
    let copying = from.cells() * COST_OF_AN_ELEMENT;
    let updates = from.cells() * generations as f64 + copying;
    if from.count > 1 {
        let ensemble = Ensemble::new(size.0, size.1, generations)
            .topology(topology)
            .engine(engine)
            .machine(&settings);
        if rule.rule.states() > 2 {
            let boards = watched(py, updates, &progress, |watch| {
                step_many_with_states(&ensemble, &rule.rule, &from, watch)
            })?;
            detach_if_long(py, copying, move || {
                boards.iter().enumerate().for_each(|(index, board)| to.write_board(index, board));
            });
            return Ok(());
        }
        let result = watched(py, updates, &progress, |watch| {
            step_many(&ensemble, rule.rule, &from, &settings.workers, watch)
        })?;
        detach_if_long(py, copying, move || result.write(&mut to, &settings.workers));
        return Ok(());
    }
    let builder = Universe::builder().engine(engine).machine(&settings).topology(topology);
    let mut result = watched(py, updates, &progress, |watch| {
        let board = from.read_board("array", 0, &rule.rule)?;
        let mut universe = builder.rule(rule.rule).cells(Cells::Board(board))?;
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

/// Returns the boards of `from` after `ensemble` has run them under a rule with two states. If `watch`
/// stops the run, only some of them have been advanced.
fn step_many(
    ensemble: &Ensemble,
    rule: AnyRule,
    from: &BoardArray<'_>,
    workers: &Workers,
    watch: &RunObserver,
) -> Result<PackedBoards> {
    let packed = std::cell::RefCell::new(PackedBoards::read(from, "array", workers)?);
    let start_of = |index| Ok(Start::board(rule.clone(), packed.borrow().get(index)?));
    let mut done = 0;
    run_each(ensemble, from.count, start_of, watch, |fate| {
        packed.borrow_mut().set(done, &fate.board);
        done += 1;
    })?;
    Ok(packed.into_inner())
}

/// Does what [`step_many`] does, under a rule with more than two states.
fn step_many_with_states(
    ensemble: &Ensemble,
    rule: &AnyRule,
    from: &BoardArray<'_>,
    watch: &RunObserver,
) -> Result<Vec<Board>> {
    let mut boards = try_with_capacity(from.count as u128, || format!("{} boards", from.count))?;
    let start_of = |index| Ok(Start::board(rule.clone(), from.read_board("array", index, rule)?));
    run_each(ensemble, from.count, start_of, watch, |fate| boards.push(fate.board))?;
    Ok(boards)
}

/// Runs `count` boards, which `start_of` makes from their indices, and passes the results to `deliver`
/// in order. Each result is reported to `watch` as progress.
fn run_each(
    ensemble: &Ensemble,
    count: usize,
    start_of: impl Fn(usize) -> Result<Start>,
    watch: &RunObserver,
    mut deliver: impl FnMut(Fate),
) -> Result<()> {
    let mut failure = None;
    let starts =
        (0..count).map_while(|index| start_of(index).map_err(|error| failure = Some(error)).ok());
    ensemble.run(starts.fuse(), watch, |fate| {
        deliver(fate);
        watch.progressed(1.0);
        Ok::<(), PythonError>(())
    })?;
    failure.map_or(Ok(()), Err)
}

/// The arguments of [`ensemble`]. The fields match those of the Python class
/// `swarlife._ensemble.Request`.
#[derive(FromPyObject)]
pub struct EnsembleRequest<'py> {
    size: (usize, usize),
    rules: Vec<Py<Rule>>,
    topology: String,
    /// The densities of the soups. They and the seeds are ignored if there are `boards`.
    densities: Vec<f64>,
    seeds: PyReadonlyArray1<'py, u64>,
    boards: Option<Bound<'py, PyUntypedArray>>,
    generations: u64,
    until_cycle: bool,
}

/// Runs every board or soup under every rule, and returns the rules' names and a flat table.
///
/// The table has four numbers for each run: its generation, population, transient and period. The
/// last two are 0 if no cycle was found.
#[pyfunction]
pub fn ensemble<'py>(
    py: Python<'py>,
    request: EnsembleRequest<'py>,
    machine: MachineChoices,
    progress: ProgressCallback<'py>,
) -> Result<(Vec<String>, Bound<'py, PyArray1<u64>>)> {
    let EnsembleRequest { size: size @ (width, height), generations, .. } = request;
    let boards =
        request.boards.as_ref().map(|boards| BoardArray::new(boards, "boards")).transpose()?;
    let seeds = request.seeds.as_slice().map_err(|error| invalid(error.to_string()))?;
    let densities: Vec<f64> = request
        .densities
        .iter()
        .map(|&density| Soup::new(0).with_density(density).map(|_| density))
        .collect::<std::result::Result<_, _>>()?;
    let rules: Vec<&WorldRule> = request.rules.iter().map(|rule| &rule.get().0).collect();
    let topologies: Vec<_> = rules
        .iter()
        .map(|rule| bounded_topology(rule, &request.topology, size))
        .collect::<Result<_>>()?;
    let topology = topologies.first().copied().unwrap_or_default();
    if topologies.iter().any(|other| *other != topology) {
        return Err(invalid("the rules' suffixes must all give one topology"));
    }
    let (engine, settings) = machine.resolve()?;
    let ensemble = Ensemble::new(width, height, generations)
        .topology(topology)
        .engine(engine)
        .machine(&settings);
    let ensemble = if request.until_cycle { ensemble.until_cycle() } else { ensemble };

    let rows_per_rule =
        boards.as_ref().map_or(densities.len().saturating_mul(seeds.len()), |boards| boards.count);
    let rows = rows_per_rule.saturating_mul(rules.len());
    let mut numbers = try_with_capacity(4 * rows as u128, || format!("{rows} rows"))?;
    let start_of = |row: usize| -> Result<Start> {
        let (rule, index) = (rules[row / rows_per_rule].rule.clone(), row % rows_per_rule);
        Ok(match &boards {
            Some(boards) => {
                let board = boards.read_board("boards", index, &rule)?;
                Start::board(rule, board)
            }
            None => Start::soup(
                rule,
                Soup::new(seeds[index % seeds.len()])
                    .with_density(densities[index / seeds.len()])?,
            ),
        })
    };
    let numbers = watched(py, f64::INFINITY, &progress, |watch| {
        run_each(&ensemble, rows, start_of, watch, |fate| {
            let (transient, period) =
                fate.cycle.map_or((0, 0), |cycle| (cycle.transient, cycle.period));
            numbers.extend([fate.generation, fate.population, transient, period]);
        })?;
        Ok(numbers)
    })?;
    Ok((rules.iter().map(|it| it.rule.to_string()).collect(), PyArray1::from_vec(py, numbers)))
}
