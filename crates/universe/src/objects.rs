//! Identifies a universe's pattern, and counts the objects that it leaves.

use crate::error::on_the_plane;
use crate::{Census, Error, Identity, Result, Universe};
use swarlife_analysis::{Analyst, identify_as_a_whole};
use swarlife_core::{Area, Noise, Observer, Settings, Topology};
use swarlife_engines::Entry;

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
    pub(crate) fn analyst(&self, engine: Entry) -> Result<Analyst> {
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
    pub(crate) fn add_to_census(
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
