//! A primitive as an affine function of its weights and its ends.

use super::Dmp;
use crate::error::{check_count, check_each};
use crate::{BSpline, Error};

/// ξ = Aw + Bg + Cy₀: one coordinate at some instants, from its weights, its goal and its start.
/// Every coordinate has the same three.
#[derive(Clone, Debug, PartialEq)]
pub struct AffineForm {
    /// A: a row for each instant, with an entry for each Gaussian.
    pub by_weights: Vec<f64>,
    /// B: an entry for each instant.
    pub by_goal: Vec<f64>,
    /// C: an entry for each instant.
    pub by_start: Vec<f64>,
}

impl Dmp {
    /// The spring's states at each knot, under each Gaussian alone.
    fn responses(&self) -> Vec<[f64; 3]> {
        let count = self.forcing.knots.len();
        let identity: Vec<_> = (0..count * count).map(|at| f64::from(at % (count + 1) == 0)).collect();
        self.forcing.respond(&identity, count)
    }

    /// Derivative `order` of a rollout that takes one second, at `times` from 0 to 1. It holds for any weights
    /// that meet the [`end_conditions`](Self::end_conditions). Memory is quadratic in the Gaussians.
    pub fn affine_form(&self, times: &[f64], order: usize) -> Result<AffineForm, Error> {
        check_each("times", times, "from 0 to 1", |_, time| (0.0..=1.0).contains(&time))?;
        let sample = |states: &[[f64; 3]]| {
            let width = states.len() / self.forcing.knots.len();
            let curve = BSpline::along_states(&self.forcing.knots, |knot| {
                [0, 1, 2]
                    .map(|order| states[knot * width..][..width].iter().map(|state| state[order]).collect())
            })?;
            Ok(times.iter().flat_map(|&time| curve.evaluate(time, order)).collect::<Vec<_>>())
        };
        let by_goal = sample(&self.progress)?;
        let by_start = by_goal.iter().map(|share| f64::from(order == 0) - share).collect();
        Ok(AffineForm { by_weights: sample(&self.responses())?, by_goal, by_start })
    }

    /// Four orthonormal rows K, each with an entry for every Gaussian. A spring only approaches its goal; but
    /// where Kw = 0 it starts without acceleration, and comes exactly to rest there.
    pub fn end_conditions(&self) -> Vec<f64> {
        let (count, responses) = (self.forcing.knots.len(), self.responses());
        let mut rows = Vec::new();
        for (knot, order) in [(0, 2), (count - 1, 2), (count - 1, 1), (count - 1, 0)] {
            let mut row: Vec<_> =
                responses[knot * count..][..count].iter().map(|state| state[order]).collect();
            remove_parts(&mut row, 1, &rows);
            let length = row.iter().map(|entry| entry * entry).sum::<f64>().sqrt();
            rows.extend(row.iter().map(|entry| entry / length));
        }
        rows
    }

    /// The same primitive with the weights nearest to these that meet the end conditions.
    pub fn with_weights(mut self, weights: &[f64]) -> Result<Self, Error> {
        check_count("weights", self.weights.len(), weights.len())?;
        check_each("weights", weights, "finite", |_, weight| weight.is_finite())?;
        let conditions = self.end_conditions();
        self.weights.copy_from_slice(weights);
        remove_parts(&mut self.weights, self.start.len(), &conditions);
        Ok(self)
    }
}

/// Takes from each of `width` columns its part along each of some orthonormal `directions`.
fn remove_parts(columns: &mut [f64], width: usize, directions: &[f64]) {
    for direction in directions.chunks_exact(columns.len() / width) {
        for column in 0..width {
            let part: f64 = columns[column..].iter().step_by(width).zip(direction).map(|(a, b)| a * b).sum();
            columns[column..].iter_mut().step_by(width).zip(direction).for_each(|(a, b)| *a -= part * b);
        }
    }
}
