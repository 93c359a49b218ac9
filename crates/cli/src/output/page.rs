//! The `--report` of a run.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use report::{Batch, Entry};
use tempfile::NamedTempFile;

use super::existing::Existing;
use super::guard::is_same_name;
use super::{Guard, is_stream, make_room, temporary_beside};
use crate::error::Error;

/// A page that is put in place once the run is over. Dropping it leaves nothing.
pub struct Page {
    path: PathBuf,
    /// The hidden file, and the name that it is to have. A pipe has neither.
    draft: Option<(NamedTempFile, PathBuf)>,
    content: Content,
}

enum Content {
    Single(Option<Box<Entry>>),
    Batch(Batch),
}

pub(super) fn is_page(path: &Path) -> bool {
    path.extension()
        .is_some_and(|ending| ["html", "htm"].iter().any(|html| ending.eq_ignore_ascii_case(html)))
}

impl Page {
    /// As any other output: an earlier report is removed now, and another file stays under the guard.
    pub fn open(
        path: &Path,
        inputs: &[&Path],
        batch: Option<&Path>,
        guard: &mut Guard,
    ) -> Result<Self, Error> {
        if inputs.iter().any(|input| is_same_name(input, path)) {
            return Err(Error::IsInput(path.into()));
        } else if !is_page(path) {
            return Err(Error::NotHtml(path.into()));
        }
        let mut draft = None;
        if !is_stream(path) {
            let target = make_room(path, guard)?;
            let file =
                temporary_beside(&target).map_err(|cause| Error::Create { path: path.into(), cause })?;
            draft = Some((file, target));
        }
        let title = batch.map(|batch| batch.file_name().unwrap_or_default().to_string_lossy());
        let content = title.map_or(Content::Single(None), |title| Content::Batch(Batch::new(title)));
        Ok(Self { path: path.into(), draft, content })
    }

    /// As [`Self::open`], for a command that has no other output under a guard.
    pub fn alone(path: Option<&Path>, inputs: &[&Path]) -> Result<(Option<Self>, Arc<Guard>), Error> {
        let mut guard = Guard::default();
        let page = path.map(|path| Self::open(path, inputs, None, &mut guard)).transpose()?;
        Ok((page, guard.into()))
    }

    /// As [`Self::commit`], for one entry that is made only if there is a page.
    pub fn write(page: Option<Self>, entry: impl FnOnce() -> Entry) -> Result<String, Error> {
        let Some(mut page) = page else { return Ok(String::new()) };
        page.add(entry());
        page.commit()
    }

    /// Where a page goes that the user did not name: to `name` in the working folder, or to a new
    /// temporary folder if that cannot be written or holds something else.
    pub fn default_path(name: &str) -> Result<PathBuf, Error> {
        let path = PathBuf::from(name);
        let is_free =
            !is_stream(&path) && matches!(Existing::at(&path), Ok(Existing::Nothing | Existing::Results));
        if is_free && temporary_beside(&path).is_ok() {
            return Ok(path);
        }
        let folder = tempfile::Builder::new().prefix("elbowroom-").tempdir();
        Ok(folder.map_err(|cause| Error::Create { path, cause })?.keep().join(name))
    }

    pub fn add(&mut self, entry: Entry) {
        match &mut self.content {
            Content::Single(only) => *only = Some(entry.into()),
            Content::Batch(batch) => batch.add(entry),
        }
    }

    /// Writes the page, and returns the line that tells where it is.
    pub fn commit(self) -> Result<String, Error> {
        let html = match &self.content {
            Content::Single(None) => return Ok(String::new()),
            Content::Single(Some(entry)) => entry.html(),
            Content::Batch(batch) => batch.html(),
        };
        let write = || -> io::Result<()> {
            let Some((mut file, target)) = self.draft else {
                return File::options().append(true).open(&self.path)?.write_all(html.as_bytes());
            };
            file.write_all(html.as_bytes())?;
            Ok(file.persist(target).map(drop)?)
        };
        write().map_err(|cause| Error::Write { path: self.path.clone(), cause })?;
        let path = fs::canonicalize(&self.path).unwrap_or(self.path);
        Ok(format!("\nreport: {}", path.display()))
    }
}
