//! Runs Gosper's glider gun for a trillion generations, and prints the gun as it is then:
//! `cargo run --release --example far_future`

use swarlife::{Area, Universe};

const GUN: &str = "24bo$22bobo$12b2o6b2o12b2o$11bo3bo4b2o12b2o$2o8bo5bo3b2o$\
                   2o8bo3bob2o4bobo$10bo5bo7bo$11bo3bo$12b2o!";

fn main() -> swarlife::Result<()> {
    let mut universe = Universe::builder().read(GUN.as_bytes(), "the gun")?;
    universe.advance(1_000_000_000_000)?;
    let Area { width, height, .. } = universe.area()?;
    println!(
        "{} live cells in {width}x{height}, by {}",
        universe.population()?,
        universe.engine_name()
    );

    let window = universe.window(Area { left: 0, top: 0, width: 48, height: 24 })?;
    for y in 0..window.height() {
        let row = (0..window.width()).map(|x| if window.get(x, y) { '*' } else { '.' });
        println!("{}", row.collect::<String>());
    }
    Ok(())
}
