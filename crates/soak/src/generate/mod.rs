//! Seeded random tasks. The seeds of one block share a robot, so that it is prepared once.

mod files;
mod moves;
mod mutate;
mod robot;
mod scene;
mod shaped;
mod urdf;

use std::fs;
use std::path::Path;

use parry3d_f64::math::Pose;
use serde_json::{Value, json};
use tasks::{Format, Record};

use crate::Kind;
use crate::dice::Dice;
use crate::json::Finding;
use crate::model::{Pair, World};
use scene::Stage;

/// How many seeds share a robot.
pub const BLOCK: u64 = 250;

/// How many moves a frame library is given as hints.
const HINTS: usize = 6;

fn write(folder: &Path, name: &str, text: &str) -> Finding {
    fs::write(folder.join(name), text).map_err(|error| format!("{}: {error}", folder.join(name).display()))
}

fn drop_nulls(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(drop_nulls),
        Value::Object(table) => {
            table.retain(|_, item| !item.is_null());
            table.values_mut().for_each(drop_nulls);
        }
        _ => {}
    }
}

fn touches_by_design(world: &World, pair: &Pair, survey: &[Vec<Pose>]) -> bool {
    survey.iter().all(|poses| world.distance(pair, poses, 1e-6) == 0.0)
}

/// One seed's task.
pub(crate) struct Case {
    pub seed: u64,
    pub task: Value,
    /// What `check` is given, as a result.
    pub motion: Option<Value>,
    format: Format,
    text: String,
    pub is_mutated: bool,
    pub must_be_refused: bool,
}

impl Case {
    fn file_name(&self) -> String {
        let extension = match self.format {
            Format::Toml => "toml",
            Format::Yaml => "yaml",
            _ => "json",
        };
        format!("task-{}.{extension}", self.seed)
    }

    pub fn record(&self, folder: &Path) -> Record {
        Record::new(folder.join(self.file_name()), self.format, self.text.as_str())
    }

    /// Writes its files beside those of its block.
    pub fn save(&self, folder: &Path) -> Finding {
        write(folder, &self.file_name(), &self.text)?;
        let motion = self.motion.as_ref().map(Value::to_string);
        motion.map_or(Ok(()), |text| write(folder, &format!("motion-{}.json", self.seed), &text))
    }
}

/// What a block's tasks share.
pub(crate) struct Block<'a> {
    pub robots: Value,
    /// The robots alone.
    pub world: World,
    stage: Stage<'a>,
    /// For a frame library: its cell, and the tasks that it is built from.
    furnished: Stage<'a>,
    pub hints: Vec<Record>,
}

impl<'a> Block<'a> {
    /// Writes the block's files into `folder`.
    pub fn new(number: u64, folder: &'a Path) -> Finding<Self> {
        let mut dice = Dice::new(number, 1);
        files::meshes(&mut dice).iter().try_for_each(|(name, text)| write(folder, name, text))?;
        let robots = robot::random(&mut dice, folder)?;
        let world = World::of_robots(&robots, folder)?;
        let (name, text) = files::cloud_file(&mut dice, world.size);
        write(folder, &name, &text)?;
        let (mut pairs, survey) = (world.pairs(), world.survey());
        pairs.retain(|pair| !touches_by_design(&world, pair, &survey));
        let stage = Stage { world: world.clone(), objects: Vec::new(), pairs, kept_free: Vec::new(), folder };
        let mut furnished = stage.clone();
        let way = furnished.way(&mut dice, HINTS, 1.0);
        furnished.furnish(&mut dice, 8, [&way[0], &way[HINTS]])?;
        furnished.kept_free.clear();
        let mut block = Self { robots, world, stage, furnished, hints: Vec::new() };
        for pair in way.windows(2) {
            let hint =
                block.task(json!({ "start": pair[0], "goal": { "joints": pair[1] } }), &block.furnished);
            block.hints.push(Record::new(folder.join("hints.json"), Format::Json, hint.to_string()));
        }
        Ok(block)
    }

    fn task(&self, mut task: Value, stage: &Stage) -> Value {
        task["robot"] = self.robots.clone();
        task["scene"] = json!((!stage.objects.is_empty()).then(|| json!({ "objects": stage.objects })));
        drop_nulls(&mut task);
        task
    }

    /// It is spoiled with a chance of `bad_share`.
    pub fn case(&self, seed: u64, bad_share: f64) -> Finding<Case> {
        let (mut dice, kind, mut motion) = (Dice::new(seed, 2), Kind::of(seed), None);
        let mut stage = if kind == Kind::Frames { &self.furnished } else { &self.stage }.clone();
        let (dice, folder) = (&mut dice, stage.folder);
        let mut task = match kind {
            Kind::Plan | Kind::Path => stage.single_move(dice, kind == Kind::Plan)?,
            Kind::Takeover => stage.takeover(dice, &format!("running-{seed}.json"))?,
            Kind::Program => stage.program(dice)?,
            Kind::Frames => {
                let way = stage.way(dice, 3, 3.0);
                // One more object makes the planner update the library.
                let added = usize::from(dice.chance(0.03));
                stage.furnish(dice, added, [&way[0], &way[3]])?;
                stage.move_along(dice, &way, true)?
            }
            Kind::Ik => stage.ik(dice)?,
            Kind::Follow => stage.follow(dice)?,
            Kind::Pareto => stage.pareto(dice)?,
            Kind::Adapt => stage.adapt(dice)?,
            Kind::Check => {
                let (task, submitted) = stage.check(dice)?;
                motion = Some(submitted);
                task
            }
        };
        let is_bad = dice.between(0.0, 1.0) < bad_share;
        (task["name"], task["seed"]) = (seed.to_string().into(), dice.count(0, 1000).into());
        task["timeout"] = match dice.count(0, 49) {
            _ if kind == Kind::Check => Value::Null,
            0 => json!(dice.magnitude(1e-5, 3e-3)),
            1..4 if !is_bad => Value::Null,
            _ => json!(kind.timeout()),
        };
        let (task, format, text) = (self.task(task, &stage), Format::Json, String::new());
        let mut case = Case { seed, task, motion, format, text, is_mutated: false, must_be_refused: false };
        if is_bad {
            case.mutate(dice, folder)?;
        }
        case.spell(dice);
        Ok(case)
    }
}
