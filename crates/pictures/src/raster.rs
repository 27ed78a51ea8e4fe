//! From densities to shades, and from shades to PNG and GIF.

use std::io::{self, Write};
use swarlife_core::{Viewport, ensure_memory};

/// Shade 0 is empty. So few keep a GIF small, and still look smooth.
pub const SHADES: u8 = 64;
/// Where a single cell in a large pixel starts, so that it can be seen.
const FAINTEST: f32 = 0.25;
/// From this many pixels a cell, a line is left between cells.
const GRID_FROM: usize = 6;

/// From night blue through teal to pale yellow, ever lighter. The reader of PNG files knows the two ends.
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
    let span = span(counts).unwrap_or_default();
    counts.iter().map(|&count| shade(count, span)).collect()
}

fn shade(count: f32, (least, most): (f32, f32)) -> u8 {
    let place = if count >= most { 1.0 } else { (count - least).max(0.0) / (most - least) };
    let brightness = if count > 0.0 { FAINTEST + (1.0 - FAINTEST) * place } else { 0.0 };
    (brightness * f32::from(SHADES - 1)).round() as u8
}

/// The least and the most of the counts above 0, without a few outliers at each end.
pub fn span(counts: &[f32]) -> Option<(f32, f32)> {
    /// Of more counts it takes a sample, so that it needs next to no memory.
    const MOST_SAMPLED: usize = 1 << 18;
    let live = || counts.iter().copied().filter(|&count| count > 0.0);
    // An odd step does not keep to the same columns of a picture whose width is a power of two.
    let step = live().count().div_ceil(MOST_SAMPLED) | 1;
    let mut live: Vec<f32> = live().step_by(step).collect();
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

    /// Writes a byte for each pixel, a row at a time.
    fn write_pixels(&self, counts: &[f32], out: &mut impl Write) -> io::Result<()> {
        let (span, zoom) = (span(counts).unwrap_or_default(), self.zoom);
        let filled = if zoom < GRID_FROM { zoom } else { zoom - 1 };
        let (mut row, grid_line) = (vec![0; self.size().0], vec![0; self.size().0]);
        for counts in counts.chunks(self.view.columns) {
            for (pixels, &count) in row.chunks_mut(zoom).zip(counts) {
                pixels[..filled].fill(shade(count, span));
            }
            (0..zoom)
                .try_for_each(|y| out.write_all(if y < filled { &row } else { &grid_line }))?;
        }
        Ok(())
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
    let mut rows = writer.stream_writer_with_size(1 << 16).map_err(unwrapped)?;
    frame.write_pixels(counts, &mut rows)?;
    rows.finish().and_then(|()| writer.finish()).map_err(unwrapped)
}

/// A GIF that loops, written frame by frame.
pub struct Animation<W: Write> {
    encoder: gif::Encoder<W>,
    frame: Frame,
    hundredths: u16,
    first: Option<Vec<f32>>,
    /// Whether the last frame is the same as the first, and has not been written.
    is_holding_back: bool,
    written: usize,
}

impl<W: Write> Animation<W> {
    /// The frame's sides must be under 65,536 pixels.
    pub fn new(out: W, frame: Frame, frames_per_second: u8) -> io::Result<Self> {
        let (width, height) = frame.size();
        let mut encoder =
            gif::Encoder::new(out, width as u16, height as u16, &palette()).map_err(unwrapped)?;
        encoder.set_repeat(gif::Repeat::Infinite).map_err(unwrapped)?;
        let hundredths = (100.0 / f32::from(frames_per_second)).round() as u16;
        Ok(Self { encoder, frame, hundredths, first: None, is_holding_back: false, written: 0 })
    }

    /// A last frame that is the same as the first is left out, since the loop shows that next.
    pub fn add(&mut self, counts: &[f32]) -> io::Result<()> {
        let Some(first) = self.first.take() else {
            self.first = Some(counts.to_vec());
            return self.write(counts);
        };
        if std::mem::replace(&mut self.is_holding_back, first == counts) {
            self.write(&first)?;
        }
        self.first = Some(first);
        if self.is_holding_back { Ok(()) } else { self.write(counts) }
    }

    fn write(&mut self, counts: &[f32]) -> io::Result<()> {
        self.written += 1;
        let (width, height) = self.frame.size();
        // The pixels, and the growing buffer that they are compressed into.
        ensure_memory(4 * (width * height) as u128, || {
            format!("a frame of {width}x{height} pixels")
        })
        .map_err(io::Error::other)?;
        let mut pixels = Vec::with_capacity(width * height);
        self.frame.write_pixels(counts, &mut pixels)?;
        let mut frame = gif::Frame::from_indexed_pixels(width as u16, height as u16, pixels, None);
        frame.delay = self.hundredths;
        self.encoder.write_frame(&frame).map_err(unwrapped)
    }

    /// Gives the number of frames.
    pub fn finish(self) -> io::Result<usize> {
        self.encoder.into_inner().map_err(unwrapped)?.flush().map(|()| self.written)
    }
}

fn unwrapped(error: gif::EncodingError) -> io::Error {
    match error {
        gif::EncodingError::Io(error) => error,
        other => io::Error::other(other),
    }
}
