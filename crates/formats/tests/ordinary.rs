//! Boards as students, forums, pandas and spreadsheets write them.

mod common;

use common::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use std::path::Path;
use swarlife_formats::{Cells, Document, Format, ReadOptions};

const BOARD: &str = "....... ..*.... ...*... .***... .......";
const GLIDER: &str = ".*. ..* ***";

/// The live cells, cut to their bounding box.
fn shape(document: &Document) -> String {
    drawn(&read(written(document, Format::Life106)))
}

#[test]
fn every_sample_has_its_outcome() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/ordinary");
    let table = std::fs::read_to_string(folder.join("expected.tsv")).unwrap();
    assert_eq!(table.lines().count(), 34);
    for row in table.lines().skip(1) {
        let [name, outcome, _] = row.split('\t').collect::<Vec<_>>()[..] else { panic!("{row}") };
        let file = std::fs::read(folder.join(name)).unwrap();
        for format_hint in [None, Format::from_path(Path::new(name))] {
            let options = options(|options| options.format_hint = format_hint);
            match outcome {
                "board" => {
                    let document = read_with(&file, &options);
                    assert!(matches!(document.cells, Cells::Board(_)), "{name}");
                    assert_eq!(
                        (drawn(&document).as_str(), document.warnings),
                        (BOARD, vec![]),
                        "{name}"
                    );
                }
                "shape" => assert_eq!(shape(&read_with(&file, &options)), GLIDER, "{name}"),
                "warns" => {
                    let cause = if name.starts_with("cut") { "cut off" } else { "second pattern" };
                    assert!(read_with(&file, &options).warnings[0].contains(cause), "{name}");
                }
                _ => {
                    let message = error_with(&file, &options);
                    assert!(
                        message.contains("format = xy") && message.contains("format = rowcol"),
                        "{message}"
                    );
                    let right = if name == "pairs.txt" { GLIDER } else { BOARD };
                    assert!(remedied(&file).contains(&right.to_owned()), "{name}");
                }
            }
        }
    }
}

#[test]
fn naming_the_live_cells_turns_no_label_or_space_into_a_cell() {
    let pandas = include_bytes!("data/ordinary/pandas.csv");
    assert_eq!(drawn(&read_with(pandas, &live("1"))), BOARD);
    assert_eq!(
        drawn(&read_with(include_bytes!("data/ordinary/spaces-and-stars.txt"), &live("*"))),
        BOARD
    );
    assert_eq!(
        drawn(&read_with(include_bytes!("data/ordinary/generation-line.txt"), &live("*"))),
        BOARD
    );
    assert_eq!(drawn(&read_with("RGB\nGRB\n", &live("R"))), "*.. .*.");
}

#[test]
fn any_character_can_be_named_live() {
    for character in [",", ";", "\"", " ", "|", "\t", "é", "🐛", "!", "[", "."] {
        let grid = "~*~\n~~*\n***\n".replace('*', character);
        assert_eq!(drawn(&read_with(&grid, &live(character))), GLIDER, "{grid}");
    }
}

#[test]
fn what_was_skipped_or_swapped_is_noted() {
    let note = |file: &str| read(file).notes.join("; ");
    assert_eq!(
        note("3 2\n.*.\n..*\n"),
        "the sizes 3 2 are swapped: the grid has 2 rows of 3 cells"
    );
    assert_eq!(
        note("\nGlider\x1b[2J\n.*.\n".replace("\x1b", "\u{9b}").as_str()),
        "skipped line 2, \"Glider\\u{9b}[2J\""
    );
    assert!(note(",0,1,2\n0,1,0,1\n").contains("numbers the rows"));
    assert_eq!(note("2 3\n.*.\n..*\n"), "");
    assert!(read("Rule: B36/S23\n.*.\n").warnings[0].contains("no rule is taken"));
}

