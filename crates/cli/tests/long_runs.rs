//! Checkpoints, signals, `resume` and statistics.
#![cfg(unix)]

mod common;

use common::{Folder, signal, wait_until};
use serde_json::Value;
use std::process::Stdio;
use std::time::Duration;

const GUN: &str = "x = 36, y = 9\n24bo$22bobo$12b2o6b2o12b2o$11bo3bo4b2o12b2o$2o8bo5bo3b2o$\
                   2o8bo3bob2o4bobo$10bo5bo7bo$11bo3bo$12b2o!";
/// A job that never settles, and takes about a second on one thread.
const BUSY: &str = "--soup --rule B1357/S02468 --size 3001x2003 --topology torus -n 6000";
const ENDLESS: &str = "run --soup --rule B1357/S02468 --size 1000 -n 1e15";

fn result(summary: &Value) -> [&Value; 5] {
    ["generation", "population", "digest", "period", "transient"].map(|field| &summary[field])
}

/// Kills the run again and again, each time after a new checkpoint and at a random moment.
/// Returns the kills, and those that came while a checkpoint was being written.
fn survives_kills(world: &str) -> (u32, u32) {
    let folder = Folder::new().with("gun.rle", GUN);
    folder.run("run --soup --size 512 -n 0 -o start.pbm").ok();
    let has_frames = world.contains("--crop");
    let run = |name: &str| {
        let frames = if has_frames { format!("--frames {name}.npy") } else { String::new() };
        format!("run {world} --stats {name}.csv --plot {name}.svg {frames} --every 7 -o {name}.rle")
    };
    let unbroken = folder.json(&run("whole"));
    let mut command = format!("{} --checkpoint a.swl --checkpoint-every 5ms --threads 1", run("a"));
    let (mut random, mut kills, mut while_saving) = (fastrand::Rng::with_seed(1), 0, 0);
    let is_saving = || {
        folder.names().iter().any(|name| name.starts_with(".a.swl.") && name.ends_with(".partial"))
    };
    for round in 0..24 {
        let before = std::fs::read(folder.path("a.swl")).ok();
        let mut child = folder.command(&command).stderr(Stdio::null()).spawn().unwrap();
        let mut has_ended = || child.try_wait().unwrap().is_some();
        wait_until(|| has_ended() || std::fs::read(folder.path("a.swl")).ok() != before);
        std::thread::sleep(Duration::from_micros(random.u64(..8000)));
        wait_until(|| round % 2 == 0 || has_ended() || is_saving());
        child.kill().unwrap();
        if child.wait().unwrap().success() {
            break;
        }
        (kills, while_saving) = (kills + 1, while_saving + u32::from(is_saving()));
        command = format!("resume a.swl --threads {}", 1 + round % 3);
    }
    let resumed = folder.json("resume a.swl --checkpoint-every 1s");
    assert_eq!(result(&resumed), result(&unbroken));
    for extension in ["csv", "svg", "rle"].into_iter().chain(has_frames.then_some("npy")) {
        let [broken, whole] =
            ["a", "whole"].map(|name| folder.read(&format!("{name}.{extension}")));
        assert!(broken == whole, "a.{extension} differs");
    }
    (kills, while_saving)
}

#[test]
fn a_board_survives_kills_at_random_moments_and_during_checkpoints() {
    let (kills, while_saving) = survives_kills(BUSY);
    assert!(kills > 3 && while_saving > 0, "{kills} kills, {while_saving} while saving");
}

#[test]
fn so_do_a_cooling_board_the_infinite_plane_and_a_search_for_a_cycle() {
    for world in [
        "--soup --size 1500 -n 30000",
        "--soup --size 700 --topology infinite -n 9000",
        "gun.rle -n 60000 --engine hashlife",
        "--soup --size 400 --until-cycle --engine swar",
    ] {
        assert!(survives_kills(world).0 > 0, "{world}");
    }
}

#[test]
fn so_do_frames_and_more_columns_and_the_first_board_of_a_search() {
    let world = "start.pbm --topology torus --until-cycle --columns deaths,births --crop 5,5,9x9";
    assert!(survives_kills(world).0 > 0);
}

