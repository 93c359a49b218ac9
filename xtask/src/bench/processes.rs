//! Whole commands, from start to exit: threads, streaming, and a cold start.

use anyhow::{Result, ensure};
use planner::files::Job;

use super::session::{RUNS, Session};
use super::targets::{Measured, Target};
use crate::binary::Batch;
use crate::statistics::{least, median};
use crate::suites::Kind;
use crate::suites::built_in::{Setting, planning};
use crate::suites::mbm::Folder;
use crate::table::Unit;

const DISTINCT_TASKS: usize = 500;
const THREADED_TASKS: usize = 5000;
const THREADED_RUNS: usize = 3;
const STREAMED_TASKS: usize = 100_000;

/// Timed joint goals in the shelf, repeated up to `count`.
fn shelf_batch(count: usize) -> Result<Batch> {
    let tasks = planning("panda", Setting::Shelf, Kind::Joints, DISTINCT_TASKS)?;
    Batch::write(tasks.iter().map(|task| &task.json).cycle().take(count))
}

fn note_batches(session: &mut Session) {
    session.targets.table.note(format!(
        "Batches repeat the tasks of `built-in/panda/shelf/joints`, and every result is written to a pipe. Their \
         time is the whole command's, the least of {THREADED_RUNS} runs; the stream is on two threads."
    ));
}

pub fn threads(session: &mut Session, name: &str) -> Result<()> {
    let count = session.thin(THREADED_TASKS);
    let (batch, binary) = (shelf_batch(count)?, session.binary()?);
    let (mut one, mut two) = (Vec::new(), Vec::new());
    for _ in 0..THREADED_RUNS {
        one.push(binary.run(Job::Plan, &batch, 1, |_| {})?.seconds);
        two.push(binary.run(Job::Plan, &batch, 2, |_| {})?.seconds);
    }
    let measured = Measured::new(format!("{count} tasks, two threads"), Unit::Latency, least(two));
    session.targets.add(name, measured.against(least(one), "one thread"), Target::FasterBy(1.8));
    note_batches(session);
    Ok(())
}

pub fn stream(session: &mut Session, name: &str) -> Result<()> {
    let count = session.thin(STREAMED_TASKS);
    let mut peak =
        |count| anyhow::Ok(session.binary()?.run(Job::Plan, &shelf_batch(count)?, 2, |_| {})?.peak_bytes);
    let measured = Measured::new(format!("peak memory, {count} tasks"), Unit::Bytes, peak(count)?)
        .against(peak(count / 10)?, format!("{} tasks", count / 10));
    session.targets.add(name, measured, Target::AtMost(200e6));
    note_batches(session);
    Ok(())
}

/// The seconds that a cold command may take, for the robots that have a target.
pub fn cold_limit(robot: &str) -> Option<f64> {
    match robot {
        "panda" => Some(0.5),
        "ur5" => Some(3.0),
        _ => None,
    }
}

pub fn cold(session: &mut Session, name: &str, folder: &Folder, limit: f64) -> Result<()> {
    let task = &folder.tasks(Kind::Joints, usize::MAX)?[0];
    let mut seconds = Vec::new();
    for _ in 0..RUNS {
        let (answers, usage) = session.binary()?.answer(Job::Plan, [&task.json])?;
        ensure!(answers[0].is_ok(), "{}: {}", task.name(), answers[0].reason.as_deref().unwrap_or_default());
        seconds.push(usage.seconds);
    }
    session.targets.add(
        name,
        Measured::new("whole command", Unit::Latency, median(seconds)),
        Target::AtMost(limit),
    );
    session.targets.table.note(format!(
        "A cold command reads the meshes, covers them with spheres and plans one task, on one thread. Its time is \
         the median of {RUNS} runs; only the operating system's file cache is warm."
    ));
    Ok(())
}
