//! A universe keeps, counts, draws and identifies cells with more than two states.

use std::path::{Path, PathBuf};
use swarlife_core::{AnyRule, Area, Board, Quadtree, Settings, Soup, Topology, Viewport, Workers};
use swarlife_formats::{Cells, ReadOptions};
use swarlife_pictures::raster::Animation;
use swarlife_universe::rule_search::complete_read_options;
use swarlife_universe::summary::{Ending, Summary};
use swarlife_universe::{Builder, Ensemble, Error, Kind, Scale, Start, Universe};

/// The smallest spaceship of Brian's Brain, which flies upwards.
const SHIP: [(i64, i64, u8); 4] = [(0, 0, 1), (1, 0, 1), (0, 1, 2), (1, 1, 2)];

fn under(rule: &str) -> Builder {
    Universe::builder().rule(rule.parse().unwrap())
}

/// Returns the same cells on a 200x150 board, as a pattern and as a quadtree.
fn in_every_form(rule: &str, cells: &[(i64, i64, u8)]) -> [Universe; 3] {
    let make = |builder: Builder| builder.points_with_states(cells.iter().copied()).unwrap();
    let mut pattern = make(under(rule));
    let tree = pattern.view().unwrap().with_pattern(Quadtree::from_pattern).unwrap().unwrap();
    [make(under(rule).size(200, 150)), pattern, under(rule).cells(Cells::Tree(tree)).unwrap()]
}

/// Returns cells in all 256 states, with a density that varies from place to place.
fn many_colours() -> Vec<(i64, i64, u8)> {
    let places = (0..150).flat_map(|y| (0..200).map(move |x| (x, y)));
    places
        .filter(|(x, y)| (x * x + 3 * y) % 11 < x / 20)
        .map(|(x, y)| (x, y, (x + y) as u8))
        .collect()
}

#[test]
fn states_are_read_set_and_counted() {
    for mut universe in in_every_form("/2/5", &SHIP) {
        assert_eq!(universe.cells_by_state().unwrap(), [2, 2, 0, 0]);
        let states =
            [(1, 0), (1, 1), (2, 1), (-1, i64::MAX)].map(|(x, y)| universe.state(x, y).unwrap());
        assert_eq!(states, [1, 2, 0, 0]);
        universe.start().unwrap();
        for (x, y, state) in [(0, 1, 1), (0, 0, 0), (70, 9, 4)] {
            universe.set_state(x, y, state).unwrap();
            assert_eq!(universe.state(x, y).unwrap(), state);
        }
        assert!(
            universe.set_state(0, 0, 5).is_err() && universe.set_state(i64::MIN, 0, 1).is_err()
        );
        assert_eq!(universe.cells_by_state().unwrap(), [2, 1, 0, 1]);
        let changes = universe.advance_counting_changes().unwrap();
        assert_eq!((changes.births, changes.deaths), (1, 1));
    }
}

#[test]
fn edits_keep_states() {
    let cells = [(0, 0, 1), (199, 0, 2), (0, 149, 3), (199, 149, 200)];
    for mut universe in in_every_form("/2/256", &cells) {
        let corners = |mut it: Universe| {
            let Area { left, top, width, height } = it.bounding_box().unwrap().unwrap();
            let (right, bottom) = (left + width as i64 - 1, top + height as i64 - 1);
            [(left, top), (right, top), (left, bottom), (right, bottom)]
                .map(|(x, y)| it.state(x, y).unwrap())
        };
        assert_eq!(corners(universe.turned(1).unwrap()), [3, 1, 200, 2]);
        assert_eq!(corners(universe.flipped_left_right().unwrap()), [2, 1, 200, 3]);
        assert_eq!(corners(universe.flipped_top_bottom().unwrap()), [3, 200, 1, 2]);
        let mut dot = Universe::builder().points([(0, 0)]).unwrap();
        assert_eq!(corners(universe.pasted(&mut dot, 199, 149).unwrap()), [1, 2, 3, 1]);
        assert!(
            dot.pasted(&mut universe, 0, 0).unwrap_err().to_string().contains("B3/S23 has only")
        );
    }
}

#[test]
fn a_state_beyond_the_rule_is_refused_with_its_place() {
    for builder in [under("/2/4"), under("/2/4").size(100, 9)] {
        let error = builder.points_with_states([(1, 1, 3), (70, 2, 4)]).unwrap_err().to_string();
        assert_eq!(
            error,
            "the cell at x = 70, y = 2 has state 4, but /2/4 has only the states 0 to 3"
        );
    }
    let mut board = Board::new(4, 4).unwrap();
    board.set_state(1, 2, 2).unwrap();
    let starts = (0..600).map(|_| Start::board(AnyRule::default(), board.try_clone().unwrap()));
    let error = Ensemble::new(4, 4, 1).run(starts, &(), |_| Ok::<(), Error>(())).unwrap_err();
    assert!(error.to_string().contains("x = 1, y = 2"), "{error}");
}

