//! NumPy arrays to rows of numbers, and back.

use numpy::ndarray::{ArrayD, ArrayView2};
use numpy::{
    AllowTypeChange, Element, IntoPyArray, PyArrayDyn, PyArrayLikeDyn, PyArrayMethods, PyUntypedArrayMethods,
};
use planner::nalgebra::{Isometry3, Matrix3, Matrix4, Quaternion, Rotation3, UnitQuaternion, Vector3};
use pyo3::prelude::*;

use crate::invalid;

/// How far a matrix may be from a rigid transform, or a quaternion from a unit one. It allows for `float32`.
const RIGID_TOLERANCE: f64 = 1e-4;
/// An array that is returned has at most 32 axes, and an answer may have two more than its question.
const MOST_AXES: usize = 30;

pub type Given<'py, T = f64> = PyArrayLikeDyn<'py, T, AllowTypeChange>;
pub type Array<'py, T = f64> = Bound<'py, PyArrayDyn<T>>;

/// A copy of an array, so that Python may change the original while the GIL is released.
pub struct Rows<T = f64> {
    pub values: Vec<T>,
    /// The axes before those of one row.
    pub shape: Vec<usize>,
    width: usize,
}

impl<T: Element + Copy> Rows<T> {
    /// For an array, called `what`, whose last axes must be `row`.
    pub fn new(given: &Given<T>, what: &str, row: &[usize]) -> PyResult<Self> {
        let Some(shape) = given.shape().strip_suffix(row) else {
            let list = |axes: &[usize]| axes.iter().map(usize::to_string).collect::<Vec<_>>().join(", ");
            let (wanted, found) = (list(row), list(given.shape()));
            return Err(invalid(format_args!("`{what}` must have the shape (..., {wanted}), not ({found})")));
        };
        if shape.len() > MOST_AXES {
            return Err(invalid(format_args!("`{what}` has more than {MOST_AXES} leading axes")));
        }
        let values = match given.as_slice() {
            Ok(values) if given.is_c_contiguous() => values.to_vec(),
            // NumPy's own copy is aligned, and in the order of rows.
            _ => given.call_method0("copy")?.cast_into::<PyArrayDyn<T>>()?.to_vec()?,
        };
        Ok(Self { values, shape: shape.into(), width: row.iter().product() })
    }

    pub fn len(&self) -> usize {
        self.shape.iter().product()
    }

    pub fn view(&self) -> ArrayView2<'_, T> {
        ArrayView2::from_shape((self.len(), self.width), &self.values).expect("it has every row")
    }
}

/// An array whose axes are `outer` and then `row`.
pub fn array<'py, T: Element>(
    py: Python<'py>,
    outer: &[usize],
    row: &[usize],
    values: Vec<T>,
) -> Array<'py, T> {
    ArrayD::from_shape_vec([outer, row].concat(), values).expect("it has every row").into_pyarray(py)
}

/// Positions, and quaternions with w last.
pub fn poses<'py>(py: Python<'py>, shape: &[usize], poses: &[Isometry3<f64>]) -> (Array<'py>, Array<'py>) {
    let positions = poses.iter().flat_map(|pose| <[f64; 3]>::from(pose.translation)).collect();
    let turns = poses.iter().flat_map(|pose| <[f64; 4]>::from(pose.rotation.coords)).collect();
    (array(py, shape, &[3], positions), array(py, shape, &[4], turns))
}

#[pyfunction]
pub fn matrices_to_poses<'py>(py: Python<'py>, matrices: Given) -> PyResult<(Array<'py>, Array<'py>)> {
    let rows = Rows::new(&matrices, "matrix", &[4, 4])?;
    let pose = |(index, values): (usize, &[f64])| {
        let matrix = Matrix4::from_row_slice(values);
        let turn: Matrix3<f64> = matrix.fixed_view::<3, 3>(0, 0).into();
        let error = (turn.transpose() * turn - Matrix3::identity()).norm()
            + (matrix.row(3) - Matrix4::identity().row(3)).norm();
        if !(error <= RIGID_TOLERANCE && turn.determinant() > 0.0) {
            return Err(invalid(format_args!("matrix {index} is not a rigid transform")));
        }
        let turn = UnitQuaternion::from(Rotation3::from_matrix_unchecked(turn));
        let position: Vector3<f64> = matrix.fixed_view::<3, 1>(0, 3).into();
        Ok(Isometry3::from_parts(position.into(), UnitQuaternion::from_quaternion(*turn)))
    };
    let found: Vec<_> = rows.values.chunks(16).enumerate().map(pose).collect::<PyResult<_>>()?;
    Ok(poses(py, &rows.shape, &found))
}

#[pyfunction]
pub fn poses_to_matrices<'py>(py: Python<'py>, position: Given, quat_xyzw: Given) -> PyResult<Array<'py>> {
    let (positions, turns) =
        (Rows::new(&position, "position", &[3])?, Rows::new(&quat_xyzw, "quat_xyzw", &[4])?);
    if positions.shape != turns.shape {
        return Err(invalid("there must be one `quat_xyzw` for each `position`"));
    }
    let mut values = Vec::with_capacity(16 * turns.len());
    for (index, (&position, &turn)) in
        positions.values.as_chunks::<3>().0.iter().zip(turns.values.as_chunks::<4>().0).enumerate()
    {
        let turn = Quaternion::from(turn);
        if turn.norm().is_nan() || (turn.norm() - 1.0).abs() > RIGID_TOLERANCE {
            return Err(invalid(format_args!(
                "quaternion {index} has norm {}, and a rotation's is 1",
                turn.norm()
            )));
        }
        let pose = Isometry3::from_parts(position.into(), UnitQuaternion::from_quaternion(turn));
        values.extend(pose.to_homogeneous().transpose().iter());
    }
    Ok(array(py, &turns.shape, &[4, 4], values))
}
