//! Taught motions: how many adapt, how near they stay, and how quickly they are learned.

use anyhow::Result;
use curves::Dmp;
use fgrad::{DescentSettings, Step};
use planner::{AdaptProblem, AdaptRequest, Adapted, Cell, Demonstration, Robot, Scene};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use serde::Deserialize;
use serde_json::json;

use super::Source;
use super::footprint::Footprint;
use super::session::{Session, timed};
use super::targets::{Measured, Target};
use crate::binary::Batch;
use crate::statistics::{least, mean, median, percentile};
use crate::suites::cases::Case;
use crate::suites::taught::{
    Comparison, Gesture, PATIENCE, clear_arm, clear_plane, differences, reach, record,
};
use crate::table::Unit;

/// The MotionBenchMaker settings that have targets.
const SETTINGS: [&str; 2] = ["table_pick/", "bookshelf_small/"];
const CASES_PER_GESTURE: usize = 50;
const LONG_ROWS: usize = 100_000;

pub(super) fn reaches(session: &mut Session, name: &str, source: Source) -> Result<()> {
    let (mut tasks, is_mbm) = (source.tasks(session, None)?, matches!(source, Source::Mbm(_)));
    tasks.retain(|task| !is_mbm || SETTINGS.iter().any(|setting| task.name().starts_with(setting)));
    let (mut outcomes, mut seconds) = (Vec::new(), Vec::new());
    for case in Case::all(&tasks)? {
        let request = reach(&case.request.start, &case.end);
        let (adapted, time) = timed(|| case.cell.adapt(&request));
        outcomes.push(adapted.inspect_err(|failure| session.failed(name, &case.name, failure)).ok());
        seconds.push(time);
    }
    let share = |counts: fn(&Adapted) -> bool| {
        mean(outcomes.iter().map(|one| f64::from(one.as_ref().is_some_and(counts))))
    };
    let rows = [
        (Measured::new("adapted", Unit::Share, share(|_| true)), Target::AtLeast(0.95)),
        (
            Measured::new("by the gradient alone", Unit::Share, share(|one| !one.rerouted)),
            Target::AtLeast(0.7),
        ),
        (Measured::new("median", Unit::Latency, median(seconds.clone())), Target::AtMost(5e-3)),
        (Measured::new("95th percentile", Unit::Latency, percentile(seconds, 95.0)), Target::Unset),
    ];
    session.library_rows(name, rows.map(|(row, target)| (row, if is_mbm { target } else { Target::Unset })));
    Ok(())
}

fn greatest(values: impl IntoIterator<Item = f64>) -> f64 {
    -least(values.into_iter().map(|value| -value.abs()))
}

/// The most that a motion is off any row of a recording, at the same share of its duration.
fn error(motion: &curves::BSpline, Demonstration { times, positions }: &Demonstration) -> f64 {
    let pace = motion.duration() / times[times.len() - 1];
    let found = times.iter().flat_map(|time| motion.evaluate(time * pace, 0));
    greatest(found.zip(positions).map(|(found, recorded)| found - recorded))
}

pub(super) fn curves(session: &mut Session, name: &str) -> Result<()> {
    for (label, gesture) in Gesture::ALL {
        let (mut kept, mut errors) = (Vec::new(), Vec::new());
        for (index, (cell, request)) in
            gesture.obstructed(session.thin(CASES_PER_GESTURE))?.iter().enumerate()
        {
            let adapted = cell
                .adapt(request)
                .inspect_err(|failure| session.failed(name, &format!("{label}/{index}"), failure));
            kept.push(adapted.map_or(0.0, |Adapted { motion, rollout, .. }| {
                mean(
                    differences([motion.spline(), &rollout], 0)
                        .map(|apart| f64::from(greatest(apart) <= 0.05)),
                )
            }));
            let free = Cell::new(cell.robot().clone(), Scene::new()).adapt(request)?;
            errors.push(error(free.motion.spline(), &request.demonstrations[0]));
        }
        let kept = Measured::new(
            format!("{label}, one obstacle: least time within 0.05 rad"),
            Unit::Share,
            least(kept),
        );
        session.targets.add(name, kept, Target::AtLeast(0.5));
        let error = Measured::new(
            format!("{label}, no obstacle: most rad off the recording"),
            Unit::Number,
            greatest(errors),
        );
        session.targets.add(name, error, Target::AtMost(0.01));
    }
    Ok(())
}

