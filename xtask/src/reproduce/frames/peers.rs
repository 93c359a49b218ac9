//! The library against RRT-Connect, RRT*, PRM and a grid.

use std::io::{BufRead, BufReader, ErrorKind, Write};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use hyperframes::{Clearance, Segment};
use planner::{FrameOptions, Reach, Request};
use serde::Deserialize;
use serde_json::json;

use crate::bench::frames::paths;
use crate::bench::peers::NOT_INSTALLED;
use crate::reproduce::runs::Runs;
use crate::reproduce::{Claim, Plot, Report};
use crate::suites::cells::KnownCell;
use crate::table::{Table, Unit};
use crate::timing::timed_once;
use crate::{python, repository};

const QUERIES: usize = 20;
/// The most seconds that OMPL has for a query.
const PATIENCE: f64 = 0.3;
/// The sides of a grid's cells, in degrees.
const RESOLUTIONS: [f64; 3] = [10.0, 5.0, 1.0];

#[derive(Deserialize)]
struct Line {
    seconds: f64,
    length: Option<f64>,
}

/// Runs one of OMPL's planners, and answers its collision checks. Nothing if it is not installed.
fn ompl(planner: &str, known: &KnownCell, queries: &[Request], roadmap_seconds: f64) -> Result<Option<Runs>> {
    let mut command = Command::new(python());
    command.arg(repository().join("benches/peers/time_ompl.py")).arg(planner);
    command.args([PATIENCE, roadmap_seconds].map(|seconds| seconds.to_string()));
    let mut child = match command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn() {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        child => child?,
    };
    let (mut input, output) =
        child.stdin.take().zip(child.stdout.take()).context("the script has no pipes")?;
    let (mut lines, mut runs) = (BufReader::new(output).lines(), Runs::default());
    // Its first line says that it has found OMPL.
    if lines.next().is_some() {
        let ends = |query: &Request| match &query.goals[0].reach {
            Reach::Joints(goal) => Some([query.start.clone(), goal.clone()]),
            _ => None,
        };
        let (limits, ends) = (known.cell.robot().limits(), queries.iter().map(ends).collect::<Vec<_>>());
        writeln!(input, "{}", json!({ "lower": limits.lower, "upper": limits.upper, "queries": ends }))?;
    }
    let (mut checker, dof) = (known.cell.checker(), queries[0].start.len());
    for line in lines {
        let line = line?;
        let Some(question) = line.strip_prefix('?') else {
            let Line { seconds, length } = serde_json::from_str(&line)?;
            runs.push(seconds, length);
            continue;
        };
        let values = question.split_whitespace().map(str::parse).collect::<Result<Vec<f64>, _>>()?;
        let (from, to) = (&values[..dof], &values[values.len() - dof..]);
        let is_free = checker.are_clear(to, true)[0]
            && (from == to || checker.prove(&Segment(from, to), &mut Clearance::within(0.0, 0.0)).is_ok());
        input.write_all(if is_free { b"1\n" } else { b"0\n" })?;
    }
    let status = child.wait()?;
    ensure!(status.success() || status.code() == Some(NOT_INSTALLED), "time_ompl.py failed ({status})");
    Ok(status.success().then_some(runs))
}

pub(super) fn measure(report: &mut Report, known: &KnownCell) -> Result<()> {
    let queries = &known.queries[..QUERIES];
    let (build, library) = timed_once(|| known.build(&FrameOptions::default()));
    let library = library?;
    let bytes = library.to_bytes().len() as f64;
    let ours = paths(&known.cell.clone().with_frames(library)?, queries, 1);
    let mut others = vec![("RRT-Connect, ours", paths(&known.cell, queries, 1))];
    let mut table = Table::new(
        "Proven paths for six joints, by planner",
        ["planner", "solved", "median", "95th percentile", "length over frames"],
    );
    for (name, planner) in
        [("RRT-Connect, OMPL", "RRTConnect"), ("RRT*, OMPL", "RRTstar"), ("PRM, OMPL", "PRM")]
    {
        let Some(runs) = ompl(planner, known, queries, build)? else {
            table.note("OMPL is not installed for `$ELBOWROOM_PYTHON`, so RRT* and PRM are left out: `pip install ompl`.");
            break;
        };
        others.push((name, runs));
        table.note(format!(
            "OMPL has {PATIENCE} s for each of {QUERIES} queries, and PRM first grows its roadmap for as long as the \
             library took to build. Its states and edges are checked by our proof, through Python and a pipe, which \
             its times include. Our own times are the least of a few runs. Lengths are compared on the queries that both solve."
        ));
    }
    let mut by_time = Plot::new("Proven paths for six joints: time", "time, in ms", "share solved").log_x();
    let mut by_length = Plot::new("Proven paths for six joints: length", "length, in rad", "share solved");
    for (name, runs) in [("frames", &ours)].into_iter().chain(others.iter().map(|(name, runs)| (*name, runs)))
    {
        let [median, slow] = [50.0, 95.0].map(|percent| Unit::Latency.show(runs.seconds_at(percent)));
        let (solved, length) =
            (Unit::Share.show(runs.share_solved()), Unit::Ratio.show(runs.figure_over(&ours)));
        table.row([name.into(), solved, median, slow, length]);
        by_time.stairs(name, runs.solved_by_time());
        by_length.stairs(name, runs.solved_by_figure());
    }
    report.plot(by_time);
    report.plot(by_length);
    report.table(table);
    let quickest =
        others.iter().map(|(_, runs)| runs.seconds_at(50.0)).fold(f64::MAX, f64::min) / ours.seconds_at(50.0);
    let claim = Claim {
        published: "Frames beat sampling planners",
        holds_if: "no planner above is quicker, or solves more",
    };
    let solves_most = others.iter().all(|(_, runs)| runs.share_solved() <= ours.share_solved());
    let measured = format!("{} as fast as the quickest of {}", Unit::Ratio.show(quickest), others.len());
    report.claim(claim, measured, solves_most && quickest >= 1.0);

    let limits = known.cell.robot().limits();
    let turns =
        limits.lower.iter().zip(&limits.upper).map(|(lower, upper)| (upper - lower).to_degrees().min(360.0));
    let grid = |degrees: f64| turns.clone().map(|range| (range / degrees).ceil()).product::<f64>() / 8.0;
    let mut table = Table::new(
        "A grid of the same joints, by calculation",
        ["resolution", "memory", "over the library's file"],
    );
    for degrees in RESOLUTIONS {
        table.row([
            format!("{degrees}°"),
            format!("{:.1e} bytes", grid(degrees)),
            format!("{:.1e}×", grid(degrees) / bytes),
        ]);
    }
    table.note("One bit for each cell, over at most one turn of each joint.");
    report.table(table);
    let claim = Claim {
        published: "A grid of six joints does not fit in memory",
        holds_if: "at 5°, it needs over 16 GB",
    };
    let measured = format!("{:.1} GB, against {} for the library", grid(5.0) / 1e9, Unit::Bytes.show(bytes));
    report.claim(claim, measured, grid(5.0) > 16e9);
    Ok(())
}
