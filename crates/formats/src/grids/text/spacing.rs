//! Finds how wide a cell may be in a drawing with spaces, from the places of the live cells.
//!
//! `* * *` is five cells, or three with a space after each. `██` is two cells, or one drawn square.

/// A summary of the columns in which live cells have been seen so far.
#[derive(Default)]
pub(super) struct Spacing {
    /// Bit i is set if a live cell's column leaves i when it is divided by 6.
    remainders: u8,
    /// The column of the first live cell.
    first_column: Option<usize>,
    /// Whether some live cell is in another column than the first.
    has_two_columns: bool,
    /// Whether some live cell is not one of a pair that starts in an even column.
    has_single: bool,
}

impl Spacing {
    /// Records the columns of a row's live cells, from the left.
    pub fn add_row(&mut self, columns: impl Iterator<Item = usize>) {
        let mut partner = None;
        for x in columns {
            self.remainders |= 1 << (x % 6);
            self.has_two_columns |= *self.first_column.get_or_insert(x) != x;
            self.has_single |= partner.map_or(x % 2 == 1, |partner| partner != x);
            partner = (x % 2 == 0).then_some(x + 1);
        }
        self.has_single |= partner.is_some();
    }

    /// Returns whether each cell may be a character written twice.
    pub fn may_be_doubled(&self) -> bool {
        self.first_column.is_some() && !self.has_single
    }

    /// Returns a width of more than one character that would suit every live cell, if there is one.
    pub fn other_width(&self) -> Option<usize> {
        let fits = |mask: u8, width: usize| {
            (0..width).any(|shift| self.remainders & !(mask << shift) == 0)
        };
        match () {
            _ if !self.has_two_columns => None,
            _ if self.may_be_doubled() || fits(0b01_0101, 2) => Some(2),
            _ => fits(0b00_1001, 3).then_some(3),
        }
    }

    /// Returns whether a cell is surely one character wide, whatever rows follow.
    pub fn is_settled(&self) -> bool {
        self.has_two_columns && self.other_width().is_none()
    }
}
