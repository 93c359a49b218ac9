//! What each job has to show.

use planner::files::Solution;
use planner::{Cell, Event, Failure, Fault, Front, FrontMember, Playback, PoseGoal, Verdict};
use serde_json::{Value, json};

use crate::clip::{Clip, Mark};
use crate::entry::Subject;
use crate::html::{floats, pose_numbers};
use crate::world::World;
use crate::{Entry, facts};

/// The most samples of one motion.
const MOST_SAMPLES: usize = 2400;
/// The fewest samples that a member of a front is left with.
const MEMBER_SAMPLES: usize = 120;
/// The most solutions of `ik`.
const MOST_STILLS: usize = 100;

/// An entry's part of the page's data, with about `budget` samples at most.
pub(crate) fn to_json(entry: &Entry, budget: usize, world: &mut World) -> Value {
    let mut task = json!({
        "label": entry.label,
        "status": entry.status().as_str(),
        "wording": entry.wording(),
        "facts": facts::of_task(entry),
        "notes": notes(entry),
        "reason": matches!(entry.subject, Subject::Failed(_)).then(|| entry.reason()),
        "clips": [],
        "chosen": 0,
    });
    let (Some(cell), goals) = (&entry.evidence.cell, &entry.evidence.goals) else { return task };
    let clips = match &entry.subject {
        Subject::Solved(solution) => of_solution(cell, solution, budget, &mut task),
        Subject::Failed(failure) => vec![of_failure(cell, failure, entry)],
        Subject::Checked(verdict) => vec![of_verdict(cell, verdict, entry)],
        Subject::Frames(frames) => {
            task["library"] = frames.to_json(cell);
            frames.clips(cell)
        }
        Subject::Robot => {
            task["cover"] = cover(cell);
            vec![Clip::still("Robot", cell, None)]
        }
    };
    let process = clips.iter().find_map(|clip| clip.playback.process()).map(|(path, _)| path);
    if let Some(path) = process.as_ref().or(entry.evidence.path.as_ref()) {
        let stride = path.points.len().div_ceil(4 * MOST_SAMPLES);
        let points = path.points.iter().step_by(stride).chain(path.points.last());
        task["path"] =
            json!({ "body": path.part, "points": floats(points.flat_map(|at| [at.x, at.y, at.z])) });
    }
    let joints = cell.robot().tree().joints().iter();
    task["joints"] = joints.map(|joint| json!({ "name": joint.name, "slides": joint.prismatic })).collect();
    task["goals"] = goals.iter().map(goal).collect();
    let budget_of = |index: usize| if task["chosen"] == index { budget } else { budget / clips.len() };
    let sample =
        |(index, clip): (usize, &Clip)| clip.to_json(budget_of(index).clamp(16, MOST_SAMPLES), goals, world);
    task["clips"] = clips.iter().enumerate().map(sample).collect();
    task
}

fn notes(entry: &Entry) -> Vec<String> {
    let mut notes = entry.notes.clone();
    match &entry.subject {
        Subject::Solved(solution) => {
            notes.extend(solution.cut_short().then(|| "the timeout cut the search short".into()));
            notes.extend_from_slice(solution.notes());
        }
        Subject::Checked(verdict) => notes.extend_from_slice(&verdict.notes),
        _ => {}
    }
    let relaxed = entry.certificate().into_iter().flat_map(|proven| &proven.relaxed_margins);
    notes.extend(relaxed.map(|planner::RelaxedMargin { pair: [link, other], margin, .. }| {
        format!("`{link}` and `{other}` keep only {:.2} mm, since an end leaves no more room", margin * 1e3)
    }));
    notes
}

fn of_solution<'a>(cell: &Cell, solution: &'a Solution, budget: usize, task: &mut Value) -> Vec<Clip<'a>> {
    let motion = |playback| Clip::new("Motion", playback, solution.certificate());
    match solution {
        Solution::Cycle(cycle) => {
            vec![Clip { marks: cycle.events.iter().map(step).collect(), ..motion(Playback::of_cycle(cycle)) }]
        }
        Solution::Path(path) => vec![motion(Playback::of_path(cell, &path.motion))],
        Solution::Ik(found) => {
            let still =
                |(index, q): (usize, &Vec<f64>)| Clip::still(format_args!("Solution {index}"), cell, Some(q));
            found.solutions.iter().take(MOST_STILLS).enumerate().map(still).collect()
        }
        Solution::Follow(followed) => {
            let iterates = followed.history().iter();
            task["convergence"] = iterates
                .map(
                    |at| json!({ "source": at.source, "objective": at.objective, "violation": at.violation }),
                )
                .collect();
            vec![motion(Playback::of_trajectory(cell, &followed.motion))]
        }
        Solution::Plan(plan) => vec![motion(Playback::of_trajectory(cell, &plan.motion))],
        Solution::Front(front) => of_front(cell, front, (budget / MEMBER_SAMPLES).max(2), task),
        Solution::Adapt(adapted) => {
            let after = Playback::of_trajectory(cell, &adapted.motion);
            let before = Playback::of_spline(cell, &adapted.rollout);
            vec![
                Clip { label: "After: adapted".into(), versus: Some(1), ..motion(after) },
                Clip { versus: Some(0), ..Clip::new("Before: as taught, not certified", before, None) },
            ]
        }
    }
}

