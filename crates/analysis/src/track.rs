//! What some cells do when they are alone.

use crate::cells::{Cell, Outcomes, corners, displacement, step, union};
use rustc_hash::FxHashMap;
use std::sync::{Arc, OnceLock};

/// With more tracks than this remembered, all are forgotten.
const MOST_REMEMBERED: usize = 1 << 17;

/// One period of cells that come back, perhaps elsewhere. The first cell of the first phase is at the origin.
pub(crate) struct Track {
    pub phases: Vec<Vec<Cell>>,
    pub displacement: Cell,
    /// Every cell that is alive in some phase.
    pub envelope: Vec<Cell>,
    pub corners: [Cell; 2],
    /// The apgcodes of its objects, once they have been asked for.
    pub objects: OnceLock<Vec<Arc<str>>>,
}

impl Track {
    pub fn period(&self) -> i64 {
        self.phases.len() as i64
    }

    pub fn moves(&self) -> bool {
        self.displacement != Cell::default()
    }

    /// Its cells at a generation, which may be before its first phase.
    pub fn cells_at(&self, origin: Cell, generation: i64) -> impl Iterator<Item = Cell> {
        let shift = origin + self.displacement * generation.div_euclid(self.period());
        self.phases[generation.rem_euclid(self.period()) as usize]
            .iter()
            .map(move |&cell| cell + shift)
    }
}

pub(crate) enum Fate {
    Periodic(Arc<Track>),
    /// With every cell that was alive on the way, counted as a track's are.
    NotBack(Vec<Cell>),
}

/// Follows cells, and remembers the tracks, since most ash is the same few objects.
pub(crate) struct Tracker {
    pub outcomes: Outcomes,
    /// The cells that it may still step. This keeps a hopeless search short.
    pub effort_left: u64,
    known: FxHashMap<Vec<Cell>, Arc<Track>>,
    start: Vec<Cell>,
}

impl Tracker {
    pub fn new(outcomes: Outcomes) -> Self {
        Self { outcomes, effort_left: 0, known: FxHashMap::default(), start: Vec::new() }
    }

    /// Follows `cells` for up to so many generations. None if the effort runs out first.
    pub fn follow(&mut self, cells: &[Cell], generations: u64) -> Option<Fate> {
        self.start.clear();
        self.start.extend(cells.iter().map(|&cell| cell - cells[0]));
        // A longer one is passed over, so that no result depends on what was met before.
        if let Some(track) =
            self.known.get(&self.start).filter(|it| it.period() as u64 <= generations)
        {
            return Some(Fate::Periodic(track.clone()));
        }
        let (mut phases, mut effort) = (vec![self.start.clone()], 0);
        let shift = loop {
            let last = &phases[phases.len() - 1];
            effort += last.len() as u64;
            if effort > self.effort_left {
                self.effort_left = 0;
                return None;
            }
            let next = step(last, &self.outcomes);
            let shift = displacement(&self.start, &next);
            if shift.is_some() || next.is_empty() || phases.len() as u64 >= generations {
                break shift;
            }
            phases.push(next);
        };
        let envelope = union(phases.iter().flatten().copied());
        let Some(displacement) = shift else {
            self.effort_left -= effort;
            return Some(Fate::NotBack(envelope));
        };
        let corners = corners(envelope.iter().copied());
        let track =
            Arc::new(Track { phases, displacement, envelope, corners, objects: OnceLock::new() });
        if self.known.len() >= MOST_REMEMBERED {
            self.known.clear();
        }
        self.known.insert(self.start.clone(), track.clone());
        Some(Fate::Periodic(track))
    }
}
