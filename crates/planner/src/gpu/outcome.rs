//! What a batch on a GPU gives.

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use crate::Failure;

/// Why a GPU cannot be used, or cannot go on.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum GpuError {
    /// The `gpu` feature is off.
    #[error("this build has no GPU back end; build it with `--features gpu`")]
    NotBuilt,
    /// There is no adapter, or it cannot be opened.
    #[error("{0}")]
    Unavailable(String),
    /// The device was lost, or would not run a kernel.
    #[error("{0}")]
    Failed(String),
}

/// Where a result came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Origin {
    /// The GPU proposed it, and the CPU certified it.
    Gpu,
    /// The GPU tried and did not solve it, so this is the CPU's own answer.
    Retried,
    /// The GPU's kernels cannot express the task, because of this. It is the CPU's own answer.
    Unsupported(&'static str),
}

impl Origin {
    /// Why the CPU answered, if it did, as results spell it.
    pub fn cpu_reason(self) -> Option<&'static str> {
        match self {
            Self::Gpu => None,
            Self::Retried => Some("retried"),
            Self::Unsupported(cause) => Some(cause),
        }
    }
}

/// One result of a batch.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Solved<T> {
    /// As the CPU's job would give it.
    pub outcome: Result<T, Failure>,
    /// Where it came from.
    pub origin: Origin,
    /// An even share of the batch's time before the CPU's own answers, plus the time of this one if it is one.
    pub time: Duration,
}

/// A batch that the device could not finish.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{error}; {} of {} tasks were finished", finished.iter().flatten().count(), finished.len())]
#[non_exhaustive]
pub struct Interrupted<T> {
    /// What went wrong.
    pub error: GpuError,
    /// For each task, its result if it had one by then.
    pub finished: Vec<Option<Solved<T>>>,
}

/// How many results had each [`Origin`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counts {
    /// See [`Origin::Gpu`].
    pub gpu: usize,
    /// See [`Origin::Retried`].
    pub retried: usize,
    /// By cause; see [`Origin::Unsupported`].
    pub unsupported: BTreeMap<&'static str, usize>,
}

impl Counts {
    /// Counts one more.
    pub fn add(&mut self, origin: Origin) {
        *match origin {
            Origin::Gpu => &mut self.gpu,
            Origin::Retried => &mut self.retried,
            Origin::Unsupported(cause) => self.unsupported.entry(cause).or_default(),
        } += 1;
    }
}

impl FromIterator<Origin> for Counts {
    fn from_iter<I: IntoIterator<Item = Origin>>(origins: I) -> Self {
        let mut counts = Self::default();
        origins.into_iter().for_each(|origin| counts.add(origin));
        counts
    }
}

impl fmt::Display for Counts {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} solved on the GPU, {} retried on the CPU", self.gpu, self.retried)?;
        let unsupported = |(cause, count)| write!(formatter, ", {count} left to the CPU ({cause})");
        self.unsupported.iter().try_for_each(unsupported)
    }
}
