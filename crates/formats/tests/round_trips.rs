//! Whatever is written is recognised and read back the same.

mod common;

use common::*;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use swarlife_core::{Pattern, Soup, Workers};
use swarlife_formats::{
    Cells, CellsView, Comment, CommentKind, Format, Metadata, ReadOptions, RuleAndBounds,
};

fn comments() -> impl Strategy<Value = Vec<Comment>> {
    let kind = select(&[CommentKind::Name, CommentKind::Author, CommentKind::Text]);
    let pieces = select(&[
        "\n",
        "\r",
        "3o!",
        "#",
        "XRLE Pos=5,5",
        "\x1b[2J",
        " ",
        "é",
        "#R 1/1",
        "\0",
        "x = 1",
        "OO",
    ]);
    let text =
        prop::collection::vec(pieces, 0..6).prop_map(|pieces| format!("a{}", pieces.concat()));
    prop::collection::vec((kind, text).prop_map(|(kind, text)| Comment::new(kind, &text)), 0..4)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 150, failure_persistence: None, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn a_board_survives_every_format(
        width in prop_oneof![1..10usize, 62..67usize, 1..300usize], height in 1..20usize,
        density in select(&[0.0, 0.01, 0.5, 0.99, 1.0]), seed: u64, zipped: bool, comments in comments(),
        rule in select(&["B3/S23", "B36/S23", "B2/S", "B2/S34H", "B0/S4V"]), kind in select(&["P", "T", "K", "C"]), generation: u64,
    ) {
        let board = Soup::new(seed).with_density(density).unwrap().board(width, height, &Workers::one()).unwrap();
        let world: RuleAndBounds = format!("{rule}:{kind}{width},{height}").parse().unwrap();
        let mut metadata = Metadata::default();
        (metadata.rule, metadata.topology, metadata.generation) = (world.rule, world.bounds.unwrap().topology, generation);
        metadata.comments = comments;
        for &format in Format::ALL {
            let file = bytes(format, CellsView::Board(&board), &metadata);
            let needs_size = matches!(format, Format::Cells | Format::Life105 | Format::Life106);
            let options = if needs_size { sized(width, height) } else { ReadOptions::default() };
            let back = read_with(if zipped { gzipped(&file) } else { file }, &options);
            prop_assert!(matches!(&back.cells, Cells::Board(read) if *read == board), "{format}");
            if matches!(format, Format::Rle | Format::Life105 | Format::Swl) {
                prop_assert_eq!(back.metadata.rule, metadata.rule);
            }
            if matches!(format, Format::Rle | Format::Life105 | Format::Cells | Format::Macrocell | Format::Swl) {
                prop_assert_eq!(&back.metadata.comments, &metadata.comments, "{}", format);
            }
            if matches!(format, Format::Rle | Format::Macrocell | Format::Swl) {
                prop_assert_eq!((back.metadata.topology, back.metadata.generation), (metadata.topology, generation));
            }
        }
    }

    #[test]
    fn a_scattered_pattern_keeps_its_place(
        words in prop::collection::vec((-200..200i64, -70..70i64, prop_oneof![any::<u64>(), Just(1), Just(u64::MAX)]), 0..12),
        spread in select(&[1, 1, 1 << 20, 1 << 50]),
    ) {
        let mut pattern = Pattern::default();
        for (x, y, bits) in words {
            pattern.add(x * spread, y * spread, bits).unwrap();
        }
        for format in [Format::Rle, Format::Life105, Format::Life106, Format::Macrocell, Format::Swl] {
            let back = match read(bytes(format, CellsView::Pattern(&pattern), &Metadata::default())).cells {
                Cells::Pattern(back) => back,
                Cells::Tree(tree) => tree.to_pattern().unwrap(),
                Cells::Board(_) => panic!("{format} gave a board"),
            };
            prop_assert_eq!(&back, &pattern, "{}", format);
        }
    }
}

#[test]
fn the_corners_of_the_plane_survive() {
    let (least, most) = (-Pattern::REACH, Pattern::REACH - 1);
    let corners = [(least, least), (most, least), (least, most), (most, most)];
    for chosen in 1..16 {
        let mut pattern = Pattern::default();
        for (_, &(x, y)) in corners.iter().enumerate().filter(|(index, _)| chosen >> index & 1 == 1)
        {
            pattern.add(x, y, 1).unwrap();
        }
        for format in [Format::Rle, Format::Life105, Format::Life106, Format::Swl] {
            let cells = CellsView::Pattern(&pattern);
            let back = read(bytes(format, cells, &Metadata::default()));
            assert!(matches!(&back.cells, Cells::Pattern(back) if *back == pattern), "{format}");
            assert!(back.warnings.is_empty());
            let warnings = swarlife_formats::check_writable(format, cells).unwrap();
            assert_eq!(warnings.iter().any(|it| it.contains("32-bit")), format != Format::Swl);
        }
    }
}

#[test]
fn rows_longer_than_any_buffer_survive() {
    let board = Soup::new(1).board(600_001, 2, &Workers::one()).unwrap();
    for format in [
        Format::Text,
        Format::Csv,
        Format::Json,
        Format::Pbm,
        Format::PlainPbm,
        Format::Npy,
        Format::Rle,
        Format::Swl,
    ] {
        let back = swarlife_formats::read(
            &bytes(format, CellsView::Board(&board), &Metadata::default())[..],
            &ReadOptions::default(),
        );
        assert!(matches!(back.unwrap().cells, Cells::Board(read) if read == board), "{format}");
    }
}
