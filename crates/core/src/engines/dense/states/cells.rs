//! Advances a board under any rule with many states, by unpacking three rows at a time into bytes and
//! asking the rule for each cell.

use crate::{
    BitPlanes, Board, Result, Settings, StateRule, ensure_memory, pack_states, unpack_states,
};

/// Advances `board` by one generation, in place and in parallel bands of rows.
pub(super) fn step(board: &mut Board, rule: &StateRule, settings: &Settings) -> Result<()> {
    /// How many times longer a word takes here than in the quick work that `band_height` is tuned for.
    const SLOWNESS: usize = 200;
    let (width, height, stride) = (board.width(), board.height(), board.stride());
    let band_height = settings.workers.band_height(SLOWNESS * stride * height, height).max(16);
    let tops = || (0..height).step_by(band_height);
    let bytes = 6 * 64 * (stride + 1) * tops().len() + 2 * height;
    ensure_memory(bytes as u128, || "the space for a few rows of each band".to_owned())?;

    // Whatever a band needs from outside itself is read before any band is overwritten.
    let outside = |x: i64, y: i64| {
        let seen = settings.topology.cell_seen_at(x, y, width as i64, height as i64);
        seen.map_or(0, |(x, y)| board.state(x, y))
    };
    let sides_of = |y: i64| [outside(-1, y), outside(width as i64, y)];
    let padded_row = |y: i64| {
        let mut row = vec![0; 64 * stride + 2];
        match usize::try_from(y) {
            Ok(y) if y < height => board.read_states(y, &mut row[1..]),
            _ => (0..width).for_each(|x| row[x + 1] = outside(x as i64, y)),
        }
        [row[0], row[width + 1]] = sides_of(y);
        row
    };
    let sides: Vec<[u8; 2]> = (0..height as i64).map(sides_of).collect();
    let mut bands: Vec<BandOfStates<'_>> = (tops().zip(sides.chunks(band_height)))
        .map(|(top, sides)| BandOfStates {
            planes: Vec::with_capacity(board.planes().count()),
            above: padded_row(top as i64 - 1),
            below: padded_row((top + sides.len()) as i64),
            sides,
            width,
        })
        .collect();
    for plane in board.words_of_planes_mut() {
        let parts = plane.chunks_mut(band_height * stride);
        bands.iter_mut().zip(parts).for_each(|(band, words)| band.planes.push(words));
    }
    settings.workers.map(bands, |band| band.step(rule));
    Ok(())
}

/// Some consecutive rows of a board, with the cells just around them. A *padded* row has a byte for each
/// cell, and one more at each end for the cell beyond it.
struct BandOfStates<'a> {
    /// The band's words in each bit plane.
    planes: Vec<&'a mut [u64]>,
    /// The padded row just above the band.
    above: Vec<u8>,
    /// The padded row just below the band.
    below: Vec<u8>,
    /// The states of the cells to the left and to the right of each row.
    sides: &'a [[u8; 2]],
    width: usize,
}

impl BandOfStates<'_> {
    /// Overwrites the band's rows with their next generation.
    fn step(mut self, rule: &StateRule) {
        let stride = self.width.div_ceil(64);
        let mut rows = [self.above.clone(), self.above.clone(), self.above.clone()];
        let mut next = vec![0; 64 * stride];
        self.read(0, &mut rows[2]);
        for y in 0..self.sides.len() {
            rows.rotate_left(1);
            self.read(y + 1, &mut rows[2]);
            rule.step_row(rows.each_ref().map(Vec::as_slice), &mut next[..self.width]);
            for (index, states) in (y * stride..).zip(next.as_chunks().0) {
                let words = pack_states(states, self.planes.len());
                self.planes.iter_mut().zip(words).for_each(|(plane, word)| plane[index] = word);
            }
        }
    }

    /// Fills `padded` with row `y` of the band, or with the row below the band if `y` is its height.
    fn read(&self, y: usize, padded: &mut [u8]) {
        let Some(&sides) = self.sides.get(y) else { return padded.copy_from_slice(&self.below) };
        let first = y * self.width.div_ceil(64);
        for (index, states) in (first..).zip(padded[1..].as_chunks_mut().0) {
            let mut words = crate::PlaneWords::default();
            words.iter_mut().zip(&self.planes).for_each(|(word, plane)| *word = plane[index]);
            *states = unpack_states(&words[..self.planes.len()]);
        }
        [padded[0], padded[self.width + 1]] = sides;
    }
}
