//! Boards of one size in one buffer of bits. As `Board`s, small ones would take several times as much.

use crate::arrays::Boards;
use crate::errors::Result;
use std::ops::Range;
use swarlife::{Board, Workers};
use swarlife_core::ensure_memory;

/// Fewer are copied too quickly to repay waking another thread.
const BYTES_FOR_ONE_THREAD: usize = 1 << 18;

/// Each row takes whole bytes. Rows are copied eight bytes at a time, which is much quicker than exact lengths.
pub struct Stack {
    /// It has eight spare bytes at its end.
    bits: Vec<u8>,
    width: usize,
    row_bytes: usize,
    board_bytes: usize,
}

impl Stack {
    /// Messages call the array `name`.
    pub fn read(from: &Boards<'_>, name: &str, workers: &Workers) -> Result<Self> {
        let (count, width, row_bytes) = (from.count, from.width, from.width.div_ceil(8));
        let board_bytes = row_bytes * from.height;
        ensure_memory(board_bytes as u128 * count as u128, || format!("{count} boards"))?;
        let mut bits = vec![0; board_bytes * count + 8];
        read_boards(from, name, 0..count, &mut bits[..board_bytes * count], workers)?;
        Ok(Self { bits, width, row_bytes, board_bytes })
    }

    /// The array must have the shape of the one that was read.
    pub fn write(&self, to: &mut Boards<'_>, workers: &Workers) {
        write_boards(to, &self.bits[..self.board_bytes * to.count], workers);
    }

    pub fn get(&self, index: usize) -> Result<Board> {
        let bits = &self.bits[index * self.board_bytes..];
        ensure_memory(8 * self.places().len() as u128, || "a board".to_owned())?;
        let word = |(_, _, byte): (_, _, usize)| bytemuck::pod_read_unaligned(&bits[byte..][..8]);
        Ok(Board::from_words(self.width, self.places().map(word).collect())?)
    }

    pub fn set(&mut self, index: usize, board: &Board) {
        let (places, bits) = (self.places(), &mut self.bits[index * self.board_bytes..]);
        // Each row runs over into the next, so the last one runs over into the next board.
        let next_board: [u8; 8] = bytemuck::pod_read_unaligned(&bits[self.board_bytes..][..8]);
        for (y, column, byte) in places {
            bits[byte..][..8].copy_from_slice(&board.row_words(y)[column].to_le_bytes());
        }
        bits[self.board_bytes..][..8].copy_from_slice(&next_board);
    }

    /// For each of a board's words: its row, its column and its first byte here. It is one flat loop, since
    /// starting another for each row would take longer than a short row does.
    fn places(&self) -> impl ExactSizeIterator<Item = (usize, usize, usize)> + use<> {
        let (row_bytes, stride) = (self.row_bytes, self.width.div_ceil(64));
        let (mut y, mut column) = (0, 0);
        (0..self.board_bytes / row_bytes * stride).map(move |_| {
            let place = (y, column, y * row_bytes + 8 * column);
            (y, column) = if column + 1 == stride { (y + 1, 0) } else { (y, column + 1) };
            place
        })
    }
}

fn read_boards(
    from: &Boards<'_>,
    name: &str,
    boards: Range<usize>,
    bits: &mut [u8],
    workers: &Workers,
) -> Result<()> {
    let board_bytes = bits.len() / boards.len();
    if bits.len() <= BYTES_FOR_ONE_THREAD || boards.len() == 1 {
        return boards
            .zip(bits.chunks_mut(board_bytes))
            .try_for_each(|(board, bits)| from.read_rows(name, board, bits));
    }
    let middle = boards.start.midpoint(boards.end);
    let (first, second) = bits.split_at_mut((middle - boards.start) * board_bytes);
    let (first, second) = workers.join(
        || read_boards(from, name, boards.start..middle, first, workers),
        || read_boards(from, name, middle..boards.end, second, workers),
    );
    first.and(second)
}

fn write_boards(to: &mut Boards<'_>, bits: &[u8], workers: &Workers) {
    let board_bytes = bits.len() / to.count;
    if bits.len() > BYTES_FOR_ONE_THREAD
        && let Some([mut first, mut second]) = to.halves()
    {
        let bits = bits.split_at(first.count * board_bytes);
        workers.join(
            || write_boards(&mut first, bits.0, workers),
            || write_boards(&mut second, bits.1, workers),
        );
    } else {
        bits.chunks(board_bytes).enumerate().for_each(|(board, bits)| to.write_rows(board, bits));
    }
}
