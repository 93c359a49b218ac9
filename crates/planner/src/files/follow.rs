//! From a task's `[follow]` table to a request.

use std::error::Error;
use std::path::Path;

use controller::{Table, read_text};
use nalgebra::Vector3;
use tasks::{Task, Vectors};

use super::{LoadedRobot, OnInput, Runner, check_frame, invalid, invalid_at, request};
use crate::{Aim, Cell, Failure, FollowRequest, Rounding};

impl Runner {
    /// A `follow` task's cell and request, to change before solving: to add a warm start, say.
    pub fn follow_request(&self, mut task: Task) -> Result<(Cell, FollowRequest), Failure> {
        let inputs = self.inputs(&mut task)?;
        let cell = self.cell(&mut task, &inputs, &mut None, &mut Vec::new())?;
        Ok((cell, to_request(&task, &inputs.robot)?))
    }
}

/// Replaces the names of CSV files by their rows.
pub(super) fn read_files(task: &mut Task, on_input: &OnInput) -> Result<(), Failure> {
    for vectors in task.follow.iter_mut().flat_map(|spec| spec.vectors_mut()) {
        if let Vectors::File(path) = vectors {
            on_input(path);
            *vectors = Vectors::Rows(rows(vectors)?);
        }
    }
    Ok(())
}

fn rows(vectors: &Vectors) -> Result<Vec<[f64; 3]>, Failure> {
    match vectors {
        Vectors::Rows(rows) => Ok(rows.clone()),
        Vectors::File(path) => {
            read_csv(path).map_err(|error| invalid(format!("{}: {error}", path.display())))
        }
    }
}

/// The columns titled x, y and z, in metres; or the only three, if there are no titles.
fn read_csv(path: &Path) -> Result<Vec<[f64; 3]>, Box<dyn Error>> {
    let table = Table::parse(&read_text(path)?)?;
    let mut rows = vec![[0.0; 3]; table.lines().len()];
    for axis in 0..3 {
        let (column, scale) = match table.header() {
            Some(titles) => titled(titles, ["x", "y", "z"][axis])?,
            None if table.width() == 3 => (axis, 1.0),
            None => return Err(format!("{} columns need the titles x, y and z", table.width()).into()),
        };
        rows.iter_mut().zip(table.column(column)?).for_each(|(row, value)| row[axis] = scale * value);
    }
    Ok(rows)
}

/// The column with a title such as `X` or `x (mm)`, and its unit in metres.
fn titled(titles: &[String], name: &str) -> Result<(usize, f64), String> {
    let mut found = titles.iter().enumerate().filter_map(|(column, title)| {
        let title = title.to_lowercase();
        let mut words = title.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
        (words.next() == Some(name)).then(|| (column, words.collect::<String>()))
    });
    let (Some((column, unit)), None) = (found.next(), found.next()) else {
        return Err(format!("expected one column titled `{name}`"));
    };
    match unit.as_str() {
        "" | "m" => Ok((column, 1.0)),
        "mm" => Ok((column, 1e-3)),
        _ => Err(format!("column {} must be in m or mm", column + 1)),
    }
}

pub(super) fn to_request(task: &Task, robot: &LoadedRobot) -> Result<FollowRequest, Failure> {
    let spec = task.follow.as_ref().ok_or_else(|| invalid("the task has no `follow`"))?;
    for name in spec.link.iter().chain(&spec.frame) {
        check_frame(robot.robot.tree(), name).map_err(invalid_at("follow"))?;
    }
    let rows =
        |vectors: &Vectors| Ok::<Vec<_>, Failure>(rows(vectors)?.into_iter().map(Vector3::from).collect());
    let [aim, side] = spec.aims.each_ref().map(|aim| {
        let convert = |(axis, directions, cone): &([f64; 3], _, _)| {
            rows(directions).map(|directions| Aim { axis: (*axis).into(), directions, cone: *cone })
        };
        aim.as_ref().map(convert).transpose()
    });
    Ok(FollowRequest {
        points: rows(&spec.points)?,
        tolerance: spec.tolerance,
        link: spec.link.clone(),
        frame: spec.frame.clone(),
        rounding: if spec.smooth {
            Rounding::Smooth
        } else {
            spec.corner_radius.map_or(Rounding::None, Rounding::Corners)
        },
        closed: spec.closed,
        aim: aim?,
        side: side?,
        up_cone: spec.up_cone,
        speed: spec.speed,
        ramps: spec.ramps,
        start: request::start(task, robot)?,
        pin_start: spec.pin_start,
        from_start: spec.from_start,
        to_start: spec.to_start,
        warm: None,
        skips_diffusion: false,
        seed: task.seed.unwrap_or_default(),
        timeout: task.timeout,
    })
}
