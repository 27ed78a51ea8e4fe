//! The commands in the README, in the manual and in `--help` work as they are written.
//!
//! The cluster's tests run the commands with `swarlife-mpi`. Those that install, build or test the project
//! are left to `.ci/run`.
#![cfg(target_os = "linux")]

mod common;

use common::terminal::Terminal;
use common::{BINARY, Folder};
use std::path::Path;

/// A stand-in for the reader's own program, which takes a board, the generations and perhaps an output file.
const LIFE: &str = "#!/bin/sh\nexec swarlife run \"$1\" -n \"$2\" ${3:+-o \"$3\"} --json -q";

/// Returns the commands in the `sh` blocks of `page`, each on one line.
fn commands_of(page: &str) -> Vec<String> {
    let blocks = page.split("```sh\n").skip(1).map(|rest| rest.split("```").next().unwrap());
    let script = blocks.filter(|it| !it.contains("swarlife-mpi")).collect::<String>();
    let is_run = |line: &&str| line.contains("swarlife ") && !line.contains("cargo ");
    script.replace("\\\n", "").lines().filter(is_run).map(str::to_owned).collect()
}

/// Runs `commands` in order in `folder`. If a command's comment says that it takes a minute or more, it only has
/// to be still at work after a second, unless `is_patient`.
fn run_all(folder: &Folder, commands: &[String], is_patient: bool) {
    let has_wgpu = || folder.shell("env -u WGPU_BACKEND \"$0\" devices").stdout.contains("wgpu:0");
    for command in commands {
        if let Some(arguments) = command.strip_prefix("swarlife watch") {
            if let Some(terminal) = Terminal::start(folder, &format!("watch{arguments}")) {
                terminal.wait_for("│ pop");
                terminal.press("q", "restored 0");
            }
            continue;
        }
        let is_cut_short = !is_patient && command.contains("minute");
        let prefix = match command.contains("--device wgpu") {
            true if has_wgpu() => "env -u WGPU_BACKEND",
            true => {
                swarlife_tests::skip(command, "there is no adapter for wgpu");
                continue;
            }
            false if is_cut_short => "timeout 1",
            false => "",
        };
        let binaries = Path::new(BINARY).parent().unwrap().display();
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", &format!("PATH='{binaries}':$PATH; {prefix} {command}")]);
        let outcome = shell.current_dir(folder.path("")).envs(common::NO_GPUS).output().unwrap();
        let is_good =
            outcome.status.success() || (is_cut_short && outcome.status.code() == Some(124));
        assert!(is_good, "{command}\n{}", String::from_utf8_lossy(&outcome.stderr));
    }
}

fn run_the_help(is_patient: bool) {
    let overview = Folder::new().run("--help").ok();
    let listed = overview.split("Commands:\n").nth(1).unwrap().split("\n\n").next().unwrap();
    let names = listed.lines().filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    let mut count = 0;
    for name in names.filter(|name| !["", "help"].contains(name)).chain([""]) {
        let help = Folder::new().run(&format!("{name} --help")).ok();
        let examples = help.split_once("Examples:\n").map_or("", |(_, rest)| rest);
        let commands: Vec<_> =
            examples.lines().map_while(|it| it.strip_prefix("  ")).map(str::to_owned).collect();
        assert!(commands.iter().all(|command| command.len() <= 78), "{commands:?}");
        count += commands.len();
        run_all(&Folder::new(), &commands, is_patient);
    }
    assert!(count > 30, "{count}");
}

fn run_the_manual(is_patient: bool) {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let pages = root.join("docs").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let mut count = 0;
    for page in pages.filter(|it| it.is_file()).chain([root.join("README.md")]) {
        let text = std::fs::read_to_string(&page).unwrap();
        let folder = Folder::new().with("life", LIFE);
        if let Some((_, rest)) = text.split_once("```text\n@RULE Spread") {
            let rule = format!("@RULE Spread{}", rest.split("```").next().unwrap());
            std::fs::write(folder.path("Spread.rule"), rule).unwrap();
        }
        folder.shell("chmod +x life").ok();
        let commands = commands_of(&text);
        count += commands.len();
        run_all(&folder, &commands, is_patient);
        if page.ends_with("long-runs.md") {
            assert_is_like_an_unbroken_run(&folder, &commands[0]);
        }
    }
    assert!(count > 40, "{count}");
}

/// Checks the files that the guide to long runs leaves, whose `first_command` is interrupted.
fn assert_is_like_an_unbroken_run(folder: &Folder, first_command: &str) {
    let run = first_command.split("swarlife ").nth(1).unwrap().split(" --checkpoint").next();
    let unbroken = folder.json(run.unwrap());
    assert_eq!(folder.json("run end.swl -n 0")["digest"], unbroken["digest"]);
    let last_row = format!("{},{}\n", unbroken["generation"], unbroken["population"]);
    assert!(folder.read("population.csv").ends_with(&last_row));
    assert!(folder.read("population.svg").contains("<svg"));
    assert!(
        folder.read("whole.png").contains("PNG") && folder.read("corner.gif").starts_with("GIF")
    );
}

#[test]
fn every_example_in_the_help_works_in_an_empty_folder() {
    run_the_help(false);
}

#[test]
fn every_command_in_the_manual_works() {
    run_the_manual(false);
}

#[test]
#[ignore = "it takes a quarter of an hour"]
fn the_long_commands_run_to_their_ends() {
    run_the_help(true);
    run_the_manual(true);
}
