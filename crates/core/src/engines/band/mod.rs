//! One process's rows of a board that is spread over several processes.
//!
//! Start at [`Band`]. The caller alternates between filling the halos from the neighbouring bands
//! and advancing by up to their depth. Nothing here communicates: a [`Border`] only exposes the
//! rows to send and to receive. The module `ends` overlaps that exchange with computing, and
//! `packed` gathers the rows of a rule with more than two states.

mod ends;
mod packed;
#[cfg(test)]
mod tests;

use crate::{
    BitPlanes, Board, Dense, DeviceInfo, Digest, Error, Observer, Relay, Result, RowEngine,
    Sampler, Settings, Soup, Topology,
};
use ends::BandEnds;
use packed::PackedBorders;
use std::num::NonZeroU64;
use std::ops::Range;

/// A function that starts an engine on a board, for [`Band::moved_to`].
pub type StartRowEngine = fn(Board, &Settings) -> Result<Box<dyn RowEngine>>;

/// One process's consecutive rows of a board, between two *halos*: copies of the nearest rows of
/// the neighbouring processes' bands.
///
/// The cells beyond a halo are unknown, so errors spread inwards by one row each generation. With
/// halos `depth` rows deep, a band can therefore advance `depth` generations before they must be
/// filled again. Under Larger than Life, each generation uses up as many rows as the rule reaches.
///
/// Rows keep the numbers that they have on the whole board. A method that is given a row outside
/// the band panics.
pub struct Band {
    /// The engine, whose board is this process's own rows between copies of its neighbours' nearest
    /// rows.
    engine: Box<dyn RowEngine>,
    settings: Settings,
    /// The engines for the rows at the top and the bottom, if the rest are to be computed while
    /// rows are exchanged with the neighbours.
    ends: Option<BandEnds>,
    /// The buffers through which rows are exchanged, if the rule has more than two states.
    packed: Option<PackedBorders>,
    /// The rows that this process computes, numbered as on the whole board.
    rows: Range<usize>,
    /// The number of rows that are copied from the neighbouring process above, and from the one
    /// below. It is 0 where there is no neighbour.
    halos: [usize; 2],
}

/// The rows that are exchanged with a neighbouring process across the top or the bottom edge of a
/// [`Band`], as packed words. Both slices are empty if there is no neighbour there. Under a
/// rule with more than two states, each slice has all the bit planes of its rows.
pub struct Border<'a> {
    /// This process's own rows next to this edge, to be sent to the neighbour.
    pub outgoing: &'a [u64],
    /// The copy of the neighbour's nearest rows, to be filled with the neighbour's `outgoing`.
    pub incoming: &'a mut [u64],
}

