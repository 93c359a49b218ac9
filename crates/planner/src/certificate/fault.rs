//! A condition that a motion does not meet.

use std::fmt::Display;

use serde::Serialize;

use super::Curve;

/// When, where and by how much a motion breaks one condition.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Fault {
    /// `start`, `goal`, `rest`, `continuity`, `position`, `velocity`, `acceleration`, `jerk`, `effort`,
    /// `tool_speed`, `keep`, `retreat`, `approach`, `path`, `waypoint`, `cap`, `duration`, `dwell`, `step` or
    /// `clearance`.
    pub condition: &'static str,
    /// All of it, in a sentence.
    pub reason: String,
    /// When it is worst, in seconds. Along a path, it counts waypoints from 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<f64>,
    /// For `clearance`: every margin is proven to be kept until then.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clear_until: Option<f64>,
    /// The joint at fault.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub joint: Option<String>,
    /// A link, and the object or link that it comes too near.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pair: Option<[String; 2]>,
    /// How far beyond what is allowed, in the condition's own unit. For a jump, it is the jump.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub excess: Option<f64>,
}

impl Fault {
    /// One that has no place.
    pub(super) fn new(condition: &'static str, reason: String) -> Self {
        Self { condition, reason, ..Self::default() }
    }

    /// The reason without its time, which comes before the first comma.
    pub(super) fn timeless_reason(&self) -> &str {
        self.at.and(self.reason.split_once(", ")).map_or(&self.reason, |(_, rest)| rest)
    }

    /// `what` goes on from "at 1.2 s, joint `elbow`".
    pub(super) fn of_joint(
        condition: &'static str,
        (curve, at): (&Curve, f64),
        joint: &str,
        excess: f64,
        what: impl Display,
    ) -> Self {
        let reason = format!("at {}, joint `{joint}` {what}", place(curve, at));
        Self { at: Some(at), joint: Some(joint.into()), excess: Some(excess), ..Self::new(condition, reason) }
    }
}

/// Such as "1.250 s", or "waypoint 2.40".
pub(super) fn place(curve: &Curve, at: f64) -> String {
    if curve.is_timed { format!("{at:.3} s") } else { format!("waypoint {at:.2}") }
}
