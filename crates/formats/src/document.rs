//! The contents of a file: its cells and its metadata.

use crate::grids::text::Style;
use crate::{Bounds, Cells, Comment, Format, WorldRule};
use swarlife_core::{AnyRule, Noise, Rule, Settings, Topology, Tube};

/// The contents of a file that has been read, with any remarks for the user.
#[derive(Debug)]
#[non_exhaustive]
pub struct Document {
    /// The format that the file was read as.
    pub format: Format,
    /// The file's cells, placed in their world.
    pub cells: Cells,
    /// The rule, generation, comments and whatever else the file holds besides cells.
    pub metadata: Metadata,
    /// Messages about possible problems that did not stop the reading, to be shown to the user.
    pub warnings: Vec<String>,
    /// Messages that say how the file was interpreted where that is not obvious, such as that a
    /// title was skipped.
    pub notes: Vec<String>,
}

/// The data that a file holds besides its cells. Each format stores only the fields that it can
/// express.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Metadata {
    /// The rule, if it is outer-totalistic (it only counts neighbours), and otherwise a
    /// placeholder. [`Metadata::any_rule`] returns a rule of any family.
    pub rule: Rule,
    /// The rule last given to [`Metadata::set_any_rule`]. When it is not outer-totalistic, the
    /// field `rule` holds a placeholder. It is ignored if that field has since been changed.
    pub(crate) other_rule: Option<AnyRule>,
    /// The two edges of a world that is bounded in one direction and infinite in the other. `None`
    /// for a board or the fully infinite plane.
    pub tube: Option<Tube>,
    /// How the edges are joined, if the world is bounded.
    pub topology: Topology,
    /// The generation that the cells are at.
    pub generation: u64,
    /// The random updates and flips with which the cells are advanced. Only a snapshot stores them, and
    /// [`Metadata::applied_to`] leaves them out.
    pub noise: Noise,
    /// The comments, in order.
    pub comments: Vec<Comment>,
    /// The generation that a run was heading for. Only a snapshot has one.
    pub target: Option<u64>,
    /// Whatever else a program needs in order to resume that run. A snapshot stores this text
    /// without interpreting it.
    pub run: Option<String>,
    /// The format and the characters of the text grid that was read, so that it can be written back
    /// with the same characters.
    pub(crate) style: Option<(Format, Style)>,
}

impl Metadata {
    /// Returns the rule, of whatever family. For a file that was read without
    /// [`ReadOptions::takes_any_world`](crate::ReadOptions::takes_any_world), it equals the field
    /// `rule`.
    pub fn any_rule(&self) -> AnyRule {
        self.other_rule
            .clone()
            .filter(|other| other.stand_in() == self.rule)
            .unwrap_or(self.rule.into())
    }

    /// Sets the rule to one of any family. If it is not outer-totalistic, the field `rule` gets a
    /// placeholder.
    pub fn set_any_rule(&mut self, rule: AnyRule) {
        self.rule = rule.stand_in();
        self.other_rule = Some(rule);
    }

    /// Sets the rule, the topology and the edges of any tube (a world that is infinite in only one
    /// direction) to those of `world`.
    pub fn set_world(&mut self, world: &WorldRule) {
        self.set_any_rule(world.rule.clone());
        self.topology = world.bounds.map(|bounds| bounds.topology).unwrap_or_default();
        self.tube = world.tube;
    }

    /// Returns the rule together with its world: the board `bounds` if given, and otherwise this
    /// metadata's tube (infinite in only one direction) or the infinite plane.
    pub fn world(&self, bounds: Option<Bounds>) -> WorldRule {
        WorldRule { rule: self.any_rule(), bounds, tube: self.tube.filter(|_| bounds.is_none()) }
    }

    /// Returns `settings` with its rule, topology and tube (the edges of a world that is infinite
    /// in only one direction) replaced by this metadata's.
    pub fn applied_to(&self, settings: Settings) -> Settings {
        settings.with_any_rule(self.any_rule()).with_topology(self.topology).with_tube(self.tube)
    }
}
