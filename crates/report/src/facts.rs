//! The figures at the head of a page.

use std::time::Duration;

use planner::files::Solution;
use planner::{Cell, Certificate, Limb};
use serde::Serialize;

use crate::Entry;
use crate::entry::Subject;

/// One figure, with what it is and a few more words.
#[derive(Serialize)]
pub(crate) struct Fact {
    label: &'static str,
    value: String,
    detail: String,
    /// Of a limit, for a bar.
    share: Option<f64>,
}

fn fact(label: &'static str, value: impl ToString, detail: impl ToString) -> Fact {
    Fact { label, value: value.to_string(), detail: detail.to_string(), share: None }
}

pub(crate) fn seconds(seconds: f64) -> String {
    format!("{seconds:.3} s")
}

pub(crate) fn elapsed(time: Duration) -> String {
    format!("{:.2} ms", time.as_secs_f64() * 1e3)
}

/// A proven lower bound in metres, rounded down.
pub(crate) fn at_least(distance: f64) -> String {
    format!("≥ {:.2} mm", (distance * 1e5).floor() / 100.0)
}

/// Those of one motion.
pub(crate) fn of_motion(duration: Option<f64>, certificate: Option<&Certificate>) -> Vec<Fact> {
    let mut facts = Vec::from_iter(duration.map(|duration| fact("Duration", seconds(duration), "")));
    let Some(Certificate { clearance, nearest_pair, path_error, peak_use: peaks, .. }) = certificate else {
        return facts;
    };
    if let (Some(clearance), Some([link, object])) = (clearance, nearest_pair) {
        facts.push(fact("Clearance", at_least(*clearance), format_args!("{link} to {object}")));
    }
    // A proven upper bound is rounded up.
    let at_most = |error: f64| format!("≤ {:.3} mm", (error * 1e6).ceil() / 1e3);
    facts.extend(path_error.map(|error| fact("Path error", at_most(error), "")));
    for (label, peak) in [
        ("Peak velocity", &peaks.velocity),
        ("Peak acceleration", &peaks.acceleration),
        ("Peak jerk", &peaks.jerk),
        ("Peak torque", &peaks.effort),
    ] {
        facts.extend(peak.as_ref().map(|peak| Fact {
            share: Some(peak.share),
            ..fact(label, format_args!("{:.0}%", 100.0 * peak.share), &peak.joint)
        }));
    }
    facts
}

/// Those that hold whichever motion is shown.
pub(crate) fn of_task(entry: &Entry) -> Vec<Fact> {
    let mut facts = match &entry.subject {
        Subject::Solved(solution) => of_solution(solution),
        Subject::Frames(frames) => of_library(frames.library.limbs()),
        Subject::Robot => entry.evidence.cell.iter().flat_map(of_robot).collect(),
        _ => Vec::new(),
    };
    facts.extend(entry.judged_from.map(|from| fact("Judged from", seconds(from), "and not before")));
    let label = if matches!(entry.subject, Subject::Checked(_)) { "Checked in" } else { "Computed in" };
    facts.extend(entry.solve_time.filter(|time| !time.is_zero()).map(|time| fact(label, elapsed(time), "")));
    facts
}

fn of_solution(solution: &Solution) -> Vec<Fact> {
    match solution {
        Solution::Path(path) => {
            let length = format!("{:.3} long in joint space", path.motion.length());
            vec![fact("Waypoints", path.motion.waypoints().len(), length)]
        }
        Solution::Ik(found) => vec![fact("Solutions", found.solutions.len(), "nearest to the seed first")],
        Solution::Follow(followed) => {
            let [begin, end] = followed.process_window;
            let window = format!("from {begin:.2} to {end:.2} s");
            vec![fact("Speed on path", format_args!("{:.1} mm/s", followed.speed * 1e3), window)]
        }
        Solution::Front(front) => vec![fact("Members", front.members.len(), "each is certified")],
        Solution::Adapt(adapted) => {
            let way = if adapted.rerouted { "by another way" } else { "from what was taught" };
            let mut facts = vec![fact("Joints deviate by", format_args!("{:.3}", adapted.deviation), way)];
            if let (Some(before), Some(after)) = (adapted.energy_before, adapted.energy_after) {
                facts.push(fact(
                    "Energy after",
                    format_args!("{after:.1}"),
                    format_args!("{before:.1} before"),
                ));
            }
            facts
        }
        Solution::Plan(_) | Solution::Cycle(_) => Vec::new(),
    }
}

/// Of several limbs, the counts are summed, and each share is the worst.
fn of_library(limbs: &[Limb]) -> Vec<Fact> {
    let count = |of: fn(&Limb) -> usize| limbs.iter().map(of).sum::<usize>();
    let share = |label, of: fn(&Limb) -> f32, detail| {
        let share = f64::from(limbs.iter().map(of).fold(1.0, f32::min));
        Fact { share: Some(share), ..fact(label, format_args!("{:.0}%", 100.0 * share), detail) }
    };
    vec![
        fact("Frames", count(|limb| limb.frames().len()), ""),
        fact(
            "Nodes",
            count(|limb| limb.nodes().len()),
            format_args!("and {} edges", count(|limb| limb.edges().len())),
        ),
        share("In sight", |limb| limb.acceptance().ends_in_sight, "of likely ends"),
        share("Coverage", |limb| limb.acceptance().coverage, "of the boundary"),
        share("Within tolerance", |limb| limb.acceptance().within_tolerance, "of the residuals"),
    ]
}

fn of_robot(cell: &Cell) -> Vec<Fact> {
    let model = cell.robot().collision_model();
    let spheres: usize = model.links().iter().map(|link| link.spheres().count()).sum();
    let excess = model.links().iter().map(|link| link.excess()).fold(0.0, f64::max);
    vec![
        fact("Planned joints", model.tree().dof(), ""),
        fact("Links", model.links().len(), "with solids"),
        fact("Spheres", spheres, format_args!("within about {:.1} mm", excess * 1e3)),
        fact("Pairs of links", model.checked_pairs().count(), "are checked"),
    ]
}
