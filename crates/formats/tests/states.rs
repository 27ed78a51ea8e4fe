//! Cells with more than two states survive every format that can hold them, and no other takes them.

mod common;

use common::*;
use std::io::Cursor;
use swarlife_core::{AnyRule, BitPlanes, Board, Pattern, Quadtree, Workers, planes_for};
use swarlife_formats::{
    BandWriter, Cells, CellsView, Document, Format, Metadata, Outline, ReadOptions, StackReader,
    StackWriter,
};

const SIZE: (usize, usize) = (131, 11);
const RULES: [&str; 5] = ["/2/3", "WireWorld", "LifeHistory", "23/3/26", "23/3/256"];

fn formats() -> impl Iterator<Item = Format> {
    Format::ALL.iter().copied().filter(|format| format.holds_states())
}

fn metadata(rule: &str) -> Metadata {
    let mut metadata = Metadata::default();
    metadata.set_any_rule(rule.parse().unwrap());
    metadata
}

/// Returns options that replace the file's rule with `rule`, which keeps any History marks.
fn under(rule: &str) -> ReadOptions {
    let mut options = many_states();
    options.keep_marks = true;
    options.world_rule = Some(swarlife_formats::find_rule(rule, &options).unwrap());
    options
}

/// Returns a board with runs of every state of `rule`, and live cells in its corners.
fn sample(rule: &str) -> Board {
    let states = rule.parse::<AnyRule>().unwrap().states();
    let mut board = Board::new(SIZE.0, SIZE.1).unwrap();
    for (x, y) in (0..SIZE.1).flat_map(|y| (0..SIZE.0).map(move |x| (x, y))) {
        board.set_state(x, y, ((x / (1 + y % 3) + 97 * y) % states) as u8).unwrap();
    }
    board.set(0, 0, true);
    board.set(SIZE.0 - 1, SIZE.1 - 1, true);
    board
}

fn file(format: Format, rule: &str) -> Vec<u8> {
    bytes(format, CellsView::Board(&sample(rule)), &metadata(rule))
}

/// Returns the states of the board or the bounding box, as JSON without line ends.
fn states(document: &Document) -> String {
    text(document, Format::Json).replace('\n', "")
}

fn npy(element: &str, order: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    let header = format!("{{'descr': '{element}', 'fortran_order': {order}, 'shape': {shape}}}\n");
    [b"\x93NUMPY\x01\x00", &[header.len() as u8, 0][..], header.as_bytes(), data].concat()
}

#[test]
fn a_board_survives_every_format_that_holds_states_and_the_others_refuse_it() {
    for (rule, &format) in RULES.into_iter().flat_map(|it| Format::ALL.iter().map(move |f| (it, f)))
    {
        let (board, metadata) = (sample(rule), metadata(rule));
        if !format.holds_states() {
            let mut out = Vec::new();
            let error =
                swarlife_formats::write(&mut out, format, CellsView::Board(&board), &metadata);
            assert!(error.unwrap_err().to_string().contains("only two states") && out.is_empty());
            continue;
        }
        let has_rule = matches!(format, Format::Rle | Format::Macrocell | Format::Swl);
        let options = if has_rule { many_states() } else { under(rule) };
        let document = read_with(gzipped(&file(format, rule)), &options);
        assert_eq!(document.metadata.any_rule(), metadata.any_rule(), "{format} {rule}");
        assert!(document.warnings.is_empty() && document.metadata.comments.is_empty());
        assert_eq!(document.cells.into_plane().unwrap_err(), board, "{format} {rule}");
    }
}

#[test]
fn patterns_and_trees_keep_their_states_and_their_place() {
    for rule in RULES {
        let mut pattern = Pattern::from_board(&sample(rule), -70, 60).unwrap();
        pattern.set_state(1 << 40, -5, 1).unwrap();
        let tree = Quadtree::from_pattern(&pattern).unwrap();
        for cells in [CellsView::Pattern(&pattern), CellsView::Tree(&tree)] {
            for format in [Format::Rle, Format::Macrocell, Format::Swl] {
                let document = read_with(bytes(format, cells, &metadata(rule)), &many_states());
                let found = document.cells.into_plane().unwrap().into_pattern().unwrap();
                assert!(found == pattern, "{format} {rule}");
            }
        }
    }
}

