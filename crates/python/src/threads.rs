//! Where work runs, always without the GIL, and how Ctrl-C reaches it.
//!
//! Rayon's global pool is never given work: a forked child would inherit it without its threads, and wait
//! for ever. Anything that may use rayon runs on a pool that belongs to one process.

use std::cell::{Cell, RefCell};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::process;
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::invalid;

/// How often signals are looked for. Each look takes the GIL, which may mean waiting for another thread.
const POLL: Duration = Duration::from_millis(50);
const MOST_THREADS: usize = 1024;

struct Threads {
    /// 0 leaves it to rayon.
    count: usize,
    /// With the process that started it.
    pool: Option<(u32, Arc<ThreadPool>)>,
}

/// It is locked only under the GIL, so never while Python forks.
static THREADS: Mutex<Threads> = Mutex::new(Threads { count: 0, pool: None });

/// A panic has been passed on to Python by the time that anyone meets its poison.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn threads(_: Python) -> MutexGuard<'static, Threads> {
    let mut threads = lock(&THREADS);
    // Dropping a parent's pool would take locks that its threads may have held.
    std::mem::forget(threads.pool.take_if(|(owner, _)| *owner != process::id()));
    threads
}

fn pool(py: Python) -> PyResult<Arc<ThreadPool>> {
    let mut threads = threads(py);
    if let Some((_, pool)) = &threads.pool {
        return Ok(pool.clone());
    }
    let pool = ThreadPoolBuilder::new().num_threads(threads.count).build();
    let pool =
        pool.map_err(|error| PyRuntimeError::new_err(format!("threads cannot be started: {error}")))?;
    Ok(threads.pool.insert((process::id(), Arc::new(pool))).1.clone())
}

#[pyfunction]
pub fn set_threads(py: Python, count: Option<i64>) -> PyResult<()> {
    if let Some(count) = count.filter(|count| !(1..=MOST_THREADS as i64).contains(count)) {
        return Err(invalid(format_args!("there must be from 1 to {MOST_THREADS} threads, not {count}")));
    }
    *threads(py) = Threads { count: count.unwrap_or(0) as usize, pool: None };
    Ok(())
}

/// Set once the caller has stopped waiting.
#[derive(Clone, Default)]
pub struct Stop(Arc<AtomicBool>);

impl Stop {
    pub fn is_set(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    /// Makes the jobs that `work` runs on this thread end early once it is set.
    pub fn ending<T>(&self, work: impl FnOnce() -> T) -> T {
        let stop = self.clone();
        planner::interruptible(move || stop.is_set(), work)
    }
}

/// Runs `work` on the pool. On Ctrl-C it returns at once, and leaves the work to wind down there.
pub fn on_pool<T: Send + 'static>(py: Python, work: impl FnOnce(&Stop) -> T + Send + 'static) -> PyResult<T> {
    let (pool, stop, (sender, receiver)) = (pool(py)?, Stop::default(), mpsc::sync_channel(1));
    let seen = stop.clone();
    pool.spawn(move || {
        let _ = sender.send(catch_unwind(AssertUnwindSafe(|| seen.ending(|| work(&seen)))));
    });
    py.detach(move || {
        loop {
            match receiver.recv_timeout(POLL) {
                Ok(outcome) => return Ok(outcome.unwrap_or_else(|panic| resume_unwind(panic))),
                Err(RecvTimeoutError::Timeout) => {
                    signals().inspect_err(|_| stop.0.store(true, Ordering::Relaxed))?;
                }
                Err(RecvTimeoutError::Disconnected) => unreachable!("a job always sends its outcome"),
            }
        }
    })
}

/// Runs `work`, which must not use rayon, on this thread. That saves waking another, and being woken.
pub fn here<T: Send>(py: Python, work: impl FnOnce() -> T + Send) -> PyResult<T> {
    py.detach(|| {
        let raised = Rc::new(RefCell::new(Ok(())));
        let (signal, looked) = (raised.clone(), Cell::new(Instant::now()));
        let should_stop = move || {
            if signal.borrow().is_ok() && looked.get().elapsed() >= POLL {
                *signal.borrow_mut() = signals();
                looked.set(Instant::now());
            }
            signal.borrow().is_err()
        };
        let value = planner::interruptible(should_stop, work);
        raised.replace(Ok(())).map(|()| value)
    })
}

/// [`here`] if the work `is_serial`, and otherwise [`on_pool`].
pub fn run<T: Send + 'static>(
    py: Python,
    is_serial: bool,
    work: impl FnOnce() -> T + Send + 'static,
) -> PyResult<T> {
    if is_serial { here(py, work) } else { on_pool(py, |_| work()) }
}

/// Runs the handlers of any signals that have come, and passes on what they raise.
fn signals() -> PyResult<()> {
    Python::try_attach(|py| py.check_signals()).unwrap_or(Ok(()))
}
