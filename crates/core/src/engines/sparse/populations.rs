//! Remembers each tile's population, so that a sleeping tile is counted only once.
//!
//! A sleeping tile repeats every six generations, so it has six populations: one for each *phase*,
//! which is the number of generations since the last whole step.

use super::STEP;

#[derive(Default)]
pub(super) struct Populations {
    /// By the number of the tile.
    records: Vec<Record>,
    totals: [u64; STEP],
    /// For each phase, the tiles that must be counted again.
    stale: [Vec<u32>; STEP],
}

#[derive(Clone, Copy, Default)]
struct Record {
    populations: [u16; STEP],
    /// A bit for each list of stale tiles that it is in.
    stale_phases: u8,
}

impl Populations {
    /// Notes that a tile's populations may no longer hold.
    #[inline]
    pub fn mark_stale(&mut self, number: u32) {
        const ALL_PHASES: u8 = (1 << STEP) - 1;
        if self.records.len() <= number as usize {
            self.records.resize(number as usize + 1, Record::default());
        }
        let stale_phases = &mut self.records[number as usize].stale_phases;
        let mut new = ALL_PHASES & !std::mem::replace(stale_phases, ALL_PHASES);
        while new != 0 {
            self.stale[new.trailing_zeros() as usize].push(number);
            new &= new - 1;
        }
    }

    /// The tiles whose counts at `phase` are stale. Each must then be given to [`Populations::record`].
    pub fn take_stale(&mut self, phase: usize) -> Vec<u32> {
        std::mem::take(&mut self.stale[phase])
    }

    pub fn record(&mut self, number: u32, phase: usize, population: u16) {
        let record = &mut self.records[number as usize];
        record.stale_phases &= !(1 << phase);
        let old = std::mem::replace(&mut record.populations[phase], population);
        self.totals[phase] = self.totals[phase] + u64::from(population) - u64::from(old);
    }

    pub fn total(&self, phase: usize) -> u64 {
        self.totals[phase]
    }
}