#[test]
fn states_are_placed_as_live_cells_are_whole_or_in_bands() {
    let changes: [fn(&mut ReadOptions); 6] = [
        |options| options.size = Some(SIZE),
        |options| options.size = Some((200, 41)),
        |options| (options.size, options.at) = (Some((200, 41)), Some((3, 5))),
        |options| (options.size, options.clip) = (Some((70, 7)), true),
        |options| (options.infinite, options.at) = (true, Some((-7, 2))),
        |options| {
            let world = options.world_rule.take().unwrap();
            options.world_rule = format!("{}:T0,6", world.rule).parse().ok();
            options.clip = true;
        },
    ];
    // Each bit plane must go where a two-state pattern of the same extent goes.
    let (rule, workers) = ("345/2/6", Workers::one());
    let planes = sample(rule).into_planes();
    let pattern = Pattern::from_board(&sample(rule), -65, -5).unwrap();
    for (format, change) in formats().flat_map(|format| changes.map(|change| (format, change))) {
        let (mut options, mut plain) = (under(rule), under("Life"));
        change(&mut options);
        change(&mut plain);
        let two_states = bytes(format, CellsView::Board(&planes[0]), &Metadata::default());
        let expected = read_with(two_states, &plain).cells;
        let corner = expected.view().bounding_box().unwrap();
        let from_pattern = bytes(format, CellsView::Pattern(&pattern), &metadata(rule));
        let document = read_with(file(format, rule), &options);
        assert_eq!(document.cells.view().bounding_box(), Some(corner), "{format} {options:?}");
        assert_eq!(
            document.cells.view().population(&workers),
            expected.view().population(&workers)
        );
        let window = document.cells.view().window(corner).unwrap();
        let board = sample(rule);
        let matches_at = |left: usize, top: usize| {
            let mut cells =
                (0..window.height()).flat_map(|y| (0..window.width()).map(move |x| (x, y)));
            cells.all(|(x, y)| window.state(x, y) == board.state(left + x, top + y))
        };
        let spare = (SIZE.0 - window.width(), SIZE.1 - window.height());
        assert!((0..=spare.0).any(|x| (0..=spare.1).any(|y| matches_at(x, y))), "{format}");
        if !options.clip {
            assert_eq!(
                read_with(from_pattern, &options).cells.view().window(corner).unwrap(),
                window
            );
        }

        let Cells::Board(expected) = document.cells else { continue };
        let mut source = Cursor::new(file(format, rule));
        let outline = Outline::read(&mut source, &options).unwrap();
        let mut board = Board::new(expected.width(), expected.height()).unwrap();
        board.reserve_states(6).unwrap();
        for band in [4..1000, 0..4] {
            let put = |plane, x, y, bits| {
                assert!(band.contains(&y));
                board.plane_mut(plane).add(x, y, bits);
            };
            outline.read_plane_rows(&mut source, band.clone(), put).unwrap();
        }
        assert_eq!(board, expected, "{format} {options:?}");
        assert!(outline.read_rows(&mut source, 0..1, |_, _, _| {}).is_err());
    }
    let centred = read_with(
        "x = 0, y = 0, rule = /2/3\nAB!",
        &options(|options| {
            *options = many_states();
            options.size = Some((4, 3));
        }),
    );
    assert_eq!(states(&centred), "[[0,0,0,0],[0,1,2,0],[0,0,0,0]]");
}

#[test]
fn a_board_is_written_alike_row_by_row_and_in_bands() {
    for rule in RULES {
        let (board, metadata) = (sample(rule), metadata(rule));
        assert_eq!(board.planes().count(), planes_for(metadata.any_rule().states()));
        let row = |y| board.planes().flat_map(|plane| plane.row_words(y)).copied().collect();
        for format in formats().filter(|&format| format != Format::Macrocell) {
            let mut out = Vec::new();
            swarlife_formats::write_rows(&mut out, format, SIZE, &row, &metadata).unwrap();
            assert_eq!(out, file(format, rule), "{format} {rule}");
            let flat = |y| board.row_words(y).to_vec();
            assert!(
                swarlife_formats::write_rows(&mut out, format, SIZE, &flat, &metadata).is_err()
            );
        }
        let writer = BandWriter::new(Format::Swl, SIZE, &metadata).unwrap();
        let (planes, mut out): (Vec<_>, _) = (board.planes().collect(), Cursor::new(Vec::new()));
        for band in [4..SIZE.1, 0..4] {
            writer.write_plane_rows(&mut out, band, |plane, y| planes[plane].row_words(y)).unwrap();
        }
        assert!(writer.write_rows(&mut out, 0..1, |y| board.row_words(y)).is_err());
        assert_eq!(out.into_inner(), file(Format::Swl, rule));
        assert!(BandWriter::new(Format::Pbm, SIZE, &metadata).is_err());
    }
}

