//! Finds out what world the command line names, without loading its cells.
//!
//! Every rank reads the input for itself, but only the leader needs to find the rule. The others get
//! it from the leader, with the text of its rule file.

use crate::cluster::{Cluster, LEADER};
use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use std::fs::File;
use std::path::Path;
use swarlife_core::{AnyRule, Board, Soup, Topology};
use swarlife_formats::{Bounds, Metadata, Outline, WorldRule};
use swarlife_runner::args::{GivenRule, UsageError, WorldArguments, rule_file};
use swarlife_runner::input::Source;
use swarlife_universe::printing::name_of;

/// The origin of the cells: a soup, or a file with its name, format, size and metadata.
pub enum CellSource {
    Soup(Soup),
    File(File, String, Box<Outline>),
}

/// The source of a world's cells, with its bounds and its metadata.
pub type Survey = (CellSource, Bounds, Metadata);

/// The rule and the board that one MPI process has found, in a form that can be sent to another.
#[derive(Serialize, Deserialize)]
struct FoundWorld {
    rule_name: String,
    /// The text of the rule file, if the name does not describe the rule in full.
    rule_file: Option<String>,
    /// The board, spelled as a rule's suffix.
    bounds: String,
    /// The suffix of `--rule`, if it has one.
    given_bounds: Option<String>,
}

impl FoundWorld {
    fn new(world: &WorldArguments, (_, bounds, metadata): &Survey) -> Self {
        let rule = metadata.any_rule();
        let given = world.given_rule().ok().flatten();
        Self {
            rule_name: rule.to_string(),
            rule_file: rule_file(&rule).map(str::to_owned),
            bounds: bounds.to_string(),
            given_bounds: given.and_then(|rule| rule.bounds).map(|bounds| bounds.to_string()),
        }
    }

    fn has_same_rule(&self, other: &Self) -> bool {
        self.rule_name == other.rule_name && self.rule_file == other.rule_file
    }

    /// Returns the rule, with the suffix of `--rule`.
    fn rule(&self) -> Result<WorldRule> {
        let mut world = WorldRule::default();
        world.rule = match &self.rule_file {
            Some(text) => AnyRule::from_rule_file(text, &self.rule_name)?,
            None => self.rule_name.parse()?,
        };
        world.bounds = self.given_bounds.as_deref().map(str::parse).transpose()?;
        Ok(world)
    }
}

/// Finds the world's source, bounds and metadata, under the rule that MPI process 0 finds. Every
/// process must call this, and all fail if one does.
pub fn survey(cluster: &Cluster, world: &WorldArguments) -> Result<Survey> {
    let own = survey_alone(world);
    let found = own.as_ref().ok().map(|survey| FoundWorld::new(world, survey));
    let leaders = cluster.broadcast(LEADER, cluster.is_leader().then_some(&found));
    cluster.agree(match leaders {
        Some(leaders) if !found.is_some_and(|found| found.has_same_rule(&leaders)) => {
            survey_under(&leaders, world.clone())
        }
        _ => own,
    })
}

/// Surveys `world` under the rule that the leader has found, for a process that has found no rule or
/// another one.
fn survey_under(leaders: &FoundWorld, mut world: WorldArguments) -> Result<Survey> {
    // A rule and a size together override the suffix of a file's own rule, but a size alone does not.
    let may_ignore_the_size = world.rule.is_none() && world.size.is_some();
    world.rule = Some(GivenRule::already_found(leaders.rule()?));
    if may_ignore_the_size
        && let Ok(survey) = survey_alone(&WorldArguments { size: None, ..world.clone() })
        && survey.1.to_string() == leaders.bounds
    {
        return Ok(survey);
    }
    survey_alone(&world)
}

/// Finds the world's source, bounds and metadata, from the files that this process can see.
fn survey_alone(world: &WorldArguments) -> Result<Survey> {
    if world.is_infinite() {
        return Err(refusal("the infinite plane"));
    }
    let (supply, bounds, metadata) = match Source::new(world)? {
        Source::Soup(soup, bounds, metadata) => (CellSource::Soup(soup), Some(bounds), metadata),
        Source::SearchSoup(_) => return Err(refusal("a symmetric or hashed soup")),
        Source::Named(..) => return Err(refusal("a pattern that is given by its name")),
        Source::File(path, options) => {
            let path = path.filter(|path| !is_stream(path)).context(UsageError::new(
                "every rank reads the input for itself, so it must be a file, and not standard input or a pipe",
            ))?;
            let name = name_of(path);
            let file = File::open(path).with_context(|| format!("cannot open {name}"))?;
            let outline = Outline::read(&file, &options).context(name.clone())?;
            let (bounds, metadata) = (outline.bounds, outline.metadata.clone());
            (CellSource::File(file, name, outline.into()), bounds, metadata)
        }
    };
    if metadata.tube.is_some() {
        return Err(refusal("a world that is infinite one way"));
    }
    let bounds = bounds
        .ok_or_else(|| refusal("the infinite plane, which this pattern is on without --size"))?;
    match bounds.topology {
        Topology::Plane | Topology::Torus => {}
        Topology::ShiftedTorus { .. } => return Err(refusal("a shifted torus")),
        other => return Err(refusal(&format!("the {} topology", other.name()))),
    }
    if bounds.width == 0 || bounds.height == 0 {
        // This fails, with the message that one process gives.
        Board::new(bounds.width, bounds.height)?;
    }
    Ok((supply, bounds, metadata))
}

fn is_stream(path: &Path) -> bool {
    path.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir())
}

fn refusal(world: &str) -> anyhow::Error {
    anyhow::anyhow!(
        "swarlife-mpi runs only a plane or a plain torus, and not {world}; swarlife runs the rest"
    )
}
