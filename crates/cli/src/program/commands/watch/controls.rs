//! The view and speed that the user controls with the keyboard.

use super::worker::ViewRequest;
use ratatui::crossterm::event::KeyCode;
use swarlife_core::{Area, Pattern, Viewport};

/// The range of zoom levels. A cell can be magnified to 2^2 pixels a side, and a pixel can cover up
/// to 2^60 cells a side.
const ZOOMS: std::ops::RangeInclusive<i32> = -2..=60;
/// The highest speed, as the base-2 logarithm of the generations a second.
const FASTEST: u32 = 60;

/// The state that the keys change: the position, zoom and speed of the view, and the cursor.
pub struct Controls {
    /// The area to fit in the view: the board, or on the infinite plane the latest bounding box.
    pub area: Area,
    pub is_paused: bool,
    /// The base-2 logarithm of the generations a second.
    pub speed: u32,
    /// The base-2 logarithm of the cells along a pixel's side. A negative zoom magnifies the cells.
    zoom: i32,
    /// The cell at the centre of the view.
    pub centre: (i64, i64),
    /// Whether the view follows `area`, so that all of it stays visible.
    is_fitting: bool,
    /// The width and height of the display, in pixels.
    pixels: (usize, usize),
    /// The number of single steps that the user has asked for so far.
    pub steps: u64,
    /// The cell that Enter draws on, or `None` unless the user is drawing.
    pub cursor: Option<(i64, i64)>,
}

impl Controls {
    pub fn new(area: Area, is_paused: bool) -> Self {
        let (centre, pixels, steps, cursor) = (area.middle(), (0, 0), 0, None);
        Self {
            area,
            is_paused,
            speed: 4,
            zoom: -1,
            centre,
            is_fitting: true,
            pixels,
            steps,
            cursor,
        }
    }

    /// Pauses, and shows the cursor in a view in which each cell can be pointed at. Returns the cursor.
    pub fn start_drawing(&mut self) -> (i64, i64) {
        self.is_paused = true;
        if self.zoom > -1 {
            self.zoom_by(-1 - self.zoom);
        }
        *self.cursor.get_or_insert(self.centre)
    }

    /// Returns the cell under the character in this `column` and `row` of the terminal, if it shows one.
    pub fn cell_at(&self, column: u16, row: u16) -> Option<(i64, i64)> {
        let (view, magnification) = (self.view(), self.magnification());
        // The first row is the status line.
        let y = 2 * usize::from(row.checked_sub(1)?) / magnification;
        let x = usize::from(column) / magnification;
        let along = |start: i64, pixel: usize| {
            let cell = start.saturating_add((pixel as i64).saturating_mul(view.side as i64));
            cell.clamp(-Pattern::REACH, Pattern::REACH)
        };
        (x < view.columns && y < view.rows).then(|| (along(view.left, x), along(view.top, y)))
    }

    /// Sets the display's size in pixels. If the view follows the area, it is fitted again when the
    /// size has changed or the area is no longer all visible.
    pub fn resize(&mut self, pixels: (usize, usize)) {
        let has_changed = std::mem::replace(&mut self.pixels, pixels) != pixels;
        // Fitting anew at every generation would make the picture tremble.
        if self.is_fitting && self.cursor.is_none() && (has_changed || !self.shows_area()) {
            self.fit();
        }
    }

    /// Returns whether all of `area` is within the view.
    fn shows_area(&self) -> bool {
        let (view, area) = (self.view(), self.area);
        let covers = |start: i64, pixels: usize, area_start: i64, length: u64| {
            let reach = i128::from(start) + pixels as i128 * i128::from(view.side);
            start <= area_start && i128::from(area_start) + i128::from(length) <= reach
        };
        area.width == 0
            || covers(view.left, view.columns, area.left, area.width)
                && covers(view.top, view.rows, area.top, area.height)
    }

    /// Centres the view on `area`, zooms out until all of it is visible, and keeps following it.
    fn fit(&mut self) {
        self.centre = self.area.middle();
        self.cursor = None;
        self.is_fitting = true;
        for zoom in -1..=*ZOOMS.end() {
            self.zoom = zoom;
            if self.shows_area() {
                break;
            }
        }
    }

    /// Returns the number of display pixels along one cell when zoomed in, and otherwise 1.
    pub fn magnification(&self) -> usize {
        1 << (-self.zoom).max(0)
    }

