//! The MotionBenchMaker suites, against VAMP and the obstacle-free floor.

use anyhow::Result;

use super::session::{RUNS, Session, mean_cost, mean_floor, solved_share};
use super::targets::Measured;
use super::targets::Target::{self, AsMany, AtLeast, AtMost, FasterBy, Unset, Within};
use super::vamp::Vamp;
use crate::binary::Answer;
use crate::statistics::{mean, median, percentile};
use crate::suites::mbm::Folder;
use crate::suites::{Kind, Task};
use crate::table::Unit;

/// For a timed suite: the median against VAMP's path-only median, the share solved, and the mean motion time.
fn timed_targets(robot: &str, kind: Kind) -> Option<[Target; 3]> {
    match (robot, kind) {
        ("panda", Kind::Joints) => Some([Within(5.0), Unset, Within(1.08)]),
        ("panda", Kind::Poses) => Some([Within(8.0), Unset, AtMost(1.2)]),
        ("ur5", Kind::Joints) => Some([Within(5.0), AtLeast(0.995), AtMost(1.59)]),
        ("fetch", Kind::Joints) => Some([Within(5.0), AtLeast(0.98), AtMost(4.0)]),
        ("baxter", Kind::Joints) => Some([Within(5.0), AtLeast(0.95), AtMost(2.1)]),
        _ => None,
    }
}

pub fn measure(session: &mut Session, name: &str, folder: &Folder, kind: Kind) -> Result<()> {
    let tasks = folder.tasks(kind, session.stride)?;
    let answers = session.suite(name, kind.job(), &tasks)?;
    let targets = timed_targets(folder.robot, kind);
    if kind != Kind::Path && targets.is_none() {
        return Ok(());
    }
    let seconds = session.least_seconds(kind.job(), &tasks, &answers)?;
    let run = Run { vamp: Vamp::on(session, folder)?, tasks, answers, seconds };
    let rows = match (targets, run.vamp.solved.is_empty()) {
        (Some(targets), false) => run.timed_rows(targets),
        (Some(targets), true) => run.timed_rows(targets).split_off(1),
        (None, false) => run.path_rows(folder.robot),
        (None, true) => return Ok(()),
    };
    for (measured, target) in rows {
        session.targets.add(name, measured, target);
    }
    session.targets.table.note(format!(
        "Against VAMP, each task's time is the least of {RUNS} runs in a row, on both sides. VAMP's is its search \
         and simplification, with sampled checks; ours also includes scene set-up and the proof."
    ));
    session.targets.table.note(if kind == Kind::Path {
        "The `path` suites use VAMP's own sphere model. Their times and lengths are over the tasks that both solve."
    } else {
        "The timed suites use the meshes. Their median, over all tasks, is set beside VAMP's for an untimed path \
         on spheres, over the tasks that it solves."
    });
    Ok(())
}

/// A suite's results, with an answer and a least time for each task.
struct Run {
    tasks: Vec<Task>,
    answers: Vec<Answer>,
    seconds: Vec<f64>,
    vamp: Vamp,
}

impl Run {
    fn path_rows(&self, robot: &str) -> Vec<(Measured, Target)> {
        let Vamp { label, solved } = &self.vamp;
        // Ours and VAMP's, for each task that both solve.
        let (mut times, mut lengths) = (Vec::new(), Vec::new());
        for ((task, answer), &seconds) in self.tasks.iter().zip(&self.answers).zip(&self.seconds) {
            if let Some((length, theirs)) = answer.cost().zip(solved.get(task.name())) {
                times.push([seconds, theirs.seconds]);
                lengths.push([length, theirs.length]);
            }
        }
        let latency = |percent| [0, 1].map(|side| percentile(times.iter().map(|pair| pair[side]), percent));
        let length = [0, 1].map(|side| mean(lengths.iter().map(|pair| pair[side])));
        let counts = [self.answers.iter().filter(|answer| answer.is_ok()).count(), solved.len()];
        let row = |what: &str, unit, [ours, theirs]: [f64; 2]| {
            Measured::new(what, unit, ours).against(theirs, *label)
        };
        vec![
            (row("median", Unit::Latency, latency(50.0)), FasterBy(if robot == "panda" { 3.0 } else { 2.0 })),
            (row("95th percentile", Unit::Latency, latency(95.0)), FasterBy(2.0)),
            (
                row(
                    &format!("solved of {}", self.tasks.len()),
                    Unit::Count,
                    counts.map(|count| count as f64),
                ),
                AsMany,
            ),
            (row("mean length", Unit::Length, length), Within(1.0)),
        ]
    }

    fn timed_rows(&self, targets: [Target; 3]) -> Vec<(Measured, Target)> {
        let Self { tasks, answers, seconds, vamp } = self;
        let theirs = median(vamp.solved.values().map(|solved| solved.seconds));
        let figures = [
            Measured::new("median", Unit::Latency, median(seconds.iter().copied()))
                .against(theirs, vamp.label),
            Measured::new("solved", Unit::Share, solved_share(answers)),
            Measured::new("mean motion", Unit::Motion, mean_cost(answers))
                .against(mean_floor(tasks, answers), "floor"),
        ];
        figures.into_iter().zip(targets).collect()
    }
}
