//! The front door, as a user of the library goes through it.

use std::time::Duration;
use swarlife_core::{Area, Board, Soup, Topology};
use swarlife_engines::{Cause, Entry};
use swarlife_formats::{Cells, Format, Suggestion};
use swarlife_universe::{Builder, Deadline, Error, Monitor, Scale, Universe};

const GLIDER: [(i64, i64); 5] = [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)];

fn with(engine: &str) -> Builder {
    Universe::builder().engine(engine.parse().unwrap())
}

fn live_cells(board: &Board) -> Vec<(i64, i64)> {
    (0..board.height())
        .flat_map(|y| board.row(y).iter_ones().map(move |x| (x as i64, y as i64)))
        .collect()
}

#[test]
fn a_glider_is_found_in_the_same_place_in_every_form_of_the_cells() {
    let area = Area { left: 100, top: 100, width: 3, height: 3 };
    for builder in [with("dense").size(200, 150), with("sparse"), with("hashlife")] {
        let mut universe = builder.generation(7).points(GLIDER).unwrap();
        universe.advance(400).unwrap();
        assert_eq!((universe.generation(), universe.population().unwrap()), (407, 5));
        assert_eq!(universe.bounding_box().unwrap(), Some(area));
        assert_eq!(live_cells(&universe.window(area).unwrap()), GLIDER);
    }
}

#[test]
fn any_window_has_the_cells_that_are_there() {
    let soup = Soup::new(3).board(150, 90, &Default::default()).unwrap();
    let points = live_cells(&soup);
    for builder in [with("dense").size(150, 90), with("sparse"), with("hashlife")] {
        let mut universe = builder.points(points.clone()).unwrap();
        universe.start().unwrap();
        for (left, top) in [(-70, -3), (0, 0), (63, 41), (149, 89), (i64::MIN, 0), (5, i64::MAX)] {
            let window = universe.window(Area { left, top, width: 130, height: 60 }).unwrap();
            let moved =
                points.iter().filter_map(|(x, y)| x.checked_sub(left).zip(y.checked_sub(top)));
            let expected: Vec<_> =
                moved.filter(|(x, y)| (0..130).contains(x) && (0..60).contains(y)).collect();
            assert_eq!(live_cells(&window), expected, "{universe:?} at {left}, {top}");
        }
    }
}

#[test]
fn a_saved_universe_goes_on_as_the_first_does() {
    let folder = tempfile::tempdir().unwrap();
    let builder = Universe::builder().rule("HighLife".parse().unwrap()).size(300, 200);
    let mut first = builder.topology(Topology::Torus).soup(Soup::new(3)).unwrap();
    first.advance(50).unwrap();
    let mut others = Vec::from(["a.swl", "a.rle.gz", "a.mc"].map(|name| {
        first.save(folder.path().join(name)).unwrap();
        Universe::open(folder.path().join(name)).unwrap()
    }));
    others.push(first.try_clone().unwrap());
    first.advance(51).unwrap();
    assert_eq!(first.population().unwrap(), 7370);
    for other in &mut others {
        other.advance(20).unwrap();
        other.set_engine("swar".parse().unwrap()).unwrap();
        other.advance(31).unwrap();
        assert_eq!((other.generation(), other.engine_name()), (101, "swar"));
        assert_eq!(other.digest().unwrap(), first.digest().unwrap());
    }
}

#[test]
fn a_run_can_be_followed_and_cancelled() {
    let endless = with("dense").rule("B1357/S02468".parse().unwrap()).size(500, 500);
    let (mut universe, monitor) = (endless.clone().soup(Soup::new(1)).unwrap(), Monitor::default());
    let done = std::thread::scope(|scope| {
        let run = scope.spawn(|| universe.advance_observed(1 << 50, &monitor).unwrap());
        while monitor.generations() < 10.0 {
            std::thread::yield_now();
        }
        monitor.cancel();
        run.join().unwrap()
    });
    assert_eq!(monitor.generations().round(), done as f64);
    let more =
        universe.advance_observed(1 << 50, &Deadline::after(Duration::from_millis(5))).unwrap();
    let mut unbroken = endless.soup(Soup::new(1)).unwrap();
    unbroken.advance(done + more).unwrap();
    assert_eq!(
        (universe.generation(), universe.digest().unwrap()),
        (done + more, unbroken.digest().unwrap())
    );
}

