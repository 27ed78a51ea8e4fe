//! The starting board of a search for a cycle.

use anyhow::{Context, Result};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use flate2::Compression;
use flate2::write::GzEncoder;
use serde::{Deserialize, Serialize};
use std::io::Cursor;
use swarlife_core::{Board, Soup, ensure_memory};
use swarlife_formats::{CellsView, Format, Metadata, Outline, ReadOptions};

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
}

impl Origin {
    /// Makes a compressed copy of `board`. Fails if there may not be enough memory for it.
    pub(crate) fn of_board(board: &Board) -> Result<Self> {
        ensure_memory(board.width().div_ceil(2) as u128 * board.height() as u128, || {
            "a copy of the board".to_owned()
        })?;
        let mut zipped = GzEncoder::new(Vec::new(), Compression::fast());
        swarlife_formats::write(
            &mut zipped,
            Format::Pbm,
            CellsView::Board(board),
            &Metadata::default(),
        )?;
        Ok(Self::Cells(STANDARD.encode(zipped.finish()?)))
    }

    /// Returns whether this record of the starting board is small enough (100 MiB) to be stored in
    /// a snapshot.
    pub(crate) fn can_be_stored(&self) -> bool {
        !matches!(self, Self::Cells(text) if text.len() > 100 << 20)
    }

    /// Returns the soup that generates the starting board, or `None` if a copy of the cells is
    /// stored instead.
    pub fn soup(&self) -> Result<Option<Soup>> {
        let &Self::Soup { seed, density } = self else { return Ok(None) };
        Ok(Some(Soup::new(seed).with_density(density)?))
    }

    /// Decodes the stored board, whose width and height are `size`, and calls `put(x, y, bits)` for
    /// the live cells in `rows`, as [`Outline::read_rows`] does. Does nothing for a soup.
    pub fn read_rows(
        &self,
        size: (usize, usize),
        rows: std::ops::Range<usize>,
        put: impl FnMut(usize, usize, u64),
    ) -> Result<()> {
        const DAMAGED: &str = "the checkpoint's copy of the first board is damaged";
        let Self::Cells(text) = self else { return Ok(()) };
        let mut file = Cursor::new(STANDARD.decode(text).context(DAMAGED)?);
        let mut options = ReadOptions::default();
        options.format = Some(Format::Pbm);
        options.size = Some(size);
        Outline::read(&mut file, &options)
            .and_then(|outline| outline.read_rows(&mut file, rows, put))
            .context(DAMAGED)
    }
}
