//! An ensemble goes on only from rows and boards that are its own, and only one at a time.

mod common;

use common::Folder;
use std::fs;

/// A small job whose rows all differ from those of other sizes and generations.
const JOB: &str = "ensemble --size 16 --seeds 1..40 -n 9";

/// Returns the name and content of every file in `folder`.
fn files(folder: &Folder) -> Vec<(String, Vec<u8>)> {
    let with_content = |name: String| (name.clone(), fs::read(folder.path(&name)).unwrap());
    folder.names().into_iter().map(with_content).collect()
}

/// Asserts that `command` fails with exit code 1 and `reason`, and changes no file.
#[track_caller]
fn assert_refused(folder: &Folder, command: &str, reason: &str) {
    let before = files(folder);
    folder.run(command).fails(1, &[reason]);
    assert!(files(folder) == before, "{command} changed a file");
}

/// Asserts that `command` goes on from `kept` rows with `--resume`, and leaves the files that it
/// writes in an empty folder.
#[track_caller]
fn assert_resumes(folder: &Folder, command: &str, kept: &str) {
    let outcome = folder.run(&format!("{command} --resume"));
    assert!(outcome.stderr.contains(&format!("has {kept} of the")), "{outcome:?}");
    outcome.ok();
    let fresh = Folder::new();
    fresh.run(command).ok();
    assert!(files(folder) == files(&fresh), "{command} differs from a fresh run");
}

/// Removes the job record of `a.csv`, which leaves what release 030f179 wrote for a finished job.
fn remove_record(folder: &Folder) {
    fs::remove_file(folder.path(".a.csv.job")).unwrap();
}

/// Changes one field of the job record of `a.csv`.
fn edit_record(folder: &Folder, edit: impl FnOnce(&mut serde_json::Value)) {
    let mut record = serde_json::from_str(&folder.read(".a.csv.job")).unwrap();
    edit(&mut record);
    fs::write(folder.path(".a.csv.job"), record.to_string()).unwrap();
}

#[test]
fn rows_that_were_cut_short_by_a_limit_are_not_kept_without_it() {
    let job = "ensemble --size 16 --topology torus --seeds 1..1000 --until-cycle -o a.csv";
    let folder = Folder::new();
    folder.run(&format!("{job} -n 500")).ok();
    assert_refused(&folder, &format!("{job} --resume"), "generations = 500, and it has no gen");
    remove_record(&folder);
    for limit in ["", "-n 501"] {
        assert_refused(&folder, &format!("{job} {limit} --resume"), "not what this command gives");
    }
    assert_resumes(&folder, &format!("{job} -n 500"), "1,000");
}

