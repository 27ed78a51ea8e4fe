//! HashLife as an engine: steps that are powers of two, within a limit on memory.

use crate::collect::collect;
use crate::convert::{export, import};
use crate::evolve::{Step, Unfinished};
use crate::store::{Id, Store};
use swarlife_core::{
    Error, Halt, Isa, Observer, Plane, PlaneEngine, Quadtree, Result, Sampler, Settings,
    SquareStepper, available_memory,
};

/// The engine for regular patterns and vast numbers of generations. It uses one thread.
///
/// Any `u64` count will do while the pattern stays within 2^62 cells of the origin. One that
/// starts within 2^61 stays there for 2^61 generations, whatever it does.
pub struct HashLife {
    store: Store,
    stepper: SquareStepper,
    isa: Isa,
    /// It is centred as a [`Quadtree`]'s root is, and its level is at least 6.
    root: Id,
    level: u8,
    /// Generations since the cells were given.
    age: u64,
}

impl HashLife {
    /// Copies `cells`. Fails on a rule with B0. The topology in `settings` is not used.
    ///
    /// Without a limit in `settings`, its nodes may take three quarters of the available memory.
    pub fn new(cells: &Plane, settings: &Settings) -> Result<Self> {
        settings.check_no_b0("the infinite plane")?;
        settings.check_no_tube("HashLife")?;
        let stepper = SquareStepper::new(settings)?;
        let limit = settings
            .max_memory
            .or_else(|| Some(available_memory()? / 4 * 3))
            .map_or(usize::MAX, |bytes| bytes as usize);
        let store =
            Store::new(limit).ok_or_else(|| Error::out_of_memory("HashLife", 1 << 20, None))?;
        let mut engine = Self { store, stepper, isa: settings.isa, root: 0, level: 6, age: 0 };
        engine.replace_cells(cells)?;
        Ok(engine)
    }

    /// Goes on from other cells, and keeps what it has learnt. After an error it has no cells.
    pub fn replace_cells(&mut self, cells: &Plane) -> Result<()> {
        let tree = match cells {
            Plane::Tree(tree) => tree,
            Plane::Pattern(pattern) => &Quadtree::from_pattern(pattern)?,
        };
        (self.root, self.level, self.age) = (0, 6, 0);
        (self.root, self.level) = match import(&mut self.store, tree) {
            Ok(root) => root,
            Err(_) => {
                collect(&mut self.store, &mut self.root, Vec::new());
                import(&mut self.store, tree).map_err(|_| self.out_of_memory())?
            }
        };
        Ok(())
    }

    /// [`PlaneEngine::try_advance`] without samples, as a count and an outcome.
    pub fn advance_while_able(
        &mut self,
        generations: u64,
        observer: &dyn Observer,
    ) -> (u64, Result<()>) {
        let mut done = 0;
        while done < generations && !observer.should_stop() {
            // Steps grow with the age, which shows progress early and costs little, since each
            // reuses what the last one learnt. The odd bits of the count go first: a short step
            // costs nearly as much as a long one once the pattern has grown.
            let power =
                self.age.clamp(8, 1 << 61).ilog2().min((generations - done).trailing_zeros()) as u8;
            match self.step(power, observer) {
                Ok(true) => done += 1 << power,
                Ok(false) => break,
                Err(error) => return (done, Err(error)),
            }
            observer.progressed(2f64.powi(power.into()));
            self.age = self.age.saturating_add(1 << power);
        }
        (done, Ok(()))
    }

    /// False if the observer stopped it, and the cells are as they were.
    fn step(&mut self, power: u8, observer: &dyn Observer) -> Result<bool> {
        /// A step that needs this many collections is all but certain never to end.
        const MOST_COLLECTIONS: u32 = 1000;
        for _ in 0..MOST_COLLECTIONS {
            let mut step = Step {
                store: &mut self.store,
                stepper: &self.stepper,
                observer,
                power,
                computed: 0,
                held: Vec::new(),
            };
            match advance_root(&mut step, self.root, self.level) {
                Ok((_, level)) if level > Quadtree::HIGHEST_LEVEL => {
                    return Err(Error::Invalid("the pattern would reach more than 2^62 cells from the origin, which is the limit".to_owned()));
                }
                Ok(root) => {
                    (self.root, self.level) = root;
                    return Ok(true);
                }
                Err(Unfinished::Stopped) => return Ok(false),
                Err(Unfinished::Full) => {
                    let held = step.held;
                    if !collect(&mut self.store, &mut self.root, held) {
                        break;
                    }
                }
            }
        }
        Err(self.out_of_memory())
    }

