//! [`Ensemble`], which runs many independent boards of one size.
//!
//! The boards are taken from an iterator in *shares*: runs of consecutive boards, mostly with one
//! rule, which one thread advances. The results are delivered in the original order, and only a few
//! shares exist at a time, so memory use does not grow with the number of boards. Start reading at
//! [`Ensemble::run`], and go on to [`share`] for the work of one thread.

mod packed;
mod share;
pub mod sweep;
pub mod time_series;

use crate::{Error, Result};
use share::Share;
use std::iter::Peekable;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};
use swarlife_core::{
    AnyRule, Batch, Board, CellCounts, Cycle, Device, Neighbourhood, Noise, Observer, Recording,
    Relay, Settings, Soup, Topology, Workers, available_memory, planes_for,
};
use swarlife_engines::Entry;

/// The time after which a survey of rules warns of a rule whose boards have not settled.
const PATIENCE: Duration = Duration::from_secs(10);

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
    recording: Recording,
    /// Whether a search for cycles warns of a rule that holds up the others.
    reports_slow_rules: bool,
}

/// The starting cells, the rule and the noise of one of the many boards of an [`Ensemble`].
#[derive(Debug)]
pub struct Start {
    rule: AnyRule,
    cells: BoardSource,
    noise: Noise,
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
        Self { rule, cells: BoardSource::Soup(soup), noise: Noise::default() }
    }

    /// Describes a given board, which must have the same size as all the others in the run.
    pub fn board(rule: AnyRule, board: Board) -> Self {
        Self { rule, cells: BoardSource::Board(board), noise: Noise::default() }
    }

    /// Gives the board random updates and flips. [`Noise::for_board`] makes them differ from board to
    /// board. The rule must have two states and range 1.
    #[must_use]
    pub fn with_noise(self, noise: Noise) -> Self {
        Self { noise, ..self }
    }
}

