//! What the command line says about the files that it reads and writes.

mod common;

use common::Folder;

const BOARD: &str = ".......\n..*....\n...*...\n.***...\n.......\n";

#[test]
fn the_options_that_an_error_names_give_the_board() {
    let files = [
        ("5 7\n1 2\n2 3\n3 1\n3 2\n3 3\n".to_owned(), "--from rowcol --skip-lines 1 --size 7x5"),
        (BOARD.replace('.', "  ").replace('*', "* "), "--cell-width 2"),
        (BOARD.replace('*', "é"), "--live 'é'"),
    ];
    for (file, options) in files {
        let folder = Folder::new().with("a.txt", file);
        folder.run("run a.txt").fails(1, &[options]);
        assert_eq!(
            folder.run(&format!("run a.txt {} -n 0 --to counted", options.replace('\'', ""))).ok(),
            format!("5 7\n{BOARD}")
        );
    }
}

#[test]
fn notes_are_printed_unless_it_is_quiet() {
    let folder = Folder::new().with("a.txt", format!("Generation 1:\n{BOARD}"));
    let run = "run a.txt --rule HighLife --topology torus";
    let notes = "note: a.txt: skipped line 1, \"Generation 1:\"\nnote: text cannot hold the rule B36/S23 or the torus topology; rle can\n";
    assert_eq!(folder.run(run).stderr, notes);
    assert_eq!(folder.run(&format!("{run} -q")).stderr, "");
    assert!(!folder.run(&format!("{run} --to rle")).stderr.contains("cannot hold"));
}

#[test]
fn pictures_read_back_as_their_cells() {
    let folder = Folder::new();
    for density in ["0", "0.3", "1"] {
        let soup = format!("--soup {density} --size 131x70");
        folder.run(&format!("render {soup} --scale 1 -o a.png")).ok();
        let digest = &folder.json(&format!("run {soup} -n 0 -o a.pgm"))["digest"];
        for name in ["a.png", "a.pgm"] {
            assert_eq!(&folder.json(&format!("run {name} -n 0"))["digest"], digest, "{name}");
        }
    }
    assert!(folder.run("run a.png -n 0").ok().starts_with("***"));
}

#[test]
fn coordinates_that_golly_cannot_read_get_a_warning() {
    let folder = Folder::new().with("a.rle", "bo$2bo$3o!");
    assert!(folder.run("run a.rle -n 2^34 -q -o b.rle").stderr.contains("32-bit"));
    assert_eq!(folder.run("run a.rle -n 2^32 -q -o b.rle").stderr, "");
}

/// The populations are those that bgolly gives for the rule, or the MCell file, that is meant.
#[test]
fn a_file_runs_under_its_own_rule_and_from_its_own_place() {
    let runs = "3o$o2bo$o3bo$bo2bo$2b3o!\n";
    for (file, generations, population) in [
        (format!("x = 5, y = 5, rule = Conway--\n{runs}"), 12, 12),
        (format!("x = 5, y = 5, rule = tlife\n{runs}"), 12, 12),
        (format!("#R 23/36\nx = 5, y = 5\n{runs}"), 12, 24),
        ("#MCell 4.20\n#BOARD 11x9\n#WRAP 0\n#L $$...A$4.A$..3A$\n".to_owned(), 8, 4),
    ] {
        let summary = Folder::new().with("a", &file).json(&format!("run a -n {generations}"));
        assert_eq!(summary["population"], population, "{file}");
    }
}
