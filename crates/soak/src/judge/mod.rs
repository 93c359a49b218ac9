//! The dense check: what each job's `ok` promises, tested at samples.

mod clearance;
mod follow;
mod goal;
mod leg;
mod line;
mod pareto;
mod program;

use std::path::Path;

use serde_json::Value;

use crate::Kind;
use crate::json::{Finding, Json, require};
use crate::model::{Spline, World, read_file};
use leg::Leg;
pub use leg::STEP;

/// How nearly starts, joint goals, waypoints and times are met, and the share by which a limit may be passed.
const SLACK: f64 = 1e-6;
/// How nearly the velocities and accelerations at the ends are met.
const RATE_SLACK: f64 = 1e-5;

/// Refutes a result whose status is `ok`, if it can. The task's files are in `folder`. The result of a
/// [`Kind::Check`] is its verdict, with the `spline` that was submitted.
pub fn judge(kind: Kind, task: &Value, result: &Value, folder: &Path) -> Finding {
    judge_with(World::of_robots(&task["robot"], folder)?, kind, task, result, folder)
}

/// With the task's robots read already.
pub(crate) fn judge_with(
    mut world: World,
    kind: Kind,
    task: &Value,
    result: &Value,
    folder: &Path,
) -> Finding {
    let names = world.planned.iter().map(|joint| &joint.name);
    require!(result["joint_names"].items().iter().eq(names), "`joint_names` are not the task's");
    let start = if kind == Kind::Ik { None } else { start_state(&world, kind, task, folder)? };
    // Held objects come first, since a cloud loses its points on them.
    let (held, free): (Vec<_>, Vec<_>) =
        task["scene"]["objects"].items().iter().partition(|object| object.key("attached_to").is_some());
    for object in held.into_iter().chain(free) {
        world.add_object(object, folder, start.as_ref().map(|[q, ..]| &q[..]))?;
    }
    match kind {
        Kind::Ik => return solutions(&world, task, result),
        Kind::Follow => return follow::judge(&world, task, result),
        Kind::Pareto => return pareto::judge(&world, task, result),
        _ => {}
    }
    let spline = match kind {
        Kind::Path => Spline::through(result["waypoints"].rows()?)?,
        Kind::Check => Spline::read(&result["spline"])?,
        _ => trajectory(result)?,
    };
    let [first, last] = spline.ends().map(|time| spline.state(time));
    // What `check` is given may set off and stop with a jump in acceleration, if jerk has no limit.
    let orders = match kind {
        Kind::Path => 0,
        Kind::Check => 1,
        _ => 2,
    };
    require!(start.is_some() || kind == Kind::Check, "the task has no start");
    if let Some(start) = &start {
        same(&first[0], &start[0], SLACK, "the start")?;
        (1..=orders)
            .try_for_each(|order| same(&first[order], &start[order], RATE_SLACK, "the start's rates"))?;
    }
    at_rest(&last[1..=orders])?;
    if task.key("steps").is_some() {
        return program::judge(world, task, result, &spline);
    }
    let mut leg = Leg { is_timed: kind != Kind::Path, ..Leg::new(&world, &spline, result) };
    if task.key("goal").is_some() {
        let goal = goal::chosen(&task["goal"], &result["goal_index"])?;
        goal::reached(&world, goal, &last[0])?;
        leg.lines[1] = line::approach(&world, goal)?;
    } else if kind == Kind::Adapt {
        let taught = taught_row(task, <[_]>::last)?;
        goal::reached(&world, &serde_json::json!({ "joints": onto_range(&world, &taught) }), &last[0])?;
    }
    leg.lines[0] = line::retreat(&world, task)?;
    leg.take_terms(task)?;
    leg.duration = leg.duration.or(task["adapt"].number_at("duration")?);
    leg.judge()
}

/// Position, velocity and acceleration.
fn start_state(world: &World, kind: Kind, task: &Value, folder: &Path) -> Finding<Option<[Vec<f64>; 3]>> {
    if let Some(file) = task["start"].key("trajectory") {
        let running: Value = read_file(&folder.join(file.text()?))?.parse().map_err(|_| "no JSON")?;
        let running = Spline::read(&running["spline"])?;
        let [q, v, a, _] =
            running.state(task["start"].number_at("at")?.unwrap_or(0.0).min(running.ends()[1]));
        return Ok(Some([q, v, a]));
    }
    let q = match (task.key("start"), kind) {
        (Some(start), _) => world.admitted(start)?,
        (None, Kind::Adapt) => onto_range(world, &taught_row(task, <[_]>::first)?),
        (None, Kind::Pareto) if task["waypoints"][0].is_array() => world.admitted(&task["waypoints"][0])?,
        _ => return Ok(None),
    };
    let [v, a] = ["start_velocity", "start_acceleration"].map(|key| world.values(&task[key], Some(0.0)));
    Ok(Some([q, v?, a?]))
}

/// The joints in one row of a demonstration.
fn taught_row(task: &Value, choose: fn(&[Value]) -> Option<&Value>) -> Finding<Vec<f64>> {
    let row = choose(task["demonstration"].items()).ok_or("the demonstration is empty")?;
    Ok(row.numbers()?.into_iter().skip(1).collect())
}

fn onto_range(world: &World, q: &[f64]) -> Vec<f64> {
    q.iter().zip(&world.planned).map(|(value, joint)| value.max(joint.range[0]).min(joint.range[1])).collect()
}

/// A result's spline, if it has the promised form.
fn trajectory(result: &Value) -> Finding<Spline> {
    let (spline, duration) = (Spline::read(&result["spline"])?, result["duration"].number()?);
    require!(spline.ends() == [0.0, duration], "the knots do not run from 0 to the duration");
    if duration == 0.0 {
        let points = spline.control_points();
        points.iter().try_for_each(|point| same(point, &points[0], SLACK, "a motion of no duration"))?;
    } else {
        let inner = &spline.knots[spline.degree..spline.knots.len() - spline.degree];
        let most_repeats = inner.chunk_by(|a, b| a == b).map(<[_]>::len).max().unwrap_or(0);
        require!(most_repeats + 2 <= spline.degree, "acceleration is not continuous");
    }
    Ok(spline)
}

fn same(values: &[f64], wanted: &[f64], slack: f64, what: &str) -> Finding {
    require!(values.len() == wanted.len(), "{what} has {} values for {}", values.len(), wanted.len());
    for (joint, (value, wanted)) in values.iter().zip(wanted).enumerate() {
        require!((value - wanted).abs() <= slack, "joint {joint} misses {what} by {:e}", value - wanted);
    }
    Ok(())
}

fn at_rest(rates: &[Vec<f64>]) -> Finding {
    rates.iter().try_for_each(|rates| same(rates, &vec![0.0; rates.len()], RATE_SLACK, "rest"))
}

fn solutions(world: &World, task: &Value, result: &Value) -> Finding {
    let (solutions, most) = (result["solutions"].rows()?, task.number_at("solutions")?.unwrap_or(1.0));
    require!((1.0..=most).contains(&(solutions.len() as f64)), "there are {} solutions", solutions.len());
    for (index, q) in solutions.into_iter().enumerate() {
        let standing = Spline::through(vec![q.clone()])?;
        Leg { is_timed: false, ..Leg::new(world, &standing, result) }.judge()?;
        goal::reached(world, goal::chosen(&task["goal"], &result["goal_indices"][index])?, &q)?;
    }
    Ok(())
}
