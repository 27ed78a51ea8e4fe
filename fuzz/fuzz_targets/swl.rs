//! Snapshots. Those in the tests' data make a corpus that gets past the checksums.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| swarlife_fuzz::check(None, b"", &[&[0], data].concat()));
