//! Arithmetic on joint vectors, and on other lists of numbers.

#[inline(always)]
pub(crate) fn dot(first: &[f64], second: &[f64]) -> f64 {
    first.iter().zip(second).map(|(a, b)| a * b).sum()
}

pub(crate) fn squared_distance(first: &[f64], second: &[f64]) -> f64 {
    first.iter().zip(second).map(|(a, b)| (a - b).powi(2)).sum()
}

pub(crate) fn distance(first: &[f64], second: &[f64]) -> f64 {
    squared_distance(first, second).sqrt()
}

/// Whether any one pair of values is at least `by` apart.
pub(crate) fn differ(first: &[f64], second: &[f64], by: f64) -> bool {
    first.iter().zip(second).any(|(a, b)| (a - b).abs() >= by)
}

/// A share of the way along a straight line.
pub(crate) fn blend(from: &[f64], to: &[f64], share: f64) -> Vec<f64> {
    from.iter().zip(to).map(|(from, to)| from + share * (to - from)).collect()
}
