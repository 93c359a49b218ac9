//! Keeps a run from replacing a file that it turns out to read. A batch names its robots, scenes
//! and meshes only as it streams, so this cannot be settled at the start.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use tasks::Records;

use crate::error::Error;

/// The outputs that would replace a file of unknown use.
#[derive(Default)]
pub struct Guard {
    watched: Vec<PathBuf>,
    clash: OnceLock<PathBuf>,
}

impl Guard {
    pub(super) fn watch(&mut self, output: &Path) {
        self.watched.push(output.into());
    }

    /// To be told of each file that the run reads.
    pub fn listener(self: &Arc<Self>) -> impl Fn(&Path) + Send + Sync + use<> {
        let guard = self.clone();
        move |path| guard.note_input(path)
    }

    fn note_input(&self, input: &Path) {
        if let Some(output) = self.watched.iter().find(|output| is_same_file(input, output)) {
            self.clash.get_or_init(|| output.clone());
        }
    }

    /// Fails if any input so far is also an output.
    pub fn check(&self) -> Result<(), Error> {
        self.clash.get().map_or(Ok(()), |output| Err(Error::IsInput(output.clone())))
    }
}

/// The motions that the tasks in a file read. They may be earlier results, which an output would remove
/// before any task is read, so they are looked for first. A pipe cannot be read twice, and gives none.
pub fn motion_files(tasks: &Path) -> BTreeSet<PathBuf> {
    let records = tasks.is_file().then(|| Records::open(tasks));
    records.into_iter().flatten().flat_map(|record| record.motion_files()).collect()
}

/// As [`is_same_file`], but a name that only stands for the files of several robots counts too.
pub(super) fn is_same_name(input: &Path, output: &Path) -> bool {
    let folder = |path: &Path| Path::new(".").join(path.parent()?).canonicalize().ok();
    output.is_file() && is_same_file(input, output)
        || !input.exists()
            && input.file_name() == output.file_name()
            && folder(input).is_some_and(|own| Some(own) == folder(output))
}

/// Under any spelling or link. The comparison opens both, which would disturb a named pipe.
pub fn is_same_file(input: &Path, output: &Path) -> bool {
    input.is_file() && same_file::is_same_file(input, output).unwrap_or(false)
}