impl Band {
    /// Creates one process's part of a `width` x `height` board: the `rows`, all dead, with room on
    /// each side for `depth` rows of the neighbouring part.
    ///
    /// The topology must be a plane or a plain torus. `depth` must be at least the rule's reach, the same for all
    /// bands, and no more than the number of rows in any of them.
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
        settings.check_board(width, height)?;
        if rows.end > height || !(settings.any_rule().reach()..=rows.len()).contains(&depth) {
            return Err(Error::Invalid(format!(
                "rows {rows:?} of {height} cannot have halos of {depth}"
            )));
        }
        let wraps = settings.topology == Topology::Torus && rows.len() < height;
        let halos =
            [rows.start > 0, rows.end < height].map(|is_cut| usize::from(is_cut || wraps) * depth);
        let board = Board::new(width, rows.len().saturating_add(halos[0] + halos[1]))?;
        let mut settings = settings.clone();
        settings.place_of_band = Some((rows.start as i64 - halos[0] as i64, height as i64));
        Self::on_the_cpu(board, rows, halos, &settings)
    }

    /// Creates one process's part of a board, to run on the dense engine. `board` includes the
    /// copies of the neighbours' edge rows.
    fn on_the_cpu(
        board: Board,
        rows: Range<usize>,
        halos: [usize; 2],
        settings: &Settings,
    ) -> Result<Self> {
        let engine = Box::new(Dense::new(board, settings)?);
        let has_many_states = settings.any_rule().states() > 2;
        let packed =
            has_many_states.then(|| PackedBorders::new(engine.host_board(), halos)).transpose()?;
        Ok(Self { engine, settings: settings.clone(), ends: None, packed, rows, halos })
    }

    /// Returns a copy of this process's rows and of the neighbours' edge rows that it holds. The
    /// copy runs on the CPU. Fails if the copy would not fit in memory.
    pub fn try_clone(&self) -> Result<Self> {
        let mut board = self.engine.host_board().try_clone()?;
        if let Some(packed) = &self.packed {
            packed.copy_to(&mut board, self.halos);
        }
        Self::on_the_cpu(board, self.rows(), self.halos, &self.settings)
    }

    /// Returns the rows that this process computes, numbered as on the whole board.
    pub fn rows(&self) -> Range<usize> {
        self.rows.clone()
    }

    /// Returns the rows that this process computes, numbered as on its engine's board, which also
    /// has copies of the neighbours' edge rows.
    fn local_rows(&self) -> Range<usize> {
        self.halos[0]..self.halos[0] + self.rows.len()
    }

    /// Converts row `y` of the whole board to a row of the engine's board. Panics if it is not one
    /// of this process's own rows.
    #[inline]
    fn local_row(&self, y: usize) -> usize {
        assert!(self.rows.contains(&y), "row {y} is not in the band");
        y - self.rows.start + self.halos[0]
    }

    /// Fills this process's own rows with the cells that `soup` has in those rows of the whole
    /// board.
    pub fn fill(&mut self, soup: &Soup) {
        let own = self.local_rows();
        let board = self.engine.host_board_mut();
        let words = own.start * board.stride()..own.end * board.stride();
        for plane in board.higher_planes_mut() {
            plane.words_mut()[words.clone()].fill(0);
        }
        soup.fill_rows(board, own, self.rows.start, &self.settings.workers);
    }

    /// Makes the cell at (`x` + i, `y`) alive for each bit i that is set in `bits`, as
    /// [`Board::add`] does.
    #[inline]
    pub fn add(&mut self, x: usize, y: usize, bits: u64) {
        let y = self.local_row(y);
        self.engine.host_board_mut().add(x, y, bits);
    }

    /// Returns row `y` as packed words, as [`Board::row_words`] does.
    pub fn row_words(&self, y: usize) -> &[u64] {
        self.engine.host_board().row_words(self.local_row(y))
    }

    /// Returns the rows to send to the neighbouring process and the rows to fill from it, at the
    /// upper edge and then at the lower edge.
    pub fn borders(&mut self) -> [Border<'_>; 2] {
        let board = self.engine.host_board_mut();
        if let Some(packed) = &mut self.packed {
            return packed.pack(board, self.halos);
        }
        let [above, below] = self.halos.map(|rows| rows * board.stride());
        let (upper, rest) = board.words_mut().split_at_mut(above);
        let (own, lower) = rest.split_at_mut(rest.len() - below);
        [
            Border { outgoing: &own[..above], incoming: upper },
            Border { outgoing: &own[own.len() - below..], incoming: lower },
        ]
    }

    /// Advances this process's rows by `generations`. The copies of the neighbours' edge rows must
    /// be freshly filled, and the call fails if `generations` exceeds their depth.
    ///
    /// `sampler` receives the populations of the band's own rows. All bands must stay at the same
    /// generation, so a request from `observer` to stop is ignored.
    pub fn advance(
        &mut self,
        generations: u64,
        sampler: &mut Sampler<'_>,
        observer: &dyn Observer,
    ) -> Result<()> {
        self.check_halo_depth(generations)?;
        if let Some(packed) = &mut self.packed {
            packed.unpack(self.engine.host_board_mut(), self.halos);
        }
        let own = self.local_rows();
        self.engine
            .advance_counting(
                own,
                generations,
                sampler,
                &Relay::to(observer).stopping_when(&|| false),
            )
            .map(drop)
    }

    /// Checks that enough of the neighbours' rows are copied to advance by `generations` without
    /// another exchange.
    fn check_halo_depth(&self, generations: u64) -> Result<()> {
        let reach = self.settings.any_rule().reach();
        if self.halos.iter().any(|&depth| depth > 0 && generations > (depth / reach) as u64) {
            return Err(Error::Invalid(format!("the halos do not last {generations} generations")));
        }
        Ok(())
    }

    /// Returns the number of live cells in this process's own rows.
    pub fn population(&self) -> u64 {
        self.engine.host_board().population_of(self.local_rows(), &self.settings.workers)
    }

    /// Returns what this process's rows contribute to the hash of the whole board. See
    /// [`Band::digest`].
    pub fn digest_term(&self) -> u64 {
        self.engine.host_board().digest_term(
            self.local_rows(),
            self.rows.start,
            &self.settings.workers,
        )
    }

    /// Returns the hash of a whole `width` x `height` board that is spread over several processes.
    /// `terms` is the wrapping sum of [`Band::digest_term`] over all of its bands.
    pub fn digest((width, height): (usize, usize), terms: u64) -> Digest {
        Digest::of_rows(width, height, terms)
    }
}