/// Returns whether a board under `rule` can be advanced together with boards under other rules.
fn can_mix(rule: &AnyRule) -> bool {
    rule.as_outer_totalistic().is_some_and(|it| it.neighbourhood() == Neighbourhood::Moore)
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
    /// The live and the changed cells at each generation that was given to [`Ensemble::count_at`].
    pub counts: Vec<CellCounts>,
    /// The board at each generation that was given to [`Ensemble::frames_at`].
    pub frames: Vec<Board>,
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
            recording: Recording::default(),
            reports_slow_rules: false,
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

    /// Counts each board's live and changed cells at the generations `times`, for [`Fate::counts`]. This
    /// replaces any earlier choice of counts or frames.
    ///
    /// The times count from the start, must rise, and must not pass the last generation. They cannot be
    /// combined with a search for cycles.
    pub fn count_at(self, times: impl IntoIterator<Item = u64>) -> Self {
        let times = times.into_iter().collect();
        Self { recording: Recording { times, keeps_counts: true, keeps_frames: false }, ..self }
    }

    /// Copies each board at the generations `times`, for [`Fate::frames`]. In other respects this is like
    /// [`Ensemble::count_at`].
    pub fn frames_at(self, times: impl IntoIterator<Item = u64>) -> Self {
        let times = times.into_iter().collect();
        Self { recording: Recording { times, keeps_counts: false, keeps_frames: true }, ..self }
    }

    /// Sets the number of the generation that the boards start at, which selects their noise. With it, a
    /// noisy run can go on from where an earlier one ended.
    pub fn first_generation(mut self, generation: u64) -> Self {
        self.settings.generation = generation;
        self
    }

    /// Sets the engine that runs each board. Only `auto`, which is the default, advances many small
    /// boards together.
    pub fn engine(self, engine: Entry) -> Self {
        Self { engine, ..self }
    }

    /// Copies the device, threads, instruction set and memory limit from `settings`. Its rule and
    /// topology are ignored.
    pub fn machine(self, settings: &Settings) -> Self {
        let Settings { topology, generation, .. } = self.settings;
        Self { settings: settings.clone().with_topology(topology), ..self }
            .first_generation(generation)
    }

    /// Checks that boards can be run under this rule, as [`Ensemble::run`] does when it meets the rule.
    pub fn check(&self, rule: &AnyRule) -> Result<()> {
        self.settings_for(rule, Noise::default()).map(drop)
    }

    /// Returns the settings for boards under `rule` and `noise`. Fails if such boards cannot be run.
    fn settings_for(&self, rule: &AnyRule, noise: Noise) -> Result<Settings> {
        let (width, height) = self.size;
        if width == 0 || height == 0 {
            // This fails, with the usual message.
            Board::new(width, height)?;
        }
        let mut settings = self.settings.clone().with_any_rule(rule.clone());
        settings.noise = noise;
        if self.until_cycle {
            noise.check_allows_cycles()?;
        }
        settings.check_isa()?;
        settings.topology.check_size(width, height)?;
        self.engine.supports(&settings)?;
        if noise.has_effect() {
            settings.check_board(width, height)?;
        }
        Ok(settings)
    }

    /// Checks that the generations at which boards are to be looked at can all be reached.
    #[doc(hidden)]
    pub fn check_times(&self) -> Result<()> {
        let times = &self.recording.times;
        let problem = match times.last() {
            Some(_) if self.until_cycle => {
                "a time series needs every board to run to the end, so it cannot go with a search for cycles".into()
            }
            Some(&last) if last > self.generations => {
                format!("generation {last} is after the end of the run, generation {}", self.generations)
            }
            _ if !times.is_sorted_by(|one, next| one < next) => {
                "the generations of a time series must rise".into()
            }
            _ => return Ok(()),
        };
        Err(Error::Invalid(problem))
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
        self.check_times()?;
        let mut starts = starts.into_iter().peekable();
        let workers = &self.settings.workers;
        let count = starts.size_hint().1.unwrap_or(usize::MAX);
        let mut share_size = self.share_size(count);
        // Noise takes its time for each board, and not for each batch, so full batches gain little.
        if starts.peek().is_some_and(|first| first.noise.has_effect()) {
            share_size = share_size.min(count.div_ceil(workers.count()));
        }
        let most_ahead = match starts.peek().filter(|first| !first.rule.is_life_like()) {
            Some(first) => self.most_shares_ahead(planes_for(first.rule.states())),
            None => self.most_shares_ahead(share_size),
        };
        let mut last_rule = None;
        let shares =
            std::iter::from_fn(|| self.next_share(&mut starts, share_size, &mut last_rule));
        // Threads that have no board of their own can help with another's.
        let inner = if count < workers.count() { workers.clone() } else { Workers::one() };
        // Boards that are under way stop once the run has ended for any reason. The generations of
        // different boards do not add up, so no progress is passed on.
        let has_ended = AtomicBool::new(false);
        let work = |starts: Vec<Start>| {
            let may_warn = AtomicBool::new(self.reports_slow_rules && self.until_cycle);
            let (began, rule) = (Instant::now(), starts[0].rule.clone());
            let is_one_rule = starts.last().is_some_and(|last| last.rule == rule);
            let should_stop = || {
                if may_warn.load(Relaxed) && began.elapsed() > PATIENCE {
                    may_warn.store(false, Relaxed);
                    observer.warned(&slow_rule_warning(&rule, is_one_rule));
                }
                has_ended.load(Relaxed) || observer.should_stop()
            };
            let relay = Relay::to(observer).without_progress().stopping_when(&should_stop);
            Share { ensemble: self, workers: &inner, observer: &relay }.run(starts)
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

    /// Takes from `starts` the boards that one thread is to run next, at most `most` of them. `last_rule` is
    /// the rule of the last board that was taken.
    fn next_share(
        &self,
        starts: &mut Peekable<impl Iterator<Item = Start>>,
        most: usize,
        last_rule: &mut Option<AnyRule>,
    ) -> Option<Vec<Start>> {
        let first = starts.next()?;
        // Under any other rule a board runs alone, so any thread may as well take the next.
        let most = if first.rule.is_life_like() { most } else { 1 };
        let mut share = vec![first];
        while share.len() < most
            && let Some(next) = starts.next_if(|next| next.rule == share[0].rule)
        {
            share.push(next);
        }
        // A batch with a rule for each board takes about three times as long, but is worth it if each rule
        // has few boards. In an endless search, one rule could keep the others from ever being delivered.
        let is_endless = self.until_cycle && self.generations == u64::MAX;
        let is_rest_of_many = last_rule.as_ref() == Some(&share[0].rule);
        let has_few = 3 * share.len() < Batch::capacity(&self.settings);
        if has_few && can_mix(&share[0].rule) && !is_endless && !is_rest_of_many {
            let room = most - share.len();
            share.extend(std::iter::from_fn(|| starts.next_if(|it| can_mix(&it.rule))).take(room));
        }
        let last = &share[share.len() - 1].rule;
        *last_rule = (*last == share[0].rule).then(|| last.clone());
        Some(share)
    }

    /// Returns the approximate number of bytes that one board takes, with its bookkeeping and with what is
    /// recorded of it.
    fn board_bytes(&self) -> usize {
        let words = self.size.0.div_ceil(64).saturating_mul(self.size.1);
        let board = words.saturating_mul(8).saturating_add(100);
        let record = if self.recording.keeps_frames { board } else { size_of::<CellCounts>() };
        record.saturating_mul(self.recording.times.len()).saturating_add(board)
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
        let groups = SEARCH_BYTES / self.board_bytes() / capacity;
        let groups = if share::searches(self) { groups } else { groups.min(2) };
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

/// Returns the warning that boards under `rule`, or unless `is_one_rule` under a rule soon after it, are
/// holding up a search for cycles.
fn slow_rule_warning(rule: &AnyRule, is_one_rule: bool) -> String {
    let others = if is_one_rule { "" } else { " or the rules just after it" };
    format!(
        "boards under {rule}{others} have not settled in {} s, and the later rows wait for them; a lower limit on the generations would end their search",
        PATIENCE.as_secs()
    )
}
