//! The extension module `swarlife._native`, which the Python package in `python/swarlife` wraps.
//!
//! The Python package has the signatures, the defaults and the documentation. This crate has the
//! parts that must be quick or that need the Rust library. Start reading at [`step::step`]: it
//! reads an array through [`arrays`], runs it under [`waiting::watched`] so that Ctrl-C works, and
//! writes the result back. [`universe`] does the same for cells that are kept between calls.

mod arrays;
mod batch;
mod buffer;
mod choices;
mod ensemble;
mod errors;
mod objects;
mod packed_boards;
mod rules;
mod step;
mod universe;
mod waiting;

use pyo3::prelude::*;
use std::ffi::OsString;

/// Runs the `swarlife` command with the arguments `words`, and returns its exit code.
#[pyfunction]
fn run_program(py: Python<'_>, words: Vec<OsString>) -> u8 {
    py.detach(|| swarlife::program::run(words))
}

/// Returns the names of the engines.
#[pyfunction]
fn engines() -> Vec<&'static str> {
    swarlife::engines::choices().map(|entry| entry.name()).collect()
}

/// Returns each GPU's identifier, such as `cuda:0`, with its maker's name for it.
#[pyfunction]
fn devices(py: Python<'_>) -> Vec<(String, String)> {
    let found = py.detach(|| swarlife::engines::survey(swarlife::Device::Auto).devices);
    found.into_iter().map(|info| (info.device.to_string(), info.name)).collect()
}

/// Returns the name and the description of each pattern that can be opened by name.
#[pyfunction]
fn patterns() -> Vec<(&'static str, &'static str)> {
    swarlife::KnownPattern::all().map(|it| (it.name(), it.description())).collect()
}

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add_class::<rules::Rule>()?;
    module.add_class::<universe::World>()?;
    module.add("SERIES_COLUMNS", swarlife_universe::time_series::TimeSeries::COLUMNS)?;
    module.add("DEFAULT_SURVEY_LIMIT", swarlife_universe::sweep::DEFAULT_SURVEY_LIMIT)?;
    module.add_function(wrap_pyfunction!(step::step, module)?)?;
    module.add_function(wrap_pyfunction!(step::trajectory, module)?)?;
    module.add_function(wrap_pyfunction!(ensemble::ensemble, module)?)?;
    module.add_function(wrap_pyfunction!(ensemble::logarithmic_times, module)?)?;
    module.add_function(wrap_pyfunction!(objects::census, module)?)?;
    module.add_function(wrap_pyfunction!(objects::census_of_array, module)?)?;
    module.add_function(wrap_pyfunction!(objects::merge_censuses, module)?)?;
    module.add_function(wrap_pyfunction!(objects::name_in_life, module)?)?;
    module.add_function(wrap_pyfunction!(engines, module)?)?;
    module.add_function(wrap_pyfunction!(patterns, module)?)?;
    module.add_function(wrap_pyfunction!(devices, module)?)?;
    module.add_function(wrap_pyfunction!(run_program, module)?)
}
