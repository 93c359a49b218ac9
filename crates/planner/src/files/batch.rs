//! Streams work through rayon in order, in constant memory.

use std::collections::VecDeque;
use std::iter::{Enumerate, Fuse};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// How many results may wait for an earlier one. The other threads stay busy through a task that
/// takes thousands of times the usual.
const WINDOW: usize = 8192;

/// Runs `work` on each item, on every thread of the current rayon pool, and hands the results to
/// `sink` in the items' order. It stops at the sink's first error, and returns that.
///
/// Items are drawn only as threads come free, and at most a few thousand results are held.
pub fn map_in_order<I, R, E>(
    items: I,
    work: impl Fn(I::Item) -> R + Sync,
    sink: impl FnMut(R) -> Result<(), E> + Send,
) -> Result<(), E>
where
    I: Iterator + Send,
    R: Send,
    E: Send,
{
    let stream = Stream {
        items: Mutex::new(items.fuse().enumerate()),
        work,
        queue: Mutex::new(Queue { sink, waiting: VecDeque::new(), delivered: 0, retired: 0, error: None }),
    };
    rayon::scope(|scope| stream.hire(scope, rayon::current_num_threads()));
    lock(&stream.queue).error.take().map_or(Ok(()), Err)
}

struct Stream<I, W, S, R, E> {
    items: Mutex<Enumerate<Fuse<I>>>,
    work: W,
    queue: Mutex<Queue<S, R, E>>,
}

struct Queue<S, R, E> {
    sink: S,
    /// The results from index `delivered` on, with gaps for those still being worked on.
    waiting: VecDeque<Option<R>>,
    delivered: usize,
    /// Workers that left because the window was full.
    retired: usize,
    error: Option<E>,
}

impl<I, W, S, R, E> Stream<I, W, S, R, E>
where
    I: Iterator + Send,
    W: Fn(I::Item) -> R + Sync,
    S: FnMut(R) -> Result<(), E> + Send,
    R: Send,
    E: Send,
{
    fn hire<'scope>(&'scope self, scope: &rayon::Scope<'scope>, workers: usize) {
        for _ in 0..workers {
            scope.spawn(|scope| self.serve(scope));
        }
    }

    /// A worker never waits for another. If `work` uses rayon, a worker can be started on top of
    /// the very task that it would be waiting for; so it retires, and is hired again later.
    fn serve<'scope>(&'scope self, scope: &rayon::Scope<'scope>) {
        while let Some((index, item)) = self.next_item() {
            let result = (self.work)(item);
            let mut queue = lock(&self.queue);
            queue.deliver(index, result);
            if queue.error.is_some() {
                return;
            }
            if queue.waiting.len() >= WINDOW {
                queue.retired += 1;
                return;
            }
            self.hire(scope, std::mem::take(&mut queue.retired));
        }
    }

    fn next_item(&self) -> Option<(usize, I::Item)> {
        lock(&self.items).next()
    }
}

impl<S: FnMut(R) -> Result<(), E>, R, E> Queue<S, R, E> {
    /// Takes a result, and passes on all that no longer wait for an earlier one.
    fn deliver(&mut self, index: usize, result: R) {
        let slot = index - self.delivered;
        if slot >= self.waiting.len() {
            self.waiting.resize_with(slot + 1, || None);
        }
        self.waiting[slot] = Some(result);
        while self.error.is_none()
            && let Some(result) = self.waiting.front_mut().and_then(Option::take)
        {
            self.waiting.pop_front();
            self.delivered += 1;
            self.error = (self.sink)(result).err();
        }
    }
}

/// Poison is ignored, since rayon passes on the panic that caused it.
pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
