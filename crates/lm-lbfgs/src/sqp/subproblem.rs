//! The quadratic program of one step, posed to clarabel.
//!
//! Equalities, and inequalities that are broken already, are elastic: each has a slack variable,
//! which pays for breaking it. So the zero step is always allowed, and there is always a solution.

use clarabel::algebra::CscMatrix;
use clarabel::solver::{DefaultSettings, DefaultSolver, IPSolver, NonnegativeConeT, SolverStatus};
use problem::{Bounds, Entry};

use super::point::Point;

/// Clarabel's tolerance on the duality gap and on feasibility.
const PRECISION: f64 = 1e-11;

#[derive(Clone, Copy)]
pub(super) struct Subproblem<'a> {
    pub point: &'a Point,
    /// The constraints' values at the zero step.
    pub values: &'a [f64],
    pub gradient: &'a [f64],
    pub hessian: &'a [Entry],
    pub bounds: Option<Bounds<'a>>,
    /// The most that a variable may move.
    pub radius: f64,
    /// The price of a unit of violation.
    pub penalty: f64,
}

pub(super) struct Solution {
    pub step: Vec<f64>,
    pub multipliers: Vec<f64>,
    /// The sum of the linearised constraints' violations, after the step.
    pub violation: f64,
}

/// Inequalities A z ≤ b, where z is the step and then the slacks.
#[derive(Default)]
struct Rows {
    entries: Vec<Entry>,
    limits: Vec<f64>,
}

impl Rows {
    /// Adds a row with at most one entry so far, and returns its index.
    fn push(&mut self, term: Option<(usize, f64)>, limit: f64) -> usize {
        let row = self.limits.len();
        self.entries.extend(term.map(|(column, value)| Entry { row, column, value }));
        self.limits.push(limit);
        row
    }
}

/// The rows that bound a constraint from above and from below.
type Sides = [Option<usize>; 2];
const SIGNS: [f64; 2] = [1.0, -1.0];

impl Subproblem<'_> {
    /// None if clarabel does not converge.
    pub fn solve(&self) -> Option<Solution> {
        let size = self.point.x.len();
        let mut prices = self.gradient.to_vec();
        prices.resize(size, 0.0);
        let mut rows = Rows::default();
        let sides = self.add_constraints(&mut rows, &mut prices);
        let (mut lower, mut upper) = (Vec::new(), Vec::new());
        for (column, x) in self.point.x.iter().enumerate() {
            let range = Bounds::range(self.bounds, column);
            lower.push((range.0 - x).max(-self.radius));
            upper.push((range.1 - x).min(self.radius));
            rows.push(Some((column, -1.0)), -lower[column]);
            rows.push(Some((column, 1.0)), upper[column]);
        }

        let settings = DefaultSettings {
            verbose: false,
            tol_gap_abs: PRECISION,
            tol_gap_rel: PRECISION,
            tol_feas: PRECISION,
            ..DefaultSettings::default()
        };
        let hessian = matrix(prices.len(), prices.len(), self.hessian);
        let constraints = matrix(rows.limits.len(), prices.len(), &rows.entries);
        let cones = [NonnegativeConeT(rows.limits.len())];
        let mut solver =
            DefaultSolver::new(&hessian, &prices, &constraints, &rows.limits, &cones, settings).ok()?;
        solver.solve();
        let found = solver.solution;
        if !matches!(found.status, SolverStatus::Solved | SolverStatus::AlmostSolved) {
            return None;
        }

        let mut step = found.x[..size].to_vec();
        Bounds { lower: &lower, upper: &upper }.clip(&mut step);
        let dual = |row: Option<usize>| row.map_or(0.0, |row| found.z[row]);
        let multipliers = sides.iter().map(|&[above, below]| dual(above) - dual(below)).collect();
        let violation = self.point.violations(&self.point.extrapolate(self.values, 1.0, &step)).sum();
        Some(Solution { step, multipliers, violation })
    }

    /// Leaves out the inequalities that no step within the radius can break.
    fn add_constraints(&self, rows: &mut Rows, prices: &mut Vec<f64>) -> Vec<Sides> {
        let mut highest = self.values.to_vec();
        for entry in &self.point.jacobian {
            highest[entry.row] += self.radius * entry.value.abs();
        }
        let mut sides = vec![[None; 2]; self.values.len()];
        for (index, (&value, [above, below])) in self.values.iter().zip(&mut sides).enumerate() {
            if index < self.point.equalities || value > 0.0 {
                let slack = Some((prices.len(), -1.0));
                prices.push(self.penalty);
                *above = Some(rows.push(slack, -value));
                if index < self.point.equalities {
                    *below = Some(rows.push(slack, value));
                } else {
                    rows.push(slack, 0.0);
                }
            } else if highest[index] > 0.0 {
                *above = Some(rows.push(None, -value));
            }
        }
        for entry in &self.point.jacobian {
            for (row, sign) in sides[entry.row].into_iter().zip(SIGNS) {
                rows.entries.extend(row.map(|row| Entry {
                    row,
                    column: entry.column,
                    value: sign * entry.value,
                }));
            }
        }
        sides
    }
}

fn matrix(height: usize, width: usize, entries: &[Entry]) -> CscMatrix {
    let (rows, columns, values) =
        entries.iter().map(|entry| (entry.row, entry.column, entry.value)).collect();
    CscMatrix::new_from_triplets(height, width, rows, columns, values)
}
