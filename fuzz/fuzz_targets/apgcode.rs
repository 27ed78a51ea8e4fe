//! Apgcodes.
#![no_main]

use swarlife_formats::Format;

libfuzzer_sys::fuzz_target!(|data: &[u8]| swarlife_fuzz::check(
    Some(Format::Apgcode),
    b"xp2_",
    data
));
