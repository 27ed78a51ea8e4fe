//! Some rows of a board that is spread over several processes.

use crate::{Board, Dense, Digest, Error, Observer, Result, Sampler, Settings, Soup, Topology};
use std::ops::Range;

/// A band of a board's rows, between two *halos*: copies of its neighbours' nearest rows.
///
/// What is unknown beyond a halo creeps in by a row each generation. So with halos `depth` rows deep,
/// a band can go `depth` generations before they must be filled again. Rows keep the numbers that they
/// have on the whole board, and a method that is given one outside the band panics.
pub struct Band {
    engine: Dense,
    rows: Range<usize>,
    /// The rows of halo above and below.
    halos: [usize; 2],
}

/// What crosses one edge of a [`Band`]. Both are empty if it has no neighbour there.
pub struct Border<'a> {
    /// Its own rows, for the neighbour.
    pub outgoing: &'a [u64],
    /// Its halo, to be filled with the neighbour's `outgoing`.
    pub incoming: &'a mut [u64],
}

impl Band {
    /// `rows` of a dead board of this width and height, which must be a plane or a plain torus.
    /// `depth` must be the same for all bands, and no more than the rows of any.
    pub fn new(
        (width, height): (usize, usize),
        rows: Range<usize>,
        depth: usize,
        settings: &Settings,
    ) -> Result<Self> {
        if !matches!(settings.topology, Topology::Plane | Topology::Torus) {
            return Err(Error::Invalid(
                "only a plane or a plain torus can be cut into bands".into(),
            ));
        }
        if rows.end > height || !(1..=rows.len()).contains(&depth) {
            return Err(Error::Invalid(format!(
                "rows {rows:?} of {height} cannot have halos of {depth}"
            )));
        }
        let wraps = settings.topology == Topology::Torus && rows.len() < height;
        let halos =
            [rows.start > 0, rows.end < height].map(|is_cut| usize::from(is_cut || wraps) * depth);
        let board = Board::new(width, rows.len().saturating_add(halos[0] + halos[1]))?;
        Ok(Self { engine: Dense::new(board, settings)?, rows, halos })
    }

    /// A copy, halos and all.
    pub fn try_clone(&self) -> Result<Self> {
        let engine = Dense::new(self.engine.board.try_clone()?, &self.engine.settings)?;
        Ok(Self { engine, rows: self.rows(), halos: self.halos })
    }

    /// Its own rows.
    pub fn rows(&self) -> Range<usize> {
        self.rows.clone()
    }

    /// Where those are on its own board.
    fn own(&self) -> Range<usize> {
        self.halos[0]..self.halos[0] + self.rows.len()
    }

    #[inline]
    fn local(&self, y: usize) -> usize {
        assert!(self.rows.contains(&y), "row {y} is not in the band");
        y - self.rows.start + self.halos[0]
    }

    /// Gives it its part of `soup`.
    pub fn fill(&mut self, soup: &Soup) {
        let (own, Dense { board, settings, .. }) = (self.own(), &mut self.engine);
        soup.fill_rows(board, own, self.rows.start, &settings.workers);
    }

    /// See [`Board::add`].
    #[inline]
    pub fn add(&mut self, x: usize, y: usize, bits: u64) {
        let y = self.local(y);
        self.engine.board.add(x, y, bits);
    }

    /// See [`Board::row_words`].
    pub fn row_words(&self, y: usize) -> &[u64] {
        self.engine.board.row_words(self.local(y))
    }

    /// Its upper and its lower border.
    pub fn borders(&mut self) -> [Border<'_>; 2] {
        let [above, below] = self.halos.map(|rows| rows * self.engine.board.stride());
        let (upper, rest) = self.engine.board.words_mut().split_at_mut(above);
        let (own, lower) = rest.split_at_mut(rest.len() - below);
        [
            Border { outgoing: &own[..above], incoming: upper },
            Border { outgoing: &own[own.len() - below..], incoming: lower },
        ]
    }

    /// Advances from freshly filled halos, by no more than their depth. `sampler` gets the
    /// populations of its own rows. Bands must keep in step, so `observer` cannot stop it.
    pub fn advance(
        &mut self,
        generations: u64,
        sampler: &mut Sampler<'_>,
        observer: &dyn Observer,
    ) -> Result<()> {
        if self.halos.iter().any(|&depth| depth > 0 && generations > depth as u64) {
            return Err(Error::Invalid(format!("the halos do not last {generations} generations")));
        }
        self.engine
            .advance_counting(self.own(), generations, sampler, &Unstoppable(observer))
            .map(drop)
    }

    /// The live cells in its own rows.
    pub fn population(&self) -> u64 {
        self.engine.board.population_of(self.own(), &self.engine.settings.workers)
    }

    /// Its share of the whole board's digest.
    pub fn digest_term(&self) -> u64 {
        self.engine.board.digest_term(self.own(), self.rows.start, &self.engine.settings.workers)
    }

    /// The digest of a board of this width and height, from the wrapping sum of its bands' terms.
    pub fn digest((width, height): (usize, usize), terms: u64) -> Digest {
        Digest::of_rows(width, height, terms)
    }
}

struct Unstoppable<'a>(&'a dyn Observer);

impl Observer for Unstoppable<'_> {
    fn progressed(&self, generations: f64) {
        self.0.progressed(generations);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{self, Case};
    use proptest::prelude::*;

    fn exchange(bands: &mut [Band]) {
        let sent: Vec<_> =
            bands.iter_mut().map(|band| band.borders().map(|it| it.outgoing.to_vec())).collect();
        let count = bands.len();
        for (index, band) in bands.iter_mut().enumerate() {
            let [upper, lower] = band.borders();
            upper.incoming.copy_from_slice(&sent[(index + count - 1) % count][1]);
            lower.incoming.copy_from_slice(&sent[(index + 1) % count][0]);
        }
    }

    proptest! {
        #![proptest_config(testing::config(150))]

        #[test]
        fn bands_together_match_the_reference(case in testing::cases(1..200usize, 1..90usize, 0..60u64), wraps: bool, count in 1..6usize, depth in 1..40usize) {
            let case = Case { topology: if wraps { Topology::Torus } else { Topology::Plane }, ..case };
            let (size, settings, soup) = ((case.width, case.height), case.settings(), Soup::new(3));
            let count = count.min(case.height);
            let depth = depth.min(case.height / count);
            let rows = |index: usize| index * case.height / count..(index + 1) * case.height / count;
            let mut bands: Vec<_> = (0..count).map(|index| Band::new(size, rows(index), depth, &settings).unwrap()).collect();
            bands.iter_mut().for_each(|band| band.fill(&soup));
            for done in (0..case.generations).step_by(depth) {
                exchange(&mut bands);
                for band in &mut bands {
                    band.advance((case.generations - done).min(depth as u64), &mut Sampler::never(), &()).unwrap();
                }
            }
            let expected = case.reference_after(&soup.board(size.0, size.1, &settings.workers).unwrap());
            prop_assert!(bands.iter().all(|band| band.rows().all(|y| band.row_words(y) == expected.row_words(y))));
            let terms = bands.iter().map(Band::digest_term).fold(0, u64::wrapping_add);
            prop_assert_eq!(Band::digest(size, terms), expected.digest(&settings.workers));
            prop_assert_eq!(bands.iter().map(Band::population).sum::<u64>(), expected.population(&settings.workers));
        }
    }
}
