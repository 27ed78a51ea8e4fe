//! Identifies a universe's pattern, and counts the objects that it or many soups leave.

use crate::error::on_the_plane;
use crate::{Builder, Census, Error, Identity, Result, Universe};
use std::ops::RangeInclusive;
use std::sync::Mutex;
use swarlife_analysis::{Analyst, identify_as_a_whole};
use swarlife_core::{Area, Noise, Observer, Relay, Settings, Soup, Topology};
use swarlife_engines::Entry;

/// The total number of cells in the soups that a thread takes at a time.
const CELLS_IN_A_SHARE: u64 = 1 << 15;
/// The most cells in a soup on the infinite plane that goes straight to the sparse engine. Such a
/// soup has settled before `auto` would have finished comparing engines.
const SMALL_SOUP: u64 = 128 * 128;

impl Universe {
    /// Returns the settings under which objects are looked for. They have no noise, because objects are
    /// defined by the rule alone.
    fn settings_without_noise(&self) -> Settings {
        let mut settings = self.settings.clone();
        settings.noise = Noise::default();
        settings
    }

    /// Fails in a world that is infinite in only one direction.
    fn check_no_tube(&self) -> Result<()> {
        let Some(tube) = self.metadata.tube else { return Ok(()) };
        Err(Error::Invalid(format!("objects are not looked for in a {}", tube.name())))
    }

    /// Fails unless the rule is Life-like and lacks B0. `task` names what needs that, for the error.
    fn check_rule_has_objects(&self, task: &str) -> Result<()> {
        let rule = self.rule();
        let states = rule.states();
        if states > 2 {
            return Err(Error::Invalid(format!(
                "{task} needs a rule with two states, and {rule} has {states}"
            )));
        }
        if !rule.is_life_like() {
            return Err(Error::Invalid(format!("{task} does not take {}", rule.family())));
        }
        Ok(self.settings.check_no_b0(task)?)
    }

    /// Creates the counter of objects for a census under this universe's rule. Fails if the rule or
    /// the world does not allow a census.
    fn analyst(&self, engine: Entry) -> Result<Analyst> {
        self.check_no_tube()?;
        self.check_rule_has_objects("a census")?;
        Ok(Analyst::new(engine, &self.settings_without_noise())?)
    }

    /// Finds what kind of pattern the cells are on the infinite plane, without changing them. A
    /// board's walls and any noise are ignored, and a board whose edges are joined is refused.
    ///
    /// The search gives up after `limit` generations, or when `observer` stops it. Without a limit
    /// it goes on for 131,072 generations, unless the pattern explodes.
    ///
    /// Under Larger than Life or with more than two states, the pattern is only seen to repeat or die out as a whole,
    /// and it gets no apgcode or census. A rule with B0 is refused.
    pub fn identify(&mut self, limit: Option<u64>, observer: &dyn Observer) -> Result<Identity> {
        if self.bounds().is_some_and(|bounds| bounds.topology != Topology::Plane) {
            return Err(Error::Invalid(
                "a pattern is identified on the infinite plane, and this board's edges are joined"
                    .to_owned(),
            ));
        }
        self.settings.check_no_b0("a search for a period")?;
        let (entry, settings) = (self.entry, self.settings_without_noise());
        entry.supports_the_plane(&settings)?;
        self.check_no_tube()?;
        let identify = |pattern: &_| match settings.any_rule().is_life_like() {
            true => Analyst::new(entry, &settings)?.identify(pattern, limit, observer),
            false => identify_as_a_whole(pattern, entry, &settings, limit, observer),
        };
        self.view()?.with_pattern(identify).flatten().map_err(on_the_plane)
    }

    /// Runs a copy of the cells in their own world until they settle, and counts the objects that
    /// remain. `limit` is as for [`Universe::identify`]. If `observer` stops the run, the census
    /// counts no worlds. Any noise is ignored. The rule must have two states and range 1, and lack B0.
    pub fn census(&mut self, limit: Option<u64>, observer: &dyn Observer) -> Result<Census> {
        let (mut analyst, mut census) = (self.analyst(self.entry)?, Census::default());
        match self.add_to_census(&mut analyst, limit, (&mut census, None), observer) {
            Ok(()) | Err(Error::Stopped) => Ok(census),
            Err(error) => Err(error),
        }
    }

