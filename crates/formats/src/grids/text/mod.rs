//! Reads and writes grids of characters: `text`, `counted` (which has its size above the rows), and
//! `cells` (whose rows may be ragged).
//!
//! A grid is read in two steps. [`layout`] looks at the first 64 KiB and decides how the file is
//! written. [`reading`] then streams the whole file and holds every row to that layout, so that a
//! wrong guess ends in an error and not in another board. Start with those two modules.
//!
//! The layout is found from the outside in:
//!
//! | module | part of the file |
//! |---|---|
//! | [`prose`] | comments and titles, above or below the grid |
//! | [`sizes`] | the numbers above a counted grid |
//! | [`border`] | column labels, row numbers, ruled lines and a frame |
//! | [`shape`] | the rows inside the border, and whether their blanks are cells |
//! | [`split`] | the cells of one row |
//! | [`symbols`] | whether one cell is live or dead |
//!
//! [`diagnosis`] refuses a sample whose first bad cell would not show the true cause.

mod border;
mod diagnosis;
mod layout;
mod prose;
mod reading;
mod row;
mod shape;
mod sizes;
mod spacing;
mod split;
mod style;
mod symbols;

pub(crate) use border::column_labels;
pub(crate) use layout::whole_lines;
pub(crate) use prose::{is_prose, is_title};
pub(crate) use reading::{read, read_if_counted};
pub(crate) use split::field_symbol;
pub(crate) use style::{Style, write};
pub(crate) use symbols::{BOTH_1_AND_255, Symbols, is_grid_character};
