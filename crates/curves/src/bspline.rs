//! The clamped B-spline.

use std::slice::ChunksExact;

use crate::error::{check_count, check_degree, check_sorted, count_rows};
use crate::{Error, Terms, basis};

/// A clamped B-spline: it starts at its first control point and ends at its last.
#[derive(Clone, Debug, PartialEq)]
pub struct BSpline {
    degree: usize,
    dimension: usize,
    knots: Vec<f64>,
    control_points: Vec<f64>,
}

impl BSpline {
    /// A spline from its knots and its control points, given row by row.
    ///
    /// There are `degree + 1` more knots than rows. They are sorted; the first and the last occur
    /// exactly `degree + 1` times, and no other more often. The exception is a spline of no
    /// duration, whose knots are all equal and whose `degree + 1` rows are too.
    pub fn new(
        degree: usize,
        knots: Vec<f64>,
        dimension: usize,
        control_points: Vec<f64>,
    ) -> Result<Self, Error> {
        check_degree(degree, 0)?;
        let rows = count_rows("control points", &control_points, dimension)?;
        check_count("knots", rows + degree + 1, knots.len())?;
        let spline = Self { degree, dimension, knots, control_points };
        let is_one_instant = rows == degree + 1
            && spline.knots.iter().all(|knot| knot - spline.knots[0] == 0.0)
            && spline.rows().all(|row| row == spline.row(0));
        if !is_one_instant {
            check_knots(degree, &spline.knots)?;
        }
        Ok(spline)
    }

    /// The spline that is at `point` for no time: its knots are all 0, and so are its derivatives.
    pub fn constant(degree: usize, point: &[f64]) -> Result<Self, Error> {
        check_degree(degree, 0)?;
        Self::new(degree, vec![0.0; 2 * (degree + 1)], point.len(), point.repeat(degree + 1))
    }

    /// One polynomial from time 0 to `duration`, with a row of Bernstein coefficients for each power.
    ///
    /// It is the spline of one piece. Its coefficients bound it, and are far better conditioned than powers of time.
    pub fn polynomial(dimension: usize, coefficients: Vec<f64>, duration: f64) -> Result<Self, Error> {
        let rows = count_rows("coefficients", &coefficients, dimension)?;
        Self::new(rows - 1, [vec![0.0; rows], vec![duration; rows]].concat(), dimension, coefficients)
    }

    /// The degree of each polynomial piece.
    pub fn degree(&self) -> usize {
        self.degree
    }

    /// The number of coordinates in a point.
    pub fn dimension(&self) -> usize {
        self.dimension
    }

    /// The knots, repeats included.
    pub fn knots(&self) -> &[f64] {
        &self.knots
    }

    /// The control points, row after row.
    pub fn control_points(&self) -> &[f64] {
        &self.control_points
    }

