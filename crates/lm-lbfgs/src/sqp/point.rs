//! A point of a constrained problem, with everything that was evaluated there.

use problem::{Constrained, Entry, Error};

#[derive(Clone, Debug, Default)]
pub(super) struct Point {
    pub x: Vec<f64>,
    pub cost: f64,
    pub gradient: Vec<f64>,
    /// Of the equalities, then of the inequalities.
    pub values: Vec<f64>,
    pub jacobian: Vec<Entry>,
    pub equalities: usize,
}

impl Point {
    /// Evaluates at `self.x`. Returns whether everything there is finite.
    pub fn evaluate(&mut self, problem: &mut impl Constrained) -> Result<bool, Error> {
        self.equalities = problem.equality_count();
        self.gradient.resize(self.x.len(), 0.0);
        self.values.resize(self.equalities + problem.inequality_count(), 0.0);
        self.jacobian.clear();
        self.cost = problem.evaluate(&self.x, &mut self.gradient);
        problem.constraints(&self.x, &mut self.values, &mut self.jacobian);
        check_entries("constraints' Jacobian", &self.jacobian, self.values.len(), self.x.len())?;
        let slopes = self.jacobian.iter().map(|entry| &entry.value).chain(&self.gradient);
        Ok(slopes.chain(&self.values).chain([&self.cost]).all(|value| value.is_finite()))
    }

    /// By how much each constraint is broken, were these its `values`.
    pub fn violations(&self, values: &[f64]) -> impl Iterator<Item = f64> {
        let (equalities, inequalities) = values.split_at(self.equalities);
        equalities.iter().map(|value| value.abs()).chain(inequalities.iter().map(|value| value.max(0.0)))
    }

    pub fn total_violation(&self) -> f64 {
        self.violations(&self.values).sum()
    }

    /// `values` + `factor` × Jacobian × `step`.
    pub fn extrapolate(&self, values: &[f64], factor: f64, step: &[f64]) -> Vec<f64> {
        let mut values = values.to_vec();
        for entry in &self.jacobian {
            values[entry.row] += factor * entry.value * step[entry.column];
        }
        values
    }

    pub fn lagrangian_gradient(&self, multipliers: &[f64]) -> Vec<f64> {
        let mut gradient = self.gradient.clone();
        for entry in &self.jacobian {
            gradient[entry.column] += multipliers[entry.row] * entry.value;
        }
        gradient
    }
}

pub(super) fn check_entries(
    what: &'static str,
    entries: &[Entry],
    rows: usize,
    columns: usize,
) -> Result<(), Error> {
    match entries.iter().find(|entry| entry.row >= rows || entry.column >= columns) {
        Some(&Entry { row, column, .. }) => Err(Error::EntryOutside { what, row, column, rows, columns }),
        None => Ok(()),
    }
}
