//! The `plan` job's trajectory problem, open to any optimizer.

use lm_lbfgs::LbfgsSettings;
use problem::{Constrained, Objective};

use super::Job;
use super::leg::Leg;
use crate::failure::invalid;
use crate::limits::check_variables;
use crate::optimise::Optimiser;
use crate::{Cell, Failure, Request, Trajectory};

/// Batches of states that the search for the first guess may judge.
const SEARCH_BUDGET: usize = 100_000;

/// The trajectory that `plan` would optimise first, with its first guess and its certifier.
///
/// The variables are the free control points of a cubic B-spline, row by row, and then the logarithm
/// of its duration in seconds.
pub struct TrajectoryProblem<'a> {
    job: Job<'a>,
    optimiser: Optimiser<'a>,
    leg: Leg,
    first_guess: Vec<f64>,
}

impl Cell {
    /// Chooses the most promising end of a request, and searches for a first guess.
    ///
    /// The request is for a plain motion from rest to rest: it has no keys that constrain its timing.
    pub fn trajectory_problem(&self, request: &Request) -> Result<TrajectoryProblem<'_>, Failure> {
        if let Some(key) = request.key_that_needs_timing() {
            return Err(Failure::Invalid(format!("the trajectory problem does not take `{key}`")));
        }
        let mut candidate = self.ends(request, 1)?.swap_remove(0);
        let mut job = Job::new(self, &self.robot, request, true)?;
        let goals = job.check_goals(request)?;
        let leg = job.leg(&goals[candidate.goal], &mut candidate, "goal")?;
        let route = job.find_route(leg.runouts(), SEARCH_BUDGET, job.strictness);
        let route = route.map_err(|stuck| Failure::NoSolution(job.explain(&stuck)))?;
        let optimiser = job.optimiser(&route, &leg.passages.each_ref().map(|passage| passage.flying.clone()));
        let optimiser = optimiser.ok_or_else(|| {
            Failure::Invalid("the start is at the goal, so there is nothing to optimise".into())
        })?;
        Ok(TrajectoryProblem { first_guess: optimiser.variables().to_vec(), job, optimiser, leg })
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
        self.optimiser.run(&mut self.job.checker, f64::INFINITY, 1.0)?;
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
        check_variables(x, self.first_guess.len())?;
        let spline = self.optimiser.posed(&mut self.job.checker).spline(x);
        let spline = spline.ok_or_else(|| invalid("the variables give no usable spline"))?;
        let certified = self
            .job
            .onto_limits(spline, 1.0)
            .and_then(|spline| self.job.certify_slowing(spline, &self.leg.ends()));
        certified.map_err(|refusal| refusal.failure(&self.job.checker))
    }
}
