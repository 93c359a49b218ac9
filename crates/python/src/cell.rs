//! A robot in a scene: its edits and queries.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use numpy::IntoPyArray;
use planner::files::{LIMIT_KEYS, Workcell};
use planner::{Failure, Limits, NearPair};
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use report::Entry;
use tasks::{MeshSpec, ObjectSpec, ShapeSpec, State};

use crate::arrays::{Array, Given, Rows, array, poses};
use crate::frames::Frames;
use crate::task::{Task, part};
use crate::threads::{lock, on_pool, run};
use crate::{invalid, raise};

/// A job works on the state that it began with, so edits never wait for one.
#[pyclass(frozen, module = "elbowroom._core")]
pub struct Cell(Mutex<Arc<Workcell>>);

type Notes = Vec<String>;

impl Cell {
    pub fn new(workcell: impl Into<Arc<Workcell>>) -> Self {
        Self(Mutex::new(workcell.into()))
    }

    pub fn now(&self) -> Arc<Workcell> {
        lock(&self.0).clone()
    }

    /// For an edit that takes microseconds.
    fn edit_here<T>(&self, edit: impl FnOnce(&mut Workcell) -> Result<T, Failure>) -> PyResult<T> {
        edit(Arc::make_mut(&mut lock(&self.0))).map_err(raise)
    }

    /// Edits a copy on the pool. If another thread has edited the cell meanwhile, it begins again.
    fn edit<T: Send + 'static>(
        &self,
        py: Python,
        edit: impl Fn(&mut Workcell) -> Result<T, Failure> + Send + Sync + 'static,
    ) -> PyResult<T> {
        let edit = Arc::new(edit);
        loop {
            let (before, edit) = (self.now(), edit.clone());
            let mut after = before.clone();
            let outcome = on_pool(py, move |_| edit(Arc::make_mut(&mut after)).map(|value| (after, value)))?;
            let ((after, value), mut state) = (outcome.map_err(raise)?, lock(&self.0));
            if Arc::ptr_eq(&state, &before) {
                *state = after;
                return Ok(value);
            }
        }
    }

    /// Asks about each row of joint values, and gives the answers with the axes that the rows had.
    fn query<T: Send + 'static>(
        &self,
        py: Python,
        q: &Given,
        ask: impl FnOnce(&planner::Cell, &Rows) -> Result<T, Failure> + Send + 'static,
    ) -> PyResult<(T, Vec<usize>)> {
        let workcell = self.now();
        let rows = Rows::new(q, "q", &[workcell.cell().robot().tree().dof()])?;
        let is_serial = rows.len() <= planner::Cell::ROWS_PER_THREAD;
        run(py, is_serial, move || Ok((ask(workcell.cell(), &rows)?, rows.shape)))?.map_err(raise)
    }

    fn link(&self, link: Option<String>) -> PyResult<String> {
        link.or_else(|| self.tool()).ok_or_else(|| invalid("give a `link`, since the robot has no `tool`"))
    }
}

fn refused(error: impl ToString) -> Failure {
    Failure::Invalid(error.to_string())
}

#[pymethods]
impl Cell {
    #[staticmethod]
    fn load(py: Python, task: &Task) -> PyResult<(Self, Notes)> {
        let record = task.record.clone();
        let (workcell, notes) = on_pool(py, move |_| Workcell::load(&record))?.map_err(raise)?;
        Ok((Self::new(workcell), notes))
    }

    #[staticmethod]
    fn from_bytes(py: Python, bytes: &[u8]) -> PyResult<Self> {
        let bytes = bytes.to_vec();
        on_pool(py, move |_| Workcell::from_bytes(&bytes))?.map(Self::new).map_err(raise)
    }

