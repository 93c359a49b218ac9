//! The jobs, and which one a task is for.

use tasks::Task;

use super::Runner;

/// What is asked of each task.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Job {
    /// A timed trajectory: [`crate::Cell::plan`], or [`crate::Cell::plan_program`].
    Plan,
    /// Straight segments with no timing: [`crate::Cell::plan_path`].
    Path,
    /// Joint values for a pose: [`crate::Cell::ik`].
    Ik,
    /// A process path: [`crate::Cell::follow`].
    Follow,
    /// A front through waypoints: [`crate::Cell::pareto`].
    Pareto,
    /// A taught motion: [`crate::Cell::adapt`].
    Adapt,
}

impl Job {
    /// The job that a task's keys call for. One with a goal may also be for [`Self::Path`] or [`Self::Ik`].
    pub fn of(task: &Task) -> Self {
        match task {
            Task { follow: Some(_), .. } => Self::Follow,
            Task { waypoints: Some(_), .. } => Self::Pareto,
            _ if !task.demonstrations.is_empty() => Self::Adapt,
            _ => Self::Plan,
        }
    }

    /// The words that follow `elbowroom` to run it.
    pub fn command(self) -> &'static str {
        match self {
            Self::Plan => "plan",
            Self::Path => "plan --path-only",
            Self::Ik => "ik",
            Self::Follow => "follow",
            Self::Pareto => "pareto",
            Self::Adapt => "adapt",
        }
    }

    /// Whether it gives a trajectory, and not rows of joint values.
    pub fn is_timed(self) -> bool {
        !matches!(self, Self::Path | Self::Ik)
    }

    /// The key that only its tasks have.
    pub(super) fn key(self) -> Option<&'static str> {
        match self {
            Self::Plan | Self::Path | Self::Ik => None,
            Self::Follow => Some("follow"),
            Self::Pareto => Some("waypoints"),
            Self::Adapt => Some("demonstration"),
        }
    }
}

impl Runner {
    /// Asks another job of the tasks from now on. The robots and scenes that are prepared stay so.
    pub fn set_job(&mut self, job: Job) {
        self.job = job;
    }
}
