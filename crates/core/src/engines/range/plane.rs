//! The sparse engine for Larger than Life on the infinite plane.
//!
//! Between passes the cells are a [`Pattern`]. A pass copies each busy region to a small board, advances
//! that, and collects the results in a new pattern. So the cost follows the live regions.

use super::cover::{Rectangle, cover};
use super::pass::{Passes, Transfer, repeat_passes};
use super::world::{Beyond, World};
use crate::{
    Area, BitPlanes, Block, Board, Error, Halt, Isa, Observer, Pattern, Plane, PlaneEngine, Result,
    Sampler, Settings, Window, planes_for,
};

/// The sparse engine for the infinite plane under a Larger than Life rule.
pub struct RangePlane {
    cells: Pattern,
    passes: Passes,
    /// The best number of generations for a pass, judging by the largest region of the previous pass.
    depth: usize,
}

/// A busy region of the plane, as the cells that a pass reads and a board for its result.
struct Region {
    from: Board,
    from_area: Area,
    to: Board,
    to_area: Area,
}

/// Returns the bounding box of the live cells in the block at this column and row, if it has any.
fn box_of_block((column, row): (i64, i64), block: &Block) -> Option<Rectangle> {
    let top = block.iter().position(|&bits| bits != 0)?;
    let bottom = block.iter().rposition(|&bits| bits != 0)?;
    let columns = block.iter().fold(0, |any, bits| any | bits);
    let (x, y) = (64 * column, 64 * row);
    let across = (x + i64::from(columns.trailing_zeros()), x + i64::from(columns.ilog2()) + 1);
    Some(Rectangle([across, (y + top as i64, y + bottom as i64 + 1)]))
}

fn area_of(rectangle: Rectangle) -> Area {
    let [width, height] = rectangle.size();
    Area { left: rectangle.0[0].0, top: rectangle.0[1].0, width, height }
}

impl RangePlane {
    /// Creates an engine that starts from `cells`. Fails if the rule is not Larger than Life, the world is
    /// infinite in only one direction (a tube), or memory is short.
    ///
    /// Under a rule with B0, the whole background can be alive. The engine then takes and gives the cells that
    /// differ from the background.
    pub fn new(cells: Plane, settings: &Settings) -> Result<Self> {
        let rule = settings.any_rule();
        let rule = (rule.as_larger_than_life())
            .ok_or_else(|| Error::Unsupported("this engine is for Larger than Life".to_owned()))?;
        settings.check_no_tube("a Larger than Life rule")?;
        settings.check_isa()?;
        cells.check_states(rule.states())?;
        let mut decisions = rule.decisions_on_the_plane();
        if settings.generation % 2 == 1 {
            decisions.rotate_left(1);
        }
        let passes = Passes::new(rule, settings, decisions);
        Ok(Self { cells: cells.into_pattern()?, passes, depth: 1 })
    }

    /// Copies to a board the cells in `area` that lie in `boxes`, each of which is within one block.
    fn copy_boxes(
        &self,
        area: Area,
        boxes: impl Iterator<Item = Rectangle> + Clone,
    ) -> Result<Board> {
        let mut board: Board = self.cells.try_map_planes(|plane| {
            let mut window = Window::new(area)?;
            for Rectangle([(x, _), (top, bottom)]) in boxes.clone() {
                let Some(block) = plane.block_at(x, top) else { continue };
                (top..bottom).for_each(|y| window.add(x & !63, y, block[(y & 63) as usize]));
            }
            Result::<Board>::Ok(window.into_board())
        })?;
        board.higher_planes_mut().truncate(planes_for(self.passes.rule.states()) - 1);
        board.reserve_states(self.passes.rule.states())?;
        Ok(board)
    }

    /// Returns the regions in which cells can be alive after `count` generations.
    fn regions(&self, count: usize) -> Result<Vec<Region>> {
        let (margin, states) =
            ((count * self.passes.rule.reach()) as i64, self.passes.rule.states());
        let boxes = self.cells.blocks().filter_map(|(place, block)| box_of_block(place, block));
        let grown: Vec<Rectangle> = boxes.map(|live| live.grown(margin)).collect();
        let covers = cover(&grown);

        // Each cell is on the two boards, in the old pattern and in the new one.
        let words =
            |it: &Rectangle| u128::from(it.size()[0].div_ceil(64)) * u128::from(it.size()[1]);
        let needed =
            4 * 8 * planes_for(states) as u128 * covers.iter().map(|it| words(&it.0)).sum::<u128>();
        let limit = self.passes.settings.max_memory;
        if limit.is_some_and(|limit| needed > limit.into()) {
            return Err(Error::out_of_memory("the growing pattern", needed, limit));
        }

        let region = |(rectangle, numbers): (Rectangle, Vec<usize>)| {
            let seen = rectangle.grown(margin);
            let boxes =
                numbers.iter().filter_map(|&number| grown[number].grown(-margin).within(seen));
            let from_area = area_of(boxes.clone().reduce(Rectangle::joined).unwrap_or(rectangle));
            let to_area = area_of(rectangle);
            let mut to = Board::new(to_area.width as usize, to_area.height as usize)?;
            to.reserve_states(states)?;
            Ok(Region { from: self.copy_boxes(from_area, boxes)?, from_area, to, to_area })
        };
        covers.into_iter().map(region).collect()
    }

    /// Advances by one pass of at most `left` generations, and returns their number. After a failure the
    /// cells are unchanged.
    fn pass(&mut self, left: u64, observer: &dyn Observer) -> Result<u64> {
        let count = left.min(self.depth as u64) as usize;
        let mut regions = self.regions(count)?;
        let sizes = regions.iter().map(|region| (region.to.width(), region.to.height()));
        let Some((width, height)) = sizes.max_by_key(|(width, height)| width * height) else {
            // Empty space stays as it is stored.
            return Ok(left);
        };
        let transfers = regions.iter_mut().map(|Region { from, from_area, to, to_area }| {
            let first_row = (from_area.left ^ from_area.top) & 1;
            Transfer {
                from: World { board: from, beyond: Beyond::Space, first_row, row_period: 2 },
                to,
                origin: (to_area.left - from_area.left, to_area.top - from_area.top),
            }
        });
        self.passes.run(transfers.collect(), count, observer)?;
        let mut cells = Pattern::default();
        for Region { to, to_area, .. } in regions {
            cells.add_board(&to, to_area.left, to_area.top)?;
        }
        self.cells = cells;
        self.passes.count_as_done(count);
        self.depth = self.passes.best_depth(width, height);
        Ok(count as u64)
    }
}

impl PlaneEngine for RangePlane {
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
        let advance = |engine: &mut Self, generations| {
            repeat_passes(generations, observer, |left| engine.pass(left, observer))
        };
        Halt::check(sampler.drive(self, generations, advance, Self::population))
    }

    fn cells(&mut self) -> Result<Plane> {
        self.cells.try_clone().map(Plane::Pattern)
    }

    fn population(&mut self) -> Result<u128> {
        Ok(self.cells.population().into())
    }

    fn isa(&self) -> Isa {
        self.passes.settings.isa
    }

    fn threads(&self) -> usize {
        self.passes.settings.workers.count()
    }
}
