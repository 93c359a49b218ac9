//! Position, velocity, acceleration and jerk are within their limits, by bounds on whole pieces.

use curves::Range;

use super::{Case, Fault, PeakUse, Refusal};
use crate::Robot;

/// The rounding that the bound of a curve resting on a position limit may show, in radians or metres.
pub(super) const POSITION_ROUNDING: f64 = 1e-10;

/// How far a joint's least and greatest value are below and above its range, if either is.
fn overshoot(robot: &Robot, joint: usize, least: f64, greatest: f64) -> Option<(f64, f64)> {
    let (lower, upper) = (robot.limits.lower[joint], robot.limits.upper[joint]);
    let is_inside = least >= lower - POSITION_ROUNDING && greatest <= upper + POSITION_ROUNDING;
    (!is_inside).then_some((lower - least, greatest - upper))
}

/// Checks each joint's least and greatest value. `refuse` takes the joint that is farthest out, whether
/// it is below its range, by how much, and those last in words.
pub(super) fn check_ranges(
    robot: &Robot,
    ranges: &[(f64, f64)],
    refuse: impl Fn(usize, bool, f64, String) -> Refusal,
) -> Result<Option<PeakUse>, Refusal> {
    let outside = ranges.iter().enumerate().filter_map(|(joint, &(least, greatest))| {
        overshoot(robot, joint, least, greatest)
            .map(|(below, above)| (joint, below > above, below.max(above)))
    });
    if let Some((joint, is_below, excess)) = outside.max_by(|a, b| a.2.total_cmp(&b.2)) {
        let (lower, upper) = (robot.limits.lower[joint], robot.limits.upper[joint]);
        let what = format!("goes {excess:.2e} outside its range of {lower} to {upper}");
        return Err(refuse(joint, is_below, excess, what));
    }
    let limits = robot.limits.lower.iter().zip(&robot.limits.upper);
    let share = |(&(least, greatest), (&lower, &upper)): (&(f64, f64), (&f64, &f64))| {
        let (middle, half) = ((lower + upper) / 2.0, (upper - lower) / 2.0);
        (half.is_finite() && half > 0.0).then(|| (middle - least).max(greatest - middle) / half)
    };
    Ok(PeakUse::greatest(robot, ranges.iter().zip(limits).map(share)))
}

pub(super) fn positions(case: &mut Case) -> Result<(), Refusal> {
    let (robot, curve) = (case.robot, case.curve);
    let ranges = curve.ranges(0, |joint, range| overshoot(robot, joint, range.min, range.max).is_none());
    let extremes: Vec<_> = ranges.iter().map(|range| (range.min, range.max)).collect();
    case.certificate.peak_use.position = check_ranges(robot, &extremes, |joint, is_below, excess, what| {
        let time = if is_below { ranges[joint].time_of_min } else { ranges[joint].time_of_max };
        Fault::of_joint("position", (curve, time), robot.joint_name(joint), excess, what).into()
    })?;
    Ok(())
}

/// A joint's peak share of its limit on a derivative, and when it comes.
fn share((range, limit): (&Range, &f64)) -> (f64, f64) {
    if -range.min > range.max {
        (-range.min / limit, range.time_of_min)
    } else {
        (range.max / limit, range.time_of_max)
    }
}

/// Bounds derivative `ORDER`, from 1 to 3.
pub(super) fn rate<const ORDER: usize>(case: &mut Case) -> Result<(), Refusal> {
    let (robot, curve, (key, limits)) = (case.robot, case.curve, case.robot.limits.rates()[ORDER - 1]);
    if !curve.is_timed {
        return Ok(());
    }
    let ranges = curve.ranges(ORDER, |joint, range| share((range, &limits[joint])).0 <= 1.0);
    let shares = || ranges.iter().zip(limits).map(share);
    let beyond = shares().enumerate().filter(|(_, (share, _))| share.is_nan() || *share > 1.0);
    if let Some((joint, (share, time))) = beyond.max_by(|a, b| a.1.0.total_cmp(&b.1.0)) {
        let (limit, excess) = (limits[joint], (share - 1.0) * limits[joint]);
        let what = format!("is at {share:.6} of its {key} limit of {limit}, which is {excess:.2e} over");
        return Err(Fault::of_joint(key, (curve, time), robot.joint_name(joint), excess, what).into());
    }
    let limited = shares().zip(limits).map(|((share, _), limit)| limit.is_finite().then_some(share));
    let peaks = &mut case.certificate.peak_use;
    *[&mut peaks.velocity, &mut peaks.acceleration, &mut peaks.jerk][ORDER - 1] =
        PeakUse::greatest(robot, limited);
    Ok(())
}
