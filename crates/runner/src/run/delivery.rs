//! Where a run's board and summary go, and in which format.

use super::simulation::Backend;
use crate::args::{OutputArguments, UsageError};
use crate::checkpoint::safeguards::are_one_file;
use crate::output::Destination;
use crate::report::messages::{say, warn_if_outside};
use anyhow::{Result, bail};
use std::ffi::OsString;
use std::fmt::Display;
use std::io::{IsTerminal, Write};
use std::path::Path;
use swarlife_core::{AnyRule, Area, ensure_memory};
use swarlife_formats::{Bounds, Format};
use swarlife_universe::shell_quoting::path_word;
use swarlife_universe::summary::Summary;

/// The extensions of pictures, which `run` refuses because a board written under one would mislead.
const PICTURES: [&str; 13] =
    ["png", "gif", "jpg", "jpeg", "bmp", "tif", "tiff", "webp", "svg", "ppm", "pam", "ico", "mp4"];
/// The extensions of other formats that swarlife does not write, refused for the same reason.
const OTHERS_NOT_WRITTEN: [&str; 21] = [
    "mcl", "npz", "mat", "h5", "hdf5", "parquet", "pkl", "xls", "xlsx", "ods", "pdf", "docx",
    "html", "xml", "zip", "tar", "tgz", "xz", "bz2", "zst", "7z",
];

/// Returns the area that covers the whole of a board.
pub fn whole_board(bounds: Bounds) -> Area {
    Area { left: 0, top: 0, width: bounds.width as u64, height: bounds.height as u64 }
}

/// The checked output options of a run, which decide where its board, summary and notes go.
pub struct Delivery {
    arguments: OutputArguments,
    /// The place where the final board is written, or `None` if no board is wanted.
    pub destination: Option<Destination>,
}

impl Delivery {
    /// Checks the output options as far as is possible before the input is read. `has_input` says
    /// that the cells come from a file, in which case the board goes to standard output by default.
    pub fn check(arguments: OutputArguments, has_input: bool) -> Result<Self> {
        let by_default =
            !arguments.json && (has_input || arguments.to.is_some() || arguments.no_header);
        let path = arguments.output.as_deref().or(by_default.then_some(Path::new("-")));
        let destination = path.map(Destination::check).transpose()?;
        if arguments.json && destination.as_ref().is_some_and(Destination::is_standard_output) {
            bail!(UsageError::new("--json and -o - cannot share standard output; give -o a file"));
        }
        Ok(Self { arguments, destination })
    }

    /// Chooses the format of the final board: by `--to`, or else by the output's extension, or else
    /// from `input`, the input's format, which is `None` for a soup. RLE replaces a default that
    /// cannot hold the states of `rule`.
    ///
    /// Fails if the extension would mislead, if binary data would go to a terminal, if the chosen
    /// format cannot hold the states, or if this program (with or without MPI) cannot write it.
    pub fn format(
        &self,
        input: Option<Format>,
        rule: &AnyRule,
        backend: &impl Backend,
    ) -> Result<Format> {
        let path = self.arguments.output.as_deref();
        let is_gzipped = |path: &Path| path.extension().is_some_and(|last| last == "gz");
        let extension =
            path.map(|path| if is_gzipped(path) { path.with_extension("") } else { path.into() });
        let extension = extension
            .and_then(|path| Some(path.extension()?.to_string_lossy().to_ascii_lowercase()));
        let format = match (self.arguments.to, path.and_then(Format::from_path), input) {
            (Some(format), ..) => format,
            // These two input formats share their extension with a commoner format, and are kept.
            (_, Some(Format::Text), Some(own @ Format::Counted)) => own,
            (_, Some(Format::Life106), Some(own @ Format::Life105))
                if extension.as_deref() != Some("life106") =>
            {
                own
            }
            (_, Some(format), _) => format,
            (_, None, own) => match extension.as_deref() {
                Some(picture) if PICTURES.contains(&picture) => bail!(UsageError::new(format!(
                    "run cannot write .{picture}; `swarlife render` draws .png and .gif, or choose a format with --to"
                ))),
                Some(other) if own.is_none() || OTHERS_NOT_WRITTEN.contains(&other) => {
                    bail!(UsageError::new(format!(
                        "no format that swarlife writes goes with the extension .{other}; choose one with --to"
                    )))
                }
                _ if rule.states() > 2 && !own.is_some_and(Format::holds_states) => Format::Rle,
                _ => match own {
                    Some(Format::Mcell | Format::Xy | Format::RowCol | Format::Apgcode) => {
                        Format::Rle
                    }
                    None | Some(Format::Png) => Format::Text,
                    Some(own) => own,
                },
            },
        };
        if self.destination.is_some() {
            format.check_holds(rule).map_err(|error| UsageError::new(error.to_string()))?;
        }
        if backend.sees_its_terminal()
            && format.is_binary()
            && self.board_is_on_standard_output()
            && std::io::stdout().is_terminal()
        {
            bail!(UsageError::new(format!(
                "{format} is binary, and would garble this terminal; use -o FILE, --to text or --json"
            )));
        }
        if self.destination.is_some() {
            backend.check_output(format)?;
        }
        let drops_header = format == Format::Counted && self.arguments.no_header;
        Ok(if drops_header { Format::Text } else { format })
    }

