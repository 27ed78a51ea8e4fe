//! The drawing: a line of status, the cells at two pixels to a character, and a line of keys.

use super::controls::Controls;
use super::worker::Picture;
use ratatui::Frame;
use ratatui::buffer::Cell;
use ratatui::layout::{Constraint, Layout, Size};
use ratatui::style::{Color, Stylize};
use ratatui::widgets::Paragraph;
use swarlife_formats::Bounds;
use swarlife_formats::WorldRule;
use swarlife_pictures::raster::{SHADES, colour};
use swarlife_universe::shared::words::{grouped, scaled, world_name};

const KEYS: &str = " q quit  space pause  n step  [ ] speed  + - zoom  arrows pan  f fit";
/// What is beyond the edges of a board.
const OUTSIDE: [u8; 3] = [58, 58, 58];

#[derive(Clone, Copy)]
enum Colours {
    None,
    Indexed,
    True,
}

pub struct Screen {
    world: String,
    bounds: Option<Bounds>,
    colours: Colours,
}

pub fn pixels(terminal: Size) -> (usize, usize) {
    (terminal.width.into(), 2 * usize::from(terminal.height.saturating_sub(2)))
}

impl Screen {
    pub fn new(rule: WorldRule, bounds: Option<Bounds>) -> Self {
        let variable = |name| std::env::var(name).unwrap_or_default();
        let colours = match variable("COLORTERM").as_str() {
            _ if !variable("NO_COLOR").is_empty() => Colours::None,
            "truecolor" | "24bit" => Colours::True,
            _ => Colours::Indexed,
        };
        let world = world_name(bounds);
        Self { world: format!("{world} {rule}"), bounds, colours }
    }

    pub fn draw(&self, frame: &mut Frame<'_>, controls: &Controls, picture: Option<&Picture>) {
        let rows = [Constraint::Length(1), Constraint::Fill(1), Constraint::Length(1)];
        let [top, middle, bottom] = Layout::vertical(rows).areas(frame.area());
        let mut status = self.status(controls, picture);
        // A field that does not fit is left out, since a number that is cut short would mislead.
        while status.chars().count() > top.width.into()
            && let Some(last) = status.rfind(" │")
        {
            status.truncate(last);
        }
        frame.render_widget(Paragraph::new(status).reversed(), top);
        frame.render_widget(Paragraph::new(KEYS).reversed(), bottom);
        let Some(picture) = picture else { return };
        for place in middle.positions() {
            let (x, y) = (usize::from(place.x), 2 * usize::from(place.y - middle.y));
            let shades = [y, y + 1].map(|y| self.shade(picture, x, y));
            self.paint(&mut frame.buffer_mut()[place], shades);
        }
    }

    fn status(&self, controls: &Controls, picture: Option<&Picture>) -> String {
        let Some(picture) = picture else { return format!(" {}", self.world) };
        let incoming = 1u64 << controls.speed;
        let incoming =
            if incoming < 10_000 { incoming.to_string() } else { scaled(incoming as f64) };
        let speed = match picture.limited_rate {
            _ if controls.is_paused => format!("paused, {incoming}/s"),
            Some(rate) => format!("{}/s of {incoming}/s", scaled(rate)),
            None => format!("{incoming}/s"),
        };
        let (generation, population) = (grouped(picture.generation), grouped(picture.population));
        let scale = format!("{}:{}", controls.magnification(), controls.view().side);
        let (x, y) = controls.centre;
        format!(
            " gen {generation} │ pop {population} │ {speed} │ {scale} at {x},{y} │ {}",
            self.world
        )
    }

    /// None outside the board.
    fn shade(&self, picture: &Picture, x: usize, y: usize) -> Option<u8> {
        let view = picture.request.view;
        let [column, row] = [x, y].map(|pixel| pixel / picture.request.magnification);
        let is_within = |start: i64, pixel: usize, length: usize| {
            let side = i128::from(view.side);
            (1 - side..length as i128).contains(&(i128::from(start) + pixel as i128 * side))
        };
        let is_inside = self.bounds.is_none_or(|board| {
            is_within(view.left, column, board.width) && is_within(view.top, row, board.height)
        });
        let is_known = column < view.columns && row < view.rows;
        is_inside.then(|| if is_known { picture.shades[row * view.columns + column] } else { 0 })
    }

    fn paint(&self, cell: &mut Cell, shades: [Option<u8>; 2]) {
        let [upper, lower] = shades.map(|shade| shade.map_or(OUTSIDE, colour));
        let [upper, lower] = match self.colours {
            Colours::True => [upper, lower].map(|[red, green, blue]| Color::Rgb(red, green, blue)),
            Colours::Indexed => [upper, lower].map(indexed),
            Colours::None => {
                cell.set_char(glyph(shades));
                return;
            }
        };
        cell.set_char('▀').set_fg(upper).set_bg(lower);
    }
}

/// The nearest of a terminal's cube of 6x6x6 colours, or of its greys for what is dark.
fn indexed(colour: [u8; 3]) -> Color {
    let [red, green, blue] = colour.map(|part| part.saturating_sub(35) / 40);
    match (red, green, blue) {
        (0, 0, 0) => Color::Indexed(232 + colour[1].saturating_sub(8) / 10),
        _ => Color::Indexed(16 + 36 * red + 6 * green + blue),
    }
}

/// Without colours: half blocks for whole cells, and shaded blocks for densities.
fn glyph(shades: [Option<u8>; 2]) -> char {
    const FULL: u8 = SHADES - 1;
    match shades.map(Option::unwrap_or_default) {
        _ if shades == [None; 2] => '·',
        [0, 0] => ' ',
        [FULL, 0] => '▀',
        [0, FULL] => '▄',
        [upper, lower] => ['░', '░', '▒', '▓', '█'][usize::from(upper + lower) * 5 / 128],
    }
}
