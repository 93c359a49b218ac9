use curves::BSpline;
use proptest::collection::vec;
use proptest::prelude::*;

use crate::{assert_near, assert_refused, grid, scale_of, seeded, splines};

#[test]
fn least_squares_matches_scipy() {
    let times: Vec<f64> = grid(0.0, 2.0, 10).collect();
    let points: Vec<f64> = times.iter().map(|t| (3.0 * t).sin()).collect();
    let spline = BSpline::fit(2, vec![0.0, 0.0, 0.0, 0.5, 1.2, 2.0, 2.0, 2.0], 1, &times, &points).unwrap();
    let expected = [
        -0.02682081058530379,
        1.0372950324911323,
        0.8084772458002025,
        -1.738563829224655,
        -0.247557919253981,
    ];
    assert_near(spline.control_points(), &expected, 1e-13);
}

#[test]
fn interpolation_matches_scipy() {
    let (times, points) = ([0.0, 0.4, 1.5, 2.0], [1.0, -1.0, 2.0, 0.5]);
    let spline = BSpline::interpolate(5, 1, &times, &points, &[0.5, -3.0], &[0.0, 1.0]).unwrap();
    let expected = [1.0, 1.04, 1.1, -11.025563565846726, 9.0819534276367, 0.54, 0.5, 0.5];
    assert_near(spline.control_points(), &expected, 1e-12);
}

#[test]
fn bad_samples_are_refused_with_the_cause() {
    let fit =
        |times: &[f64]| BSpline::fit(1, vec![0.0, 0.0, 1.0, 2.0, 2.0], 1, times, &vec![1.0; times.len()]);
    assert_refused(fit(&[]), "points: 0 numbers");
    assert_refused(fit(&[0.0, 2.0]), "samples: expected at least 3");
    assert_refused(fit(&[0.0, 0.3, 0.6]), "control point 2");
    assert_refused(fit(&[0.0, 1.3, 1.3]), "control point 2");
    assert_refused(fit(&[0.0, 2.0, 1.0]), "times: entry 2 is 1");
    assert_refused(fit(&[0.0, 1.0, 3.0]), "within the knots' range");
    let cubic = |times: &[f64], end: &[f64]| BSpline::interpolate(3, 1, times, times, &[0.0], end);
    assert_refused(cubic(&[0.0], &[0.0]), "times: expected at least 2");
    assert_refused(cubic(&[0.0, 1.0, 1.0], &[0.0]), "after the one before");
    assert_refused(cubic(&[0.0, 1.0], &[]), "derivatives at the two ends: expected 2, found 1");
    assert_refused(cubic(&[0.0, 1.0], &[f64::NAN]), "end derivatives: entry 0 is NaN");
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn fitting_recovers_a_spline_from_its_samples(spline in splines(4)) {
        let times: Vec<f64> = spline.pieces().breaks().windows(2).flat_map(|ends| grid(ends[0], ends[1], 20)).collect();
        let points: Vec<f64> = times.iter().flat_map(|&t| spline.evaluate(t, 0)).collect();
        let fitted = BSpline::fit(spline.degree(), spline.knots().to_vec(), spline.dimension(), &times, &points);
        assert_near(fitted.unwrap().control_points(), spline.control_points(), 1e-9);
    }

    #[test]
    fn interpolation_meets_its_points_and_end_derivatives(
        degree in 1..=9usize,
        steps in vec((0.2..2.0, [-3.0..3.0, -3.0..3.0]), 2..12),
        rates in vec(-3.0..3.0, 16),
        unit in prop::sample::select(vec![1e-3, 1.0, 10f64]),
    ) {
        let times: Vec<f64> = steps.iter().scan(0.0, |clock, step| { *clock += unit * step.0; Some(*clock) }).collect();
        let points: Vec<f64> = steps.iter().flat_map(|step| step.1).collect();
        let (start, end) = rates[..2 * (degree - 1)].split_at(2 * (degree / 2));
        let spline = BSpline::interpolate(degree, 2, &times, &points, start, end).unwrap();
        let tolerance = 1e-12 * scale_of(&spline, 0);
        for (&t, point) in times.iter().zip(points.chunks(2)) {
            assert_near(&spline.evaluate(t, 0), point, tolerance);
        }
        for (t, rows) in [(times[0], start), (times[times.len() - 1], end)] {
            for (order, row) in (1..).zip(rows.chunks(2)) {
                assert_near(&spline.evaluate(t, order), row, tolerance * (50.0 / unit).powi(order as i32));
            }
        }
    }
}
