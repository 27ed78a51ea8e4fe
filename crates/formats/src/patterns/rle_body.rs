//! The runs of an RLE file.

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

/// What a byte does in [`Body::read_short_runs`], as numbers that make branches needless.
#[derive(Clone, Copy)]
struct Action {
    /// The count becomes `count * scale + digit`.
    scale: u8,
    digit: u8,
    /// All ones if the byte ends a run, and if that run is alive.
    is_tag: i8,
    is_live: i8,
}

/// A count this large sends any byte the slow way.
const TOO_LONG: u8 = 100;

const ACTIONS: [Action; 256] = {
    let mut actions = [Action { scale: 0, digit: TOO_LONG, is_tag: 0, is_live: 0 }; 256];
    let mut digit = 0;
    while digit < 10 {
        actions[(b'0' + digit) as usize] = Action { scale: 10, digit, is_tag: 0, is_live: 0 };
        digit += 1;
    }
    actions[b'\n' as usize] = Action { scale: 1, digit: 0, is_tag: 0, is_live: 0 };
    actions[b'b' as usize] = Action { scale: 0, digit: 0, is_tag: -1, is_live: 0 };
    actions[b'o' as usize] = Action { scale: 0, digit: 0, is_tag: -1, is_live: -1 };
    actions
};

/// What the states after the first mean.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum States {
    /// There are none.
    Two,
    /// Marks on live and dead cells, as in LifeHistory.
    History,
    /// How long a cell has lived, as in MCell.
    Ages,
}

impl States {
    pub fn of(rule: Option<&FileRule>) -> Self {
        let has_history =
            rule.is_some_and(|rule| without_history(split_rule(&rule.text).0).is_some());
        if has_history { Self::History } else { Self::Two }
    }

    /// None if there is no such state.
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

const EXPECTED: &str = "a count, b for dead, o for live, $ for a new row or ! for the end";

/// The reader's place among the cells.
pub(super) struct Body {
    states: States,
    /// Where each row starts.
    left: i64,
    pub x: i64,
    pub y: i64,
    /// The digits since the last tag. 0 stands for 1, as in Golly.
    count: u64,
}

impl Body {
    pub fn new(states: States, (left, top): (i64, i64)) -> Self {
        Self { states, left, x: left, y: top, count: 0 }
    }

    /// Takes some runs from a format that has them on lines of its own.
    pub fn read_piece(
        &mut self,
        text: &[u8],
        position: Position,
        canvas: &mut Canvas<'_>,
    ) -> Result<()> {
        for (index, &byte) in text.iter().enumerate() {
            if !self
                .read_byte(byte, canvas)
                .map_err(|error| error.at(position.after(text, index)))?
            {
                return Err(position.after(text, index).expected(
                    "a count, . for dead, a letter for live or $ for a new row",
                    &text[index..],
                ));
            }
        }
        Ok(())
    }

    /// For the end of the file.
    pub fn finish(&self, scanner: &mut Scanner<'_>, canvas: &mut Canvas<'_>) -> Result<()> {
        canvas.cover(self.x, self.y);
        match self.count {
            0 => Ok(()),
            _ => scanner.expected("b, o or $ after the count (the file may be cut off)"),
        }
    }

    /// Reads up to and including the `!`, or to the end of the file. True if there was a `!`.
    pub fn read(&mut self, reader: &mut Reader<'_>, canvas: &mut Canvas<'_>) -> Result<bool> {
        let mut line = Vec::new();
        loop {
            let (bits, cells, bytes) = self
                .read_short_runs(reader.scanner.peek(256)?, canvas.room(self.x, self.y).min(63));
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
                    if !self
                        .read_byte(byte, canvas)
                        .map_err(|error| error.at(reader.scanner.position()))?
                    {
                        return reader.scanner.expected(EXPECTED);
                    }
                    reader.scanner.consume(1);
                }
            }
        }
    }

    /// Gathers runs for as long as they fit in `room` cells, and returns their bits, and how many
    /// cells and bytes they took. A soup's bytes are unpredictable, so nothing here branches on them.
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
            (cells, count, bytes) = (end, next_count, bytes + 1);
        }
        self.count = count;
        (bits, cells as i64, bytes)
    }

    /// Takes any byte of a run. False if it is not one.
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
                (self.x, self.y, self.count) = (self.left, advanced(self.y, self.count.max(1))?, 0);
                return Ok(true);
            }
            // MCell writes the states after X with a letter before them.
            b'a'..=b'j' if self.states == States::Ages => return Ok(true),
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
