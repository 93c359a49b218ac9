//! Splines and other motions as plain data. Nothing here is certified.

use std::path::PathBuf;

use planner::BSpline;
use planner::controller::{self, Format, Motion, Point, Points, Recording, tick_times};
use planner::files::{Submission, Trajectories};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PyTuple};

use crate::arrays::{Array, Given, Rows, array};
use crate::{invalid, json};

/// So many control points, points or waypoints are checked within milliseconds.
const FEW_ROWS: usize = 256;

/// A clamped B-spline: joint values against seconds. It has the arguments of SciPy's `BSpline`.
#[pyclass(frozen, eq, module = "elbowroom")]
#[derive(PartialEq)]
pub struct Spline(pub BSpline);

#[pymethods]
impl Spline {
    #[new]
    fn new(knots: Given, control_points: Given, degree: usize) -> PyResult<Self> {
        let (knots, points) =
            (Rows::new(&knots, "knots", &[])?, Rows::new(&control_points, "control_points", &[])?);
        let (&[_], &[_, joints]) = (&knots.shape[..], &points.shape[..]) else {
            return Err(invalid("`knots` must have one axis, and `control_points` two"));
        };
        BSpline::new(degree, knots.values, joints, points.values).map(Self).map_err(invalid)
    }

    /// The times at which its pieces meet, with the ends repeated.
    #[getter]
    fn knots<'py>(&self, py: Python<'py>) -> Array<'py> {
        array(py, &[self.0.knots().len()], &[], self.0.knots().into())
    }

    /// A row for each control point, and a column for each joint.
    #[getter]
    fn control_points<'py>(&self, py: Python<'py>) -> Array<'py> {
        array(py, &[self.0.rows().len()], &[self.0.dimension()], self.0.control_points().into())
    }

    /// Of each polynomial piece.
    #[getter]
    fn degree(&self) -> usize {
        self.0.degree()
    }

    /// In seconds.
    #[getter]
    fn duration(&self) -> f64 {
        self.0.duration()
    }

    /// The joint values at one time or at an array of them, or their derivative of some order.
    /// A time outside the motion is moved to its nearer end.
    #[pyo3(signature = (time, order = 0))]
    fn __call__<'py>(&self, py: Python<'py>, time: Given, order: usize) -> PyResult<Array<'py>> {
        let times = Rows::new(&time, "time", &[])?;
        if times.values.iter().any(|time| time.is_nan()) {
            return Err(invalid("a time is NaN"));
        }
        Ok(array(py, &times.shape, &[self.0.dimension()], py.detach(|| self.evaluate(&times.values, order))))
    }

    /// Times, positions, velocities and accelerations.
    fn _sample<'py>(&self, py: Python<'py>, step: f64) -> PyResult<[Array<'py>; 4]> {
        let times = tick_times(self.0.duration(), step).map_err(invalid)?;
        let orders = py.detach(|| [0, 1, 2].map(|order| self.evaluate(&times, order)));
        let [q, v, a] = orders.map(|values| array(py, &[times.len()], &[self.0.dimension()], values));
        Ok([array(py, &[times.len()], &[], times), q, v, a])
    }

    fn __getnewargs__<'py>(&self, py: Python<'py>) -> (Array<'py>, Array<'py>, usize) {
        (self.knots(py), self.control_points(py), self.degree())
    }

    fn __repr__(&self) -> String {
        let (degree, joints, duration) = (self.degree(), self.0.dimension(), self.duration());
        format!("<Spline of degree {degree} for {joints} joints, {duration:.3} s>")
    }
}

impl Spline {
    fn evaluate(&self, times: &[f64], order: usize) -> Vec<f64> {
        let mut values = vec![0.0; times.len() * self.0.dimension()];
        for (&time, row) in times.iter().zip(values.chunks_mut(self.0.dimension())) {
            self.0.evaluate_into(time, order, row);
        }
        values
    }
}

