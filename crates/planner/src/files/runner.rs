//! From the text of a task to its answer.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use controller::Recording;
use curves::BSpline;
use tasks::{ChoiceSpec, MotionRequest, Record, RobotState, Robots, SceneSpec, Source, Task};

use super::adapt::{self, Taught};
use super::cache::{Cache, on_own_pool};
use super::cloud::Seen;
use super::frames::Libraries;
use super::moveit::{self, Adjustments, Frames};
use super::numbering::Numbering;
use super::robot::RobotFiles;
use super::scene::Shapes;
use super::{
    Answer, Job, LoadedRobot, OnInput, Solution, Work, Workcell, follow, invalid, invalid_at, pareto,
    request, takeover,
};
use crate::limits::check_values;
use crate::{Cell, Failure, FrameLibrary, Plan, Trajectory};

type Shared<T> = Result<Arc<T>, Failure>;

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
    overrides: Overrides,
    on_input: Box<OnInput>,
    robot_files: Cache<Source<Robots>, Shared<RobotFiles>>,
    robots: Cache<(Source<Robots>, Adjustments), Shared<LoadedRobot>>,
    scenes: Cache<PathBuf, Shared<SceneSpec>>,
    shapes: Shapes,
    pub(super) workcell: Option<Arc<Workcell>>,
    running: Option<Recording>,
    libraries: Libraries,
}

/// What a task names, read and prepared. Its robot is kept even if its scene is refused.
pub(super) struct Inputs {
    pub(super) robot: Arc<LoadedRobot>,
    scene: Shared<SceneSpec>,
    request: Option<MotionRequest>,
    /// The trajectory that the start is taken from.
    pub(super) running: Option<BSpline>,
    pub(super) taught: Vec<Taught>,
    /// Where the motion begins, if its waypoints or its demonstration say so and `start` does not.
    first: Option<Vec<f64>>,
    state: RobotState,
    notes: Vec<String>,
    /// Where the robot is now, if that is not the task's start.
    pub(super) now: Option<Seen>,
}

impl Inputs {
    /// With no scene, and nothing else read yet.
    fn of(robot: Arc<LoadedRobot>) -> Self {
        let (request, running, taught, first, state, notes, now) = Default::default();
        Self { robot, scene: Ok(Arc::default()), request, running, taught, first, state, notes, now }
    }
}

