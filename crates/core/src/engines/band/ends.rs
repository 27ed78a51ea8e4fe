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

/// The top and bottom rows of one process's part of a board, which are computed apart from the rest
/// because they must wait for the neighbours' rows. An end that has no neighbour is `None`.
pub struct BandEnds([Option<BandEnd>; 2]);

/// The top or bottom of one process's part of a board, as a separate board of 3 x `depth` rows: a
/// copy of the neighbour's nearest rows (the halo), the edge rows that depend on those, and the
/// inner rows next to the edge.
struct BandEnd {
    engine: Box<dyn RowEngine>,
    /// The number of rows that are copied from the neighbouring process.
    depth: usize,
    is_upper: bool,
}

impl BandEnd {
    /// Returns the positions of the rows that are sent to the neighbouring process, which are the
    /// middle third of this small board.
    fn edge(&self) -> Range<usize> {
        self.depth..2 * self.depth
    }

    /// Copies the 2 x `depth` rows at this end of `own`, the process's own rows, from the main
    /// engine `body`.
    fn load(&mut self, body: &dyn RowEngine, own: &Range<usize>) -> Result<()> {
        let count = 2 * self.depth;
        if self.is_upper {
            self.engine.copy_rows(self.depth, body, own.start..own.start + count)
        } else {
            self.engine.copy_rows(0, body, own.end - count..own.end)
        }
    }

    /// Returns the rows to send to the neighbouring process and the rows to fill from it, both in
    /// the engine's board in CPU memory.
    fn border(&mut self) -> Border<'_> {
        let words = self.engine.host_board_mut().words_mut();
        let (first, rest) = words.split_at_mut(words.len() / 3);
        let (outgoing, last) = rest.split_at_mut(first.len());
        Border { outgoing, incoming: if self.is_upper { first } else { last } }
    }

    /// Uploads the rows that were received from the neighbouring process, from CPU memory to the
    /// engine.
    fn send_halo(&mut self) -> Result<()> {
        let top = if self.is_upper { 0 } else { 2 * self.depth };
        self.engine.send_rows(top..top + self.depth)
    }

    /// Copies the `depth` rows at this end of `own`, the process's own rows, back to the main
    /// engine `body`.
    fn store(&self, body: &mut dyn RowEngine, own: &Range<usize>) -> Result<()> {
        let top = if self.is_upper { own.start } else { own.end - self.depth };
        body.copy_rows(top, &*self.engine, self.edge())
    }
}

impl BandEnds {
    /// Starts an engine with `start` for the top and for the bottom of a process's rows. `halos`
    /// has the number of the neighbour's rows that each needs, and an end with 0 gets no engine.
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

    /// Returns those of the top and the bottom end that have a neighbouring process.
    fn iter_mut(&mut self) -> impl Iterator<Item = &mut BandEnd> {
        self.0.iter_mut().flatten()
    }

    /// Swaps edge rows with the neighbouring processes through `exchange`. `exchange` is called
    /// even after a failure, because the neighbours are waiting for it.
    fn exchange(&mut self, exchange: impl FnOnce([Border<'_>; 2])) -> Result<()> {
        let fetched = self.iter_mut().try_for_each(|end| end.engine.fetch_rows(end.edge()));
        let no_border = || Border { outgoing: &[], incoming: &mut [] };
        exchange(self.0.each_mut().map(|end| end.as_mut().map_or_else(no_border, BandEnd::border)));
        fetched?;
        self.iter_mut().try_for_each(BandEnd::send_halo)
    }

    /// Advances one process's rows by `generations`. It swaps edge rows with the neighbours while
    /// another thread computes the rows that do not depend on them.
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
