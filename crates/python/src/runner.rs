//! Answers tasks: one, many at once, or a shard's worth.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use planner::files::{self, Job, Overrides, Workcell};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use rayon::prelude::*;
use tasks::Record;

use crate::answer::{Answer, Outcome};
use crate::cell::Cell;
use crate::motion::{self, Spline, Submitted};
use crate::shard::{self, Row};
use crate::task::{Task, part};
use crate::threads::{lock, on_pool, run};
use crate::{device, invalid};

pub const JOBS: [(&str, Job); 6] = [
    ("plan", Job::Plan),
    ("path", Job::Path),
    ("ik", Job::Ik),
    ("follow", Job::Follow),
    ("pareto", Job::Pareto),
    ("adapt", Job::Adapt),
];

/// A job, with what its tasks share. Its answers keep it, for their exports and reports.
pub struct Context {
    pub runner: files::Runner,
    pub workcell: Option<Arc<Workcell>>,
    /// Whether a task of one move uses no rayon: nothing has to be prepared, and the search is on one thread.
    is_serial: bool,
}

fn solve(runner: &files::Runner, record: &Record) -> Outcome {
    Outcome::Job(runner.answer(record))
}

#[pyclass(frozen, module = "elbowroom._core")]
pub struct Runner {
    job: Job,
    context: Arc<Context>,
    inputs: Arc<Mutex<Vec<PathBuf>>>,
}

impl Runner {
    /// Works on each task on the pool. After Ctrl-C, no more are begun.
    fn each<T: Send + 'static>(
        &self,
        py: Python,
        tasks: Vec<PyRef<Task>>,
        work: impl Fn(&Arc<Context>, Record) -> T + Send + Sync + 'static,
    ) -> PyResult<Vec<T>> {
        let records: Vec<_> = tasks.iter().map(|task| task.record.clone()).collect();
        let context = self.context.clone();
        on_pool(py, move |stop| {
            let attempt = |record| (!stop.is_set()).then(|| stop.ending(|| work(&context, record)));
            records.into_par_iter().with_max_len(1).map(attempt).collect::<Option<_>>().unwrap_or_default()
        })
    }

    fn one(
        &self,
        py: Python,
        (task, is_small): (&Task, bool),
        work: impl Fn(&files::Runner, &Record) -> Outcome + Send + Sync + 'static,
    ) -> PyResult<Answer> {
        let (context, record) = (self.context.clone(), task.record.clone());
        run(py, context.is_serial && task.is_one_move && is_small, move || {
            Answer::of(Arc::new(work), context, record)
        })
    }
}

#[pymethods]
impl Runner {
    #[new]
    #[allow(clippy::too_many_arguments, reason = "most are keywords")]
    #[pyo3(signature = (job, cell, running = None, *, robot = None, seed = None, timeout = None, choose = None, notes_inputs = false))]
    fn new(
        job: &str,
        cell: Option<&Cell>,
        running: Option<(Bound<PyAny>, Option<Vec<String>>)>,
        robot: Option<PathBuf>,
        seed: Option<i128>,
        timeout: Option<f64>,
        choose: Option<Bound<PyAny>>,
        notes_inputs: bool,
    ) -> PyResult<Self> {
        let unknown = || invalid(tasks::unknown_name("job", job, JOBS.map(|known| known.0)));
        let (_, job) = JOBS.into_iter().find(|known| known.0 == job).ok_or_else(unknown)?;
        let seed = seed.map(|seed| {
            u64::try_from(seed)
                .map_err(|_| invalid(format_args!("`seed` must be from 0 to 2^64 - 1, not {seed}")))
        });
        let timeout = timeout.map(tasks::timeout_from_seconds).transpose().map_err(invalid)?;
        let choose = choose.as_ref().map(part).transpose()?.unwrap_or_default();
        let mut runner = files::Runner::new(
            job,
            Overrides { robot, seed: seed.transpose()?, timeout, choose, frames: None },
        );
        let (workcell, inputs) = (cell.map(Cell::now), Arc::<Mutex<Vec<_>>>::default());
        if let Some(workcell) = &workcell {
            runner = runner.in_cell(workcell.clone());
        }
        if let Some((motion, joint_names)) = running {
            runner = runner.taking_over(motion::recording(&motion, joint_names)?);
        }
        if notes_inputs {
            let inputs = inputs.clone();
            runner = runner.on_input(move |path| lock(&inputs).push(path.into()));
        }
        let is_serial = workcell.is_some() && matches!(job, Job::Plan | Job::Path | Job::Ik | Job::Adapt);
        Ok(Self { job, context: Arc::new(Context { runner, workcell, is_serial }), inputs })
    }

