//! The linear model of the residuals and its damped step, for one point or for lanes.

use lanes::Ordered;
use problem::Error;

use super::cholesky::solve_damped;
use crate::MAX_MATRIX_BYTES;
use crate::elementwise::{clip, dot, finite_or_zero, freedom, replace};

/// The part of the predicted fall that a step must deliver.
const LEAST_GAIN: f64 = 1e-4;

/// How the damping λ of Levenberg-Marquardt changes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Damping {
    /// Where it starts.
    pub initial: f64,
    /// What divides it after a good step, and multiplies it after a bad one; above 1.
    pub factor: f64,
    /// Its floor, which keeps the equations regular.
    pub least: f64,
    /// Its ceiling. A step that fails there is the last.
    pub greatest: f64,
}

impl Damping {
    pub(crate) fn check(&self) -> Result<(), Error> {
        let Self { initial, factor, least, greatest } = *self;
        Error::check_positive("damping.least", least)?;
        Error::check_positive("damping.greatest", greatest)?;
        Error::check_setting(
            "damping.factor",
            factor,
            "finite and above 1",
            factor > 1.0 && factor.is_finite(),
        )?;
        let within = (least..=greatest).contains(&initial);
        Error::check_setting("damping.initial", initial, "between the least and the greatest", within)
    }

    #[inline(always)]
    pub(crate) fn after<R: Ordered>(&self, damping: R, accepted: R::Mask) -> R {
        let token = damping.token();
        let factor = R::select(accepted, R::splat(token, self.factor.recip()), R::splat(token, self.factor));
        clip(damping * factor, R::splat(token, self.least), R::splat(token, self.greatest))
    }
}

/// A point, with its residuals and Jacobian.
#[derive(Clone, Debug, Default)]
pub(crate) struct Sample<T> {
    pub x: Vec<T>,
    pub residuals: Vec<T>,
    pub jacobian: Vec<T>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Model<T> {
    pub trial: Sample<T>,
    pub lower: Vec<T>,
    pub upper: Vec<T>,
    /// At the current point. The held variables' slopes are zero, here and in `matrix`.
    gradient: Vec<T>,
    residuals: Vec<T>,
    /// The Jacobian or its transpose, whichever has fewer rows.
    matrix: Vec<T>,
    factor: Vec<T>,
    solution: Vec<T>,
    trial_gradient: Vec<T>,
}

/// How many residuals and variables there are. Where these are constants, the loops unroll.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shape {
    pub rows: usize,
    pub columns: usize,
}

/// A step that was placed in the trial point.
pub(crate) struct Proposal<R> {
    /// The fall in cost that the model predicts.
    pub predicted: R,
    /// The largest change of a variable.
    pub size: R,
}

impl<R: Ordered> Proposal<R> {
    /// The cost that the trial must be below.
    #[inline(always)]
    pub fn cost_to_beat(&self, cost: R) -> R {
        let token = cost.token();
        cost - R::splat(token, LEAST_GAIN) * self.predicted.max(R::splat(token, 0.0))
    }
}

impl<T: Copy + Default> Model<T> {
    /// Sizes the buffers, and puts the trial point at `x`. The bounds are left to the caller.
    pub fn reset(&mut self, x: &[T], rows: usize) -> Result<(), Error> {
        let columns = x.len();
        Error::check_size("residuals", rows, usize::MAX)?;
        let limit = MAX_MATRIX_BYTES / size_of::<T>();
        Error::check_size("entries of the Jacobian", rows.saturating_mul(columns), limit)?;
        let size = rows.min(columns);
        x.clone_into(&mut self.trial.x);
        for (buffer, length) in [
            (&mut self.trial.residuals, rows),
            (&mut self.trial.jacobian, rows * columns),
            (&mut self.lower, columns),
            (&mut self.upper, columns),
            (&mut self.gradient, columns),
            (&mut self.trial_gradient, columns),
            (&mut self.residuals, rows),
            (&mut self.matrix, rows * columns),
            (&mut self.factor, size * size),
            (&mut self.solution, size),
        ] {
            buffer.resize(length, T::default());
        }
        Ok(())
    }

    /// All that one iteration leaves for the next.
    pub fn kept(&mut self) -> impl Iterator<Item = &mut T> {
        self.gradient.iter_mut().chain(&mut self.residuals).chain(&mut self.matrix)
    }

