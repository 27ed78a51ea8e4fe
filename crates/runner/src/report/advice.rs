//! Error messages for the command line. The libraries' errors name no options, so this module adds
//! the options that would fix the problem.

use swarlife_engines::{Cause, Unsupported};
use swarlife_formats::Suggestion;
use swarlife_universe::Error;
use swarlife_universe::shell_quoting::shell_line;

/// Formats `error` and its chain of causes as one message, with the options to try.
pub fn describe(error: &anyhow::Error) -> String {
    let describe_one = |cause: &(dyn std::error::Error + 'static)| match cause.downcast_ref() {
        Some(Error::Read { name, cause, .. }) => format!("{name}: {}", cause.explain(options)),
        Some(Error::Unsupported(refusal)) => format!("{refusal}; {}", alternative(refusal)),
        _ => (cause.downcast_ref::<swarlife_formats::Error>())
            .map_or_else(|| cause.to_string(), |it| it.explain(options)),
    };
    error.chain().map(describe_one).collect::<Vec<_>>().join(": ")
}

/// Returns advice on what to use instead, when an engine refuses a rule or topology.
fn alternative(refusal: &Unsupported) -> &'static str {
    match refusal.cause {
        Cause::BoundedBoard => "use --topology infinite, or another engine",
        Cause::InfinitePlane => "use --size, or another engine",
        Cause::B0OnTheInfinitePlane => match refusal.engine {
            // This engine runs B0 nowhere, and takes only rules whose B0 the others can emulate.
            "set" => "use --engine auto",
            "auto" | "naive" => "give it a bounded board with --size",
            _ => "give it a bounded board with --size, and use --engine auto",
        },
        Cause::Family(_) => "use --engine auto",
        Cause::LargerThanLifeInThisWorld => {
            "no engine runs them in this world, so change the suffix of the rule, or --topology"
        }
        Cause::Tube => "use --engine sparse",
        _ => "use --engine dense",
    }
}

/// Formats a file reader's suggestions as command-line options.
fn options(suggestions: &[Suggestion]) -> String {
    let option = |suggestion: &Suggestion| match suggestion {
        Suggestion::Format(format) => format!("--from {format}"),
        Suggestion::Live(Some(characters)) => {
            format!("--live {}", shell_line(std::slice::from_ref(characters)))
        }
        Suggestion::Live(None) => "--live CHARACTERS".to_owned(),
        Suggestion::Rule => "--rule RULE".to_owned(),
        Suggestion::Size(Some((width, height))) => format!("--size {width}x{height}"),
        Suggestion::Size(None) => "--size WxH".to_owned(),
        Suggestion::At => "--at X,Y".to_owned(),
        Suggestion::Clip => "--clip".to_owned(),
        Suggestion::SkipLines(lines) => format!("--skip-lines {lines}"),
        Suggestion::CellWidth(characters) => format!("--cell-width {characters}"),
        other => other.to_string(),
    };
    suggestions.iter().map(option).collect::<Vec<_>>().join(" ")
}
