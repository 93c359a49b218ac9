//! Derivatives against central differences.
//!
//! Each function moves every variable by ±`step` times its size (at least 1), and returns the worst
//! error: relative where the derivative's size is above 1, and infinite if anything is undefined.

use problem::{Constrained, LeastSquares, Objective};

/// The worst error of the gradient at `x`, against differences of the [`cost`](Objective::cost).
///
/// A `step` of 1e-6 suits `f64` costs, and 1e-3 those computed in `f32`. Errors are relative where
/// the derivative's size is above 1.
pub fn gradient_error<P: Objective + ?Sized>(problem: &mut P, x: &[f64], step: f64) -> f64 {
    let mut gradient = vec![f64::NAN; x.len()];
    problem.evaluate(x, &mut gradient);
    compare(&gradient, x, step, |x| vec![problem.cost(x)])
}

/// As [`gradient_error`], for the Jacobian of residuals.
pub fn jacobian_error<P: LeastSquares + ?Sized>(problem: &mut P, x: &[f64], step: f64) -> f64 {
    let rows = problem.residual_count();
    let mut evaluate = |x: &[f64]| {
        let (mut residuals, mut jacobian) = (vec![f64::NAN; rows], vec![f64::NAN; rows * x.len()]);
        problem.evaluate(x, &mut residuals, &mut jacobian);
        (residuals, jacobian)
    };
    compare(&evaluate(x).1, x, step, |x| evaluate(x).0)
}

/// As [`gradient_error`], for the Jacobian of constraints.
pub fn constraint_error<P: Constrained + ?Sized>(problem: &mut P, x: &[f64], step: f64) -> f64 {
    let rows = problem.equality_count() + problem.inequality_count();
    let mut evaluate = |x: &[f64]| {
        let (mut values, mut entries) = (vec![f64::NAN; rows], Vec::new());
        problem.constraints(x, &mut values, &mut entries);
        (values, entries)
    };
    let mut jacobian = vec![0.0; rows * x.len()];
    for entry in evaluate(x).1 {
        if entry.row >= rows || entry.column >= x.len() {
            return f64::INFINITY;
        }
        jacobian[entry.row * x.len() + entry.column] += entry.value;
    }
    compare(&jacobian, x, step, |x| evaluate(x).0)
}

fn compare(jacobian: &[f64], x: &[f64], step: f64, mut values: impl FnMut(&[f64]) -> Vec<f64>) -> f64 {
    worst((0..x.len()).map(|column| {
        let step = step * x[column].abs().max(1.0);
        let [above, below] = [step, -step].map(|offset| {
            let mut moved = x.to_vec();
            moved[column] += offset;
            values(&moved)
        });
        worst(above.iter().zip(below).enumerate().map(|(row, (above, below))| {
            let slope = (above - below) / (2.0 * step);
            (jacobian[row * x.len() + column] - slope).abs() / slope.abs().max(1.0)
        }))
    }))
}

/// The greatest, and at least 0. NaN counts as infinite.
pub(crate) fn worst(errors: impl Iterator<Item = f64>) -> f64 {
    errors.fold(0.0, |worst, error| if error.is_nan() { f64::INFINITY } else { worst.max(error) })
}
