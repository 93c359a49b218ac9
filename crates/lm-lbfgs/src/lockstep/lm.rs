//! Levenberg-Marquardt across lanes.

use lanes::{Block, LANES, Lanes, Ordered, Real, Simd};
use problem::{Error, Iterate, LockstepLeastSquares, Stop};

use super::{ALL_LANES, Standing, admit, after_seeds, at_most, lockstep_solver, spread_bounds};
use crate::Damping;
use crate::elementwise::replace;
use crate::lm::model::{Model, Sample, Shape};

/// The choices of [`LockstepLm`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LockstepLmSettings {
    /// How each lane's damping changes.
    pub damping: Damping,
    /// A lane has converged when its ½‖r‖² is no more than this.
    pub cost_threshold: f64,
    /// Stops when this many lanes have converged, from 1 to 16.
    pub wanted: usize,
}

impl Default for LockstepLmSettings {
    fn default() -> Self {
        Self {
            damping: Damping { initial: 0.1, factor: 4.0, least: 1e-6, greatest: 1e8 },
            cost_threshold: 1e-10,
            wanted: LANES,
        }
    }
}

/// [`Lm`](crate::Lm) from sixteen seeds at once, in `f32`, for [`LockstepLeastSquares`].
///
/// A lane stays where it first converges. One whose seed is undefined keeps an infinite cost.
#[derive(Clone, Debug, Default)]
pub struct LockstepLm {
    /// May be changed between solves.
    pub settings: LockstepLmSettings,
    model: Model<Block>,
    damping: Block,
    standing: Standing,
}

lockstep_solver!(LockstepLm, "Lockstep Levenberg-Marquardt", LockstepLmSettings, LockstepLeastSquares);

impl LockstepLm {
    fn begin(
        &mut self,
        problem: &mut impl LockstepLeastSquares,
        state: &mut Iterate<Block>,
    ) -> Result<(), Error> {
        self.settings.damping.check()?;
        Error::check_tolerance("cost_threshold", self.settings.cost_threshold)?;
        admit(problem.bounds(), problem.dimension(), &mut state.x, self.settings.wanted)?;
        self.model.reset(&state.x, problem.residual_count())?;
        spread_bounds(problem.bounds(), &mut self.model.lower, &mut self.model.upper);
        self.damping = Block::splat(self.settings.damping.initial as f32);
        self.standing = Standing::default();
        after_seeds(self.advance(problem, state)?, state)
    }

    #[inline(always)]
    fn iterate<S: Simd>(
        &mut self,
        simd: S,
        problem: &mut impl LockstepLeastSquares,
        state: &mut Iterate<Block>,
    ) -> Option<Stop> {
        let Self { settings, model, standing, .. } = self;
        let shape = Shape { rows: problem.residual_count(), columns: problem.dimension() };
        let is_first = state.outcome.evaluations == 0;
        let damping = Lanes::load(simd, &self.damping);
        let mut to_beat = Lanes::splat(simd, f64::INFINITY);
        if !is_first {
            let proposal = model.propose(shape, &state.x, damping, Lanes::splat(simd, 1.0));
            to_beat = proposal.cost_to_beat(Lanes::load(simd, &standing.costs));
        }

        let Sample { x, residuals, jacobian } = &mut model.trial;
        problem.evaluate(simd, x, residuals, jacobian);
        let cost: Lanes<S> = model.trial_cost(simd, shape);
        let better = Lanes::bits(cost.less(to_beat));
        let accepted = Lanes::mask(simd, if is_first { ALL_LANES } else { better & !standing.ended });
        model.accept::<Lanes<S>>(simd, shape, &mut state.x, accepted);
        standing.converged = at_most(replace(accepted, &mut standing.costs, cost), settings.cost_threshold);

        let mut hopeless = ALL_LANES;
        if !is_first {
            hopeless = at_most(-damping, -settings.damping.greatest);
            self.damping = settings.damping.after(damping, accepted).store();
        }
        standing.ended |= standing.converged | (hopeless & !better);
        standing.report(simd, state, settings.wanted)
    }
}
