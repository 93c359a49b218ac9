//! argmin's own solvers, held to the terms of a comparison.

use std::cell::Cell;

use argmin::core::{CostFunction, Executor, Gradient, IterState, Solver};
use problem::{Bounds, Error, Objective, ToArgmin};

use super::trial::Budget;

/// argmin's line search has no limit on its iterations, and only an error is sure to end it.
pub struct Abortable<'a> {
    problem: ToArgmin<&'a mut dyn Objective>,
    calls_left: Cell<u64>,
}

impl CostFunction for Abortable<'_> {
    type Param = Vec<f64>;
    type Output = f64;

    fn cost(&self, x: &Vec<f64>) -> anyhow::Result<f64> {
        anyhow::ensure!(self.calls_left.get() > 0, "the budget is spent");
        self.calls_left.update(|count| count - 1);
        self.problem.cost(x)
    }
}

impl Gradient for Abortable<'_> {
    type Param = Vec<f64>;
    type Gradient = Vec<f64>;

    fn gradient(&self, x: &Vec<f64>) -> anyhow::Result<Vec<f64>> {
        self.problem.gradient(x)
    }
}

type ArgminState = IterState<Vec<f64>, Vec<f64>, (), (), (), f64>;

/// Runs one of argmin's own solvers, and leaves in `x` its best point within the bounds.
///
/// They ask for a point's cost and gradient apart, which here counts as one evaluation.
pub fn through_adapter<S>(
    solver: S,
    problem: &mut dyn Objective,
    x: &mut [f64],
    budget: Budget,
) -> Result<(), Error>
where
    S: for<'a> Solver<Abortable<'a>, ArgminState>,
{
    Bounds::admit(problem.bounds(), problem.dimension(), x)?;
    let start = x.to_vec();
    let (mut last, mut slopes, mut cost, mut best) =
        (Vec::new(), vec![0.0; x.len()], f64::NAN, f64::INFINITY);
    let mut remembering = problem::from_fn(x.len(), |point, gradient| {
        if point != last {
            point.clone_into(&mut last);
            slopes.fill(f64::NAN);
            cost = problem.evaluate(point, &mut slopes);
            let in_range = |(index, value)| {
                let (lower, upper) = Bounds::range(problem.bounds(), index);
                (lower..=upper).contains(value)
            };
            if cost < best && point.iter().enumerate().all(in_range) {
                best = cost;
                x.copy_from_slice(point);
            }
        }
        gradient.copy_from_slice(&slopes);
        cost
    });
    // Each line search asks again about the point that it starts from.
    let calls_left = Cell::new(budget.evaluations.saturating_mul(4));
    // Convergence and the end of the budget both show as errors.
    let _ = Executor::new(Abortable { problem: ToArgmin::new(&mut remembering), calls_left }, solver)
        .configure(|state| state.param(start).max_iters(budget.evaluations))
        .ctrlc(false)
        .run();
    Ok(())
}
