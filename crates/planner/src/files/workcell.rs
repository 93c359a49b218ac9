//! A cell that is kept from task to task, and edited in the terms of a task file.

use std::collections::BTreeMap;
use std::sync::Arc;

use hyperframes::Geometry;
use nalgebra::Isometry3;
use solids::Points;
use tasks::{
    ObjectSpec, PoseSpec, Record, SceneContext, SceneSpec, ShapeSpec, Source, State, Task, unknown_name,
};

use super::moveit::Frames;
use super::scene::{Read, Shapes};
use super::{Job, LoadedRobot, Overrides, Runner, held, invalid, invalid_at};
use crate::limits::check_values;
use crate::{Cell, Failure, FrameLibrary};

/// A [`Cell`] with what its files said, such as the SRDF's states. [`Runner::in_cell`] answers tasks in it.
/// An edit that fails leaves it as it was.
#[derive(Clone, Debug)]
pub struct Workcell {
    /// The robot before any edit.
    pub(super) prepared: Arc<LoadedRobot>,
    /// The same, with the robot that `cell` has.
    pub(super) loaded: Arc<LoadedRobot>,
    pub(super) cell: Cell,
}

impl Workcell {
    /// The robot and the scene of a task, and what was noticed in the scene's files.
    pub fn load(record: &Record) -> Result<(Self, Vec<String>), Failure> {
        let mut task = record.parse().map_err(invalid)?;
        let runner = Runner::new(Job::of(&task), Overrides::default());
        let inputs = runner.inputs(&mut task)?;
        let mut notes = Vec::new();
        let cell = runner.cell(&mut task, &inputs, &mut None, &mut notes)?.into_owned();
        Ok((Self::new(inputs.robot, cell), notes))
    }

    pub(super) fn new(prepared: Arc<LoadedRobot>, cell: Cell) -> Self {
        let mut workcell = Self { loaded: prepared.clone(), prepared, cell };
        workcell.follow_robot();
        workcell
    }

    /// The robot as it was before any edit, in another scene. It is not prepared again.
    pub fn with_scene(&self, source: Option<Source<SceneSpec>>) -> Result<(Self, Vec<String>), Failure> {
        let spec = match source {
            None => SceneSpec::default(),
            Some(Source::Inline(spec)) => spec,
            Some(Source::File(path)) => SceneSpec::read(path).map_err(invalid)?,
        };
        let SceneContext { state, allowed_pairs, padding, warnings, .. } = &spec.context;
        if *state != tasks::RobotState::default() || !allowed_pairs.is_empty() || *padding > 0.0 {
            return Err(invalid(
                "scene: its joint values, allowed pairs or padding change the robot, so load the two together",
            ));
        }
        let (shapes, mut notes) = (Shapes::new(), warnings.clone());
        let frames = Frames { scene: &spec.context, robot: Some(&self.prepared) };
        let cell = shapes
            .read(&spec.objects, &|_| {}, &mut notes)
            .and_then(|objects| shapes.cell(&self.prepared.robot, objects, &frames, (None, None), &mut notes))
            .map_err(invalid_at("scene"))?;
        cell.robot().check_can_avoid(cell.scene())?;
        Ok((Self::new(self.prepared.clone(), cell), notes))
    }

    /// As it is now.
    pub fn cell(&self) -> &Cell {
        &self.cell
    }

    /// What was accepted in the robot's files, but looks wrong.
    pub fn warnings(&self) -> &[String] {
        &self.prepared.warnings
    }

    /// Joint values in the planned order, from any of the ways in which a task gives them.
    pub fn joint_values(&self, state: &State) -> Result<Vec<f64>, Failure> {
        let q = self.loaded.joint_values(state, None).map_err(invalid)?;
        check_values(self.cell.robot().tree(), "the state", &q).map(|()| q)
    }

    /// Adds an object as a task's scene would, and returns what was noticed. A cloud has `points` in place
    /// of its file's, if they are given.
    pub fn add(
        &mut self,
        mut object: ObjectSpec,
        points: Option<Vec<[f32; 3]>>,
    ) -> Result<Vec<String>, Failure> {
        let (touch, holder, mass) =
            (std::mem::take(&mut object.touch), object.attached_to.take(), object.mass.take());
        let refuse = |why: String| invalid(format_args!("object `{}`: {why}", object.name));
        let (robot, scene) = (self.cell.robot().clone(), self.cell.scene());
        let known = || robot.tree().frame_names().chain(self.object_names());
        if let Some(stray) = touch.iter().find(|&name| known().all(|known| known != name)) {
            return Err(refuse(format!("touch: {}", unknown_name("link or object", stray, known()))));
        }
        if scene.index_of(&object.name).is_some() || robot.holds(&object.name) {
            return Err(refuse("the cell already has an object of that name".into()));
        }

        let (shapes, mut notes) = (Shapes::new(), Vec::new());
        let read = match (&object.shape, points) {
            (ShapeSpec::Cloud(spec), Some(points)) => {
                vec![(&object, Read::Scan(spec, Arc::new(finite(points)?)))]
            }
            _ => shapes.read([&object], &|_| {}, &mut notes)?,
        };
        let frames = Frames { scene: &SceneContext::default(), robot: Some(&self.loaded) };
        let alone = shapes.cell(&robot, read, &frames, (None, None), &mut notes)?;
        let placed = alone.scene().objects()[0].clone();
        match (holder, &placed.shape) {
            (Some(link), Geometry::Solid(shape)) => {
                held::hold(&mut self.cell, (&object, &link), (shape.clone(), touch), &frames, None)
                    .map_err(refuse)?;
            }
            (Some(_), Geometry::Cloud(_)) => return Err(refuse("a point cloud cannot be held".into())),
            (None, _) => {
                robot.check_can_avoid(alone.scene())?;
                self.cell.add_object(placed)?;
                self.cell.set_touch(&object.name, touch)?;
            }
        }
        if let Some(Err(failure)) = mass.map(|mass| self.cell.set_mass(&object.name, mass)) {
            self.cell.remove_object(&object.name)?;
            return Err(failure);
        }
        self.follow_robot();
        Ok(notes)
    }

