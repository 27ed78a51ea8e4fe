//! Makes a list of gates shorter, as a compiler would.

use super::{Gate, GateList};

/// The truth tables of a gate's three inputs. Any expression in them is that expression's table.
pub(super) const X: u8 = 0xF0;
pub(super) const Y: u8 = 0xCC;
pub(super) const Z: u8 = 0xAA;

/// The truth table of a gate whose inputs have these truth tables.
pub(super) fn apply(table: u8, [x, y, z]: [u8; 3]) -> u8 {
    let output = |row: u8| table >> (4 * (x >> row & 1) + 2 * (y >> row & 1) + (z >> row & 1)) & 1;
    (0..8).fold(0, |outputs, row| outputs | output(row) << row)
}

pub(super) fn only_needed_gates(list: &GateList) -> GateList {
    let numbered = || list.gates.iter().enumerate().map(|(at, gate)| (list.inputs + at, gate));
    let mut is_needed: Vec<bool> = (0..list.inputs + list.gates.len())
        .map(|signal| signal < list.inputs || list.outputs.contains(&signal))
        .collect();
    for (signal, gate) in numbered().rev() {
        gate.inputs.iter().for_each(|&input| is_needed[input] |= is_needed[signal]);
    }
    let renumbered = |signal: usize| is_needed[..signal].iter().filter(|&&kept| kept).count();
    GateList {
        inputs: list.inputs,
        gates: numbered()
            .filter(|&(signal, _)| is_needed[signal])
            .map(|(_, gate)| Gate { table: gate.table, inputs: gate.inputs.map(renumbered) })
            .collect(),
        outputs: list.outputs.iter().copied().map(renumbered).collect(),
    }
}

/// Removes each gate whose work can be done by all those that read it, with their third input.
pub(super) fn merge_gates(mut list: GateList) -> GateList {
    for (index, signal) in (list.inputs..).enumerate().take(list.gates.len()) {
        let inner = list.gates[index];
        let merged = list.gates.iter().map(|&gate| merged(gate, signal, inner)).collect();
        if let Some(gates) = merged
            && !list.outputs.contains(&signal)
        {
            list.gates = gates;
        }
    }
    only_needed_gates(&list)
}

/// `outer` with `inner` in the place of `signal`, unless that would have over three inputs.
fn merged(outer: Gate, signal: usize, inner: Gate) -> Option<Gate> {
    if !outer.inputs.contains(&signal) {
        return Some(outer);
    }
    let mut inputs = [outer.inputs, inner.inputs].concat();
    inputs.retain(|&input| input != signal);
    inputs.sort_unstable();
    inputs.dedup();
    (inputs.len() <= 3).then(|| {
        let table_of = |input| [X, Y, Z][inputs.partition_point(|&other| other < input)];
        let inner = apply(inner.table, inner.inputs.map(table_of));
        let tables =
            outer.inputs.map(|input| if input == signal { inner } else { table_of(input) });
        Gate {
            table: apply(outer.table, tables),
            inputs: [0, 1, 2].map(|index| *inputs.get(index).unwrap_or(&inputs[0])),
        }
    })
}
