//! Stores many boards of one size in one buffer of bits. Stored as separate `Board`s, small boards
//! would take several times as much memory.

use crate::arrays::BoardArray;
use crate::errors::Result;
use std::ops::Range;
use swarlife::{Board, Workers};
use swarlife_core::try_with_capacity;

/// The most bytes of bits that one thread copies. Fewer are copied too quickly to be worth waking
/// another thread.
const BYTES_FOR_ONE_THREAD: usize = 1 << 18;

/// A sequence of boards, in which each row takes a whole number of bytes. Rows are copied eight
/// bytes at a time, which is much quicker than copying their exact lengths.
pub struct PackedBoards {
    /// The rows of all the boards, followed by eight spare bytes for the last copy to run into.
    bits: Vec<u8>,
    width: usize,
    row_bytes: usize,
    board_bytes: usize,
}

impl PackedBoards {
    /// Packs all the boards of an array, in parallel. Messages call the array `name`.
    pub fn read(from: &BoardArray<'_>, name: &str, workers: &Workers) -> Result<Self> {
        let (count, width, row_bytes) = (from.count, from.width, from.width.div_ceil(8));
        let board_bytes = row_bytes * from.height;
        let bytes = board_bytes as u128 * count as u128 + 8;
        let mut bits = try_with_capacity(bytes, || format!("a copy of {count} boards"))?;
        bits.resize(bytes as usize, 0);
        read_boards(from, name, 0..count, &mut bits[..board_bytes * count], workers)?;
        Ok(Self { bits, width, row_bytes, board_bytes })
    }

    /// Unpacks all the boards into `to`, which must have the shape of the array that was read.
    pub fn write(&self, to: &mut BoardArray<'_>, workers: &Workers) {
        write_boards(to, &self.bits[..self.board_bytes * to.count], workers);
    }

    /// Returns a copy of board number `index`.
    pub fn get(&self, index: usize) -> Result<Board> {
        let bits = &self.bits[index * self.board_bytes..];
        let places = self.word_places();
        let mut words = try_with_capacity(places.len() as u128, || "a board".to_owned())?;
        words.extend(
            places.map(|(_, _, byte)| bytemuck::pod_read_unaligned::<u64>(&bits[byte..][..8])),
        );
        Ok(Board::from_words(self.width, words)?)
    }

    /// Replaces board number `index` with `board`, which must have the same size.
    pub fn set(&mut self, index: usize, board: &Board) {
        let (word_places, bits) = (self.word_places(), &mut self.bits[index * self.board_bytes..]);
        // Each row's copy runs over into the next row, and the last into the next board, whose
        // first bytes must therefore be restored.
        let next_board: [u8; 8] = bytemuck::pod_read_unaligned(&bits[self.board_bytes..][..8]);
        for (y, column, byte) in word_places {
            bits[byte..][..8].copy_from_slice(&board.row_words(y)[column].to_le_bytes());
        }
        bits[self.board_bytes..][..8].copy_from_slice(&next_board);
    }

    /// Returns the row, the column and the byte offset in a packed board of each word of a `Board`.
    /// This is one flat loop, since starting an inner loop takes longer than copying a short row.
    fn word_places(&self) -> impl ExactSizeIterator<Item = (usize, usize, usize)> + use<> {
        let (row_bytes, stride) = (self.row_bytes, self.width.div_ceil(64));
        let (mut y, mut column) = (0, 0);
        (0..self.board_bytes / row_bytes * stride).map(move |_| {
            let place = (y, column, y * row_bytes + 8 * column);
            (y, column) = if column + 1 == stride { (y + 1, 0) } else { (y, column + 1) };
            place
        })
    }
}

/// Packs the range `boards` of an array into `bits`, halving a large range between threads.
fn read_boards(
    from: &BoardArray<'_>,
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

/// Unpacks `bits` into `to`, halving a large array between threads.
fn write_boards(to: &mut BoardArray<'_>, bits: &[u8], workers: &Workers) {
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
