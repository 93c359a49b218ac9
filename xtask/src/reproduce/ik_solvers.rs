//! Gradient descent, Gauss-Newton, LM and L-BFGS on the same poses, from the same starts.

use anyhow::{Context, Result};
use lm_lbfgs::{Lbfgs, LbfgsSettings, Lm, LmSettings};
use planner::{Cell, Robot, Scene};
use problem::{Bounds, Error, LeastSquares, Outcome, SumOfSquares};
use rand::{Rng, RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use testbed::{Counted, Improvement};

use super::runs::Runs;
use super::{Claim, Plot, Report};
use crate::scenarios::{random_state, reaching};
use crate::statistics::median;
use crate::suites::built_in::ROBOTS;
use crate::table::{Table, Unit};
use crate::timing::timed_once;

const POSES_PER_ROBOT: usize = 500;
const ITERATIONS: u64 = 1000;
const PLOTTED_EVALUATIONS: u64 = 300;
/// Residuals this small, in metres, are well within a pose's tolerances.
pub const CLOSE_ENOUGH: f64 = 2e-5;
/// How far each joint of a near start may be from a solution, in radians.
const NEAR: f64 = 0.2;
/// A singular goal is the least manipulable of this many random states.
const SINGULAR_DRAWS: usize = 100;

/// Each with whether the start is near, and the number of states that the goal is chosen from.
const REGIMES: [(&str, bool, usize); 4] = [
    ("near start", true, 1),
    ("random start", false, 1),
    ("near start, singular goal", true, SINGULAR_DRAWS),
    ("random start, singular goal", false, SINGULAR_DRAWS),
];

type Solve = fn(&mut dyn LeastSquares, &mut [f64]) -> Result<Outcome, Error>;

const SOLVERS: [(&str, Solve); 4] = [
    ("gradient descent", |problem, q| lbfgs(0, problem, q)),
    ("Gauss-Newton", |problem, q| {
        Lm::new(LmSettings { gauss_newton: true, ..LmSettings::default() }).minimize(problem, q, ITERATIONS)
    }),
    ("LM", |problem, q| Lm::default().minimize(problem, q, ITERATIONS)),
    ("L-BFGS", |problem, q| lbfgs(LbfgsSettings::default().history, problem, q)),
];

fn lbfgs(history: usize, problem: &mut dyn LeastSquares, q: &mut [f64]) -> Result<Outcome, Error> {
    let gradient_tolerance = LmSettings::default().gradient_tolerance;
    let settings = LbfgsSettings { history, gradient_tolerance, ..LbfgsSettings::default() };
    Lbfgs::new(settings).minimize(&mut SumOfSquares::new(problem), q, ITERATIONS)
}

/// Reports residuals that are close enough as zero, so that every solver stops by the same rule.
struct Satisfied<P>(P);

impl<P: LeastSquares> LeastSquares for Satisfied<P> {
    fn dimension(&self) -> usize {
        self.0.dimension()
    }
    fn residual_count(&self) -> usize {
        self.0.residual_count()
    }
    fn evaluate(&mut self, x: &[f64], residuals: &mut [f64], jacobian: &mut [f64]) {
        self.0.evaluate(x, residuals, jacobian);
        if residuals.iter().map(|residual| residual * residual).sum::<f64>() <= CLOSE_ENOUGH.powi(2) {
            residuals.fill(0.0);
        }
    }
    fn bounds(&self) -> Option<Bounds<'_>> {
        self.0.bounds()
    }
}

/// Of so many random states, that with the least det(JJᵀ).
fn least_manipulable(robot: &Robot, draws: usize, random: &mut impl Rng) -> Result<Vec<f64>> {
    let tool = robot.tool().context("the robot has no tool")?;
    let mut least = (f64::INFINITY, Vec::new());
    for _ in 0..draws {
        let q = random_state(robot, random);
        let jacobian = robot.tree().link_jacobian(&q, tool)?;
        let volume = (&jacobian * jacobian.transpose()).determinant();
        if volume < least.0 {
            least = (volume, q);
        }
    }
    Ok(least.1)
}