#[test]
fn rules_are_sought_beside_the_pattern_first() {
    let mut options = ReadOptions::default();
    options.rule_folders = vec!["mine".into(), "patterns".into()];
    for (file, expected) in [("patterns/a.rle", ["patterns", "mine"]), ("a.rle", [".", "mine"])] {
        let once = complete_read_options(options.clone(), Some(Path::new(file)));
        assert_eq!(once.rule_folders[..2], expected.map(PathBuf::from));
        assert_eq!(complete_read_options(once.clone(), None).rule_folders, once.rule_folders);
    }
}

#[test]
fn the_summary_counts_each_state() {
    let summary = |mut universe: Universe| {
        let ending = Ending::of(&mut universe).unwrap();
        Summary::new(ending, universe.metadata(), 0, Default::default(), None)
    };
    let many = summary(under("/2/4").points_with_states(SHIP).unwrap());
    assert_eq!((many.states, many.population, &many.cells_by_state[..]), (4, 4, &[2, 2, 0][..]));
    assert!(many.to_string().contains("states      4; 2 in state 1; 2 in state 2\n"));
    let two = summary(Universe::builder().points([]).unwrap());
    assert_eq!((two.states, &two.cells_by_state[..]), (2, &[0][..]));
    assert!(!two.to_string().contains("states"));
}

#[test]
fn an_ensemble_finds_the_cycles_of_whole_states() {
    let rules = ["345/2/4", "B3/S23", "23/3/6"].map(|rule| rule.parse::<AnyRule>().unwrap());
    let start = |seed: u64| (rules[seed as usize / 8].clone(), Soup::new(seed));
    let settings = Settings::default().with_workers(Workers::new(3.try_into().unwrap()));
    let ensemble = Ensemble::new(7, 6, 100_000).topology(Topology::Torus).machine(&settings);
    let mut seeds = 0..24;
    let starts = seeds.clone().map(start).map(|(rule, soup)| Start::soup(rule, soup));
    let ran = ensemble.until_cycle().run(starts, &(), |fate| {
        let (rule, soup) = start(seeds.next().unwrap());
        let builder = Universe::builder().rule(rule).size(7, 6).topology(Topology::Torus);
        let mut alone = builder.engine(swarlife_engines::naive()).soup(soup)?;
        let (area, mut seen) = (alone.area()?, Vec::new());
        while !seen.contains(&alone.window(area)?) {
            seen.push(alone.window(area)?);
            alone.advance(1)?;
        }
        let cycle = fate.cycle.unwrap();
        assert_eq!(cycle.first_repeat(), seen.len() as u64);
        assert!(fate.board == alone.window(area)? && fate.board == seen[cycle.transient as usize]);
        Ok::<(), Error>(())
    });
    assert!(ran.unwrap() && seeds.is_empty());
}

#[test]
fn a_magnified_picture_has_exactly_the_colours_of_the_rule() {
    let cells = many_colours();
    for mut universe in in_every_form("/2/256", &cells) {
        let area = Area { left: -1, top: 0, width: 201, height: 150 };
        let scale = Scale::PixelsPerCell(2.try_into().unwrap());
        let mut file = Vec::new();
        universe.picture_of(area, scale).unwrap().write_png(&mut file).unwrap();
        let mut decoder = png::Decoder::new(std::io::Cursor::new(file));
        decoder.set_transformations(png::Transformations::EXPAND);
        let mut bytes = vec![0; 3 * 402 * 300];
        decoder.read_info().unwrap().next_frame(&mut bytes).unwrap();
        let rule = universe.rule();
        for &(x, y, state) in cells.iter().chain(&[(-1, 0, 0)]) {
            let pixel = (2 * y + 1) * 402 + 2 * (x + 1);
            assert_eq!(
                bytes[3 * pixel as usize..][..3],
                rule.as_many_states().unwrap().colour(state)
            );
        }
    }
}

