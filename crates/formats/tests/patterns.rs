//! RLE, `.cells` and Life 1.0x, with the oddities of real files.

mod common;

use common::*;
use swarlife_core::Topology;
use swarlife_formats::{Document, Format};

const GLIDER: &str = ".*. ..* ***";

fn corner(document: &Document) -> (i64, i64) {
    (document.cells.view().area().left, document.cells.view().area().top)
}

#[test]
fn the_body_of_an_rle_is_the_truth() {
    let files: [&[u8]; 15] = [
        b"x = 3, y = 3, rule = B3/S23\r\nbo$2bo$3o!",
        b"x=3,y=3,rule=b3/s23\nbob$2bo$3o$2!anything ? may follow\x00",
        b"X  =  0 ,  Y = 0\nbo$2bo$3o",
        b"x = 1, y = 1, rule = 23/3\nbo$2bo$3o!",
        b"x = 4000000000000, y = 999, rule = Life\nbo$2bo$3o!",
        b"bo$2bo$3o!",
        b"#N no header\nbo$\n2bo$\n3o!",
        b"  #C indented\n  x = 3, y = 3\n  b o $ 2b o $\n  3o !",
        b"x = 3, y = 3\nbo$2\nbo$\nxyz!",
        b"x = 3, y = 3\n.A$2.A$3A!",
        b"x = 3, y = 3\nbo$\n#C in the body\n2bo$3o!",
        b"#P 10 10\n#R -5 -5\nx = 3, y = 3\nbo$2bo$3o!",
        b"#C first\n#CXRLE Pos=9,9 Gen=5\nx = 3, y = 3\nbo$2bo$3o!",
        b"\xEF\xBB\xBF#C caf\xE9\rx = 3, y = 3\rbo$2bo$3o!",
        b"x = 3, y = 3, rule = LifeHistory\nBAD$2.C$AEA!",
    ];
    for file in files {
        let document = read(file);
        let found = (
            document.format,
            drawn(&document),
            corner(&document),
            document.metadata.rule.to_string(),
            document.metadata.generation,
        );
        assert_eq!(
            found,
            (Format::Rle, GLIDER.to_owned(), (0, 0), "B3/S23".to_owned(), 0),
            "{}",
            file.escape_ascii()
        );
    }
    assert_eq!(drawn(&read("x = 1, y = 3\nxo2$o!")), "** .. *.");
    assert_eq!(drawn(&read(format!("x = 1, y = 1\n{}!", "ob".repeat(100_000)))).len(), 199_999);
}

#[test]
fn rle_gives_a_position_a_generation_and_a_rule() {
    let document = read("#CXRLE Pos=-7,12 Gen=345\n#r 23/36\nx = 1, y = 1\no!");
    assert_eq!(
        (
            corner(&document),
            document.metadata.generation,
            document.metadata.rule.to_string().as_str()
        ),
        ((-7, 12), 345, "B36/S23")
    );
    let bounded = read("x = 1, y = 1, rule = B3/S23:T4,3\no!");
    assert_eq!(
        (drawn(&bounded).as_str(), bounded.metadata.topology),
        (".... ..*. ....", Topology::Torus)
    );
}

#[test]
fn rle_is_written_as_golly_writes_it() {
    let document = read(b"#CXRLE Pos=-1,2 Gen=3\n#N Name\n#O Me\n#C  caf\xE9\x1b[2J\nx = 9, y = 9\n2o3b3$bo!\nafter");
    let expected = "#CXRLE Pos=-1,2 Gen=3\n#N Name\n#O Me\n#C  caf\u{e9}\u{FFFD}[2J\n#C after\nx = 2, y = 4, rule = B3/S23\n2o3$bo!\n";
    assert_eq!(text(&document, Format::Rle), expected);
    let long =
        text(&read(format!("#C {}\n{}!", "c".repeat(30_000), "12o345b".repeat(50))), Format::Rle);
    assert!(long.lines().all(|line| if line.starts_with('#') {
        line.len() < 10_000
    } else {
        line.len() <= 70 && !line.ends_with(char::is_numeric) || line.starts_with('x')
    }));
}

