//! Many results as columns of numbers, for an `.npz` file that loads without pickle.

use std::sync::Arc;

use numpy::{Element, IntoPyArray, PyArray1};
use planner::files::{Answer, LoadedRobot, Solution};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use tasks::Record;

/// One result.
pub struct Row {
    line: i64,
    status: &'static str,
    solve_seconds: f64,
    duration: f64,
    pub robot: Option<Arc<LoadedRobot>>,
    degree: i64,
    knots: Vec<f64>,
    /// Control points, waypoints or solutions.
    values: Vec<f64>,
    /// As JSON, all that has no column.
    rest: Vec<u8>,
}

impl Row {
    pub fn new(record: &Record, answer: &Answer) -> Self {
        let solution = answer.outcome.as_ref().ok();
        let spline = solution.and_then(Solution::trajectory).map(|motion| motion.spline());
        let untimed = || solution.and_then(Solution::rows).unwrap_or_default().concat();
        let mut rest = serde_json::to_value(answer).expect("an answer has only text keys");
        for key in ["status", "solve_seconds", "duration", "spline", "waypoints", "solutions"] {
            rest.as_object_mut().expect("an answer is a table").remove(key);
        }
        Self {
            line: record.origin().line.unwrap_or(1) as i64,
            status: answer.status().as_str(),
            solve_seconds: answer.solve_time.as_secs_f64(),
            duration: spline.map_or(f64::NAN, |spline| spline.duration()),
            robot: answer.robot.clone(),
            degree: spline.map_or(-1, |spline| spline.degree() as i64),
            knots: spline.map_or(Vec::new(), |spline| spline.knots().into()),
            values: spline.map_or_else(untimed, |spline| spline.control_points().into()),
            rest: rest.to_string().into_bytes(),
        }
    }
}

pub fn columns<'py>(py: Python<'py>, rows: &[Row]) -> PyResult<Bound<'py, PyDict>> {
    let joints = |row: &Row| row.robot.as_ref().map_or(0, |loaded| loaded.robot.tree().dof() as i64);
    let columns = PyDict::new(py);
    columns.set_item("line", PyArray1::from_iter(py, rows.iter().map(|row| row.line)))?;
    columns.set_item("status", rows.iter().map(|row| row.status).collect::<Vec<_>>())?;
    columns.set_item("solve_seconds", PyArray1::from_iter(py, rows.iter().map(|row| row.solve_seconds)))?;
    columns.set_item("duration", PyArray1::from_iter(py, rows.iter().map(|row| row.duration)))?;
    columns.set_item("joints", PyArray1::from_iter(py, rows.iter().map(joints)))?;
    columns.set_item("degree", PyArray1::from_iter(py, rows.iter().map(|row| row.degree)))?;
    ragged(&columns, "knots", rows.iter().map(|row| &row.knots[..]))?;
    ragged(&columns, "values", rows.iter().map(|row| &row.values[..]))?;
    ragged(&columns, "json", rows.iter().map(|row| &row.rest[..]))?;
    Ok(columns)
}

/// All the parts end to end, and as `NAME_offsets` where each begins, and where the last ends.
fn ragged<'a, T: Element + Copy + 'a>(
    columns: &Bound<PyDict>,
    name: &str,
    parts: impl Iterator<Item = &'a [T]>,
) -> PyResult<()> {
    let (mut all, mut offsets) = (Vec::new(), vec![0]);
    for part in parts {
        all.extend_from_slice(part);
        offsets.push(all.len() as i64);
    }
    columns.set_item(name, all.into_pyarray(columns.py()))?;
    columns.set_item(format!("{name}_offsets"), offsets.into_pyarray(columns.py()))
}
