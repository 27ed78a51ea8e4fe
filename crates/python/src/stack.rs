//! Boards of one size in one buffer of bits. As `Board`s, small ones would take several times as much.

use crate::errors::Result;
use swarlife::Board;
use swarlife_core::ensure_memory;

/// Each row takes whole bytes. Rows are copied eight bytes at a time, which is much quicker than exact lengths.
pub struct Stack {
    /// It has eight spare bytes at its end.
    bits: Vec<u8>,
    width: usize,
    row_bytes: usize,
    board_bytes: usize,
}

impl Stack {
    pub fn new(count: usize, width: usize, height: usize) -> Result<Self> {
        let row_bytes = width.div_ceil(8);
        let board_bytes = row_bytes * height;
        ensure_memory(board_bytes as u128 * count as u128, || format!("{count} boards"))?;
        Ok(Self { bits: vec![0; board_bytes * count + 8], width, row_bytes, board_bytes })
    }

    pub fn bits(&mut self, index: usize) -> &mut [u8] {
        &mut self.bits[index * self.board_bytes..][..self.board_bytes]
    }

    pub fn get(&self, index: usize) -> Result<Board> {
        let mut board = Board::new(self.width, self.board_bytes / self.row_bytes)?;
        for y in 0..board.height() {
            let row = self.bits[index * self.board_bytes + y * self.row_bytes..].as_chunks().0;
            board.edit_row_words(y, |words| {
                words
                    .iter_mut()
                    .zip(row)
                    .for_each(|(word, bytes)| *word = u64::from_le_bytes(*bytes));
            });
        }
        Ok(board)
    }

    pub fn set(&mut self, index: usize, board: &Board) {
        // Each row runs over into the next, so the last one runs over into the next board.
        let next_board = (index + 1) * self.board_bytes..(index + 1) * self.board_bytes + 8;
        let mut spared = [0; 8];
        spared.copy_from_slice(&self.bits[next_board.clone()]);
        for y in 0..board.height() {
            let row = self.bits[index * self.board_bytes + y * self.row_bytes..].as_chunks_mut().0;
            row.iter_mut()
                .zip(board.row_words(y))
                .for_each(|(bytes, word)| *bytes = word.to_le_bytes());
        }
        self.bits[next_board].copy_from_slice(&spared);
    }
}
