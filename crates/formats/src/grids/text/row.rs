//! Turns the text of one row into bits. This is where the time of reading a large grid goes.

use super::split::Split;
use super::symbols::{IS_NEW, Symbols};
use crate::Position;
use crate::error::Result;
use crate::grids::Growing;

/// Adds the cells of `row`, which starts at `start` and has a byte for each character, to `grid`.
pub(super) fn push_cells(
    row: &[u8],
    start: Position,
    split: Split,
    symbols: &mut Symbols,
    grid: &mut Growing<'_>,
) -> Result<()> {
    if split == Split::Width(1) {
        for (offset, cells) in (0..).step_by(64).zip(row.chunks(64)) {
            let bits = match pack_two_kinds(cells, symbols.first) {
                Some(bits) => bits,
                None => pack_any(cells, symbols, |index| start.after(row, offset + index))?,
            };
            grid.push_word(bits, cells.len())?;
        }
        return Ok(());
    }
    for (index, field) in split.fields(row) {
        let position = || start.after(row, index);
        let symbol = if let [symbol] = *field { Some(symbol) } else { split.symbol(field) };
        let Some(symbol) = symbol else {
            let found: String =
                field.iter().take(20).map(|&byte| symbols.character(byte)).collect();
            let place = match split {
                Split::Width(width) => format!("in every {width} characters"),
                Split::Separator(byte) => format!("between each {:?} and the next", byte as char),
            };
            return Err(position().error(format!("expected one cell {place}, found {found:?}")));
        };
        if symbol == b' ' && symbols.first[0] != Some(b' ') {
            return Err(
                position().error("expected a cell, found an empty field; write a dead cell as 0")
            );
        }
        grid.push(symbols.is_live(symbol, position)?)?;
    }
    Ok(())
}

/// Packs up to 64 cells into a word, eight at a time. Returns `None` unless each of them is one of
/// the two bytes `dead` and `live`.
#[inline]
fn pack_two_kinds(cells: &[u8], [dead, live]: [Option<u8>; 2]) -> Option<u64> {
    const ONES: u64 = 0x0101_0101_0101_0101;
    /// Multiplying by this brings the lowest bit of each byte to the highest byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let (dead, difference) = (dead?, dead? ^ live?);
    let mut padded = [dead; 64];
    let cells = <&[u8; 64]>::try_from(cells).unwrap_or_else(|_| {
        padded[..cells.len()].copy_from_slice(cells);
        &padded
    });
    let (mut bits, mut strays) = (0, 0);
    for (index, eight) in cells.as_chunks::<8>().0.iter().enumerate() {
        // A dead byte becomes 0, and a live one becomes `difference`.
        let changes = u64::from_le_bytes(*eight) ^ (ONES * u64::from(dead));
        let alive = changes >> difference.trailing_zeros() & ONES;
        strays |= changes ^ (alive * u64::from(difference));
        bits |= alive.wrapping_mul(GATHER) >> 56 << (8 * index);
    }
    (strays == 0).then_some(bits)
}

/// Packs up to 64 cells of any characters into a word. `position` returns the place of a cell.
#[inline]
fn pack_any(
    cells: &[u8],
    symbols: &mut Symbols,
    position: impl Fn(usize) -> Position,
) -> Result<u64> {
    loop {
        let (mut bits, mut meanings) = (0, 0);
        for (index, &byte) in cells.iter().enumerate() {
            let meaning = symbols.meaning[usize::from(byte)];
            bits |= u64::from(meaning & 1) << index;
            meanings |= meaning;
        }
        if meanings & IS_NEW == 0 {
            return Ok(bits);
        }
        // Learn the new characters, and pack again.
        for (index, &byte) in cells.iter().enumerate() {
            symbols.is_live(byte, || position(index))?;
        }
    }
}
