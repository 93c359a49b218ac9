//! Bounds on a formula over an interval of its one parameter.

use std::ops::{Add, Mul, Neg, Sub};

use crate::{Constant, Ordered, Real};

/// A quantity that stays within `error` of `centre + slope * s`, for every `s` in [-1, 1].
///
/// Keeping the slope makes the overestimate shrink with the square of the interval's width.
/// Rounding is not tracked: pad the result by the precision of `R`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Enclosure<R> {
    /// The line's value at the middle of the interval.
    pub centre: R,
    /// The line's change from the middle to the end.
    pub slope: R,
    /// How far the quantity may be from the line; never negative.
    pub error: R,
}

impl<R: Ordered> Enclosure<R> {
    /// A bound on the quantity's magnitude over the whole interval.
    #[inline(always)]
    pub fn magnitude(self) -> R {
        self.centre.abs() + self.slope.abs() + self.error
    }
}

impl<R: Ordered> Add for Enclosure<R> {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self {
            centre: self.centre + other.centre,
            slope: self.slope + other.slope,
            error: self.error + other.error,
        }
    }
}

impl<R: Ordered> Sub for Enclosure<R> {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self {
            centre: self.centre - other.centre,
            slope: self.slope - other.slope,
            error: self.error + other.error,
        }
    }
}

impl<R: Ordered> Neg for Enclosure<R> {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        Self { centre: -self.centre, slope: -self.slope, error: self.error }
    }
}

impl<R: Ordered> Mul for Enclosure<R> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        let line = self.centre.abs() + self.slope.abs();
        let curvature = (self.slope * other.slope).abs();
        Self {
            centre: self.centre * other.centre,
            slope: self.centre.mul_add(other.slope, self.slope * other.centre),
            error: line.mul_add(other.error, other.magnitude().mul_add(self.error, curvature)),
        }
    }
}

impl<R: Ordered> Real for Enclosure<R> {
    type Token = R::Token;
    type Stored = Enclosure<R::Stored>;

    #[inline(always)]
    fn token(self) -> R::Token {
        self.centre.token()
    }
    #[inline(always)]
    fn constant(token: R::Token, value: Constant) -> Self {
        let zero = R::splat(token, 0.0);
        Self { centre: R::constant(token, value), slope: zero, error: zero }
    }
    #[inline(always)]
    fn load(token: R::Token, stored: &Self::Stored) -> Self {
        Self {
            centre: R::load(token, &stored.centre),
            slope: R::load(token, &stored.slope),
            error: R::load(token, &stored.error),
        }
    }
    #[inline(always)]
    fn store(self) -> Self::Stored {
        Enclosure { centre: self.centre.store(), slope: self.slope.store(), error: self.error.store() }
    }
    #[inline(always)]
    fn mul_add(self, factor: Self, term: Self) -> Self {
        self * factor + term
    }
    #[inline(always)]
    fn sin_cos(self) -> (Self, Self) {
        let (sin, cos) = self.centre.sin_cos();
        // Both functions have first and second derivatives of at most 1.
        let error = (self.slope * R::splat(self.token(), 0.5)).mul_add(self.slope, self.error);
        (
            Self { centre: sin, slope: cos * self.slope, error },
            Self { centre: cos, slope: -sin * self.slope, error },
        )
    }
}
