//! Decodes the runs of an RLE or MCell file.
//!
//! [`RunDecoder::read`] alternates between two paths. The fast path,
//! [`RunDecoder::read_short_runs`], gathers short `b` and `o` runs into one word by table lookup.
//! The byte that stops it goes to the general path, [`RunDecoder::read_token`].

use super::LONGEST_LINE;
use super::rle_header::keep_comment;
use super::states::{KILLING_STATE, StateMeaning, StatesSeen};
use crate::canvas::Canvas;
use crate::error::Result;
use crate::input::scanner::{Scanner, reserve};
use crate::reader::Reader;
use crate::{Error, Position};
use swarlife_core::Pattern;

/// The effect of one byte in [`RunDecoder::read_short_runs`], encoded as factors and masks so that
/// applying it needs no branch.
#[derive(Clone, Copy)]
struct ByteAction {
    /// The factor for the run's count, which becomes `count * scale + digit`.
    scale: u8,
    digit: u8,
    /// A mask of all ones if the byte is a tag, which ends a run, and otherwise 0.
    is_tag: i8,
    /// A mask of all ones if the byte ends a run of live cells, and otherwise 0.
    is_live: i8,
}

/// The smallest RLE run count that the table-driven fast path leaves to the general decoder. The
/// table uses it as the digit of every byte that the fast path cannot handle.
const TOO_LONG: u8 = 100;

/// The effect of each value of a byte in the RLE decoder's table-driven fast path.
const ACTIONS: [ByteAction; 256] = {
    let mut actions = [ByteAction { scale: 0, digit: TOO_LONG, is_tag: 0, is_live: 0 }; 256];
    let mut digit = 0;
    while digit < 10 {
        actions[(b'0' + digit) as usize] = ByteAction { scale: 10, digit, is_tag: 0, is_live: 0 };
        digit += 1;
    }
    actions[b'\n' as usize] = ByteAction { scale: 1, digit: 0, is_tag: 0, is_live: 0 };
    actions[b'b' as usize] = ByteAction { scale: 0, digit: 0, is_tag: -1, is_live: 0 };
    actions[b'o' as usize] = ByteAction { scale: 0, digit: 0, is_tag: -1, is_live: -1 };
    actions
};

/// The description of valid RLE input, for error messages.
const EXPECTED: &str = "a count, b for dead, o for live, $ for a new row or ! for the end";
/// The description of valid RLE input under a rule that may have more than two states.
const EXPECTED_WITH_STATES: &str =
    "a count, b or . for dead, o or a state such as A or pA, $ for a new row or ! for the end";

/// The number of states that one letter can stand for, from `A` to `X`.
pub(super) const LETTERS: u8 = 24;
/// The letter that adds 24 to the state after it in RLE. The next nine add 48, 72 and so on.
pub(super) const RLE_PREFIX: u8 = b'p';
/// The letter that has the role of [`RLE_PREFIX`] in MCell's files.
pub(super) const MCELL_PREFIX: u8 = b'a';

/// A decoder of RLE runs, which tracks the position of the next cell and any unfinished count.
pub(super) struct RunDecoder {
    pub states: StateMeaning,
    /// The first of the ten letters that may come before a state's letter, if the file has such.
    first_prefix: Option<u8>,
    /// A function that gives the rule's number for a state in the file.
    pub renumber: fn(usize) -> usize,
    /// The x, y, length and state of each run whose History mark was dropped, but may yet be needed.
    dropped_marks: Vec<(i64, i64, u64, u8)>,
    /// The state that the last run was given.
    last_state: u8,
    pub seen: StatesSeen,
    /// The column at which each row starts.
    left: i64,
    pub x: i64,
    pub y: i64,
    /// The value of the digits since the last tag. A count of 0 stands for 1, as in Golly.
    count: u64,
}

impl RunDecoder {
    /// Creates a decoder whose first cell is at (`left`, `top`). `first_prefix` is [`RLE_PREFIX`] or
    /// [`MCELL_PREFIX`].
    pub fn new(states: StateMeaning, first_prefix: u8, (left, top): (i64, i64)) -> Self {
        Self {
            states,
            first_prefix: (states == StateMeaning::Many).then_some(first_prefix),
            renumber: |state| state,
            dropped_marks: Vec::new(),
            last_state: 0,
            seen: StatesSeen::default(),
            left,
            x: left,
            y: top,
            count: 0,
        }
    }

    /// Decodes the runs in `text`, which starts at `position`, onto `canvas`. It is for MCell,
    /// which spreads its runs over `#L` lines. A run may continue in the next call.
    pub fn read_line_of_runs(
        &mut self,
        text: &[u8],
        position: Position,
        canvas: &mut Canvas<'_>,
    ) -> Result<()> {
        let mut index = 0;
        while index < text.len() {
            let here = || position.after(text, index);
            let length = self.read_token(&text[index..], canvas).map_err(|it| it.at(here()))?;
            if length == 0 {
                let expected = "a count, . for dead, a letter for live or $ for a new row";
                return Err(here().expected(expected, &text[index..]));
            }
            self.seen.note(self.last_state, here);
            index += length;
        }
        Ok(())
    }

    /// Records the last row's extent on `canvas` at the end of the file. Fails if the file ended
    /// between a count and its tag.
    pub fn finish(&self, scanner: &mut Scanner<'_>, canvas: &mut Canvas<'_>) -> Result<()> {
        canvas.cover(self.x, self.y);
        match self.count {
            0 => Ok(()),
            _ => scanner.expected("b, o or $ after the count (the file may be cut off)"),
        }
    }

