//! Charts as SVG. Each has a light background of its own, so it is legible on any page.

pub use crate::axis::Scale;

use crate::axis::Axis;
use plotters::coord::Shift;
use plotters::coord::ranged1d::{BoldPoints, ValueFormatter};
use plotters::element::DashedPathElement;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use std::error::Error;
use std::io;

const WIDTH: u32 = 820;
const HEADING_HEIGHT: u32 = 62;
const PAPER: RGBColor = RGBColor(252, 252, 250);
const INK: RGBColor = RGBColor(31, 35, 40);
const SOFT_INK: RGBColor = RGBColor(89, 99, 110);
const GRID: RGBColor = RGBColor(224, 227, 231);
/// The first seven are Okabe and Ito's, which differ for the colour-blind too.
const COLOURS: [RGBColor; 10] = [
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
];

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn = Result<(), Box<dyn Error>>;

fn text(size: u32, colour: &RGBColor, anchor: HPos) -> TextStyle<'static> {
    // The backend shrinks every font by this factor.
    let font = ("sans-serif", f64::from(size) * 1.24).into_font();
    font.color(colour).pos(Pos::new(anchor, VPos::Center))
}

fn described((label, scale): &(String, Scale)) -> String {
    if *scale == Scale::Log { format!("{label} (log scale)") } else { label.clone() }
}

/// Lets `draw` fill `height` pixels under a heading.
fn card(
    [title, subtitle]: [&str; 2],
    height: u32,
    draw: impl FnOnce(&Area<'_>) -> Drawn,
) -> io::Result<String> {
    let mut svg = String::new();
    let whole = |svg: &mut String| -> Drawn {
        let page = SVGBackend::with_string(svg, (WIDTH, HEADING_HEIGHT + height));
        let page = page.into_drawing_area();
        page.fill(&PAPER)?;
        page.draw_text(title, &text(18, &INK, HPos::Left), (20, 24))?;
        page.draw_text(subtitle, &text(13, &SOFT_INK, HPos::Left), (20, 47))?;
        draw(&page.margin(HEADING_HEIGHT, 0, 0, 0))?;
        Ok(page.present()?)
    };
    whole(&mut svg).map_err(|error| io::Error::other(error.to_string()))?;
    Ok(svg)
}

#[derive(Default)]
pub struct Line {
    /// Empty for the only line of a chart.
    pub name: String,
    pub colour: usize,
    pub points: Vec<(f64, f64)>,
    /// For each point, how far its error bar reaches up and down. Empty for no bars.
    pub errors: Vec<f64>,
    /// A dashed line is only a guide, with no marks and no name.
    pub is_dashed: bool,
}

impl Line {
    /// Each as its x, its bottom and its top.
    fn bars(&self) -> impl Iterator<Item = (f64, f64, f64)> {
        self.points.iter().zip(&self.errors).map(|(&(x, y), error)| (x, y - error, y + error))
    }
}

pub struct LineChart {
    pub title: String,
    pub subtitle: String,
    /// Each axis has a label and a scale.
    pub x: (String, Scale),
    pub y: (String, Scale),
    pub lines: Vec<Line>,
}

impl LineChart {
    pub fn svg(&self) -> io::Result<String> {
        card([&self.title, &self.subtitle], 380, |area| self.draw(area))
    }

    fn draw(&self, area: &Area<'_>) -> Drawn {
        let points = || self.lines.iter().flat_map(|line| &line.points);
        let has_legend = self.lines.iter().any(|line| !line.name.is_empty());
        let mut places: Vec<f64> = points().map(|point| point.0).collect();
        places.sort_by(f64::total_cmp);
        places.dedup();
        let (has_marks, x) = (places.len() <= 12, Axis::tight(places.iter().copied(), self.x.1));
        let x = if has_marks && has_legend { x.ticked_at(places) } else { x };
        let bar_ends =
            self.lines.iter().flat_map(Line::bars).flat_map(|(_, low, high)| [low, high]);
        let mut chart = ChartBuilder::on(area)
            .margin(10)
            .margin_right(if has_legend { 150 } else { 60 })
            .x_label_area_size(48)
            .y_label_area_size(80)
            .build_cartesian_2d(
                x,
                Axis::roomy(points().map(|point| point.1).chain(bar_ends), self.y.1),
            )?;
        chart
            .configure_mesh()
            .bold_line_style(GRID)
            .axis_style(SOFT_INK)
            .label_style(text(13, &INK, HPos::Left))
            .x_desc(described(&self.x))
            .y_desc(described(&self.y))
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
            for (x, low, high) in line.bars() {
                let cap =
                    |y| EmptyElement::at((x, y)) + PathElement::new([(-5, 0), (5, 0)], colour);
                chart.draw_series([PathElement::new([(x, low), (x, high)], colour)])?;
                chart.draw_series([cap(low), cap(high)])?;
            }
            if has_legend {
                let x = WIDTH as i32 - 125;
                area.draw(&Circle::new((x, y), 5, colour.filled()))?;
                area.draw_text(&line.name, &text(13, &INK, HPos::Left), (x + 12, y))?;
            }
        }
        Ok(())
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Mark {
    Solid,
    Hollow,
    /// The value is only a lower bound. An arrow runs from there off the end of the axis.
    AtLeast,
    /// Nothing that was measured, but what could be at most.
    Limit,
}

impl Mark {
    /// Gives the x at which it ends.
    fn draw(
        self,
        area: &Area<'_>,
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
                area.draw(&DashedPathElement::new(
                    [(x, y), (right - 8, y)],
                    5,
                    4,
                    colour.stroke_width(2),
                ))?;
                area.draw(&Polygon::new(
                    [(right, y), (right - 10, y - 5), (right - 10, y + 5)],
                    colour.filled(),
                ))?;
                return Ok(right - 5);
            }
        }
        if self == Self::Hollow {
            area.draw(&Circle::new((x, y), 4, PAPER.filled()))?;
        }
        Ok(x)
    }
}

