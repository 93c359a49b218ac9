//! A long list of pose goals, against one goal and against planning to each.

use anyhow::Result;
use planner::files::Job;
use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;
use serde_json::{Value, json};

use super::session::{RUNS, Session};
use super::targets::{Measured, Target};
use crate::binary::Answer;
use crate::statistics::{least, mean, median};
use crate::suites::built_in::{self, Setting};
use crate::suites::mbm::Folder;
use crate::suites::{Kind, Task, grasps};
use crate::table::Unit;

const GOALS: usize = 200;
const LISTS: usize = 70;
/// From the Panda's `panda_hand` frame to between its fingertips, in metres.
pub const HAND_TO_GRASP: f64 = 0.105;

pub fn built_in(session: &mut Session, name: &str) -> Result<()> {
    let tasks = built_in::planning("panda", Setting::Shelf, Kind::Poses, session.thin(LISTS))?;
    measure(session, name, &tasks, 0.0)
}

pub fn mbm(session: &mut Session, name: &str, folder: &Folder) -> Result<()> {
    let all = folder.tasks(Kind::Poses, 1)?;
    let stride = all.len().div_ceil(session.thin(LISTS));
    measure(session, name, &all.into_iter().step_by(stride).collect::<Vec<_>>(), HAND_TO_GRASP)
}

fn with_goal(task: &Task, goal: Value) -> Value {
    let mut json = task.json.clone();
    json["goal"] = goal;
    json
}

/// Each of `singles` has one pose goal, which grasps something `depth` metres ahead of the tool.
fn measure(session: &mut Session, name: &str, singles: &[Task], depth: f64) -> Result<()> {
    let mut random = Pcg64Mcg::seed_from_u64(0);
    let (mut lists, mut each) = (Vec::new(), Vec::new());
    for task in singles {
        let goals = grasps::candidates(&task.json["goal"], depth, GOALS, &mut random)?;
        lists.push(Task { json: with_goal(task, json!(goals)), floor: task.floor });
        each.extend(goals.into_iter().map(|goal| with_goal(task, goal)));
    }
    let to_list = session.suite(name, Job::Plan, &lists)?;
    let list_seconds = median(session.least_seconds(Job::Plan, &lists, &to_list)?);
    let (to_single, _) = session.binary()?.answer(Job::Plan, singles.iter().map(|task| &task.json))?;
    let single_seconds = median(session.least_seconds(Job::Plan, singles, &to_single)?);
    let (to_each, _) = session.binary()?.answer(Job::Plan, &each)?;

    let best: Vec<f64> =
        to_each.chunks(GOALS).map(|answers| least(answers.iter().filter_map(Answer::cost))).collect();
    let solvable = || to_list.iter().zip(&best).filter(|(_, best)| !best.is_nan());
    let motions: Vec<[f64; 2]> =
        solvable().filter_map(|(answer, &best)| Some([answer.cost()?, best])).collect();
    let [motion, best_motion] = [0, 1].map(|side| mean(motions.iter().map(|pair| pair[side])));
    let is_explained =
        |answer: &&Answer| answer.goal_index.is_some() && answer.rejected_goals.len() == GOALS - 1;
    let explained = to_list.iter().filter(is_explained).count() as f64;
    let reached = mean(to_each.iter().map(|answer| f64::from(answer.is_ok())));

    let rows = [
        (
            Measured::new("median", Unit::Latency, list_seconds).against(single_seconds, "one goal"),
            Target::Within(5.0),
        ),
        (
            Measured::new("mean motion", Unit::Motion, motion).against(best_motion, "best of each"),
            Target::Within(1.03),
        ),
        (
            Measured::new("solved, with every rejection", Unit::Count, explained)
                .against(solvable().count() as f64, "best of each"),
            Target::AsMany,
        ),
        (Measured::new("goals that can be reached", Unit::Share, reached), Target::Unset),
    ];
    for (measured, target) in rows {
        session.targets.add(name, measured, target);
    }
    session.targets.table.note(format!(
        "A goal list holds a task's own pose and {} other grasps of the same point, from all sides. Its time and \
         that for the one pose are each the least of {RUNS} runs. \"Best of each\" plans to every goal separately.",
        GOALS - 1
    ));
    Ok(())
}
