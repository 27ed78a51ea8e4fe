//! Turns a command template into a command that runs an external program. No shell ever sees its arguments.
//!
//! An [`ExternalProgram`] is the parsed template. Writing a workload's input file turns it into a
//! [`PreparedProgram`], which can be run many times.

use crate::Workload;
use crate::process::PreparedProgram;
use anyhow::{Context, Result, bail, ensure};
use std::fs::File;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use swarlife_core::{AnyRule, Settings, StateRule, Topology, available_memory};
use swarlife_formats::{Format, Metadata};
use tempfile::TempDir;

/// The names that a template may have in braces, besides the name of one file format.
const PLACEHOLDERS: [&str; 9] =
    ["generations", "rule", "width", "height", "topology", "threads", "ranks", "memory", "output"];
/// The start of every command template for Golly.
const GOLLY: &str = "bgolly -m {generations} -i {generations} -M {memory}";

/// The command template of an external program, and what is known about that program.
#[derive(Clone)]
pub(crate) struct ExternalProgram {
    /// The template as it was given.
    pub template: String,
    /// The program and its arguments, with the placeholders not yet filled in.
    words: Vec<String>,
    /// The format of the input file that the program reads.
    format: Format,
    /// A function that returns the reason why the program should not run a benchmark task, if there
    /// is one.
    refusal: fn(&Workload) -> Option<&'static str>,
    /// Whether the program is known to skip cells, as HashLife does, instead of computing them all.
    pub skips_cells: bool,
    /// Whether the program is `bgolly`, which must be told the algorithm for a rule with many states.
    pub is_golly: bool,
}