pub struct Dot {
    pub label: String,
    pub value: f64,
    /// The value in words.
    pub text: String,
    pub colour: usize,
    pub mark: Mark,
}

/// Dots in place of bars, since on a logarithmic axis a bar's length would mean nothing.
pub struct DotChart {
    pub title: String,
    pub subtitle: String,
    pub x: (String, Scale),
    /// Each has a heading.
    pub groups: Vec<(String, Vec<Dot>)>,
}

impl DotChart {
    const ROW: i32 = 19;
    const GROUP_GAP: i32 = 32;
    const AXIS: i32 = 56;

    pub fn svg(&self) -> io::Result<String> {
        let heights =
            self.groups.iter().map(|(_, dots)| Self::GROUP_GAP + Self::ROW * dots.len() as i32);
        let bottom: i32 = heights.sum();
        card([&self.title, &self.subtitle], (bottom + Self::AXIS) as u32, |area| {
            self.draw(area, bottom)
        })
    }

    fn draw(&self, area: &Area<'_>, bottom: i32) -> Drawn {
        let values = self.groups.iter().flat_map(|(_, dots)| dots).map(|dot| dot.value);
        let (axis, span) = (Axis::roomy(values, self.x.1), (165, WIDTH as i32 - 80));
        let ticks = axis.key_points(BoldPoints(usize::MAX));
        let mut y = 0;
        for (heading, dots) in &self.groups {
            let bold = text(13, &INK, HPos::Left);
            area.draw_text(
                heading,
                &TextStyle { font: bold.font.style(FontStyle::Bold), ..bold },
                (20, y + 18),
            )?;
            y += Self::GROUP_GAP;
            for x in ticks.iter().map(|tick| axis.map(tick, span)) {
                area.draw(&PathElement::new(
                    [(x, y), (x, y + Self::ROW * dots.len() as i32)],
                    GRID,
                ))?;
            }
            for dot in dots {
                let (x, middle) = (axis.map(&dot.value, span), y + Self::ROW / 2);
                let colour = COLOURS[dot.colour % COLOURS.len()];
                area.draw_text(&dot.label, &text(13, &INK, HPos::Right), (span.0 - 10, middle))?;
                area.draw(&PathElement::new([(span.0, middle), (x, middle)], GRID))?;
                let end = dot.mark.draw(area, (x, middle), span.1 + 8, colour)?;
                area.draw_text(&dot.text, &text(12, &SOFT_INK, HPos::Left), (end + 11, middle))?;
                y += Self::ROW;
            }
        }
        let centred = text(13, &INK, HPos::Center);
        for tick in &ticks {
            area.draw_text(&axis.format_ext(tick), &centred, (axis.map(tick, span), bottom + 14))?;
        }
        Ok(area.draw_text(&described(&self.x), &centred, ((span.0 + span.1) / 2, bottom + 36))?)
    }
}
