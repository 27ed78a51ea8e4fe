//! A chart's axis, which is linear or logarithmic and has ticks at round numbers.

use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, Ranged, ValueFormatter};
use std::ops::Range;

/// The way in which values are spaced along an axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scale {
    Linear,
    Log,
}

/// The range, scale and ticks of an axis, in a form that `plotters` can draw.
#[derive(Clone)]
pub(crate) struct ChartAxis {
    range: Range<f64>,
    scale: Scale,
    /// Whether all the values are whole numbers, as cells and generations are. The ticks must then
    /// be whole too.
    is_whole: bool,
    ticks: Vec<f64>,
}

impl ChartAxis {
    /// Returns an axis that is just wide enough for `values`. It ignores those that are not finite,
    /// and on a logarithmic scale those that are not positive.
    pub fn tight(values: impl Iterator<Item = f64>, scale: Scale) -> Self {
        let mut is_whole = true;
        let mut bounds = None;
        for value in values.filter(|&it| it.is_finite() && (scale == Scale::Linear || it > 0.0)) {
            is_whole &= value.fract() == 0.0;
            let (low, high) = bounds.unwrap_or((value, value));
            bounds = Some((value.min(low), value.max(high)));
        }
        let (low, high) = bounds.unwrap_or((1.0, 1.0));
        let high = if high > low { high } else { low + low.max(1.0) };
        Self::with_round_ticks(low..high, scale, is_whole)
    }

    /// Returns an axis for `values` with a margin beyond them. A logarithmic axis has the margin at
    /// both ends, and a linear one starts at 0.
    pub fn padded(values: impl Iterator<Item = f64>, scale: Scale) -> Self {
        let Self { range: Range { start, end }, is_whole, .. } = Self::tight(values, scale);
        let room = (end / start).powf(0.05).max(1.1);
        let range = if scale == Scale::Log { start / room..end * room } else { 0.0..end * 1.06 };
        Self::with_round_ticks(range, scale, is_whole)
    }

    fn with_round_ticks(range: Range<f64>, scale: Scale, is_whole: bool) -> Self {
        let ticks = match scale {
            Scale::Log if range.end / range.start > 5.0 => log_ticks(&range),
            _ => linear_ticks(&range, if is_whole { 1.0 } else { 0.0 }),
        };
        Self { range, scale, is_whole, ticks }
    }

    /// Returns this axis with the rising `ticks` in place of the ticks at round numbers, unless two of them
    /// are so close that their labels would overlap.
    pub fn with_ticks_if_spread_out(self, ticks: Vec<f64>) -> Self {
        let percent = |tick: &f64| self.map(tick, (0, 100));
        let is_spread_out = ticks.windows(2).all(|pair| percent(&pair[1]) - percent(&pair[0]) >= 6);
        if is_spread_out { Self { ticks, ..self } } else { self }
    }
}

/// Returns evenly spaced ticks that cut a range into at most eight steps. The step is 1, 2 or 5
/// times a power of ten, and at least `least_step`.
fn linear_ticks(&Range { start, end }: &Range<f64>, least_step: f64) -> Vec<f64> {
    let power = 10f64.powf(((end - start) / 8.0).log10().floor());
    let mut steps = [1.0, 2.0, 5.0].into_iter().map(|digit| digit * power);
    let step = steps.find(|step| (end - start) / step <= 8.0).unwrap_or(10.0 * power);
    let step = step.max(least_step);
    let first = (start / step).ceil();
    (0..10).map(|index| (first + f64::from(index)) * step).filter(|&tick| tick <= end).collect()
}

/// Returns ticks at powers of ten, with some left out if there would be over about ten. A range of
/// under three decades also gets ticks at 2 and 5 times each power.
fn log_ticks(range: &Range<f64>) -> Vec<f64> {
    let decades = (range.end / range.start).log10();
    let digits: &[f64] = if decades < 3.0 { &[1.0, 2.0, 5.0] } else { &[1.0] };
    (range.start.log10().floor() as i32..=range.end.log10() as i32)
        .filter(|power| power % (decades / 10.0).ceil() as i32 == 0)
        .flat_map(|power| digits.iter().map(move |digit| digit * 10f64.powi(power)))
        .filter(|tick| range.contains(tick))
        .collect()
}

impl Ranged for ChartAxis {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, (from, to): (i32, i32)) -> i32 {
        let place = |value: f64| if self.scale == Scale::Log { value.ln() } else { value };
        let (start, end) = (place(self.range.start), place(self.range.end));
        let share = ((place(*value) - start) / (end - start)).clamp(0.0, 1.0);
        from + (share * f64::from(to - from)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        if hint.weight().allow_light_points() { Vec::new() } else { self.ticks.clone() }
    }

    fn range(&self) -> Range<f64> {
        self.range.clone()
    }
}

impl ValueFormatter<f64> for ChartAxis {
    /// Formats a tick's label, with an SI prefix such as `k` or `M` if the axis reaches 100,000.
    fn format_ext(&self, value: &f64) -> String {
        let thousands = match self.range.end < 1e5 {
            true => 0,
            false => (value.log10() + 1e-9) as usize / 3,
        };
        let digits = format!("{:.13}", value / 1e3f64.powi(thousands as i32));
        let digits = digits.trim_end_matches('0').trim_end_matches('.');
        match ["", "k", "M", "G", "T", "P", "E"].get(thousands) {
            Some(prefix) if digits.len() <= 5 && thousands > 0 => format!("{digits} {prefix}"),
            Some(_) if thousands == 0 => (*value as f32).to_string(),
            // Ticks that are close together far from 0 need all their digits.
            Some(_) => format!("{value:.0}"),
            None => format!("{value:.1e}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ticks_are_round_and_distinct() {
        let labels = |range: Range<f64>, scale| {
            let axis = ChartAxis::tight([range.start, range.end].into_iter(), scale);
            axis.ticks.iter().map(|tick| axis.format_ext(tick)).collect::<Vec<_>>().join(", ")
        };
        assert_eq!(ChartAxis::padded([0.0, 1.0].into_iter(), Scale::Linear).ticks, [0.0, 1.0]);
        assert_eq!(labels(0.0..2.0, Scale::Linear), "0, 1, 2");
        assert_eq!(labels(0.0..0.045, Scale::Linear), "0, 0.01, 0.02, 0.03, 0.04");
        assert_eq!(labels(3e4..6e5, Scale::Log), "50 k, 100 k, 200 k, 500 k");
        assert_eq!(labels(2e-4..3.0, Scale::Log), "0.001, 0.01, 0.1, 1");
        assert_eq!(labels(1e12..1e12 + 2.0, Scale::Linear), "1 T, 1000000000001, 1000000000002");
    }
}
