//! Levenberg-Marquardt and Gauss-Newton.

mod cholesky;
pub(crate) mod model;
mod step;

use problem::{Bounds, Error, Iterate, LeastSquares, Stop};

pub use model::Damping;
use model::{Model, Sample, Shape};
pub use step::LmStep;

/// The choices of [`Lm`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LmSettings {
    /// How the damping changes.
    pub damping: Damping,
    /// Makes the method Gauss-Newton: the damping stays at its least, and a failed step is halved.
    pub gauss_newton: bool,
    /// Stops when ½‖r‖² is no more than this.
    pub cost_threshold: f64,
    /// Stops when no free variable's slope is above this.
    pub gradient_tolerance: f64,
    /// Stops when no variable would move by more than this.
    pub step_tolerance: f64,
}

impl Default for LmSettings {
    fn default() -> Self {
        Self {
            damping: Damping { initial: 1e-2, factor: 5.0, least: 1e-12, greatest: 1e20 },
            gauss_newton: false,
            cost_threshold: 0.0,
            gradient_tolerance: 1e-10,
            step_tolerance: 1e-12,
        }
    }
}

/// Levenberg-Marquardt within box bounds, for [`LeastSquares`] with a dense Jacobian.
///
/// Each iteration solves (JᵀJ + λI)δ = −Jᵀr and evaluates once. Variables that press on a bound are
/// left out of J, so that the others make up for them.
#[derive(Clone, Debug, Default)]
pub struct Lm {
    /// May be changed between solves.
    pub settings: LmSettings,
    model: Model<f64>,
    damping: f64,
    /// The part of the step that is tried, which only Gauss-Newton lowers.
    length: f64,
}

problem::solver!(Lm, "Levenberg-Marquardt", LmSettings, LeastSquares, f64);

impl Lm {
    fn begin(&mut self, problem: &mut impl LeastSquares, state: &mut Iterate) -> Result<(), Error> {
        let settings = &self.settings;
        settings.damping.check()?;
        Error::check_tolerance("cost_threshold", settings.cost_threshold)?;
        Error::check_tolerance("gradient_tolerance", settings.gradient_tolerance)?;
        Error::check_tolerance("step_tolerance", settings.step_tolerance)?;
        Bounds::admit(problem.bounds(), problem.dimension(), &mut state.x)?;
        self.model.reset(&state.x, problem.residual_count())?;
        for index in 0..state.x.len() {
            (self.model.lower[index], self.model.upper[index]) = Bounds::range(problem.bounds(), index);
        }
        self.damping = if settings.gauss_newton { settings.damping.least } else { settings.damping.initial };
        self.length = 1.0;
        let cost = self.evaluate(problem, state);
        if cost.is_infinite() {
            return Err(Error::UndefinedAtStart);
        }
        if let Some(stop) = self.accept(state, cost) {
            state.finish(stop);
        }
        Ok(())
    }

    fn advance(
        &mut self,
        problem: &mut impl LeastSquares,
        state: &mut Iterate,
    ) -> Result<Option<Stop>, Error> {
        let LmSettings { damping: rule, gauss_newton, step_tolerance, .. } = self.settings;
        let proposal = self.model.propose(self.shape(), &state.x, self.damping, self.length);
        // Equations that were singular, or a step wholly clipped, leave nothing to evaluate.
        let moved = proposal.size > 0.0;
        let cost = if moved { self.evaluate(problem, state) } else { f64::INFINITY };
        let accepted = cost < proposal.cost_to_beat(state.outcome.cost);
        if accepted && let Some(stop) = self.accept(state, cost) {
            return Ok(Some(stop));
        }
        if moved && proposal.size <= step_tolerance {
            return Ok(Some(if cost.is_finite() { Stop::Step } else { Stop::Stalled }));
        }
        if gauss_newton && moved {
            self.length = if accepted { 1.0 } else { 0.5 * self.length };
        } else if accepted || self.damping < rule.greatest {
            self.damping = rule.after(self.damping, accepted);
        } else {
            return Ok(Some(Stop::Stalled));
        }
        Ok(None)
    }

    fn shape(&self) -> Shape {
        Shape { rows: self.model.trial.residuals.len(), columns: self.model.trial.x.len() }
    }

    fn evaluate(&mut self, problem: &mut impl LeastSquares, state: &mut Iterate) -> f64 {
        let Sample { x, residuals, jacobian } = &mut self.model.trial;
        problem.evaluate(x, residuals, jacobian);
        state.outcome.evaluations += 1;
        self.model.trial_cost((), self.shape())
    }

    fn accept(&mut self, state: &mut Iterate, cost: f64) -> Option<Stop> {
        let steepest: f64 = self.model.accept((), self.shape(), &mut state.x, true);
        state.outcome.cost = cost;
        if cost <= self.settings.cost_threshold {
            Some(Stop::Target)
        } else {
            (steepest <= self.settings.gradient_tolerance).then_some(Stop::Gradient)
        }
    }
}
