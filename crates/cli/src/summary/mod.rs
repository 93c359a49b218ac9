//! A few lines for people: the details of one task, or the totals of a batch.

mod details;
mod histogram;

use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};
use std::process::ExitCode;

use planner::Counts;
use planner::files::{Answer, Status};
use tasks::Origin;

use crate::error::INVALID;
use details::write_answer;
pub use details::{row, write_certificate, write_failure};
use histogram::Histogram;

/// How many failures, or solutions, are listed.
pub const MOST_LISTED: usize = 5;

/// Its size does not grow with the number of tasks.
#[derive(Default)]
pub struct Summary {
    is_batch: bool,
    /// A lone task, or the first failures of a batch, each with what to call it.
    kept: Vec<(String, Answer)>,
    counts: BTreeMap<Status, usize>,
    cut_short: usize,
    /// Of the tasks that are `ok`.
    solve_times: Histogram,
    /// The sum of the trajectories' durations, if there are trajectories.
    motion_seconds: Option<f64>,
    unfinished: bool,
    /// Where the answers came from, if a GPU was asked.
    origins: Option<Counts>,
}

impl Summary {
    pub fn new(is_batch: bool) -> Self {
        Self { is_batch, ..Self::default() }
    }

    pub fn add(&mut self, origin: &Origin, answer: Answer) {
        *self.counts.entry(answer.status()).or_default() += 1;
        if let Some(origin) = answer.origin {
            self.origins.get_or_insert_default().add(origin);
        }
        if let Ok(solution) = &answer.outcome {
            self.solve_times.add(answer.solve_time);
            self.cut_short += usize::from(solution.cut_short());
            if let Some(motion) = solution.trajectory() {
                *self.motion_seconds.get_or_insert(0.0) += motion.duration();
            }
        }
        if !self.is_batch || answer.outcome.is_err() && self.kept.len() < MOST_LISTED {
            self.kept.push((label(origin, answer.name.as_deref()), answer));
        }
    }

    /// Notes that some tasks were never answered.
    pub fn stopped_early(&mut self) {
        self.unfinished = true;
    }

    pub fn is_empty(&self) -> bool {
        self.counts.is_empty()
    }

    pub fn exit_code(&self) -> ExitCode {
        match self.counts.keys().max() {
            Some(Status::Invalid) => ExitCode::from(INVALID),
            Some(Status::Ok) if !self.unfinished => ExitCode::SUCCESS,
            _ => ExitCode::FAILURE,
        }
    }

    fn write_origins(&self, out: &mut Formatter) -> fmt::Result {
        self.origins.iter().try_for_each(|origins| row(out, "device", origins))
    }

    fn write_totals(&self, out: &mut Formatter) -> fmt::Result {
        let [ok, unsolved, invalid] = [Status::Ok, Status::NoSolution, Status::Invalid]
            .map(|status| self.counts.get(&status).copied().unwrap_or(0));
        let total = ok + unsolved + invalid;
        let tasks = if total == 1 { "task" } else { "tasks" };
        write!(out, "{total} {tasks}: {ok} ok, {unsolved} with no solution, {invalid} invalid")?;
        if let [Some(median), Some(slow)] = [0.5, 0.95].map(|share| self.solve_times.quantile(share)) {
            row(
                out,
                "solved in",
                format_args!("{median:.1?} at the median, {slow:.1?} at the 95th percentile"),
            )?;
        }
        if let Some(seconds) = self.motion_seconds {
            row(out, "motion", format_args!("{:.3} s on average", seconds / ok as f64))?;
        }
        self.write_origins(out)?;
        if self.cut_short > 0 {
            row(out, "cut short", format_args!("{} by their timeout", self.cut_short))?;
        }
        if self.unfinished {
            row(out, "stopped", "the output was closed before the last task")?;
        }
        for (label, answer) in &self.kept {
            if let Err(failure) = &answer.outcome {
                write!(out, "\n{label}: {}: {failure}", answer.status().as_str())?;
            }
        }
        match unsolved + invalid - self.kept.len() {
            0 => Ok(()),
            more => write!(out, "\nand {more} more; --out has each reason"),
        }
    }
}

impl Display for Summary {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match &self.kept[..] {
            [(label, answer)] if !self.is_batch => {
                write_answer(out, label, answer).and_then(|()| self.write_origins(out))
            }
            _ => self.write_totals(out),
        }
    }
}

/// What to call a task.
pub fn label(origin: &Origin, name: Option<&str>) -> String {
    match (origin.line, name) {
        (None, name) => name.map_or_else(|| origin.to_string(), Into::into),
        (Some(line), None) => format!("line {line}"),
        (Some(line), Some(name)) => format!("line {line} ({name})"),
    }
}