    fn out_of_memory(&self) -> Error {
        let used = self.store.branches.bytes() + self.store.leaves.bytes();
        let limit = if used < self.store.limit / 4 { used } else { self.store.limit };
        Error::out_of_memory(
            "HashLife, to go on with this pattern,",
            2 * limit.max(used) as u128,
            Some(limit as u64),
        )
    }
}

/// The new root and its level, with no more empty margin than it must have.
fn advance_root(step: &mut Step<'_>, mut root: Id, mut level: u8) -> Result<(Id, u8), Unfinished> {
    // The result is the middle half, and must have room for growth at the speed of light.
    while level < step.power + 2 || !step.store.has_empty_margin(root) {
        (root, level) = (step.store.with_margin(root)?, level + 1);
    }
    let widened = step.store.with_margin(root)?;
    root = step.result(widened, level + 1)?;
    while level > 6 && step.store.has_empty_margin(root) {
        let grid = step.store.grid(root);
        (root, level) =
            (step.store.branch([grid[1][1], grid[1][2], grid[2][1], grid[2][2]])?, level - 1);
    }
    Ok((root, level))
}

impl PlaneEngine for HashLife {
    fn name(&self) -> &str {
        "hashlife"
    }

    fn advance_observed(&mut self, generations: u64, observer: &dyn Observer) -> Result<u64> {
        Ok(self.try_advance(generations, &mut Sampler::never(), observer)?)
    }

    fn try_advance(
        &mut self,
        generations: u64,
        sampler: &mut Sampler<'_>,
        observer: &dyn Observer,
    ) -> Result<u64, Halt> {
        let advance =
            |engine: &mut Self, generations| engine.advance_while_able(generations, observer);
        Halt::check(sampler.drive(self, generations, advance, Self::population))
    }

    fn cells(&mut self) -> Result<Plane> {
        export(&self.store, self.root, self.level).map(Plane::Tree)
    }

    fn isa(&self) -> Isa {
        self.isa
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use swarlife_core::{Pattern, Soup, SparsePlane};

    fn r_pentomino() -> Pattern {
        let mut pattern = Pattern::default();
        pattern.add_rows(0, 0, &[0b110, 0b011, 0b010]).unwrap();
        pattern
    }

    #[test]
    fn running_out_of_memory_leaves_the_cells_at_the_generation_that_it_reports() {
        let settings = Settings::default().with_rule("Seeds".parse().unwrap());
        let limited = settings.clone().with_max_memory(Some(300_000));
        let soup = || {
            let board = Soup::new(1).with_density(0.2).unwrap().board(20, 20, &settings.workers);
            Pattern::from_board(&board.unwrap(), 0, 0).unwrap()
        };
        let mut engine = HashLife::new(&Plane::Pattern(soup()), &limited).unwrap();
        let halt = engine.try_advance(1 << 20, &mut Sampler::never(), &()).unwrap_err();
        assert!(matches!(halt.error, Error::OutOfMemory { .. }) && halt.generations > Some(0));

        let mut other = SparsePlane::new(&soup(), &settings).unwrap();
        other.advance(halt.generations.unwrap()).unwrap();
        assert_eq!(
            engine.cells().unwrap().digest().unwrap(),
            other.cells().unwrap().digest().unwrap()
        );
    }

    #[test]
    fn new_cells_start_afresh() {
        let cells = Plane::Pattern(r_pentomino());
        let mut engine = HashLife::new(&cells, &Settings::default()).unwrap();
        engine.advance(5000).unwrap();
        engine.replace_cells(&cells).unwrap();
        engine.advance(1103).unwrap();
        assert_eq!(engine.population().unwrap(), 116);
    }
}
