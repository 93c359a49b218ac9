//! A CSV file of waypoints.

use std::f64::consts::PI;
use std::path::Path;

use controller::{Table, read_text};
use nalgebra::UnitQuaternion;
use tasks::{ByJoint, PoseGoalSpec, State, WaypointSpec, unit_quaternion};

use super::columns::{JointRows, points, titled, titles};
use crate::Robot;

/// Rows of joint values or, under the titles x, y and z, of the tool's poses.
pub(super) fn read(path: &Path, robot: &Robot, notes: &mut Vec<String>) -> Result<Vec<WaypointSpec>, String> {
    let table = read_text(path).and_then(|text| Table::parse(&text)).map_err(|error| error.to_string())?;
    let rows = match JointRows::of(&table, robot, false) {
        Err(_) if ["x", "y", "z"].iter().all(|axis| titles(&table, axis).next().is_some()) => {
            return poses(&table);
        }
        rows => rows?,
    };
    if rows.times.is_some() {
        notes.push(format!("the times in {} are not used, since `pareto` finds its own", path.display()));
    }
    let waypoint = |(row, line): (usize, &usize)| {
        // Any other column is of a locked or mimic joint, and must agree with the robot.
        if !rows.others.is_empty() {
            let others = rows
                .others
                .iter()
                .map(|(name, values)| (name.as_str(), *values.get(row).unwrap_or(&f64::NAN)));
            let named = robot.joint_names().zip(rows.row(row)).chain(others);
            robot.tree().configuration(named).map_err(|error| format!("line {line}: {error}"))?;
        }
        Ok(WaypointSpec::Joints(State::Values(ByJoint::List(rows.row(row).collect()))))
    };
    table.lines().iter().enumerate().map(waypoint).collect()
}

/// With `qx`, `qy`, `qz` and `qw`, or `roll`, `pitch` and `yaw`, or else in any orientation.
fn poses(table: &Table) -> Result<Vec<WaypointSpec>, String> {
    const QUATERNION: [&str; 4] = ["qx", "qy", "qz", "qw"];
    const ANGLES: [&str; 3] = ["roll", "pitch", "yaw"];
    let has = |names: &[&str]| names.iter().any(|name| titles(table, name).next().is_some());
    let (names, units): (&[&str], &[(&str, f64)]) = match (has(&QUATERNION), has(&ANGLES)) {
        (true, true) => return Err("give a quaternion, or roll, pitch and yaw, not both".into()),
        (true, false) => (&QUATERNION, &[]),
        (false, true) => (&ANGLES, &[("rad", 1.0), ("deg", PI / 180.0)]),
        (false, false) => (&[], &[]),
    };
    // An orientation under other titles, such as `rx` or `a`, must not be taken for none.
    let known: Vec<_> = ["x", "y", "z"].iter().chain(names).flat_map(|name| titles(table, name)).collect();
    let is_stray = |&column: &usize| known.iter().all(|known| known.0 != column) && table.is_measure(column);
    if let Some(column) = (0..table.width()).find(is_stray) {
        return Err(format!("column {} is none of x, y, z, qx, qy, qz, qw, roll, pitch and yaw", column + 1));
    }
    let column = |name: &&str| {
        let (column, factor) = titled(table, name, units)?;
        Ok((table.column(column).map_err(|error| error.to_string())?, factor))
    };
    let columns = names.iter().map(column).collect::<Result<Vec<_>, String>>()?;
    let pose = |(row, position): (usize, [f64; 3])| {
        let values: Vec<_> = columns.iter().map(|(column, factor)| column[row] * factor).collect();
        let orientation = match values[..] {
            [roll, pitch, yaw] => Some(UnitQuaternion::from_euler_angles(roll, pitch, yaw)),
            [x, y, z, w] => Some(
                unit_quaternion("qx, qy, qz, qw", [x, y, z, w].into())
                    .map_err(|fault| format!("line {}: {fault}", table.lines()[row]))?,
            ),
            _ => None,
        };
        Ok(WaypointSpec::Pose(PoseGoalSpec { position: position.into(), orientation, ..Default::default() }))
    };
    points(table)?.into_iter().enumerate().map(pose).collect()
}
