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
    let folder = Folder::new().with("peer", format!("'{BINARY}' run \"$1\" -n \"$2\" --json"));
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
        row["population"] == 329
            && row["digest"].is_null()
            && row["rate_is_effective"] == false
            && row["load_seconds"].is_f64(),
        "{row}"
    );
    assert_eq!(folder.names(), ["peer"]);

    let wrong = with_peer("mine=sh peer {rle} 0 {generations}");
    assert!(
        wrong.code == Some(1) && wrong.stderr.contains("mine: the results disagree: after 100"),
        "{wrong:?}"
    );
    let report: Value = serde_json::from_str(&wrong.stdout).unwrap();
    assert_eq!(
        [column(&report["results"], "contender"), column(&report["wrong"], "contender")],
        [["dense"], ["mine"]]
    );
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
fn a_time_that_is_only_a_bound_is_no_reference_and_is_drawn_as_an_arrow() {
    let folder = Folder::new();
    let report = folder.json(
        "bench --soup --size 200 -n 1e9 --engines set,naive --budget 100ms --rounds 1 -o a.svg",
    );
    assert!(report["results"].as_array().unwrap().iter().all(|row| row["ratio"].is_null()));
    let chart = folder.read("a.svg");
    assert!(
        chart.contains("<polygon")
            && chart.find("\nnaive\n").unwrap() < chart.find("\nset\n").unwrap()
    );
}

#[test]
fn a_sweep_takes_its_points_and_tells_the_efficiency() {
    let (folder, bench) = (Folder::new(), format!("bench {WORLD} --engines dense --rounds 2"));
    let report = folder.json(&format!("{bench} --sweep threads --points 2,6 -o a.svg"));
    let [few, many] = [0, 1].map(|index| &report["results"][index]);
    let speedup = many["cell_updates_per_second"].as_f64().unwrap()
        / few["cell_updates_per_second"].as_f64().unwrap();
    assert!(
        few["efficiency"] == 1.0
            && (many["efficiency"].as_f64().unwrap() - speedup / 3.0).abs() < 1e-9
    );
    assert!(many["threads"] == 6 && folder.read("a.svg").contains("dashed: ideal"));
    let table = folder.run(&format!("{bench} --sweep density --points 0.3,0.6")).ok();
    assert!(
        table.contains("by density: a soup (seed 7) on a 63x65 plane")
            && table.contains("0.6: dense"),
        "{table}"
    );
    folder.run("bench --sweep density --points 2").fails(2, &["from 0 to 1"]);
    folder.run("bench --sweep ranks").fails(2, &["{ranks}"]);
}

#[test]
fn saved_results_of_any_release_go_in_one_table() {
    let folder = Folder::new().with("old.json", include_bytes!("data/v1-bench.json"));
    folder
        .run(&format!("bench {WORLD} --engines dense --rounds 1 --label laptop -o new.json"))
        .ok();
    let table = folder.run("report old.json new.json -o both.svg -o both.json").ok();
    for part in [
        "old: swarlife 0.1.0 on AMD EPYC",
        "laptop: swarlife",
        "dense (old)",
        "swar (old)",
        "dense (laptop)",
    ] {
        assert!(table.contains(part), "{table}");
    }
    assert!(
        folder.read("both.svg").contains("dense (laptop)") && table.matches("custom:").count() == 1
    );
    assert_eq!(folder.run("report both.json").ok(), table);
    folder.run("report old.json -o old.json").fails(2, &["would replace"]);
}

#[cfg(unix)]
#[test]
fn a_signal_keeps_the_results_so_far() {
    // The second contender sends it, once the first has had a turn.
    let folder = Folder::new().with("peer", "kill -s INT $PPID; sleep 60");
    let outcome = folder.shell(&format!("\"$0\" bench {WORLD} --engines dense --peer 'mine=sh peer {{rle}} {{generations}}' -o a.json"));
    assert!(outcome.code == Some(130) && outcome.stdout.contains("it was stopped"), "{outcome:?}");
    assert_eq!(
        column(
            &serde_json::from_str::<Value>(&folder.read("a.json")).unwrap()["results"],
            "contender"
        ),
        ["dense"]
    );
}

#[cfg(unix)]
#[test]
fn another_program_is_graded_on_its_boards() {
    let grade = |options: &str, command: &str| {
        Folder::new().shell(&format!(
            "\"$0\" verify {options} --peer \"mine='$0' run {{pbm}} -n {{generations}} {command}\""
        ))
    };
    assert!(grade("", "--to text").ok().contains("program    ok: 44 cases"));
    assert!(
        grade(
            "--topology torus --rule HighLife",
            "--topology {topology} --rule {rule} -o {output}"
        )
        .ok()
        .contains("ok: 44")
    );
    let wrong = grade("", "--topology torus");
    assert!(
        wrong.code == Some(1) && wrong.stdout.contains("WRONG at generation 1: the cell at x = "),
        "{wrong:?}"
    );
    assert!(grade("", "--crop 0,0,4x4").stdout.contains("its board is 4x4 instead of 8x8"));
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

#[cfg(unix)]
#[test]
fn another_program_is_graded_under_a_rule_file() {
    let folder = Folder::new().with("Table1.rule", include_bytes!("data/states/Table1.rule"));
    let peer = "mine='$0' run {mc} -n {generations} --to npy";
    let lines =
        folder.shell(&format!("\"$0\" verify {WORLD} --rule Table1.rule --peer \"{peer}\"")).ok();
    assert!(lines.contains("ok: 1 case"), "{lines}");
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
