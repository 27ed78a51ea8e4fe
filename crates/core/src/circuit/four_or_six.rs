//! The circuit for rules that count four (von Neumann) or six (hexagonal) neighbours.

use super::table::OutcomeTable;
use super::{Circuit, Line, Logic, full_adder};

/// Logic gates that count a cell's six neighbours if `HEXAGONAL`, and otherwise four, and look up
/// its next state in a table.
///
/// These neighbourhoods take different cells from a line according to which side it is on, so lines
/// are not summed: `ones` is simply the cell before the centre, and `twos` the cell after.
///
/// Both neighbourhoods are symmetric about the diagonal, so it still does not matter whether the
/// lines are rows or columns.
#[derive(Clone)]
pub(super) struct FourOrSix<W, const HEXAGONAL: bool>(pub OutcomeTable<W>);

impl<W: Logic, const HEXAGONAL: bool> Circuit<W> for FourOrSix<W, HEXAGONAL> {
    #[inline(always)]
    fn lines([first, second, third, fourth]: [W; 4]) -> [Line<W>; 2] {
        [
            Line { ones: first, centre: second, twos: third },
            Line { ones: second, centre: third, twos: fourth },
        ]
    }

    #[inline(always)]
    fn first(&mut self, a: Line<W>, b: Line<W>, c: Line<W>, me: W) -> W {
        let none = W::filled(false);
        let (north_west, south_east) = if HEXAGONAL { (a.ones, c.twos) } else { (none, none) };
        let own = full_adder(b.ones, b.twos, me);
        let sides = full_adder(a.centre, c.centre, own.0);
        let (ones, carry) = full_adder(sides.0, north_west, south_east);
        let (twos, fours) = full_adder(own.1, sides.1, carry);
        self.0.look_up([ones, twos, fours, none], me)
    }

    #[inline(always)]
    fn second(&mut self, b: Line<W>, c: Line<W>, d: Line<W>, me: W) -> W {
        self.first(b, c, d, me)
    }
}
