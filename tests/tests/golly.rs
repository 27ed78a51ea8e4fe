//! Worlds and files, beside `bgolly`.

use swarlife_core::{Settings, Soup};
use swarlife_formats::{Cells, CellsView, Format, Metadata, ReadOptions, RuleAndBounds};
use swarlife_tests::golly::{self, LiveCells, live_cells};
use swarlife_tests::{advanced, written};

fn in_golly(rle: &[u8], last_generation: u64) -> LiveCells {
    golly::run(rle, last_generation).1
}

/// Both programs read `ours` or `theirs`, and must have the same cells in the same places throughout.
fn compare(ours: &[u8], theirs: &[u8], generations: u64) {
    for generations in [0, generations] {
        let read = || swarlife_formats::read(ours, &ReadOptions::default()).unwrap();
        let metadata = read().metadata;
        let expected = in_golly(theirs, metadata.generation + generations);
        let settings =
            Settings::default().with_rule(metadata.rule).with_topology(metadata.topology);
        for name in ["naive", "swar", "dense"] {
            let Cells::Board(board) = read().cells else { panic!("no board") };
            let board =
                advanced(swarlife_engines::by_name(name).unwrap(), board, &settings, generations);
            assert!(
                live_cells(CellsView::Board(&board)) == expected,
                "{name}, {generations} generations of {:.200}",
                String::from_utf8_lossy(ours)
            );
        }
    }
}

#[test]
fn soups_that_we_write_open_at_the_same_place_and_evolve_the_same() {
    if !golly::is_installed("soups beside bgolly") {
        return;
    }
    let worlds = [
        "P70,33",
        "T70,33",
        "T33+5,20",
        "T21,20-3",
        "K70*,33",
        "K33,21*",
        "K70*+1,33",
        "K33,20*+1",
        "C70,33",
        "S33",
        "S20",
    ];
    for (seed, world) in worlds.into_iter().enumerate() {
        for rule in ["B3/S23", "B1357/S02468", "B2/S34H", "B135/S0246H", "B13/S024V"] {
            let RuleAndBounds { rule, bounds: Some(bounds) } =
                format!("{rule}:{world}").parse().unwrap()
            else {
                unreachable!()
            };
            let board = Soup::new(seed as u64)
                .board(bounds.width, bounds.height, &Settings::default().workers)
                .unwrap();
            let mut metadata = Metadata::default();
            (metadata.rule, metadata.topology, metadata.generation) = (rule, bounds.topology, 7);
            let rle = written(Format::Rle, CellsView::Board(&board), &metadata);
            assert_eq!(in_golly(&rle, 7), live_cells(CellsView::Board(&board)), "{rule}:{world}");
            compare(&rle, &rle, 25);
        }
    }
}

#[test]
fn patterns_without_a_position_are_placed_as_golly_places_them() {
    if !golly::is_installed("placement beside bgolly") {
        return;
    }
    for world in ["P10,10", "T11,8", "T8,11"] {
        for header in
            ["x = 3, y = 3", "x = 4, y = 6", "x = 2, y = 1", "x = 0, y = 0", "x = 40, y = 3"]
        {
            let rle = format!("{header}, rule = B3/S23:{world}\nbo$2bo$3o!\n");
            compare(rle.as_bytes(), rle.as_bytes(), 9);
        }
    }
}

#[test]
fn gollys_own_bounded_samples_evolve_the_same() {
    if !golly::is_installed("Golly's samples") {
        return;
    }
    let mut compared = 0;
    let folder = format!("{}/Life/Bounded-Grids", golly::SAMPLES);
    for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let text = std::fs::read_to_string(&path).unwrap();
        // The tests of rules have the tubes.
        if text.contains(":T0,") {
            continue;
        }
        // bgolly cannot run LifeHistory without its rule files, so it gets the marks taken off.
        let two_states = |line: &str| match line.chars().next() {
            Some('#' | 'x') => line.replace("LifeHistory", "B3/S23") + "\n",
            _ => line.replace(['A', 'C', 'E'], "o").replace(['.', 'B', 'D'], "b") + "\n",
        };
        compare(text.as_bytes(), text.lines().map(two_states).collect::<String>().as_bytes(), 60);
        compared += 1;
    }
    assert!(compared >= 8);
}

#[test]
fn macrocell_files_pass_both_ways_with_their_place() {
    if !golly::is_installed("macrocell beside bgolly") {
        return;
    }
    let rle = b"#CXRLE Pos=-70,33 Gen=4\nx = 3, y = 3, rule = B36/S23\nb2o$2o$bo!";
    let document = swarlife_formats::read(&rle[..], &ReadOptions::default()).unwrap();
    let ours = written(Format::Macrocell, document.cells.view(), &document.metadata);
    assert_eq!(in_golly(&ours, 7), in_golly(rle, 7));
    let Cells::Tree(tree) =
        swarlife_formats::read(&ours[..], &ReadOptions::default()).unwrap().cells
    else {
        panic!("no tree")
    };
    let pattern = tree.to_pattern().unwrap();
    assert!(
        pattern.population() == 5 && in_golly(rle, 4).into_iter().all(|(x, y)| pattern.get(x, y))
    );
}
