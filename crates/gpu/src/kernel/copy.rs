//! The kernel that copies a rectangle of cells from one buffer to another, in any packing.
//!
//! The kernel changes the layout on the way to and from the host, and it fills the margins of
//! tiles. A thread builds one word of the target, a cell at a time. That costs as much as some 60
//! generations, which is little beside the transfer over the bus.

use super::code::{Emitter, Value, arguments, less};
use super::program::{Access, BLOCK_THREADS, Expression};
use super::shape::Packing;

/// The parameters that decide the code of a GPU kernel that copies cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CopyKernel {
    /// The layout of the cells in the source, or `None` if the source is the target's own buffer. A
    /// launch then passes only that one buffer.
    pub from: Option<Packing>,
    pub to: Packing,
}

arguments! {
    /// The arguments of a launch of the copying kernel.
    ///
    /// The target's cell in column x comes from the source's column `x_start + (x + x_offset) %
    /// x_period`, if that remainder is under `x_length`. Rows are mapped in the same way. Any other
    /// cell stays as it is. Strides and `first_word` are in words.
    CopyArguments {
        /// The start of the target's rows that are to be filled.
        first_word,
        target_stride,
        rows,
        row_words,
        /// The top of the *hole*, a rectangle of words that needs no threads. It is the middle of a
        /// tile whose copies of its neighbours' edges are being filled.
        hole_top,
        hole_rows,
        hole_left,
        hole_words,
        source_stride,
        x_start,
        x_offset,
        x_period,
        x_length,
        y_start,
        y_offset,
        y_period,
        y_length,
    }
}

impl CopyArguments<usize> {
    /// Returns the number of blocks that gives one thread to each word that is to be filled,
    /// leaving out the rectangle that the copy skips.
    pub fn blocks(&self) -> u32 {
        let threads = self.rows * self.row_words - self.hole_rows * self.hole_words;
        threads.div_ceil(BLOCK_THREADS as usize) as u32
    }
}

impl CopyKernel {
    pub(super) fn write(self, code: &Emitter) {
        let source = self.from.map(|_| code.buffer(Access::Read, 1));
        let target = code.buffer(Access::ReadAndWrite, 1);
        // Within one buffer, a word that is read may be written meanwhile, but not the bit that is wanted.
        let (source, from, to) = (source.unwrap_or(target), self.from.unwrap_or(self.to), self.to);
        let given = CopyArguments::read(code);

        let (row, word) = own_word(code, given);
        let y = (row + given.y_offset) % given.y_period;
        let y = code.choose(less(row, given.rows), y, given.y_length);
        code.only_if(less(y, given.y_length), || {
            let element = target.at(row, given.target_stride, given.first_word + word);
            let cells = code.variable(code.load(element)[0]);
            let first_cell = word / to.words * to.unit_cells() + word % to.words;
            let x = code.variable((first_cell + given.x_offset) % given.x_period);
            let step = code.constant(to.words) % given.x_period;
            let bit = code.variable(1 << to.halo_bits);
            let bits_left = code.variable(to.own_bits());
            code.repeat(|| {
                let is_in_source = less(x.get(), given.x_length);
                let column = given.x_start + code.choose(is_in_source, x.get(), 0);
                let (unit, place) = (column / from.unit_cells(), column % from.unit_cells());
                let word = (unit + from.origin()) * from.words + place % from.words;
                let word = code.load(source.at(given.y_start + y, given.source_stride, word))[0];
                let cell = word >> (place / from.words + from.halo_bits) & 1;
                let with_cell = cells.get() & !bit.get() | (bit.get() * cell);
                cells.set(code.choose(is_in_source, with_cell, cells.get()));

                // This is `% x_period` without a division: below the period, the subtraction wraps.
                let next = x.get() + step;
                x.set(next.min(next - given.x_period));
                bit.set(bit.get() << 1);
                bits_left.set(bits_left.get() - 1);
                less(0, bits_left.get())
            });
            code.store(element, &[cells.get()]);
        });
    }
}

/// Returns the row of this thread's word, and its index in the row. Threads take the words in
/// reading order, and skip the rectangle that needs no copying.
fn own_word<'a>(code: &'a Emitter, given: CopyArguments<Value<'a>>) -> (Value<'a>, Value<'a>) {
    let thread = code.compute(Expression::Block) * BLOCK_THREADS + code.compute(Expression::Thread);
    let above_hole = given.hole_top * given.row_words;
    let side_words = given.row_words - given.hole_words;
    let is_beside_hole = less(thread - above_hole, given.hole_rows * side_words);

    let skipped = code.choose(less(thread, above_hole), 0, given.hole_rows * given.hole_words);
    let number = code.choose(is_beside_hole, thread - above_hole, thread + skipped);
    let row_length = code.choose(is_beside_hole, side_words, given.row_words);
    let (row, word) = (number / row_length, number % row_length);
    let past_hole = code.choose(less(word, given.hole_left), 0, given.hole_words);
    (
        row + code.choose(is_beside_hole, given.hole_top, 0),
        word + code.choose(is_beside_hole, past_hole, 0),
    )
}
