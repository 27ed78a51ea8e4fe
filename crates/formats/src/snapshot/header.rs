//! The header of a snapshot: eight 64-bit numbers, and then a JSON object with the rule, the
//! comments and other text. Each of the two parts has a checksum.

use super::records::{Records, little_endian};
use crate::error::Result;
use crate::grids::text::Style;
use crate::notation::split_rule;
use crate::options::FileRule;
use crate::reader::Reader;
use crate::rule_lookup::printable;
use crate::{Bounds, Comment, CommentKind, Error, Format, Metadata, Position, ReadOptions};
use serde::{Deserialize, Serialize};
use std::io::{self, Write};
use swarlife_core::{AnyRule, MOST_PLANES, Noise, StateRule, planes_for};
use twox_hash::XxHash3_64;

/// The first bytes of a snapshot. As in PNG, they do not survive a transfer that treats the file as
/// text, so such damage is detected.
pub(crate) const MAGIC: [u8; 8] = *b"\x89SWL\r\n\x1A\n";
/// The newest version of the format. Version 2 differs from version 1 only in that its rule may be
/// of any family, or describe a world that is infinite in only one direction. Version 3 is for
/// rules with more than two states, and adds bit planes and the rule's file. Version 4 is for
/// boards with noise, which an older release would run wrongly.
const VERSION: u64 = 4;
/// The longest JSON object that a header may have, in 64-bit words.
const MOST_TEXT_WORDS: u64 = 16 << 20;

/// The kind and number of the records that follow a snapshot's header.
#[derive(Clone, Copy)]
pub(crate) enum SnapshotBody {
    /// The rows of a bounded board.
    Rows { width: usize, height: usize },
    /// A pattern on the infinite plane, with the given number of 64x64 blocks.
    Blocks(u64),
    /// A quadtree with the given number of nodes.
    Nodes(u64),
}

/// The parts of a snapshot's header that are needed to read the records after it.
pub(crate) struct SnapshotHeader {
    pub body: SnapshotBody,
    pub rule: FileRule,
    pub records: Records,
    /// The number of bit planes that are stored.
    pub planes: usize,
    /// The number of states of the rule that the cells will be under, which the options may replace.
    pub states: usize,
}

/// The JSON object in a snapshot's header. Unknown fields are ignored, so that later releases can
/// add some.
#[derive(Serialize, Deserialize)]
struct HeaderJson {
    rule: String,
    /// The text of the rule's file, if the rule has one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    rule_file: Option<String>,
    /// The number of bit planes, if the rule has more than two states.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    planes: Option<usize>,
    /// The comments, each as the name of its kind and its text.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    comments: Vec<(String, String)>,
    /// The name of the text format that the board came from, and the characters that it used.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    grid: Option<(String, String)>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    run: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    noise: Option<NoiseJson>,
}

/// The settings of random updates and flips, as a snapshot's header stores them.
#[derive(Serialize, Deserialize)]
struct NoiseJson {
    update_probability: f64,
    flip_probability: f64,
    seed: u64,
}

/// The name that the JSON object uses for each kind of comment.
const COMMENT_KINDS: [(&str, CommentKind); 3] =
    [("name", CommentKind::Name), ("author", CommentKind::Author), ("text", CommentKind::Text)];

impl SnapshotBody {
    /// Returns the three header words that describe the body: the code for its kind, the board's
    /// width (0 if there is no board), and the number of records.
    fn numbers(self) -> [u64; 3] {
        match self {
            Self::Rows { width, height } => [0, width as u64, height as u64],
            Self::Blocks(count) => [1, 0, count],
            Self::Nodes(count) => [2, 0, count],
        }
    }

    /// Returns the reader and writer of the body's records. `text` is the header's JSON, and `salt`
    /// is the checksum of the header's numbers. Both go into each record's checksum.
    fn records(self, text: &[u64], salt: u64) -> Records {
        let [kind, _, count] = self.numbers();
        let salt = salt.wrapping_add(XxHash3_64::oneshot(&little_endian(text)));
        Records { noun: ["row", "block", "node"][kind as usize], count, salt }
    }
}

/// Returns the reader and writer of one part of the header, which error messages call `noun`.
fn header_part(noun: &'static str, salt: u64) -> Records {
    Records { noun, count: 0, salt }
}

