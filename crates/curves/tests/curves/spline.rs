use curves::{BSpline, MAX_DEGREE, basis};
use proptest::prelude::*;

use crate::{assert_near, assert_refused, grid, scale_of, seeded, splines};

#[test]
fn values_match_scipy_at_a_double_knot_and_at_the_end() {
    let knots = vec![0.0, 0.0, 0.0, 0.0, 0.3, 0.7, 0.7, 1.5, 2.0, 2.0, 2.0, 2.0];
    let spline = BSpline::new(3, knots, 1, vec![1.0, -2.0, 0.5, 3.0, 2.0, -1.0, 0.0, 4.0]).unwrap();
    for (t, expected) in [
        (0.2, [-0.7777777777777776, 6.190476190476192, 90.47619047619047, -904.7619047619049]),
        (0.7, [2.6666666666666665, -2.5, -11.05769230769231, 31.57359467455622]),
        (1.9, [2.0096568047337264, 16.048757396449698, 72.25562130177514, 145.1360946745562]),
        (2.0, [4.0, 24.0, 86.76923076923077, 145.1360946745562]),
    ] {
        assert_near(&[0, 1, 2, 3].map(|order| spline.evaluate(t, order)[0]), &expected, 1e-11);
    }
    assert_eq!(spline.continuity(), 1);
    assert_eq!(spline.derivative().derivative().continuity(), -1);
}

#[test]
fn a_constant_is_valid_everywhere() {
    let point = [0.5, -2.0];
    for degree in 0..=MAX_DEGREE {
        let mut spline = BSpline::constant(degree, &point).unwrap();
        spline.scale_time(3.0).unwrap();
        assert_eq!((spline.duration(), spline.continuity()), (0.0, i32::MAX));
        assert_eq!(spline.derivative(), BSpline::constant(degree.saturating_sub(1), &[0.0; 2]).unwrap());
        let pieces = spline.pieces();
        assert_eq!((pieces.breaks(), pieces.locate(1.0)), (&[0.0, 0.0][..], 0));
        for (order, expected) in [(0, point), (1, [0.0; 2]), (usize::MAX, [0.0; 2])] {
            assert_eq!(spline.evaluate(1.0, order), expected);
            let mut out = [9.0; 2];
            pieces.evaluate_into(0, 0.0, order, &mut out);
            assert_eq!(out, expected);
            pieces.magnitude_bounds(0, 0.0, 0.0, order, &mut out);
            assert_eq!(out, expected.map(f64::abs));
            let range = pieces.range(order)[1];
            assert_eq!([range.min, range.max], [expected[1]; 2]);
        }
    }
}

