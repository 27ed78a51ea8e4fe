//! Checks what `identify` says of guns and puffers against the populations that an engine finds.

use std::collections::BTreeMap;
use swarlife_analysis::{Analyst, Identity, Kind};
use swarlife_core::{Pattern, Plane, Settings};
use swarlife_formats::{Cells, Format, ReadOptions};

const GUN: &str = include_str!("../../examples/gun.rle");
/// Paul Callahan's 5x5 pattern, which becomes a block-laying switch engine.
const BLOCK_LAYER: &str = "3obo$o$3b2o$b2obo$obobo!";

fn read(content: &[u8], format_hint: Option<Format>) -> Pattern {
    let mut options = ReadOptions::default();
    options.format_hint = format_hint;
    match swarlife_formats::read(content, &options).unwrap().cells {
        Cells::Pattern(pattern) => pattern,
        _ => panic!("the cells are no pattern"),
    }
}

/// Identifies `pattern`. If it is said to grow, checks that long afterwards it gains exactly the cells of
/// the objects that it is said to emit.
fn identify_and_check(pattern: Pattern, limit: u64) -> Identity {
    let settings = Settings::default();
    let mut analyst = Analyst::new(swarlife_engines::auto(), &settings).unwrap();
    let found = analyst.identify(&pattern, Some(limit), &()).unwrap();
    if let Some(emits) = &found.emits {
        let mut engine =
            swarlife_engines::auto().start_on_plane(Plane::Pattern(pattern), &settings).unwrap();
        let [before, after] = [40, 4].map(|periods| {
            engine.advance(periods * found.period.unwrap()).unwrap();
            engine.population().unwrap()
        });
        let cells = |code: &str| read(code.as_bytes(), None).population();
        let emitted: u64 = emits.iter().map(|(code, count)| count * cells(code)).sum();
        assert_eq!(after - before, 4 * u128::from(emitted), "{found:?}");
    }
    found
}

#[test]
fn the_gosper_gun_emits_a_glider_in_thirty_generations() {
    let found = identify_and_check(read(GUN.as_bytes(), None), 5000);
    assert_eq!((found.kind, found.period, found.displacement), (Kind::Gun, Some(30), None));
    assert_eq!(found.emits, Some(BTreeMap::from([("xq4_153".to_owned(), 1)])));
}

#[test]
fn a_switch_engine_is_a_puffer_of_eight_blocks() {
    let found = identify_and_check(read(BLOCK_LAYER.as_bytes(), None), 50_000);
    assert_eq!((found.kind, found.period), (Kind::Puffer, Some(288)));
    assert_eq!(found.displacement.map(|(dx, dy)| (dx.abs(), dy.abs())), Some((24, 24)));
    assert_eq!(found.emits, Some(BTreeMap::from([("xs4_33".to_owned(), 8)])));
}

#[test]
fn a_gun_whose_gliders_will_hit_a_distant_block_is_not_called_a_gun_too_soon() {
    let mut pattern = read(GUN.as_bytes(), None);
    let mut engine = swarlife_engines::auto()
        .start_on_plane(Plane::Pattern(pattern.try_clone().unwrap()), &Settings::default())
        .unwrap();
    engine.advance(40_000).unwrap();
    let later = engine.cells().unwrap();
    let area = swarlife_formats::CellsView::from(&later).area();
    let (x, y) = (area.left + area.width as i64 - 2, area.top + area.height as i64 - 2);
    (y..y + 2).for_each(|y| pattern.add(x, y, 0b11).unwrap());
    assert_eq!(identify_and_check(pattern, 3000).kind, Kind::Unknown);
}

#[test]
fn real_patterns_that_grow_have_the_periods_that_their_comments_state() {
    let Some(folder) = swarlife_tests::real_patterns("real guns and puffers") else { return };
    for (name, kind, period) in [
        ("backrake2.cells", Kind::Puffer, 12),
        ("gunstar2.cells", Kind::Gun, 168),
        ("p46gun.rle", Kind::Gun, 46),
        ("period48glidergun.cells", Kind::Gun, 48),
        ("pishipblockpuffer.rle", Kind::Puffer, 18),
    ] {
        let path = folder.join(name);
        let pattern = read(&std::fs::read(&path).unwrap(), Format::from_path(&path));
        let found = identify_and_check(pattern, 8000);
        assert_eq!((found.kind, found.period), (kind, Some(period)), "{name}");
    }
}
