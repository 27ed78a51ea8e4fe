//! Runs an external program from a command template. No shell ever sees its arguments.
//!
//! An [`ExternalProgram`] is the parsed template. Writing a workload's input file turns it into a
//! [`PreparedProgram`], which can be run many times.

use crate::errors::fail_if_stopped;
use crate::{Workload, peak_memory};
use anyhow::{Context, Result, bail, ensure};
use std::fs::File;
use std::io::{self, Read};
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};
use swarlife_core::{Observer, Settings, StateRule, available_memory};
use swarlife_formats::{Format, Metadata};
use tempfile::TempDir;

/// The names that a template may have in braces, besides the name of one file format.
const PLACEHOLDERS: [&str; 9] =
    ["generations", "rule", "width", "height", "topology", "threads", "ranks", "memory", "output"];
/// The number of bytes at the end of a program's output that are searched for its population or its
/// error message.
const TAIL_BYTES: usize = 4096;
/// The start of every command template for Golly.
const GOLLY: &str = "bgolly -m {generations} -i {generations} -M {memory}";

/// The command template of an external program, and what is known about that program.
#[derive(Clone)]
pub(crate) struct ExternalProgram {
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
    is_golly: bool,
}

/// An external program whose input file has been written, so that it is ready to run.
pub(crate) struct PreparedProgram {
    /// The program and its arguments, with every placeholder but `{generations}` filled in.
    words: Vec<String>,
    /// The temporary folder of the input and output files, which is deleted on drop.
    folder: TempDir,
    /// The file that `{output}` stands for, or `None` if the template has no `{output}`.
    output_file: Option<PathBuf>,
}

/// The outcome of a run of an external program that exited successfully.
pub(crate) struct FinishedRun {
    /// The wall-clock time of the whole process, including start-up and loading.
    pub time: Duration,
    /// The last bytes of the program's standard output.
    pub output: Vec<u8>,
    /// The peak resident memory in bytes, or `None` if it could not be sampled.
    pub peak_memory: Option<u64>,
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
        Ok(Self { words, format, refusal: |_| None, skips_cells: false, is_golly: false })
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

/// A guard that kills a child process when it is dropped. On Unix it also kills the processes that
/// the child started, even if the child itself has exited.
struct KillOnDrop {
    child: Child,
    /// Whether the child has been waited for, after which its ID may belong to another process.
    is_reaped: bool,
}

impl KillOnDrop {
    /// Returns whether the child has exited. It is not reaped, so its ID still names its group.
    #[cfg(unix)]
    fn has_exited(&mut self) -> io::Result<bool> {
        use rustix::process::{Pid, WaitId, WaitIdOptions, waitid};
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        Ok(waitid(WaitId::Pid(Pid::from_child(&self.child)), options)?.is_some())
    }

    /// Returns whether the child has exited.
    #[cfg(not(unix))]
    fn has_exited(&mut self) -> io::Result<bool> {
        Ok(self.child.try_wait()?.is_some())
    }

    /// Kills whatever is left of the child and its process group, and returns the child's status.
    /// It must be called only once.
    fn end(&mut self) -> io::Result<ExitStatus> {
        self.is_reaped = true;
        #[cfg(unix)]
        {
            use rustix::process::{Pid, Signal, kill_process_group};
            kill_process_group(Pid::from_child(&self.child), Signal::KILL).ok();
        }
        if !self.has_exited()? {
            self.child.kill()?;
        }
        self.child.wait()
    }
}

impl Drop for KillOnDrop {
    fn drop(&mut self) {
        if !self.is_reaped {
            self.end().ok();
        }
    }
}

impl FinishedRun {
    /// Returns the population that the program printed: the last JSON field `population`, or else
    /// the last number in its output.
    pub fn population(&self) -> Result<u128> {
        let text = String::from_utf8_lossy(&self.output);
        let field = text
            .rsplit_once("\"population\"")
            .and_then(|(_, rest)| rest.split([',', '}', '\n']).next());
        field
            .and_then(last_number)
            .or_else(|| last_number(&text))
            .context("it printed no population")
    }
}

impl PreparedProgram {
    /// Runs the program for `generations`, and returns the bytes of the final board that it wrote
    /// to its output file, or to standard output if it has none. Fails after two minutes.
    pub fn board_after(&self, generations: u64) -> Result<Vec<u8>> {
        const LIMIT: Duration = Duration::from_secs(120);
        const MOST_BYTES: usize = 1 << 30;
        if let Some(stale) = &self.output_file {
            std::fs::remove_file(stale).ok();
        }
        let finished = self
            .run_and_capture(MOST_BYTES, generations, LIMIT, &())?
            .context("it did not end within two minutes")?;
        match &self.output_file {
            Some(path) => std::fs::read(path).context("it wrote no board"),
            None => Ok(finished.output),
        }
    }

