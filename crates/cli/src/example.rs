//! `elbowroom example`: a task file to start from.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use planner::files::Example;

use crate::error::Error;
use crate::output::temporary_beside;
use crate::tell;

/// Writes the example's files into `folder`, unless a file with one of their names is there.
pub fn write(example: &Example, folder: &Path) -> Result<(), Error> {
    let files: Vec<_> = example.files().into_iter().map(|(name, text)| (folder.join(name), text)).collect();
    if let Some((path, _)) = files.iter().find(|(path, _)| path.exists()) {
        return Err(Error::Exists(path.clone()));
    }
    for (path, text) in &files {
        let mut file = fs::create_dir_all(folder)
            .and_then(|()| temporary_beside(path))
            .map_err(|cause| Error::Create { path: path.clone(), cause })?;
        file.write_all(text.as_bytes()).and_then(|()| Ok(file.persist_noclobber(path)?)).map_err(
            |cause| match cause.kind() {
                ErrorKind::AlreadyExists => Error::Exists(path.clone()),
                _ => Error::Write { path: path.clone(), cause },
            },
        )?;
    }
    let names: Vec<_> = files.iter().map(|(path, _)| path.display().to_string()).collect();
    let (path, names) = (&names[0], names.join(" and "));
    let command = example.job().command();
    tell(
        io::stdout(),
        format_args!("Wrote {names}. Plan it with:\n  elbowroom {command} {path} --out result.json"),
    );
    Ok(())
}
