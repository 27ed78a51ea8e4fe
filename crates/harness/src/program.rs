//! Another program, run from a template. No shell ever sees its arguments.

use crate::{Workload, peak_memory, unless_stopped};
use anyhow::{Context, Result, bail, ensure};
use std::fs::File;
use std::io::{self, Read};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};
use swarlife_core::{Observer, Settings, available_memory};
use swarlife_formats::{Format, Metadata};
use tempfile::TempDir;

const FIELDS: [&str; 9] =
    ["generations", "rule", "width", "height", "topology", "threads", "ranks", "memory", "output"];
/// The population is looked for in this much of the end of the output.
const KEPT_BYTES: usize = 4096;

#[derive(Clone)]
pub(crate) struct Program {
    words: Vec<String>,
    format: Format,
    refusal: fn(&Workload) -> Option<&'static str>,
    /// Whether it is known to skip cells.
    pub skips_cells: bool,
}

/// A program with a workload's file.
pub(crate) struct Prepared {
    words: Vec<String>,
    folder: TempDir,
    output_file: Option<PathBuf>,
}

pub(crate) struct Finished {
    pub time: Duration,
    /// The end of its standard output.
    pub output: Vec<u8>,
    pub peak_memory: Option<u64>,
}

impl Program {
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
            names.iter().find(|&&name| name != format.name() && !FIELDS.contains(&name))
        {
            bail!(
                "the command has {{{unknown}}}, but may have only one format and {{{}}}",
                FIELDS.join("}, {")
            );
        }
        ensure!(names.contains(&"generations"), "the command needs {{generations}}");
        Ok(Self { words, format, refusal: |_| None, skips_cells: false })
    }

    pub fn golly() -> Vec<(&'static str, Self)> {
        const B0: &str = "Golly only emulates rules with B0";
        fn has_b0(workload: &Workload) -> Option<&'static str> {
            workload.metadata.any_rule().has_b0().then_some(B0)
        }
        fn is_bounded(workload: &Workload) -> Option<&'static str> {
            workload
                .bounds()
                .map(|_| "on a bounded board it takes single steps")
                .or(has_b0(workload))
        }
        let name = format!("bgolly{}", std::env::consts::EXE_SUFFIX);
        let path = std::env::var_os("PATH").unwrap_or_default();
        let is_installed = std::env::split_paths(&path).any(|folder| folder.join(&name).is_file());
        let program = |options: &str, refusal| {
            let template =
                format!("bgolly -m {{generations}} -i {{generations}} -M {{memory}} {options}");
            Some(Self {
                refusal,
                skips_cells: true,
                ..Self::new(&template).ok().filter(|_| is_installed)?
            })
        };
        let quicklife = program("{rle}", has_b0 as fn(&Workload) -> _).map(|it| ("bgolly", it));
        let hashlife = program("-a HashLife {mc}", is_bounded).map(|it| ("bgolly-hashlife", it));
        quicklife.into_iter().chain(hashlife).collect()
    }

    pub fn has_field(&self, name: &str) -> bool {
        self.words.iter().any(|word| word.contains(&format!("{{{name}}}")))
    }

    pub fn check(&self, workload: &Workload) -> Result<()> {
        (self.refusal)(workload).map_or(Ok(()), |reason| bail!(reason))
    }

    pub fn prepare(&self, workload: &Workload, settings: &Settings) -> Result<Prepared> {
        let folder = tempfile::Builder::new().prefix("swarlife-").tempdir()?;
        let path = folder.path().join("board").with_extension(self.format.name());
        // It starts at generation 0, so that a count and a target are the same.
        let mut metadata = Metadata::default();
        metadata.set_any_rule(settings.any_rule());
        (metadata.topology, metadata.tube) = (settings.topology, settings.tube);
        let cells = workload.cells(&settings.workers)?;
        File::create(&path)
            .and_then(|file| swarlife_formats::write(file, self.format, cells.view(), &metadata))
            .context("cannot write its file")?;
        let area = cells.view().area();
        // It is what HashLife allows itself.
        let memory =
            settings.max_memory.or_else(|| Some(available_memory()? / 4 * 3)).unwrap_or(4 << 30);
        let ranks = workload.variant.as_ref().and_then(|variant| variant.ranks).unwrap_or(1);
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
        let output_file = self.has_field("output").then(|| output_path(&folder, self.format));
        Ok(Prepared { words: self.words.iter().map(filled).collect(), folder, output_file })
    }
}

