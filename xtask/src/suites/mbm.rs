//! The MotionBenchMaker suites, from `$ELBOWROOM_DATA/mbm/ROBOT`.

use std::path::PathBuf;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use planner::Robot;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Kind, Task, floor};
use crate::binary::parse_lines;

/// One robot's folder.
pub struct Folder {
    pub robot: &'static str,
    path: PathBuf,
}

/// A row of `peers.csv`. VAMP's figures are absent for a task that it did not solve.
#[derive(Deserialize)]
pub struct Recorded {
    pub name: String,
    pub vamp_us: Option<f64>,
    pub vamp_length: Option<f64>,
}

impl Folder {
    /// Those that are there; none if `$ELBOWROOM_DATA` is not set.
    pub fn all() -> Result<Vec<Self>> {
        let Some(data) = env::var_os("ELBOWROOM_DATA") else { return Ok(Vec::new()) };
        let root = std::path::absolute(PathBuf::from(data).join("mbm"))?;
        let folders = ["panda", "ur5", "fetch", "baxter"].map(|robot| Self { robot, path: root.join(robot) });
        let folders: Vec<_> = folders.into_iter().filter(|folder| folder.path.is_dir()).collect();
        ensure!(
            !folders.is_empty(),
            "$ELBOWROOM_DATA is set, but {} holds no robot's folder",
            root.display()
        );
        Ok(folders)
    }

    pub fn has(&self, kind: Kind) -> bool {
        self.file(kind).is_file()
    }

    /// Paths are planned on VAMP's sphere model, and trajectories on the meshes.
    fn file(&self, kind: Kind) -> PathBuf {
        let stem = if kind == Kind::Path { "spheres" } else { kind.name() };
        self.path.join(stem).with_extension("jsonl")
    }

    /// One task in every `stride`. Those that are to be timed have their floors.
    pub fn tasks(&self, kind: Kind, stride: usize) -> Result<Vec<Task>> {
        let mut tasks: Vec<Task> = self.read(kind)?.into_iter().step_by(stride).collect();
        if kind != Kind::Path {
            // It has the limits of the robot with meshes, and is quicker to prepare.
            let robot = Robot::from_file(self.path.join("spheres.toml"))?;
            let to_joints = self.read(Kind::Joints)?;
            for task in &mut tasks {
                let ends = to_joints.iter().find(|other| other.name() == task.name()).map(Task::ends);
                task.floor = ends.transpose()?.map(|(start, end)| floor(&robot, &start, &end));
            }
        }
        Ok(tasks)
    }

    fn read(&self, kind: Kind) -> Result<Vec<Task>> {
        let file = self.file(kind);
        let task = |mut json: Value| {
            let robot = json["robot"].as_str().context("a task names no robot file")?;
            json["robot"] = json!(self.path.join(robot));
            Ok(Task { json, floor: None })
        };
        let read = || -> Result<Vec<Task>> {
            let lines = parse_lines::<Value>(&fs::read(&file)?)?;
            ensure!(!lines.is_empty(), "there are no tasks");
            lines.into_iter().map(task).collect()
        };
        read().with_context(|| file.display().to_string())
    }

    /// None if there is no `peers.csv`.
    pub fn recorded(&self) -> Result<Vec<Recorded>> {
        let file = self.path.join("peers.csv");
        if !file.exists() {
            return Ok(Vec::new());
        }
        let rows = csv::Reader::from_path(&file).and_then(|mut reader| reader.deserialize().collect());
        rows.with_context(|| file.display().to_string())
    }
}
