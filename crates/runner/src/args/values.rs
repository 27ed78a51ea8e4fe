//! Parsers for the values of command-line options. Their errors tell the user what was expected.

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use serde::{Deserialize, Serialize};
use std::num::{NonZeroU64, NonZeroUsize};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::time::Duration;
use swarlife_core::{Area, Device, Isa, Topology};
use swarlife_engines::Entry;
use swarlife_formats::Format;
use swarlife_universe::Symmetry;

/// The largest value of `--threads`. It is far more than any machine has, but small enough that a
/// typing slip does not stall the machine.
const MOST_THREADS: usize = 4096;

/// An optional column of the `--stats` file, which the user adds with `--columns`. Checkpoints
/// store the names of the variants, so they must not change.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Column {
    Births,
    Deaths,
    States,
}

/// Turns pairs of an option's name and value into command-line arguments, skipping the options
/// whose value is `None`.
pub(super) fn option_words<const N: usize>(options: [(&str, Option<String>); N]) -> Vec<String> {
    options.into_iter().filter_map(|(name, value)| Some([name.into(), value?])).flatten().collect()
}

/// Parses a whole number written as `1000`, `1_000`, `1e3`, `2.5e3` or `2^10`. A value that is not
/// whole is an error, and is never rounded.
pub fn count(text: &str) -> Result<u64, String> {
    let expected = || "expected a whole number such as 1000, 1_000_000, 1e6 or 2^20".to_owned();
    let too_large = || "the largest number is 2^64 - 1".to_owned();
    let digits = |text: &str| match text.parse::<u64>() {
        _ if text.is_empty() || !text.bytes().all(|byte| byte.is_ascii_digit()) => Err(expected()),
        number => number.map_err(|_| too_large()),
    };
    let power = |base: u64, exponent: u64| base.checked_pow(exponent.try_into().ok()?);
    let text = text.replace('_', "");
    if let Some((base, exponent)) = text.split_once('^') {
        return power(digits(base)?, digits(exponent)?).ok_or_else(too_large);
    }
    let Some((mantissa, exponent)) = text.split_once(['e', 'E']) else { return digits(&text) };
    let (whole, fraction) = mantissa
        .split_once('.')
        .map_or((mantissa, ""), |(whole, fraction)| (whole, fraction.trim_end_matches('0')));
    let zeros = digits(exponent.strip_prefix('+').unwrap_or(exponent))?
        .checked_sub(fraction.len() as u64)
        .ok_or_else(expected)?;
    let mantissa = digits(&format!("{whole}{fraction}"))?;
    power(10, zeros).and_then(|scale| scale.checked_mul(mantissa)).ok_or_else(too_large)
}

/// Parses a whole number of at least 1, in any spelling that [`count`] accepts.
pub fn positive(text: &str) -> Result<NonZeroU64, String> {
    NonZeroU64::new(count(text)?).ok_or_else(|| "expected at least 1".to_owned())
}

/// Parses a non-zero duration with units, such as `30s` or `1h30m`.
pub fn duration(text: &str) -> Result<Duration, String> {
    (humantime::parse_duration(text).ok().filter(|duration| !duration.is_zero()))
        .ok_or_else(|| "expected a time with a unit, such as 500ms, 30s, 10m or 1h30m".to_owned())
}

/// Parses a non-empty rectangle written as `X,Y,WxH`, where `X,Y` is its top left corner.
pub fn crop(text: &str) -> Result<Area, String> {
    let parsed = |(corner, sides): (&str, &str)| {
        let ((left, top), (width, height)) = (point(corner).ok()?, size(sides).ok()?);
        (width > 0 && height > 0).then_some(Area {
            left,
            top,
            width: width as u64,
            height: height as u64,
        })
    };
    (text.rsplit_once(',').and_then(parsed))
        .ok_or_else(|| "expected a corner and a size, such as 100,200,640x480".to_owned())
}

