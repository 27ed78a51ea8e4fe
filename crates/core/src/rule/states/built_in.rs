//! The famous rules with more than two states that are known by name, without a file.

use crate::rule::names::significant_characters;
use crate::{AnyRule, Result};

/// Pairs of a Generations rule's common name and its spelling.
const GENERATIONS: [(&str, &str); 12] = [
    ("Brian's Brain", "/2/3"),
    ("Star Wars", "345/2/4"),
    ("Frogs", "12/34/3"),
    ("Spirals", "2/234/5"),
    ("Sticks", "3456/2/6"),
    ("Swirl", "23/34/8"),
    ("Bloomerang", "234/34678/24"),
    ("Fireworks", "2/13/21"),
    ("Lava", "12345/45678/8"),
    ("Transers", "345/26/5"),
    ("Worms", "3467/25/6"),
    ("Banners", "2367/3457/5"),
];

/// Brian Silverman's WireWorld, in which electrons run along wires.
const WIREWORLD: &str = "\
@RULE WireWorld
@TABLE
n_states:4
neighborhood:Moore
symmetries:permute
var any1={0,1,2,3}
var any2={any1}
var any3={any1}
var any4={any1}
var any5={any1}
var any6={any1}
var any7={any1}
var any8={any1}
var quiet1={0,2,3}
var quiet2={quiet1}
var quiet3={quiet1}
var quiet4={quiet1}
var quiet5={quiet1}
var quiet6={quiet1}
# A head becomes a tail, and a tail becomes wire.
1, any1,any2,any3,any4,any5,any6,any7,any8, 2
2, any1,any2,any3,any4,any5,any6,any7,any8, 3
# Wire becomes a head beside one or two heads.
3, 1,any1,quiet1,quiet2,quiet3,quiet4,quiet5,quiet6, 1
@COLORS
0 48 48 48
1 0 128 255
2 255 255 255
3 255 128 0
@NAMES
0 empty
1 electron head
2 electron tail
3 wire
";

/// Returns the built-in rule called `name`, or `None` if there is none.
pub(super) fn look_up(name: &str) -> Option<Result<AnyRule>> {
    let wanted = significant_characters(name);
    if wanted == "wireworld" {
        return Some(AnyRule::from_rule_file(WIREWORLD, "WireWorld"));
    }
    let (_, spelling) =
        GENERATIONS.iter().find(|(known, _)| significant_characters(known) == wanted)?;
    Some(spelling.parse())
}
