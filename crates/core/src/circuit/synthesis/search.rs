//! Builds one circuit for a function of nine cells, by a randomised greedy search.
//!
//! A *goal* is two sets of neighbourhoods: those that must give 1, and those that must give 0. The
//! rest are don't-cares. Each step uses the gates built so far to leave an easier goal:
//!
//! - A wire, or a gate on two wires, that is 1 only where the goal has a single value *covers*
//!   those neighbourhoods, at the price of an OR or an AND.
//! - A wire that is mostly right leaves only its mistakes, at the price of an XOR.
//! - Failing both, a wire *splits* the goal into halves that are built in turn.
//!
//! A goal's difficulty is the number of bits that it would take to write it down. Start reading at
//! [`GreedySearch::solve`].

use super::network::{Network, NetworkNode, Wire};
use crate::rule::truth::{Truth, truth_of};
use std::array::from_fn;
use std::sync::LazyLock;

fn and(one: &Truth, other: &Truth) -> Truth {
    from_fn(|word| one[word] & other[word])
}

fn and_not(one: &Truth, other: &Truth) -> Truth {
    from_fn(|word| one[word] & !other[word])
}

fn xor(one: &Truth, other: &Truth) -> Truth {
    from_fn(|word| one[word] ^ other[word])
}

/// Returns the number of neighbourhoods for which `truth` is 1.
fn count(truth: &Truth) -> usize {
    truth.iter().map(|word| word.count_ones() as usize).sum()
}

/// Returns the bits of information in a truth table with this many ones and zeros: the base 2
/// logarithm of the number of ways to arrange them.
fn difficulty(ones: usize, zeros: usize) -> f32 {
    static LOG_FACTORIALS: LazyLock<[f32; 513]> = LazyLock::new(|| {
        let mut sum = 0.0;
        from_fn(|n| {
            sum += (n.max(1) as f32).log2();
            sum
        })
    });
    LOG_FACTORIALS[ones + zeros] - LOG_FACTORIALS[ones] - LOG_FACTORIALS[zeros]
}

/// A partial function to be built: the set of neighbourhoods that must give 0, and then the set
/// that must give 1.
type Goal = [Truth; 2];

/// An existing wire, or a candidate gate on two wires that has not been added to the network yet.
#[derive(Clone, Copy)]
enum Term {
    Wire(Wire),
    And(Wire, Wire),
    Xor(Wire, Wire),
}

/// A step of the search for logic gates, which leaves an easier function still to be built.
#[derive(Clone, Copy)]
enum Move {
    /// Settles the neighbourhoods where this wire or gate is 1, in all of which the wanted function
    /// has the given value.
    Cover(Term, bool),
    /// Takes the wire as a first guess at the wanted function, and leaves its mistakes as the
    /// function still to be built.
    Correct(Wire),
}

/// A wire with its values, one a bit, on up to 64 of the neighbourhoods where the wanted function
/// is 0, and on up to 64 of those where it is 1.
type WireSample = (Wire, [u64; 2]);

/// The state of one seeded attempt to build a logic circuit for a rule.
pub(super) struct GreedySearch {
    /// The gates that the search started with, followed by those that it has built.
    pub network: Network,
    /// The cached truth table of each node of `network`. The newest nodes may not have one yet.
    truths: Vec<Truth>,
    /// Whether the search is barred from using each node. Nodes past the end are usable.
    unusable: Vec<bool>,
    /// The state of the random number generator.
    random: u64,
    /// Two thresholds for how much each added gate must simplify the function still to be built: a
    /// number of bits of information, and a fraction of that function's bits. A move must beat the
    /// lower of the two.
    min_gain: (f32, f32),
    /// The work done so far, roughly in pairs of wires examined. It serves as a measure of time
    /// that is the same on every machine.
    pub work: usize,
}

impl GreedySearch {
    /// Starts a search that may use any of the gates in `network`.
    pub fn new(network: Network, seed: u64) -> Self {
        let mut search = Self {
            network,
            truths: Vec::new(),
            unusable: Vec::new(),
            random: seed,
            min_gain: (0.0, 0.0),
            work: 0,
        };
        search.min_gain =
            (3.0 + 4.0 * search.random_fraction(), 0.05 + 0.2 * search.random_fraction());
        search
    }

    /// Returns a pseudo-random number that is at least 0 and less than 1.
    fn random_fraction(&mut self) -> f32 {
        self.random =
            self.random.wrapping_mul(0x5851_F42D_4C95_7F2D).wrapping_add(0x1405_7B7E_F767_814F);
        ((self.random ^ self.random >> 29).wrapping_mul(0xBF58_476D_1CE4_E5B9) >> 40) as f32
            / (1 << 24) as f32
    }

    /// Returns the truth table of `wire`, whose node must already be in the cache.
    fn cached_truth(&self, wire: Wire) -> Truth {
        self.truths[wire.node()].map(|word| if wire.is_inverted() { !word } else { word })
    }

