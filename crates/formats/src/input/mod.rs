//! From a file's bytes to the start of its content, and to the format of that.
//!
//! [`open`] takes off these layers in turn: [`gzip`], the text's encoding, the marks that editors
//! leave ([`tidy`]), and titles and fences ([`preamble`]). [`sniff`] recognises what is left.

mod gzip;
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
use std::io::Read;

/// Finds the format, unless `options` give it, and returns a reader that is ready for its parser.
pub(crate) fn open<'a>(
    source: impl Read + 'a,
    options: &'a ReadOptions,
    sink: Option<&'a CellSink<'a>>,
) -> Result<(Format, Reader<'a>)> {
    let mut bytes = unzipped(source)?;
    if let Some(format) = sniff::binary_format(bytes.peek(16)?, options)? {
        return Ok((format, Reader::new(bytes, options, sink)));
    }
    let mut reader = preamble::skip(Reader::new(decoded(bytes)?, options, sink))?;
    let format = match options.format {
        Some(Format::Csv | Format::Tsv) => Format::Text,
        Some(Format::PlainPbm) => Format::Pbm,
        Some(format) => format,
        None => sniff::text_format(&mut reader)?,
    };
    Ok((format, reader))
}

pub(crate) fn unzipped<'a>(source: impl Read + 'a) -> Result<Scanner<'a>> {
    let mut bytes = Scanner::binary(source);
    let is_zipped = bytes.peek(2)?.starts_with(b"\x1F\x8B");
    Ok(if is_zipped { Scanner::binary(gzip::Unzipper::new(bytes)) } else { bytes })
}

/// The text as UTF-8, without a byte-order mark.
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
