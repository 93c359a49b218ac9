//! The damped normal equations, for any kind of number.

use lanes::Ordered;

use crate::elementwise::dot;

/// Replaces `vector` with (AAᵀ + damping·I)⁻¹ `vector`. A has a row of `width` for each of its numbers.
///
/// `factor` is scratch for a square of that size. The result is not finite if rounding leaves a
/// pivot that is not positive.
#[inline(always)]
pub(super) fn solve_damped<R: Ordered>(
    rows: &[R::Stored],
    width: usize,
    damping: R,
    factor: &mut [R::Stored],
    vector: &mut [R::Stored],
) {
    let (token, size) = (damping.token(), vector.len());
    let (rows, factor) = (&rows[..size * width], &mut factor[..size * size]);
    for i in 0..size {
        for j in 0..=i {
            factor[i * size + j] =
                dot::<R>(token, &rows[i * width..][..width], &rows[j * width..][..width]).store();
        }
    }
    // LDLᵀ, which needs no square roots. L replaces the lower triangle and 1/D the diagonal; the
    // upper triangle takes DLᵀ. Going by columns keeps the divisions apart from one another.
    for j in 0..size {
        let pivot = R::load(token, &factor[j * size + j]) + damping;
        let inverse = R::splat(token, 1.0) / pivot.max(R::splat(token, 0.0));
        factor[j * size + j] = inverse.store();
        let known = R::load(token, &vector[j]);
        for i in j + 1..size {
            factor[j * size + i] = factor[i * size + j];
            let ratio = R::load(token, &factor[i * size + j]) * inverse;
            factor[i * size + j] = ratio.store();
            for k in j + 1..=i {
                let entry = R::load(token, &factor[i * size + k]);
                factor[i * size + k] = (-ratio).mul_add(R::load(token, &factor[j * size + k]), entry).store();
            }
            vector[i] = (-ratio).mul_add(known, R::load(token, &vector[i])).store();
        }
    }
    for i in (0..size).rev() {
        let later = dot::<R>(token, &factor[i * size..][i + 1..size], &vector[i + 1..]);
        vector[i] = ((R::load(token, &vector[i]) - later) * R::load(token, &factor[i * size + i])).store();
    }
}
