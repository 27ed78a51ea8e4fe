//! Rule files with a table, as they follow the cells of an RLE file.
#![no_main]

use swarlife_formats::Format;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let start = b"x = 2, y = 1, rule = R\n2A!\n@RULE R\n@TABLE\n";
    swarlife_fuzz::check(Some(Format::Rle), start, data);
    let settings = b"n_states:3\nneighborhood:vonNeumann\nsymmetries:rotate4\n";
    swarlife_fuzz::check(Some(Format::Rle), &[&start[..], settings].concat(), data);
});
