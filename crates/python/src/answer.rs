//! What a job or a check gave. One can be made only by running that, and is never pickled.

use std::path::PathBuf;
use std::sync::Arc;

use planner::files::{self, CheckAnswer, ExportFile, ExportFormat, LoadedRobot, Solution, part_path};
use pyo3::prelude::*;
use tasks::Record;

use crate::arrays::{Array, array};
use crate::cell::Cell;
use crate::motion::{Spline, point_arrays};
use crate::runner::Context;
use crate::threads::on_pool;
use crate::{invalid, raise};

#[allow(clippy::large_enum_variant, reason = "there is one for each task")]
pub enum Outcome {
    Job(files::Answer),
    Check(CheckAnswer),
}

#[pyclass(frozen, module = "elbowroom._core")]
pub struct Answer(Arc<Parts>);

struct Parts {
    outcome: Outcome,
    context: Arc<Context>,
    record: Record,
}

/// Status, reason, solve seconds, and the spline or the rows.
type Facts<'py> = (&'static str, Option<String>, f64, Option<Spline>, Option<Array<'py>>);

/// A path's waypoints, or the solutions of `ik`.
pub fn rows(solution: &Solution) -> Option<&[Vec<f64>]> {
    match solution {
        Solution::Path(path) => Some(path.motion.waypoints()),
        Solution::Ik(found) => Some(&found.solutions),
        _ => None,
    }
}

impl Answer {
    pub fn new(outcome: Outcome, context: Arc<Context>, record: Record) -> Self {
        Self(Arc::new(Parts { outcome, context, record }))
    }
}

impl Parts {
    fn robot(&self) -> Option<&LoadedRobot> {
        let (Outcome::Job(files::Answer { robot, .. }) | Outcome::Check(CheckAnswer { robot, .. })) =
            &self.outcome;
        robot.as_deref()
    }

    fn solved(&self) -> PyResult<(&files::Answer, &Solution)> {
        let Outcome::Job(answer) = &self.outcome else { return Err(invalid("a verdict has no motion")) };
        answer.outcome.as_ref().map(|solution| (answer, solution)).map_err(|failure| raise(failure.clone()))
    }
}

#[pymethods]
impl Answer {
    /// What is wanted of nearly every result, without making its JSON.
    fn facts<'py>(&self, py: Python<'py>) -> Facts<'py> {
        let answer = match &self.0.outcome {
            Outcome::Job(answer) => answer,
            Outcome::Check(answer) => {
                return (
                    answer.status().as_str(),
                    answer.reason(),
                    answer.solve_time.as_secs_f64(),
                    None,
                    None,
                );
            }
        };
        let solution = answer.outcome.as_ref().ok();
        let spline = solution.and_then(Solution::trajectory).map(|motion| Spline(motion.spline().clone()));
        let rows = solution.and_then(rows);
        let rows =
            rows.map(|rows| array(py, &[rows.len()], &[rows.first().map_or(0, Vec::len)], rows.concat()));
        let reason = answer.outcome.as_ref().err().map(ToString::to_string);
        (answer.status().as_str(), reason, answer.solve_time.as_secs_f64(), spline, rows)
    }

    fn joint_names(&self) -> Vec<&str> {
        self.0.robot().into_iter().flat_map(|loaded| loaded.robot.joint_names()).collect()
    }

    fn warnings(&self) -> &[String] {
        self.0.robot().map_or(&[], |loaded| &loaded.warnings)
    }

    /// As it was when the job began, if the task did not have its own.
    fn cell(&self) -> Option<Cell> {
        self.0.context.workcell.clone().map(Cell::new)
    }

    fn json(&self) -> String {
        let text = match &self.0.outcome {
            Outcome::Job(answer) => serde_json::to_string(answer),
            Outcome::Check(answer) => serde_json::to_string(answer),
        };
        text.expect("an answer has only text keys")
    }

    /// Each robot's file that stands for `path`, with its text; and what the export noticed.
    fn export(
        &self,
        py: Python,
        path: PathBuf,
        is_ros: bool,
        rate: Option<f64>,
    ) -> PyResult<(Vec<(PathBuf, String)>, Vec<String>)> {
        let (parts, format) =
            (self.0.clone(), if is_ros { ExportFormat::Yaml } else { ExportFormat::Csv(rate) });
        let (answer, solution) = self.0.solved()?;
        let (mut answer, known) = (answer.clone(), solution.notes().len());
        let (files, outcome) = on_pool(py, move |_| {
            (parts.context.runner.export(&parts.record, &mut answer, &[format]), answer.outcome)
        })?;
        let name = |ExportFile { robot, text }| {
            (robot.map_or(path.clone(), |robot| part_path(&path, None, Some(&robot))), text)
        };
        let notes = outcome.map_err(raise)?.notes()[known..].into();
        Ok((files.into_iter().flatten().map(name).collect(), notes))
    }

    /// The points for a controller, and a program's events on their clock as JSON.
    fn points<'py>(&self, py: Python<'py>) -> PyResult<([Array<'py>; 4], String)> {
        let (parts, solution) = (self.0.clone(), self.0.solved()?.1.clone());
        let export =
            on_pool(py, move |_| parts.context.runner.points(&parts.record, &solution))?.map_err(raise)?;
        Ok((point_arrays(py, export.points()), serde_json::to_string(export.events()).map_err(invalid)?))
    }

    /// The cell as a program leaves it.
    fn last_cell(&self) -> PyResult<Cell> {
        match (self.0.solved()?.1, &self.0.context.workcell) {
            (Solution::Cycle(cycle), Some(workcell)) => Ok(Cell::new(workcell.after(cycle))),
            _ => Err(invalid("only a program that was planned in a `Cell` leaves one")),
        }
    }
}
