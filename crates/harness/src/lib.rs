//! Checks and times Life engines: swarlife's, your own, and other programs.
//!
//! Make a [`Contender`] of your engine. [`verify()`] compares it with the reference engine, cell by
//! cell. A [`Bench`] times it beside other contenders on some [`Workload`]s, and returns a
//! [`Report`]. `examples/my_engine.rs` does both, and `docs/benchmarking.md` in the repository
//! describes the method.
//!
//! To read the code, start with `bench.rs`, which schedules the timed runs in `trial.rs`, or with
//! `verify/mod.rs`.
//!
//! ```
//! use swarlife_core::Swar;
//! use swarlife_harness::{Bench, Contender, Workload};
//!
//! let mut bench = Bench::default();
//! bench.contenders = vec![Contender::on_boards("mine", Swar::new)];
//! bench.workloads = vec![Workload::soup("small", (63, 65), 0.5, 7, 100)];
//! let report = bench.run(&|_| {})?;
//! assert!(report.json().contains(r#""population": 329"#));
//! # Ok::<(), swarlife_core::Error>(())
//! ```

mod answers;
mod bench;
mod ceiling;
mod contender;
mod errors;
mod machine;
mod peak_memory;
mod population;
mod process;
mod program;
mod report;
mod sweep;
mod sweep_workloads;
mod trial;
mod units;
mod verify;
mod workload;

pub use bench::Bench;
pub use contender::Contender;
pub use report::Report;
pub use sweep::Sweep;
pub use verify::{Mismatch, Verdict, verify, verify_on, verify_sizes};
pub use workload::Workload;
