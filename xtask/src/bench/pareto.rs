//! Fronts through waypoints: beside pymoo, and as the waypoints grow in number.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use planner::files::{Example, Job, Overrides, Runner};
use planner::{Cell, Front, FrontMember, ParetoRequest, Waypoint};
use serde::Deserialize;
use serde_json::json;
use tasks::{Description, Records, Task};

use super::peers::RECORDED;
use super::session::{Session, timed};
use super::targets::{Measured, Target};
use crate::binary::Batch;
use crate::repository;
use crate::statistics::least;
use crate::table::Unit;
use crate::timing::on_one_thread;

/// The tasks of the data folder.
pub const TASKS: [&str; 2] = ["arm3r", "ur5"];
const SEEDS: u64 = 3;

#[derive(Deserialize)]
struct Recorded {
    pymoo_seconds: f64,
    reference_point: [f64; 3],
    pymoo_hypervolume: Vec<f64>,
    best_known_shortest_time: f64,
}

#[derive(Deserialize)]
struct Peer {
    seconds: f64,
    front: Vec<[f64; 3]>,
}

/// The share of the box below `reference` that these rows of time, energy and jerk dominate.
pub fn hypervolume(rows: &[f64], reference: [f64; 3]) -> Result<f64> {
    Ok(nsga2::hypervolume(rows, &reference)? / reference.iter().product::<f64>())
}

/// Time, energy and jerk, member after member.
pub fn objectives(front: &Front) -> Vec<f64> {
    front.members.iter().flat_map(FrontMember::objectives).collect()
}

/// A tenth beyond the worst of each objective.
pub fn reference_beyond(rows: &[f64]) -> [f64; 3] {
    [0, 1, 2].map(|axis| 1.1 * rows[axis..].iter().step_by(3).copied().fold(0.0, f64::max))
}

pub fn example(session: &mut Session, name: &str) -> Result<()> {
    let task = Example::named("inspection")?.unpack()?.record.parse()?;
    let (cell, request) = Runner::new(Job::Pareto, Overrides::default()).pareto_request(task)?;
    // The peer derives no bounds of its own.
    let request = ParetoRequest { segment_seconds: Some([0.1, 2.0]), ..request };
    compare(session, name, (&cell, request), &repository().join("crates/planner/assets/ur5e.urdf"), None)
}

pub fn recorded(session: &mut Session, name: &str, folder: &Path, key: &str) -> Result<()> {
    let mut recorded: HashMap<String, Recorded> =
        serde_json::from_slice(&fs::read(folder.join("peers.json"))?)?;
    let recorded = recorded.remove(key).with_context(|| format!("peers.json has no `{key}`"))?;
    let task: Task =
        Records::open(folder.join(format!("{key}.toml"))).next().context("there is no task")?.parse()?;
    let urdf = urdf_of(&task).context("the task does not name one URDF")?;
    let (cell, request) = Runner::new(Job::Pareto, Overrides::default()).pareto_request(task)?;
    compare(session, name, (&cell, request), &urdf, Some(recorded))
}

fn urdf_of(task: &Task) -> Option<PathBuf> {
    match &task.robot {
        Some(tasks::Source::Inline(robots)) => match &robots.0.first()?.description {
            Description::Urdf(path) => Some(path.clone()),
            Description::Model(_) => None,
        },
        _ => None,
    }
}

fn time_pymoo(session: &Session, cell: &Cell, request: &ParetoRequest, urdf: &Path) -> Result<Option<Peer>> {
    let limits = cell.robot().limits();
    let rows = request.waypoints.iter().map(|waypoint| match waypoint {
        Waypoint::Joints(joints) => Some(joints),
        Waypoint::Pose(_) => None,
    });
    let problem = Batch::write([&json!({
        "urdf": urdf,
        "joints": cell.robot().joint_names().collect::<Vec<_>>(),
        "limits": [limits.lower, limits.upper, limits.velocity, limits.acceleration, limits.jerk, limits.effort],
        "waypoints": rows.collect::<Option<Vec<_>>>().context("the peer takes no poses")?,
        "degree": request.degree,
        "segment_seconds": request.segment_seconds,
        "population": request.population,
        "generations": request.generations,
    })])?;
    let lines = session.peers.time("time_pymoo_front.py", &[problem.path().as_os_str()])?;
    Ok(lines.and_then(|lines| lines.into_iter().next()))
}

