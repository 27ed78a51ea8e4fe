//! Pipes, other runs, limits and signals cost no work, and a refused command changes nothing.
#![cfg(target_os = "linux")]

mod common;

use common::{Folder, signal, wait_until};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::process::{Child, Stdio};

const ENDLESS: &str = "run --soup --rule B1357/S02468 --size 1000 -n 1e15";

/// Starts a run that saves `name` all the time, and waits until it has.
fn saving(folder: &Folder, name: &str) -> Child {
    let arguments = format!("{ENDLESS} --checkpoint {name} --checkpoint-every 20ms");
    let child = folder.command(&arguments).stderr(Stdio::null()).spawn().unwrap();
    wait_until(|| folder.path(name).exists());
    child
}

fn end(mut child: Child) {
    signal("TERM", child.id());
    assert_eq!(child.wait().unwrap().code(), Some(143));
}

fn snapshot_in(folder: &Folder) -> String {
    folder.names().into_iter().find(|name| name.ends_with(".swl")).unwrap()
}

#[test]
fn a_closed_pipe_ends_a_run_only_if_nothing_else_was_asked_for() {
    let run = "run --soup --size 256 -n 50000";
    let unbroken = Folder::new().json(run);
    for (option, name) in [("-o", "a.rle"), ("--checkpoint", "a.swl"), ("--plot", "a.svg")] {
        let folder = Folder::new();
        let outcome = folder.shell(&format!(
            "{{ \"$0\" {run} -q --stats /dev/stdout {option} {name}; echo $? >&2; }} | head -2"
        ));
        assert_eq!((outcome.stderr.as_str(), folder.names()), ("0\n", vec![name.to_owned()]));
        if option != "--plot" {
            assert_eq!(folder.json(&format!("run {name} -n 0"))["digest"], unbroken["digest"]);
        }
    }
    let folder = Folder::new();
    folder.shell("\"$0\" run --soup --size 3000 --to text --plot a.svg | head -c 1").ok();
    assert_eq!(folder.names(), ["a.svg"]);
    let alone = folder.shell(&format!(
        "{{ \"$0\" {ENDLESS} --stats /dev/stdout --every 1; echo $? >&2; }} | head -2"
    ));
    assert_eq!(alone.stderr, "0\n");
}

#[test]
fn a_living_run_owns_its_checkpoint() {
    let folder = Folder::new();
    let child = saving(&folder, "a.swl");
    symlink("a.swl", folder.path("link.swl")).unwrap();
    let others = [
        "run --soup --size 9 --checkpoint a.swl",
        "run --soup --size 9 --checkpoint link.swl",
        "run --soup --size 9 -o a.swl",
        "resume a.swl",
    ];
    let outcomes = others.map(|other| folder.run(other));
    end(child);
    outcomes.into_iter().for_each(|outcome| outcome.fails(1, &["still going"]));
    assert_eq!(folder.names(), ["a.swl", "link.swl"]);
}

#[test]
fn resume_sets_aside_what_is_in_another_checkpoint() {
    let folder = Folder::new().with("c.swl", "damaged");
    end(saving(&folder, "b.swl"));
    let unfinished = folder.read("b.swl");
    folder.run("run --soup --size 9 --checkpoint a.swl").ok();
    assert!(folder.run("resume a.swl --checkpoint b.swl").stderr.contains("unfinished run"));
    assert!(folder.names().iter().any(|name| folder.read(name) == unfinished));
    folder.run("resume a.swl --checkpoint c.swl").ok();
    assert_eq!(folder.read("c.unread.swl"), "damaged");
}

#[test]
fn a_refused_command_touches_nothing() {
    let folder = Folder::new().with("far.rle", "o1000000$1000000bo!");
    end(saving(&folder, "a.swl"));
    folder.run("run --soup --size 9 --stats s.csv").ok();
    let state =
        || folder.names().into_iter().map(|name| (folder.read(&name), name)).collect::<Vec<_>>();
    let before = state();
    let refused = [
        ("--soup --size 9 --engine hashlife", "hashlife"),
        ("--soup --size 9 --engine gpu", "GPU"),
        ("far.rle -n 1e15 -o far.pbm", "too many for pbm"),
    ];
    for (options, part) in refused {
        folder.run(&format!("run {options} --stats s.csv --checkpoint a.swl")).fails(1, &[part]);
    }
    folder.run("resume a.swl -o a.swl --to rle --stats s.csv").fails(2, &["both"]);
    assert!(state() == before);
}

#[test]
fn a_run_that_meets_a_limit_saves_its_last_generation() {
    for engine in ["sparse", "hashlife", "auto"] {
        let folder = Folder::new();
        let world = "run --soup 0.2 --size 20 --rule Seeds --topology infinite";
        folder
            .run(&format!("{world} -n 1e6 --engine {engine} --max-memory 400K"))
            .fails(1, &["--max-memory", "is saved in"]);
        let saved = folder.json(&format!("run {} -n 0", snapshot_in(&folder)));
        assert_eq!(
            saved["digest"],
            folder.json(&format!("{world} -n {}", saved["generation"]))["digest"]
        );
    }
    let folder = Folder::new().with("gliders.rle", "3o$o$bo5$10bo$11bo$9b3o!");
    let outcome = folder.run("run gliders.rle -n 1e6 -o a.pbm");
    folder.shell(outcome.stderr.lines().last().unwrap()).ok();
    outcome.fails(1, &["too many for pbm", "Generation 1,000,000 is saved"]);
    assert_eq!(
        folder.json(&format!("info {}", snapshot_in(&folder).replace(".swl", ".mc")))["population"],
        10
    );
}

