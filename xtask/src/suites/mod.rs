//! Sets of tasks to measure on. Each task is the JSON of a task file, with any paths absolute.

pub mod built_in;
pub mod grasps;
pub mod mbm;

use planner::files::Job;
use planner::nalgebra::Isometry3;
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

fn pose_goal(pose: Isometry3<f64>) -> Value {
    json!({ "position": pose.translation.vector.as_slice(), "quat_xyzw": pose.rotation.coords.as_slice() })
}
