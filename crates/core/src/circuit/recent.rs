//! A small cache of the circuits that were found last.

use std::sync::{Arc, Mutex};

/// A cache of the last few results of a search, shared by all threads. It exists because an engine
/// may be started many times over, as `auto` and ensembles do.
pub(super) struct RecentResults<K, V>(Mutex<Vec<(K, Arc<V>)>>);

impl<K: PartialEq, V> RecentResults<K, V> {
    const CAPACITY: usize = 16;

    pub const fn new() -> Self {
        Self(Mutex::new(Vec::new()))
    }

    /// Returns the cached result for `key`, or else calls `search` and caches its result.
    pub fn get_or_search(&self, key: K, search: impl FnOnce() -> V) -> Arc<V> {
        // Never wait for the lock: after a fork, the thread that holds it may not exist.
        if let Ok(cache) = self.0.try_lock()
            && let Some((_, result)) = cache.iter().find(|(known, _)| *known == key)
        {
            return result.clone();
        }
        let result = Arc::new(search());
        if let Ok(mut cache) = self.0.try_lock() {
            cache.insert(0, (key, result.clone()));
            cache.truncate(Self::CAPACITY);
        }
        result
    }
}
