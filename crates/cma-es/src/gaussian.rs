//! The search distribution, and how it learns from ranked samples. The symbols are the tutorial's.

use nalgebra::{DMatrix, DVector, SymmetricEigen};

/// Past this ratio of C's eigenvalues, the least of them is rounding.
const MAX_CONDITION: f64 = 1e14;

/// The tutorial's default constants, for a dimension and a population.
#[derive(Clone, Debug, Default)]
struct Rates {
    /// Of the better half of a generation, best first. They add up to 1.
    weights: Vec<f64>,
    /// μ_eff.
    effective_parents: f64,
    /// c_σ.
    step_path: f64,
    /// d_σ.
    damping: f64,
    /// c_c.
    covariance_path: f64,
    /// c_1.
    rank_one: f64,
    /// c_μ.
    rank_mu: f64,
    /// E‖N(0, I)‖.
    expected_length: f64,
}

impl Rates {
    fn new(n: f64, population: usize) -> Self {
        let middle = (population + 1) as f64 / 2.0;
        let mut weights: Vec<_> = (1..=population / 2).map(|rank| (middle / rank as f64).ln()).collect();
        let total: f64 = weights.iter().sum();
        weights.iter_mut().for_each(|weight| *weight /= total);
        let mu = weights.iter().map(|weight| weight * weight).sum::<f64>().recip();
        let (step_path, rank_one) = ((mu + 2.0) / (n + mu + 5.0), 2.0 / ((n + 1.3).powi(2) + mu));
        Self {
            weights,
            effective_parents: mu,
            step_path,
            damping: 1.0 + 2.0 * (((mu - 1.0) / (n + 1.0)).sqrt() - 1.0).max(0.0) + step_path,
            covariance_path: (4.0 + mu / n) / (n + 4.0 + 2.0 * mu / n),
            rank_one,
            rank_mu: (2.0 * (mu - 2.0 + mu.recip()) / ((n + 2.0).powi(2) + mu)).min(1.0 - rank_one),
            expected_length: n.sqrt() * (1.0 - 1.0 / (4.0 * n) + 1.0 / (21.0 * n * n)),
        }
    }
}

/// N(m, σ²C), which begins about zero with C = I.
#[derive(Clone, Debug, Default)]
pub(crate) struct Gaussian {
    pub mean: DVector<f64>,
    /// σ.
    pub step: f64,
    /// BD, where C = BD²Bᵀ as it was last decomposed. It takes a standard normal z to a sample's y.
    pub root: DMatrix<f64>,
    /// B.
    axes: DMatrix<f64>,
    covariance: DMatrix<f64>,
    /// p_σ.
    step_path: DVector<f64>,
    /// p_c.
    covariance_path: DVector<f64>,
    rates: Rates,
    generations: u32,
    is_degenerate: bool,
}

impl Gaussian {
    pub fn new(dimension: usize, population: usize, step: f64) -> Self {
        let (zero, identity) = (DVector::zeros(dimension), DMatrix::identity(dimension, dimension));
        Self {
            mean: zero.clone(),
            step,
            root: identity.clone(),
            axes: identity.clone(),
            covariance: identity,
            step_path: zero.clone(),
            covariance_path: zero,
            rates: Rates::new(dimension as f64, population),
            generations: 0,
            is_degenerate: false,
        }
    }

    /// The greatest standard deviation in any direction.
    pub fn widest(&self) -> f64 {
        self.step * self.root.column_iter().map(|axis| axis.norm()).fold(0.0, f64::max)
    }

    /// Whether C has grown too thin to decompose.
    pub fn is_degenerate(&self) -> bool {
        self.is_degenerate
    }

    /// Learns from a generation, whose z are the columns of `normals`. `order` lists them, best first.
    pub fn update(&mut self, normals: &DMatrix<f64>, order: &[usize]) {
        let (rates, n) = (&self.rates, self.mean.len() as f64);
        let weights = DVector::from_column_slice(&rates.weights);
        let parents = normals.select_columns(&order[..weights.len()]);
        let (mean_normal, steps) = (&parents * &weights, &self.root * &parents);
        let mean_step = &steps * &weights;
        self.mean.axpy(self.step, &mean_step, 1.0);
        self.generations = self.generations.saturating_add(1);

        // This gain keeps a path standard normal while selection is random. C^(−½) y is B z.
        let gain = |rate: f64| (rate * (2.0 - rate) * rates.effective_parents).sqrt();
        self.step_path.gemv(gain(rates.step_path), &self.axes, &mean_normal, 1.0 - rates.step_path);
        let length = self.step_path.norm() / rates.expected_length;
        self.step *= (rates.step_path / rates.damping * (length - 1.0)).exp();

        // h_σ: while σ is far too small, p_c would stretch C in its place.
        let filled = 1.0 - (1.0 - rates.step_path).powf(2.0 * f64::from(self.generations));
        let is_steady = f64::from(length / filled.sqrt() < 1.4 + 2.0 / (n + 1.0));
        let rate = rates.covariance_path;
        self.covariance_path.axpy(is_steady * gain(rate), &mean_step, 1.0 - rate);

        let withheld = (1.0 - is_steady) * rate * (2.0 - rate);
        let kept = 1.0 - rates.rank_one * (1.0 - withheld) - rates.rank_mu;
        self.covariance.ger(rates.rank_one, &self.covariance_path, &self.covariance_path, kept);
        for (step, weight) in steps.column_iter().zip(&rates.weights) {
            self.covariance.ger(rates.rank_mu * weight, &step, &step, 1.0);
        }

        // C changes so slowly that this keeps the cubic work to a small part of the whole.
        let interval = (10.0 * n * (rates.rank_one + rates.rank_mu)).recip().ceil() as u32;
        if self.generations.is_multiple_of(interval) {
            self.decompose();
        }
    }

    fn decompose(&mut self) {
        let found = SymmetricEigen::try_new(self.covariance.clone(), f64::EPSILON, 100 * self.mean.len());
        match found.filter(|found| found.eigenvalues.max() < MAX_CONDITION * found.eigenvalues.min()) {
            Some(SymmetricEigen { eigenvectors, eigenvalues }) => {
                self.root = &eigenvectors * DMatrix::from_diagonal(&eigenvalues.map(f64::sqrt));
                self.axes = eigenvectors;
            }
            None => self.is_degenerate = true,
        }
    }
}
