//! The `auto` engine on the infinite plane.
//!
//! A pattern that starts busy is run by the dense engine. After that the sparse engine runs it, and
//! HashLife is given [trials](super::trials) from time to time. The choice of engine depends on the
//! clock, but the resulting cells never do. Start reading at `AutoPlane::take_turn`.

use super::hot_plane::HotPlane;
use super::small_jobs::is_small;
use super::trials::{LEAST_SLICE, Trials};
use std::sync::Arc;
use std::time::Instant;
use swarlife_core::{
    Error, Family, Halt, Isa, LiveSetPlane, Observer, Pattern, Plane, PlaneEngine, Relay, Result,
    Sampler, Settings,
};
use swarlife_hashlife::HashLife;

/// The most generations that the sparse engine is asked to finish when HashLife finds that the
/// pattern would leave the plane. At a few million a second, they already take many minutes.
const MOST_SPARSE_GENERATIONS: u64 = 1 << 32;

/// The greatest population that starts in the set engine, which keeps a list of the live cells. It
/// does so only if the other engines would first have to find logic gates for its rule.
const MOST_LISTED_CELLS: u64 = 1 << 16;
/// The work of advancing one live cell in the set engine, as [`is_small`] counts it.
const UPDATES_FOR_A_LISTED_CELL: f64 = 90.0;

/// A function that returns the seconds since some fixed moment.
type Clock = Arc<dyn Fn() -> f64 + Send + Sync>;

/// The engine that holds the cells now.
enum OnPlane {
    Set(Box<LiveSetPlane>),
    Hot(Box<HotPlane>),
    Sparse(Box<dyn PlaneEngine>),
    HashLife(Box<HashLife>),
}

/// The engine that runs the infinite plane by moving the cells to whichever other engine is
/// fastest.
pub(crate) struct AutoPlane {
    state: OnPlane,
    settings: Settings,
    clock: Clock,
    hot_generations: u64,
    /// The work that the set engine has done, as [`is_small`] counts it.
    set_updates: f64,
    /// The HashLife engine while another engine has the cells. It is kept so that its cached
    /// results are not lost.
    resting_hashlife: Option<Box<HashLife>>,
    /// Whether HashLife may be tried again, to see if it is faster. This becomes false once it has
    /// failed.
    may_try_hashlife: bool,
    trials: Trials,
}

/// Advances `engine` for about `seconds` by `clock`, but by at most `generations`, and returns the
/// outcome and the seconds that it took.
fn run_for_a_time(
    engine: &mut dyn PlaneEngine,
    (clock, seconds): (&Clock, f64),
    generations: u64,
    sampler: &mut Sampler<'_>,
    observer: &dyn Observer,
) -> (Result<u64, Halt>, f64) {
    let start = clock();
    let is_over = || clock() - start >= seconds.max(LEAST_SLICE) || observer.should_stop();
    let outcome =
        engine.try_advance(generations, sampler, &Relay::to(observer).stopping_when(&is_over));
    (outcome, clock() - start)
}

/// Returns whether `cells` is a quadtree that would expand to more than `most_blocks(nodes)` blocks
/// of 64x64 cells, where `nodes` is the number of its nodes.
fn expands_beyond(cells: &Plane, most_blocks: impl Fn(u64) -> u64) -> bool {
    matches!(cells, Plane::Tree(tree) if tree.expanded_blocks() > most_blocks(tree.nodes().len() as u64))
}

/// Returns the most generations that the dense engine runs. A pattern that is still busy after them may be
/// regular, so HashLife must get its trials. Under a rule file, most patterns are.
fn most_hot_generations(settings: &Settings) -> u64 {
    let has_a_file =
        settings.any_rule().as_many_states().is_some_and(|it| it.rule_file().is_some());
    if has_a_file { 128 } else { 1 << 14 }
}

fn start_sparse(pattern: Pattern, settings: &Settings) -> Result<Box<dyn PlaneEngine>> {
    crate::sparse().start_on_plane(Plane::Pattern(pattern), settings)
}

impl AutoPlane {
    pub fn new(cells: Plane, settings: &Settings) -> Result<Self> {
        let start = Instant::now();
        Self::with_clock(cells, settings, Arc::new(move || start.elapsed().as_secs_f64()))
    }

    fn with_clock(cells: Plane, settings: &Settings, clock: Clock) -> Result<Self> {
        settings.check_no_b0("the infinite plane")?;
        let state = if expands_beyond(&cells, |nodes| 64 + nodes) {
            OnPlane::HashLife(HashLife::new(&cells, settings)?.into())
        } else {
            let pattern = cells.into_pattern()?;
            let is_listed = settings.any_rule().family() == Family::Map
                && pattern.population() <= MOST_LISTED_CELLS;
            let hot = || HotPlane::new(&pattern, settings, &Sampler::never());
            match (!is_listed).then(hot).flatten() {
                None if is_listed => OnPlane::Set(LiveSetPlane::new(&pattern, settings)?.into()),
                Some(hot) => OnPlane::Hot(hot.into()),
                None => OnPlane::Sparse(start_sparse(pattern, settings)?),
            }
        };
        Ok(Self {
            state,
            settings: settings.clone(),
            clock,
            hot_generations: 0,
            set_updates: 0.0,
            resting_hashlife: None,
            may_try_hashlife: true,
            trials: Trials::default(),
        })
    }