fn compare(
    session: &mut Session,
    name: &str,
    (cell, request): (&Cell, ParetoRequest),
    urdf: &Path,
    recorded: Option<Recorded>,
) -> Result<()> {
    let (first, seconds) = on_one_thread(|| Ok(timed(|| cell.pareto(&request))))?;
    let others = (1..SEEDS).map(|seed| cell.pareto(&ParetoRequest { seed, ..request.clone() }));
    let fronts =
        [first].into_iter().chain(others).map(|front| Ok(objectives(&front?))).collect::<Result<Vec<_>>>()?;
    let reference =
        recorded.as_ref().map_or_else(|| reference_beyond(&fronts[0]), |known| known.reference_point);
    let volumes = fronts.iter().map(|front| hypervolume(front, reference)).collect::<Result<Vec<_>>>()?;
    let fastest = fronts.iter().map(|front| front[0]).fold(0.0, f64::max);

    let time = || Measured::new("one front, with its certificates", Unit::Latency, seconds);
    let volume =
        || Measured::new(format!("hypervolume, worst of {SEEDS} seeds"), Unit::Share, least(volumes.clone()));
    let quickest = || Measured::new(format!("fastest member, worst of {SEEDS} seeds"), Unit::Motion, fastest);
    let mut rows = Vec::new();
    if let Some(Peer { seconds, front }) = time_pymoo(session, cell, &request, urdf)? {
        rows.extend([
            (time().against(seconds, "pymoo"), Target::FasterBy(50.0)),
            (volume().against(hypervolume(front.as_flattened(), reference)?, "pymoo"), Target::AsMany),
            (quickest().against(least(front.iter().map(|row| row[0])), "pymoo"), Target::Unset),
        ]);
    }
    if let Some(known) = recorded {
        let best = known.pymoo_hypervolume.into_iter().fold(0.0, f64::max);
        rows.extend(
            rows.is_empty()
                .then(|| (time().against(known.pymoo_seconds, "pymoo, recorded"), Target::FasterBy(50.0))),
        );
        rows.extend([
            (volume().against(best, "pymoo's best seed, recorded"), Target::AsMany),
            (
                quickest().against(known.best_known_shortest_time, "best known, recorded"),
                Target::Within(1.005),
            ),
        ]);
        session.targets.table.note(RECORDED);
    }
    if rows.is_empty() {
        rows.extend([time(), volume(), quickest()].map(|measured| (measured, Target::Unset)));
    }
    session.library_rows(name, rows);
    session.targets.table.note(
        "pymoo runs once, with SciPy's splines and Pinocchio's dynamics. It checks limits only at samples, and \
         collisions not at all.",
    );
    Ok(())
}

/// A UR5e's joints swing at unrelated rates: for longer as waypoints are added, or with them ever denser.
pub fn growth(session: &mut Session, name: &str) -> Result<()> {
    const MIDDLES: [f64; 6] = [0.0, -1.4, 1.2, -1.4, -1.5, 0.0];
    const SWINGS: [(f64, f64); 6] =
        [(1.2, 0.5), (0.3, 0.83), (0.4, 0.67), (0.5, 1.1), (0.5, 0.9), (1.0, 0.71)];
    for (kind, is_dense) in [("longer", false), ("denser", true)] {
        let mut run = |count: usize| {
            let step = if is_dense { 9.0 / (count - 1) as f64 } else { 0.7 };
            let row = |index: usize| -> [f64; 6] {
                std::array::from_fn(|joint| {
                    MIDDLES[joint]
                        + SWINGS[joint].0 * (SWINGS[joint].1 * step * index as f64 + joint as f64).sin()
                })
            };
            let task = json!({
                "robot": { "model": "ur5e", "limits": { "acceleration": 15.0, "jerk": 100.0 } },
                "waypoints": (0..count).map(row).collect::<Vec<_>>(),
            });
            let (answers, usage) = session.binary()?.answer(Job::Pareto, [&task])?;
            let answer = answers.into_iter().find(|answer| answer.is_ok()).context("there is no front")?;
            anyhow::Ok((answer.solve_seconds, answer.cost().unwrap_or(f64::NAN), usage.peak_bytes))
        };
        let (few, many) = (run(25)?, run(200)?);
        let what = |figure: &str| format!("200 waypoints, {kind}: {figure}");
        let mut add = |measured, target| session.targets.add(name, measured, target);
        add(
            Measured::new(what("time"), Unit::Latency, many.0).against(few.0, "25 waypoints"),
            Target::Within(12.0),
        );
        add(Measured::new(what("peak memory"), Unit::Bytes, many.2), Target::AtMost(200e6));
        if is_dense {
            add(
                Measured::new(what("fastest member"), Unit::Motion, many.1).against(few.1, "25 waypoints"),
                Target::Within(1.05),
            );
        }
    }
    Ok(())
}
