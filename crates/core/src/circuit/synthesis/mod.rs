//! Finds a small circuit for any rule, from its truth table, at run time.
//!
//! [`search`] builds many circuits, each a [`network`] of gates, and the cheapest is kept. The
//! result depends only on the rule and the effort, and is proved on all 512 neighbourhoods. Start
//! reading at [`synthesise`].

mod network;
mod search;

pub(crate) use network::{Network, NetworkNode, Wire};

use super::recent::RecentResults;
use crate::rule::truth::{Truth, truth_of};
use search::GreedySearch;
use std::sync::Arc;

/// How long to search for a smaller set of logic gates that computes a rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Effort {
    /// A search of a few milliseconds at most.
    Quick,
    /// A search of some tens of milliseconds.
    Thorough,
}

/// Logic gates that compute a cell's next state from its 3x3 neighbourhood. Input `3i + j` is cell
/// j of row i of the truth table's neighbourhoods.
#[derive(Debug)]
pub(crate) struct Synthesis {
    pub network: Network,
    pub output: Wire,
}

/// Returns a logic circuit that computes the truth table `table`. Recent results are cached,
/// because an engine may be started many times over, as `auto` and ensembles do.
pub(crate) fn synthesis_of(table: &Truth, effort: Effort) -> Arc<Synthesis> {
    static CACHE: RecentResults<(Truth, Effort), Synthesis> = RecentResults::new();
    CACHE.get_or_search((*table, effort), || synthesise(table, effort))
}

/// Runs seeded searches for a logic circuit that computes `table` until the budget for `effort` is
/// spent, and returns the cheapest result. Panics if that circuit is wrong.
fn synthesise(table: &Truth, effort: Effort) -> Synthesis {
    let budget = if effort == Effort::Quick { 400_000 } else { 7_000_000 };
    let nearest = nearest_totalistic(table);
    let mut best: Option<(f32, Synthesis)> = None;
    let mut spent = 0;
    for attempt in 0.. {
        // Most rules that people run nearly count their neighbours, and gain from starting with the
        // gates that compute the sum.
        let (network, summaries) = starting_network(attempt % 3 < 2);
        let mut search = GreedySearch::new(network, attempt as u64);
        if attempt % 3 == 0 {
            // The gates of the nearest rule that only counts are material for the real search.
            search.build_from(&summaries[attempt / 3 % summaries.len()], &nearest);
        }
        let output = search.build(table);
        let mut network = Network::new();
        let output = network.copy(&search.network, output, &|input| input, &mut Default::default());
        let cost = cost(&network);
        if best.as_ref().is_none_or(|best| cost < best.0) {
            best = Some((cost, Synthesis { network, output }));
        }
        spent += search.work + 4000;
        if spent + search.work > budget {
            break;
        }
    }
    let (_, synthesis) = best.expect("there was a first attempt");
    let outputs = truth_of_circuit(&synthesis);
    assert!(outputs == *table, "a circuit that was built for a rule does not compute it");
    synthesis
}

/// Returns the truth table of a logic circuit, by evaluating it on all 512 neighbourhoods.
fn truth_of_circuit(Synthesis { network, output }: &Synthesis) -> Truth {
    truth_of(|cells| {
        let mut values: Vec<bool> = Vec::with_capacity(network.nodes.len());
        for node in &network.nodes {
            let value = |wire: &Wire| values[wire.node()] != wire.is_inverted();
            values.push(match node {
                NetworkNode::False => false,
                NetworkNode::Input(number) => cells >> number & 1 == 1,
                NetworkNode::And(one, other) => value(one) & value(other),
                NetworkNode::Xor(one, other) => value(one) ^ value(other),
            });
        }
        values[output.node()] != output.is_inverted()
    })
}

/// Returns the logic gates that a search for a rule's circuit starts from, and some sets of their
/// wires that summarise the neighbourhood.
///
/// The network has the nine inputs. If `has_sums`, it also has the gates that add them up as the
/// built-in circuits do, any of which a search may leave unused.
///
/// A summary is a set of wires that together determine the sum and the centre cell. Each stops at a
/// different stage of the addition. There are none unless `has_sums`.
fn starting_network(has_sums: bool) -> (Network, Vec<Vec<Wire>>) {
    let mut network = Network::new();
    let lines = [0, 3, 6].map(|first| [0, 1, 2].map(|cell| network.input(first + cell)));
    if !has_sums {
        return (network, Vec::new());
    }
    let [a, b, c] = lines.map(|[x, y, z]| network.full_adder(x, y, z));
    let me = lines[1][1];
    let (common_ones, carry) = network.half_adder(b.0, c.0);
    let (common_twos, common_fours) = network.full_adder(carry, b.1, c.1);
    let (ones, first_carry) = network.half_adder(common_ones, a.0);
    let (twos, second_carry) = network.full_adder(first_carry, a.1, common_twos);
    let (fours, eights) = network.half_adder(common_fours, second_carry);
    let (either, both) = network.half_adder(a.1, common_twos);
    let summaries = vec![
        vec![me, ones, twos, fours, eights],
        vec![me, ones, twos, common_fours, second_carry],
        vec![me, ones, twos, fours, common_fours],
        vec![me, ones, first_carry, either, both, common_fours],
    ];
    (network, summaries)
}

/// Returns the outer-totalistic rule that is closest to `table`. For each state of the cell and
/// each count of its neighbours, that rule has the outcome that is more common in `table`.
fn nearest_totalistic(table: &Truth) -> Truth {
    let class = |cells: usize| 2 * cells.count_ones() as usize + (cells >> 4 & 1);
    let mut votes = [0; 20];
    for cells in 0..512 {
        votes[class(cells)] += if table[cells / 64] >> (cells % 64) & 1 == 1 { 1 } else { -1 };
    }
    truth_of(|cells| votes[class(cells)] > 0)
}

/// Estimates the number of gates that `network` costs for each cell. Gates that read a single row
/// of the neighbourhood, or only the last two rows, count for less because neighbouring cells share
/// them.
fn cost(network: &Network) -> f32 {
    let mut lines: Vec<u8> = Vec::new();
    let mut cost = 0.0;
    for node in &network.nodes {
        lines.push(match *node {
            NetworkNode::False => 0,
            NetworkNode::Input(number) => 1 << (number / 3),
            NetworkNode::And(one, other) | NetworkNode::Xor(one, other) => {
                let read = lines[one.node()] | lines[other.node()];
                cost += match read {
                    0b001 | 0b010 | 0b100 => 0.4,
                    0b110 => 0.5,
                    _ => 1.0,
                };
                read
            }
        });
    }
    cost
}
