//! The sparse engine for rules with more than two states.
//!
//! The world is cut into tiles of 32x32 bytes, of which only those with live cells exist. A cell can change
//! only if a cell next to it has just changed, so a generation computes no others. Start reading at
//! [`field`]. This file has the engines for a board and for the infinite plane, which copy cells in and out.

mod field;

use crate::cells::soup::mix;
use crate::{
    Activity, Board, Engine, Error, Halt, Observer, Pattern, Plane, PlaneEngine, Result, Sampler,
    Settings, StateRule, Topology, pack_states, planes_for, unpack_states,
};
use field::{Axis, SIDE, StateField};

/// The time that this engine takes for an awake cell, in the time of a cell that the dense engine computes
/// on its own.
const COST_OF_A_CELL: f64 = 3.0;
/// The further time that this engine takes for a tile with awake cells, in the same unit.
const COST_OF_A_TILE: f64 = 150.0;
/// How many times as fast the dense engine is if the rule can run on a two-state circuit.
const GAIN_OF_A_CIRCUIT: f64 = 100.0;

/// Returns the rule of `settings`. Fails if this engine cannot run it.
fn rule_of(settings: &Settings) -> Result<StateRule> {
    settings.check_no_b0("the sparse engine")?;
    let rule = settings.any_rule().as_many_states().cloned();
    rule.ok_or_else(|| Error::Unsupported("this engine is for more than two states".to_owned()))
}

/// Returns the activity of a board on which this engine has `cost` for each cell, with so many `occupied`.
fn activity(rule: &StateRule, cost: f64, occupied: f64) -> Activity {
    let gain = if rule.counting_form().is_some() { GAIN_OF_A_CIRCUIT } else { 1.0 };
    Activity {
        awake: cost * gain / Activity::COST_WHEN_ALL_AWAKE,
        occupied: occupied * gain.sqrt(),
    }
}

/// Estimates the activity of `board` under `rule`, from one generation of some short stretches of its rows.
pub(crate) fn sample_activity(
    board: &Board,
    rule: &StateRule,
    settings: &Settings,
) -> Result<Activity> {
    const SAMPLES: u64 = 256;
    rule_of(settings)?;
    axes_of_board(board, settings)?;
    let (mut cost, mut occupied) = (0.0, 0.0);
    for sample in 0..SAMPLES {
        let column = (mix(2 * sample + 1) % board.stride() as u64) as usize;
        let y = (mix(2 * sample + 2) % board.height() as u64) as usize;
        let rows = [y.saturating_sub(1), y, (y + 1).min(board.height() - 1)];
        let rows = rows.map(|y| board.states_of_word(column, y));
        let mut next = [0; 62];
        rule.step_row(rows.each_ref().map(|row| &row[..]), &mut next);
        let changed = next.iter().zip(&rows[1][1..]).filter(|(new, old)| new != old).count() as f64;
        // A change wakes its neighbours too, and a tile's changes are spread over a few of its rows.
        cost +=
            COST_OF_A_CELL * (4.0 * changed).min(62.0) + COST_OF_A_TILE * changed.min(1.0) / 4.0;
        occupied += f64::from(rows[1] != [0; 64]);
    }
    let cells = (SAMPLES as usize * board.width().min(62)) as f64;
    Ok(activity(rule, cost / cells, occupied / SAMPLES as f64))
}

fn axes_of_board(board: &Board, settings: &Settings) -> Result<[Axis; 2]> {
    if !matches!(settings.topology, Topology::Plane | Topology::Torus) {
        return Err(Error::Invalid(
            "the sparse engine runs only a plane or a plain torus".to_owned(),
        ));
    }
    let is_joined = settings.topology == Topology::Torus;
    Ok([board.width(), board.height()].map(|side| Axis::Bounded(side as i64, is_joined)))
}

/// Advances `field` by `generations`, or until `observer` asks to stop or memory runs out, and gives
/// `sampler` the populations that it asks for.
fn advance(
    field: &mut StateField,
    generations: u64,
    sampler: &mut Sampler<'_>,
    observer: &dyn Observer,
) -> Result<u64, Halt> {
    let advance = |field: &mut StateField, generations: u64| {
        for done in 0..generations {
            if field.is_asleep() {
                observer.progressed((generations - done) as f64);
                break;
            }
            if observer.should_stop() {
                return (done, Ok(()));
            }
            if let Err(error) = field.step() {
                return (done, Err(error));
            }
            observer.progressed(1.0);
        }
        (generations, Ok(()))
    };
    Halt::check(sampler.drive(field, generations, advance, |field| Ok(field.population)))
}

/// The sparse engine for a bounded board under a rule with more than two states.
pub struct SparseStates {
    field: StateField,
    rule: StateRule,
    board: Board,
    is_board_current: bool,
    threads: usize,
}

impl SparseStates {
    /// Creates an engine that owns `board`. Returns the board with the error if the rule fills empty space,
    /// the topology is not the plane or the torus, or memory is short.
    pub fn try_new(mut board: Board, settings: &Settings) -> Result<Self, (Board, Error)> {
        let mut import = || {
            let (rule, axes) = (rule_of(settings)?, axes_of_board(&board, settings)?);
            board.fit_to_states(rule.states())?;
            let mut field =
                StateField::new(rule.clone(), axes, settings.workers.clone(), settings.max_memory);
            for (x, y, _) in board.live_words() {
                field.add_row(x, y, &board.states_of_word(x as usize / 64, y as usize))?;
            }
            Ok((rule, field))
        };
        let threads = settings.workers.count();
        match import() {
            Ok((rule, field)) => Ok(Self { field, rule, board, is_board_current: true, threads }),
            Err(error) => Err((board, error)),
        }
    }

