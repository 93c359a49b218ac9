//! What `pareto` is asked, and what it gives.

use std::time::Duration;

use curves::BSpline;

use crate::{PoseGoal, Trajectory};

/// A place that every member of a front passes through.
#[derive(Clone, Debug, PartialEq)]
pub enum Waypoint {
    /// A value for each planned joint.
    Joints(Vec<f64>),
    /// Met by the joint values that are nearest to those of the waypoint before it.
    Pose(PoseGoal),
}

impl From<Vec<f64>> for Waypoint {
    fn from(joints: Vec<f64>) -> Self {
        Self::Joints(joints)
    }
}

impl From<PoseGoal> for Waypoint {
    fn from(pose: PoseGoal) -> Self {
        Self::Pose(pose)
    }
}

/// How genes give the segments' times.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Encoding {
    /// One gene for each segment.
    #[default]
    Segments,
    /// The coefficients of a polynomial along the segments, however many there are.
    Polynomial,
}

/// Which member of a front is best.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Preference {
    /// The least duration.
    #[default]
    Fastest,
    /// The least jerk.
    Smoothest,
    /// The least energy.
    LeastEnergy,
    /// Where a gain in one objective begins to cost much of another.
    Knee,
    /// The least weighted sum of duration, energy and jerk, each from 0 at the front's best to 1 at its worst.
    Weights([f64; 3]),
}

/// The member to run: the preferred one of those within the caps.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Choice {
    /// What decides among the members within the caps.
    pub prefer: Preference,
    /// In seconds.
    pub max_duration: Option<f64>,
    /// As [`FrontMember::energy`].
    pub max_energy: Option<f64>,
    /// As [`FrontMember::jerk`].
    pub max_jerk: Option<f64>,
}

/// Waypoints to pass through, from rest to rest.
#[derive(Clone, Debug, PartialEq)]
pub struct ParetoRequest {
    /// At least two.
    pub waypoints: Vec<Waypoint>,
    /// If the first waypoint is a pose: the joint values that its solution is nearest to.
    pub start: Option<Vec<f64>>,
    /// Of the splines: 3, 5 or 7.
    pub degree: usize,
    /// The least and the most time between two waypoints. If absent, they follow from the limits.
    pub segment_seconds: Option<[f64; 2]>,
    /// How many individuals the search keeps, and so the most members that the front has.
    pub population: usize,
    /// How many times the population is evaluated.
    pub generations: usize,
    /// How genes give the segments' times.
    pub encoding: Encoding,
    /// The member to run.
    pub choose: Choice,
    /// With the rest of the request, it fixes the result.
    pub seed: u64,
    /// When to stop searching and polishing. Repairs and proofs go on, and a detour may take as long again.
    pub timeout: Option<Duration>,
}

impl ParetoRequest {
    /// Degree 7, 200 individuals for 100 generations, and the fastest member.
    pub fn new(waypoints: impl IntoIterator<Item = impl Into<Waypoint>>) -> Self {
        Self {
            waypoints: waypoints.into_iter().map(Into::into).collect(),
            start: None,
            degree: 7,
            segment_seconds: None,
            population: 200,
            generations: 100,
            encoding: Encoding::default(),
            choose: Choice::default(),
            seed: 0,
            timeout: None,
        }
    }
}

/// One certified trade-off.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FrontMember {
    /// The motion, with its certificate.
    pub motion: Trajectory,
    /// ∫Στ²dt. Absent for a robot without inertias.
    pub energy: Option<f64>,
    /// ∫Σj²dt.
    pub jerk: f64,
    /// When each waypoint is passed, in seconds.
    pub waypoint_times: Vec<f64>,
}

/// A member of an earlier front, as it was saved. Nothing about it is taken on trust.
#[derive(Clone, Debug, PartialEq)]
pub struct SavedMember {
    /// Joint values against seconds.
    pub spline: BSpline,
    /// When each waypoint is passed, in seconds.
    pub waypoint_times: Vec<f64>,
}

/// Motions through the same waypoints, none of them better than another in every objective.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Front {
    /// From the fastest to the slowest.
    pub members: Vec<FrontMember>,
    /// The index of the member to run.
    pub chosen: usize,
    /// Whether the timeout ended the search.
    pub cut_short: bool,
    /// What the caller should know, such as a segment that was repaired.
    pub notes: Vec<String>,
}

impl Front {
    /// The chosen member's motion.
    pub fn motion(&self) -> &Trajectory {
        &self.members[self.chosen].motion
    }
}
