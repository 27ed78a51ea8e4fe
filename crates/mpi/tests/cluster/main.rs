//! Tests of `swarlife-mpi` under a real `mpirun` of Open MPI, on this machine alone.

#[path = "../../../cli/tests/common/folder.rs"]
mod folder;
#[cfg(all(feature = "cuda", feature = "wgpu"))]
mod gpus;
mod states;

use clap::Parser;
use folder::{Folder, Outcome, signal, wait_until};
use sha2::{Digest, Sha256};
use std::process::Stdio;
use swarlife_runner::OneProcess;
use swarlife_runner::args::{ResumeArguments, RunArguments};

const BINARY: &str = "mpirun";
const SHARED_MEMORY: &str = "self,vader";
const LOOPBACK: &str = "self,tcp --mca btl_tcp_if_include lo";
/// The options for a run that never settles, and takes a second or two.
const BUSY: &str = "--soup --rule B1357/S02468 --size 3001x2003 --topology torus -n 8000";

fn folder() -> Folder {
    let folder = Folder::new();
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_swarlife-mpi"), folder.path("swarlife-mpi"))
        .unwrap();
    folder
}

fn launch(ranks: usize, transport: &str) -> String {
    let options = "--allow-run-as-root --oversubscribe --bind-to none --mca mpi_yield_when_idle 1";
    format!("{options} --mca oob_tcp_if_include lo --mca pml ob1 --mca btl {transport} -n {ranks}")
}

fn on(ranks: usize, arguments: &str) -> String {
    format!("{} ./swarlife-mpi {arguments}", launch(ranks, SHARED_MEMORY))
}

/// Runs `arguments` in this process, as plain `swarlife` would. An `@` stands for the folder.
fn alone(folder: &Folder, arguments: &str) {
    #[derive(Parser)]
    enum Plain {
        Run(Box<RunArguments>),
        Resume(Box<ResumeArguments>),
    }
    let place = folder.path("").display().to_string();
    let words = arguments.split(' ').chain(["-q"]).map(|word| word.replace('@', &place));
    match Plain::parse_from(["swarlife".to_owned()].into_iter().chain(words)) {
        Plain::Run(arguments) => swarlife_runner::run(&arguments, &OneProcess),
        Plain::Resume(arguments) => swarlife_runner::resume(&arguments, &OneProcess),
    }
    .unwrap();
}

#[track_caller]
fn assert_same(folder: &Folder, a: &str, b: &str) {
    let [first, second] = [a, b].map(|name| std::fs::read(folder.path(name)).unwrap());
    assert!(first == second, "{a} and {b} differ");
}

/// Runs each known soup with the commands that `commands(row, cell updates, arguments)` returns, and
/// returns the number of runs.
fn check_soups_with(folder: &Folder, commands: impl Fn(usize, f64, &str) -> Vec<String>) -> usize {
    let mut checked = 0;
    for (row, line) in include_str!("../../../../tests/data/soups.tsv").lines().skip(1).enumerate()
    {
        let [size, topology, rule, seed, generations, population, sha256] =
            line.split('\t').collect::<Vec<_>>()[..]
        else {
            panic!("a bad row: {line}");
        };
        let updates =
            size.split('x').chain([generations]).map(|it| it.parse::<f64>().unwrap()).product();
        let world =
            format!("--soup --size {size} --topology {topology} --rule {rule} --seed {seed}");
        for command in commands(row, updates, &format!("run {world} -n {generations} -o a.pbm")) {
            let summary = folder.json(&command);
            let hash =
                format!("{:x}", Sha256::digest(std::fs::read(folder.path("a.pbm")).unwrap()));
            assert_eq!(
                [&summary["population"].to_string(), &hash],
                [population, sha256],
                "{command}"
            );
            checked += 1;
        }
    }
    checked
}

/// Runs each known soup in those of eight launches for which `is_chosen(row, launch, cell
/// updates)`, and returns the number of runs.
fn check_soups(is_chosen: impl Fn(usize, usize, f64) -> bool) -> usize {
    check_soups_with(&folder(), |row, updates, arguments| {
        let launches = [SHARED_MEMORY, LOOPBACK]
            .into_iter()
            .flat_map(|it| [1, 2, 3, 5].map(|ranks| launch(ranks, it)));
        let chosen = launches.enumerate().filter(|&(index, _)| is_chosen(row, index, updates));
        chosen.map(|(_, launch)| format!("{launch} ./swarlife-mpi {arguments}")).collect()
    })
}

#[test]
fn noise_is_the_same_on_any_number_of_ranks_and_after_a_snapshot() {
    let folder = folder();
    for noise in ["--update-probability 0.8 --noise 0.01", "--noise 2e-4"] {
        let run = format!("run --soup --size 700x333 --topology torus {noise}");
        alone(&folder, &format!("{run} -n 90 -o @a.pbm"));
        folder.run(&on(3, &format!("{run} -n 50 -o b.swl"))).ok();
        folder.run(&on(2, "run b.swl -n 40 -o b.pbm")).ok();
        assert_same(&folder, "a.pbm", "b.pbm");
    }
}

