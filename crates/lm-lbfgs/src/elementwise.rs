//! Small operations that serve one number and lanes alike.

use lanes::Ordered;

/// The nearest value within the bounds.
#[inline(always)]
pub(crate) fn clip<R: Ordered>(value: R, lower: R, upper: R) -> R {
    value.max(lower).min(upper)
}

/// 0 if the variable is on a bound and downhill is outwards, else 1.
#[inline(always)]
pub(crate) fn freedom<R: Ordered>(x: R, slope: R, lower: R, upper: R) -> R {
    let (zero, one) = (R::splat(x.token(), 0.0), R::splat(x.token(), 1.0));
    let room = R::select(zero.less(slope), x - lower, upper - x);
    R::select(zero.less(room), one, zero)
}

/// The value where it is finite, else 0.
#[inline(always)]
pub(crate) fn finite_or_zero<R: Ordered>(value: R) -> R {
    let token = value.token();
    R::select(value.abs().less(R::splat(token, f64::INFINITY)), value, R::splat(token, 0.0))
}

/// Overwrites `stored` where the mask is true, and returns what it then holds.
#[inline(always)]
pub(crate) fn replace<R: Ordered>(mask: R::Mask, stored: &mut R::Stored, value: R) -> R {
    let value = R::select(mask, value, R::load(value.token(), stored));
    *stored = value.store();
    value
}

#[inline(always)]
pub(crate) fn dot<R: Ordered>(token: R::Token, a: &[R::Stored], b: &[R::Stored]) -> R {
    let mut sum = R::splat(token, 0.0);
    for (a, b) in a.iter().zip(b) {
        sum = R::load(token, a).mul_add(R::load(token, b), sum);
    }
    sum
}
