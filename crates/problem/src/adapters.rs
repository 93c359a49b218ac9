//! Closures and argmin's problems as objectives, and objectives as argmin's problems.

use std::cell::RefCell;

use argmin::core::{CostFunction, Gradient};

use crate::{Bounds, Error, Objective};

/// The [`Objective`] that [`from_fn`] and [`from_argmin`] make.
#[derive(Clone, Debug)]
pub struct Function<F> {
    dimension: usize,
    evaluate: F,
    bounds: Option<(Vec<f64>, Vec<f64>)>,
}

/// An objective from a closure that returns the cost and overwrites the gradient.
pub fn from_fn<F: FnMut(&[f64], &mut [f64]) -> f64>(dimension: usize, evaluate: F) -> Function<F> {
    Function { dimension, evaluate, bounds: None }
}

/// An objective from an argmin problem. Its cost is NaN wherever the problem returns an error, or a
/// gradient of the wrong length.
pub fn from_argmin<P>(dimension: usize, problem: P) -> Function<impl FnMut(&[f64], &mut [f64]) -> f64>
where
    P: CostFunction<Param = Vec<f64>, Output = f64> + Gradient<Param = Vec<f64>, Gradient = Vec<f64>>,
{
    let mut point = Vec::new();
    from_fn(dimension, move |x, gradient| {
        x.clone_into(&mut point);
        match (problem.cost(&point), problem.gradient(&point)) {
            (Ok(cost), Ok(slopes)) if slopes.len() == gradient.len() => {
                gradient.copy_from_slice(&slopes);
                cost
            }
            _ => f64::NAN,
        }
    })
}

impl<F> Function<F> {
    /// Keeps the variables in a box.
    pub fn with_bounds(self, lower: impl Into<Vec<f64>>, upper: impl Into<Vec<f64>>) -> Self {
        Self { bounds: Some((lower.into(), upper.into())), ..self }
    }
}

impl<F: FnMut(&[f64], &mut [f64]) -> f64> Objective for Function<F> {
    fn dimension(&self) -> usize {
        self.dimension
    }
    fn evaluate(&mut self, x: &[f64], gradient: &mut [f64]) -> f64 {
        (self.evaluate)(x, gradient)
    }
    fn bounds(&self) -> Option<Bounds<'_>> {
        self.bounds.as_ref().map(|(lower, upper)| Bounds { lower, upper })
    }
}

/// An [`Objective`] as a problem for argmin's own solvers, which do not see its bounds.
#[derive(Debug)]
pub struct ToArgmin<P>(RefCell<P>);

impl<P: Objective> ToArgmin<P> {
    /// Wraps `objective`. Pass `&mut objective` to keep it.
    pub fn new(objective: P) -> Self {
        Self(RefCell::new(objective))
    }

    fn check(&self, x: &[f64]) -> Result<(), Error> {
        Error::check_length("point", x.len(), self.0.borrow().dimension())
    }
}

impl<P: Objective> CostFunction for ToArgmin<P> {
    type Param = Vec<f64>;
    type Output = f64;

    fn cost(&self, x: &Vec<f64>) -> Result<f64, argmin::core::Error> {
        self.check(x)?;
        Ok(self.0.borrow_mut().cost(x))
    }
}

impl<P: Objective> Gradient for ToArgmin<P> {
    type Param = Vec<f64>;
    type Gradient = Vec<f64>;

    fn gradient(&self, x: &Vec<f64>) -> Result<Vec<f64>, argmin::core::Error> {
        self.check(x)?;
        let mut gradient = vec![0.0; x.len()];
        self.0.borrow_mut().evaluate(x, &mut gradient);
        Ok(gradient)
    }
}
