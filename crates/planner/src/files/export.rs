//! From an answer to the text of CSV and ROS files: one for each robot.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use controller::{Motion, Points, rows_to_csv};
use tasks::{Record, Task};

use super::check::check_task;
use super::{Answer, LoadedRobot, Runner, Solution, invalid, invalid_at, request};
use crate::check::TIME_TOLERANCE;
use crate::{Cell, Event, Export, Failure, Fault, Member, Robot};

/// What a solution is written as, besides JSON.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ExportFormat {
    /// A table. A trajectory is sampled at this rate in hertz, or else has the points of [`Cell::export`].
    Csv(Option<f64>),
    /// A ROS `JointTrajectory` with the points of [`Cell::export`].
    Yaml,
}

/// One robot's share of a solution.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ExportFile {
    /// Its name, if there are several.
    pub robot: Option<String>,
    /// With the joint names of its own URDF.
    pub text: String,
}

/// The file that stands in for `path` for one line of a batch, one robot of several, or both:
/// `move.yaml` becomes `move.3.left.yaml`.
pub fn part_path(path: &Path, line: Option<usize>, robot: Option<&str>) -> PathBuf {
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    for tag in line.map(|line| line.to_string()).into_iter().chain(robot.map(file_tag)) {
        name.push(format!(".{tag}"));
    }
    name.push(".");
    name.push(path.extension().unwrap_or_default());
    path.with_file_name(name)
}

/// A robot's name, as part of a file's.
pub(super) fn file_tag(robot: &str) -> String {
    robot.replace(|letter: char| !letter.is_alphanumeric() && letter != '-', "_")
}

/// The robots that have a file, each with its name if there are several.
pub(super) fn moving_members(robot: &Robot) -> impl Iterator<Item = (Option<&str>, &Member)> {
    let moving = || robot.members().iter().filter(|member| !member.joints.is_empty());
    let are_several = moving().count() > 1;
    moving().map(move |member| (are_several.then_some(member.name.as_str()), member))
}

impl Runner {
    /// For each format, the files of the answer to `record`. If they cannot all be made, there are none,
    /// and the answer becomes that failure.
    pub fn export(
        &self,
        record: &Record,
        answer: &mut Answer,
        formats: &[ExportFormat],
    ) -> Vec<Vec<ExportFile>> {
        let (Ok(solution), Some(loaded)) = (&mut answer.outcome, &answer.robot) else { return Vec::new() };
        let robot = &loaded.robot;
        let untimed =
            |label, rows| formats.iter().map(|&format| row_files(robot, format, label, rows)).collect();
        let files = match solution {
            _ if formats.is_empty() => Ok(Vec::new()),
            Solution::Path(path) => untimed("waypoint", path.motion.waypoints()),
            Solution::Ik(found) => untimed("solution", &found.solutions),
            _ => self.timed_files(record, solution, loaded, formats, &mut answer.export_events),
        };
        files.unwrap_or_else(|failure| {
            if let Ok(solution) = std::mem::replace(&mut answer.outcome, Err(failure)) {
                answer.failure_notes = solution.notes().into();
            }
            Vec::new()
        })
    }

    /// The points that [`export`](Self::export) writes for a solution to `record`, for all robots at once.
    pub fn points(&self, record: &Record, solution: &Solution) -> Result<Export, Failure> {
        let mut task = record.parse().map_err(invalid)?;
        let inputs = self.inputs(&mut task)?;
        points(&*self.cell(&mut task, &inputs, &mut None, &mut Vec::new())?, solution)
    }

