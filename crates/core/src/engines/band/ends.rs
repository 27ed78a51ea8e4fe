//! Lets a band compute while its halos are being exchanged.
//!
//! In a round of k generations, only the outermost k rows at each end depend on a halo. So the
//! *body* of the band starts at once, without its halos, and lets those rows go wrong. Each *end*
//! is computed on a small board of its own, once its halo has arrived:
//!
//! ```text
//!   upper end          body
//!   ┌─────────┐
//!   │ halo    │ k rows, from the neighbour
//!   ├─────────┤     ┌─────────┐
//!   │ edge    │ <─> │ edge    │ k rows, which go to the neighbour, and afterwards back to the body
//!   ├─────────┤     ├─────────┤
//!   │ inner   │ <── │         │ k rows, which only serve the edge
//!   └─────────┘     │   ...   │
//! ```
//!
//! The lower end is the upper one upside down. Start at [`BandEnds::exchange_and_advance`].

use super::{Border, StartRowEngine};
use crate::{Board, Observer, Result, RowEngine, Sampler, Settings};
use std::ops::Range;

/// The upper and the lower end of a band. An end that has no neighbour is `None`.
pub struct BandEnds([Option<BandEnd>; 2]);

/// One end of a band, as a separate board of 3 x `depth` rows: the halo, the edge rows that depend
/// on the halo, and the inner rows next to those.
struct BandEnd {
    engine: Box<dyn RowEngine>,
    /// The number of rows in the halo.
    depth: usize,
    is_upper: bool,
}

impl BandEnd {
    /// Returns the positions of the edge rows on this end's board, which are its middle third.
    fn edge(&self) -> Range<usize> {
        self.depth..2 * self.depth
    }

    /// Copies the edge and the inner rows from the body, whose own rows are `own`.
    fn load(&mut self, body: &dyn RowEngine, own: &Range<usize>) -> Result<()> {
        let count = 2 * self.depth;
        if self.is_upper {
            self.engine.copy_rows(self.depth, body, own.start..own.start + count)
        } else {
            self.engine.copy_rows(0, body, own.end - count..own.end)
        }
    }

    /// Returns the edge rows to send and the halo to fill, both on the engine's host board.
    fn border(&mut self) -> Border<'_> {
        let words = self.engine.host_board_mut().words_mut();
        let (first, rest) = words.split_at_mut(words.len() / 3);
        let (outgoing, last) = rest.split_at_mut(first.len());
        Border { outgoing, incoming: if self.is_upper { first } else { last } }
    }

    /// Uploads the halo from the host board to the engine, after it has been filled.
    fn send_halo(&mut self) -> Result<()> {
        let top = if self.is_upper { 0 } else { 2 * self.depth };
        self.engine.send_rows(top..top + self.depth)
    }

    /// Copies the edge rows back to the body, whose own rows are `own`.
    fn store(&self, body: &mut dyn RowEngine, own: &Range<usize>) -> Result<()> {
        let top = if self.is_upper { own.start } else { own.end - self.depth };
        body.copy_rows(top, &*self.engine, self.edge())
    }
}

impl BandEnds {
    /// Starts an engine with `start` for each of the upper and lower `halos` whose depth is not 0.
    pub fn new(
        width: usize,
        halos: [usize; 2],
        start: StartRowEngine,
        settings: &Settings,
    ) -> Result<Self> {
        let end = |depth: usize, is_upper| -> Result<_> {
            if depth == 0 {
                return Ok(None);
            }
            let engine = start(Board::new(width, 3 * depth)?, settings)?;
            Ok(Some(BandEnd { engine, depth, is_upper }))
        };
        Ok(Self([end(halos[0], true)?, end(halos[1], false)?]))
    }

    /// Returns the ends that have a neighbour.
    fn iter_mut(&mut self) -> impl Iterator<Item = &mut BandEnd> {
        self.0.iter_mut().flatten()
    }

    /// Sends the edge rows to the neighbours through `exchange`, and takes their rows as halos.
    /// `exchange` is called even after a failure, because the neighbours are waiting for it.
    fn exchange(&mut self, exchange: impl FnOnce([Border<'_>; 2])) -> Result<()> {
        let fetched = self.iter_mut().try_for_each(|end| end.engine.fetch_rows(end.edge()));
        let no_border = || Border { outgoing: &[], incoming: &mut [] };
        exchange(self.0.each_mut().map(|end| end.as_mut().map_or_else(no_border, BandEnd::border)));
        fetched?;
        self.iter_mut().try_for_each(BandEnd::send_halo)
    }

    /// Advances a band by `generations`, and exchanges its halos while the body computes on another
    /// thread.
    ///
    /// `body` is the band's engine, and `own` is the band's own rows on that engine's board.
    pub fn exchange_and_advance(
        &mut self,
        body: &mut dyn RowEngine,
        own: Range<usize>,
        exchange: impl FnOnce([Border<'_>; 2]),
        generations: u64,
        sampler: &mut Sampler<'_>,
        observer: &dyn Observer,
    ) -> Result<()> {
        let (first_sample, every) = (sampler.until_next(), sampler.every());
        let advance = |engine: &mut dyn RowEngine, counted_rows, observer: &dyn Observer| {
            let mut populations = Vec::new();
            let mut record = |_, population| populations.push(population);
            let mut sampler = match first_sample {
                Some(first) => Sampler::new(0, first, every, &mut record),
                None => Sampler::never(),
            };
            engine.advance_counting(counted_rows, generations, &mut sampler, observer)?;
            Result::<Vec<u128>>::Ok(populations)
        };

        let loaded = self.iter_mut().try_for_each(|end| end.load(body, &own));
        let [above, below] = self.0.each_ref().map(|end| end.as_ref().map_or(0, |it| it.depth));
        let (exchanged, advanced) = std::thread::scope(|scope| {
            let computing =
                scope.spawn(|| advance(body, own.start + above..own.end - below, observer));
            let exchanged = self.exchange(exchange);
            (exchanged, computing.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        });
        loaded?;
        exchanged?;
        let mut populations = advanced?;

        for end in self.iter_mut() {
            let edge = end.edge();
            let edge_populations = advance(&mut *end.engine, edge, &())?;
            for (total, in_edge) in populations.iter_mut().zip(edge_populations) {
                *total += in_edge;
            }
            end.store(body, &own)?;
        }
        sampler.advanced(generations, populations);
        Ok(())
    }
}
