//! What a user can say about a file that is to be read.

use crate::error::Result;
use crate::notation::{parse_rule, split_rule};
use crate::{Bounds, Error, Format, Position, RuleAndBounds, Suggestion, WorldRule};
use std::num::NonZeroUsize;
use swarlife_core::{AnyRule, Rule, Topology, Tube};

/// How to read a file, and where to put its cells. By default the file alone decides.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ReadOptions {
    /// The format, instead of recognising it.
    pub format: Option<Format>,
    /// The format that the file's name suggests. It only settles what the content leaves open.
    pub format_hint: Option<Format>,
    /// Replaces the file's rule, and its bounds too if it has a suffix or there is a `size`.
    pub rule: Option<RuleAndBounds>,
    /// The same for a rule of any family, or a tube. It replaces `rule`.
    pub world_rule: Option<WorldRule>,
    /// Lets a file have a rule of any family, or a tube. Whoever sets this must then heed
    /// [`Metadata::any_rule`](crate::Metadata::any_rule) and [`Metadata::tube`](crate::Metadata::tube).
    pub takes_any_world: bool,
    /// The width and height of the board, unless a rule's suffix gives them.
    pub size: Option<(usize, usize)>,
    /// Replaces the topology, unless the one that it replaces has the same name.
    pub topology: Option<Topology>,
    /// Drops any bounds, and overrides `size` and `topology`.
    pub infinite: bool,
    /// Where the top left corner of the pattern goes. A board's own is at (0, 0).
    pub at: Option<(i64, i64)>,
    /// Drops the cells that fall outside the board, instead of refusing them.
    pub clip: bool,
    /// The characters that are live cells in a text grid. For a picture, `white` or `black`.
    pub live: Option<String>,
    /// The number of opening lines to drop from a text file.
    pub skip_lines: u64,
    /// How many characters make one cell, in a text grid whose cells have no separators.
    pub cell_width: Option<NonZeroUsize>,
}

/// A rule as a file spells it, and where.
pub(crate) struct FileRule {
    pub text: String,
    pub position: Position,
}

/// What the file and the options come to, together.
pub(crate) struct ChosenWorld {
    pub rule: AnyRule,
    pub tube: Option<Tube>,
    /// None on the infinite plane.
    pub bounds: Option<Bounds>,
    /// Whether the bounds are the file's own, as they would be in Golly.
    pub bounded_by_file: bool,
    pub warning: Option<String>,
}

impl ReadOptions {
    /// The rule that replaces the file's, from either field.
    pub fn given_rule(&self) -> Option<WorldRule> {
        self.world_rule.clone().or(self.rule.map(Into::into))
    }

    /// Whether the live pixels of a picture are the white ones, if the user has said.
    pub(crate) fn white_is_live(&self) -> Option<bool> {
        let live = self.live.as_ref()?;
        ["black", "white"].iter().position(|name| live.eq_ignore_ascii_case(name)).map(|at| at == 1)
    }

    /// A rule or suffix that is overridden is not parsed, so it need not be a supported one.
    pub(crate) fn world(
        &self,
        file_rule: Option<&FileRule>,
        grid_size: Option<(usize, usize)>,
    ) -> Result<ChosenWorld> {
        let has_rule = self.given_rule().is_some();
        let mut world = self.given_rule().unwrap_or_default();
        let (mut bounded_by_file, mut warning) = (false, None);
        if let Some(FileRule { text, position }) = file_rule {
            let (name, suffix) = split_rule(text);
            if !has_rule {
                let parsed = if self.takes_any_world {
                    parse_rule(name)
                } else {
                    parse_rule::<Rule>(name).map(Into::into)
                };
                world.rule = parsed.map_err(|error| {
                    position
                        .error(error)
                        .suggest("to run it under another rule", [Suggestion::Rule])
                })?;
            }
            if let Some(suffix) = suffix.filter(|_| {
                !self.infinite && !world.has_suffix() && (!has_rule || self.size.is_none())
            }) {
                let allowed =
                    if self.takes_any_world { Ok(()) } else { suffix.parse::<Bounds>().map(drop) };
                world = allowed
                    .and_then(|()| world.with_suffix(suffix))
                    .map_err(|error| error.at(*position))?;
                bounded_by_file = true;
                if self.size.is_some_and(|size| {
                    world.bounds.is_none_or(|own| size != (own.width, own.height))
                }) {
                    warning = Some(format!(
                        "the file's rule {world} sets the world, so the given size is not used; to use it, give the rule {} as well",
                        world.rule
                    ));
                }
            }
        }
        let WorldRule { rule, bounds, tube } = world;
        if self.infinite || tube.is_some() {
            if let Some((tube, topology)) = tube.zip(self.topology).filter(|_| !self.infinite) {
                let name = topology.name();
                return Err(Error::new(format!(
                    "the suffix :{tube} is infinite one way, so the world cannot be a {name}"
                ))
                .suggest("for a board", [Suggestion::Rule, Suggestion::Size(None)]));
            }
            return Ok(ChosenWorld {
                rule,
                bounds: None,
                tube: tube.filter(|_| !self.infinite),
                bounded_by_file,
                warning,
            });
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
                    "the {} topology needs a size, and this pattern has none of its own",
                    topology.name()
                ))
                .suggest("to give it one", [Suggestion::Size(None)]));
            }
            _ => {}
        }
        Ok(ChosenWorld { rule, bounds, tube, bounded_by_file, warning })
    }
}
