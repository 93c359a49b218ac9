//! `elbowroom._core`: Python's values to the planner's and back, and the threads that the work runs on.
//! The public classes, with their docstrings, are in `python/elbowroom`.

mod answer;
mod arrays;
mod cell;
mod device;
mod frames;
mod json;
mod motion;
mod runner;
mod shard;
mod task;
mod threads;

use std::fmt::Display;

use planner::Failure;
use planner::files::Example;
use pyo3::prelude::*;

pyo3::import_exception!(elbowroom._errors, InvalidInput);
pyo3::import_exception!(elbowroom._errors, NoSolution);

fn raise(failure: Failure) -> PyErr {
    match failure {
        Failure::Invalid(_) => InvalidInput::new_err(failure.to_string()),
        Failure::NoSolution(_) => NoSolution::new_err(failure.to_string()),
    }
}

fn invalid(reason: impl Display) -> PyErr {
    InvalidInput::new_err(reason.to_string())
}

#[pyfunction]
fn example_files(name: &str) -> PyResult<Vec<(String, String)>> {
    Example::named(name).map(Example::files).map_err(raise)
}

#[pyfunction]
fn task_schema() -> String {
    tasks::json_schema()
}

#[pymodule]
mod _core {
    #[pymodule_export]
    use super::{
        answer::{Answer, batch_report},
        arrays::{matrices_to_poses, poses_to_matrices},
        cell::Cell,
        example_files,
        frames::Frames,
        motion::Spline,
        runner::Runner,
        task::{Task, TaskFile},
        task_schema,
        threads::set_threads,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pymodule_init]
    fn init(_module: &pyo3::Bound<pyo3::types::PyModule>) -> pyo3::PyResult<()> {
        planner::files::keep_covers_in(planner::files::usual_cover_folder());
        Ok(())
    }
}
