//! Nonlinear constraints.

use crate::Objective;

/// One number of a sparse matrix. Entries come in any order, and those at one place add up.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub struct Entry {
    pub row: usize,
    pub column: usize,
    pub value: f64,
}

/// An objective under equalities `c(x) = 0` and inequalities `c(x) ≤ 0`, numbered in that order.
pub trait Constrained: Objective {
    /// How many equalities there are.
    fn equality_count(&self) -> usize;

    /// How many inequalities there are.
    fn inequality_count(&self) -> usize;

    /// Overwrites `values`, and appends their derivatives to the empty `jacobian`, a row for each.
    fn constraints(&mut self, x: &[f64], values: &mut [f64], jacobian: &mut Vec<Entry>);

    /// Appends to the empty `upper` the upper triangle of a positive semidefinite estimate of the
    /// Hessian of `cost + multipliers · c`. Returns false if there is none.
    fn hessian(&mut self, _x: &[f64], _multipliers: &[f64], _upper: &mut Vec<Entry>) -> bool {
        false
    }
}

impl<T: Constrained + ?Sized> Constrained for &mut T {
    fn equality_count(&self) -> usize {
        (**self).equality_count()
    }
    fn inequality_count(&self) -> usize {
        (**self).inequality_count()
    }
    fn constraints(&mut self, x: &[f64], values: &mut [f64], jacobian: &mut Vec<Entry>) {
        (**self).constraints(x, values, jacobian);
    }
    fn hessian(&mut self, x: &[f64], multipliers: &[f64], upper: &mut Vec<Entry>) -> bool {
        (**self).hessian(x, multipliers, upper)
    }
}
