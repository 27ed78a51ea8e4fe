//! Counts the live cells of a board, and hashes the board to a [`Digest`].

use crate::cells::soup::mix;
use crate::simd::{Word, WordJob};
use crate::{BitPlanes, Board, Isa, Workers};
use std::fmt;
use std::ops::Range;
use twox_hash::XxHash3_64;

/// A 64-bit hash of a board or of a pattern, shown as 16 hexadecimal digits.
///
/// A board's digest depends only on its size and its cells, and is the same in every release. It
/// detects accidental differences, and is not cryptographic.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Digest(pub(crate) u64);

impl Digest {
    /// Returns the hash of a whole `width` x `height` board, given the hashes of its rows. `terms`
    /// is the wrapping sum of [`Board::digest_term`] over all of its rows.
    pub(crate) fn of_rows(width: usize, height: usize, terms: u64) -> Self {
        Self(hash(&[width as u64, height as u64, terms]))
    }

    /// Returns the digest of cells on the infinite plane, given this digest of their lower bit planes
    /// and the digest of plane number `index`, which must not be empty.
    pub(crate) fn with_plane(self, index: u64, plane: Self) -> Self {
        Self(hash(&[self.0, index, plane.0]))
    }

    /// Returns the digest as the number whose hexadecimal digits it prints.
    pub fn to_bits(self) -> u64 {
        self.0
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

impl Board {
    /// Returns the number of live cells.
    pub fn population(&self, workers: &Workers) -> u64 {
        self.population_of(0..self.height(), workers)
    }

    /// Returns the [`Digest`] of the board, a hash of its size and its cells.
    pub fn digest(&self, workers: &Workers) -> Digest {
        let rows = self.digest_term(0..self.height(), 0, workers);
        Digest::of_rows(self.width(), self.height(), rows)
    }

    /// Returns the number of live cells in `rows`.
    pub(crate) fn population_of(&self, rows: Range<usize>, workers: &Workers) -> u64 {
        self.sum_bands(rows, workers, |_, band| Isa::best().run(CountOnes(band)))
    }

    /// Returns what `rows` contribute to the board's hash: the wrapping sum of a hash of each row
    /// and its row number.
    ///
    /// Because the hashes are summed, bands of rows can be hashed in any order, by any thread or
    /// process. `first` is the number that the first of `rows` has on the whole board, of which
    /// this board may be only a part.
    pub(crate) fn digest_term(&self, rows: Range<usize>, first: usize, workers: &Workers) -> u64 {
        let term_of_plane = |(index, plane): (u64, &Self)| {
            plane.sum_bands(rows.clone(), workers, |skipped, band| {
                // A higher bit plane adds nothing where it is empty, so that cells in the states 0
                // and 1 have the same digest under every rule.
                let numbered = band.chunks(self.stride()).zip((first + skipped) as u64..);
                numbered
                    .filter(|(row, _)| index == 0 || row.iter().any(|&word| word != 0))
                    .map(|(row, y)| mix(hash(row) ^ mix(y ^ index << 60)))
                    .fold(0, u64::wrapping_add)
            })
        };
        (0..).zip(self.planes()).map(term_of_plane).fold(0, u64::wrapping_add)
    }

    /// Splits `rows` into bands, measures the bands in parallel, and returns the wrapping sum.
    ///
    /// `measure` is given the number of `rows` that come before a band, and the band's words.
    fn sum_bands(
        &self,
        rows: Range<usize>,
        workers: &Workers,
        measure: impl Fn(usize, &[u64]) -> u64 + Sync,
    ) -> u64 {
        let words = &self.words()[rows.start * self.stride()..rows.end * self.stride()];
        let height = workers.band_height(words.len(), rows.len()).max(1);
        let bands = words.chunks(height * self.stride()).enumerate();
        workers
            .map(bands, |(index, band)| measure(index * height, band))
            .into_iter()
            .fold(0, u64::wrapping_add)
    }
}

/// Returns the XXH3 hash of `words`, taken as little-endian bytes on every machine.
pub(crate) fn hash(words: &[u64]) -> u64 {
    if cfg!(target_endian = "little") {
        XxHash3_64::oneshot(bytemuck::cast_slice(words))
    } else {
        XxHash3_64::oneshot(&words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<u8>>())
    }
}

/// A job that counts the set bits in a slice, with the instruction set that it is run on.
pub(crate) struct CountOnes<'a>(pub &'a [u64]);

impl WordJob for CountOnes<'_> {
    type Output = u64;

    /// Counts the set bits. The compiler vectorises the loop for whichever instructions are
    /// enabled.
    fn run<W: Word>(self) -> u64 {
        W::enabled(
            #[inline(always)]
            || {
                let mut ones = 0;
                for word in self.0 {
                    ones += u64::from(word.count_ones());
                }
                ones
            },
        )
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::workers;
    use crate::{Board, Soup};

    #[test]
    fn results_do_not_depend_on_the_threads() {
        let board = Soup::new(1).board(5000, 3001, &workers(1)).unwrap();
        let live = (0..3001).map(|y| board.row(y).count_ones() as u64).sum::<u64>();
        for threads in [1, 2, 7] {
            assert_eq!(board.population(&workers(threads)), live);
            assert_eq!(board.digest(&workers(threads)), board.digest(&workers(1)));
        }
    }

    #[test]
    fn the_digest_tells_sizes_and_places_apart() {
        let digest = |width, height, (x, y)| {
            let mut board = Board::new(width, height).unwrap();
            board.set(x, y, true);
            board.digest(&workers(1))
        };
        let digests = [
            digest(3, 3, (0, 0)),
            digest(3, 3, (1, 0)),
            digest(3, 3, (0, 1)),
            digest(4, 3, (0, 0)),
            digest(3, 4, (0, 0)),
        ];
        assert_eq!(std::collections::HashSet::from(digests).len(), 5);
    }

    /// Users store digests, so these values must never change.
    #[test]
    fn the_digest_is_frozen() {
        let digest = |width, height| {
            Soup::new(1).board(width, height, &workers(1)).unwrap().digest(&workers(1)).to_string()
        };
        assert_eq!([digest(64, 64), digest(10_007, 3)], ["12100a9391166e8f", "ce2787295abd2dfd"]);
    }
}