    /// Runs whichever engine has the cells for a while, and then perhaps moves them to another
    /// engine.
    fn take_turn(
        &mut self,
        left: u64,
        sampler: &mut Sampler<'_>,
        observer: &dyn Observer,
    ) -> Result<u64, Halt> {
        match &mut self.state {
            OnPlane::Set(set) => {
                let population = set.population().map_err(|error| Halt::after(0, error))?;
                // A pattern may grow, by at most a cell in each direction and generation.
                let side = (population as f64).sqrt() + left as f64;
                let updates = UPDATES_FOR_A_LISTED_CELL * side * side * left as f64;
                if is_small(&self.settings.any_rule(), self.set_updates, updates) {
                    self.set_updates += updates;
                    return set.try_advance(left, sampler, observer);
                }
                Halt::check((0, self.move_to_a_board_or_tiles(sampler)))
            }
            OnPlane::Hot(hot) => {
                let generations =
                    left.min(most_hot_generations(&self.settings) - self.hot_generations);
                let done = hot.advance(generations, &self.settings, sampler, observer)?;
                self.hot_generations += done;
                let has_to_move = done < left && !observer.should_stop();
                Halt::check((
                    done,
                    if has_to_move { self.move_to_a_board_or_tiles(sampler) } else { Ok(()) },
                ))
            }
            OnPlane::Sparse(sparse) => {
                let seconds =
                    if self.may_try_hashlife { self.trials.sparse_slice() } else { f64::MAX };
                let (outcome, seconds) =
                    run_for_a_time(&mut **sparse, (&self.clock, seconds), left, sampler, observer);
                let done = match outcome {
                    Ok(done) => done,
                    // HashLife may fit in little memory a pattern that the sparse engine cannot
                    // hold.
                    Err(halt) => {
                        self.trials.end();
                        let is_saved = self.may_try_hashlife && self.move_to_hashlife().is_ok();
                        return halt.generations.filter(|_| is_saved).ok_or(halt);
                    }
                };
                let population = || sparse.population().unwrap_or(u128::MAX);
                if self.may_try_hashlife
                    && self.trials.after_sparse(done, seconds, left - done, population)
                {
                    self.may_try_hashlife = self.move_to_hashlife().is_ok();
                }
                Ok(done)
            }
            OnPlane::HashLife(hashlife) => {
                let time = (&self.clock, self.trials.hashlife_slice());
                let (outcome, seconds) =
                    run_for_a_time(&mut **hashlife, time, left, sampler, observer);
                match outcome {
                    Ok(done) => {
                        if self.trials.after_hashlife(done, seconds) && done < left {
                            self.move_to_sparse();
                        }
                        Ok(done)
                    }
                    // The pattern would leave the plane. The sparse engine would take far too long
                    // to find that out.
                    Err(halt)
                        if matches!(halt.error, Error::Invalid(_))
                            && left - halt.generations.unwrap_or(0) > MOST_SPARSE_GENERATIONS =>
                    {
                        Err(halt)
                    }
                    Err(halt) => {
                        self.may_try_hashlife = false;
                        let is_saved = self.move_to_sparse();
                        halt.generations.filter(|_| is_saved).ok_or(halt)
                    }
                }
            }
        }
    }

    /// Moves the cells to a new dense board if that pays, and otherwise to the sparse engine. This is
    /// done when they have outgrown the set engine, or a board has cooled or become too small.
    fn move_to_a_board_or_tiles(&mut self, sampler: &Sampler<'_>) -> Result<()> {
        let pattern = self.cells()?.into_pattern()?;
        let is_young = self.hot_generations < most_hot_generations(&self.settings);
        self.state =
            match is_young.then(|| HotPlane::new(&pattern, &self.settings, sampler)).flatten() {
                Some(wider) => OnPlane::Hot(wider.into()),
                None => OnPlane::Sparse(start_sparse(pattern, &self.settings)?),
            };
        Ok(())
    }

    /// Moves the cells to HashLife. On failure, the cells stay where they are.
    fn move_to_hashlife(&mut self) -> Result<()> {
        let (start, cells) = ((self.clock)(), self.cells()?);
        self.state = OnPlane::HashLife(match self.resting_hashlife.take() {
            Some(mut hashlife) => hashlife.replace_cells(&cells).map(|()| hashlife)?,
            None => HashLife::new(&cells, &self.settings)?.into(),
        });
        self.trials.after_move((self.clock)() - start);
        Ok(())
    }

