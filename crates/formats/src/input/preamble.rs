//! Skips what people and programs put around a board: titles, and the code fences of forums, HTML
//! and Markdown.

use super::scanner::Scanner;
use super::sniff::is_rle_header;
use crate::ReadOptions;
use crate::error::Result;
use crate::grids::json;
use crate::grids::text::{self, is_prose};
use crate::patterns::apgcode;
use crate::reader::Reader;
use std::io::{self, Read};

const OPENING_FENCES: [&str; 3] = ["```", "[code", "<pre"];
const CLOSING_FENCES: [&str; 3] = ["```", "[/code]", "</pre>"];

/// Moves `reader` past the lines that the `skip_lines` option drops, and then past any titles.
/// After an opening code fence, the returned reader's input ends at the closing fence.
pub(super) fn skip(mut reader: Reader<'_>) -> Result<Reader<'_>> {
    for _ in 0..reader.options.skip_lines {
        if reader.scanner.peek_byte()?.is_none() {
            let lines = reader.options.skip_lines;
            return reader
                .scanner
                .expected(&format!("more than the {lines} lines that are skipped"));
        }
        reader.scanner.skip_line()?;
    }
    let start = reader.scanner.lookahead()?.to_vec();
    let (count, is_fenced) = count_preamble_lines(&start, reader.options);
    let mut line = Vec::new();
    for _ in 0..count {
        if let Some(position) = reader.scanner.read_line(&mut line, usize::MAX)? {
            reader.note_skipped(position, &line);
        }
    }
    if is_fenced {
        reader.notes.push("anything after the closing fence is left out".to_owned());
        let position = reader.scanner.position();
        let fenced = UntilFence { scanner: reader.scanner, is_at_line_start: true };
        reader.scanner = Scanner::new(fenced, position);
    }
    Ok(reader)
}

/// Returns the number of lines in `start` that come before the content, and whether the last of
/// them opens a code fence. `start` is the beginning of the file.
fn count_preamble_lines(start: &[u8], options: &ReadOptions) -> (usize, bool) {
    let (mut count, mut rest) = (0, start);
    for (index, whole_line) in start.split_inclusive(|&byte| byte == b'\n').enumerate() {
        match whole_line.trim_ascii() {
            _ if !whole_line.ends_with(b"\n") && !is_title(whole_line, options) => {
                return (count, false);
            }
            line if is_fence(line, OPENING_FENCES) && !line.contains(&b'$') => {
                return (index + 1, true);
            }
            // Blank lines and Markdown headings are skipped only if a title or a fence follows.
            [] => {}
            line @ ([b'#', b' ', ..] | [b'#', b'#', ..]) if is_prose(line) => {}
            line if is_title(line, options) && json::list_start(rest).is_none() => {
                count = index + 1
            }
            _ => return (count, false),
        }
        rest = &rest[whole_line.len()..];
    }
    // The file has nothing but words. Skip none, so that the parser's error says what it expected.
    (0, false)
}

/// Returns whether `line` starts with one of `fences`, ignoring case.
fn is_fence(line: &[u8], fences: [&str; 3]) -> bool {
    let starts = |fence: &str| {
        line.get(..fence.len()).is_some_and(|start| start.eq_ignore_ascii_case(fence.as_bytes()))
    };
    fences.into_iter().any(starts)
}

/// Returns whether `line` is a title, and not the start of an RLE file or an apgcode.
fn is_title(line: &[u8], options: &ReadOptions) -> bool {
    let line = line.trim_ascii();
    text::is_title(line, options) && !is_rle_header(line) && !apgcode::starts_with_code(line)
}

/// A reader that passes text through until the line that closes a code fence, and ends there.
struct UntilFence<'a> {
    scanner: Scanner<'a>,
    is_at_line_start: bool,
}

impl Read for UntilFence<'_> {
    fn read(&mut self, output: &mut [u8]) -> io::Result<usize> {
        let mut count = 0;
        while count < output.len() {
            let unread = self.scanner.peek(64).map_err(io::Error::other)?;
            let line = &unread[..memchr::memchr(b'\n', unread).map_or(unread.len(), |end| end + 1)];
            if line.is_empty() {
                break;
            }
            if self.is_at_line_start && is_fence(line.trim_ascii_start(), CLOSING_FENCES) {
                // Read to the end all the same, so that gzip's final checksum is verified.
                io::copy(&mut self.scanner, &mut io::sink())?;
                break;
            }
            let length = line.len().min(output.len() - count);
            output[count..][..length].copy_from_slice(&line[..length]);
            self.is_at_line_start = line[length - 1] == b'\n';
            self.scanner.consume(length);
            count += length;
        }
        Ok(count)
    }
}
