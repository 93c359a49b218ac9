//! CSV and ROS outputs. Each is one file, or stands for one for each robot and each line of a batch.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use planner::files::{ExportFile, ExportFormat, part_path};
use tempfile::TempPath;

use super::existing::{Existing, holds_trajectory};
use super::guard::is_same_file;
use super::{Guard, follow_links, is_stream, make_room, temporary_beside};
use crate::error::Error;

/// One `--out` that ends in `.csv` or `.yaml`.
pub(super) struct Export {
    path: PathBuf,
    pub(super) format: ExportFormat,
    /// What the run is known to read, and so none of its files may replace.
    inputs: Vec<PathBuf>,
    /// Complete files, each with the name that it is to have.
    drafts: Vec<(TempPath, PathBuf)>,
}

impl Export {
    pub(super) fn format_of(path: &Path, rate: Option<f64>) -> Option<ExportFormat> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "csv" => Some(ExportFormat::Csv(rate)),
            "yaml" | "yml" => Some(ExportFormat::Yaml),
            _ => None,
        }
    }

    pub(super) fn open(
        path: &Path,
        format: ExportFormat,
        inputs: &[&Path],
        guard: &mut Guard,
    ) -> Result<Self, Error> {
        let cannot_create = |cause| Error::Create { path: path.into(), cause };
        remove_parts(path, inputs).map_err(cannot_create)?;
        if !is_stream(path) {
            // Whether the folder can be written to is best known before the work.
            temporary_beside(&make_room(path, guard)?).map_err(cannot_create)?;
        }
        Ok(Self {
            path: path.into(),
            format,
            inputs: inputs.iter().map(PathBuf::from).collect(),
            drafts: Vec::new(),
        })
    }

    /// Takes one task's files. `line` is its place in a batch.
    pub(super) fn write(&mut self, line: Option<usize>, files: &[ExportFile]) -> Result<(), Error> {
        for ExportFile { robot, text } in files {
            let path = part_path(&self.path, line, robot.as_deref());
            let path = if line.is_none() && robot.is_none() { self.path.clone() } else { path };
            if path.is_file() && self.inputs.iter().any(|input| is_same_file(input, &path)) {
                return Err(Error::IsInput(path));
            }
            // The user did not name this file, so only an earlier export may be replaced.
            if path != self.path && !matches!(Existing::at(&path), Ok(Existing::Nothing | Existing::Results))
            {
                return Err(Error::Exists(path));
            }
            self.draft(&path, text).map_err(|cause| Error::Write { path, cause })?;
        }
        Ok(())
    }

    fn draft(&mut self, path: &Path, text: &str) -> io::Result<()> {
        if is_stream(path) {
            return File::options().append(true).open(path)?.write_all(text.as_bytes());
        }
        let mut draft = temporary_beside(&follow_links(path))?;
        draft.write_all(text.as_bytes())?;
        self.drafts.push((draft.into_temp_path(), path.into()));
        Ok(())
    }

    /// Puts the files in place, and returns those that stand in for the one that was named.
    pub(super) fn commit(self) -> Result<Vec<PathBuf>, Error> {
        let Self { path, drafts, .. } = self;
        let parts: Vec<_> = drafts.iter().map(|draft| draft.1.clone()).filter(|part| *part != path).collect();
        let place = || {
            // Our own earlier export is already gone. Of other files, only a trajectory could be run by mistake.
            if drafts.len() == parts.len() && !is_stream(&path) && holds_trajectory(&path) {
                remove(&follow_links(&path))?;
            }
            // The list comes first, so that not even a killed run leaves a file that the next cannot find.
            if !parts.is_empty() {
                let names = parts.iter().map(|part| part.file_name().unwrap_or_default().to_string_lossy());
                fs::write(list_of_parts(&path), serde_json::to_vec(&names.collect::<Vec<_>>())?)?;
            }
            for part in &parts {
                remove(&follow_links(part))?;
            }
            drafts.into_iter().try_for_each(|(draft, name)| {
                let target = follow_links(&name);
                // Robots' names may differ only in what a file's name cannot show.
                Ok(if name == path { draft.persist(target) } else { draft.persist_noclobber(target) }?)
            })
        };
        match place() {
            Ok(()) => Ok(parts),
            Err(cause) => {
                // One robot must not be left with a motion that was proven only beside another's.
                let _ = remove_parts(&path, &[]);
                Err(Error::Write { path, cause })
            }
        }
    }
}

/// A hidden file with the names of the files that stand in for `path`.
fn list_of_parts(path: &Path) -> PathBuf {
    let mut name = std::ffi::OsString::from(".elbowroom-");
    name.extend([path.file_name().unwrap_or_default(), ".list".as_ref()]);
    path.with_file_name(name)
}

/// Removes the files that an earlier run wrote for `path`, if they are still exports, and their list.
pub(super) fn remove_parts(path: &Path, inputs: &[&Path]) -> io::Result<()> {
    let list = list_of_parts(path);
    let Ok(text) = fs::read(&list) else { return Ok(()) };
    let stem = format!("{}.", path.file_stem().unwrap_or_default().display());
    for name in serde_json::from_slice::<Vec<String>>(&text).unwrap_or_default() {
        let part = path.with_file_name(&name);
        let is_ours = name.starts_with(&stem) && !name.contains(std::path::is_separator) && part.is_file();
        if is_ours
            && matches!(Existing::at(&part)?, Existing::Results)
            && !inputs.iter().any(|input| is_same_file(input, &part))
        {
            remove(&follow_links(&part))?;
        }
    }
    remove(&list)
}

fn remove(path: &Path) -> io::Result<()> {
    fs::remove_file(path)
        .or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) })
}
