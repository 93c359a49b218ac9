//! From a task's `[follow]` table to a request.

use controller::{Table, read_text};
use nalgebra::Vector3;
use tasks::{Task, Vectors};

use super::columns::points;
use super::{LoadedRobot, OnInput, Runner, check_frame, invalid, invalid_at, request};
use crate::{Aim, Cell, Failure, FollowRequest, Rounding};

impl Runner {
    /// A `follow` task's cell and request, to change before solving: to add a warm start, say.
    pub fn follow_request(&self, task: Task) -> Result<(Cell, FollowRequest), Failure> {
        self.prepare(task, |task, inputs| to_request(task, &inputs.robot))
    }
}

/// Replaces the names of CSV files by their rows.
pub(super) fn read_files(task: &mut Task, on_input: &OnInput) -> Result<(), Failure> {
    for vectors in task.follow.iter_mut().flat_map(|spec| spec.vectors_mut()) {
        if let Vectors::File(path) = vectors {
            on_input(path);
            let table =
                read_text(path).and_then(|text| Table::parse(&text)).map_err(|error| error.to_string());
            *vectors =
                Vectors::Rows(table.and_then(|table| points(&table)).map_err(invalid_at(path.display()))?);
        }
    }
    Ok(())
}

/// Only after [`read_files`].
fn rows(vectors: &Vectors) -> Vec<Vector3<f64>> {
    let Vectors::Rows(rows) = vectors else { return Vec::new() };
    rows.iter().map(|&row| row.into()).collect()
}

pub(super) fn to_request(task: &Task, robot: &LoadedRobot) -> Result<FollowRequest, Failure> {
    let spec = task.follow.as_ref().ok_or_else(|| invalid("the task has no `follow`"))?;
    for name in spec.link.iter().chain(&spec.frame) {
        check_frame(robot.robot.tree(), name).map_err(invalid_at("follow"))?;
    }
    let [aim, side] = spec.aims.each_ref().map(|aim| {
        aim.as_ref().map(|(axis, directions, cone)| Aim {
            axis: (*axis).into(),
            directions: rows(directions),
            cone: *cone,
        })
    });
    Ok(FollowRequest {
        points: rows(&spec.points),
        tolerance: spec.tolerance,
        link: spec.link.clone(),
        frame: spec.frame.clone(),
        rounding: if spec.smooth {
            Rounding::Smooth
        } else {
            spec.corner_radius.map_or(Rounding::None, Rounding::Corners)
        },
        closed: spec.closed,
        aim,
        side,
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
