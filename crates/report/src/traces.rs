//! Which points of a robot leave a trace.

use std::collections::BTreeSet;

use hyperframes::Vec3;
use planner::{Moment, Playback, PoseGoal, Robot};
use serde_json::{Value, json};

use crate::html::floats;

const MOST_TRACES: usize = 4;

/// A body of the tree, and a point in its frame.
type Tip = (usize, Vec3<f64>);

/// The lines that the tools draw, each in the frame of one body: a process path's part, or the world.
pub(crate) fn traces(playback: &Playback, moments: &[Moment], goals: &[PoseGoal]) -> Vec<Value> {
    let process = playback.process().map(|(path, _)| path);
    let (part, mut lines) = (process.as_ref().map_or(0, |path| path.part), vec![Vec::new(); MOST_TRACES]);
    let links: BTreeSet<_> = goals.iter().filter_map(|goal| goal.link.as_deref()).collect();
    for &moment in moments {
        let robot = playback.cell_at(moment.time).robot();
        let Ok(poses) = robot.tree().body_poses(&playback.joints(moment, 0)) else { return Vec::new() };
        let tips = process.as_ref().map_or_else(|| tips(robot, &links), |path| vec![path.tool]);
        for (line, (body, point)) in lines.iter_mut().zip(tips) {
            let Vec3 { x, y, z } = poses[part].apply_inverse(poses[body].apply(point));
            line.extend([x, y, z]);
        }
    }
    let lines = lines.into_iter().filter(|line| !line.is_empty());
    lines.map(|line| json!({ "body": part, "points": floats(line) })).collect()
}

/// The tool, the `links` that are on other bodies, and the end of each branch that has none of those.
fn tips(robot: &Robot, links: &BTreeSet<&str>) -> Vec<Tip> {
    let (tree, mut tips) = (robot.tree(), Vec::<Tip>::new());
    let bodies = tree.bodies();
    for frame in robot.tool().iter().chain(links).filter_map(|name| tree.frame(name)) {
        if frame.body > 0 && tips.iter().all(|&(body, _)| body != frame.body) {
            tips.push((frame.body, frame.pose.translation));
        }
    }
    for end in (1..bodies.len()).filter(|&end| bodies.iter().all(|body| body.parent != end)) {
        let mut branch =
            std::iter::successors(Some(end), |&body| Some(bodies[body].parent).filter(|&parent| parent > 0));
        if !branch.any(|carrier| tips.iter().any(|&(body, _)| body == carrier)) {
            tips.push(farthest_frame(robot, end));
        }
    }
    tips
}

/// The tip that some joints end in.
pub(crate) fn limb_tip(robot: &Robot, joints: &[usize]) -> Tip {
    let bodies = robot.tree().bodies();
    let is_moved = |body: usize| body > 0 && joints.contains(&bodies[body].joint);
    let tip = tips(robot, &BTreeSet::new()).into_iter().find(|&(body, _)| is_moved(body));
    tip.unwrap_or_else(|| farthest_frame(robot, (0..bodies.len()).rfind(|&body| is_moved(body)).unwrap_or(0)))
}

fn farthest_frame(robot: &Robot, body: usize) -> Tip {
    let frames = robot.tree().frame_names().filter_map(|name| robot.tree().frame(name));
    let origins = frames.filter(|frame| frame.body == body).map(|frame| frame.pose.translation);
    (body, origins.max_by(|a, b| a.norm().total_cmp(&b.norm())).unwrap_or_default())
}
