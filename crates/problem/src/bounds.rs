//! Box bounds, and the check of a starting point.

use crate::Error;

/// The least and greatest value of each variable. They may be infinite, or equal.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub struct Bounds<'a> {
    pub lower: &'a [f64],
    pub upper: &'a [f64],
}

impl Bounds<'_> {
    /// Moves `x` to the nearest point of the box.
    pub fn clip(self, x: &mut [f64]) {
        for ((x, &lower), &upper) in x.iter_mut().zip(self.lower).zip(self.upper) {
            *x = x.max(lower).min(upper);
        }
    }

    /// The range of one variable, which is the whole line if there are no bounds.
    #[inline]
    pub fn range(bounds: Option<Self>, index: usize) -> (f64, f64) {
        bounds.map_or((f64::NEG_INFINITY, f64::INFINITY), |bounds| (bounds.lower[index], bounds.upper[index]))
    }

    /// Checks that there are `dimension` ranges, each of which holds a finite number.
    pub fn check(self, dimension: usize) -> Result<(), Error> {
        Error::check_length("lower bound", self.lower.len(), dimension)?;
        Error::check_length("upper bound", self.upper.len(), dimension)?;
        for (index, (&lower, &upper)) in self.lower.iter().zip(self.upper).enumerate() {
            if !(lower <= upper && lower < f64::INFINITY && upper > f64::NEG_INFINITY) {
                return Err(Error::EmptyRange { index, lower, upper });
            }
        }
        Ok(())
    }

    /// Checks a problem's bounds and a starting point, and moves the point inside them.
    pub fn admit(bounds: Option<Self>, dimension: usize, x: &mut [f64]) -> Result<(), Error> {
        Error::check_size("variables", dimension, usize::MAX)?;
        Error::check_length("starting point", x.len(), dimension)?;
        if let Some(index) = x.iter().position(|value| !value.is_finite()) {
            return Err(Error::StartNotFinite { index, value: x[index] });
        }
        if let Some(bounds) = bounds {
            bounds.check(dimension)?;
            bounds.clip(x);
        }
        Ok(())
    }
}
