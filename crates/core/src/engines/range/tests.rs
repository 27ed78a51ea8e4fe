//! Compares the engines for Larger than Life with the reference, on seeded random rules and worlds.

use super::RangePlane;
use crate::cells::soup::mix;
use crate::{
    AnyRule, Board, Dense, Engine, Isa, Naive, NaivePlane, Observer, Pattern, Plane, PlaneEngine,
    Settings, Topology, Workers,
};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// A seeded source of random numbers.
struct Dice(u64);

impl Dice {
    fn below(&mut self, bound: usize) -> usize {
        self.0 += 1;
        (mix(self.0) % bound as u64) as usize
    }

    fn digits(&mut self, count: usize, from: &str) -> String {
        (0..count).map(|_| char::from(from.as_bytes()[self.below(from.len())])).collect()
    }

    /// Returns a rule with this neighbourhood `letter`, whose outcome depends on every bit of the count.
    fn rule(&mut self, letter: char, range: usize) -> AnyRule {
        let (states, cells) = ([2, 2, 2, 3, 5, 20][self.below(6)], (2 * range + 1).pow(2));
        let mut shape = letter.to_string();
        match letter {
            '@' => shape += &self.digits(cells / 4, "0123456789ABCDEFFFFF"),
            'W' if self.below(3) == 0 => shape += &self.digits(2 * cells, "00000128"),
            'W' => shape += &self.digits(cells, "0111111237A"),
            _ => {}
        }
        if letter == 'W' && self.below(2) == 0 {
            shape += &format!(",{}", self.digits(states, "001123C"));
        }
        if "@W".contains(letter) && self.below(3) == 0 {
            shape += "L";
        }
        // The counts are scaled down until the neighbourhood is large enough for them.
        let (mut most, middle) = (1 << 20, self.below(6));
        loop {
            let least = self.below(4).min(1);
            let mut list = |dots: &str, items: usize| {
                let item = |_| {
                    let first = (least + self.below(most * 2 / 3 + 1)).min(most);
                    format!("{first}{dots}{}", most.min(first + self.below(most / items / 2 + 2)))
                };
                (0..items).map(item).collect::<Vec<_>>().join(",")
            };
            let text = match middle {
                0 | 1 => format!("M{middle},S{},B{}", list("..", 1), list("..", 1)),
                2 | 3 if states == 2 => format!("S{},{most},B0,{}", list("-", 9), list("-", 9)),
                _ => format!("S{},{most},B{}", list("-", 9), list("-", 9)),
            };
            match format!("R{range},C{states},{text},N{shape}").parse() {
                Ok(rule) => return rule,
                Err(_) => most = (most * 7 / 8).max(1),
            }
        }
    }

    /// Returns a board of random states, whose density changes from row to row.
    fn board(&mut self, width: usize, height: usize, states: usize) -> Board {
        let mut board = Board::new(width, height).unwrap();
        for y in 0..height {
            let density = 1 + (y / 5 + self.below(2)) % 8;
            for x in 0..width {
                let state = if self.below(3) == 0 { self.below(states) } else { 1 };
                board
                    .set_state(x, y, if self.below(9) < density { state as u8 } else { 0 })
                    .unwrap();
            }
        }
        board
    }
}

/// Checks the dense engine against the reference with each instruction set, and returns the final board.
fn check_board(board: &Board, settings: &Settings, generations: u64) -> Board {
    let mut expected = Naive::new(board.try_clone().unwrap(), settings).unwrap();
    expected.advance(generations).unwrap();
    for (isa, threads) in Isa::available().zip([3, 1, 2]) {
        let workers = Workers::new(threads.try_into().unwrap());
        let settings = settings.clone().with_isa(isa).with_workers(workers);
        let mut engine = Dense::new(board.try_clone().unwrap(), &settings).unwrap();
        engine.advance(generations).unwrap();
        let (rule, topology) = (settings.any_rule(), settings.topology);
        assert_eq!(engine.board(), expected.board(), "{rule} {topology:?} {isa}");
    }
    Box::new(expected).into_board()
}

const LETTERS: &str = "MNC2BD+X*#HA3LG@W@WW";

#[test]
fn every_neighbourhood_agrees_with_the_reference_on_awkward_boards() {
    let (mut dice, mut lively) = (Dice(0), 0);
    for (case, letter) in LETTERS.chars().cycle().take(160).enumerate() {
        let range = 1 + dice.below(if letter == 'L' { 3 } else { 7 });
        let rule = dice.rule(letter, range);
        let least = 2 * rule.reach();
        let width = least + [0, 1, 37, 50, 64 - least, 129, 300][dice.below(7)];
        let height = least + dice.below(if width > 100 { 12 } else { 70 });
        let board = dice.board(width, height, rule.states());
        let topology = [Topology::Plane, Topology::Torus][case / 20 % 2];
        let settings = Settings::default().with_any_rule(rule).with_topology(topology);
        let population = check_board(&board, &settings, 3).population(&Workers::one());
        lively += usize::from(population > 0 && population < (width * height) as u64);
    }
    assert!(lively > 130, "only {lively} boards stayed mixed");
}

