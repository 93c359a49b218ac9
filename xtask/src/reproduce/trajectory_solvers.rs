//! L-BFGS on penalties against SQP on hard constraints, from the same first guesses.

use anyhow::Result;
use lm_lbfgs::{Lbfgs, LbfgsSettings, Sqp, SqpSettings};
use planner::TrajectoryProblem;

use super::runs::Runs;
use super::{Claim, Plot, Report};
use crate::scenarios::{Scenario, without_preconditioner};
use crate::suites::built_in::{ROBOTS, Setting};
use crate::table::{Table, Unit};
use crate::timing::timed_once;

const TASKS_PER_SUITE: usize = 20;
/// Motion times within this ratio count as equally good.
const SAME_MOTION: f64 = 1.02;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Solver {
    Planner,
    NoHistory,
    WithHistory,
    Textbook,
    Sqp,
}

/// Each solver runs at several caps on its iterations, so that none is charged for precision that the
/// others do not reach. The first row is the reference.
const ROWS: [(Solver, Option<u64>); 12] = [
    (Solver::Planner, None),
    (Solver::NoHistory, Some(30)),
    (Solver::NoHistory, Some(100)),
    (Solver::WithHistory, Some(30)),
    (Solver::WithHistory, Some(100)),
    (Solver::Textbook, Some(100)),
    (Solver::Textbook, Some(400)),
    (Solver::Textbook, Some(1600)),
    (Solver::Sqp, Some(3)),
    (Solver::Sqp, Some(6)),
    (Solver::Sqp, Some(12)),
    (Solver::Sqp, Some(30)),
];

impl Solver {
    fn name(self) -> &'static str {
        match self {
            Self::Planner => "default: no history, in `plan`'s rounds",
            Self::NoHistory => "L-BFGS, preconditioner, no history",
            Self::WithHistory => "L-BFGS, preconditioner and history",
            Self::Textbook => "textbook L-BFGS",
            Self::Sqp => "SQP",
        }
    }

    fn solve(self, problem: &mut TrajectoryProblem, iterations: u64) -> Option<Vec<f64>> {
        let (mut x, planner) = (problem.first_guess(), TrajectoryProblem::lbfgs_settings());
        let outcome = match self {
            Self::Planner => return problem.optimise(),
            Self::NoHistory => Lbfgs::new(planner).minimize(&mut problem.objective(), &mut x, iterations),
            Self::WithHistory => {
                let settings = LbfgsSettings { history: 4, ..planner };
                Lbfgs::new(settings).minimize(&mut problem.objective(), &mut x, iterations)
            }
            Self::Textbook => {
                // Its steps gain little each, so progress is judged over many.
                let settings = LbfgsSettings { history: 30, scaling: true, progress_window: 50, ..planner };
                Lbfgs::new(settings).minimize(
                    &mut without_preconditioner(problem.objective()),
                    &mut x,
                    iterations,
                )
            }
            Self::Sqp => {
                let settings = SqpSettings {
                    initial_radius: 0.2,
                    constraint_tolerance: 1e-2,
                    progress_tolerance: 1e-4,
                    step_tolerance: 1e-4,
                };
                Sqp::new(settings).minimize(&mut problem.constrained(), &mut x, iterations)
            }
        };
        outcome.ok().map(|_| x)
    }
}

