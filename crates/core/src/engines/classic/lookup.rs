//! The classic lookup table, which maps each 4x4 block to the next state of its middle 2x2 cells.

use crate::cells::board::clear_padding;
use crate::engines::frame::Frame;
use crate::engines::repeat;
use crate::{Board, Engine, Observer, Result, Settings};

/// The next state of the middle 2x2 cells of every 4x4 block. An index has cell (x, y) in bit 4y +
/// x. An entry has the upper two cells in bits 0 and 1, and the lower two in bits 4 and 5.
type BlockTable = [u8; 1 << 16];

const LOW_NIBBLES: u64 = 0x0F0F_0F0F_0F0F_0F0F;
const LOW_BYTES: u64 = 0x00FF_00FF_00FF_00FF;

/// An engine that computes four cells with each lookup in a table of 64 KiB. It needs memory for a
/// second board.
pub struct Lookup {
    board: Board,
    next: Board,
    table: Box<BlockTable>,
    settings: Settings,
}

impl Lookup {
    /// Creates an engine that owns `board`. Fails if the topology does not suit its size, or there
    /// is not enough memory for a second board.
    pub fn new(board: Board, settings: &Settings) -> Result<Self> {
        settings.topology.check_size(board.width(), board.height())?;
        let next = Board::new(board.width(), board.height())?;
        let table = build_table(&settings.any_rule().two_state_table()?);
        Ok(Self { board, next, table, settings: settings.clone() })
    }

    /// Advances the board by one generation, in parallel bands of rows.
    fn step(&mut self) {
        let Self { board, next, table, settings } = self;
        let frame = Frame::around(board, settings.topology, &settings.workers);
        let (stride, height) = (board.stride(), board.height());
        // `band_height` is tuned for quick work such as counting, and this is some eight times
        // slower.
        let rows = settings.workers.band_height(8 * stride * height, height).next_multiple_of(2);
        let bands = next.words_mut().chunks_mut(rows * stride).zip((0..).step_by(rows));
        settings.workers.map(bands, |(band, top): (_, isize)| {
            let mut lines = [(); 4].map(|()| vec![0; stride + 2]);
            let load = |y: isize, line: &mut [u64]| {
                // Under a board of odd height, the last row decides only cells that are dropped.
                frame.pad_any(board, y.min(height as isize), line);
                (0..=stride).for_each(|at| line[at] = line[at] >> 63 | line[at + 1] << 1);
            };
            load(top - 1, &mut lines[2]);
            load(top, &mut lines[3]);
            let mut dropped = vec![0; stride];
            for (pair, y) in band.chunks_mut(2 * stride).zip((top..).step_by(2)) {
                lines.rotate_left(2);
                load(y + 1, &mut lines[2]);
                load(y + 2, &mut lines[3]);
                let (upper, lower) = pair.split_at_mut(stride);
                let lower = if lower.is_empty() { &mut dropped } else { lower };
                step_pair(table, &lines, upper, lower);
                clear_padding(upper, board.width());
                clear_padding(lower, board.width());
            }
        });
        std::mem::swap(board, next);
    }
}

/// Writes the next generation of the middle two of the four rows in `lines` to `upper` and `lower`.
/// Each of `lines` starts one cell to the left of the board, so that blocks start at even bits.
fn step_pair(table: &BlockTable, lines: &[Vec<u64>; 4], upper: &mut [u64], lower: &mut [u64]) {
    let [a, b, c, d] = lines.each_ref().map(|line| &line[..=upper.len()]);
    for (at, (upper, lower)) in upper.iter_mut().zip(lower).enumerate() {
        let aligned = [a[at], b[at], c[at], d[at]];
        let between = [a, b, c, d].map(|line| line[at] >> 2 | line[at + 1] << 62);
        // Each byte has four cells of the upper row, and the four below them.
        let bytes = |shift: u32| {
            eight_blocks(table, aligned, shift) | eight_blocks(table, between, shift) << 2
        };
        let (even, odd) = (bytes(0), bytes(4));
        *upper = even & LOW_NIBBLES | (odd & LOW_NIBBLES) << 4;
        *lower = even >> 4 & LOW_NIBBLES | odd & !LOW_NIBBLES;
    }
}

/// Looks up the eight 4x4 blocks that start `shift` bits into each byte of four rows. Returns each
/// block's table entry in the corresponding byte.
#[inline(always)]
fn eight_blocks(table: &BlockTable, rows: [u64; 4], shift: u32) -> u64 {
    let [a, b, c, d] = rows.map(|row| row >> shift & LOW_NIBBLES);
    let (top, bottom) = (a | b << 4, c | d << 4);
    let even = top & LOW_BYTES | (bottom & LOW_BYTES) << 8;
    let odd = top >> 8 & LOW_BYTES | bottom & !LOW_BYTES;
    let look = |blocks: u64, at: u32| u64::from(table[usize::from((blocks >> at) as u16)]) << at;
    [0, 16, 32, 48].into_iter().fold(0, |all, at| all | look(even, at) | look(odd, at) << 8)
}

/// Builds the table of the next state of every 4x4 block under `rule`.
fn build_table(outcomes: &[bool; 512]) -> Box<BlockTable> {
    // Three rows of four cells decide the two cells in their middle.
    let pairs: [u8; 1 << 12] = std::array::from_fn(|rows| {
        let outcome = |cells: usize| outcomes[cells & 7 | cells >> 1 & 0o70 | cells >> 2 & 0o700];
        u8::from(outcome(rows)) | u8::from(outcome(rows >> 1)) << 1
    });
    let mut table = Box::new([0; _]);
    // The 16 blocks of a chunk differ only in their top row.
    for (lower_rows, chunk) in table.as_chunks_mut::<16>().0.iter_mut().enumerate() {
        let upper_pairs = &pairs[lower_rows % 256 * 16..][..16];
        for (middle, upper_pair) in chunk.iter_mut().zip(upper_pairs) {
            *middle = upper_pair | pairs[lower_rows] << 4;
        }
    }
    table
}

impl Engine for Lookup {
    fn name(&self) -> &str {
        "lookup"
    }

    fn advance_observed(&mut self, generations: u64, observer: &dyn Observer) -> Result<u64> {
        let step = || {
            self.step();
            Ok(())
        };
        Ok(repeat(generations, observer, step).0)
    }

    fn board(&mut self) -> &Board {
        &self.board
    }

    fn into_board(self: Box<Self>) -> Board {
        self.board
    }

    fn threads(&self) -> usize {
        self.settings.workers.count()
    }
}
