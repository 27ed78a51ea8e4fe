//! Thins the history of a population, over any number of generations, to a few thousand points for
//! a chart.

use crate::chart::{Line, LineChart, Scale};
use std::io;

/// The precision of the buckets into which generations are sorted, to thin the points of a plot.
/// Generations share a bucket if their distances from the first generation agree in this many
/// leading bits, which is fine enough for a linear axis and for a logarithmic one.
const BUCKET_BITS: u32 = 9;

/// A generation and its population.
pub type Point = (u64, f64);

/// A thinned history of a population. It sorts generations into buckets that widen with time, and
/// keeps the lowest and highest point of each bucket, and the very last point.
#[derive(Default)]
pub struct Trend {
    /// The lowest and the highest point of each bucket (range of generations), in the order of the
    /// buckets.
    buckets: Vec<[Point; 2]>,
    last: Option<Point>,
}

impl Trend {
    /// Records a point, whose generation must be later than those before. Adding all the
    /// [`points`](Self::points) of a trend to an empty one recreates that trend.
    pub fn add(&mut self, point: Point) {
        let first = self.buckets.first().map_or(point.0, |[lowest, _]| lowest.0);
        let bucket = |(generation, _): Point| {
            let distance = generation.saturating_sub(first);
            let dropped = (u64::BITS - distance.leading_zeros()).saturating_sub(BUCKET_BITS);
            distance >> dropped << dropped
        };
        match self.buckets.last_mut().filter(|[lowest, _]| bucket(*lowest) == bucket(point)) {
            Some([lowest, _]) if point.1 < lowest.1 => *lowest = point,
            Some([_, highest]) if point.1 > highest.1 => *highest = point,
            Some(_) => {}
            None => self.buckets.push([point; 2]),
        }
        self.last = Some(point);
    }

    /// Returns the points that were kept, in the order of their generations.
    pub fn points(&self) -> Vec<Point> {
        let mut points: Vec<_> = self.buckets.iter().flatten().copied().chain(self.last).collect();
        points.sort_by_key(|&(generation, _)| generation);
        points.dedup();
        points
    }

    /// Draws the population against the generation, and returns the text of an SVG file.
    pub fn svg(&self, subtitle: String) -> io::Result<String> {
        let points: Vec<_> = self.points().into_iter().map(|(x, y)| (x as f64, y)).collect();
        LineChart {
            title: "Population".to_owned(),
            subtitle,
            x: ("generation".to_owned(), Scale::Linear),
            y: ("live cells".to_owned(), best_scale(&points)),
            lines: vec![Line { points, ..Line::default() }],
        }
        .svg()
    }
}

/// Chooses the scale of the population's axis. It is logarithmic if most of the curve would lie
/// flat along the bottom of a linear one, and the population is never 0.
fn best_scale(points: &[(f64, f64)]) -> Scale {
    let (Some(first), Some(last)) = (points.first(), points.last()) else { return Scale::Linear };
    let highest = points.iter().map(|point| point.1).fold(0.0, f64::max);
    let low_stretches = points.windows(2).filter(|pair| pair[1].1 < highest / 5.0);
    let low: f64 = low_stretches.map(|pair| pair[1].0 - pair[0].0).sum();
    let is_flat = low > 0.6 * (last.0 - first.0) && points.iter().all(|point| point.1 > 0.0);
    if is_flat { Scale::Log } else { Scale::Linear }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn trend(points: impl IntoIterator<Item = Point>) -> Trend {
        let mut trend = Trend::default();
        points.into_iter().for_each(|point| trend.add(point));
        trend
    }

    #[test]
    fn a_spike_survives_the_thinning_and_so_does_a_break() {
        let point = |at: u64| (at + 7, if at == 654_321 { 1e6 } else { (at * at % 1009) as f64 });
        let whole = trend((0..1_000_000).map(point)).points();
        assert!(whole.len() < 8000 && whole.contains(&point(654_321)));
        let saved = trend((0..300_001).map(point)).points();
        assert_eq!(trend(saved.into_iter().chain((300_001..1_000_000).map(point))).points(), whole);
    }

    #[test]
    fn a_decay_is_drawn_on_a_log_scale_and_steady_growth_is_not() {
        let scale = |population: fn(f64) -> f64| {
            best_scale(&(1..100).map(f64::from).map(|x| (x, population(x))).collect::<Vec<_>>())
        };
        assert_eq!([scale(|x| 1e6 / x), scale(|x| 5.0 * x)], [Scale::Log, Scale::Linear]);
    }
}
