//! What `run`, `info` and the short forms print and write.

mod common;

use common::Folder;
use serde_json::json;

const COUNTED: &str = include_str!("data/counted.txt");
const COUNTED_AFTER: &str = include_str!("data/counted.after-1.txt");
const GLIDER: &str = "#N Glider\nx = 3, y = 3\nbo$2bo$3o!";

#[test]
fn a_counted_grid_on_standard_input_gives_only_its_next_generation() {
    let outcome = Folder::new().run_with_input("", COUNTED);
    assert_eq!(outcome.stderr, "");
    assert_eq!(outcome.ok(), COUNTED_AFTER);
    assert_eq!(
        Folder::new().run_with_input("--no-header", COUNTED).ok(),
        COUNTED_AFTER.split_once('\n').unwrap().1
    );
}

#[test]
fn a_file_and_a_count_write_out_txt() {
    let folder = Folder::new().with("grid.txt", include_str!("data/grid-40x80.txt"));
    let outcome = folder.run("grid.txt 100");
    assert!(outcome.stderr.contains("wrote out.txt"));
    assert_eq!(outcome.ok(), "");
    assert_eq!(folder.read("out.txt"), include_str!("data/grid-40x80.after-100.txt"));
}

#[test]
fn a_matrix_comes_back_as_a_matrix() {
    let folder = Folder::new().with("matrix.json", include_str!("data/matrix.json"));
    assert_eq!(folder.run("run matrix.json").ok(), include_str!("data/matrix.after-1.json"));
}

#[test]
fn the_summary_has_every_field_and_the_same_digest_from_every_engine() {
    let soup = "run --soup --seed 7 --size 65x63 --topology torus -n 1e2";
    let mut summary =
        Folder::new().json(&format!("{soup} --engine dense --isa portable --threads 3"));
    let fields = summary.as_object_mut().unwrap();
    let [seconds, rate] = ["seconds", "cell_updates_per_second"]
        .map(|name| fields.remove(name).unwrap().as_f64().unwrap());
    assert!((seconds * rate / (65.0 * 63.0 * 100.0) - 1.0).abs() < 1e-9);
    let digest = fields.remove("digest").unwrap();
    let expected = json!({
        "width": 65, "height": 63, "rule": "B3/S23", "topology": "torus", "bounds": "T65,63", "engine": "dense", "isa": "portable",
        "threads": 3, "generation": 100, "population": 282, "period": null,
    });
    assert!(
        expected.as_object().unwrap().iter().all(|(name, value)| summary.get(name) == Some(value)),
        "{summary}"
    );
    for engine in ["auto", "naive", "swar"] {
        assert_eq!(Folder::new().json(&format!("{soup} --engine {engine}"))["digest"], digest);
    }
}

#[test]
fn a_soup_prints_its_summary_unless_asked_for_its_board() {
    assert!(Folder::new().run("run --soup --size 64 -n 0").ok().contains("population  2,037"));
    assert_eq!(
        Folder::new().run("run --soup 1 --rule Life:P3,2 --to counted").ok(),
        "2 3\n*.*\n*.*\n"
    );
}

#[test]
fn the_format_follows_to_then_the_extension_then_the_input() {
    let folder = Folder::new().with("in.txt", "1 2\nX.\n");
    let cases = [
        ("a.txt", "", "1 2\nX.\n"),
        ("a.out", "", "1 2\nX.\n"),
        ("a.csv", "", "1,0\n"),
        ("a.JSON", "", "[\n[1,0]\n]\n"),
        ("b.json", "--to plain-pbm", "P1\n2 1\n10\n"),
        ("a.lif", "", "#Life 1.06\n-1 0\n"),
    ];
    for (name, more, expected) in cases {
        folder.run(&format!("run in.txt -n 0 -o {name} {more}")).ok();
        assert_eq!(folder.read(name), expected, "{name}");
    }
}

