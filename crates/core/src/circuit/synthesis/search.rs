//! Builds one circuit for a function of nine cells, greedily and with a little chance.
//!
//! A *goal* is two sets of neighbourhoods: those that must give 1, and those that must give 0. The rest
//! do not matter. Each step takes what has been built so far, and leaves an easier goal:
//!
//! - a wire, or a gate of two, that is 1 only where the goal allows it *covers* those ones, with an OR;
//! - a wire that is mostly right leaves only its mistakes, with an XOR;
//! - failing both, a wire *splits* the goal into halves that are built in turn.
//!
//! How hard a goal is, is measured by the bits that it would take to write down.

use super::network::{Network, Node, Wire};
use std::array::from_fn;
use std::sync::LazyLock;

/// A bit for each of the 512 neighbourhoods. Input i is bit i of a neighbourhood's number.
pub(crate) type Truth = [u64; 8];

fn both(one: &Truth, other: &Truth) -> Truth {
    from_fn(|word| one[word] & other[word])
}

fn only(one: &Truth, other: &Truth) -> Truth {
    from_fn(|word| one[word] & !other[word])
}

fn either(one: &Truth, other: &Truth) -> Truth {
    from_fn(|word| one[word] ^ other[word])
}

fn count(truth: &Truth) -> usize {
    truth.iter().map(|word| word.count_ones() as usize).sum()
}

pub(crate) fn truth_of(function: impl Fn(usize) -> bool) -> Truth {
    from_fn(|word| (0..64).fold(0, |bits, bit| bits | u64::from(function(64 * word + bit)) << bit))
}

/// The base 2 logarithm of the number of ways to arrange so many ones and zeros.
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

/// The neighbourhoods that must give 0, and those that must give 1.
type Goal = [Truth; 2];

#[derive(Clone, Copy)]
enum Term {
    Wire(Wire),
    And(Wire, Wire),
    Xor(Wire, Wire),
}

#[derive(Clone, Copy)]
enum Move {
    /// Where the term is 1, the goal has this value.
    Cover(Term, bool),
    Correct(Wire),
}

/// A wire's values on up to 64 of the goal's zeros, and on up to 64 of its ones.
type Sample = (Wire, [u64; 2]);

pub(super) struct Search {
    pub network: Network,
    /// That of each node.
    truths: Vec<Truth>,
    /// For the first nodes, whether they are to be left out.
    unusable: Vec<bool>,
    random: u64,
    /// A move must save this many bits a gate, or this share of the goal's.
    least_gain: (f32, f32),
    /// The pairs of wires that have been looked at, as a measure of time that is the same on every machine.
    pub effort: usize,
}

impl Search {
    /// It may use any of the gates in `network`.
    pub fn new(network: Network, seed: u64) -> Self {
        let mut search = Self {
            network,
            truths: Vec::new(),
            unusable: Vec::new(),
            random: seed,
            least_gain: (0.0, 0.0),
            effort: 0,
        };
        search.least_gain = (3.0 + 4.0 * search.chance(), 0.05 + 0.2 * search.chance());
        search
    }

    /// From 0 to 1.
    fn chance(&mut self) -> f32 {
        self.random =
            self.random.wrapping_mul(0x5851_F42D_4C95_7F2D).wrapping_add(0x1405_7B7E_F767_814F);
        ((self.random ^ self.random >> 29).wrapping_mul(0xBF58_476D_1CE4_E5B9) >> 40) as f32
            / (1 << 24) as f32
    }

    fn known_truth(&self, wire: Wire) -> Truth {
        self.truths[wire.node()].map(|word| if wire.is_inverted() { !word } else { word })
    }

    fn truth(&mut self, wire: Wire) -> Truth {
        while let Some(&node) = self.network.nodes.get(self.truths.len()) {
            self.truths.push(match node {
                Node::False => [0; 8],
                Node::Input(number) => truth_of(|cells| cells >> number & 1 == 1),
                Node::And(one, other) => self.term_truth(Term::And(one, other)),
                Node::Xor(one, other) => self.term_truth(Term::Xor(one, other)),
            });
        }
        self.known_truth(wire)
    }

    fn term_truth(&self, term: Term) -> Truth {
        match term {
            Term::Wire(wire) => self.known_truth(wire),
            Term::And(one, other) => both(&self.known_truth(one), &self.known_truth(other)),
            Term::Xor(one, other) => either(&self.known_truth(one), &self.known_truth(other)),
        }
    }

    pub fn build(&mut self, function: &Truth) -> Wire {
        self.reach([function.map(|word| !word), *function])
    }

    /// Like `build`, for a function that `inputs` decide. It uses only those, and so has few cases to tell apart.
    pub fn build_from(&mut self, inputs: &[Wire], function: &Truth) -> Wire {
        let truths: Vec<Truth> = inputs.iter().map(|&wire| self.truth(wire)).collect();
        let (mut cases, mut seen) = ([0; 8], vec![false; 1 << inputs.len()]);
        for (word, bit) in (0..512).map(|point| (point / 64, point % 64)) {
            let case = truths.iter().fold(0, |case, truth| case << 1 | truth[word] >> bit & 1);
            cases[word] |= u64::from(!std::mem::replace(&mut seen[case as usize], true)) << bit;
        }
        self.unusable = (0..self.truths.len())
            .map(|node| inputs.iter().all(|wire| wire.node() != node))
            .collect();
        let output = self.reach([only(&cases, function), both(&cases, function)]);
        self.unusable.clear();
        output
    }

