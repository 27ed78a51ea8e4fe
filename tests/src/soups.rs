//! Soups (seeded random boards) with recorded results: the final population, and the SHA-256 of the
//! final board as a PBM file.

use crate::workers;
use sha2::{Digest, Sha256};
use swarlife_core::{Settings, Soup, Topology};
use swarlife_engines::Entry;
use swarlife_formats::{CellsView, Format, Metadata};

/// A random board and its recorded result after some generations, from a row of `data/soups.tsv`.
pub struct KnownSoup {
    /// The settings to run the soup with: its rule and topology, on three threads.
    pub settings: Settings,
    size: (usize, usize),
    seed: u64,
    generations: u64,
    /// The expected population in decimal, and the expected SHA-256 in hexadecimal.
    expected: (String, String),
    /// The soup's row of the file, for failure messages.
    line: &'static str,
}

/// Returns every soup in `data/soups.tsv`.
pub fn known_soups() -> impl Iterator<Item = KnownSoup> {
    include_str!("../data/soups.tsv").lines().skip(1).map(|line| {
        let [size, topology, rule, seed, generations, population, sha256] =
            line.split('\t').collect::<Vec<_>>()[..]
        else {
            panic!("a bad row: {line}");
        };
        let topology = if topology == "torus" { Topology::Torus } else { Topology::Plane };
        KnownSoup {
            settings: Settings::default()
                .with_rule(rule.parse().unwrap())
                .with_topology(topology)
                .with_workers(workers(3)),
            size: size
                .split_once('x')
                .map(|(w, h)| (w.parse().unwrap(), h.parse().unwrap()))
                .unwrap(),
            seed: seed.parse().unwrap(),
            generations: generations.parse().unwrap(),
            expected: (population.to_owned(), sha256.to_owned()),
            line,
        }
    })
}

impl KnownSoup {
    /// Returns the number of cell updates in the run: its cells times its generations.
    pub fn updates(&self) -> f64 {
        self.size.0 as f64 * self.size.1 as f64 * self.generations as f64
    }

    /// Runs the soup on the engine `entry` with `settings`, and asserts that the result is the
    /// recorded one.
    pub fn check(&self, entry: Entry, settings: &Settings) {
        let start =
            Soup::new(self.seed).board(self.size.0, self.size.1, &settings.workers).unwrap();
        let board = crate::advanced(entry, start, settings, self.generations);
        let mut hasher = Sha256::new();
        let cells = CellsView::Board(&board);
        swarlife_formats::write(&mut hasher, Format::Pbm, cells, &Metadata::default()).unwrap();
        let found =
            (board.population(&settings.workers).to_string(), format!("{:x}", hasher.finalize()));
        assert_eq!(
            found,
            self.expected,
            "{} on {}, {}: {}",
            entry.name(),
            settings.isa,
            settings.device,
            self.line
        );
    }
}
