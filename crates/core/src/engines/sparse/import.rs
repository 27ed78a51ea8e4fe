//! Copies the cells of a board into tiles.

use super::axis::TileAxis;
use super::tiles::TileMap;
use crate::{Board, Error, Result, Settings, Topology};

/// Returns the horizontal and vertical axes on which the tiles of `board` lie. Fails if the sparse
/// engine cannot run with the instruction set, the rule or the topology in `settings`.
pub(super) fn axes(board: &Board, settings: &Settings) -> Result<(TileAxis, TileAxis)> {
    settings.check_isa()?;
    settings.check_no_b0("the sparse engine")?;
    match settings.topology {
        Topology::Plane => Ok((TileAxis::Walled(board.width()), TileAxis::Walled(board.height()))),
        Topology::Torus => {
            Ok((TileAxis::wrapped(board.width()), TileAxis::wrapped(board.height())))
        }
        _ => Err(Error::Invalid(
            "the sparse engine supports only the plane, the plain torus and the infinite plane"
                .to_owned(),
        )),
    }
}

/// Returns tiles that hold the live cells of `board`. Fails if the sparse engine does not support
/// `settings`, or if memory is short.
pub(super) fn import_board(board: &Board, settings: &Settings) -> Result<TileMap> {
    let (across, down) = axes(board, settings)?;
    let mut tiles = TileMap::new(across, down, settings.max_memory);
    let mut band = vec![0; board.stride()];
    for row in 0..tiles.down.tile_count().unwrap_or(0) {
        // Most of a large board may be empty, so the rows of a band of tiles are first ORed
        // together to find the tiles that have cells.
        let (top, height) = tiles.down.cell_range(row);
        band.fill(0);
        for y in top as usize..(top as usize + height).min(board.height()) {
            band.iter_mut().zip(board.row_words(y)).for_each(|(band, word)| *band |= word);
        }
        for column in 0..tiles.across.tile_count().unwrap_or(0) {
            let (left, width) = tiles.across.cell_range(column);
            if read_cells(&band, left as usize, width) != 0 {
                copy_tile(board, &mut tiles, (column, row))?;
            }
        }
    }
    Ok(tiles)
}

/// Copies cells from `board` into the tile at `position`, which is a column and a row of tiles. A
/// torus that is narrower or shorter than eight cells is repeated to fill its tile.
pub(super) fn copy_tile(board: &Board, tiles: &mut TileMap, position: (i64, i64)) -> Result<()> {
    let tile = tiles.ensure_tile(position)?;
    let [(left, width), (top, height)] = tiles.cell_ranges(tile);
    for (y, row) in (top as usize..).zip(&mut tiles.rows_mut(tile)?.0[..height]) {
        let board_y = if y < board.height() { y } else { y % board.height() };
        *row = read_cells(board.row_words(board_y), left as usize, width);
        for x in board.width()..width {
            *row |= (*row >> (x - board.width()) & 1) << x;
        }
    }
    Ok(())
}

/// Returns `count` cells of `row` from column `x` on, with the first in bit 0. `count` is from 1 to
/// 64.
#[inline]
pub(super) fn read_cells(row: &[u64], x: usize, count: usize) -> u64 {
    let both =
        u128::from(row[x / 64]) | u128::from(row.get(x / 64 + 1).copied().unwrap_or(0)) << 64;
    (both >> (x % 64)) as u64 & (u64::MAX >> (64 - count))
}
