//! L-BFGS across lanes.

use lanes::{Block, LANES, Lanes, Ordered, Real, Simd};
use problem::{Error, Iterate, LockstepObjective, Stop};

use super::history::History;
use super::{ALL_LANES, Standing, admit, after_seeds, at_most, lockstep_solver, spread_bounds};
use crate::elementwise::{clip, finite_or_zero, freedom, replace};
use crate::lbfgs::{LEAST_CURVATURE, SUFFICIENT, check_history, shortening};

/// A search has failed when it is down to this part of its direction.
const SHORTEST: f64 = 1e-8;

/// The choices of [`LockstepLbfgs`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LockstepLbfgsSettings {
    /// How many steps each lane remembers, up to 1024.
    pub history: usize,
    /// The most that any variable moves in one iteration; may be infinite.
    pub max_step: f64,
    /// A lane has converged when its cost is no more than this.
    pub cost_threshold: f64,
    /// A lane has also converged when no free variable's slope is above this.
    pub gradient_tolerance: f64,
    /// Stops when this many lanes have converged, from 1 to 16.
    pub wanted: usize,
}

impl Default for LockstepLbfgsSettings {
    fn default() -> Self {
        Self {
            history: 6,
            max_step: f64::INFINITY,
            cost_threshold: f64::NEG_INFINITY,
            gradient_tolerance: 1e-4,
            wanted: LANES,
        }
    }
}

/// [`Lbfgs`](crate::Lbfgs) from sixteen seeds at once, in `f32`, for a [`LockstepObjective`].
///
/// An iteration is one evaluation, so no lane waits for another's line search: one whose step failed
/// tries a shorter one while the others go on. A lane stays where it first converges. One whose seed
/// is undefined keeps an infinite cost.
#[derive(Clone, Debug, Default)]
pub struct LockstepLbfgs {
    /// May be changed between solves.
    pub settings: LockstepLbfgsSettings,
    history: History,
    lower: Vec<Block>,
    upper: Vec<Block>,
    gradient: Vec<Block>,
    /// 0 for a variable that a bound holds, else 1.
    free: Vec<Block>,
    trial: Vec<Block>,
    trial_gradient: Vec<Block>,
    /// The part of its direction that each lane tries next.
    length: Block,
    standing: Standing,
}

lockstep_solver!(LockstepLbfgs, "Lockstep L-BFGS", LockstepLbfgsSettings, LockstepObjective);

impl LockstepLbfgs {
    fn begin(
        &mut self,
        problem: &mut impl LockstepObjective,
        state: &mut Iterate<Block>,
    ) -> Result<(), Error> {
        let LockstepLbfgsSettings { history, max_step, cost_threshold, gradient_tolerance, wanted } =
            self.settings;
        Error::check_setting("max_step", max_step, "positive", max_step > 0.0)?;
        Error::check_setting(
            "cost_threshold",
            cost_threshold,
            "below infinity",
            cost_threshold < f64::INFINITY,
        )?;
        Error::check_tolerance("gradient_tolerance", gradient_tolerance)?;
        admit(problem.bounds(), problem.dimension(), &mut state.x, wanted)?;
        check_history(history, size_of_val(&state.x[..]))?;
        self.history.reset(history, state.x.len());
        for buffer in
            [&mut self.lower, &mut self.upper, &mut self.gradient, &mut self.free, &mut self.trial_gradient]
        {
            buffer.clear();
            buffer.resize(state.x.len(), Block::default());
        }
        self.trial.clone_from(&state.x);
        spread_bounds(problem.bounds(), &mut self.lower, &mut self.upper);
        self.standing = Standing { costs: Block::splat(f32::INFINITY), converged: 0, ended: 0 };
        after_seeds(self.advance(problem, state)?, state)
    }