#[test]
fn a_signal_saves_with_or_without_a_checkpoint_and_the_printed_command_finishes_the_run() {
    let unbroken = Folder::new().json(&format!("run {BUSY}"));
    for (name, code, option) in [("INT", 130, "--checkpoint it's.swl"), ("TERM", 143, "")] {
        let folder = Folder::new();
        let mut command =
            folder.command(&format!("run {BUSY} --threads 1 --json --stats a.csv {option}"));
        let child = command.stderr(Stdio::piped()).spawn().unwrap();
        wait_until(|| folder.path("a.csv").metadata().is_ok_and(|file| file.len() > 100));
        signal(name, child.id());
        let output = child.wait_with_output().unwrap();
        let message = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(code), "{message}");
        let resumed = folder.shell(message.lines().last().unwrap()).ok();
        assert_eq!(result(&serde_json::from_str(&resumed).unwrap()), result(&unbroken));
        assert_eq!((folder.read("a.csv").lines().count(), folder.names().len()), (6002, 2));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_hangup_saves_unless_it_is_ignored() {
    let folder = Folder::new();
    let outcome = folder.shell(&format!(
        "nohup \"$0\" {ENDLESS} --stats a.csv --every 1 & until [ -s a.csv ]; do sleep 0.01; done; kill -HUP $!; sleep 0.3; kill $!; wait $!"
    ));
    assert_eq!(outcome.code, Some(143), "{outcome:?}");
    let outcome = folder.shell(&format!(
        "env --default-signal=HUP \"$0\" {ENDLESS} --stats b.csv --every 1 & until grep -qs ^9, b.csv; do sleep 0.01; done; kill -HUP $!; wait $!"
    ));
    outcome.fails(129, &["is saved in"]);
}

/// Leaves an unfinished `a.swl`.
fn interrupted(folder: &Folder, options: &str) {
    let arguments = format!("{ENDLESS} --checkpoint a.swl --checkpoint-every 20ms {options}");
    let mut child = folder.command(&arguments).stderr(Stdio::null()).spawn().unwrap();
    wait_until(|| folder.path("a.swl").exists());
    signal("TERM", child.id());
    assert_eq!(child.wait().unwrap().code(), Some(143));
}

#[test]
fn a_failed_checkpoint_is_reported_and_leaves_the_one_before() {
    let folder = Folder::new();
    interrupted(&folder, "");
    let before = folder.read("a.swl");
    folder
        .shell("ulimit -f 8; exec \"$0\" resume a.swl")
        .fails(1, &["cannot write a.swl", "too large", "resume a.swl"]);
    if cfg!(target_os = "linux") {
        folder.run("resume a.swl --checkpoint /dev/full").fails(1, &["No space", "resume a.swl"]);
        folder.run("resume a.swl --stats /dev/full").fails(1, &["No space"]);
    }
    assert!(folder.read("a.swl") == before && folder.names() == ["a.swl"]);
}

#[test]
fn starting_again_keeps_an_unfinished_run_and_a_living_one_is_not_disturbed() {
    let folder = Folder::new();
    interrupted(&folder, "--stats a.csv");
    let before = ["a.swl", "a.csv"].map(|name| folder.read(name));
    let warning = folder.run("run --soup --size 9 --checkpoint a.swl --stats a.csv").stderr;
    let command = warning[warning.rfind(" resume ").unwrap()..].trim();
    let words: Vec<_> = command.split(' ').collect();
    assert!([words[1], words[3]].map(|name| folder.read(name)) == before);

    let mut child = folder.command(command).stderr(Stdio::null()).spawn().unwrap();
    wait_until(|| folder.read(words[1]) != before[0]);
    let second = folder.run(command);
    child.kill().and_then(|()| child.wait()).unwrap();
    second.fails(1, &["still going"]);
}

#[test]
fn a_bad_checkpoint_is_refused_with_the_reason() {
    let folder = Folder::new().with("gun.rle", GUN);
    folder.run("run --soup --size 100 -o a.swl").ok();
    let good = std::fs::read(folder.path("a.swl")).unwrap();
    let changed = |at: usize| [&good[..at], &[good[at] ^ 64], &good[at + 1..]].concat();
    let cases =
        [(good[..999].to_vec(), "cut off"), (changed(999), "checksum"), (changed(8), "newer")];
    for (file, reason) in cases {
        Folder::new().with("b.swl", file).run("resume b.swl").fails(1, &["b.swl", reason]);
    }
    folder.run("resume gun.rle").fails(1, &["not a snapshot"]);
}

#[test]
fn statistics_that_are_not_the_runs_own_are_left_alone() {
    let folder = Folder::new();
    interrupted(&folder, "--stats a.csv --every 1");
    let other = folder.read("a.csv").replace("\n0,", "\n9,");
    let folder = folder.with("a.csv", &other);
    folder.run("resume a.swl").fails(1, &["cannot continue a.csv", "--stats"]);
    assert_eq!(folder.read("a.csv"), other);
}

/// The files were written by the first release that had checkpoints, and must never be written again.
#[test]
fn a_stored_checkpoint_resumes_and_spares_a_file_that_appeared_since() {
    let stored = || {
        Folder::new()
            .with("v1.swl", include_bytes!("data/v1-checkpoint.swl"))
            .with("v1.csv", include_bytes!("data/v1-checkpoint.csv"))
    };
    let folder = stored();
    let whole = "run --soup --size 150x100 --topology torus -n 3000 --until-cycle --every 100";
    let unbroken = folder.json(&format!("{whole} --stats a.csv --plot a.svg -o a.rle"));
    assert_eq!(result(&folder.json("resume v1.swl")), result(&unbroken));
    for extension in ["csv", "svg", "rle"] {
        assert_eq!(folder.read(&format!("v1.{extension}")), folder.read(&format!("a.{extension}")));
    }

    let folder = stored().with("v1.rle", "precious");
    assert!(folder.run("resume v1.swl").stderr.contains("v1.rle is left alone"));
    assert_eq!(folder.read("v1.rle"), "precious");
}

#[test]
fn there_is_a_row_for_the_start_every_n_and_the_end() {
    let folder = Folder::new().with("a.rle", "#CXRLE Gen=5\nx = 3, y = 3\nb2o$2o$bo!");
    for (generations, rows) in [(0, "5,5\n"), (2, "5,5\n7,7\n"), (5, "5,5\n7,7\n9,8\n10,9\n")] {
        folder.json(&format!("run a.rle -n {generations} --every 2 --stats a.csv"));
        assert_eq!(folder.read("a.csv"), format!("generation,population\n{rows}"));
    }
    folder.json("run a.rle --size 9 -n 1e6 --stats a.csv");
    assert_eq!(folder.read("a.csv").lines().count(), 100_002);
}

#[test]
fn options_that_would_lose_something_are_refused() {
    let cases = [
        ("--stats a.rle", "both the input and --stats"),
        ("--checkpoint ./a.rle", "both the input and --checkpoint"),
        ("-o b.csv --stats b.csv", "both -o and --stats"),
        ("--checkpoint-every 1s", "needs --checkpoint"),
        ("--checkpoint b --checkpoint-every 5", "with a unit"),
        ("--checkpoint notes", "not a snapshot"),
        ("--stats notes", "not a file of statistics"),
        ("-o k.swl --to rle --checkpoint k.swl", "both the checkpoint and an output"),
        ("-o b.bmp", "cannot write .bmp"),
        ("-o b.png", "swarlife render"),
        ("-o b.zip", "--to"),
        ("--every 5", "needs --stats"),
        ("--stats b.csv --every 0", "at least 1"),
        ("--plot b.png", ".svg"),
    ];
    for (options, part) in cases {
        let folder = Folder::new().with("a.rle", GUN).with("notes", "precious");
        folder.run(&format!("run a.rle {options}")).fails(2, &[part]);
        assert!(folder.read("a.rle") == GUN && folder.names().len() == 2);
    }
}
