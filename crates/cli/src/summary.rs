//! A few lines for people: the details of one task, or the totals of a batch.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};
use std::process::ExitCode;
use std::time::Duration;

use planner::files::{Answer, Solution, Status};
use planner::{Adapted, Certificate, Counts, Event, Front, FrontMember};
use tasks::Origin;

use crate::error::INVALID;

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

pub fn row(out: &mut Formatter, heading: &str, text: impl Display) -> fmt::Result {
    write!(out, "\n  {heading:<10} {text}")
}

pub fn write_failure(out: &mut Formatter, failure: impl Display, notes: &[String]) -> fmt::Result {
    write!(out, "\n  {failure}")?;
    notes.iter().try_for_each(|note| row(out, "note", note))
}

fn write_answer(out: &mut Formatter, label: &str, answer: &Answer) -> fmt::Result {
    write!(out, "{label}: {}", answer.status().as_str())?;
    let solution = match &answer.outcome {
        Ok(solution) => solution,
        Err(failure) => return write_failure(out, failure, &answer.failure_notes),
    };
    row(out, "solved in", format_args!("{:.1?}", answer.solve_time))?;
    let goal_index = match solution {
        Solution::Plan(plan) => {
            row(out, "motion", format_args!("{:.3} s", plan.motion.duration()))?;
            plan.goal_index
        }
        Solution::Cycle(cycle) => {
            row(out, "motion", format_args!("{:.3} s", cycle.motion.duration()))?;
            write_events(out, &cycle.events)?;
            0
        }
        Solution::Path(path) => {
            let (count, length) = (path.motion.waypoints().len(), path.motion.length());
            row(out, "path", format_args!("{count} waypoints, {length:.3} long in joint space"))?;
            path.goal_index
        }
        Solution::Follow(followed) => {
            let ([begin, end], speed) = (followed.process_window, followed.speed * 1e3);
            row(out, "motion", format_args!("{:.3} s", followed.motion.duration()))?;
            row(out, "on path", format_args!("from {begin:.3} s to {end:.3} s, at {speed:.1} mm/s"))?;
            // A proven upper bound is rounded up.
            let error = (followed.motion.certificate().path_error.unwrap_or_default() * 1e6).ceil() / 1e3;
            row(out, "path error", format_args!("at most {error:.3} mm"))?;
            0
        }
        Solution::Front(front) => write_front(out, front).map(|()| 0)?,
        Solution::Adapt(adapted) => write_adapted(out, adapted).map(|()| 0)?,
        Solution::Ik(found) => {
            found
                .solutions
                .iter()
                .take(MOST_LISTED)
                .try_for_each(|q| row(out, "solution", format_args!("{q:.4?}")))?;
            if found.solutions.len() > MOST_LISTED {
                row(out, "", format_args!("and {} more", found.solutions.len() - MOST_LISTED))?;
            }
            found.goal_indices[0]
        }
    };
    if answer.goal_is_list {
        row(out, "reaches", format_args!("goal[{goal_index}]"))?;
    }
    solution.certificate().map_or(Ok(()), |certificate| write_certificate(out, certificate))?;
    if solution.cut_short() {
        row(out, "note", "the timeout cut the search short")?;
    }
    solution.notes().iter().try_for_each(|note| row(out, "note", note))
}

fn write_front(out: &mut Formatter, front: &Front) -> fmt::Result {
    let describe = |FrontMember { motion, energy, jerk, .. }: &FrontMember| {
        let energy = energy.map_or(String::new(), |energy| format!(", energy {energy:.4e}"));
        format!("{:.3} s{energy}, jerk {jerk:.4e}", motion.duration())
    };
    let Front { members, chosen, .. } = front;
    row(out, "front", format_args!("{} certified member(s)", members.len()))?;
    if let [fastest, .., slowest] = &members[..] {
        row(out, "fastest", describe(fastest))?;
        row(out, "slowest", describe(slowest))?;
    }
    row(out, "chosen", format_args!("{}: front[{chosen}]", describe(&members[*chosen])))
}

