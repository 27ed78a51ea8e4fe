//! Searches for a small circuit for a Life-like rule, and prints it as Rust.
//!
//! The circuits in `swarlife-core` come from here; `docs/architecture.md` explains their inputs.
//!
//! `problem` defines the function that a circuit must compute, and `anneal` shrinks a correct
//! circuit by simulated annealing. Start reading at `Annealer::walk`.

mod anneal;
mod circuit;
mod problem;

use anneal::Annealer;
use clap::Parser;
use problem::RuleSpec;

/// Searches for a small circuit for a Life-like rule, and prints it as Rust.
#[derive(Parser)]
struct SearchArguments {
    /// The neighbour counts that give birth, such as 36.
    #[arg(value_parser = parse_counts)]
    birth: u16,
    /// The neighbour counts that a cell survives, such as 23.
    #[arg(value_parser = parse_counts, default_value = "")]
    survival: u16,
    /// Allow any gate of three inputs, as AVX-512 does.
    #[arg(long)]
    ternary: bool,
    /// Independent walks, each with its number as its seed.
    #[arg(long, default_value_t = 20)]
    walks: u64,
    /// Moves in each walk.
    #[arg(long, default_value_t = 300_000)]
    moves: u32,
}

/// Parses neighbour counts such as "23" into a bit set, in which bit n stands for n neighbours.
fn parse_counts(digits: &str) -> Result<u16, String> {
    digits.chars().try_fold(0, |set, digit| match digit.to_digit(9) {
        Some(count) => Ok(set | 1 << count),
        None => Err(format!("expected a digit from 0 to 8, found {digit:?}")),
    })
}

fn main() -> Result<(), &'static str> {
    let arguments = SearchArguments::parse();
    if arguments.birth & 1 == 1 {
        return Err("B0 needs a gate that turns all zeros into a one, which this search lacks");
    }
    let problem = RuleSpec::new(arguments.birth, arguments.survival);
    let circuits = (0..arguments.walks).map(|seed| {
        let rng = fastrand::Rng::with_seed(seed);
        let circuit =
            Annealer { problem: &problem, ternary: arguments.ternary, rng }.walk(arguments.moves);
        eprintln!("// walk {seed}: {} gates for two cells\n{}", circuit.cost(), circuit.to_rust());
        circuit
    });
    let best = circuits.min_by_key(circuit::Netlist::cost).ok_or("--walks must be at least 1")?;
    if !problem.is_solved_by(&best) {
        return Err("the search produced a wrong circuit");
    }
    println!("// the best: {} gates for two cells\n{}", best.cost(), best.to_rust());
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_walk_shrinks_life_and_keeps_it_right() {
        let problem = RuleSpec::new(1 << 3, 1 << 2 | 1 << 3);
        for ternary in [false, true] {
            let rng = fastrand::Rng::with_seed(1);
            let found = Annealer { problem: &problem, ternary, rng }.walk(2_000);
            assert!(problem.is_solved_by(&found));
            assert!(found.cost() < problem.first_circuit().cost());
        }
    }
}