    /// The control points, one slice each.
    pub fn rows(&self) -> ChunksExact<'_, f64> {
        self.control_points.chunks_exact(self.dimension)
    }

    pub(crate) fn row(&self, index: usize) -> &[f64] {
        &self.control_points[index * self.dimension..][..self.dimension]
    }

    /// The time from the first knot to the last.
    pub fn duration(&self) -> f64 {
        self.knots[self.knots.len() - 1] - self.knots[0]
    }

    /// Writes derivative `order` (0 for the position) at time `t` into `out`, one value per dimension.
    ///
    /// `t` is clamped to the knots' range. At an interior knot, the piece on its right is used.
    pub fn evaluate_into(&self, t: f64, order: usize, out: &mut [f64]) {
        let mut weights = Terms::default();
        let first = basis(self.degree, &self.knots, t, order, &mut weights);
        // Offsets from the weightiest point keep the ends, and coordinates that hold still, exact.
        let weightiest = (0..=self.degree).max_by(|&a, &b| weights[a].total_cmp(&weights[b])).unwrap_or(0);
        let anchor = self.row(first + weightiest);
        out.fill(0.0);
        for (weight, row) in weights[..=self.degree].iter().zip(self.rows().skip(first)) {
            for ((sum, value), origin) in out.iter_mut().zip(row).zip(anchor) {
                *sum += weight * (value - origin);
            }
        }
        if order == 0 {
            out.iter_mut().zip(anchor).for_each(|(sum, origin)| *sum += origin);
        }
    }

    /// As [`evaluate_into`](Self::evaluate_into), into a new vector.
    pub fn evaluate(&self, t: f64, order: usize) -> Vec<f64> {
        let mut out = vec![0.0; self.dimension];
        self.evaluate_into(t, order, &mut out);
        out
    }

    /// The derivative of each piece, as a spline of one degree less (or of degree 0, all zero).
    pub fn derivative(&self) -> Self {
        let Self { degree, dimension, .. } = *self;
        if degree == 0 || self.duration() == 0.0 {
            let dropped = degree.min(1);
            return Self {
                degree: degree - dropped,
                dimension,
                knots: self.knots[2 * dropped..].to_vec(),
                control_points: vec![0.0; self.control_points.len() - dropped * dimension],
            };
        }
        let mut knots = Vec::with_capacity(self.knots.len());
        let mut control_points = Vec::with_capacity(self.control_points.len());
        for index in 1..self.rows().len() {
            let support = self.knots[index + degree] - self.knots[index];
            // A basis function without support marks a jump; it goes, and so does one copy of its knot.
            if support > 0.0 {
                let rate = degree as f64 / support;
                knots.push(self.knots[index]);
                control_points
                    .extend(self.row(index).iter().zip(self.row(index - 1)).map(|(b, a)| rate * (b - a)));
            }
        }
        knots.extend(&self.knots[self.knots.len() - degree..]);
        Self { degree: degree - 1, dimension, knots, control_points }
    }

    /// The highest derivative that the knots make continuous: 2 for acceleration, -1 if even the
    /// position may jump, and `i32::MAX` for a single piece.
    pub fn continuity(&self) -> i32 {
        let interior = &self.knots[self.degree + 1..self.rows().len()];
        runs(interior).map(|run| self.degree as i32 - run.len() as i32).min().unwrap_or(i32::MAX)
    }

    /// Adds a knot strictly inside the spline's times, and leaves the curve as it is (Boehm, 1980).
    /// On an error, the spline is unchanged.
    pub fn insert_knot(&mut self, time: f64) -> Result<(), Error> {
        let (degree, at) = (self.degree, self.knots.partition_point(|&knot| knot <= time));
        if !(degree < at && at < self.knots.len() && self.knots[at - 1] < time) {
            return Err(Error::Value { what: "new knots", index: 0, value: time, rule: "between two knots" });
        }
        let blended = (at - degree..at).flat_map(|row| {
            let share = (time - self.knots[row]) / (self.knots[row + degree] - self.knots[row]);
            self.row(row - 1).iter().zip(self.row(row)).map(move |(from, to)| from + share * (to - from))
        });
        let blended: Vec<_> = blended.chain(self.row(at - 1).iter().copied()).collect();
        self.control_points.splice((at - degree) * self.dimension..at * self.dimension, blended);
        self.knots.insert(at, time);
        Ok(())
    }

    /// Multiplies every knot by `factor`, which divides derivative `k` by `factor` to the power `k`.
    /// On an error, the spline is unchanged.
    pub fn scale_time(&mut self, factor: f64) -> Result<(), Error> {
        let stays_apart = |pair: &[f64]| pair[0] == pair[1] || pair[0] * factor < pair[1] * factor;
        let stays_finite = (self.knots[self.knots.len() - 1] * factor - self.knots[0] * factor).is_finite();
        if !(factor > 0.0 && stays_finite && self.knots.windows(2).all(stays_apart)) {
            return Err(Error::TimeScale(factor));
        }
        self.knots.iter_mut().for_each(|knot| *knot *= factor);
        Ok(())
    }
}

fn runs(knots: &[f64]) -> impl Iterator<Item = &[f64]> {
    knots.chunk_by(|a, b| a == b)
}

/// Checks that `knots` suit a clamped spline that takes some time.
pub(crate) fn check_knots(degree: usize, knots: &[f64]) -> Result<(), Error> {
    let (most, last) = (degree + 1, knots.len().saturating_sub(1));
    if knots.len() < 2 * most {
        return Err(Error::TooFew { what: "knots", least: 2 * most, found: knots.len() });
    }
    check_sorted("knots", knots)?;
    if !(knots[last] - knots[0]).is_finite() {
        let rule = "a finite time after the first";
        return Err(Error::Value { what: "knots", index: last, value: knots[last], rule });
    }
    for run in runs(knots) {
        let (knot, found) = (run[0], run.len());
        if (knot == knots[0] || knot == knots[last]) && found != most {
            return Err(Error::NotClamped { knot, expected: most, found });
        }
        if found > most {
            return Err(Error::RepeatedKnot { knot, most, found });
        }
    }
    Ok(())
}
