//! Frame libraries.

use std::panic::resume_unwind;
use std::path::PathBuf;
use std::sync::Arc;

use planner::files::{Job, Overrides, Runner, Workcell, read_frames};
use planner::{Failure, FrameOptions, Limb, Normals, Request};
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use report::Entry;
use serde_json::json;
use tasks::unknown_name;

use crate::cell::Cell;
use crate::task::Task;
use crate::threads::on_pool;
use crate::{invalid, raise};

#[pyclass(frozen, module = "elbowroom._core")]
pub struct Frames(pub Arc<planner::FrameLibrary>);

type Progress<'a> = &'a (dyn Fn(f32) + Sync);

/// Works on a cell as it is now, with the hints that some tasks give.
fn with_hints<T: Send + 'static>(
    py: Python,
    workcell: Arc<Workcell>,
    tasks: &[PyRef<Task>],
    work: impl FnOnce(&planner::Cell, &[Request], Progress) -> Result<T, Failure> + Send + 'static,
) -> PyResult<T> {
    let records: Vec<_> = tasks.iter().map(|task| task.record.clone()).collect();
    let outcome = on_pool(py, move |stop| {
        let runner = Runner::new(Job::Plan, Overrides::default()).in_cell(workcell.clone());
        let hints = if records.is_empty() { Vec::new() } else { runner.load_hints(records.into_iter())?.1 };
        // A build has no early end of its own. Nobody is waiting by then, so it is unwound, in silence.
        work(workcell.cell(), &hints, &|_| {
            if stop.is_set() {
                resume_unwind(Box::new(()))
            }
        })
    });
    outcome?.map_err(raise)
}

#[pymethods]
impl Frames {
    #[new]
    fn new(py: Python, bytes: &[u8]) -> PyResult<Self> {
        let library = py.detach(|| planner::FrameLibrary::from_bytes(bytes));
        library.map(|library| Self(library.into())).map_err(invalid)
    }

    fn __getnewargs__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyBytes>,) {
        (self.to_bytes(py),)
    }

    fn to_bytes<'py>(&self, py: Python<'py>) -> Bound<'py, PyBytes> {
        PyBytes::new(py, &py.detach(|| self.0.to_bytes()))
    }

    #[staticmethod]
    fn load(py: Python, path: PathBuf) -> PyResult<Self> {
        py.detach(|| read_frames(&path)).map(Self).map_err(raise)
    }

    #[staticmethod]
    #[allow(clippy::too_many_arguments, reason = "they are a build's settings")]
    fn build(
        py: Python,
        cell: &Cell,
        hints: Vec<PyRef<Task>>,
        lessons: Option<usize>,
        most_frames: Option<usize>,
        normals: Option<&str>,
        fix: Option<(String, f64)>,
        seed: u64,
    ) -> PyResult<Self> {
        let (workcell, usual) = (cell.now(), FrameOptions::default());
        let names = || workcell.cell().robot().joint_names();
        let index = |(name, value): (String, f64)| {
            let unknown = || invalid(format_args!("fix: {}", unknown_name("planned joint", &name, names())));
            names().position(|known| known == name).map(|joint| (joint, value)).ok_or_else(unknown)
        };
        let options = FrameOptions {
            lessons: lessons.unwrap_or(usual.lessons),
            frames: most_frames.unwrap_or(usual.frames),
            normals: match normals {
                None => usual.normals,
                Some("pca") => Normals::Pca,
                Some("gradient") => Normals::Gradient,
                Some(other) => return Err(invalid(unknown_name("normals", other, ["pca", "gradient"]))),
            },
            fixed_joint: fix.map(index).transpose()?,
            seed,
            ..usual
        };
        with_hints(py, workcell, &hints, move |cell, hints, progress| {
            cell.build_frames(hints, &options, progress).map(Arc::new).map(Self)
        })
    }

    fn updated(&self, py: Python, cell: &Cell, hints: Vec<PyRef<Task>>) -> PyResult<Self> {
        let library = self.0.clone();
        with_hints(py, cell.now(), &hints, |cell, hints, progress| {
            cell.update_frames(library, hints, progress).map(Self)
        })
    }

    fn report(&self, py: Python, cell: &Cell, hints: Vec<PyRef<Task>>) -> PyResult<String> {
        let library = self.0.clone();
        with_hints(py, cell.now(), &hints, |cell, hints, _| Ok(Entry::of_frames(cell, library, hints).html()))
    }

    fn joint_names(&self) -> Vec<&str> {
        self.0.joint_names().collect()
    }

    /// As JSON.
    fn limbs(&self) -> String {
        let names = self.joint_names();
        let describe = |limb: &Limb| {
            json!({
                "joints": limb.joints().iter().map(|&joint| names[joint]).collect::<Vec<_>>(),
                "nodes": limb.nodes().len(),
                "edges": limb.edges().len(),
                "frames": limb.frames().len(),
                "acceptance": limb.acceptance(),
            })
        };
        self.0.limbs().iter().map(describe).collect::<serde_json::Value>().to_string()
    }
}
