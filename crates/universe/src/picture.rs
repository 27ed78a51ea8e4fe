//! A universe as a picture.

use crate::saving::replace_file;
use crate::{Error, Result, Universe};
use std::io::{self, Write};
use std::num::NonZeroU64;
use std::path::Path;
use swarlife_core::{Area, Viewport, ensure_memory};
use swarlife_pictures::raster::{Frame, write_png};

/// The most that GIF allows. PNG is held to it too, since few programs open more.
const MOST_PIXELS_A_SIDE: usize = 65_535;
const LARGEST_FITTED_CELL: u64 = 16;

/// How large a cell is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Scale {
    /// As large as lets the picture's longer side keep to this many pixels, and at most 16 pixels.
    Fit(NonZeroU64),
    /// A cell is a square with this side.
    PixelsPerCell(NonZeroU64),
    /// A pixel covers a square of cells with this side, and is shaded by how many are alive.
    CellsPerPixel(NonZeroU64),
}

/// It fits 1,024 pixels.
impl Default for Scale {
    fn default() -> Self {
        Self::Fit(NonZeroU64::new(1024).expect("it is not 0"))
    }
}

impl Scale {
    /// Returns the pixels of a picture of `area` at this scale. Fails if there would be too many.
    #[doc(hidden)]
    pub fn frame(self, area: Area) -> Result<Frame> {
        if area.width == 0 || area.height == 0 {
            return Err(Error::Invalid("a picture needs an area of at least 1x1".to_owned()));
        }
        let longer = area.width.max(area.height);
        let (zoom, side) = match self {
            Scale::Fit(fit) => {
                ((fit.get() / longer).clamp(1, LARGEST_FITTED_CELL), longer.div_ceil(fit.get()))
            }
            Scale::PixelsPerCell(pixels) => (pixels.get(), 1),
            Scale::CellsPerPixel(cells) => (1, cells.get()),
        };
        let [columns, rows] =
            [area.width, area.height].map(|length| length.div_ceil(side) as usize);
        let frame = Frame {
            view: Viewport { left: area.left, top: area.top, side, columns, rows },
            zoom: zoom as usize,
        };
        let (width, height) = frame.size();
        if width.max(height) > MOST_PIXELS_A_SIDE {
            return Err(Error::Invalid(format!(
                "that would be {width}x{height} pixels, and the most is {MOST_PIXELS_A_SIDE} a side"
            )));
        }
        let bytes = size_of::<f32>() * columns * rows;
        ensure_memory(bytes as u128, || format!("a picture of {width}x{height} pixels"))?;
        Ok(frame)
    }
}

/// Some cells at one generation, ready to be written as PNG.
#[derive(Clone, Debug)]
pub struct Picture {
    frame: Frame,
    counts: Vec<f32>,
}

impl Universe {
    /// A picture of the whole board, or of the whole pattern, that fits 1,024 pixels.
    pub fn picture(&mut self) -> Result<Picture> {
        let area = self.area()?;
        self.picture_of(
            if self.bounds().is_some() { area } else { area.with_margin() },
            Scale::default(),
        )
    }

    /// A picture of `area`. It can have at most 65,535 pixels a side.
    pub fn picture_of(&mut self, area: Area, scale: Scale) -> Result<Picture> {
        let frame = scale.frame(area)?;
        Ok(Picture { counts: self.density(frame.view)?, frame })
    }
}

impl Picture {
    /// Its width and height, in pixels.
    pub fn size(&self) -> (usize, usize) {
        self.frame.size()
    }

    /// Writes it as PNG.
    pub fn write_png(&self, out: impl Write) -> io::Result<()> {
        write_png(out, &self.frame, &self.counts)
    }

    /// Writes it to a file, as PNG. A file that is there is replaced whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        replace_file(path.as_ref(), |out| self.write_png(out))
    }
}
