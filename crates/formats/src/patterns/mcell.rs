//! MCell's files, for rules of its Life family: settings on `#` lines, and runs on `#L` lines.

use super::LONGEST_LINE;
use super::rle_body::{RunDecoder, StateMeaning};
use crate::canvas::Placement;
use crate::error::Result;
use crate::options::FileRule;
use crate::reader::Reader;
use crate::{Cells, CommentKind, Position, Suggestion};

/// The rule and the board that an MCell file's `#` lines have stated so far.
#[derive(Default)]
struct McellSettings {
    rule: Option<FileRule>,
    /// The board's size as the text `WxH`, and the position of its line.
    board: Option<(String, Position)>,
    /// Whether the board is a torus.
    wraps: bool,
}

/// Reads a whole MCell file, and returns its cells in their world.
pub(crate) fn read(reader: &mut Reader<'_>) -> Result<Cells> {
    let (mut settings, mut line) = (McellSettings::default(), Vec::new());
    let (mut decoder, mut canvas) = (RunDecoder::new(StateMeaning::Ages, (0, 0)), None);
    while let Some(position) = reader.scanner.read_line(&mut line, LONGEST_LINE)? {
        let text = line.trim_ascii();
        let (key, value) = key_and_value(text);
        let setting = String::from_utf8_lossy(&value[..value.len().min(200)]);
        let setting = setting.trim_start().trim_start_matches([':', '=']).trim().to_owned();
        match key {
            b"#L" => {
                let canvas = match &mut canvas {
                    Some(canvas) => canvas,
                    None => canvas
                        .insert(reader.canvas(settings.take_rule().as_ref(), Placement::Middle)?),
                };
                let start = line.trim_ascii_end().len() - value.len();
                decoder.read_line_of_runs(value, position.after(&line, start), canvas)?;
            }
            b"#D" => reader.comments.push(CommentKind::Text, value),
            b"#GAME" | b"#RULE" | b"#GOLLY" | b"#BOARD" | b"#WRAP" if canvas.is_some() => {
                return Err(
                    position.error("expected the rule and the board before the first cells")
                );
            }
            b"#GAME"
                if !setting.eq_ignore_ascii_case("Life")
                    && reader.options.given_rule().is_none() =>
            {
                let error = position.error(format!(
                    "of MCell's families of rules only Life is supported, and this is {setting:?}"
                ));
                return Err(
                    error.suggest("to run its cells under another rule", [Suggestion::Rule])
                );
            }
            b"#RULE" | b"#GOLLY" => settings.rule = Some(FileRule { text: setting, position }),
            b"#BOARD" => settings.board = Some((setting, position)),
            b"#WRAP" => settings.wraps = setting == "1",
            // The other settings are about speed and colours.
            [] | [b'#', ..] => {}
            _ => return Err(position.expected("a line that starts with #", text)),
        }
    }
    let Some(mut canvas) = canvas else {
        return reader.scanner.expected("cells on a line that starts with #L");
    };
    decoder.finish(&mut reader.scanner, &mut canvas)?;
    canvas.finish()
}

/// Splits a line into its key, such as `#RULE`, and the rest. A key that affects the cells is
/// recognised in any case and with no space after it, so that its line is never passed over.
fn key_and_value(line: &[u8]) -> (&[u8], &[u8]) {
    let starts =
        |key: &str| line.get(..key.len()).is_some_and(|it| it.eq_ignore_ascii_case(key.as_bytes()));
    let keys = ["#GAME", "#RULE", "#GOLLY", "#BOARD", "#WRAP", "#Life", "#L"];
    match keys.into_iter().find(|key| starts(key)) {
        Some(key) => (key.as_bytes(), &line[key.len()..]),
        None => line.split_at(line.iter().position(u8::is_ascii_whitespace).unwrap_or(line.len())),
    }
}

impl McellSettings {
    /// Removes the rule and the board from these settings, and returns them as one rule in Golly's
    /// notation, such as `Life:T100,80`. A rule that has a suffix keeps its own. Returns `None` if
    /// the file stated neither.
    fn take_rule(&mut self) -> Option<FileRule> {
        let Some((size, position)) = self.board.take() else { return self.rule.take() };
        let (name, position) = self
            .rule
            .take()
            .map_or(("Life".to_owned(), position), |rule| (rule.text, rule.position));
        let letter = if self.wraps { 'T' } else { 'P' };
        let text = if name.contains(':') {
            name
        } else {
            format!("{name}:{letter}{}", size.replace(['x', 'X'], ","))
        };
        Some(FileRule { text, position })
    }
}
