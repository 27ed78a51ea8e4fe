//! Text grids as people save them.

mod common;

use common::*;
use swarlife_formats::Format;

const CLEAN: &str = ".*.\n..*\n***\n";
const GLIDER: &str = ".*. ..* ***";

#[test]
fn line_ends_marks_and_blank_space_change_nothing() {
    for clean in
        [CLEAN.to_owned(), format!("3 3\n{CLEAN}"), "[[0,1,0],\n[0,0,1],\n[1,1,1]]\n".to_owned()]
    {
        let utf_16 = |text: &str, bytes: fn(u16) -> [u8; 2]| {
            text.encode_utf16().flat_map(bytes).collect::<Vec<u8>>()
        };
        let marked = format!("\u{FEFF}{}", clean.replace('\n', "\r\n"));
        let variants = [
            clean.replace('\n', "\r").into_bytes(),
            clean.replace('\n', " \t\n").into_bytes(),
            format!("\n \n{clean}\n\n").into_bytes(),
            clean.trim_end().into(),
            clean.lines().map(|line| format!("  {line}\n")).collect::<String>().into_bytes(),
            utf_16(&marked, u16::to_le_bytes),
            utf_16(&marked, u16::to_be_bytes),
            utf_16(&clean, u16::to_le_bytes),
            gzipped(&utf_16(&marked, u16::to_le_bytes)),
            marked.into_bytes(),
        ];
        for variant in variants {
            assert_eq!(drawn(&read(&variant)), GLIDER, "{}", variant.escape_ascii());
        }
    }
}

#[test]
fn any_live_character_is_read_and_kept() {
    for live in ["*", "X", "x", "O", "o", "#", "1"] {
        for grid in [
            CLEAN.replace('*', live),
            "*..\n*.*\n".replace('*', live),
            "**\n**\n".replace('*', live),
        ] {
            let document = read(&grid);
            assert_eq!(drawn(&document), grid.replace(live, "*").trim_end().replace('\n', " "));
            assert_eq!(text(&document, Format::Text), grid);
        }
    }
    assert_eq!(drawn(&read(".X.\n..x\nO*o\n")), GLIDER);
}

#[test]
fn numbers_may_be_separated_as_spreadsheets_and_numpy_do() {
    let grid = |zero: &str, one: &str, between: &str| {
        [[zero, one, zero], [zero, zero, one], [one, one, one]]
            .map(|row| row.join(between) + "\n")
            .concat()
    };
    for between in ["", " ", "  ", ",", ", ", ";", "\t"] {
        assert_eq!(drawn(&read(grid("0", "1", between))), GLIDER, "{between:?}");
    }
    let others = [
        grid("0.000000000000000000e+00", "1.000000000000000000e+00", " "),
        grid("0,0", "1,0", ";"),
        grid("FALSE", "TRUE", ","),
        grid("\"0\"", "\"1\"", ","),
        grid(".", "X", " "),
        format!("# my glider\n{}", grid("0", "1", " ")),
        ",,,,\n,0,1,0,\n,0,0,1,\n,1,1,1,\n,,,,\n".to_owned(),
    ];
    for other in others {
        assert_eq!(drawn(&read(&other)), GLIDER, "{other}");
    }
    assert_eq!(text(&read(grid("0", "1", ";")), Format::Text), grid("0", "1", ";"));
}

#[test]
fn a_first_line_of_ones_is_a_size_only_before_a_packed_row() {
    assert_eq!(
        (read("1 1\n*\n").format, drawn(&read("1 1\n*\n")).as_str()),
        (Format::Counted, "*")
    );
    assert_eq!(drawn(&read("1 1\n0 1\n")), "** .*");
    assert_eq!(drawn(&read("1 1\n1\n")), "*");
    assert_refused("1 1\n", &["line 1", "format = text"]);
    assert_eq!(
        drawn(&read_with("1 1\n", &options(|options| options.format = Some(Format::Text)))),
        "**"
    );
}

