//! Steepest descent, where a metric says what is steep.

use problem::{Bounds, Error, Iterate, Objective, Outcome, Stop};

/// The share of the promised fall that a searched step must bring.
const SUFFICIENT_FALL: f64 = 1e-4;
/// A search begins this much longer than the last step that was taken.
const GROWTH: f64 = 3.0;

/// How far to go: η in x ← x − η F⁻¹∇C.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Step {
    /// Always this. The cost may then rise.
    Fixed(f64),
    /// Shortened until the cost falls enough.
    Searched {
        /// 1 suits a metric that is near the cost's Hessian; otherwise leave it infinite.
        longest: f64,
    },
}

/// The choices of [`Descent`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DescentSettings {
    /// Fixed or searched.
    pub step: Step,
    /// No variable changes by more than this in one iteration.
    pub max_change: f64,
    /// How many points one search may try.
    pub max_trials: u32,
    /// Stops at a cost that is no more than this. A search also aims for it, so set it for a cost that is flat
    /// beyond some point, such as nearness to obstacles: any step that is too long would lower that too.
    pub cost_threshold: f64,
    /// Stops where the gradient's length under the metric is no more than this.
    pub gradient_tolerance: f64,
    /// Stops once two searched steps in a row each lower the cost by no more than this share of it.
    pub progress_tolerance: f64,
}

impl Default for DescentSettings {
    fn default() -> Self {
        Self {
            step: Step::Searched { longest: f64::INFINITY },
            max_change: f64::INFINITY,
            max_trials: 50,
            cost_threshold: f64::NEG_INFINITY,
            gradient_tolerance: 1e-9,
            progress_tolerance: 1e-12,
        }
    }
}

impl DescentSettings {
    fn check(&self) -> Result<(), Error> {
        match self.step {
            Step::Fixed(step) => Error::check_positive("step", step),
            Step::Searched { longest } => Error::check_setting("longest", longest, "positive", longest > 0.0),
        }?;
        Error::check_setting("max_change", self.max_change, "positive", self.max_change > 0.0)?;
        Error::check_positive("max_trials", self.max_trials.into())?;
        Error::check_threshold(self.cost_threshold)?;
        Error::check_tolerance("gradient_tolerance", self.gradient_tolerance)?;
        Error::check_tolerance("progress_tolerance", self.progress_tolerance)
    }
}

/// Gradient descent under the metric of an [`Objective`], whose inverse is its
/// [`precondition`](Objective::precondition). Without one, it is the plain gradient.
///
/// Every step is along that product, so an inverse that is only semidefinite keeps linear constraints, as
/// [`Functional`](crate::Functional)'s does. Bounds are kept by holding the variables that press on them, and
/// clipping. The result is the best point seen. The method is that of Fu, Yi and Zhang
/// (Nanjing Tech University), on motion planning by functional gradients.
#[derive(Clone, Debug, Default)]
pub struct Descent {
    /// May be changed between solves.
    pub settings: DescentSettings,
    /// Where it is, which under a fixed step need not be the best point.
    point: Vec<f64>,
    gradient: Vec<f64>,
    direction: Vec<f64>,
    trial: Vec<f64>,
    trial_gradient: Vec<f64>,
    next_step: f64,
    was_slow: bool,
}

problem::solver!(Descent, "Functional gradient descent", DescentSettings, Objective, f64);

impl Descent {
    fn begin(&mut self, problem: &mut impl Objective, state: &mut Iterate) -> Result<(), Error> {
        self.settings.check()?;
        Bounds::admit(problem.bounds(), problem.dimension(), &mut state.x)?;
        self.point.clone_from(&state.x);
        self.gradient.resize(state.x.len(), 0.0);
        self.trial_gradient.resize(state.x.len(), 0.0);
        (self.next_step, self.was_slow) = (1.0, false);
        (state.outcome.cost, state.outcome.evaluations) = (problem.evaluate(&state.x, &mut self.gradient), 1);
        if !is_defined(state.outcome.cost, &self.gradient) {
            return Err(Error::UndefinedAtStart);
        }
        if state.outcome.cost <= self.settings.cost_threshold {
            state.finish(Stop::Target);
        }
        Ok(())
    }

