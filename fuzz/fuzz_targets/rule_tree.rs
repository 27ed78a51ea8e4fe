//! Rule files with a tree, as they follow the cells of an RLE file.
#![no_main]

use swarlife_formats::Format;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let start = b"x = 2, y = 1, rule = R\n2A!\n@RULE R\n@TREE\n";
    swarlife_fuzz::check(Some(Format::Rle), start, data);
    let nodes = b"num_states=3\nnum_neighbors=4\nnum_nodes=5\n1 0 2 1\n2 0 0 0\n3 1 1 1\n4 2 2 2\n";
    swarlife_fuzz::check(Some(Format::Rle), &[&start[..], nodes].concat(), data);
});
