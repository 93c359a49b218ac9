//! Joining, reversing and braking.

use curves::BSpline;
use curves::timing::{RateLimits, SCurve, brake};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn state(spline: &BSpline, time: f64) -> [Vec<f64>; 3] {
    [0, 1, 2].map(|order| spline.evaluate(time, order))
}

fn wave(time: f64) -> [Vec<f64>; 3] {
    [vec![time.sin()], vec![time.cos()], vec![-time.sin()]]
}

fn assert_near(first: &[Vec<f64>], second: &[Vec<f64>], tolerance: f64) {
    for (a, b) in first.concat().into_iter().zip(second.concat()) {
        assert!((a - b).abs() <= tolerance, "{first:?} against {second:?}");
    }
}

#[test]
fn a_cubic_along_states_has_the_end_states_and_follows_the_curve() {
    let times = [0.0, 0.05, 0.2, 0.3, 0.45, 0.5, 0.7];
    let spline = BSpline::along_states(&times, |index| wave(times[index])).unwrap();
    assert_near(&state(&spline, 0.0), &wave(0.0), 1e-12);
    assert_near(&state(&spline, 0.7), &wave(0.7), 1e-12);
    assert_near(&state(&spline, 0.37)[..1], &wave(0.37)[..1], 2e-5);
}

#[test]
fn joining_keeps_both_parts_and_reversing_mirrors_them() {
    let part = |times: &[f64]| BSpline::along_states(times, |index| wave(times[index])).unwrap();
    let (first, second) = (part(&[0.0, 0.1, 0.3, 0.5]), part(&[0.5, 0.51, 0.8, 0.9, 1.2]));
    let whole = first.then(&second).unwrap();
    assert_eq!((whole.continuity(), whole.duration()), (2, 1.2));
    let backwards = whole.reversed().unwrap();
    for step in 0..=120 {
        let time = f64::from(step) / 100.0;
        assert_near(&state(&whole, time), &state(if time < 0.5 { &first } else { &second }, time), 1e-10);
        assert_near(&[backwards.evaluate(1.2 - time, 0)], &[whole.evaluate(time, 0)], 1e-12);
    }
    let still = BSpline::constant(3, &[0.0]).unwrap();
    assert_eq!(still.then(&first).unwrap().then(&still).unwrap(), first);
    assert!(first.then(&BSpline::hold(&[0.0, 0.0], 1.0).unwrap()).is_err());
}

#[test]
fn a_brake_from_a_cruise_is_nearly_the_quickest() {
    let limits = RateLimits { velocity: &[2.0], acceleration: &[15.0], jerk: &[500.0] };
    let seconds = brake([&[0.0], &[2.0], &[0.0]], limits, &[0.0]).unwrap().duration();
    let least = SCurve::new(10.0, 2.0, 15.0, 500.0).speed_up_time();
    assert!((least..1.04 * least).contains(&seconds), "{seconds} against {least}");
}

#[test]
fn a_brake_under_extreme_limits_stops_or_is_refused() {
    let stop = |speed: f64, most: f64| {
        let limits = RateLimits { velocity: &[f64::INFINITY], acceleration: &[most], jerk: &[f64::INFINITY] };
        brake([&[0.0], &[speed], &[0.0]], limits, &[0.0])
    };
    let spline = stop(2.0, 1e307).unwrap();
    assert!(spline.duration() < 0.01 && spline.evaluate(spline.duration(), 1) == [0.0]);
    assert!(stop(1e308, 1e-3).is_err());
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_brake_goes_from_its_state_to_rest_within_limits(
        [fast, slow, rate, other_rate] in [-2.0..2.0, -1e-3..1e-3, -14.9..14.9, -4.9..4.9f64],
        haste in [0.0..1.0, 0.0..1.0, 0.0..1.0f64],
        jerk in prop_oneof![Just(f64::INFINITY), 20.0..8000.0],
    ) {
        let limits = RateLimits { velocity: &[9.0; 3], acceleration: &[15.0, 5.0, 1.0], jerk: &[jerk, 300.0, jerk] };
        let first = [vec![1.0, -2.0, 3.0], vec![fast, slow, 0.0], vec![rate, other_rate, 0.0]];
        let spline = brake(first.each_ref().map(|values| &values[..]), limits, &haste).unwrap();
        assert_near(&state(&spline, 0.0), &first, 1e-7);
        assert_near(&state(&spline, spline.duration())[1..], &[vec![0.0; 3], vec![0.0; 3]], 1e-7);
        prop_assert_eq!(spline.evaluate(spline.duration(), 0)[2], 3.0);
        for (order, limits) in [(2, limits.acceleration), (3, limits.jerk)] {
            for (range, limit) in spline.pieces().range(order).iter().zip(limits) {
                prop_assert!(range.max.max(-range.min) <= *limit, "order {}: {:?}", order, range);
            }
        }
    }
}