#[test]
fn bad_rle_is_refused_with_its_place() {
    assert_refused("x = 3, y = 3\nbo$2bq$3o!", &["line 2, column 6", "'q'"]);
    assert_refused("x = 3, y = 3\n99999999999999999999o!", &["line 2, column 19", "too large"]);
    assert_refused(
        "x = 3, y = 3\n4000000000000000000b4000000000000000000b!",
        &["line 2", "too large"],
    );
    assert_refused("x = 3, y = 3\n4000000000000000o!", &["line 2, column 17", "of memory"]);
    assert_refused("x = 3, y = 3\nbo$2", &["after the count"]);
    assert_refused("x = 99999999999999999999, y = 3\no!", &["line 1", "too large"]);
    assert_refused(
        "x = 3, y = 3, rule = B3/S23:T4000000000,4000000000\no!",
        &["line 1, column 22", "of memory"],
    );
    assert_refused(
        "x = 3, y = 3, rule = B3/S23:T0,68\no!",
        &["line 1, column 22", "not supported"],
    );
    assert_refused("x = 3, y = 3, rule = 345/2/4\nAB!", &["line 1, column 22", "Generations"]);
    assert_refused("x = 3, y = 3, rule = LifeHistory\nAF!", &["line 2, column 2", "state 6"]);
    assert_refused("x = 3, y = 3, rule = B3/S23\nAB!", &["line 2, column 2", "'B'"]);
    assert_refused(
        "x = 3, y = 1, rule = B3/S23:P4,4\n2ob$4o!",
        &["line 2, column 6", "does not fit", "the option clip"],
    );
    assert_refused("#CXRLE Gen=-1\no!", &["line 1", "generation"]);
}

#[test]
fn cells_files_may_be_ragged_and_a_blank_line_is_a_row() {
    assert_eq!(drawn(&read("!Name: x\r.O\r..*\rOOO")), GLIDER);
    assert_eq!(drawn(&read("!\nO\n\n.O\n\n")), "*. .. .*");
    let hinted =
        read_with(".O\n..O\nOOO\n", &options(|options| options.format_hint = Some(Format::Cells)));
    assert_eq!((hinted.format, drawn(&hinted).as_str()), (Format::Cells, GLIDER));
    assert_eq!(
        text(&read("!Name: a\n!Author: b\n!c\nO"), Format::Rle),
        "#CXRLE Pos=0,0\n#N a\n#O b\n#C c\nx = 1, y = 1, rule = B3/S23\no!\n"
    );
    assert_refused("!\n.O\n.O O\n", &["line 3, column 3"]);
    assert_refused("!\n.O.\n  O\n", &["line 3, column 3", "indented"]);
}

#[test]
fn life_105_and_106_keep_absolute_coordinates() {
    let blocks = read("#Life 1.05\n#D text\n#R 23/36\n#P -5 -2\n.*\n.\n#P -5 -1\n..*\n***\n");
    assert_eq!(
        (drawn(&blocks).as_str(), corner(&blocks), blocks.metadata.rule.to_string().as_str()),
        (GLIDER, (-5, -2), "B36/S23")
    );
    let points = read("#Life 1.06\r\n-4 -2\r\n-3 -1\r\n-5 0\r\n-4 0\r\n\r\n-3 0");
    assert_eq!((drawn(&points).as_str(), corner(&points)), (GLIDER, (-5, -2)));
    assert_eq!(drawn(&read_with("#Life 1.06\n0 0\n-2 -1\n", &sized(4, 3))), "*... ..*. ....");
    assert_refused("#Life 1.06\n1 2\n3 x\n", &["line 3", "whole number"]);
    assert_refused("#Life 1.05\n*\n#R 1/1\n", &["line 3", "before the first cells"]);
}

#[test]
fn a_size_centres_a_pattern_as_golly_does() {
    for file in ["x = 3, y = 1\n3o!", "3o!", "x = 0, y = 0\n3o!", "!\nOOO", "***"] {
        assert_eq!(drawn(&read_with(file, &sized(10, 2))), ".......... ....***...", "{file}");
    }
    assert_eq!(drawn(&read_with("x = 30, y = 1\n3o!", &sized(5, 2))), "***.. .....");
}

