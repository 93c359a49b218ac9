//! The convex program of one SQP step, and a primal-dual interior-point method for it.
//!
//! The variables are a change in each control point, and the relative change in the duration. A
//! constraint touches four neighbouring control points, so an iteration is one banded factorisation
//! with one border. Every constraint may be broken at a price, so there is always a solution.

use crate::joints::dot;
use curves::Band;
use lanes::dispatch;

const MOST_ITERATIONS: usize = 50;
/// The price of breaking a constraint by one unit. Multipliers sum to about 1, since costs are relative.
pub(crate) const PRICE: f64 = 10.0;
/// The share of the way to a bound that a step may go.
const BOUNDARY: f64 = 0.995;

/// `value + slopes · step + by_time × time`, where the slopes are for variables `stride` apart.
#[derive(Clone, Copy)]
pub(crate) struct Row {
    first: usize,
    stride: usize,
    slopes: [usize; 2],
    pub(crate) by_time: f64,
    pub(crate) value: f64,
}

/// Minimises `time + ½ Σ squares² + ½ damping |step|²`, or the same with the time held.
#[derive(Default)]
pub(crate) struct Program {
    slopes: Vec<f64>,
    pub(crate) squares: Vec<Row>,
    /// Each is at most 0, and has its price.
    pub(crate) bounds: Vec<(Row, f64)>,
    /// Vectors that are at most 1 long. Their rows have a stride of 1, and the same variables.
    pub(crate) balls: Vec<[Row; 3]>,
}

pub(crate) struct Solution {
    pub(crate) step: Vec<f64>,
    pub(crate) time: f64,
    /// Each ball's multiplier, and its vector after the step.
    pub(crate) balls: Vec<(f64, [f64; 3])>,
}

/// One constraint: `value + slack − excess = 0`, with a multiplier between 0 and its price.
#[derive(Clone, Copy, Default)]
struct Dual {
    price: f64,
    multiplier: f64,
    slack: f64,
    excess: f64,
    /// The multiplier's Newton step is `weight × (the value's change + shift)`.
    weight: f64,
    shift: f64,
    /// The steps of the multiplier, the slack and the excess.
    steps: [f64; 3],
}

impl Dual {
    fn new(value: f64, price: f64, barrier: f64) -> Self {
        let slack = value.abs().max(0.2);
        let multiplier = (barrier / slack.min(1.0)).min(price / 2.0);
        Self { price, multiplier, slack, excess: barrier / price, ..Self::default() }
    }

    /// Returns the multiplier that a step which leaves the value unchanged would have.
    #[inline(always)]
    fn prepare(&mut self, value: f64, barrier: f64) -> f64 {
        let (low, high) = (1.0 / self.multiplier, 1.0 / (self.price - self.multiplier));
        self.weight = 1.0 / (self.slack * low + self.excess * high);
        self.shift = value + barrier * (low - high);
        self.multiplier + self.weight * self.shift
    }

    /// Finds the steps, and raises `crowding` to the primal and dual steps' greatest shares of their room.
    #[inline(always)]
    fn direct(&mut self, change: f64, barrier: f64, crowding: &mut [f64; 2]) {
        let (low, high) = (1.0 / self.multiplier, 1.0 / (self.price - self.multiplier));
        let step = self.weight * (change + self.shift);
        let slack = (barrier - self.slack * step) * low - self.slack;
        let excess = (barrier + self.excess * step) * high - self.excess;
        self.steps = [step, slack, excess];
        for (most, share) in
            [(0, -slack / self.slack), (0, -excess / self.excess), (1, -step * low), (1, step * high)]
        {
            if share > crowding[most] {
                crowding[most] = share;
            }
        }
    }
}

impl Program {
    pub(crate) fn row(
        &mut self,
        first: usize,
        stride: usize,
        value: f64,
        slopes: impl IntoIterator<Item = f64>,
    ) -> Row {
        let start = self.slopes.len();
        self.slopes.extend(slopes);
        Row { first, stride, slopes: [start, self.slopes.len()], by_time: 0.0, value }
    }

