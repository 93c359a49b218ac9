//! B-spline basis functions and their derivatives.

/// Writes the weights of the `degree + 1` control points that shape derivative `order` at time `t`
/// into the front of `values`, and returns the index of the first of those points.
///
/// `t` is clamped to the knots' range. At an interior knot, the piece on its right is used.
///
/// # Panics
/// May panic unless `knots` are those of a valid [`BSpline`](crate::BSpline) of this degree, and
/// `values` has room for `degree + 1` weights.
#[inline]
pub fn basis(degree: usize, knots: &[f64], t: f64, order: usize, values: &mut [f64]) -> usize {
    let values = &mut values[..=degree];
    let rows = knots.len() - degree - 1;
    let t = t.clamp(knots[degree], knots[rows]);
    let first = knots[degree + 1..rows].partition_point(|&knot| knot <= t);
    let span = first + degree;
    if order > degree || knots[span] == knots[span + 1] {
        values.fill(0.0);
        values[0] = f64::from(order == 0);
        return first;
    }
    basis_in_span(degree - order, knots, span, t, values);
    for level in degree - order + 1..=degree {
        raise(level, knots, span, values, |from, to| {
            let rate = level as f64 / (to - from);
            (-rate, rate)
        });
    }
    first
}

/// The basis functions that are not zero between the distinct knots `span` and `span + 1`.
#[inline]
pub(crate) fn basis_in_span(degree: usize, knots: &[f64], span: usize, t: f64, values: &mut [f64]) {
    values[0] = 1.0;
    for level in 1..=degree {
        // Dividing twice makes the weights exactly 0 and 1 at a clamped end.
        raise(level, knots, span, values, |from, to| ((to - t) / (to - from), (t - from) / (to - from)));
    }
}

/// One step of the Cox-de Boor recurrence, up to degree `level`. Given the support of a function
/// of the degree below, `split` says how much of it goes to the two functions that it is part of.
#[inline(always)]
fn raise(
    level: usize,
    knots: &[f64],
    span: usize,
    values: &mut [f64],
    split: impl Fn(f64, f64) -> (f64, f64),
) {
    let (starts, ends) = knots[span + 1 - level..=span + level].split_at(level);
    let mut carried = 0.0;
    for ((value, &from), &to) in values.iter_mut().zip(starts).zip(ends) {
        let (earlier, later) = split(from, to);
        (*value, carried) = (carried + earlier * *value, later * *value);
    }
    values[level] = carried;
}
