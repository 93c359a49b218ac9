//! The Python package, freshly built, and the scripts that time it.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde::de::DeserializeOwned;
use serde_json::Value;
use tempfile::TempDir;

use crate::binary::{self, parse_lines};
use crate::{python, repository};

pub struct Package(TempDir);

impl Package {
    /// None if Python could not import it.
    pub fn build() -> Result<Option<Self>> {
        let has_numpy = Command::new(python()).args(["-c", "import numpy"]).stderr(Stdio::null()).status();
        if !has_numpy.is_ok_and(|status| status.success()) {
            eprintln!("{} has no NumPy, so the Python package is not timed", python().display());
            return Ok(None);
        }
        let folder = tempfile::tempdir()?;
        lay_out(&folder.path().join("elbowroom"))?;
        Ok(Some(Self(folder)))
    }

    /// The lines that a script in `benches` prints for its orders. It begins with no sphere cover kept.
    pub fn run<T: DeserializeOwned>(self, script: &str, orders: &Value) -> Result<Vec<T>> {
        let (folder, file) = (self.0.path(), self.0.path().join("orders.json"));
        fs::write(&file, orders.to_string())?;
        let output =
            (Command::new(python()).arg("-B").arg(repository().join("benches").join(script)).arg(file))
                .env("PYTHONPATH", folder)
                .env("ELBOWROOM_CACHE", folder.join("cache"))
                .stderr(Stdio::inherit())
                .output()?;
        ensure!(output.status.success(), "{script} failed ({})", output.status);
        Ok(parse_lines(&output.stdout)?)
    }
}

/// The package as a wheel would install it.
fn lay_out(folder: &Path) -> Result<()> {
    let mut built = binary::build("elbowroom-python")?.into_iter().flat_map(|built| built.filenames);
    let library = built.find(|file| file.ends_with(format!("{DLL_PREFIX}_core{DLL_SUFFIX}")));
    fs::create_dir(folder)?;
    let extension = if cfg!(windows) { "_core.pyd" } else { "_core.abi3.so" };
    fs::copy(library.context("cargo named no library")?, folder.join(extension))?;
    for file in fs::read_dir(repository().join("crates/python/python/elbowroom"))? {
        let file = file?;
        if file.path().extension().is_some_and(|extension| extension == "py") {
            fs::copy(file.path(), folder.join(file.file_name()))?;
        }
    }
    Ok(())
}