    /// Returns the truth table of `wire`, after caching the tables of all new nodes.
    fn truth(&mut self, wire: Wire) -> Truth {
        while let Some(&node) = self.network.nodes.get(self.truths.len()) {
            self.truths.push(match node {
                NetworkNode::False => [0; 8],
                NetworkNode::Input(number) => truth_of(|cells| cells >> number & 1 == 1),
                NetworkNode::And(one, other) => self.term_truth(Term::And(one, other)),
                NetworkNode::Xor(one, other) => self.term_truth(Term::Xor(one, other)),
            });
        }
        self.cached_truth(wire)
    }

    fn term_truth(&self, term: Term) -> Truth {
        match term {
            Term::Wire(wire) => self.cached_truth(wire),
            Term::And(one, other) => and(&self.cached_truth(one), &self.cached_truth(other)),
            Term::Xor(one, other) => xor(&self.cached_truth(one), &self.cached_truth(other)),
        }
    }

    /// Adds gates that compute `function` to the network, and returns their output.
    pub fn build(&mut self, function: &Truth) -> Wire {
        self.solve([function.map(|word| !word), *function])
    }

    /// Adds gates that compute `function` from the wires `inputs` alone, and returns their output.
    ///
    /// The values of `inputs` must determine the function. There are then far fewer cases to tell
    /// apart than in [`build`](Self::build).
    pub fn build_from(&mut self, inputs: &[Wire], function: &Truth) -> Wire {
        let truths: Vec<Truth> = inputs.iter().map(|&wire| self.truth(wire)).collect();
        // One neighbourhood stands for all those in which `inputs` have the same values.
        let mut cases = [0; 8];
        let mut seen = vec![false; 1 << inputs.len()];
        for (word, bit) in (0..512).map(|point| (point / 64, point % 64)) {
            let case = truths.iter().fold(0, |case, truth| case << 1 | truth[word] >> bit & 1);
            cases[word] |= u64::from(!seen[case as usize]) << bit;
            seen[case as usize] = true;
        }
        self.unusable = (0..self.truths.len())
            .map(|node| inputs.iter().all(|wire| wire.node() != node))
            .collect();
        let output = self.solve([and_not(&cases, function), and(&cases, function)]);
        self.unusable.clear();
        output
    }

    /// Builds and returns a wire that computes the partial function `goal`, by reducing it to one
    /// or two easier functions and then recursing.
    fn solve(&mut self, goal @ [zeros, ones]: Goal) -> Wire {
        if count(&zeros) == 0 || count(&ones) == 0 {
            return Wire::FALSE.inverted_if(count(&ones) > 0);
        }
        let samples = self.samples(&goal);
        match self.best_move(&goal, &samples) {
            Some(Move::Cover(term, value)) => {
                let covered = self.term_truth(term);
                let cover = match term {
                    Term::Wire(wire) => wire,
                    Term::And(one, other) => self.network.and(one, other),
                    Term::Xor(one, other) => self.network.xor(one, other),
                };
                let rest = self.solve(goal.map(|set| and_not(&set, &covered)));
                if value { self.network.or(cover, rest) } else { self.network.and(!cover, rest) }
            }
            Some(Move::Correct(wire)) => {
                let mistakes = self.solve_mistakes(goal, wire);
                self.network.xor(wire, mistakes)
            }
            None => {
                let switch = self.best_split(&goal, &samples);
                let half = self.cached_truth(switch);
                let first = self.solve(goal.map(|set| and_not(&set, &half)));
                let mistakes = self.solve_mistakes(goal.map(|set| and(&set, &half)), first);
                let correction = self.network.and(switch, mistakes);
                self.network.xor(first, correction)
            }
        }
    }

    /// Builds and returns a wire that is 1 where `wire` differs from the partial function `goal`,
    /// and 0 where they agree.
    fn solve_mistakes(&mut self, [zeros, ones]: Goal, wire: Wire) -> Wire {
        let flipped = and(&self.truth(wire), &xor(&zeros, &ones));
        self.solve([xor(&zeros, &flipped), xor(&ones, &flipped)])
    }

