//! From the text of a task to its answer.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use tasks::{Record, RobotSpec, SceneSpec, Source, Task};

use super::cache::{Cache, on_own_pool};
use super::{Answer, LoadedRobot, OnInput, Solution, invalid, invalid_at, request, robot, scene_from_spec};
use crate::{Cell, Failure};

/// What is asked of each task.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Job {
    /// A timed trajectory: [`Cell::plan`].
    Plan,
    /// Straight segments with no timing: [`Cell::plan_path`].
    Path,
    /// Joint values for a pose: [`Cell::ik`].
    Ik,
}

/// Values that replace each task's own.
#[derive(Clone, Debug, Default)]
#[allow(missing_docs)]
pub struct Overrides {
    /// A robot file.
    pub robot: Option<PathBuf>,
    pub seed: Option<u64>,
    pub timeout: Option<Duration>,
}

/// Answers tasks, from any number of threads. Each robot is prepared once and each scene file is read
/// once, so a runner does not see later changes to those files.
pub struct Runner {
    job: Job,
    overrides: Overrides,
    on_input: Box<OnInput>,
    robots: Cache<Source<RobotSpec>, Result<Arc<LoadedRobot>, Failure>>,
    scenes: Cache<PathBuf, Result<Arc<SceneSpec>, Failure>>,
}

impl Runner {
    /// With nothing prepared yet.
    pub fn new(job: Job, overrides: Overrides) -> Self {
        Self { job, overrides, on_input: Box::new(|_| {}), robots: Cache::new(), scenes: Cache::new() }
    }

    /// Calls `listener` with each robot, scene, URDF, SRDF and mesh file before it is read.
    pub fn on_input(self, listener: impl Fn(&Path) + Send + Sync + 'static) -> Self {
        Self { on_input: Box::new(listener), ..self }
    }

    /// Parses a task and answers it.
    pub fn answer(&self, record: &Record) -> Answer {
        match record.parse() {
            Ok(task) => self.answer_task(task),
            Err(error) => Answer::refused(record.name(), invalid(error)),
        }
    }

    /// Answers a task that is already parsed.
    pub fn answer_task(&self, mut task: Task) -> Answer {
        let _span = tracing::info_span!("task", name = task.name.as_deref()).entered();
        task.seed = self.overrides.seed.or(task.seed);
        task.timeout = self.overrides.timeout.or(task.timeout);
        let robot = self.robot(self.overrides.robot.clone().map(Source::File).or(task.robot.take()));
        let scene = self.scene(task.scene.take());

        let began = Instant::now();
        let outcome = robot.clone().and_then(|robot| self.solve(&task, &robot, &*scene?));
        Answer {
            solve_time: began.elapsed(),
            name: task.name,
            seed: task.seed,
            timeout: task.timeout,
            goal_is_list: task.goal_is_list,
            robot: robot.ok(),
            outcome,
        }
    }

    fn solve(&self, task: &Task, loaded: &LoadedRobot, scene: &SceneSpec) -> Result<Solution, Failure> {
        if !scene.objects.is_empty() && !loaded.has_geometry {
            return Err(invalid(
                "the robot's URDF has no collision geometry, so the scene cannot be avoided",
            ));
        }
        let cell = Cell::new(loaded.robot.clone(), scene_from_spec(scene).map_err(invalid_at("scene"))?);
        let tree = loaded.robot.tree();
        match self.job {
            Job::Plan => cell.plan(&request::plan(task, tree)?).map(Solution::Plan),
            Job::Path => cell.plan_path(&request::plan(task, tree)?).map(Solution::Path),
            Job::Ik => cell.ik(&request::ik(task, tree)?).map(Solution::Ik),
        }
    }

    fn robot(&self, source: Option<Source<RobotSpec>>) -> Result<Arc<LoadedRobot>, Failure> {
        let source = source.ok_or_else(|| invalid("the task has no `robot`"))?;
        let prepare = || match &source {
            Source::File(path) => robot::from_file(path, &self.on_input),
            Source::Inline(spec) => robot::from_spec(spec, &self.on_input).map_err(invalid_at("robot")),
        };
        self.robots.get(&source, || on_own_pool(prepare).map(Arc::new))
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
