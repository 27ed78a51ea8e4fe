//! The commands of the README, and of the guide to long runs, work as they are written.
#![cfg(target_os = "linux")]

mod common;

use common::Folder;

fn commands_of(page: &str) -> String {
    page.split("```sh\n").skip(1).map(|rest| rest.split("```").next().unwrap()).collect()
}

#[test]
fn the_readmes_examples_run_in_a_clone() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("examples")).unwrap();
    let folder = folder.with("examples/gun.rle", include_str!("../../../examples/gun.rle"));
    // These two need a terminal, and minutes. They have tests of their own.
    let is_run =
        |line: &&str| !line.starts_with("swarlife watch") && !line.starts_with("swarlife bench");
    let script = commands_of(include_str!("../../../README.md"))
        .lines()
        .filter(is_run)
        .collect::<Vec<_>>()
        .join("\n");
    let printed = folder.shell(&format!("set -e; PATH=$(dirname \"$0\"):$PATH\n{script}")).ok();
    assert!(printed.contains("c/4 diagonal") && folder.read("run.png").contains("PNG"));
}

#[test]
fn the_guide_to_long_runs_goes_from_start_to_picture() {
    let script = commands_of(include_str!("../../../docs/long-runs.md"));
    let folder = Folder::new();
    folder.shell(&format!("set -e; PATH=$(dirname \"$0\"):$PATH\n{script}")).ok();

    let first_run =
        script.split("swarlife ").nth(1).unwrap().split(" --checkpoint").next().unwrap();
    let unbroken = folder.json(&first_run.replace("\\\n", ""));
    assert_eq!(folder.json("run end.swl -n 0")["digest"], unbroken["digest"]);
    let last_row = format!("{},{}\n", unbroken["generation"], unbroken["population"]);
    assert!(folder.read("population.csv").ends_with(&last_row));
    assert!(folder.read("population.svg").contains("<svg"));
    assert!(
        folder.read("whole.png").contains("PNG") && folder.read("corner.gif").starts_with("GIF")
    );
}
