//! Shortens a list of gates, by removing unused gates and merging gates into their readers.

use super::{Gate, GateList};

/// The truth table of a gate's first input. `Y` and `Z` are those of the other two, and a bitwise
/// expression in the three, such as `X & !Y`, evaluates to that expression's own table.
pub(super) const X: u8 = 0xF0;
pub(super) const Y: u8 = 0xCC;
pub(super) const Z: u8 = 0xAA;

/// Composes truth tables: returns the table of the gate `table` when its three inputs are the
/// functions `x`, `y` and `z`.
pub(super) fn apply(table: u8, [x, y, z]: [u8; 3]) -> u8 {
    let output = |row: u8| table >> (4 * (x >> row & 1) + 2 * (y >> row & 1) + (z >> row & 1)) & 1;
    (0..8).fold(0, |outputs, row| outputs | output(row) << row)
}

/// Returns `list` without the gates that no output depends on, with its signals renumbered.
pub(super) fn only_needed_gates(list: &GateList) -> GateList {
    let numbered = || list.gates.iter().enumerate().map(|(at, gate)| (list.inputs + at, gate));
    let mut is_needed: Vec<bool> = (0..list.inputs + list.gates.len())
        .map(|signal| signal < list.inputs || list.outputs.contains(&signal))
        .collect();
    for (signal, gate) in numbered().rev() {
        for input in gate.inputs {
            is_needed[input] |= is_needed[signal];
        }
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

/// Merges gates into gates of up to three inputs. A gate is removed if it is not an output, and
/// every gate that reads it has enough spare inputs to do its work too.
pub(super) fn merge_gates(mut list: GateList) -> GateList {
    for (index, signal) in (list.inputs..).enumerate().take(list.gates.len()) {
        let inner = list.gates[index];
        let merged = list.gates.iter().map(|&gate| inline_gate(gate, signal, inner)).collect();
        if let Some(gates) = merged
            && !list.outputs.contains(&signal)
        {
            list.gates = gates;
        }
    }
    only_needed_gates(&list)
}

/// Returns a gate equal to `outer` that computes `inner` itself, instead of reading `inner`'s
/// result from `signal`. Returns `None` if that would take more than three inputs.
fn inline_gate(outer: Gate, signal: usize, inner: Gate) -> Option<Gate> {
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
