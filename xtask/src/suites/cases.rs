//! Tasks as the library takes them.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;
use planner::files::scene_from_spec;
use planner::{Cell, Request, Robot};
use serde::Deserialize;
use serde_json::{Value, json};
use tasks::{RobotSpec, SceneSpec};

use super::Task;

/// A move to a joint goal.
#[derive(Clone)]
pub struct Case {
    pub name: String,
    pub cell: Cell,
    pub request: Request,
    /// The joint values of the request's goal.
    pub end: Vec<f64>,
}

impl Case {
    /// The tasks have joint goals, and share the first one's robot.
    pub fn all(tasks: &[Task]) -> Result<Vec<Self>> {
        let robot = robot(&tasks[0], |_| {})?;
        let case = |task: &Task| {
            let scene = scene_from_spec(&SceneSpec::deserialize(&task.json["scene"])?)?;
            let (start, end) = task.ends()?;
            let request = Request::new(start, end.clone());
            Ok(Self { name: task.name().into(), cell: Cell::new(robot.clone(), scene), request, end })
        };
        tasks.iter().map(case).collect()
    }

    /// Whether the robot can stand at both ends in `cell`: in range, clear, and able to bear its load.
    pub fn has_valid_ends(&self, cell: &Cell) -> bool {
        [&self.request.start, &self.end]
            .iter()
            .all(|&end| cell.plan(&Request::new(end.clone(), end.clone())).is_ok())
    }
}

/// A task's robot, with its keys changed by `edit`.
pub fn robot(task: &Task, edit: impl FnOnce(&mut Value)) -> Result<Arc<Robot>> {
    let mut keys = task.json["robot"].clone();
    if let Some(file) = task.json["robot"].as_str().map(Path::new) {
        keys = toml::from_str(&std::fs::read_to_string(file)?)?;
        for key in ["urdf", "srdf"] {
            keys[key] = json!(keys[key].as_str().map(|name| file.with_file_name(name)));
        }
    }
    edit(&mut keys);
    prepared(&keys)
}

/// The robot with these keys. Preparing one takes longer than many suites do, so each is kept.
pub fn prepared(keys: &Value) -> Result<Arc<Robot>> {
    static ROBOTS: Mutex<BTreeMap<String, Arc<Robot>>> = Mutex::new(BTreeMap::new());
    let robots = || ROBOTS.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(robot) = robots().get(&keys.to_string()) {
        return Ok(robot.clone());
    }
    let robot = Arc::new(Robot::from_spec(&RobotSpec::deserialize(keys)?)?);
    robots().insert(keys.to_string(), robot.clone());
    Ok(robot)
}
