//! Why a curve could not be made, and the checks that constructors share.

use crate::MAX_DEGREE;

/// Why a curve could not be made.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum Error {
    #[error("degree {degree} is outside {least} to {MAX_DEGREE}")]
    Degree { degree: usize, least: usize },
    #[error("{what}: {count} numbers do not make one or more rows of dimension {dimension}")]
    Shape { what: &'static str, count: usize, dimension: usize },
    #[error("{what}: expected {expected}, found {found}")]
    Count { what: &'static str, expected: usize, found: usize },
    #[error("{what}: expected at least {least}, found {found}")]
    TooFew { what: &'static str, least: usize, found: usize },
    #[error("{what}: entry {index} is {value}, but must be {rule}")]
    Value { what: &'static str, index: usize, value: f64, rule: &'static str },
    #[error("the end knot {knot} occurs {found} times, but a clamped spline needs exactly {expected}")]
    NotClamped { knot: f64, expected: usize, found: usize },
    #[error("the knot {knot} occurs {found} times, but at most {most} are allowed")]
    RepeatedKnot { knot: f64, most: usize, found: usize },
    #[error("time cannot be scaled by {0}: the knots must stay finite, distinct and in order")]
    TimeScale(f64),
    #[error("the limits are too low to stop this motion in any finite time")]
    CannotStop,
    #[error("the samples do not determine control point {0}: use fewer knots, or more samples near it")]
    Underdetermined(usize),
}

/// Refuses the first of `values` that breaks `rule`; `holds` takes its index and its value.
pub(crate) fn check_each(
    what: &'static str,
    values: &[f64],
    rule: &'static str,
    holds: impl Fn(usize, f64) -> bool,
) -> Result<(), Error> {
    match values.iter().enumerate().find(|&(index, &value)| !holds(index, value)) {
        Some((index, &value)) => Err(Error::Value { what, index, value, rule }),
        None => Ok(()),
    }
}

pub(crate) fn check_count(what: &'static str, expected: usize, found: usize) -> Result<(), Error> {
    if expected == found { Ok(()) } else { Err(Error::Count { what, expected, found }) }
}

pub(crate) fn check_degree(degree: usize, least: usize) -> Result<(), Error> {
    if (least..=MAX_DEGREE).contains(&degree) { Ok(()) } else { Err(Error::Degree { degree, least }) }
}

pub(crate) fn check_sorted(what: &'static str, values: &[f64]) -> Result<(), Error> {
    check_each(what, values, "finite and no less than the one before", |index, value| {
        value.is_finite() && value >= values[index.saturating_sub(1)]
    })
}

/// The number of rows in `values`, which must be whole, finite and at least one.
pub(crate) fn count_rows(what: &'static str, values: &[f64], dimension: usize) -> Result<usize, Error> {
    if values.is_empty() || !values.len().is_multiple_of(dimension) {
        return Err(Error::Shape { what, count: values.len(), dimension });
    }
    check_each(what, values, "finite", |_, value| value.is_finite())?;
    Ok(values.len() / dimension)
}
