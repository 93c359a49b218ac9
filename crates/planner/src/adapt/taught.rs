//! Checking a recording, and learning from it.

use std::cell::LazyCell;
use std::f64::consts::PI;

use curves::Dmp;

use super::{AdaptRequest, Demonstration, steady};
use crate::limits::check_values;
use crate::{Failure, Robot};

const MOST_DEMONSTRATIONS: usize = 256;
/// Rows are missing where the robot moves during a step that is this many usual ones, and this many seconds.
const GAP: (f64, f64) = (10.0, 0.25);
/// In a pause, a joint may seem to move by its noise and by the first of these, but never by over the second.
const DRIFT: (f64, f64) = (2e-3, 0.02);
/// No robot strays this far beyond a limit, so the recording is of another robot or in another unit.
const FARTHEST_STRAY: f64 = PI;
/// The shortest and the longest motion, in seconds.
pub(super) const DURATIONS: std::ops::RangeInclusive<f64> = 1e-6..=1e6;

/// A checked demonstration.
pub(super) struct Taught {
    pub(super) primitive: Dmp,
    /// How far it may be from the rows, if their shaking had to be smoothed away.
    pub(super) smoothed: Option<f64>,
    /// Its first and last rows, moved into range.
    pub(super) ends: [Vec<f64>; 2],
}

pub(super) fn learn(robot: &Robot, request: &AdaptRequest) -> Result<Vec<Taught>, Failure> {
    let AdaptRequest { demonstrations, duration, .. } = request;
    let (_span, count) = (tracing::info_span!("fit").entered(), demonstrations.len());
    if !(1..=MOST_DEMONSTRATIONS).contains(&count) {
        return Err(Failure::Invalid(format!(
            "there must be from 1 to {MOST_DEMONSTRATIONS} demonstrations, not {count}"
        )));
    }
    let learn = |(index, demonstration)| {
        let name = if count == 1 { "demonstration".into() } else { format!("demonstration[{index}]") };
        Taught::new(robot, demonstration, *duration).map_err(|reason| Failure::Invalid(reason).within(name))
    };
    demonstrations.iter().enumerate().map(learn).collect()
}

impl Taught {
    fn new(
        robot: &Robot,
        Demonstration { times, positions: recorded }: &Demonstration,
        seconds: Option<f64>,
    ) -> Result<Self, String> {
        let (dof, rows) = (robot.dof(), times.len());
        if recorded.len() != rows * dof {
            let (row, found) = (rows.min(recorded.len() / dof), recorded.len());
            return Err(format!(
                "row {row}: {rows} times and {dof} joints need {} positions, but there are {found}",
                rows * dof
            ));
        }
        if rows < 2 {
            return Err(format!("row {rows}: it is missing, and a motion needs at least 2 rows"));
        }
        for (row, q) in recorded.chunks_exact(dof).enumerate() {
            admit_row(robot, times[row], times[row.saturating_sub(1)], q)
                .map_err(|fault| format!("row {row}: {fault}"))?;
        }
        let positions = unwound(robot, recorded);
        let duration = times[rows - 1] - times[0];
        if !DURATIONS.contains(&duration) {
            return Err(format!(
                "row {}: it comes {duration} s after the first, and a recording must last from 1e-6 to 1e6 s",
                rows - 1
            ));
        }
        check_gaps(robot, times, &positions)?;
        let (primitive, smoothed) = steady::fit(robot, times, &positions, seconds.unwrap_or(duration))
            .map_err(|error| error.to_string())?;
        let mut ends = [0, rows - 1].map(|row| positions[row * dof..][..dof].to_vec());
        ends.iter_mut().for_each(|end| robot.limits.bounds().clip(end));
        Ok(Self { primitive, smoothed, ends })
    }
}

/// `earlier` is the time of the row before.
fn admit_row(robot: &Robot, time: f64, earlier: f64, q: &[f64]) -> Result<(), String> {
    if !time.is_finite() {
        return Err(format!("the time is {time}, which is not finite"));
    }
    if time < earlier {
        return Err(format!("time runs backwards, from {earlier} s to {time} s"));
    }
    check_values(robot.tree(), "", q).map_err(|fault| fault.to_string().split_off(": ".len()))?;
    for (joint, value) in q.iter().enumerate() {
        let (lower, upper) = (robot.limits.lower[joint], robot.limits.upper[joint]);
        if !(lower - FARTHEST_STRAY..=upper + FARTHEST_STRAY).contains(value) {
            return Err(format!(
                "joint `{}` is at {value}, far outside its range of {lower} to {upper}; angles are in radians",
                robot.joint_name(joint)
            ));
        }
    }
    Ok(())
}

/// The rows, with the turns put back that an endless joint's angle has lost by wrapping.
fn unwound(robot: &Robot, recorded: &[f64]) -> Vec<f64> {
    let (dof, mut positions) = (robot.dof(), recorded.to_vec());
    for joint in (0..dof).filter(|&joint| robot.is_endless(joint)) {
        let mut lost = 0.0;
        for at in (dof + joint..recorded.len()).step_by(dof) {
            // Only a jump of nearly a whole turn is a wrap: waypoints may well be over half a turn apart.
            let nearest = robot.nearest_turn(joint, recorded[at], recorded[at - dof]);
            if (nearest - recorded[at - dof]).abs() < PI / 4.0 {
                lost += nearest - recorded[at];
            }
            positions[at] += lost;
        }
    }
    positions
}

fn median(mut values: Vec<f64>) -> f64 {
    let middle = values.len() / 2;
    if values.is_empty() { 0.0 } else { *values.select_nth_unstable_by(middle, f64::total_cmp).1 }
}

/// How far each joint may seem to move while it stands still.
fn drifts(dof: usize, positions: &[f64]) -> Vec<f64> {
    let drift = |joint: usize| {
        let own: Vec<_> = positions[joint..].iter().step_by(dof).collect();
        // Fourth differences have next to none of a smooth motion in them, and their median is 5.6 deviations.
        let differences = own.windows(5).map(|q| (q[0] + q[4] - 4.0 * (q[1] + q[3]) + 6.0 * q[2]).abs());
        (DRIFT.0 + median(differences.collect())).min(DRIFT.1)
    };
    (0..dof).map(drift).collect()
}

fn check_gaps(robot: &Robot, times: &[f64], positions: &[f64]) -> Result<(), String> {
    let (dof, steps) = (robot.dof(), times.windows(2).map(|pair| pair[1] - pair[0]));
    let usual = median(steps.clone().filter(|&step| step > 0.0).collect());
    let drifts = LazyCell::new(|| drifts(dof, positions));
    for (step, row) in steps.zip(1..).filter(|&(step, _)| step > GAP.1.max(GAP.0 * usual)) {
        let moves =
            (0..dof).map(|joint| (positions[row * dof + joint] - positions[(row - 1) * dof + joint]).abs());
        let moving = moves.enumerate().filter(|&(joint, moved)| moved > drifts[joint]);
        if let Some((joint, moved)) = moving.max_by(|a, b| a.1.total_cmp(&b.1)) {
            return Err(format!(
                "row {row}: there is a gap of {step:.3} s before it, in which joint `{}` moves by {moved:.4}; \
                 the usual step is {usual:.4} s",
                robot.joint_name(joint)
            ));
        }
    }
    Ok(())
}
