//! Computes apgcodes: the names that the Catagolue database gives objects, which are the same in
//! every phase, rotation and reflection.
//!
//! The prefix is `xs` and the population for a still life, or `xp` or `xq` and the period for an
//! oscillator or a spaceship. The rest encodes strips of five rows, with a character for each
//! column.

use crate::cells::{Coord, Outcomes, check_stop, corners};
use swarlife_core::{Observer, Result};

const DIGITS: &[u8; 36] = b"0123456789abcdefghijklmnopqrstuvwxyz";

/// The rotations and reflections that leave a rule unchanged, numbered as in [`transformed`]. Any
/// other would turn an object into one that behaves differently.
pub(crate) struct Symmetries(Vec<u8>);

/// Applies one of the eight symmetries of the square to a position. Bit 2 of `symmetry` swaps x and
/// y, and then bit 1 negates y and bit 0 negates x.
fn transformed(Coord { y, x }: Coord, symmetry: u8) -> Coord {
    let (y, x) = if symmetry & 4 == 0 { (y, x) } else { (x, y) };
    Coord { y: if symmetry & 2 == 0 { y } else { -y }, x: if symmetry & 1 == 0 { x } else { -x } }
}

impl Symmetries {
    /// Finds the symmetries of the rule whose table is `outcomes`.
    pub fn of(outcomes: &Outcomes) -> Self {
        let moved = |block: usize, symmetry: u8| -> usize {
            let cells = Coord::default().block().map(|cell| transformed(cell, symmetry));
            cells
                .enumerate()
                .map(|(bit, cell)| (block >> bit & 1) << (3 * cell.y + cell.x + 4))
                .sum()
        };
        let holds = |&symmetry: &u8| {
            (0..512).all(|block| outcomes[block] == outcomes[moved(block, symmetry)])
        };
        Self((0..8).filter(holds).collect())
    }
}

/// Returns the apgcode of the object that has these `phases`, and is a spaceship if it `moves`. Of
/// the encodings of all phases and orientations it takes the shortest, and of those the first in
/// ASCII order. Fails if `observer` asks to stop.
pub(crate) fn apgcode(
    phases: &[Vec<Coord>],
    moves: bool,
    symmetries: &Symmetries,
    observer: &dyn Observer,
) -> Result<String> {
    let mut best: Option<String> = None;
    for cells in phases {
        check_stop(observer)?;
        let encodings = symmetries.0.iter().map(|&symmetry| encode(cells, symmetry)).chain(best);
        best = encodings.min_by(|one, other| (one.len(), one).cmp(&(other.len(), other)));
    }
    let prefix = match phases {
        _ if moves => format!("xq{}", phases.len()),
        [cells] => format!("xs{}", cells.len()),
        _ => format!("xp{}", phases.len()),
    };
    Ok(format!("{prefix}_{}", best.unwrap_or_default()))
}

/// Encodes `cells`, transformed by `symmetry`, in the extended Wechsler format of apgcodes.
///
/// Each column of a strip of five rows is a digit in base 32, and `z` starts the next strip. Runs
/// of empty columns are shortened: `w` is two, `x` is three, and `y` with a digit is 4 to 39.
fn encode(cells: &[Coord], symmetry: u8) -> String {
    let turned = || cells.iter().map(|&cell| transformed(cell, symmetry));
    let [corner, _] = corners(turned());
    let mut bits: Vec<_> =
        turned().map(|cell| cell - corner).map(|Coord { y, x }| (y / 5, x, 1 << (y % 5))).collect();
    bits.sort_unstable();
    // `next` is the strip and the x that follow the last column written.
    let (mut text, mut next) = (String::new(), (0, 0));
    for column in bits.chunk_by(|one, other| (one.0, one.1) == (other.0, other.1)) {
        let (strip, x, _) = column[0];
        text.extend((next.0..strip).map(|_| 'z'));
        let mut empty = (x - if strip == next.0 { next.1 } else { 0 }) as usize;
        while empty >= 4 {
            let run = empty.min(39);
            text.extend(['y', char::from(DIGITS[run - 4])]);
            empty -= run;
        }
        text += ["", "0", "w", "x"][empty];
        text.push(char::from(DIGITS[column.iter().map(|cell| cell.2).sum::<usize>()]));
        next = (strip, x + 1);
    }
    text
}
