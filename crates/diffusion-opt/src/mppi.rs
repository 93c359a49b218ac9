//! Model predictive path integral control, as an optimizer.

use problem::{Error, Iterate, Objective, Stop};

use crate::sampling::Sampler;

/// The choices of [`Mppi`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MppiSettings {
    /// How many points each iteration costs, the mean among them; at least 2.
    pub samples: usize,
    /// The first iteration's standard deviation, as a factor on the problem's
    /// [`shape_noise`](Objective::shape_noise).
    pub noise: f64,
    /// What multiplies the noise after each iteration: above 0, and at most 1.
    pub noise_decay: f64,
    /// The softmax's temperature, as a part of the samples' mean excess over the best of them.
    /// Near 0 the mean jumps to the best sample; higher, it averages over more.
    pub temperature: f64,
    /// Stops at a cost that is no more than this.
    pub cost_threshold: f64,
    /// Each solve draws the same numbers for the same seed.
    pub seed: u64,
}

impl Default for MppiSettings {
    fn default() -> Self {
        Self {
            samples: 64,
            noise: 1.0,
            noise_decay: 0.95,
            temperature: 0.1,
            cost_threshold: f64::NEG_INFINITY,
            seed: 0,
        }
    }
}

impl MppiSettings {
    fn check(&self) -> Result<(), Error> {
        let Self { samples, noise, noise_decay: decay, temperature, cost_threshold, .. } = *self;
        Error::check_setting("samples", samples as f64, "at least 2", samples >= 2)?;
        Error::check_positive("noise", noise)?;
        Error::check_setting("noise_decay", decay, "above 0 and at most 1", decay > 0.0 && decay <= 1.0)?;
        Error::check_positive("temperature", temperature)?;
        Error::check_threshold(cost_threshold)
    }
}

/// MPPI for an [`Objective`], of which it needs only [`costs`](Objective::costs).
///
/// Each iteration draws samples about a mean, clips them to the bounds, and moves the mean to their
/// average under a softmax of their costs. The result is the best sample seen. Samples whose cost is
/// not finite have no weight, but the start's must be finite.
#[derive(Clone, Debug, Default)]
pub struct Mppi {
    /// May be changed between solves.
    pub settings: MppiSettings,
    sampler: Sampler,
    noise: f64,
}

problem::solver!(Mppi, "MPPI", MppiSettings, Objective, f64);

impl Mppi {
    fn begin(&mut self, problem: &mut impl Objective, state: &mut Iterate) -> Result<(), Error> {
        self.settings.check()?;
        state.cost_start(problem)?;
        self.sampler.reset(&state.x, self.settings.samples, self.settings.seed)?;
        self.noise = self.settings.noise;
        if state.outcome.cost <= self.settings.cost_threshold {
            state.finish(Stop::Target);
        }
        Ok(())
    }

    fn advance(&mut self, problem: &mut impl Objective, state: &mut Iterate) -> Result<Option<Stop>, Error> {
        problem.centre_noise(self.sampler.mean());
        let (points, costs) = self.sampler.scatter(problem, self.noise);
        problem.costs(points, costs);
        state.outcome.evaluations += self.settings.samples as u64;
        if let Some((point, cost)) = self.sampler.best() {
            state.offer(point, cost);
        }
        self.sampler.recentre(self.settings.temperature * self.sampler.mean_excess());
        self.noise *= self.settings.noise_decay;
        Ok((state.outcome.cost <= self.settings.cost_threshold).then_some(Stop::Target))
    }
}
