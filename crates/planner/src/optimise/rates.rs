//! The cost of rates beyond their limits, on the control points of the spline's derivatives.

use lanes::{Ordered, Real, Simd, WIDE_LANES, Wide, WideBlock};

use super::metric::{Metric, Variables, add_to};
use crate::Limits;
use crate::stencil::DEGREE;

/// The cost of each derivative at its limit for the whole duration. It calms the joints that have time to spare.
pub(super) const SMOOTHING: [f64; DEGREE] = [0.003, 0.01, 0.0];
/// The stiffness that the metric adds to each derivative, which keeps its steps smooth.
pub(super) const DAMPING: [f64; DEGREE] = [0.1, 0.1, 0.01];
/// Within this share of its limit, a rate already has some stiffness, so that steps do not overshoot.
/// It rises to this share of the stiffness beyond the limit.
const KNEE_WIDTH: f64 = 0.3;
const KNEE_HEIGHT: f64 = 0.1;

/// One control point of a derivative, as weights on four of the spline's.
#[derive(Clone, Debug)]
pub(super) struct Rate {
    pub(super) first: usize,
    pub(super) weights: [f64; DEGREE + 1],
    /// From 1 to 3.
    pub(super) order: usize,
    /// The share of the duration that it stands for.
    pub(super) width: f64,
}

#[derive(Clone, Debug)]
pub(super) struct Rates {
    pub(super) rates: Vec<Rate>,
    rows: usize,
    /// For each group of joints and each derivative, one over the limits.
    inverse_limits: Vec<[WideBlock; DEGREE]>,
    /// Each rate's share of its limit, signed, at the last evaluation.
    shares: Vec<WideBlock>,
    /// One over the duration to the power of each order, at the last evaluation.
    time_factors: [f64; DEGREE],
    /// The cost of a share of 2 for the whole duration.
    pub(super) weight: f64,
    /// The share of a limit at which its cost begins.
    pub(super) allowed: f64,
}

/// Puts joint values in blocks, padded with zeros.
pub(super) fn group_block(values: &[f64], group: usize) -> WideBlock {
    WideBlock::from_fn(|lane| values.get(group * WIDE_LANES + lane).copied().unwrap_or(0.0))
}

impl Rates {
    pub(super) fn new(limits: &Limits, knots: &[f64]) -> Self {
        let rows = knots.len() - DEGREE - 1;
        let mut rates = Vec::with_capacity(DEGREE * rows);
        // Entry `i` has the weights of the derivative's control point `i` on the spline's, from `i` on.
        let mut weights = vec![[1.0, 0.0, 0.0, 0.0]; rows];
        for order in 1..=DEGREE {
            for index in 0..rows - order {
                let width = (knots[index + DEGREE + 1] - knots[index + order]) / (DEGREE + 1 - order) as f64;
                let (own, next) = (weights[index], weights[index + 1]);
                weights[index] =
                    std::array::from_fn(|at| (if at > 0 { next[at - 1] } else { 0.0 } - own[at]) / width);
                // The ends fix those that touch no free control point.
                if index + order >= DEGREE && index < rows - DEGREE {
                    rates.push(Rate { first: index, weights: weights[index], order, width });
                }
            }
        }
        let groups = limits.velocity.len().div_ceil(WIDE_LANES);
        let inverse =
            limits.rates().map(|(_, limits)| limits.iter().map(|limit| 1.0 / limit).collect::<Vec<_>>());
        let inverse_limits =
            (0..groups).map(|group| inverse.each_ref().map(|inverse| group_block(inverse, group))).collect();
        let shares = vec![WideBlock::default(); groups * rates.len()];
        Self { rates, rows, inverse_limits, shares, time_factors: [0.0; DEGREE], weight: 0.0, allowed: 1.0 }
    }

    /// One joint's rates at the last evaluation: each with its share of the limit, and that per unit of its weights.
    pub(super) fn of_joint(&self, joint: usize) -> impl Iterator<Item = (&Rate, f64, f64)> {
        let (group, lane) = (joint / WIDE_LANES, joint % WIDE_LANES);
        let limited = move |(rate, _): &(&Rate, _)| self.inverse_limits[group][rate.order - 1][lane] > 0.0;
        self.rates.iter().zip(&self.shares[group * self.rates.len()..]).filter(limited).map(
            move |(rate, shares)| {
                (
                    rate,
                    shares[lane],
                    self.inverse_limits[group][rate.order - 1][lane] * self.time_factors[rate.order - 1],
                )
            },
        )
    }

