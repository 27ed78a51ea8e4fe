//! The function `ensemble`, which runs many boards for each combination of some settings.

use crate::arrays::BoardArray;
use crate::choices::{MachineChoices, common_topology};
use crate::errors::{Result, invalid};
use crate::rules::Rule;
use crate::waiting::{ProgressCallback, watched};
use numpy::{PyArray1, PyReadonlyArray1, PyUntypedArray};
use pyo3::prelude::*;
use std::num::NonZeroU64;
use swarlife::{AnyRule, Ensemble, Fate, Observer, Soup};
use swarlife_core::{ensure_memory, try_with_capacity};
use swarlife_universe::sweep::{Sweep, combine_noises};
use swarlife_universe::time_series::{self, TimeSeries};

/// The arguments of [`ensemble`]. The fields match those of the Python class
/// `swarlife._ensemble.Request`.
#[derive(FromPyObject)]
pub struct EnsembleRequest<'py> {
    sizes: Vec<(usize, usize)>,
    rules: Vec<Py<Rule>>,
    topology: String,
    /// The densities of the soups, which are ignored if there are `boards`.
    densities: Vec<f64>,
    update_probabilities: Vec<f64>,
    flip_probabilities: Vec<f64>,
    noise_seed: u64,
    independent_soups: bool,
    seeds: PyReadonlyArray1<'py, u64>,
    boards: Option<Bound<'py, PyUntypedArray>>,
    generations: u64,
    until_cycle: bool,
    /// The generations of the time series. The list is empty if none is wanted.
    times: Vec<u64>,
    /// The array that receives the final boards, if they are wanted.
    final_boards: Option<Bound<'py, PyUntypedArray>>,
}

/// The two flat tables that [`ensemble`] returns: one of whole numbers, and one of means.
type FlatTables<'py> = (Bound<'py, PyArray1<u64>>, Bound<'py, PyArray1<f64>>);

/// Runs every board or soup under every combination of the settings, and returns two flat tables.
///
/// The first has four numbers for each run: its generation, population, transient and period. The last two
/// are 0 if no cycle was found. The second has the columns of the time series, for each combination and
/// each chosen generation.
#[pyfunction]
pub fn ensemble<'py>(
    py: Python<'py>,
    request: EnsembleRequest<'py>,
    machine: MachineChoices,
    progress: ProgressCallback<'py>,
) -> Result<FlatTables<'py>> {
    let boards = request.boards.as_ref().map(|it| BoardArray::new(it, "boards")).transpose()?;
    let final_boards = request.final_boards.as_ref().map(|it| BoardArray::writable(it, "boards"));
    let mut final_boards = final_boards.transpose()?;
    let seeds = request.seeds.as_slice().map_err(|error| invalid(error.to_string()))?;
    for &density in &request.densities {
        Soup::new(0).with_density(density)?;
    }
    let worlds: Vec<_> = request.rules.iter().map(|rule| rule.get().0.clone()).collect();
    let mut topology = Default::default();
    for &size in &request.sizes {
        topology = common_topology(&worlds, &request.topology, size)?;
    }
    let sweep = Sweep {
        sizes: request.sizes,
        rules: worlds.into_iter().map(|world| world.rule).collect(),
        densities: match boards {
            Some(_) => vec![None],
            None => request.densities.into_iter().map(Some).collect(),
        },
        noises: combine_noises(
            &request.update_probabilities,
            &request.flip_probabilities,
            request.noise_seed,
        )?,
        has_independent_soups: request.independent_soups,
    };
    let ((engine, settings), times) = (machine.resolve()?, request.times);
    // The sweep gives the ensemble each of its sizes in turn.
    let ensemble = Ensemble::new(1, 1, request.generations).count_at(times.clone());
    let ensemble = ensemble.topology(topology).engine(engine).machine(&settings);
    let ensemble = if request.until_cycle { ensemble.until_cycle() } else { ensemble };

    let (groups, rows) = (sweep.group_count(), sweep.group_count() as u128 * seeds.len() as u128);
    let mut numbers = try_with_capacity(4 * rows, || format!("{rows} rows"))?;
    let bytes = groups as u128 * (100 + 2 * times.len() * TimeSeries::BYTES_PER_TIME) as u128;
    ensure_memory(bytes, || "the time series".to_owned())?;
    let mut series = vec![TimeSeries::default(); groups];
    let ranges: Vec<_> = (0..groups).map(|group| (group, 0..seeds.len() as u64)).collect();
    watched(py, f64::INFINITY, &progress, |watch| {
        let board_of = |index: u64, rule: &AnyRule| {
            let boards = boards.as_ref().ok_or_else(|| invalid("there are no boards"))?;
            boards.read_board("boards", index as usize, rule)
        };
        let deliver = |group: usize, _, fate: Fate| {
            if let Some(to) = &mut final_boards {
                to.write_board(numbers.len() / 4, &fate.board);
            }
            let (transient, period) = fate.cycle.map_or((0, 0), |it| (it.transient, it.period));
            numbers.extend([fate.generation, fate.population, transient, period]);
            series[group].add(&fate.counts);
            watch.progressed(1.0);
            Ok(())
        };
        sweep.run(&ensemble, &ranges, |index| seeds[index as usize], board_of, watch, deliver)
    })?;
    let means = series.iter().enumerate().flat_map(|(group, series)| {
        let (width, height) = sweep.group(group).size;
        series.rows(&times, width as f64 * height as f64).flatten()
    });
    Ok((PyArray1::from_vec(py, numbers), PyArray1::from_vec(py, means.collect())))
}

/// Returns 0, about `per_decade` generations for each factor of ten, and `last`.
#[pyfunction]
pub fn logarithmic_times(last: u64, per_decade: NonZeroU64) -> Vec<u64> {
    time_series::logarithmic_times(last, per_decade)
}
