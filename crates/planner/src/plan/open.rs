//! The `plan` job's trajectory problem, open to any optimizer.

use lm_lbfgs::LbfgsSettings;
use problem::{Constrained, Objective};

use super::Job;
use super::goals::{Candidate, Checked};
use crate::certificate::{Ends, Refusal};
use crate::optimise::Optimiser;
use crate::{Cell, Failure, Request, State, Trajectory};

/// Batches of states that the search for the first guess may judge.
const SEARCH_BUDGET: usize = 100_000;

/// The trajectory that `plan` would optimise first, with its first guess and its certifier.
///
/// The variables are the free control points of a cubic B-spline, row by row, and then the logarithm
/// of its duration in seconds.
pub struct TrajectoryProblem<'a> {
    job: Job<'a>,
    optimiser: Optimiser<'a>,
    goal: Checked,
    candidate: Candidate,
    first_guess: Vec<f64>,
}

impl Cell {
    /// Chooses the most promising end of a request, and searches for a first guess.
    pub fn trajectory_problem(&self, request: &Request) -> Result<TrajectoryProblem<'_>, Failure> {
        self.robot.limits.require_rates(self.robot.tree())?;
        let mut job = Job::new(self, request, true)?;
        let mut goals = job.check_goals(&request.goals)?;
        let Some(mut candidate) = job.candidates(&mut goals).into_iter().next() else {
            return Err(job.fault(&goals, 0, None, true));
        };
        let goal = goals.swap_remove(candidate.goal);
        job.polish(&goal, &mut candidate, "goal")?;
        job.admit_ends(&candidate, "goal")?;
        if candidate.floor == 0.0 {
            return Err(Failure::Invalid("the start is at the goal, so there is nothing to optimise".into()));
        }
        let ends = [State::at_rest(job.start.clone()), State::at_rest(candidate.joints.clone())];
        let route = job.find_route(&ends[0].position, &ends[1].position, SEARCH_BUDGET, job.strictness);
        let route = route.map_err(|stuck| Failure::NoSolution(job.explain(&stuck)))?;
        let optimiser = Optimiser::along(job.robot, &mut job.checker, &route, ends.each_ref(), None);
        let first_guess = optimiser.variables().to_vec();
        Ok(TrajectoryProblem { job, optimiser, goal, candidate, first_guess })
    }
}

impl TrajectoryProblem<'_> {
    /// A spline along the path that search found.
    pub fn first_guess(&self) -> Vec<f64> {
        self.first_guess.clone()
    }

    /// The settings with which `plan` runs L-BFGS.
    pub fn lbfgs_settings() -> LbfgsSettings {
        Optimiser::settings()
    }

    /// What `plan`'s own rounds of rising penalties make of the first guess, before any repair. A second
    /// call goes on from there.
    pub fn optimise(&mut self) -> Option<Vec<f64>> {
        self.optimiser.run(&mut self.job.checker, f64::INFINITY)?;
        Some(self.optimiser.variables().to_vec())
    }

    /// The logarithm of the duration, plus penalties on rates and clearances. It has a preconditioner
    /// and a noise shape; [`problem::ToArgmin`] offers it to argmin's own solvers.
    pub fn objective(&mut self) -> impl Objective {
        self.optimiser.posed(&mut self.job.checker)
    }

    /// The same, with inequalities in place of the penalties.
    pub fn constrained(&mut self) -> impl Constrained {
        self.optimiser.posed(&mut self.job.checker).into_constrained()
    }

    /// Scales the trajectory at `x` in time onto its limits, and certifies it.
    pub fn certify(&mut self, x: &[f64]) -> Result<Trajectory, Failure> {
        let spline = self.optimiser.posed(&mut self.job.checker).spline(x);
        let spline = spline.ok_or_else(|| {
            Failure::Invalid("the variables are not finite, or not as many as the first guess's".into())
        })?;
        let start = self.job.start.clone();
        let ends = Ends { start: &start, goal: self.goal.end(&self.candidate.joints) };
        let certified =
            self.job.onto_limits(spline).and_then(|spline| self.job.certify_slowing(spline, &ends));
        certified.map_err(|refusal: Refusal| Failure::NoSolution(refusal.reason(&self.job.checker)))
    }
}
