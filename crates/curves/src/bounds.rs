//! Bounds on a curve's derivatives that hold at every instant.

use crate::peak::peak_above;
use crate::pieces::falling_factorial;
use crate::{Pieces, Terms};

/// Outer bounds on one coordinate, and when it comes nearest to them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Range {
    /// No value is below this.
    pub min: f64,
    /// No value is above this.
    pub max: f64,
    /// A time at which the value, or its limit from the left, is `min` to within the bound's slack.
    pub time_of_min: f64,
    /// The same for `max`.
    pub time_of_max: f64,
}

/// Runs `$body` with `$terms` as a constant for the common counts, so that its loops unroll.
macro_rules! unrolled {
    ($count:expr, $terms:ident => $body:expr) => {
        match $count {
            $terms @ 1 => $body,
            $terms @ 2 => $body,
            $terms @ 3 => $body,
            $terms @ 4 => $body,
            $terms @ 5 => $body,
            $terms @ 6 => $body,
            $terms @ 7 => $body,
            $terms @ 8 => $body,
            $terms => $body,
        }
    };
}

impl Pieces {
    /// Writes an upper bound on the magnitude of derivative `order` between the times `from` and `to`
    /// of a piece. It is quick, and closes in on the true peak as the interval shrinks.
    pub fn magnitude_bounds(&self, piece: usize, from: f64, to: f64, order: usize, out: &mut [f64]) {
        unrolled!(self.terms(order), terms => {
            let derivative = Derivative::new(self, piece, order, terms, 1.0);
            for (axis, bound) in out[..self.dimension()].iter_mut().enumerate() {
                let (centre, slope, error) = derivative.enclose(axis, from, to);
                *bound = unbounded_if_nan(centre.abs() + slope.abs() + error);
            }
        });
    }

    /// Encloses derivative `order` of a piece: as `s` runs from -1 at time `from` to 1 at time `to`,
    /// it stays within `error` of `centre + slope * s`.
    ///
    /// The line is placed to make `error` small, so it is not the tangent at the middle.
    #[allow(clippy::too_many_arguments, reason = "three outputs that the caller owns")]
    pub fn linear_enclosure(
        &self,
        piece: usize,
        from: f64,
        to: f64,
        order: usize,
        centre: &mut [f64],
        slope: &mut [f64],
        error: &mut [f64],
    ) {
        unrolled!(self.terms(order), terms => {
            let derivative = Derivative::new(self, piece, order, terms, 1.0);
            for axis in 0..self.dimension() {
                (centre[axis], slope[axis], error[axis]) = derivative.enclose(axis, from, to);
            }
        });
    }

    /// Outer bounds on derivative `order` over the whole curve, one per dimension.
    ///
    /// Their only slack is the allowance for rounding: about 1e-13 of the terms that make up the
    /// value. Where the derivative overflows, they are infinite.
    pub fn range(&self, order: usize) -> Vec<Range> {
        let start = self.breaks()[0];
        let empty =
            Range { min: f64::INFINITY, max: f64::NEG_INFINITY, time_of_min: start, time_of_max: start };
        let mut ranges = vec![empty; self.dimension()];
        unrolled!(self.terms(order), terms => {
            for (piece, ends) in self.breaks().windows(2).enumerate() {
                let derivative = Derivative::new(self, piece, order, terms, ends[1] - ends[0]);
                for (axis, range) in ranges.iter_mut().enumerate() {
                    derivative.widen(axis, range, ends[1]);
                }
            }
        });
        ranges
    }

    /// How many coefficients derivative `order` has.
    fn terms(&self, order: usize) -> usize {
        (self.degree() + 1).saturating_sub(order)
    }
}

/// One derivative of one piece, as polynomials in `(t - start) / unit`.
struct Derivative<'a> {
    coefficients: &'a [f64],
    rounding: &'a [f64],
    dimension: usize,
    order: usize,
    terms: usize,
    start: f64,
    unit: f64,
    /// What each of the piece's coefficients, from power `order` up, is multiplied by.
    factors: Terms,
}

impl<'a> Derivative<'a> {
    #[inline(always)]
    fn new(pieces: &'a Pieces, piece: usize, order: usize, terms: usize, unit: f64) -> Self {
        let (mut factors, mut scale) = (Terms::default(), 1.0);
        for (power, factor) in factors[..terms].iter_mut().enumerate() {
            *factor = scale * falling_factorial(power + order, order);
            scale *= unit;
        }
        let (coefficients, rounding) = (pieces.coefficients(piece), pieces.rounding(piece));
        let (dimension, start) = (pieces.dimension(), pieces.breaks()[piece]);
        Self { coefficients, rounding, dimension, order, terms, start, unit, factors }
    }

    /// A coefficient, and its allowance for rounding.
    #[inline(always)]
    fn term(&self, power: usize, axis: usize) -> (f64, f64) {
        let at = (power + self.order) * self.dimension + axis;
        (self.factors[power] * self.coefficients[at], self.factors[power] * self.rounding[at])
    }

    /// The centre, slope and error of a line that follows one coordinate from `from` to `to`.
    #[inline(always)]
    fn enclose(&self, axis: usize, from: f64, to: f64) -> (f64, f64, f64) {
        let (from, to) = (from - self.start, to - self.start);
        let (middle, radius) = (0.5 * (from + to), 0.5 * (to - from));
        // Horner's rule on polynomials in s, where the offset is middle + radius * s.
        let (mut local, mut error) = (Terms::default(), 0.0);
        for filled in 0..self.terms {
            let (coefficient, rounding) = self.term(self.terms - 1 - filled, axis);
            for power in (1..=filled).rev() {
                local[power] = local[power] * middle + local[power - 1] * radius;
            }
            local[0] = local[0] * middle + coefficient;
            error = error * (middle.abs() + radius.abs()) + rounding;
        }
        // On [-1, 1], s² is within 1/2 of 1/2, and s³ is within 1/4 of 3s/4.
        error += 0.5 * local[2].abs() + 0.25 * local[3].abs();
        error += local[4..self.terms.max(4)].iter().map(|term| term.abs()).sum::<f64>();
        (local[0] + 0.5 * local[2], local[1] + 0.75 * local[3], unbounded_if_nan(error))
    }

    /// Widens `range` to hold one coordinate over the piece, which lasts one `unit`, until `end`.
    #[inline(always)]
    fn widen(&self, axis: usize, range: &mut Range, end: f64) {
        let (mut upper, mut negated_lower) = (Terms::default(), Terms::default());
        for power in 0..self.terms {
            let (coefficient, rounding) = self.term(power, axis);
            (upper[power], negated_lower[power]) = (rounding + coefficient, rounding - coefficient);
        }
        let time = |share: f64| if share == 1.0 { end } else { (self.start + share * self.unit).min(end) };
        if let Some(peak) = peak_above(&upper, self.terms, range.max) {
            (range.max, range.time_of_max) = (peak.bound, time(peak.at));
        }
        if let Some(peak) = peak_above(&negated_lower, self.terms, -range.min) {
            (range.min, range.time_of_min) = (-peak.bound, time(peak.at));
        }
    }
}

/// A NaN would slip through a caller's `max`, or a test for "too large"; infinity does not.
#[inline(always)]
fn unbounded_if_nan(bound: f64) -> f64 {
    if bound.is_nan() { f64::INFINITY } else { bound }
}