/// From a [`Spline`]; a dict that is a result or a ROS message; or times, positions and any rates.
pub fn recording(motion: &Bound<PyAny>, joint_names: Option<Vec<String>>) -> PyResult<Recording> {
    let (motion, joints) = if let Ok(spline) = motion.cast::<Spline>() {
        (Motion::Spline(spline.get().0.clone()), spline.get().0.dimension())
    } else if motion.is_instance_of::<PyDict>() {
        let text = String::from_utf8(json::encode(motion, controller::MAX_BYTES)?).map_err(invalid)?;
        return Recording::parse(Format::Json, &text).map_err(invalid);
    } else {
        let points = points(motion.cast()?)?;
        let joints = points.joints();
        (Motion::Points(points), joints)
    };
    if joint_names.as_ref().is_some_and(|names| names.len() != joints) {
        return Err(invalid(format_args!("the motion has {joints} joints, and another number of names")));
    }
    Ok(Recording { name: None, joint_names, motion, front: Vec::new(), is_message: false })
}

fn points(fields: &Bound<PyTuple>) -> PyResult<Points> {
    let (time, position, velocity, acceleration): (Given, Given, Option<Given>, Option<Given>) =
        fields.extract()?;
    let (times, positions) = (Rows::new(&time, "time", &[])?, Rows::new(&position, "position", &[])?);
    let joints = match (&times.shape[..], &positions.shape[..]) {
        (&[count], &[rows, joints]) if count == rows => joints,
        _ => return Err(invalid("`time` must have one axis, and `position` a row for each time")),
    };
    let rates =
        |given: Option<Given>, what| match given.map(|given| Rows::new(&given, what, &[])).transpose()? {
            Some(rates) if rates.shape != positions.shape => {
                Err(invalid(format_args!("`{what}` must have the shape of `position`")))
            }
            rates => Ok(rates.map(|rates| rates.values).unwrap_or_default()),
        };
    let (velocities, accelerations) = (rates(velocity, "velocity")?, rates(acceleration, "acceleration")?);
    let point = |(index, &time): (usize, &f64)| {
        let row =
            |values: &[f64]| values.get(index * joints..(index + 1) * joints).unwrap_or_default().into();
        Point {
            time,
            positions: row(&positions.values),
            velocities: row(&velocities),
            accelerations: row(&accelerations),
        }
    };
    Points::new(joints, times.values.iter().enumerate().map(point).collect()).map_err(invalid)
}

/// Times, positions, velocities and accelerations, for points that have them all.
pub fn point_arrays<'py>(py: Python<'py>, points: &Points) -> [Array<'py>; 4] {
    let (all, joints) = (points.as_slice(), points.joints());
    let [q, v, a] = [0, 1, 2].map(|order| {
        array(
            py,
            &[all.len()],
            &[joints],
            all.iter().flat_map(|point| point.fields()[order]).copied().collect(),
        )
    });
    [array(py, &[all.len()], &[], all.iter().map(|point| point.time).collect()), q, v, a]
}

/// A motion to judge.
pub enum Submitted {
    Files(Vec<PathBuf>),
    Given(Recording),
}

impl Submitted {
    /// From a list of files, or what [`recording`] takes.
    pub fn new(motion: &Bound<PyAny>, joint_names: Option<Vec<String>>) -> PyResult<Self> {
        if motion.is_instance_of::<PyList>() {
            motion.extract().map(Self::Files)
        } else {
            recording(motion, joint_names).map(Self::Given)
        }
    }

    /// Whether its check is so brief that Ctrl-C can wait for it.
    pub fn is_small(&self) -> bool {
        let Self::Given(recording) = self else { return false };
        let rows = match &recording.motion {
            Motion::Spline(spline) => spline.rows().len(),
            Motion::Points(points) => points.as_slice().len(),
            Motion::Path(rows) => rows.len(),
        };
        rows <= FEW_ROWS
    }

    pub fn submission(&self) -> Submission {
        match self {
            Self::Files(paths) => Trajectories::open(paths, |_| {}).take(),
            Self::Given(recording) => recording.clone().into(),
        }
    }
}