    /// Runs the program for `generations`. Returns `None` if it was killed for taking longer than
    /// `limit`. Fails if it exits with an error, or if `stop` asks to stop.
    pub fn run(
        &self,
        generations: u64,
        limit: Duration,
        stop: &dyn Observer,
    ) -> Result<Option<FinishedRun>> {
        self.run_and_capture(TAIL_BYTES, generations, limit, stop)
    }

    /// Runs the program as [`Self::run`] does, and keeps the last `max_bytes` of its standard
    /// output.
    fn run_and_capture(
        &self,
        max_bytes: usize,
        generations: u64,
        limit: Duration,
        stop: &dyn Observer,
    ) -> Result<Option<FinishedRun>> {
        let words =
            self.words.iter().map(|word| word.replace("{generations}", &generations.to_string()));
        let program = &self.words[0];
        let errors = self.folder.path().join("errors");
        let mut command = Command::new(program);
        command
            .args(words.skip(1))
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(File::create(&errors)?);
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let start = Instant::now();
        let child = command.spawn().with_context(|| format!("cannot start {program}"))?;
        let mut process = KillOnDrop { child, is_reaped: false };
        let output = process.child.stdout.take().context("it has no output")?;
        let (sender, ended) = channel();
        std::thread::Builder::new().spawn(move || sender.send(read_tail(output, max_bytes)))?;

        let (mut peak_memory, mut text) = (None, None);
        loop {
            fail_if_stopped(stop)?;
            if start.elapsed() > limit {
                return Ok(None);
            }
            // The end of the output wakes this thread at once, and the exit follows closely.
            match ended.recv_timeout(Duration::from_millis(5)) {
                Ok(ending) => text = Some(ending?),
                Err(RecvTimeoutError::Timeout) => {
                    peak_memory = peak_memory::of_process(process.child.id()).or(peak_memory)
                }
                Err(RecvTimeoutError::Disconnected) if process.has_exited()? => break,
                Err(RecvTimeoutError::Disconnected) => {
                    std::thread::sleep(Duration::from_micros(50))
                }
            }
        }
        let (time, output) = (start.elapsed(), text.unwrap_or_default());
        let status = process.end()?;
        if !status.success() {
            let errors = read_tail(File::open(errors)?, TAIL_BYTES)?;
            let [errors, text] =
                [&errors, &output].map(|bytes| String::from_utf8_lossy(bytes).trim().to_owned());
            let last = errors.lines().next_back().or(text.lines().next_back()).unwrap_or_default();
            let separator = if last.is_empty() { "" } else { ": " };
            bail!("it failed ({status}){separator}{}", last.escape_debug());
        }
        Ok(Some(FinishedRun { time, output, peak_memory }))
    }
}

/// Reads `source` to its end, and returns its last `max_bytes` bytes.
fn read_tail(mut source: impl Read, max_bytes: usize) -> io::Result<Vec<u8>> {
    let mut kept = Vec::new();
    while source.by_ref().take(1 << 16).read_to_end(&mut kept)? > 0 {
        kept.drain(..kept.len().saturating_sub(max_bytes));
    }
    Ok(kept)
}

/// Returns the last whole number in `text`, which may have commas between its thousands.
fn last_number(text: &str) -> Option<u128> {
    let mut numbers =
        text.rsplit(|it: char| !it.is_ascii_digit() && it != ',').map(|it| it.replace(',', ""));
    numbers.find(|digits| !digits.is_empty())?.parse().ok()
}
