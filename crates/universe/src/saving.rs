//! Writes a universe to a file or a stream.

use crate::printing::name_of;
use crate::safe_files;
use crate::{Error, Result, Universe};
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use swarlife_formats::{Format, Metadata};

impl Universe {
    /// Writes a file in the format that its extension stands for, gzipped if it ends in `.gz`.
    /// An existing file is replaced whole or not at all.
    ///
    /// `.swl`, `.rle` and `.mc` keep the rule, the world and the generation. A format that cannot
    /// [hold the rule's states](Format::holds_states) is refused.
    pub fn save(&mut self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        let unknown = || Error::Invalid(format!("no format goes with the name {}", name_of(path)));
        self.save_as(path, Format::from_path(path).ok_or_else(unknown)?)
    }

    /// Writes a file in `format`, whatever its extension. Otherwise this is like
    /// [`Universe::save`].
    pub fn save_as(&mut self, path: impl AsRef<Path>, format: Format) -> Result<()> {
        let path = path.as_ref();
        let refusal = |cause| Error::Write { name: name_of(path), cause };
        format.check_holds(&self.rule()).map_err(refusal)?;
        let (metadata, cells) = (self.metadata_to_save(), self.view()?);
        replace_file(path, |out| swarlife_formats::write(out, format, cells, &metadata))
    }

    /// Writes the universe to `out` in `format`. The output is buffered, so `out` need not be.
    pub fn write(&mut self, out: impl Write, format: Format) -> Result<()> {
        let failure = |cause| Error::Write { name: format.to_string(), cause };
        format.check_holds(&self.rule()).map_err(failure)?;
        let (metadata, cells) = (self.metadata_to_save(), self.view()?);
        swarlife_formats::write(out, format, cells, &metadata).map_err(failure)
    }

    /// Returns the metadata without any checkpoint's record of its run, which no longer describes
    /// cells that were taken out of that run.
    fn metadata_to_save(&self) -> Metadata {
        let mut metadata = self.metadata.clone();
        metadata.target = None;
        metadata.run = None;
        metadata
    }
}

/// Writes what `fill` produces to `path`, gzipped if the name ends in `.gz`. A regular file is
/// replaced whole or not at all, and a pipe or device is written in place.
pub(crate) fn replace_file(
    path: &Path,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    let fill = |mut out: &File| safe_files::gzipped_if_named_so(path, &mut out, fill);
    let written = safe_files::replaceable_file(path).and_then(|file| match file {
        Some(file) => safe_files::replace(&file, false, |out, _| fill(out)),
        None => fill(&File::options().append(true).open(path)?),
    });
    written.map_err(|cause| Error::Write { name: name_of(path), cause })
}
