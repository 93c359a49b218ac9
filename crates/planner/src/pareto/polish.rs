//! Local search for the timing that is best by one weighted sum of time, energy and jerk.
//!
//! At the deadline, each search gives the best timing that it has met.

use lm_lbfgs::{Lbfgs, LbfgsSettings};
use problem::Objective;

use super::gauge::Gauge;
use super::guess::{Ranges, Timing};
use super::slopes::{Measure, STRIDE};
use crate::deadline::Deadline;
use crate::quadratic::Program;

/// How much slower than the limits allow the balanced timing is looked for.
pub(super) const LEISURE: f64 = 1.1;
/// Time and jerk are in balance at any pace with these weights, since jerk falls with its fifth power.
pub(super) const BALANCE: [f64; 3] = [1.0, 0.0, 0.2];
/// The weights of the fastest timing.
pub(super) const TIME: [f64; 3] = [1.0, 0.0, 0.0];

const SMOOTH_ITERATIONS: u64 = 60;
const MOST_STEPS: usize = 30;
/// The most that the logarithm of a span's time moves in a step: at first, and ever.
const FIRST_RADIUS: f64 = 0.1;
const MOST_RADIUS: f64 = 0.25;
/// A span's radius grows while it keeps its direction, and shrinks when it turns back.
const GROWTH: f64 = 1.25;
const SHRINKAGE: f64 = 0.5;
/// The share of time by which a step may break a limit at first, and how that falls with each step.
const FIRST_EXCESS: f64 = 0.1;
const EXCESS_DECAY: f64 = 0.85;
/// The weight of a step's roughness at first, and how it rises with each step that is cut back.
const FIRST_STIFFNESS: f64 = 0.3;
const STIFFENING: f64 = 3.0;
/// The share of time by which limits are aimed short, so that the result needs no slowing.
const AIM: f64 = 3e-5;
/// The change in the relative cost, and the excess, that count as none.
const SETTLED: f64 = 3e-5;
/// Of breaking a limit, and a bound. Multipliers sum to about 1, since costs are relative.
const PRICES: [f64; 2] = [3.0, 30.0];
/// A slope below this is left off the ends of a constraint's row.
const SLIGHT_SLOPE: f64 = 1e-3;

/// L-BFGS with penalties, for a sum whose best is seldom on a limit.
pub(super) fn smoothly(
    gauge: &mut Gauge,
    ranges: &Ranges,
    weights: [f64; 3],
    start: &[f64],
    deadline: &Deadline,
) -> Timing {
    let _span = tracing::info_span!("polish smoothly").entered();
    let settings =
        LbfgsSettings { max_step: 0.5, progress_tolerance: 1e-4, history: 16, ..LbfgsSettings::default() };
    let (mut measure, mut timing) =
        (Measure::new(gauge, ranges, weights, start, true, deadline), start.to_vec());
    // After an error the timing is as it was, and whatever is wrong with it is found when it is scored.
    let _ = Lbfgs::new(settings).minimize(&mut measure, &mut timing, SMOOTH_ITERATIONS);
    timing
}

