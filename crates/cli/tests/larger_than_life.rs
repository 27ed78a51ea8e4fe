//! Larger than Life, as the program's users meet it. Golly's answers are checked in `states.rs`.

mod common;

use common::Folder;
use serde_json::json;

const BOSCO: &str = "R5,C0,M1,S34..58,B34..45,NM";
/// Under this rule, a cell is alive next if the cell two to its left and one above it is alive now.
const DRIFT: &str = "R2,C0,S1,B1,N@040000";

#[test]
fn a_run_that_is_cut_in_two_by_a_file_ends_as_an_unbroken_one() {
    let folder = Folder::new();
    let heavy = format!("R12,C0,S150-330,B200-290,NW{}", "1".repeat(625));
    let worlds = [
        "--rule Bosco:T70,61".to_owned(),
        "--rule R2,C5,S5-9,B6-8,NC:P70,61".to_owned(),
        "--size 21 --topology infinite --rule R2,C0,S3-9,B0-4".to_owned(),
        "--size 21 --topology infinite --rule R1,C4,S2-5,B3-6,NL".to_owned(),
        format!("--size 60 --rule {heavy}"),
    ];
    for (world, format) in worlds.iter().flat_map(|it| ["rle", "mc", "swl"].map(|to| (it, to))) {
        let unbroken = folder.json(&format!("run --soup {world} -n 8"));
        folder.run(&format!("run --soup {world} -n 3 -o half.{format}")).ok();
        let continued = folder.json(&format!("run half.{format} -n 5"));
        assert_ne!(unbroken["population"], 0, "{world}");
        for field in ["digest", "rule", "generation"] {
            assert_eq!(continued[field], unbroken[field], "{world} {format}");
        }
    }
}

#[test]
fn mcell_files_name_the_family() {
    let file =
        format!("#MCell 4.20\n#GAME Larger than Life\n#RULE {BOSCO}\n#BOARD 40x30\n#L 3A$A.A\n");
    let info = Folder::new().with("a.mcl", file).json("info a.mcl");
    assert_eq!([&info["rule"], &info["population"]], [&json!(BOSCO), &json!(5)]);
}

#[test]
fn cells_that_are_far_apart_stay_cheap_and_exact() {
    let folder = Folder::new().with("a.lif", "#Life 1.06\n0 0\n1000000000000 -3000000000000\n");
    folder.run(&format!("run a.lif --rule {DRIFT} -n 5000 -o b.lif --to life106")).ok();
    let cells = folder.read("b.lif");
    assert!(
        cells.contains("\n10000 5000\n") && cells.contains("\n1000000010000 -2999999995000\n"),
        "{cells}"
    );
}

#[test]
fn identify_finds_a_period_and_a_displacement() {
    let folder = Folder::new().with("a.rle", format!("x = 1, y = 1, rule = {DRIFT}\no!"));
    let identity = folder.json("identify a.rle");
    assert_eq!([&identity["period"], &identity["displacement"]], [&json!(1), &json!([2, 1])]);
    // A triangle that has moved by one cell points the other way, so it is not yet a copy.
    let identity = folder.json("identify a.rle --rule R1,C0,S1,B1,N@10L");
    assert_eq!([&identity["period"], &identity["displacement"]], [&json!(2), &json!([2, 0])]);
}

#[test]
fn an_ensemble_has_the_cycles_of_single_runs() {
    let (folder, world) = (Folder::new(), "--size 24 --topology torus --rule R2,C0,S12-24,B13-24");
    let ensemble = format!("ensemble {world} --until-cycle -o a.csv --resume");
    folder.run(&format!("{ensemble} --seeds 1..2")).ok();
    folder.run(&format!("{ensemble} --seeds 1..30")).ok();
    let alone = folder.json(&format!("run --soup {world} --seed 30 --until-cycle"));
    let [generation, population, transient, period] =
        ["generation", "population", "transient", "period"].map(|field| &alone[field]);
    let row =
        format!("\"R2,C0,S12-24,B13-24\",0.5,30,{generation},{population},{transient},{period}\n");
    assert!(folder.read("a.csv").ends_with(&row), "{row}");
}

#[test]
fn what_cannot_run_is_refused_with_its_cause() {
    let refusals = [
        ("run --soup --size 9x40", "at least 10"),
        ("run --soup --size 40 --topology klein", "a plain torus"),
        ("run --soup --size 40 --engine swar", "Larger than Life"),
        ("run --soup --size 40 --engine gpu", "Larger than Life"),
        ("census --soup --size 40", "Larger than Life"),
        ("ensemble --size 8 --seeds 1..99 -n 1", "at least 10"),
    ];
    for (command, cause) in refusals {
        Folder::new().run(&format!("{command} --rule Bosco")).fails(1, &[cause]);
    }
    Folder::new().run("run --soup --size 40 --rule R2,C0,S25,B3").fails(2, &["S25", "0 to 24"]);
}

#[test]
fn bench_sweeps_the_range() {
    let bench =
        "bench --soup --size 100 -n 3 --sweep range --points 2,5 --engines naive,dense --rounds 1";
    let folder = Folder::new();
    let report = folder.run(&format!("{bench} --json -o a.svg")).ok();
    // Several charts would get longer names. Only a sweep that adds cores has a line of ideal scaling.
    let chart = folder.read("a.svg");
    assert!(chart.contains("Speed by range") && !chart.contains("ideal"), "{chart}");
    assert!(report.contains(BOSCO) && report.contains("range 2"), "{report}");
}
