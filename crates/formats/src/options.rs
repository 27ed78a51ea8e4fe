//! The options for reading a file, and how they combine with the file's rule to choose a world.

use crate::error::Result;
use crate::notation::{parse_rule, split_rule, two_state_base};
use crate::rule_lookup::look_up;
use crate::{Bounds, Error, Format, Position, RuleAndBounds, Suggestion, WorldRule};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use swarlife_core::{AnyRule, Topology, Tube};

/// Options that say how to read a file and where to put its cells. By default the file alone
/// decides.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ReadOptions {
    /// The format to read the file as. `None` recognises the format from the content.
    pub format: Option<Format>,
    /// The format that the file's name suggests. It is used only where the content is ambiguous.
    pub format_hint: Option<Format>,
    /// A rule that replaces the file's rule. It replaces the file's bounds too, if it has a suffix
    /// such as `:T100,80` or if `size` is set.
    pub rule: Option<RuleAndBounds>,
    /// A replacement for the file's rule that, unlike `rule`, may be of any family or describe a
    /// world that is infinite in only one direction. It takes precedence over `rule`.
    pub world_rule: Option<WorldRule>,
    /// Whether to accept a file whose rule is of any family, or whose world is infinite in only one
    /// direction (a tube). A caller that sets this must then use
    /// [`Metadata::any_rule`](crate::Metadata::any_rule) and
    /// [`Metadata::tube`](crate::Metadata::tube).
    pub takes_any_world: bool,
    /// Whether to accept a file whose rule has more than two states or a longer range, or is defined by a rule file.
    /// This has no effect without `takes_any_world`. A caller that sets it must keep the cells' states.
    pub takes_many_states: bool,
    /// Whether a file under a History rule keeps its seven states. Otherwise it is read under the
    /// two-state rule, if it can be.
    pub keep_marks: bool,
    /// The folders in which to look, in order, for the file of a rule that is given by name.
    pub rule_folders: Vec<PathBuf>,
    /// The width and height of the board, unless a rule's suffix gives them.
    pub size: Option<(usize, usize)>,
    /// The topology to give the board. If the board already has one of the same name, it keeps its
    /// own, with any shift or twist.
    pub topology: Option<Topology>,
    /// Whether to put the cells on the infinite plane. This drops any bounds, and overrides `size`
    /// and `topology`.
    pub infinite: bool,
    /// The position for the pattern's top left corner. On a board, (0, 0) is the top left cell.
    pub at: Option<(i64, i64)>,
    /// Whether to drop the cells that fall outside the board, instead of refusing the file.
    pub clip: bool,
    /// The characters that are live cells in a text grid. For a picture, `white` or `black`.
    pub live: Option<String>,
    /// The number of opening lines to drop from a text file.
    pub skip_lines: u64,
    /// The number of characters that make one cell, in a text grid whose cells have no separators.
    pub cell_width: Option<NonZeroUsize>,
}

/// The unparsed text of a file's rule, with any suffix, and its position for error messages.
#[derive(Clone)]
pub(crate) struct FileRule {
    pub text: String,
    pub position: Position,
}

impl FileRule {
    /// Returns `error`, which is the reason why this rule cannot be used, with the rule's position and
    /// the advice to give another rule.
    pub fn refusal(&self, error: Error) -> Error {
        error.at(self.position).suggest("to run it under another rule", [Suggestion::Rule])
    }
}

/// The rule and the shape of the world, as chosen from the file and the options together.
pub(crate) struct ChosenWorld {
    pub rule: AnyRule,
    /// The two edges of a world that is bounded in only one direction.
    pub tube: Option<Tube>,
    /// The size and topology of the board. `None` if the world is infinite in either direction.
    pub bounds: Option<Bounds>,
    /// Whether the suffix of the file's own rule, such as `:T100,80`, set the size and topology, as
    /// it would in Golly.
    pub bounded_by_file: bool,
    /// A warning for the user, if the `size` option had to be ignored.
    pub warning: Option<String>,
}

impl ReadOptions {
    /// Returns the rule that replaces the file's: `world_rule` if it is set, and otherwise `rule`.
    pub fn given_rule(&self) -> Option<WorldRule> {
        self.world_rule.clone().or(self.rule.map(Into::into))
    }

    /// Returns the number of states of the rule that replaces the file's, or 2 if there is none.
    pub(crate) fn states_of_given_rule(&self) -> usize {
        self.world_rule.as_ref().map_or(2, |world| world.rule.states())
    }

    /// Returns whether the file's own rule is used, and may have many states or a rule file.
    pub(crate) fn looks_up_rules(&self) -> bool {
        self.takes_any_world && self.takes_many_states && self.given_rule().is_none()
    }

    /// Returns the rule that a file calls `name`, if it is of a kind that these options accept.
    fn rule_called(&self, name: &str) -> Result<AnyRule> {
        if self.looks_up_rules() {
            return look_up(name, self.keep_marks, None, &self.rule_folders);
        }
        if self.takes_any_world {
            let rule = two_state_base(name).map_or_else(|| name.parse(), Ok)?;
            if rule.is_life_like() {
                return Ok(rule);
            }
        }
        Ok(parse_rule(name)?.into())
    }

    /// Returns whether the `live` option makes the white pixels of a picture live, rather than the
    /// black ones. Returns `None` if the option names neither colour.
    pub(crate) fn white_is_live(&self) -> Option<bool> {
        let live = self.live.as_ref()?;
        ["black", "white"].iter().position(|name| live.eq_ignore_ascii_case(name)).map(|at| at == 1)
    }

    /// Chooses the rule, bounds and topology from these options, the file's rule and, for a format
    /// that is a grid, the grid's size.
    ///
    /// The size comes from the first of these that applies: a rule's suffix, the `size` option,
    /// `grid_size`. A rule or suffix in the file that the options override is not parsed, so it
    /// need not be a supported one. `settled_rule` is what the name in `file_rule` stands for, if
    /// the parser has found that out itself.
    pub(crate) fn choose_world(
        &self,
        file_rule: Option<&FileRule>,
        settled_rule: Option<&AnyRule>,
        grid_size: Option<(usize, usize)>,
    ) -> Result<ChosenWorld> {
        let has_rule = self.given_rule().is_some();
        let mut world = self.given_rule().unwrap_or_default();
        let (mut bounded_by_file, mut warning) = (false, None);
        if let Some(stated @ FileRule { text, position }) = file_rule {
            let (name, suffix) = split_rule(text);
            if !has_rule {
                world.rule = match settled_rule {
                    Some(rule) => rule.clone(),
                    None => self.rule_called(name).map_err(|error| stated.refusal(error))?,
                };
            }
            let is_overridden =
                self.infinite || world.has_suffix() || (has_rule && self.size.is_some());
            if let Some(suffix) = suffix
                && !is_overridden
            {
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
            let tube = if self.infinite { None } else { tube };
            if let (Some(tube), Some(topology)) = (tube, self.topology) {
                let name = topology.name();
                return Err(Error::new(format!(
                    "the suffix :{tube} is infinite one way, so the world cannot be a {name}"
                ))
                .suggest("for a board", [Suggestion::Rule, Suggestion::Size(None)]));
            }
            return Ok(ChosenWorld { rule, bounds: None, tube, bounded_by_file, warning });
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
