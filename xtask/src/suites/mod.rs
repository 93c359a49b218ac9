//! Sets of tasks to measure on. Each task is the JSON of a task file, with any paths absolute.

pub mod built_in;
pub mod cases;
pub mod cells;
pub mod grasps;
pub mod mbm;
pub mod surfaces;
pub mod taught;

use anyhow::Result;
use curves::timing::{RateLimits, least_time};
use planner::files::Job;
use planner::nalgebra::Isometry3;
use planner::{Limits, Robot};
use serde::Deserialize;
use serde_json::{Value, json};

/// One task of a suite.
pub struct Task {
    pub json: Value,
    /// The least time without obstacles, in seconds. For a pose goal, it is that to the joint values
    /// that the pose was taken from, and another solution may beat it.
    pub floor: Option<f64>,
}

impl Task {
    pub fn name(&self) -> &str {
        self.json["name"].as_str().unwrap_or_default()
    }

    /// The start and the goal, which must be joint values.
    fn ends(&self) -> Result<(Vec<f64>, Vec<f64>)> {
        Ok((Vec::deserialize(&self.json["start"])?, Vec::deserialize(&self.json["goal"]["joints"])?))
    }
}

/// What a planning suite asks for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// An untimed path to a joint goal.
    Path,
    /// A trajectory to a joint goal.
    Joints,
    /// A trajectory to a pose goal.
    Poses,
}

impl Kind {
    pub const ALL: [Self; 3] = [Self::Path, Self::Joints, Self::Poses];

    pub fn name(self) -> &'static str {
        match self {
            Self::Path => "path",
            Self::Joints => "joints",
            Self::Poses => "poses",
        }
    }

    pub fn job(self) -> Job {
        if self == Self::Path { Job::Path } else { Job::Plan }
    }
}

/// The least time from rest to rest without obstacles, in seconds.
pub fn floor(robot: &Robot, start: &[f64], end: &[f64]) -> f64 {
    let Limits { velocity, acceleration, jerk, .. } = robot.limits();
    least_time(start, end, RateLimits { velocity, acceleration, jerk })
}

pub fn pose_goal(pose: Isometry3<f64>) -> Value {
    json!({ "position": pose.translation.vector.as_slice(), "quat_xyzw": pose.rotation.coords.as_slice() })
}
