//! Where a run's board and summary go, and in which format.

use crate::Backend;
use crate::args::{OutputArguments, UsageError};
use crate::output::Destination;
use crate::report::messages::{say, warn_if_outside};
use anyhow::{Result, bail};
use std::ffi::OsString;
use std::fmt::Display;
use std::io::{IsTerminal, Write};
use std::path::Path;
use swarlife_core::{Area, ensure_memory};
use swarlife_formats::{Bounds, Format};
use swarlife_universe::shared::summary::Summary;
use swarlife_universe::shared::words::path_word;

/// Extensions that would mislead if a board were written under them as something else.
const PICTURES: [&str; 13] =
    ["png", "gif", "jpg", "jpeg", "bmp", "tif", "tiff", "webp", "svg", "ppm", "pam", "ico", "mp4"];
const OTHERS_NOT_WRITTEN: [&str; 21] = [
    "mcl", "npz", "mat", "h5", "hdf5", "parquet", "pkl", "xls", "xlsx", "ods", "pdf", "docx",
    "html", "xml", "zip", "tar", "tgz", "xz", "bz2", "zst", "7z",
];

pub struct Delivery {
    arguments: OutputArguments,
    /// None if the board is not wanted.
    pub destination: Option<Destination>,
}

impl Delivery {
    /// Checks what can be checked before the input is read.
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

    /// The format to write, given the input's, which is none for a soup.
    pub fn format(&self, input: Option<Format>, backend: &impl Backend) -> Result<Format> {
        let path = self.arguments.output.as_deref();
        let extension = path.map(|path| {
            if path.extension().is_some_and(|last| last == "gz") {
                path.with_extension("")
            } else {
                path.to_owned()
            }
        });
        let extension = extension
            .and_then(|path| Some(path.extension()?.to_string_lossy().to_ascii_lowercase()));
        let format = match (self.arguments.to, path.and_then(Format::from_path), input) {
            (Some(format), ..) => format,
            // These share an extension with the format that it usually stands for.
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
                _ => match own {
                    Some(Format::Mcell | Format::Xy | Format::RowCol | Format::Apgcode) => {
                        Format::Rle
                    }
                    None | Some(Format::Png) => Format::Text,
                    Some(own) => own,
                },
            },
        };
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
        Ok(if format == Format::Counted && self.arguments.no_header {
            Format::Text
        } else {
            format
        })
    }

    pub fn crop(&self) -> Option<Area> {
        self.arguments.crop
    }

    /// What a frame shows, once the crop has been checked against the world.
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
            (None, bounds) => Ok(bounds.map(|it| Area {
                left: 0,
                top: 0,
                width: it.width as u64,
                height: it.height as u64,
            })),
        }
    }

    pub fn is_quiet(&self) -> bool {
        self.arguments.quiet
    }

    /// The options that ask for the same again.
    pub fn words(&self, format: Format) -> Vec<OsString> {
        let mut words = Vec::new();
        if let Some(path) = &self.arguments.output {
            words.extend(["-o".into(), path_word(path)]);
            if Format::from_path(path) != Some(format) {
                words.extend(["--to".into(), format.name().into()]);
            }
        }
        words.extend(self.arguments.json.then(|| "--json".into()));
        words
    }

    pub fn board_is_on_standard_output(&self) -> bool {
        self.destination.as_ref().is_some_and(Destination::is_standard_output)
    }

    /// Says something that a script would not need.
    pub fn note(&self, message: impl Display) {
        if !self.arguments.quiet && !self.arguments.json {
            say(message);
        }
    }

    pub fn note_written(&self, destination: &Destination) {
        if !destination.is_standard_output() {
            self.note(format_args!("wrote {}", destination.name));
        }
    }

    /// The summary is the result when there is no board, and a note beside a file. It is left
    /// out, and not even computed, when the board itself is printed.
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
