//! The threads that share the work on a board.

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::collections::VecDeque;
use std::num::NonZeroUsize;
use std::sync::mpsc::channel;
use std::sync::{Arc, OnceLock};

/// A pool of threads that starts only when some board is large enough to need it.
///
/// Clones share one pool. If the system refuses to start it, or it was started before a
/// `fork`, the calling thread does all the work.
#[derive(Clone, Debug)]
pub struct Workers {
    shared: Arc<Shared>,
}

#[derive(Debug, Default)]
struct Shared {
    /// Counting the cores takes far longer than a small board does, so it waits until it is needed.
    count: OnceLock<NonZeroUsize>,
    pool: OnceLock<Option<Pool>>,
}

#[derive(Debug)]
struct Pool {
    /// None only while it is dropped.
    threads: Option<ThreadPool>,
    /// A process that is forked from this one has the pool, but none of its threads.
    process: u32,
}

impl Drop for Pool {
    fn drop(&mut self) {
        if self.process != std::process::id() {
            // Waking its threads could wait for a lock that one of them held at the fork.
            std::mem::forget(self.threads.take());
        }
    }
}

impl Workers {
    /// At most `count` threads.
    pub fn new(count: NonZeroUsize) -> Self {
        Self { shared: Arc::new(Shared { count: count.into(), pool: OnceLock::new() }) }
    }

    /// Only the calling thread.
    pub fn one() -> Self {
        Self::new(NonZeroUsize::MIN)
    }

    /// A thread for every core that the process may use.
    pub fn all() -> Self {
        Self { shared: Arc::default() }
    }

    /// The most threads that will work at once.
    pub fn count(&self) -> usize {
        let Shared { count, pool } = &*self.shared;
        let cores = || std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN);
        if matches!(pool.get(), Some(None)) { 1 } else { count.get_or_init(cores).get() }
    }

    /// The number of cores, if there are more threads than that.
    pub(crate) fn scarce_cores(&self) -> Option<usize> {
        static CORES: OnceLock<usize> = OnceLock::new();
        Some(*CORES.get_or_init(|| Self::all().count())).filter(|&cores| cores < self.count())
    }

    /// The threads that are really started. Idle ones look for work in each other's queues, so very many on a
    /// few cores would only get in the way.
    pub(crate) fn started(&self) -> usize {
        const ALWAYS_GRANTED: usize = 16;
        let count = self.count();
        let cores = (count > ALWAYS_GRANTED).then(|| self.scarce_cores()).flatten();
        cores.map_or(count, |cores| count.min(ALWAYS_GRANTED.max(4 * cores)))
    }

    fn pool(&self) -> Option<&ThreadPool> {
        let build = || {
            let threads = ThreadPoolBuilder::new().num_threads(self.started()).build().ok()?;
            Some(Pool { threads: Some(threads), process: std::process::id() })
        };
        let pool = self.shared.pool.get_or_init(build).as_ref();
        pool.filter(|pool| pool.process == std::process::id())?.threads.as_ref()
    }

    /// Does `work` on every task, and returns the results in order.
    pub(crate) fn map<T: Send, R: Send>(
        &self,
        tasks: impl IntoIterator<Item = T>,
        work: impl Fn(T) -> R + Sync,
    ) -> Vec<R> {
        let tasks: Vec<T> = tasks.into_iter().collect();
        if tasks.len() > 1
            && self.count() > 1
            && let Some(pool) = self.pool()
        {
            // Tasks are few and long, so any single one is worth stealing.
            return pool.install(|| tasks.into_par_iter().with_max_len(1).map(&work).collect());
        }
        tasks.into_iter().map(work).collect()
    }

    /// Does `work` on every task, where it lies.
    pub(crate) fn for_each<T: Send>(&self, tasks: &mut [T], work: impl Fn(&mut T) + Sync) {
        match (tasks.len() > 1 && self.count() > 1).then(|| self.pool()).flatten() {
            Some(pool) => pool.install(|| tasks.par_iter_mut().with_max_len(1).for_each(&work)),
            None => tasks.iter_mut().for_each(work),
        }
    }

    /// Does `work` on every task, and gives the results to `deliver` in order, until that fails.
    ///
    /// Tasks are taken and results delivered on the calling thread, while the pool works. At most
    /// `most_ahead` tasks are taken and not yet delivered, so the memory does not grow with their number.
    pub fn for_each_in_order<T: Send, R: Send, E>(
        &self,
        tasks: impl IntoIterator<Item = T>,
        most_ahead: usize,
        work: impl Fn(T) -> R + Sync,
        mut deliver: impl FnMut(R) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut tasks = tasks.into_iter().fuse().peekable();
        let first = tasks.next();
        let is_shared = self.count() > 1 && most_ahead > 1 && tasks.peek().is_some();
        let mut tasks = first.into_iter().chain(tasks);
        let Some(pool) = is_shared.then(|| self.pool()).flatten() else {
            return tasks.try_for_each(|task| deliver(work(task)));
        };
        let work = &work;
        pool.in_place_scope_fifo(|scope| {
            let mut results = VecDeque::new();
            loop {
                for task in tasks.by_ref().take(most_ahead - results.len()) {
                    let (sender, result) = channel();
                    scope.spawn_fifo(move |_| drop(sender.send(work(task))));
                    results.push_back(result);
                }
                // A task that has panicked sends nothing, and the scope then passes its panic on.
                let Some(Ok(result)) = results.pop_front().map(|result| result.recv()) else {
                    return Ok(());
                };
                deliver(result)?;
            }
        })
    }

    /// Runs `work` on one of the pool's threads, from where sharing out tasks is much quicker.
    pub fn enter<R: Send>(&self, work: impl FnOnce() -> R + Send) -> R {
        match (self.count() > 1).then(|| self.pool()).flatten() {
            Some(pool) => pool.install(work),
            None => work(),
        }
    }

    /// Does both, at once if a thread is free. It is quickest inside [`Workers::enter`].
    pub fn join<A: Send, B: Send>(
        &self,
        first: impl FnOnce() -> A + Send,
        second: impl FnOnce() -> B + Send,
    ) -> (A, B) {
        match (self.count() > 1).then(|| self.pool()).flatten() {
            Some(pool) => pool.join(first, second),
            None => (first(), second()),
        }
    }

    /// The height of the bands for one quick pass over a board of `words` words in `height` rows.
    pub(crate) fn band_height(&self, words: usize, height: usize) -> usize {
        /// Less work than this takes no longer than waking a thread.
        const LEAST_BAND_WORDS: usize = 1 << 15;
        /// Several bands a thread even out cores that differ in speed.
        const BANDS_PER_THREAD: usize = 4;
        let wanted =
            if self.count() == 1 { 1 } else { self.count().saturating_mul(BANDS_PER_THREAD) };
        height.div_ceil(wanted.min(words / LEAST_BAND_WORDS).max(1))
    }
}

impl Default for Workers {
    fn default() -> Self {
        Self::all()
    }
}
