//! [`FallibleBuffer`], in which the content of a file is collected for Python.

use crate::errors::Result;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

/// A writer that collects bytes in memory. When memory runs out it returns an error, where a `Vec`
/// would abort.
#[derive(Default)]
pub struct FallibleBuffer(Vec<u8>);

impl FallibleBuffer {
    /// Copies the bytes to Python, and raises `MemoryError` where PyO3's conversion would panic.
    pub fn to_python<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyBytes>> {
        Ok(PyBytes::new_with(py, self.0.len(), |bytes| {
            bytes.copy_from_slice(&self.0);
            Ok(())
        })?)
    }
}

impl std::io::Write for FallibleBuffer {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.0.try_reserve(bytes.len())?;
        self.0.write(bytes)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}