/// It has the input's extension, by which many programs choose their format.
fn output_path(folder: &TempDir, format: Format) -> PathBuf {
    folder.path().join("result").with_extension(format.name())
}

/// Ends the process and any that it started, on any way out.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        // Once it has been waited for, its number may be another's.
        #[cfg(unix)]
        if matches!(self.0.try_wait(), Ok(None)) {
            use rustix::process::{Pid, Signal, kill_process_group};
            kill_process_group(Pid::from_child(&self.0), Signal::KILL).ok();
        }
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}

impl Finished {
    /// That of a JSON summary, or else the last number.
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

impl Prepared {
    /// The final board, as the program wrote it to its file, or else to its standard output.
    pub fn board_after(&self, generations: u64) -> Result<Vec<u8>> {
        const LIMIT: Duration = Duration::from_secs(120);
        const MOST_BYTES: usize = 1 << 30;
        self.output_file.as_ref().map(std::fs::remove_file);
        let finished = self
            .run_keeping(MOST_BYTES, generations, LIMIT, &())?
            .context("it did not end within two minutes")?;
        self.output_file
            .as_ref()
            .map_or(Ok(finished.output), std::fs::read)
            .context("it wrote no board")
    }

    /// None if it had to be ended at the limit.
    pub fn run(
        &self,
        generations: u64,
        limit: Duration,
        stop: &dyn Observer,
    ) -> Result<Option<Finished>> {
        self.run_keeping(KEPT_BYTES, generations, limit, stop)
    }

    fn run_keeping(
        &self,
        bytes: usize,
        generations: u64,
        limit: Duration,
        stop: &dyn Observer,
    ) -> Result<Option<Finished>> {
        let words =
            self.words.iter().map(|word| word.replace("{generations}", &generations.to_string()));
        let (program, errors) = (&self.words[0], self.folder.path().join("errors"));
        let mut command = Command::new(program);
        command
            .args(words.skip(1))
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(File::create(&errors)?);
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let start = Instant::now();
        let mut child =
            Running(command.spawn().with_context(|| format!("cannot start {program}"))?);
        let (output, (sender, ended)) =
            (child.0.stdout.take().context("it has no output")?, channel());
        std::thread::Builder::new().spawn(move || sender.send(ending_of(output, bytes)))?;

        let (mut peak_memory, mut text) = (None, None);
        let status = loop {
            unless_stopped(stop)?;
            if start.elapsed() > limit {
                return Ok(None);
            }
            // The end of the output wakes this thread at once, and the exit follows closely.
            match ended.recv_timeout(Duration::from_millis(5)) {
                Ok(ending) => text = Some(ending?),
                Err(RecvTimeoutError::Timeout) => {
                    peak_memory = peak_memory::of_process(child.0.id()).or(peak_memory)
                }
                Err(RecvTimeoutError::Disconnected) => match child.0.try_wait()? {
                    Some(status) => break status,
                    None => std::thread::sleep(Duration::from_micros(50)),
                },
            }
        };
        let (time, output) = (start.elapsed(), text.unwrap_or_default());
        if !status.success() {
            let errors = ending_of(File::open(errors)?, KEPT_BYTES)?;
            let [errors, text] =
                [&errors, &output].map(|bytes| String::from_utf8_lossy(bytes).trim().to_owned());
            let last = errors.lines().next_back().or(text.lines().next_back()).unwrap_or_default();
            bail!(
                "it failed ({status}){}{}",
                if last.is_empty() { "" } else { ": " },
                last.escape_debug()
            );
        }
        Ok(Some(Finished { time, output, peak_memory }))
    }
}

fn ending_of(mut source: impl Read, bytes: usize) -> io::Result<Vec<u8>> {
    let mut kept = Vec::new();
    while source.by_ref().take(1 << 16).read_to_end(&mut kept)? > 0 {
        kept.drain(..kept.len().saturating_sub(bytes));
    }
    Ok(kept)
}

/// Commas between thousands are allowed.
fn last_number(text: &str) -> Option<u128> {
    let mut numbers =
        text.rsplit(|it: char| !it.is_ascii_digit() && it != ',').map(|it| it.replace(',', ""));
    numbers.find(|digits| !digits.is_empty())?.parse().ok()
}
