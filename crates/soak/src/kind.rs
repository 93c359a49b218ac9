//! The kinds of task, and their mix.

use planner::files::Job;

use crate::BLOCK;

/// A job, or one way to use `plan`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// One move from rest.
    Plan,
    /// `plan --path-only`.
    Path,
    /// A move or a stop from a moving start.
    Takeover,
    /// Pick and place, as `steps`.
    Program,
    /// A move with a frame library.
    Frames,
    /// `ik`.
    Ik,
    /// `follow`.
    Follow,
    /// `pareto`.
    Pareto,
    /// `adapt`.
    Adapt,
    /// `check`, of a motion that is made up with its task.
    Check,
}

/// It repeats through a block. The slow jobs have fewer places.
#[rustfmt::skip]
const MIX: [Kind; 40] = {
    use Kind::*;
    [
        Plan, Ik, Check, Path, Takeover, Plan, Program, Follow, Plan, Check,
        Ik, Plan, Path, Pareto, Plan, Check, Takeover, Plan, Adapt, Ik,
        Plan, Path, Check, Plan, Plan, Ik, Takeover, Check, Plan, Program,
        Plan, Adapt, Check, Path, Plan, Ik, Takeover, Check, Plan, Pareto,
    ]
};
/// So many seeds at the end of a block use its frame library.
const WITH_FRAMES: u64 = 10;

impl Kind {
    /// What a seed's task is for.
    pub fn of(seed: u64) -> Self {
        let place = seed % BLOCK;
        if place + WITH_FRAMES >= BLOCK { Self::Frames } else { MIX[place as usize % MIX.len()] }
    }

    pub(crate) fn job(self) -> Job {
        match self {
            Self::Plan | Self::Takeover | Self::Program | Self::Frames | Self::Check => Job::Plan,
            Self::Path => Job::Path,
            Self::Ik => Job::Ik,
            Self::Follow => Job::Follow,
            Self::Pareto => Job::Pareto,
            Self::Adapt => Job::Adapt,
        }
    }

    /// The seconds that most tasks are given, so that those with no solution do not take up the run.
    pub(crate) fn timeout(self) -> f64 {
        match self {
            Self::Program | Self::Follow | Self::Pareto | Self::Adapt => 0.15,
            _ => 0.05,
        }
    }
}
