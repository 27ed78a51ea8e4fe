//! Rules with more than two states are checked and timed, but only on whoever can run them.

use swarlife_core::{AnyRule, Dense, Settings};
use swarlife_formats::Metadata;
use swarlife_harness::{Bench, Contender, Workload, verify_on, verify_sizes};

fn soup(rule: &str, generations: u64) -> Workload {
    let mut metadata = Metadata::default();
    metadata.set_any_rule(rule.parse().unwrap());
    Workload::soup("soup", (33, 20), 0.5, 1, generations).with_metadata(metadata)
}

/// Returns the contenders that were timed, and the others with their reasons.
fn timed(contenders: Vec<Contender>, workload: Workload) -> [Vec<String>; 2] {
    let mut bench = Bench::default();
    bench.contenders = contenders;
    bench.workloads = vec![workload];
    bench.rounds = 1;
    let report: serde_json::Value =
        serde_json::from_str(&bench.run(&|_| {}).unwrap().json()).unwrap();
    let describe = |row: &serde_json::Value| {
        let words = ["contender", "reason"].iter().filter_map(|field| row[field].as_str());
        words.collect::<Vec<_>>().join(": ")
    };
    ["results", "skipped"]
        .map(|list| report[list].as_array().unwrap().iter().map(describe).collect())
}

#[test]
fn whoever_does_not_claim_many_states_is_listed_as_unable() {
    let outsider = Contender::on_boards("outsider", |_, _| -> swarlife_core::Result<Dense> {
        panic!("it was handed the cells")
    });
    let contenders = vec![
        swarlife_engines::dense().into(),
        Contender::built_in().into_iter().find(|it| it.name() == "swar").unwrap(),
        outsider.taking_any_world().supporting(|_| panic!("it was asked about the rule")),
        Contender::command("bits", "false {pbm} {generations}").unwrap(),
    ];
    let [timed, unable] = timed(contenders, soup("345/2/4", 8));
    assert_eq!(timed, ["dense"]);
    assert_eq!(unable.len(), 3);
    assert!(unable.iter().all(|reason| reason.contains("two states")), "{unable:?}");
}

#[test]
fn golly_gets_the_algorithm_and_the_file_of_the_rule() {
    let golly = Contender::golly();
    if golly.is_empty() {
        return swarlife_tests::skip("bench with bgolly", "it is not on the PATH");
    }
    for rule in ["345/2/4", "WireWorld"] {
        let [timed, unable] = timed(golly[..1].to_vec(), soup(rule, 8));
        assert_eq!(timed, ["bgolly"], "{unable:?}");
    }
}

#[cfg(unix)]
#[test]
fn a_wrong_state_is_found_although_the_live_cells_are_right() {
    // Under WireWorld no cell is born or dies, so a program that returns its input has the live cells.
    let idle = |format| {
        let template = format!("sh -c 'cat $0' {{{format}}} {{generations}}");
        [Contender::command("idle", &template).unwrap().writing_its_board()]
    };
    for format in ["rle", "npy"] {
        let verdicts = verify_on(&idle(format), &soup("WireWorld", 5), &Settings::default(), &[]);
        let mismatch = verdicts.unwrap().remove(0).mismatch.unwrap();
        assert_eq!(mismatch.generation, 1, "{mismatch:?}");
        assert!(mismatch.fault.ends_with("should be in state 2, not 1"), "{mismatch:?}");
    }
    let history: AnyRule = "LifeHistory".parse().unwrap();
    let mismatch = verify_sizes(&idle("rle"), &history, false).unwrap().remove(0).mismatch.unwrap();
    assert!(mismatch.fault.contains("in state"), "{mismatch:?}");
    assert!(mismatch.arguments.contains(&"--keep-marks".to_owned()), "{mismatch:?}");
    let verdict = verify_sizes(&idle("pbm"), &history, false).unwrap().remove(0);
    assert_eq!((verdict.passed, verdict.refused), (0, 44));
}
