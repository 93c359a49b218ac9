//! From `start = { trajectory, at }` to the state that the robot will be in.

use controller::{Motion, Recording};
use curves::BSpline;
use tasks::{ByJoint, Takeover, Task};

use super::check_joints::in_robot_order;
use super::submission::read_files;
use super::{OnInput, invalid, invalid_at};
use crate::{Failure, Robot, State};

/// Gives the task the running trajectory's state as its start, and returns that trajectory.
/// `given` stands in for its file.
pub(super) fn absorb(
    task: &mut Task,
    robot: &Robot,
    given: Option<&Recording>,
    on_input: &OnInput,
) -> Result<Option<BSpline>, Failure> {
    let Some(Takeover { trajectory, at }) = task.takeover.clone() else { return Ok(None) };
    let (file, recording) = match given {
        Some(given) => (trajectory.display().to_string(), given.clone()),
        None => read_files(vec![trajectory], robot, on_input).map_err(invalid_at("start.trajectory"))?,
    };
    let read = in_robot_order(robot, recording).map_err(invalid).and_then(|motion| state_at(motion, at));
    let (running, state) = read.map_err(invalid_at(format_args!("start.trajectory: {file}")))?;
    task.start = Some(tasks::State::Values(ByJoint::List(state.position)));
    task.start_velocity = Some(ByJoint::List(state.velocity));
    task.start_acceleration = Some(ByJoint::List(state.acceleration));
    Ok(Some(running))
}

/// Points are joined as a controller joins them. From the end on, it holds the last position.
fn state_at(motion: Motion, at: f64) -> Result<(BSpline, State), Failure> {
    let (position, velocity) = match motion {
        Motion::Path(_) => return Err(invalid("it is a path, with no times to take over at")),
        Motion::Spline(spline) => {
            let velocity = spline.derivative();
            (spline, velocity)
        }
        Motion::Points(points) => {
            let replay = points.replay().map_err(invalid)?;
            if replay.degrees.contains(&1) {
                return Err(invalid("its points have no velocities, so the state between them is not known"));
            }
            (replay.position, replay.velocity)
        }
    };
    let (first, last) = (position.knots()[0], position.knots()[position.knots().len() - 1]);
    if at < first {
        return Err(invalid(format_args!("it begins at {first} s, which is after `at`")));
    }
    let mut state = State::at_rest(position.evaluate(at, 0));
    if at < last {
        (state.velocity, state.acceleration) = (velocity.evaluate(at, 0), velocity.evaluate(at, 1));
    }
    Ok((position, state))
}
