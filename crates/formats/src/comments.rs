//! Comments, which are kept from file to file but never trusted.

use std::io::{self, Write};

/// One line of comment. It holds no control characters, so it is safe to print.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Comment {
    kind: CommentKind,
    text: String,
}

/// What a comment is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CommentKind {
    /// The pattern's name.
    Name,
    /// Who made it.
    Author,
    /// Anything else.
    Text,
}

impl Comment {
    /// Tabs become spaces. Line breaks, other control characters and the marks that reverse the
    /// direction of text become U+FFFD.
    pub fn new(kind: CommentKind, text: &str) -> Self {
        let harmless = |character: char| match character {
            '\t' => ' ',
            '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}' => char::REPLACEMENT_CHARACTER,
            _ if character.is_control() => char::REPLACEMENT_CHARACTER,
            _ => character,
        };
        Self { kind, text: text.trim_end().chars().map(harmless).collect() }
    }

    /// What it is about.
    pub fn kind(&self) -> CommentKind {
        self.kind
    }

    /// Its text, without the file's comment mark.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The label that tells its kind in formats with only one comment mark.
    pub fn label(&self) -> &'static str {
        LABELS.iter().find(|(kind, _)| *kind == self.kind).map_or("", |(_, label)| label)
    }
}

const LABELS: [(CommentKind, &str); 2] =
    [(CommentKind::Name, "Name: "), (CommentKind::Author, "Author: ")];

/// Collects a file's comments, up to a limit that only a malicious file would reach.
#[derive(Default)]
pub(crate) struct Comments {
    pub kept: Vec<Comment>,
    bytes: usize,
}

impl Comments {
    pub const MOST_BYTES: usize = 16 << 20;

    /// `line` is what follows the comment mark. Text that is not UTF-8 is taken as Windows-1252.
    pub fn push(&mut self, kind: CommentKind, line: &[u8]) {
        self.bytes = self.bytes.saturating_add(size_of::<Comment>() + line.len());
        if !self.overflowed() {
            let line = line.strip_prefix(b" ").unwrap_or(line);
            let decoded = str::from_utf8(line).map_or_else(
                |_| encoding_rs::WINDOWS_1252.decode_without_bom_handling(line).0,
                Into::into,
            );
            self.kept.push(Comment::new(kind, &decoded));
        }
    }

    /// Like `push`, with the kind told by a label such as `Name: `.
    pub fn push_labelled(&mut self, line: &[u8]) {
        let labelled = LABELS.iter().find_map(|&(kind, label)| {
            Some((kind, line.trim_ascii_start().strip_prefix(label.as_bytes())?))
        });
        let (kind, text) = labelled.unwrap_or((CommentKind::Text, line));
        self.push(kind, text);
    }

    pub fn overflowed(&self) -> bool {
        self.bytes > Self::MOST_BYTES
    }
}

/// Writes each comment after the mark that `mark` gives it.
pub(crate) fn write(
    out: &mut dyn Write,
    comments: &[Comment],
    mark: impl Fn(&Comment) -> String,
) -> io::Result<()> {
    /// Golly would read the end of a line of over 20,000 bytes as cells.
    const MOST_CHARACTERS: usize = 2000;
    for comment in comments {
        let mut rest = comment.text();
        loop {
            let (line, after) = rest.split_at(
                rest.char_indices().nth(MOST_CHARACTERS).map_or(rest.len(), |(at, _)| at),
            );
            writeln!(out, "{}", format!("{}{line}", mark(comment)).trim_end())?;
            rest = after;
            if rest.is_empty() {
                break;
            }
        }
    }
    Ok(())
}
