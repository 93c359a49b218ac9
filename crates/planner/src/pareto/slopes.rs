//! A weighted sum of time, energy and jerk, and the limits, with their slopes in the spans' times.
//!
//! Slopes come from differences, with a different change in each lane. A span's time matters little to
//! spans that are far from it, so many are changed at once and the work stays linear in their number.

use curves::Band;
use lanes::{WIDE_LANES, WideBlock};
use problem::{Bounds, Objective};

use super::gauge::{Gauge, NEAR_RANGE, Reading};
use super::guess::Ranges;
use crate::deadline::Deadline;

/// Spans this far apart are changed together. With the unchanged timing, they fill four sets of lanes.
pub(super) const STRIDE: usize = 31;
/// Jerk is so sensitive to the times between dense points that a larger change would not be linear.
const DIFFERENCE: f64 = 2e-8;
/// For each joint and slice: velocity, acceleration, jerk, effort and range.
const KINDS: usize = 5;
/// The power of time that each of the first four falls with.
const ORDERS: [f64; 4] = [1.0, 2.0, 3.0, 2.0];
/// A limit that is used less than this is no constraint on a step.
const NEAR_SHARE: f64 = 0.6;
/// A radian of overshoot weighs as much as being too fast by this many times.
const RANGE_WEIGHT: f64 = 10.0;
/// How far inside its range a penalty keeps a joint, where it can.
const RANGE_PAD: f64 = 5e-3;
/// The weight of roughness in the preconditioner.
const STIFFNESS: f64 = 0.2;
/// The weight of a squared excess, for a motion of one span.
const PENALTY: f64 = 30.0;

/// A limit that is near, as the share of time that is lacking for it. It holds at 0 and below.
pub(super) struct Constraint {
    /// The index of its reading, and its kind.
    source: (usize, usize),
    pub(super) value: f64,
    /// In the spans from `first` on.
    pub(super) slopes: [f64; STRIDE],
    pub(super) first: usize,
}

pub(super) struct Measure<'g, 'a> {
    gauge: &'g mut Gauge<'a>,
    ranges: &'g Ranges,
    weights: [f64; 3],
    /// Once it has passed the cost is undefined, so a solver stops where it is.
    deadline: &'g Deadline,
    /// Whether limits are penalties in the cost, and not constraints.
    is_penalised: bool,
    needs_efforts: bool,
    /// From the last evaluation.
    slice_costs: Vec<f64>,
    pub(super) constraints: Vec<Constraint>,
}

fn is_near(reading: &Reading, kind: usize, share: f64) -> bool {
    reading.shares.get(kind).map_or(reading.overshoot[0] > -NEAR_RANGE, |used| used[0] > share)
}

fn excess(reading: &Reading, kind: usize, lane: usize) -> f64 {
    reading
        .shares
        .get(kind)
        .map_or(RANGE_WEIGHT * reading.overshoot[lane], |used| used[lane].ln() / ORDERS[kind])
}

impl<'g, 'a> Measure<'g, 'a> {
    /// The weights are of each objective as a share of what it is at `start`.
    pub(super) fn new(
        gauge: &'g mut Gauge<'a>,
        ranges: &'g Ranges,
        weights: [f64; 3],
        start: &[f64],
        is_penalised: bool,
        deadline: &'g Deadline,
    ) -> Self {
        gauge.load(&[start]);
        let objectives = gauge.score(false)[0].objectives;
        let is_strained = gauge.readings.iter().any(|reading| is_near(reading, 3, NEAR_SHARE));
        Self {
            weights: [0, 1, 2].map(|axis| weights[axis] / objectives[axis].max(1e-100)),
            needs_efforts: weights[1] > 0.0
                || is_strained
                || !is_penalised && gauge.robot.limits.has_effort(),
            slice_costs: vec![0.0; gauge.slices.len()],
            constraints: Vec::new(),
            gauge,
            ranges,
            deadline,
            is_penalised,
        }
    }

    /// Each span's part of the last cost.
    pub(super) fn span_costs(&self) -> Vec<f64> {
        let mut costs = vec![0.0; self.dimension()];
        self.gauge.slices.iter().zip(&self.slice_costs).for_each(|(slice, cost)| costs[slice.span] += cost);
        costs
    }

    /// How much a step changes the jerk, as a share of its mean: rows of slopes in three spans from each
    /// index on, whose squares are to be summed.
    ///
    /// A step is a change of pace, so jerk changes by the speed times the step's second derivative in time.
    /// Between dense points that dwarfs all else, and only smooth steps are of any use.
    pub(super) fn roughness(&self, weight: f64) -> impl Iterator<Item = (usize, [f64; 3])> {
        let (layout, seconds) = (&self.gauge.layout, |span: usize| self.gauge.seconds[span][0]);
        let jerk: f64 = self.gauge.slices.iter().map(|slice| slice.sums[2][0]).sum();
        let speed = move |span| layout.travel(span).map(|way| way * way).sum::<f64>().sqrt() / seconds(span);
        let moving = (0..layout.spans().saturating_sub(2))
            .filter(|&first| !(layout.nodes[first + 1].is_stop || layout.nodes[first + 2].is_stop));
        moving.map(move |first| {
            let [before, after] = [first, first + 1].map(|span| (seconds(span) + seconds(span + 1)) / 2.0);
            let slowest = (first..first + 3).map(speed).fold(f64::INFINITY, f64::min);
            let size = slowest * (2.0 * weight / (jerk * (before + after))).sqrt();
            (first, [size / before, -size / before - size / after, size / after])
        })
    }

