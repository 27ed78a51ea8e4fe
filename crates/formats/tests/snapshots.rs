//! Snapshots: the files of every version open, and no damage goes unnoticed.

mod common;

use common::*;
use swarlife_core::Workers;
use swarlife_formats::{Format, ReadOptions};

/// Each with its digest, rule, generation and target. These files must never be written again.
const VERSION_1: [(&[u8], &str, &str, u64, u64); 3] = [
    (include_bytes!("data/v1-board.swl"), "2d29358f99df7c7a", "B36/S23", 40, 40),
    (include_bytes!("data/v1-blocks.swl"), "475596337ff4a7f8", "B3/S23", 500, 500),
    (include_bytes!("data/v1-tree.swl"), "6fbd2541dc5a310a", "B3/S23", 1 << 40, 1 << 40),
];

/// Each with its digest and its world. These must never be written again either.
const VERSION_2: [(&[u8], &str, &str); 2] = [
    (include_bytes!("data/v2-isotropic.swl"), "819cbd3d9f1c797d", "B2-a/S12"),
    (include_bytes!("data/v2-tube.swl"), "bf1db3f7c91e527e", "B3/S23:T0,20"),
];

fn refusal(file: &[u8]) -> String {
    let mut options = ReadOptions::default();
    options.format_hint = Some(Format::Swl);
    swarlife_formats::read(file, &options).unwrap_err().to_string()
}

#[test]
fn the_files_of_version_1_open_and_are_what_is_still_written() {
    for (file, digest, rule, generation, target) in VERSION_1 {
        let document = read(file);
        let metadata = &document.metadata;
        assert_eq!(bytes(Format::Swl, document.cells.view(), metadata), file);
        assert_eq!(metadata.rule.to_string(), rule);
        assert_eq!((metadata.generation, metadata.target), (generation, Some(target)));
        assert_eq!(document.cells.view().digest(&Workers::one()).unwrap().to_string(), digest);
    }
}

#[test]
fn the_files_of_version_2_open_only_for_a_caller_that_takes_their_worlds() {
    for (file, digest, world) in VERSION_2 {
        let document = read_with(file, &options(|options| options.takes_any_world = true));
        assert_eq!(bytes(Format::Swl, document.cells.view(), &document.metadata), file);
        assert_eq!(document.metadata.world(None).to_string(), world);
        assert_eq!(document.cells.view().digest(&Workers::one()).unwrap().to_string(), digest);
        assert!(refusal(file).contains("not supported"), "{}", refusal(file));
    }
}

#[test]
fn any_changed_byte_and_any_other_length_is_refused_with_the_reason() {
    for (file, ..) in VERSION_1 {
        for at in 0..file.len() {
            let mut changed = file.to_vec();
            changed[at] ^= 1 << (at % 8);
            assert!(refusal(&changed).contains("damaged"), "{at}: {}", refusal(&changed));
            assert!(refusal(&file[..at]).contains("cut off"), "{at}: {}", refusal(&file[..at]));
        }
        assert!(refusal(&[file, b"\n"].concat()).contains("the end of the snapshot"));
    }
}

#[test]
fn rows_that_changed_places_and_newer_versions_are_refused() {
    let mut file = VERSION_1[0].0.to_vec();
    let last_two_rows = file.len() - 2 * 24;
    file[last_two_rows..].rotate_left(24);
    assert!(refusal(&file).contains("row 19 of 20"), "{}", refusal(&file));
    file[8] = 5;
    assert!(refusal(&file).contains("version 5, which is newer"));
}

#[test]
fn a_text_grid_keeps_its_characters_through_a_snapshot() {
    let grid = "0;1\n1;1\n";
    let first = read(grid);
    let second = read(bytes(Format::Swl, first.cells.view(), &first.metadata));
    assert_eq!(bytes(Format::Text, second.cells.view(), &second.metadata), grid.as_bytes());
}
