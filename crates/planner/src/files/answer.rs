//! The result of one task.

use std::sync::Arc;
use std::time::Duration;

use super::LoadedRobot;
use crate::{
    Adapted, Certificate, Cycle, Event, Failure, Followed, Front, IkSolutions, Origin, Plan, ProvenPath,
    Trajectory,
};

/// The result of one task. It serialises to one record of a results file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Answer {
    /// The task's.
    pub name: Option<String>,
    /// The task's, or the one that replaced it.
    pub seed: Option<u64>,
    /// The task's, or the one that replaced it.
    pub timeout: Option<Duration>,
    /// Whether the task has a list of goals, so that the result must say which was reached.
    pub goal_is_list: bool,
    /// Absent if the task was refused before there was one.
    pub robot: Option<Arc<LoadedRobot>>,
    /// All of the task's work, but for reading files and preparing the robot.
    pub solve_time: Duration,
    /// What the job gave.
    pub outcome: Result<Solution, Failure>,
    /// What was noticed before a failure, and may explain it. A solution has its own notes.
    pub failure_notes: Vec<String>,
    /// Once a program is exported as points: its events, on their clock.
    pub export_events: Vec<Event>,
    /// Where it came from, if a GPU was asked.
    pub origin: Option<Origin>,
}

/// What each [`Job`](super::Job) gives.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
#[allow(clippy::large_enum_variant, reason = "there is one for each task, and most are the largest")]
pub enum Solution {
    Plan(Plan),
    Cycle(Cycle),
    Path(Plan<ProvenPath>),
    Ik(IkSolutions),
    Follow(Followed),
    Front(Front),
    Adapt(Adapted),
}

/// How a task ended, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    /// It has a certified solution.
    Ok,
    /// See [`Failure::NoSolution`].
    NoSolution,
    /// See [`Failure::Invalid`].
    Invalid,
}

impl Status {
    /// As results spell it.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::NoSolution => "no_solution",
            Self::Invalid => "invalid",
        }
    }
}

impl Answer {
    /// For a task that could not be read.
    pub(super) fn refused(name: Option<String>, failure: Failure) -> Self {
        Self {
            name,
            seed: None,
            timeout: None,
            goal_is_list: false,
            robot: None,
            solve_time: Duration::ZERO,
            outcome: Err(failure),
            failure_notes: Vec::new(),
            export_events: Vec::new(),
            origin: None,
        }
    }

    /// How the task ended.
    pub fn status(&self) -> Status {
        match self.outcome {
            Ok(_) => Status::Ok,
            Err(Failure::NoSolution(_)) => Status::NoSolution,
            Err(Failure::Invalid(_)) => Status::Invalid,
        }
    }
}

/// Evaluates an expression on the result of whichever job, for the fields that they all have.
macro_rules! of_any_job {
    ($solution:expr, $result:ident => $field:expr) => {
        match $solution {
            Solution::Plan($result) => $field,
            Solution::Cycle($result) => $field,
            Solution::Path($result) => $field,
            Solution::Ik($result) => $field,
            Solution::Follow($result) => $field,
            Solution::Front($result) => $field,
            Solution::Adapt($result) => $field,
        }
    };
}

impl Solution {
    /// Whether the timeout ended the work.
    pub fn cut_short(&self) -> bool {
        of_any_job!(self, result => result.cut_short)
    }

    /// What the caller should know.
    pub fn notes(&self) -> &[String] {
        of_any_job!(self, result => &result.notes)
    }

    pub(super) fn notes_mut(&mut self) -> &mut Vec<String> {
        of_any_job!(self, result => &mut result.notes)
    }

    /// Puts what was noticed in the task's files before the job's own notes.
    pub(super) fn with_notes(mut self, earlier: Vec<String>) -> Self {
        self.notes_mut().splice(..0, earlier);
        self
    }

    /// The timed motion, if there is one; of a front, the chosen member's.
    pub fn trajectory(&self) -> Option<&Trajectory> {
        match self {
            Self::Plan(Plan { motion, .. })
            | Self::Cycle(Cycle { motion, .. })
            | Self::Adapt(Adapted { motion, .. })
            | Self::Follow(Followed { motion, .. }) => Some(motion),
            Self::Front(front) => Some(front.motion()),
            Self::Path(_) | Self::Ik(_) => None,
        }
    }

    /// A path's waypoints, or the solutions of `ik`.
    pub fn rows(&self) -> Option<&[Vec<f64>]> {
        match self {
            Self::Path(path) => Some(path.motion.waypoints()),
            Self::Ik(found) => Some(&found.solutions),
            _ => None,
        }
    }

    /// What was proven of a motion.
    pub fn certificate(&self) -> Option<&Certificate> {
        match self {
            Self::Path(path) => Some(path.motion.certificate()),
            _ => self.trajectory().map(Trajectory::certificate),
        }
    }
}
