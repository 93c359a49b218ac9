//! The scalar traits, and their `f64` implementation.

use std::fmt::Debug;
use std::ops::{Add, Div, Mul, Neg, Sub};

/// A model's number, kept in both precisions so that no kernel converts it in its inner loop.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Constant {
    wide: f64,
    narrow: f32,
}

impl Constant {
    /// Rounds `value` once for the `f32` kernels.
    #[inline(always)]
    pub const fn new(value: f64) -> Self {
        Self { wide: value, narrow: value as f32 }
    }

    /// The value as given.
    #[inline(always)]
    pub const fn get(self) -> f64 {
        self.wide
    }

    /// The nearest `f32`.
    #[inline(always)]
    pub const fn narrow(self) -> f32 {
        self.narrow
    }
}

/// The arithmetic that kinematics and dynamics need. It has no branches, so it also runs on enclosures.
pub trait Real:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Neg<Output = Self>
{
    /// What it takes to make a value: proof of the instruction set for lanes, `()` for `f64`.
    type Token: Copy;
    /// The form kept in memory between kernels, which does not depend on the instruction set.
    type Stored: Copy + Default + Debug;

    /// The token that this value was made with.
    fn token(self) -> Self::Token;
    /// The same number in every lane.
    fn constant(token: Self::Token, value: Constant) -> Self;
    /// Reads a stored value.
    fn load(token: Self::Token, stored: &Self::Stored) -> Self;
    /// The value to keep in memory.
    fn store(self) -> Self::Stored;
    /// `self * factor + term`, fused where lanes can.
    fn mul_add(self, factor: Self, term: Self) -> Self;
    /// Sine and cosine of an angle in radians.
    fn sin_cos(self) -> (Self, Self);

    /// The same number in every lane; for literals, whose rounding is folded at compile time.
    #[inline(always)]
    fn splat(token: Self::Token, value: f64) -> Self {
        Self::constant(token, Constant::new(value))
    }
}

/// A [`Real`] that can be compared. Conditionals are masks and selects.
pub trait Ordered: Real + Div<Output = Self> {
    /// One truth value per lane.
    type Mask: Copy;

    /// The magnitude.
    fn abs(self) -> Self;
    /// The square root.
    fn sqrt(self) -> Self;
    /// The lesser; unspecified if either is NaN.
    fn min(self, other: Self) -> Self;
    /// The greater; unspecified if either is NaN.
    fn max(self, other: Self) -> Self;
    /// This magnitude with the sign of `sign`.
    fn copysign(self, sign: Self) -> Self;
    /// The nearest whole number, ties to even.
    fn round(self) -> Self;
    /// Where `self < other`; false where either is NaN.
    fn less(self, other: Self) -> Self::Mask;
    /// `yes` where the mask is true, else `no`.
    fn select(mask: Self::Mask, yes: Self, no: Self) -> Self;
    /// The mask with lane 0 in the lowest bit.
    fn bits(mask: Self::Mask) -> u32;
}

impl Real for f64 {
    type Token = ();
    type Stored = f64;

    #[inline(always)]
    fn token(self) {}
    #[inline(always)]
    fn constant((): (), value: Constant) -> Self {
        value.get()
    }
    #[inline(always)]
    fn load((): (), stored: &f64) -> Self {
        *stored
    }
    #[inline(always)]
    fn store(self) -> f64 {
        self
    }
    // Not fused: outside a dispatch, fusing is a library call.
    #[inline(always)]
    fn mul_add(self, factor: Self, term: Self) -> Self {
        self * factor + term
    }
    #[inline(always)]
    fn sin_cos(self) -> (Self, Self) {
        f64::sin_cos(self)
    }
}

impl Ordered for f64 {
    type Mask = bool;

    #[inline(always)]
    fn abs(self) -> Self {
        f64::abs(self)
    }
    #[inline(always)]
    fn sqrt(self) -> Self {
        f64::sqrt(self)
    }
    #[inline(always)]
    fn min(self, other: Self) -> Self {
        if self < other { self } else { other }
    }
    #[inline(always)]
    fn max(self, other: Self) -> Self {
        if self > other { self } else { other }
    }
    #[inline(always)]
    fn copysign(self, sign: Self) -> Self {
        f64::copysign(self, sign)
    }
    #[inline(always)]
    fn round(self) -> Self {
        self.round_ties_even()
    }
    #[inline(always)]
    fn less(self, other: Self) -> bool {
        self < other
    }
    #[inline(always)]
    fn select(mask: bool, yes: Self, no: Self) -> Self {
        if mask { yes } else { no }
    }
    #[inline(always)]
    fn bits(mask: bool) -> u32 {
        mask.into()
    }
}
