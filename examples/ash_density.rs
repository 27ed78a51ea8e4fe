//! How much of a soup is left once it has settled, for each density that it starts from:
//! `cargo run --release --example ash_density`

use swarlife::{Soup, Topology, Universe};

const SIDE: usize = 512;
const GENERATIONS: u64 = 10_000;

fn main() -> swarlife::Result<()> {
    // Clones of a builder share one pool of threads.
    let torus = Universe::builder().size(SIDE, SIDE).topology(Topology::Torus);
    println!("start,ash");
    for density in [0.05, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8] {
        let mut universe = torus.clone().soup(Soup::new(1).with_density(density)?)?;
        universe.advance(GENERATIONS)?;
        println!("{density},{:.4}", universe.population()? as f64 / (SIDE * SIDE) as f64);
    }
    Ok(())
}