#[test]
fn at_moves_a_pattern_and_clip_cuts_it() {
    for file in [
        "#CXRLE Pos=50,50\nbo$2bo$3o!",
        "!\n.O\n..O\nOOO",
        "#Life 1.06\n8 7\n9 8\n7 9\n8 9\n9 9",
        ".*.\n..*\n***",
    ] {
        let placed = |at, clip| {
            options(|options| {
                (options.size, options.at, options.clip) = (Some((4, 3)), Some(at), clip)
            })
        };
        assert_eq!(drawn(&read_with(file, &placed((1, 0), false))), "..*. ...* .***", "{file}");
        assert_eq!(drawn(&read_with(file, &placed((-1, -1), true))), ".*.. **.. ....", "{file}");
        assert!(error_with(file, &placed((2, 0), false)).contains("x = 4, y = 1"), "{file}");
    }
    let clipped = options(|options| (options.size, options.clip) = (Some((3, 2)), true));
    assert_eq!(
        drawn(&read_with("4000000000000000000o$o5$4000000000000000000o!", &clipped)),
        "*** *.."
    );
}

#[test]
fn options_override_a_files_rule_and_world() {
    let file = "x = 1, y = 1, rule = B2-a/S12:T3,1\no!";
    let with = |rule: &str, size| {
        read_with(
            file,
            &options(|options| (options.rule, options.size) = (Some(rule.parse().unwrap()), size)),
        )
    };
    let world = |document: Document| (drawn(&document), document.metadata.topology);
    assert_eq!(world(with("Life", None)), (".*.".to_owned(), Topology::Torus));
    assert_eq!(world(with("Life", Some((1, 1)))), ("*".to_owned(), Topology::Plane));
    assert_eq!(world(with("Life:C2,1", None)), (".*".to_owned(), Topology::CrossSurface));
    let unused = read_with("x = 1, y = 1, rule = B3/S23:T3,1\no!", &sized(9, 9));
    assert!(drawn(&unused) == ".*." && unused.warnings[0].contains("size is not used"));
}

/// A square of 2^level cells a side, all alive.
fn full_macrocell(level: usize) -> String {
    let branches: String =
        (4..=level).map(|level| format!("{level} {0} {0} {0} {0}\n", level - 3)).collect();
    format!("[M2]\n{}\n{branches}", "********$".repeat(8))
}

#[test]
fn macrocell_is_not_expanded_unless_it_must_be() {
    let glider = read("[M2] (golly 3.3)\r\n#R B3/S23\r\n#G 12\r\n.*$..*$***$\r\n4 0 0 0 1\r\n");
    assert_eq!(
        (drawn(&glider).as_str(), corner(&glider), glider.metadata.generation),
        (GLIDER, (0, 1), 12)
    );

    let vast = swarlife_formats::read(full_macrocell(60).as_bytes(), &Default::default()).unwrap();
    assert!(
        matches!(&vast.cells, swarlife_formats::Cells::Tree(tree) if tree.population() == 1 << 120)
    );
    assert_eq!(text(&vast, Format::Macrocell).lines().count(), 60);
    let refusal =
        swarlife_formats::write(Vec::new(), Format::Rle, vast.cells.view(), &vast.metadata)
            .unwrap_err();
    assert!(refusal.to_string().contains(".mc"), "{refusal}");
    assert!(error_with(full_macrocell(60), &sized(3, 2)).contains("does not fit"));
    let clipped = options(|options| (options.size, options.clip) = (Some((3, 2)), true));
    assert_eq!(drawn(&read_with(full_macrocell(60), &clipped)), "*** ***");
}

#[test]
fn a_macrocell_file_with_history_keeps_its_odd_states() {
    let file = "[M2]\n#R LifeHistory\n1 2 1 0 4\n1 0 0 3 0\n1 5 1 0 0\n1 1 0 0 0\n2 1 2 3 4\n";
    assert_eq!((drawn(&read(file)).as_str(), corner(&read(file))), (GLIDER, (-2, -1)));
    let larger = read(format!("{file}3 0 0 0 5\n4 0 0 0 6\n"));
    assert_eq!((drawn(&larger).as_str(), corner(&larger)), (GLIDER, (4, 5)));
    assert_refused("[M2]\n#R LifeHistory\n1 6 0 0 0\n", &["line 3", "state 6"]);
    assert_refused("[M2]\n#R Life\n1 2 0 0 0\n", &["line 3", "state 2"]);
    assert_refused("[M2]\n#R WireWorld\n1 2 0 0 0\n", &["line 2", "more than two states"]);
}

