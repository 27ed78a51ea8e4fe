//! `swarlife._native`, which the Python package in `python/swarlife` wraps.
//!
//! That has the signatures, the defaults and the documentation. This has what must be quick, or needs the library.

mod arrays;
mod choices;
mod errors;
mod many;
mod objects;
mod stack;
mod universe;
mod waiting;

use pyo3::prelude::*;
use std::ffi::OsString;

/// Runs the `swarlife` command, and gives its exit code.
#[pyfunction]
fn run_program(py: Python<'_>, words: Vec<OsString>) -> u8 {
    py.detach(|| swarlife::program::run(words))
}

#[pyfunction]
fn engines() -> Vec<&'static str> {
    swarlife::engines::choices().map(|entry| entry.name()).collect()
}

#[pyfunction]
fn devices(py: Python<'_>) -> Vec<(String, String)> {
    let found = py.detach(|| swarlife::engines::survey(swarlife::Device::Auto).devices);
    found.into_iter().map(|info| (info.device.to_string(), info.name)).collect()
}

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add_class::<universe::World>()?;
    module.add_function(wrap_pyfunction!(many::step, module)?)?;
    module.add_function(wrap_pyfunction!(many::ensemble, module)?)?;
    module.add_function(wrap_pyfunction!(objects::census, module)?)?;
    module.add_function(wrap_pyfunction!(objects::name_in_life, module)?)?;
    module.add_function(wrap_pyfunction!(engines, module)?)?;
    module.add_function(wrap_pyfunction!(devices, module)?)?;
    module.add_function(wrap_pyfunction!(run_program, module)?)
}
