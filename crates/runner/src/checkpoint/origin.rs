//! The starting board of a search for a cycle.

use anyhow::{Context, Result, ensure};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use flate2::Compression;
use flate2::write::GzEncoder;
use serde::{Deserialize, Serialize};
use std::io::Cursor;
use std::ops::Range;
use swarlife_core::{BitPlanes, Board, Soup, ensure_memory};
use swarlife_formats::{Format, Metadata, Outline, ReadOptions, write_rows};

/// The board that a search for a cycle began with. The run is replayed from it to find the exact
/// transient, which is the number of generations before the cycle starts.
///
/// Checkpoints store this type, so its serialised form must not change.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    /// A random board, which is generated again from its seed and density.
    Soup { seed: u64, density: f64 },
    /// A copy of the board, as a gzipped PBM file in Base64.
    Cells(String),
    /// A copy of a board with more than two states. Each bit plane is stored as `Cells` is.
    Planes(Vec<String>),
}

impl Origin {
    /// Makes a compressed copy of `board`. Fails if there may not be enough memory for it.
    pub(crate) fn of_board(board: &Board) -> Result<Self> {
        let bytes = board.width().div_ceil(2) as u128 * board.height() as u128;
        ensure_memory(bytes * board.planes().count() as u128, || "a copy of the board".to_owned())?;
        if board.higher_planes().is_empty() {
            return Ok(Self::Cells(encode(board)?));
        }
        Ok(Self::Planes(board.planes().map(encode).collect::<Result<_>>()?))
    }

    /// Returns the encoded copy of each bit plane. There are none for a soup.
    fn planes(&self) -> &[String] {
        match self {
            Self::Soup { .. } => &[],
            Self::Cells(text) => std::slice::from_ref(text),
            Self::Planes(planes) => planes,
        }
    }

    /// Returns whether this record of the starting board is small enough (100 MiB) to be stored in
    /// a snapshot.
    pub(crate) fn can_be_stored(&self) -> bool {
        self.planes().iter().map(String::len).sum::<usize>() <= 100 << 20
    }

    /// Returns the soup that generates the starting board, or `None` if a copy of the cells is
    /// stored instead.
    pub fn soup(&self) -> Result<Option<Soup>> {
        let &Self::Soup { seed, density } = self else { return Ok(None) };
        Ok(Some(Soup::new(seed).with_density(density)?))
    }

    /// Decodes the stored board, whose width and height are `size`, and calls `put(x, y, bits)` for
    /// the live cells in `rows`, as [`Outline::read_rows`] does. Does nothing for a soup.
    /// Fails if the board has more than two states.
    pub fn read_rows(
        &self,
        size: (usize, usize),
        rows: Range<usize>,
        mut put: impl FnMut(usize, usize, u64),
    ) -> Result<()> {
        self.read_plane_rows(size, 1, rows, |_, x, y, bits| put(x, y, bits))
    }

    /// Does what [`Origin::read_rows`] does, under a rule whose states need this many bit `planes`.
    /// The cells are delivered by calls to `put(plane, x, y, bits)`.
    pub fn read_plane_rows(
        &self,
        size: (usize, usize),
        planes: usize,
        rows: Range<usize>,
        mut put: impl FnMut(usize, usize, usize, u64),
    ) -> Result<()> {
        const DAMAGED: &str = "the checkpoint's copy of the first board is damaged";
        ensure!(self.planes().len() <= planes, "the copy of the first board has too many states");
        let mut options = ReadOptions::default();
        options.format = Some(Format::Pbm);
        options.size = Some(size);
        for (plane, text) in self.planes().iter().enumerate() {
            let mut file = Cursor::new(STANDARD.decode(text).context(DAMAGED)?);
            let put = |x, y, bits| put(plane, x, y, bits);
            Outline::read(&mut file, &options)
                .and_then(|outline| outline.read_rows(&mut file, rows.clone(), put))
                .context(DAMAGED)?;
        }
        Ok(())
    }
}

/// Returns one bit plane, without any that it owns, as a gzipped PBM file in Base64.
fn encode(plane: &Board) -> Result<String> {
    let mut zipped = GzEncoder::new(Vec::new(), Compression::fast());
    let size = (plane.width(), plane.height());
    let row_words = |y| plane.row_words(y).to_vec();
    write_rows(&mut zipped, Format::Pbm, size, &row_words, &Metadata::default())?;
    Ok(STANDARD.encode(zipped.finish()?))
}