#[test]
fn near_relatives_of_the_pattern_samples_are_read() {
    let files = [
        "x = 3, y = 3, rule = B3/S23 bo$2bo$3o!",
        "x = 3, y = 3 b o $ 2b o $ 3o !",
        "x=3,y=3,bo$2bo$3o!",
        "x = 3, y = 3, rule = B3/S23:T10, 6 bo$2bo$3o!",
        "x = 3, y = 3, fps = 5, rule = Life, h = 9, v = 9\nbo$2bo$3o!",
        "x = 3, y = 3, rule = B3/S23:P0,0\nbo$2bo$3o!",
        "# Gliders\n\nHere is one:\n```rle\nx = 3, y = 3\nbo$2bo$3o!\n```\nIt moves.\n",
        "[code]\n#Life 1.06\n1 0\n2 1\n0 2\n1 2\n2 2\n[/code]",
        "#N\n#P 0 0\n *\n  *\n***\n",
        "#C an offset\n#R 5 5\n1 0\n2 1\n0 2\n#A\n6 7\n7 7\n",
        "!\n #\n  #\n###\n",
    ];
    for file in files {
        let document = read(file);
        assert_eq!((shape(&document).as_str(), document.warnings), (GLIDER, vec![]), "{file}");
    }
    assert_eq!(shape(&read("#Life 1.05\n#P 0 0\n *\n\n*\n")), ".* .. *.");
    assert_refused("#I other.l\n#R\n1 2\n", &["line 1", "Xlife"]);
    assert_refused(b"PK\x03\x04", &["zip"]);
    assert_refused("x = 1, y = 1, rule = WireWorld\nA!", &["WireWorld", "more than two states"]);
}

#[test]
fn lists_of_coordinates_ask_for_their_order() {
    let flipped = "..* *.* .**";
    for file in [
        "1,0\n2,1\n0,2\n1,2\n2,2\n",
        "x,y\n(1, 0),\n(2, 1),\n(0, 2),\n(1, 2),\n(2, 2)",
        "5\n1 0\n2 1\n0 2\n1 2\n2 2\n",
    ] {
        assert_eq!(remedied(file), [GLIDER, flipped], "{file}");
    }
    let placed =
        options(|options| (options.format, options.size) = (Some(Format::RowCol), Some((3, 2))));
    assert_eq!(drawn(&read_with("0 2\n# a comment\n1 0", &placed)), "..* *..");
    assert!(
        error_with("0 2\n2 0\n", &placed).contains("line 2, column 1: the pattern does not fit")
    );
}

#[test]
fn a_grid_keeps_its_characters_if_they_can_be_read_back() {
    for grid in ["□■□\n■□■\n", " * \n** \n", "-X-\n"] {
        assert_eq!(text(&read(grid), Format::Text), grid);
    }
    let wide = options(|options| options.cell_width = 1.try_into().ok());
    assert_eq!(text(&read_with("* *\n   \n", &wide), Format::Text), "*.*\n...\n");
}

#[test]
fn rows_after_the_sample_are_held_to_its_layout() {
    let many = |row: &str| row.repeat(30_000);
    assert_eq!(read(many("    \n") + " ** \n").cells.view().area().height, 30_001);
    assert_refused(many(" ** \n") + " *. \n", &["line 30001, column 3", "or a blank"]);
    assert_refused(many("***\n") + " ***\n", &["line 30001", "spaces"]);
    assert_refused(many(" ** \n") + " *\n", &["line 30001", "format = cells"]);
}

type Cellular<'a> = &'a [Vec<bool>];

fn rows(board: Cellular<'_>, [dead, live, between]: [&str; 3]) -> Vec<String> {
    let row = |row: &Vec<bool>| {
        row.iter().map(|&alive| if alive { live } else { dead }).collect::<Vec<_>>().join(between)
    };
    board.iter().map(row).collect()
}

fn lines(rows: impl IntoIterator<Item = String>) -> String {
    rows.into_iter().map(|row| row + "\n").collect()
}

