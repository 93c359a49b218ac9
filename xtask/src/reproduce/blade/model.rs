//! Two planar arms and a blade's edge, with each joint a polynomial of degree 9 in the Bernstein basis.

use std::f64::consts::{PI, TAU};

use anyhow::Result;
use curves::{BSpline, basis};
use num_complex::Complex64 as Point;

pub const JOINTS: usize = 6;
const TERMS: usize = 10;
pub const SIZE: usize = TERMS * JOINTS;
const NODES: usize = 500;
/// In metres.
pub const TOLERANCE: f64 = 0.005;
/// The gun's arm, then the holder's.
const LINKS: [[f64; 3]; 2] = [[1.221, 1.432, 0.6], [1.221, 1.432, 0.385]];
const APART: f64 = 3.8;
/// In degrees, and degrees per second. The acceleration limit is five times the speed limit.
const RANGES: [f64; 3] = [150.0, 150.0, 120.0];
const SPEEDS: [f64; 3] = [50.0, 50.0, 70.0];

pub struct Blade {
    /// In the holder's tool frame, evenly along the edge.
    pub edge: Vec<Point>,
    /// At each node, the basis and its first two derivatives.
    bases: Vec<[[f64; TERMS]; 3]>,
    knots: Vec<f64>,
}

/// What coefficients come to, over all nodes.
#[derive(Clone, Copy)]
pub struct Score {
    /// The square of the least duration.
    pub squared_time: f64,
    /// The greatest distance from the edge, in metres.
    pub error: f64,
    /// The most that a joint is out of range, in radians; negative if none is.
    pub overshoot: f64,
}

/// The gradients of the squared time, of the root mean square error, and of the overshoot.
pub type Gradients = [[f64; SIZE]; 3];

impl Score {
    pub fn is_feasible(&self) -> bool {
        self.error <= TOLERANCE && self.overshoot <= 0.0
    }
}

/// The positions of an arm's joints and of its tip, and the tip's heading.
fn chain(base: Point, mut angle: f64, links: [f64; 3], q: &[f64]) -> ([Point; 4], Point) {
    let (mut points, mut heading) = ([base; 4], Point::ONE);
    for index in 0..3 {
        angle += q[index];
        heading = Point::cis(angle);
        points[index + 1] = points[index] + heading * links[index];
    }
    (points, heading)
}

/// [`chain`] for the gun's arm, and for the holder's.
pub fn arms(q: &[f64]) -> [([Point; 4], Point); 2] {
    [chain(Point::ZERO, 0.0, LINKS[0], q), chain(APART.into(), PI, LINKS[1], &q[3..])]
}

/// The joints that put an arm's tip at a point and an angle in its base's frame.
fn solve([upper, fore, hand]: [f64; 3], tip: Point, angle: f64, elbow_sign: f64) -> [f64; 3] {
    let wrist = tip - Point::from_polar(hand, angle);
    let elbow = elbow_sign * ((wrist.norm_sqr() - upper * upper - fore * fore) / (2.0 * upper * fore)).acos();
    let shoulder = (wrist / (upper + Point::from_polar(fore, elbow))).arg();
    [shoulder, elbow, angle - shoulder - elbow]
}

impl Blade {
    pub fn new() -> Result<Self> {
        const FINE: usize = 100_000;
        let at = |u: f64| Point::new(0.3 + u * (1.0 - u) * (2.54 * u - 0.52), 1.61 * (u - 0.5));
        let mut lengths = vec![0.0];
        for step in 0..FINE {
            lengths.push(
                lengths[step] + (at((step + 1) as f64 / FINE as f64) - at(step as f64 / FINE as f64)).norm(),
            );
        }
        let point = |share: f64| {
            at(lengths.partition_point(|&length| length < share * lengths[FINE]) as f64 / FINE as f64)
        };
        let knots = BSpline::polynomial(1, vec![0.0; TERMS], 1.0)?.knots().to_vec();
        let bases = Self::shares().map(|share| {
            [0, 1, 2].map(|order| {
                let mut weights = [0.0; TERMS];
                basis(TERMS - 1, &knots, share, order, &mut weights);
                weights
            })
        });
        Ok(Self { edge: Self::shares().map(point).collect(), bases: bases.collect(), knots })
    }

