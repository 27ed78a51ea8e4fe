//! Wolfram's elementary rules, such as `W110`, as two-state rules of the plane.
//!
//! As in Golly, a live cell stays alive, and a dead cell is born as the three cells above it decide.
//! So each generation of a single row is drawn below the one before.

use super::MapRule;
use super::truth::truth_of;
use crate::Error;

/// Returns the rule of the plane that draws elementary rule `number`.
fn rule_of(number: u8) -> MapRule {
    let above = |block: usize| (block & 1) << 2 | block & 2 | block >> 2 & 1;
    MapRule(truth_of(|block| block >> 4 & 1 == 1 || number >> above(block) & 1 == 1))
}

/// Parses `W` and a number. Returns `None` if `text` does not have that form.
pub(super) fn parse(text: &str) -> Option<Result<MapRule, Error>> {
    let digits = text.strip_prefix(['W', 'w'])?;
    if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let reason = match digits.parse::<u8>() {
        Ok(number) if number % 2 == 0 => return Some(Ok(rule_of(number))),
        Ok(_) => "Wolfram's odd rules fill empty space, so only the even ones can be drawn",
        Err(_) => "Wolfram's rules are numbered from 0 to 255",
    };
    Some(Err(Error::Rule { text: text.to_owned(), reason: reason.to_owned() }))
}

#[cfg(test)]
mod tests {
    use crate::{AnyRule, Board, Engine, Naive, Settings};

    #[test]
    fn rule_30_draws_its_rows() {
        let settings = Settings::default().with_any_rule("w30".parse::<AnyRule>().unwrap());
        let mut board = Board::new(7, 4).unwrap();
        board.set(3, 0, true);
        let mut engine = Naive::new(board, &settings).unwrap();
        engine.advance(3).unwrap();
        let drawing = format!("{:?}", engine.board());
        assert_eq!(drawing, "Board 7x4\n...*...\n..***..\n.**..*.\n**.****");
    }
}
