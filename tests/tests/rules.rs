//! Isotropic rules, MAP rules and tubes: every engine that runs them, beside `bgolly`.

use proptest::prelude::*;
use proptest::sample::select;
use std::path::{Path, PathBuf};
use swarlife_core::{Plane, Settings, Soup, Workers};
use swarlife_engines::Entry;
use swarlife_formats::{Cells, CellsView, Document, Format, Metadata, ReadOptions};
use swarlife_tests::golly::{self, LiveCells, live_cells};
use swarlife_tests::{advanced, config, written};

/// For each count of neighbours from 1 to 7.
const LETTERS: [&str; 7] =
    ["ce", "aceikn", "aceijknqry", "aceijknqrtwyz", "aceijknqry", "aceikn", "ce"];

fn read(file: &[u8]) -> Document {
    let mut options = ReadOptions::default();
    options.takes_any_world = true;
    swarlife_formats::read(file, &options).unwrap()
}

/// None if the engine says that it does not run this world.
fn after(entry: Entry, file: &[u8], generations: u64) -> Option<LiveCells> {
    let Document { cells, metadata, .. } = read(file);
    let settings = metadata.applied_to(Settings::default());
    let plane = match cells {
        Cells::Board(board) => {
            entry.supports(&settings).ok()?;
            let board = advanced(entry, board, &settings, generations);
            return Some(live_cells(CellsView::Board(&board)));
        }
        Cells::Pattern(pattern) => Plane::Pattern(pattern),
        Cells::Tree(tree) => Plane::Tree(tree),
    };
    entry.supports_the_plane(&settings).ok()?;
    let mut engine = entry.start_on_plane(plane, &settings).unwrap();
    engine.advance(generations).unwrap();
    let population = engine.population().unwrap();
    let cells = live_cells(CellsView::Pattern(&engine.cells().unwrap().into_pattern().unwrap()));
    assert_eq!(cells.len() as u128, population);
    Some(cells)
}

/// Gives Golly's spelling of the rule.
fn compare(file: &[u8], generations: u64) -> String {
    let (rule, expected) = golly::run(file, read(file).metadata.generation + generations);
    let mut compared = 0;
    for &entry in swarlife_engines::all().iter().chain([&swarlife_engines::auto()]) {
        if let Some(found) = after(entry, file, generations) {
            assert!(found == expected, "{} under {rule}", entry.name());
            compared += 1;
        }
    }
    assert!(compared >= 3, "{rule}");
    rule
}

/// A soup around the origin, with `world` spelt as it is given.
fn soup(world: &str, seed: u64, (width, height): (usize, usize)) -> Vec<u8> {
    let board = Soup::new(seed).board(width, height, &Workers::one()).unwrap();
    let rle = written(Format::Rle, CellsView::Board(&board), &Metadata::default());
    let rle = String::from_utf8(rle).unwrap();
    let body = rle.split_once("rule = ").unwrap().1.split_once('\n').unwrap().1;
    let (left, top) = (-(width as i64 / 2), -(height as i64 / 2));
    format!("#CXRLE Pos={left},{top}\nx = {width}, y = {height}, rule = {world}\n{body}").into()
}

#[test]
fn each_letter_means_what_it_does_in_golly() {
    if !golly::is_installed("letters beside bgolly") {
        return;
    }
    // Each of the 512 blocks of 3x3 cells, one above the other.
    let row = |bits: u32| [1, 2, 4].map(|bit| if bits & bit == 0 { "b" } else { "o" }).concat();
    let blocks: String =
        (0..512).map(|it| format!("{}${}${}3$\n", row(it), row(it >> 3), row(it >> 6))).collect();
    for (count, letters) in (1..).zip(LETTERS) {
        for letter in letters.chars() {
            let rule = format!("B{count}{letter}/S{count}{letter}");
            let file = format!("#CXRLE Pos=0,0\nx = 3, y = 2560, rule = {rule}\n{blocks}!");
            assert_eq!(compare(file.as_bytes(), 1), rule);
        }
    }
}

/// Spelt in an order of its own, with or without minus signs.
fn isotropic_rules() -> impl Strategy<Value = String> {
    let counts: String = (1..)
        .zip(LETTERS)
        .map(|(count, letters)| format!("({count}(-?[{letters}]{{1,{}}})?)?", letters.len()))
        .collect();
    prop::string::string_regex(&format!("B{counts}8?/S0?{counts}8?")).unwrap()
}

proptest! {
    #![proptest_config(config(40))]

    #[test]
    fn isotropic_rules_evolve_and_are_spelt_as_in_golly(
        rule in isotropic_rules(), world in select(&["", ":T70,33", ":P70,33", ":K70*,33"]), seed: u64,
    ) {
        if golly::is_installed("isotropic rules beside bgolly") {
            let file = soup(&format!("{rule}{world}"), seed, (70, 33));
            let ours = read(&file).metadata.any_rule();
            prop_assert_eq!(compare(&file, 12), format!("{ours}{world}"));
        }
    }

    /// A first digit from A to f leaves out B0, which Golly only emulates.
    #[test]
    fn map_rules_evolve_as_in_golly(
        rule in "MAP[A-Za-f][A-Za-z0-9+/]{4}([A-Za-z0-9+/]{16}([A-Za-z0-9+/]{64})?)?[AQgw]",
        world in select(&["", ":T70,33", ":P70,33", ":C70,33"]), seed: u64,
    ) {
        if golly::is_installed("MAP rules beside bgolly") {
            compare(&soup(&format!("{rule}{world}"), seed, (70, 33)), 12);
        }
    }

    #[test]
    fn tubes_evolve_as_in_golly(
        rule in select(&["B3/S23", "B1357/S02468", "B2-a/S12"]), kind in select(&['T', 'P']),
        girth in prop_oneof![3..14usize, 3..120usize], is_upright: bool, seed: u64, generations in 0..40u64,
    ) {
        if golly::is_installed("tubes beside bgolly") {
            let (suffix, size) = match is_upright {
                true => (format!("{kind}{girth},0"), (girth, 30)),
                false => (format!("{kind}0,{girth}"), (30, girth)),
            };
            compare(&soup(&format!("{rule}:{suffix}"), seed, size), generations);
        }
    }
}

fn files_under(path: &Path) -> Vec<PathBuf> {
    match path.read_dir() {
        Ok(entries) => entries.flat_map(|entry| files_under(&entry.unwrap().path())).collect(),
        Err(_) => vec![path.to_owned()],
    }
}

#[test]
fn gollys_own_samples_evolve_the_same() {
    if !golly::is_installed("Golly's samples of other rules") {
        return;
    }
    let places = [
        "Non-Totalistic",
        "Other-Rules/b2ein-spaceships-and-rakes.rle",
        "Life/Bounded-Grids/pulsars-in-tube.rle",
    ];
    let mut files =
        places.map(|place| files_under(&Path::new(golly::SAMPLES).join(place))).concat();
    // The only other file is a zipped script.
    files.retain(|path| path.extension() == Some("rle".as_ref()));
    assert!(files.len() >= 16);
    for path in files {
        compare(&std::fs::read(path).unwrap(), 50);
    }
}
