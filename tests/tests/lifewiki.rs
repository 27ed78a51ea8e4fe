//! Real pattern files, which are not ours to distribute.
//!
//! `SWARLIFE_PATTERNS` names a folder of them. Its `expected.tsv` has a heading, and then each
//! file's name and its populations at generations 0 and 100.

use std::fs::{self, File};
use swarlife_core::{Plane, Settings};
use swarlife_formats::{Cells, Format, ReadOptions};

#[test]
fn real_patterns_have_their_known_populations() {
    let Some(folder) = swarlife_tests::real_patterns("the LifeWiki patterns") else { return };
    let table = fs::read_to_string(folder.join("expected.tsv")).unwrap();
    assert!(table.lines().count() > 1);
    for line in table.lines().skip(1) {
        let [name, at_start, at_100] = line.split('\t').collect::<Vec<_>>()[..] else {
            panic!("a bad row: {line}")
        };
        let path = folder.join(name);
        let mut options = ReadOptions::default();
        options.takes_any_world = true;
        options.format_hint = Format::from_path(&path);
        for entry in swarlife_engines::all().iter().filter(|entry| entry.takes_the_plane()) {
            let document = swarlife_formats::read(File::open(&path).unwrap(), &options)
                .unwrap_or_else(|error| panic!("{name}: {error}"));
            let Cells::Pattern(pattern) = document.cells else {
                panic!("{name} is not on the infinite plane")
            };
            let settings = document.metadata.applied_to(Settings::default());
            let mut engine = entry.start_on_plane(Plane::Pattern(pattern), &settings).unwrap();
            assert_eq!(engine.population().unwrap().to_string(), at_start, "{name}");
            engine.advance(100).unwrap();
            assert_eq!(
                engine.population().unwrap().to_string(),
                at_100,
                "{name} on {}",
                entry.name()
            );
        }
    }
}
