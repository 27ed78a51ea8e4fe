//! Decides which characters of a text grid are live cells, and whether that is open to doubt.
//!
//! The parsers expect one byte for each character. So a character of several bytes is first
//! *narrowed*: it is replaced by a byte of its own, from `FIRST_NARROWED` up.

use super::split::{NUMBER_255, is_separator};
use crate::error::Result;
use crate::input::scanner::reserve;
use crate::{Error, Format, Position, ReadOptions, Suggestion};

/// The characters that commonly stand for a live cell.
const LIVE: &str = "*XxOo#1@+■⬛◼◾▪█▓●•⚫🟩🟦🟥🟨🟧🟪";
/// The characters that commonly stand for a dead cell.
const DEAD: &str = ".0-_□⬜◻◽▫░·○◦⚪☐";
/// The lowest byte that stands for a character which was replaced so that each takes one byte. Like
/// the first byte of a character in UTF-8, each such byte counts as one column in a position.
const FIRST_NARROWED: u8 = 0xC0;
/// The marks that only choose between the plain and the coloured form of the character before them.
const VARIATION_SELECTORS: [char; 2] = ['\u{FE0E}', '\u{FE0F}'];

/// The error for a grid with two live numbers. Beside 1, the number 255 often marks missing data.
pub(crate) const BOTH_1_AND_255: &str =
    "the grid has both 1 and 255, which may or may not mean the same";

/// The meaning of a byte that is a dead cell.
const IS_DEAD: u8 = 0;
/// The meaning of a byte that is a live cell.
pub(super) const IS_LIVE: u8 = 1;
/// The meaning of a byte that is not a cell, or has not been seen yet.
pub(super) const IS_NEW: u8 = 2;

/// Returns whether an ASCII character is commonly a cell or a separator in a text grid.
pub(crate) fn is_grid_character(byte: u8) -> bool {
    is_separator(byte) || (byte.is_ascii() && usual_meaning(byte.into()).is_some())
}

/// Returns whether a character is commonly a live cell, or `None` if it is not commonly a cell.
fn usual_meaning(character: char) -> Option<bool> {
    (LIVE.contains(character) || DEAD.contains(character)).then(|| LIVE.contains(character))
}

/// Returns the dead character that commonly goes with a live one.
pub(super) fn usual_dead(live: char) -> char {
    if live == '1' || live == '.' { '0' } else { '.' }
}

/// The characters that a grid has used so far, and what they mean.
pub(crate) struct Symbols {
    /// The meaning of each byte: `IS_DEAD`, `IS_LIVE` or `IS_NEW`.
    pub(super) meaning: [u8; 256],
    /// The first dead and the first live byte, which in most grids are the only ones.
    pub(super) first: [Option<u8>; 2],
    /// Each byte that has been seen, and where it was first.
    seen: Vec<(u8, Position)>,
    /// The characters that the user has named as live. If there are any, all others are dead.
    named: Vec<char>,
    /// The characters that the user has named as live and that would pass for separators or quotes,
    /// unless other bytes stood in for them.
    named_punctuation: Vec<char>,
    /// The only character that may appear among the blanks, in a grid whose dead cells are blank.
    ink: Option<char>,
    /// The characters that the bytes from `FIRST_NARROWED` up stand for.
    narrowed: Vec<char>,
    /// The bytes among the cells of the first rows, from which an error suggests the live one.
    sampled: Vec<u8>,
}

impl Symbols {
    /// Creates an empty record, with the live characters that `options` name, if any.
    pub fn new(options: &ReadOptions) -> Result<Self> {
        let named = options.live.as_deref().unwrap_or_default().replace(VARIATION_SELECTORS, "");
        if options.live.is_some() && named.is_empty() {
            return Err(Error::new("at least one character must be named as live"));
        }
        let is_punctuation = |&it: &char| it == '"' || u8::try_from(it).is_ok_and(is_separator);
        Ok(Self {
            meaning: [IS_NEW; 256],
            first: [None; 2],
            seen: Vec::new(),
            named: named.chars().collect(),
            named_punctuation: named.chars().filter(is_punctuation).collect(),
            ink: None,
            narrowed: Vec::new(),
            sampled: Vec::new(),
        })
    }

    /// Records `alphabet`, the different characters in a grid's first lines, before its rows are
    /// read. If blanks are dead and one other character is used, that character is live, whichever
    /// it is.
    pub(super) fn prepare(&mut self, alphabet: &[u8], blanks_are_dead: bool, format: Format) {
        self.sampled = alphabet.to_vec();
        if blanks_are_dead {
            self.meaning[usize::from(b' ')] = IS_DEAD;
            self.first[0] = Some(b' ');
            // A `cells` file may go on to use the other common characters.
            if let ([only], false) = (alphabet, self.has_named_live())
                && (format != Format::Cells || self.would_be_live(*only).is_none())
            {
                self.ink = Some(self.character(*only));
            }
        }
    }

    /// Rewrites `line`, which starts at `start`, so that each of its characters is one byte.
    pub fn narrow(&mut self, line: &mut Vec<u8>, start: Position) -> Result<()> {
        if line.is_ascii() && self.named_punctuation.is_empty() {
            return Ok(());
        }
        let text = str::from_utf8(line).map_err(|error| {
            let index = error.valid_up_to();
            start.after(line, index).expected("a cell, in UTF-8 or UTF-16", &line[index..])
        })?;
        let mut bytes = Vec::new();
        reserve(&mut bytes, text.len(), "this line")?;
        for (index, character) in text.char_indices() {
            if character.is_ascii() && !self.named_punctuation.contains(&character) {
                bytes.push(character as u8);
            } else if let Some(known) = self.narrowed.iter().position(|&it| it == character) {
                bytes.push(FIRST_NARROWED + known as u8);
            } else if !VARIATION_SELECTORS.contains(&character) {
                let message = "the grid has over 64 different characters beyond ASCII";
                let byte = FIRST_NARROWED.checked_add(self.narrowed.len() as u8);
                bytes.push(byte.ok_or_else(|| start.after(line, index).error(message))?);
                self.narrowed.push(character);
            }
        }
        *line = bytes;
        Ok(())
    }

