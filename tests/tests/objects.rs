//! What `identify` says, beside the reference.

use std::collections::BTreeSet;
use swarlife_analysis::{Analyst, Census, Identity, Kind};
use swarlife_core::{Pattern, Rule, Settings, Soup, Workers};
use swarlife_formats::{CellsView, ReadOptions};
use swarlife_reference::Plane;
use swarlife_tests::golly::{LiveCells, live_cells};

fn identify(cells: &LiveCells, analyst: &mut Analyst, limit: u64) -> Identity {
    let mut pattern = Pattern::default();
    cells.iter().for_each(|&(x, y)| pattern.add(x, y, 1).unwrap());
    analyst.identify(&pattern, Some(limit), &()).unwrap()
}

fn analyst(rule: Rule) -> Analyst {
    Analyst::new(swarlife_engines::sparse(), &Settings::default().with_rule(rule)).unwrap()
}

/// From generation 0 on.
fn generations(start: &LiveCells) -> impl Iterator<Item = LiveCells> + use<> {
    let life = swarlife_reference::Rule::new(&[3], &[2, 3]);
    let start: Plane = start.iter().copied().collect();
    std::iter::successors(Some(start), move |plane| Some(plane.next(&life)))
        .map(|plane| plane.live_cells().collect())
}

/// The period and the displacement, if it comes back within the limit.
fn comes_back(start: &LiveCells, limit: usize) -> Option<(u64, (i64, i64))> {
    let shift = |cells: LiveCells| {
        let (old, new) = (start.first()?, cells.first()?);
        let (dx, dy) = (new.0 - old.0, new.1 - old.1);
        start.iter().map(|(x, y)| (x + dx, y + dy)).eq(cells).then_some((dx, dy))
    };
    (1..)
        .zip(generations(start).skip(1).take(limit))
        .find_map(|(period, cells)| Some((period, shift(cells)?)))
}

/// Compares the period with the reference's, and tries the apgcode in other phases and orientations.
fn check_periodic(cells: &LiveCells, found: &Identity, analyst: &mut Analyst) {
    let period = found.period.unwrap();
    assert_eq!(comes_back(cells, period as usize), found.period.zip(found.displacement));
    let code = found.apgcode.as_ref().unwrap();
    let read = swarlife_formats::read(code.as_bytes(), &ReadOptions::default()).unwrap();
    let turned = |(symmetry, cells): (usize, LiveCells)| {
        let turn = |(x, y): (i64, i64)| if symmetry & 4 == 0 { (x, y) } else { (y, x) };
        let flip = |(x, y): (i64, i64)| {
            (if symmetry & 1 == 0 { x } else { -x }, if symmetry & 2 == 0 { y } else { -y })
        };
        cells.into_iter().map(turn).map(flip).collect::<BTreeSet<_>>()
    };
    for other in
        generations(cells).enumerate().take(8).map(turned).chain([live_cells(read.cells.view())])
    {
        assert_eq!(identify(&other, analyst, period).apgcode.as_ref(), Some(code));
    }
}

#[test]
fn soups_settle_when_the_reference_does_and_their_objects_are_periodic() {
    let (analyst, mut codes) = (&mut analyst(Rule::LIFE), BTreeSet::new());
    for seed in 0..150 {
        let cells =
            live_cells(CellsView::Board(&Soup::new(seed).board(8, 8, &Workers::one()).unwrap()));
        let found = identify(&cells, analyst, 100_000);
        assert_eq!(found.kind, Kind::Settles);
        let (lifespan, census) = (found.lifespan.unwrap() as usize, found.census.unwrap());
        if census.keys().all(|code| !code.starts_with("xq")) && lifespan < 400 {
            // With no spaceship, it is the first generation that comes back, or is empty.
            let last_two: Vec<_> = generations(&cells).skip(lifespan - 1).take(2).collect();
            let repeats =
                last_two.iter().map(|cells| cells.is_empty() || comes_back(cells, 30).is_some());
            assert!(repeats.eq([false, true]), "seed {seed}");
            assert_eq!(found.final_population, Some(last_two[1].len() as u128));
        }
        codes.extend(census.into_keys());
    }
    assert!(codes.len() > 10);
    for code in codes {
        let cells = live_cells(
            swarlife_formats::read(code.as_bytes(), &ReadOptions::default()).unwrap().cells.view(),
        );
        let found = identify(&cells, analyst, 100);
        assert_eq!(found.apgcode, Some(code));
        check_periodic(&cells, &found, analyst);
    }
}

#[test]
fn every_named_object_has_the_apgcode_that_it_is_listed_under() {
    let analyst = &mut analyst(Rule::LIFE);
    let named: Vec<_> = Census::named_objects().filter(|(code, _)| code.starts_with('x')).collect();
    assert!(named.len() > 120);
    for (code, name) in named {
        let read = swarlife_formats::read(code.as_bytes(), &ReadOptions::default()).unwrap();
        let found = identify(&live_cells(read.cells.view()), analyst, 100);
        assert_eq!(found.apgcode.as_deref(), Some(code), "{name}");
    }
}

#[test]
fn real_patterns_have_the_references_periods() {
    const LIMIT: u64 = 400;
    let Some(folder) = swarlife_tests::real_patterns("the periods of real patterns") else {
        return;
    };
    let (analyst, mut periodic) = (&mut analyst(Rule::LIFE), 0);
    for path in folder
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| !path.ends_with("expected.tsv"))
    {
        let mut options = ReadOptions::default();
        options.format_hint = swarlife_formats::Format::from_path(&path);
        let document =
            swarlife_formats::read(std::fs::File::open(&path).unwrap(), &options).unwrap();
        let cells = live_cells(document.cells.view());
        if document.metadata.rule == Rule::LIFE && (1..1500).contains(&cells.len()) {
            let found = identify(&cells, analyst, LIMIT);
            if found.period.is_some() && found.emits.is_none() {
                check_periodic(&cells, &found, analyst);
                periodic += 1;
            } else {
                assert_eq!(comes_back(&cells, LIMIT as usize / 4), None, "{path:?}");
            }
        }
    }
    assert!(periodic > 50, "{periodic}");
}
