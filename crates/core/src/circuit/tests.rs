//! Proofs by exhaustion: each circuit on all 2^16 blocks of 4x4 cells.

use super::{BUILT_IN_RULES, Circuit, CircuitJob, RuleCircuit, with_circuit};
use crate::simd::{Word, WordJob, on_every_word};
use crate::testing::rule_from_bits;
use crate::{Neighbourhood, Rule};

/// A test, generic over the SIMD type, of the logic circuit for `rule` on every 4x4 block.
#[derive(Clone)]
struct ProveCircuit {
    rule: Rule,
}

impl WordJob for ProveCircuit {
    type Output = ();

    fn run<W: Word>(self) {
        with_circuit::<W, _>(self.rule, self);
    }
}

/// Returns the next state of one cell of a 4x4 `block`, by counting its neighbours. Bit
/// `4 * line + place` of `block` is the cell at that place in that line.
fn expected(rule: Rule, block: usize, line: usize, place: usize) -> bool {
    let around = block >> (4 * (line - 1) + place - 1);
    let neighbours = match rule.neighbourhood() {
        Neighbourhood::Moore => 0x757,
        Neighbourhood::VonNeumann => 0x252,
        Neighbourhood::Hexagonal => 0x653,
    };
    rule.next_state(around & 0x020 != 0, (around & neighbours).count_ones() as usize)
}

impl<W: Word> CircuitJob<W> for ProveCircuit {
    type Output = ();

    fn run<C: Circuit<W>>(self, mut circuit: C) {
        for first in (0..1 << 16).step_by(64) {
            let bits = |bit: &dyn Fn(usize) -> bool| {
                (0..64).fold(0, |word, i| word | u64::from(bit(first + i)) << i)
            };
            let cells = |line: usize| {
                [0, 1, 2, 3]
                    .map(|place| W::splat(bits(&|block| block >> (4 * line + place) & 1 == 1)))
            };
            let lines = [0, 1, 2, 3].map(|line| C::lines(cells(line)));
            for place in [1, 2] {
                let [a, b, c, d] = lines.map(|pair| pair[place - 1]);
                let next = [circuit.first(a, b, c, b.centre), circuit.second(b, c, d, c.centre)];
                let next = next.map(|word| word.parts()[W::PARTS - 1]);
                let wanted =
                    [1, 2].map(|line| bits(&|block| expected(self.rule, block, line, place)));
                assert_eq!(next, wanted, "{} on the 64 blocks from {first:#06x}", self.rule);
            }
        }
    }
}

/// Checks the logic circuit for `rule` on every SIMD type, and as lists of gates with two and with
/// three inputs.
fn prove(rule: Rule) {
    on_every_word(ProveCircuit { rule });
    prove_gate_lists(rule, &RuleCircuit::with_two_inputs(&rule.into()));
    prove_gate_lists(rule, &RuleCircuit::with_three_inputs(&rule.into()));
}

/// Checks that the gate lists in `circuit` compute `rule` on every block of four lines of three
/// cells.
fn prove_gate_lists(rule: Rule, circuit: &RuleCircuit) {
    let gate = |table: u8, [x, y, z]: [u8; 3]| table >> (4 * x + 2 * y + z) & 1;
    for block in (0..1usize << 16).filter(|block| block & 0x8888 == 0) {
        let cells = |line: usize| [0, 1, 2].map(|place| (block >> (4 * line + place) & 1) as u8);
        let signals = [0, 1, 2, 3].map(|line| circuit.line().evaluate(&cells(line), gate)).concat();
        let wanted = [1, 2].map(|line| u8::from(expected(rule, block, line, 1)));
        assert_eq!(circuit.pair().evaluate(&signals, gate), wanted, "{rule} on {block:#06x}");
    }
}

#[test]
fn a_gate_list_has_each_shared_gate_once() {
    let size = |circuit: RuleCircuit| (circuit.line().gates().len(), circuit.pair().gates().len());
    assert_eq!(size(RuleCircuit::with_two_inputs(&Rule::LIFE.into())), (5, 24));
    assert_eq!(size(RuleCircuit::with_three_inputs(&Rule::LIFE.into())), (2, 11));
    let high_life = "HighLife".parse().unwrap();
    let [two, three] = [RuleCircuit::with_two_inputs, RuleCircuit::with_three_inputs]
        .map(|it| size(it(&high_life)).1);
    assert!(three < two, "gates of three inputs should absorb others");
}

#[test]
fn life_is_right_with_two_and_with_three_inputs() {
    prove(Rule::LIFE);
}

#[test]
fn every_built_in_circuit_is_right() {
    for text in BUILT_IN_RULES {
        let rule: Rule = text.parse().unwrap();
        assert_eq!(rule.to_string(), *text, "only the canonical spelling is ever matched");
        prove(rule);
    }
}

/// The table's output is linear (over XOR) in the rule's 18 bits, so single bits span all rules.
#[test]
fn the_table_is_right_for_each_bit_of_a_rule_and_for_mixtures() {
    for suffix in ["", "V", "H"] {
        let single_bits = (0..18).map(|bit| 1 << bit);
        let mixtures = (0..8).map(|seed| crate::cells::soup::mix(seed) as u32);
        single_bits
            .chain(mixtures)
            .chain([0, u32::MAX])
            .for_each(|bits| prove(rule_from_bits(bits, suffix)));
    }
}
