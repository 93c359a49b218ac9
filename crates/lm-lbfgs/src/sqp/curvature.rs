//! The Hessian of the Lagrangian: the problem's own, or else a damped BFGS estimate.

use problem::{Constrained, Entry, Error};

use super::point::{Point, check_entries};
use crate::MAX_MATRIX_BYTES;
use crate::elementwise::dot;

/// Powell's damping keeps at least this part of the curvature along a step.
const LEAST_KEPT: f64 = 0.2;

#[derive(Clone, Debug, Default)]
pub(super) struct Curvature {
    /// The upper triangle.
    pub upper: Vec<Entry>,
    /// The whole estimate, which is empty until the first step.
    estimate: Vec<f64>,
}

impl Curvature {
    pub fn reset(
        &mut self,
        problem: &mut impl Constrained,
        point: &Point,
        multipliers: &[f64],
    ) -> Result<(), Error> {
        self.estimate.clear();
        if !self.ask(problem, point, multipliers)? {
            self.upper.extend((0..point.x.len()).map(|i| Entry { row: i, column: i, value: 1.0 }));
        }
        Ok(())
    }

    /// Follows a move between two points.
    pub fn update(
        &mut self,
        problem: &mut impl Constrained,
        from: &Point,
        to: &Point,
        multipliers: &[f64],
    ) -> Result<(), Error> {
        if !self.ask(problem, to, multipliers)? {
            let change =
                difference(&to.lagrangian_gradient(multipliers), &from.lagrangian_gradient(multipliers));
            self.learn(&difference(&to.x, &from.x), change);
            let size = to.x.len();
            let entries =
                (0..).zip(&self.estimate).map(|(i, &value)| Entry { row: i / size, column: i % size, value });
            self.upper.extend(entries.filter(|entry| entry.row <= entry.column));
        }
        Ok(())
    }

    /// ½ stepᵀ H step.
    pub fn along(&self, step: &[f64]) -> f64 {
        let term = |&Entry { row, column, value }: &Entry| {
            value * step[row] * step[column] * if row == column { 0.5 } else { 1.0 }
        };
        self.upper.iter().map(term).sum()
    }

    /// Takes the problem's Hessian. If there is none, leaves no entries and returns false.
    fn ask(
        &mut self,
        problem: &mut impl Constrained,
        point: &Point,
        multipliers: &[f64],
    ) -> Result<bool, Error> {
        let size = point.x.len();
        self.upper.clear();
        if !problem.hessian(&point.x, multipliers, &mut self.upper) {
            self.upper.clear();
            let limit = (MAX_MATRIX_BYTES / size_of::<Entry>()).isqrt();
            return Error::check_size("variables without a Hessian", size, limit).map(|()| false);
        }
        check_entries("Hessian", &self.upper, size, size)?;
        match self.upper.iter().find(|entry| entry.row > entry.column || !entry.value.is_finite()) {
            Some(&Entry { row, column, value }) => Err(Error::HessianEntry { row, column, value }),
            None => Ok(true),
        }
    }

    fn learn(&mut self, step: &[f64], mut change: Vec<f64>) {
        let size = step.len();
        let met: f64 = dot((), step, &change);
        if self.estimate.is_empty() {
            let scale = met / dot::<f64>((), step, step);
            let scale = if scale > 0.0 && scale.is_normal() { scale } else { 1.0 };
            self.estimate.extend((0..size * size).map(|i| if i % (size + 1) == 0 { scale } else { 0.0 }));
        }
        let foreseen: Vec<f64> = self.estimate.chunks_exact(size).map(|row| dot((), row, step)).collect();
        let expected: f64 = dot((), step, &foreseen);
        if !(expected > 0.0 && expected.is_normal() && met.is_finite()) {
            return;
        }
        if met < LEAST_KEPT * expected {
            let share = (1.0 - LEAST_KEPT) * expected / (expected - met);
            for (change, foreseen) in change.iter_mut().zip(&foreseen) {
                *change = share * *change + (1.0 - share) * foreseen;
            }
        }
        let met = met.max(LEAST_KEPT * expected);
        for (i, row) in self.estimate.chunks_exact_mut(size).enumerate() {
            for (j, value) in row.iter_mut().enumerate() {
                *value += change[i] * change[j] / met - foreseen[i] * foreseen[j] / expected;
            }
        }
    }
}

fn difference(a: &[f64], b: &[f64]) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| a - b).collect()
}
