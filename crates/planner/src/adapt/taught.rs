//! Checking a recording, and learning from it.

use std::f64::consts::PI;

use curves::Dmp;

use super::Demonstration;
use crate::limits::check_values;
use crate::{Failure, Robot};

const MOST_DEMONSTRATIONS: usize = 256;
/// How nearly a recording without noise is followed, in radians or metres.
const FIT_TOLERANCE: f64 = 2e-3;
/// Rows are missing where the robot moves during a step that is this many usual ones, and this many seconds.
const GAP: (f64, f64) = (10.0, 0.25);
/// No robot strays this far beyond a limit, so the recording is of another robot or in another unit.
const FARTHEST_STRAY: f64 = PI;
/// The shortest and the longest motion, in seconds.
pub(super) const DURATIONS: std::ops::RangeInclusive<f64> = 1e-6..=1e6;

/// A checked demonstration.
pub(super) struct Taught {
    pub(super) primitive: Dmp,
    /// Its first and last rows, moved into range.
    pub(super) ends: [Vec<f64>; 2],
}

pub(super) fn learn(robot: &Robot, demonstrations: &[Demonstration]) -> Result<Vec<Taught>, Failure> {
    let (_span, count) = (tracing::info_span!("fit").entered(), demonstrations.len());
    if !(1..=MOST_DEMONSTRATIONS).contains(&count) {
        return Err(Failure::Invalid(format!(
            "there must be from 1 to {MOST_DEMONSTRATIONS} demonstrations, not {count}"
        )));
    }
    let learn = |(index, demonstration)| {
        let name = if count == 1 { "demonstration".into() } else { format!("demonstration[{index}]") };
        Taught::new(robot, demonstration).map_err(|reason| Failure::Invalid(reason).within(name))
    };
    demonstrations.iter().enumerate().map(learn).collect()
}

impl Taught {
    fn new(robot: &Robot, Demonstration { times, positions }: &Demonstration) -> Result<Self, String> {
        let (dof, rows) = (robot.dof(), times.len());
        if positions.len() != rows * dof {
            let (row, found) = (rows.min(positions.len() / dof), positions.len());
            return Err(format!(
                "row {row}: {rows} times and {dof} joints need {} positions, but there are {found}",
                rows * dof
            ));
        }
        if rows < 2 {
            return Err(format!("row {rows}: it is missing, and a motion needs at least 2 rows"));
        }
        let mut positions = positions.clone();
        for row in 0..rows {
            let (earlier, own) = positions.split_at_mut(row * dof);
            let before = row.checked_sub(1).map(|before| (times[before], &earlier[before * dof..]));
            admit_row(robot, (times[row], &mut own[..dof]), before)
                .map_err(|fault| format!("row {row}: {fault}"))?;
        }
        let duration = times[rows - 1] - times[0];
        if !DURATIONS.contains(&duration) {
            return Err(format!(
                "row {}: it comes {duration} s after the first, and a recording must last from 1e-6 to 1e6 s",
                rows - 1
            ));
        }
        check_gaps(robot, times, &positions)?;
        let primitive = Dmp::fit(dof, times, &positions, FIT_TOLERANCE).map_err(|error| error.to_string())?;
        let mut ends = [0, rows - 1].map(|row| positions[row * dof..][..dof].to_vec());
        ends.iter_mut().for_each(|end| robot.limits.bounds().clip(end));
        Ok(Self { primitive, ends })
    }
}

/// Checks a row against the one before, and unwinds the endless joints whose angles have wrapped.
fn admit_row(
    robot: &Robot,
    (time, q): (f64, &mut [f64]),
    before: Option<(f64, &[f64])>,
) -> Result<(), String> {
    if !time.is_finite() {
        return Err(format!("the time is {time}, which is not finite"));
    }
    if let Some((earlier, _)) = before.filter(|(earlier, _)| time < *earlier) {
        return Err(format!("time runs backwards, from {earlier} s to {time} s"));
    }
    check_values(robot.tree(), "", q).map_err(|fault| fault.to_string().split_off(": ".len()))?;
    for (joint, value) in q.iter_mut().enumerate() {
        let (lower, upper) = (robot.limits.lower[joint], robot.limits.upper[joint]);
        if !(lower - FARTHEST_STRAY..=upper + FARTHEST_STRAY).contains(value) {
            return Err(format!(
                "joint `{}` is at {value}, far outside its range of {lower} to {upper}; angles are in radians",
                robot.joint_name(joint)
            ));
        }
        if let Some((_, earlier)) = before.filter(|_| robot.is_endless(joint)) {
            // Only a jump of nearly a whole turn is a wrap: waypoints may well be over half a turn apart.
            let unwound = robot.nearest_turn(joint, *value, earlier[joint]);
            if (unwound - earlier[joint]).abs() < PI / 4.0 {
                *value = unwound;
            }
        }
    }
    Ok(())
}

fn check_gaps(robot: &Robot, times: &[f64], positions: &[f64]) -> Result<(), String> {
    let (dof, steps) = (robot.dof(), times.windows(2).map(|pair| pair[1] - pair[0]));
    let mut sorted: Vec<_> = steps.clone().filter(|&step| step > 0.0).collect();
    let middle = sorted.len() / 2;
    let usual = *sorted.select_nth_unstable_by(middle, f64::total_cmp).1;
    for (step, row) in steps.zip(1..).filter(|&(step, _)| step > GAP.1.max(GAP.0 * usual)) {
        let moves =
            (0..dof).map(|joint| (positions[row * dof + joint] - positions[(row - 1) * dof + joint]).abs());
        let farthest = moves.enumerate().max_by(|a, b| a.1.total_cmp(&b.1));
        if let Some((joint, moved)) = farthest.filter(|&(_, moved)| moved > FIT_TOLERANCE) {
            return Err(format!(
                "row {row}: there is a gap of {step:.3} s before it, in which joint `{}` moves by {moved:.4}; \
                 the usual step is {usual:.4} s",
                robot.joint_name(joint)
            ));
        }
    }
    Ok(())
}
