//! Where a timed motion stands still, and its parts between such times.

use controller::{Motion, Points};
use curves::BSpline;

use crate::Failure;
use crate::certificate::Curve;
use crate::failure::invalid;

/// A joint that is slower than this is at rest, and one that moves less than this stands still.
const AT_REST: f64 = 1e-7;
const STILL: f64 = 1e-9;

/// A time, or a stretch of time, for which the robot is at rest.
pub(super) struct Standstill {
    pub(super) from: f64,
    pub(super) until: f64,
    pub(super) joints: Vec<f64>,
}

/// Those that begin and end at a knot or a point, in order. The motion's two ends count, even if it moves there.
pub(super) fn standstills(motion: &Motion) -> Result<Vec<Standstill>, Failure> {
    let is_slow = |rates: &[f64]| rates.iter().all(|rate| rate.abs() <= AT_REST);
    let (spline, rests): (_, Vec<_>) = match motion {
        Motion::Path(_) => return Err(invalid("`steps` need a timed trajectory, and this is a path")),
        Motion::Spline(spline) => {
            let breaks = spline.knots().chunk_by(|a, b| a == b);
            (spline.clone(), breaks.map(|run| is_slow(&spline.evaluate(run[0], 1))).collect())
        }
        Motion::Points(points) => {
            let rests = points.as_slice().iter().map(|point| is_slow(&point.velocities));
            (points.replay().map_err(invalid)?.position, rests.collect())
        }
    };
    let (pieces, mut found) = (spline.pieces(), Vec::<Standstill>::new());
    for (index, (&time, &rests)) in pieces.breaks().iter().zip(&rests).enumerate() {
        let is_still = |piece: usize| {
            let width = time - pieces.breaks()[piece];
            let mut powers = pieces.coefficients(piece).chunks(pieces.dimension()).zip(0..).skip(1);
            powers.all(|(row, power)| row.iter().all(|term| term.abs() * width.powi(power) <= STILL))
        };
        match found.last_mut() {
            Some(last) if last.until == pieces.breaks()[index - 1] && is_still(index - 1) => {
                last.until = time
            }
            _ if rests || index == 0 || index == pieces.len() => {
                found.push(Standstill { from: time, until: time, joints: spline.evaluate(time, 0) });
            }
            _ => {}
        }
    }
    Ok(found)
}

/// A timed motion between two of its knots or points, on its own clock.
pub(super) fn part(motion: &Motion, [from, to]: [f64; 2]) -> Result<Curve, Failure> {
    match motion {
        Motion::Points(points) => {
            let all = points.as_slice();
            let [first, last] = [from, to].map(|time| all.partition_point(|point| point.time < time));
            let replay =
                Points::new(points.joints(), all[first..=last].to_vec()).and_then(|part| part.replay());
            Ok(Curve::of_replay(&replay.map_err(invalid)?))
        }
        Motion::Spline(spline) => Ok(Curve::of_spline(&part_of_spline(spline, from, to).map_err(invalid)?)),
        Motion::Path(_) => Err(invalid("a path has no times")),
    }
}

fn part_of_spline(spline: &BSpline, from: f64, to: f64) -> Result<BSpline, curves::Error> {
    let (degree, dimension) = (spline.degree(), spline.dimension());
    if from == to {
        return BSpline::new(0, vec![from; 2], dimension, spline.evaluate(from, 0));
    }
    let first = spline.knots().partition_point(|&knot| knot <= from) - 1 - degree;
    let end = spline.knots().partition_point(|&knot| knot < to);
    let mut knots = spline.knots()[first..=end + degree].to_vec();
    let mut rows: Vec<_> = spline.rows().skip(first).take(end - first).map(<[f64]>::to_vec).collect();
    // De Boor's algorithm clamps the start. Mirrored in time, it then clamps the end.
    for time in [from, -to] {
        for round in 1..=degree {
            for row in 0..=degree - round {
                let share = (time - knots[row + round]) / (knots[row + degree + 1] - knots[row + round]);
                let (own, later) = rows[row..].split_at_mut(1);
                own[0].iter_mut().zip(&later[0]).for_each(|(value, next)| *value += share * (next - *value));
            }
        }
        knots[..=degree].fill(time);
        knots = knots.iter().rev().map(|knot| -knot).collect();
        rows.reverse();
    }
    BSpline::new(degree, knots, dimension, rows.concat())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_part_of_a_spline_is_the_same_curve() {
        let knots = [&[0.0; 4][..], &[0.3, 0.5, 0.5, 1.1, 1.2], &[2.0; 4]].concat();
        let spline = BSpline::new(3, knots, 1, vec![0.0, 1.0, -2.0, 0.5, 3.0, 1.0, -1.0, 2.0, 0.0]).unwrap();
        for (from, to) in [(0.0, 2.0), (0.3, 0.5), (0.5, 1.2), (0.0, 0.3), (1.1, 2.0)] {
            let part = part_of_spline(&spline, from, to).unwrap();
            for time in (0..=20).map(|step| from + (to - from) * f64::from(step) / 20.0) {
                assert!((part.evaluate(time, 0)[0] - spline.evaluate(time, 0)[0]).abs() < 1e-13);
            }
        }
    }
}
