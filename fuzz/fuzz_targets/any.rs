//! Recognition by content, gzip and UTF-16.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| swarlife_fuzz::check(None, b"", data));
