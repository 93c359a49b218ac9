//! Rows of numbers that go with a task's text, and so need neither be written as text nor fit its limit.

use std::path::Path;
use std::sync::Arc;

use crate::{DemonstrationSpec, Error, Origin, Task, Vectors};

/// No file's name has this.
const MARK: char = '\0';

/// The rows of a `demonstration`, or of the `points` or directions of `follow`.
#[derive(Clone, Debug, PartialEq)]
pub struct Array {
    /// How many numbers each row has.
    pub width: usize,
    /// Row after row.
    pub values: Arc<[f64]>,
}

impl Array {
    /// What the text has in place of a file's name, for the array at this index of
    /// [`Record::with_arrays`](crate::Record::with_arrays).
    pub fn stand_in(index: usize) -> String {
        format!("{MARK}{index}")
    }

    fn check(&self, width: usize, key: &str, origin: &Origin) -> Result<&Self, Error> {
        let fault = |key, message| Err(Error { origin: origin.clone(), key: Some(key), message });
        if self.width != width || width == 0 || !self.values.len().is_multiple_of(width) {
            return fault(format!("{key}[0]"), format!("expected {width} numbers, found {}", self.width));
        }
        let Some(index) = self.values.iter().position(|value| !value.is_finite()) else { return Ok(self) };
        let key = format!("{key}[{}][{}]", index / width, index % width);
        fault(key, format!("expected a finite number, found {}", self.values[index]))
    }
}

/// Puts each array where the task names it.
pub(crate) fn fill_in(task: &mut Task, arrays: &[Array], origin: &Origin) -> Result<(), Error> {
    let named = |path: &Path| arrays.get(path.to_str()?.strip_prefix(MARK)?.parse::<usize>().ok()?);
    let count = task.demonstrations.len();
    for (index, spec) in task.demonstrations.iter_mut().enumerate() {
        if let DemonstrationSpec::File(path) = spec
            && let Some(array) = named(path)
        {
            let key = if count == 1 { "demonstration".into() } else { format!("demonstration[{index}]") };
            *spec = DemonstrationSpec::Array(array.check(array.width, &key, origin)?.clone());
        }
    }
    let keys = ["follow.points", "follow.directions", "follow.side_directions"];
    for (vectors, key) in task.follow.iter_mut().flat_map(|spec| spec.vectors_mut()).zip(keys) {
        if let Vectors::File(path) = vectors
            && let Some(array) = named(path)
        {
            *vectors = Vectors::Rows(array.check(3, key, origin)?.values.as_chunks().0.into());
        }
    }
    Ok(())
}
