//! Standing still, and one certified motion after another.

use curves::BSpline;
use hyperframes::{Checker, Clearance, Segment};

use super::clearance::{first_look, record};
use super::{Certificate, End, Ends, Refusal, Trajectory, certify};
use crate::Robot;
use crate::terms::{Contacts, Terms};

/// The share of a limit that the rounding of a joined motion's knots may add to a rate.
const JOIN_ROUNDING: f64 = 1e-6;

/// Certifies staying at `q` for `seconds`, while `contacts` may touch.
pub(crate) fn certify_standing(
    robot: &Robot,
    checker: &mut Checker,
    q: &[f64],
    seconds: f64,
    contacts: Contacts,
) -> Result<Trajectory, Refusal> {
    let spline = if seconds > 0.0 { BSpline::hold(q, seconds) } else { BSpline::constant(3, q) };
    let terms = Terms { standing_contacts: contacts, ..Terms::default() };
    terms.admit_ends(checker, [q, q]);
    certify(robot, checker, &Ends { start: q, goal: End::Joints(q), terms: &terms }, spline?)
}

/// Proves a straight line clear for a checker whose joints may be other than the robot's.
pub(crate) fn certify_sweep(
    robot: &Robot,
    checker: &mut Checker,
    from: &[f64],
    to: &[f64],
) -> Result<Certificate, Refusal> {
    // An end in contact relaxes nothing, and the proof finds that contact.
    let _ = (checker.admit_end(from, true), checker.admit_end(to, true));
    let prove =
        |checker: &mut Checker, clearance: &mut Clearance| checker.prove(&Segment(from, to), clearance);
    let (mut clearance, mut certificate) = (first_look(robot, 1.0), Certificate::default());
    prove(checker, &mut clearance)
        .and_then(|()| record(robot, checker, clearance, prove, &mut certificate))
        .map_err(Refusal::Collision)?;
    Ok(certificate)
}

impl Trajectory {
    /// With what was proven of a change that comes just before it.
    pub(crate) fn after(self, change: Certificate) -> Self {
        Self { certificate: self.certificate.then(change, 0.0), ..self }
    }

    /// Joining rounds each knot to the later clock. That changes the rates of a piece that is very short for
    /// how late it comes, and this refuses a motion in which it breaks a limit.
    pub(crate) fn check_joined(&self, robot: &Robot) -> Result<(), String> {
        let (pieces, mut rates) = (self.spline.pieces(), vec![0.0; robot.dof()]);
        for (piece, ends) in pieces.breaks().windows(2).enumerate() {
            for ((key, limits), order) in robot.limits.rates().into_iter().zip(1..) {
                for &time in ends {
                    pieces.evaluate_into(piece, time, order, &mut rates);
                    let is_over = |&joint: &usize| rates[joint].abs() > limits[joint] * (1.0 + JOIN_ROUNDING);
                    if let Some(name) = (0..rates.len()).find(is_over).map(|joint| robot.joint_name(joint)) {
                        return Err(format!(
                            "at {time} s, times are too coarse to keep joint `{name}` within its {key} limit: \
                             shorten the program, or lower that limit"
                        ));
                    }
                }
            }
        }
        Ok(())
    }

    /// This motion and then `next`, if that begins at rest just where this ends. Such a join leaves every
    /// piece as it was, so each proof still holds, in the cell that it was made in.
    pub(crate) fn then(&self, next: &Self) -> Option<Self> {
        let meet = self.spline.rows().last() == next.spline.rows().next()
            && next.terms.moving_start.is_none()
            && self.terms.ends_at_rest()
            && next.terms.ends_at_rest();
        let spline = self.spline.then(&next.spline).ok().filter(|_| meet)?;
        Some(Self {
            spline,
            certificate: self.certificate.clone().then(next.certificate.clone(), self.duration()),
            terms: self.terms.clone(),
        })
    }
}
