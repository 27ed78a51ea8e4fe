//! Which characters of a text grid are live cells, and whether that could be read in two ways.
//!
//! The parsers take a byte for each cell. So a character of several bytes is first *narrowed*: it
//! is replaced by a byte of its own from `FIRST_NARROWED` up.

use super::row::is_separator;
use crate::error::Result;
use crate::{Error, Position, ReadOptions, Suggestion};

const LIVE: &str = "*XxOo#1@+■⬛◼◾▪█▓●•⚫🟩🟦🟥🟨🟧🟪";
const DEAD: &str = ".0-_□⬜◻◽▫░·○◦⚪☐";
/// Like the first byte of a character in UTF-8, each of these counts as one column.
const FIRST_NARROWED: u8 = 0xC0;
/// These only choose between the plain and the coloured form of the character before them.
const VARIATION_SELECTORS: [char; 2] = ['\u{FE0E}', '\u{FE0F}'];

/// What a byte stands for.
pub(super) const IS_DEAD: u8 = 0;
pub(super) const IS_LIVE: u8 = 1;
/// Not a cell, or a cell that has not been seen yet.
pub(super) const IS_NEW: u8 = 2;

pub(crate) fn is_grid_character(byte: u8) -> bool {
    is_separator(byte) || (byte.is_ascii() && usual_meaning(byte.into()).is_some())
}

fn usual_meaning(character: char) -> Option<bool> {
    (LIVE.contains(character) || DEAD.contains(character)).then(|| LIVE.contains(character))
}

/// The characters that a grid has used so far.
pub(crate) struct Symbols {
    /// What each byte stands for.
    pub(super) meaning: [u8; 256],
    /// The first dead and the first live byte, which in most grids are the only ones.
    pub(super) first: [Option<u8>; 2],
    /// Each byte that has been seen, and where first.
    seen: Vec<(u8, Position)>,
    /// The live characters, if the user has named them or the layout has shown them.
    chosen: Option<Vec<char>>,
    /// Whether the others are then dead. If the dead cells are blank, the others are mistakes.
    others_are_dead: bool,
    narrowed: Vec<char>,
    /// Whether a live character would pass for a separator unless it were narrowed too.
    narrows_ascii: bool,
    /// The characters at the start of the grid, for advice.
    pub(super) sampled: Vec<u8>,
}

impl Symbols {
    pub fn new(options: &ReadOptions) -> Result<Self> {
        let characters = |live: &String| live.replace(VARIATION_SELECTORS, "").chars().collect();
        let chosen: Option<Vec<char>> = options.live.as_ref().map(characters);
        if chosen.as_ref().is_some_and(Vec::is_empty) {
            return Err(Error::new("at least one character must be named as live"));
        }
        Ok(Self {
            meaning: [IS_NEW; 256],
            first: [None; 2],
            seen: Vec::new(),
            narrows_ascii: chosen.iter().flatten().any(|&live| is_punctuation(live)),
            others_are_dead: chosen.is_some(),
            chosen,
            narrowed: Vec::new(),
            sampled: Vec::new(),
        })
    }

    /// Leaves one byte for each character of `line`, which starts at `position`.
    #[inline]
    pub fn narrow(&mut self, line: &mut Vec<u8>, position: Position) -> Result<()> {
        if line.is_ascii() && !self.narrows_ascii {
            Ok(())
        } else {
            self.narrow_slowly(line, position)
        }
    }

    fn narrow_slowly(&mut self, line: &mut Vec<u8>, position: Position) -> Result<()> {
        let text = str::from_utf8(line).map_err(|error| {
            let index = error.valid_up_to();
            position.after(line, index).expected("a cell, in UTF-8 or UTF-16", &line[index..])
        })?;
        let mut bytes = Vec::new();
        crate::input::scanner::reserve(&mut bytes, text.len(), "this line")?;
        for (index, character) in
            text.char_indices().filter(|(_, it)| !VARIATION_SELECTORS.contains(it))
        {
            if character.is_ascii() && !(is_punctuation(character) && self.is_chosen(character)) {
                bytes.push(character as u8);
                continue;
            }
            let known = self.narrowed.iter().position(|&known| known == character);
            let byte =
                u8::try_from(usize::from(FIRST_NARROWED) + known.unwrap_or(self.narrowed.len()));
            let too_many = |_| {
                position
                    .after(line, index)
                    .error("the grid has over 64 different characters beyond ASCII")
            };
            bytes.push(byte.map_err(too_many)?);
            self.narrowed.extend(known.is_none().then_some(character));
        }
        *line = bytes;
        Ok(())
    }

    /// The character that a byte of a narrowed line stands for.
    pub(super) fn character(&self, byte: u8) -> char {
        let narrowed = byte
            .checked_sub(FIRST_NARROWED)
            .and_then(|index| self.narrowed.get(usize::from(index)));
        narrowed.copied().unwrap_or(byte.into())
    }