impl Runner {
    /// With nothing prepared yet.
    pub fn new(job: Job, overrides: Overrides) -> Self {
        Self {
            job,
            overrides,
            on_input: Box::new(|_| {}),
            robot_files: Cache::new(),
            robots: Cache::new(),
            scenes: Cache::new(),
            shapes: Shapes::new(),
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

    /// Answers a task that is already parsed.
    pub fn answer_task(&self, task: Task) -> Answer {
        self.answer_task_by(task, |task, inputs, cell| self.solve(task, inputs, cell))
    }

    pub(super) fn answer_by(
        &self,
        record: &Record,
        solve: impl FnOnce(&Task, &Inputs, &Cell) -> Result<Solution, Failure>,
    ) -> Answer {
        match record.parse() {
            Ok(task) => self.answer_task_by(task, solve),
            Err(error) => Answer::refused(record.name(), invalid(error)),
        }
    }

    fn answer_task_by(
        &self,
        mut task: Task,
        solve: impl FnOnce(&Task, &Inputs, &Cell) -> Result<Solution, Failure>,
    ) -> Answer {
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
                cell.to_mut().frames = Some(library?);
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

    /// Reads the task's files. A request's start and goals become the task's.
    pub(super) fn inputs(&self, task: &mut Task) -> Result<Inputs, Failure> {
        let mut inputs = match &self.workcell {
            Some(workcell) => Inputs::of(workcell.robot_for(task)?),
            None => self.cell_inputs(task)?,
        };
        follow::read_files(task, &self.on_input)?;
        let (robot, notes) = (&inputs.robot, &mut inputs.notes);
        inputs.running = takeover::absorb(task, &robot.robot, self.running.as_ref(), &self.on_input)?;
        let waypoint = pareto::read_file(task, robot, &self.on_input, notes)?;
        inputs.taught = adapt::read(task, &robot.robot, &self.on_input, notes)?;
        inputs.first = match &inputs.taught[..] {
            [only] => only.demonstration.positions.get(..robot.robot.dof()).map(Into::into),
            _ => waypoint.and_then(|state| robot.joint_values(&state, None).ok()),
        };
        Ok(inputs)
    }

    /// Reads the files of the task's robot, scene and request.
    fn cell_inputs(&self, task: &mut Task) -> Result<Inputs, Failure> {
        let scene = self.scene(task.scene.take());
        let request = task.request.as_ref().inspect(|path| (self.on_input)(path)).map(MotionRequest::read);
        let source = self.overrides.robot.clone().map(Source::File).or(task.robot.take());
        let source = source.ok_or_else(|| invalid("the task has no `robot`"))?;
        let read = || on_own_pool(|| RobotFiles::read(&source, &self.on_input)).map(Arc::new);
        let files = self.robot_files.get(&source, read)?;
        let request = request.transpose().map_err(invalid)?;

        let empty = SceneSpec::default();
        let context = &scene.as_deref().unwrap_or(&empty).context;
        let mut notes = context.warnings.clone();
        notes.extend(request.iter().flat_map(|request| request.held.context.warnings.clone()));
        let (adjustments, state) = moveit::absorb(task, &files.robots, context, request.as_ref(), &mut notes)
            .map_err(invalid_at("robot"))?;
        let key = (source, adjustments);
        let robot = self.robots.get(&key, || on_own_pool(|| files.prepare(&key.1)).map(Arc::new))?;
        Ok(Inputs { scene, request, state, notes, ..Inputs::of(robot) })
    }

    /// Sets up the scene, and puts the task's goals in the world frame. It adds the notes so far, and
    /// sets `began` once the last file is read.
    pub(super) fn cell(
        &self,
        task: &mut Task,
        inputs: &Inputs,
        began: &mut Option<Instant>,
        notes: &mut Vec<String>,
    ) -> Result<Cow<'_, Cell>, Failure> {
        notes.extend_from_slice(&inputs.notes);
        if let Some(workcell) = &self.workcell {
            *began = Some(Instant::now());
            crate::evidence::note(|evidence| {
                evidence.start = usable_start(task, inputs).ok().flatten();
                evidence.cell = Some(workcell.cell().clone());
            });
            return Ok(Cow::Borrowed(workcell.cell()));
        }
        let spec = inputs.scene.clone()?;
        let held = inputs.request.iter().flat_map(|request| &request.held.objects);
        // What a request's start holds replaces the scene's object of that name.
        let kept = spec.objects.iter().filter(|object| held.clone().all(|held| held.name != object.name));
        let objects =
            self.shapes.read(kept.chain(held.clone()), &self.on_input, notes).map_err(invalid_at("scene"))?;

        *began = Some(Instant::now());
        let frames = Frames { scene: &spec.context, robot: Some(&inputs.robot) };
        frames.check_root(&inputs.state).map_err(invalid)?;
        frames.place_goals(&mut task.goals).map_err(invalid_at("request"))?;
        let robot = &inputs.robot.robot;
        let start = usable_start(task, inputs)?;
        // The start of an `ik` task is only a seed.
        let at_start =
            start.clone().filter(|_| self.job != Job::Ik).map(|q| Seen { q, when: "the start".into() });
        let seen = inputs.now.clone().or(at_start);
        crate::evidence::note(|evidence| evidence.start.clone_from(&start));
        let cell =
            self.shapes.cell(robot, objects, &frames, (start, seen), notes).map_err(invalid_at("scene"))?;
        crate::evidence::note(|evidence| evidence.cell = Some(cell.clone()));
        robot.check_can_avoid(cell.scene())?;
        Ok(Cow::Owned(cell))
    }

    fn scene(&self, source: Option<Source<SceneSpec>>) -> Result<Arc<SceneSpec>, Failure> {
        match source {
            None => Ok(Arc::default()),
            Some(Source::Inline(spec)) => Ok(Arc::new(spec)),
            Some(Source::File(path)) => self.scenes.get(&path, || {
                (self.on_input)(&path);
                SceneSpec::read(&path).map(Arc::new).map_err(invalid)
            }),
        }
    }
}

/// A start that cannot be used is left for the job to refuse.
fn usable_start(task: &Task, inputs: &Inputs) -> Result<Option<Vec<f64>>, Failure> {
    let start = request::start(task, &inputs.robot)?.or(inputs.first.clone());
    Ok(start.filter(|q| check_values(inputs.robot.robot.tree(), "start", q).is_ok()))
}
