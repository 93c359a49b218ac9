//! Standing still, and one certified motion after another.

use curves::BSpline;
use hyperframes::{Checker, Clearance, Segment};

use super::clearance::{first_look, record};
use super::{Case, Certificate, Condition, Curve, Demands, End, Ends, Refusal, Trajectory};
use super::{certify, limits, tool, torque};
use crate::failure::unsolved;
use crate::terms::{Contacts, Terms};
use crate::{Cell, Failure, Robot};

/// The `speed_scale` that leaves a late move room for the rounding of its knots, where it had none.
pub(crate) const ROOM_TO_JOIN: f64 = 0.999;

/// What is proven again of all of a joined motion.
const ON_JOINTS: [Condition; 4] =
    [limits::positions, limits::rate::<1>, limits::rate::<2>, limits::rate::<3>];
/// What is proven again of each part, since it depends on the part's terms or on what is held.
const ON_TERMS: [Condition; 5] =
    [limits::rate::<1>, limits::rate::<2>, limits::rate::<3>, torque::within_limits, tool::within_speed];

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

    /// Proves the limits again for a motion that was joined from `parts`, each with its cell and its times in
    /// this one. Joining rounds each knot to the later clock, which changes the rates of a piece that is very
    /// short for how late it comes.
    pub(crate) fn prove_joined<'a>(
        &mut self,
        cell: &Cell,
        parts: impl IntoIterator<Item = (&'a Cell, &'a Self, [f64; 2])>,
    ) -> Result<(), Failure> {
        let mut checker = cell.checker();
        let coarse = |reason: String| {
            unsolved(format_args!(
                "{reason}; times are too coarse there, so shorten the motion or lower the limit"
            ))
        };
        let mut prove = |robot: &Robot, terms: &Terms, spline: &BSpline, conditions: &[Condition]| {
            let (demands, curve) =
                (Demands { start: None, goals: &[], is_result: true, terms }, Curve::of_spline(spline));
            let mut case = Case::new(robot, &mut checker, demands, &curve);
            let outcome = conditions.iter().try_for_each(|condition| condition(&mut case));
            outcome.map_err(|refusal| coarse(refusal.reason(case.checker)))?;
            self.certificate = std::mem::take(&mut self.certificate).then(case.certificate, 0.0);
            Ok::<_, Failure>(())
        };
        if self.spline.continuity() < 2 {
            return Err(coarse("two knots fall together".into()));
        }
        prove(&cell.robot, &Terms::default(), &self.spline, &ON_JOINTS)?;
        let knots = self.spline.knots();
        for (cell, part, [from, to]) in parts.into_iter().filter(|&(.., [from, to])| 0.0 < from && from < to)
        {
            let inner = knots.partition_point(|&knot| knot <= from)..knots.partition_point(|&knot| knot < to);
            let knots = [&[from; 4], &knots[inner], &[to; 4]].concat();
            let late = BSpline::new(3, knots, part.spline.dimension(), part.spline.control_points().to_vec());
            let late = late.map_err(|error| coarse(error.to_string()))?;
            prove(&*cell.robot_under(part.terms.speed_scale)?, &part.terms, &late, &ON_TERMS)?;
        }
        Ok(())
    }

    /// This motion and then `next`, if that begins at rest just where this ends. Such a join leaves every
    /// piece where it was, so each proof of geometry still holds, in the cell that it was made in. The limits
    /// need [`Self::prove_joined`].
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