    #[inline(always)]
    fn slopes(&self, row: &Row) -> &[f64] {
        &self.slopes[row.slopes[0]..row.slopes[1]]
    }

    /// Each variable that a row depends on, with its slope.
    pub(crate) fn entries(&self, row: &Row) -> impl Iterator<Item = (usize, f64)> {
        (row.first..).step_by(row.stride).zip(self.slopes(row).iter().copied())
    }

    /// The time comes last in `step`.
    #[inline(always)]
    fn change(&self, row: &Row, step: &[f64]) -> f64 {
        let slopes = self.slopes(row).iter().enumerate();
        slopes.map(|(index, slope)| slope * step[row.first + index * row.stride]).sum::<f64>()
            + row.by_time * step[step.len() - 1]
    }

    #[inline(always)]
    fn add(&self, row: &Row, factor: f64, sum: &mut [f64]) {
        for (index, slope) in self.slopes(row).iter().enumerate() {
            sum[row.first + index * row.stride] += factor * slope;
        }
        sum[sum.len() - 1] += factor * row.by_time;
    }

    /// Adds Jᵀ(`plain` I + `along` v vᵀ)J for a ball whose vector is v.
    #[inline(always)]
    fn add_ball(&self, ball: &[Row; 3], vector: [f64; 3], [plain, along]: [f64; 2], band: &mut Band) {
        let [x, y, z] = [self.slopes(&ball[0]), self.slopes(&ball[1]), self.slopes(&ball[2])];
        for index in 0..x.len() {
            let radial = along * (x[index] * vector[0] + y[index] * vector[1] + z[index] * vector[2]);
            let a = plain * x[index] + radial * vector[0];
            let b = plain * y[index] + radial * vector[1];
            let c = plain * z[index] + radial * vector[2];
            let slopes = x[index..].iter().zip(&y[index..]).zip(&z[index..]);
            for (entry, ((x, y), z)) in band.row(ball[0].first + index).iter_mut().zip(slopes) {
                *entry += a * x + b * y + c * z;
            }
        }
    }

    /// Adds the outer products of the squares' slopes, and of the others' times a weight each.
    pub(crate) fn add_metric(&self, bounds: f64, balls: f64, band: &mut Band) {
        let squares = self.squares.iter().map(|row| (row, 1.0));
        for (row, weight) in squares.chain(self.bounds.iter().map(|(row, _)| (row, bounds))) {
            band.add_outer(row.first, row.stride, self.slopes(row), weight);
        }
        self.balls.iter().for_each(|ball| self.add_ball(ball, [0.0; 3], [balls, 0.0], band));
    }

    /// Solves it for `size` variables besides the time, to within about `precision` of the least cost.
    pub(crate) fn solve(
        &self,
        size: usize,
        width: usize,
        damping: f64,
        holds_time: bool,
        precision: f64,
    ) -> Solution {
        dispatch!(_ => self.iterate(size, width, damping, holds_time, precision))
    }