/// Sequential quadratic programming, for a sum whose best is on the limits.
///
/// A step is kept unless it breaks a limit by much, and each span has a radius of its own. A stricter verdict
/// on a whole step would let the worst span of a long motion hold back all the others.
pub(super) fn onto_limits(
    gauge: &mut Gauge,
    ranges: &Ranges,
    weights: [f64; 3],
    start: &[f64],
    deadline: &Deadline,
) -> Timing {
    let _span = tracing::info_span!("polish onto limits").entered();
    let (mut measure, mut timing) =
        (Measure::new(gauge, ranges, weights, start, false, deadline), start.to_vec());
    let [mut gradient, mut last_step, mut radii] =
        [0.0, 0.0, FIRST_RADIUS].map(|value| vec![value; start.len()]);
    let (mut best, mut last_cost) = ((f64::INFINITY, timing.clone()), f64::INFINITY);
    let (mut last_excess, mut tolerated, mut stiffness) = (f64::INFINITY, FIRST_EXCESS, FIRST_STIFFNESS);
    for _ in 0..MOST_STEPS {
        let cost = measure.evaluate(&timing, &mut gradient);
        let excess = measure.constraints.iter().fold(0.0, |most: f64, constraint| most.max(constraint.value));
        // The excess counts double, since a bound on time may forbid slowing.
        if cost * (1.0 + 2.0 * excess) < best.0 {
            best = (cost * (1.0 + 2.0 * excess), timing.clone());
        }
        if !cost.is_finite() || excess == 0.0 && (cost - last_cost).abs() < SETTLED {
            break;
        }
        tolerated *= EXCESS_DECAY;
        if excess > tolerated.max(last_excess) {
            let reach = SHRINKAGE * last_step.iter().fold(0.0, |most: f64, step| most.max(step.abs()));
            for ((value, step), radius) in timing.iter_mut().zip(&mut last_step).zip(&mut radii) {
                *value -= (1.0 - SHRINKAGE) * *step;
                (*step, *radius) = (SHRINKAGE * *step, radius.min(reach));
            }
            stiffness *= STIFFENING;
            continue;
        }
        let reach = |span: usize| {
            [
                (ranges.lower[span] - timing[span]).max(-radii[span]),
                (ranges.upper[span] - timing[span]).min(radii[span]),
            ]
        };
        let step =
            best_step(&measure, &gradient, &(0..start.len()).map(reach).collect::<Vec<_>>(), stiffness);
        for (span, (step, last)) in step.iter().zip(&last_step).enumerate() {
            timing[span] += step;
            radii[span] = (radii[span] * if step * last < 0.0 { SHRINKAGE } else { GROWTH }).min(MOST_RADIUS);
        }
        (last_step, last_cost, last_excess) = (step, cost, excess);
    }
    best.1
}

/// Solves the quadratic program, in which each span's step is between the two ends of its `reach`.
fn best_step(measure: &Measure, gradient: &[f64], reach: &[[f64; 2]], stiffness: f64) -> Vec<f64> {
    let (mut program, width) = (Program::default(), STRIDE.min(reach.len()));
    for (span, (cost, &[down, up])) in measure.span_costs().into_iter().zip(reach).enumerate() {
        // A span's cost is about in proportion to the exponential of its variable, and so is its own curvature.
        let root = cost.max(1e-9).sqrt();
        let [square, low, high] = [(gradient[span] / root, root), (down, -1.0), (-up, 1.0)]
            .map(|(value, slope)| program.row(span, 1, value, [slope]));
        program.squares.push(square);
        program.bounds.extend([(low, PRICES[1]), (high, PRICES[1])]);
    }
    for (first, slopes) in measure.roughness(stiffness) {
        let row = program.row(first, 1, 0.0, slopes);
        program.squares.push(row);
    }
    for constraint in &measure.constraints {
        let (slopes, value) = (&constraint.slopes[..width], constraint.value + AIM);
        let rises = slopes
            .iter()
            .zip(&reach[constraint.first..])
            .map(|(slope, [down, up])| (slope * down).max(slope * up));
        let counts = |slope: &f64| slope.abs() > SLIGHT_SLOPE;
        if let (Some(from), Some(to)) = (slopes.iter().position(counts), slopes.iter().rposition(counts))
            && value + rises.sum::<f64>() > 0.0
        {
            let row = program.row(constraint.first + from, 1, value, slopes[from..=to].iter().copied());
            program.bounds.push((row, PRICES[0]));
        }
    }
    let steps = program.solve(reach.len(), width, 0.0, true, SETTLED / 3.0).step;
    steps.into_iter().zip(reach).map(|(step, &[down, up])| step.max(down).min(up)).collect()
}