#[test]
fn a_state_beyond_the_rule_is_refused_with_its_place() {
    let cases = [
        ("x = 3, y = 2, rule = /2/3\nAB$\n.2CD!", "line 3, column 3: state 3 is beyond"),
        ("x = 1, y = 1, rule = 2/2/256\nyP!", "line 2, column 1: state 256 is beyond"),
        ("x = 2, y = 1, rule = LifeHistory\nFG!", "line 2, column 2: state 7 is beyond"),
        ("x = 2, y = 1, rule = Life\nAB!", "line 2, column 2: state 2 is beyond"),
        ("[M2]\n#R WireWorld\n1 1 0 0 0\n1 4 0 0 0\n2 1 2 0 0", "line 4, column 1: state 4"),
        ("#MCell 4\n#GAME Generations\n#RULE /2/3\n#L ABC", "line 4, column 6: state 3"),
    ];
    for (file, expected) in cases {
        let message = error_with(file, &many_states());
        assert!(message.starts_with(expected), "{message}");
    }
    for (format, rule) in formats().flat_map(|format| [(format, "2/2/5"), (format, "2/2/4")]) {
        let message = error_with(file(format, "2/2/6"), &under(rule));
        assert!(message.contains("state") && message.starts_with(['l', 'b']), "{message}");
    }
    let tree = read_with(
        file(Format::Macrocell, "2/2/6"),
        &options(|options| {
            *options = many_states();
            options.infinite = true;
        }),
    );
    let pattern = read_with("x = 1, y = 1, rule = 2/2/6\nE!", &many_states());
    for document in [tree, pattern] {
        let message = error_with(written(&document, Format::Swl), &under("2/2/5"));
        assert!(message.contains("state 5 is beyond"), "{message}");
    }
    let cells = sample("/2/3");
    let flattened = swarlife_formats::write(
        Vec::new(),
        Format::Rle,
        CellsView::Board(&cells),
        &metadata("Life"),
    );
    assert!(flattened.unwrap_err().to_string().contains("state 2 is beyond"));
}

#[test]
fn a_caller_that_takes_only_two_states_is_given_no_more() {
    let options = options(|options| options.takes_any_world = true);
    for (rule, format) in RULES.into_iter().flat_map(|rule| formats().map(move |it| (rule, it))) {
        // Under a two-state rule, any shade of a greymap is live.
        if format != Format::Pgm {
            assert!(swarlife_formats::read(&file(format, rule)[..], &options).is_err());
        }
    }
}

#[test]
fn rle_has_gollys_letters() {
    let document = read_with("x = 9, y = 2, rule = 2/2/256\nb2oX2pAyO$.qxz!", &many_states());
    assert_eq!(states(&document), "[[1,1,24,25,25,255],[1,1,1,0,0,0]]");
    assert!(text(&document, Format::Rle).ends_with("rule = 2/2/256\n2AX2pAyO$3A!\n"));
}

#[test]
fn a_history_pattern_keeps_its_marks_if_asked_or_if_it_needs_them() {
    let mut keeping = many_states();
    keeping.keep_marks = true;
    let rle = |last| format!("x = 2, y = 2, rule = LifeHistory\nCB$A{last}!");
    let macrocell = |last| format!("[M2]\n#R LifeHistory\n1 3 2 1 {last}\n");
    for (harmless, killing) in [(rle('E'), rle('F')), (macrocell(5), macrocell(6))] {
        for (file, options, rule, expected) in [
            (&harmless, &many_states(), "B3/S23", "[[1,0],[1,1]]"),
            (&harmless, &keeping, "LifeHistory", "[[3,2],[1,5]]"),
            (&killing, &many_states(), "LifeHistory", "[[3,2],[1,6]]"),
        ] {
            let document = read_with(file, options);
            assert_eq!(states(&document), expected, "{file}");
            assert_eq!(document.metadata.any_rule().to_string(), rule);
            assert_eq!(
                states(&read_with(written(&document, Format::Swl), &many_states())),
                expected
            );
        }
    }
}