    fn shares() -> impl Iterator<Item = f64> {
        (0..NODES).map(|node| node as f64 / (NODES - 1) as f64)
    }

    /// The holder stands still, and the gun keeps its start angle. The first row is exact.
    pub fn guess(&self, angle: f64) -> Result<Vec<f64>> {
        let angle = (angle + PI).rem_euclid(TAU) - PI;
        let holder = solve(LINKS[1], Point::new(APART - 2.2, 0.0), 0.0, -1.0);
        let row = |point: &Point| {
            [solve(LINKS[0], 2.2 - point, angle, if angle > 0.0 { 1.0 } else { -1.0 }), holder].concat()
        };
        let rows: Vec<_> = self.edge.iter().flat_map(row).collect();
        let fit =
            BSpline::fit(TERMS - 1, self.knots.clone(), JOINTS, &Self::shares().collect::<Vec<_>>(), &rows)?;
        Ok([&rows[..JOINTS], &fit.control_points()[JOINTS..]].concat())
    }

    /// The gradients of the two maxima are those of their active terms.
    pub fn score(&self, x: &[f64], mut gradients: Option<&mut Gradients>) -> Score {
        let (mut error, mut squares) = (0.0_f64, 0.0);
        // The value, the basis, the joint and the slope of the greatest term so far.
        let mut active = [(f64::MIN, &self.bases[0][0], 0, 0.0); 2];
        gradients.iter_mut().for_each(|gradients| **gradients = [[0.0; SIZE]; 3]);
        for (bases, wanted) in self.bases.iter().zip(&self.edge) {
            let [q, rates, bends] = bases.each_ref().map(|weights| {
                let mut sums = [0.0; JOINTS];
                for (weight, row) in weights.iter().zip(x.chunks_exact(JOINTS)) {
                    sums.iter_mut().zip(row).for_each(|(sum, value)| *sum += weight * value);
                }
                sums
            });
            for joint in 0..JOINTS {
                let speed = SPEEDS[joint % 3].to_radians();
                for (slot, value, order, slope) in [
                    (0, (rates[joint] / speed).powi(2), 1, 2.0 * rates[joint] / (speed * speed)),
                    (0, bends[joint].abs() / (5.0 * speed), 2, bends[joint].signum() / (5.0 * speed)),
                    (1, q[joint].abs() - RANGES[joint % 3].to_radians(), 0, q[joint].signum()),
                ] {
                    if value > active[slot].0 {
                        active[slot] = (value, &bases[order], joint, slope);
                    }
                }
            }
            let [(gun, _), (holder, heading)] = arms(&q);
            let target = holder[3] + heading * wanted;
            let miss = gun[3] - target;
            (error, squares) = (error.max(miss.norm_sqr()), squares + miss.norm_sqr());
            if let Some(gradients) = &mut gradients {
                for joint in 0..JOINTS {
                    let lever = if joint < 3 { gun[3] - gun[joint] } else { holder[joint - 3] - target };
                    let slope = (miss * lever.conj()).im;
                    for (term, weight) in bases[0].iter().enumerate() {
                        gradients[1][term * JOINTS + joint] += slope * weight;
                    }
                }
            }
        }
        if let Some(gradients) = gradients {
            gradients[1].iter_mut().for_each(|slope| *slope /= (squares * NODES as f64).sqrt());
            for (gradient, (_, weights, joint, slope)) in [0, 2].into_iter().zip(active) {
                weights
                    .iter()
                    .enumerate()
                    .for_each(|(term, weight)| gradients[gradient][term * JOINTS + joint] = slope * weight);
            }
        }
        Score { squared_time: active[0].0, error: error.sqrt(), overshoot: active[1].0 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_guess_is_feasible_and_the_gradient_of_time_matches_differences() {
        let blade = Blade::new().unwrap();
        let (mut x, mut gradients) = (blade.guess(5.12).unwrap(), [[0.0; SIZE]; 3]);
        let before = blade.score(&x, Some(&mut gradients));
        assert!(before.is_feasible());
        x.iter_mut().zip(gradients[0]).for_each(|(x, slope)| *x += 1e-9 * slope);
        let expected: f64 = gradients[0].iter().map(|slope| 1e-9 * slope * slope).sum();
        assert!(((blade.score(&x, None).squared_time - before.squared_time) / expected - 1.0).abs() < 1e-3);
    }
}
