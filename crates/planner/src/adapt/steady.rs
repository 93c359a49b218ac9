//! Telling a recording's shaking from its shape.
//!
//! The fit smooths only the noise that differs from row to row. A hand's tremor, a filtered sensor and a logger
//! that repeats its values all look like detail to it, and following that can take many times the taught duration.

use curves::{Dmp, Error};

use crate::Robot;
use crate::joints::distance;
use crate::pace::time_scale;

/// How nearly a recording without noise is followed, in radians or metres.
const FIT_TOLERANCE: f64 = 2e-3;
/// The looser tolerances that are tried, in turn, for a recording that shakes faster than the limits allow.
const LOOSER: [f64; 5] = [4e-3, 8e-3, 0.016, 0.03, 0.05];
/// A fit has lost its shaking if its velocity varies by less than this share of the closest fit's.
const CALMER: f64 = 0.8;
/// A looser fit that is still too fast is taken only if it needs less than this share of the time.
const QUICKER: f64 = 0.9;

struct Fit {
    primitive: Dmp,
    /// The factor on time that the rate limits call for.
    need: f64,
    /// The total variation of the velocity. Rounding a corner or a curve off leaves it much the same.
    shaking: f64,
}

/// The closest primitive that can be run in `seconds`, where only shaking is in the way of that. With it comes
/// the tolerance that it was smoothed to, if it was.
pub(super) fn fit(
    robot: &Robot,
    times: &[f64],
    positions: &[f64],
    seconds: f64,
) -> Result<(Dmp, Option<f64>), Error> {
    let within = |tolerance| -> Result<Fit, Error> {
        let primitive = Dmp::fit(robot.dof(), times, positions, tolerance)?;
        let rollout = primitive.roll_out(primitive.start(), primitive.goal(), seconds)?;
        let velocity = rollout.derivative();
        let shaking = velocity.rows().zip(velocity.rows().skip(1)).map(|(a, b)| distance(a, b)).sum();
        Ok(Fit { primitive, need: time_scale(robot, &rollout), shaking })
    };
    let (mut best, mut smoothed) = (within(FIT_TOLERANCE)?, None);
    let calm = CALMER * best.shaking;
    if best.need > 1.0 && within(LOOSER[LOOSER.len() - 1])?.shaking < calm {
        for tolerance in LOOSER {
            let fit = within(tolerance)?;
            if fit.shaking < calm && fit.need <= (QUICKER * best.need).max(1.0) {
                (best, smoothed) = (fit, Some(tolerance));
            }
            if best.need <= 1.0 {
                break;
            }
        }
    }
    Ok((best.primitive, smoothed))
}
