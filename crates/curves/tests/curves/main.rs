//! Splines against SciPy and finite differences, and their bounds against dense sampling.

mod bounds;
mod dmp;
mod fit;
mod interpolator;
mod splice;
mod spline;
mod timing;

use std::iter::repeat_n;

use curves::{BSpline, MAX_DEGREE};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn seeded() -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() }
}

/// Splines of every degree with uneven knots, each repeated up to `most_repeats` times.
fn splines(most_repeats: usize) -> impl Strategy<Value = BSpline> {
    let steps = vec((0.05..1.0, 1..=most_repeats), 1..7);
    (0..=MAX_DEGREE, 1..4usize, -2.0..2.0, steps).prop_flat_map(|(degree, dimension, start, steps)| {
        let mut knots = vec![start; degree + 1];
        for (index, &(width, repeats)) in steps.iter().enumerate() {
            let repeats = if index + 1 == steps.len() { degree + 1 } else { repeats.min(degree + 1) };
            knots.extend(repeat_n(knots[knots.len() - 1] + width, repeats));
        }
        vec(-3.0..3.0, (knots.len() - degree - 1) * dimension)
            .prop_map(move |points| BSpline::new(degree, knots.clone(), dimension, points).unwrap())
    })
}

/// `steps + 1` even times from `from` to `to`.
fn grid(from: f64, to: f64, steps: u32) -> impl Iterator<Item = f64> {
    (0..=steps).map(move |step| (from + (to - from) * f64::from(step) / f64::from(steps)).min(to))
}

/// The control points of derivative `order` reach this size, so errors in it are judged against it.
fn scale_of(spline: &BSpline, order: usize) -> f64 {
    let derivative = (0..order).fold(spline.clone(), |spline, _| spline.derivative());
    derivative.control_points().iter().fold(1.0, |most, value| value.abs().max(most))
}

#[track_caller]
fn assert_near(found: &[f64], expected: &[f64], tolerance: f64) {
    let is_near = found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance);
    assert!(is_near && found.len() == expected.len(), "{found:?} is not within {tolerance} of {expected:?}");
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: Result<T, curves::Error>, reason: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(reason), "{message}");
}