    /// Returns the region of the world that is visible, before magnification.
    pub fn view(&self) -> Viewport {
        let side: u64 = 1 << self.zoom.max(0);
        let [columns, rows] = [self.pixels.0, self.pixels.1].map(|it| it / self.magnification());
        // The view starts at a multiple of `side`, so that panning does not change which cells
        // share a pixel.
        let start = |centre: i64, pixels: usize| {
            let (side, pixels) = (i128::from(side), pixels as i128);
            let first = (2 * i128::from(centre) + side - pixels * side).div_euclid(2 * side);
            (first * side).max(i64::MIN.into()) as i64
        };
        let (left, top) = (start(self.centre.0, columns), start(self.centre.1, rows));
        Viewport { left, top, side, columns, rows }
    }

    /// Returns the request that tells the worker thread the current view and speed, for the world
    /// after `revision` edits.
    pub fn request(&self, revision: u64) -> ViewRequest {
        let rate = (!self.is_paused).then_some(1 << self.speed);
        ViewRequest {
            view: self.view(),
            magnification: self.magnification(),
            rate,
            steps: self.steps,
            revision,
        }
    }

    /// Applies a key press. Keys that have no meaning are ignored.
    pub fn press(&mut self, key: KeyCode) {
        match key {
            KeyCode::Char(' ' | 'p') => {
                self.is_paused = !self.is_paused;
                self.cursor = None;
            }
            KeyCode::Char('n' | '.') => {
                self.is_paused = true;
                self.steps += 1;
            }
            KeyCode::Char(']') => self.speed = FASTEST.min(self.speed + 1),
            KeyCode::Char('[') => self.speed = self.speed.saturating_sub(1),
            KeyCode::Char('+' | '=') => self.zoom_by(-1),
            KeyCode::Char('-' | '_') => self.zoom_by(1),
            KeyCode::Char('f') => self.fit(),
            KeyCode::Left | KeyCode::Char('h') => self.pan(-1, 0),
            KeyCode::Right | KeyCode::Char('l') => self.pan(1, 0),
            KeyCode::Up | KeyCode::Char('k') => self.pan(0, -1),
            KeyCode::Down | KeyCode::Char('j') => self.pan(0, 1),
            _ => {}
        }
    }

    fn zoom_by(&mut self, change: i32) {
        self.zoom = (self.zoom + change).clamp(*ZOOMS.start(), *ZOOMS.end());
        self.is_fitting = false;
        self.centre = self.cursor.unwrap_or(self.centre);
        self.cursor = self.cursor.filter(|_| self.zoom < 0);
    }

    /// Moves the cursor by one cell. If there is no cursor, or it leaves the view, the view moves by an
    /// eighth of its size. `right` and `down` are each -1, 0 or 1.
    fn pan(&mut self, right: i64, down: i64) {
        let view = self.view();
        if let Some((x, y)) = &mut self.cursor {
            *x += right;
            *y += down;
            if (0..view.columns as i64).contains(&(*x - view.left))
                && (0..view.rows as i64).contains(&(*y - view.top))
            {
                return;
            }
        }
        let moved = |centre: i64, direction: i64, pixels: usize| {
            let distance =
                (direction * (pixels as i64 / 8).max(1)).saturating_mul(view.side as i64);
            centre.saturating_add(distance).clamp(-Pattern::REACH, Pattern::REACH)
        };
        self.centre =
            (moved(self.centre.0, right, view.columns), moved(self.centre.1, down, view.rows));
        self.is_fitting = false;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_world_is_fitted_and_no_run_of_keys_overflows() {
        let mut random = fastrand::Rng::with_seed(1);
        for (left, width) in [(0, 1), (0, 100_000), (-77, 300), (-Pattern::REACH, 1 << 63)] {
            let mut controls = Controls::new(Area { left, top: left, width, height: width }, false);
            controls.resize((80, 44));
            assert!(controls.shows_area(), "{width}");
            for _ in 0..200 {
                let key = KeyCode::Char(random.choice(*b"+-hjkl[]").unwrap().into());
                (0..random.u8(..80)).for_each(|_| controls.press(key));
                assert!(controls.request(0).view.columns >= 20);
            }
            controls.press(KeyCode::Char('f'));
            assert!(controls.shows_area(), "{width}");
        }
    }
}
