//! Some rows of a board that is spread over several processes.

mod strips;
#[cfg(test)]
mod tests;

use crate::{
    Board, Dense, DeviceInfo, Digest, Error, Observer, Result, RowEngine, Sampler, Settings, Soup,
    Topology,
};
use std::num::NonZeroU64;
use std::ops::Range;
use strips::Strips;

/// A function that starts an engine on a board, for [`Band::moved_to`].
pub type StartRowEngine = fn(Board, &Settings) -> Result<Box<dyn RowEngine>>;

/// A band of a board's rows, between two *halos*: copies of its neighbours' nearest rows.
///
/// What is unknown beyond a halo creeps in by a row each generation. So with halos `depth` rows deep,
/// a band can go `depth` generations before they must be filled again. Rows keep the numbers that they
/// have on the whole board, and a method that is given one outside the band panics.
pub struct Band {
    engine: Box<dyn RowEngine>,
    settings: Settings,
    /// The engines for the band's two ends, if exchanges are to overlap with computing.
    strips: Option<Strips>,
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
        Self::on_the_cpu(board, rows, halos, settings)
    }

    fn on_the_cpu(
        board: Board,
        rows: Range<usize>,
        halos: [usize; 2],
        settings: &Settings,
    ) -> Result<Self> {
        let engine = Box::new(Dense::new(board, settings)?);
        Ok(Self { engine, settings: settings.clone(), strips: None, rows, halos })
    }

    /// A copy, halos and all.
    pub fn try_clone(&self) -> Result<Self> {
        Self::on_the_cpu(
            self.engine.host_board().try_clone()?,
            self.rows(),
            self.halos,
            &self.settings,
        )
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
        let own = self.own();
        soup.fill_rows(self.engine.host_board_mut(), own, self.rows.start, &self.settings.workers);
    }

    /// See [`Board::add`].
    #[inline]
    pub fn add(&mut self, x: usize, y: usize, bits: u64) {
        let y = self.local(y);
        self.engine.host_board_mut().add(x, y, bits);
    }

    /// See [`Board::row_words`].
    pub fn row_words(&self, y: usize) -> &[u64] {
        self.engine.host_board().row_words(self.local(y))
    }

    /// Its upper and its lower border.
    pub fn borders(&mut self) -> [Border<'_>; 2] {
        let board = self.engine.host_board_mut();
        let [above, below] = self.halos.map(|rows| rows * board.stride());
        let (upper, rest) = board.words_mut().split_at_mut(above);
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
        self.ensure_halos_last(generations)?;
        let own = self.own();
        self.engine.advance_counting(own, generations, sampler, &Unstoppable(observer)).map(drop)
    }

    fn ensure_halos_last(&self, generations: u64) -> Result<()> {
        if self.halos.iter().any(|&depth| depth > 0 && generations > depth as u64) {
            return Err(Error::Invalid(format!("the halos do not last {generations} generations")));
        }
        Ok(())
    }

    /// The live cells in its own rows.
    pub fn population(&self) -> u64 {
        self.engine.host_board().population_of(self.own(), &self.settings.workers)
    }

    /// Its share of the whole board's digest.
    pub fn digest_term(&self) -> u64 {
        self.engine.host_board().digest_term(self.own(), self.rows.start, &self.settings.workers)
    }

    /// The digest of a board of this width and height, from the wrapping sum of its bands' terms.
    pub fn digest((width, height): (usize, usize), terms: u64) -> Digest {
        Digest::of_rows(width, height, terms)
    }
}

/// The methods for a band that may be on a GPU. On such a band, the methods above see only the
/// host's copy of the rows, which [`Band::fetch`] brings up to date.
#[doc(hidden)]
impl Band {
    /// Moves the band to the engine that `start` makes. If `overlaps` is true, and the band is at
    /// least twice as tall as its halos are deep, it will compute while its halos are exchanged.
    pub fn moved_to(self, start: StartRowEngine, overlaps: bool) -> Result<Self> {
        let board = self.engine.try_into_board()?;
        let depth = self.halos[0].max(self.halos[1]);
        let has_strips = overlaps && depth > 0 && self.rows.len() >= 2 * depth;
        let strips =
            has_strips.then(|| Strips::new(board.width(), self.halos, start, &self.settings));
        Ok(Self { strips: strips.transpose()?, engine: start(board, &self.settings)?, ..self })
    }

    /// Returns the GPU that the band is on, if any.
    pub fn device(&self) -> Option<&DeviceInfo> {
        self.engine.device()
    }

    /// Brings the host's copy of the band's rows up to date.
    pub fn fetch(&mut self) -> Result<()> {
        self.engine.try_board().map(drop)
    }

    /// Counts the live cells in the band's own rows, on whichever device they are.
    pub fn try_population(&mut self) -> Result<u64> {
        let mut population = 0;
        let mut record = |_, count| population = count as u64;
        self.advance(0, &mut Sampler::new(0, 0, NonZeroU64::MAX, &mut record), &())?;
        Ok(population)
    }

    /// Fills the halos through `exchange`, and advances as [`Band::advance`] does.
    ///
    /// `exchange` is called once, on this thread, even after a failure, because the neighbours are
    /// waiting for it.
    pub fn exchange_and_advance(
        &mut self,
        exchange: impl FnOnce([Border<'_>; 2]),
        generations: u64,
        sampler: &mut Sampler<'_>,
        observer: &dyn Observer,
    ) -> Result<()> {
        let own = self.own();
        let is_short_enough = self.ensure_halos_last(generations);
        if let (Some(strips), Ok(())) = (&mut self.strips, is_short_enough) {
            let observer = Unstoppable(observer);
            return strips.round(&mut *self.engine, own, exchange, generations, sampler, &observer);
        }
        let [above, below] = self.halos;
        let outgoing = [own.start..own.start + above, own.end - below..own.end];
        let fetched = outgoing.into_iter().try_for_each(|rows| self.engine.fetch_rows(rows));
        exchange(self.borders());
        fetched?;
        self.engine.send_rows(0..above)?;
        self.engine.send_rows(own.end..own.end + below)?;
        self.advance(generations, sampler, observer)
    }
}

/// Passes on progress and warnings, but never a request to stop.
struct Unstoppable<'a>(&'a dyn Observer);

impl Observer for Unstoppable<'_> {
    fn progressed(&self, generations: f64) {
        self.0.progressed(generations);
    }

    fn warned(&self, message: &str) {
        self.0.warned(message);
    }
}
