//! Garbage collection, by marking and compacting. It runs only when the recursion has unwound.

use crate::store::{Desks, Id, LEAF, Memo, Store};
use swarlife_core::Workers;

/// One bit for each node of an arena.
struct Marks {
    bits: Vec<u64>,
    /// The marks before each word of `bits`.
    before: Vec<u32>,
}

impl Marks {
    /// Node 0 is always kept.
    fn new(len: usize) -> Self {
        let mut bits = vec![0; len.div_ceil(64)];
        bits[0] = 1;
        Self { bits, before: Vec::new() }
    }

    fn has(&self, number: usize) -> bool {
        self.bits[number / 64] >> (number % 64) & 1 == 1
    }

    /// Fills in `before`, and returns the total.
    fn count(&mut self) -> usize {
        let mut total = 0;
        for word in &self.bits {
            self.before.push(total);
            total += word.count_ones();
        }
        total as usize
    }

    /// A marked node's number once the others are gone.
    fn new_number(&self, number: usize) -> u32 {
        self.before[number / 64]
            + (self.bits[number / 64] & ((1 << (number % 64)) - 1)).count_ones()
    }
}

/// The marks for branches and for leaves, and the share of the fuller arena that they take.
fn mark(store: &mut Store, roots: &[Id], keep_results: bool) -> ([Marks; 2], f64) {
    let mut marks = [Marks::new(store.branches.len()), Marks::new(store.leaves.len())];
    let mut waiting = roots.to_vec();
    while let Some(id) = waiting.pop() {
        let (kind, number) = split(id);
        if !marks[kind].has(number) {
            marks[kind].bits[number / 64] |= 1 << (number % 64);
            if id & LEAF == 0 {
                let [north, south, memo] = store.branches.entries()[number];
                let quarters: [Id; 4] = bytemuck::cast([north, south]);
                waiting.extend(
                    quarters
                        .into_iter()
                        .chain(keep_results.then_some(Memo::from_word(memo).result)),
                );
            }
        }
    }
    let share = f64::max(
        marks[0].count() as f64 / store.branches.capacity() as f64,
        marks[1].count() as f64 / store.leaves.capacity() as f64,
    );
    (marks, share)
}

fn split(id: Id) -> (usize, usize) {
    (usize::from(id & LEAF != 0), (id & !LEAF) as usize)
}

/// Frees what neither `root` nor `held` needs, and renumbers `root`. False if too little is freed to go on.
pub(crate) fn collect(
    store: &mut Store,
    root: &mut Id,
    mut held: Vec<Id>,
    workers: &Workers,
) -> bool {
    store.desks = Desks::default();
    held.push(*root);
    // Results are what makes HashLife fast, so they go only if they leave no room to work.
    let (marks, share) = Some(mark(store, &held, true))
        .filter(|(_, share)| *share < 0.6)
        .unwrap_or_else(|| mark(store, &held, false));
    let is_kept = |id: Id| marks[split(id).0].has(split(id).1);
    let renumbered = |id: Id| marks[split(id).0].new_number(split(id).1) | (id & LEAF);
    store.leaves.retain(workers, |number, _| marks[1].has(number));
    store.branches.retain(workers, |number, entry| {
        if marks[0].has(number) {
            let quarters: &mut [Id] = bytemuck::cast_slice_mut(&mut entry[..2]);
            quarters.iter_mut().for_each(|quarter| *quarter = renumbered(*quarter));
            let Memo { result, known_for } = Memo::from_word(entry[2]);
            let is_useful = known_for != Memo::CLAIMED.known_for && is_kept(result);
            entry[2] =
                if is_useful { Memo { result: renumbered(result), known_for } } else { Memo::NONE }
                    .to_word();
        }
        marks[0].has(number)
    });
    *root = renumbered(*root);
    share < 0.9
}