fn write_adapted(out: &mut Formatter, adapted: &Adapted) -> fmt::Result {
    let Adapted { motion, iterations, deviation, .. } = adapted;
    row(out, "motion", format_args!("{:.3} s", motion.duration()))?;
    let way = if adapted.rerouted { ", on another way that the planner found" } else { "" };
    row(out, "deviation", format_args!("{deviation:.4} at most, after {iterations} iteration(s){way}"))?;
    match adapted.energy_before.zip(adapted.energy_after) {
        Some((before, after)) => row(out, "energy", format_args!("{before:.4e} before, {after:.4e} after")),
        None => Ok(()),
    }
}

fn write_events(out: &mut Formatter, events: &[Event]) -> fmt::Result {
    const MOST_EVENTS: usize = 30;
    for (index, Event { step, kind, time, object, goal_index, .. }) in
        events.iter().take(MOST_EVENTS).enumerate()
    {
        let detail = object
            .as_ref()
            .map(|object| format!(" `{object}`"))
            .or(goal_index.map(|goal| format!("[{goal}]")));
        let heading = if index == 0 { "done at" } else { "" };
        row(out, heading, format_args!("{time:.3} s  steps[{step}] {kind}{}", detail.unwrap_or_default()))?;
    }
    match events.len().saturating_sub(MOST_EVENTS) {
        0 => Ok(()),
        more => row(out, "", format_args!("and {more} more; --out has each")),
    }
}

pub fn write_certificate(out: &mut Formatter, certificate: &Certificate) -> fmt::Result {
    // A proven lower bound is rounded down.
    let millimetres = |metres: f64| (metres * 1e5).floor() / 100.0;
    if let (Some(clearance), Some([link, object])) = (certificate.clearance, &certificate.nearest_pair) {
        row(
            out,
            "clearance",
            format_args!("at least {:.2} mm, between `{link}` and `{object}`", millimetres(clearance)),
        )?;
    }
    let peaks = &certificate.peak_use;
    let kinds = [
        ("velocity", &peaks.velocity),
        ("acceleration", &peaks.acceleration),
        ("jerk", &peaks.jerk),
        ("effort", &peaks.effort),
    ];
    let used: Vec<_> = kinds
        .iter()
        .filter_map(|(kind, peak)| Some(format!("{kind} {:.0}%", 100.0 * peak.as_ref()?.share)))
        .collect();
    if !used.is_empty() {
        row(out, "peak use", used.join(", "))?;
    }
    if !certificate.allowed_contacts.is_empty() {
        let count = certificate.allowed_contacts.len();
        row(out, "contact", format_args!("allowed {count} time(s), for the pairs that `touch` names"))?;
    }
    if !certificate.relaxed_margins.is_empty() {
        row(
            out,
            "relaxed",
            format_args!(
                "the margin of {} pair(s), which an end leaves too little room",
                certificate.relaxed_margins.len()
            ),
        )?;
    }
    Ok(())
}

/// Counts of durations, in buckets 1% wide.
#[derive(Default)]
struct Histogram(BTreeMap<i32, usize>);

impl Histogram {
    const RATIO: f64 = 1.01;

    fn add(&mut self, time: Duration) {
        *self.0.entry(time.as_secs_f64().max(1e-9).log(Self::RATIO).round() as i32).or_default() += 1;
    }

    fn quantile(&self, share: f64) -> Option<Duration> {
        let (rank, mut passed) = (share * self.0.values().sum::<usize>() as f64, 0);
        let (&bucket, _) = self.0.iter().find(|&(_, count)| {
            passed += count;
            passed as f64 >= rank
        })?;
        Some(Duration::from_secs_f64(Self::RATIO.powi(bucket)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantiles_are_within_a_percent() {
        let mut histogram = Histogram::default();
        assert_eq!(histogram.quantile(0.5), None);
        (1..=1000).for_each(|micros| histogram.add(Duration::from_micros(micros)));
        for share in [0.5, 0.95] {
            assert!((histogram.quantile(share).unwrap().as_secs_f64() / (share * 1e-3) - 1.0).abs() < 0.01);
        }
    }
}
