//! Sequential quadratic programming with a trust region.

mod curvature;
mod point;
mod subproblem;

use problem::{Bounds, Constrained, Error, Iterate, Stop};

use crate::MAX_MATRIX_BYTES;
use crate::elementwise::dot;
use curvature::Curvature;
use point::Point;
use subproblem::{Solution, Subproblem};

/// The parts of the predicted gain at which a step is taken, and at which it counts as good.
const ACCEPTABLE: f64 = 1e-4;
const GOOD: f64 = 0.7;
/// A step must remove this part of the violation that some step within the radius could.
const REQUIRED_REPAIR: f64 = 0.5;
const MAX_PENALTY: f64 = 1e12;
const MAX_RADIUS: f64 = 1e12;

/// The choices of [`Sqp`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SqpSettings {
    /// The most that any variable moves in the first iteration.
    pub initial_radius: f64,
    /// A point is feasible if it breaks no constraint by more than this.
    pub constraint_tolerance: f64,
    /// Stops at a feasible point where the model promises to gain no more than this: relative where
    /// the cost's size is above 1.
    pub progress_tolerance: f64,
    /// Stops when the radius has shrunk to this.
    pub step_tolerance: f64,
}

impl Default for SqpSettings {
    fn default() -> Self {
        Self {
            initial_radius: 1.0,
            constraint_tolerance: 1e-8,
            progress_tolerance: 1e-10,
            step_tolerance: 1e-10,
        }
    }
}

/// Trust-region SQP on the ℓ₁ penalty (Fletcher's Sℓ₁QP), for a [`Constrained`] problem.
///
/// The Hessian is the problem's, or else a dense damped BFGS estimate, which takes far more iterations
/// when there are many variables. The penalty rises until steps make headway towards feasibility. A
/// step that the constraints' curvature spoils gets a second-order correction. Every point keeps to the
/// bounds, but may break the other constraints: read [`violation`](Self::violation). Unlike the other
/// solvers it allocates, for each quadratic program.
#[derive(Clone, Debug, Default)]
pub struct Sqp {
    /// May be changed between solves.
    pub settings: SqpSettings,
    current: Point,
    trial: Point,
    curvature: Curvature,
    multipliers: Vec<f64>,
    radius: f64,
    penalty: f64,
}

problem::solver!(Sqp, "Trust-region SQP", SqpSettings, Constrained, f64);

impl Sqp {
    /// The most by which the last solve's result breaks a constraint.
    pub fn violation(&self) -> f64 {
        self.current.violations(&self.current.values).fold(0.0, f64::max)
    }

    /// The last estimate of each constraint's multiplier, in the Lagrangian `cost + multipliers · c`.
    pub fn multipliers(&self) -> &[f64] {
        &self.multipliers
    }

    fn begin(&mut self, problem: &mut impl Constrained, state: &mut Iterate) -> Result<(), Error> {
        Error::check_positive("initial_radius", self.settings.initial_radius)?;
        Error::check_tolerance("constraint_tolerance", self.settings.constraint_tolerance)?;
        Error::check_tolerance("progress_tolerance", self.settings.progress_tolerance)?;
        Error::check_positive("step_tolerance", self.settings.step_tolerance)?;
        Bounds::admit(problem.bounds(), problem.dimension(), &mut state.x)?;
        let count = problem.equality_count().saturating_add(problem.inequality_count());
        Error::check_size("constraints", count.max(1), MAX_MATRIX_BYTES / size_of::<f64>())?;
        self.current.x.clone_from(&state.x);
        if !self.current.evaluate(problem)? {
            return Err(Error::UndefinedAtStart);
        }
        (state.outcome.cost, state.outcome.evaluations) = (self.current.cost, 1);
        (self.radius, self.penalty) = (self.settings.initial_radius.min(MAX_RADIUS), 1.0);
        self.multipliers = vec![0.0; count];
        self.curvature.reset(problem, &self.current, &self.multipliers)
    }

