//! `auto` on the infinite plane: dense while a pattern starts hot, then sparse, with trials of HashLife.
//!
//! Nothing short of running HashLife tells whether it will pay. So it gets a small share of the
//! time, and the run for as long as it is ahead. The cells are the same whatever the clock says.

use super::hot_plane::HotPlane;
use std::time::{Duration, Instant};
use swarlife_core::{Isa, Observer, Plane, PlaneEngine, Result, Sampler, Settings, SparsePlane};
use swarlife_hashlife::HashLife;

/// Trials may take this share of the time that sparse has had, and this share of what it would still need.
const SHARE_OF_PAST: f64 = 0.04;
const SHARE_OF_FUTURE: f64 = 0.02;
/// The future is only a guess, so it counts for no more than this many times the past, plus these seconds.
const MOST_CREDIT: (f64, f64) = (4.0, 0.05);
/// A young pattern may yet grow, and slow sparse down. That suspicion earns at most these seconds.
const MOST_CREDIT_FOR_GROWTH: f64 = 0.006;
/// A trial must be several times as long as moving the cells to it and back.
const SECONDS_PER_CELL: f64 = 4e-8;
const LEAST_SLICE: f64 = 2e-4;

pub(crate) struct AutoPlane {
    settings: Settings,
    /// The cells are in the first of these three that exists. HashLife keeps its memory regardless.
    hot: Option<HotPlane>,
    hot_generations: u64,
    sparse: Option<SparsePlane>,
    hashlife: Option<HashLife>,
    may_try_hashlife: bool,
    /// Seconds with sparse, and seconds that HashLife has cost beyond what it saved.
    sparse_seconds: f64,
    lost_seconds: f64,
    sparse_generations: f64,
    /// Sparse's latest generations a second, or 0.
    sparse_rate: f64,
    /// The seconds that HashLife may still fall behind in this trial.
    credit: f64,
    /// The next trial waits until it can have this long.
    least_trial: f64,
}

/// Stops an engine at a time, as well as when the user's observer does.
struct Until<'a>(Instant, &'a dyn Observer);

impl Observer for Until<'_> {
    fn progressed(&self, generations: f64) {
        self.1.progressed(generations);
    }

    fn should_stop(&self) -> bool {
        Instant::now() >= self.0 || self.1.should_stop()
    }
}

fn after(seconds: f64, observer: &dyn Observer) -> Until<'_> {
    Until(Instant::now() + Duration::from_secs_f64(seconds.clamp(LEAST_SLICE, 1e6)), observer)
}

/// Whether sparse could start on these cells without their swelling out of all proportion.
fn is_fit_for_sparse(cells: &Plane) -> bool {
    match cells {
        Plane::Pattern(_) => true,
        Plane::Tree(tree) => tree.expanded_blocks() <= 64 + tree.nodes().len() as u64,
    }
}

impl AutoPlane {
    pub fn new(cells: Plane, settings: &Settings) -> Result<Self> {
        settings.check_no_b0("the infinite plane")?;
        let mut auto = Self {
            settings: settings.clone(),
            hot: None,
            hot_generations: 0,
            sparse: None,
            hashlife: None,
            may_try_hashlife: true,
            sparse_seconds: 0.0,
            lost_seconds: 0.0,
            sparse_generations: 0.0,
            sparse_rate: 0.0,
            credit: 0.0,
            least_trial: 1e-3,
        };
        if !is_fit_for_sparse(&cells) {
            auto.hashlife = Some(HashLife::new(&cells, settings)?);
            return Ok(auto);
        }
        let pattern = cells.into_pattern()?;
        auto.hot = HotPlane::new(&pattern, settings, &Sampler::never());
        if auto.hot.is_none() {
            auto.sparse = Some(SparsePlane::new(&pattern, settings)?);
        }
        Ok(auto)
    }

    fn engine(&mut self) -> &mut dyn PlaneEngine {
        match (&mut self.sparse, &mut self.hashlife) {
            (Some(sparse), _) => sparse,
            (None, hashlife) => hashlife.as_mut().expect("one of the two has the cells"),
        }
    }

    fn hot_turn(
        &mut self,
        left: u64,
        sampler: &mut Sampler<'_>,
        observer: &dyn Observer,
    ) -> Result<u64> {
        /// A pattern that is still hot after this may be regular, so HashLife must get its trials.
        const MOST_HOT_GENERATIONS: u64 = 1 << 14;
        let Some(hot) = &mut self.hot else { return Ok(0) };
        let done = hot.advance(
            left.min(MOST_HOT_GENERATIONS - self.hot_generations),
            &self.settings,
            sampler,
            observer,
        )?;
        self.hot_generations += done;
        if done < left && !observer.should_stop() {
            let pattern = hot.pattern()?;
            match (self.hot_generations < MOST_HOT_GENERATIONS)
                .then(|| HotPlane::new(&pattern, &self.settings, sampler))
                .flatten()
            {
                Some(wider) => *hot = wider,
                None => {
                    (self.sparse, self.hot) =
                        (Some(SparsePlane::new(&pattern, &self.settings)?), None)
                }
            }
        }
        Ok(done)
    }

