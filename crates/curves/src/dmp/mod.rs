//! Dynamic movement primitives.

mod affine;
mod forcing;
mod smooth;

use crate::error::{check_count, check_each};
use crate::fit::check_samples;
use crate::{BSpline, Error};
pub use affine::AffineForm;
use forcing::{Forcing, force};

/// A taught motion that can be rolled out between any two points, in any time.
///
/// Each coordinate is y = r + e. The attractor r = y₀ + p (g − y₀) goes from the start to the goal as the
/// recording made its progress p along its own path. The rest is a forced spring, τ²ë = −αβe − ατė + F(x),
/// where τẋ = −αₓx and F is a weighted sum of Gaussians. So a straight reach stays straight between any
/// ends, a pause stays a pause, and nothing is divided by g − y₀.
#[derive(Clone, Debug, PartialEq)]
pub struct Dmp {
    forcing: Forcing,
    /// p and its two derivatives at each knot.
    progress: Vec<[f64; 3]>,
    weights: Vec<f64>,
    start: Vec<f64>,
    goal: Vec<f64>,
    duration: f64,
}

/// A cubic's value, velocity and acceleration at each of its knots, for one coordinate after another.
fn states(curve: &BSpline) -> Vec<[f64; 3]> {
    let (pieces, width) = (curve.pieces(), curve.dimension());
    let (mut states, mut row) = (vec![[0.0; 3]; pieces.breaks().len() * width], vec![0.0; width]);
    for (knot, (states, &at)) in states.chunks_exact_mut(width).zip(pieces.breaks()).enumerate() {
        for order in 0..3 {
            pieces.evaluate_into(knot.min(pieces.len() - 1), at, order, &mut row);
            states.iter_mut().zip(&row).for_each(|(state, &value)| state[order] = value);
        }
    }
    states
}

/// The share of its length that a curve has covered, on its own knots.
fn progress(curve: &BSpline, tolerance: f64) -> Result<BSpline, Error> {
    let (rows, knots, mut lengths) = (curve.rows().len(), curve.knots(), vec![0.0; 3]);
    for row in 3..=rows - 3 {
        let square: f64 = curve.row(row).iter().zip(curve.row(row - 1)).map(|(a, b)| (a - b).powi(2)).sum();
        // This little is the least-jerk profile, which takes over in a recording that hardly moves.
        let (from, to) = (knots[row], knots[row + 3]);
        let idle = 0.1 * tolerance * (to - from) * ((from + to) * (2.0 - from - to)).powi(2);
        lengths.push(lengths[row - 1] + square.sqrt() + idle);
    }
    let total = lengths[rows - 3];
    BSpline::new(3, knots.to_vec(), 1, lengths.iter().map(|length| length / total).chain([1.0; 2]).collect())
}

impl Dmp {
    /// Learns from one row of `points` at each of the sorted `times`, which may be uneven and may repeat.
    ///
    /// It uses the fewest weights, from 33 to about 4,100, that keep every row within `tolerance`, or else as
    /// many as the noise justifies. Fewer than 24 rows are waypoints, and are joined with the least jerk.
    /// Time and memory are linear in the rows.
    pub fn fit(dimension: usize, times: &[f64], points: &[f64], tolerance: f64) -> Result<Self, Error> {
        check_samples(dimension, times, points)?;
        check_each("tolerance", &[tolerance], "positive and finite", |_, value| {
            value.is_normal() && value > 0.0
        })?;
        let last = times.len() - 1;
        let duration = times[last] - times[0];
        if !duration.is_normal() {
            let rule = "a finite time after the first";
            return Err(Error::Value { what: "times", index: last, value: times[last], rule });
        }
        let curve = smooth::smooth(dimension, times, points, tolerance)?;
        let (start, goal) = (curve.row(0).to_vec(), curve.row(curve.rows().len() - 1).to_vec());
        let progress = states(&progress(&curve, tolerance)?);
        let forces = states(&curve).into_iter().enumerate().map(|(at, [y, v, a])| {
            let ([p, dp, ddp], from) = (progress[at / dimension], start[at % dimension]);
            let way = goal[at % dimension] - from;
            force([y - from - p * way, v - dp * way, a - ddp * way])
        });
        let mut weights: Vec<_> = forces.collect();
        let forcing = Forcing::new(curve.knots()[3..=curve.rows().len()].to_vec());
        forcing.solve(&mut weights, dimension);
        Ok(Self { forcing, progress, weights, start, goal, duration })
    }

    /// Where the recording begins, without its noise.
    pub fn start(&self) -> &[f64] {
        &self.start
    }

    /// Where it ends.
    pub fn goal(&self) -> &[f64] {
        &self.goal
    }

    /// How long it takes.
    pub fn duration(&self) -> f64 {
        self.duration
    }

    /// A row for each Gaussian, with a weight for each coordinate.
    pub fn weights(&self) -> &[f64] {
        &self.weights
    }

    /// The motion from time 0 to `duration`: a cubic that is exactly at `start` and `goal`, with no velocity
    /// or acceleration at either.
    pub fn roll_out(&self, start: &[f64], goal: &[f64], duration: f64) -> Result<BSpline, Error> {
        let (width, knots) = (self.start.len(), &self.forcing.knots);
        check_count("values of the start", width, start.len())?;
        check_count("values of the goal", width, goal.len())?;
        let stretches = self.forcing.respond(&self.weights, width);
        let mut spline = BSpline::along_states(knots, |knot| {
            if let Some(end) = [(0, start), (knots.len() - 1, goal)].iter().find(|end| end.0 == knot) {
                return [end.1.to_vec(), vec![0.0; width], vec![0.0; width]];
            }
            [0, 1, 2].map(|order| {
                let value = |((from, to), stretch): ((&f64, &f64), &[f64; 3])| {
                    (if order == 0 { *from } else { 0.0 })
                        + self.progress[knot][order] * (to - from)
                        + stretch[order]
                };
                start.iter().zip(goal).zip(&stretches[knot * width..]).map(value).collect()
            })
        })?;
        spline.scale_time(duration).map(|()| spline)
    }
}
