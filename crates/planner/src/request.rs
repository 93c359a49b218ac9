//! What `plan` is asked, and the goals that other jobs take too.

use std::time::Duration;

use curves::BSpline;
use nalgebra::{Isometry3, UnitQuaternion, Vector3};

use crate::State;
use crate::state::moves;

/// Where a link must be, in the world.
#[derive(Clone, Debug, PartialEq)]
pub struct PoseGoal {
    /// A link or a named frame; the robot's tool if absent.
    pub link: Option<String>,
    /// Of the link's origin, in metres.
    pub position: Vector3<f64>,
    /// Free if absent.
    pub orientation: Option<UnitQuaternion<f64>>,
    /// An axis in the link's frame about which the orientation may turn freely.
    pub free_axis: Option<Vector3<f64>>,
    /// In metres.
    pub position_tolerance: f64,
    /// In radians.
    pub angle_tolerance: f64,
}

impl PoseGoal {
    /// The tool at a position, in any orientation, within 0.1 mm.
    pub fn position(position: impl Into<Vector3<f64>>) -> Self {
        let position = position.into();
        Self {
            link: None,
            position,
            orientation: None,
            free_axis: None,
            position_tolerance: 1e-4,
            angle_tolerance: 1e-3,
        }
    }

    /// The tool at a pose, within 0.1 mm and 1 mrad.
    pub fn pose(pose: Isometry3<f64>) -> Self {
        Self { orientation: Some(pose.rotation), ..Self::position(pose.translation.vector) }
    }
}

/// Where a motion ends.
#[derive(Clone, Debug, PartialEq)]
pub enum Reach {
    /// A value for each planned joint.
    Joints(Vec<f64>),
    /// One or more links, all at their poses at once.
    Poses(Vec<PoseGoal>),
    /// Anywhere that the robot can safely come to rest.
    Stop,
}

/// Where a motion ends, and how it arrives. Make one with `into()` from a [`Reach`], a pose or joint values.
#[derive(Clone, Debug, PartialEq)]
pub struct Goal {
    /// The place.
    pub reach: Reach,
    /// The last part of the way, as a straight line in the tool's frame at the goal. If the pose is of a
    /// link that does not move with the tool, it is that link's line.
    pub approach: Option<Vector3<f64>>,
    /// In a program: how the next move leaves this goal, unless it has a `retreat` of its own.
    pub retreat: Option<Vector3<f64>>,
    /// The pairs of links and objects that may touch on the approach, and on the next retreat.
    pub touch: Vec<[String; 2]>,
    /// Seconds that are added when choosing among goals.
    pub cost: f64,
}

impl Goal {
    /// Whether it is only a place, with no line, contact or cost.
    pub(crate) fn is_bare(&self) -> bool {
        self.approach.or(self.retreat).is_none() && self.touch.is_empty() && self.cost == 0.0
    }
}

/// Whether a request's goals ask only for a stop.
pub(crate) fn is_stop(goals: &[Goal]) -> bool {
    matches!(goals, [goal] if goal.reach == Reach::Stop)
}

impl From<Reach> for Goal {
    fn from(reach: Reach) -> Self {
        Self { reach, approach: None, retreat: None, touch: Vec::new(), cost: 0.0 }
    }
}

impl From<PoseGoal> for Goal {
    fn from(pose: PoseGoal) -> Self {
        Reach::Poses(vec![pose]).into()
    }
}

impl From<Vec<f64>> for Goal {
    fn from(joints: Vec<f64>) -> Self {
        Reach::Joints(joints).into()
    }
}

/// An axis of the tool that stays near a direction of the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Keep {
    /// In the tool's frame.
    pub axis: Vector3<f64>,
    /// In the world.
    pub direction: Vector3<f64>,
    /// The greatest angle between them, in radians.
    pub cone: f64,
}

/// Where the optimizer's first guess comes from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Seeding {
    /// A path found by RRT-Connect.
    #[default]
    Search,
    /// The straight line, bent out of collision by MPPI; then search, if that cannot be certified.
    Mppi,
}

/// A motion that ends at rest.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Request {
    /// A value for each planned joint.
    pub start: Vec<f64>,
    /// At rest if absent.
    pub start_velocity: Option<Vec<f64>>,
    /// Zero if absent.
    pub start_acceleration: Option<Vec<f64>>,
    /// The spline and the time that the start was taken from. A stop may keep to its path.
    pub running: Option<(BSpline, f64)>,
    /// The first part of the way, as a straight line in the tool's frame at the start.
    pub retreat: Option<Vector3<f64>>,
    /// The link that retreats, in place of the tool.
    pub retreat_link: Option<String>,
    /// The pairs of links and objects that may touch on the retreat.
    pub touch: Vec<[String; 2]>,
    /// Alternatives: the motion ends at the one that is quickest to reach.
    pub goals: Vec<Goal>,
    /// A cone that the tool keeps throughout.
    pub keep: Option<Keep>,
    /// The most that the tool's origin may move at, in m/s.
    pub tool_speed: Option<f64>,
    /// The share of the velocity, acceleration and jerk limits to use.
    pub speed_scale: Option<f64>,
    /// The seconds that the motion must take.
    pub duration: Option<f64>,
    /// With the rest of the request, it fixes the result.
    pub seed: u64,
    /// When to settle for the best certified result so far. Without it, search ends on a budget of work.
    pub timeout: Option<Duration>,
    /// Where the optimizer's first guess comes from.
    pub seeding: Seeding,
}

impl Request {
    /// From `start` to one goal, with the default settings.
    pub fn new(start: impl Into<Vec<f64>>, goal: impl Into<Goal>) -> Self {
        Self { start: start.into(), goals: vec![goal.into()], ..Self::default() }
    }

    /// From where a running trajectory will be at time `at`, with its velocity and acceleration there.
    pub fn taking_over(running: &BSpline, at: f64, goal: impl Into<Goal>) -> Self {
        let is_over = at >= running.knots()[running.knots().len() - 1];
        let state = if is_over { State::at_rest(running.evaluate(at, 0)) } else { State::on(running, at) };
        Self {
            start_velocity: Some(state.velocity),
            start_acceleration: Some(state.acceleration),
            running: Some((running.clone(), at)),
            ..Self::new(state.position, goal)
        }
    }

    /// The first key, if any, that means nothing without timing.
    pub(crate) fn key_that_needs_timing(&self) -> Option<&'static str> {
        let keys = [
            ("start_velocity", moves(&self.start_velocity)),
            ("start_acceleration", moves(&self.start_acceleration)),
            ("retreat", self.retreat.is_some()),
            ("keep", self.keep.is_some()),
            ("tool_speed", self.tool_speed.is_some()),
            ("speed_scale", self.speed_scale.is_some()),
            ("duration", self.duration.is_some()),
            ("goal.approach", self.goals.iter().any(|goal| goal.approach.is_some())),
            ("goal.retreat", self.goals.iter().any(|goal| goal.retreat.is_some())),
            ("goal.cost", self.goals.iter().any(|goal| goal.cost != 0.0)),
            ("goal = \"stop\"", self.goals.iter().any(|goal| goal.reach == Reach::Stop)),
        ];
        keys.into_iter().find(|&(_, is_given)| is_given).map(|(key, _)| key)
    }
}