impl ExternalProgram {
    /// Parses a command template. Fails unless it has `{generations}` and exactly one format, and
    /// all its other placeholders are known.
    pub fn new(template: &str) -> Result<Self> {
        let words = shlex::split(template).context("the command has an unclosed quotation")?;
        let names: Vec<_> = (words.iter().flat_map(|word| word.split('{').skip(1)))
            .filter_map(|rest| Some(rest.split_once('}')?.0))
            .filter(|name| {
                !name.is_empty() && name.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'-')
            })
            .collect();
        let format = Format::ALL.iter().copied().find(|format| names.contains(&format.name()));
        let format = format
            .context("the command needs the board's file, as {rle}, {pbm} or another format")?;
        if let Some(unknown) =
            names.iter().find(|&&name| name != format.name() && !PLACEHOLDERS.contains(&name))
        {
            bail!(
                "the command has {{{unknown}}}, but may have only one format and {{{}}}",
                PLACEHOLDERS.join("}, {")
            );
        }
        ensure!(names.contains(&"generations"), "the command needs {{generations}}");
        Ok(Self {
            template: template.to_owned(),
            words,
            format,
            refusal: |_| None,
            skips_cells: false,
            is_golly: false,
        })
    }

    /// Returns the names and commands of Golly's QuickLife and HashLife, or nothing if `bgolly` is
    /// not on the `PATH`.
    pub fn golly() -> Vec<(&'static str, Self)> {
        fn quicklife_refusal(workload: &Workload) -> Option<&'static str> {
            workload.metadata.any_rule().has_b0().then_some("Golly only emulates rules with B0")
        }
        fn hashlife_refusal(workload: &Workload) -> Option<&'static str> {
            match workload.bounds() {
                Some(_) => Some("on a bounded board it takes single steps"),
                None if workload.metadata.any_rule().as_larger_than_life().is_some() => {
                    Some("it does not run Larger than Life rules")
                }
                None => quicklife_refusal(workload),
            }
        }
        let name = format!("bgolly{}", std::env::consts::EXE_SUFFIX);
        let path = std::env::var_os("PATH").unwrap_or_default();
        if !std::env::split_paths(&path).any(|folder| folder.join(&name).is_file()) {
            return Vec::new();
        }
        let program = |name, options: &str, refusal: fn(&Workload) -> _| {
            let program = Self::new(&format!("{GOLLY} {options}")).ok()?;
            Some((name, Self { refusal, skips_cells: true, is_golly: true, ..program }))
        };
        let quicklife = program("bgolly", "{rle}", quicklife_refusal);
        let hashlife = program("bgolly-hashlife", "-a HashLife {mc}", hashlife_refusal);
        quicklife.into_iter().chain(hashlife).collect()
    }

    /// Returns whether the template contains `name` in braces.
    pub fn has_placeholder(&self, name: &str) -> bool {
        self.words.iter().any(|word| word.contains(&format!("{{{name}}}")))
    }

    /// Returns the reason why the program cannot know the whole of `workload`, if a part of it is neither in
    /// its input file nor in a placeholder of its command.
    pub fn missing_information(&self, workload: &Workload) -> Option<String> {
        if matches!(self.format, Format::Rle | Format::Macrocell | Format::Swl) {
            return None;
        }
        let metadata = &workload.metadata;
        let is_pattern = matches!(self.format, Format::Cells | Format::Life105 | Format::Life106);
        let lacks = |name| !self.has_placeholder(name);
        let has_other_rule =
            metadata.any_rule() != AnyRule::default() && self.format != Format::Life105;
        let (world, placeholder) = match workload.bounds().map(|it| it.topology) {
            _ if (has_other_rule || metadata.tube.is_some()) && lacks("rule") => {
                (format!("the rule is {}", metadata.world(None)), "{rule}")
            }
            None if !is_pattern && lacks("topology") => {
                ("the world is the infinite plane".to_owned(), "{topology}")
            }
            Some(_) if is_pattern && (lacks("width") || lacks("height")) => {
                ("the board is bounded".to_owned(), "{width} and {height}")
            }
            Some(topology) if !Topology::NAMED.contains(&topology) => {
                ("the board's edges are shifted or twisted".to_owned(), "{rle} for its input")
            }
            Some(topology) if topology != Topology::Plane && lacks("topology") => {
                (format!("the board is a {}", topology.name()), "{topology}")
            }
            _ => return None,
        };
        Some(format!("it was not told that {world}, because its command lacks {placeholder}"))
    }

    /// Fails, with the reason, if the program is known to be unsuited to `workload`.
    pub fn check_supports(&self, workload: &Workload) -> Result<()> {
        let states = workload.metadata.any_rule().states();
        ensure!(
            states == 2 || self.format.holds_states(),
            "its input is {}, which holds only two states",
            self.format
        );
        (self.refusal)(workload).map_or(Ok(()), |reason| bail!(reason))
    }

    /// Writes the cells of `workload` and any rule file to a temporary folder, and fills in every
    /// placeholder but `{generations}`.
    pub fn prepare(&self, workload: &Workload, settings: &Settings) -> Result<PreparedProgram> {
        let folder = tempfile::Builder::new().prefix("swarlife-").tempdir()?;
        let rule = settings.any_rule();
        if self.is_golly && rule.as_larger_than_life().is_some() {
            let mut program = Self::new(&format!("{GOLLY} {{rle}}"))?;
            program.words.splice(1..1, ["-a", "Larger than Life"].map(str::to_owned));
            return program.prepare_in(folder, workload, settings);
        }
        let Some(rule) = rule.as_many_states() else {
            return self.prepare_in(folder, workload, settings);
        };
        if let Some(text) = rule.rule_file() {
            let name = rule.to_string().replace(['/', '\\', ':'], "_");
            std::fs::write(folder.path().join(format!("{name}.rule")), text)
                .context("cannot write its rule file")?;
        }
        if self.is_golly {
            return Self::golly_for(rule, folder.path())?.prepare_in(folder, workload, settings);
        }
        self.prepare_in(folder, workload, settings)
    }

    /// Returns the command with which Golly runs `rule`, whose file, if it has one, is in `folder`.
    fn golly_for(rule: &StateRule, folder: &Path) -> Result<Self> {
        let name = rule.to_string();
        let is_marked = ["History", "Super", "Investigator"].iter().any(|it| name.ends_with(it));
        let algorithm = match rule.rule_file() {
            Some(_) => "RuleLoader",
            None if is_marked => "Super",
            None => "Generations",
        };
        let mut program = Self::new(&format!("{GOLLY} -a {algorithm} {{mc}}"))?;
        let search = ["-s".to_owned(), format!("{}{MAIN_SEPARATOR}", folder.display())];
        program.words.splice(1..1, search);
        Ok(program)
    }

    /// Does what [`Self::prepare`] does, with the files in `folder`.
    fn prepare_in(
        &self,
        folder: TempDir,
        workload: &Workload,
        settings: &Settings,
    ) -> Result<PreparedProgram> {
        let path = folder.path().join("board").with_extension(self.format.name());
        // The file nearly always starts at generation 0, so a program may take `{generations}` either
        // as a count or as the generation to reach.
        let mut metadata = Metadata::default();
        metadata.set_any_rule(settings.any_rule());
        metadata.generation = workload.first_generation();
        metadata.topology = settings.topology;
        metadata.tube = settings.tube;
        let cells = workload.cells(&settings.workers)?;
        File::create(&path)
            .and_then(|file| swarlife_formats::write(file, self.format, cells.view(), &metadata))
            .context("cannot write its file")?;
        let area = cells.view().area();
        // The default, three quarters of the available memory, is what swarlife's HashLife allows
        // itself.
        let memory =
            settings.max_memory.or_else(|| Some(available_memory()? / 4 * 3)).unwrap_or(4 << 30);
        let ranks = workload.sweep_point.as_ref().and_then(|point| point.ranks).unwrap_or(1);
        let values = [
            ("ranks", ranks.to_string()),
            ("memory", (memory >> 20).max(1).to_string()),
            ("output", output_path(&folder, self.format).to_string_lossy().into_owned()),
            ("rule", metadata.world(None).to_string()),
            ("width", area.width.to_string()),
            ("height", area.height.to_string()),
            ("topology", workload.bounds().map_or("infinite", |it| it.topology.name()).to_owned()),
            ("threads", settings.workers.count().to_string()),
            (self.format.name(), path.to_string_lossy().into_owned()),
        ];
        let filled = |word: &String| {
            values.iter().fold(word.clone(), |word, (name, value)| {
                word.replace(&format!("{{{name}}}"), value)
            })
        };
        let output_file = self.has_placeholder("output").then(|| output_path(&folder, self.format));
        Ok(PreparedProgram { words: self.words.iter().map(filled).collect(), folder, output_file })
    }
}

/// Returns the path that `{output}` stands for. It has the input's extension, by which many
/// programs choose their output format.
fn output_path(folder: &TempDir, format: Format) -> PathBuf {
    folder.path().join("result").with_extension(format.name())
}