    /// Puts the trial point at `length` times the damped step from `x`, within the bounds.
    #[inline(always)]
    pub fn propose<R: Ordered<Stored = T>>(
        &mut self,
        shape: Shape,
        x: &[T],
        damping: R,
        length: R,
    ) -> Proposal<R> {
        let (token, Shape { rows, columns }) = (damping.token(), shape);
        let (x, trial, gradient) = (&x[..columns], &mut self.trial.x[..columns], &self.gradient[..columns]);
        let (lower, upper) = (&self.lower[..columns], &self.upper[..columns]);
        let matrix = &self.matrix[..rows * columns];
        if rows < columns {
            // (JᵀJ + λI)⁻¹Jᵀ = Jᵀ(JJᵀ + λI)⁻¹, which is the smaller system.
            let solution = &mut self.solution[..rows];
            solution.copy_from_slice(&self.residuals[..rows]);
            solve_damped(matrix, columns, damping, &mut self.factor, solution);
            multiply_transposed::<R>(token, matrix, solution, trial);
        } else {
            trial.copy_from_slice(gradient);
            solve_damped(matrix, rows, damping, &mut self.factor, trial);
        }
        let (mut predicted, mut size) = (R::splat(token, 0.0), R::splat(token, 0.0));
        for j in 0..columns {
            let from = R::load(token, &x[j]);
            let to = from - finite_or_zero(length * R::load(token, &trial[j]));
            let to = clip(to, R::load(token, &lower[j]), R::load(token, &upper[j]));
            trial[j] = to.store();
            let step = to - from;
            predicted = step.mul_add(damping * step - R::load(token, &gradient[j]), predicted);
            size = size.max(step.abs());
        }
        Proposal { predicted: predicted * R::splat(token, 0.5), size }
    }

    /// The cost of the trial point, once evaluated: infinite unless it and its gradient are finite.
    #[inline(always)]
    pub fn trial_cost<R: Ordered<Stored = T>>(&mut self, token: R::Token, shape: Shape) -> R {
        let (residuals, gradient) =
            (&self.trial.residuals[..shape.rows], &mut self.trial_gradient[..shape.columns]);
        multiply_transposed::<R>(token, &self.trial.jacobian, residuals, gradient);
        let cost = dot::<R>(token, residuals, residuals) * R::splat(token, 0.5);
        let mut total = cost;
        for slope in gradient {
            total = total + R::load(token, slope).abs();
        }
        let infinity = R::splat(token, f64::INFINITY);
        R::select(total.less(infinity), cost, infinity)
    }

    /// Where `accepted`, moves `x` to the trial point and takes its model. Returns the largest slope
    /// of a free variable.
    #[inline(always)]
    pub fn accept<R: Ordered<Stored = T>>(
        &mut self,
        token: R::Token,
        shape: Shape,
        x: &mut [T],
        accepted: R::Mask,
    ) -> R {
        let Shape { rows, columns } = shape;
        let (jacobian, matrix) = (&self.trial.jacobian[..rows * columns], &mut self.matrix[..rows * columns]);
        let (row_stride, column_stride) = if rows < columns { (columns, 1) } else { (1, rows) };
        let mut steepest = R::splat(token, 0.0);
        for j in 0..columns {
            let (to, slope) = (R::load(token, &self.trial.x[j]), R::load(token, &self.trial_gradient[j]));
            let free = freedom(to, slope, R::load(token, &self.lower[j]), R::load(token, &self.upper[j]));
            replace(accepted, &mut x[j], to);
            steepest = steepest.max(replace(accepted, &mut self.gradient[j], slope * free).abs());
            for i in 0..rows {
                let entry = R::load(token, &jacobian[i * columns + j]) * free;
                replace(accepted, &mut matrix[i * row_stride + j * column_stride], entry);
            }
        }
        for (kept, residual) in self.residuals[..rows].iter_mut().zip(&self.trial.residuals[..rows]) {
            replace(accepted, kept, R::load(token, residual));
        }
        steepest
    }
}

/// `product` = `matrix`ᵀ `vector`.
#[inline(always)]
fn multiply_transposed<R: Ordered>(
    token: R::Token,
    matrix: &[R::Stored],
    vector: &[R::Stored],
    product: &mut [R::Stored],
) {
    let columns = product.len();
    let matrix = &matrix[..vector.len() * columns];
    for (j, product) in product.iter_mut().enumerate() {
        let mut sum = R::splat(token, 0.0);
        for (i, weight) in vector.iter().enumerate() {
            sum = R::load(token, &matrix[i * columns + j]).mul_add(R::load(token, weight), sum);
        }
        *product = sum.store();
    }
}