    /// The objects of the scene, and then those that the robot holds.
    pub fn object_names(&self) -> impl Iterator<Item = &str> {
        let held = self.cell.robot().held().map(|held| held.name.as_str());
        self.cell.scene().objects().iter().map(|object| object.name.as_str()).chain(held)
    }

    /// Where an object of the scene is, in the world.
    pub fn object_pose(&self, name: &str) -> Result<Isometry3<f64>, Failure> {
        let scene = self.cell.scene();
        match scene.index_of(name) {
            Some(index) => Ok(scene.objects()[index].pose.into()),
            None if self.cell.robot().holds(name) => {
                Err(invalid(format_args!("the robot holds `{name}`, so it has no pose of its own")))
            }
            None => Err(invalid(unknown_name("object", name, self.object_names()))),
        }
    }

    /// Moves an object of the scene. The half of its pose that is left out stays as it is.
    pub fn move_object(&mut self, name: &str, to: &PoseSpec) -> Result<(), Failure> {
        let now = self.object_pose(name)?;
        let position = to.position.map_or(now.translation, Into::into);
        self.cell.move_object(name, Isometry3::from_parts(position, to.orientation.unwrap_or(now.rotation)))
    }

    /// As [`Cell::remove_object`].
    pub fn remove_object(&mut self, name: &str) -> Result<(), Failure> {
        self.cell.remove_object(name).map(|()| self.follow_robot())
    }

    /// As [`Cell::attach`].
    pub fn attach(&mut self, name: &str, link: Option<&str>, state: &State) -> Result<(), Failure> {
        self.cell.attach(name, link, &self.joint_values(state)?).map(|()| self.follow_robot())
    }

    /// As [`Cell::detach`].
    pub fn detach(&mut self, name: &str, state: &State) -> Result<(), Failure> {
        self.cell.detach(name, &self.joint_values(state)?).map(|()| self.follow_robot())
    }

    /// As [`Cell::set_locked`].
    pub fn set_locked(&mut self, values: &BTreeMap<String, f64>) -> Result<(), Failure> {
        self.cell.set_locked(values).map(|()| self.follow_robot())
    }

    /// Plans with a library from now on, as it is, or with none. One for another robot is refused.
    pub fn set_frames(&mut self, library: Option<Arc<FrameLibrary>>) -> Result<(), Failure> {
        library.iter().try_for_each(|library| library.check_robot(&self.cell.robot.model))?;
        self.cell.frames = library;
        Ok(())
    }

    /// The same workcell with the cell that a program leaves: see [`Cycle::last_cell`](crate::Cycle::last_cell).
    pub fn after(&self, cycle: &crate::Cycle) -> Self {
        Self::new(self.prepared.clone(), cycle.last_cell().clone())
    }

    /// Tasks may name locked joints, which must agree with where those are now.
    fn follow_robot(&mut self) {
        if !Arc::ptr_eq(&self.loaded.robot, self.cell.robot()) {
            Arc::make_mut(&mut self.loaded).robot = self.cell.robot().clone();
        }
    }

    /// The robot for a task that is answered here.
    pub(super) fn robot_for(&self, task: &Task) -> Result<Arc<LoadedRobot>, Failure> {
        let keys = [
            ("robot", task.robot.is_some()),
            ("scene", task.scene.is_some()),
            ("request", task.request.is_some()),
        ];
        match keys.iter().find(|key| key.1) {
            Some((key, _)) => Err(invalid(format_args!("a task in a given cell takes no `{key}`"))),
            None => Ok(self.loaded.clone()),
        }
    }
}

/// Sensors mark a missing return with a coordinate that is not finite.
fn finite(mut points: Vec<[f32; 3]>) -> Result<Points, Failure> {
    let given = points.len();
    points.retain(|point| point.iter().all(|value| value.is_finite()));
    if given > 0 && points.is_empty() {
        return Err(invalid(solids::Error::NoValidPoints(given)));
    }
    Ok(Points { dropped: given - points.len(), points, warnings: Vec::new() })
}
