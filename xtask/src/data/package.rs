//! Gets VAMP's source package, and unpacks its data.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::python;

const REQUIREMENT: &str =
    "vamp-planner==0.6.4 --hash=sha256:d3150c6b67ff941af9ad56480b31d3fb73b12211ea21dc684f7737b059f6daba";
/// The archive's name, and that of the one folder in it.
const STEM: &str = "vamp_planner-0.6.4";

/// Returns the archive, in `folder`.
///
/// pip checks the hash, and then has scikit-build-core read the package's metadata from its `pyproject.toml`.
/// That compiles nothing. `--no-binary` names this package alone, or else pip would build its build tools.
pub fn download(folder: &Path) -> Result<PathBuf> {
    let requirements = folder.join("requirements.txt");
    fs::write(&requirements, REQUIREMENT)?;
    let mut pip = Command::new(python());
    pip.args(["-m", "pip", "download", "--no-deps", "--no-binary", "vamp-planner", "--requirement"]);
    finish(pip.arg(requirements).arg("--dest").arg(folder))
        .context("downloading vamp-planner; --from takes a copy instead")?;
    Ok(folder.join(format!("{STEM}.tar.gz")))
}

/// Unpacks the robots and problems under `folder`, and returns the folder that has one folder for each robot.
pub fn resources(archive: &Path, folder: &Path) -> Result<PathBuf> {
    let member = format!("{STEM}/resources");
    unpack(archive, &member, folder)?;
    Ok(folder.join(member))
}

pub fn unpack(archive: &Path, member: &str, folder: &Path) -> Result<()> {
    finish(Command::new("tar").arg("-xf").arg(archive).arg("-C").arg(folder).arg(member))
        .with_context(|| format!("unpacking {member} from {}", archive.display()))
}

fn finish(command: &mut Command) -> Result<()> {
    let program = command.get_program().display().to_string();
    let status = command.status().with_context(|| format!("starting {program}"))?;
    ensure!(status.success(), "{program} failed ({status})");
    Ok(())
}
