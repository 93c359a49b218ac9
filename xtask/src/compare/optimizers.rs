//! The optimizers that can be compared. To add one, add an entry.

use argmin::solver::gradientdescent::SteepestDescent;
use argmin::solver::linesearch::MoreThuenteLineSearch;
use argmin::solver::quasinewton::LBFGS;
use cma_es::{CmaEs, CmaEsSettings};
use diffusion_opt::{Diffusion, DiffusionSettings, Mppi, MppiSettings};
use fgrad::Descent;
use lm_lbfgs::{Lbfgs, LbfgsSettings, LineSearch, Lm, LmSettings, Sqp};
use planner::TrajectoryProblem;
use problem::{Error, Objective};

use super::adapter::through_adapter;
use super::trial::{Budget, Method};
use crate::scenarios::without_preconditioner;

pub struct Optimizer {
    pub name: &'static str,
    pub about: &'static str,
    pub method: Method,
}

pub const OPTIMIZERS: &[Optimizer] = &[
    Optimizer {
        name: "none",
        about: "leaves the first guess as it is",
        method: Method::Plain(|problem, x, _| {
            problem.cost(x);
            Ok(())
        }),
    },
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
        name: "diffusion",
        about: "its schedule is spread over the budget",
        method: Method::Plain(|problem, x, Budget { evaluations, seed }| {
            let settings = DiffusionSettings { samples: [64; 2], seed, ..DiffusionSettings::default() };
            let steps = evaluations.div_ceil(settings.samples[0] as u64) as usize;
            Diffusion::new(DiffusionSettings { steps, ..settings }).minimize(problem, x).map(drop)
        }),
    },
    Optimizer {
        name: "cma-es",
        about: "restarts with twice the population until the budget is spent",
        method: Method::Plain(|problem, x, Budget { evaluations, seed }| {
            let settings =
                CmaEsSettings { restarts: 9, max_evaluations: evaluations, seed, ..CmaEsSettings::default() };
            CmaEs::new(settings).minimize(problem, x, evaluations).map(drop)
        }),
    },
    Optimizer {
        name: "fgrad",
        about: "steepest descent under the preconditioner",
        method: Method::Plain(|problem, x, budget| {
            Descent::default().minimize(problem, x, budget.evaluations).map(drop)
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
