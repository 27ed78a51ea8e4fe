//! `swarlife patterns`: lists the names that every command takes in place of a file.

use anyhow::Result;
use clap::Args;
use std::io::Write;
use swarlife_universe::KnownPattern;

#[derive(Args)]
pub struct PatternsArguments {
    /// Also list the common objects that a census names, with their apgcodes
    #[arg(long)]
    all: bool,

    /// Print every name and description as JSON
    #[arg(long)]
    json: bool,
}

/// Runs the `patterns` command.
pub fn patterns(arguments: &PatternsArguments) -> Result<()> {
    let mut out = std::io::stdout().lock();
    if arguments.json {
        let entry = |it: KnownPattern| serde_json::json!({"name": it.name(), "description": it.description()});
        let patterns: Vec<_> = KnownPattern::all().map(entry).collect();
        return Ok(writeln!(out, "{}", serde_json::json!({ "patterns": patterns }))?);
    }
    let (shown, others): (Vec<_>, Vec<_>) =
        KnownPattern::all().partition(|it| arguments.all || it.is_famous());
    let width = shown.iter().map(|it| it.name().len()).max().unwrap_or(0);
    for pattern in shown {
        writeln!(out, "{:width$}  {}", pattern.name().replace(' ', "-"), pattern.description())?;
    }
    writeln!(out, "\nGive a name in place of a file, as in `swarlife watch gosper-gun`.")?;
    if !others.is_empty() {
        writeln!(out, "`swarlife patterns --all` lists {} more objects.", others.len())?;
    }
    Ok(())
}
