//! The words on the screen: the bottom line, which shows keys or a question, and the list of all keys.

use super::session::{Focus, Session};
use swarlife_universe::KnownPattern;
use swarlife_universe::printing::{name_of, printable};

/// The list of keys that `?` shows.
pub const HELP: &str = " Running
   space      run or pause             n        advance one generation
   ] and [    faster and slower        r        rewind to the start

 Looking
   arrows     move (also h j k l)      + and -  zoom in and out
   f          fit the whole world

 Drawing
   mouse      click or drag to draw, or to erase live cells
   d          show or hide the cursor, which the arrows then move
   Enter      draw or erase the cell at the cursor (also x)
   i          insert a pattern by name, such as glider
   1 to 9     choose the state to draw, if the rule has several
   u          undo                     s        save to a file

   q          quit";

/// Returns the bottom line of the screen.
pub fn footer(session: &Session) -> String {
    let text = match (&session.focus, &session.message) {
        (Focus::Help, _) => "Press any key to go back.".to_owned(),
        (Focus::PatternName(typed), _) => {
            let names = KnownPattern::all().map(|it| it.name());
            let prefix = typed.to_lowercase();
            let names: Vec<_> = names.filter(|it| it.starts_with(&prefix)).take(20).collect();
            format!("Pattern to insert: {typed}█  {}", names.join(", "))
        }
        (Focus::FileName { typed, .. }, _) if typed.is_empty() => {
            format!(
                "Save as: █  Enter saves {}, and Esc cancels.",
                name_of(&session.default_file())
            )
        }
        (Focus::FileName { typed, .. }, _) => format!("Save as: {typed}█"),
        (Focus::Replace { path, .. }, _) => {
            format!("{} exists. Replace it?  y yes  n no", name_of(path))
        }
        (Focus::Quit, _) => "Your drawing is not saved. Save it?  y yes  n no  Esc stay".to_owned(),
        (_, Some(message)) => message.clone(),
        _ if session.controls.cursor.is_some() => {
            "click, or arrows and Enter, to draw  space run  u undo  s save  ? keys  q quit"
                .to_owned()
        }
        _ => {
            "space pause  n step  [ ] speed  + - zoom  r rewind  d draw  ? keys  q quit".to_owned()
        }
    };
    format!(" {}", printable(&text))
}
