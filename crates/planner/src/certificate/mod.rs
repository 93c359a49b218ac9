//! The certifier. A [`Trajectory`] or a [`ProvenPath`] can be made nowhere else, so no job can
//! return one that has not been proven.

mod chain;
mod clearance;
mod curve;
mod encounter;
mod ends;
mod fault;
mod jumps;
mod limits;
mod path;
mod process;
mod tool;
mod torque;
mod via;

use curves::BSpline;
use hyperframes::{Checker, Violation};
use serde::Serialize;

use crate::Robot;
use crate::evidence::{self, Evidence};
use crate::failure::describe;
use crate::terms::Terms;
pub(crate) use chain::{certify_standing, certify_sweep};
pub use clearance::{AllowedContact, RelaxedMargin};
pub(crate) use curve::Curve;
pub(crate) use ends::{Demands, End, Ends};
pub use fault::Fault;
pub(crate) use limits::time_scale;
pub(crate) use path::PathProof;
pub use path::ProvenPath;
pub(crate) use tool::tool_speed_share;
pub(crate) use torque::{effort_time_scale, gravity_overload, torque_time_scale};
pub(crate) use via::{Station, Via};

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
    /// The share of the effort limits that is set aside. Peak use is of what is left.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub torque_reserve: Option<f64>,
    /// Whether efforts include the joints' damping and friction.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub friction: bool,
    /// Where a cone is kept: an upper bound on the tool's angle from its middle, in radians.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tool_angle: Option<f64>,
    /// Where it has a limit: an upper bound on the tool's speed, in m/s.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tool_speed: Option<f64>,
    /// On a process path: an upper bound on the tool's distance from where it should be, in metres.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path_error: Option<f64>,
    /// As `tool_angle`, for a process path's side axis.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub side_angle: Option<f64>,
    /// An upper bound on the angle between a process path's direction and straight down, in radians.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub up_angle: Option<f64>,
    /// The pairs that were not checked on a straight retreat or approach.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub allowed_contacts: Vec<AllowedContact>,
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
    /// What it was proven under, besides its cell.
    pub(crate) terms: Terms,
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
    /// A condition that knows when, where and by how much.
    Breaks(Box<Fault>),
    /// Any other condition.
    Other(String),
}

impl Refusal {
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
    fn locate(&self, Case { checker, curve, .. }: &Case, evidence: &mut Evidence) {
        let (words, at, pair) = match self {
            Self::Collision(Violation::TooNear { at, proximity }) => {
                (describe(checker, *proximity), Some(*at), Some(checker.names(proximity.pair)))
            }
            Self::Breaks(fault) => (fault.timeless_reason().into(), fault.at, None),
            _ => return,
        };
        if let Some(at) = at {
            evidence.add_site(words, &curve.evaluate(curve.locate(at), at, 0), pair);
        }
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

/// A candidate, and what it is judged against.
struct Case<'a, 'cell> {
    robot: &'a Robot,
    checker: &'a mut Checker<'cell>,
    demands: Demands<'a>,
    curve: &'a Curve,
    /// Whether a refusal is for people, and so is worth the search for the worst place.
    is_thorough: bool,
    goal_index: Option<usize>,
    /// When the curve was proven to be on its retreat, and on its approach.
    on_line: [Option<[f64; 2]>; 2],
    certificate: Certificate,
}

impl<'a, 'cell> Case<'a, 'cell> {
    fn new(
        robot: &'a Robot,
        checker: &'a mut Checker<'cell>,
        demands: Demands<'a>,
        curve: &'a Curve,
    ) -> Self {
        let certificate = Certificate::default();
        Self {
            robot,
            checker,
            demands,
            curve,
            is_thorough: false,
            goal_index: None,
            on_line: [None; 2],
            certificate,
        }
    }
}

/// Proves one thing about a case, and adds it to the certificate. It must be sound on any curve: one with
/// jumps, one without timing, one that is judged from part of the way along, or one that has failed already.
type Condition = fn(&mut Case) -> Result<(), Refusal>;

/// Every condition of `ok`, the cheap ones first.
const CONDITIONS: &[Condition] = &[
    ends::start,
    ends::goal,
    ends::at_rest,
    via::passed,
    jumps::none::<0>,
    jumps::none::<1>,
    jumps::none::<2>,
    limits::positions,
    limits::rate::<1>,
    limits::rate::<2>,
    limits::rate::<3>,
    torque::within_limits,
    tool::within_speed,
    tool::within_cone,
    tool::straight::<0>,
    tool::straight::<1>,
    process::on_path,
    clearance::kept,
];

/// Proves a candidate, under the margins that `checker` has for these ends.
pub(crate) fn certify(
    robot: &Robot,
    checker: &mut Checker,
    ends: &Ends,
    spline: BSpline,
) -> Result<Trajectory, Refusal> {
    certify_against(robot, checker, ends.demands(), spline)
}

/// As [`certify`], for any demands.
pub(crate) fn certify_against(
    robot: &Robot,
    checker: &mut Checker,
    demands: Demands,
    spline: BSpline,
) -> Result<Trajectory, Refusal> {
    let _span = tracing::info_span!("certify").entered();
    ends::smooth(robot, &spline)?;
    let certificate = prove(robot, checker, demands, &Curve::of_spline(&spline))?;
    Ok(Trajectory { spline, certificate, terms: demands.terms.clone() })
}

/// Stops at the first condition that fails. The curve has the robot's joints.
pub(crate) fn prove(
    robot: &Robot,
    checker: &mut Checker,
    demands: Demands,
    curve: &Curve,
) -> Result<Certificate, Refusal> {
    let mut case = Case::new(robot, checker, demands, curve);
    let outcome = CONDITIONS.iter().try_for_each(|condition| condition(&mut case));
    outcome.inspect_err(|refusal| evidence::note(|evidence| refusal.locate(&case, evidence)))?;
    Ok(case.certificate)
}

/// Tries every condition, and gives the certificate and the goal that is reached, or each failure.
/// The curve has the robot's joints.
pub(crate) fn examine(
    robot: &Robot,
    checker: &mut Checker,
    demands: Demands,
    curve: &Curve,
) -> Result<(Certificate, Option<usize>), Vec<Fault>> {
    let mut case = Case { is_thorough: true, ..Case::new(robot, checker, demands, curve) };
    let fault = |condition: &Condition| {
        Some(match condition(&mut case).err()? {
            Refusal::Breaks(fault) => *fault,
            Refusal::Collision(Violation::TooNear { at, proximity }) => {
                encounter::first(&mut case, at, proximity)
            }
            refusal @ Refusal::Collision(_) => Fault::new("clearance", refusal.reason(case.checker)),
            refusal => Fault::new("other", refusal.reason(case.checker)),
        })
    };
    let faults: Vec<_> = CONDITIONS.iter().filter_map(fault).collect();
    if faults.is_empty() { Ok((case.certificate, case.goal_index)) } else { Err(faults) }
}

/// Pieces and times, evenly through each piece.
fn samples(pieces: &curves::Pieces, per_piece: usize) -> impl Iterator<Item = (usize, f64)> {
    let breaks = pieces.breaks();
    (0..=pieces.len() * per_piece).map(move |index| {
        let piece = (index / per_piece).min(pieces.len() - 1);
        let share = (index - piece * per_piece) as f64 / per_piece as f64;
        (piece, breaks[piece] + share * (breaks[piece + 1] - breaks[piece]))
    })
}
