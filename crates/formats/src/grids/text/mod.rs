//! Rows of characters: `text`, `counted` with its size above the rows, and `cells` with ragged rows.
//!
//! [`layout`] works out how the file is written, and [`reading`] holds every row to that.

mod labels;
mod layout;
mod reading;
mod row;
mod sizes;
mod spacing;
mod style;
mod symbols;

pub(crate) use labels::is_column_labels;
pub(crate) use layout::{format_of_first_line, is_counted};
pub(crate) use reading::read;
pub(crate) use row::field_symbol;
pub(crate) use style::{Style, write};
pub(crate) use symbols::{Symbols, is_grid_character};