/// Parses a range of seeds written as `A..B` or `A..=B`, or a single seed. Both ends are included
/// in either spelling.
pub fn seeds(text: &str) -> Result<RangeInclusive<u64>, String> {
    let (first, last) = text.split_once("..=").or(text.split_once("..")).unwrap_or((text, text));
    let end =
        |text: &str| count(text).map_err(|error| format!("{error}; a range is such as 1..1000"));
    match (end(first)?, end(last)?) {
        (first, last) if first > last => {
            Err(format!("the range is empty, since {first} is after {last}"))
        }
        (first, last) => Ok(first..=last),
    }
}

/// Parses the path of a file that is appended to during a run. A name that ends in `.gz` is
/// refused, because such a file cannot be gzipped.
pub fn stats_path(text: &str) -> Result<PathBuf, String> {
    match text.ends_with(".gz") {
        true => Err("a file that grows row by row cannot be gzipped".to_owned()),
        false => Ok(text.into()),
    }
}

pub(crate) fn is_svg(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("svg"))
}

/// Parses the path of a chart, which must end in `.svg` or be under `/dev`.
pub fn svg_path(text: &str) -> Result<PathBuf, String> {
    let path = PathBuf::from(text);
    match is_svg(&path) || path.starts_with("/dev") {
        true => Ok(path),
        false => Err("charts are SVG, so the name should end in .svg".to_owned()),
    }
}

/// Parses a width and height written as `WxH`, or one number for a square. A side of 0 is accepted
/// here, and refused later when the board is made.
pub fn size(text: &str) -> Result<(usize, usize), String> {
    let (width, height) = text.split_once(['x', 'X', '×']).unwrap_or((text, text));
    let side = |text: &str| count(text.trim()).ok().and_then(|side| usize::try_from(side).ok());
    side(width).zip(side(height)).ok_or_else(|| {
        "expected a width and height such as 1920x1080, or one number for a square".to_owned()
    })
}

/// Parses an amount of memory such as `4G`, `500MiB` or `1.5GB` into bytes. The units are all
/// powers of 1024, and the minimum is 256K.
pub(crate) fn memory(text: &str) -> Result<u64, String> {
    let lower = text.to_ascii_lowercase();
    let (number, unit) = lower.split_at(lower.find(char::is_alphabetic).unwrap_or(lower.len()));
    let power = ["", "k", "m", "g", "t"]
        .iter()
        .position(|known| *known == unit.trim_end_matches('b').trim_end_matches('i'));
    let bytes = number
        .trim()
        .parse::<f64>()
        .ok()
        .zip(power)
        .map(|(number, power)| number * 1024f64.powi(power as i32));
    bytes
        .filter(|&bytes| bytes >= 262_144.0)
        .map(|bytes| bytes as u64)
        .ok_or_else(|| "expected an amount of at least 256K, such as 500M or 4G".to_owned())
}

/// Parses coordinates written as `X,Y`.
pub fn point(text: &str) -> Result<(i64, i64), String> {
    let both =
        text.split_once(',').and_then(|(x, y)| x.trim().parse().ok().zip(y.trim().parse().ok()));
    both.ok_or_else(|| "expected two whole numbers such as 10,20".to_owned())
}

/// Parses the fraction of cells that are alive, from 0 to 1.
pub fn density(text: &str) -> Result<f64, String> {
    text.parse()
        .ok()
        .filter(|density| (0.0..=1.0).contains(density))
        .ok_or_else(|| "expected a density from 0 to 1, such as 0.35".to_owned())
}

/// Returns the parser of the name of a soup's symmetry.
pub(crate) fn symmetry() -> impl TypedValueParser<Value = Symmetry> {
    PossibleValuesParser::new(Symmetry::all().map(Symmetry::name))
        .try_map(|name| name.parse::<Symmetry>())
}

/// Parses a probability from 0 to 1.
pub fn probability(text: &str) -> Result<f64, String> {
    density(text).map_err(|_| "expected a probability from 0 to 1, such as 0.9 or 1e-6".to_owned())
}

