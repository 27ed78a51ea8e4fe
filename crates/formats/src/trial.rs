//! Tries each remedy of an error on the file itself, so that only those that work are offered.
//!
//! A parser that fails suggests whatever options seem likely. A source cannot be read twice, so
//! its start is recorded, and is read again with each remedy's options. A remedy that fails is
//! dropped. If all fail, but lead to errors that have remedies of their own, the two are combined.

use crate::error::Result;
use crate::{Error, ReadOptions, Remedy, Suggestion};
use std::io::{self, Read};

/// The most bytes from the start of a file that are kept for reading it again with other options.
/// This must exceed the part from which a text grid's layout is found.
const MOST_RECORDED: usize = 128 << 10;

/// A function that reads a source with some options, and keeps none of its cells.
pub(crate) type DryRun = fn(&mut dyn Read, &ReadOptions) -> Result<()>;

/// A source that keeps a copy of its first bytes.
pub(crate) struct Recorder<R> {
    source: R,
    start: Vec<u8>,
}

impl<R: Read> Read for Recorder<R> {
    fn read(&mut self, output: &mut [u8]) -> io::Result<usize> {
        let count = self.source.read(output)?;
        self.start.extend_from_slice(&output[..count.min(MOST_RECORDED - self.start.len())]);
        Ok(count)
    }
}

impl<R: Read> Recorder<R> {
    /// Wraps `source`, with nothing recorded yet.
    pub fn new(source: R) -> Self {
        Self { source, start: Vec::new() }
    }

    /// Returns `error`, which came of reading this source with `options`, with only those of its
    /// suggested options that work on the saved start of the file.
    pub fn try_remedies(mut self, error: Error, options: &ReadOptions, dry_run: DryRun) -> Error {
        // Where the cells go, and under which rule, has no bearing on whether they can be read.
        let ReadOptions { format, format_hint, live, skip_lines, cell_width, .. } = options.clone();
        let options =
            ReadOptions { format, format_hint, live, skip_lines, cell_width, ..Default::default() };
        if error.remedies().iter().any(|remedy| following(remedy, &options).is_some()) {
            let missing = (MOST_RECORDED - self.start.len()) as u64;
            self.source.take(missing).read_to_end(&mut self.start).ok();
        }
        let attempt = |options: &ReadOptions| {
            let mut end =
                EndOfRecording { is_cut: self.start.len() == MOST_RECORDED, was_cut_off: false };
            let outcome = dry_run(&mut self.start.as_slice().chain(&mut end), options);
            outcome.err().filter(|_| !end.was_cut_off)
        };
        let (mut working, mut combined) = (Vec::new(), Vec::new());
        for remedy in error.remedies() {
            match following(remedy, &options).and_then(|options| attempt(&options)) {
                None => working.push(remedy.clone()),
                Some(next) => {
                    combined.extend(next.remedies().iter().filter_map(|it| both(remedy, it)))
                }
            }
        }
        if working.is_empty() {
            combined.retain(|it| following(it, &options).is_some_and(|it| attempt(&it).is_none()));
            working = combined;
        }
        error.with_remedies(working)
    }
}

/// A source that follows the saved start of a file. It reports the end of the file, or fails if the
/// file goes on.
struct EndOfRecording {
    /// Whether the file may go on beyond its saved start.
    is_cut: bool,
    /// Whether a parser has come this far and been stopped, having found nothing wrong before.
    was_cut_off: bool,
}

impl Read for EndOfRecording {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        self.was_cut_off = self.is_cut;
        if self.is_cut { Err(io::ErrorKind::Other.into()) } else { Ok(0) }
    }
}

/// Returns `options` with the changes that an error suggests in `remedy`. `None` means that the
/// remedy cannot be tried, since it leaves the rule or the placing of the cells to the user.
fn following(remedy: &Remedy, options: &ReadOptions) -> Option<ReadOptions> {
    let mut options = options.clone();
    for suggestion in remedy.suggestions.clone() {
        match suggestion {
            Suggestion::Format(format) => options.format = Some(format),
            // Whichever characters the user names, all the others become cells too.
            Suggestion::Live(live) => options.live = live.or(Some("*".to_owned())),
            Suggestion::Size(size) => options.size = Some(size?),
            Suggestion::SkipLines(lines) => options.skip_lines = lines,
            Suggestion::CellWidth(width) => options.cell_width = width.try_into().ok(),
            Suggestion::Rule | Suggestion::At | Suggestion::Clip => return None,
        }
    }
    Some(options)
}

/// Combines two sets of suggested options, unless they set the same option. Skipping one line and
/// then another, for instance, would in the end drop any damaged row.
fn both(first: &Remedy, second: &Remedy) -> Option<Remedy> {
    let kind = std::mem::discriminant::<Suggestion>;
    let is_set = |option| first.suggestions.iter().any(|other| kind(option) == kind(other));
    (!second.suggestions.iter().any(is_set)).then(|| Remedy {
        purpose: format!("{}, and {}", first.purpose, second.purpose),
        suggestions: [&first.suggestions[..], &second.suggestions].concat(),
    })
}
