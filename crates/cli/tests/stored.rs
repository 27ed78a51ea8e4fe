//! Unfinished work that earlier releases left behind must be finished by this one. The files in
//! `data` were written by those releases, and must never be written again.
#![cfg(unix)]

mod common;

use common::Folder;
use std::path::Path;

/// Returns a new folder with a copy of the files in `data/name`.
fn stored(name: &str) -> Folder {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data").join(name);
    let folder = Folder::new();
    for entry in source.read_dir().unwrap().map(Result::unwrap) {
        std::fs::copy(entry.path(), folder.path(entry.file_name().to_str().unwrap())).unwrap();
    }
    folder
}

#[track_caller]
fn assert_same_files(found: &Folder, expected: &Folder) {
    for name in expected.names() {
        let [found, expected] = [found, expected].map(|it| std::fs::read(it.path(&name)).unwrap());
        assert!(found == expected, "{name} differs");
    }
}

#[test]
fn unfinished_runs_of_release_030f179_end_as_unbroken_ones_do() {
    let run =
        "run --soup --size 150x100 --topology torus -n 20000 --every 100 --stats a.csv -o a.rle";
    for (name, options) in [
        ("checkpoint", "--rule B2-a/S12 --plot a.svg"),
        ("frames", "--crop 5,5,9x9 --frames a.npy --columns births,deaths"),
    ] {
        let (resumed, unbroken) = (stored(&format!("030f179/{name}")), Folder::new());
        let digest = &unbroken.json(&format!("{run} {options}"))["digest"];
        assert_eq!(&resumed.json("resume a.swl")["digest"], digest);
        assert_same_files(&resumed, &unbroken);
    }
}

#[test]
fn an_unfinished_ensemble_of_release_030f179_goes_on_from_its_rows() {
    let ensemble = "ensemble --size 8 --seeds 1..100000 -n 3000 -o a.csv --boards a.npy";
    let (resumed, unbroken) = (stored("030f179/ensemble"), Folder::new());
    unbroken.run(ensemble).ok();
    let outcome = resumed.run(ensemble);
    assert!(outcome.stderr.contains("rows already"), "{outcome:?}");
    assert_same_files(&resumed, &unbroken);
    assert_eq!(resumed.names(), unbroken.names());
}

#[test]
fn an_unfinished_ensemble_of_release_030f179_is_not_continued_by_another_job() {
    let folder = stored("030f179/ensemble");
    let other = "ensemble --size 8 --seeds 1..3000 -n 3001 -o a.csv --boards a.npy";
    folder.run(&format!("{other} --resume")).fails(1, &["other generations"]);
    folder.run("ensemble --size 8 --seeds 2..3000 -n 3000 --boards a.npy").ok();
    folder
        .run(&format!("{} --resume", other.replace("3001", "3000")))
        .fails(1, &["a.npy does not hold their boards"]);
    assert!(folder.run(other).stderr.contains("kept in a.unfinished.csv"));
    assert!(folder.path(".a.unfinished.csv.unfinished").is_file());
}

#[test]
fn an_ensemble_with_a_job_record_of_version_1_goes_on_from_its_rows() {
    let ensemble = "ensemble in.npy --topology torus --until-cycle -n 50 -o a.csv --boards a.npy";
    let (resumed, unbroken) = (stored("v1-ensemble-job"), Folder::new());
    unbroken.run("ensemble --size 6x5 --seeds 1..8 -n 0 --boards in.npy").ok();
    unbroken.run(ensemble).ok();
    resumed
        .run(&format!("{ensemble} --resume").replace("50", "51"))
        .fails(1, &["generations = 50"]);
    let outcome = resumed.run(ensemble);
    assert!(outcome.stderr.contains("has 5 of the 8 rows"), "{outcome:?}");
    assert_same_files(&resumed, &unbroken);
}

#[test]
fn a_snapshot_of_release_030f179_has_the_cells_and_the_world_of_its_run() {
    let folder = stored("030f179/snapshot");
    let run = "run --soup --size 70x50 --rule B3/S2-i34q --topology klein";
    let opened = folder.json("run a.swl -n 9");
    let expected = folder.json(&format!("{run} -n 40"));
    for field in ["digest", "generation", "rule", "topology"] {
        assert!(!expected[field].is_null() && opened[field] == expected[field], "{field}");
    }
}
