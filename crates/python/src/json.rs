//! Python's values as JSON, so that the one reader of task files judges them.

use numpy::{PyArray1, PyArrayDescrMethods, PyArrayMethods, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::exceptions::PyTypeError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyBytes, PyDict, PyFloat, PyInt, PyList, PyMapping, PySequence, PyString};
use serde::Serialize;
use tasks::{Array, Format, Record};

use crate::arrays::Rows;
use crate::invalid;

/// The keys of a task that may have very many rows, each with its depth.
const ROW_KEYS: [(usize, &str); 4] =
    [(0, "demonstration"), (1, "points"), (1, "directions"), (1, "side_directions")];

/// The text for `value`, if it has at most `limit` bytes. A key whose value is `None` is left out.
pub fn encode(value: &Bound<PyAny>, limit: usize) -> PyResult<Vec<u8>> {
    Ok(Writer::of(value, limit, &[])?.text)
}

/// As [`encode`], for a task. Its arrays of many rows go beside the text.
pub fn encode_task(keys: &Bound<PyAny>) -> PyResult<Record> {
    let Writer { text, arrays, .. } = Writer::of(keys, tasks::MAX_BYTES, &ROW_KEYS)?;
    Ok(Record::new("", Format::Json, text).with_arrays(arrays))
}

struct Writer {
    text: Vec<u8>,
    limit: usize,
    row_keys: &'static [(usize, &'static str)],
    /// Whether the value being written is under one of those.
    is_in_rows: bool,
    arrays: Vec<Array>,
}

impl Writer {
    fn of(value: &Bound<PyAny>, limit: usize, row_keys: &'static [(usize, &'static str)]) -> PyResult<Self> {
        let mut writer =
            Self { text: Vec::with_capacity(512), limit, row_keys, is_in_rows: false, arrays: Vec::new() };
        writer.value(value, 0).map(|()| writer)
    }

    fn value(&mut self, value: &Bound<PyAny>, depth: usize) -> PyResult<()> {
        let py = value.py();
        if depth > tasks::MAX_DEPTH {
            return Err(invalid(format_args!("values are nested more than {} deep", tasks::MAX_DEPTH)));
        }
        if let Ok(number) = value.cast::<PyFloat>() {
            self.number(number.value())
        } else if let Ok(text) = value.cast::<PyString>() {
            self.scalar(text.to_str()?)
        } else if value.is_none() {
            self.scalar(())
        } else if let Ok(truth) = value.cast::<PyBool>() {
            self.scalar(truth.is_true())
        } else if value.is_instance_of::<PyInt>() {
            match value.extract::<i128>() {
                Ok(whole) => self.scalar(whole),
                Err(_) => Err(invalid("a whole number is too large")),
            }
        } else if let Ok(list) = value.cast::<PyList>() {
            self.list(list.iter(), |writer, item| writer.value(&item, depth + 1))
        } else if let Ok(table) = value.cast::<PyDict>() {
            // A copy, since Python code that runs meanwhile may change the original.
            self.table(table.copy()?.iter(), depth)
        } else if value.is_exact_instance_of::<PyUntypedArray>()
            && let Ok(row) = value.cast::<PyArray1<f64>>()
            && let Ok(row) = row.to_vec()
        {
            self.list(row.into_iter(), Self::number)
        } else if self.is_in_rows
            && let Ok(rows) = value.cast_exact::<PyUntypedArray>()
            && let &[_, width] = rows.shape()
            && !rows.is_empty()
            && b"fiu".contains(&rows.dtype().kind())
        {
            let values = Rows::new(&value.extract()?, "the rows", &[width])?.values.into();
            self.arrays.push(Array { width, values });
            self.scalar(Array::stand_in(self.arrays.len() - 1))
        } else if let Some(to_list) = value.getattr_opt(intern!(py, "tolist"))? {
            // NumPy's other arrays and its scalars, and the tensors of most other libraries.
            self.value(&to_list.call0()?, depth + 1)
        } else if let Ok(table) = value.cast::<PyMapping>() {
            self.table(table.items()?.extract::<Vec<_>>()?.into_iter(), depth)
        } else if let Some(to_path) = value.getattr_opt(intern!(py, "__fspath__"))? {
            self.value(&to_path.call0()?, depth + 1)
        } else if value.cast::<PySequence>().is_ok() && !value.is_instance_of::<PyBytes>() {
            self.list(value.try_iter()?, |writer, item| writer.value(&item?, depth + 1))
        } else {
            let kind = value.get_type().name()?;
            Err(PyTypeError::new_err(format!(
                "expected a number, text, a list, an array or a dict, not `{kind}`"
            )))
        }
    }

    fn scalar(&mut self, value: impl Serialize) -> PyResult<()> {
        serde_json::to_writer(&mut self.text, &value).map_err(invalid)?;
        self.check_size()
    }

    fn check_size(&self) -> PyResult<()> {
        if self.text.len() > self.limit {
            return Err(invalid(format_args!(
                "as JSON, the input is over the limit of {} MiB",
                self.limit >> 20
            )));
        }
        Ok(())
    }

    /// JSON has no NaN or infinity. As text, they are refused by the reader, which names their key.
    fn number(&mut self, value: f64) -> PyResult<()> {
        if value.is_finite() { self.scalar(value) } else { self.scalar(value.to_string()) }
    }

    fn list<T>(
        &mut self,
        items: impl Iterator<Item = T>,
        write: impl Fn(&mut Self, T) -> PyResult<()>,
    ) -> PyResult<()> {
        self.between(*b"[]", items, write)
    }

    fn table<'py>(
        &mut self,
        entries: impl Iterator<Item = (Bound<'py, PyAny>, Bound<'py, PyAny>)>,
        depth: usize,
    ) -> PyResult<()> {
        self.between(*b"{}", entries.filter(|(_, value)| !value.is_none()), |writer, (key, value)| {
            let Ok(key) = key.cast::<PyString>() else {
                return Err(PyTypeError::new_err(format!("a key must be text, not {}", key.repr()?)));
            };
            writer.scalar(key.to_str()?)?;
            writer.text.push(b':');
            writer.is_in_rows = writer.row_keys.contains(&(depth, key.to_str()?));
            writer.value(&value, depth + 1)
        })
    }

    fn between<T>(
        &mut self,
        [open, close]: [u8; 2],
        items: impl Iterator<Item = T>,
        write: impl Fn(&mut Self, T) -> PyResult<()>,
    ) -> PyResult<()> {
        self.text.push(open);
        for (index, item) in items.enumerate() {
            self.text.extend((index > 0).then_some(b','));
            write(self, item)?;
        }
        self.text.push(close);
        self.check_size()
    }
}
