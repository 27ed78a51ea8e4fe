//! From densities to shades, and from shades to PNG and GIF.

use std::io::{self, Write};
use swarlife_core::Viewport;

/// Shade 0 is empty. So few keep a GIF small, and still look smooth.
pub const SHADES: u8 = 64;
/// Where a single cell in a large pixel starts, so that it can be seen.
const FAINTEST: f32 = 0.25;
/// From this many pixels a cell, a line is left between cells.
const GRID_FROM: usize = 6;

/// From night blue through teal to pale yellow, ever lighter.
pub fn colour(shade: u8) -> [u8; 3] {
    const STOPS: [[f32; 3]; 4] =
        [[14.0, 20.0, 33.0], [38.0, 88.0, 140.0], [66.0, 186.0, 160.0], [250.0, 244.0, 190.0]];
    let place = f32::from(shade) / f32::from(SHADES - 1) * 3.0;
    let stop = (place as usize).min(2);
    let (from, to) = (STOPS[stop], STOPS[stop + 1]);
    [0, 1, 2].map(|part| (from[part] + (to[part] - from[part]) * (place - stop as f32)) as u8)
}

/// The shade of each count, spread over their `span`. Ash is evenly 3% alive, and a fixed scale
/// would show nothing of it.
pub fn shades(counts: &[f32]) -> Vec<u8> {
    let (least, most) = span(counts).unwrap_or_default();
    let shade = |&count: &f32| {
        let place = if count >= most { 1.0 } else { (count - least).max(0.0) / (most - least) };
        let brightness = if count > 0.0 { FAINTEST + (1.0 - FAINTEST) * place } else { 0.0 };
        (brightness * f32::from(SHADES - 1)).round() as u8
    };
    counts.iter().map(shade).collect()
}

/// The least and the most of the counts above 0, without a few outliers at each end.
pub fn span(counts: &[f32]) -> Option<(f32, f32)> {
    let mut live: Vec<f32> = counts.iter().copied().filter(|&count| count > 0.0).collect();
    let (last, outliers) = (live.len().checked_sub(1)?, live.len() / 200);
    let mut nth = |place| *live.select_nth_unstable_by(place, f32::total_cmp).1;
    Some((nth(outliers), nth(last - outliers)))
}

/// A viewport whose pixels are each drawn as a square of `zoom` by `zoom`.
#[derive(Clone, Copy, Debug)]
pub struct Frame {
    pub view: Viewport,
    pub zoom: usize,
}

impl Frame {
    pub fn size(&self) -> (usize, usize) {
        (self.view.columns.saturating_mul(self.zoom), self.view.rows.saturating_mul(self.zoom))
    }

    fn pixels(&self, counts: &[f32]) -> Vec<u8> {
        let (shades, zoom) = (shades(counts), self.zoom);
        let is_cell = move |at: &usize| zoom < GRID_FROM || at % zoom != zoom - 1;
        let (width, height) = self.size();
        let mut pixels = vec![0; width * height];
        for y in (0..height).filter(is_cell) {
            let row = &shades[y / zoom * self.view.columns..];
            (0..width).filter(is_cell).for_each(|x| pixels[y * width + x] = row[x / zoom]);
        }
        pixels
    }
}

fn palette() -> Vec<u8> {
    (0..SHADES).flat_map(colour).collect()
}

pub fn write_png(out: impl Write, frame: &Frame, counts: &[f32]) -> io::Result<()> {
    let (width, height) = frame.size();
    let mut encoder = png::Encoder::new(out, width as u32, height as u32);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette(palette());
    encoder.set_filter(png::Filter::NoFilter);
    let unwrapped = |error| match error {
        png::EncodingError::IoError(error) => error,
        other => io::Error::other(other),
    };
    let mut writer = encoder.write_header().map_err(unwrapped)?;
    writer.write_image_data(&frame.pixels(counts)).and_then(|()| writer.finish()).map_err(unwrapped)
}

/// A GIF that loops, written frame by frame.
pub struct Animation<W: Write> {
    encoder: gif::Encoder<W>,
    frame: Frame,
    hundredths: u16,
}

impl<W: Write> Animation<W> {
    /// The frame's sides must be under 65,536 pixels.
    pub fn new(out: W, frame: Frame, frames_per_second: u8) -> io::Result<Self> {
        let (width, height) = frame.size();
        let mut encoder =
            gif::Encoder::new(out, width as u16, height as u16, &palette()).map_err(unwrapped)?;
        encoder.set_repeat(gif::Repeat::Infinite).map_err(unwrapped)?;
        let hundredths = (100.0 / f32::from(frames_per_second)).round() as u16;
        Ok(Self { encoder, frame, hundredths })
    }

    pub fn add(&mut self, counts: &[f32]) -> io::Result<()> {
        let ((width, height), pixels) = (self.frame.size(), self.frame.pixels(counts));
        let mut frame = gif::Frame::from_indexed_pixels(width as u16, height as u16, pixels, None);
        frame.delay = self.hundredths;
        self.encoder.write_frame(&frame).map_err(unwrapped)
    }

    pub fn finish(self) -> io::Result<()> {
        self.encoder.into_inner().map_err(unwrapped)?.flush()
    }
}

fn unwrapped(error: gif::EncodingError) -> io::Error {
    match error {
        gif::EncodingError::Io(error) => error,
        other => io::Error::other(other),
    }
}