pub(super) fn metrics(session: &mut Session, name: &str) -> Result<()> {
    let count = session.thin(CASES_PER_GESTURE);
    let arms = Gesture::ALL
        .iter()
        .map(|(_, gesture)| gesture.obstructed(count.div_ceil(3)))
        .collect::<Result<Vec<_>>>()?;
    let functional = AdaptProblem::descent_settings();
    // Without a metric, a step has no natural length, and progress is slow by nature.
    let step = Step::Searched { longest: f64::INFINITY };
    let plain = DescentSettings { step, max_change: functional.max_change, ..DescentSettings::default() };
    let on_arm = |keeps_duration: bool| {
        Comparison::of(arms.iter().flatten().map(|(cell, request)| {
            let duration = request.demonstrations[0].times.last().copied().filter(|_| keeps_duration);
            let request = AdaptRequest { duration, ..request.clone() };
            let clear = |has_metric, settings| clear_arm(cell.adapt_problem(&request)?, has_metric, settings);
            Ok([clear(false, plain)?, clear(true, functional)?])
        }))
    };
    let comparisons = [
        ("plane", Comparison::of((0..count as u64).map(clear_plane))?),
        ("Panda, slowed as needed", on_arm(false)?),
        ("Panda, at the taught duration", on_arm(true)?),
    ];
    for (place, Comparison { cleared, iterations, change }) in comparisons {
        for (what, unit, [plain, functional], target) in [
            ("cleared", Unit::Share, cleared, Target::Unset),
            ("mean change of acceleration", Unit::Number, change, Target::Within(0.5)),
            ("mean iterations", Unit::Number, iterations, Target::Within(0.99)),
        ] {
            let measured = Measured::new(format!("{place}: {what}"), unit, functional);
            session.targets.add(name, measured.against(plain, "plain gradient"), target);
        }
    }
    session.targets.table.note(format!(
        "Each gradient is judged at its first iterate that is clear, of up to {PATIENCE}, over the cases that both \
         clear. In the plane the cost is nearness alone; on the Panda it is the job's own. There the plain \
         gradient's first spike is often clear, but can only be run by slowing the motion down."
    ));
    Ok(())
}

/// A noisy recording at 1 kHz of one loop after another.
pub(super) fn long_recording(rows: usize) -> Result<(Cell, AdaptRequest)> {
    let (seconds, mut random) = (rows as f64 / 1000.0, Pcg64Mcg::seed_from_u64(0));
    let noisy = |share: f64| {
        let joints = Gesture::Loop.joints(1.0, (share * seconds / 5.0).fract());
        joints.iter().map(|value| value + random.random_range(-2e-3..2e-3)).collect()
    };
    let request =
        AdaptRequest { demonstrations: vec![record(rows, seconds, noisy)], ..AdaptRequest::default() };
    Ok((Cell::new(Robot::built_in("panda")?, Scene::new()), request))
}

#[derive(Clone, Copy, Deserialize)]
struct Peer {
    seconds: f64,
    error: f64,
}

pub(super) fn fit(session: &mut Session, name: &str) -> Result<()> {
    for rows in [201, 2001] {
        let recording = record(rows, 4.0, |share| Gesture::Wave.joints(1.0, share));
        let Demonstration { times, positions } = &recording;
        let dof = positions.len() / rows;
        // The peer's rollout is a row at each time, so this one is sampled too.
        let (learned, seconds) = timed(|| {
            let primitive = Dmp::fit(dof, times, positions, 2e-3)?;
            let rollout = primitive.roll_out(primitive.start(), primitive.goal(), primitive.duration())?;
            let (pieces, mut samples) = (rollout.pieces(), vec![0.0; positions.len()]);
            for (&time, row) in times.iter().zip(samples.chunks_mut(dof)) {
                pieces.evaluate_into(pieces.locate(time), time, 0, row);
            }
            anyhow::Ok((primitive.weights().len() / dof, rollout, std::hint::black_box(samples)))
        });
        let (weights, rollout, _) = learned?;
        let input = Batch::write([&json!({ "times": times, "positions": positions, "weights": weights })])?;
        let peer = session.peers.time::<Peer>("time_movement_primitives.py", &[input.path().as_os_str()])?;
        let peer = peer.and_then(|lines| lines.first().copied());
        let time = Measured::new(format!("fit and roll out {rows} rows"), Unit::Latency, seconds);
        let error = Measured::new(
            format!("most rad off, with {weights} weights"),
            Unit::Number,
            error(&rollout, &recording),
        );
        let source = "movement_primitives";
        session.library_rows(
            name,
            match peer {
                Some(peer) => [
                    (time.against(peer.seconds, source), Target::FasterBy(10.0)),
                    (error.against(peer.error, source), Target::Unset),
                ],
                None => [(time, Target::Unset), (error, Target::Unset)],
            },
        );
    }
    let (cell, request) = long_recording(LONG_ROWS)?;
    let (adapted, seconds) = timed(|| cell.adapt(&request));
    adapted?;
    let bytes = Footprint::Recording(LONG_ROWS).measure()?.first().copied().unwrap_or(f64::NAN);
    session.library_rows(
        name,
        [
            (
                Measured::new("the whole job on 100,000 noisy rows", Unit::Latency, seconds),
                Target::AtMost(1.0),
            ),
            (Measured::new("its peak memory", Unit::Bytes, bytes), Target::AtMost(200e6)),
        ],
    );
    Ok(())
}
