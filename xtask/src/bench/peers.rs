//! Times other libraries, through the scripts in `benches/peers`.

use std::ffi::{OsStr, OsString};
use std::io::ErrorKind;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};
use serde::de::DeserializeOwned;

use crate::binary::parse_lines;
use crate::{python, repository};

/// A script's exit status when its library is missing.
pub const NOT_INSTALLED: i32 = 3;

/// What is said wherever a peer was not timed in this run.
pub const RECORDED: &str = "Figures marked as recorded were not timed in this run, but on one core of an AMD EPYC \
                            (Zen 3, AVX2). On another CPU, a ratio to one of their times means little.";

pub struct Peers {
    python: Option<OsString>,
}

impl Peers {
    pub fn new(wanted: bool) -> Self {
        Self { python: wanted.then(python) }
    }

    /// The lines that a script prints, or nothing if peers are not wanted or this one is not installed.
    pub fn time<T: DeserializeOwned>(&self, script: &str, arguments: &[&OsStr]) -> Result<Option<Vec<T>>> {
        let Some(python) = &self.python else { return Ok(None) };
        let mut command = Command::new(python);
        command.arg(repository().join("benches/peers").join(script)).args(arguments).stderr(Stdio::inherit());
        let output = match command.output() {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                eprintln!("{} was not found, so {script} is not run", python.display());
                return Ok(None);
            }
            output => output.with_context(|| format!("starting {}", python.display()))?,
        };
        match output.status.code() {
            Some(0) => {
                parse_lines(&output.stdout).map(Some).with_context(|| format!("the output of {script}"))
            }
            Some(NOT_INSTALLED) => Ok(None),
            _ => bail!("{script} failed ({}); --no-peers goes on without it", output.status),
        }
    }
}

/// The built-in Panda's description, for peers to read.
pub fn panda_urdf() -> PathBuf {
    repository().join("crates/planner/assets/panda.urdf")
}
