//! Position, velocity, acceleration and jerk are within their limits, by bounds on whole pieces.

use curves::{BSpline, Pieces};

use super::{Case, PeakUse, Refusal};
use crate::Robot;

/// The rounding that the bound of a curve resting on a position limit may show, in radians or metres.
const POSITION_ROUNDING: f64 = 1e-10;

/// Checks each joint's least and greatest value.
pub(super) fn check_ranges(robot: &Robot, ranges: &[(f64, f64)]) -> Result<Option<PeakUse>, Refusal> {
    let limits = robot.limits.lower.iter().zip(&robot.limits.upper);
    for (joint, (&(least, greatest), (&lower, &upper))) in ranges.iter().zip(limits.clone()).enumerate() {
        if !(least >= lower - POSITION_ROUNDING && greatest <= upper + POSITION_ROUNDING) {
            let (name, excess) = (robot.joint_name(joint), (lower - least).max(greatest - upper));
            return Err(Refusal::Other(format!(
                "joint `{name}` goes {excess:.2e} outside its range of {lower} to {upper}"
            )));
        }
    }
    let share = |(&(least, greatest), (&lower, &upper)): (&(f64, f64), (&f64, &f64))| {
        let (middle, half) = ((lower + upper) / 2.0, (upper - lower) / 2.0);
        (half.is_finite() && half > 0.0).then(|| (middle - least).max(greatest - middle) / half)
    };
    Ok(PeakUse::greatest(robot, ranges.iter().zip(limits).map(share)))
}

pub(super) fn positions(case: &mut Case) -> Result<(), Refusal> {
    let ranges: Vec<_> = case.pieces.range(0).iter().map(|range| (range.min, range.max)).collect();
    case.certificate.peak_use.position = check_ranges(case.robot, &ranges)?;
    Ok(())
}

/// Each joint's peak share of its limit on a derivative, and when it comes.
fn shares(pieces: &Pieces, order: usize, limits: &[f64]) -> impl Iterator<Item = (f64, f64)> {
    pieces.range(order).into_iter().zip(limits).map(|(range, limit)| {
        if -range.min > range.max {
            (-range.min / limit, range.time_of_min)
        } else {
            (range.max / limit, range.time_of_max)
        }
    })
}

pub(super) fn rates(case: &mut Case) -> Result<(), Refusal> {
    let peaks = &mut case.certificate.peak_use;
    let peaks = [&mut peaks.velocity, &mut peaks.acceleration, &mut peaks.jerk];
    for (((key, limits), peak), order) in case.robot.limits.rates().into_iter().zip(peaks).zip(1..) {
        let shares: Vec<_> = shares(&case.pieces, order, limits).collect();
        if let Some(joint) = shares.iter().position(|(share, _)| share.is_nan() || *share > 1.0) {
            let (name, (share, time), limit) = (case.robot.joint_name(joint), shares[joint], limits[joint]);
            return Err(Refusal::Other(format!(
                "at {time:.3} s, joint `{name}` is at {share:.6} of its {key} limit of {limit}"
            )));
        }
        let limited =
            shares.iter().zip(limits).map(|(&(share, _), limit)| limit.is_finite().then_some(share));
        *peak = PeakUse::greatest(case.robot, limited);
    }
    Ok(())
}

/// The factor on time that brings a motion from rest to rest just inside its nearest rate limit.
pub(crate) fn time_scale(robot: &Robot, spline: &BSpline) -> f64 {
    let pieces = spline.pieces();
    let needed = robot.limits.rates().into_iter().zip(1..).map(|((_, limits), order)| {
        shares(&pieces, order, limits)
            .fold(0.0, |most: f64, (share, _)| most.max(share))
            .powf(1.0 / order as f64)
    });
    // Scaled knots are rounded, which moves the bounds a little.
    needed.fold(0.0, f64::max) * (1.0 + 1e-7)
}
