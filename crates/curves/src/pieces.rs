//! A curve as polynomial pieces, with a bound on the rounding in each coefficient.

use crate::basis::basis_in_span;
use crate::error::count_rows;
use crate::{BSpline, Error, MAX_DEGREE, Terms};

/// A curve as one or more polynomials in a row, for proving things about it.
///
/// Bounds are on the exact curve that the spline's numbers define: they allow for the rounding of
/// the conversion, and for their own. Derivatives are those of each piece, so a jump between two
/// pieces is not seen; [`BSpline::continuity`] says where there can be one.
///
/// Methods that take a `piece` panic unless it is less than [`len`](Self::len). Those that take an
/// output slice write one value per dimension.
#[derive(Clone, Debug)]
pub struct Pieces {
    degree: usize,
    dimension: usize,
    breaks: Vec<f64>,
    /// Laid out `[piece][power][dimension]`.
    coefficients: Vec<f64>,
    /// How far rounding can move each coefficient, in the conversion and in any one use of it.
    rounding: Vec<f64>,
}

impl BSpline {
    /// This spline as one polynomial between each two distinct knots. A spline of no duration has
    /// one piece of no width.
    pub fn pieces(&self) -> Pieces {
        let (degree, dimension, knots) = (self.degree(), self.dimension(), self.knots());
        let rows = self.rows().len();
        let spans = || (degree..rows).filter(|&span| knots[span] < knots[span + 1]);
        let mut breaks = Vec::with_capacity(rows - degree + 1);
        breaks.push(knots[0]);
        breaks.extend(spans().map(|span| knots[span + 1]));
        let stride = (degree + 1) * dimension;
        let mut coefficients = vec![0.0; (breaks.len() - 1).max(1) * stride];
        let mut rounding = coefficients.clone();
        if breaks.len() == 1 {
            breaks.push(knots[0]);
            coefficients[..dimension].copy_from_slice(&self.control_points()[..dimension]);
        }

        // Coefficient k is derivative k at the start of the piece, over k factorial.
        let mut derivative = ScaledDerivative::of(self);
        let mut weights = Terms::default();
        for power in 0..=degree {
            if power > 0 {
                derivative.advance(self, power);
            }
            for (piece, span) in spans().enumerate() {
                basis_in_span(degree - power, knots, span, knots[span], &mut weights);
                let at = piece * stride + power * dimension;
                let (values, errors) =
                    (&mut coefficients[at..][..dimension], &mut rounding[at..][..dimension]);
                // At a knot the last basis function is zero, unless it is the only one.
                for (row, weight) in (span - degree..).zip(&weights[..(degree - power).max(1)]) {
                    let terms = &derivative.entries[row * dimension..][..dimension];
                    for ((value, error), term) in values.iter_mut().zip(&mut *errors).zip(terms) {
                        *value += weight * term.0;
                        *error += weight * term.1;
                    }
                }
            }
        }
        Pieces { degree, dimension, breaks, coefficients, rounding }
    }
}

/// The control points of a derivative over its order's factorial, each with its share of rounding.
struct ScaledDerivative {
    entries: Vec<(f64, f64)>,
    /// Rounding per unit of magnitude.
    relative: f64,
}

impl ScaledDerivative {
    fn of(spline: &BSpline) -> Self {
        // Per degree, a term meets at most 6 roundings on its way into a coefficient, and 10 more in
        // a bound. Each is within half an epsilon.
        let relative = 10.0 * (spline.degree() + 1) as f64 * f64::EPSILON;
        let entries = spline.control_points().iter().map(|&value| (value, relative * value.abs())).collect();
        Self { entries, relative }
    }

