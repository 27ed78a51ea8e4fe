//! Formats numbers and times for tables and messages.

use swarlife_universe::printing::grouped;

/// Formats `value` with three significant digits, or as a whole number from 100 up.
pub(crate) fn format_figure(value: f64) -> String {
    match value {
        ..9.995 => format!("{value:.2}"),
        ..99.95 => format!("{value:.1}"),
        _ => grouped(value.round()),
    }
}

/// Formats a time in the unit that suits it, such as `12.3 ms` or `4.50 h`.
pub(crate) fn format_time(seconds: f64) -> String {
    match seconds {
        ..1e-3 => format!("{} µs", format_figure(seconds * 1e6)),
        ..1.0 => format!("{} ms", format_figure(seconds * 1e3)),
        ..1e4 => format!("{} s", format_figure(seconds)),
        _ => format!("{} h", format_figure(seconds / 3600.0)),
    }
}
