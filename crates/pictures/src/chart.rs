//! Draws line charts and dot charts as SVG. Each has a light background of its own, so it is
//! legible on any page.

pub use crate::axis::Scale;

use crate::axis::ChartAxis;
use plotters::coord::Shift;
use plotters::coord::ranged1d::{BoldPoints, ValueFormatter};
use plotters::element::DashedPathElement;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use std::error::Error;
use std::io;

/// The width of every chart, in pixels.
const WIDTH: u32 = 820;
const HEADING_HEIGHT: u32 = 62;
const PAPER: RGBColor = RGBColor(252, 252, 250);
const INK: RGBColor = RGBColor(31, 35, 40);
const SOFT_INK: RGBColor = RGBColor(89, 99, 110);
const GRID: RGBColor = RGBColor(224, 227, 231);
/// The palette for lines and dots. The first seven colours are Okabe and Ito's, which colour-blind
/// readers can tell apart too.
const COLOURS: [RGBColor; 15] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(40, 40, 40),
    RGBColor(150, 150, 150),
    RGBColor(120, 70, 170),
    RGBColor(130, 90, 50),
    RGBColor(200, 20, 60),
    RGBColor(140, 190, 40),
    RGBColor(20, 30, 130),
    RGBColor(240, 60, 220),
    RGBColor(0, 90, 70),
];

type SvgArea<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type DrawResult = Result<(), Box<dyn Error>>;

/// Returns a style for text of `size` pixels, which is centred vertically and aligned by `anchor`.
fn text_style(size: u32, colour: &RGBColor, anchor: HPos) -> TextStyle<'static> {
    // The backend shrinks every font by this factor.
    let font = ("sans-serif", f64::from(size) * 1.24).into_font();
    font.color(colour).pos(Pos::new(anchor, VPos::Center))
}

/// Returns the label of an axis, with a note if its scale is logarithmic.
fn axis_label((label, scale): &(String, Scale)) -> String {
    if *scale == Scale::Log { format!("{label} (log scale)") } else { label.clone() }
}

