//! Sine and cosine across lanes: one reduction by half turns, then two series.

use std::f64::consts::{FRAC_1_PI, PI};

use crate::Ordered;

/// A bound on the error of [`Lanes`](crate::Lanes)' sine and cosine, for angles up to 10,000 rad.
pub const SIN_COS_ERROR: f64 = 5e-7;

/// π in parts whose leading two have so few bits that whole multiples of them are exact.
const PI_NARROW: [f64; 3] = [3.140625, 0.0009675025939941406, PI - 3.140625 - 0.0009675025939941406];
const PI_WIDE: [f64; 3] = [PI as f32 as f64, PI - PI as f32 as f64, 1.2246467991473532e-16];

/// Taylor coefficients: ±1/n!, of the cosine at even n and of the sine at odd n.
const SERIES: [f64; 22] = {
    let mut terms = [1.0; 22];
    let mut n = 2;
    while n < terms.len() {
        terms[n] = -terms[n - 2] / (n * (n - 1)) as f64;
        n += 1;
    }
    terms
};

/// Sine and cosine to the precision of `f32`, from arithmetic alone.
#[inline(always)]
pub fn narrow_sin_cos<R: Ordered>(angle: R) -> (R, R) {
    sin_cos::<R, 7>(angle, PI_NARROW)
}

/// Sine and cosine to the precision of `f64`.
#[inline(always)]
pub(crate) fn wide_sin_cos<R: Ordered>(angle: R) -> (R, R) {
    sin_cos::<R, 11>(angle, PI_WIDE)
}

/// Sine and cosine with `TERMS` terms of each series.
#[inline(always)]
fn sin_cos<R: Ordered, const TERMS: usize>(angle: R, pi: [f64; 3]) -> (R, R) {
    let token = angle.token();
    let half_turns = (angle * R::splat(token, FRAC_1_PI)).round();
    let mut reduced = angle;
    for part in pi {
        reduced = half_turns.mul_add(R::splat(token, -part), reduced);
    }
    let square = reduced * reduced;
    let mut cos = R::splat(token, SERIES[2 * TERMS - 2]);
    let mut sin = R::splat(token, SERIES[2 * TERMS - 1]);
    for term in (0..TERMS - 1).rev() {
        cos = cos.mul_add(square, R::splat(token, SERIES[2 * term]));
        sin = sin.mul_add(square, R::splat(token, SERIES[2 * term + 1]));
    }
    let turns = half_turns * R::splat(token, 0.5);
    let sign = (turns - turns.round()).abs().mul_add(R::splat(token, -4.0), R::splat(token, 1.0));
    (sin * (reduced * sign), cos * sign)
}
