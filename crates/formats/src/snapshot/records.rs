//! Runs of little-endian words, each followed by a checksum.

use crate::error::Result;
use crate::input::scanner::Scanner;
use std::borrow::Cow;
use std::io::{self, Write};
use twox_hash::XxHash3_64;

/// The records of one file.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Records {
    /// What each is, for messages.
    pub noun: &'static str,
    pub count: u64,
    /// Added to each checksum, with the record's number, so that a record is valid only in its place.
    pub salt: u64,
}

impl Records {
    fn checksum(&self, index: u64, bytes: &[u8]) -> u64 {
        XxHash3_64::oneshot(bytes).wrapping_add(self.salt).wrapping_add(index)
    }

    pub fn write(&self, out: &mut dyn Write, index: u64, words: &[u64]) -> io::Result<()> {
        let bytes = little_endian(words);
        out.write_all(&bytes)?;
        out.write_all(&self.checksum(index, &bytes).to_le_bytes())
    }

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

pub(super) fn little_endian(words: &[u64]) -> Cow<'_, [u8]> {
    if cfg!(target_endian = "little") {
        bytemuck::cast_slice(words).into()
    } else {
        words.iter().flat_map(|word| word.to_le_bytes()).collect()
    }
}
