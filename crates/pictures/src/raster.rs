//! Turns counts of live cells into shades, and writes those as PNG and GIF.
//!
//! Throughout, `counts` has the number of live cells in each pixel of a viewport, row by row.

pub use crate::shades::{SHADES, colour, shades, span};

use crate::shades::shade;
use crate::states::IndexedColours;
use std::io::{self, Write};
use swarlife_core::{Viewport, ensure_memory, try_with_capacity};

/// The smallest side of a cell, in pixels, at which a grid line is left between cells.
const LEAST_ZOOM_WITH_GRID: usize = 6;

/// The pixels of a viewport, row by row, before any magnification.
#[derive(Clone, Debug, PartialEq)]
pub struct Image {
    /// The number of live cells in each pixel.
    pub counts: Vec<f32>,
    /// The pixels' colours under a rule with more than two states. Without them, the pixels are shaded by
    /// their counts.
    pub states: Option<IndexedColours>,
}

impl Image {
    /// Returns the red, green and blue of each pixel.
    pub fn colours(&self) -> Vec<[u8; 3]> {
        match &self.states {
            Some(it) => it.indices.iter().map(|&index| it.palette[usize::from(index)]).collect(),
            None => shades(&self.counts).into_iter().map(colour).collect(),
        }
    }

    /// Returns the red, green and blue bytes of the image's own palette, unless it uses the shades.
    fn own_palette(&self) -> Option<Vec<u8>> {
        self.states.as_ref().map(|states| states.palette.concat())
    }
}

/// The geometry of a picture: which cells each pixel covers, and the `zoom` that enlarges each such
/// pixel to a square of `zoom` by `zoom`.
#[derive(Clone, Copy, Debug)]
pub struct Frame {
    pub view: Viewport,
    pub zoom: usize,
}

impl Frame {
    /// Returns the width and height of the picture, in pixels.
    pub fn size(&self) -> (usize, usize) {
        (self.view.columns.saturating_mul(self.zoom), self.view.rows.saturating_mul(self.zoom))
    }

    /// Writes the palette index of each pixel of the zoomed picture as a byte, a row at a time.
    fn write_pixels(&self, image: &Image, out: &mut impl Write) -> io::Result<()> {
        if let Some(states) = &image.states {
            return self.write_zoomed(&states.indices, |index| index, out);
        }
        let span = span(&image.counts).unwrap_or_default();
        self.write_zoomed(&image.counts, |count| shade(count, span), out)
    }

    /// Writes the palette index that `index_of` gives for each of `values`, enlarged by the zoom.
    fn write_zoomed<T: Copy>(
        &self,
        values: &[T],
        index_of: impl Fn(T) -> u8,
        out: &mut impl Write,
    ) -> io::Result<()> {
        let zoom = self.zoom;
        let filled = if zoom < LEAST_ZOOM_WITH_GRID { zoom } else { zoom - 1 };
        let (mut row, grid_line) = (vec![0; self.size().0], vec![0; self.size().0]);
        for values in values.chunks(self.view.columns) {
            for (pixels, &value) in row.chunks_mut(zoom).zip(values) {
                pixels[..filled].fill(index_of(value));
            }
            (0..zoom)
                .try_for_each(|y| out.write_all(if y < filled { &row } else { &grid_line }))?;
        }
        Ok(())
    }
}

/// Returns the red, green and blue bytes of every shade, in order.
fn palette() -> Vec<u8> {
    (0..SHADES).flat_map(colour).collect()
}

/// Writes a PNG picture of `image`, which has the pixels of the frame's viewport.
pub fn write_png(out: impl Write, frame: &Frame, image: &Image) -> io::Result<()> {
    let (width, height) = frame.size();
    let mut encoder = png::Encoder::new(out, width as u32, height as u32);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette(image.own_palette().unwrap_or_else(palette));
    encoder.set_filter(png::Filter::NoFilter);
    let to_io_error = |error| match error {
        png::EncodingError::IoError(error) => error,
        other => io::Error::other(other),
    };
    let mut writer = encoder.write_header().map_err(to_io_error)?;
    let mut rows = writer.stream_writer_with_size(1 << 16).map_err(to_io_error)?;
    frame.write_pixels(image, &mut rows)?;
    rows.finish().and_then(|()| writer.finish()).map_err(to_io_error)
}

/// A writer of a looping GIF, which takes one frame at a time.
pub struct Animation<W: Write> {
    encoder: gif::Encoder<W>,
    frame: Frame,
    /// The time for which each frame is shown, in hundredths of a second.
    delay: u16,
    /// The first frame, once it has been added.
    first: Option<Image>,
    /// Whether the latest frame equals the first, and so has not been written yet.
    is_holding_back: bool,
    /// The number of frames written so far.
    written: usize,
}

impl<W: Write> Animation<W> {
    /// Starts a GIF in `out`. The sides of `frame` must be under 65,536 pixels.
    pub fn new(out: W, frame: Frame, frames_per_second: u8) -> io::Result<Self> {
        let (width, height) = frame.size();
        let mut encoder =
            gif::Encoder::new(out, width as u16, height as u16, &palette()).map_err(to_io_error)?;
        encoder.set_repeat(gif::Repeat::Infinite).map_err(to_io_error)?;
        let delay = (100.0 / f32::from(frames_per_second)).round() as u16;
        Ok(Self { encoder, frame, delay, first: None, is_holding_back: false, written: 0 })
    }

    /// Adds a frame. If the last frame of the animation equals the first it is left out, since the
    /// loop shows the first next.
    pub fn add(&mut self, image: Image) -> io::Result<()> {
        let Some(first) = self.first.take() else {
            self.write(&image)?;
            self.first = Some(image);
            return Ok(());
        };
        let was_holding_back = self.is_holding_back;
        self.is_holding_back = first == image;
        if was_holding_back {
            self.write(&first)?;
        }
        self.first = Some(first);
        if self.is_holding_back { Ok(()) } else { self.write(&image) }
    }

    fn write(&mut self, image: &Image) -> io::Result<()> {
        self.written += 1;
        let (width, height) = self.frame.size();
        let pixel_count = (width * height) as u128;
        let purpose = || format!("a frame of {width}x{height} pixels");
        let mut pixels = try_with_capacity(pixel_count, purpose).map_err(io::Error::other)?;
        // The encoder compresses the pixels into a growing buffer of its own.
        ensure_memory(3 * pixel_count, purpose).map_err(io::Error::other)?;
        self.frame.write_pixels(image, &mut pixels)?;
        let mut frame = gif::Frame::from_indexed_pixels(width as u16, height as u16, pixels, None);
        frame.delay = self.delay;
        frame.palette = image.own_palette();
        self.encoder.write_frame(&frame).map_err(to_io_error)
    }

    /// Ends and flushes the GIF, and returns the number of frames in it.
    pub fn finish(self) -> io::Result<usize> {
        self.encoder.into_inner().map_err(to_io_error)?.flush()?;
        Ok(self.written)
    }
}

/// Converts an error of the GIF encoder to an I/O error, keeping the original if it wraps one.
fn to_io_error(error: gif::EncodingError) -> io::Error {
    match error {
        gif::EncodingError::Io(error) => error,
        other => io::Error::other(other),
    }
}
