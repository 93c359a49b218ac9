//! Each feature's input, at a size. The robot is a UR5e, and no input is one that a job was tuned on.

use std::f64::consts::TAU;
use std::fmt::Write;
use std::fs;
use std::path::Path;

use anyhow::Result;
use planner::files::{Job, shelf_scene};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use serde::Serialize;
use serde_json::{Value, json};

use crate::suites::surfaces::Surface;

/// What is timed. The script for Python has the same names.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    /// As `Load`, with no sphere cover kept from an earlier run.
    FirstLoad,
    Load,
    Solve,
    Batch,
    Check,
    Frames,
    Json,
    Yaml,
    Csv,
    Report,
}

pub struct Feature {
    pub name: &'static str,
    /// The small size, and what it counts.
    pub size: (usize, &'static str),
    pub action: Action,
    pub job: Job,
    /// Gives the task's keys for a size, and writes any file that they name into a folder.
    keys: fn(usize, &Path) -> Result<Value>,
}

/// The file that a check reads.
pub const MOTION: &str = "motion.csv";
/// In hertz.
pub const CSV_RATE: f64 = 1000.0;

const fn feature(
    name: &'static str,
    size: (usize, &'static str),
    (action, job): (Action, Job),
    keys: fn(usize, &Path) -> Result<Value>,
) -> Feature {
    Feature { name, size, action, job, keys }
}

const LOAD: (Action, Job) = (Action::Load, Job::Plan);

pub const FEATURES: [Feature; 19] = [
    feature("load a robot, the first time", (1, "arms"), (Action::FirstLoad, Job::Plan), arms),
    feature("load a robot again", (1, "arms"), LOAD, arms),
    feature("load a scene", (1000, "objects"), LOAD, crossing),
    feature("load a mesh", (5000, "triangles"), LOAD, mesh),
    feature("load a cloud", (30_000, "points"), LOAD, cloud),
    feature("plan", (100, "objects"), (Action::Solve, Job::Plan), crossing),
    feature("path", (100, "objects"), (Action::Solve, Job::Path), crossing),
    feature("batch", (100, "tasks"), (Action::Batch, Job::Plan), |_, folder| crossing(100, folder)),
    feature("program", (5, "steps"), (Action::Solve, Job::Plan), program),
    feature("ik", (10, "solutions"), (Action::Solve, Job::Ik), |count, _| {
        Ok(json!({ "goal": { "position": [0.4, 0.1, 0.4] }, "solutions": count }))
    }),
    feature("follow", (100, "points"), (Action::Solve, Job::Follow), |count, _| {
        let point = |share: f64| [0.45 + 0.1 * (TAU * share).sin(), 0.4 * share - 0.2, 0.3];
        let points: Vec<_> = shares(count).map(point).collect();
        Ok(json!({ "start": sway(0.5), "follow": { "points": points, "tolerance": 0.002 } }))
    }),
    feature("pareto", (4, "waypoints"), (Action::Solve, Job::Pareto), |count, _| {
        Ok(json!({ "waypoints": shares(count).map(sway).collect::<Vec<_>>() }))
    }),
    feature("adapt", (500, "rows"), (Action::Solve, Job::Adapt), |count, _| {
        Ok(json!({ "demonstration": recording(count), "start": sway(0.03) }))
    }),
    feature("check", (300, "waypoints"), (Action::Check, Job::Plan), |count, folder| {
        let row = |share| sway(share).map(|value| value.to_string()).join(",") + "\n";
        let header =
            "shoulder_pan_joint,shoulder_lift_joint,elbow_joint,wrist_1_joint,wrist_2_joint,wrist_3_joint\n";
        fs::write(folder.join(MOTION), header.to_owned() + &shares(count).map(row).collect::<String>())?;
        crossing(100, folder)
    }),
    feature("build frames", (10, "lessons"), (Action::Frames, Job::Plan), |_, folder| crossing(100, folder)),
    feature("write JSON", (5, "steps"), (Action::Json, Job::Plan), program),
    feature("export YAML", (5, "steps"), (Action::Yaml, Job::Plan), program),
    feature("export CSV at 1 kHz", (5, "steps"), (Action::Csv, Job::Plan), program),
    feature("report", (5, "steps"), (Action::Report, Job::Plan), program),
];

impl Feature {
    /// Writes `task.json`, and whatever else the feature reads at a size. It returns the task.
    pub fn write(&self, size: usize, folder: &Path) -> Result<Value> {
        fs::create_dir_all(folder)?;
        let mut task = (self.keys)(size, folder)?;
        if task["robot"].is_null() {
            task["robot"] = arm();
        }
        fs::write(folder.join("task.json"), task.to_string())?;
        if self.action == Action::Batch {
            let mut seeded = task.clone();
            let line = |seed| {
                seeded["seed"] = json!(seed);
                format!("{seeded}\n")
            };
            fs::write(folder.join("tasks.jsonl"), (0..size).map(line).collect::<String>())?;
        }
        Ok(task)
    }
}

fn arm() -> Value {
    json!({ "model": "ur5e", "limits": { "acceleration": 8.0, "jerk": 100.0 } })
}

/// From 0 to 1.
fn shares(count: usize) -> impl Iterator<Item = f64> {
    (0..count).map(move |index| index as f64 / (count - 1) as f64)
}

/// Joint values along a wavy quarter turn of the base.
fn sway(share: f64) -> [f64; 6] {
    let wave = 0.2 * (TAU * share).sin();
    [1.5 * share - 1.1, wave - 1.3, 1.6 + wave, wave - 2.0, wave - 1.57, 1.5 * wave]
}

/// Rows of a time and joint values, from rest to rest.
fn recording(count: usize) -> Vec<Vec<f64>> {
    let row = |share: f64| [&[4.0 * share][..], &sway(share * share * (3.0 - 2.0 * share))].concat();
    shares(count).map(row).collect()
}

/// A point of a round wall, which stands just beyond the arm as it sways.
fn on_wall(random: &mut Pcg64Mcg) -> [f64; 3] {
    let (sine, cosine) = random.random_range(0.0..TAU).sin_cos();
    let radius = random.random_range(0.95..1.05);
    [radius * cosine, radius * sine, random.random_range(0.0..1.2)]
}

/// One move, in a scene file with these objects.
fn among(objects: Value, folder: &Path) -> Result<Value> {
    fs::write(folder.join("scene.json"), json!({ "objects": objects }).to_string())?;
    Ok(json!({ "scene": "scene.json", "start": sway(0.0), "goal": { "joints": sway(1.0) } }))
}

fn crossing(count: usize, folder: &Path) -> Result<Value> {
    let (mut random, side) = (Pcg64Mcg::seed_from_u64(12), 1.0 / (count as f64).sqrt());
    let brick = |index| json!({ "name": format!("brick {index}"), "box": [side, side, side], "position": on_wall(&mut random) });
    among((0..count).map(brick).collect(), folder)
}

fn program(count: usize, folder: &Path) -> Result<Value> {
    let step = |index: usize| json!({ "goal": { "joints": sway(0.37 * (index + 1) as f64 % 1.0) } });
    let steps: Value = (0..count).map(step).collect();
    Ok(json!({ "scene": crossing(100, folder)?["scene"], "start": sway(0.0), "steps": steps }))
}

/// In a row, and standing still.
fn arms(count: usize, _: &Path) -> Result<Value> {
    let placed = |index: usize| {
        let mut arm = arm();
        (arm["name"], arm["base"]) = (json!(format!("arm{index}")), json!({ "position": [2 * index, 0, 0] }));
        arm
    };
    let still = sway(0.0).repeat(count);
    Ok(
        json!({ "robot": (0..count).map(placed).collect::<Value>(), "start": still, "goal": { "joints": still } }),
    )
}

fn mesh(count: usize, folder: &Path) -> Result<Value> {
    let (Surface { vertices, triangles }, mut text) =
        (Surface::dented(&shelf_scene(), count)?, String::new());
    vertices.iter().try_for_each(|at| writeln!(text, "v {} {} {}", at.x, at.y, at.z))?;
    triangles.iter().try_for_each(|[a, b, c]| writeln!(text, "f {} {} {}", a + 1, b + 1, c + 1))?;
    fs::write(folder.join("shelf.obj"), text)?;
    among(json!([{ "name": "shelf", "mesh": { "file": "shelf.obj" }, "position": [1.5, 0, 0] }]), folder)
}

fn cloud(count: usize, folder: &Path) -> Result<Value> {
    let mut random = Pcg64Mcg::seed_from_u64(12);
    let mut text = format!("ply\nformat ascii 1.0\nelement vertex {count}\n");
    text += "property float x\nproperty float y\nproperty float z\nend_header\n";
    for [x, y, z] in (0..count).map(|_| on_wall(&mut random)) {
        writeln!(text, "{x:.4} {y:.4} {z:.4}")?;
    }
    fs::write(folder.join("wall.ply"), text)?;
    among(json!([{ "name": "wall", "cloud": { "file": "wall.ply", "radius": 0.02 } }]), folder)
}