    /// Runs a copy of the cells until they settle, and adds their objects to the census in `tally`.
    /// That also holds the soup's seed, if the cells are a soup.
    fn add_to_census(
        &mut self,
        analyst: &mut Analyst,
        limit: Option<u64>,
        tally: (&mut Census, Option<u64>),
        observer: &dyn Observer,
    ) -> Result<()> {
        self.is_supported_by(self.entry)?;
        match self.view()?.try_clone()?.into_plane() {
            Ok(plane) => analyst.add_pattern(plane, limit, tally, observer).map_err(on_the_plane),
            Err(board) => Ok(analyst.add_board(board, limit, tally, observer)?),
        }
    }

    /// Returns the bounding box of the cells, leaving out gliders and other small spaceships that
    /// fly alone. Returns `None` if there is nothing else. The rule must have two states and range 1, and lack B0.
    pub fn core(&mut self) -> Result<Option<Area>> {
        self.check_rule_has_objects("a search for spaceships")?;
        let mut analyst = Analyst::new(self.entry, &self.settings_without_noise())?;
        self.view()?
            .with_pattern(|pattern| analyst.core_of(pattern))
            .flatten()
            .map_err(on_the_plane)
    }
}

impl Builder {
    /// Adds up the [census](Universe::census) of the [soup](Self::soup) of each seed, on every core. The
    /// result does not depend on the threads.
    ///
    /// Progress is reported to `observer` as a number of soups. If it stops the run, the census
    /// covers only the first seeds.
    pub fn census_of_soups(
        self,
        density: f64,
        seeds: RangeInclusive<u64>,
        limit: Option<u64>,
        observer: &dyn Observer,
    ) -> Result<Census> {
        let (workers, last) = (self.settings.workers.clone(), *seeds.end());
        let builder =
            if *seeds.start() < last { self.threads(std::num::NonZeroUsize::MIN) } else { self };
        let soup = |seed: u64| builder.clone().soup(Soup::new(seed).with_density(density)?);
        let first = soup(*seeds.start())?;
        let (width, height) = builder.board_size().unwrap_or_default();
        let cells = (width as u64).saturating_mul(height as u64);
        let is_small = first.bounds().is_none()
            && cells <= SMALL_SOUP
            && builder.engine == swarlife_engines::auto();
        let engine = if is_small { swarlife_engines::sparse() } else { builder.engine };
        // An analyst caches the objects that it has met, so idle analysts are kept for reuse.
        let idle = Mutex::new(vec![first.analyst(engine)?]);
        let settings = first.settings_without_noise();
        drop(first);

        let share = (CELLS_IN_A_SHARE / cells.max(1)).clamp(1, 256);
        let relay = Relay::to(observer).without_progress();
        let add_share = |start: u64, census: &mut Census| -> Result<()> {
            let kept = idle.lock().ok().and_then(|mut idle| idle.pop());
            let mut analyst = kept.map_or_else(|| Analyst::new(engine, &settings), Ok)?;
            for seed in start..=last.min(start.saturating_add(share - 1)) {
                soup(seed)?.add_to_census(&mut analyst, limit, (census, Some(seed)), &relay)?;
            }
            if let Ok(mut idle) = idle.lock() {
                idle.push(analyst);
            }
            Ok(())
        };
        // The soups that a share finished before it was stopped still count.
        let work = |start: u64| {
            let mut census = Census::default();
            let outcome = add_share(start, &mut census);
            (census, outcome)
        };
        let mut total = Census::default();
        // A soup that never settles takes as long as thousands that do, so the other threads are
        // allowed to get far ahead of it.
        let most_ahead = 64 * workers.count();
        let outcome = workers.for_each_in_order(
            seeds.step_by(share as usize),
            most_ahead,
            work,
            |(census, outcome)| {
                observer.progressed(census.worlds as f64);
                total.append(census);
                outcome
            },
        );
        match outcome {
            Ok(()) | Err(Error::Stopped) => Ok(total),
            Err(error) => Err(error),
        }
    }
}
