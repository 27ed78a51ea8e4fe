//! Rules and their suffixes.
#![no_main]

use swarlife_formats::{ReadOptions, RuleAndBounds, WorldRule, find_rule};

libfuzzer_sys::fuzz_target!(|text: &str| {
    // Chance alone would seldom get past these beginnings.
    let starts = ["", "MAP", "R", "R2,C0,S", "R3,C3,M1,S1..2,B", "R1,C3,S1,B1,NW", "R1,C0,S1,B1,N"];
    for text in starts.map(|start| format!("{start}{text}")) {
        let world = text.parse::<WorldRule>().ok();
        if let Some(world) = &world {
            // Parsing alone would read a History rule as its two-state rule.
            let mut options = ReadOptions::default();
            options.keep_marks = true;
            assert_eq!(find_rule(&world.to_string(), &options).ok().as_ref(), Some(world));
        }
        if let Ok(narrow) = text.parse::<RuleAndBounds>() {
            assert_eq!(world.map(|world| world.to_string()), Some(narrow.to_string()));
        }
    }
});