    /// Moves the cells from HashLife to the sparse engine. Returns false if they are too many for
    /// it, in which case they stay with HashLife.
    fn move_to_sparse(&mut self) -> bool {
        let OnPlane::HashLife(hashlife) = &mut self.state else { return true };
        // Beyond this size, only a pattern that hardly repeats itself is moved.
        let pattern = hashlife.to_pattern(1 << 16).or_else(|| {
            let cells =
                hashlife.cells().ok().filter(|cells| !expands_beyond(cells, |nodes| 16 * nodes));
            cells?.into_pattern().ok()
        });
        let Some(sparse) = pattern.and_then(|it| start_sparse(it, &self.settings).ok()) else {
            self.trials.end();
            return false;
        };
        if let OnPlane::HashLife(hashlife) =
            std::mem::replace(&mut self.state, OnPlane::Sparse(sparse))
        {
            self.resting_hashlife = self.may_try_hashlife.then_some(hashlife);
        }
        true
    }
}

impl PlaneEngine for AutoPlane {
    fn name(&self) -> &str {
        match &self.state {
            OnPlane::Set(engine) => engine.name(),
            OnPlane::Hot(_) => crate::dense().name(),
            OnPlane::Sparse(engine) => engine.name(),
            OnPlane::HashLife(engine) => engine.name(),
        }
    }

    swarlife_core::advance_through_try_advance!();

    fn try_advance(
        &mut self,
        generations: u64,
        sampler: &mut Sampler<'_>,
        observer: &dyn Observer,
    ) -> Result<u64, Halt> {
        if sampler.until_next() == Some(0) {
            sampler.advanced(0, [self.population().map_err(|error| Halt::after(0, error))?]);
        }
        let mut done = 0;
        while done < generations && !observer.should_stop() {
            done += self
                .take_turn(generations - done, sampler, observer)
                .map_err(|halt| halt.preceded_by(done))?;
        }
        Ok(done)
    }

    fn cells(&mut self) -> Result<Plane> {
        match &mut self.state {
            OnPlane::Set(engine) => engine.cells(),
            OnPlane::Hot(hot) => hot.pattern().map(Plane::Pattern),
            OnPlane::Sparse(engine) => engine.cells(),
            OnPlane::HashLife(engine) => engine.cells(),
        }
    }

    fn population(&mut self) -> Result<u128> {
        match &mut self.state {
            OnPlane::Set(engine) => engine.population(),
            OnPlane::Hot(hot) => Ok(hot.population().into()),
            OnPlane::Sparse(engine) => engine.population(),
            OnPlane::HashLife(engine) => engine.population(),
        }
    }

    fn isa(&self) -> Isa {
        self.settings.isa
    }

    fn threads(&self) -> usize {
        match &self.state {
            OnPlane::HashLife(engine) => engine.threads(),
            _ => self.settings.workers.count(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
    use swarlife_core::SparsePlane;

    fn acorn() -> Pattern {
        let mut pattern = Pattern::default();
        pattern.add_rows(0, 0, &[0b10, 0b1000, 0b111_0011]).unwrap();
        pattern
    }

    /// Starts `auto` on the acorn, with a clock that advances by `tick` each time that it is read.
    fn with_ticks(tick: f64, settings: &Settings) -> AutoPlane {
        let readings = AtomicU64::new(0);
        let clock = Arc::new(move || readings.fetch_add(1, Relaxed) as f64 * tick);
        AutoPlane::with_clock(Plane::Pattern(acorn()), settings, clock).unwrap()
    }

    #[test]
    fn the_clock_changes_the_engines_but_not_the_cells() {
        let settings = Settings::default();
        let ends = [0.0, 1e-6, 1e-5, 1e-4].map(|tick| {
            let mut auto = with_ticks(tick, &settings);
            auto.advance(6000).unwrap();
            let has_tried =
                auto.resting_hashlife.is_some() || matches!(auto.state, OnPlane::HashLife(_));
            (has_tried, auto.cells().unwrap().digest().unwrap())
        });
        assert!(!ends[0].0 && ends[3].0, "a stopped clock earns no trial, and a fast one does");
        assert!(ends.iter().all(|end| end.1 == ends[0].1));
    }

    #[test]
    fn when_both_engines_run_out_of_memory_the_count_is_that_of_the_cells() {
        let settings = Settings::default().with_rule("Seeds".parse().unwrap());
        let mut auto = with_ticks(1e-5, &settings.clone().with_max_memory(Some(400_000)));
        let halt = auto.try_advance(1 << 20, &mut Sampler::never(), &()).unwrap_err();
        let mut sparse = SparsePlane::new(&acorn(), &settings).unwrap();
        sparse.advance(halt.generations.unwrap()).unwrap();
        assert_eq!(
            auto.cells().unwrap().digest().unwrap(),
            sparse.cells().unwrap().digest().unwrap()
        );
    }
}
