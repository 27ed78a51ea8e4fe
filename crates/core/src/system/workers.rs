//! [`Workers`], a rayon thread pool that starts on demand and falls back to the calling thread.

use super::memory::has_address_space;
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::collections::VecDeque;
use std::num::NonZeroUsize;
use std::sync::mpsc::channel;
use std::sync::{Arc, OnceLock};

/// A thread pool that starts only when some board is large enough to need it.
///
/// Clones share one pool. If the system refuses to start it, or it was started before a
/// `fork`, the calling thread does all the work.
#[derive(Clone, Debug)]
pub struct Workers {
    shared: Arc<SharedState>,
}

/// The state that all clones of one [`Workers`] share.
#[derive(Debug, Default)]
struct SharedState {
    /// The number of threads requested. By default that is the number of cores, which is found only
    /// when needed, because finding it takes far longer than running a small board.
    count: OnceLock<NonZeroUsize>,
    /// The thread pool, which is started on first use. It is `None` if starting it failed.
    pool: OnceLock<Option<ForkSafePool>>,
}

/// A thread pool that is safe to drop in a process that was forked after the pool started.
#[derive(Debug)]
struct ForkSafePool {
    /// The rayon pool. It is `None` only during `drop`.
    threads: Option<ThreadPool>,
    /// The id of the process that started the pool. A forked process inherits the pool, but none of
    /// its threads.
    process_id: u32,
}

impl Drop for ForkSafePool {
    fn drop(&mut self) {
        if self.process_id != std::process::id() {
            // Waking its threads could wait for a lock that one of them held at the fork.
            std::mem::forget(self.threads.take());
        }
    }
}

impl Workers {
    /// Creates a pool of at most `count` threads.
    pub fn new(count: NonZeroUsize) -> Self {
        Self { shared: Arc::new(SharedState { count: count.into(), pool: OnceLock::new() }) }
    }

    /// Creates a pool that does all work on the calling thread.
    pub fn one() -> Self {
        Self::new(NonZeroUsize::MIN)
    }

    /// Creates a pool with a thread for every core that the process may use.
    pub fn all() -> Self {
        Self { shared: Arc::default() }
    }

    /// Returns the most threads that will work at once, which is 1 if the pool failed to start.
    pub fn count(&self) -> usize {
        let SharedState { count, pool } = &*self.shared;
        let cores = || std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN);
        if matches!(pool.get(), Some(None)) { 1 } else { count.get_or_init(cores).get() }
    }

    /// Returns the number of cores if it is less than the number of threads, and otherwise `None`.
    pub(crate) fn scarce_cores(&self) -> Option<usize> {
        static CORES: OnceLock<usize> = OnceLock::new();
        Some(*CORES.get_or_init(|| Self::all().count())).filter(|&cores| cores < self.count())
    }

    /// Returns the number of threads that the pool really starts, which may be less than
    /// [`Workers::count`].
    ///
    /// Idle threads look for work in each other's queues, so very many of them on a few cores would
    /// only get in the way.
    pub(crate) fn started(&self) -> usize {
        const ALWAYS_GRANTED: usize = 16;
        let count = self.count();
        if count <= ALWAYS_GRANTED {
            return count;
        }
        self.scarce_cores().map_or(count, |cores| count.min(ALWAYS_GRANTED.max(4 * cores)))
    }

    /// Returns the thread pool, and starts it if necessary. Returns `None` if the calling thread
    /// must do the work: only one thread is wanted, or the pool failed to start, or this process
    /// was forked after it started.
    fn pool(&self) -> Option<&ThreadPool> {
        if self.count() == 1 {
            return None;
        }
        let build = || {
            /// The size of the stack that Rust gives a new thread.
            const STACK_BYTES: usize = 2 << 20;
            // A thread that gets its stack, but no memory after that, aborts the process.
            if !has_address_space(self.started() * STACK_BYTES) {
                return None;
            }
            let threads = ThreadPoolBuilder::new().num_threads(self.started()).build().ok()?;
            Some(ForkSafePool { threads: Some(threads), process_id: std::process::id() })
        };
        let pool = self.shared.pool.get_or_init(build).as_ref();
        pool.filter(|pool| pool.process_id == std::process::id())?.threads.as_ref()
    }

    /// Calls `work` on every task in parallel, and returns the results in the order of the tasks.
    pub(crate) fn map<T: Send, R: Send>(
        &self,
        tasks: impl IntoIterator<Item = T>,
        work: impl Fn(T) -> R + Sync,
    ) -> Vec<R> {
        let tasks: Vec<T> = tasks.into_iter().collect();
        if tasks.len() > 1
            && let Some(pool) = self.pool()
        {
            // Tasks are few and long, so any single one is worth stealing.
            return pool.install(|| tasks.into_par_iter().with_max_len(1).map(&work).collect());
        }
        tasks.into_iter().map(work).collect()
    }

    /// Calls `work` on every element of `tasks` in parallel, modifying them in place.
    pub(crate) fn for_each<T: Send>(&self, tasks: &mut [T], work: impl Fn(&mut T) + Sync) {
        if tasks.len() > 1
            && let Some(pool) = self.pool()
        {
            return pool.install(|| tasks.par_iter_mut().with_max_len(1).for_each(&work));
        }
        tasks.iter_mut().for_each(work);
    }

    /// Calls `work` on every task in parallel, and passes the results to `deliver` in the order of
    /// the tasks. It stops at the first error from `deliver`, and returns it.
    ///
    /// Tasks are taken and results delivered on the calling thread, while the pool works. At most
    /// `most_ahead` tasks are taken and not yet delivered, so memory use does not grow with the
    /// number of tasks.
    pub fn for_each_in_order<T: Send, R: Send, E>(
        &self,
        tasks: impl IntoIterator<Item = T>,
        most_ahead: usize,
        work: impl Fn(T) -> R + Sync,
        mut deliver: impl FnMut(R) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut tasks = tasks.into_iter().fuse().peekable();
        let first = tasks.next();
        let is_parallel = self.count() > 1 && most_ahead > 1 && tasks.peek().is_some();
        let mut tasks = first.into_iter().chain(tasks);
        let Some(pool) = is_parallel.then(|| self.pool()).flatten() else {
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

    /// Runs `work` on one of the pool's threads, and returns its result. Tasks are handed out much
    /// faster from inside the pool than from outside.
    pub fn enter<R: Send>(&self, work: impl FnOnce() -> R + Send) -> R {
        match self.pool() {
            Some(pool) => pool.install(work),
            None => work(),
        }
    }

    /// Runs `first` and `second`, in parallel if a thread is free, and returns both results. It is
    /// fastest when called inside [`Workers::enter`].
    pub fn join<A: Send, B: Send>(
        &self,
        first: impl FnOnce() -> A + Send,
        second: impl FnOnce() -> B + Send,
    ) -> (A, B) {
        match self.pool() {
            Some(pool) => pool.join(first, second),
            None => (first(), second()),
        }
    }

    /// Returns how many rows to give each task, for one cheap parallel pass over a board that has
    /// `words` words in `height` rows.
    pub(crate) fn band_height(&self, words: usize, height: usize) -> usize {
        /// The fewest words in a task. Less work takes no longer than waking a thread.
        const LEAST_BAND_WORDS: usize = 1 << 15;
        /// The number of tasks for each thread. Several even out cores that differ in speed.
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
