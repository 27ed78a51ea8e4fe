//! The kernel that advances a plane by several generations. `docs/gpu.md` has pictures of it.
//!
//! A thread walks down a column that is one unit wide, two rows in each *turn*. The pair passes
//! through one *stage* for each generation, and is then stored. A stage remembers the two rows
//! before, in registers, so what it passes on is one row higher than what it was given.
//!
//! Beyond the top and bottom of the board, rows must be kept dead, and that takes a gate more for
//! every word. So there are two loops. A *careful* turn can do anything. A *fast* turn leaves out
//! what only the top and bottom need, and is used wherever they are out of reach.
//!
//! Start reading at `Thread::walk`, which writes the loops, and then `Thread::turn`.

use super::code::{Emitter, Value, Variable, less};
use super::place::{StepArguments, ThreadPlace};
use super::program::{Access, Expression, GpuArray, Less};
use super::shape::{Shape, Sides, WARP};
use swarlife_core::RuleCircuit;

/// The rows in one iteration of the kernel's fast loop, which runs away from the board's top and
/// bottom. Two pairs let each use the registers that the other has freed. With one pair, every
/// remembered word would have to be moved.
pub const FAST_TURN_ROWS: u32 = 4;
/// How many rows ahead a thread prefetches. NVIDIA's compiler puts loads late, where nothing hides
/// their latency, so the prefetch has to hide it.
const PREFETCH_ROWS: u32 = 6;
/// Each population is the sum of this many counters, so that threads seldom add to the same one.
pub const COUNTERS: u32 = WARP;

/// The parameters that decide the code of a GPU kernel that advances cells. The board's size is not
/// among them.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct StepKernel {
    pub circuit: RuleCircuit,
    pub shape: Shape,
    /// The generations that a launch computes, which are at most `shape.depth`.
    pub generations: u32,
    /// Bit j is set if word j of those that a thread holds must be masked, to keep the cells beyond
    /// the board's left or right edge dead.
    pub masked_words: u32,
    /// Whether the kernel counts the live cells before each generation that it computes, in a third
    /// buffer.
    pub counts: bool,
}

impl StepKernel {
    /// Returns the generations of a launch that counts cells. With as many as other launches have,
    /// such a kernel would run out of registers.
    pub fn counting_depth(&self) -> u32 {
        self.shape.depth.div_ceil(2)
    }

    pub(super) fn write(&self, code: &Emitter) {
        Thread::new(code, self).walk();
    }
}

/// The words of a row that one GPU thread holds.
type Unit<'a> = Vec<Value<'a>>;

#[derive(Clone, Copy, PartialEq)]
enum Turn {
    Careful,
    Fast,
}

/// The state of one thread of the kernel. Its methods write the thread's code.
struct Thread<'a> {
    code: &'a Emitter,
    kernel: &'a StepKernel,
    given: StepArguments<Value<'a>>,
    place: ThreadPlace<'a>,
    source: GpuArray,
    target: GpuArray,
    /// For each word, a mask of its bits that are on the board.
    on_board: Unit<'a>,
    rows_read: Variable<'a>,
    /// For each generation of the launch and each word, the partial results of the rule's logic
    /// gates for the last two rows.
    remembered: Vec<Vec<Vec<Variable<'a>>>>,
    /// The pair of rows for the next iteration of the thread's loop, which is loaded one iteration
    /// early if there are no warp shuffles.
    next_pair: Option<[Vec<Variable<'a>>; 2]>,
    tally: Option<Tally<'a>>,
}

/// The state with which a thread counts live cells.
struct Tally<'a> {
    counters: GpuArray,
    /// For each word, a mask of the bits that this thread counts.
    columns: Unit<'a>,
    top: Value<'a>,
    rows: Value<'a>,
    /// The running count of live cells for each generation of the launch.
    totals: Vec<Variable<'a>>,
}

impl<'a> Thread<'a> {
    fn new(code: &'a Emitter, kernel: &'a StepKernel) -> Self {
        let StepKernel { shape, generations, .. } = *kernel;
        let source = code.buffer(Access::Read, shape.words as usize);
        let target = code.buffer(Access::ReadAndWrite, shape.words as usize);
        let given = StepArguments::read(code);
        let place = ThreadPlace::new(code, shape, given);
        let zeros = |count: u32| (0..count).map(|_| code.variable(0)).collect::<Vec<_>>();
        let signals = kernel.circuit.line().evaluate(&[(); 3], |_, _| ()).len() as u32;

        let tally = kernel.counts.then(|| {
            let top = place.own_top.max(given.counted_top);
            let bottom = (place.own_top + given.chunk_rows).min(given.counted_bottom);
            let columns = place.columns_between(given.counted_left, given.counted_right);
            Tally {
                counters: code.buffer(Access::Count, 1),
                columns: place.without_halo(&columns),
                top,
                rows: code.choose(place.is_owner, bottom.saturating_sub(top), 0),
                totals: zeros(generations),
            }
        });
        let mut thread = Self {
            on_board: place.columns_between(code.constant(0), given.width),
            rows_read: code.variable(0),
            remembered: (0..generations)
                .map(|_| (0..shape.words).map(|_| zeros(2 * signals)).collect())
                .collect(),
            next_pair: None,
            tally,
            code,
            kernel,
            given,
            place,
            source,
            target,
        };
        if shape.sides == Sides::Overlapped {
            thread.next_pair = Some([0, 1].map(|row| {
                let units = thread.load(thread.next_row() + row, Turn::Careful);
                thread.with_halo(units).into_iter().map(|word| code.variable(word)).collect()
            }));
        }
        thread
    }

