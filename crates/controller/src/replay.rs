//! The curve that ROS's `joint_trajectory_controller` runs through some points.

use std::iter::repeat_n;

use curves::BSpline;

use crate::points::{nanoseconds, seconds};
use crate::{Error, Point, Points};

/// Points, joined as a controller joins them: each two by a line, a cubic or a quintic, according to
/// the fields that both have.
#[derive(Clone, Debug, PartialEq)]
pub struct Replay {
    /// One piece between each two points.
    pub position: BSpline,
    /// Its derivative. Take rates from this: between close points, the rounding of the position's
    /// control points would swamp the jerk.
    pub velocity: BSpline,
    /// Of each piece: 1, 3 or 5.
    pub degrees: Vec<usize>,
}

impl Points {
    /// The curve through the points. It fails if a rate overflows.
    pub fn replay(&self) -> Result<Replay, Error> {
        let (points, joints) = (self.as_slice(), self.joints());
        let mut positions = points[0].positions.clone();
        let (mut velocities, mut degrees) = (Vec::new(), Vec::new());
        let mut pieces = Vec::with_capacity(joints);
        for pair in points.windows(2) {
            let fields = |point: &Point| point.fields().iter().filter(|field| !field.is_empty()).count();
            let degree = 2 * fields(&pair[0]).min(fields(&pair[1])) - 1;
            pieces.clear();
            pieces.extend((0..joints).map(|joint| bezier(&pair[0], &pair[1], degree, joint)));
            for row in 0..5 {
                positions.extend(pieces.iter().map(|[position, _]| position[row]));
                velocities.extend(pieces.iter().map(|[_, velocity]| velocity[row]));
            }
            degrees.push(degree);
        }
        if let [Point { time, velocities: given, .. }] = points {
            let instant = |values: Vec<f64>| BSpline::new(0, vec![*time; 2], joints, values);
            let velocity = if given.is_empty() { vec![0.0; joints] } else { given.clone() };
            return Ok(Replay { position: instant(positions)?, velocity: instant(velocity)?, degrees });
        }
        let knots: Vec<_> = points.iter().flat_map(|point| repeat_n(point.time, 5)).collect();
        let position = BSpline::new(5, [&[knots[0]], &knots[..], &[self.end()]].concat(), joints, positions)?;
        Ok(Replay { position, velocity: BSpline::new(4, knots, joints, velocities)?, degrees })
    }
}

/// A controller subtracts whole nanoseconds, which is exact; subtracting seconds is not.
fn time_between(from: f64, to: f64) -> f64 {
    let (first, last) = (nanoseconds(from), nanoseconds(to));
    if seconds(first) == from && seconds(last) == to { seconds(last - first) } else { to - from }
}

/// One joint's piece as a quintic: the Bézier points of its position, after the first, and of its velocity.
fn bezier(from: &Point, to: &Point, degree: usize, joint: usize) -> [[f64; 5]; 2] {
    let (h, p0, p1) = (time_between(from.time, to.time), from.positions[joint], to.positions[joint]);
    let mean = (p1 - p0) / h;
    let (v0, v1) = if degree == 1 { (mean, mean) } else { (from.velocities[joint], to.velocities[joint]) };
    let (lag0, lag1) = (mean - v0, mean - v1);
    let (a0, a1) = if degree == 5 {
        (from.accelerations[joint], to.accelerations[joint])
    } else {
        ((4.0 * lag0 + 2.0 * lag1) / h, -(2.0 * lag0 + 4.0 * lag1) / h)
    };
    let middle = mean + 2.0 * (lag0 + lag1) + (a1 - a0) * h / 4.0;
    let velocity = [v0, v0 + a0 * h / 4.0, middle, v1 - a1 * h / 4.0, v1];
    let step = h / 5.0;
    let position =
        [p0 + step * v0, p0 + step * (v0 + velocity[1]), p1 - step * (v1 + velocity[3]), p1 - step * v1, p1];
    [position, velocity]
}
