//! The runs of an RLE file.

use super::LONGEST_LINE;
use super::rle_header::keep_comment;
use crate::canvas::Canvas;
use crate::error::Result;
use crate::reader::Reader;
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

/// The reader's place among the cells.
#[derive(Default)]
pub(super) struct Body {
    /// Whether the rule is one such as LifeHistory, whose letters are marks.
    has_history: bool,
    x: i64,
    y: i64,
    /// The digits since the last tag. 0 stands for 1, as in Golly.
    count: u64,
}

impl Body {
    pub fn new(has_history: bool) -> Self {
        Self { has_history, ..Self::default() }
    }

    /// Reads up to and including the `!`, or to the end of the file.
    pub fn read(mut self, reader: &mut Reader<'_>, canvas: &mut Canvas<'_>) -> Result<()> {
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
                None if self.count > 0 => {
                    return reader.scanner.expected("b, o or $ after the count");
                }
                None => break,
                Some(b'!') => {
                    reader.scanner.consume(1);
                    break;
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
                        return reader.scanner.expected(
                            "a count, b for dead, o for live, $ for a new row or ! for the end",
                        );
                    }
                    reader.scanner.consume(1);
                }
            }
        }
        canvas.cover(self.x, self.y);
        Ok(())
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
            crate::Error::new(
                "the run count is too large: it would reach more than 2^62 cells from the corner",
            )
        };
        let advanced = |from: i64, count: u64| {
            from.checked_add_unsigned(count).filter(|&to| to < Pattern::REACH).ok_or_else(too_far)
        };
        let alive = match byte {
            b' ' | b'\t' | b'\n' | 0x1A => return Ok(true),
            b'0'..=b'9' => {
                self.count = advanced((byte - b'0').into(), self.count.saturating_mul(10))? as u64;
                return Ok(true);
            }
            b'$' => {
                canvas.cover(self.x, self.y);
                (self.x, self.y, self.count) = (0, advanced(self.y, self.count.max(1))?, 0);
                return Ok(true);
            }
            b'b' | b'.' => false,
            b'o' | b'A' | b'x' | b'y' | b'z' => true,
            b'B'..=b'E' if self.has_history => byte == b'C' || byte == b'E',
            b'F' if self.has_history => {
                return Err(crate::Error::new(
                    "state 6 (F) kills its neighbours, so this History pattern cannot be read as two states",
                ));
            }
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
