//! Cubics with continuous acceleration, made from states and from each other.

use crate::error::check_count;
use crate::{BSpline, Error};

const CUBIC: usize = 3;

impl BSpline {
    /// The cubic with simple knots at `times` that follows a curve, given its position, velocity and
    /// acceleration at each of them. With four times or more it has the first and the last state exactly. It
    /// reproduces any such cubic, and is otherwise off by the fourth power of the spacing (de Boor and Fix, 1973).
    pub fn along_states(times: &[f64], mut state: impl FnMut(usize) -> [Vec<f64>; 3]) -> Result<Self, Error> {
        let [first, .., last] = *times else {
            return Err(Error::TooFew { what: "times", least: 2, found: times.len() });
        };
        let knots = [&[first; CUBIC], times, &[last; CUBIC]].concat();
        let mut points = Vec::new();
        for row in 0..times.len() + CUBIC - 1 {
            // A control point is the blossom, at its three knots, of the Taylor polynomial at one of them:
            // at an end if it can be, so that the state there is met, and else at the middle one.
            let index = match row {
                ..CUBIC => 0,
                _ if row >= times.len() - 1 => times.len() - 1,
                _ => row - 1,
            };
            let [a, b, c] = [1, 2, 3].map(|offset| knots[row + offset] - times[index]);
            let [position, velocity, acceleration] = state(index);
            let terms = position.iter().zip(&velocity).zip(&acceleration);
            points.extend(
                terms.map(|((p, v), rate)| p + v * (a + b + c) / 3.0 + rate * (a * b + b * c + c * a) / 6.0),
            );
        }
        Self::new(CUBIC, knots, points.len() / (times.len() + CUBIC - 1), points)
    }

    /// A cubic that stays at `point` from time 0 for `duration`.
    pub fn hold(point: &[f64], duration: f64) -> Result<Self, Error> {
        Self::new(
            CUBIC,
            [[0.0; CUBIC + 1], [duration; CUBIC + 1]].concat(),
            point.len(),
            point.repeat(CUBIC + 1),
        )
    }

    /// The same curve run backwards, over the same times.
    pub fn reversed(&self) -> Result<Self, Error> {
        let (first, last) = (self.knots()[0], self.knots()[self.knots().len() - 1]);
        let mirror = |&knot: &f64| if knot == first { last } else { first + (last - knot) };
        let knots = self.knots().iter().rev().map(mirror).collect();
        Self::new(self.degree(), knots, self.dimension(), self.rows().rev().flatten().copied().collect())
    }

    /// This cubic and then `next`, with one simple knot between them. Where they meet they must agree in
    /// position, velocity and acceleration; any difference is spread over the pieces nearby.
    pub fn then(&self, next: &Self) -> Result<Self, Error> {
        for spline in [self, next] {
            check_count("the degree of a spline to be joined", CUBIC, spline.degree())?;
        }
        check_count("coordinates of the spline that follows", self.dimension(), next.dimension())?;
        if next.duration() == 0.0 {
            return Ok(self.clone());
        }
        let (rows, dimension) = (self.rows().len(), self.dimension());
        let (seam, start) = (self.knots()[rows], next.knots()[0]);
        let later = next.knots()[CUBIC + 1..].iter().map(|knot| seam + (knot - start));
        if self.duration() == 0.0 {
            return Self::new(
                CUBIC,
                [seam; CUBIC + 1].into_iter().chain(later).collect(),
                dimension,
                next.control_points().to_vec(),
            );
        }
        // The one new control point lies on a line through two old ones. Either side gives it, and that
        // which extrapolates less is the more accurate.
        let behind = (next.knots()[CUBIC + 1] - start) / (seam - self.knots()[rows - 2]);
        let ahead = (seam - self.knots()[rows - 1]) / (next.knots()[CUBIC + 2] - start);
        let (near, far, share) = if behind <= ahead {
            (self.row(rows - 2), self.row(rows - 3), behind)
        } else {
            (next.row(1), next.row(2), ahead)
        };
        let mut points = self.control_points()[..(rows - 2) * dimension].to_vec();
        points.extend(near.iter().zip(far).map(|(near, far)| near + share * (near - far)));
        points.extend(&next.control_points()[2 * dimension..]);
        Self::new(CUBIC, self.knots()[..=rows].iter().copied().chain(later).collect(), dimension, points)
    }
}
