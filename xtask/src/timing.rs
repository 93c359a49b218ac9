//! Timing one piece of work.

use std::time::Instant;

use anyhow::Result;

/// The seconds that `work` took, with its result.
pub fn timed_once<T>(work: impl FnOnce() -> T) -> (f64, T) {
    let began = Instant::now();
    let result = work();
    (began.elapsed().as_secs_f64(), result)
}

/// Runs `work` with rayon held to one thread.
pub fn on_one_thread<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    rayon::ThreadPoolBuilder::new().num_threads(1).build()?.install(work)
}
