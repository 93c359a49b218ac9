//! The lines that describe one task's result.

use std::fmt::{self, Display, Formatter};

use planner::files::{Answer, Solution};
use planner::{Adapted, Certificate, Event, Front, FrontMember};

use super::MOST_LISTED;

pub fn row(out: &mut Formatter, heading: &str, text: impl Display) -> fmt::Result {
    write!(out, "\n  {heading:<10} {text}")
}

pub fn write_failure(out: &mut Formatter, failure: impl Display, notes: &[String]) -> fmt::Result {
    write!(out, "\n  {failure}")?;
    notes.iter().try_for_each(|note| row(out, "note", note))
}

pub fn write_answer(out: &mut Formatter, label: &str, answer: &Answer) -> fmt::Result {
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