    /// Samples the values of each usable wire on the neighbourhoods where the partial function
    /// `goal` is defined. Each wire is followed by its inverse. Wires that are constant over the
    /// goal, or that equal an earlier wire there, are left out.
    fn samples(&mut self, goal: &Goal) -> Vec<WireSample> {
        self.truth(Wire::FALSE);
        let points = goal.map(|set| {
            let mut points = Vec::new();
            for (word, mut bits) in set.into_iter().enumerate() {
                while bits != 0 {
                    points.push(64 * word + bits.trailing_zeros() as usize);
                    bits &= bits - 1;
                }
            }
            let taken = points.len().min(64);
            (0..taken).map(|index| points[index * points.len() / taken]).collect::<Vec<_>>()
        });
        let cares = xor(&goal[0], &goal[1]);
        let mut seen = rustc_hash::FxHashSet::default();
        let mut samples = Vec::new();
        for (node, truth) in self.truths.iter().enumerate() {
            if node > 0 && self.unusable.get(node) == Some(&true) {
                continue;
            }
            // Node 0 is the constant. It is only entered in `seen`, which rules out its equals.
            let is_new = seen.insert(and(&cares, truth).min(and_not(&cares, truth)));
            if is_new && node > 0 {
                let bit_at = |point: &usize| truth[point / 64] >> (point % 64) & 1;
                let bits: [u64; 2] =
                    from_fn(|side| points[side].iter().fold(0, |bits, at| bits << 1 | bit_at(at)));
                let inverse = from_fn(|side| bits[side] ^ u64::MAX >> (64 - points[side].len()));
                samples.extend([(Wire::of(node), bits), (!Wire::of(node), inverse)]);
            }
        }
        self.work += 500 + samples.len() * (samples.len() / 2 + 60);
        samples
    }

    /// Returns the step that simplifies the partial function `goal` the most for each gate that it
    /// adds, with some random noise. Returns `None` if no move beats `min_gain`.
    fn best_move(&mut self, goal: &Goal, samples: &[WireSample]) -> Option<Move> {
        let sizes = goal.each_ref().map(count);
        let bits = difficulty(sizes[1], sizes[0]);
        let is_sampled_whole = sizes[0].max(sizes[1]) <= 64;
        let mut best = (self.min_gain.0.min(self.min_gain.1 * bits), None);
        let mut consider = |search: &mut Self, left: f32, gates: f32, candidate: Move| {
            // A move that meets the whole goal needs no gate to join a remainder to it.
            let gain = if left < 0.01 { 1e6 / gates } else { (bits - left) / gates };
            if 1.3 * gain > best.0 {
                let gain = gain * (1.0 + 0.3 * search.random_fraction());
                if gain > best.0 {
                    best = (gain, Some(candidate));
                }
            }
        };
        let mut try_cover = |search: &mut Self, term: Term, sample: [u64; 2]| {
            let value = sample[0] == 0;
            let (side, other_side) = (usize::from(value), usize::from(!value));
            let covered = if is_sampled_whole {
                sample[side].count_ones() as usize
            } else {
                search.work += 20;
                let truth = search.term_truth(term);
                if and(&truth, &goal[other_side]) == [0; 8] {
                    count(&and(&truth, &goal[side]))
                } else {
                    0
                }
            };
            let gates = if matches!(term, Term::Wire(_)) { 1.0 } else { 2.0 };
            let left = difficulty(sizes[side] - covered, sizes[other_side]);
            consider(search, left, gates, Move::Cover(term, value));
        };
        for (index, &(one, first)) in samples.iter().enumerate() {
            let is_one_sided = |sample: [u64; 2]| (sample[0] == 0) != (sample[1] == 0);
            if is_one_sided(first) {
                try_cover(self, Term::Wire(one), first);
            }
            for &(other, second) in &samples[..index / 2 * 2] {
                let and = from_fn(|side| first[side] & second[side]);
                let xor = from_fn(|side| first[side] ^ second[side]);
                if is_one_sided(and) {
                    try_cover(self, Term::And(one, other), and);
                }
                if is_one_sided(xor) && index % 2 == 0 {
                    try_cover(self, Term::Xor(one, other), xor);
                }
            }
        }
        for &(wire, _) in samples.iter().step_by(2) {
            let set = goal.map(|set| count(&and(&set, &self.cached_truth(wire))));
            let mistakes = set[0] + sizes[1] - set[1];
            let left = difficulty(mistakes, sizes[0] + sizes[1] - mistakes).max(0.02);
            consider(self, left, 1.5, Move::Correct(wire));
        }
        best.1
    }

    /// Chooses the wire whose value will split the partial function `goal` into two that are built
    /// separately. It prefers a wire that tells much about the goal, and otherwise a wire that
    /// divides the goal evenly.
    fn best_split(&mut self, goal: &Goal, samples: &[WireSample]) -> Wire {
        let sizes = goal.each_ref().map(count);
        let mut best = (f32::MAX, Wire::FALSE);
        for &(wire, _) in samples.iter().step_by(2) {
            let set = goal.map(|set| count(&and(&set, &self.cached_truth(wire))));
            let halves =
                [difficulty(set[1], set[0]), difficulty(sizes[1] - set[1], sizes[0] - set[0])];
            let cost = halves[0]
                + halves[1]
                + 0.1 * (halves[0] - halves[1]).abs()
                + 3.0 * self.random_fraction();
            if cost < best.0 {
                // The harder half goes first, since the other then has its gates to draw on.
                best = (cost, wire.inverted_if(halves[0] > halves[1]));
            }
        }
        best.1
    }
}
