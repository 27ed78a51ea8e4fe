//! Exit codes, messages, and what is left behind when something goes wrong.

mod common;

use common::Folder;

/// Would take years, so a test that ends shows that the check came first.
const ENDLESS: &str = "run --soup --rule B1357/S02468 --size 1000 -n 1e15";

#[test]
fn bad_input_names_the_file_line_and_column() {
    let folder = Folder::new().with("bad.txt", "2 2\n..\n.?\n");
    folder.run("run bad.txt").fails(1, &["bad.txt: line 3, column 2: expected a cell"]);
    folder.run("").fails(1, &["standard input: line 1, column 1", "empty"]);
    folder.run("missing.txt 5").fails(1, &["cannot open missing.txt"]);
    folder.run("run .").fails(1, &["could not read"]);
    folder.run("run --soup --size 0x5").fails(1, &["at least 1"]);
    folder.run("run --soup --size 5x6 --topology sphere").fails(1, &["square"]);
    assert_eq!(folder.names(), ["bad.txt"]);
}

#[test]
fn wrong_usage_exits_with_2() {
    let cases = [
        ("run --soup", "needs a size"),
        ("run --soup 1.5 --size 5", "0 to 1"),
        ("run a --soup --size 5", "cannot be used"),
        ("run a -n -1", "whole number"),
        ("run a --threads 0", "from 1"),
        ("run a --engine fast", "dense"),
        ("run a --rule B2-z/S12", "character 4 ('z')"),
        ("run a --rule B2-a/S12/257", "256"),
        ("run --soup --size 5 --json -o -", "standard output"),
        ("run --soup --size 5 -o a.png", "--to"),
        ("rnu", "unrecognized"),
        ("run --soup --size 5 --rule Life:T6", "disagrees"),
        ("run --soup --topology plane --rule Life:T6", "disagrees"),
    ];
    for (arguments, part) in cases {
        Folder::new().run(arguments).fails(2, &[part]);
    }
}

#[test]
fn an_instruction_set_that_the_processor_lacks_is_an_error() {
    let foreign = if cfg!(target_arch = "x86_64") { "neon" } else { "avx2" };
    Folder::new()
        .run(&format!("run --soup --size 5 --isa {foreign}"))
        .fails(1, &["does not have", "portable"]);
}

#[test]
fn a_board_beyond_the_memory_is_refused_with_the_amount() {
    Folder::new().run("run --soup --size 2^25").fails(1, &["needs 128.0 TiB of memory"]);
    Folder::new().run("run --soup --size 2^63").fails(1, &["of memory"]);
}

#[test]
fn an_unwritable_path_is_reported_before_the_run() {
    Folder::new()
        .run(&format!("{ENDLESS} -o nowhere/a.pbm"))
        .fails(1, &["cannot write nowhere/a.pbm"]);
    Folder::new().run(&format!("{ENDLESS} -o .")).fails(1, &["directory"]);
}

#[cfg(target_os = "linux")]
mod on_linux {
    use super::*;
    use std::os::unix::fs::{PermissionsExt, symlink};

    #[test]
    fn a_limit_on_the_address_space_gives_errors_rather_than_aborts() {
        let folder = Folder::new()
            .with("run.rle", "x = 1, y = 1\n3000000000o!")
            .with("big.pbm", "P4\n200000 200000\n");
        for arguments in [
            "run --soup --size 200000",
            "run --soup --size 40000 --engine naive",
            "info run.rle",
            "run big.pbm",
        ] {
            folder
                .shell(&format!("ulimit -v 2097152; exec \"$0\" {arguments}"))
                .fails(1, &["of memory"]);
        }
    }

    #[test]
    fn a_pattern_that_outgrows_the_address_space_gives_an_error() {
        let folder = Folder::new().with("line.rle", "x = 1, y = 1\n3000000o!");
        for kibibytes in [60_000, 70_000, 90_000] {
            folder.shell(&format!("ulimit -v {kibibytes}; exec \"$0\" run line.rle -n 1e5 --engine sparse --threads 1")).fails(1, &["of memory"]);
        }
    }

    #[test]
    fn a_failed_write_leaves_the_old_file_and_nothing_else() {
        let folder = Folder::new().with("a.pbm", "old");
        folder
            .shell("trap '' XFSZ; ulimit -f 8; exec \"$0\" run --soup --size 2000 -o a.pbm")
            .fails(1, &["cannot write a.pbm"]);
        assert_eq!((folder.read("a.pbm").as_str(), folder.names().len()), ("old", 1));
        folder.run("run --soup --size 9 -o /dev/full").fails(1, &["No space"]);
    }

    #[test]
    fn replacing_a_file_keeps_its_links_and_permissions() {
        let folder = Folder::new().with("real.txt", "*\n");
        std::fs::set_permissions(folder.path("real.txt"), PermissionsExt::from_mode(0o640))
            .unwrap();
        symlink("real.txt", folder.path("link.txt")).unwrap();
        folder.run("run link.txt -o link.txt").ok();
        assert!(folder.path("link.txt").is_symlink());
        assert_eq!(
            (
                folder.read("real.txt").as_str(),
                folder.path("real.txt").metadata().unwrap().permissions().mode() & 0o777
            ),
            (".\n", 0o640)
        );
    }

    #[test]
    fn a_closed_pipe_ends_the_program_quietly() {
        let outcome = Folder::new()
            .shell("{ \"$0\" run --soup --size 3000 --to text; echo code $? >&2; } | head -c 1");
        assert_eq!(outcome.stderr, "code 0\n");
    }

    #[test]
    fn signals_give_their_exit_codes_and_leave_the_output_alone() {
        for (signal, code) in [("INT", 130), ("TERM", 143)] {
            let folder = Folder::new().with("a.pbm", "old");
            let outcome = folder.shell(&format!(
                "exec timeout --preserve-status -s {signal} 0.5 \"$0\" {ENDLESS} -o a.pbm"
            ));
            assert_eq!((outcome.code, folder.read("a.pbm").as_str()), (Some(code), "old"));
        }
    }
}