/// Every way in which `board` is written here, if that way keeps its size.
fn forms(board: Cellular<'_>) -> Vec<String> {
    let (width, height) = (board[0].len(), board.len());
    let alphabets = [
        [".", "*", ""],
        ["-", "X", ""],
        ["_", "#", " "],
        ["□", "■", ""],
        ["⬜\u{FE0F}", "⬛\u{FE0F}", " "],
        ["·", "●", ""],
        ["0", "1", ""],
        ["0", "1", " "],
        ["0", "1", ", "],
        ["0.0", "1.0", "\t"],
        ["False", "True", ";"],
        ["0", "1", "|"],
        [" ", "*", ""],
        [" ", "1", ""],
        [" ", "█", ""],
        [" ", "O", " "],
        ["  ", "██", ""],
        ["░░", "██", ""],
        ["", "X", ","],
        ["", "1", "\t"],
        [" ", "X", "|"],
        ["d", "a", ""],
        [".", "A", " "],
    ];
    let mut forms = Vec::new();
    for alphabet in alphabets {
        let grid = lines(rows(board, alphabet));
        forms.extend([
            format!("Generation 12:\n{grid}"),
            format!("```text\n{grid}```\n").replace('\n', "\r\r\n"),
            format!("{grid}\nPopulation: 7\n"),
            format!("{height} {width}\n{grid}"),
            format!("{width} {height}\n{grid}"),
            format!("Size\n{height}\n{width}\n{grid}\x1a"),
            format!("{width}x{height}\n{grid}"),
            grid,
        ]);
    }
    let labels = |name: &str, from: usize, between: &str| {
        (from..from + width).map(|x| format!("{name}{x}")).collect::<Vec<_>>().join(between)
    };
    let numbered = |from: usize, between: &str| {
        lines(
            rows(board, ["0", "1", between])
                .into_iter()
                .zip(from..)
                .map(|(row, y)| format!("{y}{between}{row}")),
        )
    };
    let list = |cells: [&str; 3], between: &str| {
        rows(board, cells).iter().map(|row| format!("[{row}]")).collect::<Vec<_>>().join(between)
    };
    let ruler = format!("+{}+\n", "-".repeat(width));
    forms.extend([
        format!(",{}\n{}", labels("", 0, ","), numbered(0, ",")),
        format!("Unnamed: 0,{}\n{}", labels("", 0, ","), numbered(0, ",")),
        format!("\t{}\n{}", labels("V", 1, "\t"), numbered(1, "\t")),
        format!("   {}\n{}", labels("", 0, "  "), numbered(0, "  ")),
        format!("{}\n{}", labels("", 0, ","), lines(rows(board, ["0", "1", ","]))),
        format!("sep=;\n{}\n{}", labels("col", 0, ";"), lines(rows(board, ["", "X", ";"]))),
        format!(
            "{ruler}{}{ruler}",
            lines(rows(board, [" ", "#", ""]).iter().map(|row| format!("|{row}|")))
        ),
        format!("[{}]", list(["False", "True", ", "], ", ")),
        format!("array([{}], dtype=uint8)", list(["0", "1", ", "], ",\n")),
        format!("[{}]", list(["0.", "1.", " "], "\n ")),
        format!("board = [\n{},\n]", list(["'.'", "'*'", ", "], ",\n")),
        format!(
            "int grid[{height}][{width}] = {{{}}};",
            list(["0", "1", ","], ",").replace('[', "{").replace(']', "}")
        ),
        format!(
            "[{}]",
            rows(board, [".", "#", ""])
                .iter()
                .map(|row| format!("\"{row}\""))
                .collect::<Vec<_>>()
                .join(", ")
        ),
        format!("[{}]", rows(board, ["0", "1", " "]).join("; ")),
        list(["0", "1", ", "], "\n"),
    ]);
    forms
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 60, failure_persistence: None, rng_seed: RngSeed::Fixed(1), max_shrink_iters: 200, ..ProptestConfig::default() })]

    /// The boards have live cells in two columns. With fewer, nothing shows that spaces separate the cells.
    #[test]
    fn every_form_gives_the_board_or_a_refusal_whose_remedies_include_it(
        board in (3..14usize, 2..14usize, 0.1..0.9).prop_flat_map(|(width, height, density)| {
            prop::collection::vec(prop::collection::vec(prop::bool::weighted(density), width), height)
        }),
    ) {
        prop_assume!((0..board[0].len()).filter(|&x| board.iter().any(|row| row[x])).count() > 1);
        let expected = rows(&board, [".", "*", ""]).join(" ");
        let forms = forms(&board);
        let mut refused = 0;
        for form in &forms {
            let attempt = |options: &ReadOptions| swarlife_formats::read(form.as_bytes(), options);
            match attempt(&ReadOptions::default()) {
                Ok(document) => prop_assert_eq!(drawn(&document), &*expected, "\n{}", form),
                Err(error) => {
                    refused += 1;
                    let remedied = error.remedies().iter().filter_map(following).map(|options| attempt(&options).ok());
                    let boards: Vec<_> = remedied.map(|document| document.as_ref().map(drawn)).collect();
                    prop_assert!(boards.is_empty() || boards.contains(&Some(expected.clone())), "\n{}\n{}", form, error);
                }
            }
        }
        prop_assert!(refused < forms.len() / 2, "{} refusals", refused);
    }
}