    #[inline(always)]
    fn iterate<S: Simd>(
        &mut self,
        simd: S,
        problem: &mut impl LockstepObjective,
        state: &mut Iterate<Block>,
    ) -> Option<Stop> {
        let (one, infinity) = (Lanes::splat(simd, 1.0), Lanes::splat(simd, f64::INFINITY));
        let is_first = state.outcome.evaluations == 0;
        let (length, predicted) = if is_first { (one, one) } else { self.place_trial(simd, &state.x) };

        let cost = Lanes::load(simd, &problem.evaluate(simd, &self.trial, &mut self.trial_gradient));
        let mut total = cost.abs();
        for slope in &self.trial_gradient {
            total += Lanes::load(simd, slope).abs();
        }
        let fall = Lanes::load(simd, &self.standing.costs) - cost;
        let enough = (Lanes::splat(simd, SUFFICIENT) * predicted).max(Lanes::splat(simd, 0.0));
        let moving =
            Lanes::bits(total.less(infinity)) & Lanes::bits(enough.less(fall)) & !self.standing.ended;
        let accepted = Lanes::mask(simd, moving);
        let steepest = self.accept(simd, &mut state.x, moving);
        let cost = replace(accepted, &mut self.standing.costs, cost);
        let settled =
            at_most(cost, self.settings.cost_threshold) | at_most(steepest, self.settings.gradient_tolerance);
        self.standing.converged |= settled & moving;
        self.standing.ended |= self.standing.converged;

        if is_first {
            self.standing.ended |= !moving & ALL_LANES;
            // Knowing nothing, move no variable by more than 1.
            self.history.scale = (one / steepest.max(one)).store();
            self.length = one.store();
        } else {
            let taught = self.history.keep_candidate(moving, Lanes::splat(simd, LEAST_CURVATURE) * predicted);
            // A step that met no curvature teaches nothing, so the next reaches further.
            let longer = Lanes::select(Lanes::mask(simd, taught), one, (length + length).max(one));
            let shorter = length * shortening(predicted, fall);
            let lost = !moving & at_most(shorter, SHORTEST);
            self.standing.ended |= lost & !self.history.forget(simd, lost);
            self.length =
                Lanes::select(accepted, longer, Lanes::select(Lanes::mask(simd, lost), one, shorter)).store();
        }
        self.standing.report(simd, state, self.settings.wanted)
    }

    /// Returns the part of the direction that is tried, and the fall in cost that the gradient predicts.
    ///
    /// A lane that did not move finds the same direction as before.
    #[inline(always)]
    fn place_trial<S: Simd>(&mut self, simd: S, x: &[Block]) -> (Lanes<S>, Lanes<S>) {
        let direction = &mut self.trial[..];
        direction.copy_from_slice(&self.gradient);
        self.history.apply(simd, direction, &self.free);
        let mut largest = Lanes::splat(simd, f32::MIN_POSITIVE.into());
        for value in &*direction {
            largest = largest.max(finite_or_zero(Lanes::load(simd, value)).abs());
        }
        let length =
            Lanes::load(simd, &self.length).min(Lanes::splat(simd, self.settings.max_step) / largest);
        let mut predicted = Lanes::splat(simd, 0.0);
        for (j, value) in direction.iter_mut().enumerate() {
            let from = Lanes::load(simd, &x[j]);
            let to = from - finite_or_zero(length * Lanes::load(simd, value));
            let to = clip(to, Lanes::load(simd, &self.lower[j]), Lanes::load(simd, &self.upper[j]));
            *value = to.store();
            predicted = (from - to).mul_add(Lanes::load(simd, &self.gradient[j]), predicted);
        }
        (length, predicted)
    }

    /// Moves the lanes in `moving` to the trial point, whose largest free slope it returns.
    #[inline(always)]
    fn accept<S: Simd>(&mut self, simd: S, x: &mut [Block], moving: u32) -> Lanes<S> {
        let (accepted, mut steepest) = (Lanes::mask(simd, moving), Lanes::splat(simd, 0.0));
        let candidate = self.history.candidate();
        for (j, x) in x.iter_mut().enumerate() {
            let (to, slope) = (Lanes::load(simd, &self.trial[j]), Lanes::load(simd, &self.trial_gradient[j]));
            candidate.step[j] = (to - Lanes::load(simd, x)).store();
            candidate.change[j] =
                ((slope - Lanes::load(simd, &self.gradient[j])) * Lanes::load(simd, &self.free[j])).store();
            let free =
                freedom(to, slope, Lanes::load(simd, &self.lower[j]), Lanes::load(simd, &self.upper[j]));
            steepest = steepest.max(slope.abs() * free);
            replace(accepted, x, to);
            replace(accepted, &mut self.gradient[j], slope);
            replace(accepted, &mut self.free[j], free);
        }
        steepest
    }
}
