//! One variable against its bounds, for any kind of number.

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
