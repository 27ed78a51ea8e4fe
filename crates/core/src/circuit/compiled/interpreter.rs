//! Applies a circuit's gates one at a time, each to a strip of words, which spreads the cost of looking it up.

use super::plan::{Base, Plan};
use crate::circuit::simplify::{X, Y};
use crate::simd::Word;
use std::cell::{Cell, RefCell};

/// With some dozens of signals alive, their strips stay in the first-level cache.
const STRIP: usize = 16;
/// For the end of a row, and for HashLife's few words.
const SHORT_STRIP: usize = 4;

/// Room for one word of any width.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
struct Slot([u64; 8]);

thread_local! {
    /// It is kept between calls, since making it takes as long as a call.
    static SIGNALS: RefCell<Vec<Slot>> = const { RefCell::new(Vec::new()) };
}

/// A gate of two inputs, and its three strips.
#[derive(Clone, Copy)]
struct Step {
    table: u8,
    x: usize,
    y: usize,
    to: usize,
}

pub(crate) struct Interpreter {
    /// What the first strips start with: one of the nine cells, or else all ones.
    reads: Vec<Option<usize>>,
    steps: Vec<Step>,
    strips: usize,
    output: usize,
}

impl Interpreter {
    /// For a plan from `plan::for_one_cell`.
    pub(super) fn new(Plan { reads, list, .. }: &Plan) -> Self {
        let last_use =
            |signal: usize| list.gates.iter().rposition(|gate| gate.inputs.contains(&signal));
        // A signal's strip is used again once nothing reads it any more.
        let (mut strip_of, mut free, mut strips): (Vec<usize>, Vec<usize>, _) =
            ((0..reads.len()).collect(), Vec::new(), reads.len());
        let mut steps = Vec::new();
        for (index, gate) in list.gates.iter().enumerate() {
            let [x, y, _] = gate.inputs;
            let ended = [x, y]
                .into_iter()
                .take(if x == y { 1 } else { 2 })
                .filter(|&it| last_use(it) == Some(index));
            free.extend(ended.map(|signal| strip_of[signal]));
            let to = free.pop().unwrap_or(strips);
            strips = strips.max(to + 1);
            steps.push(Step { table: gate.table, x: strip_of[x], y: strip_of[y], to });
            strip_of.push(to);
        }
        let reads = reads.iter().map(|&(base, cell)| (base == Base::First).then_some(cell));
        Self { reads: reads.collect(), steps, strips, output: strip_of[list.outputs[0]] }
    }

    pub fn run<W: Word>(&self, lines: &[[W; 3]], next: &mut [W]) {
        SIGNALS.with_borrow_mut(|slots| {
            slots.resize(slots.len().max(self.strips * STRIP), Slot([0; 8]));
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
            for &Step { table, x, y, to } in &self.steps {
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

#[inline(always)]
fn apply<W: Word, const LEN: usize>([x, y, to]: [&[Cell<W>; LEN]; 3], gate: impl Fn(W, W) -> W) {
    for index in 0..LEN {
        to[index].set(gate(x[index].get(), y[index].get()));
    }
}