    /// Zeroes the direction where a bound holds the gradient back.
    fn hold(&mut self, bounds: Option<Bounds>) {
        let Some(Bounds { lower, upper }) = bounds else { return };
        for (index, (&x, &slope)) in self.point.iter().zip(&self.gradient).enumerate() {
            if (x <= lower[index] && slope >= 0.0) || (x >= upper[index] && slope <= 0.0) {
                self.direction[index] = 0.0;
            }
        }
    }

    /// Evaluates a step. Returns its cost, which is NaN where it is undefined, and the fall that was promised.
    fn try_step(&mut self, problem: &mut impl Objective, step: f64, outcome: &mut Outcome) -> (f64, f64) {
        self.trial.clear();
        self.trial.extend(self.point.iter().zip(&self.direction).map(|(x, way)| x - step * way));
        if let Some(bounds) = problem.bounds() {
            bounds.clip(&mut self.trial);
        }
        let moves = self.point.iter().zip(&self.trial).zip(&self.gradient);
        let promised: f64 = moves.map(|((from, to), slope)| (from - to) * slope).sum();
        if !promised.is_finite() {
            return (f64::NAN, promised);
        }
        outcome.evaluations += 1;
        let cost = problem.evaluate(&self.trial, &mut self.trial_gradient);
        (if is_defined(cost, &self.trial_gradient) { cost } else { f64::NAN }, promised)
    }

    /// The cost after the first step, from `step` down, that lowers it enough.
    fn search(&mut self, problem: &mut impl Objective, mut step: f64, outcome: &mut Outcome) -> Option<f64> {
        for _ in 0..self.settings.max_trials {
            let (cost, promised) = self.try_step(problem, step, outcome);
            if cost < outcome.cost && outcome.cost - cost >= SUFFICIENT_FALL * promised {
                self.next_step = GROWTH * step;
                return Some(cost);
            }
            // To the least point of the parabola through what is known.
            let share = promised / (2.0 * (cost - outcome.cost + promised));
            step *= if share.is_nan() { 0.25 } else { share.clamp(0.1, 0.5) };
        }
        None
    }

    fn advance(&mut self, problem: &mut impl Objective, state: &mut Iterate) -> Result<Option<Stop>, Error> {
        self.direction.clone_from(&self.gradient);
        self.hold(problem.bounds());
        problem.precondition(&mut self.direction);
        self.hold(problem.bounds());
        let steepness: f64 = self.direction.iter().zip(&self.gradient).map(|(a, b)| a * b).sum();
        if steepness <= self.settings.gradient_tolerance.powi(2) {
            return Ok(Some(Stop::Gradient));
        }
        let widest = self.direction.iter().fold(0.0, |widest: f64, way| widest.max(way.abs()));
        let (allowed, before) = (self.settings.max_change / widest, state.outcome.cost);
        let cost = match self.settings.step {
            Step::Fixed(step) => Some(self.try_step(problem, step.min(allowed), &mut state.outcome).0),
            Step::Searched { longest } => {
                // A parabola with this slope bottoms out at the threshold here, whatever the metric's scale.
                let aimed = 2.0 * (before - self.settings.cost_threshold) / steepness;
                let first = if aimed.is_finite() { aimed } else { self.next_step };
                self.search(problem, first.min(longest).min(allowed), &mut state.outcome)
            }
        };
        let Some(cost) = cost.filter(|cost| !cost.is_nan()) else { return Ok(Some(Stop::Stalled)) };
        std::mem::swap(&mut self.point, &mut self.trial);
        std::mem::swap(&mut self.gradient, &mut self.trial_gradient);
        state.offer(&self.point, cost);
        let is_slow = matches!(self.settings.step, Step::Searched { .. })
            && before - cost <= self.settings.progress_tolerance * before.abs();
        let was_slow = std::mem::replace(&mut self.was_slow, is_slow);
        Ok(if cost <= self.settings.cost_threshold {
            Some(Stop::Target)
        } else {
            (is_slow && was_slow).then_some(Stop::Progress)
        })
    }
}

fn is_defined(cost: f64, gradient: &[f64]) -> bool {
    cost.is_finite() && gradient.iter().all(|slope| slope.is_finite())
}
