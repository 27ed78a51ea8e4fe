//! A small circuit for any rule, made from its table at run time.
//!
//! [`search`] builds many circuits, each a [`network`] of gates, and the cheapest is kept. The result depends
//! only on the rule and the effort, and is proved on all 512 neighbourhoods.

mod network;
mod search;

pub(crate) use network::{Network, Node, Wire};
pub(crate) use search::{Truth, truth_of};

use search::Search;
use std::sync::{Arc, Mutex};

/// How long to look for a smaller circuit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Effort {
    /// A few milliseconds at most.
    Quick,
    /// Some tens of milliseconds.
    Thorough,
}

/// The next state of a cell. Input 3i + j is cell j of line i, and the lines are the table's rows.
#[derive(Debug)]
pub(crate) struct Synthesis {
    pub network: Network,
    pub output: Wire,
}

/// An engine may be started many times over, as `auto` and ensembles do.
pub(crate) fn synthesis_of(table: &Truth, effort: Effort) -> Arc<Synthesis> {
    const MOST_KEPT: usize = 16;
    static RECENT: Mutex<Vec<(Truth, Effort, Arc<Synthesis>)>> = Mutex::new(Vec::new());
    // It never waits for the lock, whose holder may not exist after a fork.
    let recall = |recent: &[(Truth, Effort, Arc<Synthesis>)]| {
        recent.iter().find(|it| (&it.0, it.1) == (table, effort)).map(|it| it.2.clone())
    };
    RECENT.try_lock().ok().and_then(|recent| recall(&recent)).unwrap_or_else(|| {
        let synthesis = Arc::new(synthesise(table, effort));
        if let Ok(mut recent) = RECENT.try_lock() {
            recent.insert(0, (*table, effort, synthesis.clone()));
            recent.truncate(MOST_KEPT);
        }
        synthesis
    })
}

fn synthesise(table: &Truth, effort: Effort) -> Synthesis {
    let budget = if effort == Effort::Quick { 400_000 } else { 7_000_000 };
    let nearest = nearest_totalistic(table);
    let (mut best, mut spent) = (None::<(f32, Synthesis)>, 0);
    for attempt in 0.. {
        // Most rules that people run count their neighbours, or nearly so, and gain from starting with the sum.
        let is_totalistic = nearest == *table;
        let (network, summaries) = first_gates(is_totalistic || attempt % 3 < 2);
        let mut search = Search::new(network, attempt as u64);
        let summary = summaries
            .get(attempt / 3 % summaries.len().max(1))
            .filter(|_| if is_totalistic { attempt % 8 != 7 } else { attempt % 3 == 0 });
        let output = match summary.map(|summary| search.build_from(summary, &nearest)) {
            Some(output) if is_totalistic => output,
            _ => search.build(table),
        };
        let mut network = Network::new();
        let output = network.copy(&search.network, output, &|input| input, &mut Default::default());
        let cost = cost(&network);
        if best.as_ref().is_none_or(|best| cost < best.0) {
            best = Some((cost, Synthesis { network, output }));
        }
        spent += search.effort + 4000;
        if spent + search.effort > budget {
            break;
        }
    }
    let (_, synthesis) = best.expect("there was a first attempt");
    let outputs = truth_of_circuit(&synthesis);
    assert!(outputs == *table, "a circuit that was built for a rule does not compute it");
    synthesis
}

fn truth_of_circuit(Synthesis { network, output }: &Synthesis) -> Truth {
    truth_of(|cells| {
        let mut values: Vec<bool> = Vec::with_capacity(network.nodes.len());
        for node in &network.nodes {
            let value = |wire: &Wire| values[wire.node()] != wire.is_inverted();
            values.push(match node {
                Node::False => false,
                Node::Input(number) => cells >> number & 1 == 1,
                Node::And(one, other) => value(one) & value(other),
                Node::Xor(one, other) => value(one) ^ value(other),
            });
        }
        values[output.node()] != output.is_inverted()
    })
}

/// The nine inputs, and if it `has_sums`, the gates that add them up as the built-in circuits do. A search
/// is free to leave any of them unused.
///
/// Also gives some sets of wires that each tell the sum and the cell. They stop at different stages of the adding.
fn first_gates(has_sums: bool) -> (Network, Vec<Vec<Wire>>) {
    let mut network = Network::new();
    let lines = [0, 3, 6].map(|first| [0, 1, 2].map(|cell| network.input(first + cell)));
    if !has_sums {
        return (network, Vec::new());
    }
    let ([a, b, c], me) = (lines.map(|[x, y, z]| network.add_three(x, y, z)), lines[1][1]);
    let (common_ones, carry) = (network.xor(b.0, c.0), network.and(b.0, c.0));
    let (common_twos, common_fours) = network.add_three(carry, b.1, c.1);
    let (ones, first_carry) = (network.xor(common_ones, a.0), network.and(common_ones, a.0));
    let (twos, second_carry) = network.add_three(first_carry, a.1, common_twos);
    let (fours, eights) =
        (network.xor(common_fours, second_carry), network.and(common_fours, second_carry));
    let (either, both) = (network.xor(a.1, common_twos), network.and(a.1, common_twos));
    let summaries = vec![
        vec![me, ones, twos, fours, eights],
        vec![me, ones, twos, common_fours, second_carry],
        vec![me, ones, twos, fours, common_fours],
        vec![me, ones, first_carry, either, both, common_fours],
    ];
    (network, summaries)
}

/// For each state of the cell and each count of its neighbours, the commoner outcome.
fn nearest_totalistic(table: &Truth) -> Truth {
    let class = |cells: usize| 2 * cells.count_ones() as usize + (cells >> 4 & 1);
    let mut votes = [0; 20];
    (0..512).for_each(|cells| {
        votes[class(cells)] += if table[cells / 64] >> (cells % 64) & 1 == 1 { 1 } else { -1 }
    });
    truth_of(|cells| votes[class(cells)] > 0)
}

/// Gates a cell. Neighbouring cells share those that read one line, and those that read only the last two.
fn cost(network: &Network) -> f32 {
    let mut lines: Vec<u8> = Vec::new();
    let mut cost = 0.0;
    for node in &network.nodes {
        lines.push(match *node {
            Node::False => 0,
            Node::Input(number) => 1 << (number / 3),
            Node::And(one, other) | Node::Xor(one, other) => {
                let read = lines[one.node()] | lines[other.node()];
                cost += if read.is_power_of_two() {
                    0.4
                } else if read == 0b110 {
                    0.5
                } else {
                    1.0
                };
                read
            }
        });
    }
    cost
}
