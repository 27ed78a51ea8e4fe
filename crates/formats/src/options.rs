//! What a user can say about a file that is to be read.

use crate::error::Result;
use crate::notation::parse_rule;
use crate::{Bounds, Error, Format, Position, RuleAndBounds};
use swarlife_core::{Rule, Topology};

/// How to read a file, and where to put its cells. By default the file alone decides.
///
/// Error messages name these by their command-line spellings, which are given here.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ReadOptions {
    /// `--from`: the format, instead of recognising it.
    pub format: Option<Format>,
    /// The format that the file's name suggests. It only settles what the content leaves open.
    pub format_hint: Option<Format>,
    /// `--rule`: replaces the file's rule, and its bounds too if it has a suffix or there is a `size`.
    pub rule: Option<RuleAndBounds>,
    /// `--size`: the width and height of the board, unless a rule's suffix gives them.
    pub size: Option<(usize, usize)>,
    /// `--topology`: replaces the topology, unless the one that it replaces has the same name.
    pub topology: Option<Topology>,
    /// `--topology infinite`: drops any bounds, and overrides `size` and `topology`.
    pub infinite: bool,
    /// `--at`: where the top left corner of the pattern goes. A board's own is at (0, 0).
    pub at: Option<(i64, i64)>,
    /// `--clip`: drops the cells that fall outside the board, instead of refusing them.
    pub clip: bool,
    /// `--live`: the characters that are live cells in a text grid.
    pub live: Option<String>,
}

/// A rule as a file spells it, and where.
pub(crate) struct FileRule {
    pub text: String,
    pub position: Position,
}

/// What the file and the options come to, together.
pub(crate) struct World {
    pub rule: Rule,
    /// None on the infinite plane.
    pub bounds: Option<Bounds>,
    /// Whether the bounds are the file's own, as they would be in Golly.
    pub bounded_by_file: bool,
    pub warning: Option<String>,
}

impl ReadOptions {
    /// A rule or suffix that is overridden is not parsed, so it need not be a supported one.
    pub(crate) fn world(
        &self,
        file_rule: Option<&FileRule>,
        grid_size: Option<(usize, usize)>,
    ) -> Result<World> {
        let (mut rule, mut bounds) =
            self.rule.map_or((Rule::LIFE, None), |given| (given.rule, given.bounds));
        let (mut bounded_by_file, mut warning) = (false, None);
        if let Some(FileRule { text, position }) = file_rule {
            let (name, suffix) = text
                .split_once(':')
                .map_or((text.as_str(), None), |(name, suffix)| (name, Some(suffix)));
            if self.rule.is_none() {
                rule = parse_rule(name)
                    .map_err(|error| position.error(format!("{error}; --rule overrides it")))?;
            }
            if let Some(suffix) = suffix.filter(|_| {
                !self.infinite && bounds.is_none() && (self.rule.is_none() || self.size.is_none())
            }) {
                let own: Bounds = suffix.parse().map_err(|error: Error| error.at(*position))?;
                (bounds, bounded_by_file) = (Some(own), true);
                if self.size.is_some_and(|size| size != (own.width, own.height)) {
                    warning = Some(format!(
                        "the file's rule sets the world to :{own}, so --size is not used; add --rule {rule} to use it"
                    ));
                }
            }
        }
        if self.infinite {
            return Ok(World { rule, bounds: None, bounded_by_file, warning });
        }
        let plane = |(width, height)| Bounds { width, height, topology: Topology::Plane };
        let mut bounds = bounds.or(self.size.or(grid_size).map(plane));
        match (&mut bounds, self.topology) {
            (Some(bounds), Some(topology))
                if topology.name() != bounds.topology.name()
                    || bounds.topology == Topology::Plane =>
            {
                topology.check_size(bounds.width, bounds.height)?;
                bounds.topology = topology;
            }
            (None, Some(topology)) => {
                return Err(Error::new(format!(
                    "--topology {} needs --size, because this pattern has no bounds of its own",
                    topology.name()
                )));
            }
            _ => {}
        }
        Ok(World { rule, bounds, bounded_by_file, warning })
    }
}
