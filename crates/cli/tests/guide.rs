//! The commands of the guide to long runs work as they are written.
#![cfg(target_os = "linux")]

mod common;

use common::Folder;

#[test]
fn the_guide_to_long_runs_goes_from_start_to_picture() {
    let guide = include_str!("../../../docs/long-runs.md");
    let blocks = guide.split("```sh\n").skip(1).map(|rest| rest.split("```").next().unwrap());
    let script: String = blocks.collect();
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
