//! From MoveIt's planning scenes and motion requests to lines of tasks.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use planner::files::scene_from_spec;
use planner::{Cell, Robot, Scene};
use serde_json::{Value, json};
use tasks::{MotionRequest, ObjectSpec, ReachSpec, SceneSpec, ShapeSpec, State};

use super::robots::Setup;
use crate::suites::pose_goal;

/// For each scene. Baxter has 600, and the others have this many.
const PROBLEMS: usize = 100;
/// How far out of range a goal may be and still be clamped, in radians: π as some URDFs round it.
const ROUNDING: f64 = 3e-6;

struct Problem {
    name: String,
    scene: Scene,
    objects: Vec<Value>,
    start: Vec<f64>,
    goal: Vec<f64>,
}

/// `source` has a folder for each scene, and `folder` has the robot's files.
pub fn write_suites(setup: &Setup, source: &Path, folder: &Path) -> Result<()> {
    let load = |file| Robot::from_file(folder.join(file)).map(Arc::new);
    let (meshes, spheres) = (load("robot.toml")?, load("spheres.toml")?);
    let problems = read_all(setup.name, source, &meshes)?;
    let write = |suite: &str, file: &str, robot: &Arc<Robot>| {
        let mut lines = String::new();
        for problem in problems.iter().filter(|problem| problem.has_free_ends(robot)) {
            let Problem { name, objects, start, goal, .. } = problem;
            let goal = match robot.tool() {
                Some(tool) if suite == "poses" => pose_goal(robot.tree().link_pose(goal, tool)?),
                _ => json!({ "joints": goal }),
            };
            let task = json!({ "name": name, "robot": file, "scene": { "objects": objects }, "start": start, "goal": goal });
            lines += &format!("{task}\n");
        }
        println!(
            "{}/{suite}.jsonl: {} tasks, of {} problems",
            setup.name,
            lines.lines().count(),
            problems.len()
        );
        anyhow::Ok(fs::write(folder.join(suite).with_extension("jsonl"), lines)?)
    };
    write("joints", "robot.toml", &meshes)?;
    if setup.has_one_arm {
        write("poses", "robot.toml", &meshes)?;
    }
    write("spheres", "spheres.toml", &spheres)
}

fn read_all(robot_name: &str, source: &Path, robot: &Robot) -> Result<Vec<Problem>> {
    let mut scenes = BTreeMap::new();
    for entry in fs::read_dir(source)? {
        let entry = entry?;
        scenes
            .insert(entry.file_name().to_string_lossy().replace(&format!("_{robot_name}"), ""), entry.path());
    }
    let numbered = scenes.iter().flat_map(|scene| (1..=PROBLEMS).map(move |number| (scene, number)));
    numbered
        .map(|((scene, folder), number)| {
            let (name, file) =
                (format!("{scene}/{number}"), |kind| folder.join(format!("{kind}{number:04}.yaml")));
            Problem::read(name.clone(), &file("scene"), &file("request"), robot).context(name)
        })
        .collect()
}

impl Problem {
    /// As in VAMP, only the objects and the planned joints' values are taken from the messages.
    fn read(name: String, scene: &Path, request: &Path, robot: &Robot) -> Result<Self> {
        let (spec, request) = (SceneSpec::read(scene)?, MotionRequest::read(request)?);
        let [ReachSpec::Joints(State::Partial(goal))] = &request.goals[..] else {
            bail!("the request does not have one goal of joint values");
        };
        let planned = |values: &BTreeMap<String, f64>| -> Result<Vec<f64>> {
            let value = |joint| values.get(joint).copied().with_context(|| format!("`{joint}` has no value"));
            robot.joint_names().map(value).collect()
        };
        let (start, mut goal, limits) = (planned(&request.start.positions)?, planned(goal)?, robot.limits());
        for (joint, value) in goal.iter_mut().enumerate() {
            let clamped = value.clamp(limits.lower[joint], limits.upper[joint]);
            ensure!((clamped - *value).abs() <= ROUNDING, "the goal's value {value} is out of range");
            *value = clamped;
        }
        let scene = scene_from_spec(&spec)?;
        // The scene has each pose in the world's frame.
        let placed = spec.objects.iter().zip(scene.objects());
        let objects = placed
            .map(|(spec, placed)| describe(spec, pose_goal(placed.pose.into())))
            .collect::<Result<_>>()?;
        Ok(Self { name, scene, objects, start, goal })
    }

    fn has_free_ends(&self, robot: &Arc<Robot>) -> bool {
        let cell = Cell::new(robot.clone(), self.scene.clone());
        [&self.start, &self.goal].iter().all(|end| cell.checker().contacts(end).is_empty())
    }
}

/// Adds an object's name and shape to the keys of its pose.
fn describe(object: &ObjectSpec, mut keys: Value) -> Result<Value> {
    keys["name"] = json!(object.name);
    match object.shape {
        ShapeSpec::Box(lengths) => keys["box"] = json!(lengths),
        ShapeSpec::Cylinder { radius, length } => {
            keys["cylinder"] = json!({ "radius": radius, "length": length })
        }
        _ => bail!("`{}` is neither a box nor a cylinder", object.name),
    }
    Ok(keys)
}
