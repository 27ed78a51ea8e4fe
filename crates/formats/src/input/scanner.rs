//! Buffered input that tracks its position, for error messages.
//!
//! A parser looks at bytes with [`Scanner::peek`], and moves past them with [`Scanner::consume`].
//! Lines and columns are counted only when a position is asked for or the buffer is refilled.

use super::tidy;
use crate::Position;
use crate::error::{Result, characters, describe_io};
use std::io::{self, BufRead, ErrorKind, Read};
use swarlife_core::ensure_memory;

/// A buffered reader with lookahead, which knows its position in the file. In text, it also
/// normalises line ends and stray characters, as [`tidy`] describes.
pub(crate) struct Scanner<'a> {
    source: Box<dyn Read + 'a>,
    buffer: Vec<u8>,
    /// The index of the first unread byte. The bytes ready to be read are `buffer[start..end]`.
    start: usize,
    end: usize,
    /// The position of `buffer[counted]`. It is brought up to date only on demand, so that the
    /// parsers' loops need not count lines and columns.
    position: Position,
    counted: usize,
    /// The number of bytes after `end` that have been read from the source, but cannot be
    /// normalised until the next bytes arrive.
    untidied: usize,
    /// Whether the source has reached its end.
    exhausted: bool,
}

impl<'a> Scanner<'a> {
    /// The most bytes that [`Scanner::peek`] can be asked for.
    pub const MOST_LOOKAHEAD: usize = 64 << 10;

    /// Creates a scanner for text, which normalises its input and counts lines and columns.
    pub fn text(source: impl Read + 'a) -> Self {
        Self::new(source, Position::Text { line: 1, column: 1 })
    }

    /// Creates a scanner for binary data, which leaves its input as it is and counts bytes.
    pub fn binary(source: impl Read + 'a) -> Self {
        Self::new(source, Position::Byte(0))
    }

    /// Creates a scanner for a source that is already at `position` in its file. The kind of
    /// position decides whether the input is treated as text or as binary data.
    pub fn new(source: impl Read + 'a, position: Position) -> Self {
        let buffer = vec![0; 2 * Self::MOST_LOOKAHEAD];
        Self {
            source: Box::new(source),
            buffer,
            start: 0,
            end: 0,
            position,
            counted: 0,
            untidied: 0,
            exhausted: false,
        }
    }

    /// Returns the buffered unread bytes without consuming them. There are at least `least` of
    /// them, unless the file ends first.
    #[inline]
    pub fn peek(&mut self, least: usize) -> Result<&[u8]> {
        if self.end - self.start < least {
            self.refill(least)?;
        }
        Ok(&self.buffer[self.start..self.end])
    }

    /// Returns the next [`Scanner::MOST_LOOKAHEAD`] bytes, or all that are left, without consuming
    /// them. Unlike with `peek`, the length does not depend on how the bytes arrive.
    pub fn lookahead(&mut self) -> Result<&[u8]> {
        let unread = self.peek(Self::MOST_LOOKAHEAD)?;
        Ok(&unread[..unread.len().min(Self::MOST_LOOKAHEAD)])
    }

    /// Consumes the rest of the current line, including its line break.
    pub fn skip_line(&mut self) -> Result<()> {
        self.skip_while(|byte| byte != b'\n')?;
        let line_end = self.peek(1)?.len().min(1);
        self.consume(line_end);
        Ok(())
    }

    /// Returns the next byte without consuming it, or `None` at the end of the file.
    #[inline]
    pub fn peek_byte(&mut self) -> Result<Option<u8>> {
        Ok(self.peek(1)?.first().copied())
    }

    /// Moves past `count` bytes, which must already have been peeked at.
    #[inline]
    pub fn consume(&mut self, count: usize) {
        self.start += count;
    }

    /// Fills `bytes` from the input. Returns false if the file ends first.
    pub fn fill(&mut self, mut bytes: &mut [u8]) -> Result<bool> {
        while !bytes.is_empty() {
            let unread = self.peek(1)?;
            let count = unread.len().min(bytes.len());
            if count == 0 {
                return Ok(false);
            }
            bytes[..count].copy_from_slice(&unread[..count]);
            bytes = &mut bytes[count..];
            self.consume(count);
        }
        Ok(true)
    }

    /// Consumes bytes for as long as `skips` is true of them.
    pub fn skip_while(&mut self, skips: impl Fn(u8) -> bool) -> Result<()> {
        loop {
            let count = self.peek(1)?.iter().take_while(|&&byte| skips(byte)).count();
            if count == 0 {
                return Ok(());
            }
            self.consume(count);
        }
    }

