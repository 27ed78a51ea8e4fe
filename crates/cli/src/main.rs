//! The `swarlife` command. Its code is in the library, where the Python package can reach it too.

mod environment;

use std::process::ExitCode;

fn main() -> ExitCode {
    environment::quieten_mesa();
    swarlife::program::run(std::env::args_os().collect()).into()
}
