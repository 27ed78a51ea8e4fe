//! MCell's files, which have settings on `#` lines, and runs on `#L` lines.

use super::LONGEST_LINE;
use super::rle_body::{MCELL_PREFIX, RunDecoder};
use super::states::{StateMeaning, StatesSeen, settle_rule};
use crate::canvas::{Canvas, Placement};
use crate::error::Result;
use crate::options::FileRule;
use crate::reader::Reader;
use crate::{Cells, CommentKind, Error, Position, Suggestion};

/// The start of the table that MCell calls HistoricalLife, which is LifeHistory. A table that goes on
/// after this is its extended form, which numbers the states differently.
const HISTORICAL_LIFE: &str = "1,0,1,0,0,0,1,0,0,0,0,0,0,2,2,1,1,2,2,2,2,2,0,2,2,2,1,2,2,2,2,2";

/// The rule and the board that an MCell file's `#` lines have stated so far.
#[derive(Default)]
struct McellSettings {
    /// The family of rules, unless it is Life, and the position of its line.
    other_family: Option<(String, Position)>,
    /// The last rule that was stated.
    rule: Option<FileRule>,
    /// The first rule that was stated, and whether it was on a `#GOLLY` line. Outside the Life family
    /// this is the one that counts, since a table may take several `#RULE` lines.
    first_rule: Option<(FileRule, bool)>,
    /// The board's size as the text `WxH`, and the position of its line.
    board: Option<(String, Position)>,
    /// Whether the board is a torus.
    wraps: bool,
}

/// Reads a whole MCell file, and returns its cells in their world.
pub(crate) fn read(reader: &mut Reader<'_>) -> Result<Cells> {
    let (mut settings, mut line) = (McellSettings::default(), Vec::new());
    let mut body = None;
    while let Some(position) = reader.scanner.read_line(&mut line, LONGEST_LINE)? {
        let text = line.trim_ascii();
        let (key, value) = key_and_value(text);
        let setting = String::from_utf8_lossy(&value[..value.len().min(200)]);
        let setting = setting.trim_start().trim_start_matches([':', '=']).trim().to_owned();
        match key {
            b"#L" => {
                let (decoder, canvas) = match &mut body {
                    Some(body) => body,
                    None => body.insert(std::mem::take(&mut settings).start_body(reader)?),
                };
                let start = line.trim_ascii_end().len() - value.len();
                decoder.read_line_of_runs(value, position.after(&line, start), canvas)?;
            }
            b"#D" => reader.comments.push(CommentKind::Text, value),
            b"#GAME" | b"#RULE" | b"#GOLLY" | b"#BOARD" | b"#WRAP" if body.is_some() => {
                return Err(
                    position.error("expected the rule and the board before the first cells")
                );
            }
            b"#GAME" if !setting.eq_ignore_ascii_case("Life") => {
                if !reader.options.looks_up_rules() && reader.options.given_rule().is_none() {
                    return Err(unsupported_family("only Life is", &setting, position));
                }
                settings.other_family = Some((setting, position));
            }
            b"#RULE" | b"#GOLLY" => {
                let rule = FileRule { text: setting, position };
                settings.first_rule.get_or_insert((rule.clone(), key == b"#GOLLY"));
                settings.rule = Some(rule);
            }
            b"#BOARD" => settings.board = Some((setting, position)),
            b"#WRAP" => settings.wraps = setting == "1",
            // The other settings are about speed and colours.
            [] | [b'#', ..] => {}
            _ => return Err(position.expected("a line that starts with #", text)),
        }
    }
    let Some((decoder, mut canvas)) = body else {
        return reader.scanner.expected("cells on a line that starts with #L");
    };
    decoder.finish(&mut reader.scanner, &mut canvas)?;
    decoder.seen.check(reader.metadata.any_rule().states())?;
    canvas.finish()
}

/// Returns the error for a `family` of rules that cannot be run. `supported` names those that can,
/// and ends in a verb.
fn unsupported_family(supported: &str, family: &str, position: Position) -> Error {
    position
        .error(format!(
            "of MCell's families of rules {supported} supported, and this is {family:?}"
        ))
        .suggest("to run its cells under another rule", [Suggestion::Rule])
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
    /// Chooses the world from these settings, and returns a decoder and a destination for the cells.
    fn start_body<'a>(mut self, reader: &mut Reader<'a>) -> Result<(RunDecoder, Canvas<'a>)> {
        let mut is_extended_history = false;
        if let Some((family, position)) = &self.other_family
            && reader.options.looks_up_rules()
        {
            self.rule = Some(match self.first_rule.take() {
                Some((rule, _)) if rule.text.starts_with(HISTORICAL_LIFE) => {
                    is_extended_history = rule.text[HISTORICAL_LIFE.len()..].starts_with(',');
                    FileRule { text: "LifeHistory".to_owned(), ..rule }
                }
                Some((rule, is_for_golly))
                    if is_for_golly
                        || ["Generations", "Larger than Life"]
                            .iter()
                            .any(|it| family.eq_ignore_ascii_case(it)) =>
                {
                    rule
                }
                _ => {
                    let supported =
                        "only Life, Generations, Larger than Life and a rule on a #GOLLY line are";
                    return Err(unsupported_family(supported, family, *position));
                }
            });
            settle_rule(reader, self.rule.as_ref(), None, &StatesSeen::default())?;
        }
        let canvas = reader.canvas(self.take_rule().as_ref(), Placement::Middle)?;
        let has_many = reader.metadata.any_rule().states() > 2;
        let states = if has_many { StateMeaning::Many } else { StateMeaning::Ages };
        let mut decoder = RunDecoder::new(states, MCELL_PREFIX, (0, 0));
        if is_extended_history {
            decoder.renumber = |state| match state {
                3 => 5,
                5 => 3,
                8 => 4,
                other => other,
            };
        }
        Ok((decoder, canvas))
    }

    /// Removes the rule and the board from these settings, and returns them as one rule in Golly's
    /// notation, such as `Life:T100,80`. A rule that has a suffix keeps its own. Returns `None` if
    /// the file stated neither.
    fn take_rule(&mut self) -> Option<FileRule> {
        let Some((size, position)) = self.board.take() else { return self.rule.take() };
        let (name, position) = self
            .rule
            .take()
            .map_or(("B3/S23".to_owned(), position), |rule| (rule.text, rule.position));
        let letter = if self.wraps { 'T' } else { 'P' };
        let text = if name.contains(':') {
            name
        } else {
            format!("{name}:{letter}{}", size.replace(['x', 'X'], ","))
        };
        Some(FileRule { text, position })
    }
}
