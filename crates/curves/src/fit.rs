//! Least-squares fitting and interpolation, both by one banded QR factorisation.

use std::iter::repeat_n;

use crate::bspline::check_knots;
use crate::error::{check_count, check_degree, check_each, check_sorted, count_rows};
use crate::{BSpline, Error, Terms, basis};

/// Equations are scaled to weights near 1, so a pivot below this is rounding, not information.
const LEAST_PIVOT: f64 = 1e-11;

impl BSpline {
    /// The spline on `knots` that is nearest, in the sum of squares, to one row of `points` at each
    /// of the sorted `times`.
    pub fn fit(
        degree: usize,
        knots: Vec<f64>,
        dimension: usize,
        times: &[f64],
        points: &[f64],
    ) -> Result<Self, Error> {
        check_degree(degree, 0)?;
        check_knots(degree, &knots)?;
        check_samples(dimension, times, points)?;
        let domain = knots[0]..=knots[knots.len() - 1];
        check_each("times", times, "within the knots' range", |_, t| domain.contains(&t))?;
        let rows = knots.len() - degree - 1;
        if times.len() < rows {
            return Err(Error::TooFew { what: "samples", least: rows, found: times.len() });
        }
        let mut system = BandedSystem::new(degree, knots, dimension);
        for (&t, point) in times.iter().zip(points.chunks_exact(dimension)) {
            system.add(t, 0, point, 1.0);
        }
        system.solve()
    }

    /// The spline through one row of `points` at each of the increasing `times`, which are its knots.
    ///
    /// `start` and `end` hold rows of derivatives at the two ends: velocity, then acceleration, and so
    /// on. Together they have `degree - 1` rows: a quintic from rest to rest has two rows of zeros in each.
    pub fn interpolate(
        degree: usize,
        dimension: usize,
        times: &[f64],
        points: &[f64],
        start: &[f64],
        end: &[f64],
    ) -> Result<Self, Error> {
        check_degree(degree, 1)?;
        check_samples(dimension, times, points)?;
        check_each("times", times, "after the one before", |index, t| index == 0 || t > times[index - 1])?;
        let &[first, .., last] = times else {
            return Err(Error::TooFew { what: "times", least: 2, found: times.len() });
        };
        let rows_in =
            |what, rows: &[f64]| if rows.is_empty() { Ok(0) } else { count_rows(what, rows, dimension) };
        let derivatives = rows_in("start derivatives", start)? + rows_in("end derivatives", end)?;
        check_count("derivatives at the two ends", degree - 1, derivatives)?;

        let knots: Vec<f64> =
            repeat_n(first, degree).chain(times.iter().copied()).chain(repeat_n(last, degree)).collect();
        check_knots(degree, &knots)?;
        let mut system = BandedSystem::new(degree, knots, dimension);
        system.add_derivatives(first, start, times[1] - first);
        for (&t, point) in times.iter().zip(points.chunks_exact(dimension)) {
            system.add(t, 0, point, 1.0);
        }
        system.add_derivatives(last, end, last - times[times.len() - 2]);
        system.solve()
    }
}

pub(crate) fn check_samples(dimension: usize, times: &[f64], points: &[f64]) -> Result<(), Error> {
    check_count("times", count_rows("points", points, dimension)?, times.len())?;
    check_sorted("times", times)
}

/// The triangular factor of the equations so far. Givens rotations avoid the normal equations,
/// which would square the condition number.
struct BandedSystem {
    degree: usize,
    knots: Vec<f64>,
    /// For each control point, its row of the factor from the diagonal on.
    factor: Vec<Terms>,
    /// The rotated right-hand sides, one row per control point.
    targets: Vec<f64>,
    /// The right-hand side of the equation that is being added.
    incoming: Vec<f64>,
}

impl BandedSystem {
    fn new(degree: usize, knots: Vec<f64>, dimension: usize) -> Self {
        let rows = knots.len() - degree - 1;
        let (factor, targets) = (vec![Terms::default(); rows], vec![0.0; rows * dimension]);
        Self { degree, knots, factor, targets, incoming: vec![0.0; dimension] }
    }

    /// Adds `rows` as derivatives 1, 2, ... at an end whose piece lasts `width`.
    fn add_derivatives(&mut self, t: f64, rows: &[f64], width: f64) {
        let mut scale = 1.0;
        for (order, row) in (1..).zip(rows.chunks_exact(self.incoming.len())) {
            scale *= width / (self.degree + 1 - order) as f64;
            self.add(t, order, row, scale);
        }
    }

    /// Adds "derivative `order` at `t` is `target`", times `scale`. Equations must come in order of
    /// time, so that nothing fills in beyond the band.
    fn add(&mut self, t: f64, order: usize, target: &[f64], scale: f64) {
        let mut weights = Terms::default();
        let first = basis(self.degree, &self.knots, t, order, &mut weights);
        weights.iter_mut().for_each(|weight| *weight *= scale);
        self.incoming.iter_mut().zip(target).for_each(|(incoming, value)| *incoming = scale * value);
        for column in 0..=self.degree {
            let row = &mut self.factor[first + column];
            let length = row[0].hypot(weights[column]);
            if length == 0.0 {
                continue;
            }
            let (cos, sin) = (row[0] / length, weights[column] / length);
            let rotate = |(kept, new): (&mut f64, &mut f64)| {
                (*kept, *new) = (cos * *kept + sin * *new, cos * *new - sin * *kept);
            };
            row.iter_mut().zip(&mut weights[column..=self.degree]).for_each(rotate);
            self.targets[(first + column) * target.len()..]
                .iter_mut()
                .zip(&mut self.incoming)
                .for_each(rotate);
        }
    }

    fn solve(mut self) -> Result<BSpline, Error> {
        let dimension = self.incoming.len();
        for (index, row) in self.factor.iter().enumerate().rev() {
            if row[0] < LEAST_PIVOT {
                return Err(Error::Underdetermined(index));
            }
            let (point, later) = self.targets[index * dimension..].split_at_mut(dimension);
            for (weight, solved) in row[1..=self.degree].iter().zip(later.chunks_exact(dimension)) {
                point.iter_mut().zip(solved).for_each(|(value, known)| *value -= weight * known);
            }
            point.iter_mut().for_each(|value| *value /= row[0]);
        }
        BSpline::new(self.degree, self.knots, dimension, self.targets)
    }
}
