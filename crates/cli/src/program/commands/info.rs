//! `swarlife info`: shows a file's format, rule, size, population and comments.

use anyhow::Result;
use clap::Args;
use serde::Serialize;
use std::io::Write;
use swarlife_runner::args::WorldArguments;
use swarlife_runner::input;
use swarlife_universe::printing::{grouped, printable};
use swarlife_universe::world_names::{suffix, topology_name};

#[derive(Args)]
pub struct InfoArguments {
    /// Print one JSON object
    #[arg(long)]
    json: bool,

    #[command(flatten, next_help_heading = "World")]
    world: WorldArguments,
}

/// The description of a file, as `--json` prints it.
#[derive(Serialize)]
struct Info {
    format: &'static str,
    rule: String,
    topology: &'static str,
    /// The board's size and topology as a rule's suffix, such as `T100,80`, or `None` on the
    /// infinite plane.
    bounds: Option<String>,
    /// The width of the board, or on the infinite plane of the bounding box.
    width: u64,
    height: u64,
    /// The left edge of the board or bounding box, in Golly's coordinates, as is `top`.
    left: i64,
    top: i64,
    generation: u64,
    /// The generation that the run which saved this snapshot was heading for.
    #[serde(skip_serializing_if = "Option::is_none")]
    target: Option<u64>,
    population: u128,
    /// The rule's number of states.
    states: usize,
    /// The number of cells in each state, from state 1 on.
    cells_by_state: Vec<u128>,
    comments: Vec<String>,
}

/// Runs the `info` command, and prints the description as text or as JSON.
pub fn info(arguments: &InfoArguments) -> Result<()> {
    let mut universe = input::load(&arguments.world, Default::default(), false)?;
    let (area, cells_by_state) = (universe.view()?.area(), universe.cells_by_state()?);
    let (bounds, metadata, format) = (universe.bounds(), universe.metadata(), universe.format());
    let info = Info {
        format: format.map_or("soup", |format| format.name()),
        rule: metadata.any_rule().to_string(),
        topology: topology_name(bounds, metadata),
        bounds: suffix(bounds, metadata),
        width: area.width,
        height: area.height,
        left: area.left,
        top: area.top,
        generation: metadata.generation,
        target: metadata.target,
        population: cells_by_state.iter().sum(),
        states: metadata.any_rule().states(),
        cells_by_state,
        comments: metadata
            .comments
            .iter()
            .map(|comment| format!("{}{}", comment.label(), comment.text()))
            .collect(),
    };
    let mut out = std::io::stdout().lock();
    if arguments.json {
        return Ok(writeln!(out, "{}", serde_json::to_string(&info)?)?);
    }
    writeln!(out, "format      {}", info.format)?;
    writeln!(out, "rule        {}", info.rule)?;
    match &info.bounds {
        Some(bounds) => writeln!(
            out,
            "world       {} (:{bounds})\nsize        {}x{}",
            info.topology, info.width, info.height
        )?,
        None => writeln!(
            out,
            "world       infinite\nsize        {}x{}, from x = {}, y = {}",
            info.width, info.height, info.left, info.top
        )?,
    }
    writeln!(out, "generation  {}", grouped(info.generation))?;
    if let Some(target) = info.target.filter(|&target| target > info.generation) {
        writeln!(out, "target      {}", grouped(target))?;
    }
    writeln!(out, "population  {}", grouped(info.population))?;
    let rule = metadata.any_rule();
    if info.states > 2 {
        writeln!(out, "states      {}", info.states)?;
        for (state, &count) in (1..=u8::MAX).zip(&info.cells_by_state).filter(|it| *it.1 > 0) {
            let name = rule.as_many_states().and_then(|rule| rule.state_name(state));
            let name = name.map(|name| format!(" ({})", printable(name)));
            let (count, name) = (grouped(count), name.unwrap_or_default());
            writeln!(out, "{:12}{count} in state {state}{name}", "")?;
        }
    }
    for (index, comment) in info.comments.iter().enumerate() {
        writeln!(out, "{:12}{comment}", if index == 0 { "comments" } else { "" })?;
    }
    Ok(())
}
