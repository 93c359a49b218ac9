//! The optimizers that can be compared. To add one, add an entry.

use std::cell::Cell;

use argmin::core::{CostFunction, Executor, Gradient, IterState, Solver};
use argmin::solver::gradientdescent::SteepestDescent;
use argmin::solver::linesearch::MoreThuenteLineSearch;
use argmin::solver::quasinewton::LBFGS;
use diffusion_opt::{Mppi, MppiSettings};
use lm_lbfgs::{Lbfgs, LbfgsSettings, LineSearch, Lm, LmSettings, Sqp};
use planner::TrajectoryProblem;
use problem::{Bounds, Error, Objective, ToArgmin};

use super::trial::{Budget, Method};
use crate::scenarios::without_preconditioner;

pub struct Optimizer {
    pub name: &'static str,
    pub about: &'static str,
    pub method: Method,
}

pub const OPTIMIZERS: &[Optimizer] = &[
    Optimizer {
        name: "gradient-descent",
        about: "projected, with Barzilai-Borwein steps",
        method: Method::Plain(|problem, x, budget| {
            let settings = LbfgsSettings { history: 0, ..LbfgsSettings::default() };
            lbfgs(settings, without_preconditioner(problem), x, budget)
        }),
    },
    Optimizer {
        name: "gauss-newton",
        about: "halves steps that fail",
        method: Method::Squares(|problem, x, budget| {
            let settings = LmSettings { gauss_newton: true, ..LmSettings::default() };
            Lm::new(settings).minimize(problem, x, budget.evaluations).map(drop)
        }),
    },
    Optimizer {
        name: "lm",
        about: "Levenberg-Marquardt",
        method: Method::Squares(|problem, x, budget| {
            Lm::default().minimize(problem, x, budget.evaluations).map(drop)
        }),
    },
    Optimizer {
        name: "lbfgs",
        about: "on the problem's preconditioner, if any",
        method: Method::Plain(|problem, x, budget| lbfgs(LbfgsSettings::default(), problem, x, budget)),
    },
    Optimizer {
        name: "lbfgs-textbook",
        about: "with no preconditioner",
        method: Method::Plain(|problem, x, budget| {
            lbfgs(LbfgsSettings::default(), without_preconditioner(problem), x, budget)
        }),
    },
    Optimizer {
        name: "lbfgs-batch",
        about: "tries four step lengths at once",
        method: Method::Plain(|problem, x, budget| {
            let settings = LbfgsSettings { line_search: LineSearch::Batch(4), ..LbfgsSettings::default() };
            lbfgs(settings, problem, x, budget)
        }),
    },
    Optimizer {
        name: "lbfgs-planner",
        about: "with `plan`'s settings for trajectories",
        method: Method::Plain(|problem, x, budget| {
            lbfgs(TrajectoryProblem::lbfgs_settings(), problem, x, budget)
        }),
    },
    Optimizer {
        name: "sqp",
        about: "with a trust region",
        method: Method::Constrained(|problem, x, budget| {
            Sqp::default().minimize(problem, x, budget.evaluations).map(drop)
        }),
    },
    Optimizer {
        name: "mppi",
        about: "its noise falls a thousandfold over the budget",
        method: Method::Plain(|problem, x, Budget { evaluations, seed }| {
            let settings = MppiSettings { seed, ..MppiSettings::default() };
            let iterations = evaluations.div_ceil(settings.samples as u64);
            let noise_decay = 1e-3_f64.powf(1.0 / iterations as f64);
            Mppi::new(MppiSettings { noise_decay, ..settings }).minimize(problem, x, iterations).map(drop)
        }),
    },
    Optimizer {
        name: "argmin-lbfgs",
        about: "argmin's own; blind to bounds",
        method: Method::Plain(|problem, x, budget| {
            let solver = LBFGS::new(MoreThuenteLineSearch::new(), LbfgsSettings::default().history);
            through_adapter(solver, problem, x, budget)
        }),
    },
    Optimizer {
        name: "argmin-steepest-descent",
        about: "argmin's own; blind to bounds",
        method: Method::Plain(|problem, x, budget| {
            through_adapter(SteepestDescent::new(MoreThuenteLineSearch::new()), problem, x, budget)
        }),
    },
];

fn lbfgs(
    settings: LbfgsSettings,
    mut problem: impl Objective,
    x: &mut [f64],
    budget: Budget,
) -> Result<(), Error> {
    Lbfgs::new(settings).minimize(&mut problem, x, budget.evaluations).map(drop)
}

/// argmin's line search has no limit on its iterations, and only an error is sure to end it.
struct Abortable<'a> {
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
fn through_adapter<S>(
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
