//! Readers and writers for the files of Life: grids, such as text, PBM and NumPy, patterns,
//! such as RLE, and snapshots. `docs/formats.md` in the repository describes each.
//!
//! [`read()`] recognises a file by its content, gzipped or not, and streams it into a [`Document`]
//! that holds its cells and metadata. [`write()`] writes cells in a chosen [`Format`]. For a board
//! that is too large for one process, [`Outline`] and [`BandWriter`] read and write a range of
//! rows.
//!
//! ```
//! use swarlife_formats::{Format, ReadOptions, read, write};
//!
//! let rle = "x = 3, y = 1, rule = B3/S23:T5,3\n3o!";
//! let document = read(rle.as_bytes(), &ReadOptions::default())?;
//! let mut text = Vec::new();
//! write(&mut text, Format::Text, document.cells.view(), &document.metadata)?;
//! assert_eq!(text, b".....\n.***.\n.....\n");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! "Golly's coordinates", in these pages, are those of the program Golly: x grows to the right, y
//! grows downwards, and the middle of a bounded board is at (0, 0). A "tube" is a world that is
//! bounded in one direction and infinite in the other.
//!
//! To read the source, start at `read.rs`. It has `input` unwrap the file and recognise its format,
//! and then calls a parser in `grids`, `patterns` or `snapshot`. Each parser works with a `Reader`,
//! which chooses the world from the file and the options, and provides the grid or `Canvas` that
//! receives the cells. `rule_lookup` finds the rule that a file names. Writing starts at `write.rs`.
#![forbid(unsafe_code)]

mod bands;
mod canvas;
mod cells;
mod comments;
mod document;
mod error;
mod format;
mod grids;
mod input;
mod live;
mod notation;
mod options;
mod patterns;
mod planes;
mod read;
mod reader;
mod remedy;
mod rule_lookup;
mod sink;
mod snapshot;
mod trial;
mod write;

pub use bands::{BandWriter, Outline};
pub use cells::{Cells, CellsView};
pub use comments::{Comment, CommentKind};
pub use document::{Document, Metadata};
pub use error::{Error, Position};
pub use format::Format;
pub use grids::stack::{StackReader, StackWriter};
pub use notation::{Bounds, RuleAndBounds, WorldRule};
pub use options::ReadOptions;
pub use read::read;
pub use remedy::{Remedy, Suggestion};
pub use rule_lookup::find_rule;
pub use write::{check_writable, write, write_rows};
