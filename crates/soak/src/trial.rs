//! One task, from its text through the planner to the dense check.

use std::mem;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use planner::FrameOptions;
use planner::controller::{Format, Recording};
use planner::files::{Job, Overrides, Runner};
use serde_json::{Value, json};

use crate::Kind;
use crate::generate::{Block, Case};
use crate::json::{Finding, Json, require};
use crate::judge::{judge, judge_with};

/// A block's tasks, and the runner that answers them.
pub(crate) struct Bench<'a> {
    pub block: Block<'a>,
    runner: Runner,
    has_frames: bool,
    folder: &'a Path,
}

/// What became of one seed.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// It fixes the task. The result may differ from run to run where a timeout cuts the work short.
    pub seed: u64,
    /// Whether the task was spoiled on purpose.
    pub is_mutated: bool,
    /// The planner's record. It is null if there was none.
    pub result: Value,
    /// How long the planner took, with reading files and preparing the robot.
    pub planner_time: Duration,
    /// How long the dense check took.
    pub judge_time: Duration,
    /// A panic, a hang, or a broken promise.
    pub fault: Option<String>,
}

impl Outcome {
    pub(crate) fn failed(seed: u64, fault: String) -> Self {
        let (is_mutated, result, planner_time, judge_time) = Default::default();
        Self { seed, is_mutated, result, planner_time, judge_time, fault: Some(fault) }
    }

    /// How many seconds the work went on after its timeout.
    pub fn overrun(&self) -> f64 {
        let [taken, allowed] = ["solve_seconds", "timeout"].map(|key| self.result[key].as_f64());
        taken.zip(allowed).map_or(0.0, |(taken, allowed)| (taken - allowed).max(0.0))
    }
}

impl<'a> Bench<'a> {
    pub fn new(number: u64, folder: &'a Path) -> Finding<Self> {
        let runner = Runner::new(Job::Plan, Overrides::default());
        Ok(Self { block: Block::new(number, folder)?, runner, has_frames: false, folder })
    }

    /// Gives the runner a frame library for the rest of the block. A robot with no free state has none.
    fn build_frames(&mut self) {
        self.has_frames = true;
        let options = FrameOptions { lessons: 20, frames: 8, ..FrameOptions::default() };
        let hints = self.runner.load_hints(self.block.hints.iter().cloned());
        if let Ok(library) = hints.and_then(|(cell, hints)| cell.build_frames(&hints, &options, |_| {})) {
            let runner = mem::replace(&mut self.runner, Runner::new(Job::Plan, Overrides::default()));
            self.runner = runner.with_frames(Arc::new(library), || {});
        }
    }

    /// The seeds must come in order.
    pub fn run(&mut self, case: &Case) -> Outcome {
        let began = Instant::now();
        let kind = Kind::of(case.seed);
        self.runner.set_job(kind.job());
        if kind == Kind::Frames && !self.has_frames {
            self.build_frames();
        }
        let result = self.answer(case);
        let planner_time = began.elapsed();
        let fault = self.examine(case, &result).err();
        let judge_time = began.elapsed() - planner_time;
        Outcome { seed: case.seed, is_mutated: case.is_mutated, result, planner_time, judge_time, fault }
    }

    /// As a user's program would read it, from its text.
    fn answer(&self, case: &Case) -> Value {
        let record = case.record(self.folder);
        let text = match case
            .motion
            .as_ref()
            .map(|motion| Recording::parse(Format::Json, &motion.to_string()))
        {
            None => serde_json::to_string(&self.runner.answer(&record)),
            Some(Ok(recording)) => serde_json::to_string(&self.runner.check(&record, recording.into(), None)),
            Some(Err(error)) => Ok(json!({ "status": "invalid", "reason": error.to_string() }).to_string()),
        };
        text.and_then(|text| text.parse()).unwrap_or_default()
    }

    fn examine(&self, case: &Case, result: &Value) -> Finding {
        let (status, kind) = (result["status"].text()?, Kind::of(case.seed));
        require!(!case.must_be_refused || status == "invalid", "what cannot be valid is `{status}`");
        if status != "ok" {
            require!(["invalid", "no_solution"].contains(&status), "the status is `{status}`");
            require!(!result["reason"].text()?.is_empty(), "the refusal has no reason");
            let names_its_step = result["reason"].text()?.find("steps[").is_none_or(|at| at == 0);
            require!(names_its_step || status == "invalid", "the reason does not begin with its step");
            let has_motion =
                ["spline", "waypoints", "solutions", "front"].iter().any(|key| result.key(key).is_some());
            require!(!has_motion, "the refusal has a motion");
            return Ok(());
        }
        let mut result = result.clone();
        if let Some(motion) = &case.motion {
            result["spline"] = in_order(motion, &result["joint_names"])?;
        }
        let verdict = if case.task["robot"] == self.block.robots {
            judge_with(self.block.world.clone(), kind, &case.task, &result, self.folder)
        } else {
            judge(kind, &case.task, &result, self.folder)
        };
        verdict.map_err(|fault| format!("`ok` is refuted: {fault}"))
    }
}

/// A motion's spline, with its joints in the order of `names`.
fn in_order(motion: &Value, names: &Value) -> Finding<Value> {
    let (given, mut spline) = (motion.key("joint_names").unwrap_or(names).items(), motion["spline"].clone());
    let column =
        |name| given.iter().position(|other| other == name).ok_or_else(|| format!("the motion lacks {name}"));
    let columns = names.items().iter().map(column).collect::<Finding<Vec<_>>>()?;
    let reorder = |row: &Value| columns.iter().map(|&column| row[column].clone()).collect::<Value>();
    spline["control_points"] = spline["control_points"].items().iter().map(reorder).collect();
    Ok(spline)
}
