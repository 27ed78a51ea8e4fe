//! The circuits for Conway's rule, as `tools/circuit-search` printed them. The tests prove them on
//! all inputs.

use super::{Circuit, Line, Logic};

/// The logic gates that compute Conway's rule, B3/S23.
#[derive(Clone, Copy)]
pub(super) struct Life;

impl<W: Logic> Circuit<W> for Life {
    const UNROLL: usize = 2;

    #[inline(always)]
    fn first(&mut self, a: Line<W>, b: Line<W>, c: Line<W>, me: W) -> W {
        if W::HAS_TERNARY { three_inputs(a, b, c, me) } else { two_inputs(a, b, c, me) }
    }
}

/// Returns the next state of `me` under Conway's rule, using gates of two inputs.
///
/// The cost is 16 gates a cell: 4 to sum its line, and half of the 24 that a pair of cells needs.
/// This circuit was among the fastest of 60 of the same size. Smaller circuits exist, but they keep
/// a third word for each line, and so spill registers: see `docs/architecture.md`.
#[inline(always)]
fn two_inputs<W: Logic>(a: Line<W>, b: Line<W>, c: Line<W>, me: W) -> W {
    let g0 = b.ones ^ c.ones;
    let g1 = g0 ^ a.ones;
    let g2 = g1 | me;
    let g3 = b.ones & c.ones;
    let g4 = b.twos ^ g3;
    let g5 = g4 ^ c.twos;
    let g6 = g1 | g0;
    let g7 = g5 ^ g6;
    let g8 = g7 ^ a.twos;
    let g9 = g2.and_not(g8);
    let g10 = a.twos.and_not(g5);
    let g11 = b.twos ^ c.twos;
    let g12 = g4 | g11;
    let g13 = g10 ^ g12;
    g9 & g13
}

/// Returns the next state of `me` under Conway's rule, using gates of three inputs.
///
/// The cost is 7.5 gates a cell: 2 to sum its line, and half of the 11 that a pair of cells needs.
/// The pair shares `g0`, `g1` and `g4`.
#[inline(always)]
fn three_inputs<W: Logic>(a: Line<W>, b: Line<W>, c: Line<W>, me: W) -> W {
    let g0 = W::ternary::<0xD4>(b.twos, c.twos, c.ones);
    let g1 = W::ternary::<0xE8>(c.ones, g0, b.ones);
    let g2 = W::ternary::<0x96>(a.ones, c.ones, b.ones);
    let g3 = W::ternary::<0x17>(g0, g1, g2);
    let g4 = W::ternary::<0x29>(b.twos, c.twos, g0);
    let g5 = W::ternary::<0x94>(g3, g4, a.twos);
    W::ternary::<0xC8>(me, g5, g2)
}
