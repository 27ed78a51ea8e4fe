//! [`Ensemble`], which runs many independent boards of one size.
//!
//! The boards are taken from an iterator in *shares*: runs of consecutive boards with one rule,
//! which one thread advances. The results are delivered in the original order, and only a few
//! shares exist at a time, so memory use does not grow with the number of boards. Start reading at
//! [`Ensemble::run`], and go on to [`share`] for the work of one thread.

mod share;

use crate::{Error, Result};
use share::Share;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use swarlife_core::{
    AnyRule, Batch, Board, Cycle, Device, Observer, Relay, Settings, Soup, Topology, Workers,
    available_memory, planes_for,
};
use swarlife_engines::Entry;

/// A runner of any number of boards of one size, in constant memory and on every core. Small
/// boards are advanced hundreds at a time, in a [`Batch`], if their rule has two states.
///
/// ```
/// use swarlife_core::{AnyRule, Soup, Topology};
/// use swarlife_universe::{Ensemble, Error, Start};
///
/// let ensemble = Ensemble::new(32, 32, 10_000).topology(Topology::Torus).until_cycle();
/// let starts = (1..=100).map(|seed| Start::soup(AnyRule::default(), Soup::new(seed)));
/// let mut transients = Vec::new();
/// ensemble.run(starts, &(), |fate| {
///     transients.extend(fate.cycle.map(|cycle| cycle.transient));
///     Ok::<(), Error>(())
/// })?;
/// assert_eq!(transients.len(), 100);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Ensemble {
    size: (usize, usize),
    generations: u64,
    until_cycle: bool,
    engine: Entry,
    settings: Settings,
}

/// The starting cells and the rule of one of the many boards of an [`Ensemble`].
#[derive(Debug)]
pub struct Start {
    rule: AnyRule,
    cells: BoardSource,
}

/// A board's starting cells, or the soup from which they will be made.
#[derive(Debug)]
enum BoardSource {
    Soup(Soup),
    Board(Board),
}

impl Start {
    /// Describes a random board. The board is only made when its turn comes to run.
    pub fn soup(rule: AnyRule, soup: Soup) -> Self {
        Self { rule, cells: BoardSource::Soup(soup) }
    }

    /// Describes a given board, which must have the same size as all the others in the run.
    pub fn board(rule: AnyRule, board: Board) -> Self {
        Self { rule, cells: BoardSource::Board(board) }
    }
}

/// The result of running one of many independent boards, from its [`Start`].
#[derive(Debug)]
#[non_exhaustive]
pub struct Fate {
    /// The board's cells at `generation`.
    pub board: Board,
    /// The generation at which the board stopped: the limit, or where a search saw its cycle.
    pub generation: u64,
    /// The number of live cells in `board`.
    pub population: u64,
    /// The board's cycle, if one was sought and found.
    pub cycle: Option<Cycle>,
}

impl Ensemble {
    /// Creates a runner of many independent boards, which have this width and height, and are to be
    /// advanced by `generations`. The default topology is the plane.
    pub fn new(width: usize, height: usize, generations: u64) -> Self {
        let settings = Settings::default().with_device(Device::Auto);
        Self {
            size: (width, height),
            generations,
            until_cycle: false,
            engine: swarlife_engines::auto(),
            settings,
        }
    }

    /// Sets how each board's edges are joined.
    pub fn topology(self, topology: Topology) -> Self {
        Self { settings: self.settings.with_topology(topology), ..self }
    }

    /// Stops each board once it is seen to repeat, at the same generation as
    /// [`advance_until_cycle`](swarlife_engines::advance_until_cycle) would. The ensemble's number
    /// of generations is then a limit.
    pub fn until_cycle(self) -> Self {
        Self { until_cycle: true, ..self }
    }

    /// Sets the engine that runs each board. Only `auto`, which is the default, advances many small
    /// boards together.
    pub fn engine(self, engine: Entry) -> Self {
        Self { engine, ..self }
    }

    /// Copies the device, threads, instruction set and memory limit from `settings`. Its rule and
    /// topology are ignored.
    pub fn machine(self, settings: &Settings) -> Self {
        Self { settings: settings.clone().with_topology(self.settings.topology), ..self }
    }

    /// Checks that boards can be run under this rule, as [`Ensemble::run`] does when it meets the rule.
    pub fn check(&self, rule: &AnyRule) -> Result<()> {
        self.settings_for(rule).map(drop)
    }

