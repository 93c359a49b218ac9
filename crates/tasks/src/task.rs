//! One task: a robot, a scene, and what to do.

use std::path::{Path, PathBuf};
use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::goal::Goals;
use crate::numbers::{Positive, Whole};
use crate::schema::describe;
use crate::source::{anchor, anchor_source};
use crate::table::{Table, at_most_one, deserialize_as_table};
use crate::{GoalSpec, Robots, SceneSpec, Source, State, unknown_name};

/// The most solutions that an `ik` task may ask for.
const MAX_SOLUTIONS: u64 = 1000;

/// A task file, or one line of a batch.
#[derive(Clone, Debug, PartialEq)]
pub struct Task {
    /// Copied to the result.
    pub name: Option<String>,
    /// Fixes the random choices.
    pub seed: Option<u64>,
    /// Cuts the search short.
    pub timeout: Option<Duration>,
    /// May be left out where the caller supplies the robot.
    pub robot: Option<Source<Robots>>,
    /// Left out, there are no obstacles.
    pub scene: Option<Source<SceneSpec>>,
    /// Where `plan` begins, and the optional seed of `ik`.
    pub start: Option<State>,
    /// Any one of these will do. There is at least one, unless there is a `request`.
    pub goals: Vec<GoalSpec>,
    /// A MoveIt motion request, which has the goals, and the start unless that is given.
    pub request: Option<PathBuf>,
    /// Whether `goal` was written as a list, even of one.
    pub goal_is_list: bool,
    /// How many solutions `ik` looks for.
    pub solutions: usize,
    /// Where `plan` gets its first path.
    pub seeding: SeedingSpec,
}

/// The stage that finds a first path.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub enum SeedingSpec {
    /// Tree search.
    #[default]
    Search,
    /// Model predictive path integral sampling.
    Mppi,
}

describe!([] SeedingSpec, |_| { "enum": ["search", "mppi"] });

impl TryFrom<String> for SeedingSpec {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        match name.as_str() {
            "search" => Ok(Self::Search),
            "mppi" => Ok(Self::Mppi),
            _ => Err(unknown_name("seeding", &name, ["search", "mppi"])),
        }
    }
}

/// A timeout, or the rule that `seconds` breaks.
pub fn timeout_from_seconds(seconds: f64) -> Result<Duration, String> {
    // Far beyond any use, and small enough to add to any clock.
    const LONGEST: f64 = 1e9;
    if seconds > 0.0 && seconds <= LONGEST {
        Ok(Duration::from_secs_f64(seconds))
    } else {
        Err(format!("`timeout` must be above 0 and at most {LONGEST:e} seconds, not {seconds:?}"))
    }
}

impl Task {
    pub(crate) fn anchor(&mut self, file: &Path) {
        self.robot.iter_mut().for_each(|robot| anchor_source(robot, file));
        self.scene.iter_mut().for_each(|scene| anchor_source(scene, file));
        self.request.iter_mut().for_each(|request| anchor(request, file));
    }
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct TaskKeys {
    /// Copied to the result.
    name: Option<String>,
    /// With the task, it fixes the result.
    seed: Option<Whole>,
    /// Seconds after which to settle for the best certified result so far.
    timeout: Option<Positive>,
    /// A robot, a list of named robots, or a file with either.
    robot: Option<Source<Robots>>,
    /// The obstacles, or a file with them, which may be a MoveIt planning scene.
    scene: Option<Source<SceneSpec>>,
    /// A list, a table by joint name, or the name of an SRDF state.
    start: Option<State>,
    /// A goal, or a list from which the quickest to reach is chosen.
    goal: Option<Goals>,
    /// A MoveIt motion request file, in place of `goal`.
    request: Option<PathBuf>,
    /// How many solutions `ik` looks for.
    solutions: Option<Whole>,
    /// Where `plan` gets its first path.
    seeding: Option<SeedingSpec>,
}

impl Table for Task {
    type Keys = TaskKeys;
    const EXPECTED: &str = "one task, as a table (a batch is a .jsonl file)";
    const RESERVED: &[&str] = &[
        "start_velocity",
        "start_acceleration",
        "speed_scale",
        "duration",
        "tool_speed",
        "keep",
        "retreat",
        "steps",
        "waypoints",
        "pareto",
        "demonstration",
        "adapt",
        "follow",
        "pin_start",
    ];

    fn from_keys(keys: TaskKeys) -> Result<Self, String> {
        let Goals { goals, is_list } = at_most_one([
            ("goal", keys.goal),
            ("request", keys.request.as_ref().map(|_| Goals { goals: Vec::new(), is_list: false })),
        ])?
        .ok_or("the task has no `goal`")?;
        let solutions = keys.solutions.map_or(1, |count| count.0);
        if !(1..=MAX_SOLUTIONS).contains(&solutions) {
            return Err(format!("`solutions` must be from 1 to {MAX_SOLUTIONS}, not {solutions}"));
        }
        Ok(Self {
            name: keys.name,
            seed: keys.seed.map(|seed| seed.0),
            timeout: keys.timeout.map(|seconds| timeout_from_seconds(seconds.into())).transpose()?,
            robot: keys.robot,
            scene: keys.scene,
            start: keys.start,
            request: keys.request,
            goals,
            goal_is_list: is_list,
            solutions: solutions as usize,
            seeding: keys.seeding.unwrap_or_default(),
        })
    }
}
deserialize_as_table!(Task);
