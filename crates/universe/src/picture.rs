//! Draws a universe as a PNG picture.

use crate::saving::replace_file;
use crate::{Error, Result, Universe};
use std::io::{self, Write};
use std::num::NonZeroU64;
use std::path::Path;
use swarlife_core::{Area, Viewport, ensure_memory};
use swarlife_formats::CellsView;
use swarlife_pictures::raster::{Frame, Image, write_png};
use swarlife_pictures::states::{ColourSums, IndexedColours};

/// The greatest width or height of a picture, which is the limit of GIF. PNG is held to it too,
/// since few programs open larger pictures.
const MOST_PIXELS_A_SIDE: usize = 65_535;
/// The greatest side of a cell, in pixels, that [`Scale::Fit`] chooses.
const LARGEST_FITTED_CELL: u64 = 16;

/// The size at which cells are drawn in a picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Scale {
    /// Cells are as large as possible, up to 16 pixels a side, while the picture's longer side has
    /// at most this many pixels.
    Fit(NonZeroU64),
    /// Each cell is a square of this many pixels a side.
    PixelsPerCell(NonZeroU64),
    /// Each pixel covers a square of this many cells a side, and is shaded by how many are alive.
    CellsPerPixel(NonZeroU64),
}

/// The default scale fits a picture's longer side into 1,024 pixels.
impl Default for Scale {
    fn default() -> Self {
        Self::Fit(NonZeroU64::new(1024).expect("it is not 0"))
    }
}

impl Scale {
    /// Returns the geometry of a picture of `area` at this scale. Fails if the picture would have
    /// too many pixels.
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

/// A picture of some cells at one generation, ready to be written as PNG.
///
/// Under a rule with more than two states, each cell has the [colour](swarlife_core::AnyRule::colour)
/// of its state. A pixel of many cells has the mean colour of the live ones, and fades to that of state 0
/// where they are few.
#[derive(Clone, Debug)]
pub struct Picture {
    frame: Frame,
    image: Image,
}

impl Universe {
    /// Draws the whole board, or the whole pattern, in a picture of at most 1,024 pixels a side.
    pub fn picture(&mut self) -> Result<Picture> {
        let area = self.area()?;
        self.picture_of(
            if self.bounds().is_some() { area } else { area.with_margin() },
            Scale::default(),
        )
    }

    /// Draws the cells in `area`. Fails if the picture would have over 65,535 pixels a side.
    pub fn picture_of(&mut self, area: Area, scale: Scale) -> Result<Picture> {
        let frame = scale.frame(area)?;
        Ok(Picture { image: self.image(frame.view)?, frame })
    }

    /// Draws the pixels of `view` as a picture shows them, under any rule. [`Image::colours`] gives
    /// the red, green and blue of each.
    #[doc(hidden)]
    pub fn image(&mut self, view: Viewport) -> Result<Image> {
        let (counts, rule) = (self.density(view)?, self.rule());
        if rule.states() == 2 || counts.is_empty() {
            return Ok(Image { counts, states: None });
        }
        let Viewport { left, top, side, columns, rows } = view;
        let states = if side <= 1 {
            let area = Area { left, top, width: columns as u64, height: rows as u64 };
            IndexedColours::of_cells(&self.window(area)?, &rule)?
        } else {
            let mut sums = ColourSums::new(view, &rule)?;
            match self.view()? {
                CellsView::Board(board) => sums.add_board(board),
                CellsView::Pattern(pattern) => sums.add_pattern(pattern),
                CellsView::Tree(tree) => sums.add_tree(tree)?,
            }
            sums.blended(&counts)?
        };
        Ok(Image { counts, states: Some(states) })
    }
}

impl Picture {
    /// Returns the picture's width and height, in pixels.
    pub fn size(&self) -> (usize, usize) {
        self.frame.size()
    }

    /// Writes the picture to `out` as PNG.
    pub fn write_png(&self, out: impl Write) -> io::Result<()> {
        write_png(out, &self.frame, &self.image)
    }

    /// Writes the picture to a PNG file. An existing file is replaced whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        replace_file(path.as_ref(), |out| self.write_png(out))
    }
}
