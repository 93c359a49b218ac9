//! Nothing jumps that a limit forbids to. Bounds on the pieces do not see between them.

use super::limits::POSITION_ROUNDING;
use super::{Case, Fault, Refusal};

/// A jump is rounding if the next derivative, at its limit, would make it up in this share of the
/// shorter piece beside it, and of [`LONGEST_PIECE`] seconds.
const ROUNDING_SHARE: f64 = 1e-6;
const LONGEST_PIECE: f64 = 0.1;

/// The pieces before and after a place where the curve may jump. Beyond its ends, the robot is at rest.
type Sides = [Option<usize>; 2];

/// Finds the worst jump in derivative `ORDER`, from 0 to 2.
pub(super) fn none<const ORDER: usize>(case: &mut Case) -> Result<(), Refusal> {
    let (curve, limits) = (case.curve, &case.robot.limits);
    if !curve.is_timed {
        return Ok(());
    }
    let (breaks, (key, next_limits)) = (curve.breaks(), limits.rates()[ORDER]);
    let seams = curve.seams().iter().filter(|seam| seam.continuity < ORDER as i32);
    let seams = seams.map(|seam| (breaks[seam.piece], [Some(seam.piece - 1), Some(seam.piece)]));
    let start = (ORDER > 0 && case.demands.starts_at_rest()).then_some((breaks[0], [None, Some(0)]));
    let end = (ORDER > 0 && case.demands.terms.ends_at_rest())
        .then_some((curve.end(), [Some(breaks.len() - 2), None]));
    // Where the exact rule of `ends::at_rest` applies, it has the say.
    let ends = [start, end].into_iter().zip(0..).filter(|&(_, end)| !case.must_rest(end, ORDER));

    let tolerance = |joint: usize, sides: Sides| {
        let widths = sides.into_iter().flatten().map(|piece| breaks[piece + 1] - breaks[piece]);
        let instant = ROUNDING_SHARE * widths.fold(LONGEST_PIECE, f64::min);
        match next_limits[joint] {
            _ if ORDER == 0 => POSITION_ROUNDING,
            // A jump in velocity also takes unbounded effort.
            f64::INFINITY if ORDER == 1 && limits.has_effort() => instant,
            limit => limit * instant,
        }
    };
    let mut worst: Option<(f64, f64, usize)> = None;
    for (time, sides) in seams.chain(ends.filter_map(|(end, _)| end)) {
        let [before, after] = sides.map(|side| side.map(|piece| curve.evaluate(piece, time, ORDER)));
        for joint in 0..case.robot.dof() {
            let value = |side: &Option<Vec<f64>>| side.as_ref().map_or(0.0, |values| values[joint]);
            let jump = (value(&after) - value(&before)).abs();
            if (jump.is_nan() || jump > tolerance(joint, sides)) && worst.is_none_or(|worst| jump > worst.0) {
                worst = Some((jump, time, joint));
            }
        }
    }
    let Some((jump, time, joint)) = worst else { return Ok(()) };
    let (quantity, limit) = (["position", "velocity", "acceleration"][ORDER], next_limits[joint]);
    let (condition, rule) = match ORDER {
        0 => ("continuity", "no motion can".into()),
        _ if limit.is_finite() => (key, format!("its {key} limit of {limit} forbids")),
        _ => ("effort", "no finite effort can make it".into()),
    };
    let what = format!("jumps in {quantity} by {jump:.3e}, which {rule}");
    Err(Fault::of_joint(condition, (curve, time), case.robot.joint_name(joint), jump, what).into())
}