    fn slice_cost(&self, slice: usize) -> WideBlock {
        let (sums, dof) = (&self.gauge.slices[slice].sums, self.gauge.robot.dof());
        let mut cost =
            WideBlock::from_fn(|lane| (0..3).map(|axis| self.weights[axis] * sums[axis][lane]).sum());
        for reading in self.gauge.readings[slice * dof..][..dof].iter().filter(|_| self.is_penalised) {
            // The lanes differ by so little that the first speaks for all.
            for kind in (0..KINDS).filter(|&kind| is_near(reading, kind, 0.99)) {
                let pad = if kind < ORDERS.len() { 0.0 } else { RANGE_WEIGHT * RANGE_PAD };
                let penalty = |lane| PENALTY * (excess(reading, kind, lane) + pad).max(0.0).powi(2);
                cost = WideBlock::from_fn(|lane| cost[lane] + penalty(lane) / self.dimension() as f64);
            }
        }
        cost
    }

    /// The first of the spans whose times count for a slice.
    fn window(&self, slice: usize) -> usize {
        self.gauge.slices[slice].span.saturating_sub(STRIDE / 2).min(self.dimension().saturating_sub(STRIDE))
    }

    fn find_constraints(&mut self) {
        for (index, reading) in self.gauge.readings.iter().enumerate() {
            let first = self.window(index / self.gauge.robot.dof());
            let near = (0..KINDS).filter(|&kind| is_near(reading, kind, NEAR_SHARE));
            self.constraints.extend(near.map(|kind| Constraint {
                source: (index, kind),
                value: excess(reading, kind, 0),
                slopes: [0.0; STRIDE],
                first,
            }));
        }
    }
}

impl Objective for Measure<'_, '_> {
    fn dimension(&self) -> usize {
        self.ranges.lower.len()
    }

    fn bounds(&self) -> Option<Bounds<'_>> {
        Some(self.ranges.bounds())
    }

    fn precondition(&mut self, vector: &mut [f64]) -> bool {
        let (mut metric, costs) = (Band::zeros(vector.len(), 3), self.span_costs());
        let (total, seconds) = (costs.iter().sum::<f64>(), &self.gauge.seconds);
        let duration: f64 = seconds.iter().map(|span| span[0]).sum();
        for (span, cost) in costs.iter().enumerate() {
            metric.add_outer(span, 1, &[1.0], cost / total + seconds[span][0] / duration);
        }
        self.roughness(STIFFNESS).for_each(|(first, slopes)| metric.add_outer(first, 1, &slopes, 1.0));
        metric.factor();
        metric.forward(vector);
        metric.backward(vector);
        true
    }

    fn evaluate(&mut self, x: &[f64], gradient: &mut [f64]) -> f64 {
        if self.deadline.has_passed() {
            gradient.fill(f64::NAN);
            return f64::NAN;
        }
        let stride = STRIDE.min(x.len());
        gradient.fill(0.0);
        self.constraints.clear();
        for batch in (0..=stride).step_by(WIDE_LANES) {
            // Each lane but the very first changes the spans that leave one remainder by the stride.
            let remainder =
                |lane: usize| (batch + lane).checked_sub(1).filter(|&remainder| remainder < stride);
            let changes = |first: usize| {
                (0..WIDE_LANES).filter_map(move |lane| {
                    Some((lane, (remainder(lane)? + stride - first % stride) % stride))
                })
            };
            for (span, seconds) in self.gauge.seconds.iter_mut().enumerate() {
                let (plain, changed) = (x[span].exp(), (x[span] + DIFFERENCE).exp());
                *seconds =
                    WideBlock::from_fn(
                        |lane| if remainder(lane) == Some(span % stride) { changed } else { plain },
                    );
            }
            self.gauge.layout.fit(&mut self.gauge.seconds);
            self.gauge.measure_rates();
            if self.needs_efforts {
                self.gauge.measure_efforts(&WideBlock::splat(1.0));
            }
            for slice in 0..self.slice_costs.len() {
                let (first, cost) = (self.window(slice), self.slice_cost(slice));
                if batch == 0 {
                    self.slice_costs[slice] = cost[0];
                }
                for (lane, offset) in changes(first) {
                    gradient[first + offset] += (cost[lane] - self.slice_costs[slice]) / DIFFERENCE;
                }
            }
            if batch == 0 && !self.is_penalised {
                self.find_constraints();
            }
            for Constraint { source: (reading, kind), value, slopes, first } in &mut self.constraints {
                for (lane, offset) in changes(*first) {
                    slopes[offset] =
                        (excess(&self.gauge.readings[*reading], *kind, lane) - *value) / DIFFERENCE;
                }
            }
        }
        self.slice_costs.iter().sum()
    }
}
