//! What stops a whole run, as opposed to one task.

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

/// The exit status for input that breaks a rule. Clap uses the same for bad arguments.
pub const INVALID: u8 = 2;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("--out {}: the name must end in .json, .jsonl, .csv or .yaml", .0.display())]
    Extension(PathBuf),
    #[error("--out {}: the name must end in .json or .jsonl, since this command makes no motion", .0.display())]
    OnlyJson(PathBuf),
    #[error("--out {}: these results have no timing; write .json, .jsonl, or .csv with no --rate", .0.display())]
    Untimed(PathBuf),
    #[error("--report {}: the name must end in .html", .0.display())]
    NotHtml(PathBuf),
    #[error("--rate needs an --out that ends in .csv")]
    RateWithoutCsv,
    #[error("{} holds more results than there are tasks", .0.display())]
    SpareResults(PathBuf),
    #[error("{}: this is an input of the run, and is left as it is", .0.display())]
    IsInput(PathBuf),
    #[error("--out {}: this holds a task, a robot or a scene, and is left as it is", .0.display())]
    HoldsInput(PathBuf),
    #[error("{} cannot be created: {cause}", path.display())]
    Create { path: PathBuf, cause: io::Error },
    #[error("{} cannot be written: {cause}", path.display())]
    Write { path: PathBuf, cause: io::Error },
    #[error("{} exists already; remove it, or choose another folder", .0.display())]
    Exists(PathBuf),
    #[error("{} holds no task", .0.display())]
    NoTasks(PathBuf),
    #[error(transparent)]
    Example(#[from] planner::Failure),
    #[error("--out {}: this is not a frame library, and is left as it is", .0.display())]
    NotALibrary(PathBuf),
    #[error(transparent)]
    Frames(planner::Failure),
    #[error("--device gpu is only for `ik` and timed `plan`")]
    NoKernels,
    #[error("--device gpu: {0}")]
    Gpu(#[from] planner::GpuError),
    #[error("the threads cannot be started: {0}")]
    Threads(#[from] rayon::ThreadPoolBuildError),
}

impl Error {
    pub fn exit_code(&self) -> ExitCode {
        match self {
            Self::Write { .. }
            | Self::Threads(_)
            | Self::Example(_)
            | Self::Gpu(planner::GpuError::Failed(_)) => ExitCode::FAILURE,
            _ => ExitCode::from(INVALID),
        }
    }
}
