//! The cells of RLE, macrocell and MCell files under rules with more than two states.
#![no_main]

use swarlife_formats::Format;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    for rule in ["23/3/60", "LifeHistory"] {
        for (format, start) in [
            (Format::Rle, format!("x = 0, y = 0, rule = {rule}\n")),
            (Format::Macrocell, format!("[M2]\n#R {rule}\n")),
            (Format::Mcell, format!("#MCell\n#GAME Generations\n#RULE {rule}\n#L ")),
        ] {
            swarlife_fuzz::check(Some(format), start.as_bytes(), data);
        }
    }
});