    fn reach(&mut self, goal @ [zeros, ones]: Goal) -> Wire {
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
                let rest = self.reach(goal.map(|set| only(&set, &covered)));
                if value { self.network.or(cover, rest) } else { self.network.and(!cover, rest) }
            }
            Some(Move::Correct(wire)) => {
                let mistakes = self.reach_mistakes(goal, wire);
                self.network.xor(wire, mistakes)
            }
            None => {
                let switch = self.best_split(&goal, &samples);
                let half = self.known_truth(switch);
                let first = self.reach(goal.map(|set| only(&set, &half)));
                let mistakes = self.reach_mistakes(goal.map(|set| both(&set, &half)), first);
                let correction = self.network.and(switch, mistakes);
                self.network.xor(first, correction)
            }
        }
    }

    /// A wire that is 1 where `wire` misses the goal.
    fn reach_mistakes(&mut self, [zeros, ones]: Goal, wire: Wire) -> Wire {
        let flipped = both(&self.truth(wire), &either(&zeros, &ones));
        self.reach([either(&zeros, &flipped), either(&ones, &flipped)])
    }

    /// Of each wire and its opposite. Those that do not vary over the goal, or equal another there, are left out.
    fn samples(&mut self, goal: &Goal) -> Vec<Sample> {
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
        let (cares, mut seen) = (either(&goal[0], &goal[1]), rustc_hash::FxHashSet::default());
        let mut samples = Vec::new();
        for (node, truth) in self.truths.iter().enumerate() {
            if self.unusable.get(node).is_none_or(|unusable| !unusable || node == 0)
                && seen.insert(both(&cares, truth).min(only(&cares, truth)))
                && node > 0
            {
                let sample = |points: &Vec<usize>| {
                    points
                        .iter()
                        .fold(0, |bits, point| bits << 1 | truth[point / 64] >> (point % 64) & 1)
                };
                let bits = points.each_ref().map(sample);
                samples.extend([
                    (Wire::of(node), bits),
                    (
                        !Wire::of(node),
                        from_fn(|side| bits[side] ^ u64::MAX >> (64 - points[side].len())),
                    ),
                ]);
            }
        }
        self.effort += 500 + samples.len() * (samples.len() / 2 + 60);
        samples
    }

    fn best_move(&mut self, goal: &Goal, samples: &[Sample]) -> Option<Move> {
        let sizes = goal.each_ref().map(count);
        let (bits, is_sampled_whole) =
            (difficulty(sizes[1], sizes[0]), sizes[0].max(sizes[1]) <= 64);
        let mut best = (self.least_gain.0.min(self.least_gain.1 * bits), None);
        let mut consider = |search: &mut Self, left: f32, gates: f32, candidate: Move| {
            // A goal that is reached needs no gate to join the rest to it.
            let gain = if left < 0.01 { 1e6 / gates } else { (bits - left) / gates };
            if 1.3 * gain > best.0 {
                let gain = gain * (1.0 + 0.3 * search.chance());
                best = if gain > best.0 { (gain, Some(candidate)) } else { best };
            }
        };
        let mut try_cover = |search: &mut Self, term: Term, sample: [u64; 2]| {
            let value = sample[0] == 0;
            let (side, other_side) = (usize::from(value), usize::from(!value));
            let covered = if is_sampled_whole {
                sample[side].count_ones() as usize
            } else {
                search.effort += 20;
                let truth = search.term_truth(term);
                if both(&truth, &goal[other_side]) == [0; 8] {
                    count(&both(&truth, &goal[side]))
                } else {
                    0
                }
            };
            let gates = if matches!(term, Term::Wire(_)) { 1.0 } else { 2.0 };
            consider(
                search,
                difficulty(sizes[side] - covered, sizes[other_side]),
                gates,
                Move::Cover(term, value),
            );
        };
        for (index, &(one, first)) in samples.iter().enumerate() {
            let is_one_sided = |sample: [u64; 2]| (sample[0] == 0) != (sample[1] == 0);
            if is_one_sided(first) {
                try_cover(self, Term::Wire(one), first);
            }
            for &(other, second) in &samples[..index / 2 * 2] {
                let (and, xor) = (
                    from_fn(|side| first[side] & second[side]),
                    from_fn(|side| first[side] ^ second[side]),
                );
                if is_one_sided(and) {
                    try_cover(self, Term::And(one, other), and);
                }
                if is_one_sided(xor) && index % 2 == 0 {
                    try_cover(self, Term::Xor(one, other), xor);
                }
            }
        }
        for &(wire, _) in samples.iter().step_by(2) {
            let set = goal.map(|set| count(&both(&set, &self.known_truth(wire))));
            let mistakes = set[0] + sizes[1] - set[1];
            consider(
                self,
                difficulty(mistakes, sizes[0] + sizes[1] - mistakes).max(0.02),
                1.5,
                Move::Correct(wire),
            );
        }
        best.1
    }

    /// A wire that tells much about the goal, and otherwise one that halves it.
    fn best_split(&mut self, goal: &Goal, samples: &[Sample]) -> Wire {
        let (sizes, mut best) = (goal.each_ref().map(count), (f32::MAX, Wire::FALSE));
        for &(wire, _) in samples.iter().step_by(2) {
            let set = goal.map(|set| count(&both(&set, &self.known_truth(wire))));
            let halves =
                [difficulty(set[1], set[0]), difficulty(sizes[1] - set[1], sizes[0] - set[0])];
            let cost =
                halves[0] + halves[1] + 0.1 * (halves[0] - halves[1]).abs() + 3.0 * self.chance();
            if cost < best.0 {
                // The harder half goes first, since the other then has its gates to draw on.
                best = (cost, wire.inverted_if(halves[0] > halves[1]));
            }
        }
        best.1
    }
}
