//! From the text of a task to its answer.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use controller::Recording;
use curves::BSpline;
use tasks::{ChoiceSpec, Record, Task};

use super::frames::Libraries;
use super::numbering::Numbering;
use super::setup::{Inputs, Kept, TaskCell};
use super::{Answer, Job, OnInput, Solution, Work, Workcell, adapt, follow, invalid, pareto, request};
use crate::{Cell, Failure, FrameLibrary, Plan, Trajectory};

/// Values that replace each task's own.
#[derive(Clone, Debug, Default)]
#[allow(missing_docs)]
pub struct Overrides {
    /// A robot file, or a URDF.
    pub robot: Option<PathBuf>,
    pub seed: Option<u64>,
    pub timeout: Option<Duration>,
    /// Each of its keys replaces that of `pareto.choose`.
    pub choose: ChoiceSpec,
    /// The library that every task plans with, updated for its cell. A task for another robot is refused.
    pub frames: Option<Arc<FrameLibrary>>,
}

/// Answers tasks, from any number of threads. Each robot is prepared once and each scene, mesh and
/// cloud file is read once, so a runner does not see later changes to those files.
pub struct Runner {
    pub(super) job: Job,
    pub(super) overrides: Overrides,
    pub(super) on_input: Box<OnInput>,
    pub(super) kept: Kept,
    pub(super) workcell: Option<Arc<Workcell>>,
    pub(super) running: Option<Recording>,
    libraries: Libraries,
}

impl Runner {
    /// With nothing prepared yet.
    pub fn new(job: Job, overrides: Overrides) -> Self {
        Self {
            job,
            overrides,
            on_input: Box::new(|_| {}),
            kept: Kept::new(),
            workcell: None,
            running: None,
            libraries: Libraries::new(|| {}),
        }
    }

    /// Calls `listener` with each file that a task draws on.
    pub fn on_input(self, listener: impl Fn(&Path) + Send + Sync + 'static) -> Self {
        Self { on_input: Box::new(listener), ..self }
    }

    /// Sets [`Overrides::frames`]. `on_update` is called whenever the library has been updated for a task's cell.
    pub fn with_frames(
        mut self,
        library: Arc<FrameLibrary>,
        on_update: impl Fn() + Send + Sync + 'static,
    ) -> Self {
        (self.overrides.frames, self.libraries) = (Some(library), Libraries::new(on_update));
        self
    }

    /// Answers every task in `workcell`. A task that names a robot or a scene is then refused.
    pub fn in_cell(self, workcell: Arc<Workcell>) -> Self {
        Self { workcell: Some(workcell), ..self }
    }

    /// Takes `running` for the trajectory that any task's `start` names, and does not read that file.
    pub fn taking_over(self, running: Recording) -> Self {
        Self { running: Some(running), ..self }
    }

    /// Parses a task and answers it.
    pub fn answer(&self, record: &Record) -> Answer {
        self.answer_by(record, |task, inputs, cell| self.solve(task, inputs, cell))
    }

    pub(super) fn answer_by(
        &self,
        record: &Record,
        solve: impl FnOnce(&Task, &Inputs, &Cell) -> Result<Solution, Failure>,
    ) -> Answer {
        let mut task = match record.parse() {
            Ok(task) => task,
            Err(error) => return Answer::refused(record.name(), invalid(error)),
        };
        let _span = tracing::info_span!("task", name = task.name.as_deref()).entered();
        task.seed = self.overrides.seed.or(task.seed);
        task.timeout = self.overrides.timeout.or(task.timeout);
        task.pareto.choose = self.overrides.choose.or(task.pareto.choose);
        let inputs = self.inputs(&mut task);
        let robot = inputs.as_ref().ok().map(|inputs| inputs.robot.clone());
        let (mut began, mut notes) = (None, Vec::new());
        let outcome = inputs.and_then(|inputs| {
            let mut cell = self.cell(&mut task, &inputs, &mut began, &mut notes)?;
            if let Some(library) = &self.overrides.frames {
                // Like preparing a robot, this is shared between tasks, and is no part of their solving.
                let paused = Instant::now();
                let library = self.libraries.for_cell(library, &inputs.robot.robot, &cell);
                began = began.map(|began| began + paused.elapsed());
                cell = TaskCell::Made(Cell { frames: Some(library?), ..cell.into_owned() }.into());
            }
            Ok(solve(&task, &inputs, &cell)?.with_notes(std::mem::take(&mut notes)))
        });
        Answer {
            solve_time: began.map_or(Duration::ZERO, |began| began.elapsed()),
            name: task.name,
            seed: task.seed,
            timeout: task.timeout,
            goal_is_list: task.goal_is_list,
            robot,
            outcome,
            failure_notes: notes,
            export_events: Vec::new(),
            origin: None,
        }
    }

