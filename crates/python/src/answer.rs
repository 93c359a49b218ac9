//! What a job or a check gave. One can be made only by running that, and is never pickled.

use std::path::PathBuf;
use std::sync::Arc;

use planner::Evidence;
use planner::files::{self, CheckAnswer, ExportFile, ExportFormat, LoadedRobot, Solution, Status, part_path};
use pyo3::prelude::*;
use report::{Batch, Entry};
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

/// How a task is answered.
pub type Work = dyn Fn(&files::Runner, &Record) -> Outcome + Send + Sync;

#[pyclass(frozen, module = "elbowroom._core")]
pub struct Answer(Arc<Parts>);

struct Parts {
    outcome: Outcome,
    context: Arc<Context>,
    record: Record,
    work: Arc<Work>,
}

/// Status, reason, solve seconds, and the spline or the rows.
type Facts<'py> = (&'static str, Option<String>, f64, Option<Spline>, Option<Array<'py>>);

/// Names, and their text.
type Files = Vec<(PathBuf, String)>;

impl Answer {
    pub fn of(work: Arc<Work>, context: Arc<Context>, record: Record) -> Self {
        Self(Arc::new(Parts { outcome: work(&context.runner, &record), context, record, work }))
    }

    /// Of a batch that a GPU has answered.
    pub fn given(answer: files::Answer, context: Arc<Context>, record: Record) -> Self {
        let outcome = Outcome::Job(answer);
        let work = Arc::new(|runner: &files::Runner, record: &Record| Outcome::Job(runner.answer(record)));
        Self(Arc::new(Parts { outcome, context, record, work }))
    }
}

impl Parts {
    fn status(&self) -> Status {
        match &self.outcome {
            Outcome::Job(answer) => answer.status(),
            Outcome::Check(answer) => answer.status(),
        }
    }

    /// Gathering evidence would slow every call, so the work is done again for those that are shown.
    fn entry(&self, is_shown: bool) -> Entry {
        let work = || match &self.outcome {
            Outcome::Job(answer) if answer.origin.is_some() => {
                self.context.runner.revisit(&self.record, answer);
                None
            }
            _ => Some((self.work)(&self.context.runner, &self.record)),
        };
        let (again, evidence) = is_shown.then(|| Evidence::gather(work)).unzip();
        let entry = match (&self.outcome, again.flatten()) {
            // The motion that is shown comes from the evidence, and its file may have changed.
            (_, Some(Outcome::Check(answer))) => Entry::of_check(answer, evidence.unwrap_or_default()),
            (Outcome::Check(answer), _) => Entry::of_check(answer.clone(), Evidence::default()),
            (Outcome::Job(answer), _) => Entry::of_answer(answer.clone(), evidence.unwrap_or_default()),
        };
        entry.with_notes(self.robot().map_or(&[], |loaded| &loaded.warnings))
    }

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
        let rows = solution.and_then(Solution::rows);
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
    ) -> PyResult<(Files, Vec<String>)> {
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

    fn report(&self, py: Python) -> PyResult<String> {
        let parts = self.0.clone();
        on_pool(py, move |_| parts.entry(true).html())
    }

    /// The cell as a program leaves it.
    fn last_cell(&self) -> PyResult<Cell> {
        match (self.0.solved()?.1, &self.0.context.workcell) {
            (Solution::Cycle(cycle), Some(workcell)) => Ok(Cell::new(workcell.after(cycle))),
            _ => Err(invalid("only a program that was planned in a `Cell` leaves one")),
        }
    }
}

/// A task without a name is called by its index.
#[pyfunction]
pub fn batch_report(py: Python, answers: Vec<PyRef<Answer>>) -> PyResult<String> {
    let answers: Vec<_> = answers.iter().map(|answer| answer.0.clone()).collect();
    on_pool(py, move |_| {
        let mut page = Batch::new("Batch");
        for (index, parts) in answers.iter().enumerate() {
            let entry = parts.entry(page.could_show(parts.status()));
            let is_named = matches!(&parts.outcome, Outcome::Job(answer) if answer.name.is_some());
            page.add(if is_named { entry } else { entry.labelled(format!("task {index}")) });
        }
        page.html()
    })
}