    #[inline(always)]
    fn iterate(&self, size: usize, width: usize, damping: f64, holds_time: bool, precision: f64) -> Solution {
        let count = (self.bounds.len() + self.balls.len()) as f64;
        let level = |vector: &[f64; 3]| (dot(vector, vector) - 1.0) / 2.0;
        let mut barrier = 1.0 / count;
        let mut values: Vec<_> = self.bounds.iter().map(|(row, _)| row.value).collect();
        let mut vectors: Vec<_> = self.balls.iter().map(|ball| ball.map(|row| row.value)).collect();
        let mut duals: Vec<_> =
            self.bounds.iter().map(|(row, price)| Dual::new(row.value, *price, barrier)).collect();
        duals.extend(vectors.iter().map(|vector| Dual::new(level(vector), PRICE, barrier)));
        let (mut changes, mut turns) = (values.clone(), vectors.clone());
        let [mut x, mut step, mut border] = [0; 3].map(|_| vec![0.0; size + 1]);
        let mut band = Band::zeros(size, width);
        for _ in 0..MOST_ITERATIONS {
            band.reset(damping);
            border.fill(0.0);
            step.iter_mut().zip(&x).for_each(|(step, x)| *step = -damping * x);
            step[size] = -1.0;
            for row in &self.squares {
                band.add_outer(row.first, row.stride, self.slopes(row), 1.0);
                self.add(row, -row.value - self.change(row, &x), &mut step);
            }
            let (of_bounds, of_balls) = duals.split_at_mut(values.len());
            for (((row, _), dual), &value) in self.bounds.iter().zip(&mut *of_bounds).zip(&values) {
                self.add(row, -dual.prepare(value, barrier), &mut step);
                band.add_outer(row.first, row.stride, self.slopes(row), dual.weight);
                if row.by_time != 0.0 {
                    self.add(row, dual.weight * row.by_time, &mut border);
                }
            }
            for ((ball, dual), vector) in self.balls.iter().zip(&mut *of_balls).zip(&vectors) {
                let pull = dual.prepare(level(vector), barrier);
                ball.iter().zip(vector).for_each(|(row, part)| self.add(row, -pull * part, &mut step));
                self.add_ball(ball, *vector, [dual.multiplier, dual.weight], &mut band);
            }

            band.factor();
            band.forward(&mut step[..size]);
            band.forward(&mut border[..size]);
            let pivot = (border[size] - dot(&border[..size], &border[..size])).max(1e-12 * border[size]);
            let time =
                if holds_time { 0.0 } else { (step[size] - dot(&border[..size], &step[..size])) / pivot };
            step.iter_mut().zip(&border).for_each(|(step, border)| *step -= time * border);
            band.backward(&mut step[..size]);
            step[size] = time;
            if !dot(&step, &step).is_finite() {
                break;
            }

            let mut crowding = [BOUNDARY; 2];
            for (((row, _), dual), change) in self.bounds.iter().zip(&mut *of_bounds).zip(&mut changes) {
                *change = self.change(row, &step);
                dual.direct(*change, barrier, &mut crowding);
            }
            for (((ball, dual), vector), turn) in
                self.balls.iter().zip(&mut *of_balls).zip(&vectors).zip(&mut turns)
            {
                *turn = ball.map(|row| self.change(&row, &step));
                dual.direct(dot(vector, turn), barrier, &mut crowding);
                // Newton's step does not see a ball's curvature, so it may go only about a radius.
                crowding[0] = crowding[0].max((dot(turn, turn) / (1.0 + dot(vector, vector))).sqrt());
            }
            let [primal, dual_share] = crowding.map(|crowding| BOUNDARY / crowding);
            let moved = x.iter_mut().zip(&step).chain(values.iter_mut().zip(&changes));
            for (value, change) in
                moved.chain(vectors.as_flattened_mut().iter_mut().zip(turns.as_flattened()))
            {
                *value += primal * change;
            }
            let (mut gap, mut residual) = (0.0, 0.0_f64);
            for (dual, value) in duals.iter_mut().zip(values.iter().copied().chain(vectors.iter().map(level)))
            {
                dual.multiplier += dual_share * dual.steps[0];
                dual.slack += primal * dual.steps[1];
                dual.excess += primal * dual.steps[2];
                gap += dual.multiplier * dual.slack + (dual.price - dual.multiplier) * dual.excess;
                residual = residual.max(value - dual.excess);
            }
            if gap < precision && residual < 5e-4 {
                break;
            }
            let centring = (1.0 - primal.min(dual_share)).powi(2).clamp(0.1, 0.5);
            barrier = (centring * gap).max(0.2 * precision) / (2.0 * count);
        }
        let time = x.pop().unwrap_or_default();
        let multipliers = duals[values.len()..].iter().map(|dual| dual.multiplier);
        Solution { step: x, time, balls: multipliers.zip(vectors).collect() }
    }
}
