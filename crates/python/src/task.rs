//! The text of tasks, from Python's values or from a file.

use std::path::PathBuf;
use std::sync::Mutex;

use planner::files::Job;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict};
use serde::de::DeserializeOwned;
use tasks::{Format, Record, Records};

use crate::arrays::{Array, Given, Rows, array};
use crate::runner::JOBS;
use crate::threads::lock;
use crate::{invalid, json};

const FORMATS: [Format; 4] = [Format::Toml, Format::Yaml, Format::Json, Format::JsonLines];

/// One task, not yet parsed.
#[pyclass(frozen, module = "elbowroom._core")]
pub struct Task {
    pub record: Record,
    /// Whether it is known to have no `steps`. A grasp prepares a cover, which uses rayon.
    pub is_one_move: bool,
}

/// Reads a value as the part of a task that `T` stands for.
pub fn part<T: DeserializeOwned>(value: &Bound<PyAny>) -> PyResult<T> {
    Record::new("", Format::Json, json::encode(value, tasks::MAX_BYTES)?).parse_part().map_err(invalid)
}

type Saved<'py> = (PathBuf, Option<usize>, usize, Bound<'py, PyBytes>, Vec<(usize, Array<'py>)>);

#[pymethods]
impl Task {
    #[new]
    fn new(keys: &Bound<PyDict>) -> PyResult<Self> {
        let steps = keys.get_item(intern!(keys.py(), "steps"))?;
        Ok(Self { record: json::encode_task(keys)?, is_one_move: steps.is_none_or(|steps| steps.is_none()) })
    }

    /// The job that its keys call for; none if it cannot be read.
    fn job(&self) -> Option<&'static str> {
        let job = Job::of(&self.record.parse().ok()?);
        JOBS.iter().find(|known| known.1 == job).map(|known| known.0)
    }

    #[staticmethod]
    fn _restore(
        file: PathBuf,
        line: Option<usize>,
        format: usize,
        text: &[u8],
        arrays: Vec<(usize, Given)>,
    ) -> PyResult<Self> {
        let format = *FORMATS.get(format).ok_or_else(|| invalid("the saved task is damaged"))?;
        let restore = |(width, values): &(usize, Given)| {
            Ok(tasks::Array { width: *width, values: Rows::new(values, "the rows", &[])?.values.into() })
        };
        let arrays = arrays.iter().map(restore).collect::<PyResult<_>>()?;
        Ok(Self {
            record: Record::new(file, format, text).at_line(line).with_arrays(arrays),
            is_one_move: false,
        })
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyAny>, Saved<'py>)> {
        let (origin, (format, text)) = (self.record.origin(), self.record.text().map_err(invalid)?);
        let format = FORMATS.iter().position(|&known| known == format).expect("every format is listed");
        let save =
            |rows: &tasks::Array| (rows.width, array(py, &[rows.values.len()], &[], rows.values.to_vec()));
        let arrays = self.record.arrays().iter().map(save).collect();
        let saved = (origin.file.to_path_buf(), origin.line, format, PyBytes::new(py, text), arrays);
        Ok((py.get_type::<Self>().getattr("_restore")?, saved))
    }
}

/// The tasks of a file, read as they are asked for.
#[pyclass(frozen, module = "elbowroom._core")]
pub struct TaskFile(Mutex<Records>);

#[pymethods]
impl TaskFile {
    #[new]
    fn new(py: Python, path: PathBuf) -> Self {
        Self(Mutex::new(py.detach(|| Records::open(path))))
    }

    /// Up to `count` more.
    fn take(&self, py: Python, count: usize) -> PyResult<Vec<Task>> {
        let records: Vec<_> = py.detach(|| lock(&self.0).by_ref().take(count).collect());
        records.iter().try_for_each(|record| record.text().map(drop)).map_err(invalid)?;
        Ok(records.into_iter().map(|record| Task { record, is_one_move: false }).collect())
    }
}
