//! Checks an engine of your own against the reference, and times it beside swarlife's engines.
//!
//! Run it with `cargo run --release -p swarlife-harness --example my_engine`.

use swarlife_core::{Board, Engine, Error, Observer, Result, Rule, Settings, Topology};
use swarlife_harness::{Bench, Contender, Workload, verify};

/// A simple engine that sums each column of three cells, and then each three neighbouring sums.
struct Columns(Board);

/// Starts the engine on `board`, or declines any rule and topology but Life on a plane.
fn start(board: Board, settings: &Settings) -> Result<Columns> {
    if (settings.rule, settings.topology) != (Rule::LIFE, Topology::Plane) {
        return Err(Error::Unsupported("it runs only Life on a plane".to_owned()));
    }
    Ok(Columns(board))
}

impl Engine for Columns {
    fn name(&self) -> &str {
        "columns"
    }

    fn advance_observed(&mut self, generations: u64, observer: &dyn Observer) -> Result<u64> {
        let mut done = 0;
        while done < generations && !observer.should_stop() {
            let old = self.0.try_clone()?;
            for y in 0..old.height() {
                let mut sums = vec![0u8; old.width() + 2];
                for row in y.saturating_sub(1)..old.height().min(y + 2) {
                    old.row(row).iter_ones().for_each(|x| sums[x + 1] += 1);
                }
                for (x, block) in sums.windows(3).map(|it| it[0] + it[1] + it[2]).enumerate() {
                    self.0.set(x, y, block == 3 || (block == 4 && old.get(x, y)));
                }
            }
            observer.progressed(1.0);
            done += 1;
        }
        Ok(done)
    }

    fn board(&mut self) -> &Board {
        &self.0
    }

    fn into_board(self: Box<Self>) -> Board {
        self.0
    }
}

#[cfg_attr(test, test)]
fn main() -> Result<()> {
    let mine = [Contender::on_boards("columns", start)];
    verify(&mine)?.iter().for_each(|verdict| assert!(verdict.is_good(), "{verdict}"));
    let mut bench = Bench::default();
    bench.contenders.extend(mine);
    bench.workloads = vec![Workload::soup("small", (256, 256), 0.5, 1, 100)];
    bench.run(&|_| {}).map(|report| println!("{report}"))
}