    /// Returns the position of the next unread byte.
    pub fn position(&mut self) -> Position {
        let passed = &self.buffer[self.counted..self.start];
        self.counted = self.start;
        self.position = match (self.position, memchr::memrchr(b'\n', passed)) {
            (Position::Text { line, .. }, Some(last)) => {
                let line = line + memchr::memchr_iter(b'\n', passed).count() as u64;
                Position::Text { line, column: 1 + characters(&passed[last + 1..]) }
            }
            (position, _) => position.after(passed, passed.len()),
        };
        self.position
    }

    /// Always fails, with the error "expected `what`, found X", where X is the next character or
    /// the end of the file.
    pub fn expected<T>(&mut self, what: &str) -> Result<T> {
        let position = self.position();
        match self.peek(4)? {
            [] => Err(position.error(format!("expected {what}, found the end of the file"))),
            rest => Err(position.expected(what, rest)),
        }
    }

    /// Reads the rest of the current line into `line`, replacing its contents and leaving out the
    /// line break. Returns the position where the text began, or `None` at the end of the file.
    /// Fails if the line is longer than `most_bytes`.
    pub fn read_line(&mut self, line: &mut Vec<u8>, most_bytes: usize) -> Result<Option<Position>> {
        let position = self.position();
        line.clear();
        loop {
            let unread = self.peek(1)?;
            let (end, count) = (memchr::memchr(b'\n', unread), unread.len());
            if count == 0 {
                return Ok((!line.is_empty()).then_some(position));
            }
            let text = &unread[..end.unwrap_or(count)];
            if line.len() + text.len() > most_bytes {
                return Err(
                    position.error(format!("expected a line of at most {most_bytes} bytes"))
                );
            }
            reserve(line, text.len(), "this line").map_err(|error| error.at(position))?;
            line.extend_from_slice(text);
            self.consume(end.map_or(count, |end| end + 1));
            if end.is_some() {
                return Ok(Some(position));
            }
        }
    }

    /// Moves the unread bytes to the front of the buffer, and reads from the source until `least`
    /// bytes are ready or the source ends.
    fn refill(&mut self, least: usize) -> Result<()> {
        self.position();
        self.buffer.copy_within(self.start..self.end + self.untidied, 0);
        self.end -= self.start;
        self.start = 0;
        self.counted = 0;
        while self.end < least && !self.exhausted {
            match self.source.read(&mut self.buffer[self.end + self.untidied..]) {
                Ok(count) if matches!(self.position, Position::Byte(_)) => {
                    self.end += count;
                    self.exhausted = count == 0;
                }
                Ok(count) => {
                    self.exhausted = count == 0;
                    let text = &mut self.buffer[self.end..][..self.untidied + count];
                    self.untidied = if count == 0 { 0 } else { tidy::unfinished(text) };
                    let finished = text.len() - self.untidied;
                    let length = tidy::tidy(&mut text[..finished]);
                    text.copy_within(finished.., length);
                    self.end += length;
                }
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => {
                    self.start = self.end;
                    return Err(self.position().error(describe_io(&error)));
                }
            }
        }
        Ok(())
    }
}

/// Lets another layer, such as a decoder, read the rest of the input. The scanner's errors become
/// I/O errors with the same text.
impl Read for Scanner<'_> {
    fn read(&mut self, output: &mut [u8]) -> io::Result<usize> {
        if self.start == self.end && matches!(self.position, Position::Byte(_)) {
            return self.source.read(output);
        }
        let unread = self.peek(1).map_err(io::Error::other)?;
        let count = unread.len().min(output.len());
        output[..count].copy_from_slice(&unread[..count]);
        self.consume(count);
        Ok(count)
    }
}

impl BufRead for Scanner<'_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        self.peek(1).map_err(io::Error::other)
    }

    fn consume(&mut self, count: usize) {
        Scanner::consume(self, count);
    }
}

/// Reserves capacity for at least `more` further items in `buffer`, or fails rather than exhaust
/// the memory. The buffer grows by at least a quarter. `what` names it in the error message.
pub(crate) fn reserve<T>(buffer: &mut Vec<T>, more: usize, what: &str) -> Result<()> {
    if buffer.capacity() - buffer.len() < more {
        let more = more.max(buffer.len() / 4);
        let bytes = more as u128 * size_of::<T>() as u128;
        ensure_memory(bytes, || what.to_owned())?;
        buffer
            .try_reserve_exact(more)
            .map_err(|_| swarlife_core::Error::out_of_memory(what, bytes, None))?;
    }
    Ok(())
}
