//! A board that is read or written band by band equals the one that is read or written whole.

mod common;

use common::*;
use std::io::Cursor;
use swarlife_core::{Board, Soup, Topology, Workers};
use swarlife_formats::{BandWriter, Cells, CellsView, Format, Metadata, Outline, ReadOptions};

const SIZE: (usize, usize) = (131, 23);
const BANDS: [std::ops::Range<usize>; 3] = [9..10, 10..1000, 0..9];

fn soup() -> Board {
    Soup::new(4).board(SIZE.0, SIZE.1, &Workers::one()).unwrap()
}

fn whole(format: Format) -> Vec<u8> {
    bytes(format, CellsView::Board(&soup()), &Metadata::default())
}

fn read_in_bands(file: &[u8], options: &ReadOptions) -> Result<Board, swarlife_formats::Error> {
    let outline = Outline::read(Cursor::new(file), options)?;
    let bounds = outline.bounds.unwrap();
    let mut board = Board::new(bounds.width, bounds.height).unwrap();
    for band in BANDS {
        outline.read_rows(Cursor::new(file), band.clone(), |x, y, bits| {
            assert!(band.contains(&y));
            board.add(x, y, bits);
        })?;
    }
    Ok(board)
}

#[test]
fn every_format_and_placement_is_read_alike() {
    let with = |size: (usize, usize), change: fn(&mut ReadOptions)| {
        let mut options = sized(size.0, size.1);
        options.rule = "Life".parse().ok();
        change(&mut options);
        options
    };
    let all_options = [
        with(SIZE, |_| {}),
        with(SIZE, |options| options.topology = Some(Topology::Torus)),
        with((200, 41), |_| {}),
        with((200, 41), |options| options.at = Some((3, 5))),
        with((70, 11), |options| options.clip = true),
        with(SIZE, |options| (options.clip, options.at) = (true, Some((-7, 2)))),
    ];
    for &format in Format::ALL {
        for file in [whole(format), gzipped(&whole(format))] {
            for options in &all_options {
                let Cells::Board(expected) = read_with(&file, options).cells else { panic!() };
                assert_eq!(
                    read_in_bands(&file, options).unwrap(),
                    expected,
                    "{format} {options:?}"
                );
            }
            let error = read_in_bands(&file, &with((70, 11), |_| {})).unwrap_err();
            assert!(error.to_string().contains("does not fit"), "{format}: {error}");
        }
    }
}

#[test]
fn every_format_is_written_alike() {
    let (board, metadata) = (soup(), Metadata::default());
    for &format in Format::ALL.iter().filter(|&&format| format != Format::Macrocell) {
        let (mut file, row) = (Vec::new(), |y| board.row_words(y).to_vec());
        swarlife_formats::write_rows(&mut file, format, SIZE, &row, &metadata).unwrap();
        assert_eq!(file, whole(format), "{format}");
    }
    for format in [Format::Swl, Format::Pbm] {
        let (writer, mut file) = (BandWriter::new(format, SIZE, &metadata).unwrap(), Vec::new());
        for band in BANDS {
            let rows = band.start..band.end.min(SIZE.1);
            writer.write_rows(Cursor::new(&mut file), rows, |y| board.row_words(y)).unwrap();
        }
        assert_eq!(file, whole(format), "{format}");
    }
}

#[test]
fn damage_to_a_snapshot_is_found_by_the_band_that_has_it() {
    let mut file = whole(Format::Swl);
    *file.last_mut().unwrap() ^= 1;
    let outline = Outline::read(Cursor::new(&file), &ReadOptions::default()).unwrap();
    let read = |rows| outline.read_rows(Cursor::new(&file), rows, |_, _, _| {});
    read(0..22).unwrap();
    assert!(read(22..23).unwrap_err().to_string().contains("row 23 of 23"));
}
