//! `swarlife report`: saved results of `bench`, side by side. Also how both commands deliver a report.

use anyhow::{Context, Result, bail};
use clap::Args;
use std::io::Write;
use std::path::{Path, PathBuf};
use swarlife_harness::Report;
use swarlife_runner::args::UsageError;
use swarlife_runner::output::Destination;
use swarlife_runner::report::messages::say;
use swarlife_universe::shared::words::name_of;

#[derive(Args)]
pub struct ReportArguments {
    /// Files that bench wrote; one without a label goes by its name
    #[arg(value_name = "RESULTS.json", required = true)]
    files: Vec<PathBuf>,

    #[command(flatten)]
    output: ReportOutput,
}

#[derive(Args)]
pub struct ReportOutput {
    /// Also write the results as .json, .csv, .md or .svg; it can be repeated
    #[arg(short, long, value_name = "FILE")]
    output: Vec<PathBuf>,

    /// Print the results as JSON instead of tables
    #[arg(long)]
    json: bool,

    /// Print no progress or notes on standard error, only warnings and errors
    #[arg(short, long)]
    pub quiet: bool,
}

pub fn report(arguments: &ReportArguments) -> Result<()> {
    arguments.output.check()?;
    let inputs: Vec<_> =
        arguments.files.iter().filter_map(|path| path.canonicalize().ok()).collect();
    if let Some(path) = arguments
        .output
        .output
        .iter()
        .find(|it| it.canonicalize().is_ok_and(|it| inputs.contains(&it)))
    {
        bail!(UsageError::new(format!(
            "-o would replace {}, which is one of the results",
            name_of(path)
        )));
    }
    let named = |path: &PathBuf| {
        Ok((
            path.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
            read_report(path)?.1,
        ))
    };
    let reports = arguments.files.iter().map(named).collect::<Result<Vec<_>>>()?;
    arguments.output.deliver(&Report::combine(reports).context("there are no results")?)
}

/// Its text, and what that says.
pub fn read_report(path: &Path) -> Result<(String, Report)> {
    let json =
        std::fs::read_to_string(path).with_context(|| format!("cannot read {}", name_of(path)))?;
    let report = Report::from_json(&json).with_context(|| name_of(path))?;
    Ok((json, report))
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

impl ReportOutput {
    pub fn check(&self) -> Result<()> {
        for path in &self.output {
            if !["json", "csv", "md", "svg"].contains(&extension(path).as_str()) {
                bail!(UsageError::new("the name after -o must end in .json, .csv, .md or .svg"));
            }
            Destination::check(path)?;
        }
        Ok(())
    }

    /// The files must not depend on a pipe that may close, nor the table on a disk that may be full.
    pub fn deliver(&self, report: &Report) -> Result<()> {
        let saved = self.output.iter().try_for_each(|path| self.save(report, path));
        let text =
            if self.json { report.json() } else { format!("{}\n", report.to_string().trim_end()) };
        let printed = std::io::stdout().write_all(text.as_bytes());
        Ok(saved.map(|()| printed)??)
    }

    fn save(&self, report: &Report, path: &Path) -> Result<()> {
        let files = match extension(path).as_str() {
            "json" => vec![("", report.json())],
            "csv" => vec![("", report.csv())],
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
            let destination = Destination::check(&if files.len() == 1 {
                path.to_owned()
            } else {
                path.with_file_name(name)
            })?;
            destination.write(|out| out.write_all(text.as_bytes()))?;
            (!self.quiet).then(|| say(format_args!("wrote {}", destination.name)));
        }
        Ok(())
    }
}
