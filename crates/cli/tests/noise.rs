//! Random updates and flips give the same cells however a run is carried out.

mod common;

use common::Folder;

const WORLD: &str = "--soup --size 300x150 --topology torus";
const NOISES: [&str; 2] = ["--update-probability 0.8 --noise 0.01 --noise-seed 7", "--noise 1e-4"];

#[test]
fn engines_threads_and_snapshots_do_not_change_the_cells() {
    let folder = Folder::new();
    let digest = |command: String| folder.json(&command)["digest"].clone();
    for noise in NOISES {
        let expected = digest(format!("run {WORLD} {noise} -n 40 --engine naive"));
        assert_ne!(expected, digest(format!("run {WORLD} -n 40")));
        for options in
            ["", "--isa portable --threads 3", "--stats s.csv --columns births --every 7"]
        {
            assert_eq!(digest(format!("run {WORLD} {noise} -n 40 {options}")), expected);
        }
        folder.run(&format!("run {WORLD} {noise} -n 15 -o a.swl")).ok();
        assert_eq!(digest("run a.swl -n 25".into()), expected);
        assert_ne!(digest("run a.swl -n 25 --noise-seed 8".into()), expected);
    }
}

#[test]
fn the_summary_has_the_settings_and_an_option_replaces_only_its_own() {
    let folder = Folder::new();
    let settings = |command: &str| {
        let summary = folder.json(command);
        ["update_probability", "noise", "noise_seed"].map(|name| summary[name].as_f64().unwrap())
    };
    assert_eq!(settings(&format!("run {WORLD}")), [1.0, 0.0, 1.0]);
    assert_eq!(settings(&format!("run {WORLD} {} -o a.swl", NOISES[0])), [0.8, 0.01, 7.0]);
    assert_eq!(settings("run a.swl --noise 0"), [0.8, 0.0, 7.0]);
    assert_eq!(settings("resume a.swl"), [0.8, 0.01, 7.0]);
}

/// The file was written by `run` with the first of `NOISES` and `-n 15`, and must never be written again.
#[test]
fn a_stored_snapshot_goes_on_with_the_noise_that_it_would_have_had() {
    let folder = Folder::new().with("a.swl", include_bytes!("data/v4-noise.swl"));
    let fresh = folder.json(&format!("run {WORLD} {} -n 40", NOISES[0]));
    assert_eq!(folder.json("run a.swl -n 25")["digest"], fresh["digest"]);
}

#[test]
fn a_picture_shows_the_noisy_board() {
    let folder = Folder::new();
    folder.run(&format!("run {WORLD} {} -n 9 -o a.pbm", NOISES[0])).ok();
    folder.run("render a.pbm -o a.png").ok();
    folder.run(&format!("render {WORLD} {} -n 9 -o b.png", NOISES[0])).ok();
    assert_eq!(folder.read("a.png"), folder.read("b.png"));
}

#[test]
fn what_cannot_run_noise_is_refused() {
    let folder = Folder::new();
    for (options, code, reason) in [
        ("--noise 1.5", 2, "from 0 to 1"),
        ("--update-probability -0.1", 2, "from 0 to 1"),
        ("--noise nan", 2, "from 0 to 1"),
        ("--noise 0.1 --until-cycle", 2, "a repeat proves nothing"),
        ("--update-probability 0.5 --until-cycle", 2, "a repeat proves nothing"),
        ("--noise 0.1 --topology infinite", 1, "bounded"),
        ("--noise 0.1 --rule 345/2/4", 1, "two states"),
        ("--noise 0.1 --rule R2,C0,S3-5,B4", 1, "range 1"),
        ("--noise 0.1 --engine sparse", 1, "sparse engine cannot run random"),
        ("--noise 0.1 --engine swar", 1, "swar engine cannot run random"),
        ("--noise 0.1 --engine gpu", 1, "gpu engine cannot run random"),
    ] {
        folder.run(&format!("run --soup --size 20 {options}")).fails(code, &[reason]);
        let code = if options.contains("infinite") { 2 } else { code };
        folder.run(&format!("ensemble --seeds 1..99 --size 20 {options}")).fails(code, &[reason]);
    }
}

/// The expected densities are from an independent simulation in NumPy.
#[test]
fn the_steady_densities_are_those_of_an_independent_simulation() {
    let folder = Folder::new();
    for (update, noise, expected) in [(0.5, 0.0, 0.385), (1.0, 0.05, 0.320), (0.7, 0.02, 0.352)] {
        let options = format!("--update-probability {update} --noise {noise} -n 1000");
        let summary = folder.json(&format!("run --soup --size 1024 --topology torus {options}"));
        let density = summary["population"].as_f64().unwrap() / 1024.0 / 1024.0;
        assert!((density - expected).abs() < 0.003, "{options}: {density}");
    }
}
