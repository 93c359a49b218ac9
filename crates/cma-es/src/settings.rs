//! What a caller may choose.

use problem::Error;

/// The choices of [`CmaEs`](crate::CmaEs).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CmaEsSettings {
    /// The first standard deviation, σ, as a factor on the problem's
    /// [`shape_noise`](problem::Objective::shape_noise).
    pub noise: f64,
    /// How many points a generation of the first run has; at least 2. The default is 4 + ⌊3 ln n⌋.
    pub population: Option<usize>,
    /// How often to begin again from the start, with twice the population, when a run has ended.
    pub restarts: u32,
    /// Stops before a generation that would take it past this many evaluations. The start is always evaluated.
    pub max_evaluations: u64,
    /// Stops at a cost that is no more than this.
    pub cost_threshold: f64,
    /// A run ends once its widest standard deviation is no more than this share of `noise`.
    pub step_tolerance: f64,
    /// A run ends once the best costs of its recent generations differ by no more than this share of them.
    pub progress_tolerance: f64,
    /// Each solve draws the same numbers for the same seed.
    pub seed: u64,
}

impl Default for CmaEsSettings {
    fn default() -> Self {
        Self {
            noise: 1.0,
            population: None,
            restarts: 0,
            max_evaluations: u64::MAX,
            cost_threshold: f64::NEG_INFINITY,
            step_tolerance: 1e-12,
            progress_tolerance: 1e-12,
            seed: 0,
        }
    }
}

impl CmaEsSettings {
    pub(crate) fn check(&self) -> Result<(), Error> {
        Error::check_positive("noise", self.noise)?;
        if let Some(population) = self.population {
            Error::check_setting("population", population as f64, "at least 2", population >= 2)?;
        }
        Error::check_threshold(self.cost_threshold)?;
        Error::check_tolerance("step_tolerance", self.step_tolerance)?;
        Error::check_tolerance("progress_tolerance", self.progress_tolerance)
    }
}