#[test]
fn bad_splines_are_refused_with_the_cause() {
    let line = |knots: &[f64], points: &[f64]| BSpline::new(1, knots.to_vec(), 1, points.to_vec());
    assert_refused(BSpline::constant(usize::MAX, &[0.0]), "is outside 0 to 11");
    assert_refused(BSpline::constant(3, &[]), "dimension 0");
    assert_refused(BSpline::new(0, vec![0.0, 1.0], 0, vec![1.0]), "dimension 0");
    assert_refused(line(&[0.0, 0.0, 1.0], &[0.0, 1.0]), "knots: expected 4, found 3");
    assert_refused(line(&[0.0, 0.0, 0.0], &[0.0]), "knots: expected at least 4");
    assert_refused(line(&[0.0, 0.0, 1.0, 1.0], &[0.0, f64::NAN]), "control points: entry 1 is NaN");
    assert_refused(line(&[0.0, 0.0, 2.0, 1.0, 1.0], &[0.0; 3]), "knots: entry 3 is 1");
    assert_refused(line(&[f64::INFINITY; 4], &[0.0; 2]), "knots: entry 0 is inf");
    assert_refused(line(&[-1e308, -1e308, 1e308, 1e308], &[0.0; 2]), "a finite time after the first");
    assert_refused(line(&[0.0, 0.5, 1.0, 1.0], &[0.0; 2]), "clamped");
    assert_refused(line(&[0.0; 4], &[0.0, 1.0]), "clamped");
    assert_refused(line(&[0.0, 0.0, 1.0, 1.0, 1.0, 2.0, 2.0], &[0.0; 5]), "knot 1 occurs 3 times");
    for factor in [0.0, -1.0, f64::NAN, f64::INFINITY, 5e-324] {
        assert_refused(
            line(&[0.0, 0.0, 0.1, 0.1], &[0.0, 1.0]).unwrap().scale_time(factor),
            "cannot be scaled",
        );
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn derivatives_match_finite_differences(spline in splines(4), share in 0.1..0.9) {
        let step = 1e-6;
        for ends in spline.pieces().breaks().windows(2) {
            let t = ends[0] + share * (ends[1] - ends[0]);
            for order in 0..=spline.degree() {
                let (before, after) = (spline.evaluate(t - step, order), spline.evaluate(t + step, order));
                let slope: Vec<f64> = after.iter().zip(before).map(|(b, a)| (b - a) / (2.0 * step)).collect();
                let scale = scale_of(&spline, order) + scale_of(&spline, order + 1);
                assert_near(&spline.evaluate(t, order + 1), &slope, 1e-7 * scale);
            }
        }
    }

    #[test]
    fn every_way_to_evaluate_agrees(spline in splines(4), share in 0.0..1.0) {
        let (pieces, degree) = (spline.pieces(), spline.degree());
        let mut derivative = spline.clone();
        for order in 0..=degree + 1 {
            let tolerance = 1e-10 * scale_of(&spline, order);
            for &t in pieces.breaks().iter().chain(&[spline.knots()[0] + share * spline.duration()]) {
                let expected = spline.evaluate(t, order);
                assert_near(&derivative.evaluate(t, 0), &expected, tolerance);

                let mut out = vec![0.0; spline.dimension()];
                pieces.evaluate_into(pieces.locate(t), t, order, &mut out);
                assert_near(&out, &expected, tolerance);

                let mut weights = vec![0.0; degree + 1];
                let first = basis(degree, spline.knots(), t, order, &mut weights);
                let sum: f64 = spline.rows().skip(first).zip(weights).map(|(row, weight)| row[0] * weight).sum();
                assert_near(&[sum], &expected[..1], tolerance);
            }
            let next = derivative.derivative();
            let (knots, points) = (next.knots().to_vec(), next.control_points().to_vec());
            derivative = BSpline::new(next.degree(), knots, next.dimension(), points).unwrap();
        }
    }

    #[test]
    fn the_ends_are_exact_and_hold_beyond_the_knots(spline in splines(4)) {
        prop_assert_eq!(spline.evaluate(f64::NEG_INFINITY, 0), spline.rows().next().unwrap());
        prop_assert_eq!(spline.evaluate(1e9, 0), spline.rows().next_back().unwrap());
    }

    #[test]
    fn scaling_time_scales_velocity(spline in splines(1), share in 0.0..1.0, factor in 0.1..10.0) {
        let mut scaled = spline.clone();
        scaled.scale_time(factor).unwrap();
        let t = spline.knots()[0] + share * spline.duration();
        let restored: Vec<f64> = scaled.evaluate(factor * t, 1).iter().map(|rate| rate * factor).collect();
        assert_near(&restored, &spline.evaluate(t, 1), 1e-11 * scale_of(&spline, 1));
    }
}

#[test]
fn a_polynomial_is_in_the_bernstein_basis() {
    // 3 s² (1 − s), where s = t / 2.
    let cubic = BSpline::polynomial(1, vec![0.0, 0.0, 1.0, 0.0], 2.0).unwrap();
    assert!((cubic.evaluate(0.5, 0)[0] - 3.0 * 0.0625 * 0.75).abs() < 1e-15);
    assert!(BSpline::polynomial(1, Vec::new(), 1.0).is_err());
    assert!(BSpline::polynomial(1, vec![0.0, 1.0], -1.0).is_err());
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_new_knot_leaves_the_curve_as_it_is(spline in splines(3), share in 0.001..0.999) {
        let (mut cut, first) = (spline.clone(), spline.knots()[0]);
        cut.insert_knot(first + share * spline.duration()).unwrap();
        prop_assert_eq!(cut.pieces().len(), spline.pieces().len() + 1);
        for time in grid(first, first + spline.duration(), 40) {
            assert_near(&cut.evaluate(time, 0), &spline.evaluate(time, 0), 1e-12);
        }
        for time in [first, first - 1.0, spline.knots()[spline.knots().len() - 1], f64::NAN] {
            assert_refused(cut.insert_knot(time), "between two knots");
        }
    }
}
