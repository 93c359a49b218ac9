//! Point clouds, fine meshes and many objects, through the library.

use std::sync::Arc;

use anyhow::{Result, ensure};
use hyperframes::{Cloud, CloudOptions, Geometry};
use planner::{Cell, Mesh, Object, Pose, Robot, Scene, Shape};

use super::footprint::Footprint;
use super::session::{Session, timed};
use super::targets::Measured;
use super::targets::Target::{self, AsMany, AtMost, Unset, Within};
use crate::statistics::{mean, median, percentile};
use crate::suites::built_in::{self, Setting};
use crate::suites::cases::Case;
use crate::suites::surfaces::{self, Surface};
use crate::suites::{Kind, Task};
use crate::table::Unit;

/// Tasks that each kind of obstacle is timed on.
pub const TASKS: usize = 100;
pub const POINTS: usize = 100_000;
const TRIANGLES: usize = 100_000;
const OBJECTS: usize = 100;
/// How many times larger the input is made, to see how the costs grow.
const GROWTH: usize = 10;
/// Of the sphere at each point, in metres.
const RADIUS: f64 = 0.01;

/// What a scene of primitives is turned into.
#[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
pub enum Form {
    Cloud,
    Mesh,
    Objects,
}

impl Form {
    pub fn things(self) -> &'static str {
        match self {
            Self::Cloud => "points",
            Self::Mesh => "triangles",
            Self::Objects => "objects",
        }
    }

    /// Makes the raw input for a case's scene, and returns the work of turning that into a cell.
    pub fn input(self, case: &Case, size: usize) -> Result<Box<dyn Fn() -> Result<Cell> + '_>> {
        let (robot, scene, start) = (case.cell.robot(), case.cell.scene(), &case.request.start);
        let cell = move |objects: Vec<Object<Geometry>>| {
            let mut scene = Scene::new();
            objects.into_iter().try_for_each(|object| scene.add(object))?;
            Ok(Cell::new(robot.clone(), scene))
        };
        Ok(match self {
            Self::Cloud => {
                let points = surfaces::scan(scene, robot, start, size)?;
                Box::new(move || cell(vec![at_origin("scan", cloud(robot, start, &points, RADIUS)?.into())]))
            }
            Self::Mesh => {
                let Surface { vertices, triangles } = Surface::dented(scene, size)?;
                Box::new(move || {
                    let mesh = Mesh::new(vertices.clone(), triangles.clone())?;
                    cell(vec![at_origin("mesh", Geometry::Solid(Shape::Mesh(Arc::new(mesh))))])
                })
            }
            Self::Objects => {
                let objects = surfaces::strewn(scene, size)?;
                Box::new(move || cell(objects.clone()))
            }
        })
    }
}

fn at_origin(name: &str, shape: Geometry) -> Object<Geometry> {
    Object { name: name.into(), shape, pose: Pose::identity(()), margin: None }
}

/// From points in the world's frame, without those on the robot at `q`.
pub fn cloud(robot: &Robot, q: &[f64], points: &[[f32; 3]], radius: f64) -> Result<Cloud> {
    let (model, mut points) = (robot.collision_model(), points.to_vec());
    let options = CloudOptions { radius, ..Default::default() };
    model.remove_own_points(&mut points, &Pose::identity(()), q, options.own_padding())?;
    Ok(Cloud::new(&points, &options)?)
}

/// The Panda's tasks with joint goals.
pub fn panda_tasks(setting: Setting, count: usize) -> Result<Vec<Task>> {
    built_in::planning("panda", setting, Kind::Joints, count)
}

/// What the tasks with valid ends took, each from its input to a proven path.
struct Times {
    seconds: Vec<f64>,
    solved: f64,
}

fn from_memory(session: &mut Session, name: &str, cases: &[Case], form: Form, size: usize) -> Result<Times> {
    let mut runs = Vec::new();
    for case in cases {
        let set_up = form.input(case, size)?;
        if case.has_valid_ends(&set_up()?) {
            let (path, seconds) = timed(|| anyhow::Ok(set_up()?.plan_path(&case.request)?));
            if let Some(failure) = path.as_ref().err().and_then(|error| error.downcast_ref()) {
                session.failed(name, &case.name, failure);
            }
            runs.push((path, seconds));
        }
    }
    let solved = mean(runs.iter().map(|(path, _)| f64::from(path.is_ok())));
    Ok(Times { seconds: runs.iter().map(|run| run.1).collect(), solved })
}

