//! Lists of rows: JSON, and what Python, NumPy, C and MATLAB print or take as source.
//!
//! These differ in their brackets, in whether there are commas, and in the words for true and
//! false.

use super::text::{BOTH_1_AND_255, Symbols, field_symbol};
use super::{Growing, RowWriter, SizedGrid};
use crate::error::Result;
use crate::input::object;
use crate::input::scanner::Scanner;
use crate::planes::state_of_number;
use crate::reader::Reader;
use crate::{Error, Format, Position, Suggestion};
use std::io::{self, Write};

/// The brackets that can open a list, in the same order as their partners in [`CLOSING`].
const OPENING: &[u8] = b"[{(";
const CLOSING: &[u8] = b"]})";
/// The most bytes in the text of one cell, such as `1.0` or `true`.
const LONGEST_WORD: usize = 64;

/// Returns the index of a list's first bracket, if `text` starts with a list, or with code such as
/// `grid = np.array(` followed by one.
pub(crate) fn list_start(text: &[u8]) -> Option<usize> {
    let next = |from: usize| text.len() - text[from..].trim_ascii_start().len();
    let start = next(0);
    let first_line = text[start..].iter().take(200).take_while(|&&byte| byte != b'\n');
    let after_code = first_line
        .zip(start + 1..)
        .filter(|(byte, _)| b"=(".contains(byte))
        .map(|(_, at)| next(at));
    let is_list =
        |at: &usize| matches!(text.get(*at), Some(b'[' | b'{')) || text[*at..].starts_with(b"((");
    [start].into_iter().chain(after_code).find(is_list)
}

/// Reads a whole file that holds a list of rows as a grid.
pub(crate) fn read<'a>(reader: &mut Reader<'a>) -> Result<SizedGrid<'a>> {
    let code = list_start(reader.scanner.lookahead()?).unwrap_or(0);
    let is_in_call = reader.scanner.lookahead()?[..code].contains(&b'(');
    reader.scanner.consume(code);
    let is_in_object = object::enter(reader)?;
    let (grid, symbols) = (reader.growing()?, Symbols::new(reader.options)?);
    let mut list = ListParser {
        scanner: &mut reader.scanner,
        grid,
        symbols,
        states: reader.options.states_of_given_rule(),
        width: None,
        rows: 0,
        has_1: false,
        has_255: false,
    };
    let start = list.next_token().map(|_| list.scanner.position())?;
    let closing = list.open("an array of rows, such as [[0,1],[1,0]]")?;
    let is_text_row = matches!(list.next_token()?, Some(b'"' | b'\''))
        && !matches!(list.scanner.peek(3)?, [_, _, b'"' | b'\'', ..]);
    if closing == b'}' && is_text_row {
        return Err(
            start.error("expected an array of rows, such as [[0,1],[1,0]], found an object")
        );
    }
    match list.next_token()? {
        Some(byte) if byte == closing => return Err(start.error("expected at least one row")),
        Some(byte) if OPENING.contains(&byte) || is_text_row => {
            list.read_items(closing, ListParser::read_row)?
        }
        _ => list.read_rows_without_outer_list(closing, start)?,
    }
    list.symbols.check_unambiguous()?;
    if is_in_object {
        let grid = list.grid.finish(list.width.unwrap_or(0))?;
        return object::leave(reader).map(|()| grid);
    }
    if is_in_call {
        // Skip the call's other arguments, such as `, dtype=uint8`.
        list.scanner.skip_while(|byte| !b")[".contains(&byte))?;
    }
    list.scanner.skip_while(|byte| byte.is_ascii_whitespace() || b");".contains(&byte))?;
    match list.next_token()? {
        Some(_) => list.scanner.expected("no trailing characters after the array"),
        None => list.grid.finish(list.width.unwrap_or(0)),
    }
}

/// Adds to `error` the options that would read a list that holds coordinates and not cells.
fn or_coordinates(error: Error) -> Error {
    error
        .suggest("for pairs of x and y", [Suggestion::Format(Format::Xy)])
        .suggest("for pairs of row and column", [Suggestion::Format(Format::RowCol)])
}

/// A parser for a list of rows, with the grid that it is building.
struct ListParser<'a, 'b> {
    scanner: &'b mut Scanner<'a>,
    grid: Growing<'a>,
    /// The meaning of each character, for cells and rows in quotation marks.
    symbols: Symbols,
    /// The number of states that a cell can have.
    states: usize,
    /// The width of the first row, once it has been read. Every other row must match it.
    width: Option<usize>,
    /// The number of rows read so far.
    rows: u64,
    /// Whether some live cell has been the number 1, and whether one has been 255.
    has_1: bool,
    has_255: bool,
}

