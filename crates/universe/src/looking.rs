//! The methods that read a universe's cells without changing them.

use crate::{Result, Universe};
use swarlife_core::{Area, Board, Digest, Viewport};
use swarlife_formats::Bounds;

impl Universe {
    /// Returns a hash of the cells, which is the same on every engine, machine and release.
    pub fn digest(&mut self) -> Result<Digest> {
        let workers = self.settings.workers.clone();
        Ok(self.view()?.digest(&workers)?)
    }

    /// Returns the smallest area that holds the live cells, or `None` if there are none.
    pub fn bounding_box(&mut self) -> Result<Option<Area>> {
        Ok(self.view()?.bounding_box())
    }

    /// Returns the area of the whole board, or on the infinite plane the bounding box, which may
    /// be empty.
    pub fn area(&mut self) -> Result<Area> {
        Ok(match self.bounds() {
            Some(Bounds { width, height, .. }) => {
                Area { left: 0, top: 0, width: width as u64, height: height as u64 }
            }
            None => self.bounding_box()?.unwrap_or_default(),
        })
    }

    /// Returns a copy of the cells in `area`, with their states. Whatever lies outside a bounded board is dead.
    pub fn window(&mut self, area: Area) -> Result<Board> {
        Ok(self.view()?.window(area)?)
    }

    /// Returns the number of live cells in each pixel of `view`, row by row. A pixel that a board's
    /// edge cuts counts as if the rest of it were as dense.
    pub fn density(&mut self, view: Viewport) -> Result<Vec<f32>> {
        let workers = self.settings.workers.clone();
        let mut counts = self.view()?.density(view, &workers)?.into_counts();
        if let Some(bounds) = self.bounds() {
            scale_up_cut_pixels(&mut counts, view, bounds);
        }
        Ok(counts)
    }

    /// Returns a second universe with the same cells, rule and engine. This type is not `Clone`,
    /// because the copy may not fit in memory.
    pub fn try_clone(&mut self) -> Result<Self> {
        let cells = self.view()?.try_clone()?;
        Ok(self.with_other_cells(cells))
    }
}

/// Divides the count of each pixel by the share of that pixel that lies on the board.
fn scale_up_cut_pixels(counts: &mut [f32], view: Viewport, board: Bounds) {
    let weights = |start: i64, pixels: usize, length: usize| -> Vec<f32> {
        let side = i128::from(view.side.max(1));
        let edge = |pixel: i128| (i128::from(start) + pixel * side).clamp(0, length as i128);
        (0..pixels as i128)
            .map(|at| side as f32 / (edge(at + 1) - edge(at)).max(1) as f32)
            .collect()
    };
    let across = weights(view.left, view.columns, board.width);
    let down = weights(view.top, view.rows, board.height);
    for (row, down) in counts.chunks_mut(view.columns.max(1)).zip(down) {
        row.iter_mut().zip(&across).for_each(|(count, across)| *count *= across * down);
    }
}
