//! Works out the next states from the outcomes of a two-state rule, on whole words of bit planes.
//!
//! These steps look at no neighbour, so they work in any layout of the cells.
#![expect(
    clippy::needless_range_loop,
    reason = "iterators would not be inlined into the SIMD code"
)]

use crate::engines::ageing::{advance_ages, masks_of};
use crate::engines::dense::window::{PairRing, RowPair};
use crate::planes_for;
use crate::rule::states::counting::{CountingForm, StateStep};
use crate::simd::Word;

/// The part of a rule that depends on a cell's own state, applied to pairs of rows.
pub(super) trait PlaneSteps<W>: Send + Sync {
    /// Sets `counted` to the cells that count as neighbours, in the pair of rows with this `number` in
    /// `planes`.
    fn find_counted(&self, planes: &mut [PairRing<'_, W>], number: usize, counted: &mut RowPair<W>);

    /// Advances the pair of rows with this `number` in `planes`, given the two-state rule's `outcomes`.
    /// As in the kernel, each new row lands one row above the old one. `outcomes` is overwritten with the
    /// cells that count in the new generation.
    fn advance(&self, planes: &mut [PairRing<'_, W>], number: usize, outcomes: &mut RowPair<W>);
}

/// The part of a rule that depends on a cell's own state, for one word in each of `PLANES` planes.
trait WordSteps<W, const PLANES: usize>: Send + Sync {
    /// Returns the mask of the `cells` that count as neighbours.
    fn counted(&self, cells: [W; PLANES]) -> W;

    /// Returns the next states of `cells`, given the two-state rule's `outcome` for each, and the mask of
    /// those that will count.
    fn next(&self, cells: [W; PLANES], outcome: W) -> ([W; PLANES], W);
}

/// Returns the steps of a rule that has this `form` and so many `states`.
pub(super) fn for_rule<W: Word>(form: &CountingForm, states: usize) -> Box<dyn PlaneSteps<W>> {
    fn listed<W: Word, const PLANES: usize>(steps: &[StateStep]) -> Box<dyn PlaneSteps<W>> {
        Box::new(OverRows::<_, PLANES>(ListedSteps::<W, PLANES>::new(steps)))
    }
    fn ageing<W: Word, const PLANES: usize>(states: usize) -> Box<dyn PlaneSteps<W>> {
        Box::new(OverRows::<_, PLANES>(Ageing { last: masks_of((states - 1) as u8) }))
    }
    match (&form.steps, planes_for(states)) {
        (Some(steps), 2) => listed::<W, 2>(steps),
        (Some(steps), 3) => listed::<W, 3>(steps),
        (Some(steps), _) => listed::<W, 4>(steps),
        (None, 2) => ageing::<W, 2>(states),
        (None, 3) => ageing::<W, 3>(states),
        (None, 4) => ageing::<W, 4>(states),
        (None, 5) => ageing::<W, 5>(states),
        (None, 6) => ageing::<W, 6>(states),
        (None, 7) => ageing::<W, 7>(states),
        (None, 8) => ageing::<W, 8>(states),
        (None, _) => ageing::<W, 9>(states),
    }
}

/// The steps of a Generations rule.
struct Ageing<W, const PLANES: usize> {
    /// The words of each plane when every cell is in the last state.
    last: [W; PLANES],
}

impl<W: Word, const PLANES: usize> WordSteps<W, PLANES> for Ageing<W, PLANES> {
    #[inline(always)]
    fn counted(&self, cells: [W; PLANES]) -> W {
        let mut counted = cells[0];
        for digit in &cells[1..] {
            counted = counted.and_not(*digit);
        }
        counted
    }

    #[inline(always)]
    fn next(&self, mut cells: [W; PLANES], outcome: W) -> ([W; PLANES], W) {
        let lives = advance_ages(&mut cells, &self.last, outcome);
        (cells, lives)
    }
}

/// The steps of a rule with a few states, each of which is tested for in turn.
struct ListedSteps<W, const PLANES: usize> {
    /// The words of each plane for each state that counts as a neighbour.
    counted: Vec<[W; PLANES]>,
    /// For each state that can lead to another than 0: the words of that state, those of the next state if
    /// the outcome is false, and the bits of them that change if it is true.
    steps: Vec<[[W; PLANES]; 3]>,
}

impl<W: Word, const PLANES: usize> ListedSteps<W, PLANES> {
    fn new(steps: &[StateStep]) -> Self {
        let states = || (0..).zip(steps);
        let words_of = |(state, step): (u8, &StateStep)| {
            let [if_false, if_true] = step.next.map(masks_of::<W, PLANES>);
            [masks_of(state), if_false, std::array::from_fn(|at| if_false[at] ^ if_true[at])]
        };
        Self {
            counted: states().filter(|it| it.1.is_counted).map(|it| masks_of(it.0)).collect(),
            steps: states().filter(|it| it.1.next != [0; 2]).map(words_of).collect(),
        }
    }
}

/// Returns the mask of the `cells` that are not in the state whose words are `state`.
#[inline(always)]
fn differing<W: Word, const PLANES: usize>(cells: &[W; PLANES], state: &[W; PLANES]) -> W {
    let mut differing = W::splat(0);
    for plane in 0..PLANES {
        differing = differing | (cells[plane] ^ state[plane]);
    }
    differing
}

impl<W: Word, const PLANES: usize> WordSteps<W, PLANES> for ListedSteps<W, PLANES> {
    #[inline(always)]
    fn counted(&self, cells: [W; PLANES]) -> W {
        let mut others = W::filled(true);
        for state in &self.counted {
            others = others & differing(&cells, state);
        }
        others ^ W::filled(true)
    }

    #[inline(always)]
    fn next(&self, cells: [W; PLANES], outcome: W) -> ([W; PLANES], W) {
        let mut next = [W::splat(0); PLANES];
        for [state, if_false, changes] in &self.steps {
            let others = differing(&cells, state);
            for plane in 0..PLANES {
                next[plane] =
                    next[plane] | (if_false[plane] ^ (outcome & changes[plane])).and_not(others);
            }
        }
        (next, self.counted(next))
    }
}

/// Applies steps on words to every word of a pair of rows.
struct OverRows<S, const PLANES: usize>(S);

impl<W: Word, S: WordSteps<W, PLANES>, const PLANES: usize> PlaneSteps<W> for OverRows<S, PLANES> {
    fn find_counted(
        &self,
        planes: &mut [PairRing<'_, W>],
        number: usize,
        counted: &mut RowPair<W>,
    ) {
        let mut rings = planes.iter_mut();
        let pairs: [_; PLANES] =
            std::array::from_fn(|_| rings.next().expect(PLANES_FIT).pair(number));
        W::enabled(
            #[inline(always)]
            || {
                for (x, both) in counted.iter_mut().enumerate() {
                    for (side, counted) in both.iter_mut().enumerate() {
                        let mut cells = [W::splat(0); PLANES];
                        for plane in 0..PLANES {
                            cells[plane] = pairs[plane][x][side];
                        }
                        *counted = self.0.counted(cells);
                    }
                }
            },
        );
    }

    fn advance(&self, planes: &mut [PairRing<'_, W>], number: usize, outcomes: &mut RowPair<W>) {
        let mut rings = planes.iter_mut();
        let pairs: [_; PLANES] =
            std::array::from_fn(|_| rings.next().expect(PLANES_FIT).pair_and_next(number));
        W::enabled(
            #[inline(always)]
            move || {
                let len = outcomes.len();
                // This lets the compiler leave out the checks of the indices below.
                for (upper, lower) in &pairs {
                    assert!(upper.len() == len && lower.len() == len);
                }
                for x in 1..len - 1 {
                    let mut cells = [[W::splat(0); PLANES]; 2];
                    for plane in 0..PLANES {
                        cells[0][plane] = pairs[plane].0[x][1];
                        cells[1][plane] = pairs[plane].1[x][0];
                    }
                    for side in 0..2 {
                        let (next, counted) = self.0.next(cells[side], outcomes[x][side]);
                        outcomes[x][side] = counted;
                        for plane in 0..PLANES {
                            pairs[plane].0[x][side] = next[plane];
                        }
                    }
                }
            },
        );
    }
}

const PLANES_FIT: &str = "a board has the planes that its rule needs";
