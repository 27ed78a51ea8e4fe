//! The famous patterns and common objects of Life that can be opened by name.

use crate::printing::printable;
use crate::{Builder, Census, Error, Result, Universe};

/// The names, the description and the RLE of each famous pattern. The first name is the main one.
const FAMOUS: [(&[&str], &str, &str); 20] = [
    (&["glider"], "the smallest spaceship, which moves diagonally", "bo$2bo$3o!"),
    (
        &["lwss", "lightweight spaceship"],
        "the lightweight spaceship, which moves sideways",
        "o2bo$4bo$o3bo$b4o!",
    ),
    (&["mwss", "middleweight spaceship"], "the middleweight spaceship", "2bo$o3bo$5bo$o4bo$b5o!"),
    (&["hwss", "heavyweight spaceship"], "the heavyweight spaceship", "2b2o$o4bo$6bo$o5bo$b6o!"),
    (&["block"], "the commonest still life", "2o$2o!"),
    (&["beehive"], "the second commonest still life", "b2o$o2bo$b2o!"),
    (&["eater", "eater 1", "fishhook"], "a still life that swallows gliders", "2o$obo$2bo$2b2o!"),
    (&["blinker"], "the smallest oscillator, of period 2", "3o!"),
    (&["toad"], "an oscillator of period 2", "b3o$3o!"),
    (&["beacon"], "an oscillator of period 2", "2o$o$3bo$2b2o!"),
    (&["pulsar"], "an oscillator of period 3", "xp3_co9nas0san9oczgoldlo0oldlogz1047210127401"),
    (&["pentadecathlon"], "an oscillator of period 15", "2bo4bo$2ob4ob2o$2bo4bo!"),
    (
        &["gosper-gun", "Gosper glider gun", "glider gun", "gun"],
        "Bill Gosper's gun, which emits a glider every 30 generations",
        "24bo$22bobo$12b2o6b2o12b2o$11bo3bo4b2o12b2o$2o8bo5bo3b2o$2o8bo3bob2o4bobo$10bo5bo7bo$11bo3bo$12b2o!",
    ),
    (&["r-pentomino"], "five cells that take 1,103 generations to settle", "b2o$2o$bo!"),
    (&["b-heptomino"], "seven cells that take 148 generations to settle", "ob2o$3o$bo!"),
    (&["pi-heptomino"], "seven cells that take 173 generations to settle", "3o$obo$obo!"),
    (&["diehard"], "seven cells that vanish after 130 generations", "6bo$2o$bo3b3o!"),
    (
        &["acorn"],
        "Charles Corderman's seven cells that take 5,206 generations to settle",
        "bo$3bo$2o2b3o!",
    ),
    (
        &["rabbits"],
        "Andrew Trevorrow's nine cells that take 17,331 generations to settle",
        "o3b3o$3o2bo$bo!",
    ),
    (
        &["block-layer"],
        "Paul Callahan's 5x5 pattern, which leaves a trail of blocks for ever",
        "3obo$o$3b2o$b2obo$obobo!",
    ),
];

/// A pattern of Life that [`Builder::named`] can open by its name.
#[derive(Clone, Copy, Debug)]
pub struct KnownPattern {
    name: &'static str,
    other_names: &'static [&'static str],
    description: Option<&'static str>,
    /// The cells, as RLE or as an apgcode.
    cells: &'static str,
}

/// Returns the letters and digits of `name` in lower case, which is all that counts when names are compared.
fn simplified(name: &str) -> String {
    name.to_lowercase().chars().filter(|it| !matches!(it, ' ' | '-' | '_')).collect()
}

/// Returns whether `name` starts as an apgcode does, such as `xq4_153`.
fn is_apgcode(name: &str) -> bool {
    let number =
        ["xs", "xp", "xq"].iter().find_map(|kind| name.strip_prefix(kind)?.split_once('_'));
    number.is_some_and(|(number, _)| number.parse::<u64>().is_ok()) && !name.contains('.')
}

