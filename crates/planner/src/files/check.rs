//! From a task and trajectory files to a verdict, and its JSON form.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use controller::{Format, Motion, Points, Recording, Results};
use serde::{Serialize, Serializer};
use tasks::{Record, Task};

use super::check_joints::{in_robot_order, side_by_side, spline_in_robot_order};
use super::cloud::Seen;
use super::export::{moving_members, part_path};
use super::numbering::Numbering;
use super::{LoadedRobot, OnInput, Runner, Status, Work, invalid, invalid_at, request};
use crate::limits::check_values;
use crate::{Cell, Certificate, CheckRequest, Failure, Fault, Robot, SavedMember, Verdict};

/// The motions to check: one for each task, in order.
pub struct Trajectories {
    files: Arc<Files>,
    /// A results file, which has a motion for each task. Other files are read for each task on its own.
    results: Option<Result<Results, controller::Error>>,
}

struct Files {
    paths: Vec<PathBuf>,
    on_input: Box<OnInput>,
}

/// One task's share of the [`Trajectories`].
pub struct Submission {
    files: Arc<Files>,
    result: Option<Result<Recording, controller::Error>>,
}

impl Trajectories {
    /// Takes one file, or one for each robot. One CSV or YAML name may also stand for the files that an
    /// export to it made: see [`part_path`]. `on_input` is told of each of those before it is read.
    pub fn open(paths: &[PathBuf], on_input: impl Fn(&Path) + Send + Sync + 'static) -> Self {
        let results = match paths {
            [path] if Format::of(path) == Ok(Format::Json) => Some(Results::open(path)),
            _ => None,
        };
        Self { files: Arc::new(Files { paths: paths.into(), on_input: Box::new(on_input) }), results }
    }

    /// For the next task.
    pub fn take(&mut self) -> Submission {
        let result = self.results.as_mut().map(|results| {
            let missing = || Err(controller::Error::Other("has no result for this task".into()));
            results.as_mut().map_err(|error| error.clone())?.next().unwrap_or_else(missing)
        });
        Submission { files: self.files.clone(), result }
    }

    /// Whether there are results that no task has taken.
    pub fn has_more(self) -> bool {
        self.results.is_some_and(|results| results.is_ok_and(|mut results| results.next().is_some()))
    }
}

/// A motion that is in memory.
impl From<Recording> for Submission {
    fn from(recording: Recording) -> Self {
        let files = Files { paths: vec!["the motion".into()], on_input: Box::new(|_| {}) };
        Self { files: Arc::new(files), result: Some(Ok(recording)) }
    }
}

impl Submission {
    /// The motion in the robot's order, and what to tell of its beginning.
    fn motion(
        self,
        task: &Task,
        loaded: &LoadedRobot,
        line: Option<usize>,
    ) -> Result<(Motion, Option<String>), Failure> {
        let (file, recording) = self.read(&loaded.robot, line)?;
        if let (Some(task), Some(result), Some(_)) = (&task.name, &recording.name, line)
            && task != result
        {
            return Err(invalid(format_args!("{file}: the result in this task's place is for `{result}`")));
        }
        let is_message = recording.is_message;
        let motion = in_robot_order(&loaded.robot, recording).map_err(invalid_at(&file))?;
        if is_message { approach(motion, &request::check(task, loaded)?) } else { Ok((motion, None)) }
    }

    /// The members of a saved front, in the robot's order.
    pub(super) fn front(self, robot: &Robot) -> Result<Vec<SavedMember>, Failure> {
        let (file, Recording { joint_names, front, .. }) = self.read(robot, None)?;
        if front.is_empty() {
            return Err(invalid(format_args!("{file}: there is no `front`; give a result of `pareto`")));
        }
        let member = |(spline, waypoint_times)| {
            let spline = spline_in_robot_order(robot, joint_names.clone(), spline)?;
            Ok(SavedMember { spline, waypoint_times })
        };
        front.into_iter().map(member).collect::<Result<_, String>>().map_err(invalid_at(file))
    }

