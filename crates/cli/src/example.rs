//! `elbowroom example`: a task file to start from.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use planner::files::Example;

use crate::error::Error;
use crate::output::temporary_beside;
use crate::tell;

/// Writes the example's task into `folder`, unless a file of that name is there.
pub fn write(example: &Example, folder: &Path) -> Result<(), Error> {
    let path = folder.join(example.file_name());
    let mut file = fs::create_dir_all(folder)
        .and_then(|()| temporary_beside(&path))
        .map_err(|cause| Error::Create { path: path.clone(), cause })?;
    file.write_all(example.task.as_bytes()).and_then(|()| Ok(file.persist_noclobber(&path)?)).map_err(
        |cause| match cause.kind() {
            ErrorKind::AlreadyExists => Error::Exists(path.clone()),
            _ => Error::Write { path: path.clone(), cause },
        },
    )?;
    let path = path.display();
    tell(
        io::stdout(),
        format_args!("Wrote {path}. Plan it with:\n  elbowroom plan {path} --out result.json"),
    );
    Ok(())
}