    fn sparse_turn(
        &mut self,
        left: u64,
        sampler: &mut Sampler<'_>,
        observer: &dyn Observer,
    ) -> Result<u64> {
        let Some(sparse) = &mut self.sparse else { return Ok(0) };
        let start = Instant::now();
        let slice = if self.may_try_hashlife { self.sparse_seconds / 3.0 } else { f64::MAX };
        let until = after(slice, observer);
        let (done, outcome) = sampler.drive(
            sparse,
            left,
            |sparse, generations| sparse.advance_while_able(generations, &until),
            SparsePlane::population,
        );
        let seconds = start.elapsed().as_secs_f64();
        self.sparse_seconds += seconds;
        if outcome.is_err() {
            // HashLife may hold in little memory what tiles cannot.
            self.sparse_rate = 0.0;
            return if self.may_try_hashlife && self.move_to_hashlife().is_ok() {
                Ok(done)
            } else {
                outcome.map(|()| done)
            };
        }
        if done > 0 && done < left && self.may_try_hashlife {
            self.sparse_rate = done as f64 / seconds;
            self.sparse_generations += done as f64;
            let left = (left - done) as f64;
            let steady = SHARE_OF_FUTURE * left / self.sparse_rate;
            let growing = steady * (1.0 + left / self.sparse_generations / 2.0);
            let future = steady
                .max(growing.min(MOST_CREDIT_FOR_GROWTH))
                .min(MOST_CREDIT.0 * self.sparse_seconds + MOST_CREDIT.1);
            self.credit = SHARE_OF_PAST * self.sparse_seconds + future - self.lost_seconds;
            if self.credit >= self.least_trial {
                self.least_trial =
                    self.least_trial.max(3.0 * SECONDS_PER_CELL * sparse.population()? as f64);
            }
            if self.credit >= self.least_trial {
                self.least_trial *= 2.0;
                self.may_try_hashlife = self.move_to_hashlife().is_ok();
            }
        }
        Ok(done)
    }

    fn move_to_hashlife(&mut self) -> Result<()> {
        let start = Instant::now();
        let cells = self.engine().cells()?;
        match &mut self.hashlife {
            Some(hashlife) => hashlife.replace_cells(&cells)?,
            None => self.hashlife = Some(HashLife::new(&cells, &self.settings)?),
        }
        self.sparse = None;
        self.lost_seconds += 2.0 * start.elapsed().as_secs_f64();
        Ok(())
    }

    fn hashlife_turn(
        &mut self,
        left: u64,
        sampler: &mut Sampler<'_>,
        observer: &dyn Observer,
    ) -> Result<u64> {
        let Some(hashlife) = &mut self.hashlife else { return Ok(0) };
        let start = Instant::now();
        let slice = if self.sparse_rate > 0.0 { self.credit } else { f64::MAX };
        let until = after(slice, observer);
        let (done, outcome) = sampler.drive(
            hashlife,
            left,
            |hashlife, generations| hashlife.advance_while_able(generations, &until),
            HashLife::population,
        );
        // What it saved is credit for its next, longer step.
        let gain = if self.sparse_rate > 0.0 {
            done as f64 / self.sparse_rate - start.elapsed().as_secs_f64()
        } else {
            0.0
        };
        self.credit += gain;
        self.lost_seconds = (self.lost_seconds - gain).max(0.0);
        let is_behind = self.sparse_rate > 0.0 && self.credit < LEAST_SLICE && done < left;
        if is_behind || outcome.is_err() {
            self.may_try_hashlife = outcome.is_ok();
            let cells = hashlife.cells()?;
            let settings = &self.settings;
            let expanded = match &cells {
                Plane::Tree(tree)
                    if tree.expanded_blocks() > (1 << 16).max(16 * tree.nodes().len() as u64) =>
                {
                    None
                }
                _ => cells
                    .into_pattern()
                    .and_then(|pattern| SparsePlane::new(&pattern, settings))
                    .ok(),
            };
            match expanded {
                Some(sparse) => self.sparse = Some(sparse),
                None => {
                    self.sparse_rate = 0.0;
                    outcome?;
                }
            }
            self.hashlife.take_if(|_| !self.may_try_hashlife);
        }
        Ok(done)
    }
}

impl PlaneEngine for AutoPlane {
    fn name(&self) -> &str {
        match (&self.hot, &self.sparse) {
            (Some(_), _) => "dense",
            (_, Some(_)) => "sparse",
            _ => "hashlife",
        }
    }

    fn advance_observed(&mut self, generations: u64, observer: &dyn Observer) -> Result<u64> {
        self.advance_sampled(generations, &mut Sampler::never(), observer)
    }

    fn advance_sampled(
        &mut self,
        generations: u64,
        sampler: &mut Sampler<'_>,
        observer: &dyn Observer,
    ) -> Result<u64> {
        if sampler.until_next() == Some(0) {
            sampler.advanced(0, [self.population()?]);
        }
        let mut done = 0;
        while done < generations && !observer.should_stop() {
            let left = generations - done;
            done += match (&self.hot, &self.sparse) {
                (Some(_), _) => self.hot_turn(left, sampler, observer)?,
                (_, Some(_)) => self.sparse_turn(left, sampler, observer)?,
                _ => self.hashlife_turn(left, sampler, observer)?,
            };
        }
        Ok(done)
    }

    fn cells(&mut self) -> Result<Plane> {
        match &mut self.hot {
            Some(hot) => hot.pattern().map(Plane::Pattern),
            None => self.engine().cells(),
        }
    }

    fn population(&mut self) -> Result<u128> {
        match &mut self.hot {
            Some(hot) => Ok(hot.population().into()),
            None => self.engine().population(),
        }
    }

    fn isa(&self) -> Isa {
        self.settings.isa
    }

    fn threads(&self) -> usize {
        if self.name() == "hashlife" { 1 } else { self.settings.workers.count() }
    }
}
