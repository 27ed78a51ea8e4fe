//! Rules and their suffixes.
#![no_main]

use swarlife_formats::RuleAndBounds;

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(rule) = text.parse::<RuleAndBounds>() {
        assert_eq!(rule.to_string().parse().ok(), Some(rule));
    }
});
