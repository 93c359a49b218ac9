//! Model-based diffusion, with a multiplier for constraints.

use problem::{Bounds, Error, Iterate, Objective, Outcome, Stop};

use crate::sampling::Sampler;

/// The most steps in a schedule.
const MAX_STEPS: usize = 1 << 20;

/// The choices of [`Diffusion`]. A pair is a schedule: its values at the first step and the last, linear between.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DiffusionSettings {
    /// How many denoising steps there are.
    pub steps: usize,
    /// β, between 0 and 1. A step's variance is 1 − ∏(1 − β), over that step and all later ones.
    pub beta: [f64; 2],
    /// A factor on the problem's [`shape_noise`](Objective::shape_noise).
    pub noise: f64,
    /// How many points a step costs, the mean among them; at least 2.
    pub samples: [usize; 2],
    /// The softmax's temperature, in standard deviations of the samples' scores.
    pub temperature: [f64; 2],
    /// The first price of a unit of violation.
    pub multiplier: f64,
    /// What each step adds to that price, for each unit of the mean's violation.
    pub multiplier_rate: f64,
    /// The price never falls below this.
    pub least_multiplier: f64,
    /// Each solve draws the same numbers for the same seed.
    pub seed: u64,
}

impl Default for DiffusionSettings {
    fn default() -> Self {
        Self {
            steps: 200,
            beta: [1e-2, 1e-4],
            noise: 1.0,
            samples: [200; 2],
            temperature: [0.1; 2],
            multiplier: 1.0,
            multiplier_rate: 0.1,
            least_multiplier: 0.0,
            seed: 0,
        }
    }
}

impl DiffusionSettings {
    fn check(&self) -> Result<(), Error> {
        Error::check_size("steps", self.steps, MAX_STEPS)?;
        Error::check_positive("noise", self.noise)?;
        for end in 0..2 {
            let (beta, samples) = (self.beta[end], self.samples[end]);
            Error::check_setting("beta", beta, "between 0 and 1", beta > 0.0 && beta < 1.0)?;
            Error::check_setting("samples", samples as f64, "at least 2", samples >= 2)?;
            Error::check_positive("temperature", self.temperature[end])?;
        }
        Error::check_tolerance("multiplier", self.multiplier)?;
        Error::check_tolerance("multiplier_rate", self.multiplier_rate)?;
        Error::check_tolerance("least_multiplier", self.least_multiplier)
    }

    fn at(&self, step: usize, [first, last]: [f64; 2]) -> f64 {
        first + (last - first) * step as f64 / (self.steps - 1).max(1) as f64
    }
}

/// Model-based diffusion for an [`Objective`], of which it needs only
/// [`costs_and_violations`](Objective::costs_and_violations).
///
/// Each step draws samples about a mean with less noise than the last, clips them to the bounds, and
/// moves the mean to their average under a softmax of `cost + multiplier × max(0, violation)`. The
/// multiplier rises while the mean is infeasible. The result is the best feasible sample, or if there
/// is none, the least infeasible, with [`Stop::Infeasible`].
#[derive(Clone, Debug, Default)]
pub struct Diffusion {
    /// May be changed between solves.
    pub settings: DiffusionSettings,
    sampler: Sampler,
    violations: Vec<f64>,
    step: usize,
    /// ∏(1 − β) over the steps that remain, as its logarithm.
    log_signal: f64,
    multiplier: f64,
    /// Of the best sample; zero if it is feasible.
    violation: f64,
}

problem::argmin_solver!(Diffusion, "Model-based diffusion", Objective, f64);

impl Diffusion {
    /// A solver with these settings, which are checked when it runs.
    pub fn new(settings: DiffusionSettings) -> Self {
        Self { settings, ..Self::default() }
    }

    /// Runs the whole schedule from `x`, moved inside the bounds, and leaves the best sample there.
    pub fn minimize<P: Objective + ?Sized>(
        &mut self,
        problem: &mut P,
        x: &mut [f64],
    ) -> Result<Outcome, Error> {
        let steps = self.settings.steps as u64;
        problem::minimize(self, problem, x, steps)
    }

    /// By how much the last solve's result breaks its constraints; zero if it is feasible.
    pub fn violation(&self) -> f64 {
        self.violation
    }

    fn begin(&mut self, problem: &mut impl Objective, state: &mut Iterate) -> Result<(), Error> {
        let settings = self.settings;
        settings.check()?;
        Bounds::admit(problem.bounds(), problem.dimension(), &mut state.x)?;
        self.sampler.reset(&state.x, settings.samples[0].max(settings.samples[1]), settings.seed)?;
        let (mut cost, mut violation) = ([0.0], [0.0]);
        problem.costs_and_violations(&state.x, &mut cost, &mut violation);
        if !(cost[0] + violation[0]).is_finite() {
            return Err(Error::UndefinedAtStart);
        }
        (state.outcome.cost, state.outcome.evaluations) = (cost[0], 1);
        (self.step, self.multiplier, self.violation) = (0, settings.multiplier, violation[0].max(0.0));
        self.log_signal = (0..settings.steps).map(|step| (-settings.at(step, settings.beta)).ln_1p()).sum();
        Ok(())
    }

    fn advance(&mut self, problem: &mut impl Objective, state: &mut Iterate) -> Result<Option<Stop>, Error> {
        let (settings, step) = (self.settings, self.step);
        let count = settings.at(step, settings.samples.map(|count| count as f64)).round() as usize;
        problem.centre_noise(self.sampler.mean());
        self.sampler.resize(count);
        self.violations.resize(count, 0.0);
        let (points, scores) =
            self.sampler.scatter(problem, settings.noise * (-self.log_signal.exp_m1()).sqrt());
        problem.costs_and_violations(points, scores, &mut self.violations);
        state.outcome.evaluations += count as u64;
        for ((point, score), &violation) in
            points.chunks_exact(state.x.len()).zip(scores).zip(&self.violations)
        {
            let excess = if violation <= 0.0 { 0.0 } else { violation };
            if score.is_finite() && (excess, *score) < (self.violation, state.outcome.cost) {
                state.x.copy_from_slice(point);
                (self.violation, state.outcome.cost) = (excess, *score);
            }
            *score += self.multiplier * excess;
        }
        self.sampler.recentre(settings.at(step, settings.temperature) * self.sampler.deviation());
        // The first sample is the mean.
        if self.violations[0].is_finite() {
            self.multiplier = (self.multiplier + settings.multiplier_rate * self.violations[0])
                .max(settings.least_multiplier);
        }
        self.log_signal -= (-settings.at(step, settings.beta)).ln_1p();
        self.step += 1;
        let stop = if self.violation > 0.0 { Stop::Infeasible } else { Stop::Progress };
        Ok((self.step == settings.steps).then_some(stop))
    }
}
