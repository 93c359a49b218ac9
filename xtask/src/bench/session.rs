//! What the benchmarks of one run share: the binary, the peers, and the tables.

use std::collections::HashMap;
use std::iter::repeat_n;

use anyhow::Result;
use planner::Failure;
use planner::files::Job;

use super::peers::Peers;
use super::targets::{Measured, Target, Targets};
use super::vamp::Vamp;
use crate::binary::{Answer, Binary};
use crate::statistics::{least, mean, median, percentile};
use crate::suites::Task;
use crate::table::{Table, Unit};
use crate::timing::timed_once;

/// A time that is set beside a peer's is the least of this many runs, as in `benches/peers/common.py`.
pub const RUNS: usize = 5;

pub struct Session {
    /// One task in this many is run.
    pub stride: usize,
    pub peers: Peers,
    pub suites: Table<9>,
    pub interfaces: Table<6>,
    pub targets: Targets,
    pub unsolved: Table<4>,
    /// By robot.
    pub vamp: HashMap<&'static str, Vamp>,
    binary: Option<Binary>,
}

impl Session {
    pub fn new(is_quick: bool, wants_peers: bool) -> Self {
        let header = [
            "suite",
            "solved",
            "median",
            "95th",
            "mean",
            "mean motion",
            "floor",
            "mean length",
            "peak memory",
        ];
        let mut suites = Table::new("Suites", header);
        suites.note(
            "Each suite is one batch through the `elbowroom` command, on one thread, with default settings. \
             Times are `solve_seconds` from a single run of every task, solved or not: scene set-up and the \
             certificate are included, and reading files and preparing the robot are not.",
        );
        suites.note(
            "Motion, floor and length are means over the solved tasks. The floor is the least time without \
             obstacles; for a pose goal it is that to the joint values the pose was taken from, so it can be beaten.",
        );
        suites.note("Peak memory is that of the suite's own process, read every 10 ms.");
        Self {
            stride: if is_quick { 10 } else { 1 },
            peers: Peers::new(wants_peers),
            suites,
            interfaces: super::interfaces::table(),
            targets: Targets::new(),
            unsolved: Table::new("Unsolved tasks", ["suite", "task", "status", "reason"]),
            vamp: HashMap::new(),
            binary: None,
        }
    }

    /// How many to run of a suite of `count`.
    pub fn thin(&self, count: usize) -> usize {
        count.div_ceil(self.stride)
    }

    /// It is built when first asked for.
    pub fn binary(&mut self) -> Result<&Binary> {
        let binary = self.binary.take().map_or_else(Binary::build, Ok)?;
        Ok(self.binary.insert(binary))
    }

    /// Runs each task once, and adds the suite's row and its unsolved tasks to the tables.
    pub fn suite(&mut self, name: &str, job: Job, tasks: &[Task]) -> Result<Vec<Answer>> {
        let (answers, usage) = self.binary()?.answer(job, tasks.iter().map(|task| &task.json))?;
        let seconds = || answers.iter().map(|answer| answer.solve_seconds);
        let only_for = |wanted, value| if job == wanted { value } else { f64::NAN };
        let [typical, slow, average, motion, length, memory] = [
            ("median", Unit::Latency, median(seconds())),
            ("95th", Unit::Latency, percentile(seconds(), 95.0)),
            ("mean", Unit::Latency, mean(seconds())),
            ("mean motion", Unit::Motion, only_for(Job::Plan, mean_cost(&answers))),
            ("mean length", Unit::Length, only_for(Job::Path, mean_cost(&answers))),
            ("peak memory", Unit::Bytes, usage.peak_bytes),
        ]
        .map(|(what, unit, value)| {
            self.targets.keep(name, &Measured::new(format!("suite: {what}"), unit, value), Target::Unset);
            unit.show(value)
        });
        self.targets.keep(
            name,
            &Measured::new("suite: solved", Unit::Share, solved_share(&answers)),
            Target::Unset,
        );
        let solved = format!("{}/{}", answers.iter().filter(|answer| answer.is_ok()).count(), answers.len());
        let floor = Unit::Motion.show(only_for(Job::Plan, mean_floor(tasks, &answers)));
        self.suites.row([name.into(), solved, typical, slow, average, motion, floor, length, memory]);
        for (task, answer) in tasks.iter().zip(&answers).filter(|(_, answer)| !answer.is_ok()) {
            let reason = answer.reason.clone().unwrap_or_default();
            self.unsolved.row([name.into(), task.name().into(), answer.status.clone(), reason]);
        }
        Ok(answers)
    }

    /// Lists a task that the library did not solve.
    pub fn failed(&mut self, name: &str, task: &str, failure: &Failure) {
        let status = if matches!(failure, Failure::Invalid(_)) { "invalid" } else { "no_solution" };
        self.unsolved.row([name.into(), task.into(), status.into(), failure.to_string()]);
    }

    /// Adds figures that were taken with [`timed`].
    pub fn library_rows(&mut self, name: &str, rows: impl IntoIterator<Item = (Measured, Target)>) {
        for (measured, target) in rows {
            self.targets.add(name, measured, target);
        }
        self.targets.table.note(format!(
            "Obstacles, growth, demands and jobs are timed through the Rust API, on one thread. Each task's time is \
             the least of {RUNS} runs in a row, with no failure repeated."
        ));
    }

    /// Times each task as the peers' scripts do: the least of [`RUNS`] in a row, with no failure repeated.
    pub fn least_seconds(&mut self, job: Job, tasks: &[Task], answers: &[Answer]) -> Result<Vec<f64>> {
        let mut seconds: Vec<f64> = answers.iter().map(|answer| answer.solve_seconds).collect();
        let solved: Vec<usize> = (0..tasks.len()).filter(|&index| answers[index].is_ok()).collect();
        if !solved.is_empty() {
            let repeated = solved.iter().flat_map(|&index| repeat_n(&tasks[index].json, RUNS));
            let (runs, _) = self.binary()?.answer(job, repeated)?;
            for (index, runs) in solved.into_iter().zip(runs.chunks(RUNS)) {
                seconds[index] = least(runs.iter().map(|run| run.solve_seconds));
            }
        }
        Ok(seconds)
    }
}

/// What `work` gives, and its seconds: the least of [`RUNS`] in a row, with no failure repeated.
pub fn timed<T, E>(mut work: impl FnMut() -> Result<T, E>) -> (Result<T, E>, f64) {
    let (first, outcome) = timed_once(&mut work);
    let repeats = if outcome.is_ok() { RUNS - 1 } else { 0 };
    (outcome, least((0..repeats).map(|_| timed_once(&mut work).0).chain([first])))
}

pub fn solved_share(answers: &[Answer]) -> f64 {
    mean(answers.iter().map(|answer| f64::from(answer.is_ok())))
}

/// Over the solved tasks.
pub fn mean_cost(answers: &[Answer]) -> f64 {
    mean(answers.iter().filter_map(Answer::cost))
}

/// Over the solved tasks.
pub fn mean_floor(tasks: &[Task], answers: &[Answer]) -> f64 {
    mean(tasks.iter().zip(answers).filter(|(_, answer)| answer.is_ok()).filter_map(|(task, _)| task.floor))
}