    /// A task's cell and what it asks of `plan`, for a caller that goes on to change them.
    pub fn load(&self, record: &Record) -> Result<(Cell, Work), Failure> {
        let task = record.parse().map_err(invalid)?;
        self.prepare(task, |task, inputs| request::plan(task, &inputs.robot, inputs.running.as_ref()))
    }

    /// A task's cell, and the request that `convert` makes of it.
    pub(super) fn prepare<R>(
        &self,
        mut task: Task,
        convert: impl FnOnce(&Task, &Inputs) -> Result<R, Failure>,
    ) -> Result<(Cell, R), Failure> {
        let inputs = self.inputs(&mut task)?;
        let mut notes = Vec::new();
        let cell = self.cell(&mut task, &inputs, &mut None, &mut notes);
        notes.iter().for_each(|note| tracing::info!("{note}"));
        Ok((cell?.into_owned(), convert(&task, &inputs)?))
    }

    /// The answer to `record` whose motion is `saved`, proven anew. A single move, to the goal at
    /// `goal_index`, is certified as it is. Anything else is solved again, and must then come out the same.
    pub fn answer_with(&self, record: &Record, saved: &BSpline, goal_index: usize) -> Answer {
        self.answer_by(record, |task, inputs, cell| {
            if self.job == Job::Plan
                && let Work::Move(request) = request::plan(task, &inputs.robot, None)?
            {
                let motion = cell.certify(&request, saved.clone())?;
                let (rejected_goals, notes) = Default::default();
                return Ok(Solution::Plan(Plan {
                    motion,
                    goal_index,
                    rejected_goals,
                    cut_short: false,
                    notes,
                }));
            }
            let is_same = |found: &Solution| found.trajectory().map(Trajectory::spline) == Some(saved);
            let differs = || Failure::NoSolution("solved again, the task gives another motion".into());
            Some(self.solve(task, inputs, cell)?).filter(is_same).ok_or_else(differs)
        })
    }

    pub(super) fn solve(&self, task: &Task, inputs: &Inputs, cell: &Cell) -> Result<Solution, Failure> {
        match self.job {
            Job::Plan | Job::Path => self.plan(task, inputs, cell),
            Job::Ik => cell.ik(&request::ik(task, &inputs.robot)?).map(Solution::Ik),
            Job::Follow => cell.follow(&follow::to_request(task, &inputs.robot)?).map(Solution::Follow),
            Job::Pareto => cell.pareto(&pareto::to_request(task, &inputs.robot)?).map(Solution::Front),
            Job::Adapt => {
                let adapted = cell.adapt(&adapt::to_request(task, inputs)?);
                adapted.map(Solution::Adapt).map_err(|failure| adapt::by_line(&inputs.taught, failure))
            }
        }
    }

    fn plan(&self, task: &Task, inputs: &Inputs, cell: &Cell) -> Result<Solution, Failure> {
        match (request::plan(task, &inputs.robot, inputs.running.as_ref())?, self.job) {
            (Work::Move(request), Job::Path) => cell.plan_path(&request).map(Solution::Path),
            (Work::Move(request), _) => cell.plan(&request).map(Solution::Plan),
            (Work::Program(_), Job::Path) => {
                Err(invalid("`steps` needs a timed trajectory, and not a path only"))
            }
            (Work::Program(program), _) => {
                let numbering = Numbering::of(task);
                let cycle = cell.plan_program(&program).map_err(|failure| numbering.failure(failure))?;
                Ok(Solution::Cycle(numbering.cycle(cycle)))
            }
        }
    }
}
