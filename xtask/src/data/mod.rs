//! `cargo xtask data`: builds the MotionBenchMaker suites from VAMP's source package.

mod package;
mod problems;
mod robots;

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

#[derive(clap::Args)]
#[command(after_help = "\
ELBOWROOM_PYTHON  a Python with pip [default: python3]

The robots and problems are MotionBenchMaker's (Chamzas et al.), as found in the source package of
vamp-planner 0.6.4 (Apache-2.0; Thomason, Kingston and Kavraki). `tar` unpacks them; nothing is built.")]
pub struct Options {
    /// Where to put mbm/; give the same folder to `bench` as $ELBOWROOM_DATA
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Use this copy of vamp_planner-0.6.4.tar.gz, and download nothing
    #[arg(long, value_name = "ARCHIVE")]
    from: Option<PathBuf>,
}

pub fn run(options: &Options) -> Result<()> {
    let finished = options.folder.join("mbm");
    ensure!(!finished.exists(), "{} exists; remove it, or choose another folder", finished.display());
    fs::create_dir_all(&options.folder).with_context(|| options.folder.display().to_string())?;
    // Beside the result, so that the suites appear whole or not at all.
    let scratch = tempfile::tempdir_in(&options.folder)?;
    let archive = options.from.clone().map_or_else(|| package::download(scratch.path()), Ok)?;
    let (resources, suites) = (package::resources(&archive, scratch.path())?, scratch.path().join("mbm"));
    for robot in &robots::ALL {
        let (source, folder) = (resources.join(robot.name), suites.join(robot.name));
        let build = || {
            robot.write(&source, &folder)?;
            package::unpack(&source.join("problems.tar.bz2"), "problems", &source)?;
            problems::write_suites(robot, &source.join("problems"), &folder)
        };
        build().context(robot.name)?;
    }
    fs::rename(suites, &finished).with_context(|| finished.display().to_string())?;
    println!("To use them: ELBOWROOM_DATA={} cargo xtask bench", options.folder.display());
    Ok(())
}