pub fn clouds(session: &mut Session, name: &str, tasks: &[Task]) -> Result<()> {
    let Times { seconds, solved } = from_memory(session, name, &Case::all(tasks)?, Form::Cloud, POINTS)?;
    let rows = [
        (Measured::new("median, points to path", Unit::Latency, median(seconds.clone())), AtMost(5e-3)),
        (Measured::new("95th percentile", Unit::Latency, percentile(seconds.clone(), 95.0)), Unset),
        (Measured::new(format!("solved of {} with valid ends", seconds.len()), Unit::Share, solved), Unset),
    ];
    session.library_rows(name, rows);
    session.targets.table.note(format!(
        "A cloud has {POINTS} noisy points of radius {RADIUS} m, on every side of a task's solids and on the robot; \
         some are NaN. Its time includes removing the robot's points, thinning, indexing, search and the proof."
    ));
    Ok(())
}

/// Every task is set in the first one's scene, so that the mesh is loaded once.
pub fn mesh(session: &mut Session, name: &str, setting: Setting) -> Result<()> {
    let cases = Case::all(&panda_tasks(setting, session.thin(3 * TASKS))?)?;
    let cells = [Form::Mesh.input(&cases[0], TRIANGLES)?()?, cases[0].cell.clone()];
    let valid: Vec<_> =
        cases.iter().filter(|case| cells.iter().all(|cell| case.has_valid_ends(cell))).collect();
    let path = |cell: &Cell, case: &Case| timed(|| cell.plan_path(&case.request).map(drop));
    let plan = |cell: &Cell, case: &Case| timed(|| cell.plan(&case.request).map(drop));
    for (job, run) in [("path", &path as &dyn Fn(&Cell, &Case) -> _), ("trajectory", &plan)] {
        let runs: Vec<_> = valid.iter().map(|case| cells.each_ref().map(|cell| run(cell, case))).collect();
        let row = |what: &str, unit, figure: &dyn Fn(usize) -> f64| {
            Measured::new(format!("{job}, {what}"), unit, figure(0)).against(figure(1), "primitives")
        };
        let latency = |side: usize, percent| percentile(runs.iter().map(|run| run[side].1), percent);
        let solved = |side: usize| runs.iter().filter(|run| run[side].0.is_ok()).count() as f64;
        let rows = [
            (row("median", Unit::Latency, &|side| latency(side, 50.0)), Within(3.0)),
            (row("95th percentile", Unit::Latency, &|side| latency(side, 95.0)), Unset),
            (row(&format!("solved of {}", runs.len()), Unit::Count, &solved), AsMany),
        ];
        session.library_rows(name, rows);
    }
    session.targets.table.note(format!(
        "A mesh is a whole scene as one obstacle of {TRIANGLES} triangles, with every solid dented all over. It is \
         loaded beforehand, and set beside the undented primitives on the same tasks."
    ));
    Ok(())
}

pub fn shelf_cases(count: usize) -> Result<Vec<Case>> {
    Case::all(&panda_tasks(Setting::Shelf, count)?)
}

pub fn growth(session: &mut Session, name: &str, form: Form) -> Result<()> {
    let (size, count) = match form {
        Form::Cloud => (POINTS, TASKS / 5),
        Form::Mesh => (TRIANGLES, 1),
        Form::Objects => (OBJECTS, TASKS),
    };
    let cases = shelf_cases(session.thin(count).max(count.min(10)))?;
    let mut measure = |size| {
        let Times { seconds, solved } = from_memory(session, name, &cases, form, size)?;
        ensure!(solved > 0.0, "no task is solved among {size} {}", form.things());
        Ok([median(seconds), Footprint::Obstacle(form, size).measure()?[0]])
    };
    let (small, large) = (measure(size)?, measure(GROWTH * size)?);
    let row = |what: &str, unit, figure: usize| -> (Measured, Target) {
        let measured =
            Measured::new(format!("{what}, {} {}", GROWTH * size, form.things()), unit, large[figure]);
        (measured.against(small[figure], size.to_string()), Within(GROWTH as f64))
    };
    session.library_rows(name, [row("time", Unit::Latency, 0), row("memory", Unit::Bytes, 1)]);
    session.targets.table.note(
        "Growth is measured in the shelf, from the raw input in memory to a proven path, so a mesh's loading counts. \
         Memory is what that work adds at its peak, in a process of its own.",
    );
    Ok(())
}