pub(super) fn measure(report: &mut Report) -> Result<()> {
    let mut results: [[Runs; SOLVERS.len()]; REGIMES.len()] = Default::default();
    let mut histories: [Vec<Vec<Improvement>>; SOLVERS.len()] = Default::default();
    let mut random = Pcg64Mcg::seed_from_u64(0);
    for robot in ROBOTS {
        let cell = Cell::new(Robot::built_in(robot)?, Scene::new());
        for (&(_, is_near, draws), results) in REGIMES.iter().zip(&mut results) {
            for _ in 0..POSES_PER_ROBOT {
                let goal = least_manipulable(cell.robot(), draws, &mut random)?;
                let start = if is_near {
                    goal.iter().map(|value| value + random.random_range(-NEAR..NEAR)).collect()
                } else {
                    random_state(cell.robot(), &mut random)
                };
                let mut problem = Satisfied(reaching(&cell, &goal)?);
                for ((_, solve), runs) in SOLVERS.iter().zip(&mut *results) {
                    let mut q = start.clone();
                    let (seconds, outcome) = timed_once(|| solve(&mut problem, &mut q));
                    runs.push(seconds, problem.0.reaches(&q).then_some(outcome?.iterations as f64));
                }
                if is_near && draws == 1 {
                    for ((_, solve), histories) in SOLVERS.iter().zip(&mut histories) {
                        let mut counted = Counted::new(&mut problem, PLOTTED_EVALUATIONS);
                        solve(&mut counted, &mut start.clone())?;
                        histories.push(counted.history().to_vec());
                    }
                }
            }
        }
    }

    let header = ["problems", "solver", "solved", "iterations", "median time", "time per solution"];
    let mut table = Table::new("IK from one start, ignoring collisions", header);
    for ((regime, ..), results) in REGIMES.iter().zip(&results) {
        for ((solver, _), runs) in SOLVERS.iter().zip(results) {
            table.row([
                regime.to_string(),
                solver.to_string(),
                Unit::Share.show(runs.share_solved()),
                Unit::Count.show(runs.median_figure()),
                Unit::Latency.show(runs.seconds_at(50.0)),
                Unit::Latency.show(runs.seconds_per_solution()),
            ]);
        }
    }
    table.note(format!(
        "{POSES_PER_ROBOT} poses each for {}, to 0.1 mm and 1 mrad, in at most {ITERATIONS} iterations. \
         Iterations are the median over the solved.",
        ROBOTS.join(" and ")
    ));
    table.note(format!(
        "A near start is within {NEAR} rad of a solution in each joint. A singular goal is the least manipulable \
         of {SINGULAR_DRAWS} random states."
    ));
    table.note(
        "Gradient descent takes Barzilai-Borwein steps, and Gauss-Newton halves a step that fails, so both are \
         stronger than their plainest forms.",
    );
    report.table(table);
    judge(report, &results);
    report.plot(convergence(&histories));
    for ((regime, ..), results) in REGIMES.iter().zip(&results).skip(1) {
        let mut plot = Plot::new(&format!("IK: {regime}"), "iterations", "share solved").log_x();
        SOLVERS
            .iter()
            .zip(results)
            .for_each(|((solver, _), runs)| plot.line(solver, runs.solved_by_figure()));
        report.plot(plot);
    }
    Ok(())
}

fn convergence(histories: &[Vec<Vec<Improvement>>]) -> Plot {
    let mut plot =
        Plot::new("IK: near start", "evaluations", "median residual, down to the tolerance").log_x().log_y();
    for ((solver, _), histories) in SOLVERS.iter().zip(histories) {
        let point = |count: u64| {
            let best =
                histories.iter().filter_map(|history| history.iter().rfind(|best| best.evaluations <= count));
            [count as f64, median(best.map(|best| (2.0 * best.cost).sqrt().max(CLOSE_ENOUGH)))]
        };
        plot.line(solver, (1..=PLOTTED_EVALUATIONS).map(point));
    }
    plot
}

fn judge(report: &mut Report, [near, far, _, far_singular]: &[[Runs; 4]; 4]) {
    let shares = |first: &Runs, second: &Runs| {
        format!(
            "{} against {}",
            Unit::Share.show(first.share_solved()),
            Unit::Share.show(second.share_solved())
        )
    };
    let [descent, newton, lm, _] = near;
    let ratio = descent.figure_over(lm);
    let claim =
        Claim { published: "Gradient descent is slow", holds_if: "near starts: 5× LM's iterations or more" };
    report.claim(claim, Unit::Ratio.show(ratio), ratio >= 5.0);
    let claim = Claim {
        published: "Gauss-Newton is very fast near a solution",
        holds_if: "near starts: no more iterations than LM",
    };
    let measured = format!("median {} against {}", newton.median_figure(), lm.median_figure());
    report.claim(claim, measured, newton.median_figure() <= lm.median_figure());

    let [descent, newton, lm, _] = far;
    let claim = Claim {
        published: "Gradient descent is robust",
        holds_if: "random starts: clearly more than Gauss-Newton",
    };
    report.claim(claim, shares(descent, newton), descent.solves_clearly_more(newton));
    let claim = Claim {
        published: "Gauss-Newton fails where LM's damping succeeds",
        holds_if: "random starts: LM solves clearly more",
    };
    report.claim(claim, shares(lm, newton), lm.solves_clearly_more(newton));
    let [_, newton, lm, _] = far_singular;
    let claim = Claim {
        published: "The same, near singularities",
        holds_if: "singular goals: LM solves clearly more",
    };
    report.claim(claim, shares(lm, newton), lm.solves_clearly_more(newton));
}
