//! The neighbourhoods of Larger than Life, as a weight for each cell around the centre.

/// The characters that name a neighbourhood on their own. `@` and `W` are followed by its cells.
pub(super) const LETTERS: &str = "MNC2BD+X*#HA3LG";

/// A neighbourhood of a Larger than Life rule.
pub(crate) struct Shape {
    /// The character after `N` in the rule.
    pub letter: char,
    /// The number after `R` in the rule.
    pub range: i64,
    /// For `@` and `W`, the weight of each cell of the square, in reading order.
    pub listed: Vec<i64>,
    /// Whether the neighbourhood is upside down for the cells where x + y is odd.
    pub is_triangular: bool,
}

impl Shape {
    /// Returns the greatest distance along either axis at which a cell can have a weight.
    pub fn reach(&self) -> i64 {
        if self.letter == 'L' { 2 * self.range } else { self.range }
    }

    /// Returns the weight of the cell `dx` to the right of the centre and `dy` below it, which must be
    /// within reach. The centre has the weight that the shape's formula gives it.
    #[inline]
    pub fn weight(&self, dx: i64, dy: i64) -> i64 {
        let (range, across, down) = (self.range, dx.abs(), dy.abs());
        let is_on_an_axis = dx == 0 || dy == 0;
        i64::from(match self.letter {
            '@' | 'W' => {
                return self.listed[((dy + range) * (2 * range + 1) + dx + range) as usize];
            }
            'G' => return (range + 1 - across) * (range + 1 - down),
            'N' => across + down <= range,
            'C' => dx * dx + dy * dy <= range * (range + 1),
            '2' => dx * dx + dy * dy <= range * range,
            'B' => (across + down) % 2 == 1,
            'D' => (across + down) % 2 == 0,
            '+' => is_on_an_axis,
            'X' => across == down,
            '*' => is_on_an_axis || across == down,
            '#' => across == 1 || down == 1,
            'H' => (dx - dy).abs() <= range,
            'A' => is_on_an_axis || dx == dy,
            '3' => dx.max(dy) == 0 && is_on_an_axis || dx == dy && dx > 0,
            'L' => down <= range && across + down <= 2 * range + i64::from(dy < 0),
            _ => true,
        })
    }

    /// Returns the weights of the row that is `dy` below the centre, from left to right.
    pub fn row(&self, dy: i64) -> impl Iterator<Item = i64> {
        (-self.reach()..self.reach() + 1).map(move |dx| self.weight(dx, dy))
    }

    /// Returns the sum of the negative weights, and the sum of the positive ones.
    pub fn totals(&self) -> [i64; 2] {
        if self.letter == 'M' {
            return [0, (2 * self.range + 1).pow(2)];
        }
        let weights = (-self.reach()..=self.reach()).flat_map(|dy| self.row(dy));
        weights
            .fold([0; 2], |[below, above], weight| [below + weight.min(0), above + weight.max(0)])
    }
}
