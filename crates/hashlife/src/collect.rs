//! Garbage collection, by marking and compacting. It runs only when the recursion has unwound.

use crate::store::{Id, LEAF, Memo, ScratchPool, Store};
use swarlife_core::Workers;

/// The set of one hash table's nodes that survive a garbage collection, with one bit for each node.
struct Marks {
    bits: Vec<u64>,
    /// The number of marked nodes before each word of `bits`. [`Marks::count`] fills it in.
    before: Vec<u32>,
}

impl Marks {
    /// Returns marks for `len` nodes. Only node 0, the empty square, is marked, since it is always
    /// kept.
    fn new(len: usize) -> Self {
        let mut bits = vec![0; len.div_ceil(64)];
        bits[0] = 1;
        Self { bits, before: Vec::new() }
    }

    fn is_marked(&self, number: usize) -> bool {
        self.bits[number / 64] >> (number % 64) & 1 == 1
    }

    /// Returns the number of marked nodes, and fills in `before`. It must be called exactly once,
    /// after marking.
    fn count(&mut self) -> usize {
        let mut total = 0;
        for word in &self.bits {
            self.before.push(total);
            total += word.count_ones();
        }
        total as usize
    }

    /// Returns the number that a marked node will have once the unmarked nodes are removed.
    fn new_number(&self, number: usize) -> u32 {
        self.before[number / 64]
            + (self.bits[number / 64] & ((1 << (number % 64)) - 1)).count_ones()
    }
}

/// Marks the nodes that can be reached from `roots`, following cached results too if
/// `keep_results`.
///
/// Returns the marks for branches and for leaves, and the fraction of its capacity that the marked
/// nodes take in the fuller arena.
fn mark(store: &mut Store, roots: &[Id], keep_results: bool) -> ([Marks; 2], f64) {
    let mut marks = [Marks::new(store.branches.len()), Marks::new(store.leaves.len())];
    let mut pending = roots.to_vec();
    while let Some(id) = pending.pop() {
        let (arena, number) = locate(id);
        if !marks[arena].is_marked(number) {
            marks[arena].bits[number / 64] |= 1 << (number % 64);
            if id & LEAF == 0 {
                let [north, south, memo] = store.branches.entries()[number];
                let quarters: [Id; 4] = bytemuck::cast([north, south]);
                pending.extend(quarters);
                if keep_results {
                    pending.push(Memo::from_word(memo).result);
                }
            }
        }
    }
    let fullness = f64::max(
        marks[0].count() as f64 / store.branches.capacity() as f64,
        marks[1].count() as f64 / store.leaves.capacity() as f64,
    );
    (marks, fullness)
}

/// Returns which table holds the node `id` (0 for branches, 1 for leaves), and the node's number
/// there.
fn locate(id: Id) -> (usize, usize) {
    (usize::from(id & LEAF != 0), (id & !LEAF) as usize)
}

/// Frees the nodes that neither `root` nor `held` needs, and renumbers the rest. It updates `root`,
/// and every other identifier becomes invalid.
///
/// Returns false if an arena is still at least 90% full, which leaves too little space to go on.
pub(crate) fn collect(
    store: &mut Store,
    root: &mut Id,
    mut held: Vec<Id>,
    workers: &Workers,
) -> bool {
    store.pool = ScratchPool::default();
    held.push(*root);
    // Cached results are what makes HashLife fast, so they are dropped only if keeping them would
    // leave too little space to work in.
    let (marks, fullness) = Some(mark(store, &held, true))
        .filter(|(_, fullness)| *fullness < 0.6)
        .unwrap_or_else(|| mark(store, &held, false));
    let is_kept = |id: Id| marks[locate(id).0].is_marked(locate(id).1);
    let renumbered = |id: Id| marks[locate(id).0].new_number(locate(id).1) | (id & LEAF);
    store.leaves.retain(workers, |number, _| marks[1].is_marked(number));
    store.branches.retain(workers, |number, entry| {
        if marks[0].is_marked(number) {
            let quarters: &mut [Id] = bytemuck::cast_slice_mut(&mut entry[..2]);
            quarters.iter_mut().for_each(|quarter| *quarter = renumbered(*quarter));
            let Memo { result, step_tag } = Memo::from_word(entry[2]);
            let is_useful = step_tag != Memo::CLAIMED.step_tag && is_kept(result);
            let memo =
                if is_useful { Memo { result: renumbered(result), step_tag } } else { Memo::NONE };
            entry[2] = memo.to_word();
        }
        marks[0].is_marked(number)
    });
    *root = renumbered(*root);
    fullness < 0.9
}
