//! PNG pictures. Those in the tests' data make a corpus.
#![no_main]

use swarlife_formats::Format;

libfuzzer_sys::fuzz_target!(|data: &[u8]| swarlife_fuzz::check(
    Some(Format::Png),
    b"",
    &[&[0], data].concat()
));
