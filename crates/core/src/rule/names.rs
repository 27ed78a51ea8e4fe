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
];

/// Returns the B/S spelling of the rule called `name`, ignoring case, spacing and punctuation.
pub(super) fn look_up(name: &str) -> Option<&'static str> {
    let normalised = |text: &str| {
        text.to_lowercase().replace('&', "and").replace([' ', '-', '_', '\'', '’'], "")
    };
    let wanted = normalised(name);
    NAMES.iter().find(|(known, _)| normalised(known) == wanted).map(|&(_, rule)| rule)
}
