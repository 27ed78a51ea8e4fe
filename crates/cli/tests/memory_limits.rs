//! Under any limit on the address space, a command either succeeds or says that memory ran out.
//!
//! An unchecked allocation aborts only in a narrow band of limits, so each test tries many.
#![cfg(target_os = "linux")]

mod common;

use common::Folder;

/// Runs `arguments` under limits that rise by `step` mebibytes, until it has succeeded `successes`
/// times. Every failure must be a message about memory, and there must be at least one.
fn assert_never_aborts(folder: &Folder, arguments: &str, step: usize, successes: usize) {
    /// A limit under which the program can load, but do little else.
    const LEAST_MEBIBYTES: usize = 40;
    let mut finished = Vec::new();
    for mebibytes in (LEAST_MEBIBYTES..2000).step_by(step) {
        let outcome =
            folder.shell(&format!("ulimit -v {}; exec \"$0\" {arguments}", 1024 * mebibytes));
        // A census that reports its limit on generations has done all of its work.
        let has_finished = outcome.code == Some(0) || outcome.stderr.contains("has not settled");
        let has_explained = outcome.code == Some(1) && outcome.stderr.contains("of memory");
        assert!(has_finished || has_explained, "{arguments}, in {mebibytes} MiB: {outcome:?}");
        finished.push(has_finished);
        if finished.iter().filter(|&&it| it).count() == successes {
            return assert!(finished.contains(&false), "{arguments} never ran out of memory");
        }
    }
    panic!("{arguments} fails even with plenty of memory");
}

#[test]
fn a_picture_or_an_animation_never_aborts() {
    let folder = Folder::new();
    folder.run("run --soup 0.001 --size 6000 -n 0 -o a.pbm").ok();
    for output in ["-o a.png", "-n 1 -o a.gif"] {
        let arguments = format!("render a.pbm --scale 1/2 --threads 2 {output}");
        assert_never_aborts(&folder, &arguments, 11, 6);
    }
}

#[test]
fn a_census_never_aborts() {
    let arguments = "census --soup --size 500 -n 2 --threads 2";
    assert_never_aborts(&Folder::new(), arguments, 7, 8);
}
