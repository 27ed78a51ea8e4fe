//! The [`Census`], which counts objects by their apgcodes, and the names of common objects.

use std::cmp::Reverse;
use std::collections::BTreeMap;

/// The most seeds that [`Census::unsettled_seeds`] keeps.
const MOST_UNSETTLED_SEEDS: usize = 100;

/// The most seeds that [`Census::sample_seeds`] keeps for each object.
const MOST_SAMPLE_SEEDS: usize = 10;

/// The counts of the objects that one pattern or board, or many soups, left after settling.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Census {
    /// The number of objects of each kind, keyed by apgcode (the object's name in Catagolue). A gun or
    /// a puffer is counted under its `yl` code, without the objects that it emits.
    pub counts: BTreeMap<String, u64>,
    /// The least seed whose soup leaves each object, keyed by apgcode. Empty unless soups were run.
    pub seeds: BTreeMap<String, u64>,
    /// The ten least seeds whose soups leave each object, or all if there are fewer, keyed by apgcode.
    pub sample_seeds: BTreeMap<String, Vec<u64>>,
    /// The lifespan and the seed of the ten soups that took longest to settle, from the longest. The list is
    /// empty unless soups were run on the infinite plane.
    pub longest_lived: Vec<(u64, u64)>,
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

    /// The number of soups that [`Census::longest_lived`] lists.
    #[doc(hidden)]
    pub const LONGEST_LIVED: usize = 10;

    /// Returns the usual name of a common object in Life, such as `glider` for `xq4_153`.
    pub fn name_in_life(apgcode: &str) -> Option<&'static str> {
        Self::named_objects().find(|(code, _)| *code == apgcode).map(|(_, name)| name)
    }

    /// Returns the apgcode and the name of each object of Life that has a name here.
    #[doc(hidden)]
    pub fn named_objects() -> impl Iterator<Item = (&'static str, &'static str)> {
        include_str!("names.tsv").lines().filter_map(|line| line.split_once('\t'))
    }

    /// Returns the number of objects of all kinds.
    #[doc(hidden)]
    pub fn total_objects(&self) -> u128 {
        self.counts.values().map(|&count| u128::from(count)).sum()
    }

    /// Counts `count` more objects called `apgcode`, which the soups with these `seeds` have left.
    #[doc(hidden)]
    pub fn add(&mut self, apgcode: &str, count: u64, seeds: impl IntoIterator<Item = u64>) {
        match self.counts.get_mut(apgcode) {
            Some(total) => *total = total.saturating_add(count),
            None => drop(self.counts.insert(apgcode.to_owned(), count)),
        }
        for seed in seeds {
            let samples = match self.sample_seeds.get_mut(apgcode) {
                Some(samples) => samples,
                None => self.sample_seeds.entry(apgcode.to_owned()).or_default(),
            };
            if let Err(place @ ..MOST_SAMPLE_SEEDS) = samples.binary_search(&seed) {
                samples.insert(place, seed);
                samples.truncate(MOST_SAMPLE_SEEDS);
                if place == 0 {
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

    /// Adds the counts of `later` to this census. The two must be of different soups, in any order.
    pub fn append(&mut self, later: Self) {
        for (code, &count) in &later.counts {
            let samples = later.sample_seeds.get(code).into_iter().flatten();
            self.add(code, count, samples.chain(later.seeds.get(code)).copied());
        }
        self.worlds = self.worlds.saturating_add(later.worlds);
        self.unsettled = self.unsettled.saturating_add(later.unsettled);
        self.unsettled_seeds.extend(later.unsettled_seeds);
        self.unsettled_seeds.sort_unstable();
        self.unsettled_seeds.truncate(MOST_UNSETTLED_SEEDS);
        self.longest_lived.extend(later.longest_lived);
        self.longest_lived.sort_unstable_by_key(|&(lifespan, seed)| (Reverse(lifespan), seed));
        self.longest_lived.truncate(Self::LONGEST_LIVED);
    }
}
