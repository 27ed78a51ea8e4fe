//! The list of file formats, with their names and file extensions.

use std::fmt;
use std::io;
use std::path::Path;
use swarlife_core::AnyRule;

/// A file format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// A line `ROWS COLS`, then rows of `.` and `*`.
    Counted,
    /// Rows of cells, one character each, with or without separators.
    Text,
    /// [`Format::Text`] with 0, 1 and commas. It is read as `Text`.
    Csv,
    /// [`Format::Text`] with 0, 1 and tabs. It is read as `Text`.
    Tsv,
    /// A JSON array of rows of 0 and 1, or of a rule's states.
    Json,
    /// A Netpbm bitmap, written in binary (P4).
    Pbm,
    /// A Netpbm bitmap, written as text (P1). It is read as `Pbm`.
    PlainPbm,
    /// A two-dimensional NumPy array.
    Npy,
    /// Run-length encoded patterns (RLE), with Golly's extensions.
    Rle,
    /// LifeWiki's plain text: `!` comments, then rows of `.` and `O`.
    Cells,
    /// Life 1.05: blocks of `.` and `*`, each with its own position.
    Life105,
    /// Life 1.06: a pair of coordinates for each live cell.
    Life106,
    /// Golly's macrocell format: a quadtree, for patterns too large to list cell by cell.
    Macrocell,
    /// A swarlife snapshot, which stores any world exactly and with checksums.
    Swl,
    /// A Netpbm greymap, in which any pixel but black is live. Under a rule with more than two
    /// states, a pixel's value is its state. It is written in binary (P5).
    Pgm,
    /// A PNG picture, in which dark pixels are live. It is only read.
    Png,
    /// The format of the program MCell, for rules of its Life and Generations families. It is only read.
    Mcell,
    /// A list with the column and then the row of one live cell on each line. It is only read, and
    /// only if the options name it.
    Xy,
    /// A list like [`Format::Xy`], but with the row before the column.
    RowCol,
    /// Catagolue's name for an object, such as `xq4_153`. It is only read.
    Apgcode,
}

impl Format {
    /// Every format that can be both read and written.
    pub const ALL: &[Self] = &[
        Self::Counted,
        Self::Text,
        Self::Csv,
        Self::Tsv,
        Self::Json,
        Self::Pbm,
        Self::PlainPbm,
        Self::Npy,
        Self::Rle,
        Self::Cells,
        Self::Life105,
        Self::Life106,
        Self::Macrocell,
        Self::Swl,
        Self::Pgm,
    ];

    /// The formats that can be read but not written.
    pub const READ_ONLY: &[Self] = &[Self::Png, Self::Mcell, Self::Xy, Self::RowCol, Self::Apgcode];

    /// Returns the format's name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Counted => "counted",
            Self::Text => "text",
            Self::Csv => "csv",
            Self::Tsv => "tsv",
            Self::Json => "json",
            Self::Pbm => "pbm",
            Self::PlainPbm => "plain-pbm",
            Self::Npy => "npy",
            Self::Rle => "rle",
            Self::Cells => "cells",
            Self::Life105 => "life105",
            Self::Life106 => "life106",
            Self::Macrocell => "mc",
            Self::Swl => "swl",
            Self::Pgm => "pgm",
            Self::Png => "png",
            Self::Mcell => "mcell",
            Self::Xy => "xy",
            Self::RowCol => "rowcol",
            Self::Apgcode => "apgcode",
        }
    }

    /// Returns the format in [`Format::ALL`] that the extension of `path` stands for, ignoring a
    /// final `.gz`. Returns `None` if the extension is missing or unknown.
    ///
    /// Where several formats share an extension, `.txt` means `Text` and `.lif` means `Life106`.
    pub fn from_path(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_string_lossy().to_ascii_lowercase();
        match name.strip_suffix(".gz").unwrap_or(&name).rsplit_once('.')?.1 {
            "txt" => Some(Self::Text),
            "lif" | "life" => Some(Self::Life106),
            extension => Self::ALL.iter().copied().find(|format| format.name() == extension),
        }
    }

    /// Returns whether files of this format can hold cells with more than two states.
    pub fn holds_states(self) -> bool {
        use Format::{Json, Macrocell, Mcell, Npy, Pgm, Rle, Swl};
        matches!(self, Rle | Macrocell | Mcell | Npy | Json | Pgm | Swl)
    }

    /// Fails if `rule` has more states than files of this format can hold.
    #[doc(hidden)]
    pub fn check_holds(self, rule: &AnyRule) -> io::Result<()> {
        if rule.states() == 2 || self.holds_states() {
            return Ok(());
        }
        let others = Self::ALL.iter().filter(|it| it.holds_states()).map(|it| it.name());
        Err(io::Error::other(format!(
            "{self} holds only two states, but the rule {rule} has {}; use one of {}",
            rule.states(),
            others.collect::<Vec<_>>().join(", ")
        )))
    }

    /// Returns whether files of this format are binary, and so unfit to print on a terminal.
    pub fn is_binary(self) -> bool {
        matches!(self, Self::Pbm | Self::Pgm | Self::Png | Self::Npy | Self::Swl)
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
