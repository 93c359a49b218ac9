//! A motion begins at its start, and ends at rest at its goal.

use curves::BSpline;

use super::{Case, Fault, Refusal};
use crate::Robot;
use crate::ik::Target;
use crate::terms::Terms;

/// How nearly a result meets a start or a joint goal, and how nearly an end is at rest.
const TOLERANCE: f64 = 1e-7;
/// How nearly a motion from elsewhere must meet them: what results promise.
pub(crate) const PROMISED_TOLERANCE: f64 = 1e-6;

/// What a motion's last state must satisfy.
#[derive(Clone, Copy)]
pub(crate) enum End<'a> {
    Joints(&'a [f64]),
    Poses(&'a Target),
}

/// The two ends of a planned motion, and its other terms.
#[derive(Clone, Copy)]
pub(crate) struct Ends<'a> {
    pub(crate) start: &'a [f64],
    pub(crate) goal: End<'a>,
    pub(crate) terms: &'a Terms,
}

/// What is asked of a motion's ends. It ends at rest, unless it is a process path without ramps.
#[derive(Clone, Copy)]
pub(crate) struct Demands<'a> {
    /// Where it begins: at rest, unless the terms say otherwise. If absent, it may begin in any state.
    pub(crate) start: Option<&'a [f64]>,
    /// It reaches one of these, if there are any.
    pub(crate) goals: &'a [End<'a>],
    /// Whether it is to be a result, with no acceleration at its ends whatever the jerk limits.
    pub(crate) is_result: bool,
    pub(crate) terms: &'a Terms,
}

impl Ends<'_> {
    pub(super) fn demands(&self) -> Demands<'_> {
        Demands {
            start: Some(self.start),
            goals: std::slice::from_ref(&self.goal),
            is_result: true,
            terms: self.terms,
        }
    }

    pub(super) fn check(&self, robot: &Robot, first: &[f64], last: &[f64]) -> Result<(), Refusal> {
        let demands = self.demands();
        demands.starts(robot, first)?;
        Ok(demands.arrives(robot, last).map(drop)?)
    }
}

impl Demands<'_> {
    pub(super) fn starts_at_rest(&self) -> bool {
        self.start.is_some() && self.terms.moving_start.is_none()
    }

    fn starts(&self, robot: &Robot, first: &[f64]) -> Result<(), Box<Fault>> {
        self.start.map_or(Ok(()), |start| self.same(robot, "start", "is off its start by", first, start))
    }

    /// The first goal that is met, or else how the nearest joint goal, or the first pose, is missed.
    fn arrives(&self, robot: &Robot, last: &[f64]) -> Result<Option<usize>, Box<Fault>> {
        let mut nearest: Option<Box<Fault>> = None;
        for (index, goal) in self.goals.iter().enumerate() {
            let met = match goal {
                End::Joints(goal) => self.same(robot, "goal", "misses its goal by", last, goal),
                End::Poses(target) => match target.miss(robot, last) {
                    miss if miss.is_within_tolerance() => Ok(()),
                    miss => Err(Fault::new("goal", format!("the motion ends {miss}")).into()),
                },
            };
            let Err(fault) = met else { return Ok(Some(index)) };
            let distance = |fault: &Fault| fault.excess.unwrap_or(f64::INFINITY);
            nearest = nearest.filter(|known| distance(known) <= distance(&fault)).or(Some(fault));
        }
        nearest.map_or(Ok(None), Err)
    }

    pub(super) fn same(
        &self,
        robot: &Robot,
        condition: &'static str,
        what: &str,
        values: &[f64],
        wanted: &[f64],
    ) -> Result<(), Box<Fault>> {
        let tolerance = if self.is_result { TOLERANCE } else { PROMISED_TOLERANCE };
        let Some((joint, error)) = worst(values.iter().zip(wanted).map(|(a, b)| a - b), tolerance) else {
            return Ok(());
        };
        let name = robot.joint_name(joint);
        let fault = Fault::new(condition, format!("joint `{name}` {what} {error:.2e}"));
        Err(Fault { joint: Some(name.into()), excess: Some(error), ..fault }.into())
    }
}

/// The joint with the greatest error, and its size, if that is beyond the tolerance or is no number.
fn worst(errors: impl Iterator<Item = f64>, tolerance: f64) -> Option<(usize, f64)> {
    let beyond = errors.map(f64::abs).enumerate().filter(|&(_, error)| error.is_nan() || error > tolerance);
    beyond.max_by(|a, b| a.1.total_cmp(&b.1))
}

/// The form of every result.
pub(super) fn smooth(robot: &Robot, spline: &BSpline) -> Result<(), Refusal> {
    let dof = robot.dof();
    let fault = if spline.dimension() != dof {
        format!("the spline has {} coordinates for {dof} joints", spline.dimension())
    } else if spline.knots()[0] != 0.0 {
        format!("the spline begins at {} s, not at 0", spline.knots()[0])
    } else if spline.continuity() < 2 {
        "the spline's acceleration is not continuous".into()
    } else {
        return Ok(());
    };
    Err(Refusal::Other(fault))
}

pub(super) fn start(case: &mut Case) -> Result<(), Refusal> {
    let at = Some(case.curve.start());
    let (Case { demands, robot, curve, .. }, at_start) = (&*case, |fault: Box<Fault>| Fault { at, ..*fault });
    demands.starts(robot, &curve.ends[0]).map_err(at_start)?;
    let Some(state) = demands.terms.moving_start.as_ref().filter(|_| demands.start.is_some()) else {
        return Ok(());
    };
    for (order, what) in [(1, "is off its start velocity by"), (2, "is off its start acceleration by")] {
        let first = curve.evaluate(0, curve.breaks()[0], order);
        demands.same(robot, "start", what, &first, state.orders()[order]).map_err(at_start)?;
    }
    Ok(())
}

pub(super) fn goal(case: &mut Case) -> Result<(), Refusal> {
    let (at, reached) = (Some(case.curve.end()), case.demands.arrives(case.robot, &case.curve.ends[1]));
    case.goal_index = reached.map_err(|fault| Fault { at, ..*fault })?;
    Ok(())
}

impl Case<'_, '_> {
    /// Whether derivative `order` must be zero at the start (0) or the end (1), whatever the limits.
    pub(super) fn must_rest(&self, end: usize, order: usize) -> bool {
        let is_bound =
            self.curve.is_timed && [self.demands.starts_at_rest(), self.demands.terms.ends_at_rest()][end];
        is_bound && (self.demands.is_result || order == 1 && !self.curve.straight_ends[end])
    }
}

pub(super) fn at_rest(case: &mut Case) -> Result<(), Refusal> {
    let (curve, breaks) = (case.curve, case.curve.breaks());
    for (end, (piece, time)) in [(0, breaks[0]), (breaks.len() - 2, curve.end())].into_iter().enumerate() {
        for (order, rate) in [(1, "a velocity"), (2, "an acceleration")] {
            if case.must_rest(end, order)
                && let Some((joint, value)) = worst(curve.evaluate(piece, time, order).into_iter(), TOLERANCE)
            {
                let what = format!("has {rate} of {value:.2e}, but must {} at rest", ["start", "end"][end]);
                return Err(Fault::of_joint(
                    "rest",
                    (curve, time),
                    case.robot.joint_name(joint),
                    value,
                    what,
                )
                .into());
            }
        }
    }
    Ok(())
}
