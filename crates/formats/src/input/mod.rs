//! Unwraps a file's bytes down to its content, and recognises the format of that content.
//!
//! [`open`] removes these layers in turn: [`gzip`], the text's encoding, the marks that editors
//! leave ([`tidy`]), and titles and code fences ([`preamble`]). [`sniff`] recognises what is left.

mod gzip;
pub(crate) mod object;
pub(crate) mod preamble;
pub(crate) mod scanner;
pub(crate) mod sniff;
mod tidy;

use crate::error::Result;
use crate::reader::Reader;
use crate::sink::CellSink;
use crate::{Format, ReadOptions};
use encoding_rs::{UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;
use scanner::Scanner;
use sniff::Guess;
use std::io::Read;

/// Removes any gzip, text encoding and titles from `source`, and returns its format and a reader
/// that stands at the start of the content. The format is recognised from the content, unless
/// `options` name it.
pub(crate) fn open<'a>(
    source: impl Read + 'a,
    options: &'a ReadOptions,
    sink: Option<&'a CellSink<'a>>,
) -> Result<(Guess, Reader<'a>)> {
    let mut bytes = unzipped(source)?;
    if let Some(format) = sniff::binary_format(bytes.peek(16)?, options)? {
        return Ok((Guess::Format(format), Reader::new(bytes, options, sink)));
    }
    let mut reader = preamble::skip(Reader::new(decoded(bytes)?, options, sink))?;
    let guess = match options.format {
        Some(Format::Csv | Format::Tsv) => Guess::Format(Format::Text),
        Some(Format::PlainPbm) => Guess::Format(Format::Pbm),
        Some(format) => Guess::Format(format),
        None => sniff::text_format(&mut reader)?,
    };
    Ok((guess, reader))
}

/// Returns a binary scanner over `source`, which decompresses it if it is gzipped.
pub(crate) fn unzipped<'a>(source: impl Read + 'a) -> Result<Scanner<'a>> {
    let mut bytes = Scanner::binary(source);
    let is_zipped = bytes.peek(2)?.starts_with(b"\x1F\x8B");
    Ok(if is_zipped { Scanner::binary(gzip::Unzipper::new(bytes)) } else { bytes })
}

/// Returns a text scanner over `bytes`. It converts UTF-16 to UTF-8, and drops any byte-order mark.
fn decoded(mut bytes: Scanner<'_>) -> Result<Scanner<'_>> {
    let utf_16 = match bytes.peek(4)? {
        [0xFF, 0xFE, ..] | [1..=127, 0, _, 0, ..] => UTF_16LE,
        [0xFE, 0xFF, ..] | [0, 1..=127, 0, ..] => UTF_16BE,
        start => {
            let mark = if start.starts_with("\u{FEFF}".as_bytes()) { 3 } else { 0 };
            bytes.consume(mark);
            return Ok(Scanner::text(bytes));
        }
    };
    let decoder =
        DecodeReaderBytesBuilder::new().encoding(Some(utf_16)).strip_bom(true).build(bytes);
    Ok(Scanner::text(decoder))
}
