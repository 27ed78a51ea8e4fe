//! Counts of objects.

use std::collections::BTreeMap;

const MOST_UNSETTLED_SEEDS: usize = 100;

/// The objects that Life's soups leave most often.
const NAMES: &[(&str, &str)] = &[
    ("xs4_33", "block"),
    ("xp2_7", "blinker"),
    ("xs6_696", "beehive"),
    ("xq4_153", "glider"),
    ("xs7_2596", "loaf"),
    ("xs5_253", "boat"),
    ("xs6_356", "ship"),
    ("xs4_252", "tub"),
    ("xs8_6996", "pond"),
    ("xs7_25ac", "long boat"),
    ("xp2_7e", "toad"),
    ("xs12_g8o653z11", "ship-tie"),
    ("xs6_25a4", "barge"),
    ("xp2_318c", "beacon"),
    ("xs14_g88m952z121", "half-bakery"),
    ("xs8_69ic", "mango"),
    ("xs7_178c", "eater 1"),
    ("xq4_6frc", "lightweight spaceship"),
    ("xs8_25ak8", "long barge"),
    ("xs6_39c", "aircraft carrier"),
    ("xp3_co9nas0san9oczgoldlo0oldlogz1047210127401", "pulsar"),
    ("xs14_69bqic", "paperclip"),
    ("xq4_27dee6", "middleweight spaceship"),
    ("xs8_35ac", "long ship"),
    ("xs9_31ego", "integral sign"),
    ("xs8_3pm", "shillelagh"),
    ("xs10_g8o652z01", "boat-tie"),
    ("xs6_bd", "snake"),
    ("xq4_27deee6", "heavyweight spaceship"),
    ("xp15_4r4z4r4", "pentadecathlon"),
];

/// The objects that one world, or many soups, left.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Census {
    /// How many there are of each, by apgcode.
    pub counts: BTreeMap<String, u64>,
    /// For soups, the least seed that leaves each.
    pub seeds: BTreeMap<String, u64>,
    /// The worlds that were run to their end.
    pub worlds: u64,
    /// Those of them that had not settled by the limit. Nothing of theirs is counted.
    pub unsettled: u64,
    /// The seeds of the first hundred of those.
    pub unsettled_seeds: Vec<u64>,
}

impl Census {
    /// It stands in for an apgcode, for what lasts on a board but would not alone: such as cells that lean on a wall.
    pub const NOT_ALONE: &str = "zz_NOT_ALONE";

    /// The usual name of a common object in Life, such as `glider` for `xq4_153`.
    pub fn name_in_life(apgcode: &str) -> Option<&'static str> {
        NAMES.iter().find(|(code, _)| *code == apgcode).map(|(_, name)| *name)
    }

    /// Seeds must come in rising order.
    pub(crate) fn add(&mut self, apgcode: &str, count: u64, seed: Option<u64>) {
        match self.counts.get_mut(apgcode) {
            Some(total) => *total += count,
            None => {
                self.counts.insert(apgcode.to_owned(), count);
                self.seeds.extend(seed.map(|seed| (apgcode.to_owned(), seed)));
            }
        }
    }

    pub(crate) fn add_world(&mut self, has_settled: bool, seed: Option<u64>) {
        (self.worlds, self.unsettled) = (self.worlds + 1, self.unsettled + u64::from(!has_settled));
        self.unsettled_seeds.extend(seed.filter(|_| !has_settled));
        self.unsettled_seeds.truncate(MOST_UNSETTLED_SEEDS);
    }

    /// Adds the census of some later seeds.
    pub fn append(&mut self, later: Self) {
        later
            .counts
            .iter()
            .for_each(|(code, &count)| self.add(code, count, later.seeds.get(code).copied()));
        (self.worlds, self.unsettled) =
            (self.worlds + later.worlds, self.unsettled + later.unsettled);
        self.unsettled_seeds.extend(later.unsettled_seeds);
        self.unsettled_seeds.truncate(MOST_UNSETTLED_SEEDS);
    }
}