    fn advance(
        &mut self,
        problem: &mut impl Constrained,
        state: &mut Iterate,
    ) -> Result<Option<Stop>, Error> {
        let Some(solution) = self.steer(problem.bounds()) else { return Ok(self.shrink(self.radius)) };
        let size = solution.step.iter().fold(0.0, |size: f64, step| size.max(step.abs()));
        let is_at_radius = size > 0.9 * self.radius;
        let repair = self.current.total_violation() - solution.violation;
        let promised = self.penalty * repair - self.model_change(&solution.step);
        let slight = self.settings.progress_tolerance * self.current.cost.abs().max(1.0);
        if promised <= slight && !is_at_radius {
            if self.is_feasible() {
                self.multipliers = solution.multipliers;
                return Ok(Some(Stop::Progress));
            }
            if repair < solution.violation {
                // A minimum of the penalised cost that is not feasible: only a higher price moves it.
                self.penalty *= 10.0;
                return Ok((self.penalty > MAX_PENALTY).then_some(Stop::Infeasible));
            }
        }
        if promised <= 0.0 {
            return Ok(self.shrink(size));
        }

        let mut gain = self.try_step(problem, state, &solution.step)?;
        if gain < GOOD * promised
            && let Some(step) = self.correction(problem.bounds(), &solution, gain, promised)
        {
            let uncorrected = self.trial.clone();
            match self.try_step(problem, state, &step)? {
                corrected if corrected > gain => gain = corrected,
                _ => self.trial = uncorrected,
            }
        }
        if gain < ACCEPTABLE * promised {
            return Ok(self.shrink(size));
        }
        if gain >= GOOD * promised && is_at_radius {
            self.radius = (2.0 * self.radius).min(MAX_RADIUS);
        }
        self.multipliers = solution.multipliers;
        self.curvature.update(problem, &self.current, &self.trial, &self.multipliers)?;
        std::mem::swap(&mut self.current, &mut self.trial);
        state.x.copy_from_slice(&self.current.x);
        state.outcome.cost = self.current.cost;
        Ok(None)
    }

    fn is_feasible(&self) -> bool {
        self.violation() <= self.settings.constraint_tolerance
    }

    fn subproblem<'a>(&'a self, bounds: Option<Bounds<'a>>) -> Subproblem<'a> {
        let Self { current: point, radius, penalty, .. } = self;
        let (values, gradient, hessian) = (&point.values, &point.gradient, &self.curvature.upper);
        Subproblem { point, values, gradient, hessian, bounds, radius: *radius, penalty: *penalty }
    }

    fn model_change(&self, step: &[f64]) -> f64 {
        dot::<f64>((), &self.current.gradient, step) + self.curvature.along(step)
    }

    /// Finds the step, and raises the penalty as far as that step needs.
    fn steer(&mut self, bounds: Option<Bounds<'_>>) -> Option<Solution> {
        let (violation, slack) = (self.current.total_violation(), 0.5 * self.settings.constraint_tolerance);
        let allowed = |least: f64| violation - REQUIRED_REPAIR * (violation - least) + slack;
        let mut solution = self.subproblem(bounds).solve()?;
        if solution.violation > allowed(0.0) {
            let repair = Subproblem { gradient: &[], hessian: &[], penalty: 1.0, ..self.subproblem(bounds) };
            let limit = allowed(repair.solve()?.violation);
            while solution.violation > limit && self.penalty < MAX_PENALTY {
                self.penalty *= 10.0;
                solution = self.subproblem(bounds).solve()?;
            }
        }
        // Below a multiplier, the penalty would reward breaking that constraint.
        let largest = solution.multipliers.iter().fold(0.0, |largest: f64, value| largest.max(value.abs()));
        if solution.violation <= slack || largest > 1.01 * self.penalty {
            self.penalty = self.penalty.max(1.5 * largest).min(MAX_PENALTY);
        }
        Some(solution)
    }

    /// Evaluates the trial point, and returns how far it lowers the penalised cost.
    fn try_step(
        &mut self,
        problem: &mut impl Constrained,
        state: &mut Iterate,
        step: &[f64],
    ) -> Result<f64, Error> {
        self.trial.x.clear();
        self.trial.x.extend(self.current.x.iter().zip(step).map(|(x, step)| x + step));
        if let Some(bounds) = problem.bounds() {
            bounds.clip(&mut self.trial.x);
        }
        state.outcome.evaluations += 1;
        if !self.trial.evaluate(problem)? {
            return Ok(f64::NEG_INFINITY);
        }
        let repair = self.current.total_violation() - self.trial.total_violation();
        Ok(self.current.cost - self.trial.cost + self.penalty * repair)
    }

    /// The step again, with the constraints shifted by the error that the trial showed in their
    /// linearisation; unless that error is not what spoilt it.
    fn correction(
        &self,
        bounds: Option<Bounds<'_>>,
        tried: &Solution,
        gain: f64,
        promised: f64,
    ) -> Option<Vec<f64>> {
        let lost_to_constraints = self.penalty * (self.trial.total_violation() - tried.violation);
        if !(gain.is_finite() && lost_to_constraints > 0.5 * (promised - gain)) {
            return None;
        }
        let values = &self.current.extrapolate(&self.trial.values, -1.0, &tried.step);
        Some(Subproblem { values, ..self.subproblem(bounds) }.solve()?.step)
    }

    /// Follows a failed step of this size.
    fn shrink(&mut self, size: f64) -> Option<Stop> {
        self.radius = 0.25 * size;
        let stop = if self.is_feasible() { Stop::Stalled } else { Stop::Infeasible };
        (self.radius <= self.settings.step_tolerance).then_some(stop)
    }
}