#[test]
fn a_shrunk_picture_blends_the_colours_of_live_cells() {
    // The pixels hold four heads, two heads and two tails, one tail, and nothing.
    let full = (0..4).flat_map(|x| [(x, 0, 1), (x, 1, if x < 2 { 1 } else { 2 })]);
    let cells: Vec<_> = full.chain([(5, 1, 2)]).collect();
    for mut universe in in_every_form("/2/3", &cells) {
        let image = universe.image(Viewport { left: 0, top: 0, side: 2, columns: 4, rows: 1 });
        assert_eq!(image.unwrap().colours(), [[255, 0, 0], [255, 128, 0], [101, 101, 36], [48; 3]]);
    }
    for side in [3, 16] {
        let view = Viewport {
            left: 200 - 9 * side,
            top: 150 - 9 * side,
            side: side as u64,
            columns: 9,
            rows: 9,
        };
        let [board, pattern, tree] = in_every_form("/2/256", &many_colours())
            .map(|mut it| it.image(view).unwrap().colours());
        assert!(board == pattern && pattern == tree, "at 1/{side}");
    }
}

#[test]
fn an_animation_has_more_blends_than_its_palette_and_stays_close_to_them() {
    let [_, mut universe, _] = in_every_form("/2/256", &many_colours());
    let area = Area { left: 0, top: 0, width: 200, height: 150 };
    let frame = Scale::CellsPerPixel(2.try_into().unwrap()).frame(area).unwrap();
    let (image, mut file) = (universe.image(frame.view).unwrap(), Vec::new());
    let colours = image.colours();
    // The last pixel's live cells are in the states 90 to 92, and it is among the densest.
    let last = colours[colours.len() - 1];
    assert!(last[0] > 190 && last[1].abs_diff(85) < 16 && colours[0] == [48; 3], "{last:?}");
    let mut animation = Animation::new(&mut file, frame, 20).unwrap();
    animation.add(image).unwrap();
    animation.finish().unwrap();
    let mut decoder = gif::DecodeOptions::new().read_info(&file[..]).unwrap();
    let read = decoder.read_next_frame().unwrap().unwrap();
    let palette = read.palette.as_ref().unwrap().as_chunks::<3>().0;
    assert!(read.buffer.iter().map(|&index| palette[usize::from(index)]).eq(colours));
}

#[test]
fn identify_compares_whole_states() {
    let identify = |rule: &str, cells: &[(i64, i64, u8)]| {
        let mut universe = under(rule).points_with_states(cells.iter().copied()).unwrap();
        let it = universe.identify(Some(100), &()).unwrap();
        (it.kind, it.period, it.displacement, it.lifespan)
    };
    assert_eq!(identify("/2/3", &SHIP), (Kind::Spaceship, Some(1), Some((0, -1)), None));
    assert_eq!(identify("/2/3", &[]), (Kind::Empty, Some(1), Some((0, 0)), None));
    assert_eq!(identify("/2/9", &[(0, 0, 2)]), (Kind::Settles, None, None, Some(7)));
    assert_eq!(identify("/2/3", &SHIP[..2]).0, Kind::Unknown);
    // Under WireWorld the live cells never change, and only their states tell the generations apart.
    let mut wire: Vec<_> = (0..12).map(|x| (x, 0, 3)).collect();
    assert_eq!(identify("WireWorld", &wire), (Kind::StillLife, Some(1), Some((0, 0)), None));
    wire[0].2 = 1;
    assert_eq!(identify("WireWorld", &wire), (Kind::Settles, Some(1), Some((0, 0)), Some(13)));
    let ring = [(1, 0, 2), (2, 0, 1), (3, 1, 3), (2, 2, 3), (1, 2, 3), (0, 1, 3)];
    assert_eq!(identify("WireWorld", &ring), (Kind::Oscillator, Some(6), Some((0, 0)), None));
}

#[test]
fn objects_are_refused_by_name_under_many_states_and_b0() {
    for (rule, cause) in [("/2/3", "/2/3 has 3"), ("B03/S23", "has B0"), ("B03/S238", "has B0")] {
        let mut universe = under(rule).points([(0, 0)]).unwrap();
        let soups = under(rule).size(8, 8).infinite().census_of_soups(0.5, 1..=2, None, &());
        let mut errors = vec![universe.census(None, &()).err(), universe.core().err(), soups.err()];
        if universe.rule().has_b0() {
            errors.push(universe.identify(None, &()).err());
        }
        assert!(
            errors.iter().all(|it| it.as_ref().unwrap().to_string().contains(cause)),
            "{errors:?}"
        );
    }
}

#[test]
fn a_blinking_plane_can_be_stopped_at_any_generation() {
    let start = || under("B017/S1").size(12, 12).infinite().soup(Soup::new(1)).unwrap();
    let (mut unbroken, mut stopped) = (start(), start());
    for generations in [1, 2, 3, 5] {
        unbroken.advance(generations).unwrap();
        stopped.advance(generations).unwrap();
        stopped = stopped.try_clone().unwrap();
        assert_eq!(stopped.digest().unwrap(), unbroken.digest().unwrap());
    }
    assert!(unbroken.population().unwrap() > 0);
}
