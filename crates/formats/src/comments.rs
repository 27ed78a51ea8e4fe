//! The comments in a file. They are carried from input to output, but as untrusted text: control
//! characters are replaced, and their total size is limited.

use std::io::{self, Write};

/// A single line of comment from a file. It holds no control characters, so it is safe to print.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Comment {
    kind: CommentKind,
    text: String,
}

/// The subject of a comment: the pattern's name, its author, or anything else.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CommentKind {
    /// The pattern's name.
    Name,
    /// The pattern's author.
    Author,
    /// Free text, such as a description.
    Text,
}

impl Comment {
    /// Creates a comment from `text`, made safe to print. Trailing white space is dropped, and tabs
    /// become spaces. Line breaks, other control characters and the marks that reverse the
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

    /// Returns whether the comment is a name, an author or free text.
    pub fn kind(&self) -> CommentKind {
        self.kind
    }

    /// Returns the text of the comment, without the file's comment mark.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Returns the prefix that shows the comment's kind in formats with only one comment mark:
    /// `"Name: "`, `"Author: "`, or an empty string for free text.
    pub fn label(&self) -> &'static str {
        LABELS.iter().find(|(kind, _)| *kind == self.kind).map_or("", |(_, label)| label)
    }
}

const LABELS: [(CommentKind, &str); 2] =
    [(CommentKind::Name, "Name: "), (CommentKind::Author, "Author: ")];

/// A collector for a file's comments, with a size limit that only a malicious file would reach.
#[derive(Default)]
pub(crate) struct Comments {
    /// The comments that fitted within the limit, in the file's order.
    pub kept: Vec<Comment>,
    /// The memory that all the comments so far would take, including those that were dropped.
    bytes: usize,
}

impl Comments {
    /// The most memory that the kept comments may take.
    pub const MOST_BYTES: usize = 16 << 20;

    /// Adds a comment, unless the size limit has been passed. `line` is the text after the comment
    /// mark. Text that is not UTF-8 is decoded as Windows-1252.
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

    /// Adds a comment whose kind is shown by a label at its start, such as `Name: `. A line with no
    /// label is free text.
    pub fn push_labelled(&mut self, line: &[u8]) {
        let labelled = LABELS.iter().find_map(|&(kind, label)| {
            Some((kind, line.trim_ascii_start().strip_prefix(label.as_bytes())?))
        });
        let (kind, text) = labelled.unwrap_or((CommentKind::Text, line));
        self.push(kind, text);
    }

    /// Returns whether any comments were dropped because of the size limit.
    pub fn overflowed(&self) -> bool {
        self.bytes > Self::MOST_BYTES
    }
}

/// Writes each comment on a line of its own, after the prefix that `mark` returns for it. A very
/// long comment is split over several lines.
pub(crate) fn write(
    out: &mut dyn Write,
    comments: &[Comment],
    mark: impl Fn(&Comment) -> String,
) -> io::Result<()> {
    /// The most characters of a comment to put on one line. Golly would read the end of a line of
    /// over 20,000 bytes as cells.
    const MOST_CHARACTERS: usize = 2000;
    for comment in comments {
        let mut rest = comment.text();
        loop {
            let end = rest.char_indices().nth(MOST_CHARACTERS).map_or(rest.len(), |(at, _)| at);
            let (line, after) = rest.split_at(end);
            writeln!(out, "{}", format!("{}{line}", mark(comment)).trim_end())?;
            rest = after;
            if rest.is_empty() {
                break;
            }
        }
    }
    Ok(())
}