impl KnownPattern {
    /// Returns the famous patterns, followed by the other objects that have names in a census.
    pub fn all() -> impl Iterator<Item = Self> {
        let famous = FAMOUS.iter().map(|&(names, description, cells)| Self {
            name: names[0],
            other_names: &names[1..],
            description: Some(description),
            cells,
        });
        let listed = famous.clone();
        let objects = Census::named_objects()
            .filter(move |(code, name)| is_apgcode(code) && !listed.clone().any(|it| it.is(name)))
            .map(|(cells, name)| Self { name, other_names: &[], description: None, cells });
        famous.chain(objects)
    }

    /// Returns the pattern's name.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Returns a few words on what the pattern is. For a common object, that is its apgcode.
    pub fn description(&self) -> &'static str {
        self.description.unwrap_or(self.cells)
    }

    /// Returns whether this is one of the few famous patterns, which suit a first look at Life.
    pub fn is_famous(&self) -> bool {
        self.description.is_some()
    }

    /// Returns whether `name` is one of the pattern's names, ignoring case, spaces, hyphens and underscores.
    fn is(&self, name: &str) -> bool {
        let name = simplified(name);
        self.spellings().any(|own| own == name)
    }

    /// Returns each of the pattern's names, in the form in which names are compared.
    fn spellings(&self) -> impl Iterator<Item = String> {
        [&self.name].into_iter().chain(self.other_names).map(|name| simplified(name))
    }

    /// Returns the cells that `name` stands for as the text of a file, if it is a known name or an apgcode.
    #[doc(hidden)]
    pub fn text_of(name: &str) -> Option<&str> {
        Self::all().find(|it| it.is(name)).map(|it| it.cells).or(is_apgcode(name).then_some(name))
    }

    /// Returns the name of the known pattern that the mistyped `name` most likely means, if any is close.
    #[doc(hidden)]
    pub fn nearest(name: &str) -> Option<&'static str> {
        let typed = simplified(name);
        let distance = |own: String| match typed.len() >= 4 && own.starts_with(&typed) {
            true => usize::from(own != typed),
            false => strsim::damerau_levenshtein(&own, &typed),
        };
        let distances =
            Self::all().filter_map(|it| Some((it.spellings().map(distance).min()?, it)));
        let (distance, nearest) = distances.min_by_key(|&(distance, _)| distance)?;
        (distance <= typed.len() / 3).then_some(nearest.name)
    }
}

impl Builder {
    /// Makes a universe with a [known pattern](KnownPattern), such as `glider`, or with the object of an
    /// apgcode, such as `xq4_153`. Case, spaces, hyphens and underscores in a name are ignored.
    pub fn named(self, name: &str) -> Result<Universe> {
        let text = KnownPattern::text_of(name).ok_or_else(|| {
            let guess = KnownPattern::nearest(name).map(|it| format!("; did you mean {it:?}?"));
            Error::Invalid(format!("no pattern is called {name:?}{}", guess.unwrap_or_default()))
        })?;
        self.read(text.as_bytes(), &printable(name))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::printing::grouped;

    #[test]
    fn each_famous_pattern_is_what_its_name_or_description_says() {
        for pattern in KnownPattern::all().filter(KnownPattern::is_famous) {
            let mut universe = Universe::builder().named(pattern.name()).unwrap();
            let found = universe.identify(None, &()).unwrap();
            let says = |number| pattern.description().contains(&format!(" {} ", grouped(number)));
            let is_right = match (&found.apgcode, found.lifespan, &found.emits) {
                (Some(code), _, None) => {
                    Census::name_in_life(code).is_some_and(|name| pattern.is(name))
                }
                (_, Some(lifespan), _) => says(lifespan),
                (.., Some(emits)) => emits.contains_key("xs4_33") || found.period.is_some_and(says),
                _ => false,
            };
            assert!(is_right, "{pattern:?} is {found:?}");
        }
    }

    #[test]
    fn a_name_may_be_spelled_loosely_and_a_near_miss_gets_a_suggestion() {
        assert_eq!(KnownPattern::text_of("R Pentomino"), Some("b2o$2o$bo!"));
        assert_eq!(KnownPattern::text_of("long_boat"), Some("xs7_25ac"));
        assert_eq!(KnownPattern::text_of("xq4_153.rle"), None);
        assert_eq!(
            ["glidr", "gosper", "acron", "board", "x"].map(KnownPattern::nearest),
            [Some("glider"), Some("gosper-gun"), Some("acorn"), None, None]
        );
    }
}
