//! [`Area`], a rectangle of cells, and [`Window`], which copies the cells of one to a board.

use crate::{Board, Result};

/// The position and size of a rectangle of cells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Area {
    /// The x coordinate of the leftmost cells.
    pub left: i64,
    /// The y coordinate of the topmost cells.
    pub top: i64,
    /// The width, in cells.
    pub width: u64,
    /// The height, in cells.
    pub height: u64,
}

impl Area {
    /// Returns the x and y of the cell in the middle of the area.
    #[doc(hidden)]
    pub fn middle(self) -> (i64, i64) {
        (self.left + (self.width / 2) as i64, self.top + (self.height / 2) as i64)
    }

    /// Returns the bounding box of the live cells in `words`, or `None` if there are none.
    ///
    /// Each item is `(x, y, bits)`, in which bit i of `bits` is the cell at (x + i, y).
    pub fn around(words: impl IntoIterator<Item = (i64, i64, u64)>) -> Option<Self> {
        let spans = words.into_iter().filter(|&(_, _, bits)| bits != 0);
        let corners = spans.map(|(x, y, bits)| {
            (x + i64::from(bits.trailing_zeros()), y, x + i64::from(bits.ilog2()), y)
        });
        let (left, top, right, bottom) =
            corners.reduce(|a, b| (a.0.min(b.0), a.1.min(b.1), a.2.max(b.2), a.3.max(b.3)))?;
        Some(Self { left, top, width: right.abs_diff(left) + 1, height: bottom.abs_diff(top) + 1 })
    }

    /// Returns this area with a little empty space around it, as a picture of a pattern has.
    #[doc(hidden)]
    pub fn with_margin(self) -> Self {
        let margin = 2 + self.width.max(self.height) / 50;
        let [left, top] = [self.left, self.top].map(|start| start.saturating_sub_unsigned(margin));
        Self { left, top, width: self.width + 2 * margin, height: self.height + 2 * margin }
    }
}

/// A board that is being filled with the cells of one area of a larger world.
pub struct Window {
    board: Board,
    area: Area,
}

impl Window {
    /// Creates a window of dead cells. Fails if the area is empty or does not fit in memory.
    pub fn new(area: Area) -> Result<Self> {
        Ok(Self { board: Board::new(area.width as usize, area.height as usize)?, area })
    }

    /// Adds the cells that lie in the area from a board of this width and height. `row_words(y)`
    /// returns one row, and is called only for the rows that are needed, from the top down.
    pub fn add_rows_of_board<Row: AsRef<[u64]>>(
        &mut self,
        (width, height): (usize, usize),
        row_words: impl Fn(usize) -> Row,
    ) {
        let within = |start: i64, length: u64, most: usize| {
            let clamped = |at: i128| at.clamp(0, most as i128) as usize;
            clamped(start.into())..clamped(i128::from(start) + i128::from(length))
        };
        let columns = within(self.area.left, self.area.width, width);
        for y in within(self.area.top, self.area.height, height) {
            let row = row_words(y);
            for word in columns.start / 64..columns.end.div_ceil(64) {
                self.add(64 * word as i64, y as i64, row.as_ref()[word]);
            }
        }
    }

    /// Adds those of the 64 cells from (`x`, `y`) rightwards that lie in the area.
    #[inline]
    pub fn add(&mut self, x: i64, y: i64, bits: u64) {
        let x = i128::from(x) - i128::from(self.area.left);
        let y = i128::from(y) - i128::from(self.area.top);
        if bits != 0
            && (-63..self.area.width.into()).contains(&x)
            && (0..self.area.height.into()).contains(&y)
        {
            self.board.add(x.max(0) as usize, y as usize, bits >> (-x).max(0));
        }
    }

    /// Returns the cells that have been added, with the area's top left corner at (0, 0).
    pub fn into_board(self) -> Board {
        self.board
    }
}
