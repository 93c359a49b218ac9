//! The `bin-picking` example, with a new scan and a blocked grasp while the arm moves.

use anyhow::{Context, Result, bail};
use hyperframes::Geometry;
use planner::controller::Motion;
use planner::files::Work;
use planner::nalgebra::Isometry3;
use planner::{Cell, CheckRequest, Object, Reach, Request, Shape};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::obstacles::{POINTS, cloud};
use super::session::{Session, timed};
use super::targets::Measured;
use super::targets::Target::{AtMost, Unset};
use crate::statistics::{mean, percentile};
use crate::suites::built_in::load_example;
use crate::table::Unit;

const ROUNDS: usize = 100;
/// The most that a point differs between two frames along each axis, in metres.
const NOISE: f32 = 3e-4;
/// The last moment at which a scan arrives, as a share of the running motion.
const LATEST: f64 = 0.5;
/// Across the box that is set down on the chosen part, in metres.
const BLOCK: f64 = 0.08;

/// What is timed, the outcome that is hoped for, and the most seconds that it may take.
const JOBS: [(&str, &str, f64); 4] = [
    ("scan to replan", "solved", 20e-3),
    ("stop", "solved", 1e-3),
    ("check, clear", "found safe", 1e-3),
    ("check, blocked", "found unsafe", 1e-3),
];

pub fn measure(session: &mut Session, name: &str) -> Result<()> {
    let (mut bare, Work::Move(request)) = load_example("bin-picking")? else {
        bail!("the example is not one move")
    };
    let (object, seen) = (bare.scene().objects().iter())
        .find_map(|object| match &object.shape {
            Geometry::Cloud(seen) => Some((object.clone(), seen.clone())),
            Geometry::Solid(_) => None,
        })
        .context("the example has no cloud")?;
    bare.remove_object(&object.name)?;
    let frame: Vec<_> = seen.points().map(|point| [point.x, point.y, point.z]).collect();
    let (robot, mut random, mut runs) = (bare.robot(), Pcg64Mcg::seed_from_u64(0), Vec::new());
    for round in 0..session.thin(ROUNDS) {
        let noisy = frame.iter().cycle().map(|point| point.map(|x| x + random.random_range(-NOISE..NOISE)));
        let points: Vec<_> = noisy.take(POINTS).collect();
        let with_scan = |cell: &Cell, q: &[f64]| {
            let (mut cell, shape) = (cell.clone(), cloud(robot, q, &points, seen.radius())?.into());
            cell.add_object(Object::<Geometry> { shape, ..object.clone() })?;
            anyhow::Ok(cell)
        };
        let clear = with_scan(&bare, &request.start)?;
        let plan = clear.plan(&Request { seed: round as u64, ..request.clone() })?;
        let running = plan.motion.spline();
        let (at, motion) =
            (running.duration() * random.random_range(0.0..LATEST), Motion::Spline(running.clone()));

        let tool = robot.tool().context("the robot has no tool")?;
        let grasp = robot.tree().link_pose(&running.evaluate(running.duration(), 0), tool)?.translation;
        let pose = Isometry3::translation(grasp.x, grasp.y, grasp.z + BLOCK / 2.0).into();
        let mut changed = bare.clone();
        changed.add_object(Object {
            name: "block".into(),
            shape: Shape::Box { lengths: [BLOCK; 3] },
            pose,
            margin: None,
        })?;

        let stop = Request::taking_over(running, at, Reach::Stop);
        let replan = Request { goals: request.goals.clone(), ..stop.clone() };
        let rest = CheckRequest { from: Some(at), ..request.clone().into() };
        let blocked = with_scan(&changed, &stop.start)?;
        let run = [
            timed(|| anyhow::Ok(with_scan(&changed, &stop.start)?.plan(&replan).map(|_| true)?)),
            timed(|| Ok(blocked.plan(&stop).map(|_| true)?)),
            timed(|| Ok(clear.check(&rest, &motion)?.outcome.is_ok())),
            timed(|| Ok(blocked.check(&rest, &motion)?.outcome.is_err())),
        ];
        for failure in run.iter().filter_map(|(outcome, _)| outcome.as_ref().err()?.downcast_ref()) {
            session.failed(name, &format!("round {round}"), failure);
        }
        runs.push(run);
    }
    for (job, (what, hoped, limit)) in JOBS.into_iter().enumerate() {
        let latency = |percent| percentile(runs.iter().map(|run| run[job].1), percent);
        let share = mean(runs.iter().map(|run| f64::from(matches!(run[job].0, Ok(true)))));
        let rows = [
            (Measured::new(format!("{what}: median"), Unit::Latency, latency(50.0)), AtMost(limit)),
            (Measured::new(format!("{what}: 95th percentile"), Unit::Latency, latency(95.0)), Unset),
            (Measured::new(format!("{what}: {hoped}"), Unit::Share, share), Unset),
        ];
        session.library_rows(name, rows);
    }
    session.targets.table.note(format!(
        "In bin picking, noisy copies of the example's scan make up {POINTS} points. At a random time in the first \
         half of the motion, a box is set on the chosen part. The replan filters and indexes the points, and then \
         takes over to the best of the {} grasps. A check judges the motion from that time on.",
        request.goals.len()
    ));
    Ok(())
}