    /// The recording, and what to call it. `line` is the task's in its batch.
    fn read(self, robot: &Robot, line: Option<usize>) -> Result<(String, Recording), Failure> {
        let Files { paths, on_input } = &*self.files;
        if let Some(result) = self.result {
            return side_by_side(robot, vec![named(&paths[0], result)?]);
        }
        let paths = paths.iter().map(|path| line.map_or(path.clone(), |_| part_path(path, line, None)));
        read_files(paths.collect(), robot, on_input)
    }
}

fn named(
    path: &Path,
    recording: Result<Recording, controller::Error>,
) -> Result<(PathBuf, Recording), Failure> {
    match recording {
        Err(error @ controller::Error::Unsolved(_)) => {
            Err(Failure::NoSolution(format!("{}: {error}", path.display())))
        }
        other => Ok((path.to_owned(), other.map_err(invalid_at(path.display()))?)),
    }
}

/// The one recording in a file, or in a file for each robot, and what to call it.
pub(super) fn read_files(
    mut paths: Vec<PathBuf>,
    robot: &Robot,
    on_input: &OnInput,
) -> Result<(String, Recording), Failure> {
    if let [whole] = &paths[..]
        && !whole.exists()
    {
        let parts: Vec<_> = moving_members(robot).map(|(name, _)| part_path(whole, None, name)).collect();
        if parts.iter().any(|part| part.exists()) {
            paths = parts;
        }
    }
    let read = |path: &PathBuf| {
        on_input(path);
        named(path, Recording::read(path))
    };
    side_by_side(robot, paths.iter().map(read).collect::<Result<_, _>>()?)
}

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
    /// Checks a motion against a task's cell, and against its start, goal, steps and terms if it has them.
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

/// Judges a motion against a task's steps if it has any, and otherwise against `request`.
pub(super) fn check_task(
    cell: &Cell,
    task: &Task,
    robot: &LoadedRobot,
    request: &CheckRequest,
    motion: &Motion,
) -> Result<Verdict, Failure> {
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

/// A controller goes from where the robot is to a first point that is later than time 0.
fn approach(motion: Motion, request: &CheckRequest) -> Result<(Motion, Option<String>), Failure> {
    let Motion::Points(points) = motion else { return Ok((motion, None)) };
    let first = points.as_slice()[0].time;
    let (points, note) = match &request.start {
        _ if first == 0.0 => return Ok((Motion::Points(points), None)),
        Some(start) => {
            let mut all = points.approached_from(start).map_err(invalid_at("start"))?.as_slice().to_vec();
            request.terms.start_velocity.iter().for_each(|rates| all[0].velocities.clone_from(rates));
            request.terms.start_acceleration.iter().for_each(|rates| all[0].accelerations.clone_from(rates));
            (Points::new(start.len(), all).map_err(invalid_at("start"))?, "was checked from `start`")
        }
        None => (points, "was not checked, since the task has no `start`"),
    };
    Ok((Motion::Points(points), Some(format!("the approach to the first point, at {first} s, {note}"))))
}

#[derive(Serialize)]
struct CheckRecord<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<&'a str>,
    status: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    joint_names: Option<Vec<&'a str>>,
    solve_seconds: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    from: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    duration: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    goal_index: Option<usize>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    notes: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    faults: Option<&'a Vec<Fault>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    certificate: Option<&'a Certificate>,
}

impl Serialize for CheckAnswer {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let verdict = self.outcome.as_ref().ok();
        let record = CheckRecord {
            name: self.name.as_deref(),
            status: self.status().as_str(),
            reason: self.reason(),
            joint_names: self.robot.as_ref().map(|loaded| loaded.robot.joint_names().collect()),
            solve_seconds: self.solve_time.as_secs_f64(),
            from: self.from,
            duration: verdict.and_then(|verdict| verdict.duration),
            goal_index: verdict.and_then(|verdict| verdict.goal_index),
            notes: verdict.map_or(&self.failure_notes, |verdict| &verdict.notes),
            faults: verdict.and_then(|verdict| verdict.outcome.as_ref().err()),
            certificate: verdict.and_then(|verdict| verdict.outcome.as_ref().ok()),
        };
        record.serialize(serializer)
    }
}
