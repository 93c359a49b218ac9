//! The `adapt` job's problem, open to any optimizer.

use fgrad::DescentSettings;
use problem::Objective;

use super::cost::Posed;
use super::descend::{Draft, RESISTING, SETTLING, settings};
use super::pace::Footing;
use super::{AdaptRequest, Adapted, Job};
use crate::failure::invalid;
use crate::limits::check_variables;
use crate::{Cell, Failure};

/// The shape that `adapt` would improve first, with its first guess and its certifier.
///
/// The variables are the control points of a cubic B-spline that its ends leave free, row by row.
pub struct AdaptProblem<'a> {
    job: Job<'a>,
    footing: Footing,
    draft: Draft<'a>,
}

impl Cell {
    /// Rolls out the demonstration whose ends are nearest the request's, and chooses its duration.
    pub fn adapt_problem<'a>(&'a self, request: &'a AdaptRequest) -> Result<AdaptProblem<'a>, Failure> {
        let mut job = Job::new(self, request)?;
        let replay = job.replays()?.swap_remove(0);
        let footing = job.footing(&replay)?;
        let mut draft = job.draft(&footing, &footing.shape, &footing.shape);
        draft.cost.mind_rates(1.0);
        let weight = job.mind_effort(&mut draft).map_or(SETTLING, |()| RESISTING);
        draft.weigh_obstacles(weight);
        draft.spread().map_err(|refusal| refusal.failure(&job.checker))?;
        Ok(AdaptProblem { job, footing, draft })
    }
}

impl AdaptProblem<'_> {
    /// The rollout, within the joints' limits.
    pub fn first_guess(&self) -> Vec<f64> {
        self.draft.x.clone()
    }

    /// The settings with which `adapt` follows the functional gradient.
    pub fn descent_settings() -> DescentSettings {
        settings()
    }

    /// The change of shape and the request's effort, plus penalties on limits and clearances. Its
    /// preconditioner is the inverse Fisher matrix, and it has a noise shape.
    pub fn objective(&mut self) -> impl Objective {
        Posed(&mut self.draft.cost, &mut self.job.checker)
    }

    /// Certifies the motion at `x`, which is slowed if its limits need that and the request lets it be.
    /// The result counts no iterations.
    pub fn certify(&mut self, x: &[f64]) -> Result<Adapted, Failure> {
        check_variables(x, self.draft.x.len())?;
        let shape = self.draft.cost.shape(x).map_err(invalid)?;
        self.job.iterations = 0;
        let motion = self.job.certify(&self.footing, &shape, self.footing.duration);
        motion
            .and_then(|motion| self.job.report(&self.footing, motion, false))
            .map_err(|refusal| refusal.failure(&self.job.checker))
    }
}
