//! Counting evaluations, so that optimizers can be compared at equal effort.

use problem::{Bounds, Constrained, Entry, LeastSquares, Objective};

/// An evaluation that was better than all before it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Improvement {
    /// Its number, from 1.
    pub evaluations: u64,
    /// Its cost.
    pub cost: f64,
}

/// A problem that counts the points it is asked about, with or without derivatives.
///
/// Past its budget it evaluates nothing, and every cost and residual is NaN.
#[derive(Clone, Debug)]
pub struct Counted<P> {
    problem: P,
    budget: u64,
    evaluations: u64,
    strays: u64,
    history: Vec<Improvement>,
    violation: fn(&mut P, &[f64]) -> f64,
    tolerance: f64,
}

impl<P> Counted<P> {
    /// Allows `budget` evaluations of `problem`.
    pub fn new(problem: P, budget: u64) -> Self {
        Self {
            problem,
            budget,
            evaluations: 0,
            strays: 0,
            history: Vec::new(),
            violation: |_, _| 0.0,
            tolerance: 0.0,
        }
    }

    /// Lets into the history only points whose [`violation`] is at most `tolerance`.
    pub fn feasible_only(self, tolerance: f64) -> Self
    where
        P: Constrained,
    {
        Self { violation, tolerance, ..self }
    }

    /// How many points were evaluated.
    pub fn evaluations(&self) -> u64 {
        self.evaluations
    }

    /// How many of them were outside the bounds, or not finite. These are not in the history.
    pub fn strays(&self) -> u64 {
        self.strays
    }

    /// The best cost so far, each time it fell.
    pub fn history(&self) -> &[Improvement] {
        &self.history
    }

    /// Evaluates, if the budget allows. `inside` says whether `x` keeps to the bounds.
    fn spend(&mut self, x: &[f64], inside: bool, evaluate: impl FnOnce(&mut P) -> f64) -> Option<f64> {
        if self.evaluations == self.budget {
            return None;
        }
        self.evaluations += 1;
        self.strays += u64::from(!inside);
        // Constraints come first, so that the problem's metric belongs to the evaluation.
        let counts = inside && (self.violation)(&mut self.problem, x) <= self.tolerance;
        let cost = evaluate(&mut self.problem);
        if counts && cost.is_finite() && self.history.last().is_none_or(|best| cost < best.cost) {
            self.history.push(Improvement { evaluations: self.evaluations, cost });
        }
        Some(cost)
    }
}

pub(crate) fn is_inside(bounds: Option<Bounds<'_>>, x: &[f64]) -> bool {
    x.iter().enumerate().all(|(index, value)| {
        let (lower, upper) = Bounds::range(bounds, index);
        value.is_finite() && (lower..=upper).contains(value)
    })
}

/// The most by which `x` breaks a constraint; infinite if one is undefined.
pub fn violation<P: Constrained + ?Sized>(problem: &mut P, x: &[f64]) -> f64 {
    let equalities = problem.equality_count();
    let mut values = vec![0.0; equalities + problem.inequality_count()];
    problem.constraints(x, &mut values, &mut Vec::new());
    crate::differences::worst(
        values.iter().enumerate().map(|(row, &value)| if row < equalities { value.abs() } else { value }),
    )
}

impl<P: Objective> Objective for Counted<P> {
    fn dimension(&self) -> usize {
        self.problem.dimension()
    }
    fn evaluate(&mut self, x: &[f64], gradient: &mut [f64]) -> f64 {
        let inside = is_inside(self.problem.bounds(), x);
        self.spend(x, inside, |problem| problem.evaluate(x, gradient)).unwrap_or(f64::NAN)
    }
    fn bounds(&self) -> Option<Bounds<'_>> {
        self.problem.bounds()
    }
    fn cost(&mut self, x: &[f64]) -> f64 {
        let inside = is_inside(self.problem.bounds(), x);
        self.spend(x, inside, |problem| problem.cost(x)).unwrap_or(f64::NAN)
    }
    fn costs_and_violations(&mut self, points: &[f64], costs: &mut [f64], violations: &mut [f64]) {
        let points = points.chunks_exact(self.dimension().max(1));
        for ((x, cost), violation) in points.zip(costs.chunks_mut(1)).zip(violations.chunks_mut(1)) {
            (cost[0], violation[0]) = (f64::NAN, 0.0);
            self.spend(x, is_inside(self.problem.bounds(), x), |problem| {
                problem.costs_and_violations(x, cost, violation);
                // An infeasible point stays out of the history.
                if violation[0] <= 0.0 { cost[0] } else { f64::NAN }
            });
        }
    }
    fn centre_noise(&mut self, mean: &[f64]) {
        self.problem.centre_noise(mean);
    }
    fn precondition(&mut self, vector: &mut [f64]) -> bool {
        self.problem.precondition(vector)
    }
    fn shape_noise(&mut self, noise: &mut [f64]) {
        self.problem.shape_noise(noise);
    }
}

impl<P: LeastSquares> LeastSquares for Counted<P> {
    fn dimension(&self) -> usize {
        self.problem.dimension()
    }
    fn residual_count(&self) -> usize {
        self.problem.residual_count()
    }
    fn evaluate(&mut self, x: &[f64], residuals: &mut [f64], jacobian: &mut [f64]) {
        let cost = self.spend(x, is_inside(self.problem.bounds(), x), |problem| {
            problem.evaluate(x, residuals, jacobian);
            residuals.iter().map(|residual| 0.5 * residual * residual).sum()
        });
        if cost.is_none() {
            residuals.fill(f64::NAN);
        }
    }
    fn bounds(&self) -> Option<Bounds<'_>> {
        self.problem.bounds()
    }
}

/// Constraints are not counted apart from the cost at the same point.
impl<P: Constrained> Constrained for Counted<P> {
    fn equality_count(&self) -> usize {
        self.problem.equality_count()
    }
    fn inequality_count(&self) -> usize {
        self.problem.inequality_count()
    }
    fn constraints(&mut self, x: &[f64], values: &mut [f64], jacobian: &mut Vec<Entry>) {
        self.problem.constraints(x, values, jacobian);
    }
    fn hessian(&mut self, x: &[f64], multipliers: &[f64], upper: &mut Vec<Entry>) -> bool {
        self.problem.hessian(x, multipliers, upper)
    }
}
