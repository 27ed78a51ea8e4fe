//! Searches at length for a small circuit for a Life-like rule, and prints it as Rust.
//!
//! The built-in circuits of `swarlife-core` come from here. The search is the one that the engines
//! run briefly for any other rule. `docs/architecture.md` explains a circuit's inputs.

use clap::Parser;
use swarlife_core::{Gate, GateList, Neighbourhood, Rule, anneal};

/// The names of a circuit's inputs, in the order of their signal numbers.
const INPUTS: [&str; 7] = ["a.ones", "a.twos", "b.ones", "b.twos", "c.ones", "c.twos", "me"];

/// Searches for a small circuit for a Life-like rule, and prints it as Rust.
#[derive(Parser)]
struct Arguments {
    /// The rule, such as B36/S23.
    rule: Rule,
    /// Allow any gate of three inputs, as AVX-512 does.
    #[arg(long)]
    ternary: bool,
    /// The number of independent walks, each with its number as its seed.
    #[arg(long, default_value_t = 20)]
    walks: u64,
    /// The number of moves in each walk.
    #[arg(long, default_value_t = 300_000)]
    moves: u32,
}

/// Returns the number of gates that two adjacent cells need. They share each gate that depends only
/// on the lines `b` and `c`.
fn gates_for_two_cells(circuit: &GateList) -> usize {
    let mut count = 0;
    circuit.evaluate(&INPUTS.map(|name| name.starts_with(['b', 'c'])), |_, inputs| {
        let is_shared = inputs == [true; 3];
        count += if is_shared { 1 } else { 2 };
        is_shared
    });
    count
}

/// Formats `circuit` as the body of a Rust function.
fn to_rust(circuit: &GateList) -> String {
    let name = |signal: usize| match signal.checked_sub(INPUTS.len()) {
        Some(index) => format!("g{index}"),
        None => INPUTS[signal].to_owned(),
    };
    let mut lines = Vec::new();
    for (index, Gate { table, inputs, .. }) in circuit.gates().iter().enumerate() {
        let [x, y, z] = inputs.map(name);
        let value = match table {
            0xC0 => format!("{x} & {y}"),
            0xFC => format!("{x} | {y}"),
            0x3C => format!("{x} ^ {y}"),
            0x30 => format!("{x}.and_not({y})"),
            _ => format!("W::ternary::<{table:#04X}>({x}, {y}, {z})"),
        };
        let is_last = index + 1 == circuit.gates().len();
        lines.push(if is_last { value } else { format!("let g{index} = {value};") });
    }
    lines.join("\n")
}

fn main() -> Result<(), &'static str> {
    let Arguments { rule, ternary, walks, moves } = Arguments::parse();
    if rule.neighbourhood() != Neighbourhood::Moore {
        return Err("the rule must count all eight neighbours");
    }
    let circuits = (0..walks).map(|seed| {
        let circuit = anneal(rule, ternary, seed, moves);
        let gates = gates_for_two_cells(&circuit);
        eprintln!("// walk {seed}: {gates} gates for two cells\n{}", to_rust(&circuit));
        circuit
    });
    let best = circuits.min_by_key(gates_for_two_cells).ok_or("--walks must be at least 1")?;
    println!("// the best: {} gates for two cells\n{}", gates_for_two_cells(&best), to_rust(&best));
    Ok(())
}