#[test]
fn an_engine_that_runs_out_of_memory_leaves_a_whole_generation() {
    for engine in ["naive", "set", "sparse", "hashlife", "auto"] {
        let start =
            |builder: Builder| builder.rule("Seeds".parse().unwrap()).points(GLIDER).unwrap();
        let mut universe = start(with(engine).max_memory(400_000));
        assert!(matches!(universe.advance(1 << 20), Err(Error::OutOfMemory { .. })), "{engine}");
        let mut roomy = start(with("sparse"));
        roomy.advance(universe.generation()).unwrap();
        assert!(
            universe.generation() > 0 && universe.digest().unwrap() == roomy.digest().unwrap(),
            "{engine}"
        );
    }
}

#[test]
fn a_picture_is_a_png_of_the_size_that_it_says() {
    let mut universe = Universe::builder().size(300, 100).soup(Soup::new(1)).unwrap();
    let (area, four) = (universe.area().unwrap(), 4.try_into().unwrap());
    for (scale, size) in [(Scale::default(), (900, 300)), (Scale::CellsPerPixel(four), (75, 25))] {
        let (picture, mut png) = (universe.picture_of(area, scale).unwrap(), Vec::new());
        picture.write_png(&mut png).unwrap();
        let read = png::Decoder::new(std::io::Cursor::new(png)).read_info().unwrap().info().size();
        assert_eq!([picture.size(), (read.0 as usize, read.1 as usize)], [size; 2]);
    }
    assert_eq!(Universe::builder().points([]).unwrap().picture().unwrap().size(), (64, 64));
}

#[test]
fn errors_are_typed_and_name_no_flag() {
    let glider = |builder: Builder| builder.points(GLIDER).unwrap();
    let flood = || with("hashlife").rule("B12345678/S012345678".parse().unwrap());
    let board = || Cells::Board(Board::new(3, 4).unwrap());
    let errors = [
        Universe::open("no such file").unwrap_err(),
        Universe::builder().read(&b".O\n..O\n"[..], "ragged").unwrap_err(),
        glider(with("dense")).advance(1).unwrap_err(),
        with("dense").size(1 << 25, 1 << 25).soup(Soup::new(1)).unwrap_err(),
        glider(flood()).advance(1 << 63).unwrap_err(),
        glider(flood().generation(u64::MAX)).advance(1).unwrap_err(),
        glider(with("auto")).save("no such folder/a.rle").unwrap_err(),
        glider(with("auto")).save("a.bmp").unwrap_err(),
        with("auto").size(2, 2).points(GLIDER).unwrap_err(),
        with("auto").soup(Soup::new(1)).unwrap_err(),
        with("auto").size(4, 3).cells(board()).unwrap_err(),
        "fast".parse::<Entry>().unwrap_err().into(),
    ];
    assert!(errors.iter().all(|error| !error.to_string().contains("--")), "{errors:#?}");
    let [
        Error::Open { .. },
        Error::Read { cause, .. },
        Error::Unsupported(refusal),
        Error::OutOfMemory { .. },
        Error::OutOfReach(_),
        Error::OutOfReach(_),
        Error::Write { .. },
        rest @ ..,
    ] = &errors
    else {
        panic!("{errors:#?}");
    };
    assert_eq!(cause.remedies()[0].suggestions, [Suggestion::Format(Format::Cells)]);
    assert!(
        refusal.cause == Cause::InfinitePlane
            && rest.iter().all(|it| matches!(it, Error::Invalid(_)))
    );
}

#[test]
fn an_engine_that_does_not_suit_the_world_leaves_the_cells_for_another() {
    let mut universe = with("hashlife").size(9, 9).points(GLIDER).unwrap();
    assert!(universe.advance(4).is_err());
    universe.set_engine(swarlife_engines::auto()).unwrap();
    universe.advance(4).unwrap();
    assert_eq!(universe.bounding_box().unwrap().unwrap().left, 1);
}