/// About `most` members, evenly along the front, with both its ends and the chosen one.
fn of_front<'a>(cell: &Cell, front: &'a Front, most: usize, task: &mut Value) -> Vec<Clip<'a>> {
    let (stride, last) = (front.members.len().div_ceil(most), front.members.len() - 1);
    let is_shown = |&(index, _): &(usize, _)| index % stride == 0 || [front.chosen, last].contains(&index);
    let members: Vec<_> = front.members.iter().enumerate().filter(is_shown).collect();
    task["chosen"] = members.partition_point(|&(index, _)| index < front.chosen).into();
    task["front"] = (members.iter())
        .map(|(_, member)| json!({ "duration": member.motion.duration(), "energy": member.energy, "jerk": member.jerk }))
        .collect();
    if members.len() <= last {
        let note = format!("{} of the front's {} members are shown", members.len(), last + 1);
        task["notes"].as_array_mut().expect("notes are a list").push(note.into());
    }
    task["waypointTimes"] = floats(front.members[front.chosen].waypoint_times.iter().copied());
    let clip = |(index, FrontMember { motion, .. }): (usize, &'a FrontMember)| {
        let chosen = if index == front.chosen { ", chosen" } else { "" };
        let label = format!("Member {index}: {}{chosen}", facts::seconds(motion.duration()));
        Clip::new(label, Playback::of_trajectory(cell, motion), Some(motion.certificate()))
    };
    members.into_iter().map(clip).collect()
}

fn step(Event { step, kind, time, object, .. }: &Event) -> Mark {
    let object = object.as_ref().map_or(String::new(), |object| format!(" `{object}`"));
    Mark { text: format!("steps[{step}] {kind}{object}"), time: Some(*time), is_fault: false, pair: None }
}

fn of_failure(cell: &Cell, failure: &Failure, entry: &Entry) -> Clip<'static> {
    let Some((place, stage)) = entry.evidence.place_of(failure) else {
        if let Some((place, stage)) = entry.evidence.step_start_of(failure) {
            return Clip::still("Where the step begins", stage.unwrap_or(cell), Some(&place.joints));
        }
        let start = entry.evidence.start.as_deref();
        return Clip::still(if start.is_some() { "The start" } else { "The cell" }, cell, start);
    };
    let mark = |pair @ [link, other]: &[String; 2]| Mark {
        text: format!("`{link}` and `{other}`"),
        time: Some(0.0),
        is_fault: true,
        pair: Some(pair.clone()),
    };
    let still = Clip::still("The configuration at fault", stage.unwrap_or(cell), Some(&place.joints));
    Clip { marks: place.pair.iter().map(mark).collect(), ..still }
}

fn of_verdict<'a>(cell: &Cell, verdict: &'a Verdict, entry: &Entry) -> Clip<'a> {
    let mark = |Fault { reason, at, pair, .. }: &Fault| Mark {
        text: reason.clone(),
        time: *at,
        is_fault: true,
        pair: pair.clone(),
    };
    let clip = match &entry.evidence.checked {
        Some(playback) => Clip::new("Motion", playback.clone(), verdict.outcome.as_ref().ok()),
        None => Clip::still("The cell", cell, None),
    };
    Clip { marks: verdict.outcome.as_ref().err().into_iter().flatten().map(mark).collect(), ..clip }
}

fn goal(goal: &PoseGoal) -> Value {
    let pose =
        planner::nalgebra::Isometry3::from_parts(goal.position.into(), goal.orientation.unwrap_or_default());
    json!({ "pose": pose_numbers(&pose.into()), "isOriented": goal.orientation.is_some() })
}

/// Each link's spheres on its body: a centre and a radius for each.
fn cover(cell: &Cell) -> Value {
    let links = cell.robot().collision_model().links().iter().map(|link| {
        let frame = link.frame();
        let spheres = link.spheres().flat_map(|sphere| {
            let centre = frame.pose.apply(sphere.centre);
            [centre.x, centre.y, centre.z, sphere.radius]
        });
        json!({ "name": link.name(), "body": frame.body, "excess": link.excess(), "spheres": floats(spheres) })
    });
    links.collect()
}