impl ListParser<'_, '_> {
    /// Skips white space, and returns the next byte without consuming it. Returns `None` at the end
    /// of the file.
    #[inline]
    fn next_token(&mut self) -> Result<Option<u8>> {
        loop {
            match self.scanner.peek_byte()? {
                Some(byte) if byte.is_ascii_whitespace() => self.scanner.consume(1),
                other => return Ok(other),
            }
        }
    }

    /// Consumes an opening bracket, and returns the bracket that will close it. If there is none,
    /// the error says that `expected` was expected.
    fn open(&mut self, expected: &str) -> Result<u8> {
        let next = self.next_token()?;
        let Some(kind) = OPENING.iter().position(|&bracket| Some(bracket) == next) else {
            return self.scanner.expected(expected);
        };
        self.scanner.consume(1);
        Ok(CLOSING[kind])
    }

    /// Calls `read_item` for each item of a list, and then consumes the `closing` bracket. The
    /// comma after an item is optional.
    #[inline]
    fn read_items(
        &mut self,
        closing: u8,
        mut read_item: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        while self.next_token()? != Some(closing) {
            read_item(self)?;
            if self.next_token()? == Some(b',') {
                self.scanner.consume(1);
            }
        }
        self.scanner.consume(1);
        Ok(())
    }

    /// Reads one row, which is either a list of cells or a string with a character for each cell.
    fn read_row(&mut self) -> Result<()> {
        if matches!(self.next_token()?, Some(b'"' | b'\'')) {
            let (mut text, position) = self.read_string(usize::MAX)?;
            self.symbols.narrow(&mut text, position)?;
            for index in 0..text.len() {
                let alive = self.symbols.is_live(text[index], || position.after(&text, index))?;
                self.grid.push(alive)?;
            }
        } else {
            let closing = self.open("a row, such as [0,1], or the end of the array")?;
            self.read_items(closing, Self::read_cell)?;
        }
        self.end_row()
    }

    /// Reads rows that have no list around them: MATLAB's `[0 1; 1 0]`, or one list on each line.
    /// The first bracket, at `start`, has already been consumed, and `closing` is its partner.
    fn read_rows_without_outer_list(&mut self, closing: u8, start: Position) -> Result<()> {
        // A line is a row too, unless semicolons or further lists show that the rows are wrapped.
        let mut parts = self.scanner.lookahead()?.splitn(2, |&byte| byte == closing);
        let is_wrapped = parts.next().is_some_and(|inside| inside.contains(&b';'))
            || parts.next().is_some_and(|after| after.iter().any(|byte| OPENING.contains(byte)));
        while self.next_token()? != Some(closing) {
            if self.next_token()? == Some(b';') {
                self.scanner.consume(1);
                self.end_row()?;
            } else {
                self.read_cell()?;
                self.scanner.skip_while(|byte| byte == b' ' || byte == b'\t')?;
                if !is_wrapped && self.scanner.peek_byte()? == Some(b'\n') {
                    self.end_row()?;
                }
            }
            if self.next_token()? == Some(b',') {
                self.scanner.consume(1);
            }
        }
        self.scanner.consume(1);
        if self.grid.column > 0 {
            self.end_row()?;
        }
        while self.next_token()?.is_some_and(|byte| byte == b',' || OPENING.contains(&byte)) {
            match self.next_token()? {
                Some(b',') => self.scanner.consume(1),
                _ => self.read_row()?,
            }
        }
        match self.rows {
            1 => {
                Err(start
                    .error("expected an array of rows, found one flat list, which has no shape"))
            }
            _ => Ok(()),
        }
    }

    /// Reads one cell and appends it to the grid. A cell is a number, a boolean or a quoted
    /// character.
    #[inline]
    fn read_cell(&mut self) -> Result<()> {
        let state = match *self.scanner.peek(2)? {
            [digit @ (b'0' | b'1'), b',' | b' ' | b']', ..] => {
                self.scanner.consume(1);
                self.has_1 |= digit == b'1';
                digit - b'0'
            }
            [b'"' | b'\'', ..] => {
                let (mut text, position) = self.read_string(LONGEST_WORD)?;
                self.symbols.narrow(&mut text, position)?;
                let no_cell = || position.error("expected a string of one character for a cell");
                self.symbols.is_live(field_symbol(&text).ok_or_else(no_cell)?, || position)?.into()
            }
            _ => self.read_word()?,
        };
        self.grid.push_state(state)
    }