#[test]
fn the_small_soups_are_reproduced_with_each_launch_in_turn() {
    assert_eq!(
        check_soups(
            |row, launch, updates| updates < 1e10 && launch % 4 == (row + row / 4 + launch / 4) % 4
        ),
        80
    );
}

#[test]
#[ignore = "takes minutes; run `cargo test --release -p swarlife-mpi -- --ignored`"]
fn every_soup_is_reproduced_with_every_launch() {
    assert_eq!(check_soups(|_, _, _| true), 46 * 8);
}

#[test]
fn the_transient_is_found_by_running_the_ranks_again() {
    let folder = folder();
    alone(&folder, "run --soup --size 512 -n 0 -o @in.pbm");
    for input in ["--soup --size 512", "in.pbm"] {
        let summary = folder.json(&on(2, &format!("run {input} --topology torus --until-cycle")));
        let [generation, transient, period] =
            ["generation", "transient", "period"].map(|it| summary[it].as_u64().unwrap());
        assert_eq!((generation, transient + period), (5949, 5803));
    }
}

#[test]
fn files_statistics_and_cycles_equal_those_of_one_process() {
    let folder = folder().with("r.cells", "!R\n.OO\nOO\n.O\n");
    alone(&folder, "run --soup --size 131x77 --rule HighLife:T131,77 -n 3 -o @in.swl");
    alone(&folder, "run @in.swl -n 0 -o @in.npy");
    let cases = [
        ("@in.swl -n 100 --every 7", "--halo 5", "swl"),
        ("@in.swl -n 30 --rule MAPlm3Kq0/8Tz1cXbR7e+HdYw", "--halo 7", "swl"),
        ("@in.swl -n 0", "--halo 1000", "rle"),
        ("@in.npy --size 200x90 -n 50", "--threads 2", "pbm.gz"),
        ("@r.cells --size 40x31 --until-cycle", "--halo 3", "swl"),
        ("@in.swl -n 20 --every 3 --columns births,deaths --crop 60,-3,70x50", "--halo 2", "pbm"),
        // Its halos and its rows each take several messages.
        ("--soup --size 70000000x8 --topology torus -n 3", "--halo 2", "pbm"),
    ];
    for (arguments, own, extension) in cases {
        alone(&folder, &format!("run {arguments} --stats @a.csv -o @a.{extension}"));
        let arguments =
            format!("run {} {own} --stats b.csv -o b.{extension}", arguments.replace('@', ""));
        folder.run(&on(3, &arguments)).ok();
        assert_same(&folder, "a.csv", "b.csv");
        assert_same(&folder, &format!("a.{extension}"), &format!("b.{extension}"));
    }
    let board = folder.run(&on(4, "run r.cells --size 5x3 --to text")).ok();
    assert_eq!(board, ".***.\n.*...\n.**..\n");
    alone(&folder, "run @in.swl -o @a.pbm");
    folder.shell(&format!("\"$0\" {} > b.pbm", on(2, "run in.swl --to pbm"))).ok();
    assert_same(&folder, "a.pbm", "b.pbm");
    let summary = folder.json(&on(2, "run --soup --size 63x65 --seed 7 -n 100"));
    let board = swarlife_core::Soup::new(7).board(63, 65, &Default::default()).unwrap();
    let mut engine = swarlife_engines::auto().start(board, &Default::default()).unwrap();
    engine.advance(100).unwrap();
    assert_eq!(summary["digest"], engine.board().digest(&Default::default()).to_string());
}

/// Starts a job, and sends a signal to its last rank once a new checkpoint is there.
fn disturb(folder: &Folder, ranks: usize, arguments: &str, name: &str) -> Outcome {
    std::fs::write(
        folder.path("rank"),
        "echo $$ > pid$OMPI_COMM_WORLD_RANK; exec ./swarlife-mpi \"$@\" --threads 1",
    )
    .unwrap();
    disturb_with(
        folder,
        ranks,
        &format!("{} sh rank {arguments}", launch(ranks, SHARED_MEMORY)),
        name,
    )
}

