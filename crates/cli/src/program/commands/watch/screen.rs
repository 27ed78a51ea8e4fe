//! Drawing the screen: a status line, the cells at two pixels to a character, and a line of keys.

use super::controls::Controls;
use super::footer::{HELP, footer};
use super::session::{Focus, Session};
use super::worker::RenderedView;
use ratatui::Frame;
use ratatui::buffer::Cell;
use ratatui::layout::{Constraint, Layout, Size};
use ratatui::style::{Color, Style, Stylize};
use ratatui::widgets::Paragraph;
use swarlife_formats::Bounds;
use swarlife_formats::WorldRule;
use swarlife_pictures::raster::{SHADES, colour};
use swarlife_universe::printing::{grouped, scaled};
use swarlife_universe::world_names::world_name;

/// The RGB colour of the space beyond the edges of a board.
const OUTSIDE: [u8; 3] = [58, 58, 58];

/// The appearance of one pixel of the display.
#[derive(Clone, Copy)]
struct Pixel {
    /// The brightness that shows the density of live cells, for a terminal without colours.
    shade: u8,
    colour: [u8; 3],
}

/// The colours that the terminal can show.
#[derive(Clone, Copy)]
enum Colours {
    /// No colours, because `NO_COLOR` is set.
    None,
    /// The palette of 256 colours.
    Indexed,
    /// 24-bit RGB colours.
    True,
}

/// The painter of the terminal, with the facts about the world and the terminal that never change.
pub struct Screen {
    /// The description of the world and its rule, for the status line.
    world: String,
    bounds: Option<Bounds>,
    colours: Colours,
    /// The RGB colour of empty space.
    background: [u8; 3],
}

/// Returns the width and height in pixels that a terminal of this size has for the cells. Each
/// character is two pixels high, and two lines are taken by text.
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
        let background = if rule.rule.states() > 2 { rule.rule.colour(0) } else { colour(0) };
        Self { world: format!("{world} {rule}"), bounds, colours, background }
    }

    /// Draws the whole screen. `picture` is `None` until the worker thread has sent its first one.
    pub fn draw(&self, frame: &mut Frame<'_>, session: &Session, picture: Option<&RenderedView>) {
        let controls = &session.controls;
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
        frame.render_widget(Paragraph::new(footer(session)).reversed(), bottom);
        if session.focus == Focus::Help {
            return frame.render_widget(Paragraph::new(HELP), middle);
        }
        let Some(picture) = picture else { return };
        for place in middle.positions() {
            let (x, y) = (usize::from(place.x), 2 * usize::from(place.y - middle.y));
            let pixels = [y, y + 1].map(|y| self.pixel(picture, x, y));
            let cell = &mut frame.buffer_mut()[place];
            if controls.cursor.is_some() && controls.cursor == controls.cell_at(place.x, place.y) {
                let is_alive = pixels[0].is_some_and(|pixel| pixel.shade > 0);
                cell.set_char(if place.x % 2 == 0 { '[' } else { ']' });
                cell.set_style(if is_alive { Style::new().reversed() } else { Style::new() });
            } else {
                self.paint(cell, pixels);
            }
        }
    }

    /// Returns the status line, with the most important fields first.
    fn status(&self, controls: &Controls, picture: Option<&RenderedView>) -> String {
        let Some(picture) = picture else { return format!(" {}", self.world) };
        let wanted = 1u64 << controls.speed;
        let wanted = if wanted < 10_000 { wanted.to_string() } else { scaled(wanted as f64) };
        let speed = match picture.limited_rate {
            _ if controls.is_paused => format!("paused, {wanted}/s"),
            Some(rate) => format!("{}/s of {wanted}/s", scaled(rate)),
            None => format!("{wanted}/s"),
        };
        let (generation, population) = (grouped(picture.generation), grouped(picture.population));
        let scale = format!("{}:{}", controls.magnification(), controls.view().side);
        let (x, y) = controls.cursor.unwrap_or(controls.centre);
        format!(
            " gen {generation} │ pop {population} │ {speed} │ {scale} at {x},{y} │ {}",
            self.world
        )
    }

    /// Returns the display pixel at (`x`, `y`), or `None` if it is outside the board.
    fn pixel(&self, picture: &RenderedView, x: usize, y: usize) -> Option<Pixel> {
        let view = picture.request.view;
        let [column, row] = [x, y].map(|pixel| pixel / picture.request.magnification);
        let is_within = |start: i64, pixel: usize, length: usize| {
            let side = i128::from(view.side);
            (1 - side..length as i128).contains(&(i128::from(start) + pixel as i128 * side))
        };
        let is_inside = self.bounds.is_none_or(|board| {
            is_within(view.left, column, board.width) && is_within(view.top, row, board.height)
        });
        if column >= view.columns || row >= view.rows {
            return is_inside.then_some(Pixel { shade: 0, colour: self.background });
        }
        let index = row * view.columns + column;
        is_inside.then(|| Pixel { shade: picture.shades[index], colour: picture.colours[index] })
    }

    /// Paints one character with its upper and lower pixels. `None` is outside the board.
    fn paint(&self, cell: &mut Cell, pixels: [Option<Pixel>; 2]) {
        let [upper, lower] = pixels.map(|pixel| pixel.map_or(OUTSIDE, |pixel| pixel.colour));
        let [upper, lower] = match self.colours {
            Colours::True => [upper, lower].map(|[red, green, blue]| Color::Rgb(red, green, blue)),
            Colours::Indexed => [upper, lower].map(indexed),
            Colours::None => {
                cell.set_char(glyph(pixels.map(|pixel| Some(pixel?.shade))));
                return;
            }
        };
        cell.set_char('▀').set_fg(upper).set_bg(lower);
    }
}

/// Converts an RGB colour to the nearest in the terminal's 6x6x6 colour cube, or to one of its
/// greys if the colour is dark.
fn indexed(colour: [u8; 3]) -> Color {
    let [red, green, blue] = colour.map(|part| part.saturating_sub(35) / 40);
    match (red, green, blue) {
        (0, 0, 0) => Color::Indexed(232 + colour[1].saturating_sub(8) / 10),
        _ => Color::Indexed(16 + 36 * red + 6 * green + blue),
    }
}

/// Returns the character that shows an upper and a lower pixel without colours: half blocks for
/// whole cells, shaded blocks for densities, and a dot outside the board.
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
