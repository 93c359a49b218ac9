//! From a task's `demonstration` and `[adapt]` table to a request.

use std::path::{Path, PathBuf};

use controller::{Format, Motion, Points, Recording, Table, read_text};
use tasks::{DemonstrationSpec, MinimizeSpec, Task};

use super::check_joints::in_robot_order;
use super::columns::JointRows;
use super::setup::Inputs;
use super::{OnInput, Runner, invalid, invalid_at, request};
use crate::{AdaptRequest, Cell, Demonstration, Failure, Minimize, Robot};

/// How many rows stand for a result's spline.
const SPLINE_SAMPLES: f64 = 500.0;

impl Runner {
    /// An `adapt` task's cell and request, to change before solving.
    pub fn adapt_request(&self, task: Task) -> Result<(Cell, AdaptRequest), Failure> {
        self.prepare(task, to_request)
    }
}

/// A demonstration, as it was read.
pub(super) struct Taught {
    pub(super) demonstration: Demonstration,
    /// If it is a CSV file: its name, and the line of each row.
    lines: Option<(PathBuf, Vec<usize>)>,
}

/// What messages call one of `count` demonstrations.
fn name(index: usize, count: usize) -> String {
    if count == 1 { "demonstration".into() } else { format!("demonstration[{index}]") }
}

pub(super) fn read(
    task: &Task,
    robot: &Robot,
    on_input: &OnInput,
    notes: &mut Vec<String>,
) -> Result<Vec<Taught>, Failure> {
    let read = |(index, spec): (usize, &DemonstrationSpec)| {
        let taught = match spec {
            DemonstrationSpec::Rows(rows) => from_rows(rows.iter().map(Vec::as_slice), robot.dof()),
            DemonstrationSpec::Array(array) => from_rows(array.values.chunks(array.width), robot.dof()),
            DemonstrationSpec::File(path) => {
                on_input(path);
                from_file(path, robot, notes).map_err(|fault| format!("{}: {fault}", path.display()))
            }
        };
        taught.map_err(invalid_at(name(index, task.demonstrations.len())))
    };
    task.demonstrations.iter().enumerate().map(read).collect()
}

fn from_rows<'a>(rows: impl ExactSizeIterator<Item = &'a [f64]>, dof: usize) -> Result<Taught, String> {
    let (mut times, mut positions) = (Vec::with_capacity(rows.len()), Vec::with_capacity(rows.len() * dof));
    for (index, row) in rows.enumerate() {
        if row.len() != dof + 1 {
            return Err(format!("row {index}: there are {} values for a time and {dof} joints", row.len()));
        }
        times.push(row[0]);
        positions.extend_from_slice(&row[1..]);
    }
    Ok(Taught { demonstration: Demonstration { times, positions }, lines: None })
}

fn from_file(
    path: &Path,
    robot: &Robot,
    notes: &mut Vec<String>,
) -> Result<Taught, Box<dyn std::error::Error>> {
    if Format::of(path)? != Format::Csv {
        let points = match in_robot_order(robot, Recording::read(path)?)? {
            Motion::Points(points) => points,
            Motion::Spline(spline) => Points::at_rate(&spline, SPLINE_SAMPLES / spline.duration().max(1e-3))?,
            Motion::Path(_) => return Err("it is a path, with no times".into()),
        };
        let times = points.as_slice().iter().map(|point| point.time).collect();
        let positions = points.as_slice().iter().flat_map(|point| &point.positions).copied().collect();
        return Ok(Taught { demonstration: Demonstration { times, positions }, lines: None });
    }
    let table = Table::parse(&read_text(path)?)?;
    let rows = JointRows::of(&table, robot, true)?;
    let times = rows.times.ok_or("there is no column called `time`")?.to_vec();
    // A recording usually has more than the arm in it, such as a gripper or a force sensor.
    if let [(first, _), more @ ..] = &rows.others[..] {
        let more = if more.is_empty() { String::new() } else { format!(" and {} more", more.len()) };
        notes.push(format!("{}: not of a planned joint, and so not used: `{first}`{more}", path.display()));
    }
    let positions = (0..times.len()).flat_map(|row| rows.row(row)).collect();
    let lines = Some((path.into(), table.lines().into()));
    Ok(Taught { demonstration: Demonstration { times, positions }, lines })
}

pub(super) fn to_request(task: &Task, inputs: &Inputs) -> Result<AdaptRequest, Failure> {
    if inputs.taught.is_empty() {
        return Err(invalid("the task has no `demonstration`"));
    }
    let start = request::start(task, &inputs.robot)?;
    Ok(AdaptRequest {
        demonstrations: inputs.taught.iter().map(|taught| taught.demonstration.clone()).collect(),
        goal: request::goals(&task.goals, &inputs.robot, start.as_deref())?.pop(),
        start,
        duration: task.adapt.duration,
        minimize: task.adapt.minimize.map_or_else(Minimize::default, |minimize| match minimize {
            MinimizeSpec::Change => Minimize::Change,
            MinimizeSpec::Energy => Minimize::Energy,
            MinimizeSpec::Tracking => Minimize::Tracking,
        }),
        seed: task.seed.unwrap_or_default(),
        timeout: task.timeout,
    })
}

/// Where the job names a row of a CSV file, names the file and the line instead.
pub(super) fn by_line(taught: &[Taught], failure: Failure) -> Failure {
    failure.reworded(|reason| {
        let reworded = taught.iter().enumerate().find_map(|(index, one)| {
            let ((path, lines), name) = (one.lines.as_ref()?, name(index, taught.len()));
            let (row, fault) = reason.strip_prefix(&format!("{name}: row "))?.split_once(": ")?;
            let line = lines.get(row.parse::<usize>().ok()?)?;
            Some(format!("{name}: {}: line {line}: {fault}", path.display()))
        });
        reworded.unwrap_or(reason)
    })
}
