//! What calling from Python adds: to each job, and to the queries and edits.

use std::collections::HashMap;
use std::fs;
use std::hint::black_box;
use std::time::Instant;

use anyhow::{Context, Result};
use planner::controller::tick_times;
use planner::files::{Example, Job, Overrides, Runner, Work};
use planner::nalgebra::Isometry3;
use serde::Deserialize;
use serde_json::{Value, json};
use tasks::Records;

use super::package::Package;
use crate::bench::session::Session;
use crate::bench::targets::Measured;
use crate::bench::targets::Target::{AtMost, Unset};
use crate::statistics::median;
use crate::suites::built_in::load_example;
use crate::table::Unit;

const MOST_OVERHEAD: f64 = 20e-6;
/// Each job, the example that it solves, and how often.
const JOBS: [(Job, &str, usize); 6] = [
    (Job::Plan, "panda", 300),
    (Job::Path, "panda", 300),
    (Job::Ik, "panda", 300),
    (Job::Follow, "weld", 7),
    (Job::Pareto, "inspection", 7),
    (Job::Adapt, "wipe", 31),
];
const QUICK_CALLS: usize = 2000;

/// Medians, in seconds.
#[derive(Deserialize)]
struct Timing {
    call: String,
    whole: f64,
    /// For a job: what each call took beyond its own `solve_seconds`.
    overhead: Option<f64>,
}

/// The method of Python's `Cell` that runs a job.
pub(super) fn method(job: Job) -> &'static str {
    if job == Job::Path { "plan_path" } else { job.command() }
}

pub fn measure(session: &mut Session, name: &str) -> Result<()> {
    let Some(package) = Package::build()? else { return Ok(()) };
    let folder = tempfile::tempdir()?;
    let (mut in_rust, mut jobs) = (quick_calls()?, Vec::new());
    for (job, example, runs) in JOBS {
        let (method, files) = (method(job), Example::named(example)?.files());
        files.iter().try_for_each(|(file, text)| fs::write(folder.path().join(file), text))?;
        let record = Records::open(folder.path().join(&files[0].0)).next().context("there is no task")?;
        let (runner, runs) = (Runner::new(job, Overrides::default()), session.thin(runs));
        in_rust.insert(method, median((0..runs).map(|_| runner.answer(&record).solve_time.as_secs_f64())));
        jobs.push(json!({ "method": method, "task": toml::from_str::<Value>(&files[0].1)?, "runs": runs }));
    }

    let orders = json!({ "folder": folder.path(), "jobs": jobs, "quick_calls": QUICK_CALLS });
    for Timing { call, whole, overhead } in package.run("time_python.py", &orders)? {
        let rust = in_rust.get(call.as_str()).copied();
        if let Some(rust) = rust {
            session.targets.add(
                name,
                Measured::new(&call, Unit::Latency, whole).against(rust, "Rust"),
                Unset,
            );
        }
        let overhead = overhead.or(rust.map(|rust| (whole - rust).max(0.0))).unwrap_or(f64::NAN);
        let measured = Measured::new(format!("{call}: overhead"), Unit::Latency, overhead);
        session.targets.add(name, measured, AtMost(MOST_OVERHEAD));
    }
    session.targets.table.note(
        "Python's figures are medians, on the built-in examples. A job's overhead is what the call takes beyond its own \
         `solve_seconds`, with arguments converted and the result made. That of a query or an edit is the difference \
         from the same call in Rust.",
    );
    Ok(())
}

/// The same calls as in the script.
fn quick_calls() -> Result<HashMap<&'static str, f64>> {
    let (mut cell, Work::Move(request)) = load_example("panda")? else {
        anyhow::bail!("the example has steps")
    };
    let (q, motion) = (&request.start, cell.plan(&request)?.motion);
    let (spline, tool) = (motion.spline(), cell.robot().tool().context("there is no tool")?.to_owned());
    let sample = || {
        let state = |time| [0, 1, 2].map(|order| spline.evaluate(time, order));
        tick_times(spline.duration(), 0.1).map(|times| times.into_iter().map(state).collect::<Vec<_>>())
    };
    Ok(HashMap::from([
        ("fk", typical(|| cell.robot().tree().link_pose(q, &tool))),
        ("collides", typical(|| cell.collides(q))),
        ("sample", typical(sample)),
        ("move_object", typical(|| cell.move_object("can", Isometry3::translation(0.68, 0.12, 0.3)))),
    ]))
}

fn typical<T>(mut call: impl FnMut() -> T) -> f64 {
    median((0..QUICK_CALLS).map(|_| {
        let began = Instant::now();
        black_box(call());
        began.elapsed().as_secs_f64()
    }))
}
