//! When a job must settle for what it has.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crate::Failure;
use crate::interrupt::is_interrupted;

const EXCUSE: &str = "the timeout came first";

/// A request's timeout, and whether it or an [interruption](crate::interruptible) has ended any work.
/// Clones share that answer.
#[derive(Clone, Debug)]
pub(crate) struct Deadline {
    at: Option<Instant>,
    cut_short: Arc<AtomicBool>,
}

impl Deadline {
    pub(crate) fn after(timeout: Option<Duration>) -> Self {
        Self {
            at: timeout.and_then(|timeout| Instant::now().checked_add(timeout)),
            cut_short: Arc::default(),
        }
    }

    /// Ask only where work would be left undone.
    pub(crate) fn has_passed(&self) -> bool {
        if !self.cut_short() && (self.time_left() == Some(Duration::ZERO) || is_interrupted()) {
            self.include(true);
        }
        self.cut_short()
    }

    /// Whether any work was left undone.
    pub(crate) fn cut_short(&self) -> bool {
        self.cut_short.load(Ordering::Relaxed)
    }

    /// The timeout for a job that runs within this one.
    pub(crate) fn time_left(&self) -> Option<Duration> {
        self.at.map(|at| at.saturating_duration_since(Instant::now()))
    }

    /// Takes in whether such a job was cut short.
    pub(crate) fn include(&self, cut_short: bool) {
        self.cut_short.fetch_or(cut_short, Ordering::Relaxed);
    }

    /// Says, once, that more time might have found a solution.
    pub(crate) fn excuse(&self, failure: Failure) -> Failure {
        match failure {
            Failure::NoSolution(reason) if self.cut_short() && !reason.contains(EXCUSE) => {
                Failure::NoSolution(format!("{EXCUSE}; {reason}"))
            }
            failure => failure,
        }
    }
}