#[test]
fn the_signals_of_schedulers_save_unless_they_are_ignored() {
    let started = "--stats a.csv --every 1 & until grep -qs ^9, a.csv; do sleep 0.01; done";
    for (name, code) in [("USR1", 138), ("USR2", 140), ("XCPU", 152)] {
        let line = format!("\"$0\" {ENDLESS} {started}; kill -{name} $!");
        Folder::new()
            .shell(&format!("env --default-signal={name} {line}; wait $!"))
            .fails(code, &["is saved in"]);
        Folder::new()
            .shell(&format!("trap '' {name}; {line}; sleep 0.2; kill $!; wait $!"))
            .fails(143, &["is saved in"]);
    }
}

#[test]
fn a_stalled_pipe_does_not_hold_up_a_signal() {
    let folder = Folder::new();
    folder.shell("mkfifo pipe").ok();
    folder.run(&format!("{ENDLESS} --checkpoint pipe")).fails(2, &["is a pipe"]);
    let arguments = "run --soup --rule B1357/S02468 --size 64 -n 1e15 --stats pipe --every 1";
    let mut child = folder.command(arguments).stderr(Stdio::null()).spawn().unwrap();
    let _unread = std::fs::File::open(folder.path("pipe")).unwrap();
    let is_writing = |task: std::fs::DirEntry| {
        std::fs::read_to_string(task.path().join("wchan")).is_ok_and(|it| it.contains("pipe_write"))
    };
    let (tasks, start) = (format!("/proc/{}/task", child.id()), std::time::Instant::now());
    // Not every kernel tells what a thread waits for.
    wait_until(|| {
        start.elapsed().as_secs() > 2
            || std::fs::read_dir(&tasks).unwrap().flatten().any(is_writing)
    });
    signal("TERM", child.id());
    wait_until(|| child.try_wait().unwrap().is_some());
    assert_eq!(child.wait().unwrap().code(), Some(143));
    assert!(
        folder.json(&format!("info {}", snapshot_in(&folder)))["generation"].as_u64() > Some(0)
    );
}

#[test]
fn a_spaceship_that_would_leave_the_plane_is_refused() {
    let folder = Folder::new().with("ship.rle", "bo2bo$o$o3bo$4o!");
    for engine in ["hashlife", "auto"] {
        folder.run(&format!("run ship.rle -n 1e19 --engine {engine}")).fails(1, &["2^62"]);
    }
}

#[test]
fn a_run_that_fills_the_address_space_has_kept_room_to_be_saved() {
    let folder = Folder::new();
    let run = "run --soup --size 4000 --rule B1/S1 --topology infinite --engine sparse -n 1e6";
    folder
        .shell(&format!("ulimit -v 110000; exec \"$0\" {run} --threads 1"))
        .fails(1, &["of memory", "is saved in"]);
}

#[test]
fn a_dangling_chain_of_links_is_followed_to_its_end() {
    let folder = Folder::new();
    symlink("b.rle", folder.path("a.rle")).and(symlink("c.rle", folder.path("b.rle"))).unwrap();
    folder.run("run --soup --size 9 -o a.rle --stats c.rle").fails(2, &["both"]);
    folder.run("run --soup --size 9 -o a.rle").ok();
    assert_eq!(
        ["a.rle", "b.rle", "c.rle"].map(|name| folder.path(name).is_symlink()),
        [true, true, false]
    );
}

#[test]
fn any_name_is_printed_as_text_and_works_in_the_command_that_resumes() {
    for name in [&b"-\x1b[2J\n$(x) '%s\\\xFF.swl"[..], "\u{202E}é \"!.swl".as_bytes()] {
        let (folder, name) = (Folder::new(), OsStr::from_bytes(name));
        let option = |option: &str, ending: &str| {
            [OsStr::new(option), name, OsStr::new(ending)].join(OsStr::new(""))
        };
        let mut command = folder.command(
            "run --soup --rule B1357/S02468 --size 3000 -n 6000 --threads 1 -q --stats a.csv",
        );
        let child = command
            .args([option("--checkpoint=", ""), option("--output=", ".pbm")])
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        wait_until(|| folder.path("a.csv").metadata().is_ok_and(|file| file.len() > 0));
        signal("TERM", child.id());
        let message = String::from_utf8(child.wait_with_output().unwrap().stderr).unwrap();
        assert!(
            !message.contains(['\x1b', '\u{202E}']) && message.lines().count() == 2,
            "{message}"
        );
        folder.shell(message.lines().last().unwrap()).ok();
        assert!(folder.path("").join(option("", ".pbm")).exists());
    }
    let refusal =
        Folder::new().shell("CLICOLOR_FORCE=1 \"$0\" run --rule \"$(printf '\\033[2J')\"");
    assert!(refusal.code == Some(2) && !refusal.stderr.contains("\x1b[2J"), "{refusal:?}");
}
