//! The certifier's answer to a candidate that fails.

use hyperframes::{Checker, Violation};

use super::{Case, Fault};
use crate::Failure;
use crate::evidence::Evidence;
use crate::failure::describe;

/// Why a candidate was not certified.
#[derive(Debug)]
pub(crate) enum Refusal {
    /// A pair comes too near.
    Collision(Violation),
    /// A condition that knows when, where and by how much.
    Breaks(Box<Fault>),
    /// Any other condition.
    Other(String),
}

impl Refusal {
    /// For a `duration` that is less than the `quickest` motion's.
    pub(crate) fn too_short(seconds: f64, quickest: f64) -> Self {
        Self::Other(format!(
            "the duration of {seconds} s is too short: the quickest motion found takes {quickest:.4} s"
        ))
    }

    /// Whether more time would cure it.
    pub(crate) fn is_too_fast(&self) -> bool {
        matches!(self, Self::Breaks(fault) if ["velocity", "acceleration", "jerk", "effort", "tool_speed"].contains(&fault.condition))
    }

    /// When it is, if it has a time.
    pub(crate) fn time(&self) -> Option<f64> {
        match self {
            Self::Collision(Violation::TooNear { at, .. }) => Some(*at),
            Self::Breaks(fault) => fault.at,
            _ => None,
        }
    }

    /// For a part of a motion, whose clock would mean nothing to the reader.
    pub(crate) fn timeless_reason(self, checker: &Checker) -> String {
        match self {
            Self::Collision(Violation::TooNear { proximity, .. }) => describe(checker, proximity),
            Self::Breaks(fault) => fault.timeless_reason().into(),
            refusal => refusal.reason(checker),
        }
    }

    /// Files the state in which a case was refused, if the refusal has a time.
    pub(super) fn locate(&self, Case { checker, curve, .. }: &Case, evidence: &mut Evidence) {
        let (words, at, pair) = match self {
            Self::Collision(Violation::TooNear { at, proximity }) => {
                (describe(checker, *proximity), Some(*at), Some(checker.names(proximity.pair)))
            }
            Self::Breaks(fault) => (fault.timeless_reason().into(), fault.at, None),
            _ => return,
        };
        if let Some(at) = at {
            evidence.add_site(words, &curve.joints_at(at), pair);
        }
    }

    pub(crate) fn failure(self, checker: &Checker) -> Failure {
        Failure::NoSolution(self.reason(checker))
    }

    pub(crate) fn reason(self, checker: &Checker) -> String {
        match self {
            Self::Collision(Violation::TooNear { at, proximity }) => {
                format!("at {at:.3} s, {}", describe(checker, proximity))
            }
            Self::Collision(Violation::Unbounded) => {
                "the motion is too long, or runs too near a margin, to be proven clear".into()
            }
            Self::Collision(Violation::WrongJointCount) => "the motion has the wrong number of joints".into(),
            Self::Breaks(fault) => fault.reason,
            Self::Other(reason) => reason,
        }
    }
}

impl From<Fault> for Refusal {
    fn from(fault: Fault) -> Self {
        Self::Breaks(Box::new(fault))
    }
}

impl From<Box<Fault>> for Refusal {
    fn from(fault: Box<Fault>) -> Self {
        Self::Breaks(fault)
    }
}

impl From<curves::Error> for Refusal {
    fn from(error: curves::Error) -> Self {
        Self::Other(format!("the motion is not a usable spline: {error}"))
    }
}
