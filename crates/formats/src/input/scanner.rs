//! Buffered input that knows its position.

use super::tidy;
use crate::Position;
use crate::error::{Result, characters, describe_io};
use std::io::{self, BufRead, ErrorKind, Read};
use swarlife_core::ensure_memory;

/// Reads ahead. It [tidies](tidy) text as it goes.
pub(crate) struct Scanner<'a> {
    source: Box<dyn Read + 'a>,
    buffer: Vec<u8>,
    /// The unread bytes are `buffer[start..end]`.
    start: usize,
    end: usize,
    /// The position of `buffer[counted]`. It is brought up to date only on demand, so that the
    /// parsers' loops need not count.
    position: Position,
    counted: usize,
    /// The bytes after `end` that have been read, but not yet tidied.
    untidied: usize,
    exhausted: bool,
}

impl<'a> Scanner<'a> {
    /// The most that [`Scanner::peek`] can be asked for.
    pub const MOST_LOOKAHEAD: usize = 64 << 10;

    pub fn text(source: impl Read + 'a) -> Self {
        Self::new(source, Position::Text { line: 1, column: 1 })
    }

    pub fn binary(source: impl Read + 'a) -> Self {
        Self::new(source, Position::Byte(0))
    }

    /// For a source that is already at `position`, which tells whether it is text.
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

    /// Some unread bytes: at least `least`, unless the file ends first.
    #[inline]
    pub fn peek(&mut self, least: usize) -> Result<&[u8]> {
        if self.end - self.start < least {
            self.refill(least)?;
        }
        Ok(&self.buffer[self.start..self.end])
    }

    /// The next [`Scanner::MOST_LOOKAHEAD`] bytes, or all that are left. Unlike the length of what
    /// `peek` gives, that does not depend on how the bytes arrive.
    pub fn lookahead(&mut self) -> Result<&[u8]> {
        let unread = self.peek(Self::MOST_LOOKAHEAD)?;
        Ok(&unread[..unread.len().min(Self::MOST_LOOKAHEAD)])
    }

    /// Moves past the end of this line.
    pub fn skip_line(&mut self) -> Result<()> {
        self.skip_while(|byte| byte != b'\n')?;
        let line_end = self.peek(1)?.len().min(1);
        self.consume(line_end);
        Ok(())
    }

    #[inline]
    pub fn peek_byte(&mut self) -> Result<Option<u8>> {
        Ok(self.peek(1)?.first().copied())
    }

    /// Moves past bytes that have been peeked at.
    #[inline]
    pub fn consume(&mut self, count: usize) {
        self.start += count;
    }

    /// Reads enough to fill `bytes`. False if the file ends first.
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

    pub fn skip_while(&mut self, skips: impl Fn(u8) -> bool) -> Result<()> {
        loop {
            let count = self.peek(1)?.iter().take_while(|&&byte| skips(byte)).count();
            if count == 0 {
                return Ok(());
            }
            self.consume(count);
        }
    }

    /// The position of the next unread byte.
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

    /// The error for finding the next character instead of `what`.
    pub fn expected<T>(&mut self, what: &str) -> Result<T> {
        let position = self.position();
        match self.peek(4)? {
            [] => Err(position.error(format!("expected {what}, found the end of the file"))),
            rest => Err(position.expected(what, rest)),
        }
    }

    /// Replaces `line` with the rest of this line, without its end, and returns where that began.
    /// None at the end of the file.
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

    fn refill(&mut self, least: usize) -> Result<()> {
        self.position();
        self.buffer.copy_within(self.start..self.end + self.untidied, 0);
        (self.start, self.counted, self.end) = (0, 0, self.end - self.start);
        while self.end < least && !self.exhausted {
            match self.source.read(&mut self.buffer[self.end + self.untidied..]) {
                Ok(count) if matches!(self.position, Position::Byte(_)) => {
                    (self.end, self.exhausted) = (self.end + count, count == 0);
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

/// For handing what is left to another layer. Errors keep their text, without a position.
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

/// Makes room in a buffer whose final size is unknown, or fails rather than exhaust the memory.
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
