//! Catagolue's name for an object, which is the same in every phase, turn and reflection.
//!
//! After a prefix, it spells strips of five rows, with a character for each column.

use crate::cells::{Cell, Outcomes, corners};

const DIGITS: &[u8; 36] = b"0123456789abcdefghijklmnopqrstuvwxyz";

/// The turns and reflections under which a rule stays the same. Under others, an object would be another one.
pub(crate) struct Symmetries(Vec<u8>);

fn transformed(Cell { y, x }: Cell, symmetry: u8) -> Cell {
    let (y, x) = if symmetry & 4 == 0 { (y, x) } else { (x, y) };
    Cell { y: if symmetry & 2 == 0 { y } else { -y }, x: if symmetry & 1 == 0 { x } else { -x } }
}

impl Symmetries {
    pub fn of(outcomes: &Outcomes) -> Self {
        let moved = |block: usize, symmetry: u8| -> usize {
            let cells = Cell::default().block().map(|cell| transformed(cell, symmetry));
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

/// Of all its spellings, the shortest, and of those the first in the alphabet.
pub(crate) fn apgcode(phases: &[Vec<Cell>], moves: bool, symmetries: &Symmetries) -> String {
    let spellings = phases
        .iter()
        .flat_map(|cells| symmetries.0.iter().map(|&symmetry| spelling(cells, symmetry)));
    let best = spellings.min_by(|one, other| (one.len(), one).cmp(&(other.len(), other)));
    let prefix = match phases {
        _ if moves => format!("xq{}", phases.len()),
        [cells] => format!("xs{}", cells.len()),
        _ => format!("xp{}", phases.len()),
    };
    format!("{prefix}_{}", best.unwrap_or_default())
}

fn spelling(cells: &[Cell], symmetry: u8) -> String {
    let turned = || cells.iter().map(|&cell| transformed(cell, symmetry));
    let [corner, _] = corners(turned());
    let mut bits: Vec<_> =
        turned().map(|cell| cell - corner).map(|Cell { y, x }| (y / 5, x, 1 << (y % 5))).collect();
    bits.sort_unstable();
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
