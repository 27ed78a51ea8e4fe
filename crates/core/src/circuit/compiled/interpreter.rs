//! Interprets a circuit where machine code is unavailable. Each gate is applied to a whole *strip*
//! of consecutive words, which spreads the cost of dispatching on it.

use super::plan::{Base, LoopPlan};
use crate::circuit::simplify::{X, Y};
use crate::simd::Word;
use std::cell::{Cell, RefCell};

/// The number of consecutive words, called a strip, to which each logic gate is applied at once. At
/// this length, the strips of some dozens of live signals stay in the first-level cache.
const STRIP: usize = 16;
/// The smaller number of words to which a gate is applied at once at the end of a row, and for
/// HashLife's few words.
const SHORT_STRIP: usize = 4;

/// Storage that is large enough, and aligned enough, for one word of any width.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
struct WordStorage([u64; 8]);

thread_local! {
    /// The scratch buffer that holds the inputs and the results of the logic gates. It is kept
    /// between calls, because allocating it takes as long as a call.
    static SIGNALS: RefCell<Vec<WordStorage>> = const { RefCell::new(Vec::new()) };
}

/// A logic gate of two inputs, which reads the runs of words numbered `x` and `y` in the scratch
/// buffer, and writes the run `to`.
#[derive(Clone, Copy)]
struct StripGate {
    table: u8,
    x: usize,
    y: usize,
    to: usize,
}

/// The logic gates that compute a cell's next state, each of which is applied in turn to a run of
/// consecutive words.
pub(crate) struct Interpreter {
    /// The initial contents of the first slots of the scratch buffer: one of the nine cells of the
    /// neighbourhood, or all ones for `None`.
    reads: Vec<Option<usize>>,
    steps: Vec<StripGate>,
    /// The number of scratch slots that the gates need. Each holds one signal for a run of words.
    strips: usize,
    /// The scratch slot that holds the next states after the last gate.
    output: usize,
}

impl Interpreter {
    /// Assigns a scratch slot to each input and gate of a loop's body, which must come from
    /// `plan::for_one_cell`.
    pub(super) fn new(LoopPlan { reads, list, .. }: &LoopPlan) -> Self {
        let last_use =
            |signal: usize| list.gates.iter().rposition(|gate| gate.inputs.contains(&signal));
        // A signal's strip is used again once nothing reads it any more.
        let mut strip_of: Vec<usize> = (0..reads.len()).collect();
        let mut free = Vec::new();
        let mut strips = reads.len();
        let mut steps = Vec::new();
        for (index, gate) in list.gates.iter().enumerate() {
            let [x, y, _] = gate.inputs;
            if last_use(x) == Some(index) {
                free.push(strip_of[x]);
            }
            if y != x && last_use(y) == Some(index) {
                free.push(strip_of[y]);
            }
            let to = free.pop().unwrap_or(strips);
            strips = strips.max(to + 1);
            steps.push(StripGate { table: gate.table, x: strip_of[x], y: strip_of[y], to });
            strip_of.push(to);
        }
        let reads = reads.iter().map(|&(base, cell)| (base == Base::First).then_some(cell));
        Self { reads: reads.collect(), steps, strips, output: strip_of[list.outputs[0]] }
    }

    /// Sets each `next[i]` to the next state of the middle one of the three adjacent cells in
    /// `lines[i + 1]`.
    pub fn run<W: Word>(&self, lines: &[[W; 3]], next: &mut [W]) {
        SIGNALS.with_borrow_mut(|slots| {
            slots.resize(slots.len().max(self.strips * STRIP), WordStorage([0; 8]));
            let signals: &mut [W] = bytemuck::cast_slice_mut(slots);
            W::enabled(
                #[inline(always)]
                || {
                    let (whole, rest) = next.split_at_mut(next.len() / STRIP * STRIP);
                    self.run_strips::<W, STRIP>(signals, lines, whole);
                    self.run_strips::<W, SHORT_STRIP>(signals, &lines[whole.len()..], rest);
                },
            );
        });
    }

    /// Computes the next states `next` from the triples of adjacent cells in `lines`, `LEN` words
    /// at a time, with `signals` as the scratch buffer.
    #[inline(always)]
    fn run_strips<W: Word, const LEN: usize>(
        &self,
        signals: &mut [W],
        lines: &[[W; 3]],
        next: &mut [W],
    ) {
        // A gate may write the strip that it reads.
        let signals: &[[Cell<W>; LEN]] = Cell::from_mut(signals).as_slice_of_cells().as_chunks().0;
        for (start, next) in (0..).step_by(LEN).zip(next.chunks_mut(LEN)) {
            for (strip, read) in signals.iter().zip(&self.reads) {
                match read {
                    Some(cell) => (strip.iter().zip(&lines[start + cell / 3..]))
                        .for_each(|(word, line)| word.set(line[cell % 3])),
                    None => strip.iter().for_each(|word| word.set(W::filled(true))),
                }
            }
            for &StripGate { table, x, y, to } in &self.steps {
                let strips = [&signals[x], &signals[y], &signals[to]];
                match table {
                    _ if table == X ^ Y => apply(strips, W::bitxor),
                    _ if table == X & Y => apply(strips, W::bitand),
                    _ if table == X | Y => apply(strips, W::bitor),
                    // The only other gate in a plan is `!x & y`.
                    _ => apply([strips[1], strips[0], strips[2]], W::and_not),
                }
            }
            next.iter_mut().zip(&signals[self.output]).for_each(|(next, word)| *next = word.get());
        }
    }
}

/// Sets each word of `to` to `gate` of the matching words of `x` and `y`.
#[inline(always)]
fn apply<W: Word, const LEN: usize>([x, y, to]: [&[Cell<W>; LEN]; 3], gate: impl Fn(W, W) -> W) {
    for index in 0..LEN {
        to[index].set(gate(x[index].get(), y[index].get()));
    }
}