    /// Returns the row that the next iteration of the thread's loop starts with. The walk begins
    /// `generations` rows above the first result, because a result depends on the rows that far
    /// above and below it.
    fn next_row(&self) -> Value<'a> {
        self.place.first_row - self.kernel.generations + self.rows_read.get()
    }

    /// Writes the thread's main loops, and then the code that adds its counts to the counters.
    fn walk(&self) {
        let code = self.code;
        let all_rows = self.given.chunk_rows + 2 * self.kernel.generations;
        let has_more = || less(self.rows_read.get(), all_rows);
        // Counting, and the odd generations at the end of a run, are not worth a second loop.
        if self.kernel.counts || self.kernel.generations < self.kernel.shape.depth {
            code.repeat(|| {
                self.turn(Turn::Careful);
                has_more()
            });
        } else {
            let may_be_fast = self.test_for_fast_turns(all_rows);
            code.repeat(|| {
                code.only_if(may_be_fast(), || {
                    code.repeat(|| {
                        self.turn(Turn::Fast);
                        may_be_fast()
                    });
                });
                code.only_if(has_more(), || self.turn(Turn::Careful));
                has_more()
            });
        }
        if let Some(Tally { counters, totals, .. }) = &self.tally {
            let first = self.given.first_counter + self.place.lane;
            for (stage, total) in (0..).zip(totals) {
                code.add_to_counter(counters.at(stage, COUNTERS, first), total.get());
            }
        }
    }

    /// Returns a function that writes the test of whether the thread's next iteration may use the
    /// fast loop, which ignores the board's top and bottom.
    ///
    /// It may if every row that it touches is on the board. Shuffles need the threads to stay in
    /// step, so that must hold for the whole block.
    fn test_for_fast_turns(&self, all_rows: Value<'a>) -> impl Fn() -> Less {
        let (depth, [highest, lowest]) = (self.kernel.generations, self.place.first_rows_of_block);
        let looks_ahead = if self.next_pair.is_some() { 2 } else { PREFETCH_ROWS };
        let start = highest.max(2 * depth) - highest;
        let end = (self.given.height + depth - lowest).saturating_sub(looks_ahead).min(all_rows);
        let length = end.saturating_sub(start + (FAST_TURN_ROWS - 1));
        move || less(self.rows_read.get() - start, length)
    }

    /// Writes the code for one iteration of a thread's loop, which loads rows, advances them
    /// through every generation of the launch, and stores the results.
    fn turn(&self, turn: Turn) {
        let rows = if turn == Turn::Fast { FAST_TURN_ROWS } else { 2 };
        let first = self.next_row();
        for y in (0..rows).step_by(2).map(|row| first + row) {
            let early = self.next_pair.as_ref().map(|_| [2, 3].map(|row| self.load(y + row, turn)));
            let mut pair = match &self.next_pair {
                Some(pair) => pair.each_ref().map(|row| row.iter().map(|it| it.get()).collect()),
                None => [0, 1].map(|row| self.with_halo(self.load(y + row, turn))),
            };
            for stage in 0..self.kernel.generations {
                self.count(stage, y - stage, &pair);
                let [upper, lower] = self.next_generation(stage, &pair);
                let y = y - stage - 1;
                pair = [self.masked(upper, y, turn), self.masked(lower, y + 1, turn)];
            }
            self.store(y - self.kernel.generations, &pair, turn);
            for (variables, units) in
                self.next_pair.iter().flatten().zip(early.into_iter().flatten())
            {
                variables.iter().zip(self.with_halo(units)).for_each(|(it, word)| it.set(word));
            }
            self.rows_read.set(self.rows_read.get() + 2);
        }
    }

    /// Loads the words of row `y` that this thread holds. Without warp shuffles, those of the
    /// threads to its left and right follow.
    fn load(&self, y: Value<'a>, turn: Turn) -> Vec<Unit<'a>> {
        // The row after the last is dead, and stands in for all that are off the board. Those
        // above the board have wrapped around to large numbers.
        let y = if turn == Turn::Fast { y } else { y.min(self.given.height) };
        let (stride, unit) = (self.given.stride, self.place.first_unit());
        let load = |unit| self.code.load(self.source.at(y, stride, unit));
        if self.kernel.shape.sides == Sides::Overlapped {
            return vec![load(unit), load(unit - 1), load(unit + 1)];
        }
        let own = load(unit);
        if turn == Turn::Fast {
            self.code.prefetch(self.source.at(y + PREFETCH_ROWS, stride, unit));
        }
        vec![own]
    }

    /// Returns a thread's loaded words with the nearest cells of its left and right neighbours in
    /// their outer bits, if the layout keeps bits for those.
    fn with_halo(&self, units: Vec<Unit<'a>>) -> Unit<'a> {
        let [own, left, right] = &units[..] else { return units.concat() };
        let bits = self.kernel.shape.packing().own_bits();
        (0..own.len()).map(|word| own[word] | left[word] >> bits | right[word] << bits).collect()
    }

    /// Writes the code for one generation, which takes rows y and y + 1, and returns rows y - 1 and
    /// y of the next generation.
    fn next_generation(&self, stage: u32, pair: &[Unit<'a>; 2]) -> [Unit<'a>; 2] {
        let gate = |table, inputs| self.code.gate(table, inputs);
        let circuit = &self.kernel.circuit;
        let widened = pair.each_ref().map(|row| self.with_side_neighbours(row));
        let mut next = [Vec::new(), Vec::new()];
        for (word, remembered) in self.remembered[stage as usize].iter().enumerate() {
            let line = |row: &Unit<'a>| circuit.line().evaluate(&row[word..word + 3], gate);
            let old: Vec<_> = remembered.iter().map(|signal| signal.get()).collect();
            let new = widened.each_ref().map(line).concat();
            let cells = circuit.pair().evaluate(&[old, new.clone()].concat(), gate);
            next.iter_mut().zip(cells).for_each(|(row, word)| row.push(word));
            // The compiler drops the signals that the circuit never reads. Life is left with five.
            remembered.iter().zip(new).for_each(|(variable, signal)| variable.set(signal));
        }
        next
    }

    /// Returns `row` with one more word at each end, so that every word has the words of its left
    /// and right neighbours beside it.
    fn with_side_neighbours(&self, row: &Unit<'a>) -> Unit<'a> {
        let (first, last) = (row[0], row[row.len() - 1]);
        let [west, east] = match self.place.side_lanes {
            Some([left, right]) => {
                let shuffled = |word: Value<'a>, lane: Value<'a>| {
                    let (word, lane) = (word.into(), lane.into());
                    self.code.compute(Expression::Shuffle { word, lane }).into()
                };
                let up = Expression::ShiftUp { word: last.into(), below: shuffled(last, left) };
                let down =
                    Expression::ShiftDown { word: first.into(), above: shuffled(first, right) };
                [up, down].map(|shift| self.code.compute(shift))
            }
            None => [last << 1, first >> 1],
        };
        [&[west], &row[..], &[east]].concat()
    }

    /// Returns row `y` without the cells that were born outside the board.
    fn masked(&self, mut row: Unit<'a>, y: Value<'a>, turn: Turn) -> Unit<'a> {
        let row_mask = (turn == Turn::Careful)
            .then(|| self.code.choose(less(y, self.given.height), u32::MAX, 0));
        for (index, word) in row.iter_mut().enumerate() {
            let column_mask =
                (self.kernel.masked_words >> index & 1 == 1).then_some(self.on_board[index]);
            *word =
                [column_mask, row_mask].into_iter().flatten().fold(*word, |word, mask| word & mask);
        }
        row
    }

    /// Adds the live cells of rows `y` and `y + 1` to the total of generation number `stage` in the
    /// launch, if the kernel counts.
    fn count(&self, stage: u32, y: Value<'a>, pair: &[Unit<'a>; 2]) {
        let Some(Tally { columns, top, rows, totals, .. }) = &self.tally else { return };
        let total = totals[stage as usize];
        for (below, row) in (0..).zip(pair) {
            let ones = row.iter().zip(columns).map(|(&word, &mask)| (word & mask).count_ones());
            let sum = ones.fold(total.get(), |sum, ones| sum + ones);
            total.set(self.code.choose(less(y + below - *top, *rows), sum, total.get()));
        }
    }

    /// Stores rows `y` and `y + 1`, unless the thread has not yet read enough rows for them to be
    /// valid.
    fn store(&self, y: Value<'a>, pair: &[Unit<'a>; 2], turn: Turn) {
        let code = self.code;
        let filling_rows =
            code.choose(self.place.is_owner, 2 * self.kernel.generations - 1, u32::MAX);
        let is_due = less(filling_rows, self.rows_read.get());
        for (below, row) in (0..).zip(pair) {
            let (y, row) = (y + below, self.place.without_halo(row));
            let test = match turn {
                Turn::Fast => is_due,
                Turn::Careful => less(y, code.choose(is_due, self.given.height, 0)),
            };
            let element = self.target.at(y, self.given.stride, self.place.first_unit());
            code.only_if(test, || code.store(element, &row));
        }
    }
}
