//! Buffered input that knows its position.

use crate::Position;
use crate::error::{Result, characters, describe_io};
use std::io::{ErrorKind, Read};
use swarlife_core::ensure_memory;

/// Reads ahead. In text, it turns every CRLF and CR into LF.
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
    after_carriage_return: bool,
    exhausted: bool,
}

impl<'a> Scanner<'a> {
    /// The most that [`Scanner::peek`] can be asked for.
    pub const MOST_LOOKAHEAD: usize = 64 << 10;

    pub fn text(source: impl Read + 'a) -> Self {
        Self::new(Box::new(source), Position::Text { line: 1, column: 1 })
    }

    pub fn binary(source: impl Read + 'a) -> Self {
        Self::binary_from(source, 0)
    }

    /// For a source that is already at `offset`.
    pub fn binary_from(source: impl Read + 'a, offset: u64) -> Self {
        Self::new(Box::new(source), Position::Byte(offset))
    }

    fn new(source: Box<dyn Read + 'a>, position: Position) -> Self {
        let buffer = vec![0; 2 * Self::MOST_LOOKAHEAD];
        Self {
            source,
            buffer,
            start: 0,
            end: 0,
            position,
            counted: 0,
            after_carriage_return: false,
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
        self.buffer.copy_within(self.start..self.end, 0);
        (self.start, self.counted, self.end) = (0, 0, self.end - self.start);
        while self.end < least && !self.exhausted {
            match self.source.read(&mut self.buffer[self.end..]) {
                Ok(0) => self.exhausted = true,
                Ok(count) if matches!(self.position, Position::Byte(_)) => self.end += count,
                Ok(count) => {
                    self.end += unify_line_ends(
                        &mut self.buffer[self.end..][..count],
                        &mut self.after_carriage_return,
                    )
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
    fn read(&mut self, output: &mut [u8]) -> std::io::Result<usize> {
        if self.start == self.end && matches!(self.position, Position::Byte(_)) {
            return self.source.read(output);
        }
        let unread = self.peek(1).map_err(std::io::Error::other)?;
        let count = unread.len().min(output.len());
        output[..count].copy_from_slice(&unread[..count]);
        self.consume(count);
        Ok(count)
    }
}

/// Returns the new length. `after_carriage_return` carries over from one piece of text to the next.
fn unify_line_ends(text: &mut [u8], after_carriage_return: &mut bool) -> usize {
    let (mut read, mut written) = (0, 0);
    while read < text.len() {
        read += usize::from(*after_carriage_return && text[read] == b'\n');
        let found = memchr::memchr(b'\r', &text[read..]);
        let count = found.map_or(text.len() - read, |at| at + 1);
        if read != written {
            text.copy_within(read..read + count, written);
        }
        (read, written, *after_carriage_return) = (read + count, written + count, found.is_some());
        if found.is_some() {
            text[written - 1] = b'\n';
        }
    }
    written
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
