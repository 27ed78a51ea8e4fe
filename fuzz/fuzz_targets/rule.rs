//! Rules and their suffixes.
#![no_main]

use swarlife_formats::{RuleAndBounds, WorldRule};

libfuzzer_sys::fuzz_target!(|text: &str| {
    // Chance alone would seldom find the word.
    for text in [text, &format!("MAP{text}")] {
        let world = text.parse::<WorldRule>().ok();
        if let Some(world) = &world {
            assert_eq!(world.to_string().parse().ok().as_ref(), Some(world));
        }
        if let Ok(narrow) = text.parse::<RuleAndBounds>() {
            assert_eq!(world.map(|world| world.to_string()), Some(narrow.to_string()));
        }
    }
});