#[test]
fn mcell_gives_a_rule_and_a_board() {
    let document = read(
        "#MCell 4.20\n#GAME Life\n#RULE 23/36\n#BOARD 5x3\n#WRAP 1\n#D text\n#L .A$2\n#L .C$2aBA\n",
    );
    assert_eq!(drawn(&document), "..*.. ...*. .***.");
    assert_eq!(
        (document.metadata.rule.to_string().as_str(), document.metadata.topology),
        ("B36/S23", Topology::Torus)
    );
    assert_refused("#MCell 4.20\n#GAME Generations\n#L A\n", &["line 2", "Generations"]);
    assert_refused("#MCell 4.20\n#L A?\n", &["line 2, column 5", "'?'"]);
    assert_refused("#MCell 4.20\n#GAME Life\n", &["#L"]);
}

#[test]
fn bad_macrocell_is_refused() {
    assert_refused("[M2]\n*$\n4 1 2 0 0\n", &["line 3", "node 2", "only 1"]);
    assert_refused("[M2]\n*$\n5 1 0 0 0\n", &["line 3", "level 3, not 4"]);
    assert_refused("[M2]\n*********$\n", &["line 2, column 9"]);
    assert_refused("[M2]\n*$\n4 1 0 0\n", &["line 3", "four earlier nodes"]);
    assert_refused("[M2]\n#R 345/2/4\n1 0 1 2 0\n", &["line 2", "Generations"]);
    assert!(read("[M2]\n*$\n4 1 0 0 0\n**$\n").warnings[0].contains("cut off"));
    assert_refused(full_macrocell(64), &["2^62"]);
}

#[test]
fn an_mcell_key_needs_no_space_after_it() {
    let file = include_str!("data/reports/tab.mcl");
    for file in [
        file,
        &file.replace('\t', ""),
        &file.replace('\t', " = "),
        &file.replace("#RULE", "#rule").replace("#L ", "#L\t"),
        &file.replace("#L 3A", "#DIV #SYSTEM,act=0\n#L3A"),
    ] {
        let document = read(file);
        let rule = document.metadata.rule.to_string();
        assert_eq!(
            (drawn(&document).as_str(), rule.as_str()),
            (".*. ..* ***", "B36/S23"),
            "{file}"
        );
    }
    let torus = read("#MCell 4.20\n#BOARD\t3 X 1\n#WRAP\t1\n#LA\n");
    assert_eq!((drawn(&torus).as_str(), torus.metadata.topology), (".*.", Topology::Torus));
    assert_refused("#MCell 4.20\n#GAME\tGenerations\n#L A\n", &["Generations"]);
}

#[test]
fn blanks_before_an_mcell_pattern_push_it_past_the_middle() {
    let board = drawn(&read(include_str!("data/reports/blank-rows.mcl")));
    let rows: Vec<_> = board.split(' ').collect();
    assert_eq!(
        rows[4..],
        ["...........", ".......*...", "........*..", "......***..", "..........."]
    );
    for (size, runs, expected) in [
        ("7x1", "A", "...*..."),
        ("7x1", "2A", "...**.."),
        ("6x1", "A", "...*.."),
        ("7x1", "2.A", ".....*."),
        ("7x1", "A5.", "...*..."),
        ("1x3", "A$.$.", ". * ."),
        ("7x1", "5.A", "......*"),
        ("3x1", "..", "..."),
    ] {
        let file = format!("#MCell 4.20\n#BOARD {size}\n#L {runs}\n");
        assert_eq!(drawn(&read(&file)), expected, "{file}");
    }
}

#[test]
fn an_rle_header_may_leave_a_size_empty() {
    let file = include_str!("data/reports/empty-height.rle");
    for file in [file, &file.replace("x = 3", "x ="), &file.replace(", rule = B3/S23", "")] {
        let document = read(file);
        assert_eq!((drawn(&document).as_str(), document.warnings), (".*. ..* ***", vec![]));
    }
}

#[test]
fn a_first_pair_is_a_size_only_if_the_rows_bear_it_out() {
    let named_lif = options(|options| options.format_hint = Some(Format::Life106));
    assert_eq!(read_with("2 3\n.*.\n***\n", &named_lif).format, Format::Counted);
    assert_eq!(read_with("2 3\n3 4\n4 4\n", &named_lif).format, Format::Life106);
    assert_eq!(drawn(&read("2 4\n1 11\n11 1\n")), "*.** **.*");
}