#[test]
fn long_ranges_agree_with_the_reference() {
    let mut dice = Dice(1 << 32);
    for (letter, range, width, height) in [
        ('M', 16, 200, 33),
        ('N', 33, 67, 66),
        ('H', 20, 41, 45),
        ('C', 17, 130, 34),
        ('G', 12, 90, 31),
    ] {
        let rule = dice.rule(letter, range);
        let board = dice.board(width, height, rule.states());
        check_board(
            &board,
            &Settings::default().with_any_rule(rule).with_topology(Topology::Torus),
            1,
        );
    }
}

#[test]
fn deep_passes_over_many_tiles_agree_with_the_reference() {
    let mut dice = Dice(2 << 32);
    for (letter, width, height, topology) in [
        ('L', 8301, 67, Topology::Torus),
        ('N', 8300, 66, Topology::Plane),
        ('W', 99, 2701, Topology::Plane),
    ] {
        let rule = dice.rule(letter, if letter == 'L' { 1 } else { 2 });
        let board = dice.board(width, height, rule.states());
        check_board(&board, &Settings::default().with_any_rule(rule).with_topology(topology), 5);
    }
}

#[test]
fn the_infinite_plane_agrees_with_the_reference() {
    let (mut dice, mut with_b0) = (Dice(3 << 32), 0);
    for letter in LETTERS.chars().cycle().take(60) {
        let range = if letter == 'L' { 1 } else { 2 + dice.below(2) };
        let rule = dice.rule(letter, range);
        let mut pattern = Pattern::default();
        for (left, top) in [(-9, -70), (22, -61), (101, 30), (1 << 40, -(1 << 50))] {
            let height = 5 + dice.below(9);
            pattern.add_board(&dice.board(11, height, rule.states()), left, top).unwrap();
        }
        with_b0 += usize::from(rule.has_b0());
        let mut settings = Settings::default().with_any_rule(rule.clone());
        settings.generation = u64::from(dice.below(2) == 0);
        let start = || Plane::Pattern(pattern.try_clone().unwrap());
        let mut engines: [Box<dyn PlaneEngine>; 2] = [
            Box::new(NaivePlane::new(start(), &settings).unwrap()),
            Box::new(RangePlane::new(start(), &settings).unwrap()),
        ];
        for generations in [1, 3] {
            let [expected, found] = engines.each_mut().map(|engine| {
                engine.advance(generations).unwrap();
                engine.cells().unwrap().into_pattern().unwrap()
            });
            assert!(expected == found, "{rule}");
        }
    }
    assert!(with_b0 > 5);
}

#[test]
fn a_large_pattern_on_the_plane_evolves_as_on_a_larger_board() {
    for rule in ["R2,C3,S6-9,B7-8", "R1,C0,S3-5,B4-6,NL", "R130,C0,S9-30000,B9000-31000,NN"] {
        let settings = Settings::default().with_any_rule(rule.parse().unwrap());
        let soup = Dice(7).board(700, 600, 2);
        let pattern = Pattern::from_board(&soup, 0, 0).unwrap();
        let area = crate::Area { left: -1000, top: -1000, width: 2700, height: 2600 };
        let mut bounded = Dense::new(pattern.to_board(area).unwrap(), &settings).unwrap();
        let mut endless = RangePlane::new(Plane::Pattern(pattern), &settings).unwrap();
        bounded.advance(7).unwrap();
        endless.advance(7).unwrap();
        let found = endless.cells().unwrap().into_pattern().unwrap();
        assert!(found.population() > 0, "{rule}");
        assert!(found == Pattern::from_board(bounded.board(), -1000, -1000).unwrap(), "{rule}");
    }
}

#[test]
fn a_slow_pass_is_given_up_whole_and_the_next_is_finished() {
    /// An observer that lets each call start, and is then slow to say that it should stop.
    struct Impatient(AtomicU64);

    impl Observer for Impatient {
        fn should_stop(&self) -> bool {
            let has_started = self.0.fetch_add(1, Relaxed) > 0;
            std::thread::sleep(std::time::Duration::from_millis(110 * u64::from(has_started)));
            has_started
        }
    }

    let settings = Settings::default().with_any_rule("R3,C0,S9-30,B12-20".parse().unwrap());
    let board = Dice(9).board(64, 4000, 2);
    let mut engine = Dense::new(board.try_clone().unwrap(), &settings).unwrap();
    assert_eq!(engine.advance_observed(1, &Impatient(0.into())).unwrap(), 0);
    assert_eq!(engine.board(), &board);
    assert_eq!(engine.advance_observed(1, &Impatient(0.into())).unwrap(), 1);
    assert_eq!(engine.board(), &check_board(&board, &settings, 1));
}
