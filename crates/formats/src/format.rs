//! The formats, by name and by extension.

use std::fmt;
use std::path::Path;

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
    /// A JSON array of rows of 0 and 1.
    Json,
    /// A Netpbm bitmap, written in binary (P4).
    Pbm,
    /// A Netpbm bitmap, written as text (P1). It is read as `Pbm`.
    PlainPbm,
    /// A two-dimensional NumPy array.
    Npy,
    /// Run-length encoded, with Golly's extensions.
    Rle,
    /// LifeWiki's plain text.
    Cells,
    /// Blocks of `.` and `*`, each at its own place.
    Life105,
    /// A pair of coordinates for each live cell.
    Life106,
    /// A quadtree, for patterns too large to list.
    Macrocell,
    /// A snapshot: any world, exactly and with checksums.
    Swl,
    /// A Netpbm greymap, in which any pixel but black is live. It is written in binary (P5).
    Pgm,
    /// A PNG picture, in which dark pixels are live. It is only read.
    Png,
    /// MCell's, for rules of its Life family. It is only read.
    Mcell,
    /// The column and the row of a live cell on each line. It is only read, and only if named.
    Xy,
    /// The same, with the row first.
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

    /// The others.
    pub const READ_ONLY: &[Self] = &[Self::Png, Self::Mcell, Self::Xy, Self::RowCol, Self::Apgcode];

    /// The name on the command line.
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

    /// The one of [`Format::ALL`] that a file's extension stands for, looking past a final `.gz`.
    ///
    /// Where several share an extension, `.txt` gives `Text` and `.lif` gives `Life106`.
    pub fn from_path(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_string_lossy().to_ascii_lowercase();
        match name.strip_suffix(".gz").unwrap_or(&name).rsplit_once('.')?.1 {
            "txt" => Some(Self::Text),
            "lif" | "life" => Some(Self::Life106),
            extension => Self::ALL.iter().copied().find(|format| format.name() == extension),
        }
    }

    /// Whether it is unfit for a terminal.
    pub fn is_binary(self) -> bool {
        matches!(self, Self::Pbm | Self::Pgm | Self::Png | Self::Npy | Self::Swl)
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