#[test]
fn a_run_continued_through_gzipped_rle_equals_an_unbroken_one() {
    let folder = Folder::new();
    let soup = "run --soup --rule HighLife:K100*+1,77";
    folder.run(&format!("{soup} -n 30 -o half.rle.gz")).ok();
    assert!(folder.read("half.rle.gz").starts_with('\x1f'));
    let (continued, unbroken) =
        (folder.json("run half.rle.gz -n 12"), folder.json(&format!("{soup} -n 42")));
    for field in ["digest", "generation", "rule", "bounds"] {
        assert_eq!(continued[field], unbroken[field]);
    }
}

#[test]
fn a_pattern_is_placed_on_a_board() {
    let folder = Folder::new().with("glider.rle", GLIDER);
    assert_eq!(
        folder.run("run glider.rle --size 5x4 --at 0,0 -n 4 --to text").ok(),
        ".....\n..*..\n...*.\n.***.\n"
    );
    folder
        .run("run glider.rle --size 5 --at -1,0")
        .fails(1, &["glider.rle: line 3", "does not fit"]);
    assert_eq!(folder.json("run glider.rle --size 5 --at -1,0 --clip -n 0")["population"], 4);
}

#[test]
fn info_describes_a_file_and_prints_no_control_characters() {
    let folder = Folder::new().with("glider.rle", format!("#C \x1b]0;title\x07\n{GLIDER}"));
    let expected = json!({
        "format": "rle", "rule": "B3/S23", "topology": "infinite", "bounds": null, "width": 3, "height": 3, "left": 0, "top": 0,
        "generation": 0, "population": 5, "states": 2, "cells_by_state": [5], "comments": ["\u{FFFD}]0;title\u{FFFD}", "Name: Glider"],
    });
    assert_eq!(folder.json("info glider.rle"), expected);
    let text = folder.run("info glider.rle").ok();
    assert!(text.contains("Name: Glider") && !text.contains(['\x1b', '\x07']), "{text}");
}

#[test]
fn help_has_examples() {
    assert!(Folder::new().run("--help").ok().contains("swarlife < board.txt"));
    assert!(Folder::new().run("run --help").ok().contains("swarlife run --soup --size 4096"));
}

#[test]
fn a_pattern_without_a_size_runs_on_the_infinite_plane() {
    let folder = Folder::new().with("glider.rle", GLIDER);
    assert_eq!(
        folder.run("run glider.rle -n 4e12").ok(),
        "#CXRLE Pos=1000000000000,1000000000000 Gen=4000000000000\n#N Glider\nx = 3, y = 3, rule = B3/S23\nbo$2bo$3o!\n"
    );
    let summary = folder.json("run glider.rle -n 100");
    assert_eq!(
        [&summary["width"], &summary["topology"], &summary["rate_is_effective"]],
        [&json!(null), &json!("infinite"), &json!(true)]
    );
    for engine in ["naive", "sparse", "hashlife"] {
        assert_eq!(
            folder.json(&format!("run glider.rle -n 100 --engine {engine}"))["digest"],
            summary["digest"]
        );
    }
    assert!(folder.run("run --soup --size 20 --topology infinite").ok().contains("effective"));
    folder.run("run glider.rle --engine dense").fails(1, &["--size"]);
    folder.run("run glider.rle --rule B0/S --engine set").fails(1, &["B0"]);
    folder
        .run("run glider.rle --rule B1/S -n 1e5 --engine sparse --max-memory 1M")
        .fails(1, &["of memory", "--max-memory"]);
}

#[test]
fn losing_a_files_rule_is_pointed_out() {
    let folder = Folder::new().with("high.rle", "x = 1, y = 1, rule = B36/S23\no!");
    assert!(folder.run("run high.rle -o a.cells").stderr.contains("warning: cells cannot hold"));
    assert_eq!(folder.run("run high.rle").stderr, "");
}

#[test]
fn until_cycle_reports_the_period() {
    let folder = Folder::new().with("glider.rle", GLIDER);
    let summary = folder.json("run glider.rle --rule Life:T8 --until-cycle");
    assert_eq!([&summary["period"], &summary["generation"]], [32, 32]);
    assert_eq!(
        folder.json("run glider.rle --rule Life:T8 --until-cycle -n 31")["period"],
        json!(null)
    );
    folder.run("run glider.rle --until-cycle").fails(2, &["bounded"]);
}