/// Returns the SVG of a chart with a title and subtitle, under which `draw` fills an area that is
/// `height` pixels high.
fn render_svg(
    [title, subtitle]: [&str; 2],
    height: u32,
    draw: impl FnOnce(&SvgArea<'_>) -> DrawResult,
) -> io::Result<String> {
    let mut svg = String::new();
    let whole = |svg: &mut String| -> DrawResult {
        let page = SVGBackend::with_string(svg, (WIDTH, HEADING_HEIGHT + height));
        let page = page.into_drawing_area();
        page.fill(&PAPER)?;
        page.draw_text(title, &text_style(18, &INK, HPos::Left), (20, 24))?;
        page.draw_text(subtitle, &text_style(13, &SOFT_INK, HPos::Left), (20, 47))?;
        draw(&page.margin(HEADING_HEIGHT, 0, 0, 0))?;
        Ok(page.present()?)
    };
    whole(&mut svg).map_err(|error| io::Error::other(error.to_string()))?;
    Ok(spell_out_controls(&svg))
}

/// Replaces the characters in `svg` that XML forbids or that cannot be seen with escapes such as
/// `\u{1b}`. They can only have come from a label, in which the backend escapes just the markup.
fn spell_out_controls(svg: &str) -> String {
    let mut text = String::with_capacity(svg.len());
    for character in svg.chars() {
        let is_control = character.is_control() && character != '\n';
        match is_control || matches!(character, '\u{FFFE}' | '\u{FFFF}') {
            true => text.extend(character.escape_default()),
            false => text.push(character),
        }
    }
    text
}

/// A series of points in a [`LineChart`].
#[derive(Default)]
pub struct Line {
    /// The name in the legend. Leave it empty for the only line of a chart, which needs no legend.
    pub name: String,
    /// An index into the palette, which wraps around.
    pub colour: usize,
    pub points: Vec<(f64, f64)>,
    /// The distance that each point's error bar reaches up and down. Empty for no bars.
    pub errors: Vec<f64>,
    /// Whether the line is only a dashed guide, with no marks and no entry in the legend.
    pub is_dashed: bool,
}

impl Line {
    /// Returns the x, the bottom and the top of each error bar.
    fn error_bars(&self) -> impl Iterator<Item = (f64, f64, f64)> {
        self.points.iter().zip(&self.errors).map(|(&(x, y), error)| (x, y - error, y + error))
    }
}

/// A chart of one or more lines over shared axes.
pub struct LineChart {
    pub title: String,
    pub subtitle: String,
    /// The label and scale of the horizontal axis.
    pub x: (String, Scale),
    /// The label and scale of the vertical axis.
    pub y: (String, Scale),
    pub lines: Vec<Line>,
}

impl LineChart {
    /// Draws the chart, and returns the text of an SVG file.
    pub fn svg(&self) -> io::Result<String> {
        render_svg([&self.title, &self.subtitle], 380, |area| self.draw(area))
    }

    fn draw(&self, area: &SvgArea<'_>) -> DrawResult {
        let points = || self.lines.iter().flat_map(|line| &line.points);
        let has_legend = self.lines.iter().any(|line| !line.name.is_empty());
        let mut xs: Vec<f64> = points().map(|point| point.0).collect();
        xs.sort_by(f64::total_cmp);
        xs.dedup();
        let has_marks = xs.len() <= 12;
        let x = ChartAxis::tight(xs.iter().copied(), self.x.1);
        let x = if has_marks && has_legend { x.with_ticks_if_spread_out(xs) } else { x };
        let bar_ends =
            self.lines.iter().flat_map(Line::error_bars).flat_map(|(_, low, high)| [low, high]);
        let y = ChartAxis::padded(points().map(|point| point.1).chain(bar_ends), self.y.1);
        let mut chart = ChartBuilder::on(area)
            .margin(10)
            .margin_right(if has_legend { 150 } else { 60 })
            .x_label_area_size(48)
            .y_label_area_size(80)
            .build_cartesian_2d(x, y)?;
        chart
            .configure_mesh()
            .bold_line_style(GRID)
            .axis_style(SOFT_INK)
            .label_style(text_style(13, &INK, HPos::Left))
            .x_desc(axis_label(&self.x))
            .y_desc(axis_label(&self.y))
            .draw()?;
        for line in self.lines.iter().filter(|line| line.is_dashed) {
            let colour = COLOURS[line.colour % COLOURS.len()];
            chart.draw_series(DashedLineSeries::new(line.points.clone(), 6, 5, colour.into()))?;
        }
        for (line, y) in self.lines.iter().filter(|line| !line.is_dashed).zip((24..).step_by(24)) {
            let colour = COLOURS[line.colour % COLOURS.len()];
            let dot = |&point: &(f64, f64)| Circle::new(point, 4, colour.filled());
            chart.draw_series(LineSeries::new(line.points.clone(), colour.stroke_width(2)))?;
            chart.draw_series(line.points.iter().filter(|_| has_marks).map(dot))?;
            for (x, low, high) in line.error_bars() {
                let cap =
                    |y| EmptyElement::at((x, y)) + PathElement::new([(-5, 0), (5, 0)], colour);
                chart.draw_series([PathElement::new([(x, low), (x, high)], colour)])?;
                chart.draw_series([cap(low), cap(high)])?;
            }
            if has_legend {
                let x = WIDTH as i32 - 125;
                area.draw(&Circle::new((x, y), 5, colour.filled()))?;
                area.draw_text(&line.name, &text_style(13, &INK, HPos::Left), (x + 12, y))?;
            }
        }
        Ok(())
    }
}

/// The symbol that shows a value in a [`DotChart`].
#[derive(Clone, Copy, PartialEq)]
pub enum Mark {
    /// A filled circle.
    Solid,
    /// A ring.
    Hollow,
    /// An arrow from the value to the end of the axis, for a value that is only a lower bound.
    AtLeast,
    /// An upright bar, for a theoretical maximum rather than a measurement.
    Limit,
}

impl Mark {
    /// Draws the mark at a pixel, and returns the x after which its text can follow. An arrow
    /// extends to `right`.
    fn draw(
        self,
        area: &SvgArea<'_>,
        (x, y): (i32, i32),
        right: i32,
        colour: RGBColor,
    ) -> Result<i32, Box<dyn Error>> {
        match self {
            Self::Solid | Self::Hollow => area.draw(&Circle::new((x, y), 6, colour.filled()))?,
            Self::Limit => {
                area.draw(&Rectangle::new([(x - 2, y - 8), (x + 2, y + 8)], INK.filled()))?
            }
            Self::AtLeast => {
                let shaft = [(x, y), (right - 8, y)];
                let head = [(right, y), (right - 10, y - 5), (right - 10, y + 5)];
                area.draw(&DashedPathElement::new(shaft, 5, 4, colour.stroke_width(2)))?;
                area.draw(&Polygon::new(head, colour.filled()))?;
                return Ok(right - 5);
            }
        }
        if self == Self::Hollow {
            area.draw(&Circle::new((x, y), 4, PAPER.filled()))?;
        }
        Ok(x)
    }
}

/// A row of a [`DotChart`].
pub struct Dot {
    /// The name at the left of the row.
    pub label: String,
    pub value: f64,
    /// The value as it is printed beside the mark, such as `1.20 ms`.
    pub text: String,
    /// An index into the palette, which wraps around.
    pub colour: usize,
    pub mark: Mark,
}

/// A chart with one labelled value in each row. It has dots in place of bars, since on a
/// logarithmic axis a bar's length would mean nothing.
pub struct DotChart {
    pub title: String,
    pub subtitle: String,
    /// The label and scale of the horizontal axis.
    pub x: (String, Scale),
    /// The groups of rows from top to bottom, each with its heading.
    pub groups: Vec<(String, Vec<Dot>)>,
}

impl DotChart {
    const ROW_HEIGHT: i32 = 19;
    const GROUP_GAP: i32 = 32;
    const AXIS_HEIGHT: i32 = 56;

    /// Draws the chart, and returns the text of an SVG file.
    pub fn svg(&self) -> io::Result<String> {
        let rows: usize = self.groups.iter().map(|(_, dots)| dots.len()).sum();
        let bottom = Self::GROUP_GAP * self.groups.len() as i32 + Self::ROW_HEIGHT * rows as i32;
        render_svg([&self.title, &self.subtitle], (bottom + Self::AXIS_HEIGHT) as u32, |area| {
            self.draw(area, bottom)
        })
    }

    /// Draws the rows from the top of `area` down to the pixel row `bottom`, and the axis below
    /// that.
    fn draw(&self, area: &SvgArea<'_>, bottom: i32) -> DrawResult {
        let values = self.groups.iter().flat_map(|(_, dots)| dots).map(|dot| dot.value);
        let axis = ChartAxis::padded(values, self.x.1);
        // The x of the axis's two ends, in pixels.
        let span = (165, WIDTH as i32 - 80);
        let ticks = axis.key_points(BoldPoints(usize::MAX));
        let label_style = text_style(13, &INK, HPos::Right);
        let value_style = text_style(12, &SOFT_INK, HPos::Left);
        let mut y = 0;
        for (heading, dots) in &self.groups {
            let plain = text_style(13, &INK, HPos::Left);
            let bold = TextStyle { font: plain.font.style(FontStyle::Bold), ..plain };
            area.draw_text(heading, &bold, (20, y + 18))?;
            y += Self::GROUP_GAP;
            let group_bottom = y + Self::ROW_HEIGHT * dots.len() as i32;
            for x in ticks.iter().map(|tick| axis.map(tick, span)) {
                area.draw(&PathElement::new([(x, y), (x, group_bottom)], GRID))?;
            }
            for dot in dots {
                let (x, middle) = (axis.map(&dot.value, span), y + Self::ROW_HEIGHT / 2);
                let colour = COLOURS[dot.colour % COLOURS.len()];
                area.draw_text(&dot.label, &label_style, (span.0 - 10, middle))?;
                area.draw(&PathElement::new([(span.0, middle), (x, middle)], GRID))?;
                let end = dot.mark.draw(area, (x, middle), span.1 + 8, colour)?;
                area.draw_text(&dot.text, &value_style, (end + 11, middle))?;
                y += Self::ROW_HEIGHT;
            }
        }
        let centred = text_style(13, &INK, HPos::Center);
        for tick in &ticks {
            area.draw_text(&axis.format_ext(tick), &centred, (axis.map(tick, span), bottom + 14))?;
        }
        Ok(area.draw_text(&axis_label(&self.x), &centred, ((span.0 + span.1) / 2, bottom + 36))?)
    }
}