    /// `events` become a program's, on the clock of its exported points.
    fn timed_files(
        &self,
        record: &Record,
        solution: &mut Solution,
        loaded: &LoadedRobot,
        formats: &[ExportFormat],
        events: &mut Vec<Event>,
    ) -> Result<Vec<Vec<ExportFile>>, Failure> {
        let mut task = record.parse().map_err(invalid)?;
        let inputs = self.inputs(&mut task)?;
        let cell = self.cell(&mut task, &inputs, &mut None, &mut Vec::new())?;
        // Samples of a process path or a front are judged on limits and clearance alone. `start` may be only a seed.
        if task.follow.take().is_some() || task.waypoints.take().is_some() {
            task.start = None;
        }
        let (motion, mut notes) =
            (solution.trajectory().ok_or_else(|| invalid("the result has no timing"))?, Vec::new());
        let files_in = |&format: &ExportFormat| {
            let points = if let ExportFormat::Csv(Some(rate)) = format {
                let points = Points::at_rate(motion.spline(), rate)
                    .map_err(invalid_at(format_args!("CSV at {rate} Hz")))?;
                let verdict = check_task(
                    &cell,
                    &task,
                    loaded,
                    &request::check(&task, loaded)?,
                    &Motion::Points(points.clone()),
                )?;
                notes.extend(verdict.outcome.err().map(|faults| uncertified_samples(rate, &faults)));
                points
            } else {
                let export = points(&cell, solution)?;
                notes.extend(overruns(&task, &export));
                *events = export.events().into();
                export.points().clone()
            };
            Ok(files(cell.robot(), |member| {
                let own = points.select(&member.joints.clone().collect::<Vec<_>>());
                if format == ExportFormat::Yaml {
                    event_comments(events) + &own.to_yaml(&member.joint_names)
                } else {
                    own.to_csv(&member.joint_names)
                }
            }))
        };
        let files = formats.iter().map(files_in).collect();
        for note in notes {
            if !solution.notes().contains(&note) {
                solution.notes_mut().push(note);
            }
        }
        files
    }
}

fn points(cell: &Cell, solution: &Solution) -> Result<Export, Failure> {
    match solution {
        Solution::Cycle(cycle) => cycle.export(),
        _ => cell.export(solution.trajectory().ok_or_else(|| invalid("the result has no timing"))?),
    }
}

fn files(robot: &Robot, text: impl Fn(&Member) -> String) -> Vec<ExportFile> {
    moving_members(robot)
        .map(|(name, member)| ExportFile { robot: name.map(Into::into), text: text(member) })
        .collect()
}

fn row_files(
    robot: &Robot,
    format: ExportFormat,
    label: &str,
    rows: &[Vec<f64>],
) -> Result<Vec<ExportFile>, Failure> {
    if format != ExportFormat::Csv(None) {
        return Err(invalid("a result without timing can be exported only as CSV, with no rate"));
    }
    Ok(files(robot, |member| {
        let rows: Vec<_> = rows.iter().map(|row| row[member.joints.clone()].to_vec()).collect();
        rows_to_csv(label, &member.joint_names, &rows)
    }))
}

/// Even samples miss the knots, so quintics through them can overshoot at any rate.
fn uncertified_samples(rate: f64, faults: &[Fault]) -> String {
    let reasons: Vec<_> = faults.iter().map(|fault| fault.reason.as_str()).collect();
    format!(
        "the rows at {rate} Hz lie on the certified curve, but quintics through them are not certified: {}. \
         For a controller that interpolates, export .yaml, or .csv with no rate",
        reasons.join("; ")
    )
}

/// A note for each `duration` that the export had to stretch by more than it is met within.
fn overruns(task: &Task, export: &Export) -> Vec<String> {
    let moves = export.events().iter().filter(|event| event.kind == "goal");
    let steps = moves.map(|event| {
        (format!("steps[{}]: ", event.step), task.steps[event.step].terms.duration, event.time - event.start)
    });
    let note = |(step, asked, taken): (String, Option<f64>, f64)| {
        let over = Some(taken - asked?).filter(|&over| over > TIME_TOLERANCE)?;
        Some(format!(
            "{step}to keep the limits on whole nanoseconds, the export takes {over:.1e} s longer than `duration`"
        ))
    };
    steps
        .chain([(String::new(), task.terms.duration.or(task.adapt.duration), export.points().end())])
        .filter_map(note)
        .collect()
}

fn event_comments(events: &[Event]) -> String {
    let mut text = String::new();
    for Event { step, kind, start, time, .. } in events {
        let _ = writeln!(text, "# steps[{step}] {kind} from {start:.9} to {time:.9} s");
    }
    text
}