/// Does the same as `disturb`, for a whole command whose ranks write their own process ids to
/// `pid0` and so on.
fn disturb_with(folder: &Folder, ranks: usize, command: &str, name: &str) -> Outcome {
    let before = std::fs::read(folder.path("a.swl")).ok();
    let mut command = folder.command(command);
    let child = command.stdin(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    wait_until(|| std::fs::read(folder.path("a.swl")).ok() != before);
    signal(name, folder.read(&format!("pid{}", ranks - 1)).trim().parse().unwrap());
    let output = child.wait_with_output().unwrap();
    Outcome {
        code: output.status.code(),
        stdout: String::new(),
        stderr: String::from_utf8(output.stderr).unwrap(),
    }
}

#[test]
fn a_killed_or_stopped_job_resumes_on_other_ranks_and_in_one_process() {
    let folder = folder();
    alone(&folder, &format!("run {BUSY} --every 9 --stats @whole.csv -o @whole.pbm"));
    let first =
        format!("run {BUSY} --every 9 --stats a.csv --checkpoint a.swl --checkpoint-every 10ms");
    assert_eq!(disturb(&folder, 4, &first, "KILL").code, Some(137));
    disturb(&folder, 3, "resume a.swl", "TERM")
        .fails(143, &["mpirun -n 3 ./swarlife-mpi resume a.swl --threads 1"]);
    for (from, to) in [("a.swl", "copy.swl"), ("a.csv", "copy.csv")] {
        std::fs::copy(folder.path(from), folder.path(to)).unwrap();
    }
    folder.run(&on(2, "resume a.swl --checkpoint-every 1m -o a.pbm")).ok();
    alone(&folder, "resume @copy.swl --checkpoint-every 1m --stats @copy.csv -o @copy.pbm");
    for name in ["a.pbm", "a.csv", "copy.pbm", "copy.csv"] {
        assert_same(&folder, name, &format!("whole.{}", &name[name.len() - 3..]));
    }
}

#[test]
fn a_signal_to_the_launcher_saves_too() {
    let folder = folder();
    let endless = "run --soup --rule B1357/S02468 --size 2000 -n 1e12 --checkpoint a.swl --stats a.csv --every 1";
    let arguments = format!("--mca odls_base_sigkill_timeout 2 {}", on(2, endless));
    let mut child =
        folder.command(&arguments).stdin(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    wait_until(|| folder.path("a.csv").metadata().is_ok_and(|file| file.len() > 100));
    signal("TERM", child.id());
    child.wait().unwrap();
    alone(&folder, "run @a.swl -n 0 --stats @b.csv -o @b.swl");
    assert_eq!(folder.read("a.csv").lines().last(), folder.read("b.csv").lines().last());
}

#[test]
fn a_checkpoint_of_one_process_resumes_on_three() {
    let folder = folder()
        .with("v1.swl", include_bytes!("../../../cli/tests/data/v1-checkpoint.swl"))
        .with("v1.csv", include_bytes!("../../../cli/tests/data/v1-checkpoint.csv"));
    folder.run(&on(3, "resume v1.swl")).ok();
    alone(
        &folder,
        "run --soup --size 150x100 --topology torus -n 3000 --until-cycle --every 100 --stats @a.csv -o @a.rle",
    );
    assert_same(&folder, "v1.csv", "a.csv");
    assert_same(&folder, "v1.rle", "a.rle");
}

#[test]
fn a_failure_on_any_rank_ends_the_job_with_one_message() {
    let folder = folder().with("a.rle", "x = 3, y = 1\n3o!").with("bad.txt", "..\n.?\n");
    alone(&folder, "run --soup --size 100 -o @a.swl");
    let mut damaged = std::fs::read(folder.path("a.swl")).unwrap();
    *damaged.last_mut().unwrap() ^= 1;
    let limited = "[ $OMPI_COMM_WORLD_RANK = 1 ] && ulimit -f 20000; exec ./swarlife-mpi \"$@\"";
    let folder = folder.with("b.swl", damaged).with("limited", limited).with("old.pbm", "old");
    let too_large =
        format!("{} sh limited run --soup --size 20000 -o old.pbm", launch(2, LOOPBACK));
    let cases = [
        (on(3, "resume b.swl"), 1, "rank 2 on"),
        (too_large, 1, "cannot write old.pbm: rank 1 on"),
        (on(3, "run missing.rle"), 1, "cannot open missing.rle"),
        (on(3, "run bad.txt"), 1, "line 2, column 2"),
        (on(3, "run a.rle"), 1, "not the infinite plane"),
        (on(3, "run --soup --size 9 --topology klein"), 1, "not the klein topology"),
        (on(3, "run --soup --size 0x9"), 1, "at least 1"),
        (on(3, "run --soup --size 2^25"), 1, "of memory"),
        (on(3, "run --soup --size 9 -o nowhere/a.pbm"), 1, "no directory"),
        (on(3, "run --soup --size 9 --engine sparse"), 2, "only the dense and gpu engines"),
        (on(3, "run --soup --size 9 -o a.mc"), 2, "whole board"),
        (on(3, "run -"), 2, "standard input"),
        (on(3, "run --bogus"), 2, "unexpected argument"),
    ];
    for (arguments, code, part) in cases {
        let outcome = folder.run(&arguments);
        assert_eq!(outcome.stderr.matches("error:").count(), 1, "{outcome:?}");
        outcome.fails(code, &[part]);
    }
    assert_eq!(folder.read("old.pbm"), "old");
}
