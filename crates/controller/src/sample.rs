//! From a spline to points.

use curves::BSpline;

use crate::points::{nanoseconds, seconds};
use crate::{Error, MAX_POINTS, MAX_RATE, Point, Points};

/// A final velocity or acceleration up to this is rounding, and is written as 0.
const AT_REST: f64 = 1e-7;
/// A piece shorter than this, in seconds, gets fewer parts in proportion: in needlessly short ones, the
/// rounding of positions would show in the jerk.
const SHORT_PIECE: f64 = 0.024;

impl Points {
    /// A point at each knot of `spline`, and up to `parts - 1` evenly between each two, on whole nanoseconds.
    ///
    /// Each point is the state at its rounded time, so the replay strays only by what the jerk's step
    /// does in half a nanosecond. The spline must begin at time 0 and end at rest.
    pub fn at_knots(spline: &BSpline, parts: usize) -> Result<Self, Error> {
        let spans = spline.knots().windows(2).filter(|span| span[0] < span[1]);
        if spans.clone().count().saturating_mul(parts) >= MAX_POINTS {
            return Err(Error::TooManyPoints);
        }
        let times = spans.flat_map(|span| {
            let parts = parts.min((parts as f64 * (span[1] - span[0]) / SHORT_PIECE) as usize + 1);
            (0..parts).map(move |part| span[0] + (span[1] - span[0]) * part as f64 / parts as f64)
        });
        let whole = |time: f64| seconds(nanoseconds(time));
        sample(spline, times.map(whole), whole(spline.duration()))
    }

    /// A point at each multiple of `1 / rate` seconds, and a last one exactly at the end.
    /// The spline must begin at time 0 and end at rest.
    pub fn at_rate(spline: &BSpline, rate: f64) -> Result<Self, Error> {
        if !(rate > 0.0 && rate <= MAX_RATE) {
            return Err(Error::Other(format!(
                "the rate must be above 0 and at most {MAX_RATE} Hz, not {rate}"
            )));
        }
        let count = (spline.duration() * rate).ceil();
        if count >= MAX_POINTS as f64 {
            return Err(Error::TooManyPoints);
        }
        sample(spline, (0..=count as usize).map(|tick| tick as f64 / rate), spline.duration())
    }
}

/// Each multiple of `step` seconds that has a nanosecond of its own before `duration`, and then `duration`.
pub fn tick_times(duration: f64, step: f64) -> Result<Vec<f64>, Error> {
    if !(step.is_finite() && step >= MAX_RATE.recip()) {
        let least = MAX_RATE.recip();
        return Err(Error::Other(format!("the time step must be finite and at least {least} s, not {step}")));
    }
    if duration / step >= MAX_POINTS as f64 {
        return Err(Error::TooManyPoints);
    }
    let ticks = (0..).map(|tick| f64::from(tick) * step);
    Ok(ticks.take_while(|&time| nanoseconds(time) < nanoseconds(duration)).chain([duration]).collect())
}

/// The states at those of `times` that have a nanosecond of their own before `end`, and then rest.
fn sample(spline: &BSpline, times: impl Iterator<Item = f64>, end: f64) -> Result<Points, Error> {
    let (joints, duration) = (spline.dimension(), spline.duration());
    if spline.knots()[0] != 0.0 {
        return Err(Error::Other(format!("the spline begins at {} s, not at 0", spline.knots()[0])));
    }
    let state = |time: f64| [0, 1, 2].map(|order| spline.evaluate(time, order));
    let [goal, velocity, acceleration] = state(duration);
    for (name, rates) in [("velocity", velocity), ("acceleration", acceleration)] {
        if let Some(joint) = rates.iter().position(|rate| rate.is_nan() || rate.abs() > AT_REST) {
            return Err(Error::Other(format!(
                "the trajectory does not end at rest: the final {name} of joint {joint} is {:e}",
                rates[joint]
            )));
        }
    }
    let end = if duration > 0.0 { end.max(seconds(1)) } else { 0.0 };
    let mut times: Vec<_> = times.filter(|&time| nanoseconds(time) < nanoseconds(end)).collect();
    times.dedup_by_key(|time| nanoseconds(*time));
    let mut points: Vec<_> = times.into_iter().map(|time| Point::from_fields(time, state(time))).collect();
    points.push(Point::from_fields(end, [goal, vec![0.0; joints], vec![0.0; joints]]));
    Points::new(joints, points)
}
