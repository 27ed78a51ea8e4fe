//! `bench` and `verify`.

mod common;

use common::{BINARY, Folder};
use serde_json::Value;
use swarlife_harness::Contender;

const WORLD: &str = "--soup --seed 7 --size 63x65 -n 100";

fn column<'a>(rows: &'a Value, field: &str) -> Vec<&'a str> {
    rows.as_array().unwrap().iter().map(|row| row[field].as_str().unwrap()).collect()
}

#[test]
fn results_are_summaries_and_whoever_cannot_run_is_listed() {
    let folder = Folder::new();
    let engines = "--engines dense,naive,hashlife,lookup,set";
    let report =
        folder.json(&format!("bench {WORLD} {engines} --rounds 3 -o a.csv -o a.md -o a.svg"));
    assert_eq!(column(&report["results"], "engine"), ["dense", "naive", "lookup", "set"]);
    let run = folder.json(&format!("run {WORLD}"));
    for row in report["results"].as_array().unwrap() {
        assert!(run.as_object().unwrap().keys().all(|field| row.get(field).is_some()));
        for field in ["width", "height", "rule", "generation", "population", "digest"] {
            assert_eq!(row[field], run[field]);
        }
        assert_eq!(row["samples"].as_array().unwrap().len(), 3);
    }
    assert_eq!(report["results"][0]["ratio"], 1.0);
    assert_eq!(column(&report["skipped"], "reason"), ["it runs only on the infinite plane"]);
    assert_eq!(folder.read("a.csv").lines().count(), 6);
    assert!(folder.read("a.md").contains("| lookup |") && folder.read("a.svg").contains("lookup"));
}

#[test]
fn a_slow_engine_is_timed_on_fewer_generations_and_the_table_says_so() {
    let folder = Folder::new();
    let table = folder
        .run("bench --soup --size 200 -n 1e9 --engines naive,set --budget 200ms --rounds 1")
        .ok();
    for part in ["timed to generation", "extrapolated", ">200 ms", "stopped at the budget"] {
        assert!(table.contains(part), "{table}");
    }
    let outcome = folder.run("bench --soup --size 20000 --engines naive --budget 100ms");
    assert!(
        outcome.code == Some(1) && outcome.stdout.contains("one generation would take"),
        "{outcome:?}"
    );
}

#[test]
fn sweeps_vary_one_thing_and_each_has_a_chart() {
    let folder = Folder::new();
    let sweeps = "--sweep threads,density,isa --threads 3 --engines dense --rounds 1 -o a.svg";
    let report = folder.json(&format!("bench {WORLD} {sweeps}"));
    let rows = report["results"].as_array().unwrap();
    assert_eq!([0, 1, 2].map(|index| &rows[index]["threads"]), [1, 2, 3]);
    assert!(rows[3]["population"] != rows[8]["population"] && rows[9]["isa"] == "portable");
    assert_eq!(folder.names(), ["a-density.svg", "a-isa.svg", "a-threads.svg"]);
}

/// The file is of the first release that had `bench`, with its times changed to 1,000 s and 1 ns.
#[test]
fn a_stored_baseline_shows_what_changed() {
    let folder =
        Folder::new().with("old.json", include_bytes!("data/v1-bench.json")).with("bad.json", "{}");
    let table = folder
        .run(&format!("bench {WORLD} --engines dense,swar --rounds 1 --baseline old.json"))
        .ok();
    let line = |engine: &str| table.lines().find(|line| line.trim().starts_with(engine)).unwrap();
    assert!(line("dense").contains("x faster") && line("swar ").contains("x slower"), "{table}");
    folder.run("bench --baseline bad.json").fails(1, &["bad.json", "expected the JSON of bench"]);
}

#[cfg(unix)]
#[test]
fn another_program_gets_the_board_and_no_shell_and_its_population_is_checked() {
    let folder = Folder::new().with(
        "peer",
        format!("'{BINARY}' run \"$1\" -n \"$2\" --json | grep -o 'population.:[0-9]*'"),
    );
    let with_peer = |template: &str| {
        folder.shell(&format!(
            "\"$0\" bench {WORLD} --engines dense --rounds 2 --json --peer '{template}'"
        ))
    };
    let report: Value =
        serde_json::from_str(&with_peer("mine=sh peer {pbm} {generations} ; touch x").ok())
            .unwrap();
    let row = &report["results"][1];
    assert!(
        row["population"] == 329 && row["digest"].is_null() && row["load_seconds"].is_f64(),
        "{row}"
    );
    assert_eq!(folder.names(), ["peer"]);

    with_peer("mine=sh peer {rle} 0 {generations}")
        .fails(1, &["mine: the results disagree", "after 100 generations"]);
    assert!(with_peer("mine=false {rle} {generations}").ok().contains("it failed"));
    with_peer("mine=sh peer {file} {generations}").fails(2, &["{rle}"]);
}

#[cfg(unix)]
#[test]
fn what_a_program_started_ends_with_it_at_the_budget() {
    let folder = Folder::new().with("peer", "[ $2 = 0 ] || (sleep 1; touch survivor); echo 0");
    let peer = "--peer 'mine=sh peer {rle} {generations}' --budget 100ms";
    let table = folder
        .shell(&format!("\"$0\" bench --soup 0 --size 9 --engines dense {peer}; sleep 1.2"))
        .ok();
    assert!(
        table.contains("did not finish one generation") && folder.names() == ["peer"],
        "{table}"
    );
}

#[test]
fn bgolly_takes_part_on_boards_and_on_the_plane() {
    if Contender::golly().is_empty() {
        return swarlife_tests::skip("bench with bgolly", "it is not on the PATH");
    }
    let contenders = |topology: &str| {
        let report = Folder::new().json(&format!("bench {WORLD} --topology {topology} --rounds 1"));
        column(&report["results"], "contender").join(" ")
    };
    assert!(contenders("torus").ends_with(" bgolly"));
    assert!(contenders("infinite").ends_with(" bgolly bgolly-hashlife"));
}

#[test]
fn verify_passes_every_engine() {
    let lines = Folder::new().run("verify").ok();
    for engine in ["auto", "swar", "lookup", "set", "dense", "sparse", "hashlife"] {
        assert!(lines.contains(&format!("{engine:10} portable   ok")), "{lines}");
    }
    assert!(
        Folder::new().run(&format!("verify {WORLD} --engines dense")).ok().contains("ok: 1 case")
    );
    Folder::new().run(&format!("verify {WORLD} --engines fast")).fails(2, &["the choices are"]);
}
