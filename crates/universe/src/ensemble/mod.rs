//! Many boards of one size, each run on its own.

mod share;

use crate::{Error, Result};
use share::Share;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use swarlife_core::{
    AnyRule, Batch, Board, Cycle, Device, Observer, Relay, Settings, Soup, Topology, Workers,
    available_memory,
};
use swarlife_engines::Entry;

/// Runs any number of boards of one size, in constant memory and on every core. Small boards are
/// advanced hundreds at a time, in a [`Batch`].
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

/// One board of an [`Ensemble`], and its rule.
#[derive(Debug)]
pub struct Start {
    rule: AnyRule,
    cells: Source,
}

#[derive(Debug)]
enum Source {
    Soup(Soup),
    Board(Board),
}

impl Start {
    /// The board is made when its turn comes.
    pub fn soup(rule: AnyRule, soup: Soup) -> Self {
        Self { rule, cells: Source::Soup(soup) }
    }

    /// The board must have the ensemble's size.
    pub fn board(rule: AnyRule, board: Board) -> Self {
        Self { rule, cells: Source::Board(board) }
    }
}

/// What became of a [`Start`].
#[derive(Debug)]
#[non_exhaustive]
pub struct Fate {
    /// Its cells at `generation`.
    pub board: Board,
    /// The limit, or the generation at which a search saw the cycle.
    pub generation: u64,
    /// The live cells of `board`.
    pub population: u64,
    /// Its cycle, if one was sought and found.
    pub cycle: Option<Cycle>,
}

impl Ensemble {
    /// Boards of this width and height, to be advanced by `generations`. By default they are planes.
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

    /// How each board's edges are joined.
    pub fn topology(self, topology: Topology) -> Self {
        Self { settings: self.settings.with_topology(topology), ..self }
    }

    /// Stops each board once it is seen to repeat, where [`advance_until_cycle`](swarlife_engines::advance_until_cycle)
    /// would. The generations are then a limit.
    pub fn until_cycle(self) -> Self {
        Self { until_cycle: true, ..self }
    }

    /// Gives each board to this engine. Only `auto`, which is the default, makes batches.
    pub fn engine(self, engine: Entry) -> Self {
        Self { engine, ..self }
    }

    /// The device, threads, instructions and limit on memory of `settings`, but not its rule and topology.
    pub fn machine(self, settings: &Settings) -> Self {
        Self { settings: settings.clone().with_topology(self.settings.topology), ..self }
    }

    /// Checks that boards can be run under this rule, as [`Ensemble::run`] does when it meets the rule.
    pub fn check(&self, rule: &AnyRule) -> Result<()> {
        self.settings_for(rule).map(drop)
    }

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

    /// Gives `deliver` the fate of each of `starts`, in their order and on the calling thread.
    /// False if `observer` stopped it first. The observer is told of no progress; count the fates instead.
    pub fn run<E: From<Error>>(
        &self,
        starts: impl IntoIterator<Item = Start>,
        observer: &dyn Observer,
        mut deliver: impl FnMut(Fate) -> Result<(), E>,
    ) -> Result<bool, E> {
        let mut starts = starts.into_iter().peekable();
        let (workers, count) = (&self.settings.workers, starts.size_hint().1.unwrap_or(usize::MAX));
        let share_size = self.share_size(count);
        let shares = std::iter::from_fn(|| {
            let Start { rule, cells } = starts.next()?;
            let alike = std::iter::from_fn(|| starts.next_if(|next| next.rule == rule));
            let cells: Vec<Source> =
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
        let work = |(rule, cells): (AnyRule, Vec<Source>)| {
            let settings = self.settings_for(&rule)?.with_workers(inner.clone());
            Share { ensemble: self, settings, observer: &relay }.run(cells)
        };
        let mut deliver_share = |fates: Result<Vec<Fate>>| match fates {
            Ok(fates) => fates.into_iter().try_for_each(&mut deliver).map_err(Err),
            Err(Error::Stopped) => Err(Ok(false)),
            Err(error) => Err(Err(error.into())),
        };
        // An early end carries what this function is to return.
        let early_end =
            workers.for_each_in_order(shares, self.most_shares_ahead(share_size), work, |fates| {
                let delivered = deliver_share(fates);
                has_ended.store(delivered.is_err(), Relaxed);
                delivered
            });
        early_end.err().unwrap_or(Ok(true))
    }

    fn board_bytes(&self) -> usize {
        self.size.0.div_ceil(64).saturating_mul(self.size.1).saturating_mul(8).saturating_add(100)
    }

    /// The boards that a thread takes at a time.
    fn share_size(&self, count: usize) -> usize {
        /// A search packs its slow boards together, so it gains from having many groups.
        const SEARCH_BYTES: usize = 3 << 20;
        let (capacity, each) =
            (Batch::capacity(&self.settings), count.div_ceil(self.settings.workers.count()));
        if !share::suits_a_batch(self, count.min(capacity)) {
            return 1;
        }
        let groups =
            if share::searches(self) { SEARCH_BYTES / self.board_bytes() / capacity } else { 2 };
        capacity * groups.min(each.div_ceil(capacity)).max(1)
    }

    /// Enough that a slow share leaves no thread idle, if the memory allows.
    fn most_shares_ahead(&self, share_size: usize) -> usize {
        let (wanted, bytes) =
            (4 * self.settings.workers.count(), self.board_bytes().saturating_mul(5 * share_size));
        let available = (bytes.saturating_mul(wanted) > 256 << 20).then(available_memory).flatten();
        available.map_or(wanted, |available| (available as usize / bytes).clamp(1, wanted))
    }
}