    /// Returns how busy the board was in the last generation.
    pub fn activity(&self) -> Activity {
        let all = self.board.width() as f64 * self.board.height() as f64;
        let (tiles, cells) = self.field.work();
        let cost = COST_OF_A_TILE * tiles as f64 + COST_OF_A_CELL * cells as f64;
        activity(&self.rule, cost / all, (self.field.tiles().len() * SIDE * SIDE) as f64 / all)
    }
}

/// Returns the word of each plane for one row of a tile.
fn words_of(row: &[u8; SIDE], planes: usize) -> crate::PlaneWords {
    let mut states = [0; 64];
    states[..SIDE].copy_from_slice(row);
    pack_states(&states, planes)
}

impl Engine for SparseStates {
    fn name(&self) -> &str {
        "sparse"
    }

    crate::advance_through_try_advance!();

    fn try_advance(
        &mut self,
        generations: u64,
        sampler: &mut Sampler<'_>,
        observer: &dyn Observer,
    ) -> Result<u64, Halt> {
        self.is_board_current &= generations == 0 || self.field.is_asleep();
        advance(&mut self.field, generations, sampler, observer)
    }

    fn board(&mut self) -> &Board {
        if !std::mem::replace(&mut self.is_board_current, true) {
            let stride = self.board.stride();
            let mut planes: Vec<&mut [u64]> = self.board.words_of_planes_mut().collect();
            planes.iter_mut().for_each(|plane| plane.fill(0));
            for (x, top, states) in self.field.tiles() {
                for (y, row) in (top as usize..).zip(states).filter(|(_, row)| **row != [0; SIDE]) {
                    let (index, words) =
                        (y * stride + x as usize / 64, words_of(row, planes.len()));
                    planes
                        .iter_mut()
                        .zip(words)
                        .for_each(|(plane, word)| plane[index] |= word << (x % 64));
                }
            }
        }
        &self.board
    }

    fn population(&mut self) -> u64 {
        self.field.population as u64
    }

    fn into_board(mut self: Box<Self>) -> Board {
        self.board();
        self.board
    }

    fn threads(&self) -> usize {
        self.threads
    }

    fn has_skipped_cells(&self) -> bool {
        true
    }
}

/// The sparse engine for the infinite plane and for tubes under a rule with more than two states.
pub struct SparseStatesPlane {
    field: StateField,
    planes: usize,
    /// The x and y in the world of the field's cell (0, 0), which on a tube lies at an edge.
    origin: [i64; 2],
    threads: usize,
}

impl SparseStatesPlane {
    /// Creates an engine that starts from `cells`. Fails if the rule fills empty space, the cells do not fit
    /// in the tube of `settings`, or memory is short.
    pub fn new(cells: Plane, settings: &Settings) -> Result<Self> {
        let rule = rule_of(settings)?;
        cells.check_states(rule.states())?;
        if let Some(tube) = settings.tube {
            tube.check_holds(cells.bounding_box())?;
        }
        let extents = settings.tube.map(crate::Tube::extents).unwrap_or_default();
        let is_joined = settings.tube.is_some_and(|tube| tube.is_joined);
        let origin = extents.each_ref().map(|extent| extent.as_ref().map_or(0, |it| *it.start()));
        let axes = extents.map(|extent| match extent {
            Some(cells) => Axis::Bounded(cells.end() - cells.start() + 1, is_joined),
            None => Axis::Endless,
        });
        let planes = planes_for(rule.states());
        let mut field = StateField::new(rule, axes, settings.workers.clone(), settings.max_memory);
        for (x, y, words) in cells.into_pattern()?.plane_words() {
            field.add_row(x - origin[0], y - origin[1], &unpack_states(&words[..planes]))?;
        }
        Ok(Self { field, planes, origin, threads: settings.workers.count() })
    }
}

impl PlaneEngine for SparseStatesPlane {
    fn name(&self) -> &str {
        "sparse"
    }

    crate::advance_through_try_advance!();

    fn try_advance(
        &mut self,
        generations: u64,
        sampler: &mut Sampler<'_>,
        observer: &dyn Observer,
    ) -> Result<u64, Halt> {
        advance(&mut self.field, generations, sampler, observer)
    }

    fn cells(&mut self) -> Result<Plane> {
        let mut pattern = Pattern::default();
        for (x, top, states) in self.field.tiles() {
            for (y, row) in (top..).zip(states).filter(|(_, row)| **row != [0; SIDE]) {
                pattern.add_plane_words(
                    x + self.origin[0],
                    y + self.origin[1],
                    &words_of(row, self.planes),
                )?;
            }
        }
        Ok(Plane::Pattern(pattern))
    }

    fn population(&mut self) -> Result<u128> {
        Ok(self.field.population)
    }

    fn threads(&self) -> usize {
        self.threads
    }
}
