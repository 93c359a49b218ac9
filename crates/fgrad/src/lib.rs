#![doc = include_str!("../README.md")]

mod affine;
mod descent;
mod metric;

pub use affine::{Affine, Functional};
pub use descent::{Descent, DescentSettings, Step};
pub use metric::Metric;
pub use problem::{self, Error, Outcome, Stop};

/// The most points of a trajectory, and the most rows of weights. The matrices are dense.
const MAX_POINTS: usize = 2048;

/// Refuses numbers that are not finite, or do not make whole rows of `width`. Returns the count of rows.
fn count_rows(what: &'static str, values: &[f64], width: usize) -> Result<usize, Error> {
    Error::check_setting(
        what,
        values.len() as f64,
        "a count that makes whole rows",
        values.len().is_multiple_of(width),
    )?;
    match values.iter().find(|value| !value.is_finite()) {
        Some(&value) => Err(Error::Setting { name: what, value, rule: "finite" }),
        None => Ok(values.len() / width.max(1)),
    }
}
