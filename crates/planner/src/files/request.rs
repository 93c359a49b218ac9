//! From a task's start and goals to a job's request.

use kin::Tree;
use tasks::{GoalSpec, PoseGoalSpec, SeedingSpec, Task};

use super::{LoadedRobot, check_frame, invalid, invalid_at};
use crate::ik::goal_name;
use crate::{Failure, Goal, IkRequest, PoseGoal, Reach, Request, Seeding};

pub(super) fn plan(task: &Task, robot: &LoadedRobot) -> Result<Request, Failure> {
    let start = start(task, robot)?.ok_or_else(|| invalid("the task has no `start`"))?;
    Ok(Request {
        goals: goals(task, robot, Some(&start))?,
        start,
        seed: task.seed.unwrap_or_default(),
        timeout: task.timeout,
        seeding: match task.seeding {
            SeedingSpec::Search => Seeding::Search,
            SeedingSpec::Mppi => Seeding::Mppi,
        },
        ..Request::default()
    })
}

pub(super) fn ik(task: &Task, robot: &LoadedRobot) -> Result<IkRequest, Failure> {
    let start = start(task, robot)?;
    Ok(IkRequest {
        goals: goals(task, robot, start.as_deref())?,
        start,
        seed: task.seed.unwrap_or_default(),
        timeout: task.timeout,
        solutions: task.solutions,
    })
}

pub(super) fn start(task: &Task, robot: &LoadedRobot) -> Result<Option<Vec<f64>>, Failure> {
    task.start.as_ref().map(|start| robot.joint_values(start, None)).transpose().map_err(invalid_at("start"))
}

fn goals(task: &Task, robot: &LoadedRobot, start: Option<&[f64]>) -> Result<Vec<Goal>, Failure> {
    let tree = robot.robot.tree();
    let convert = |(index, goal): (usize, &GoalSpec)| {
        let goal = match goal {
            GoalSpec::Joints(values) => robot.joint_values(values, start).map(Reach::Joints),
            GoalSpec::Poses(poses) => {
                poses.iter().map(|spec| pose(spec, tree)).collect::<Result<_, _>>().map(Reach::Poses)
            }
        };
        goal.map(Goal::from).map_err(|fault| invalid_at(goal_name(index, task.goals.len()))(fault))
    };
    task.goals.iter().enumerate().map(convert).collect()
}

fn pose(spec: &PoseGoalSpec, tree: &Tree) -> Result<PoseGoal, String> {
    spec.link.as_deref().map_or(Ok(()), |link| check_frame(tree, link))?;
    let defaults = PoseGoal::position(spec.position);
    Ok(PoseGoal {
        link: spec.link.clone(),
        orientation: spec.orientation,
        free_axis: spec.free_axis.map(|axis| axis.into_inner()),
        position_tolerance: spec.position_tolerance.unwrap_or(defaults.position_tolerance),
        angle_tolerance: spec.angle_tolerance.unwrap_or(defaults.angle_tolerance),
        ..defaults
    })
}
