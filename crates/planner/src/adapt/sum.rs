//! A sum of squares over a cubic's control points, with its gradient and its Fisher matrix.

use curves::Band;

use crate::stencil::{DEGREE, SPAN, Stencil};

/// Each square is the log-likelihood of a Gaussian, so the Fisher matrix of them all is 2ΣJᵀWJ.
pub(super) struct Sum {
    pub(super) dof: usize,
    pub(super) cost: f64,
    /// By every control point, the fixed ones included.
    pub(super) gradient: Vec<f64>,
    pub(super) metric: Band,
    /// How the next coupled residual depends on each joint of four control points.
    pub(super) slopes: Vec<f64>,
}

impl Sum {
    pub(super) fn new(rows: usize, dof: usize) -> Self {
        let metric = Band::zeros(rows * dof, SPAN * dof);
        Self { dof, cost: 0.0, gradient: vec![0.0; rows * dof], metric, slopes: vec![0.0; SPAN * dof] }
    }

    pub(super) fn clear(&mut self) {
        self.cost = 0.0;
        self.gradient.fill(0.0);
        self.metric.reset(0.0);
    }

    /// Adds to the gradient, for a cost that has this slope by one joint's value at a stencil.
    #[inline(always)]
    pub(super) fn pull(&mut self, stencil: &Stencil, joint: usize, slope: f64) {
        for (row, weight) in (stencil.first..).zip(stencil.weights) {
            self.gradient[row * self.dof + joint] += slope * weight;
        }
    }

    /// Adds `weight` times the square of a residual that moves with one joint's value at a stencil.
    #[inline(always)]
    pub(super) fn square(&mut self, stencil: &Stencil, joint: usize, residual: f64, weight: f64) {
        self.cost += weight * residual * residual;
        self.pull(stencil, joint, 2.0 * weight * residual);
        self.metric.add_outer(stencil.first * self.dof + joint, self.dof, &stencil.weights, 2.0 * weight);
    }

    /// The same, for a residual that moves with one variable.
    #[inline(always)]
    pub(super) fn square_of_one(&mut self, index: usize, residual: f64, weight: f64) {
        self.cost += weight * residual * residual;
        self.gradient[index] += 2.0 * weight * residual;
        self.metric.row(index)[0] += 2.0 * weight;
    }

    /// The same, for one that moves by `slopes` with the control points from `first` on.
    #[inline(always)]
    pub(super) fn coupled_square(&mut self, first: usize, residual: f64, weight: f64) {
        self.cost += weight * residual * residual;
        let (first, factor) = (first * self.dof, 2.0 * weight);
        for (index, slope) in self.slopes.iter().enumerate() {
            self.gradient[first + index] += factor * residual * slope;
            let entries = self.metric.row(first + index).iter_mut().zip(&self.slopes[index..]);
            entries.for_each(|(entry, other)| *entry += factor * slope * other);
        }
    }
}

/// The distinct knots of a cubic.
pub(super) fn breaks(knots: &[f64]) -> &[f64] {
    &knots[DEGREE..knots.len() - DEGREE]
}

/// Each distinct knot, with the half of its two pieces that is nearer to it.
pub(super) fn trapezoids(knots: &[f64]) -> impl Iterator<Item = (f64, f64)> {
    knots[DEGREE - 1..=knots.len() - DEGREE].windows(3).map(|near| (near[1], (near[2] - near[0]) / 2.0))
}
