//! Stores many boards of one size in one buffer of bits. Stored as separate `Board`s, small boards
//! would take several times as much memory.

use crate::arrays::BoardArray;
use crate::errors::Result;
use std::ops::Range;
use swarlife::{Board, Workers};
use swarlife_core::{Batch, try_with_capacity};

/// The most bytes of bits that one thread copies. Fewer are copied too quickly to be worth waking
/// another thread.
const BYTES_FOR_ONE_THREAD: usize = 1 << 18;

/// A sequence of boards, in which each row takes a whole number of bytes, and each board a whole number of
/// `u64`s. Rows are copied eight bytes at a time, which is much quicker than copying their exact lengths.
pub struct PackedBoards {
    /// The rows of all the boards, followed by a spare word for the last copy to run into.
    words: Vec<u64>,
    width: usize,
    height: usize,
    board_bytes: usize,
}

impl PackedBoards {
    /// Packs all the boards of an array, in parallel. Messages call the array `name`.
    pub fn read(from: &BoardArray<'_>, name: &str, workers: &Workers) -> Result<Self> {
        let (count, width, height) = (from.count, from.width, from.height);
        let board_words = Batch::packed_words(width, height);
        let length = board_words as u128 * count as u128 + 1;
        let mut words = try_with_capacity(length, || format!("a copy of {count} boards"))?;
        words.resize(length as usize, 0);
        let mut packed = Self { words, width, height, board_bytes: 8 * board_words };
        read_boards(from, name, 0..count, bytemuck::cast_slice_mut(packed.words_mut()), workers)?;
        Ok(packed)
    }

    /// Returns the words of all the boards.
    pub fn words_mut(&mut self) -> &mut [u64] {
        self.words.split_last_mut().map_or(&mut [], |(_, boards)| boards)
    }

    /// Unpacks all the boards into `to`, which must have the shape of the array that was read.
    pub fn write(&self, to: &mut BoardArray<'_>, workers: &Workers) {
        write_boards(
            to,
            &bytemuck::cast_slice(&self.words)[..self.board_bytes * to.count],
            workers,
        );
    }

    /// Returns a copy of board number `index`.
    pub fn get(&self, index: usize) -> Result<Board> {
        let bits: &[u8] = &bytemuck::cast_slice(&self.words)[index * self.board_bytes..];
        let places = self.word_places();
        let mut words = try_with_capacity(places.len() as u128, || "a board".to_owned())?;
        words.extend(
            places.map(|(_, _, byte)| bytemuck::pod_read_unaligned::<u64>(&bits[byte..][..8])),
        );
        Ok(Board::from_words(self.width, words)?)
    }

    /// Replaces board number `index` with `board`, which must have the same size.
    pub fn set(&mut self, index: usize, board: &Board) {
        let word_places = self.word_places();
        let bits: &mut [u8] =
            &mut bytemuck::cast_slice_mut(&mut self.words)[index * self.board_bytes..];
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
        let (row_bytes, stride) = (self.width.div_ceil(8), self.width.div_ceil(64));
        let (mut y, mut column) = (0, 0);
        (0..self.height * stride).map(move |_| {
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