    /// Differences the entries in place, from `order - 1` to `order`.
    fn advance(&mut self, spline: &BSpline, order: usize) {
        let (degree, dimension, knots) = (spline.degree(), spline.dimension(), spline.knots());
        for row in 0..spline.rows().len() - order {
            let support = knots[row + degree + 1] - knots[row + order];
            let rate =
                if support > 0.0 { (degree + 1 - order) as f64 / (order as f64 * support) } else { 0.0 };
            let (current, later) = self.entries[row * dimension..].split_at_mut(dimension);
            for (entry, next) in current.iter_mut().zip(later) {
                let value = rate * (next.0 - entry.0);
                // The control points are exact, so a first difference does not inherit their size.
                let error = if order == 1 { self.relative * value.abs() } else { rate * (next.1 + entry.1) };
                *entry = (value, error);
            }
        }
    }
}

impl Pieces {
    /// The straight lines through the rows of `points`, with piece `i` from time `i` to `i + 1`.
    /// A single point gives one piece of no width.
    pub fn polyline(dimension: usize, points: &[f64]) -> Result<Self, Error> {
        let last = count_rows("points", points, dimension)? - 1;
        if last == 0 {
            return Ok(BSpline::constant(1, points)?.pieces());
        }
        let knots = (0..last + 3).map(|index| index.saturating_sub(1).min(last) as f64).collect();
        Ok(BSpline::new(1, knots, dimension, points.to_vec())?.pieces())
    }

    /// The number of pieces.
    #[allow(clippy::len_without_is_empty, reason = "there is always a piece")]
    pub fn len(&self) -> usize {
        self.breaks.len() - 1
    }

    /// The degree of each piece.
    pub fn degree(&self) -> usize {
        self.degree
    }

    /// The number of coordinates in a point.
    pub fn dimension(&self) -> usize {
        self.dimension
    }

    /// The times at which the pieces start, and then the time at which the last one ends.
    pub fn breaks(&self) -> &[f64] {
        &self.breaks
    }

    /// The piece that holds time `t`: the later one at a break, and the nearest outside the curve.
    pub fn locate(&self, t: f64) -> usize {
        self.breaks[1..self.len()].partition_point(|&start| start <= t)
    }

    /// A piece's coefficients for the powers of `t - breaks[piece]`, laid out `[power][dimension]`.
    #[inline]
    pub fn coefficients(&self, piece: usize) -> &[f64] {
        self.block(&self.coefficients, piece)
    }

    /// The allowance for rounding in each of a piece's coefficients.
    #[inline]
    pub(crate) fn rounding(&self, piece: usize) -> &[f64] {
        self.block(&self.rounding, piece)
    }

    #[inline]
    fn block<'a>(&self, values: &'a [f64], piece: usize) -> &'a [f64] {
        let stride = (self.degree + 1) * self.dimension;
        &values[piece * stride..][..stride]
    }

    /// Writes derivative `order` of a piece at time `t`, on the whole curve's clock, into `out`.
    #[inline]
    pub fn evaluate_into(&self, piece: usize, t: f64, order: usize, out: &mut [f64]) {
        let (offset, coefficients) = (t - self.breaks[piece], self.coefficients(piece));
        out.fill(0.0);
        for power in (order..self.degree + 1).rev() {
            let factor = falling_factorial(power, order);
            for (sum, coefficient) in
                out.iter_mut().zip(&coefficients[power * self.dimension..][..self.dimension])
            {
                *sum = *sum * offset + factor * coefficient;
            }
        }
    }
}

/// The factor that `order` differentiations put on the monomial of this `power`.
#[inline]
pub(crate) fn falling_factorial(power: usize, order: usize) -> f64 {
    const TABLE: [Terms; MAX_DEGREE + 1] = {
        let (mut table, mut order) = ([[1.0; MAX_DEGREE + 1]; MAX_DEGREE + 1], 1);
        while order <= MAX_DEGREE {
            let mut power = 0;
            while power <= MAX_DEGREE {
                table[order][power] = table[order - 1][power] * (power + 1).saturating_sub(order) as f64;
                power += 1;
            }
            order += 1;
        }
        table
    };
    TABLE[order][power]
}
