//! The checks can fail: engines that are wrong on purpose are caught.

use swarlife_core::{Board, Engine, Error, Observer, Result, Settings, Swar, Topology};
use swarlife_harness::{Bench, Contender, Workload, verify};

/// An engine that flips one cell of a wide board at generation 17.
struct Flawed(Swar, Settings, u64);

impl Engine for Flawed {
    fn name(&self) -> &str {
        "flawed"
    }

    fn advance_observed(&mut self, generations: u64, _: &dyn Observer) -> Result<u64> {
        for _ in 0..generations {
            self.0.advance(1)?;
            self.2 += 1;
            let mut board = self.0.board().try_clone()?;
            if self.2 == 17 && board.width() > 200 {
                board.set(130, 5, !board.get(130, 5));
                self.0 = Swar::new(board, &self.1)?;
            }
        }
        Ok(generations)
    }

    fn board(&mut self) -> &Board {
        self.0.board()
    }

    fn into_board(self: Box<Self>) -> Board {
        Box::new(self.0).into_board()
    }
}

fn flawed() -> Contender {
    Contender::on_boards("flawed", |board, settings| {
        Ok(Flawed(Swar::new(board, settings)?, settings.clone(), 0))
    })
}

#[test]
fn verify_finds_the_first_wrong_generation_and_cell() {
    let verdict = verify(&[flawed()]).unwrap().remove(0);
    assert!(
        !verdict.is_good() && verdict.to_string().contains("WRONG at generation 17"),
        "{verdict}"
    );
    let mismatch = verdict.mismatch.unwrap();
    assert_eq!(mismatch.cell, Some((130, 5)));
    assert_eq!(
        mismatch.arguments.join(" "),
        "run --soup --seed 10 --rule B3/S23:T300,41 -n 17 --engine naive --to text"
    );
}

#[test]
fn a_wrong_answer_fails_the_benchmark() {
    let mut bench = Bench::default();
    (bench.contenders, bench.workloads) =
        (vec![flawed()], vec![Workload::soup("wide", (300, 20), 0.5, 1, 17)]);
    let error = bench.run(&|_| {}).err().unwrap().to_string();
    assert!(error.starts_with("wide: flawed: the results disagree"), "{error}");
}

/// Returns a contender that fails to start on a torus, with the error that `error` makes.
fn broken_on_tori(error: fn(String) -> Error) -> Contender {
    Contender::on_boards("broken", move |board, settings| match settings.topology {
        Topology::Torus => Err(error("broken on purpose".to_owned())),
        _ => Swar::new(board, settings),
    })
}

#[test]
fn an_engine_must_start_on_all_that_it_claims_to_support() {
    let contenders = [
        broken_on_tori(Error::Unsupported),
        broken_on_tori(Error::Unsupported)
            .supporting(|settings| settings.topology == Topology::Plane),
        broken_on_tori(Error::Unsupported).supporting(|_| true),
        broken_on_tori(Error::Device),
    ];
    let verdicts = verify(&contenders).unwrap();
    let [declining, modest, boasting, failing] = &verdicts[..4] else { panic!() };
    assert!(declining.is_good() && modest.is_good() && modest.refused > declining.refused);
    for verdict in [boasting, failing] {
        assert!(
            !verdict.is_good() && verdict.to_string().contains("it failed: broken on purpose"),
            "{verdict}"
        );
    }
}

#[test]
fn a_benchmark_can_be_stopped() {
    let monitor = swarlife_universe::Monitor::default();
    let error = Bench::default().run_until(&|_| monitor.cancel(), &monitor).err().unwrap();
    assert_eq!(error.to_string(), "it was stopped");
}