    /// Returns the character that `byte` stands for, in a line that was rewritten to one byte for
    /// each character. 255 is written as 1.
    pub(super) fn character(&self, byte: u8) -> char {
        if byte == NUMBER_255 {
            return '1';
        }
        let index = byte.checked_sub(FIRST_NARROWED).map(usize::from);
        index.and_then(|index| self.narrowed.get(index)).copied().unwrap_or(byte.into())
    }

    /// Returns whether the user has named the live characters.
    pub(super) fn has_named_live(&self) -> bool {
        !self.named.is_empty()
    }

    /// Returns whether the user has named `byte` as a live cell.
    pub(super) fn is_named_live(&self, byte: u8) -> bool {
        self.named.contains(&self.character(byte))
            || (byte == NUMBER_255 && self.named == ['2', '5', '5'])
    }

    /// Returns whether `byte` would be a live cell, or `None` if it would not be a cell.
    pub(super) fn would_be_live(&self, byte: u8) -> Option<bool> {
        let character = self.character(byte);
        match self.ink {
            Some(ink) => (character == ink).then_some(true),
            None if !self.has_named_live() => usual_meaning(character),
            None if self.is_named_live(byte) => Some(true),
            None => (!character.is_control() && byte != b' ').then_some(false),
        }
    }

    /// Returns whether the cell `byte` is live, and records a character that is new to the grid.
    #[inline]
    pub fn is_live(&mut self, byte: u8, position: impl FnOnce() -> Position) -> Result<bool> {
        if self.meaning[usize::from(byte)] == IS_NEW {
            self.learn(byte, position())?;
        }
        Ok(self.meaning[usize::from(byte)] == IS_LIVE)
    }

    /// Records the meaning of a `byte` that is new to the grid. Fails if it cannot be a cell.
    #[cold]
    fn learn(&mut self, byte: u8, position: Position) -> Result<()> {
        let Some(alive) = self.would_be_live(byte) else {
            let expected = match self.ink {
                Some(ink) => format!("{ink:?} or a blank, as in the rows before"),
                None if self.has_named_live() => "a cell".to_owned(),
                None => "a cell, such as . or 0 for dead and * or 1 for live".to_owned(),
            };
            let error = position.expected(&expected, self.character(byte).to_string().as_bytes());
            let is_visible = !self.character(byte).is_control() && !is_separator(byte);
            return Err(if is_visible { self.suggest_live(error, &self.sampled) } else { error });
        };
        self.meaning[usize::from(byte)] = if alive { IS_LIVE } else { IS_DEAD };
        self.first[usize::from(alive)].get_or_insert(byte);
        self.seen.push((byte, position));
        if [b'1', NUMBER_255].iter().all(|&it| self.meaning[usize::from(it)] != IS_NEW) {
            return Err(position.error(BOTH_1_AND_255));
        }
        Ok(())
    }

    /// Adds a suggested option to `error` for each likely choice of the live character among
    /// `alphabet`.
    fn suggest_live(&self, mut error: Error, alphabet: &[u8]) -> Error {
        let &[one, other] = alphabet else {
            let purpose = "if all its characters are cells, to name the live ones";
            return error.suggest(purpose, [Suggestion::Live(None)]);
        };
        let [one, other] = [one, other].map(|byte| self.character(byte));
        // An unknown character is likelier to be live than a dead one, and less so than a live one.
        let likelihood =
            |character| usual_meaning(character).map_or(1, |alive| 2 * u8::from(alive));
        for (live, dead) in [(one, other), (other, one)] {
            if likelihood(live) >= likelihood(dead) {
                error = error.suggest(
                    &format!("if {live:?} is live"),
                    [Suggestion::Live(Some(live.into()))],
                );
            }
        }
        error
    }

    /// Returns the grid's first dead and first live character. For one that it lacks, returns the
    /// usual partner of the other, or else `usual_live`.
    pub(super) fn dead_and_live(&self, usual_live: char) -> (char, char) {
        let [dead, live] = self.first.map(|byte| byte.map(|byte| self.character(byte)));
        let live = live.or(self.named.first().copied());
        let live = live.unwrap_or(if dead == Some('0') { '1' } else { usual_live });
        (dead.unwrap_or(usual_dead(live)), live)
    }

    /// Refuses a grid that has two dead characters, or two live ones and no sure dead one.
    pub fn check_unambiguous(&self) -> Result<()> {
        let is_live = |(byte, _): &(u8, Position)| self.meaning[usize::from(*byte)] == IS_LIVE;
        let (live, dead): (Vec<_>, Vec<_>) = self.seen.iter().copied().partition(is_live);
        let ((first, _), (second, position)) = match (&dead[..], &live[..]) {
            _ if self.has_named_live() => return Ok(()),
            ([first, second, ..], _) | ([] | [(b'0', _)], [first, second, ..]) => (*first, *second),
            _ => return Ok(()),
        };
        let [one, other] = [first, second].map(|byte| self.character(byte));
        let message =
            format!("the grid has both {one:?} and {other:?}, which may or may not mean the same");
        let alphabet: Vec<u8> = self.seen.iter().map(|(byte, _)| *byte).collect();
        Err(self.suggest_live(position.error(message), &alphabet))
    }
}