    /// Returns the settings for boards under `rule`. Fails if such boards cannot be run.
    fn settings_for(&self, rule: &AnyRule) -> Result<Settings> {
        let (width, height) = self.size;
        if width == 0 || height == 0 {
            // This fails, with the usual message.
            Board::new(width, height)?;
        }
        let settings = self.settings.clone().with_any_rule(rule.clone());
        settings.check_isa()?;
        settings.topology.check_size(width, height)?;
        self.engine.supports(&settings)?;
        Ok(settings)
    }

    /// Runs each of `starts`, and passes its result to `deliver`, in the same order and on the
    /// calling thread.
    ///
    /// Returns `false` if `observer` stopped the run before the end. No progress is reported to the
    /// observer; count the results instead.
    pub fn run<E: From<Error>>(
        &self,
        starts: impl IntoIterator<Item = Start>,
        observer: &dyn Observer,
        mut deliver: impl FnMut(Fate) -> Result<(), E>,
    ) -> Result<bool, E> {
        let mut starts = starts.into_iter().peekable();
        let workers = &self.settings.workers;
        let count = starts.size_hint().1.unwrap_or(usize::MAX);
        let share_size = self.share_size(count);
        let most_ahead = match starts.peek().filter(|first| !first.rule.is_life_like()) {
            Some(first) => self.most_shares_ahead(planes_for(first.rule.states())),
            None => self.most_shares_ahead(share_size),
        };
        let shares = std::iter::from_fn(|| {
            let Start { rule, cells } = starts.next()?;
            // Under any other rule a board runs alone, so any thread may as well take the next.
            let share_size = if rule.is_life_like() { share_size } else { 1 };
            let alike = std::iter::from_fn(|| starts.next_if(|next| next.rule == rule));
            let cells: Vec<BoardSource> =
                [cells].into_iter().chain(alike.take(share_size - 1).map(|it| it.cells)).collect();
            Some((rule, cells))
        });
        // Threads that have no board of their own can help with another's.
        let inner = if count < workers.count() { workers.clone() } else { Workers::one() };
        // Boards that are under way stop once the run has ended for any reason. The generations of
        // different boards do not add up, so no progress is passed on.
        let has_ended = AtomicBool::new(false);
        let should_stop = || has_ended.load(Relaxed) || observer.should_stop();
        let relay = Relay::to(observer).without_progress().stopping_when(&should_stop);
        let work = |(rule, cells): (AnyRule, Vec<BoardSource>)| {
            let settings = self.settings_for(&rule)?.with_workers(inner.clone());
            Share { ensemble: self, settings, observer: &relay }.run(cells)
        };
        let mut deliver_share = |fates: Result<Vec<Fate>>| match fates {
            Ok(fates) => fates.into_iter().try_for_each(&mut deliver).map_err(Err),
            Err(Error::Stopped) => Err(Ok(false)),
            Err(error) => Err(Err(error.into())),
        };
        // The error that ends the loop early holds this function's result.
        let early_end = workers.for_each_in_order(shares, most_ahead, work, |fates| {
            let delivered = deliver_share(fates);
            has_ended.store(delivered.is_err(), Relaxed);
            delivered
        });
        early_end.err().unwrap_or(Ok(true))
    }

    /// Returns the approximate number of bytes that one board takes, with its bookkeeping.
    fn board_bytes(&self) -> usize {
        self.size.0.div_ceil(64).saturating_mul(self.size.1).saturating_mul(8).saturating_add(100)
    }

    /// Returns the number of boards that a thread takes at a time, when there are `count` in all.
    fn share_size(&self, count: usize) -> usize {
        /// The bytes of boards that a thread takes at a time when they are searched for cycles. A
        /// search packs its slow boards together, so it gains from having many.
        const SEARCH_BYTES: usize = 3 << 20;
        let capacity = Batch::capacity(&self.settings);
        let boards_per_thread = count.div_ceil(self.settings.workers.count());
        if !share::suits_a_batch(self, count.min(capacity)) {
            return 1;
        }
        let groups =
            if share::searches(self) { SEARCH_BYTES / self.board_bytes() / capacity } else { 2 };
        capacity * groups.min(boards_per_thread.div_ceil(capacity)).max(1)
    }

    /// Returns the most shares (the boards that a thread takes at a time) that may be started and
    /// not yet delivered. That is enough for a slow share to leave no thread idle, if the memory
    /// allows. A share holds `planes` bit planes: one for each board, or more with many states.
    fn most_shares_ahead(&self, planes: usize) -> usize {
        let wanted = 4 * self.settings.workers.count();
        let bytes = self.board_bytes().saturating_mul(5 * planes);
        let available = (bytes.saturating_mul(wanted) > 256 << 20).then(available_memory).flatten();
        available.map_or(wanted, |available| (available as usize / bytes).clamp(1, wanted))
    }
}
