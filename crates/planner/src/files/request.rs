//! From a task's start and goals to a job's request.

use kin::Tree;
use tasks::{ByJoint, GoalSpec, PoseGoalSpec, SeedingSpec, Task, unknown_name};

use super::{check_frame, invalid, invalid_at};
use crate::ik::goal_name;
use crate::{Failure, Goal, IkRequest, PoseGoal, Request, Seeding};

pub(super) fn plan(task: &Task, tree: &Tree) -> Result<Request, Failure> {
    Ok(Request {
        start: start(task, tree)?.ok_or_else(|| invalid("the task has no `start`"))?,
        goals: goals(task, tree)?,
        seed: task.seed.unwrap_or_default(),
        timeout: task.timeout,
        seeding: match task.seeding {
            SeedingSpec::Search => Seeding::Search,
            SeedingSpec::Mppi => Seeding::Mppi,
        },
    })
}

pub(super) fn ik(task: &Task, tree: &Tree) -> Result<IkRequest, Failure> {
    Ok(IkRequest {
        start: start(task, tree)?,
        goals: goals(task, tree)?,
        seed: task.seed.unwrap_or_default(),
        timeout: task.timeout,
        solutions: task.solutions,
    })
}

fn start(task: &Task, tree: &Tree) -> Result<Option<Vec<f64>>, Failure> {
    task.start.as_ref().map(|start| joint_values(start, tree)).transpose().map_err(invalid_at("start"))
}

fn goals(task: &Task, tree: &Tree) -> Result<Vec<Goal>, Failure> {
    let convert = |(index, goal): (usize, &GoalSpec)| {
        let goal = match goal {
            GoalSpec::Joints(values) => joint_values(values, tree).map(Goal::Joints),
            GoalSpec::Poses(poses) => {
                poses.iter().map(|spec| pose(spec, tree)).collect::<Result<_, _>>().map(Goal::Poses)
            }
        };
        goal.map_err(|fault| invalid_at(goal_name(index, task.goals.len()))(fault))
    };
    task.goals.iter().enumerate().map(convert).collect()
}

/// In the order of the planned joints. The job checks a list's length.
fn joint_values(values: &ByJoint, tree: &Tree) -> Result<Vec<f64>, String> {
    let table = match values {
        ByJoint::List(list) => return Ok(list.clone()),
        ByJoint::Table(table) => table,
    };
    tree.configuration(table.iter().map(|(name, &value)| (name.as_str(), value))).map_err(|error| {
        // A stray name is most likely a misspelling of a joint that was left out.
        let planned = || tree.joints().iter().map(|joint| &joint.name);
        let missing: Vec<_> = planned().filter(|&name| !table.contains_key(name)).collect();
        match &error {
            kin::Error::Joint { name, .. } if !missing.is_empty() && planned().all(|known| known != name) => {
                unknown_name("joint", name, missing)
            }
            _ => error.to_string(),
        }
    })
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
