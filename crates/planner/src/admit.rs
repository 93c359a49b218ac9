//! The checks that every job makes of a state which its motion must pass through.

use hyperframes::Checker;
use kin::DynamicsScratch;

use crate::failure::describe_at;
use crate::{Failure, Robot};

/// Prepares the checker's margins for `q`, unless something is too near there: see [`Checker::admit_end`].
pub(crate) fn admit_clear(checker: &mut Checker, q: &[f64], relax: bool) -> Result<(), Failure> {
    checker.admit_end(q, relax).map_err(|near| Failure::Invalid(describe_at(checker, near, q)))
}

/// Checks that the robot can hold itself still at `q`.
pub(crate) fn admit_load(robot: &Robot, q: &[f64]) -> Result<(), Failure> {
    gravity_overload(robot, q).map_or(Ok(()), |overload| Err(Failure::NoSolution(overload)))
}

/// Both [`admit_clear`] and [`admit_load`].
pub(crate) fn admit_state(
    robot: &Robot,
    checker: &mut Checker,
    q: &[f64],
    relax: bool,
) -> Result<(), Failure> {
    admit_clear(checker, q, relax).and_then(|()| admit_load(robot, q))
}

/// Says which joint, if any, cannot hold the robot still at `q`.
pub(crate) fn gravity_overload(robot: &Robot, q: &[f64]) -> Option<String> {
    if !robot.limits.has_effort() {
        return None;
    }
    let (rest, mut torques) = (vec![0.0; q.len()], vec![0.0; q.len()]);
    robot.tree().inverse_dynamics::<f64>(
        (),
        q,
        &rest,
        &rest,
        &mut DynamicsScratch::new(robot.tree()),
        &mut torques,
    );
    let joint = torques.iter().zip(&robot.limits.effort).position(|(torque, limit)| torque.abs() > *limit)?;
    let (name, needed, limit) = (robot.joint_name(joint), torques[joint].abs(), robot.limits.effort[joint]);
    let words = format!(
        "gravity alone needs an effort of {needed:.3} at joint `{name}`, and its limit is {limit:.3}"
    );
    Some(crate::evidence::found_at(q, words))
}