    /// Reads a cell written as `true`, `false` or a number, and returns its state. With two states,
    /// 255 stands for 1.
    fn read_word(&mut self) -> Result<u8> {
        let unread = self.scanner.peek(LONGEST_WORD)?;
        let in_word = |byte: &&u8| byte.is_ascii_alphanumeric() || b".+-".contains(byte);
        let word = &unread[..unread.iter().take(LONGEST_WORD).take_while(in_word).count()];
        // Without a point, `01` is more likely two cells than a number.
        let number = || match word {
            [b'0', b'0'..=b'9', ..] => None,
            _ => str::from_utf8(word).ok()?.parse::<f64>().ok(),
        };
        let (length, state) = match word {
            _ if word.eq_ignore_ascii_case(b"true") || word.eq_ignore_ascii_case(b"false") => {
                (word.len(), u8::from(word.len() == "true".len()))
            }
            b"..." => {
                let message = "NumPy has left out cells here, as it does when it prints a large array; save it with numpy.save";
                return Err(self.scanner.position().error(message));
            }
            _ if self.states > 2 => {
                match number().and_then(|it| state_of_number(it, self.states)) {
                    Some(state) => (word.len(), state),
                    None => {
                        let expected = format!("a state from 0 to {}", self.states - 1);
                        if word.is_empty() {
                            return self.scanner.expected(&expected);
                        }
                        let message = format!("expected {expected}, found {}", word.escape_ascii());
                        return Err(self.scanner.position().error(message));
                    }
                }
            }
            _ => match number() {
                Some(number @ (0.0 | 1.0 | 255.0)) => {
                    self.has_1 |= number == 1.0;
                    self.has_255 |= number == 255.0;
                    (word.len(), u8::from(number != 0.0))
                }
                _ if word.is_empty() => return self.scanner.expected("0 or 1"),
                _ => {
                    let message = format!("expected 0 or 1, found {}", word.escape_ascii());
                    return Err(or_coordinates(self.scanner.position().error(message)));
                }
            },
        };
        self.scanner.consume(length);
        Ok(state)
    }

    /// Reads the quoted string that comes next, of at most `most` bytes. Returns the text between
    /// the quotation marks, and the position where that text starts.
    fn read_string(&mut self, most: usize) -> Result<(Vec<u8>, Position)> {
        let mark = self.scanner.peek_byte()?;
        self.scanner.consume(1);
        let (mut text, position) = (Vec::new(), self.scanner.position());
        loop {
            match self.scanner.peek_byte()? {
                next if next == mark => break,
                Some(byte) if byte != b'\n' && text.len() < most => {
                    crate::input::scanner::reserve(&mut text, 1, "this row")?;
                    text.push(byte);
                }
                _ => return self.scanner.expected("the end of the string"),
            }
            self.scanner.consume(1);
        }
        self.scanner.consume(1);
        Ok((text, position))
    }

    /// Ends the current row. Fails if it is empty, or not as wide as the first.
    fn end_row(&mut self) -> Result<()> {
        let found = self.grid.end_row()?;
        self.rows += 1;
        let error = match *self.width.get_or_insert(found) {
            0 => Error::new("expected at least one cell in a row"),
            _ if self.has_1 && self.has_255 => or_coordinates(Error::new(BOTH_1_AND_255)),
            width if width == found => return Ok(()),
            width => {
                Error::new(format!("expected {width} cells, as in the first row, found {found}"))
            }
        };
        Err(error.at(self.scanner.position()))
    }
}

/// Writes `board`, whose cells can have this many `states`, as an array of rows of numbers.
pub(crate) fn write(out: &mut dyn Write, board: super::Rows<'_>, states: usize) -> io::Result<()> {
    let rows = RowWriter::new(b'0', b'1', Some(b','));
    for y in 0..board.height() {
        out.write_all(if y == 0 { b"[\n" } else { b",\n" })?;
        if states > 2 {
            serde_json::to_writer(&mut *out, &board.states(y))?;
        } else {
            out.write_all(b"[")?;
            rows.write(out, &board.row_words(y), board.width())?;
            out.write_all(b"]")?;
        }
    }
    out.write_all(b"\n]\n")
}
