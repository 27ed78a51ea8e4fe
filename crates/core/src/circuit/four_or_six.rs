//! Rules on four or six neighbours.

use super::table::Table;
use super::{Circuit, Line, Logic, add};

/// These neighbourhoods take different cells from a line according to its side, so a line is not
/// summed: `ones` is simply the cell before its centre, and `twos` the cell after.
///
/// Both are symmetric about the diagonal, so it still does not matter which way the lines run.
#[derive(Clone)]
pub(super) struct FourOrSix<W, const HEXAGONAL: bool>(pub Table<W>);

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
        let own = add(b.ones, b.twos, me);
        let sides = add(a.centre, c.centre, own.0);
        let (ones, carry) = add(sides.0, north_west, south_east);
        let (twos, fours) = add(own.1, sides.1, carry);
        self.0.look_up([ones, twos, fours, none], me)
    }

    #[inline(always)]
    fn second(&mut self, b: Line<W>, c: Line<W>, d: Line<W>, me: W) -> W {
        self.first(b, c, d, me)
    }
}
