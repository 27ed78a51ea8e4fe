//! Advances a file with a progress line, and saves it with a picture beside it:
//! `cargo run --release --example advance_file -- examples/gun.rle 100000 later.rle`

use std::path::Path;
use std::time::Duration;
use swarlife::{Monitor, Universe};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, input, generations, output] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("expected an input file, a number of generations and an output file".into());
    };
    let (mut universe, generations) = (Universe::open(input)?, generations.parse()?);
    universe.warnings().iter().for_each(|warning| eprintln!("warning: {warning}"));

    let monitor = Monitor::default();
    std::thread::scope(|scope| {
        let run = scope.spawn(|| universe.advance_observed(generations, &monitor));
        while !run.is_finished() {
            eprint!("\rgeneration {:.0}", monitor.generations());
            std::thread::sleep(Duration::from_millis(50));
        }
        run.join().expect("advancing does not panic")
    })?;

    universe.save(output)?;
    universe.picture()?.save(Path::new(output).with_extension("png"))?;
    eprintln!("\rgeneration {} has {} live cells", universe.generation(), universe.population()?);
    Ok(())
}