/// The methods for cells with any number of states. A `plane` is the number of a bit plane, and a method
/// panics if the rule does not need that one.
#[doc(hidden)]
impl Band {
    /// Does what [`Band::add`] does, in one bit plane.
    #[inline]
    pub fn add_to_plane(&mut self, plane: usize, x: usize, y: usize, bits: u64) {
        let y = self.local_row(y);
        self.engine.host_board_mut().plane_mut(plane).add(x, y, bits);
    }

    /// Returns row `y` of one bit plane, as packed words.
    pub fn plane_row_words(&self, plane: usize, y: usize) -> &[u64] {
        let board = self.engine.host_board();
        let plane = if plane == 0 { board } else { &board.higher_planes()[plane - 1] };
        plane.row_words(self.local_row(y))
    }

    /// Returns row `y` of each bit plane in turn, as packed words.
    pub fn row_of_each_plane(&self, y: usize) -> impl Iterator<Item = &[u64]> {
        let y = self.local_row(y);
        self.engine.host_board().planes().map(move |plane| plane.row_words(y))
    }

    /// Returns the number of cells in each state from 1 on, up to the highest that any cell has, in this
    /// process's own rows.
    pub fn cells_by_state(&self) -> Vec<u128> {
        self.engine.host_board().cells_by_state_in(self.local_rows())
    }
}

/// The methods for rows that may be on a GPU. If they are, the methods above see only their copy in
/// CPU memory, which [`Band::fetch`] brings up to date.
#[doc(hidden)]
impl Band {
    /// Moves this process's rows to the engine that `start` makes. If `overlaps` is true, and the
    /// process has at least twice as many rows as it copies from a neighbour, it will compute while
    /// those copies are exchanged. That needs a rule with two states.
    pub fn moved_to(self, start: StartRowEngine, overlaps: bool) -> Result<Self> {
        let board = self.engine.try_into_board()?;
        let depth = self.halos[0].max(self.halos[1]);
        let overlaps = overlaps && self.packed.is_none();
        let ends = if overlaps && depth > 0 && self.rows.len() >= 2 * depth {
            Some(BandEnds::new(board.width(), self.halos, start, &self.settings)?)
        } else {
            None
        };
        Ok(Self { ends, engine: start(board, &self.settings)?, ..self })
    }

    /// Returns the GPU that this process's rows are on, if any.
    pub fn device(&self) -> Option<&DeviceInfo> {
        self.engine.device()
    }

    /// Brings the copy of this process's rows in CPU memory up to date.
    pub fn fetch(&mut self) -> Result<()> {
        self.engine.try_board().map(drop)
    }

    /// Counts the live cells in this process's own rows, on whichever device they are.
    pub fn try_population(&mut self) -> Result<u64> {
        let mut population = 0;
        let mut record = |_, count| population = count as u64;
        self.advance(0, &mut Sampler::new(0, 0, NonZeroU64::MAX, &mut record), &())?;
        Ok(population)
    }

    /// Swaps edge rows with the neighbouring processes through `exchange`, and advances as
    /// [`Band::advance`] does.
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
        let own = self.local_rows();
        let depth_check = self.check_halo_depth(generations);
        if let (Some(ends), Ok(())) = (&mut self.ends, depth_check) {
            let observer = Relay::to(observer).stopping_when(&|| false);
            return ends.exchange_and_advance(
                &mut *self.engine,
                own,
                exchange,
                generations,
                sampler,
                &observer,
            );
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
