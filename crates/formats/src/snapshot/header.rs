//! The start of a snapshot: eight numbers, and then a JSON object for what is text.

use super::records::{Records, little_endian};
use crate::error::Result;
use crate::grids::text::Style;
use crate::options::FileRule;
use crate::reader::Reader;
use crate::{Bounds, Comment, CommentKind, Format, Metadata, Position};
use serde::{Deserialize, Serialize};
use std::io::{self, Write};
use twox_hash::XxHash3_64;

/// As in PNG, these bytes do not survive a transfer that takes the file for text.
pub(crate) const MAGIC: [u8; 8] = *b"\x89SWL\r\n\x1A\n";
/// Version 2 differs only in that its rule may be of any family, or have a tube.
const VERSION: u64 = 2;
const MOST_TEXT_WORDS: u64 = 16 << 20;

/// What the records are.
#[derive(Clone, Copy)]
pub(crate) enum Body {
    Rows { width: usize, height: usize },
    Blocks(u64),
    Nodes(u64),
}

pub(crate) struct Header {
    pub body: Body,
    pub rule: FileRule,
    pub records: Records,
}

/// Fields that are not known here are ignored, so that later releases can add some.
#[derive(Serialize, Deserialize)]
struct Text {
    rule: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    comments: Vec<(String, String)>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    grid: Option<(String, String)>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    run: Option<String>,
}

const COMMENT_KINDS: [(&str, CommentKind); 3] =
    [("name", CommentKind::Name), ("author", CommentKind::Author), ("text", CommentKind::Text)];

impl Body {
    /// Its kind, width and number of records.
    fn numbers(self) -> [u64; 3] {
        match self {
            Self::Rows { width, height } => [0, width as u64, height as u64],
            Self::Blocks(count) => [1, 0, count],
            Self::Nodes(count) => [2, 0, count],
        }
    }

    fn records(self, text: &[u64], salt: u64) -> Records {
        let [kind, _, count] = self.numbers();
        let salt = salt.wrapping_add(XxHash3_64::oneshot(&little_endian(text)));
        Records { noun: ["row", "block", "node"][kind as usize], count, salt }
    }
}

fn one_record(noun: &'static str, salt: u64) -> Records {
    Records { noun, count: 0, salt }
}

impl Header {
    pub fn write(out: &mut dyn Write, body: Body, metadata: &Metadata) -> io::Result<Records> {
        let bounds = match body {
            Body::Rows { width, height } => {
                Some(Bounds { width, height, topology: metadata.topology })
            }
            _ => None,
        };
        let labelled = |comment: &Comment| {
            let kind = COMMENT_KINDS.iter().find(|(_, kind)| *kind == comment.kind());
            (kind.map_or("text", |(name, _)| name).to_owned(), comment.text().to_owned())
        };
        let mut json = serde_json::to_vec(&Text {
            rule: metadata.world(bounds).to_string(),
            comments: metadata.comments.iter().map(labelled).collect(),
            grid: metadata.style.map(|(format, style)| (format.to_string(), style.characters())),
            run: metadata.run.clone(),
        })?;
        json.resize(json.len().next_multiple_of(8), b' ');
        let text: Vec<u64> = json.as_chunks().0.iter().copied().map(u64::from_le_bytes).collect();
        if text.len() as u64 > MOST_TEXT_WORDS {
            return Err(io::Error::other("the comments are too long for a snapshot"));
        }

        let [kind, width, count] = body.numbers();
        let (generation, length) = (metadata.generation, text.len() as u64);
        let target = metadata.target.unwrap_or(generation).max(generation);
        let is_as_in_version_1 = metadata.any_rule().as_outer_totalistic().is_some()
            && metadata.world(bounds).tube.is_none();
        let version = if is_as_in_version_1 { 1 } else { VERSION };
        let numbers =
            [u64::from_le_bytes(MAGIC), version, kind, width, count, generation, target, length];
        one_record("header", 0).write(out, 0, &numbers)?;
        let salt = XxHash3_64::oneshot(&little_endian(&numbers));
        one_record("text", salt).write(out, 0, &text)?;
        Ok(body.records(&text, salt))
    }

    /// What belongs in the metadata goes there, but for the rule, which options may override.
    pub fn read(reader: &mut Reader<'_>) -> Result<Self> {
        check_magic_and_version(reader.scanner.peek(16)?)?;
        let mut numbers = [0; 8];
        one_record("header", 0).read(&mut reader.scanner, 0, &mut numbers)?;
        let [_, _, kind, width, count, generation, target, length] = numbers;
        let body = match kind {
            0 if width > 0 && count > 0 => {
                Some(Body::Rows { width: width as usize, height: count as usize })
            }
            1 => Some(Body::Blocks(count)),
            2 => Some(Body::Nodes(count)),
            _ => None,
        };
        let body = body.filter(|_| length <= MOST_TEXT_WORDS && generation <= target);
        let body =
            body.ok_or_else(|| Position::Byte(16).error("the snapshot's header makes no sense"))?;

        let (position, mut words) = (reader.scanner.position(), vec![0; length as usize]);
        let salt = XxHash3_64::oneshot(&little_endian(&numbers));
        one_record("text", salt).read(&mut reader.scanner, 0, &mut words)?;
        let text: Text = serde_json::from_slice(&little_endian(&words))
            .map_err(|_| position.error("expected a JSON object with the snapshot's rule"))?;
        for (name, line) in &text.comments {
            let kind = COMMENT_KINDS.iter().find(|(known, _)| known == name);
            let kind = kind.map_or(CommentKind::Text, |&(_, kind)| kind);
            reader.comments.kept.push(Comment::new(kind, line));
        }
        let metadata = &mut reader.metadata;
        (metadata.generation, metadata.target, metadata.run) = (generation, Some(target), text.run);
        metadata.style = text.grid.and_then(|(format, characters)| {
            let format = if format == "counted" { Format::Counted } else { Format::Text };
            Some((format, Style::from_characters(&characters)?))
        });
        let rule = FileRule { text: text.rule, position };
        Ok(Self { body, rule, records: body.records(&words, salt) })
    }
}

/// These come before any checksum, since a later version may lay out the rest differently.
fn check_magic_and_version(start: &[u8]) -> Result<()> {
    if !MAGIC.starts_with(&start[..start.len().min(8)]) {
        return Err(Position::Byte(0).error(if start.starts_with(&MAGIC[..4]) {
            "the snapshot is damaged: it was probably transferred as text"
        } else {
            "this is not a snapshot, or its first bytes are damaged"
        }));
    }
    match start.as_chunks().0.get(1).copied().map(u64::from_le_bytes) {
        Some(version) if version > VERSION => Err(Position::Byte(8).error(format!(
            "the snapshot has version {version}, which is newer than the version {VERSION} that \
             this swarlife reads; unless it is damaged, a later release opens it"
        ))),
        _ => Ok(()),
    }
}
