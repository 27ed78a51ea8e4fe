//! Decodes the runs of an RLE or MCell file.
//!
//! [`RunDecoder::read`] alternates between two paths. The fast path,
//! [`RunDecoder::read_short_runs`], gathers short `b` and `o` runs into one word by table lookup.
//! The byte that stops it goes to the general path, [`RunDecoder::read_byte`].

use super::LONGEST_LINE;
use super::rle_header::keep_comment;
use crate::canvas::Canvas;
use crate::error::Result;
use crate::input::scanner::Scanner;
use crate::notation::{split_rule, without_history};
use crate::options::FileRule;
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

/// The meaning of cell states above 1 in a file, which decides whether they are read as live or
/// dead.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum StateMeaning {
    /// The file has only the states 0 and 1.
    Two,
    /// The higher states are marks on cells, as in LifeHistory. The odd ones are live.
    History,
    /// The states count how long a cell has lived, as in MCell. All but 0 are live.
    Ages,
}

impl StateMeaning {
    /// Returns `History` if the name of the file's `rule` ends in "History", and otherwise `Two`.
    pub fn of(rule: Option<&FileRule>) -> Self {
        let has_history =
            rule.is_some_and(|rule| without_history(split_rule(&rule.text).0).is_some());
        if has_history { Self::History } else { Self::Two }
    }

    /// Returns whether a cell in `state` is alive, or `None` if there is no such state. Fails for
    /// state 6 of a History rule, which two states cannot express.
    pub fn is_live(self, state: usize) -> Result<Option<bool>> {
        Ok(match (self, state) {
            (_, 0 | 1) | (Self::Ages, _) => Some(state > 0),
            (Self::History, 2..=5) => Some(state % 2 == 1),
            (Self::History, 6) => {
                return Err(Error::new(
                    "state 6 (F) kills its neighbours, so this History pattern cannot be read as two states",
                ));
            }
            _ => None,
        })
    }
}

/// The description of valid RLE input, for error messages.
const EXPECTED: &str = "a count, b for dead, o for live, $ for a new row or ! for the end";

/// A decoder of RLE runs, which tracks the position of the next cell and any unfinished count.
pub(super) struct RunDecoder {
    states: StateMeaning,
    /// The column at which each row starts.
    left: i64,
    pub x: i64,
    pub y: i64,
    /// The value of the digits since the last tag. A count of 0 stands for 1, as in Golly.
    count: u64,
}

impl RunDecoder {
    /// Creates a decoder whose first cell is at (`left`, `top`).
    pub fn new(states: StateMeaning, (left, top): (i64, i64)) -> Self {
        Self { states, left, x: left, y: top, count: 0 }
    }

    /// Decodes the runs in `text`, which starts at `position`, onto `canvas`. It is for MCell,
    /// which spreads its runs over `#L` lines. A run may continue in the next call.
    pub fn read_line_of_runs(
        &mut self,
        text: &[u8],
        position: Position,
        canvas: &mut Canvas<'_>,
    ) -> Result<()> {
        for (index, &byte) in text.iter().enumerate() {
            let here = || position.after(text, index);
            if !self.read_byte(byte, canvas).map_err(|error| error.at(here()))? {
                let expected = "a count, . for dead, a letter for live or $ for a new row";
                return Err(here().expected(expected, &text[index..]));
            }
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
                Some(byte) => {
                    let is_valid = self.read_byte(byte, canvas);
                    if !is_valid.map_err(|error| error.at(reader.scanner.position()))? {
                        return reader.scanner.expected(EXPECTED);
                    }
                    reader.scanner.consume(1);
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

    /// Decodes one byte of a run onto `canvas`. Returns false if the byte cannot be part of a run.
    fn read_byte(&mut self, byte: u8, canvas: &mut Canvas<'_>) -> Result<bool> {
        let too_far = || {
            Error::new(
                "the run count is too large: it would reach more than 2^62 cells from the origin",
            )
        };
        let advanced = |from: i64, count: u64| {
            from.checked_add_unsigned(count).filter(|&to| to <= Pattern::REACH).ok_or_else(too_far)
        };
        let alive = match byte {
            b' ' | b'\t' | b'\n' => return Ok(true),
            b'0'..=b'9' => {
                let count =
                    i64::from(byte - b'0').checked_add_unsigned(self.count.saturating_mul(10));
                self.count = count.ok_or_else(too_far)? as u64;
                return Ok(true);
            }
            b'$' => {
                canvas.cover(self.x, self.y);
                self.y = advanced(self.y, self.count.max(1))?;
                self.x = self.left;
                self.count = 0;
                return Ok(true);
            }
            // MCell writes the states after X with a letter before them.
            b'a'..=b'j' if self.states == StateMeaning::Ages => return Ok(true),
            b'b' | b'.' => false,
            b'o' | b'x' | b'y' | b'z' => true,
            b'A'..=b'X' => match self.states.is_live(usize::from(byte - b'A') + 1)? {
                Some(alive) => alive,
                None => return Ok(false),
            },
            _ => return Ok(false),
        };
        let length = std::mem::take(&mut self.count).max(1);
        let end = advanced(self.x, length)?;
        if alive {
            canvas.add_run(self.x, self.y, length)?;
        }
        self.x = end;
        Ok(true)
    }
}
