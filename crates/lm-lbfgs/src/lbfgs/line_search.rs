//! Finding a step that lowers the cost enough, along a direction bent by the bounds.

use lanes::{Ordered, dispatch};
use problem::{Objective, Outcome};

use super::walk::Walk;

/// The part of the predicted fall that a step must deliver (Armijo's condition).
pub(crate) const SUFFICIENT: f64 = 1e-4;
/// The most lengths that one search tries.
const MAX_TRIALS: usize = 40;

/// What to multiply a failed step by: the minimum of the parabola through what it showed, kept
/// between a tenth and a half.
#[inline(always)]
pub(crate) fn shortening<R: Ordered>(predicted: R, fall: R) -> R {
    let (least, half) = (R::splat(fall.token(), 0.1), R::splat(fall.token(), 0.5));
    let fraction = half * predicted / (predicted - fall);
    R::select(least.less(fraction), fraction.min(half), least)
}

/// One search. After it succeeds, the walk's trial point is the one evaluated last.
pub(super) struct Search<'a, P> {
    pub problem: &'a mut P,
    pub walk: &'a mut Walk,
    pub outcome: &'a mut Outcome,
    /// How fast the cost falls with length, if no bound is in the way.
    pub slope: f64,
    /// A fall that could not be told from rounding.
    pub noise: f64,
}

/// A step that was accepted.
pub(super) struct Found {
    pub length: f64,
    pub predicted: f64,
    pub cost: f64,
}

/// The buffers of a batch of steps.
#[derive(Clone, Debug, Default)]
pub(super) struct Batch {
    points: Vec<f64>,
    costs: Vec<f64>,
}

impl Batch {
    pub fn reset(&mut self, count: usize, dimension: usize) {
        self.points.resize(count * dimension, 0.0);
        self.costs.resize(count, 0.0);
    }
}

impl<P: Objective> Search<'_, P> {
    /// Tries `length`, then shorter steps.
    pub fn backtrack(&mut self, mut length: f64) -> Option<Found> {
        for _ in 0..MAX_TRIALS {
            if length * self.slope <= self.noise {
                break;
            }
            let predicted = place_trial(self.walk, length);
            if !(predicted > 0.0 && predicted.is_finite()) {
                // The bounds have bent the step uphill.
                length *= 0.5;
                continue;
            }
            let cost = self.problem.evaluate(&self.walk.trial, &mut self.walk.trial_gradient);
            self.outcome.evaluations += 1;
            let fall = self.outcome.cost - cost;
            if fall >= SUFFICIENT * predicted && cost.is_finite() && trial_is_defined(self.walk) {
                return Some(Found { length, predicted, cost });
            }
            length *= shortening(predicted, fall);
        }
        None
    }

    /// Costs `longest`, its half, its quarter and so on together, and backtracks from the best; or
    /// from below them all, if none is a gain.
    pub fn try_batch(&mut self, batch: &mut Batch, longest: f64) -> Option<Found> {
        let mut length = longest;
        for point in batch.points.chunks_exact_mut(self.walk.x.len()) {
            let is_finite = place_trial(self.walk, length).is_finite();
            point.copy_from_slice(if is_finite { &self.walk.trial } else { &self.walk.x });
            length *= 0.5;
        }
        self.problem.costs(&batch.points, &mut batch.costs);
        self.outcome.evaluations += batch.costs.len() as u64;
        let mut least = self.outcome.cost;
        for (halvings, &cost) in (0..).zip(&batch.costs) {
            if cost < least && cost.is_finite() {
                (least, length) = (cost, longest * 0.5f64.powi(halvings));
            }
        }
        self.backtrack(length)
    }
}

fn place_trial(walk: &mut Walk, length: f64) -> f64 {
    dispatch!(simd => walk.place_trial(simd, length))
}

pub(super) fn trial_is_defined(walk: &Walk) -> bool {
    dispatch!(simd => walk.trial_is_defined(simd))
}