pub(super) fn measure(report: &mut Report) -> Result<()> {
    let mut results: [Runs; ROWS.len()] = Default::default();
    let mut without_path = 0;
    for robot in ROBOTS {
        for setting in Setting::ALL {
            for scenario in Scenario::suite(robot, setting, TASKS_PER_SUITE)? {
                let Ok(mut problem) = scenario.cell.trajectory_problem(&scenario.request()) else {
                    without_path += 1;
                    continue;
                };
                for (&(solver, iterations), runs) in ROWS.iter().zip(&mut results) {
                    let (seconds, x) =
                        timed_once(|| solver.solve(&mut problem, iterations.unwrap_or_default()));
                    runs.push(
                        seconds,
                        x.and_then(|x| problem.certify(&x).ok()).map(|motion| motion.duration()),
                    );
                }
            }
        }
    }

    let reference = &results[0];
    let header = [
        "solver",
        "most iterations",
        "certified",
        "motion time",
        "over default",
        "solve time",
        "over default",
    ];
    let mut table = Table::new("Trajectories from the same first guesses", header);
    for ((solver, iterations), runs) in ROWS.iter().zip(&results) {
        table.row([
            solver.name().into(),
            Unit::Count.show(iterations.map_or(f64::NAN, |count| count as f64)),
            Unit::Share.show(runs.share_solved()),
            Unit::Motion.show(runs.mean_figure()),
            Unit::Ratio.show(runs.figure_over(reference)),
            Unit::Latency.show(runs.seconds_at(50.0)),
            Unit::Ratio.show(runs.seconds_at(50.0) / reference.seconds_at(50.0)),
        ]);
    }
    table.note(format!(
        "{} tasks of the built-in suites; {without_path} more had no first guess. Each result is certified once, \
         without the repairs and the fallback that `plan` adds.",
        reference.count()
    ));
    table.note(
        "Motion time is the mean over the certified, and its ratio is on the tasks that both certify. Solve time \
         is the median, of the optimizer alone.",
    );
    table.note("SQP has the problem's sparse Hessian, and solves each step with clarabel, a general interior-point solver.");
    report.table(table);
    let mut plot = Plot::new(
        "Trajectories, as iterations are added",
        "median solve time, in ms",
        "motion time over default",
    )
    .log_x();
    let rows: Vec<_> = ROWS.iter().map(|(solver, _)| solver.name()).zip(&results).collect();
    for rows in rows.chunk_by(|a, b| a.0 == b.0) {
        plot.marked(
            rows[0].0,
            rows.iter().map(|(_, runs)| [1e3 * runs.seconds_at(50.0), runs.figure_over(reference)]),
        );
    }
    report.plot(plot);
    judge(report, &results);
    Ok(())
}

fn judge(report: &mut Report, results: &[Runs]) {
    let rows_of = |wanted| {
        ROWS.iter().zip(results).filter(move |((solver, _), _)| *solver == wanted).map(|(_, runs)| runs)
    };
    for (solver, published) in [
        (Solver::Planner, "L-BFGS is 10 to 100× faster than SQP: default"),
        (Solver::Textbook, "The same, for textbook L-BFGS"),
    ] {
        // The best quality that both reach is that of the worse of their longest runs.
        let [Some(ours), Some(theirs)] = [solver, Solver::Sqp].map(|solver| rows_of(solver).next_back())
        else {
            continue;
        };
        let target = if ours.figure_over(theirs) > 1.0 { ours } else { theirs };
        let quickest = |solver, longest: &Runs| {
            let is_as_good =
                |runs: &&Runs| runs.figure_over(target) <= SAME_MOTION && !target.solves_clearly_more(runs);
            rows_of(solver).find(is_as_good).unwrap_or(longest).seconds_at(50.0)
        };
        let (lbfgs, sqp) = (quickest(solver, ours), quickest(Solver::Sqp, theirs));
        let [ratio, first, second] =
            [Unit::Ratio.show(sqp / lbfgs), Unit::Latency.show(lbfgs), Unit::Latency.show(sqp)];
        let claim = Claim { published, holds_if: "10× or more, at matched quality" };
        report.claim(claim, format!("{ratio}: {first} against {second}"), sqp / lbfgs >= 10.0);
    }
    report.claims.note(format!(
        "For matched quality, the target is whichever of two solvers ends with the slower motions. Each is timed at \
         its first row that has at most {SAME_MOTION}× that motion time and does not certify clearly fewer, or else \
         at its last. The published ratio is for whole plans, batched on a GPU; ours is for the optimizer, on a CPU."
    ));
}
