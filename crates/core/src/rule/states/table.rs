//! Reads the `@TABLE` section of a rule file, and expands its variables and symmetries into a plain list
//! of lines. [`matcher`](super::matcher) then turns that list into something quick to run.

use super::sections::{LineError, NumberedLine, parse_state_count, setting};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// The most lines that a table may have once its bound variables and symmetries are expanded.
const MOST_LINES: usize = 1 << 19;

/// The neighbourhoods of a table. Each has its name, the places in a 3x3 block of the neighbours in the
/// order that a line lists them, and its symmetries besides `none` and `permute`.
const NEIGHBOURHOODS: [(&str, &[usize], &[&str]); 4] = [
    ("vonNeumann", &[1, 5, 7, 3], &["rotate4", "rotate4reflect", "reflect_horizontal"]),
    (
        "Moore",
        &[1, 2, 5, 8, 7, 6, 3, 0],
        &["rotate4", "rotate8", "rotate4reflect", "rotate8reflect", "reflect_horizontal"],
    ),
    ("hexagonal", &[1, 5, 8, 7, 3, 0], &["rotate2", "rotate3", "rotate6", "rotate6reflect"]),
    ("oneDimensional", &[3, 5], &["reflect"]),
];

/// The index of a set of states in [`RuleTable::sets`]. Set 0 has every state.
pub(crate) type SetId = u32;

/// One line of a table, without variables or symmetries.
pub(crate) struct TableLine {
    /// The states that each cell of a 3x3 block may have, in reading order.
    pub inputs: [SetId; 9],
    pub output: u8,
}

/// A table in which the first line that matches a block gives the next state. If no line matches, the
/// cell stays as it is.
#[derive(Default)]
pub(crate) struct RuleTable {
    pub states: usize,
    /// The sets of states that the lines refer to, each sorted.
    pub sets: Vec<Vec<u8>>,
    pub lines: Vec<TableLine>,
    /// The places in a 3x3 block of the neighbours, in the order that the file lists them.
    pub(super) places: &'static [usize],
}

/// The state of reading a table line by line. Each error of its methods is the reason for refusal.
#[derive(Default)]
struct TableReader<'a> {
    table: RuleTable,
    /// The index in [`NEIGHBOURHOODS`] of the table's neighbourhood.
    neighbourhood: Option<usize>,
    symmetry: Option<&'static str>,
    /// The values of each variable, in the order in which they are listed.
    variables: FxHashMap<&'a str, Vec<u8>>,
    set_ids: FxHashMap<Vec<u8>, SetId>,
}

impl RuleTable {
    /// Parses the `lines` of a section whose heading is on line `start`.
    pub(super) fn parse(start: usize, lines: &[NumberedLine<'_>]) -> Result<Self, LineError> {
        let mut reader = TableReader::default();
        for &(at, line) in lines {
            reader.read(line).map_err(|reason| (at, reason))?;
        }
        reader.check_settings().map_err(|reason| (start, reason))?;
        Ok(reader.table)
    }
}

/// Returns the words of a line, which commas, spaces, braces and equals signs divide.
fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split(|it: char| it.is_whitespace() || ",={}".contains(it)).filter(|word| !word.is_empty())
}

impl<'a> TableReader<'a> {
    fn read(&mut self, line: &'a str) -> Result<(), String> {
        if let Some(value) = setting(line, "n_states").filter(|_| self.table.states == 0) {
            self.table.states = parse_state_count(value)?;
            self.set_id((0..self.table.states).map(|state| state as u8).collect());
        } else if let Some(value) =
            setting(line, "neighborhood").filter(|_| self.neighbourhood.is_none())
        {
            let index = NEIGHBOURHOODS.iter().position(|it| it.0.eq_ignore_ascii_case(value));
            let names = NEIGHBOURHOODS.map(|it| it.0).join(", ");
            let index = index.ok_or(format!("expected one of {names}, found {value:?}"))?;
            self.neighbourhood = Some(index);
            self.table.places = NEIGHBOURHOODS[index].1;
        } else if let Some(value) = setting(line, "symmetries") {
            let index = self.neighbourhood.ok_or("symmetries must come after neighborhood")?;
            let (name, _, own) = NEIGHBOURHOODS[index];
            let known = [&["none", "permute"], own].concat();
            self.symmetry = known.iter().copied().find(|it| it.eq_ignore_ascii_case(value));
            if self.symmetry.is_none() {
                return Err(format!(
                    "{name} has the symmetries {}, not {value:?}",
                    known.join(", ")
                ));
            }
        } else {
            self.check_settings()?;
            return match line
                .strip_prefix("var")
                .filter(|rest| rest.starts_with(char::is_whitespace))
            {
                Some(definition) => self.define(definition),
                None => self.add_line(line),
            };
        }
        Ok(())
    }

    fn check_settings(&self) -> Result<(), String> {
        if self.table.states == 0 || self.symmetry.is_none() {
            return Err(
                "a table must start by setting n_states, neighborhood and symmetries".to_owned()
            );
        }
        Ok(())
    }

    /// Returns the states that `word` stands for: the values of a variable, or one state.
    fn values(&self, word: &str) -> Result<Vec<u8>, String> {
        match (self.variables.get(word), word.parse::<usize>()) {
            (Some(values), _) => Ok(values.clone()),
            (_, Ok(state)) if state < self.table.states => Ok(vec![state as u8]),
            (_, Ok(state)) => {
                Err(format!("state {state} is beyond the rule's {} states", self.table.states))
            }
            _ => Err(format!("{word:?} is neither a state nor a variable that has been defined")),
        }
    }

