//! Lets a band compute while its halos are being exchanged.
//!
//! In a round of k generations, only the outermost k rows at each end depend on a halo. So the
//! *body* of the band starts at once, without its halos, and lets those rows go wrong. Meanwhile each
//! end is computed in a *strip* of its own, once its halo has arrived:
//!
//! ```text
//!   upper strip        body
//!   ┌─────────┐
//!   │ halo    │ k rows, from the neighbour
//!   ├─────────┤     ┌─────────┐
//!   │ edge    │ <─> │ edge    │ k rows, which go to the neighbour, and afterwards back to the body
//!   ├─────────┤     ├─────────┤
//!   │ inner   │ <── │         │ k rows, which only serve the edge
//!   └─────────┘     │   ...   │
//! ```
//!
//! The lower strip is the same upside down.

use super::{Border, StartRowEngine};
use crate::{Board, Observer, Result, RowEngine, Sampler, Settings};
use std::ops::Range;

/// The strips at the two ends of a band. An end that has no neighbour has no strip.
pub struct Strips([Option<Strip>; 2]);

struct Strip {
    engine: Box<dyn RowEngine>,
    depth: usize,
    is_upper: bool,
}

impl Strip {
    /// Returns where the edge is among the strip's rows.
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

    fn border(&mut self) -> Border<'_> {
        let words = self.engine.host_board_mut().words_mut();
        let (first, rest) = words.split_at_mut(words.len() / 3);
        let (outgoing, last) = rest.split_at_mut(first.len());
        Border { outgoing, incoming: if self.is_upper { first } else { last } }
    }

    fn send_halo(&mut self) -> Result<()> {
        let top = if self.is_upper { 0 } else { 2 * self.depth };
        self.engine.send_rows(top..top + self.depth)
    }

    /// Copies the edge back to the body.
    fn store(&self, body: &mut dyn RowEngine, own: &Range<usize>) -> Result<()> {
        let top = if self.is_upper { own.start } else { own.end - self.depth };
        body.copy_rows(top, &*self.engine, self.edge())
    }
}

impl Strips {
    /// Starts a strip for each of the upper and lower `halos` whose depth is not 0.
    pub fn new(
        width: usize,
        halos: [usize; 2],
        start: StartRowEngine,
        settings: &Settings,
    ) -> Result<Self> {
        let strip = |depth: usize, is_upper| -> Result<_> {
            if depth == 0 {
                return Ok(None);
            }
            let engine = start(Board::new(width, 3 * depth)?, settings)?;
            Ok(Some(Strip { engine, depth, is_upper }))
        };
        Ok(Self([strip(halos[0], true)?, strip(halos[1], false)?]))
    }

    fn each(&mut self) -> impl Iterator<Item = &mut Strip> {
        self.0.iter_mut().flatten()
    }

    /// Sends the edges to the neighbours, and takes their rows as halos. The neighbours are
    /// answered even after a failure.
    fn exchange(&mut self, exchange: impl FnOnce([Border<'_>; 2])) -> Result<()> {
        let fetched = self.each().try_for_each(|strip| strip.engine.fetch_rows(strip.edge()));
        let no_border = || Border { outgoing: &[], incoming: &mut [] };
        exchange(
            self.0.each_mut().map(|strip| strip.as_mut().map_or_else(no_border, Strip::border)),
        );
        fetched?;
        self.each().try_for_each(Strip::send_halo)
    }

    /// Does one round on a band whose engine is `body`, and whose own rows are `own` there.
    pub fn round(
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

        let loaded = self.each().try_for_each(|strip| strip.load(body, &own));
        let [above, below] = self.0.each_ref().map(|strip| strip.as_ref().map_or(0, |it| it.depth));
        let (exchanged, advanced) = std::thread::scope(|scope| {
            let computing =
                scope.spawn(|| advance(body, own.start + above..own.end - below, observer));
            let exchanged = self.exchange(exchange);
            (exchanged, computing.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        });
        loaded?;
        exchanged?;
        let mut populations = advanced?;

        for strip in self.each() {
            let edge = strip.edge();
            for (total, in_edge) in
                populations.iter_mut().zip(advance(&mut *strip.engine, edge, &())?)
            {
                *total += in_edge;
            }
            strip.store(body, &own)?;
        }
        sampler.advanced(generations, populations);
        Ok(())
    }
}
