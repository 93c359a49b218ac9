//! The current point, a trial point, and the passes over them.

use lanes::{Ordered, Real, Simd, Wide};
use problem::Bounds;

use super::history::Pair;
use super::vector::Vector;
use crate::elementwise::{clip, freedom};

#[derive(Clone, Debug, Default)]
pub(super) struct Walk {
    pub x: Vector,
    pub gradient: Vector,
    /// 0 for a variable that a bound holds, else 1.
    pub free: Vector,
    /// Uphill: steps go against it.
    pub direction: Vector,
    pub trial: Vector,
    pub trial_gradient: Vector,
    lower: Vector,
    upper: Vector,
}

/// What moving to the trial point showed.
pub(super) struct Move {
    /// step · change of gradient.
    pub curvature: f64,
    pub change_squared: f64,
    /// The largest slope of a free variable.
    pub steepest: f64,
}

impl Walk {
    /// Puts both points at `x`.
    pub fn reset(&mut self, x: &[f64], bounds: Option<Bounds<'_>>) {
        let Self { x: current, gradient, free, direction, trial, trial_gradient, lower, upper } = self;
        for vector in [current, gradient, free, direction, trial, trial_gradient, lower, upper] {
            vector.reset(x.len());
        }
        self.x.copy_from_slice(x);
        self.trial.copy_from_slice(x);
        for (index, (lower, upper)) in self.lower.iter_mut().zip(self.upper.iter_mut()).enumerate() {
            (*lower, *upper) = Bounds::range(bounds, index);
        }
    }

    /// Makes the direction the gradient of the free variables.
    #[inline(always)]
    pub fn face_gradient<S: Simd>(&mut self, simd: S) {
        let slopes = self.gradient.chunks().iter().zip(self.free.chunks());
        for (chunk, (slope, free)) in self.direction.chunks_mut().iter_mut().zip(slopes) {
            *chunk = (Wide::from_array(simd, slope) * Wide::from_array(simd, free)).store().0;
        }
    }

    /// Confines the direction to the free variables. Returns its slope and its largest number.
    #[inline(always)]
    pub fn confine<S: Simd>(&mut self, simd: S) -> (f64, f64) {
        let (mut slope, mut largest) = (Wide::splat(simd, 0.0), Wide::splat(simd, 0.0));
        let slopes = self.gradient.chunks().iter().zip(self.free.chunks());
        for (chunk, (gradient, free)) in self.direction.chunks_mut().iter_mut().zip(slopes) {
            let value = Wide::from_array(simd, chunk) * Wide::from_array(simd, free);
            *chunk = value.store().0;
            slope += value * Wide::from_array(simd, gradient);
            largest = largest.max(value.abs());
        }
        (slope.sum(), largest.greatest())
    }

    /// Places the trial point `length` against the direction, within the bounds. Returns the fall in
    /// cost that the gradient predicts.
    #[inline(always)]
    pub fn place_trial<S: Simd>(&mut self, simd: S, length: f64) -> f64 {
        let trial = self.trial.chunks_mut();
        let count = trial.len();
        let (x, gradient) = (&self.x.chunks()[..count], &self.gradient.chunks()[..count]);
        let (lower, upper) = (&self.lower.chunks()[..count], &self.upper.chunks()[..count]);
        let direction = &self.direction.chunks()[..count];
        let (length, mut fall) = (Wide::broadcast(simd, -length), Wide::splat(simd, 0.0));
        for i in 0..count {
            let from = Wide::from_array(simd, &x[i]);
            let to = Wide::from_array(simd, &direction[i]).mul_add(length, from);
            let to = clip(to, Wide::from_array(simd, &lower[i]), Wide::from_array(simd, &upper[i]));
            trial[i] = to.store().0;
            fall += (from - to) * Wide::from_array(simd, &gradient[i]);
        }
        fall.sum()
    }

    /// Whether every number of the trial point's gradient is finite.
    #[inline(always)]
    pub fn trial_is_defined<S: Simd>(&self, simd: S) -> bool {
        let mut sum = Wide::splat(simd, 0.0);
        for chunk in self.trial_gradient.chunks() {
            sum += Wide::from_array(simd, chunk);
        }
        sum.sum().is_finite()
    }

    /// Moves to the trial point, finds its free variables, and records the move in `pair`.
    #[inline(always)]
    pub fn accept<S: Simd>(&mut self, simd: S, pair: &mut Pair) -> Move {
        let free = self.free.chunks_mut();
        let count = free.len();
        let (from, old) = (&self.x.chunks()[..count], &self.gradient.chunks()[..count]);
        let (to, new) = (&self.trial.chunks()[..count], &self.trial_gradient.chunks()[..count]);
        let (lower, upper) = (&self.lower.chunks()[..count], &self.upper.chunks()[..count]);
        let (steps, changes) = (&mut pair.step.chunks_mut()[..count], &mut pair.change.chunks_mut()[..count]);
        let zero = Wide::splat(simd, 0.0);
        let (mut curvature, mut change_squared, mut steepest) = (zero, zero, zero);
        for i in 0..count {
            let (x, slope) = (Wide::from_array(simd, &to[i]), Wide::from_array(simd, &new[i]));
            let step = x - Wide::from_array(simd, &from[i]);
            // Leaving out the variables that were held makes the pair describe the free ones' Hessian.
            let change = (slope - Wide::from_array(simd, &old[i])) * Wide::from_array(simd, &free[i]);
            let is_free =
                freedom(x, slope, Wide::from_array(simd, &lower[i]), Wide::from_array(simd, &upper[i]));
            (steps[i], changes[i], free[i]) = (step.store().0, change.store().0, is_free.store().0);
            curvature += step * change;
            change_squared += change * change;
            steepest = steepest.max(slope.abs() * is_free);
        }
        std::mem::swap(&mut self.x, &mut self.trial);
        std::mem::swap(&mut self.gradient, &mut self.trial_gradient);
        Move {
            curvature: curvature.sum(),
            change_squared: change_squared.sum(),
            steepest: steepest.greatest(),
        }
    }
}
