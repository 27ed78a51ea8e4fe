//! Proves that a pattern grows for ever in a regular way, as guns, puffers and rakes do.
//!
//! The pattern is split into [`Emitter`]s and debris. An emitter is a set of cells that comes back after a
//! period, perhaps in another place, together with some new periodic objects. The proof has three parts:
//!
//! 1. Each emitter is run alone until its cells come back, and what else is there must be periodic.
//! 2. It is run on until its objects can no longer meet it or each other, and must still be as predicted.
//! 3. The debris must be periodic, and must never come near an emitter or anything that it will emit.
//!
//! [`paths`] has the geometry for the last two parts. Populations are used only for the `yl` code.

mod emitter;
mod paths;

pub(crate) use emitter::Emitter;

use crate::analyst::{Analyst, SettlingRun};
use crate::cells::{Coord, corners, union};
use crate::clusters::{DisjointSets, clusters};
use crate::track::PeriodicGroup;
use paths::Fan;
use rustc_hash::FxHashSet;
use swarlife_core::{Observer, Result};

/// The distances around the changing cells that are taken to belong to an emitter, in the order tried.
const MARGINS: [i64; 3] = [16, 64, 256];
/// The longest period of the objects that an emitter makes, and of the debris.
const LONGEST_OBJECT_PERIOD: u64 = 32;
/// The most live cells of a pattern in which growth is looked for.
const MOST_CELLS: u128 = 1 << 18;

/// A pattern that has been proved to consist of emitters, what they emit, and periodic debris.
pub(crate) struct Growth {
    pub emitters: Vec<Emitter>,
    /// The periodic parts that no emitter has made in its regular course.
    pub debris: Vec<PeriodicGroup>,
}

/// Groups `pieces` so that any two with cells within about `distance` of each other are together. Returns the
/// cells of each group, sorted.
fn join_nearby(pieces: Vec<Vec<Coord>>, distance: i64) -> Vec<Vec<Coord>> {
    let side = distance / 2;
    let square = |cell: &Coord| Coord { y: cell.y.div_euclid(side), x: cell.x.div_euclid(side) };
    let marked =
        pieces.iter().zip(0..).flat_map(|(cells, at)| cells.iter().map(move |it| (square(it), at)));
    let mut marks: Vec<_> = marked.collect();
    marks.sort_unstable();
    marks.dedup();
    let mut sets = DisjointSets::new(pieces.len());
    sets.join_in_contact(&marks);
    sets.gather(pieces.into_iter().enumerate()).into_iter().map(|it| union(it.concat())).collect()
}

impl Analyst {
    /// Returns the guns and puffers that `run` consists of, if it can now be proved to. The proof is attempted
    /// only if the population has grown: from generation `first` on each time the generation has doubled, and
    /// when `is_last` says that the run has reached its limit.
    pub(crate) fn try_prove_growth(
        &mut self,
        run: &mut SettlingRun,
        (first, is_last): (u64, bool),
        observer: &dyn Observer,
    ) -> Result<Option<Growth>> {
        let (generation, (last_look, last_population)) = (run.generation, run.last_look_for_growth);
        if !is_last && generation < first.max(last_look.saturating_mul(2)) {
            return Ok(None);
        }
        run.last_look_for_growth = (generation, run.population);
        if run.population <= last_population || run.population > MOST_CELLS {
            return Ok(None);
        }
        let effort = generation.saturating_mul(512).clamp(1 << 20, 1 << 25);
        self.prove_growth(&run.cells()?, (generation / 2).min(1 << 16), effort, observer)
    }

    /// Returns the emitters and the debris of the sorted list `cells`, if it can be proved to consist of such.
    /// The search tries periods up to `longest_period`, and steps about `effort` cells by a generation.
    pub(crate) fn prove_growth(
        &mut self,
        cells: &[Coord],
        longest_period: u64,
        effort: u64,
        observer: &dyn Observer,
    ) -> Result<Option<Growth>> {
        // A piece is a cluster that is periodic alone, or some nearby clusters that are not.
        let (mut pieces, mut restless, mut changing) = (Vec::new(), Vec::new(), Vec::new());
        for cluster in clusters(cells) {
            let is_periodic = self.tracker.track_of(&cluster, 4, observer)?.is_some();
            if is_periodic { &mut pieces } else { &mut restless }.push(cluster);
        }
        for piece in join_nearby(restless, 8) {
            if self.prove(&piece, LONGEST_OBJECT_PERIOD, observer)?.is_none() {
                changing.push(piece.clone());
            }
            pieces.push(piece);
        }
        for margin in MARGINS.into_iter().filter(|_| !changing.is_empty()) {
            let regions = join_nearby(changing.clone(), 2 * margin);
            let mut effort_left = effort / MARGINS.len() as u64;
            let (mut emitters, mut rest) = (Vec::new(), pieces.iter().collect::<Vec<_>>());
            for region in &regions {
                let [least, most] = corners(region.iter().copied());
                let is_near = |cell: &Coord| {
                    (least.x - margin..=most.x + margin).contains(&cell.x)
                        && (least.y - margin..=most.y + margin).contains(&cell.y)
                };
                let own =
                    union(rest.extract_if(.., |it| it.iter().any(is_near)).flatten().copied());
                match self.find_emitter(own, longest_period, &mut effort_left, observer)? {
                    Some(emitter) => emitters.push(emitter),
                    None => break,
                }
            }
            if emitters.len() == regions.len()
                && let Some(debris) =
                    self.debris(&emitters, union(rest.into_iter().flatten().copied()), observer)?
            {
                return Ok(Some(Growth { emitters, debris }));
            }
        }
        Ok(None)
    }

    /// Returns the periodic parts of `rest` that are not earlier output of `emitters`. Returns `None` unless
    /// `rest` has settled, and no two of the emitters and those parts can ever meet.
    fn debris(
        &mut self,
        emitters: &[Emitter],
        rest: Vec<Coord>,
        observer: &dyn Observer,
    ) -> Result<Option<Vec<PeriodicGroup>>> {
        if self.prove(&rest, LONGEST_OBJECT_PERIOD, observer)?.is_none() {
            return Ok(None);
        }
        let mut left: FxHashSet<Coord> = rest.into_iter().collect();
        // Each emitter's future comes with its earlier output, which others must avoid too.
        let fans: Vec<_> =
            emitters.iter().map(|it| (it.fans(), it.take_earlier_output(&mut left))).collect();
        let Some(debris) = self.prove(&union(left), LONGEST_OBJECT_PERIOD, observer)? else {
            return Ok(None);
        };
        let paths: Vec<Fan> = debris.iter().map(Fan::of_group).collect();
        let is_clear = fans.iter().enumerate().all(|(index, (future, _))| {
            let others = fans.iter().enumerate().filter(|&(other, _)| other != index);
            let mut others = others
                .flat_map(|(_, (future, earlier))| future.iter().chain(earlier))
                .chain(&paths);
            others.all(|other| !future.iter().any(|own| own.may_meet(other)))
        });
        Ok(is_clear.then_some(debris))
    }
}
