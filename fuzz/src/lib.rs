//! What every fuzz target checks.

use std::num::NonZeroUsize;
use swarlife_formats::{Cells, Document, Format, ReadOptions};

/// Reading never panics, no message has control characters, and what was read survives RLE.
///
/// The first byte chooses the options. `prefix` goes before the rest, to get past any magic number.
pub fn check(format: Option<Format>, prefix: &[u8], data: &[u8]) {
    let Some((&choice, data)) = data.split_first() else { return };
    let data = [prefix, data].concat();
    let mut options = ReadOptions::default();
    options.format = format;
    options.takes_any_world = true;
    options.takes_many_states = true;
    options.keep_marks = choice & 128 != 0;
    options.clip = choice & 1 != 0;
    options.at = (choice & 2 != 0).then_some((-3, 65));
    options.format_hint = (choice & 4 != 0).then_some(Format::Rle);
    options.live =
        (choice & 16 != 0).then(|| if choice & 4 != 0 { "white" } else { "*,é" }.to_owned());
    options.cell_width = (choice & 32 != 0).then_some(2).and_then(NonZeroUsize::new);
    options.skip_lines = u64::from(choice & 64 != 0);
    // A long number may honestly ask for gigabytes, unless the options bound the world.
    let mut numbers =
        data.split(|byte| !byte.is_ascii_digit() && !byte.is_ascii_whitespace() && *byte != 0);
    if choice & 8 != 0
        || numbers.any(|number| number.iter().filter(|byte| byte.is_ascii_digit()).count() > 3)
    {
        let rule = if choice & 128 != 0 { "23/3/60:T130,70" } else { "B3/S23:T130,70" };
        options.world_rule = rule.parse().ok();
    }
    match swarlife_formats::read(&data[..], &options) {
        Err(error) => assert!(!error.to_string().contains(char::is_control), "{error:?}"),
        // A few lines of macrocell can hold more cells than RLE could ever list.
        Ok(Document { cells: Cells::Tree(tree), .. }) if tree.expanded_blocks() > 1000 => {}
        Ok(document) => {
            let mut messages = document.notes.iter().chain(&document.warnings);
            assert!(!messages.any(|message| message.contains(char::is_control)));
            // An RLE header cannot hold every name that a snapshot's rule file can give.
            let rule = document.metadata.any_rule();
            if document.format == Format::Swl && rule.states() > 2 {
                return;
            }
            let rle = as_rle(&document);
            let mut options = ReadOptions::default();
            options.takes_any_world = true;
            options.takes_many_states = true;
            options.keep_marks = true;
            let again =
                swarlife_formats::read(&rle[..], &options).expect("our own RLE can be read");
            assert_eq!(without_comments(&as_rle(&again)), without_comments(&rle));
        }
    }
}

fn as_rle(document: &Document) -> Vec<u8> {
    let mut bytes = Vec::new();
    swarlife_formats::write(&mut bytes, Format::Rle, document.cells.view(), &document.metadata)
        .expect("memory can be written");
    bytes
}

fn without_comments(rle: &[u8]) -> Vec<&[u8]> {
    rle.split(|&byte| byte == b'\n')
        .filter(|line| line.starts_with(b"#CXRLE") || !line.starts_with(b"#"))
        .collect()
}
