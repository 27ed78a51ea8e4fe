//! A refusal names the true cause, and the options that it suggests give the right board.

mod common;

use common::*;
use swarlife_formats::ReadOptions;

const GLIDER: &str = ".*... ..*.. ***.. .....";
const ROWS: &str = ".+...\n..+..\n+++..\n.....\n";

fn message(file: &str) -> String {
    error_with(file, &ReadOptions::default())
}

#[test]
fn sizes_that_do_not_fit_can_be_skipped() {
    let file = include_str!("data/reports/wrong-size.txt");
    assert_refused(file, &["line 1", "7 4 do not fit", "4 rows of 5 cells", "skip_lines = 2"]);
    assert_eq!(remedied(file), [GLIDER]);
    let digits = ROWS.replace('.', "0").replace('+', "1");
    let spaced = digits.replace('0', "0 ").replace('1', "1 ");
    for sizes in ["7", "7 4", "9 5", "7x4", "20\n10", "7 4 100", "Board\n7\n\n4", "7\n7\n7\n7\n7"] {
        for rows in [ROWS, &digits, &spaced, &ROWS.replace('.', " ")] {
            let file = format!("{sizes}\n{rows}");
            assert_eq!(remedied(&file), [GLIDER], "{file}");
            assert!(!message(&file).contains("live"), "{file}");
        }
    }
    assert!(error_with(file, &live("+")).contains("do not fit"));
}

#[test]
fn any_numbers_above_coordinates_can_be_skipped() {
    let file = include_str!("data/reports/numbers-then-pairs.txt");
    assert_refused(file, &["format = rowcol and skip_lines = 4", "format = xy and skip_lines = 4"]);
    for file in [file, &file.replace("12\n12", "2\n2\n1 2 3"), &file.replace("12\n12\n", "")] {
        let boards = remedied(file);
        assert!(boards.len() >= 2 && boards.iter().all(|it| it.matches('*').count() == 5));
        assert!(!message(file).contains("live"));
    }
}

#[test]
fn a_stray_character_in_a_drawing_is_pointed_at() {
    let file = include_str!("data/reports/stray-digit.txt");
    assert_refused(file, &["line 4, column 4", "found '2'", "live = \"12\""]);
    assert_eq!(remedied(file), ["........ ...*.... ....*... ..***... ........"]);
    assert_eq!(remedied(format!("5 8\n{file}")), remedied(file));
    for file in [" 2\n  1\n111\n", " * \n  o\n***\n", " #\n  #\n#?#\n"] {
        assert_eq!(remedied(file), [".*. ..* ***"], "{file}");
    }
}

#[test]
fn a_remedy_that_fails_is_not_offered() {
    for file in
        [".*.\n..\n.\x07.\n", "0,1,0\n1,,1\n0,0,0\n0,0,0\n1,1,1\n", "Step 0\n.*\n\nStep 1\n*.\n"]
    {
        assert!(!message(file).contains(", use "), "{}", message(file));
    }
    assert!(!message("v2\n.*.\n..*\n***\n").contains("option live"));
}

#[test]
fn a_heading_can_be_skipped_but_a_damaged_first_row_cannot() {
    let digits = ROWS.replace('.', "0").replace('+', "1");
    for heading in ["v2", "1", "10", "t:0"] {
        assert!(remedied(format!("{heading}\n{digits}")).contains(&GLIDER.to_owned()), "{heading}");
    }
    for row in ["0100", "010000", "01?00"] {
        assert!(!message(&format!("{row}\n{digits}")).contains("skip_lines"), "{row}");
    }
}

#[test]
fn remedies_are_combined_if_none_is_enough() {
    assert_eq!(remedied(format!("7\n4\n{}", ROWS.replace('+', "A"))), [GLIDER]);
    assert_eq!(remedied(".A\n..A\nAAA\n"), [".*. ..* ***"]);
}

#[test]
fn a_remedy_for_a_large_file_is_tried_on_its_start() {
    let file = format!("4 50000\n{}", ".A.A\n".repeat(50_000));
    for file in [file.as_bytes(), &gzipped(file.as_bytes())] {
        assert_eq!(remedied(file), [[".*.*"; 50_000].join(" ")]);
    }
}
