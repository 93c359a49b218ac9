//! From a task's start, goals and steps to a job's request.

use curves::BSpline;
use kin::Tree;
use tasks::{
    ByJoint, GoalSpec, KeepSpec, PoseGoalSpec, ReachSpec, SeedingSpec, StepSpec, Task, TermsSpec,
    unknown_name,
};

use super::{Job, LoadedRobot, check_frame, invalid, invalid_at};
use crate::ik::goal_name;
use crate::{CheckRequest, Failure, Goal, IkRequest, Keep, PoseGoal, Program, Reach, Request, Seeding, Step};

/// What a task asks `plan` for.
#[derive(Clone, Debug, PartialEq)]
#[allow(clippy::large_enum_variant, reason = "there is one for each task")]
pub enum Work {
    /// It has a `goal`.
    Move(Request),
    /// It has `steps`. A table with several actions gives a step for each.
    Program(Program),
}

pub(super) fn plan(task: &Task, robot: &LoadedRobot, running: Option<&BSpline>) -> Result<Work, Failure> {
    need_goal(task)?;
    let CheckRequest { start, goals, terms, .. } = check(task, robot)?;
    let start = start.ok_or_else(|| invalid("the task has no `start`"))?;
    let (seed, timeout) = (task.seed.unwrap_or_default(), task.timeout);
    if task.steps.is_empty() {
        let running = running.cloned().zip(task.takeover.as_ref().map(|takeover| takeover.at));
        return Ok(Work::Move(Request { start, goals, running, seed, timeout, ..terms }));
    }
    // Only the first move is known to begin at the start, so only its goals may leave joints out.
    let (mut steps, mut before) = (Vec::new(), Some(&start[..]));
    for (index, step) in task.steps.iter().enumerate() {
        let goals =
            self::goals(&step.goals, robot, before).map_err(invalid_at(format_args!("steps[{index}]")))?;
        before = before.filter(|_| goals.is_empty());
        steps.extend(actions(step, || Request { goals, ..self::terms(&step.terms, task) }));
    }
    let Request { start_velocity, start_acceleration, .. } = terms;
    Ok(Work::Program(Program { start, start_velocity, start_acceleration, steps, seed, timeout }))
}

/// The steps that one table stands for.
pub(super) fn actions(step: &StepSpec, request: impl FnOnce() -> Request) -> impl Iterator<Item = Step> {
    let StepSpec { goals, locked, dwell, detach, attach, .. } = step;
    [
        (!goals.is_empty()).then(|| Step::Move(request())),
        locked.clone().map(Step::Lock),
        dwell.map(Step::Dwell),
        detach.clone().map(Step::Detach),
        attach.clone().map(|attach| Step::Attach { object: attach.object, link: attach.link }),
    ]
    .into_iter()
    .flatten()
}

/// What is asked of a motion's ends, and its terms. What was taught is no condition of `ok`.
pub(super) fn check(task: &Task, robot: &LoadedRobot) -> Result<CheckRequest, Failure> {
    // Beside waypoints or a path, `start` is only a seed, unless the motion is to begin there.
    let is_seed = task.waypoints.is_some() || task.follow.as_ref().is_some_and(|path| !path.from_start);
    let start = start(task, robot)?.filter(|_| !is_seed);
    let rates = |key: &str, given: &Option<ByJoint>| match given {
        None => Ok(None),
        Some(_) if start.is_none() => Err(invalid(format_args!("`{key}` needs a `start`"))),
        Some(given) => rates(given, robot).map(Some).map_err(invalid_at(key)),
    };
    let terms = Request {
        start_velocity: rates("start_velocity", &task.start_velocity)?,
        start_acceleration: rates("start_acceleration", &task.start_acceleration)?,
        duration: task.terms.duration.or(task.adapt.duration),
        ..terms(&task.terms, task)
    };
    Ok(CheckRequest { goals: goals(&task.goals, robot, start.as_deref())?, start, from: None, terms })
}

pub(super) fn ik(task: &Task, robot: &LoadedRobot) -> Result<IkRequest, Failure> {
    need_goal(task)?;
    if !task.steps.is_empty() || task.terms.keep.is_some() {
        return Err(invalid("ik takes no `steps` or `keep`"));
    }
    let CheckRequest { start, goals, .. } = check(task, robot)?;
    Ok(IkRequest {
        goals,
        start,
        seed: task.seed.unwrap_or_default(),
        timeout: task.timeout,
        solutions: task.solutions,
    })
}

/// Refuses a task whose keys are for a job with a command of its own.
fn refuse_other_job(task: &Task) -> Result<(), Failure> {
    let job = Job::of(task);
    let Some(key) = job.key() else { return Ok(()) };
    Err(invalid(format_args!("a task with `{key}` is only for `elbowroom {}`", job.command())))
}

fn need_goal(task: &Task) -> Result<(), Failure> {
    refuse_other_job(task)?;
    if task.goals.is_empty() && task.steps.is_empty() {
        Err(invalid("the task has no `goal`"))
    } else {
        Ok(())
    }
}

pub(super) fn start(task: &Task, robot: &LoadedRobot) -> Result<Option<Vec<f64>>, Failure> {
    task.start.as_ref().map(|start| robot.joint_values(start, None)).transpose().map_err(invalid_at("start"))
}

/// A joint that a table leaves out is at rest. The job checks a list's length.
fn rates(given: &ByJoint, loaded: &LoadedRobot) -> Result<Vec<f64>, String> {
    let names = || loaded.robot.joint_names();
    match given {
        ByJoint::List(list) => Ok(list.clone()),
        ByJoint::Table(table) => match table.keys().find(|&name| names().all(|known| known != name)) {
            Some(stray) => Err(unknown_name("planned joint", stray, names())),
            None => Ok(names().map(|name| table.get(name).copied().unwrap_or(0.0)).collect()),
        },
    }
}

fn terms(spec: &TermsSpec, task: &Task) -> Request {
    Request {
        retreat: spec.retreat,
        touch: spec.touch.clone(),
        keep: spec.keep.map(|KeepSpec { axis, direction, cone }| Keep { axis, direction, cone }),
        tool_speed: spec.tool_speed,
        speed_scale: spec.speed_scale,
        duration: spec.duration,
        seeding: match task.seeding {
            SeedingSpec::Search => Seeding::Search,
            SeedingSpec::Mppi => Seeding::Mppi,
        },
        ..Request::default()
    }
}

pub(super) fn goals(
    specs: &[GoalSpec],
    robot: &LoadedRobot,
    start: Option<&[f64]>,
) -> Result<Vec<Goal>, Failure> {
    let tree = robot.robot.tree();
    let convert = |(index, goal): (usize, &GoalSpec)| {
        let reach = match &goal.reach {
            ReachSpec::Joints(values) => robot.joint_values(values, start).map(Reach::Joints),
            ReachSpec::Poses(poses) => {
                poses.iter().map(|spec| pose(spec, tree)).collect::<Result<_, _>>().map(Reach::Poses)
            }
            ReachSpec::Stop => Ok(Reach::Stop),
        };
        let reach = reach.map_err(|fault| invalid_at(goal_name(index, specs.len()))(fault))?;
        Ok(Goal {
            reach,
            approach: goal.approach,
            retreat: goal.retreat,
            touch: goal.touch.clone(),
            cost: goal.cost,
        })
    };
    specs.iter().enumerate().map(convert).collect()
}

pub(super) fn pose(spec: &PoseGoalSpec, tree: &Tree) -> Result<PoseGoal, String> {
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
