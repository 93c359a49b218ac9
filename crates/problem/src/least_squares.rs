//! Sums of squares.

use crate::{Bounds, Objective};

/// Residuals `r` whose cost is ½‖r‖².
pub trait LeastSquares {
    /// How many variables there are.
    fn dimension(&self) -> usize;

    /// How many residuals there are.
    fn residual_count(&self) -> usize;

    /// Overwrites all of `residuals` and of `jacobian`, which has one row after another, a row for
    /// each residual.
    fn evaluate(&mut self, x: &[f64], residuals: &mut [f64], jacobian: &mut [f64]);

    /// The box that holds every point a solver may try.
    fn bounds(&self) -> Option<Bounds<'_>> {
        None
    }
}

impl<T: LeastSquares + ?Sized> LeastSquares for &mut T {
    fn dimension(&self) -> usize {
        (**self).dimension()
    }
    fn residual_count(&self) -> usize {
        (**self).residual_count()
    }
    fn evaluate(&mut self, x: &[f64], residuals: &mut [f64], jacobian: &mut [f64]) {
        (**self).evaluate(x, residuals, jacobian);
    }
    fn bounds(&self) -> Option<Bounds<'_>> {
        (**self).bounds()
    }
}

/// A [`LeastSquares`] problem as the [`Objective`] ½‖r‖².
#[derive(Clone, Debug)]
pub struct SumOfSquares<P> {
    problem: P,
    residuals: Vec<f64>,
    jacobian: Vec<f64>,
}

impl<P: LeastSquares> SumOfSquares<P> {
    /// Wraps `problem`.
    pub fn new(problem: P) -> Self {
        let rows = problem.residual_count();
        Self { residuals: vec![0.0; rows], jacobian: vec![0.0; rows * problem.dimension()], problem }
    }
}

impl<P: LeastSquares> Objective for SumOfSquares<P> {
    fn dimension(&self) -> usize {
        self.problem.dimension()
    }

    fn evaluate(&mut self, x: &[f64], gradient: &mut [f64]) -> f64 {
        self.problem.evaluate(x, &mut self.residuals, &mut self.jacobian);
        gradient.fill(0.0);
        for (row, residual) in self.jacobian.chunks_exact(x.len().max(1)).zip(&self.residuals) {
            for (sum, slope) in gradient.iter_mut().zip(row) {
                *sum += slope * residual;
            }
        }
        0.5 * self.residuals.iter().map(|residual| residual * residual).sum::<f64>()
    }

    fn bounds(&self) -> Option<Bounds<'_>> {
        self.problem.bounds()
    }
}