    fn is_chosen(&self, character: char) -> bool {
        self.chosen.as_ref().is_some_and(|live| live.contains(&character))
    }

    /// Whether this byte would be a live cell. None if it would be no cell.
    pub(super) fn would_be_live(&self, byte: u8) -> Option<bool> {
        let character = self.character(byte);
        match self.chosen {
            None => usual_meaning(character),
            Some(_) if self.is_chosen(character) => Some(true),
            Some(_) => {
                (self.others_are_dead && !character.is_control() && byte != b' ').then_some(false)
            }
        }
    }

    /// From here on a space is the only dead cell. `live` is then live, if the user has named nothing else.
    pub(super) fn take_blanks_for_dead(&mut self, live: Option<u8>) {
        (self.meaning[usize::from(b' ')], self.first[0]) = (IS_DEAD, Some(b' '));
        if let (None, Some(live)) = (&self.chosen, live) {
            self.chosen = Some(vec![self.character(live)]);
        }
    }

    #[inline]
    pub fn is_live(&mut self, byte: u8, position: impl FnOnce() -> Position) -> Result<bool> {
        if self.meaning[usize::from(byte)] == IS_NEW {
            self.learn(byte, position())?;
        }
        Ok(self.meaning[usize::from(byte)] == IS_LIVE)
    }

    #[cold]
    fn learn(&mut self, byte: u8, position: Position) -> Result<()> {
        let Some(alive) = self.would_be_live(byte) else {
            let expected = match self.chosen.as_deref() {
                None => "a cell, such as . or 0 for dead and * or 1 for live".to_owned(),
                Some([live]) if !self.others_are_dead => {
                    format!("{live:?} or a blank, as in the rows before")
                }
                Some(_) => "a cell".to_owned(),
            };
            let error = position.expected(&expected, self.character(byte).to_string().as_bytes());
            let is_visible = !self.character(byte).is_control() && !is_separator(byte);
            return Err(if is_visible { self.with_advice(error, &self.sampled) } else { error });
        };
        self.meaning[usize::from(byte)] = if alive { IS_LIVE } else { IS_DEAD };
        self.first[usize::from(alive)].get_or_insert(byte);
        self.seen.push((byte, position));
        Ok(())
    }

    /// Names each choice of live characters that would suit a grid of these bytes.
    fn with_advice(&self, error: Error, bytes: &[u8]) -> Error {
        let &[one, other] = bytes else {
            return error.suggest(
                "if all its characters are cells, to name the live ones",
                [Suggestion::Live(None)],
            );
        };
        let rank =
            |byte: u8| usual_meaning(self.character(byte)).map_or(1, |alive| 2 * u8::from(alive));
        let likeliest =
            [one, other].into_iter().filter(|&byte| rank(byte) == rank(one).max(rank(other)));
        likeliest.map(|byte| self.character(byte)).fold(error, |error, live| {
            error.suggest(&format!("if {live:?} is live"), [Suggestion::Live(Some(live.into()))])
        })
    }

    /// The first dead and the first live character, or the usual partner of the other.
    pub(super) fn dead_and_live(&self, usual_live: char) -> (char, char) {
        let [dead, live] = self.first.map(|byte| byte.map(|byte| self.character(byte)));
        let live = live
            .or(self.chosen.as_ref().map(|live| live[0]))
            .unwrap_or(if dead == Some('0') { '1' } else { usual_live });
        (dead.unwrap_or(usual_dead(live)), live)
    }

    /// Refuses a grid that has two dead characters, or two live ones and no sure dead one.
    pub fn check_unambiguous(&self) -> Result<()> {
        let seen_as = |meaning: u8| -> Vec<_> {
            self.seen
                .iter()
                .filter(|(byte, _)| self.meaning[usize::from(*byte)] == meaning)
                .collect()
        };
        let ((first, _), (second, position)) = match (&seen_as(IS_DEAD)[..], &seen_as(IS_LIVE)[..])
        {
            _ if self.chosen.is_some() => return Ok(()),
            ([first, second, ..], _) | ([] | [(b'0', _)], [first, second, ..]) => {
                (**first, **second)
            }
            _ => return Ok(()),
        };
        let [one, other] = [first, second].map(|byte| self.character(byte));
        let error = position.error(format!(
            "the grid has both {one:?} and {other:?}, which may or may not mean the same"
        ));
        Err(self.with_advice(error, &self.seen.iter().map(|(byte, _)| *byte).collect::<Vec<_>>()))
    }
}

/// The dead character that goes with a live one.
pub(super) fn usual_dead(live: char) -> char {
    if live == '1' || live == '.' { '0' } else { '.' }
}

/// Whether a row's parser would take it for something other than a cell.
fn is_punctuation(character: char) -> bool {
    character == '"' || u8::try_from(character).is_ok_and(is_separator)
}
