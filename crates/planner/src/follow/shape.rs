//! A motion along the path, as a cubic B-spline in progress.

use curves::{BSpline, basis};

use super::Iterate;
use crate::Robot;
use crate::joints::dot;
use crate::pace::torque_time_scale;
use crate::stencil::SPAN;

/// Nodes in each piece, before any are added at peaks of the error.
pub(super) const NODES_PER_PIECE: usize = 3;
const RAMP_PIECES: usize = 4;
/// In seconds.
const SHORTEST_RAMP: f64 = 0.04;
/// How much longer a ramp is than a stop at constant deceleration.
const EASING: f64 = 1.7;

/// The joints against progress. Ramps lie before 0 and after 1.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Shape {
    pub(super) dof: usize,
    pub(super) knots: Vec<f64>,
    /// The control points, row after row.
    pub(super) points: Vec<f64>,
    /// The time that progress takes from 0 to 1.
    pub(super) seconds: f64,
    /// The progress at which constraints are imposed.
    pub(super) nodes: Vec<f64>,
    /// What it has been so far.
    pub(super) history: Vec<Iterate>,
}

/// A linear function of up to four neighbouring control points of one joint.
#[derive(Clone, Copy)]
pub(super) struct Stencil {
    pub(super) first: usize,
    pub(super) count: usize,
    pub(super) weights: [f64; SPAN],
}

impl Stencil {
    pub(super) fn weights(&self) -> &[f64] {
        &self.weights[..self.count]
    }

    pub(super) fn apply(&self, points: &[f64], dof: usize, joint: usize) -> f64 {
        self.weights().iter().zip(self.first..).map(|(weight, row)| weight * points[row * dof + joint]).sum()
    }
}

/// Each of `breaks`, and evenly between them.
pub(super) fn subdivide(breaks: &[f64], parts: usize) -> Vec<f64> {
    let inner = breaks.windows(2).flat_map(|ends| {
        (0..parts).map(move |part| ends[0] + (ends[1] - ends[0]) * part as f64 / parts as f64)
    });
    inner.chain(breaks.last().copied()).collect()
}

/// About how long the effort limits need for a stop at constant deceleration; at least `seconds`.
fn braking_seconds(robot: &Robot, position: &[f64], velocity: &[f64], mut seconds: f64) -> f64 {
    for _ in 0..if robot.limits.has_effort() { 3 } else { 0 } {
        let rest: Vec<_> =
            position.iter().zip(velocity).map(|(at, rate)| at + rate * seconds / 2.0).collect();
        let knots = [[0.0; 3], [seconds; 3]].concat();
        let stop = BSpline::new(2, knots, position.len(), [position, &rest, &rest].concat());
        // A stop that gravity alone overloads is left for the optimizer to bend.
        let scale = stop.ok().and_then(|stop| torque_time_scale(robot, &stop, 4).ok()).unwrap_or(1.0);
        seconds *= scale.powi(2).max(1.0);
    }
    seconds
}

impl Shape {
    /// The nearest to `joints`, with a piece between each two `breaks`.
    pub(super) fn fit(
        dof: usize,
        breaks: &[f64],
        joints: impl FnMut(f64) -> Vec<f64>,
    ) -> Result<Self, String> {
        let knots = [&[breaks[0]; SPAN - 1], breaks, &[breaks[breaks.len() - 1]; SPAN - 1]].concat();
        let nodes = subdivide(breaks, NODES_PER_PIECE);
        let rows: Vec<_> = nodes.iter().copied().flat_map(joints).collect();
        let spline =
            BSpline::fit(SPAN - 1, knots.clone(), dof, &nodes, &rows).map_err(|error| error.to_string())?;
        Ok(Self {
            dof,
            knots,
            points: spline.control_points().to_vec(),
            seconds: 1.0,
            nodes,
            history: Vec::new(),
        })
    }

    pub(super) fn breaks(&self) -> &[f64] {
        &self.knots[SPAN - 1..=self.knots.len() - SPAN]
    }

    pub(super) fn rows(&self) -> usize {
        self.knots.len() - SPAN
    }

    pub(super) fn has_ramps(&self) -> bool {
        self.knots[0] < 0.0
    }

    /// Derivative `order` by progress.
    pub(super) fn stencil(&self, progress: f64, order: usize) -> Stencil {
        let mut weights = [0.0; SPAN];
        Stencil { first: basis(SPAN - 1, &self.knots, progress, order, &mut weights), count: SPAN, weights }
    }

    /// Derivative `order` by time.
    pub(super) fn at(&self, progress: f64, order: usize) -> Vec<f64> {
        let (stencil, scale) = (self.stencil(progress, order), self.seconds.powi(-(order as i32)));
        (0..self.dof).map(|joint| scale * stencil.apply(&self.points, self.dof, joint)).collect()
    }

    /// The control points of derivatives 1 to 3 by progress, which bound those derivatives.
    pub(super) fn hulls(&self) -> [Vec<Stencil>; 3] {
        let mut lower: Vec<_> = (0..self.rows())
            .map(|first| Stencil { first, count: 1, weights: [1.0, 0.0, 0.0, 0.0] })
            .collect();
        [1, 2, 3].map(|order| {
            let difference = |pair: &[Stencil]| {
                let first = pair[0].first;
                let rate = (SPAN - order) as f64 / (self.knots[first + SPAN] - self.knots[first + order]);
                let later = |index: usize| index.checked_sub(1).map_or(0.0, |index| pair[1].weights[index]);
                let weights = std::array::from_fn(|index| rate * (later(index) - pair[0].weights[index]));
                Stencil { first, count: order + 1, weights }
            };
            lower = lower.windows(2).map(difference).collect();
            lower.clone()
        })
    }