#[test]
fn mcell_files_have_states_outside_the_life_family() {
    let history =
        "Rules table\n#RULE 1,0,1,0,0,0,1,0,0,0,0,0,0,2,2,1,1,2,2,2,2,2,0,2,2,2,1,2,2,2,2,2";
    for (settings, runs, rule, expected) in [
        ("Life\n#RULE 23/3", "ABaC", "B3/S23", "[[1,1,1]]"),
        ("Generations\n#RULE 2/2/60", "A.2bC", "2/2/60", "[[1,0,51,51]]"),
        ("Rules table\n#GOLLY WireWorld\n#RULE 1,0\n#BOARD 4x1", "CB", "WireWorld", "[[0,3,2,0]]"),
        (history, "ABC", "LifeHistory", "[[1,2,3]]"),
        (&format!("{history},0"), "CEH", "LifeHistory", "[[5,3,4]]"),
    ] {
        let document =
            read_with(format!("#MCell 4.20\n#GAME {settings}\n#L {runs}\n"), &many_states());
        assert_eq!(states(&document), expected);
        assert_eq!(document.metadata.any_rule().to_string(), rule);
    }
    let message = error_with("#MCell 4\n#GAME Cyclic CA\n#RULE R1/T3\n#L A", &many_states());
    assert!(message.starts_with("line 2") && message.contains("Cyclic CA"), "{message}");
}

#[test]
fn arrays_of_every_type_hold_states() {
    let floats = [0.0, 2.0, 200.0, 1.0];
    for file in [
        npy(">i2", "False", "(2, 2)", &[0, 0, 0, 2, 0, 200, 0, 1]),
        npy("|u1", "True", "(2, 2)", &[0, 200, 2, 1]),
        npy(">f2", "False", "(2, 2)", &[0x80, 0, 0x40, 0, 0x5A, 0x40, 0x3C, 0]),
        npy("<f4", "False", "(2, 2)", floats.map(|it| (it as f32).to_le_bytes()).as_flattened()),
        npy("<f8", "False", "(2, 2)", floats.map(f64::to_le_bytes).as_flattened()),
        b"P2 2 2 255\n0 2\n200 1\n".to_vec(),
        b"P5 2 2 999\n\0\0\0\x02\0\xC8\0\x01".to_vec(),
        b"[[0, 2.0], [200, true]]".to_vec(),
    ] {
        assert_eq!(states(&read_with(file, &under("2/2/256"))), "[[0,2],[200,1]]");
    }
    for (file, found) in [
        (npy("|i1", "False", "(1, 2)", &[0, 255]), "[0, 1], found -1"),
        (npy("<f4", "False", "(1, 1)", &1.5f32.to_le_bytes()), "found 1.5"),
        (npy("|u1", "False", "(1, 2)", &[0]), "cut off"),
        (b"[[0, 256]]".to_vec(), "found 256"),
    ] {
        assert!(error_with(file, &under("2/2/256")).contains(found), "{found}");
    }
    let mut picture = under("/2/3");
    assert!(error_with("P2 2 1 255 0 255", &picture).contains("white"));
    picture.live = Some("white".to_owned());
    assert_eq!(states(&read_with("P2 2 1 255 0 255", &picture)), "[[0,1]]");
}

#[test]
fn a_stack_holds_states() {
    let (writer, rule) = (StackWriter::new(SIZE.0, SIZE.1), "2/2/26".parse().unwrap());
    let (boards, mut stack) = (["2/2/26", "Life", "/2/3"].map(sample), writer.header(3));
    boards.iter().for_each(|board| writer.write(&mut stack, board).unwrap());
    let read = |file: &[u8]| -> Vec<_> {
        StackReader::for_rule(file, &rule).unwrap().map(Result::unwrap).collect()
    };
    assert_eq!(read(&stack), boards);
    assert!(StackReader::new(&stack[..]).unwrap().next().unwrap().is_err());
    let interleaved = read(&npy("|u1", "True", "(2, 1, 2)", &[1, 25, 0, 3]));
    let rows: Vec<_> = interleaved.iter().map(|it| [it.state(0, 0), it.state(1, 0)]).collect();
    assert_eq!(rows, [[1, 0], [25, 3]]);
}

/// These files must never be written again. They hold the cells of `table1.rle`, and the rule's file.
#[test]
fn the_snapshots_of_version_3_open_and_are_what_is_still_written() {
    let source = [include_str!("data/states/table1.rle"), include_str!("data/states/Table1.rule")];
    let expected = read_with(source.join("\n"), &many_states());
    for name in ["board", "blocks", "tree"] {
        let path = format!("{}/tests/data/v3-{name}.swl", env!("CARGO_MANIFEST_DIR"));
        let file = std::fs::read(path).unwrap();
        let document = read_with(&file, &many_states());
        assert_eq!((file[8], states(&document)), (3, states(&expected)));
        assert_eq!(document.metadata.any_rule(), expected.metadata.any_rule());
        assert_eq!(written(&document, Format::Swl), file);
    }
}
