//! The counts of a run.

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use crate::{Kind, Outcome};

/// As results spell them.
const STATUSES: [&str; 3] = ["ok", "no_solution", "invalid"];

/// The counts of one kind of task.
#[derive(Clone, Debug, Default)]
pub struct Row {
    /// Of the tasks as they were made up: how many were `ok`, `no_solution` and `invalid`.
    pub sound: [u64; 3],
    /// The same, of those that were then spoiled.
    pub mutated: [u64; 3],
    planner_time: Duration,
    judge_time: Duration,
    /// The most seconds by which a timeout was passed.
    overrun: f64,
}

/// What a run came to. It prints as a table.
#[derive(Clone, Debug, Default)]
pub struct Tally {
    /// By kind.
    pub rows: BTreeMap<Kind, Row>,
    /// Each with its seed.
    pub faults: Vec<(u64, String)>,
}

impl Tally {
    /// Counts one task.
    pub fn add(&mut self, outcome: &Outcome) {
        let row = self.rows.entry(Kind::of(outcome.seed)).or_default();
        if let Some(status) = STATUSES.iter().position(|status| outcome.result["status"] == *status) {
            (if outcome.is_mutated { &mut row.mutated } else { &mut row.sound })[status] += 1;
        }
        row.planner_time += outcome.planner_time;
        row.judge_time += outcome.judge_time;
        row.overrun = row.overrun.max(outcome.overrun());
        self.faults.extend(outcome.fault.clone().map(|fault| (outcome.seed, fault)));
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let statuses = STATUSES.map(|status| format!("{status:>12}")).concat();
        writeln!(out, "{:8}{:>36}{:>36}{:>27}", "", "sound input", "bad input", "seconds")?;
        writeln!(out, "{:8}{statuses}{statuses}{:>9}{:>9}{:>9}", "kind", "planner", "check", "overrun")?;
        for (kind, row) in &self.rows {
            write!(out, "{:8}", format!("{kind:?}").to_lowercase())?;
            row.sound.iter().chain(&row.mutated).try_for_each(|count| write!(out, "{count:12}"))?;
            let [planner, judge] = [row.planner_time, row.judge_time].map(|time| time.as_secs_f64());
            writeln!(out, "{planner:9.1}{judge:9.1}{:9.2}", row.overrun)?;
        }
        let count: u64 = self.rows.values().flat_map(|row| row.sound.iter().chain(&row.mutated)).sum();
        write!(out, "{count} tasks answered, {} faults", self.faults.len())
    }
}