    /// Fails if writing the board in `format` would destroy `checkpoint`. The two may be one file
    /// only if the output is an uncropped snapshot, which the last checkpoint would be anyway.
    pub fn check_spares(&self, checkpoint: Option<&Path>, format: Format) -> Result<()> {
        let is_whole_snapshot = format == Format::Swl && self.crop().is_none();
        if let (Some(checkpoint), Some(output)) = (checkpoint, &self.destination)
            && output.replaced_file().is_some()
            && !is_whole_snapshot
            && are_one_file(checkpoint, output.path())
        {
            bail!(UsageError::new(format!(
                "{} cannot be both the checkpoint and an output that is cropped or in another format",
                output.name
            )));
        }
        Ok(())
    }

    pub fn crop(&self) -> Option<Area> {
        self.arguments.crop
    }

    /// Returns the area that each board saved by `--frames` covers: the crop, or else the whole
    /// board. Returns `None` on the infinite plane without a crop.
    ///
    /// Fails if the crop has no output to apply to or does not fit in memory, or if frames of the
    /// infinite plane have no crop. Warns if the crop reaches outside the board.
    pub fn frame_area(&self, bounds: Option<Bounds>, has_frames: bool) -> Result<Option<Area>> {
        match (self.crop(), bounds) {
            (Some(_), _) if self.destination.is_none() && !has_frames => {
                bail!(UsageError::new("--crop needs -o FILE or --frames FILE.npy"))
            }
            (None, None) if has_frames => bail!(UsageError::new(
                "on the infinite plane, --frames needs a window; give it one with --crop X,Y,WxH"
            )),
            (Some(area), _) => {
                warn_if_outside(area, bounds);
                let bytes = 8 * u128::from(area.width.div_ceil(64)) * u128::from(area.height);
                ensure_memory(bytes, || format!("a window of {}x{}", area.width, area.height))?;
                Ok(Some(area))
            }
            (None, bounds) => Ok(bounds.map(whole_board)),
        }
    }

    pub fn is_quiet(&self) -> bool {
        self.arguments.quiet
    }

    /// Returns the `-o`, `--to` and `--json` arguments that send a board in `format`, and the
    /// summary, to the same places again.
    pub fn words(&self, format: Format) -> Vec<OsString> {
        let mut words = Vec::new();
        if let Some(path) = &self.arguments.output {
            words.extend(["-o".into(), path_word(path)]);
            if Format::from_path(path) != Some(format) {
                words.extend(["--to".into(), format.name().into()]);
            }
        }
        if self.arguments.json {
            words.push("--json".into());
        }
        words
    }

    pub fn board_is_on_standard_output(&self) -> bool {
        self.destination.as_ref().is_some_and(Destination::is_standard_output)
    }

    /// Prints a note on standard error, unless `--quiet` or `--json` was given.
    pub fn note(&self, message: impl Display) {
        if !self.arguments.quiet && !self.arguments.json {
            say(message);
        }
    }

    /// Prints a note that `destination` has been written, unless it is standard output.
    pub fn note_written(&self, destination: &Destination) {
        if !destination.is_standard_output() {
            self.note(format_args!("wrote {}", destination.name));
        }
    }

    /// Prints the run's summary, calling `summary` only if it is needed.
    ///
    /// With `--json`, or when no board is written, the summary is the result and goes to standard
    /// output. When the board goes to a file, it is a note on standard error. When the board itself
    /// is printed, it is left out.
    pub fn report(&self, summary: impl FnOnce() -> Result<Summary>) -> Result<()> {
        match &self.destination {
            _ if self.arguments.json => {
                writeln!(std::io::stdout(), "{}", serde_json::to_string(&summary()?)?)?
            }
            None => writeln!(std::io::stdout(), "{}", summary()?)?,
            Some(destination) if destination.is_standard_output() || self.arguments.quiet => {}
            Some(_) => say(summary()?),
        }
        Ok(())
    }
}
