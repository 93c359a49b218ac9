//! From a task and trajectory files to a verdict.

use std::sync::Arc;
use std::time::{Duration, Instant};

use controller::Motion;
use tasks::{Record, Task};

use super::cloud::Seen;
use super::numbering::Numbering;
use super::{Job, LoadedRobot, Runner, Status, Submission, Work, follow, invalid, pareto, request};
use crate::limits::check_values;
use crate::{Cell, CheckRequest, Failure, Robot, Verdict};

/// The result of checking one task's motion. It serialises to one record of a results file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CheckAnswer {
    /// The task's.
    pub name: Option<String>,
    /// Absent if the task was refused before there was a cell.
    pub robot: Option<Arc<LoadedRobot>>,
    /// The time from which the motion was judged, if not from its start.
    pub from: Option<f64>,
    /// The check's own work.
    pub solve_time: Duration,
    /// The verdict, or why there is none.
    pub outcome: Result<Verdict, Failure>,
    /// What was noticed before a failure, and may explain it. A verdict has its own notes.
    pub failure_notes: Vec<String>,
}

impl CheckAnswer {
    /// A motion that is not certified counts as [`Status::NoSolution`].
    pub fn status(&self) -> Status {
        match &self.outcome {
            Ok(Verdict { outcome: Ok(_), .. }) => Status::Ok,
            Err(Failure::Invalid(_)) => Status::Invalid,
            _ => Status::NoSolution,
        }
    }

    /// Why it is not `ok`: every fault, or why there is no verdict.
    pub fn reason(&self) -> Option<String> {
        match &self.outcome {
            Err(failure) => Some(failure.to_string()),
            Ok(verdict) => {
                let reasons = verdict.outcome.as_ref().err()?.iter().map(|fault| fault.reason.as_str());
                Some(reasons.collect::<Vec<_>>().join("; "))
            }
        }
    }
}

impl Runner {
    /// Checks a motion against a task's cell, and against its start, goal, steps, path, waypoints and terms.
    pub fn check(&self, record: &Record, submission: Submission, from: Option<f64>) -> CheckAnswer {
        let (mut name, mut robot, mut solve_time) = (None, None, Duration::ZERO);
        let mut notes = Vec::new();
        let outcome = record.parse().map_err(invalid).and_then(|mut task| {
            name.clone_from(&task.name);
            let mut inputs = self.inputs(&mut task)?;
            let read = submission.motion(&task, &inputs.robot, record.origin().line);
            inputs.now = read
                .as_ref()
                .ok()
                .zip(from)
                .and_then(|((motion, _), from)| seen_at(&inputs.robot.robot, motion, from));
            let cell = self.cell(&mut task, &inputs, &mut None, &mut notes)?;
            let request = CheckRequest { from, ..request::check(&task, &inputs.robot)? };
            robot = Some(inputs.robot.clone());
            let (motion, note) = read?;
            let began = Instant::now();
            let mut verdict = check_task(&cell, &task, &inputs.robot, &request, &motion)?;
            solve_time = began.elapsed();
            verdict.notes.extend(note.into_iter().chain(notes.drain(..)));
            Ok(verdict)
        });
        CheckAnswer {
            name: name.or_else(|| record.name()),
            robot,
            from,
            solve_time,
            outcome,
            failure_notes: notes,
        }
    }
}

/// Judges a motion against a task's steps, path or waypoints if it has any, and otherwise against `request`.
pub(super) fn check_task(
    cell: &Cell,
    task: &Task,
    robot: &LoadedRobot,
    request: &CheckRequest,
    motion: &Motion,
) -> Result<Verdict, Failure> {
    match Job::of(task) {
        Job::Follow => return cell.check_follow(&follow::to_request(task, robot)?, motion, request.from),
        Job::Pareto => return cell.check_pareto(&pareto::to_request(task, robot)?, motion, request.from),
        _ => {}
    }
    let work = (!task.steps.is_empty()).then(|| request::plan(task, robot, None)).transpose()?;
    let Some(Work::Program(program)) = work else { return cell.check(request, motion) };
    let numbering = Numbering::of(task);
    let verdict =
        cell.check_program(&program, motion, request.from).map_err(|failure| numbering.failure(failure))?;
    Ok(numbering.verdict(verdict))
}

/// Where a motion has the robot at a time. What cannot be used is left for the check to refuse.
fn seen_at(robot: &Robot, motion: &Motion, time: f64) -> Option<Seen> {
    let q = match motion {
        Motion::Spline(spline) => spline.evaluate(time, 0),
        Motion::Points(points) => points.replay().ok()?.position.evaluate(time, 0),
        Motion::Path(_) => return None,
    };
    check_values(robot.tree(), "state", &q).is_ok().then(|| Seen { q, when: format!("{time} s") })
}