#[test]
fn dead_rows_at_the_end_do_not_hide_another_world() {
    let folder = Folder::new();
    folder.run("ensemble --size 32 --soup 0.5,0.95 --seeds 1..20 -n 100 -o a.csv").ok();
    let more = "ensemble --soup 0.5,0.95,0.3 --seeds 1..20 -n 100 -o a.csv";
    let other = format!("{more} --size 64 --topology torus --resume");
    assert_refused(&folder, &other, r#"world = "P32,32", and it has world = "T64,64""#);
    remove_record(&folder);
    assert_refused(&folder, &other, "line 2 is not");
    assert_resumes(&folder, &format!("{more} --size 32"), "40");
}

#[test]
fn without_a_record_every_group_is_checked() {
    let job = "ensemble --size 16 --seeds 1..9 --soup 0.3,0.5 --rule Life --rule 23/36 -o a.csv";
    let whole = Folder::new();
    whole.run(job).ok();
    for wrong in [5, 14, 23, 32] {
        let mut lines: Vec<_> = whole.read("a.csv").lines().map(str::to_owned).collect();
        lines[wrong] = lines[wrong].replace(",,", "0,,");
        let folder = Folder::new().with("a.csv", lines.join("\n") + "\n");
        assert_refused(&folder, &format!("{job} --resume"), &format!("line {} is", wrong + 1));
    }
}

#[test]
fn boards_that_another_ensemble_wrote_are_not_kept() {
    let folder = Folder::new();
    let job = format!("{JOB} -o a.csv --boards b.npy");
    let resume = format!("{job} --soup 0.5,0.3 --resume");
    folder.run(&job).ok();
    folder.run("ensemble --size 16 --seeds 101..200 -n 9 --boards b.npy").ok();
    assert_refused(&folder, &resume, "b.npy does not hold their boards");
    remove_record(&folder);
    assert_refused(&folder, &resume, "b.npy does not hold their boards");
    fs::remove_file(folder.path("b.npy")).unwrap();
    assert_refused(&folder, &resume, "b.npy does not hold their boards");
}

#[test]
fn boards_can_be_continued_after_a_run_that_left_them_out() {
    let folder = Folder::new();
    folder.run(&format!("{JOB} -o a.csv --boards b.npy")).ok();
    folder.run(&format!("{JOB} -o a.csv --resume")).ok();
    assert_resumes(&folder, &format!("{JOB} -o a.csv --boards b.npy --soup 0.5,0.3"), "40");
}

#[test]
fn a_record_does_not_vouch_for_rows_that_have_changed() {
    let (folder, job) = (Folder::new(), format!("{JOB} -o a.csv --boards b.npy"));
    folder.run(&job).ok();
    let rows = folder.read("a.csv");
    let folder = folder.with("a.csv", rows.replacen(",,", "0,,", 1));
    assert_refused(&folder, &format!("{job} --resume"), "changed since");
    // A table that has been cut short is checked by a sample, and rows beyond the record are dropped.
    let folder = folder.with("a.csv", &rows[..rows.len() - 5]);
    assert_resumes(&folder, &job, "39");
    let folder = folder.with("a.csv", rows + "B3/S23,0.3,1,9,999,,\n");
    assert_resumes(&folder, &format!("{job} --soup 0.5,0.3"), "40");
}

#[test]
fn an_array_may_grow_but_its_boards_may_not_change() {
    let folder = Folder::new();
    let make_array = |seeds: &str| {
        folder
            .run(&format!("ensemble --size 8 --soup 0.95 --seeds {seeds} -n 0 --boards in.npy"))
            .ok()
    };
    // Every board dies, so the rows cannot tell the arrays apart.
    let job = "ensemble in.npy --rule B/S -o a.csv --resume";
    make_array("1..20");
    folder.run(job).ok();
    make_array("2..21");
    assert_refused(&folder, job, "other starting boards");
    make_array("1..30");
    assert!(folder.run(job).stderr.contains("has 20 of the 30"));
    assert_eq!(folder.read("a.csv").lines().count(), 31);
}

#[test]
fn a_record_of_a_later_release_is_refused_and_its_rows_are_not_lost() {
    let (folder, job) = (Folder::new(), format!("{JOB} -o a.csv"));
    folder.run(&job).ok();
    edit_record(&folder, |record| record["a_later_field"] = 1.into());
    assert_resumes(&folder, &job, "40");
    edit_record(&folder, |record| record["settings"]["a_later_setting"] = 1.into());
    assert_refused(&folder, &format!("{job} --resume"), "a_later_setting = 1");
    edit_record(&folder, |record| record["version"] = 2.into());
    assert_refused(&folder, &format!("{job} --resume"), ".a.csv.job: it has version 2");
    let rows = folder.read("a.csv");
    assert!(folder.run(&format!("{job} --soup 0.3")).stderr.contains("kept in a.unfinished.csv"));
    assert_eq!(folder.read("a.unfinished.csv"), rows);
    assert_eq!(
        folder.names(),
        [".a.csv.job", ".a.unfinished.csv.job", "a.csv", "a.unfinished.csv"]
    );
}

#[cfg(unix)]
#[test]
fn a_hard_link_does_not_let_an_output_destroy_the_input() {
    let folder = Folder::new();
    folder.run("ensemble --size 8 --seeds 1..2 --boards in.npy").ok();
    folder.run("run --soup --size 8 -o one.npy").ok();
    for (input, command) in
        [("in.npy", "ensemble in.npy --boards"), ("one.npy", "run one.npy --frames")]
    {
        fs::hard_link(folder.path(input), folder.path(&format!("link-{input}"))).unwrap();
        folder.run(&format!("{command} link-{input}")).fails(2, &["cannot be both"]);
    }
}

#[cfg(unix)]
#[test]
fn files_are_locked_while_their_rows_are_still_being_checked() {
    // Checking this row takes far longer than the test does.
    let job = "ensemble --size 1024 --rule B2/S --seeds 1..2 -n 1e12 --threads 1";
    let rows = "rule,density,seed,generation,population,transient,period\n\
                B2/S,0.5,1,1000000000000,7,,\n";
    let folder = Folder::new().with("a.csv", rows);
    folder.run("ensemble --size 1024 --seeds 1..1 --boards b.npy").ok();
    let before = files(&folder);
    let mut first =
        folder.command(&format!("{job} -o a.csv --boards b.npy --resume")).spawn().unwrap();
    common::wait_until(|| fs::File::open(folder.path("b.npy")).unwrap().try_lock_shared().is_err());
    let others = [
        format!("{JOB} -o a.csv"),
        format!("{JOB} -o a.csv --resume"),
        format!("{JOB} -o c.csv --boards b.npy"),
        "run --soup --size 8 --stats a.csv".to_owned(),
        "run --soup --size 8 --frames b.npy".to_owned(),
        "run --soup --size 8 -o b.npy".to_owned(),
    ];
    let outcomes = others.map(|other| folder.run(&other));
    first.kill().and_then(|()| first.wait()).unwrap();
    outcomes.into_iter().for_each(|outcome| outcome.fails(1, &["still going"]));
    assert!(files(&folder) == before);
}
