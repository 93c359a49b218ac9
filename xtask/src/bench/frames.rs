//! Planning with a frame library against search from scratch; and building and updating one.

use std::sync::Arc;

use anyhow::Result;
use planner::{Cell, Failure, FrameOptions, Request};

use super::session::{Session, timed};
use super::targets::{Measured, Target};
use crate::reproduce::runs::Runs;
use crate::statistics::median;
use crate::suites::cells::{KnownCell, Origin};
use crate::table::Unit;
use crate::timing::{on_one_thread, timed_once};

/// Search from scratch varies much with its seed, so each query is asked with this many.
const SEEDS: u64 = 3;
/// How much worse than a rebuild's an update's lengths and times may be, and still count as being as good.
const LENGTH_NOISE: f64 = 1.02;
const TIME_NOISE: f64 = 1.25;

type Rows = Vec<(Measured, Target)>;

/// Each query's time, and what `cost` makes of it.
fn ask(queries: &[Request], seeds: u64, cost: impl Fn(&Request) -> Result<f64, Failure>) -> Runs {
    let mut runs = Runs::default();
    for seed in 0..seeds {
        for query in queries {
            let request = Request { seed, ..query.clone() };
            let (cost, seconds) = timed(|| cost(&request));
            runs.push(seconds, cost.ok());
        }
    }
    runs
}

/// Each query's time with the proof, and its path's length.
pub fn paths(cell: &Cell, queries: &[Request], seeds: u64) -> Runs {
    ask(queries, seeds, |request| Ok(cell.plan_path(request)?.motion.length()))
}

/// The median, the 95th percentile, the share solved and the mean cost, each with its target.
fn compare(what: &str, [ours, theirs]: [&Runs; 2], source: &str, cost: Unit, targets: [Target; 4]) -> Rows {
    let figures =
        |runs: &Runs| [runs.seconds_at(50.0), runs.seconds_at(95.0), runs.share_solved(), runs.mean_figure()];
    let names =
        [("median", Unit::Latency), ("95th", Unit::Latency), ("solved", Unit::Share), ("mean cost", cost)];
    let row = |(index, (name, unit))| {
        let measured = Measured::new(format!("{what}: {name}"), unit, figures(ours)[index]);
        (measured.against(figures(theirs)[index], source), targets[index])
    };
    names.into_iter().enumerate().map(row).collect()
}

pub fn measure(session: &mut Session, name: &str, origin: &Origin) -> Result<()> {
    let mut known = origin.load()?;
    known.queries.truncate(session.thin(known.queries.len()));
    let rows = on_one_thread(|| rows(&known))?;
    rows.into_iter().for_each(|(measured, target)| _ = session.targets.add(name, measured, target));
    session.targets.table.note(format!(
        "Frame libraries are built from a cell's hints and timed on its queries, through the Rust API, on one \
         thread, with the proof. Paths are asked for with {SEEDS} seeds. Each object in turn is moved 5 cm for an \
         update; the answers compared are those after the slowest, to the queries whose ends are still free."
    ));
    Ok(())
}

fn rows(known: &KnownCell) -> Result<Rows> {
    use Target::*;
    let (KnownCell { cell, queries, .. }, options) = (known, FrameOptions::default());
    let (build, library) = timed_once(|| known.build(&options));
    let library = Arc::new(library?);
    let mut rows = vec![
        (Measured::new("build", Unit::Latency, build), AtMost(10.0)),
        (Measured::new("file", Unit::Bytes, library.to_bytes().len() as f64), AtMost(20e6)),
    ];
    let (scratch, with) = (paths(cell, queries, SEEDS), cell.clone().with_frames(library.clone())?);
    let targets = [FasterBy(3.0), FasterBy(10.0), AtLeast(1.0), Within(1.0)];
    rows.extend(compare(
        "paths",
        [&paths(&with, queries, SEEDS), &scratch],
        "scratch",
        Unit::Length,
        targets,
    ));

    let unhinted = cell.clone().with_frames(cell.build_frames(&[], &options, |_| {})?)?;
    let targets = [FasterBy(1.0), FasterBy(1.0), AsMany, Unset];
    rows.extend(compare(
        "no hints",
        [&paths(&unhinted, queries, SEEDS), &scratch],
        "scratch",
        Unit::Length,
        targets,
    ));

    let timed =
        [&with, cell].map(|cell| ask(queries, 1, |request| Ok(cell.plan(request)?.motion.duration())));
    rows.extend(compare(
        "trajectories",
        timed.each_ref(),
        "scratch",
        Unit::Motion,
        [Unset, Unset, AsMany, Unset],
    ));

    let mut updates = Vec::new();
    for object in 0..cell.scene().objects().len() {
        let moved = known.moved(object)?;
        let (seconds, updated) = timed_once(|| moved.with_frames(library.clone()));
        updates.push((seconds, object, updated?));
    }
    let typical = median(updates.iter().map(|update| update.0));
    let Some((slowest, object, updated)) = updates.into_iter().max_by(|a, b| a.0.total_cmp(&b.0)) else {
        return Ok(rows);
    };
    let moved = known.moved(object)?;
    let (rebuild, rebuilt) = timed_once(|| moved.build_frames(&known.hints, &options, |_| {}));
    for (what, seconds, target) in
        [("update: median", typical, FasterBy(10.0)), ("update: slowest", slowest, Unset)]
    {
        rows.push((Measured::new(what, Unit::Latency, seconds).against(rebuild, "rebuild"), target));
    }
    let mut valid = queries.clone();
    valid.retain(|query| !matches!(updated.plan_path(query), Err(Failure::Invalid(_))));
    let answers = [&updated, &moved.with_frames(rebuilt?)?].map(|cell| paths(cell, &valid, SEEDS));
    let targets = [Within(TIME_NOISE), Unset, AsMany, Within(LENGTH_NOISE)];
    rows.extend(compare("updated", answers.each_ref(), "rebuilt", Unit::Length, targets));
    Ok(rows)
}