    /// Returns the cost, and adds its gradient.
    #[inline(always)]
    pub(super) fn evaluate<S: Simd>(&mut self, simd: S, x: &Variables, gradient: &mut Variables) -> f64 {
        let pace = (-x.log_time).exp();
        self.time_factors = [pace, pace * pace, pace * pace * pace];
        let (zero, allowed) = (Wide::splat(simd, 0.0), Wide::broadcast(simd, self.allowed));
        let (mut cost, mut by_time) = (zero, zero);
        for (group, inverse_limits) in self.inverse_limits.iter().enumerate() {
            for (rate, stored) in self.rates.iter().zip(&mut self.shares[group * self.rates.len()..]) {
                let rows = group * self.rows + rate.first..=group * self.rows + rate.first + DEGREE;
                let scale = Wide::load(simd, &inverse_limits[rate.order - 1])
                    * Wide::broadcast(simd, self.time_factors[rate.order - 1]);
                let share = combine(simd, &x.blocks[rows.clone()], &rate.weights) * scale;
                *stored = share.store();
                let (hinge, smooth) = (self.weight * rate.width, SMOOTHING[rate.order - 1] * rate.width);
                let weights = [Wide::broadcast(simd, hinge), Wide::broadcast(simd, smooth)];
                let slope = add_cost(share, allowed, weights, &mut cost);
                by_time =
                    (slope * share).mul_add(Wide::broadcast(simd, -(rate.order as i32 as f64)), by_time);
                spread(&mut gradient.blocks[rows], &rate.weights, slope * scale);
            }
        }
        gradient.log_time += by_time.sum();
        cost.sum()
    }

    /// Adds the Gauss-Newton Hessian at the last evaluation.
    #[inline(always)]
    pub(super) fn stiffen<S: Simd>(&self, simd: S, metric: &mut Metric) {
        let mut corner = Wide::splat(simd, 0.0);
        for (group, inverse_limits) in self.inverse_limits.iter().enumerate() {
            for (rate, share) in self.rates.iter().zip(&self.shares[group * self.rates.len()..]) {
                let (first, share) = (group * self.rows + rate.first, Wide::load(simd, share));
                let always = Wide::broadcast(simd, SMOOTHING[rate.order - 1] + DAMPING[rate.order - 1]);
                let weights = [Wide::broadcast(simd, self.weight), always];
                let stiffness = stiffness(share, Wide::broadcast(simd, self.allowed), weights)
                    * Wide::broadcast(simd, 2.0 * rate.width);
                let scale = Wide::load(simd, &inverse_limits[rate.order - 1])
                    * Wide::broadcast(simd, self.time_factors[rate.order - 1]);
                let by_time = share * Wide::broadcast(simd, -(rate.order as i32 as f64));
                metric.add_band(first, &rate.weights, stiffness * scale * scale);
                spread(
                    &mut metric.border.blocks[first..=first + DEGREE],
                    &rate.weights,
                    stiffness * scale * by_time,
                );
                corner = (stiffness * by_time).mul_add(by_time, corner);
            }
        }
        metric.border.log_time += corner.sum();
    }
}

/// Adds the cost of a signed share of a limit, and returns its slope. The weights are those of the excess
/// over `allowed`, and of the whole share.
#[inline(always)]
pub(super) fn add_cost<R: Ordered>(share: R, allowed: R, [hinge, smooth]: [R; 2], cost: &mut R) -> R {
    let excess = (share.abs() - allowed).max(R::splat(share.token(), 0.0)).copysign(share);
    let (hinge, smooth) = (excess * hinge, share * smooth);
    *cost = hinge.mul_add(excess, smooth.mul_add(share, *cost));
    (hinge + smooth) * R::splat(share.token(), 2.0)
}

/// Half the curvature that the metric gives a share: up to `hinge` near and beyond `allowed`, plus `always`.
#[inline(always)]
pub(super) fn stiffness<R: Ordered>(share: R, allowed: R, [hinge, always]: [R; 2]) -> R {
    let token = share.token();
    let (zero, one, excess) = (R::splat(token, 0.0), R::splat(token, 1.0), share.abs() - allowed);
    let near = excess.mul_add(R::splat(token, 1.0 / KNEE_WIDTH), one).max(zero);
    R::select(excess.less(zero), near * near * R::splat(token, KNEE_HEIGHT), one).mul_add(hinge, always)
}

/// The weighted sum of four control points.
#[inline(always)]
pub(super) fn combine<S: Simd>(simd: S, points: &[WideBlock], weights: &[f64; DEGREE + 1]) -> Wide<S> {
    let mut sum = Wide::splat(simd, 0.0);
    for (point, &weight) in points[..=DEGREE].iter().zip(weights) {
        sum = Wide::load(simd, point).mul_add(Wide::broadcast(simd, weight), sum);
    }
    sum
}

/// The transpose of [`combine`].
#[inline(always)]
pub(super) fn spread<S: Simd>(points: &mut [WideBlock], weights: &[f64; DEGREE + 1], value: Wide<S>) {
    for (point, &weight) in points[..=DEGREE].iter_mut().zip(weights) {
        add_to(point, value, Wide::broadcast(value.token(), weight));
    }
}
