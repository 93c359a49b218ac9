//! Standing still, and one certified motion after another.

use curves::BSpline;
use hyperframes::{Checker, Clearance, Segment};

use super::clearance::{first_look, record};
use super::{Certificate, End, Ends, Refusal, Trajectory, certify};
use crate::Robot;
use crate::terms::{Contacts, Terms};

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
