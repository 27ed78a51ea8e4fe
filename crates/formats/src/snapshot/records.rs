//! The records of a snapshot. Each is a run of little-endian words followed by a checksum.

use crate::error::Result;
use crate::input::scanner::Scanner;
use std::borrow::Cow;
use std::io::{self, Write};
use twox_hash::XxHash3_64;

/// The reader and writer of one series of checksummed records in a snapshot.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Records {
    /// The word for one record in error messages, such as "row".
    pub noun: &'static str,
    /// The number of records in the series, for error messages. It is 0 for a part of the header.
    pub count: u64,
    /// A value that is added to each checksum, along with the record's index, so that a record is
    /// valid only at its own place in its own file.
    pub salt: u64,
}

impl Records {
    fn checksum(&self, index: u64, bytes: &[u8]) -> u64 {
        XxHash3_64::oneshot(bytes).wrapping_add(self.salt).wrapping_add(index)
    }

    /// Writes `words` as the record with this `index`, followed by its checksum.
    pub fn write(&self, out: &mut dyn Write, index: u64, words: &[u64]) -> io::Result<()> {
        let bytes = little_endian(words);
        out.write_all(&bytes)?;
        out.write_all(&self.checksum(index, &bytes).to_le_bytes())
    }

    /// Reads the record with this `index` into `words`. Fails if it is cut off or has a wrong
    /// checksum.
    pub fn read(&self, scanner: &mut Scanner<'_>, index: u64, words: &mut [u64]) -> Result<()> {
        let (bytes, mut checksum) = (bytemuck::cast_slice_mut(words), [0; 8]);
        let trouble = if !(scanner.fill(bytes)? && scanner.fill(&mut checksum)?) {
            "cut off in"
        } else if u64::from_le_bytes(checksum) != self.checksum(index, bytes) {
            "damaged: the checksum is wrong for"
        } else {
            words.iter_mut().for_each(|word| *word = u64::from_le(*word));
            return Ok(());
        };
        let place = match self.count {
            0 => format!("its {}", self.noun),
            count => format!("{} {} of {count}", self.noun, index + 1),
        };
        Err(scanner.position().error(format!("the snapshot is {trouble} {place}")))
    }
}

/// Returns the bytes of `words` in little-endian order. They are copied only on a big-endian
/// machine.
pub(super) fn little_endian(words: &[u64]) -> Cow<'_, [u8]> {
    if cfg!(target_endian = "little") {
        bytemuck::cast_slice(words).into()
    } else {
        words.iter().flat_map(|word| word.to_le_bytes()).collect()
    }
}
