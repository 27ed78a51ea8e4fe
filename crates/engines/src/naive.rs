//! The reference simulator, dressed as an engine.

use swarlife_core::{
    Board, Edges, Engine, Error, Neighbourhood, Observer, Result, Rule, Settings, Topology,
    ensure_memory,
};
use swarlife_reference as reference;

pub(crate) struct Naive {
    board: Board,
    rule: reference::Rule,
    edges: reference::Edges,
}

impl Naive {
    pub fn new(board: Board, settings: &Settings) -> Result<Self> {
        let (width, height) = (board.width(), board.height());
        settings.topology.check_size(width, height)?;
        // Two generations, at a byte a cell.
        ensure_memory(2 * width as u128 * height as u128, || {
            format!("the naive engine on a {width}x{height} board")
        })?;
        let unsupported = || {
            Error::Invalid("the naive engine does not support this rule and topology".to_owned())
        };
        let (rule, edges) = reference_rule(settings.rule)
            .zip(reference_edges(settings.topology))
            .ok_or_else(unsupported)?;
        Ok(Self { board, rule, edges })
    }
}

fn reference_rule(rule: Rule) -> Option<reference::Rule> {
    let counts = |alive| (0..=8).filter(|&n| rule.next_state(alive, n)).collect::<Vec<_>>();
    let on_eight = reference::Rule::new(&counts(false), &counts(true));
    match rule.neighbourhood() {
        Neighbourhood::Moore => Some(on_eight),
        Neighbourhood::VonNeumann => Some(on_eight.on_four_neighbours()),
        Neighbourhood::Hexagonal => Some(on_eight.on_six_neighbours()),
        _ => None,
    }
}

fn reference_edges(topology: Topology) -> Option<reference::Edges> {
    use reference::Edges::*;
    Some(match topology {
        Topology::Plane => Dead,
        Topology::Torus => Torus,
        Topology::ShiftedTorus { edges: Edges::TopBottom, shift } => TorusShiftedInX(shift),
        Topology::ShiftedTorus { edges: Edges::LeftRight, shift } => TorusShiftedInY(shift),
        Topology::Klein { twisted: Edges::TopBottom, shifted } => {
            KleinMirroredInX(-i64::from(shifted))
        }
        Topology::Klein { twisted: Edges::LeftRight, shifted } => {
            KleinMirroredInY(-i64::from(shifted))
        }
        Topology::CrossSurface => CrossSurface,
        Topology::Sphere => Sphere,
        _ => return None,
    })
}

impl Engine for Naive {
    fn name(&self) -> &str {
        "naive"
    }

    fn advance_observed(&mut self, generations: u64, observer: &dyn Observer) -> Result<u64> {
        let (width, height) = (self.board.width(), self.board.height());
        let mut grid = reference::Grid::from_fn(width, height, |x, y| self.board.get(x, y));
        let mut done = 0;
        while done < generations && !observer.should_stop() {
            grid = grid.next(&self.rule, self.edges);
            observer.progressed(1.0);
            done += 1;
        }
        for y in 0..height {
            for x in 0..width {
                self.board.set(x, y, grid.get(x, y));
            }
        }
        Ok(done)
    }

    fn board(&mut self) -> &Board {
        &self.board
    }

    fn into_board(self: Box<Self>) -> Board {
        self.board
    }
}
