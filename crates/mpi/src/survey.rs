//! Finds out what world the command line names, without loading its cells.
//!
//! Every rank reads the input for itself, but only the leader needs to find the rule. The others get
//! it from the leader, with the text of its rule file.

use crate::cluster::{Cluster, LEADER};
use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use std::fs::File;
use std::path::Path;
use swarlife_core::{AnyRule, Board, Soup, StateRule, Topology};
use swarlife_formats::{Bounds, Metadata, Outline};
use swarlife_runner::args::{UsageError, WorldArguments};
use swarlife_runner::input::Source;
use swarlife_universe::printing::name_of;
use swarlife_universe::rule_search::complete_read_options;

/// The origin of the cells: a soup, or a file with its name, format, size and metadata.
pub enum CellSource {
    Soup(Soup),
    File(File, String, Box<Outline>),
}

/// The source of a world's cells, with its bounds and its metadata.
pub type Survey = (CellSource, Bounds, Metadata);

/// A rule in a form that can be sent to another process.
#[derive(PartialEq, Serialize, Deserialize)]
struct RuleText {
    name: String,
    /// The text of the rule file, if the name does not describe the rule in full.
    file: Option<String>,
}

impl RuleText {
    fn of(rule: &AnyRule) -> Self {
        let file = rule.as_many_states().and_then(StateRule::rule_file);
        Self { name: rule.to_string(), file: file.map(str::to_owned) }
    }

    fn parse(&self) -> swarlife_core::Result<AnyRule> {
        match &self.file {
            Some(text) => AnyRule::from_rule_file(text, &self.name),
            None => self.name.parse(),
        }
    }
}

/// Finds the world's source, bounds and metadata, under the rule that MPI process 0 finds. Every
/// process must call this, and all fail if one does.
pub fn survey(cluster: &Cluster, world: &WorldArguments) -> Result<Survey> {
    let own = survey_alone(world);
    let found = own
        .as_ref()
        .ok()
        .map(|(_, bounds, metadata)| (RuleText::of(&metadata.any_rule()), bounds.to_string()));
    let leaders = cluster.broadcast(LEADER, cluster.is_leader().then_some(&found));
    cluster.agree(match leaders {
        Some((rule, bounds)) if found.is_none_or(|(own_rule, _)| own_rule != rule) => {
            survey_under(&rule, &bounds, world.clone())
        }
        _ => own,
    })
}

/// Surveys `world` under the leader's `rule`, for a process that found no rule or another one.
/// `leaders_bounds` is the board that the leader found, spelled as a rule's suffix.
fn survey_under(
    rule: &RuleText,
    leaders_bounds: &str,
    mut world: WorldArguments,
) -> Result<Survey> {
    // A rule and a size together override the suffix of a file's own rule, but a size alone does not.
    let may_ignore_the_size = world.rule.is_none() && world.size.is_some();
    world.rule.get_or_insert_default().rule = rule.parse()?;
    if may_ignore_the_size {
        let mut without_size = world.clone();
        without_size.size = None;
        if let Ok(survey) = survey_alone(&without_size)
            && survey.1.to_string() == leaders_bounds
        {
            return Ok(survey);
        }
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
        Source::File(path, options) => {
            let path = path.filter(|path| !is_stream(path)).context(UsageError::new(
                "every rank reads the input for itself, so it must be a file, and not standard input or a pipe",
            ))?;
            let name = name_of(path);
            let file = File::open(path).with_context(|| format!("cannot open {name}"))?;
            let options = complete_read_options(options, Some(path));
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
