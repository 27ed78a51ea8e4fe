//! Which characters of a text grid are live cells, and whether that could be read in two ways.

use crate::error::Result;
use crate::{Error, Position, Suggestion};

pub(super) const LIVE: &[u8] = b"*XxOo#1";
pub(super) const DEAD: &[u8] = b".0";

/// What a byte stands for.
pub(super) const IS_DEAD: u8 = 0;
pub(super) const IS_LIVE: u8 = 1;
/// Not a cell, or a cell that has not been seen yet.
pub(super) const IS_NEW: u8 = 2;

/// The characters that a grid has used so far.
pub(super) struct Symbols {
    /// What each byte stands for.
    pub meaning: [u8; 256],
    /// Each character that has been seen, and where first.
    seen: Vec<(u8, Position)>,
    /// The user's own list of live characters, which settles any ambiguity.
    chosen: Option<Vec<u8>>,
}

impl Symbols {
    pub fn new(chosen: Option<&str>) -> Result<Self> {
        if chosen.is_some_and(|live| {
            live.is_empty()
                || !live.bytes().all(|byte| byte.is_ascii_graphic() && !b",;\"".contains(&byte))
        }) {
            return Err(Error::new(
                "live cells must be visible ASCII characters other than commas, semicolons and quotation marks",
            ));
        }
        Ok(Self {
            meaning: [IS_NEW; 256],
            seen: Vec::new(),
            chosen: chosen.map(|live| live.as_bytes().to_vec()),
        })
    }

    /// Whether the character at the start of `text` is a live cell.
    #[inline]
    pub fn is_live(&mut self, text: &[u8], position: impl FnOnce() -> Position) -> Result<bool> {
        let byte = text[0];
        if self.meaning[usize::from(byte)] == IS_NEW {
            let (alive, is_cell) = match &self.chosen {
                Some(live) => (live.contains(&byte), byte.is_ascii_graphic()),
                None => (LIVE.contains(&byte), LIVE.contains(&byte) || DEAD.contains(&byte)),
            };
            if !is_cell {
                return Err(position()
                    .expected("a cell: . or 0 for dead, or one of * X x O o # 1 for live", text)
                    .suggest("to name other characters", [Suggestion::Live(None)]));
            }
            self.meaning[usize::from(byte)] = if alive { IS_LIVE } else { IS_DEAD };
            self.seen.push((byte, position()));
        }
        Ok(self.meaning[usize::from(byte)] == IS_LIVE)
    }

    fn seen_as(&self, meaning: u8) -> impl Iterator<Item = (u8, Position)> {
        self.seen
            .iter()
            .copied()
            .filter(move |&(byte, _)| self.meaning[usize::from(byte)] == meaning)
    }

    /// The first dead and the first live character, or the usual partner of the other.
    pub fn dead_and_live(&self, usual_live: u8) -> (u8, u8) {
        let [dead, live] =
            [IS_DEAD, IS_LIVE].map(|meaning| self.seen_as(meaning).next().map(|(byte, _)| byte));
        let live = live
            .or(self.chosen.as_ref().map(|live| live[0]))
            .unwrap_or(if dead == Some(b'0') { b'1' } else { usual_live });
        (dead.unwrap_or(if live == b'1' || live == b'.' { b'0' } else { b'.' }), live)
    }

    /// Refuses a grid that could as well mean something else.
    pub fn check_unambiguous(&self, has_spaces: bool, empty_field: Option<Position>) -> Result<()> {
        let [dead, live] =
            [IS_DEAD, IS_LIVE].map(|meaning| self.seen_as(meaning).collect::<Vec<_>>());
        if let (Some(position), [], [(live, _), ..], None) =
            (empty_field, &dead[..], &live[..], &self.chosen)
        {
            let live = char::from(*live);
            return Err(position.error("the grid has empty fields around it and no dead cells; if those are dead cells, write them as 0").suggest("if they are outside the grid", [Suggestion::Live(Some(live.into()))]));
        }
        let ((first, _), (second, position)) = match (&dead[..], &live[..]) {
            _ if self.chosen.is_some() => return Ok(()),
            ([first, second, ..], _) | ([] | [(b'0', _)], [first, second, ..]) => (*first, *second),
            ([], &[(live, position)]) if has_spaces && live != b'1' => {
                let live = char::from(live);
                return Err(position.error(format!(
                    "the grid has only {live:?} and spaces; if the spaces are dead cells, write them as '.'"
                )).suggest("if they only separate cells", [Suggestion::Live(Some(live.into()))]));
            }
            _ => return Ok(()),
        };
        let (first, second) = (char::from(first), char::from(second));
        Err(position
            .error(format!(
                "the grid has both {first:?} and {second:?}, which may or may not mean the same"
            ))
            .suggest("to say which are live", [Suggestion::Live(None)]))
    }
}