#[test]
fn doubtful_grids_name_the_option_that_settles_them() {
    let doubtful: [(&str, &[&str]); 8] = [
        ("XO\nOX\n", &["*. .*", ".* *."]),
        (".0\n0.\n", &["*. .*", ".* *."]),
        ("-A\nA-\n", &[".* *."]),
        ("~#\n##\n", &[".* **"]),
        ("* *\n* *\n", &["*.* *.*", "** **"]),
        ("  ##  \n####  \n", &["..**.. ****..", ".*. **."]),
        ("░░██\n████\n", &["..** ****", ".* **"]),
        ("v2\n.*.\n..*\n***\n", &[GLIDER]),
    ];
    for (grid, boards) in doubtful {
        assert_eq!(remedied(grid), boards, "{grid}");
    }
    assert_eq!(remedied(" 0\n  0\n000\n"), [GLIDER]);
    assert_eq!(drawn(&read_with("* *\n* *\n", &live("*"))), "** **");
    assert_eq!(
        drawn(&read_with("#_\n#_\n", &options(|options| options.live = Some("#".to_owned())))),
        "*. *."
    );
    assert_refused("0,1.0e9\n", &["line 1, column 3"]);
    assert_refused(".O\n..O\nOOO\n", &["line 2, column 3", "format = cells"]);
    assert_refused("OO\n\nOO\n", &["line 2, column 1", "blank line", "format = cells"]);
}

#[test]
fn mistakes_are_reported_with_their_place() {
    assert_refused("", &["line 1, column 1", "empty"]);
    assert_refused(" \r\n\n", &["empty"]);
    assert_refused("0 3\n", &["line 1, column 1", "at least 1"]);
    assert_refused("2 -3\n...\n", &["line 1, column 3", "at least 1"]);
    assert_refused("3 2\n..\n..\n", &["line 4, column 1", "expected 3 rows", "found 2"]);
    assert_refused("1 2\n..\n..\n", &["line 3, column 1", "after 1 rows"]);
    assert_refused("2 3\r\n...\r\n..\r\n", &["line 3, column 3", "3 cells", "found 2"]);
    assert_refused("2 3\n...\n.?.\n", &["line 3, column 2", "expected a cell", "'?'"]);
    assert_refused(".b.\n...\n", &["line 1, column 2", "'b'"]);
    assert_refused("#?#\n#.#\n", &["format = text"]);
    assert_refused("..\n.\x1b\n", &["line 2, column 2", "\\u{1b}"]);
    assert_refused("0,1,0\n1,,1\n", &["line 2, column 3", "empty field"]);
    assert_refused("1,0,\n,1,1\n", &["line 2, column 2", "same column"]);
    assert_refused("Step 0\n.*\n\nStep 1\n*.\n", &["line 3", "blank line"]);
    assert_refused(".*\nStep 1\n*.\n", &["line 2", "only one grid"]);
    assert_refused(b".\xDB\n", &["line 1, column 2", "UTF-8"]);
    assert_refused("0,1,0\n1,2,1\n", &["line 2, column 3", "'2'"]);
    assert_refused("0 1 0\n1 10 1\n", &["line 2, column 3", "\"10\""]);
    assert_refused("0 1 0\n1 0.5 1\n", &["line 2, column 3", "0.5"]);
    assert_refused("99999999999 99999999999\n*\n", &["line 1", "needs", "of memory"]);
}

#[test]
fn a_row_with_a_damaged_cell_is_not_skipped_as_a_title() {
    for word in ["inf", "#DIV/0!", "about 1"] {
        assert_refused(format!("{word},0,1,0\n0,1,1,0\n0,1,0,0\n"), &["line "]);
        assert_refused(format!("0,1,1,0\n0,1,0,0\n1,0,1,{word}\n"), &["line 3"]);
    }
    assert_eq!(drawn(&read(format!("Run 1 of 1, generation 0\n{CLEAN}"))), GLIDER);
}

#[test]
fn empty_rows_and_fields_around_a_labelled_table_are_not_cells() {
    let table = ",0,1,2\n0,0,1,0\n1,0,0,1\n2,1,1,1\n";
    for file in
        [table.replace('\n', ",\n"), format!("{table},,,\n"), format!("Glider,,,\n,,,\n{table}")]
    {
        assert_eq!(drawn(&read(&file)), GLIDER, "{file}");
    }
    assert_eq!(drawn(&read(",0,1,2,\n0,0,1,0,\n1,1,0,0,\n")), ".*. *..");
    assert_eq!(drawn(&read("0,1,2,\n0,1,0,\n1,0,0,\n")), ".*. *..");
}

#[test]
fn a_table_whose_empty_fields_are_dead_neither_gains_nor_loses_rows() {
    for gap in ["", "  "] {
        assert_refused(format!(",X,\n,,X\n{gap}\nX,X,X\n"), &["line 3", "blank line"]);
        assert_eq!(drawn(&read(format!(",X,\n,,X\nX,X,X\n{gap}\n"))), GLIDER);
    }
    assert_refused(",X,,\n,,X,\nX,X,X,,checked\n", &["line "]);
}
