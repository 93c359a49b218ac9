//! What the jobs are asked.

use std::time::{Duration, Instant};

use nalgebra::{Isometry3, UnitQuaternion, Vector3};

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
pub enum Goal {
    /// A value for each planned joint.
    Joints(Vec<f64>),
    /// One or more links, all at their poses at once.
    Poses(Vec<PoseGoal>),
}

impl From<PoseGoal> for Goal {
    fn from(pose: PoseGoal) -> Self {
        Self::Poses(vec![pose])
    }
}

impl From<Vec<f64>> for Goal {
    fn from(joints: Vec<f64>) -> Self {
        Self::Joints(joints)
    }
}

/// Where the optimizer's first guess comes from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Seeding {
    /// A path found by RRT-Connect.
    #[default]
    Search,
    /// The straight line, bent out of collision by MPPI; then search, if that cannot be certified.
    Mppi,
}

/// A motion from rest to rest.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Request {
    /// A value for each planned joint.
    pub start: Vec<f64>,
    /// Alternatives: the motion ends at the one that is quickest to reach.
    pub goals: Vec<Goal>,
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
}

/// A search for collision-free joint values that reach a goal.
#[derive(Clone, Debug, PartialEq)]
pub struct IkRequest {
    /// Alternatives, each of one or more poses.
    pub goals: Vec<Goal>,
    /// Solutions near these joint values come first; by default, near the middle of the ranges.
    pub start: Option<Vec<f64>>,
    /// How many distinct solutions to look for, from 1 to 1000. Fewer may exist.
    pub solutions: usize,
    /// With the rest of the request, it fixes the result.
    pub seed: u64,
    /// When to settle for the solutions found so far.
    pub timeout: Option<Duration>,
}

impl IkRequest {
    /// One solution for one goal.
    pub fn new(goal: impl Into<Goal>) -> Self {
        Self { goals: vec![goal.into()], start: None, solutions: 1, seed: 0, timeout: None }
    }
}

/// A request's timeout, and whether it has ended any work.
#[derive(Debug)]
pub(crate) struct Deadline {
    at: Option<Instant>,
    pub(crate) cut_short: bool,
}

impl Deadline {
    pub(crate) fn after(timeout: Option<Duration>) -> Self {
        Self { at: timeout.and_then(|timeout| Instant::now().checked_add(timeout)), cut_short: false }
    }

    /// Ask only where work would be left undone.
    pub(crate) fn has_passed(&mut self) -> bool {
        self.cut_short = self.cut_short || self.at.is_some_and(|at| Instant::now() >= at);
        self.cut_short
    }
}