/// Parses a number of threads, from 1 to [`MOST_THREADS`].
pub(crate) fn threads(text: &str) -> Result<NonZeroUsize, String> {
    text.parse()
        .ok()
        .filter(|count: &NonZeroUsize| count.get() <= MOST_THREADS)
        .ok_or_else(|| format!("expected a number from 1 to {MOST_THREADS}"))
}

/// Returns a parser that accepts the name of one of `choices`, and yields the value paired with it.
fn one_of<T: Clone + Send + Sync + 'static>(
    choices: Vec<(PossibleValue, T)>,
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(choices.iter().map(|(name, _)| name.clone())).try_map(move |given| {
        choices
            .iter()
            .find(|(name, _)| name.matches(&given, false))
            .map(|(_, value)| value.clone())
            .ok_or("not a possible value")
    })
}

/// Returns a parser that accepts any item of `all` by the name that `name` returns for it.
pub fn named<T: Clone + Send + Sync + 'static>(
    all: &[T],
    name: fn(&T) -> String,
) -> impl TypedValueParser<Value = T> + use<T> {
    one_of(all.iter().map(|choice| (name(choice).into(), choice.clone())).collect())
}

/// Returns a parser for the names of the formats that can be written.
pub(crate) fn format() -> impl TypedValueParser<Value = Format> {
    named(Format::ALL, Format::to_string)
}

/// Returns a parser for the names of the formats that can be read.
pub(crate) fn input_format() -> impl TypedValueParser<Value = Format> {
    named(&[Format::ALL, Format::READ_ONLY].concat(), Format::to_string)
}

/// Returns a parser for the names of instruction sets. `auto` means this processor's best one.
pub(crate) fn isa() -> impl TypedValueParser<Value = Isa> {
    let named = Isa::ALL.iter().map(|&isa| (isa.name().into(), isa));
    one_of([("auto".into(), Isa::best())].into_iter().chain(named).collect())
}

/// Parses the value of `--device`, such as `cpu` or `cuda:1`.
pub fn device(text: &str) -> Result<Device, String> {
    text.parse().map_err(|error: swarlife_core::Error| error.to_string())
}

/// Returns a parser for the names of engines, which lists their descriptions in the help.
pub(crate) fn engine() -> impl TypedValueParser<Value = Entry> {
    one_of(
        swarlife_engines::choices()
            .map(|entry| (PossibleValue::new(entry.name()).help(entry.description()), entry))
            .collect(),
    )
}

/// The value of `--topology`: the topology of a bounded board, or `None` for the infinite plane.
#[derive(Clone, Copy)]
pub struct NamedTopology(pub Option<Topology>);

impl NamedTopology {
    pub fn name(self) -> &'static str {
        self.0.map_or("infinite", Topology::name)
    }
}

/// Returns a parser for the names of the bounded topologies and `infinite`.
pub fn topology() -> impl TypedValueParser<Value = NamedTopology> {
    let all = Topology::NAMED.map(Some).map(NamedTopology);
    one_of(
        all.into_iter()
            .chain([NamedTopology(None)])
            .map(|named| (named.name().into(), named))
            .collect(),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_are_exact_in_every_spelling() {
        let good = [
            ("0", 0),
            ("1_000_000", 1_000_000),
            ("1e6", 1_000_000),
            ("2.50E+3", 2500),
            ("2^20", 1 << 20),
            ("1e19", 10u64.pow(19)),
        ];
        for (text, number) in good {
            assert_eq!(count(text), Ok(number));
        }
        for text in [
            "",
            "-1",
            "+1",
            "1.5",
            "1.55e1",
            "1e-3",
            "e3",
            "2^64",
            "2e19",
            "2^",
            "ten",
            "1e99999999999",
        ] {
            assert!(count(text).is_err(), "{text}");
        }
    }
}
