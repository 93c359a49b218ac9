//! Box-bounded L-BFGS.

mod history;
mod line_search;
mod settings;
mod vector;
mod walk;

use lanes::dispatch;
use problem::{Bounds, Error, Iterate, Objective, Outcome, Stop};

use history::History;
use line_search::{Batch, Found, Search, trial_is_defined};
pub(crate) use line_search::{SUFFICIENT, shortening};
pub(crate) use settings::check_history;
pub use settings::{LbfgsSettings, LineSearch};
use vector::weigh;
use walk::{Move, Walk};

/// A pair is kept if its step raised the slope along itself by this part of the first slope.
pub(crate) const LEAST_CURVATURE: f64 = 1e-6;

/// Limited-memory BFGS within box bounds, for an [`Objective`] with a continuous gradient.
///
/// Variables that press on a bound are held, the others follow the two-loop recursion, and the step is
/// projected onto the box. The first inverse Hessian is the problem's
/// [`precondition`](Objective::precondition), called once an iteration, just after the current point
/// was evaluated. It may differ each time.
#[derive(Clone, Debug, Default)]
pub struct Lbfgs {
    /// May be changed between solves.
    pub settings: LbfgsSettings,
    walk: Walk,
    history: History,
    batch: Batch,
    /// The costs of the last iterations, as a ring.
    recent: Vec<f64>,
    scales: Scales,
    /// Set after a failed search: the next follows the bare gradient.
    recovering: bool,
    /// Set once the metric alone has failed to point downhill, which shows that it is not positive definite.
    metric_is_broken: bool,
}

/// What has been learnt about the size of steps.
#[derive(Clone, Copy, Debug, Default)]
struct Scales {
    /// The first inverse Hessian, without a metric.
    identity: f64,
    /// The factor on the problem's metric.
    metric: f64,
    /// Above 1 after steps that met no curvature, which teach the history nothing.
    reach: f64,
}

problem::solver!(Lbfgs, "Bounded L-BFGS", LbfgsSettings, Objective, f64);

impl Lbfgs {
    fn begin(&mut self, problem: &mut impl Objective, state: &mut Iterate) -> Result<(), Error> {
        self.settings.check()?;
        let dimension = problem.dimension();
        Bounds::admit(problem.bounds(), dimension, &mut state.x)?;
        let batch = match self.settings.line_search {
            LineSearch::Backtracking => 0,
            LineSearch::Batch(count) => count,
        };
        check_history(self.settings.history.max(batch), size_of_val(&state.x[..]))?;
        self.walk.reset(&state.x, problem.bounds());
        self.history.reset(self.settings.history, dimension);
        self.batch.reset(batch, dimension);

        let cost = problem.evaluate(&self.walk.trial, &mut self.walk.trial_gradient);
        if !(cost.is_finite() && trial_is_defined(&self.walk)) {
            return Err(Error::UndefinedAtStart);
        }
        (state.outcome.cost, state.outcome.evaluations) = (cost, 1);
        self.recent.clear();
        self.recent.resize(self.settings.progress_window, f64::INFINITY);
        let steepest = self.accept().steepest;
        // Knowing nothing, move no variable by more than 1.
        self.scales = Scales { identity: steepest.max(1.0).recip(), metric: 1.0, reach: 1.0 };
        (self.recovering, self.metric_is_broken) = (false, false);
        if steepest <= self.settings.gradient_tolerance {
            state.finish(Stop::Gradient);
        }
        Ok(())
    }

    fn advance(&mut self, problem: &mut impl Objective, state: &mut Iterate) -> Result<Option<Stop>, Error> {
        let knows_nothing = self.history.is_empty();
        self.start_direction();
        let has_metric =
            !(self.recovering || self.metric_is_broken) && problem.precondition(&mut self.walk.direction);
        let (slope, largest) = self.finish_direction(has_metric);

        let Some(found) = self.search(problem, &mut state.outcome, slope, largest) else {
            let lost = knows_nothing && !has_metric;
            self.metric_is_broken |= knows_nothing && has_metric && !(slope > 0.0 && slope.is_finite());
            self.history.forget();
            (self.recovering, self.scales.reach) = (true, 1.0);
            return Ok(lost.then_some(Stop::Stalled));
        };
        let moved = self.accept();
        self.learn(&found, &moved, has_metric);
        self.recovering = false;
        state.x.copy_from_slice(&self.walk.x);

        let window = self.recent.len();
        let slot = state.outcome.iterations as usize;
        self.recent[slot % window] = std::mem::replace(&mut state.outcome.cost, found.cost);
        let progress = self.recent[(slot + 1) % window] - found.cost;
        Ok(if moved.steepest <= self.settings.gradient_tolerance {
            Some(Stop::Gradient)
        } else {
            (progress <= self.settings.progress_tolerance * found.cost.abs()).then_some(Stop::Progress)
        })
    }

    /// Leaves in the direction what the first inverse Hessian is to multiply.
    fn start_direction(&mut self) {
        let Self { walk, history, .. } = self;
        dispatch!(simd => {
            walk.face_gradient(simd);
            history.remove_known(simd, &mut walk.direction);
            weigh(simd, &mut walk.direction, 1.0, &walk.free);
        });
    }

    /// Returns the direction's slope and its largest number.
    fn finish_direction(&mut self, has_metric: bool) -> (f64, f64) {
        let Self { walk, history, scales, .. } = self;
        let scale = if has_metric { scales.metric } else { scales.identity };
        dispatch!(simd => {
            weigh(simd, &mut walk.direction, scale, &walk.free);
            history.restore_known(simd, &mut walk.direction);
            walk.confine(simd)
        })
    }

    fn search(
        &mut self,
        problem: &mut impl Objective,
        outcome: &mut Outcome,
        slope: f64,
        largest: f64,
    ) -> Option<Found> {
        if !(slope > 0.0 && slope.is_finite()) {
            return None;
        }
        let (reach, longest) = (self.scales.reach, self.settings.max_step / largest);
        let noise = self.settings.cost_noise * outcome.cost.abs();
        let mut search = Search { problem, walk: &mut self.walk, outcome, slope, noise };
        match self.settings.line_search {
            LineSearch::Backtracking => search.backtrack(reach.min(longest)),
            LineSearch::Batch(_) => search.try_batch(&mut self.batch, (2.0 * reach).min(longest)),
        }
    }

    fn accept(&mut self) -> Move {
        dispatch!(simd => self.walk.accept(simd, &mut self.history.candidate))
    }

    fn learn(&mut self, found: &Found, moved: &Move, has_metric: bool) {
        let scales = &mut self.scales;
        let identity = moved.curvature / moved.change_squared;
        if !(moved.curvature > LEAST_CURVATURE * found.predicted && identity.is_normal()) {
            scales.reach = (2.0 * found.length).max(1.0);
            return;
        }
        scales.reach = 1.0;
        if self.settings.scaling {
            scales.identity = identity;
            if has_metric {
                // The usual factor would take a second call of the metric. Instead, steer it so that
                // the best length along a direction, by the secant, tends to 1.
                let best_length = found.length * found.predicted / moved.curvature;
                scales.metric *=
                    if self.history.is_empty() { best_length } else { best_length.clamp(0.5, 2.0) };
            }
        }
        self.history.keep_candidate(moved.curvature);
    }
}
