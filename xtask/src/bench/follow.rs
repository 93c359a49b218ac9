//! Process paths: the examples, warm restarts, growth with length, and the blade suite.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use planner::files::{Example, Job, Overrides, Runner};
use planner::{Cell, FollowRequest};
use serde::Deserialize;
use serde_json::json;

use super::session::{Session, timed};
use super::targets::{Measured, Target};
use crate::statistics::{mean, median};
use crate::table::Unit;

#[derive(Deserialize)]
struct Recorded {
    best_known: f64,
    slsqp_seconds: f64,
}

/// The cell and the request of a built-in example.
pub fn example(name: &str) -> Result<(Cell, FollowRequest)> {
    Ok(Runner::new(Job::Follow, Overrides::default())
        .follow_request(Example::named(name)?.unpack()?.record.parse()?)?)
}

pub fn spray(session: &mut Session, name: &str) -> Result<()> {
    let (cell, mut request) = example("spray")?;
    let (followed, cold) = timed(|| cell.follow(&request));
    request.points.iter_mut().for_each(|point| point.x += 0.005);
    let (_, moved_cold) = timed(|| cell.follow(&request));
    request.warm = Some(followed?.warm);
    let (followed, warm) = timed(|| cell.follow(&request));
    followed?;
    let warm = Measured::new("warm, moved by 5 mm", Unit::Latency, warm).against(moved_cold, "cold");
    session.library_rows(
        name,
        [(Measured::new("cold", Unit::Latency, cold), Target::AtMost(2.0)), (warm, Target::FasterBy(5.0))],
    );
    Ok(())
}

/// A UR5e prints a helix, with a point every 5 mm.
pub fn growth(session: &mut Session, name: &str) -> Result<()> {
    let mut run = |count: usize| {
        let point = |index: usize| {
            let turn = 0.05 * index as f64;
            [0.5 + 0.1 * turn.cos(), 0.1 * turn.sin(), 0.1 + 4e-4 * turn]
        };
        let task = json!({
            "robot": { "model": "ur5e", "limits": { "acceleration": 8.0 } },
            "follow": {
                "points": (0..count).map(point).collect::<Vec<_>>(),
                "directions": vec![[0, 0, -1]; count],
                "cone": 0.1,
                "tolerance": 0.001,
            },
        });
        let (answers, usage) = session.binary()?.answer(Job::Follow, [&task])?;
        let answer = answers.first().filter(|answer| answer.is_ok()).context("the helix was not followed")?;
        anyhow::Ok((answer.solve_seconds, usage.peak_bytes))
    };
    let ((short, _), (long, bytes)) = (run(1000)?, run(10_000)?);
    let long = Measured::new("10,000 points", Unit::Latency, long).against(short, "1,000 points");
    session.targets.add(name, long, Target::Within(15.0));
    session.targets.add(name, Measured::new("peak memory", Unit::Bytes, bytes), Target::AtMost(200e6));
    Ok(())
}

pub fn blade(session: &mut Session, name: &str, folder: &Path) -> Result<()> {
    let recorded: HashMap<String, Recorded> = serde_json::from_slice(&fs::read(folder.join("peers.json"))?)?;
    let runner = Runner::new(Job::Follow, Overrides::default());
    let (mut pinned, mut free, mut speedups) = (Vec::new(), Vec::new(), Vec::new());
    for record in tasks::Records::open(folder.join("tasks.jsonl")) {
        let task = record.name().unwrap_or_default();
        let peer = recorded.get(&task).with_context(|| format!("peers.json has no `{task}`"))?;
        let (cell, request) = runner.follow_request(record.parse()?)?;
        let (followed, seconds) = timed(|| cell.follow(&request));
        let followed = followed.inspect_err(|failure| session.failed(name, &task, failure));
        let ratio = followed.map_or(f64::INFINITY, |followed| followed.motion.duration() / peer.best_known);
        if request.pin_start { &mut pinned } else { &mut free }.push(ratio);
        speedups.push(peer.slsqp_seconds / seconds);
    }
    let worst = pinned.into_iter().fold(f64::NAN, f64::max);
    session.library_rows(
        name,
        [
            (
                Measured::new("worst pinned or cone case, over the best known", Unit::Share, worst),
                Target::AtMost(1.005),
            ),
            (
                Measured::new("mean free case, over the best known", Unit::Share, mean(free)),
                Target::AtMost(1.02),
            ),
            (
                Measured::new("median speed-up over SLSQP, recorded", Unit::Ratio, median(speedups)),
                Target::AtLeast(20.0),
            ),
        ],
    );
    Ok(())
}
