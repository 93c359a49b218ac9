//! Python's values as JSON, so that the one reader of task files judges them.

use numpy::{PyArray1, PyArrayMethods, PyUntypedArray};
use pyo3::exceptions::PyTypeError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyBytes, PyDict, PyFloat, PyInt, PyList, PyMapping, PySequence, PyString};
use serde::Serialize;

use crate::invalid;

/// The text for `value`, if it has at most `limit` bytes. A key whose value is `None` is left out.
pub fn encode(value: &Bound<PyAny>, limit: usize) -> PyResult<Vec<u8>> {
    let mut writer = Writer { text: Vec::with_capacity(512), limit };
    writer.value(value, 0)?;
    Ok(writer.text)
}

struct Writer {
    text: Vec<u8>,
    limit: usize,
}

impl Writer {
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
