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
mod proven;
mod refusal;
mod tool;
mod torque;
mod via;

use curves::BSpline;
use hyperframes::{Checker, Violation};

use crate::Robot;
use crate::evidence;
use crate::terms::Terms;
pub(crate) use chain::{ROOM_TO_JOIN, certify_standing, certify_sweep};
pub use clearance::{AllowedContact, RelaxedMargin};
pub(crate) use curve::Curve;
pub(crate) use ends::{Demands, End, Ends, PROMISED_TOLERANCE};
pub use fault::Fault;

pub(crate) use path::PathProof;
pub use path::ProvenPath;
pub use proven::{Certificate, PeakUse, PeakUses};
pub(crate) use refusal::Refusal;
pub(crate) use via::{Station, Via};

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
