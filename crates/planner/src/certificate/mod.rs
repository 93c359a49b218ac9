//! The certifier. A [`Trajectory`] or a [`ProvenPath`] can be made nowhere else, so no job can
//! return one that has not been proven.

mod clearance;
mod ends;
mod limits;
mod path;
mod torque;

use curves::{BSpline, Pieces};
use hyperframes::{Checker, Violation};
use serde::Serialize;

use crate::Robot;
use crate::failure::describe;
pub use clearance::RelaxedMargin;
pub(crate) use ends::{End, Ends};
pub(crate) use limits::time_scale;
pub(crate) use path::PathProof;
pub use path::ProvenPath;
pub(crate) use torque::{gravity_overload, torque_time_scale};

/// What was proven, for every instant.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Certificate {
    /// A lower bound on the distance between the moving links and the scene, in metres.
    /// Absent if there is nothing to collide with.
    pub clearance: Option<f64>,
    /// The link and the object that gave that bound.
    pub nearest_pair: Option<[String; 2]>,
    /// The distance kept from objects without a margin of their own, in metres.
    pub margin: f64,
    /// The distance kept between links, in metres.
    pub self_margin: f64,
    /// The pairs that keep less than their margin, because an end leaves them no more.
    pub relaxed_margins: Vec<RelaxedMargin>,
    /// The pairs of links that are not checked because they always touch.
    pub always_touching: Vec<[String; 2]>,
    /// How much of each kind of limit is used.
    pub peak_use: PeakUses,
}

/// The peak use of each kind of limit; absent where no joint has such a limit.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct PeakUses {
    /// From the middle of the range (0) to either end (1).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub position: Option<PeakUse>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub velocity: Option<PeakUse>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub acceleration: Option<PeakUse>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub jerk: Option<PeakUse>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub effort: Option<PeakUse>,
}

/// The joint that comes nearest to one kind of limit.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct PeakUse {
    /// An upper bound on the share of its limit that it uses, from 0 to 1.
    pub share: f64,
    /// Its name.
    pub joint: String,
}

impl PeakUse {
    /// The greatest of each joint's share, among those that have the limit.
    fn greatest(robot: &Robot, shares: impl Iterator<Item = Option<f64>>) -> Option<Self> {
        let shares = shares.enumerate().filter_map(|(joint, share)| Some((joint, share?)));
        let (joint, share) = shares.max_by(|a, b| a.1.total_cmp(&b.1))?;
        Some(Self { share: share.min(1.0), joint: robot.joint_name(joint).into() })
    }
}

/// A certified motion: a clamped B-spline in time, with continuous acceleration.
#[derive(Clone, Debug, PartialEq)]
pub struct Trajectory {
    spline: BSpline,
    certificate: Certificate,
}

impl Trajectory {
    /// Joint values against seconds.
    pub fn spline(&self) -> &BSpline {
        &self.spline
    }

    /// In seconds.
    pub fn duration(&self) -> f64 {
        self.spline.duration()
    }

    /// What was proven.
    pub fn certificate(&self) -> &Certificate {
        &self.certificate
    }
}

/// Why a candidate was not certified.
#[derive(Debug)]
pub(crate) enum Refusal {
    /// A pair comes too near.
    Collision(Violation),
    /// A joint needs more than its effort limit.
    Effort(String),
    /// Any other condition.
    Other(String),
}

impl Refusal {
    pub(crate) fn reason(self, checker: &Checker) -> String {
        match self {
            Self::Collision(Violation::TooNear { at, proximity }) => {
                format!("at {at:.3} s, {}", describe(checker, proximity))
            }
            Self::Collision(Violation::Unbounded) => {
                "the motion is too long, or runs too near a margin, to be proven clear".into()
            }
            Self::Collision(Violation::WrongJointCount) => "the motion has the wrong number of joints".into(),
            Self::Effort(reason) | Self::Other(reason) => reason,
        }
    }
}

/// A candidate, and what it is judged against.
struct Case<'a, 'cell> {
    robot: &'a Robot,
    checker: &'a mut Checker<'cell>,
    ends: &'a Ends<'a>,
    spline: &'a BSpline,
    pieces: Pieces,
    certificate: Certificate,
}

/// Proves one thing about a case, and adds it to the certificate.
type Condition = fn(&mut Case) -> Result<(), Refusal>;

/// Every condition of `ok`, the cheap ones first. Each may rely on those before it.
const CONDITIONS: &[Condition] =
    &[ends::smooth, ends::met, limits::positions, limits::rates, torque::within_limits, clearance::kept];

/// Proves a candidate, under the margins that `checker` has for these ends.
pub(crate) fn certify(
    robot: &Robot,
    checker: &mut Checker,
    ends: &Ends,
    spline: BSpline,
) -> Result<Trajectory, Refusal> {
    let _span = tracing::info_span!("certify").entered();
    let mut case = Case {
        robot,
        checker,
        ends,
        spline: &spline,
        pieces: spline.pieces(),
        certificate: Certificate::default(),
    };
    CONDITIONS.iter().try_for_each(|condition| condition(&mut case))?;
    let certificate = case.certificate;
    Ok(Trajectory { spline, certificate })
}
