//! From an answer to the text of CSV and ROS files: one for each robot.

use std::path::{Path, PathBuf};

use controller::{Motion, Points, rows_to_csv};
use tasks::Record;

use super::{Answer, Runner, Solution, invalid, invalid_at};
use crate::{Cell, CheckRequest, Failure, Member, Plan, Robot};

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
            Solution::Plan(plan) => record.parse().map_err(invalid).and_then(|task| {
                let cell = self.set_up(task)?.cell;
                formats.iter().map(|&format| timed_files(&cell, plan, format)).collect()
            }),
            Solution::Path(path) => untimed("waypoint", path.motion.waypoints()),
            Solution::Ik(found) => untimed("solution", &found.solutions),
        };
        files.unwrap_or_else(|failure| {
            answer.outcome = Err(failure);
            Vec::new()
        })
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

fn timed_files(cell: &Cell, plan: &mut Plan, format: ExportFormat) -> Result<Vec<ExportFile>, Failure> {
    let points = match format {
        ExportFormat::Csv(Some(rate)) => samples(cell, plan, rate)?,
        _ => cell.export(plan.motion.spline())?.points().clone(),
    };
    Ok(files(cell.robot(), |member| {
        let own = points.select(&member.joints.clone().collect::<Vec<_>>());
        if format == ExportFormat::Yaml {
            own.to_yaml(&member.joint_names)
        } else {
            own.to_csv(&member.joint_names)
        }
    }))
}

/// Even samples miss the knots, so quintics through them can overshoot at any rate. The plan's notes say how far.
fn samples(cell: &Cell, plan: &mut Plan, rate: f64) -> Result<Points, Failure> {
    let points =
        Points::at_rate(plan.motion.spline(), rate).map_err(invalid_at(format_args!("CSV at {rate} Hz")))?;
    let verdict = cell.check(&CheckRequest::default(), &Motion::Points(points.clone()))?;
    if let Err(faults) = verdict.outcome {
        let reasons: Vec<_> = faults.iter().map(|fault| fault.reason.as_str()).collect();
        let note = format!(
            "the rows at {rate} Hz lie on the certified curve, but quintics through them are not certified: {}. \
             For a controller that interpolates, export .yaml, or .csv with no rate",
            reasons.join("; ")
        );
        if !plan.notes.contains(&note) {
            plan.notes.push(note);
        }
    }
    Ok(points)
}