    fn to_bytes<'py>(&self, py: Python<'py>) -> Bound<'py, PyBytes> {
        let workcell = self.now();
        PyBytes::new(py, &py.detach(|| workcell.to_bytes()))
    }

    fn copy(&self) -> Self {
        Self::new(self.now())
    }

    fn with_scene(&self, py: Python, task: &Task) -> PyResult<(Self, Notes)> {
        let (workcell, scene) = (self.now(), task.record.parse().map_err(invalid)?.scene);
        let (workcell, notes) = on_pool(py, move |_| workcell.with_scene(scene))?.map_err(raise)?;
        Ok((Self::new(workcell), notes))
    }

    fn warnings(&self) -> Notes {
        self.now().warnings().into()
    }

    fn report(&self, py: Python) -> PyResult<String> {
        let workcell = self.now();
        on_pool(py, move |_| Entry::of_cell(workcell.cell()).with_notes(workcell.warnings()).html())
    }

    fn frames(&self) -> Option<Frames> {
        self.now().cell().frames().cloned().map(Frames)
    }

    fn set_frames(&self, frames: Option<&Frames>) -> PyResult<()> {
        self.edit_here(|workcell| workcell.set_frames(frames.map(|frames| frames.0.clone())))
    }

    fn joint_names(&self) -> Vec<String> {
        self.now().cell().robot().joint_names().map(String::from).collect()
    }

    fn link_names(&self) -> Vec<String> {
        self.now().cell().robot().tree().frame_names().map(String::from).collect()
    }

    fn object_names(&self) -> Vec<String> {
        self.now().object_names().map(String::from).collect()
    }

    fn held(&self) -> BTreeMap<String, String> {
        self.now().cell().robot().held().map(|held| (held.name.clone(), held.link.clone())).collect()
    }

    fn tool(&self) -> Option<String> {
        self.now().cell().robot().tool().map(String::from)
    }

    fn limits<'py>(&self, py: Python<'py>) -> BTreeMap<&'static str, Array<'py>> {
        let Limits { lower, upper, velocity, acceleration, jerk, effort } =
            self.now().cell().robot().limits().clone();
        let arrays =
            [lower, upper, velocity, acceleration, jerk, effort].map(|row| array(py, &[row.len()], &[], row));
        LIMIT_KEYS.into_iter().zip(arrays).collect()
    }

    fn state<'py>(&self, py: Python<'py>, state: &Bound<PyAny>) -> PyResult<Array<'py>> {
        let state = part(state)?;
        let q = self.now().joint_values(&state).map_err(raise)?;
        Ok(array(py, &[q.len()], &[], q))
    }

    fn object_pose<'py>(&self, py: Python<'py>, name: &str) -> PyResult<(Array<'py>, Array<'py>)> {
        Ok(poses(py, &[], &[self.now().object_pose(name).map_err(raise)?]))
    }

    fn add_object(&self, py: Python, keys: &Bound<PyAny>) -> PyResult<Notes> {
        let object: ObjectSpec = part(keys)?;
        if object.attached_to.is_some() || matches!(object.shape, ShapeSpec::Mesh(_) | ShapeSpec::Cloud(_)) {
            return self.edit(py, move |workcell| workcell.add(object.clone(), None));
        }
        self.edit_here(|workcell| workcell.add(object, None))
    }

    /// `keys` have some other shape, which the mesh replaces.
    fn add_mesh(
        &self,
        py: Python,
        keys: &Bound<PyAny>,
        vertices: Given,
        triangles: Given,
    ) -> PyResult<Notes> {
        let vertices = Rows::new(&vertices, "vertices", &[3])?.values.as_chunks().0.into();
        let index = |value: f64| Some(value as u32).filter(|&index| f64::from(index) == value);
        let indices: Option<Vec<_>> =
            Rows::new(&triangles, "triangles", &[3])?.values.into_iter().map(index).collect();
        let indices = indices.ok_or_else(|| invalid("`triangles` must hold indices into `vertices`"))?;
        let shape = ShapeSpec::Mesh(MeshSpec::Inline { vertices, triangles: indices.as_chunks().0.into() });
        let object = ObjectSpec { shape, ..part(keys)? };
        self.edit(py, move |workcell| workcell.add(object.clone(), None))
    }

    /// `keys` have a cloud, whose file the points replace.
    fn add_cloud(&self, py: Python, keys: &Bound<PyAny>, points: Given<f32>) -> PyResult<Notes> {
        let (object, points) = (part::<ObjectSpec>(keys)?, Rows::new(&points, "points", &[3])?.values);
        self.edit(py, move |workcell| workcell.add(object.clone(), Some(points.as_chunks().0.into())))
    }

    fn move_object(&self, name: &str, pose: &Bound<PyAny>) -> PyResult<()> {
        let pose = part(pose)?;
        self.edit_here(|workcell| workcell.move_object(name, &pose))
    }

    fn remove_object(&self, py: Python, name: String) -> PyResult<()> {
        if self.now().cell().scene().index_of(&name).is_some() {
            return self.edit_here(|workcell| workcell.remove_object(&name));
        }
        self.edit(py, move |workcell| workcell.remove_object(&name))
    }

    fn attach(&self, py: Python, name: String, link: Option<String>, q: &Bound<PyAny>) -> PyResult<()> {
        let state: State = part(q)?;
        self.edit(py, move |workcell| workcell.attach(&name, link.as_deref(), &state))
    }

    fn detach(&self, py: Python, name: String, q: &Bound<PyAny>) -> PyResult<()> {
        let state: State = part(q)?;
        self.edit(py, move |workcell| workcell.detach(&name, &state))
    }

    fn set_locked(&self, py: Python, values: BTreeMap<String, f64>) -> PyResult<()> {
        self.edit(py, move |workcell| workcell.set_locked(&values))
    }

    fn fk<'py>(&self, py: Python<'py>, q: Given, link: Option<String>) -> PyResult<(Array<'py>, Array<'py>)> {
        let link = self.link(link)?;
        let (found, shape) = self
            .query(py, &q, move |cell, q| cell.robot().tree().link_poses(q.view(), &link).map_err(refused))?;
        Ok(poses(py, &shape, &found))
    }

    fn jacobian<'py>(&self, py: Python<'py>, q: Given, link: Option<String>) -> PyResult<Array<'py>> {
        let link = self.link(link)?;
        let (found, shape) = self.query(py, &q, move |cell, q| {
            cell.robot().tree().link_jacobians(q.view(), &link).map_err(refused)
        })?;
        let shape = [&shape, &found.shape()[1..]].concat();
        Ok(found.into_shape_with_order(shape).expect("it has every row").into_pyarray(py))
    }

    fn torque<'py>(
        &self,
        py: Python<'py>,
        q: Given,
        velocity: Given,
        acceleration: Given,
    ) -> PyResult<Array<'py>> {
        let dof = [self.now().cell().robot().tree().dof()];
        let (v, a) =
            (Rows::new(&velocity, "velocity", &dof)?, Rows::new(&acceleration, "acceleration", &dof)?);
        let (found, shape) = self.query(py, &q, move |cell, q| {
            cell.robot().tree().torques(q.view(), v.view(), a.view()).map_err(refused)
        })?;
        Ok(found
            .into_shape_with_order([&shape[..], &dof].concat())
            .expect("it has every row")
            .into_pyarray(py))
    }

    fn collides<'py>(&self, py: Python<'py>, q: Given) -> PyResult<Array<'py, bool>> {
        self.query(py, &q, |cell, q| cell.collides(&q.values))
            .map(|(found, shape)| array(py, &shape, &[], found))
    }

    fn is_valid<'py>(&self, py: Python<'py>, q: Given) -> PyResult<Array<'py, bool>> {
        self.query(py, &q, |cell, q| cell.are_valid(&q.values))
            .map(|(found, shape)| array(py, &shape, &[], found))
    }

    fn clearance<'py>(&self, py: Python<'py>, q: Given) -> PyResult<Array<'py>> {
        self.query(py, &q, |cell, q| cell.clearances(&q.values))
            .map(|(found, shape)| array(py, &shape, &[], found))
    }

    fn contacts(&self, py: Python, q: Given, within: f64) -> PyResult<Vec<(String, String, f64)>> {
        let (pairs, _) = self.query(py, &q, move |cell, q| cell.near_pairs(&q.values, within))?;
        Ok(pairs
            .into_iter()
            .map(|NearPair { pair: [one, other], distance, .. }| (one, other, distance))
            .collect())
    }

    fn sample_valid<'py>(&self, py: Python<'py>, count: i64, seed: i128) -> PyResult<Array<'py>> {
        let (Ok(count), Ok(seed)) = (usize::try_from(count), u64::try_from(seed)) else {
            return Err(invalid(format_args!(
                "`count` and `seed` must be from 0 to 2^64 - 1, not {count} and {seed}"
            )));
        };
        let workcell = self.now();
        let dof = workcell.cell().robot().tree().dof();
        let is_serial = count <= planner::Cell::ROWS_PER_THREAD;
        let states = run(py, is_serial, move || workcell.cell().sample_valid(count, seed))?.map_err(raise)?;
        Ok(array(py, &[count], &[dof], states))
    }
}
