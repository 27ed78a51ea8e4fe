//! `bench`, `report` and `verify` keep their inputs, keep contenders and workloads apart, and keep
//! text from becoming anything else.
#![cfg(unix)]

mod common;

use common::{Folder, Outcome};
use serde_json::Value;

const BENCH: &str = "bench --soup --size 9 -n 4 --rounds 1";
const FAILING_PEER: &str = "false {rle} {generations}";

/// Runs `arguments`, which are split at spaces, followed by `words`, which are not.
fn run_with(folder: &Folder, arguments: &str, words: &[&str]) -> Outcome {
    let mut command = folder.command(arguments);
    command.args(words);
    common::finish(command, "")
}

#[test]
fn a_peer_cannot_take_another_contenders_name() {
    let [dense, mine] = ["dense", "mine"].map(|name| format!("--peer={name}={FAILING_PEER}"));
    for (engines, peers) in [
        ("", &[&*dense][..]),
        ("--engines dense", &[&dense]),
        ("--engines swar", &[&dense]),
        ("--engines swar,mine", &[&mine, &mine]),
    ] {
        run_with(&Folder::new(), &format!("{BENCH} {engines}"), peers)
            .fails(2, &["two contenders are called"]);
    }
}

#[test]
fn no_output_replaces_a_file_that_is_read() {
    let (board, results) = ("[[0,1],[1,1]]", include_str!("data/v1-bench.json"));
    let folder = Folder::new().with("in.json", board).with("old.json", results);
    let folder = folder.with("a-times.svg", results);
    std::os::unix::fs::symlink("in.json", folder.path("link.csv")).unwrap();
    for command in [
        "bench in.json -o in.json",
        "bench in.json -o a.md -o ./link.csv",
        "bench - -o in.json < in.json",
        "bench in.json --baseline old.json -o old.json",
        "bench in.json --baseline a-times.svg -o a.svg",
        "report old.json a-times.svg -o a.svg",
        "report /dev/stdin -o old.json < old.json",
    ] {
        folder.shell(&format!("\"$0\" {command}")).fails(2, &["would replace", "an input"]);
    }
    let contents = ["in.json", "old.json", "a-times.svg"].map(|name| folder.read(name));
    assert_eq!(contents, [board, results, results]);
}

#[test]
fn a_failure_is_listed_only_under_its_own_workload() {
    let folder = Folder::new();
    folder.run(&format!("{BENCH} --engines dense -o a.json")).ok();
    folder.run(&format!("{BENCH} --engines dense,hashlife --seed 2 -o b.json")).ok();
    let assert_listed_once = |files: &str| {
        let table = folder.run(&format!("report {files}")).ok();
        let sections: Vec<_> =
            table.split("custom: ").filter(|it| it.contains("did not")).collect();
        assert!(sections.len() == 1 && sections[0].contains("(seed 2)"), "{table}");
    };
    assert_listed_once("a.json b.json -o both.json");
    assert_listed_once("both.json");
    // Release 030f179 saved no description with a failure.
    for name in ["b.json", "both.json"] {
        let mut json: Value = serde_json::from_str(&folder.read(name)).unwrap();
        json["skipped"][0].as_object_mut().unwrap().remove("description").unwrap();
        std::fs::write(folder.path(name), json.to_string()).unwrap();
    }
    assert_listed_once("a.json b.json");
    assert_listed_once("both.json");
}

#[test]
fn labels_and_names_stay_text_in_every_format() {
    const ODD: [char; 4] = ['\u{1}', '\u{1b}', '\u{9b}', '\u{ffff}'];
    let (folder, label) = (Folder::new(), format!("# x<{}", String::from_iter(ODD)));
    let peers = ["@SUM(1)", "#\u{1b}"].map(|name| format!("--peer={name}={FAILING_PEER}"));
    let bench = format!("{BENCH} --engines dense -o a.json -o a.md -o a.csv");
    let table = run_with(&folder, &bench, &["--label", &label, &peers[0], &peers[1]]).ok();
    let json = folder.run("report a.json a.json --json -o b.svg -o b.md -o b.csv").ok();
    let verdict = run_with(&folder, "verify --soup --size 9", &[&peers[1]]).stdout;
    assert!(verdict.contains("WRONG"), "{verdict}");

    let files = ["a.md", "b.md", "a.csv", "b.csv", "b.svg"].map(|name| folder.read(name));
    for text in files.iter().chain([&table, &json, &verdict]) {
        assert!(!text.contains(&ODD[..3]), "{text}");
    }
    let [markdown, _, csv, _, svg] = &files;
    assert!(markdown.contains(r"- \# x&lt;"), "{markdown}");
    assert!(files[..2].iter().flat_map(|it| it.lines()).all(|line| !line.starts_with('#')));
    assert!(csv.contains("custom,'@SUM(1),"), "{csv}");
    assert!(svg.contains(r"dense (# x&lt;\u{1}\u{1b}\u{9b}\u{ffff})"), "{svg}");
    assert_eq!(serde_json::from_str::<Value>(&json).unwrap()["label"], label);
}

#[test]
fn what_a_peer_started_ends_even_if_the_peer_has_exited() {
    // Each child holds the test's pipe as descriptor 3, so `shell` returns only when all have
    // ended. The first also keeps the peer's output open until the peer's time is up.
    for redirection in ["", ">/dev/null"] {
        let script = format!("[ $2 = 0 ] || (sleep 20; touch survivor) {redirection} & echo 0");
        let folder = Folder::new().with("peer", script);
        let peer = "--peer 'mine=sh peer {rle} {generations}' --budget 100ms --rounds 1";
        let line = format!("\"$0\" bench --soup 0 --size 9 --engines dense {peer} 3>&1");
        assert!(folder.shell(&line).ok().contains("mine"));
        assert_eq!(folder.names(), ["peer"]);
    }
}

#[test]
fn no_winner_is_named_if_a_contender_that_was_stopped_may_be_faster() {
    let endless = "--soup --size 201x199 --rule B2/S -n 1e12 --budget 50ms --rounds 1";
    let report = Folder::new().json(&format!("bench --engines auto,swar {endless}"));
    let summary = report["summary"].as_str().unwrap();
    assert!(summary.contains("is not known, because the whole time of auto"), "{summary}");
}