    /// The progress in the middle of what a stencil touches.
    pub(super) fn middle(&self, stencil: &Stencil) -> f64 {
        (self.knots[stencil.first + stencil.count - 1] + self.knots[stencil.first + SPAN]) / 2.0
    }

    /// For each control point of a limited derivative: the least `seconds` that it allows, itself, and its joint.
    pub(super) fn demands(&self, robot: &Robot) -> Vec<(f64, Stencil, usize)> {
        let mut demands = Vec::new();
        for (hull, (_, limits)) in self.hulls().iter().zip(robot.limits.rates()) {
            for stencil in hull {
                let shares = limits.iter().enumerate().map(|(joint, limit)| {
                    (stencil.apply(&self.points, self.dof, joint).abs() / limit, joint)
                });
                let most = shares.max_by(|a, b| a.0.total_cmp(&b.0));
                demands.extend(
                    most.map(|(share, joint)| {
                        (share.powf(1.0 / (stencil.count - 1) as f64), *stencil, joint)
                    }),
                );
            }
        }
        demands
    }

    /// The least `seconds` at which the hulls keep the rate limits; never zero.
    pub(super) fn least_seconds(&self, robot: &Robot) -> f64 {
        self.demands(robot).iter().fold(1e-3, |most, demand| demand.0.max(most))
    }

    /// The same motion with a new run-in and run-out, each long enough to stop in.
    pub(super) fn with_ramps(&self, robot: &Robot) -> Result<Self, String> {
        let ends = [0.0, 1.0].map(|end| {
            let [position, velocity, acceleration] = [0, 1, 2].map(|order| self.at(end, order));
            let needed = |joint: usize| {
                let (speed, jerk) = (velocity[joint].abs(), robot.limits.jerk[joint]);
                EASING * speed / robot.limits.acceleration[joint]
                    + 3.0 * (speed / jerk).sqrt()
                    + 4.0 * acceleration[joint].abs() / jerk
            };
            let seconds = (0..self.dof).map(needed).fold(SHORTEST_RAMP, f64::max);
            // A run-in is a run-out, played backwards.
            let outward: Vec<_> = velocity.iter().map(|rate| (2.0 * end - 1.0) * rate).collect();
            let seconds = EASING * braking_seconds(robot, &position, &outward, seconds / EASING);
            (seconds / self.seconds, position, velocity)
        });
        let (before, after) =
            (subdivide(&[-ends[0].0, 0.0], RAMP_PIECES), subdivide(&[1.0, 1.0 + ends[1].0], RAMP_PIECES));
        let joints = |progress: f64| {
            let beyond = progress - progress.clamp(0.0, 1.0);
            if beyond == 0.0 {
                return self.at(progress, 0);
            }
            let (ramp, position, velocity) = &ends[usize::from(beyond > 0.0)];
            // The speed falls as a smooth step.
            let share = beyond.abs() / ramp;
            let lead = self.seconds * beyond * (1.0 - share * share + share.powi(3) / 2.0);
            position.iter().zip(velocity).map(|(position, velocity)| position + lead * velocity).collect()
        };
        let mut on_path = self.breaks().to_vec();
        on_path.retain(|progress| (0.0..=1.0).contains(progress));
        let breaks = [&before[..RAMP_PIECES], &on_path, &after[1..]].concat();
        Ok(Self {
            seconds: self.seconds,
            history: self.history.clone(),
            ..Self::fit(self.dof, &breaks, joints)?
        })
    }

    /// Moves the control points into range, to rest at the ends of ramps, and through `entry` at progress 0.
    pub(super) fn tidy(&mut self, robot: &Robot, entry: Option<&[f64]>) {
        let (dof, rows) = (self.dof, self.rows());
        self.points.chunks_exact_mut(dof).for_each(|row| robot.limits.bounds().clip(row));
        if self.has_ramps() {
            for (from, to) in [(2, 1), (2, 0), (rows - 3, rows - 2), (rows - 3, rows - 1)] {
                self.points.copy_within(from * dof..(from + 1) * dof, to * dof);
            }
        }
        let stencil = self.stencil(0.0, 0);
        for (joint, wanted) in entry.into_iter().flatten().enumerate() {
            let miss =
                (wanted - stencil.apply(&self.points, dof, joint)) / dot(&stencil.weights, &stencil.weights);
            for (weight, row) in stencil.weights.iter().zip(stencil.first..) {
                self.points[row * dof + joint] += weight * miss;
            }
        }
    }

    /// Against time from 0, with the times at which the path begins and ends.
    pub(super) fn timed(&self) -> Result<(BSpline, [f64; 2]), curves::Error> {
        let time = |progress: f64| (progress - self.knots[0]) * self.seconds;
        let knots = self.knots.iter().copied().map(time).collect();
        Ok((BSpline::new(SPAN - 1, knots, self.dof, self.points.clone())?, [0.0, 1.0].map(time)))
    }
}