    /// Decodes runs onto `canvas`, up to and including the `!`, or to the end of the file. Returns
    /// whether there was a `!`.
    pub fn read(&mut self, reader: &mut Reader<'_>, canvas: &mut Canvas<'_>) -> Result<bool> {
        let mut line = Vec::new();
        loop {
            let text = reader.scanner.peek(256)?;
            let room = canvas.room(self.x, self.y).min(63);
            let (bits, cells, bytes) = self.read_short_runs(text, room);
            canvas
                .add(self.x, self.y, bits)
                .map_err(|error| error.at(reader.scanner.position()))?;
            self.x += cells;
            reader.scanner.consume(bytes);
            match reader.scanner.peek_byte()? {
                None => return self.finish(&mut reader.scanner, canvas).map(|()| false),
                Some(b'!') => {
                    reader.scanner.consume(1);
                    canvas.cover(self.x, self.y);
                    return Ok(true);
                }
                Some(b'#') if self.count == 0 => {
                    reader.scanner.read_line(&mut line, LONGEST_LINE)?;
                    keep_comment(reader, &line);
                }
                Some(_) => {
                    let length = self.read_token(reader.scanner.peek(2)?, canvas);
                    match length.map_err(|error| error.at(reader.scanner.position()))? {
                        0 if self.states == StateMeaning::Many => {
                            return reader.scanner.expected(EXPECTED_WITH_STATES);
                        }
                        0 => return reader.scanner.expected(EXPECTED),
                        length => {
                            self.seen.note(self.last_state, || reader.scanner.position());
                            reader.scanner.consume(length);
                        }
                    }
                }
            }
        }
    }

    /// Decodes short `b` and `o` runs from `text` for as long as they fit in `room` cells, which
    /// must be under 64. Returns the cells as bits, the number of cells, and the number of bytes
    /// used.
    ///
    /// The bytes of a random pattern are unpredictable, so the loop does not branch on their kind.
    #[inline]
    fn read_short_runs(&mut self, text: &[u8], room: u64) -> (u64, i64, usize) {
        if self.count >= TOO_LONG.into() {
            return (0, 0, 0);
        }
        let (mut bits, mut cells, mut count, mut bytes) = (0, 0, self.count, 0);
        for &byte in text {
            let action = ACTIONS[usize::from(byte)];
            let end = cells + (count.max(1) & action.is_tag as u64);
            let next_count = count * u64::from(action.scale) + u64::from(action.digit);
            if end > room || next_count >= TOO_LONG.into() {
                break;
            }
            bits |= ((1 << end) - (1 << cells)) & action.is_live as u64;
            cells = end;
            count = next_count;
            bytes += 1;
        }
        self.count = count;
        (bits, cells as i64, bytes)
    }

    /// Decodes the digit, tag or blank at the start of `text` onto `canvas`. Returns its length in
    /// bytes, or 0 if it cannot be part of a run.
    fn read_token(&mut self, text: &[u8], canvas: &mut Canvas<'_>) -> Result<usize> {
        let too_far = || {
            Error::new(
                "the run count is too large: it would reach more than 2^62 cells from the origin",
            )
        };
        let advanced = |from: i64, count: u64| {
            from.checked_add_unsigned(count).filter(|&to| to <= Pattern::REACH).ok_or_else(too_far)
        };
        let byte = text[0];
        let prefix = self.first_prefix.map(|first| byte.wrapping_sub(first)).filter(|&it| it < 10);
        let number = |letter: u8| usize::from(letter - b'A') + 1;
        let (state, token_length) = match byte {
            b' ' | b'\t' | b'\n' => return Ok(1),
            b'0'..=b'9' => {
                let count =
                    i64::from(byte - b'0').checked_add_unsigned(self.count.saturating_mul(10));
                self.count = count.ok_or_else(too_far)? as u64;
                return Ok(1);
            }
            b'$' => {
                canvas.cover(self.x, self.y);
                self.y = advanced(self.y, self.count.max(1))?;
                self.x = self.left;
                self.count = 0;
                return Ok(1);
            }
            // MCell writes the ages after X with a letter before them.
            b'a'..=b'j' if self.states == StateMeaning::Ages => return Ok(1),
            _ => match (prefix, text) {
                (Some(prefix), &[_, letter @ b'A'..=b'X', ..]) => {
                    (usize::from(LETTERS) * usize::from(prefix + 1) + number(letter), 2)
                }
                (_, [b'b' | b'.', ..]) => (0, 1),
                // As in Golly, a prefix on its own is state 1.
                (Some(_), [b'p'..=b'w', ..]) | (_, [b'o' | b'x' | b'y' | b'z', ..]) => (1, 1),
                (_, [b'A'..=b'X', ..]) => (number(byte), 1),
                _ => return Ok(0),
            },
        };
        if self.states == StateMeaning::HistoryOrMany && state == KILLING_STATE {
            self.states = StateMeaning::Many;
            for (x, y, length, state) in std::mem::take(&mut self.dropped_marks) {
                canvas.add_run(x, y, length, state)?;
            }
        }
        let Some(kept) = self.states.kept_state((self.renumber)(state))? else { return Ok(0) };
        let length = std::mem::take(&mut self.count).max(1);
        let end = advanced(self.x, length)?;
        if self.states == StateMeaning::HistoryOrMany && state > 1 {
            reserve(&mut self.dropped_marks, 1, "the marks")?;
            self.dropped_marks.push((self.x, self.y, length, state as u8));
        }
        if kept > 0 {
            canvas.add_run(self.x, self.y, length, kept)?;
        }
        self.last_state = kept;
        self.x = end;
        Ok(token_length)
    }
}
