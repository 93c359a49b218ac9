//! Seeded random tasks for the built-in robots. They need no files.

use std::f64::consts::{PI, TAU};
use std::ops::Range;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use planner::files::{Example, Job, Overrides, Runner, Work, scene_from_spec};
use planner::nalgebra::{Isometry3, Vector3};
use planner::{Cell, Robot, Scene};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use serde::Deserialize;
use serde_json::{Value, json};
use tasks::SceneSpec;

use super::cases::prepared;
use super::{Kind, Task, floor, pose_goal};

/// Each is set up as in the example of its name.
pub const ROBOTS: [&str; 2] = ["panda", "ur5e"];

/// Opposite corners of the space between the shelf's boards, in metres.
const INSIDE_SHELF: [[f64; 3]; 2] = [[0.6, -0.4, 0.23], [0.87, 0.4, 0.51]];
const CLUTTER_OBJECTS: usize = 12;
const MOST_DRAWS: usize = 1_000_000;

/// Where the tasks take place. Starts are anywhere that is free.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Setting {
    /// The `panda` example's scene, with the tool inside the shelf at each goal.
    Shelf,
    /// A table and new random solids for each task, with goals anywhere that is free.
    Clutter,
}

impl Setting {
    pub const ALL: [Self; 2] = [Self::Shelf, Self::Clutter];

    pub fn name(self) -> &'static str {
        match self {
            Self::Shelf => "shelf",
            Self::Clutter => "clutter",
        }
    }

    fn admits_goal(self, tool: Vector3<f64>) -> bool {
        let [low, high] = INSIDE_SHELF.map(Vector3::from);
        self == Self::Clutter || (low < tool && tool < high)
    }
}

/// Every kind has the same motions. Both ends are valid, but nothing ensures that a path joins them.
pub fn planning(robot: &str, setting: Setting, kind: Kind, count: usize) -> Result<Vec<Task>> {
    let mut sampler = Sampler::new(robot)?;
    let shelf = example("panda")?["scene"].take();
    let task = |index| {
        let scene = match setting {
            Setting::Shelf => shelf.clone(),
            Setting::Clutter => sampler.clutter(),
        };
        let cell = Cell::new(sampler.robot.clone(), scene_from_spec(&SceneSpec::deserialize(&scene)?)?);
        let (start, _) = sampler.free_state(&cell, |_| true)?;
        let (end, pose) = sampler.free_state(&cell, |tool| setting.admits_goal(tool))?;
        let goal = if kind == Kind::Poses { pose_goal(pose) } else { json!({ "joints": end }) };
        let name = format!("{}/{index}", setting.name());
        let json =
            json!({ "name": name, "robot": sampler.spec, "scene": scene, "start": start, "goal": goal });
        Ok(Task { json, floor: Some(floor(&sampler.robot, &start, &end)) })
    };
    (1..=count).map(task).collect()
}

/// `ik` tasks with no scene: the tool's poses at random states that are free of self-collision.
pub fn reachable_poses(robot: &str, count: usize) -> Result<Vec<Task>> {
    let mut sampler = Sampler::new(robot)?;
    let cell = Cell::new(sampler.robot.clone(), Scene::new());
    let task = |index| {
        let (_, pose) = sampler.free_state(&cell, |_| true)?;
        let json = json!({ "name": format!("pose/{index}"), "robot": sampler.spec, "goal": pose_goal(pose) });
        Ok(Task { json, floor: None })
    };
    (1..=count).map(task).collect()
}

/// An example's cell, and what is asked in it.
pub fn load_example(name: &str) -> Result<(Cell, Work)> {
    Ok(Runner::new(Job::Plan, Overrides::default()).load(&Example::named(name)?.unpack()?.record)?)
}

fn example(name: &str) -> Result<Value> {
    Ok(toml::from_str(Example::named(name)?.task)?)
}

struct Sampler {
    spec: Value,
    robot: Arc<Robot>,
    /// Where each joint is drawn from.
    ranges: Vec<Range<f64>>,
    random: Pcg64Mcg,
}

impl Sampler {
    fn new(robot: &str) -> Result<Self> {
        let mut example = example(robot)?;
        let spec = example["robot"].take();
        let robot = prepared(&spec)?;
        // Of a joint with two turns, the one about the example's start is used. Across the middle turn,
        // a shoulder would have free states on both sides of the table, and no path between them.
        let range = |(joint, name): (usize, &str)| {
            let (lower, upper) = (robot.limits().lower[joint], robot.limits().upper[joint]);
            match example["start"][name].as_f64() {
                Some(start) if upper - lower > 1.5 * TAU => lower.max(start - PI)..upper.min(start + PI),
                _ => lower..upper,
            }
        };
        let ranges = robot.joint_names().enumerate().map(range).collect();
        Ok(Self { spec, robot, ranges, random: Pcg64Mcg::seed_from_u64(0) })
    }

    /// Joint values that keep the margins and put the tool where it is `wanted`, with the tool's pose.
    fn free_state(
        &mut self,
        cell: &Cell,
        wanted: impl Fn(Vector3<f64>) -> bool,
    ) -> Result<(Vec<f64>, Isometry3<f64>)> {
        let tool = self.robot.tool().context("the robot has no tool")?;
        for _ in 0..MOST_DRAWS {
            let q: Vec<f64> =
                self.ranges.iter().map(|range| self.random.random_range(range.clone())).collect();
            let pose = self.robot.tree().link_pose(&q, tool)?;
            if wanted(pose.translation.vector) && cell.checker().admit_end(&q, false).is_ok() {
                return Ok((q, pose));
            }
        }
        bail!("none of {MOST_DRAWS} random states is free")
    }

    /// Solids within reach, but clear of the robot's base.
    fn clutter(&mut self) -> Value {
        let mut objects =
            vec![json!({ "name": "table", "box": [2.0, 2.0, 0.04], "position": [0.0, 0.0, -0.025] })];
        for index in 0..CLUTTER_OBJECTS {
            let mut draw = |low: f64, high: f64| self.random.random_range(low..high);
            let (distance, bearing, height) = (draw(0.45, 0.85), draw(-PI, PI), draw(0.05, 0.9));
            let [x, y, z] = [(); 3].map(|()| draw(0.05, 0.25));
            let (shape, size) = match index % 3 {
                0 => ("box", json!([x, y, z])),
                1 => ("cylinder", json!({ "radius": x / 3.0, "length": y + z })),
                _ => ("sphere", json!(x / 2.0)),
            };
            let (position, rpy) = (
                [distance * bearing.cos(), distance * bearing.sin(), height],
                [(); 3].map(|()| draw(-PI, PI)),
            );
            objects.push(
                json!({ "name": format!("{shape}_{index}"), shape: size, "position": position, "rpy": rpy }),
            );
        }
        json!({ "objects": objects })
    }
}

#[cfg(test)]
mod tests {
    use planner::files::Status;
    use tasks::{Format, Record};

    use super::*;

    #[test]
    fn generated_tasks_are_valid_and_repeatable() {
        for (robot, setting, kind) in
            [("panda", Setting::Shelf, Kind::Poses), ("ur5e", Setting::Clutter, Kind::Path)]
        {
            let runner = Runner::new(kind.job(), Overrides::default());
            let [few, more] = [2, 3].map(|count| planning(robot, setting, kind, count).unwrap());
            for (task, again) in few.iter().zip(&more) {
                assert_eq!(task.json, again.json);
                let answer = runner.answer(&Record::new("task.json", Format::Json, task.json.to_string()));
                assert_ne!(answer.status(), Status::Invalid, "{:?}", answer.outcome);
            }
        }
    }
}
