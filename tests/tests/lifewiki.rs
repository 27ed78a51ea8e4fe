//! Real pattern files, which are not ours to distribute.
//!
//! `SWARLIFE_PATTERNS` names a folder of them. Its `expected.tsv` has a heading, and then each
//! file's name and its populations at generations 0 and 100.

use std::fs::{self, File};
use std::path::PathBuf;
use swarlife_core::Settings;
use swarlife_formats::{Cells, Format, ReadOptions};
use swarlife_tests::advanced;

#[test]
fn every_pattern_has_its_known_populations() {
    let Some(folder) = std::env::var_os("SWARLIFE_PATTERNS").map(PathBuf::from) else {
        // Even CI may lack these, so this is not `skip`.
        let notice =
            b"SKIPPED the LifeWiki patterns: SWARLIFE_PATTERNS does not name a folder of them\n";
        return std::io::Write::write_all(&mut std::io::stderr(), notice).unwrap();
    };
    let table = fs::read_to_string(folder.join("expected.tsv")).unwrap();
    assert!(table.lines().count() > 1);
    for line in table.lines().skip(1) {
        let [name, at_start, at_100] = line.split('\t').collect::<Vec<_>>()[..] else {
            panic!("a bad row: {line}")
        };
        let path = folder.join(name);
        let read = |options: &ReadOptions| {
            swarlife_formats::read(File::open(&path).unwrap(), options)
                .unwrap_or_else(|error| panic!("{name}: {error}"))
        };
        let mut options = ReadOptions::default();
        options.format_hint = Format::from_path(&path);
        let area = read(&options).cells.view().area();
        let roomy = |start: i64, length: u64| 2 * (start.unsigned_abs() + length) as usize + 400;
        options.size = Some((roomy(area.left, area.width), roomy(area.top, area.height)));
        let document = read(&options);
        let Cells::Board(board) = document.cells else { panic!("{name} has no board") };

        let settings = Settings::default().with_rule(document.metadata.rule);
        assert_eq!(board.population(&settings.workers).to_string(), at_start, "{name}");
        let board = advanced(swarlife_engines::auto(), board, &settings, 100);
        assert_eq!(board.population(&settings.workers).to_string(), at_100, "{name}");
    }
}
