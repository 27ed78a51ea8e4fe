//! `swarlife report`: shows saved results of `bench` side by side. This module also prints and
//! saves the report for both commands.

use anyhow::{Context, Result, bail};
use clap::Args;
use std::io::Write;
use std::path::{Path, PathBuf};
use swarlife_harness::Report;
use swarlife_runner::args::UsageError;
use swarlife_runner::is_same_data;
use swarlife_runner::output::Destination;
use swarlife_runner::report::messages::say;
use swarlife_universe::printing::name_of;

#[derive(Args)]
pub struct ReportArguments {
    /// Files that bench has written; results without a --label are named after their file
    #[arg(value_name = "RESULTS.json", required = true)]
    files: Vec<PathBuf>,

    #[command(flatten)]
    output: ReportOutput,
}

#[derive(Args)]
pub struct ReportOutput {
    /// Also write the results to this .html, .md, .svg, .json or .csv file; the option can be repeated
    #[arg(short, long, value_name = "FILE")]
    output: Vec<PathBuf>,

    /// Print the results as JSON instead of tables
    #[arg(long)]
    json: bool,

    /// Print no progress or notes on standard error, only warnings and errors
    #[arg(short, long)]
    pub quiet: bool,
}

/// Runs the `report` command, which combines the files into one report.
pub fn report(arguments: &ReportArguments) -> Result<()> {
    arguments.output.check(&arguments.files)?;
    let named = |path: &PathBuf| {
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        Ok((name, read_report(path)?.1))
    };
    let reports = arguments.files.iter().map(named).collect::<Result<Vec<_>>>()?;
    arguments.output.deliver(&Report::combine(reports).context("there are no results")?)
}

/// Reads a JSON file that `bench` wrote, and returns both its text and the parsed report.
pub fn read_report(path: &Path) -> Result<(String, Report)> {
    let json =
        std::fs::read_to_string(path).with_context(|| format!("cannot read {}", name_of(path)))?;
    let report = Report::from_json(&json).with_context(|| name_of(path))?;
    Ok((json, report))
}

/// Returns the extension of `path` in lower case, or an empty string if it has none.
fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

/// Returns the existing files that `-o path` could replace with one of several charts, such as
/// `a-size.svg` for `a.svg`. The charts' names are only known once the report is complete.
fn possible_charts(path: &Path) -> Vec<PathBuf> {
    let prefix = format!("{}-", path.file_stem().unwrap_or_default().to_string_lossy());
    let folder = path.with_file_name(".").read_dir().ok().filter(|_| extension(path) == "svg");
    let names = folder.into_iter().flatten().flatten().map(|entry| entry.file_name());
    (names.filter(|name| name.to_string_lossy().starts_with(&prefix)))
        .map(|name| path.with_file_name(name))
        .filter(|chart| extension(chart) == "svg")
        .collect()
}

impl ReportOutput {
    /// Checks that each `-o` file has a known extension and can be written, and that it would
    /// replace none of `inputs`, which are the files that the command reads.
    pub fn check(&self, inputs: &[PathBuf]) -> Result<()> {
        for path in &self.output {
            if !["html", "json", "csv", "md", "svg"].contains(&extension(path).as_str()) {
                bail!(UsageError::new(
                    "the name after -o must end in .html, .json, .csv, .md or .svg"
                ));
            }
            let mut targets = [path.clone()].into_iter().chain(possible_charts(path));
            let is_input = |target: &PathBuf| inputs.iter().any(|it| is_same_data(target, it));
            if let Some(target) = targets.find(is_input) {
                let name = name_of(&target);
                bail!(UsageError::new(format!("-o would replace {name}, which is an input")));
            }
            Destination::check(path)?;
        }
        Ok(())
    }

    /// Saves `report` to the `-o` files, and prints it. Each is tried even if the other fails, so a
    /// closed pipe does not lose the files, and a full disk does not lose the table.
    pub fn deliver(&self, report: &Report) -> Result<()> {
        let saved = self.output.iter().try_for_each(|path| self.save(report, path));
        let text =
            if self.json { report.json() } else { format!("{}\n", report.to_string().trim_end()) };
        let printed = std::io::stdout().write_all(text.as_bytes());
        Ok(saved.map(|()| printed)??)
    }

    /// Writes `report` to `path`, in the format of its extension. If there are several SVG charts,
    /// each goes to its own file, with the chart's name added to the file's.
    fn save(&self, report: &Report, path: &Path) -> Result<()> {
        let files = match extension(path).as_str() {
            "json" => vec![("", report.json())],
            "csv" => vec![("", report.csv())],
            "html" => vec![("", report.html()?)],
            "md" => vec![("", report.markdown())],
            _ => report.charts()?,
        };
        for (index, (chart, text)) in files.iter().enumerate() {
            // Reports of different machines may have the same sweep on different boards.
            let earlier = files[..index].iter().filter(|(other, _)| other == chart).count();
            let mut name = path.file_stem().unwrap_or_default().to_owned();
            name.push(if earlier == 0 {
                format!("-{chart}.svg")
            } else {
                format!("-{chart}-{}.svg", earlier + 1)
            });
            let target = if files.len() == 1 { path.to_owned() } else { path.with_file_name(name) };
            let destination = Destination::check(&target)?;
            destination.write(|out| out.write_all(text.as_bytes()))?;
            if !self.quiet {
                say(format_args!("wrote {}", destination.name));
            }
        }
        Ok(())
    }
}