    /// Reads a definition such as `a={0,1,b}`.
    fn define(&mut self, definition: &'a str) -> Result<(), String> {
        let mut words = words(definition);
        let name = words.next().unwrap_or_default();
        let (mut values, mut is_listed) = (Vec::new(), [false; 256]);
        for word in words {
            // A repeated value could only give lines that an earlier one hides.
            let is_new = |&state: &u8| !std::mem::replace(&mut is_listed[usize::from(state)], true);
            values.extend(self.values(word)?.into_iter().filter(is_new));
        }
        if values.is_empty() {
            return Err("expected a variable with at least one value, as in var a={0,1}".to_owned());
        }
        self.variables.insert(name, values);
        Ok(())
    }

    /// Returns the identifier of the set of these `states`, and adds the set if it is new.
    fn set_id(&mut self, mut states: Vec<u8>) -> SetId {
        states.sort_unstable();
        *self.set_ids.entry(states).or_insert_with_key(|states| {
            self.table.sets.push(states.clone());
            self.table.sets.len() as SetId - 1
        })
    }

    /// Reads a transition, and adds a line for each value of its bound variables and each symmetry.
    fn add_line(&mut self, line: &'a str) -> Result<(), String> {
        let inputs = self.table.places.len() + 1;
        let mut fields: Vec<&str> = words(line).collect();
        let allows_digits =
            self.table.states <= 10 && self.variables.is_empty() && !line.contains(',');
        if allows_digits && fields.first().is_some_and(|it| it.len() > inputs && it.is_ascii()) {
            fields = (0..=inputs).map(|at| &fields[0][at..=at]).collect();
        }
        let Some(fields) = fields.get(..=inputs) else {
            return Err(format!(
                "expected {inputs} inputs and an output, found {} entries",
                fields.len()
            ));
        };
        let values: Vec<Vec<u8>> =
            fields.iter().map(|it| self.values(it)).collect::<Result<_, _>>()?;

        // A variable that is used twice is bound to one value at a time.
        let is_repeated = |name: &&str| fields.iter().filter(|other| *other == name).count() > 1;
        let named = fields.iter().copied().zip(&values);
        let bound: BTreeMap<&str, &Vec<u8>> = named.filter(|(name, _)| is_repeated(name)).collect();
        if values[inputs].len() > 1 && !bound.contains_key(fields[inputs]) {
            return Err(format!("the output {} must also be one of the inputs", fields[inputs]));
        }
        let too_many =
            || format!("with its variables and symmetries, the table has over {MOST_LINES} lines");
        let count =
            bound.values().fold(1, |count: usize, values| count.saturating_mul(values.len()));
        if count > MOST_LINES {
            return Err(too_many());
        }
        let mut sets: Vec<SetId> = values.iter().map(|it| self.set_id(it.clone())).collect();
        for mut choice in 0..count {
            // As in Golly, the first name in the alphabet changes fastest.
            for (name, values) in &bound {
                let set = self.set_id(vec![values[choice % values.len()]]);
                (0..=inputs).filter(|&at| fields[at] == *name).for_each(|at| sets[at] = set);
                choice /= values.len();
            }
            let output = self.table.sets[sets[inputs] as usize][0];
            for ring in arrangements(&sets[1..inputs], self.symmetry.unwrap_or("none")) {
                let mut block = [0; 9];
                block[4] = sets[0];
                self.table.places.iter().zip(ring).for_each(|(&place, set)| block[place] = set);
                self.table.lines.push(TableLine { inputs: block, output });
            }
            if self.table.lines.len() > MOST_LINES {
                return Err(too_many());
            }
        }
        Ok(())
    }
}

/// Returns the distinct arrangements that `symmetry` allows of the neighbours in `ring`, which go
/// clockwise from the north.
fn arrangements(ring: &[SetId], symmetry: &str) -> Vec<Vec<SetId>> {
    let count = ring.len();
    let turns = match symmetry.strip_prefix("rotate") {
        Some(rest) => usize::from(rest.as_bytes()[0] - b'0'),
        None if symmetry == "permute" => return permutations(ring),
        // Swapping two neighbours is the same as turning them by half.
        None if symmetry == "reflect" => 2,
        None => 1,
    };
    let mut all = Vec::new();
    for shift in (0..count).step_by(count / turns) {
        all.push((0..count).map(|at| ring[(at + shift) % count]).collect());
        if symmetry.contains("reflect") {
            all.push((0..count).map(|at| ring[(count - at + shift) % count]).collect());
        }
    }
    all.sort_unstable();
    all.dedup();
    all
}

/// Returns the distinct orders of `items`.
fn permutations(items: &[SetId]) -> Vec<Vec<SetId>> {
    if items.is_empty() {
        return vec![Vec::new()];
    }
    let mut all = Vec::new();
    for (at, last) in items.iter().enumerate().filter(|(at, item)| !items[..*at].contains(item)) {
        for mut order in permutations(&[&items[..at], &items[at + 1..]].concat()) {
            order.push(*last);
            all.push(order);
        }
    }
    all
}
