//! The common names of rules.

/// Pairs of a rule's common name and its B/S spelling.
pub(super) const NAMES: &[(&str, &str)] = &[
    ("Life", "B3/S23"),
    ("Conway's Life", "B3/S23"),
    ("Conway", "B3/S23"),
    ("Game of Life", "B3/S23"),
    ("Conway's Game of Life", "B3/S23"),
    ("HighLife", "B36/S23"),
    ("Day & Night", "B3678/S34678"),
    ("Seeds", "B2/S"),
    ("Life without Death", "B3/S012345678"),
    ("Replicator", "B1357/S1357"),
    ("Fredkin", "B1357/S02468"),
    ("34 Life", "B34/S34"),
    ("Diamoeba", "B35678/S5678"),
    ("2x2", "B36/S125"),
    ("Morley", "B368/S245"),
    ("Anneal", "B4678/S35678"),
    ("Maze", "B3/S12345"),
    ("Mazectric", "B3/S1234"),
    ("Coral", "B3/S45678"),
    ("Amoeba", "B357/S1358"),
    ("DryLife", "B37/S23"),
    ("Pedestrian Life", "B38/S23"),
    ("EightLife", "B3/S238"),
    ("HoneyLife", "B38/S238"),
    ("Long Life", "B345/S5"),
    ("Gnarl", "B1/S1"),
    ("Serviettes", "B234/S"),
    ("Coagulations", "B378/S235678"),
    ("Assimilation", "B345/S4567"),
    ("Stains", "B3678/S235678"),
    ("Walled Cities", "B45678/S2345"),
    ("Pseudo Life", "B357/S238"),
    ("Vote", "B5678/S45678"),
    ("Flock", "B3/S12"),
    ("Live Free or Die", "B2/S0"),
    ("Move", "B368/S245"),
    ("AntiLife", "B0123478/S01234678"),
    ("InverseLife", "B0123478/S34678"),
    ("DotLife", "B3/S023"),
    ("LowLife", "B3/S13"),
    ("LowDeath", "B368/S238"),
    ("DrighLife", "B367/S23"),
    ("IronLife", "B36/S238"),
    ("SnowLife", "B3/S1237"),
    ("HighFlock", "B36/S12"),
    ("Bacteria", "B34/S456"),
    ("Gems", "B3457/S4568"),
    ("Gems Minor", "B34578/S456"),
    ("Holstein", "B35678/S4678"),
    ("Iceballs", "B25678/S5678"),
    ("H-trees", "B1/S012345678"),
    ("Maze with Mice", "B37/S12345"),
    ("Mazectric with Mice", "B37/S1234"),
    ("Electrified Maze", "B45/S12345"),
    ("Corrosion of Conformity", "B3/S124"),
    ("Persian Rug", "B234/S"),
    ("Plow World", "B378/S012345678"),
    ("Slow Blob", "B367/S125678"),
    ("Vote 4/5", "B4678/S35678"),
    ("Hexagonal Life", "B2/S34H"),
    ("Just Friends", "B2-a/S12"),
    ("tlife", "B3/S2-i34q"),
    ("tHighLife", "B36/S2-i34q"),
    ("tDryLife", "B37/S2-i34q"),
    ("LeapLife", "B2n3/S23-q"),
    ("Salad", "B2i34c/S2-i3"),
    ("Goat Flock", "B2in3/S123a"),
    ("Snowflakes", "B2ci3ai4c8/S02ae3eijkq4iz5ar6i7e"),
    ("Conway++", "B3/S234c"),
    ("Conway--", "B3/S2-ei3"),
];

/// Pairs of a Larger than Life rule's common name and its spelling.
const LARGER_THAN_LIFE: &[(&str, &str)] = &[
    ("Bosco", "R5,C0,M1,S34..58,B34..45,NM"),
    ("Bosco's rule", "R5,C0,M1,S34..58,B34..45,NM"),
    ("Bugs", "R5,C0,M1,S34..58,B34..45,NM"),
    ("Globe", "R8,C0,M0,S163..223,B74..252,NM"),
    ("Waffle", "R7,C0,M1,S100..200,B75..170,NM"),
];

/// Returns the B/S spelling of the rule called `name`, or `None` if no rule has that name.
pub(super) fn look_up(name: &str) -> Option<&'static str> {
    find(NAMES, name)
}

/// Returns the spelling of the Larger than Life rule called `name`, or `None` if none has that name.
pub(super) fn look_up_larger_than_life(name: &str) -> Option<&'static str> {
    find(LARGER_THAN_LIFE, name)
}

/// Returns the spelling that `names` pairs with `name`.
fn find(names: &[(&str, &'static str)], name: &str) -> Option<&'static str> {
    let wanted = significant_characters(name);
    // Every rule that is parsed comes through here, so most names are ruled out without allocating.
    let initial = wanted.get(..1)?;
    (names.iter().filter(|(known, _)| known[..1].eq_ignore_ascii_case(initial)))
        .find(|(known, _)| significant_characters(known) == wanted)
        .map(|&(_, rule)| rule)
}

/// Returns the characters that tell `name` from other names, in lower case and with `and` for `&`.
///
/// Spaces and apostrophes are dropped, and so is a hyphen or an underscore that joins two words.
/// Any other punctuation is kept, since `Conway--` is a different rule from `Conway`.
pub(super) fn significant_characters(name: &str) -> String {
    let name = name.to_lowercase().replace('&', "and").replace([' ', '\'', '’'], "");
    let joins_words = |at: usize| {
        name[..at].ends_with(char::is_alphanumeric)
            && name[at + 1..].starts_with(char::is_alphanumeric)
    };
    name.char_indices()
        .filter(|&(at, character)| !(matches!(character, '-' | '_') && joins_words(at)))
        .map(|(_, character)| character)
        .collect()
}
