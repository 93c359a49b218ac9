//! Prepares each robot or scene of a batch once, however many threads ask for it.

use std::sync::{Arc, Mutex, OnceLock};
use std::thread;

use super::batch::lock;

/// How many values are kept by default.
const CAPACITY: usize = 32;

/// Keeps the values that were used most recently. Keys hold floats, so they are compared, not hashed.
pub(super) struct Cache<K, V> {
    /// The most recent is last.
    entries: Mutex<Vec<(K, Arc<OnceLock<V>>)>>,
    capacity: usize,
}

impl<K: Clone + PartialEq, V: Clone> Cache<K, V> {
    pub(super) fn new() -> Self {
        Self::with_capacity(CAPACITY)
    }

    pub(super) fn with_capacity(capacity: usize) -> Self {
        Self { entries: Mutex::new(Vec::new()), capacity }
    }

    /// The value for `key`. The first caller prepares it, and any others wait for that.
    /// If `prepare` uses rayon, it must do so [`on_own_pool`].
    pub(super) fn get(&self, key: &K, prepare: impl FnOnce() -> V) -> V {
        self.slot(key).get_or_init(prepare).clone()
    }

    /// Where the value for `key` is, or is to be put.
    pub(super) fn slot(&self, key: &K) -> Arc<OnceLock<V>> {
        let mut entries = lock(&self.entries);
        let entry = match entries.iter().rposition(|(known, _)| known == key) {
            Some(index) => entries.remove(index),
            None => (key.clone(), Arc::default()),
        };
        if entries.len() == self.capacity {
            entries.remove(0);
        }
        let slot = entry.1.clone();
        entries.push(entry);
        slot
    }
}

/// A key that is equal only to itself, whatever it holds.
pub(super) struct Same<T>(pub(super) Arc<T>);

impl<T> Clone for Same<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> PartialEq for Same<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

/// Runs `work` on a rayon pool of its own, as large as the caller's.
///
/// A rayon thread that waits for part of its own work takes up other jobs meanwhile. Were one of
/// those to ask for the value being prepared, it would wait forever. The caller's other threads are
/// often waiting for the value too, so they could not help either.
pub(super) fn on_own_pool<V: Send>(work: impl FnOnce() -> V + Send) -> V {
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(rayon::current_num_threads())
        .build()
        .expect("threads can be started");
    // From a plain thread, `install` blocks; from one of rayon's, it would take up other jobs.
    thread::scope(|scope| scope.spawn(|| pool.install(work)).join())
        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};

    use rayon::prelude::*;

    use super::*;

    #[test]
    fn a_value_whose_preparation_uses_rayon_is_prepared_once() {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(4).build().unwrap();
        let (cache, prepared) = (Cache::new(), AtomicUsize::new(0));
        let prepare = |key: usize| {
            prepared.fetch_add(1, Ordering::Relaxed);
            (0..10_000).into_par_iter().with_max_len(1).map(|_| key).sum::<usize>()
        };
        let is_right = |key: usize| cache.get(&key, || on_own_pool(|| prepare(key))) == 10_000 * key;
        assert!(pool.install(|| (0..2000).into_par_iter().with_max_len(1).all(|task| is_right(task % 8))));
        assert_eq!(prepared.into_inner(), 8);
    }

    #[test]
    fn the_least_recently_used_value_makes_room() {
        let cache = Cache::new();
        for key in 0..=CAPACITY {
            cache.get(&key, || "first");
            assert_eq!(cache.get(&0, || "again"), "first");
        }
        assert_eq!(cache.get(&1, || "again"), "again");
    }
}
