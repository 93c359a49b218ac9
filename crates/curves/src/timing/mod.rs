//! Time-optimal motion from rest to rest, and braking, under limits on velocity, acceleration and jerk.

mod brake;
mod corners;
mod s_curve;

pub use brake::brake;
pub use corners::stop_at_corners;
pub use s_curve::SCurve;

use crate::Error;
use crate::error::{check_count, check_each};

/// The greatest magnitude of each derivative, with one positive entry per coordinate.
#[derive(Clone, Copy, Debug)]
pub struct RateLimits<'a> {
    /// May be infinite.
    pub velocity: &'a [f64],
    /// Must be finite.
    pub acceleration: &'a [f64],
    /// May be infinite.
    pub jerk: &'a [f64],
}

impl RateLimits<'_> {
    fn check(self, dimension: usize) -> Result<(), Error> {
        let Self { velocity, acceleration, jerk } = self;
        for (what, values) in
            [("velocity limits", velocity), ("acceleration limits", acceleration), ("jerk limits", jerk)]
        {
            check_count(what, dimension, values.len())?;
            check_each(what, values, "positive", |_, value| value > 0.0)?;
        }
        check_each("acceleration limits", acceleration, "finite", |_, value| value.is_finite())
    }

    /// The velocity, acceleration and jerk limits of each coordinate in turn.
    #[inline]
    fn by_coordinate(self) -> impl Iterator<Item = [f64; 3]> {
        self.velocity.iter().zip(self.acceleration).zip(self.jerk).map(|((&v, &a), &j)| [v, a, j])
    }
}

/// The least time in which any motion can go from rest at `from` to rest at `to`: that of the
/// slowest coordinate. It is NaN if that of any [`SCurve`] is, or if the lengths differ.
#[inline]
pub fn least_time(from: &[f64], to: &[f64], limits: RateLimits) -> f64 {
    if [to, limits.velocity, limits.acceleration, limits.jerk].iter().any(|row| row.len() != from.len()) {
        return f64::NAN;
    }
    (from.iter().zip(to).zip(limits.by_coordinate()))
        .map(|((from, to), [velocity, acceleration, jerk])| {
            SCurve::new(to - from, velocity, acceleration, jerk).duration()
        })
        .fold(0.0, |most, time| if time > most || time.is_nan() { time } else { most })
}
