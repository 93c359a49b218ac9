//! What `adapt` is asked, and what it gives.

use std::time::Duration;

use curves::BSpline;

use crate::{Goal, Trajectory};

/// A recording of a taught motion. It may be noisy, unevenly sampled, and have pauses.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Demonstration {
    /// Of each row, in seconds, from any origin.
    pub times: Vec<f64>,
    /// Row after row, each with a value for every planned joint.
    pub positions: Vec<f64>,
}

/// What `adapt` keeps small, once the motion is clear and within its limits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Minimize {
    /// The change from the taught shape.
    #[default]
    Change,
    /// ∫Στ²dt, at the same duration.
    Energy,
    /// The squared input of a PD controller that tracks the motion, at the same duration.
    Tracking,
}

/// A taught motion, and the situation to replay it in.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct AdaptRequest {
    /// Of several, the one that fits the task best is used.
    pub demonstrations: Vec<Demonstration>,
    /// The demonstration's own if absent.
    pub start: Option<Vec<f64>>,
    /// Joint values or poses; the demonstration's own end if absent.
    pub goal: Option<Goal>,
    /// The seconds that the motion must take. If absent, the taught duration, unless limits need more.
    pub duration: Option<f64>,
    /// What is kept small.
    pub minimize: Minimize,
    /// With the rest of the request, it fixes the result.
    pub seed: u64,
    /// When to settle for the best certified result so far.
    pub timeout: Option<Duration>,
}

impl AdaptRequest {
    /// One demonstration, between new ends.
    pub fn new(demonstration: Demonstration, start: impl Into<Vec<f64>>, goal: impl Into<Goal>) -> Self {
        Self {
            demonstrations: vec![demonstration],
            start: Some(start.into()),
            goal: Some(goal.into()),
            ..Self::default()
        }
    }
}

/// A certified replay of a taught motion.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Adapted {
    /// The motion, with its certificate.
    pub motion: Trajectory,
    /// The index of the demonstration that was used.
    pub demonstration_index: usize,
    /// That demonstration between the new ends, over the motion's duration. It is not certified.
    pub rollout: BSpline,
    /// Steps along the gradient.
    pub iterations: usize,
    /// ∫Στ²dt of the rollout. Absent for a robot without inertias.
    pub energy_before: Option<f64>,
    /// ∫Στ²dt of the motion.
    pub energy_after: Option<f64>,
    /// The most that any joint is from the rollout at the same instant, in radians or metres.
    pub deviation: f64,
    /// Whether the planner had to find another way.
    pub rerouted: bool,
    /// Whether the timeout ended the work.
    pub cut_short: bool,
    /// What the caller should know, such as a duration that the limits lengthened.
    pub notes: Vec<String>,
}
