//! A cost to minimise.

use std::cell::Cell;

use crate::Bounds;

/// A cost and its gradient. Where the cost is undefined, return NaN or infinity: solvers retreat.
pub trait Objective {
    /// How many variables there are. Every point and gradient has this length.
    fn dimension(&self) -> usize;

    /// Returns the cost at `x`, and overwrites all of `gradient`.
    fn evaluate(&mut self, x: &[f64], gradient: &mut [f64]) -> f64;

    /// The box that holds every point a solver may try.
    fn bounds(&self) -> Option<Bounds<'_>> {
        None
    }

    /// The cost alone. Override it where the gradient takes work.
    fn cost(&mut self, x: &[f64]) -> f64 {
        thread_local!(static UNWANTED: Cell<Vec<f64>> = const { Cell::new(Vec::new()) });
        let mut gradient = UNWANTED.take();
        gradient.resize(x.len(), 0.0);
        let cost = self.evaluate(x, &mut gradient);
        UNWANTED.set(gradient);
        cost
    }

    /// The cost of each of several points, which lie one after another in `points`.
    fn costs(&mut self, points: &[f64], costs: &mut [f64]) {
        for (x, cost) in points.chunks_exact(self.dimension().max(1)).zip(costs) {
            *cost = self.cost(x);
        }
    }

    /// As [`costs`](Self::costs), with how far each point breaks constraints that need not be smooth.
    /// A point is feasible where that is not above zero. Only solvers that say so read it.
    fn costs_and_violations(&mut self, points: &[f64], costs: &mut [f64], violations: &mut [f64]) {
        self.costs(points, costs);
        violations.fill(0.0);
    }

    /// Multiplies `vector` by a positive definite estimate of the inverse Hessian, at the point last
    /// given to [`evaluate`](Self::evaluate). Returns false, with `vector` untouched, if there is none.
    fn precondition(&mut self, _vector: &mut [f64]) -> bool {
        false
    }

    /// Maps independent standard normal numbers, linearly, to a perturbation that suits the problem:
    /// a smooth one for a trajectory, say.
    fn shape_noise(&mut self, _noise: &mut [f64]) {}

    /// Tells it the point that the next noise will be added to, for a shape that depends on the place.
    fn centre_noise(&mut self, _mean: &[f64]) {}
}

impl<T: Objective + ?Sized> Objective for &mut T {
    fn dimension(&self) -> usize {
        (**self).dimension()
    }
    fn evaluate(&mut self, x: &[f64], gradient: &mut [f64]) -> f64 {
        (**self).evaluate(x, gradient)
    }
    fn bounds(&self) -> Option<Bounds<'_>> {
        (**self).bounds()
    }
    fn cost(&mut self, x: &[f64]) -> f64 {
        (**self).cost(x)
    }
    fn costs(&mut self, points: &[f64], costs: &mut [f64]) {
        (**self).costs(points, costs);
    }
    fn costs_and_violations(&mut self, points: &[f64], costs: &mut [f64], violations: &mut [f64]) {
        (**self).costs_and_violations(points, costs, violations);
    }
    fn centre_noise(&mut self, mean: &[f64]) {
        (**self).centre_noise(mean);
    }
    fn precondition(&mut self, vector: &mut [f64]) -> bool {
        (**self).precondition(vector)
    }
    fn shape_noise(&mut self, noise: &mut [f64]) {
        (**self).shape_noise(noise);
    }
}
