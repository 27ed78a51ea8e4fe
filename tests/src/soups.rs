//! Soups with known results: the population, and the SHA-256 of the board as PBM.

use crate::workers;
use sha2::{Digest, Sha256};
use swarlife_core::{Settings, Soup, Topology};
use swarlife_engines::Entry;
use swarlife_formats::{CellsView, Format, Metadata};

/// A row of `data/soups.tsv`.
pub struct KnownSoup {
    /// Its rule and topology, on three threads.
    pub settings: Settings,
    size: (usize, usize),
    seed: u64,
    generations: u64,
    result: (String, String),
    line: &'static str,
}

/// All of them.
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
            result: (population.to_owned(), sha256.to_owned()),
            line,
        }
    })
}

impl KnownSoup {
    /// Its cells times its generations.
    pub fn updates(&self) -> f64 {
        self.size.0 as f64 * self.size.1 as f64 * self.generations as f64
    }

    /// Asserts that the engine gives the known result.
    pub fn check(&self, entry: Entry, settings: &Settings) {
        let start =
            Soup::new(self.seed).board(self.size.0, self.size.1, &settings.workers).unwrap();
        let (board, mut hasher) =
            (crate::advanced(entry, start, settings, self.generations), Sha256::new());
        swarlife_formats::write(
            &mut hasher,
            Format::Pbm,
            CellsView::Board(&board),
            &Metadata::default(),
        )
        .unwrap();
        let found =
            (board.population(&settings.workers).to_string(), format!("{:x}", hasher.finalize()));
        assert_eq!(
            found,
            self.result,
            "{} on {}, {}: {}",
            entry.name(),
            settings.isa,
            settings.device,
            self.line
        );
    }
}
