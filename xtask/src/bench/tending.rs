//! The `tending` example's program, against the same legs with a stop between each two.

use anyhow::{Context, Result, bail};
use planner::files::Work;
use planner::{BSpline, Cycle, Goal, Program, Reach, Request, Robot, Step};

use super::session::{Session, timed};
use super::targets::Measured;
use super::targets::Target::{AtMost, Within};
use crate::statistics::{mean, median};
use crate::suites::built_in::load_example;
use crate::table::Unit;

const SEEDS: usize = 20;
/// How finely a motion is searched for the far end of a straight line, in seconds.
const SEARCH_STEP: f64 = 1e-3;

pub fn measure(session: &mut Session, name: &str) -> Result<()> {
    let (cell, Work::Program(mut program)) = load_example("tending")? else {
        bail!("the example has no steps")
    };
    let (mut seconds, mut cycles) = (Vec::new(), Vec::new());
    for seed in 0..session.thin(SEEDS) {
        program.seed = seed as u64;
        let (blended, took) = timed(|| cell.plan_program(&program));
        let blended = blended.with_context(|| format!("seed {seed}"))?;
        let steps = legs(cell.robot(), &program, &blended)?;
        let stopping =
            cell.plan_program(&Program { steps, ..program.clone() }).context("the legs with stops")?;
        cycles.push([blended.motion.duration(), stopping.motion.duration()]);
        seconds.push(took);
    }
    let [blended, stopping] = [0, 1].map(|side| mean(cycles.iter().map(|cycle| cycle[side])));
    let rows = [
        (Measured::new("median", Unit::Latency, median(seconds)), AtMost(25e-3)),
        (Measured::new("mean cycle", Unit::Motion, blended).against(stopping, "with stops"), Within(0.9)),
    ];
    session.library_rows(name, rows);
    session.targets.table.note(
        "The tending program is planned with several seeds. \"With stops\" plans each retreat, free move and approach \
         from rest to rest, between the joint values that the program passes through, with the same dwells.",
    );
    Ok(())
}

/// The program's steps, with each move split where `blended` leaves a retreat or joins an approach. Every
/// step begins and ends at rest.
fn legs(robot: &Robot, program: &Program, blended: &Cycle) -> Result<Vec<Step>> {
    let (spline, mut legs, mut next_retreat) = (blended.motion.spline(), Vec::new(), None);
    for (step, event) in program.steps.iter().zip(&blended.events) {
        let Step::Move(request) = step else {
            legs.push(step.clone());
            continue;
        };
        let goal = &request.goals[event.goal_index.unwrap_or(0)];
        let last = spline.evaluate(event.time, 0);
        let free = Request { retreat: None, touch: Vec::new(), ..request.clone() };
        let to = |goal: Goal, terms: &Request| Step::Move(Request { goals: vec![goal], ..terms.clone() });
        if let Some(retreat) = request.retreat.or(next_retreat) {
            let clear = line_end(robot, spline, [event.start, event.time], retreat.norm())?;
            legs.push(to(clear.into(), request));
        }
        if let Some(approach) = goal.approach {
            let hover = line_end(robot, spline, [event.time, event.start], approach.norm())?;
            legs.push(to(hover.into(), &free));
        }
        legs.push(to(Goal { reach: Reach::Joints(last), ..goal.clone() }, &free));
        next_retreat = goal.retreat.or(goal.approach.filter(|_| !goal.touch.is_empty()));
    }
    Ok(legs)
}

/// The joint values where the tool first is `length` metres from where it is at `from`, going toward the time `to`.
fn line_end(robot: &Robot, spline: &BSpline, [from, to]: [f64; 2], length: f64) -> Result<Vec<f64>> {
    let tool = robot.tool().context("the robot has no tool")?;
    let place =
        |time| robot.tree().link_pose(&spline.evaluate(time, 0), tool).map(|pose| pose.translation.vector);
    let (anchor, mut time, mut step) = (place(from)?, from, SEARCH_STEP.copysign(to - from));
    while step.abs() > 1e-12 {
        let is_on_line = (to - time - step) * step > 0.0 && (place(time + step)? - anchor).norm() < length;
        if is_on_line { time += step } else { step /= 2.0 }
    }
    Ok(spline.evaluate(time, 0))
}
