//! The trajectory files that a check reads, and each task's motion from them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use controller::{Format, Motion, Points, Recording, Results};
use tasks::Task;

use super::check_joints::{in_robot_order, side_by_side, spline_in_robot_order};
use super::export::{moving_members, part_path};
use super::{LoadedRobot, OnInput, invalid, invalid_at, request};
use crate::{CheckRequest, Failure, Robot, SavedMember};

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
    pub(super) fn motion(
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
