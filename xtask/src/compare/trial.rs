//! One run of an optimizer on a problem, with its evaluations counted.

use problem::{Bounds, Constrained, Entry, Error, LeastSquares, Objective, SumOfSquares};
use testbed::{Counted, Improvement};

use crate::timing::timed_once;

/// What a run is given besides its problem.
#[derive(Clone, Copy)]
pub struct Budget {
    /// Past this many, every cost is NaN.
    pub evaluations: u64,
    pub seed: u64,
}

type Ending = Result<(), Error>;

/// An optimizer, by what it needs of a problem. It overwrites the starting point with its result.
#[derive(Clone, Copy)]
pub enum Method {
    Squares(fn(&mut dyn LeastSquares, &mut [f64], Budget) -> Ending),
    Plain(fn(&mut dyn Objective, &mut [f64], Budget) -> Ending),
    Constrained(fn(&mut dyn Constrained, &mut [f64], Budget) -> Ending),
}

/// A problem, by what it offers. Every optimizer that takes it sees the same cost.
pub enum Form<'a> {
    Squares(&'a mut dyn LeastSquares),
    Plain(&'a mut dyn Objective),
    /// With the most by which a point of the history may break a constraint.
    Constrained(&'a mut dyn Constrained, f64),
}

pub struct Trial {
    pub x: Vec<f64>,
    /// By the problem's own test of `x`.
    pub solved: bool,
    pub history: Vec<Improvement>,
    pub evaluations: u64,
    pub seconds: f64,
    pub error: Option<Error>,
}

impl Trial {
    /// None if the method cannot take the problem. The result is not yet judged.
    pub fn run(method: Method, form: Form, x: Vec<f64>, budget: Budget) -> Option<Self> {
        let most = budget.evaluations;
        match (method, form) {
            (Method::Squares(solve), Form::Squares(problem)) => {
                Some(Self::record(Counted::new(problem, most), x, |problem, x| solve(problem, x, budget)))
            }
            (Method::Plain(solve), Form::Plain(problem)) => {
                Some(Self::record(Counted::new(problem, most), x, |problem, x| solve(problem, x, budget)))
            }
            (Method::Constrained(solve), Form::Constrained(problem, tolerance)) => {
                let counted = Counted::new(problem, most).feasible_only(tolerance);
                Some(Self::record(counted, x, |problem, x| solve(problem, x, budget)))
            }
            (_, Form::Squares(problem)) => {
                Self::run(method, Form::Plain(&mut SumOfSquares::new(problem)), x, budget)
            }
            (Method::Constrained(_), Form::Plain(problem)) => {
                Self::run(method, Form::Constrained(&mut Unconstrained(problem), 0.0), x, budget)
            }
            _ => None,
        }
    }

    fn record<P>(
        mut counted: Counted<P>,
        mut x: Vec<f64>,
        solve: impl FnOnce(&mut Counted<P>, &mut [f64]) -> Ending,
    ) -> Self {
        let (seconds, error) = timed_once(|| solve(&mut counted, &mut x).err());
        Self {
            x,
            solved: false,
            history: counted.history().to_vec(),
            evaluations: counted.evaluations(),
            seconds,
            error,
        }
    }
}

struct Unconstrained<'a>(&'a mut dyn Objective);

impl Objective for Unconstrained<'_> {
    fn dimension(&self) -> usize {
        self.0.dimension()
    }
    fn evaluate(&mut self, x: &[f64], gradient: &mut [f64]) -> f64 {
        self.0.evaluate(x, gradient)
    }
    fn bounds(&self) -> Option<Bounds<'_>> {
        self.0.bounds()
    }
}

impl Constrained for Unconstrained<'_> {
    fn equality_count(&self) -> usize {
        0
    }
    fn inequality_count(&self) -> usize {
        0
    }
    fn constraints(&mut self, _: &[f64], _: &mut [f64], _: &mut Vec<Entry>) {}
}
