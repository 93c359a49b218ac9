//! A motion is smooth, begins at its start, and ends at its goal.

use super::{Case, Refusal};
use crate::Robot;
use crate::ik::Target;

/// How nearly a start or a joint goal is met, and how nearly an end is at rest.
const TOLERANCE: f64 = 1e-7;

/// What a motion's last state must satisfy.
#[derive(Clone, Copy)]
pub(crate) enum End<'a> {
    Joints(&'a [f64]),
    Poses(&'a Target),
}

/// The two ends of a motion from rest to rest.
#[derive(Clone, Copy)]
pub(crate) struct Ends<'a> {
    pub(crate) start: &'a [f64],
    pub(crate) goal: End<'a>,
}

impl Ends<'_> {
    pub(super) fn check(&self, robot: &Robot, first: &[f64], last: &[f64]) -> Result<(), Refusal> {
        same(robot, "is off its start by", first, self.start)?;
        match self.goal {
            End::Joints(goal) => same(robot, "misses its goal by", last, goal),
            End::Poses(target) => match target.miss(robot, last) {
                miss if miss.is_within_tolerance() => Ok(()),
                miss => Err(Refusal::Other(format!("the motion ends {miss}"))),
            },
        }
    }
}

fn same(robot: &Robot, fault: &str, values: &[f64], wanted: &[f64]) -> Result<(), Refusal> {
    let errors = values.iter().zip(wanted).map(|(value, wanted)| (value - wanted).abs());
    match errors.enumerate().find(|&(_, error)| error.is_nan() || error > TOLERANCE) {
        Some((joint, error)) => {
            Err(Refusal::Other(format!("joint `{}` {fault} {error:.2e}", robot.joint_name(joint))))
        }
        None => Ok(()),
    }
}

pub(super) fn smooth(case: &mut Case) -> Result<(), Refusal> {
    let (spline, dof) = (case.spline, case.robot.dof());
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

pub(super) fn met(case: &mut Case) -> Result<(), Refusal> {
    let (points, dof) = (case.spline.control_points(), case.robot.dof());
    case.ends.check(case.robot, &points[..dof], &points[points.len() - dof..])?;
    let (mut rate, rest) = (vec![0.0; dof], vec![0.0; dof]);
    for time in [0.0, case.spline.duration()] {
        for (order, fault) in [(1, "has a velocity at an end, of"), (2, "has an acceleration at an end, of")]
        {
            case.spline.evaluate_into(time, order, &mut rate);
            same(case.robot, fault, &rate, &rest)?;
        }
    }
    Ok(())
}