impl SnapshotHeader {
    /// Writes a header for `body` and `metadata`, and returns the writer of the records that must
    /// follow. It uses the oldest version of the format that it can, so that older releases can read
    /// the file.
    pub fn write(
        out: &mut dyn Write,
        body: SnapshotBody,
        metadata: &Metadata,
    ) -> io::Result<Records> {
        let bounds = match body {
            SnapshotBody::Rows { width, height } => {
                Some(Bounds { width, height, topology: metadata.topology })
            }
            _ => None,
        };
        let labelled = |comment: &Comment| {
            let kind = COMMENT_KINDS.iter().find(|(_, kind)| *kind == comment.kind());
            (kind.map_or("text", |(name, _)| name).to_owned(), comment.text().to_owned())
        };
        let (rule, noise) = (metadata.any_rule(), metadata.noise);
        let mut json = serde_json::to_vec(&HeaderJson {
            rule: metadata.world(bounds).to_string(),
            rule_file: rule.as_many_states().and_then(StateRule::rule_file).map(str::to_owned),
            planes: (rule.states() > 2).then(|| planes_for(rule.states())),
            comments: metadata.comments.iter().map(labelled).collect(),
            grid: metadata.style.map(|(format, style)| (format.to_string(), style.characters())),
            run: metadata.run.clone(),
            noise: noise.has_effect().then_some(NoiseJson {
                update_probability: noise.update_probability(),
                flip_probability: noise.flip_probability(),
                seed: noise.seed(),
            }),
        })?;
        json.resize(json.len().next_multiple_of(8), b' ');
        let text: Vec<u64> = json.as_chunks().0.iter().copied().map(u64::from_le_bytes).collect();
        if text.len() as u64 > MOST_TEXT_WORDS {
            return Err(io::Error::other("the comments are too long for a snapshot"));
        }

        let [kind, width, count] = body.numbers();
        let (generation, length) = (metadata.generation, text.len() as u64);
        let target = metadata.target.unwrap_or(generation).max(generation);
        let version = match rule {
            _ if rule.states() > 2 => 3,
            _ if noise.has_effect() => 4,
            AnyRule::OuterTotalistic(_) if metadata.world(bounds).tube.is_none() => 1,
            _ => 2,
        };
        let numbers =
            [u64::from_le_bytes(MAGIC), version, kind, width, count, generation, target, length];
        header_part("header", 0).write(out, 0, &numbers)?;
        let salt = XxHash3_64::oneshot(&little_endian(&numbers));
        header_part("text", salt).write(out, 0, &text)?;
        Ok(body.records(&text, salt))
    }

    /// Reads and checks a header, and stores its metadata and comments in `reader`. The rule is
    /// returned unparsed instead, because the options may override it. One with more than two states
    /// is also stored in `reader`, unless they do, so that no rule file on this machine replaces it.
    pub fn read(reader: &mut Reader<'_>) -> Result<Self> {
        check_magic_and_version(reader.scanner.peek(16)?)?;
        let mut numbers = [0; 8];
        header_part("header", 0).read(&mut reader.scanner, 0, &mut numbers)?;
        let [_, version, kind, width, count, generation, target, length] = numbers;
        let body = match kind {
            0 if width > 0 && count > 0 => {
                Some(SnapshotBody::Rows { width: width as usize, height: count as usize })
            }
            1 => Some(SnapshotBody::Blocks(count)),
            2 => Some(SnapshotBody::Nodes(count)),
            _ => None,
        };
        let body = body.filter(|_| length <= MOST_TEXT_WORDS && generation <= target);
        let body =
            body.ok_or_else(|| Position::Byte(16).error("the snapshot's header makes no sense"))?;

        let (position, mut words) = (reader.scanner.position(), vec![0; length as usize]);
        let salt = XxHash3_64::oneshot(&little_endian(&numbers));
        header_part("text", salt).read(&mut reader.scanner, 0, &mut words)?;
        let text: HeaderJson = serde_json::from_slice(&little_endian(&words))
            .map_err(|_| position.error("expected a JSON object with the snapshot's rule"))?;
        for (name, line) in &text.comments {
            let kind = COMMENT_KINDS.iter().find(|(known, _)| known == name);
            let kind = kind.map_or(CommentKind::Text, |&(_, kind)| kind);
            reader.comments.kept.push(Comment::new(kind, line));
        }
        let metadata = &mut reader.metadata;
        metadata.generation = generation;
        metadata.target = Some(target);
        metadata.run = text.run;
        if let Some(NoiseJson { update_probability, flip_probability, seed }) = text.noise {
            metadata.noise = (Noise::default().with_seed(seed))
                .with_update_probability(update_probability)
                .and_then(|noise| noise.with_flip_probability(flip_probability))
                .map_err(|error| position.error(error.to_string()))?;
        }
        metadata.style = text.grid.and_then(|(format, characters)| {
            let format = if format == "counted" { Format::Counted } else { Format::Text };
            Some((format, Style::from_characters(&characters)?))
        });
        let mut rule = FileRule { text: text.rule, position };
        let planes = if version == 3 { text.planes } else { Some(1) };
        let planes = planes.filter(|planes| (1..=MOST_PLANES).contains(planes));
        let planes = planes.ok_or_else(|| position.error("expected from 1 to 9 bit planes"))?;
        let mut states = reader.options.states_of_given_rule();
        if version == 3 {
            let own_name = text.rule_file.as_deref().and_then(AnyRule::name_in_rule_file);
            // A rule file may give its rule any name, even one with a colon.
            let name = own_name.unwrap_or(split_rule(&rule.text).0).to_owned();
            if let Some(suffix) = rule.text.strip_prefix(&name) {
                rule.text = suffix.to_owned();
            }
            if reader.options.given_rule().is_none() {
                let own = parse_own_rule(&name, text.rule_file.as_deref(), reader.options);
                states = reader.settled_rule.insert(own.map_err(|it| rule.refusal(it))?).states();
            }
        }
        Ok(Self { body, rule, records: body.records(&words, salt), planes, states })
    }
}

/// Returns the rule with more than two states that a snapshot calls `name`, and for which it may hold a
/// `rule_file`. Fails if `options` do not accept such a rule.
fn parse_own_rule(name: &str, rule_file: Option<&str>, options: &ReadOptions) -> Result<AnyRule> {
    if !options.looks_up_rules() {
        return Err(Error::new(format!(
            "rule {name:?}: it has more than two states, and such rules are not supported here"
        )));
    }
    let rule = rule_file.map_or_else(|| name.parse(), |text| AnyRule::from_rule_file(text, name));
    rule.map_err(|error| Error::new(printable(error)))
}

/// Checks the magic bytes and the version in `start`, the first 16 bytes of a file. This comes
/// before any checksum, since a later version may lay out the rest differently.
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
