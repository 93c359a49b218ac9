//! Drawing samples about a mean, costing them as a batch, and moving the mean by their softmax.

use problem::{Error, Objective};
use rand::SeedableRng;
use rand_distr::{Distribution, StandardNormal};
use rand_pcg::Pcg64Mcg;

/// The most numbers in one batch of samples.
const MAX_BATCH: usize = 1 << 26;

#[derive(Clone, Debug)]
pub(crate) struct Sampler {
    random: Pcg64Mcg,
    mean: Vec<f64>,
    /// One sample after another.
    points: Vec<f64>,
    costs: Vec<f64>,
}

impl Default for Sampler {
    fn default() -> Self {
        Self { random: Pcg64Mcg::seed_from_u64(0), mean: Vec::new(), points: Vec::new(), costs: Vec::new() }
    }
}

impl Sampler {
    /// Starts afresh about `mean`, which is not empty.
    pub fn reset(&mut self, mean: &[f64], samples: usize, seed: u64) -> Result<(), Error> {
        Error::check_size("samples", samples, MAX_BATCH / mean.len())?;
        self.random = Pcg64Mcg::seed_from_u64(seed);
        mean.clone_into(&mut self.mean);
        self.resize(samples);
        Ok(())
    }

    /// Sets the size of the next batches, to no more than at the reset.
    pub fn resize(&mut self, samples: usize) {
        self.points.resize(samples * self.mean.len(), 0.0);
        self.costs.resize(samples, 0.0);
    }

    pub fn mean(&self) -> &[f64] {
        &self.mean
    }

    /// Draws a batch within the bounds, with `spread` times the problem's noise. The caller writes its costs.
    ///
    /// The first sample is the mean itself: in many dimensions it is far better than any draw.
    pub fn scatter(&mut self, problem: &mut impl Objective, spread: f64) -> (&[f64], &mut [f64]) {
        for (index, point) in self.points.chunks_exact_mut(self.mean.len()).enumerate() {
            if index == 0 {
                point.copy_from_slice(&self.mean);
            } else {
                point.fill_with(|| StandardNormal.sample(&mut self.random));
                problem.shape_noise(point);
                for (value, &mean) in point.iter_mut().zip(&self.mean) {
                    let moved = mean + spread * *value;
                    *value = if moved.is_finite() { moved } else { mean };
                }
            }
            if let Some(bounds) = problem.bounds() {
                bounds.clip(point);
            }
        }
        (&self.points, &mut self.costs)
    }

    /// The sample of least cost, if any has a finite one.
    pub fn best(&self) -> Option<(&[f64], f64)> {
        defined(&self.points, &self.costs).min_by(|a, b| a.1.total_cmp(&b.1))
    }

    /// The average of a function of the finite costs.
    fn average(&self, term: impl Fn(f64) -> f64) -> f64 {
        let costs = || self.costs.iter().copied().filter(|cost| cost.is_finite());
        let count = costs().count() as f64;
        costs().map(|cost| term(cost) / count).sum()
    }

    /// The mean excess of the costs over their least.
    pub fn mean_excess(&self) -> f64 {
        self.best().map_or(0.0, |(_, least)| self.average(|cost| cost - least))
    }

    /// The standard deviation of the costs.
    pub fn deviation(&self) -> f64 {
        let mean = self.average(|cost| cost);
        self.average(|cost| (cost - mean).powi(2)).sqrt()
    }

    /// Moves the mean to the samples' average, weighted by exp(−cost / `scale`).
    pub fn recentre(&mut self, scale: f64) {
        let Some((_, least)) = self.best() else { return };
        let mut total = 0.0;
        for (point, cost) in defined(&self.points, &self.costs) {
            let weight = if cost == least { 1.0 } else { ((least - cost) / scale).exp() };
            if weight > 0.0 {
                total += weight;
                let share = weight / total;
                for (mean, value) in self.mean.iter_mut().zip(point) {
                    *mean = (1.0 - share) * *mean + share * value;
                }
            }
        }
    }
}

/// The samples whose cost is finite.
fn defined<'a>(points: &'a [f64], costs: &'a [f64]) -> impl Iterator<Item = (&'a [f64], f64)> {
    points
        .chunks_exact(points.len() / costs.len())
        .zip(costs.iter().copied())
        .filter(|(_, cost)| cost.is_finite())
}
