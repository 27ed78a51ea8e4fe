//! The [`Census`], which counts objects by their apgcodes, and the names of common objects.

use std::collections::BTreeMap;

/// The most seeds that [`Census::unsettled_seeds`] keeps.
const MOST_UNSETTLED_SEEDS: usize = 100;

/// The apgcodes and common names of the objects that Life's soups leave most often.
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

/// The counts of the objects that one pattern or board, or many soups, left after settling.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Census {
    /// The number of objects of each kind, keyed by apgcode (the object's name in Catagolue).
    pub counts: BTreeMap<String, u64>,
    /// The least seed whose soup leaves each object, keyed by apgcode. Empty unless soups were run.
    pub seeds: BTreeMap<String, u64>,
    /// The number of patterns or boards that were run until they settled or reached the limit.
    pub worlds: u64,
    /// The number of patterns or boards that had not settled by the limit. None of their objects
    /// are counted.
    pub unsettled: u64,
    /// The seeds of the first hundred soups that had not settled by the limit.
    pub unsettled_seeds: Vec<u64>,
}

impl Census {
    /// The key that is used in place of an apgcode for cells that last on a board but would not
    /// behave the same alone on the infinite plane, such as cells that lean on a wall.
    pub const NOT_ALONE: &str = "zz_NOT_ALONE";

    /// Returns the usual name of a common object in Life, such as `glider` for `xq4_153`.
    pub fn name_in_life(apgcode: &str) -> Option<&'static str> {
        NAMES.iter().find(|(code, _)| *code == apgcode).map(|(_, name)| *name)
    }

    /// Counts `count` more objects called `apgcode`, and records `seed` if they are the first.
    /// Seeds must come in rising order, so that the one recorded is the least.
    pub(crate) fn add(&mut self, apgcode: &str, count: u64, seed: Option<u64>) {
        match self.counts.get_mut(apgcode) {
            Some(total) => *total += count,
            None => {
                self.counts.insert(apgcode.to_owned(), count);
                if let Some(seed) = seed {
                    self.seeds.insert(apgcode.to_owned(), seed);
                }
            }
        }
    }

    /// Counts one more pattern or board, and records it with its seed if it has not settled.
    pub(crate) fn add_world(&mut self, has_settled: bool, seed: Option<u64>) {
        self.worlds += 1;
        if !has_settled {
            self.unsettled += 1;
            self.unsettled_seeds.extend(seed);
        }
        self.unsettled_seeds.truncate(MOST_UNSETTLED_SEEDS);
    }

    /// Adds the counts of `later` to this census. The seeds of `later` must all be greater than
    /// those already counted, so that the least seed of each object is kept.
    pub fn append(&mut self, later: Self) {
        for (code, &count) in &later.counts {
            self.add(code, count, later.seeds.get(code).copied());
        }
        self.worlds += later.worlds;
        self.unsettled += later.unsettled;
        self.unsettled_seeds.extend(later.unsettled_seeds);
        self.unsettled_seeds.truncate(MOST_UNSETTLED_SEEDS);
    }
}
