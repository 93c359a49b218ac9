//! From the files that a task names to its cell. What tasks have in common is prepared once.

use std::ops::Deref;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use curves::BSpline;
use tasks::{MotionRequest, ObjectSpec, RobotState, Robots, SceneSpec, ShapeSpec, Source, Task};

use super::adapt::{self, Taught};
use super::cache::{Cache, Same, on_own_pool};
use super::cloud::Seen;
use super::moveit::{self, Adjustments, Frames};
use super::robot::RobotFiles;
use super::scene::Shapes;
use super::{Job, LoadedRobot, Runner, follow, invalid, invalid_at, pareto, request, takeover};
use crate::limits::check_values;
use crate::{Cell, Failure};

type Shared<T> = Result<Arc<T>, Failure>;

/// A cell, and what was noticed while it was set up.
type NotedCell = (Arc<Cell>, Vec<String>);

/// What a runner has prepared for earlier tasks.
pub(super) struct Kept {
    robot_files: Cache<Source<Robots>, Shared<RobotFiles>>,
    robots: Cache<(Source<Robots>, Adjustments), Shared<LoadedRobot>>,
    scenes: Cache<PathBuf, Shared<SceneSpec>>,
    shapes: Shapes,
    cells: Cache<(Same<SceneSpec>, Same<LoadedRobot>), NotedCell>,
}

impl Kept {
    pub(super) fn new() -> Self {
        Self {
            robot_files: Cache::new(),
            robots: Cache::new(),
            scenes: Cache::new(),
            shapes: Shapes::new(),
            cells: Cache::new(),
        }
    }
}

/// The cell that a task is answered in.
pub(super) enum TaskCell<'a> {
    /// That of the runner's workcell.
    Given(&'a Cell),
    Made(Arc<Cell>),
}

impl TaskCell<'_> {
    pub(super) fn into_owned(self) -> Cell {
        match self {
            Self::Given(cell) => cell.clone(),
            Self::Made(cell) => Arc::unwrap_or_clone(cell),
        }
    }
}

impl Deref for TaskCell<'_> {
    type Target = Cell;

    fn deref(&self) -> &Cell {
        match self {
            Self::Given(cell) => cell,
            Self::Made(cell) => cell,
        }
    }
}

/// What a task names, read and prepared. Its robot is kept even if its scene is refused.
pub(super) struct Inputs {
    pub(super) robot: Arc<LoadedRobot>,
    scene: Shared<SceneSpec>,
    has_scene_file: bool,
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
        let (has_scene_file, request, running, taught, first, state, notes, now) = Default::default();
        Self {
            robot,
            scene: Ok(Arc::default()),
            has_scene_file,
            request,
            running,
            taught,
            first,
            state,
            notes,
            now,
        }
    }

    /// Whether other tasks may have the same cell: its scene is a file, and nothing in it depends on the start.
    fn shares_cell(&self, scene: &SceneSpec) -> bool {
        let needs_start = |object: &ObjectSpec| {
            matches!(object.shape, ShapeSpec::Cloud(_))
                || object.attached_to.is_some() && object.frame.is_some()
        };
        self.has_scene_file
            && self.request.as_ref().is_none_or(|request| request.held.objects.is_empty())
            && !scene.objects.iter().any(needs_start)
    }
}

impl Runner {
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
        let has_scene_file = matches!(task.scene, Some(Source::File(_)));
        let scene = self.scene(task.scene.take());
        let request = task.request.as_ref().inspect(|path| (self.on_input)(path)).map(MotionRequest::read);
        let source = self.overrides.robot.clone().map(Source::File).or(task.robot.take());
        let source = source.ok_or_else(|| invalid("the task has no `robot`"))?;
        let read = || on_own_pool(|| RobotFiles::read(&source, &self.on_input)).map(Arc::new);
        let files = self.kept.robot_files.get(&source, read)?;
        let request = request.transpose().map_err(invalid)?;

        let empty = SceneSpec::default();
        let context = &scene.as_deref().unwrap_or(&empty).context;
        let mut notes = context.warnings.clone();
        notes.extend(request.iter().flat_map(|request| request.held.context.warnings.clone()));
        let (adjustments, state) = moveit::absorb(task, &files.robots, context, request.as_ref(), &mut notes)
            .map_err(invalid_at("robot"))?;
        let key = (source, adjustments);
        let robot = self.kept.robots.get(&key, || on_own_pool(|| files.prepare(&key.1)).map(Arc::new))?;
        Ok(Inputs { scene, has_scene_file, request, state, notes, ..Inputs::of(robot) })
    }

    /// Sets up the scene, and puts the task's goals in the world frame. It adds the notes so far, and
    /// sets `began` once the last file is read.
    pub(super) fn cell(
        &self,
        task: &mut Task,
        inputs: &Inputs,
        began: &mut Option<Instant>,
        notes: &mut Vec<String>,
    ) -> Result<TaskCell<'_>, Failure> {
        notes.extend_from_slice(&inputs.notes);
        if let Some(workcell) = &self.workcell {
            *began = Some(Instant::now());
            crate::evidence::note(|evidence| {
                evidence.start = usable_start(task, inputs).ok().flatten();
                evidence.cell = Some(workcell.cell().clone());
            });
            return Ok(TaskCell::Given(workcell.cell()));
        }
        let spec = inputs.scene.clone()?;
        let key = inputs.shares_cell(&spec).then(|| (Same(spec.clone()), Same(inputs.robot.clone())));
        // No thread waits for another to fill this, since a set-up may use rayon.
        let slot = key.map(|key| self.kept.cells.slot(&key));
        let (known, earlier_notes) = (slot.as_ref().and_then(|slot| slot.get()), notes.len());
        let mut objects = Vec::new();
        if let Some((_, known_notes)) = known {
            notes.extend_from_slice(known_notes);
        } else {
            let held = inputs.request.iter().flat_map(|request| &request.held.objects);
            // What a request's start holds replaces the scene's object of that name.
            let kept = spec.objects.iter().filter(|object| held.clone().all(|held| held.name != object.name));
            let read = self.kept.shapes.read(kept.chain(held.clone()), &self.on_input, notes);
            objects = read.map_err(invalid_at("scene"))?;
        }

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
        let cell = match known {
            Some((cell, _)) => cell.clone(),
            None => {
                let cell = self.kept.shapes.cell(robot, objects, &frames, (start, seen), notes);
                let cell = Arc::new(cell.map_err(invalid_at("scene"))?);
                if let Some(slot) = &slot {
                    _ = slot.set((cell.clone(), notes[earlier_notes..].into()));
                }
                cell
            }
        };
        crate::evidence::note(|evidence| evidence.cell = Some(Cell::clone(&cell)));
        robot.check_can_avoid(cell.scene())?;
        Ok(TaskCell::Made(cell))
    }

    fn scene(&self, source: Option<Source<SceneSpec>>) -> Result<Arc<SceneSpec>, Failure> {
        match source {
            None => Ok(Arc::default()),
            Some(Source::Inline(spec)) => Ok(Arc::new(spec)),
            Some(Source::File(path)) => self.kept.scenes.get(&path, || {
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