    fn answer(&self, py: Python, task: &Task) -> PyResult<Answer> {
        self.one(py, (task, true), solve)
    }

    fn answer_with(&self, py: Python, task: &Task, saved: &Spline, goal_index: usize) -> PyResult<Answer> {
        let saved = saved.0.clone();
        self.one(py, (task, true), move |runner, record| {
            Outcome::Job(runner.answer_with(record, &saved, goal_index))
        })
    }

    /// Chooses from the front of `saved`, which is a result as a dict, or a list of one file.
    fn choose_again(&self, py: Python, task: &Task, saved: &Bound<PyAny>) -> PyResult<Answer> {
        let saved = Submitted::new(saved, None)?;
        self.one(py, (task, false), move |runner, record| {
            Outcome::Job(runner.choose_again(record, saved.submission()))
        })
    }

    fn answer_all(&self, py: Python, tasks: Vec<PyRef<Task>>) -> PyResult<Vec<Answer>> {
        self.each(py, tasks, |context, record| Answer::of(Arc::new(solve), context.clone(), record))
    }

    /// The answers, what to warn of, and why the device failed, if it did.
    fn answer_on_gpu(
        &self,
        py: Python,
        tasks: Vec<PyRef<Task>>,
    ) -> PyResult<(Vec<Answer>, Vec<String>, Option<String>)> {
        if !self.job.runs_on_gpu() {
            return Err(invalid("the device \"gpu\" is only for \"ik\" and \"plan\""));
        }
        let (gpu, context) = (device::gpu(py)?, self.context.clone());
        let warning = gpu
            .is_emulated()
            .then(|| format!("`{}` only emulates a GPU, and is slower than the CPU", gpu.name()));
        let records: Vec<_> = tasks.iter().map(|task| task.record.clone()).collect();
        let (answers, fault) = on_pool(py, move |_| {
            let (answers, fault) = context.runner.answer_on(&gpu, &records);
            let given = |(answer, record)| Answer::given(answer, context.clone(), record);
            (answers.into_iter().zip(records).map(given).collect(), fault)
        })?;
        if fault.is_some() {
            device::forget(py);
        }
        Ok((answers, warning.into_iter().collect(), fault.map(|fault| fault.to_string())))
    }

    fn check(
        &self,
        py: Python,
        task: &Task,
        motion: &Bound<PyAny>,
        joint_names: Option<Vec<String>>,
        from_time: Option<f64>,
    ) -> PyResult<Answer> {
        let motion = Submitted::new(motion, joint_names)?;
        self.one(py, (task, motion.is_small()), move |runner, record| {
            Outcome::Check(runner.check(record, motion.submission(), from_time))
        })
    }

    /// The columns, and the robots' warnings.
    fn shard<'py>(
        &self,
        py: Python<'py>,
        tasks: Vec<PyRef<Task>>,
    ) -> PyResult<(Bound<'py, PyDict>, Vec<String>)> {
        let rows =
            self.each(py, tasks, |context, record| Row::new(&record, &context.runner.answer(&record)))?;
        let warnings: BTreeSet<_> =
            rows.iter().flat_map(|row| &row.robot).flat_map(|loaded| &loaded.warnings).collect();
        Ok((shard::columns(py, &rows)?, warnings.into_iter().cloned().collect()))
    }

    /// The files that have been read since it was last asked.
    fn take_inputs(&self) -> Vec<PathBuf> {
        std::mem::take(&mut lock(&self.inputs))
    }
}
