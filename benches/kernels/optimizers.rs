//! Each optimizer, on a problem so cheap that the time is mostly the optimizer's own.

use cma_es::CmaEs;
use diffusion_opt::Mppi;
use fgrad::{Affine, Descent, Functional, Metric};
use lm_lbfgs::Lbfgs;
use nsga2::Nsga2;
use problem::{Error, Objective, Outcome};

use crate::Group;

const VARIABLES: usize = 20;
const ITERATIONS: u64 = 20;

/// Rosenbrock's valley, which none of them finishes in so few iterations.
fn valley() -> impl Objective {
    problem::from_fn(VARIABLES, |x, gradient| {
        gradient.fill(0.0);
        let term = |index: usize| {
            let (across, along) = (x[index + 1] - x[index] * x[index], 1.0 - x[index]);
            gradient[index] -= 400.0 * across * x[index] + 2.0 * along;
            gradient[index + 1] += 200.0 * across;
            100.0 * across * across + along * along
        };
        (0..VARIABLES - 1).map(term).sum()
    })
}

fn iterations(group: &mut Group, name: &str, mut solve: impl FnMut(&mut [f64]) -> Result<Outcome, Error>) {
    group.bench_function(format!("{name}, {ITERATIONS} iterations"), |bencher| {
        bencher.iter(|| {
            assert_eq!(solve(&mut [0.0; VARIABLES]).map(|outcome| outcome.iterations), Ok(ITERATIONS))
        });
    });
}

pub fn lm_lbfgs(group: &mut Group) {
    let mut solver = Lbfgs::default();
    iterations(group, "L-BFGS", |x| solver.minimize(&mut valley(), x, ITERATIONS));
}

pub fn diffusion_opt(group: &mut Group) {
    let mut solver = Mppi::default();
    iterations(group, "MPPI", |x| solver.minimize(&mut valley(), x, ITERATIONS));
}

pub fn cma_es(group: &mut Group) {
    let mut solver = CmaEs::default();
    iterations(group, "CMA-ES", |x| solver.minimize(&mut valley(), x, ITERATIONS));
}

pub fn fgrad(group: &mut Group) {
    let pose =
        || Functional::new(Affine::of_points(1, VARIABLES)?, &Metric::smoothness(VARIABLES, 2)?, valley());
    let (mut solver, mut functional) = (Descent::default(), pose().expect("the sizes agree"));
    iterations(group, "functional gradient", |x| solver.minimize(&mut functional, x, ITERATIONS));
}

pub fn nsga2(group: &mut Group) {
    let distance = |x: &[f64], centre: f64| x.iter().map(|x| (x - centre).powi(2)).sum::<f64>();
    let mut problem =
        nsga2::from_fn([-1.0; VARIABLES], [2.0; VARIABLES], |x| [distance(x, 0.0), distance(x, 1.0)]);
    let mut solver = Nsga2::default();
    iterations(group, "NSGA-II", |x| Ok(solver.minimize(&mut problem, x, ITERATIONS)?.outcome));
}
