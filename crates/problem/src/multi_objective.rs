//! Several costs to minimise at once.

use crate::Bounds;

/// Objectives that compete, over a finite box, with constraints that need not be smooth.
pub trait MultiObjective {
    /// The box to search. Its length is the number of variables, and its bounds must be finite.
    fn bounds(&self) -> Bounds<'_>;

    /// How many objectives there are.
    fn objective_count(&self) -> usize;

    /// Overwrites all of `objectives`, and returns how far `x` breaks the constraints. A point is
    /// feasible where that is not above zero and all its objectives are finite.
    ///
    /// It may repair `x` in place. The objectives and the violation are then those of the repaired
    /// point, which the solver keeps as it is, even outside the bounds.
    fn evaluate(&mut self, x: &mut [f64], objectives: &mut [f64]) -> f64;

    /// Evaluates several points, which lie one after another, as do their objectives. Override it to
    /// use SIMD lanes or threads.
    fn evaluate_batch(&mut self, points: &mut [f64], objectives: &mut [f64], violations: &mut [f64]) {
        let points = points.chunks_exact_mut(self.bounds().lower.len().max(1));
        let objectives = objectives.chunks_exact_mut(self.objective_count().max(1));
        for ((x, objectives), violation) in points.zip(objectives).zip(violations) {
            *violation = self.evaluate(x, objectives);
        }
    }
}

impl<T: MultiObjective + ?Sized> MultiObjective for &mut T {
    fn bounds(&self) -> Bounds<'_> {
        (**self).bounds()
    }
    fn objective_count(&self) -> usize {
        (**self).objective_count()
    }
    fn evaluate(&mut self, x: &mut [f64], objectives: &mut [f64]) -> f64 {
        (**self).evaluate(x, objectives)
    }
    fn evaluate_batch(&mut self, points: &mut [f64], objectives: &mut [f64], violations: &mut [f64]) {
        (**self).evaluate_batch(points, objectives, violations);
    }
}
