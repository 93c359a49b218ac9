//! Timing a polyline without leaving it.

use super::{RateLimits, SCurve};
use crate::error::count_rows;
use crate::{BSpline, Error};

/// The most that rounding may change a derivative by, relative to its limit. Every phase is long
/// enough for this, and is then stretched by twice as much so that the limits still hold.
const ROUNDING_SHARE: f64 = 1e-7;
/// With no jerk limit, the share of the speed-up time that one ramp takes.
const FREE_RAMP_SHARE: f64 = 0.02;

/// The quickest motion along the straight lines through the rows of `waypoints` that comes to rest,
/// with no acceleration, at each of them.
///
/// The result is a cubic that starts at time 0 and has simple interior knots, so its acceleration is
/// continuous; with no jerk limit, it ramps over 2% of the speed-up time. No phase is so short that
/// `f64` rounding moves a derivative by over 1e-7 of its limit, and the limits hold with that
/// included. Repeated waypoints take no time; if all are equal, the result is [`BSpline::constant`].
pub fn stop_at_corners(dimension: usize, waypoints: &[f64], limits: RateLimits) -> Result<BSpline, Error> {
    let segments = count_rows("waypoints", waypoints, dimension)? - 1;
    limits.check(dimension)?;
    let start = &waypoints[..dimension];
    let mut knots = Vec::with_capacity(7 * segments + 7);
    let mut points = Vec::with_capacity((7 * segments + 3) * dimension);
    knots.extend([0.0; 4]);
    points.extend(start.iter().chain(start));

    let rows = waypoints.chunks_exact(dimension);
    let (mut clock, mut end) = (0.0, start);
    for (from, to) in rows.clone().zip(rows.skip(1)).filter(|(from, to)| from != to) {
        let phases = Phases::of(&segment_profile(from, to, limits, clock));
        for width in phases.widths() {
            clock += width;
            knots.push(clock);
        }
        // Each knot has a control point. The three around a waypoint all equal it, which is rest.
        points.extend(from);
        for share in phases.interior_shares() {
            points.extend(from.iter().zip(to).map(|(from, to)| from + share * (to - from)));
        }
        points.extend(to.iter().chain(to));
        end = to;
    }
    if knots.len() == 4 {
        return BSpline::constant(3, start);
    }
    knots.extend([clock; 3]);
    points.extend(end);
    BSpline::new(3, knots, dimension, points)
}

/// The timing of one segment that starts at `clock`, with no phase too short to survive rounding.
fn segment_profile(from: &[f64], to: &[f64], limits: RateLimits, clock: f64) -> SCurve {
    let length = from.iter().zip(to).fold(0.0, |most, (from, to)| (to - from).abs().max(most));
    // The limits on progress along the segment, and the least powers 1, 2 and 3 of a phase's width.
    let (mut along, mut least) = ([f64::INFINITY; 3], [0.0f64; 3]);
    for ((from, to), limits) in from.iter().zip(to).zip(limits.by_coordinate()) {
        // Derivative k magnifies the rounding of control points by less than 16 / width^k.
        let noise = 16.0 * f64::EPSILON * from.abs().max(to.abs()).max(f64::EPSILON) / ROUNDING_SHARE;
        for order in 0..3 {
            along[order] = along[order].min(limits[order] * (length / (to - from).abs()));
            least[order] = least[order].max(noise / limits[order]);
        }
    }
    let [velocity, acceleration, jerk] = along;
    let abrupt = SCurve::new(length, velocity, acceleration, f64::INFINITY);
    // Knots are rounded too, by more as the clock advances.
    let clock_noise = 4.0 * f64::EPSILON * (clock + abrupt.duration()) / ROUNDING_SHARE;
    let shortest = clock_noise.max(least[0]).max(least[1].sqrt()).max(least[2].cbrt());
    let ramp =
        if jerk.is_finite() { shortest } else { shortest.max(FREE_RAMP_SHARE * abrupt.speed_up_time()) };
    let mut profile = SCurve::new(length, velocity, acceleration, jerk.min(acceleration / ramp));

    // Moving time from a phase into the one before it lowers all three peaks, as adding time does.
    if profile.cruise < shortest {
        profile.hold += std::mem::take(&mut profile.cruise);
    }
    if profile.hold < shortest {
        profile.ramp += std::mem::take(&mut profile.hold);
    }
    profile.ramp = profile.ramp.max(shortest);
    profile
}

/// The four to seven phases of a profile that take time.
struct Phases {
    count: usize,
    widths: [f64; 7],
    /// The acceleration at the end of each, relative to its peak.
    accelerations: [f64; 7],
}

impl Phases {
    fn of(&SCurve { ramp, hold, cruise, .. }: &SCurve) -> Self {
        let all =
            [(ramp, 1.0), (hold, 1.0), (ramp, 0.0), (cruise, 0.0), (ramp, -1.0), (hold, -1.0), (ramp, 0.0)];
        let mut phases = Self { count: 0, widths: [0.0; 7], accelerations: [0.0; 7] };
        for (width, acceleration) in all.into_iter().filter(|&(width, _)| width != 0.0) {
            phases.widths[phases.count] = width * (1.0 + 2.0 * ROUNDING_SHARE);
            phases.accelerations[phases.count] = acceleration;
            phases.count += 1;
        }
        phases
    }

    fn widths(&self) -> &[f64] {
        &self.widths[..self.count]
    }

    /// How far along the segment the control points between the two rests lie. They come from
    /// integrating the spline of acceleration twice; its control points are its values at the knots.
    fn interior_shares(&self) -> impl Iterator<Item = f64> {
        let (mut velocity, mut position, mut positions) = (0.0, 0.0, [0.0; 5]);
        for ((widths, acceleration), slot) in
            self.widths().windows(3).zip(self.accelerations).zip(&mut positions)
        {
            velocity += acceleration * (widths[0] + widths[1]) / 2.0;
            position += velocity * (widths[0] + widths[1] + widths[2]) / 3.0;
            *slot = position;
        }
        positions.into_iter().take(self.count.saturating_sub(3)).map(move |reached| reached / position)
    }
}
